"""The Hopfield document: the inputs that determine the weights, the state and the schedule."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Literal, Self, override
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import field
from msgspec.structs import replace

from core import limits
from core.arrays import Bools, Floats, Spins
from core.document.document import Document, Termination, check_shape
from core.errors import InputError
from core.hopfield import conventions
from core.hopfield.correlation import correlate_memories
from core.hopfield.dynamics import Run, UpdateOrder, UpdateSchedule
from core.hopfield.network import EnergyFactor, Network, TieRule, Units
from core.hopfield.rules import Dense, Hebb, Perceptron, Rule, get_unsupported_reason
from core.hopfield.schedule import Cooling
from core.hopfield.stepper import can_settle
from core.hopfield.transforms import Transform, check_total_work
from core.hopfield.validation import check_order
from core.hopfield.verdict import Verdict, classify_run
from core.jobs import Job, run_job
from core.models.hopfield import cost
from core.models.hopfield.metrics import (
    MAX_PLOTTED_OVERLAPS,
    accumulate_metrics,
    create_metrics,
    should_accumulate_metrics,
)
from core.models.hopfield.network_builder import NetworkInputs, PinnedWeight, build_network
from core.numbers import validate_number
from core.parameters import declare_number, declare_option

NetworkLayout = Literal["ring", "grid", "picture"]
DEFAULT_START_TEMPERATURE = 2.0  # used if cooling is enabled at T = 0
MIN_END_TEMPERATURE = 0.001
COOLING_SECONDS = 10  # the longest duration of the cooling at the default playback speed
# With cooling, T at a given clock depends on these fields, so changing one restarts the run.
_COOLING_FIELDS = {"cooling", "temperature", "end_temperature", "cooling_sweeps", "update"}

_TEMPERATURE = declare_number("Temperature", 0, 100, "Above 0, Pr(on) = (1 + tanh(v/T)) / 2")
_COOLING = declare_option(
    "Cool down from this temperature",
    "Annealing: T falls by the same factor in each sweep, then drops to 0",
)
_END_TEMPERATURE = declare_number(
    "Cool to", MIN_END_TEMPERATURE, 100, "The temperature in the last sweep before T = 0"
)
_COOLING_SWEEPS = declare_number("Sweeps to cool", 1, 100_000, "How long the cooling takes")
_UNLOCKED = declare_option(
    "Allow one-way weights and loops",
    "Hopfield's weights are symmetric, with none from a neuron to itself. "
    "Turning this off again averages the two directions",
)
_SEQUENCE = declare_number(
    "Sequence strength ρ", 0, 10, "Delayed weights from each memory to the next"
)
_DELAY = declare_number("Sequence delay", 1, 32, "The delay of those weights, in sweeps")
_memory_energy_cache: WeakKeyDictionary[Network, dict[int, float]] = WeakKeyDictionary()


class HopfieldDocument(Document, frozen=True, tag="hopfield"):
    state: Spins = field(default_factory=lambda: np.ones(3, np.int8))
    cue: Spins | None = None  # the state that Reset restores, once a run has started

    memories: Spins | None = None  # (P, N)
    memory_names: tuple[str, ...] = ()
    rule: Rule = field(default_factory=Hebb)
    units: Annotated[Units, conventions.UNITS] = "bipolar"
    self_connections: Annotated[bool, conventions.SELF_CONNECTIONS] = False
    given: Floats | None = None  # a preset or imported matrix, added to the learned weights
    transforms: tuple[Transform, ...] = ()
    pins: tuple[PinnedWeight, ...] = ()
    unlocked: Annotated[bool, _UNLOCKED] = False
    thresholds: Floats | None = None
    clamped: Bools | None = None

    update: Annotated[UpdateOrder, conventions.UPDATE_ORDER] = "shuffled"
    order: tuple[int, ...] = ()  # the neuron indices of a sequential sweep; empty means by index
    temperature: Annotated[float, _TEMPERATURE] = 0.0  # at clock 0; see `current_temperature`
    cooling: Annotated[bool, _COOLING] = False
    end_temperature: Annotated[float, _END_TEMPERATURE] = 0.1
    cooling_sweeps: Annotated[int, _COOLING_SWEEPS] = 50
    ties: Annotated[TieRule, conventions.TIES] = "keep"
    energy_factor: Annotated[EnergyFactor, conventions.ENERGY_FACTOR] = "1/2"
    sequence: Annotated[float, _SEQUENCE] = 0.0
    delay: Annotated[int, _DELAY] = 8
    past: Spins | None = None  # the delay buffer: earlier states that the delayed weights read

    shape: tuple[int, int] | None = None  # (rows, columns), if the neurons form an image
    layout: NetworkLayout = "ring"
    positions: Floats | None = None  # (N, 2), once a neuron has been moved manually

    model_name = "Hopfield network"
    learns_while_running = False
    display_fields = (*Document.display_fields, "memory_names", "shape", "layout", "positions")

    @property
    @override
    def size(self) -> int:
        return self.state.size

    @property
    def patterns(self) -> Spins:
        """The memories with shape (P, N), where P may be 0."""
        return np.empty((0, self.size), np.int8) if self.memories is None else self.memories

    @property
    def initial_state(self) -> Spins:
        """The state from which the current run started."""
        return self.state if self.cue is None else self.cue

    @property
    def has_weights(self) -> bool:
        """`network.has_weights`, without deriving the network."""
        return not (isinstance(self.rule, Dense) and len(self.patterns))

    @property
    def network_inputs(self) -> NetworkInputs:
        return NetworkInputs._make(getattr(self, name) for name in NetworkInputs._fields)

    @cached_property
    def network(self) -> Network:
        """Cached: changes to the state, schedule or display fields keep the same object."""
        return run_job(build_network(self.network_inputs))

    @property
    def schedule(self) -> UpdateSchedule:
        cooling = Cooling(self.end_temperature, self.cooling_sweeps) if self.cooling else None
        order = self.order if self.update == "sequential" else ()
        return UpdateSchedule(self.update, self.temperature, self.seed, cooling, order)

    @property
    def sweep_index(self) -> int:
        """The zero-based index of the sweep that contains the next update."""
        return self.clock // self.schedule.get_sweep_length(self.size)

    @cached_property
    def current_temperature(self) -> float:
        """The temperature of the next update."""
        if not self.cooling:
            return self.temperature
        return float(self.schedule.compute_temperatures(np.array([self.sweep_index]))[0])

    @property
    @override
    def schedule_end_clock(self) -> int:
        return self.cooling * self.cooling_sweeps * self.schedule.get_sweep_length(self.size)

    @cached_property
    def run(self) -> Run:
        return Run(self.network, self.state, self.schedule, self.clock, self.past)

    def get_memory_energy(self, memory: int) -> float:
        """Compute lazily and cache: there may be thousands of memories, and few are shown."""
        cached_energies = _memory_energy_cache.setdefault(self.network, {})
        if memory not in cached_energies:
            cached_energies[memory] = float(self.network.compute_energies(self.patterns[memory]))
        return cached_energies[memory]

    @cached_property
    def verdict(self) -> Verdict:
        return classify_run(self.run)

    @override
    def prepare_caches(self) -> Job[None]:
        self.__dict__["network"] = yield from build_network(self.network_inputs)
        for memory in range(min(len(self.patterns), MAX_PLOTTED_OVERLAPS)):
            self.get_memory_energy(memory)
        yield from super().prepare_caches()
        # The status text reads these cached values.
        _ = self.network.is_symmetric, self.has_ended and self.verdict
        if len(self.patterns):
            correlate_memories(self.network, self.state, self.run.overlaps)

    @override
    def estimate_preparation_cost(self, previous: Document | None) -> int:
        changed_fields = self.find_changed_fields(previous) if previous else {"model"}
        return (
            cost.estimate_derivation_cost(self.network_inputs, changed_fields)
            + self.estimate_sweep_cost()
        )

    @override
    def estimate_sweep_cost(self) -> int:
        return cost.estimate_sweep_cost(self.network_inputs)

    @override
    def list_name_candidates(self, name: str) -> Sequence[int]:
        number = re.fullmatch("N([0-9]{1,9})", name)
        indices = {*self.names, int(number[1]) - 1} if number else set(self.names)
        return sorted(index for index in indices if 0 <= index < self.size)

    @override
    def iterate_buffer_sizes(self) -> Iterator[tuple[int, int]]:
        yield from super().iterate_buffer_sizes()
        if "run" in self.__dict__:
            yield id(self.run), self.run.nbytes

    @override
    def validate_fields(self) -> None:
        neuron_count = self.size
        if neuron_count == 0:
            raise InputError("`state` is empty; expected at least one neuron.")
        for name in ("state", "cue", "thresholds", "clamped"):
            check_shape(name, getattr(self, name), neuron_count)
        check_shape("memories", self.memories, len(self.memory_names), neuron_count)
        check_shape("given", self.given, neuron_count, neuron_count)
        check_shape("past", self.past, self.delay, neuron_count)
        check_shape("positions", self.positions, neuron_count, 2)
        if self.shape and (min(self.shape) < 1 or self.shape[0] * self.shape[1] != neuron_count):
            raise InputError(
                f"`shape` is {self.shape}; expected positive sides with product {neuron_count:,}."
            )
        if self.cooling and self.end_temperature > self.temperature:
            raise InputError(
                f"Cooling cannot end at T = {self.end_temperature:g} (`end_temperature`), "
                f"above its start at T = {self.temperature:g} (`temperature`)."
            )
        if self.order:
            check_order(self.order, neuron_count)
        for pin in self.pins:
            self.get_neuron_index(pin.post)
            self.get_neuron_index(pin.pre)
            validate_number(pin.weight, "A weight in `pins`")
        self.check_limits()

    def check_limits(self) -> None:
        limits.MAX_NEURONS.check_amount(self.size)
        limits.MAX_PATTERN_CELLS.check_amount(self.patterns.size)
        if self.given is not None or self.transforms or self.layout != "picture":
            limits.MAX_MATRIX_NEURONS.check_amount(self.size)
        if reason := get_unsupported_reason(self.rule, self.units, self.size, len(self.patterns)):
            raise InputError(reason)
        if self.has_weights:
            check_total_work(self.transforms, self.size)
        if isinstance(self.rule, Perceptron):
            epoch_work = len(self.patterns) * max(self.size, 256) ** 2
            limits.MAX_PERCEPTRON_WORK.check_amount(self.rule.epochs * epoch_work)

    # Simulation

    @override
    def advance_steps(self, step_count: int) -> Self:
        return self.with_run(self.run.advance_steps(min(step_count, self.remaining_updates)))

    def with_run(self, run: Run) -> Self:
        """Return this document with the state, clock and delay buffer of `run`."""
        advanced_document = replace(
            self, state=run.state, cue=self.initial_state, clock=run.clock, past=run.past_states
        )
        advanced_document.__dict__.update(network=self.network, run=run)  # reuse cached fields
        return advanced_document

    @property
    @override
    def has_ended(self) -> bool:
        return self.run.is_settled or not self.remaining_updates

    @property
    @override
    def runs_forever(self) -> bool:
        return self.temperature > 0 and not self.cooling

    @property
    @override
    def has_concluded(self) -> bool:
        return self.has_ended or self.run.cycle_length > 0

    @property
    @override
    def termination(self) -> Termination:
        network = self.network
        if not can_settle(network, self.schedule, self.cooling_sweeps):
            return "unbounded"
        return (
            "guaranteed"
            if network.is_symmetric and not network.has_negative_diagonal
            else "possible"
        )

    @property
    @override
    def ticks_per_sweep(self) -> int:
        return self.run.sweep_length

    @property
    @override
    def has_sweeps(self) -> bool:
        """True in synchronous order too, so that changing the order removes no button or key."""
        return True

    @property
    @override
    def ticks_per_second(self) -> float:
        # A sequence advances once per `delay` sweeps; aim for about one transition per second.
        sweeps_per_second = self.delay if self.network.has_delayed_weights else 0.5
        return max(
            2.0,
            self.ticks_per_sweep * sweeps_per_second,
            self.schedule_end_clock / COOLING_SECONDS,
        )

    @override
    def compute_metrics(self) -> dict[str, float]:
        temperature = self.current_temperature if self.cooling else None
        return create_metrics(self.run.energy, self.run.overlaps, temperature)

    @override
    def sample_metrics(self, stride: int, end_clock: int) -> Iterator[tuple[int, dict[str, float]]]:
        if should_accumulate_metrics(self.run, stride):
            return accumulate_metrics(self.run, stride, end_clock)
        return super().sample_metrics(stride, end_clock)

    @override
    def get_metric_title(self, name: str) -> str:
        kind, _, number = name.partition(" ")
        return f"{name} ({self.memory_names[int(number) - 1]})" if kind == "overlap" else name

    @override
    def match_measures(self, previous: Self) -> tuple[str, ...] | None:
        if self.energy_factor != previous.energy_factor:
            return None  # earlier energies are in another scale
        names = super().match_measures(previous)
        if names is None or self.memories is previous.memories:
            return names
        # An overlap is numbered by its memory's index, but belongs to the memory's pattern.
        old_patterns = enumerate(previous.patterns[:MAX_PLOTTED_OVERLAPS], 1)
        old_names = {pattern.tobytes(): f"overlap {number}" for number, pattern in old_patterns}
        sources = {
            f"overlap {number}": old_names.get(pattern.tobytes(), "")
            for number, pattern in enumerate(self.patterns[:MAX_PLOTTED_OVERLAPS], 1)
        }
        return tuple(sources.get(name, name) for name in names) if all(sources.values()) else None

    # Edits

    def with_cue(self, state: Spins) -> Self:
        """Return the document at the start of a new run from `state`."""
        return replace(self, state=state, cue=None, clock=0, past=None)

    def with_state(self, state: Spins) -> Self:
        """Replace the state and keep the clock. The plot continues; Reset restores `state`."""
        return replace(self, state=state, cue=None)

    @override
    def reset(self) -> Self:
        return self.with_cue(self.initial_state)

    @override
    def clear_learned_state(self) -> Self:
        return replace(self, memories=None, memory_names=(), transforms=(), past=None)

    @override
    def toggle_neurons(self, neurons: list[int]) -> Self:
        state = self.state.copy()
        state[neurons] *= -1
        return self.with_state(state)

    @override
    def with_weight(self, post: int, pre: int, value: float) -> Self:
        if not self.has_weights:
            raise InputError("A dense memory has no pairwise weights to edit. Choose another rule.")
        if post == pre and not (self.unlocked or self.self_connections):
            raise InputError(f"A neuron has no synapse onto itself. Turn on “{_UNLOCKED.title}”.")
        synapse_indices = {(post, pre)} if self.unlocked else {(post, pre), (pre, post)}
        kept_pins = [pin for pin in self.pins if (pin.post, pin.pre) not in synapse_indices]
        return replace(
            self,
            pins=(*kept_pins, *(PinnedWeight(i, j, value) for i, j in sorted(synapse_indices))),
        )

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        self.check_limits()
        if self.cooling and self.find_changed_fields(previous) & _COOLING_FIELDS:
            return self._restart_cooling(previous)
        was_relaxed = previous.unlocked or previous.self_connections > self.self_connections
        if was_relaxed and not self.unlocked:
            return self._symmetrize_weights(previous.network)
        if (self.delay, bool(self.sequence)) != (previous.delay, bool(previous.sequence)):
            return replace(self, past=None)
        return self

    def _restart_cooling(self, previous: Self) -> Self:
        """Start a new run from the present state, with `end_temperature` <= `temperature`."""
        restarted = self.with_cue(self.state)
        if self.temperature < MIN_END_TEMPERATURE:
            if previous.cooling:
                return replace(self, cooling=False)
            temperature = max(DEFAULT_START_TEMPERATURE, self.end_temperature)
            return replace(restarted, temperature=temperature)
        if self.end_temperature != previous.end_temperature:
            return restarted  # `validate_fields` rejects a value above `temperature`
        return replace(restarted, end_temperature=min(self.end_temperature, self.temperature))

    def _symmetrize_weights(self, network: Network) -> Self:
        """Set w_ij and w_ji to their mean, in `given` and `pins`, and w_ii to 0 if disallowed."""
        given = self.given
        if given is not None:
            given = (given + given.T) / 2
            if not self.self_connections:
                np.fill_diagonal(given, 0)
        pins = [pin for pin in self.pins if self.self_connections and pin.post == pin.pre]
        for i, j in sorted(
            {(min(pin[:2]), max(pin[:2])) for pin in self.pins if pin.post != pin.pre}
        ):
            if network.has_weights:
                submatrix = network.compute_weight_block(np.array([i, j]), np.array([i, j]))
                mean = float(submatrix[0, 1] + submatrix[1, 0]) / 2
                pins += [PinnedWeight(i, j, mean), PinnedWeight(j, i, mean)]
        return replace(self, given=given, pins=tuple(pins))
