"""The associator's document: learning writes W by element, and recall sums W f by row."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal, Self, override

import numpy as np
from msgspec import field
from msgspec.structs import replace

from core.arrays import Floats, Ints
from core.document.document import Document, check_shape
from core.document.naming import Title
from core.errors import InputError
from core.jobs import Job
from core.models.associator.association import compute_recall_error
from core.models.associator.layer import LayerId
from core.models.associator.memory import AssociativeMemory
from core.models.associator.readout import MAX_PASSES, BamState, Readout
from core.models.associator.trial import AssociatorPinnedWeight, AssociatorTrial
from core.numbers import validate_number
from core.parameters import declare_option

AssociatorMode = Literal["learn", "recall"]


class AssociatorDocument(Document, frozen=True, kw_only=True, tag="associator"):
    """The neurons of layer f have the first indices, followed by those of layer g.

    In learning, a tick writes one weight, and the last adds the pair to the memory. In recall, a
    tick sums one row of g = I + W f or, in both directions, updates one whole layer.
    """

    title: Title = "Linear associator"
    mode: AssociatorMode = "learn"
    input_f: Floats = field(default_factory=lambda: np.array([1.0, 0.0, -1.0]))
    input_g: Floats = field(default_factory=lambda: np.array([1.0, 2.0, -1.0]))
    memory: AssociativeMemory = field(default_factory=AssociativeMemory)
    pins: tuple[AssociatorPinnedWeight, ...] = ()
    readout: Readout = Readout()
    signed_clicks: Annotated[
        bool,
        declare_option(
            "Clicks also give −1", "A click goes from 0 to 1 to −1, instead of on and off"
        ),
    ] = True

    model_name = "Linear associator"
    tick_name = "step"
    sweep_name = "trial"
    display_fields = (*Document.display_fields, "signed_clicks")

    @property
    def pre_count(self) -> int:
        return len(self.input_f)

    @property
    def post_count(self) -> int:
        return len(self.input_g)

    @property
    @override
    def size(self) -> int:
        return self.pre_count + self.post_count

    @property
    def learning(self) -> bool:
        return self.mode == "learn"

    @property
    def is_bidirectional(self) -> bool:
        """Whether this is a recall in both directions."""
        return self.readout.is_bidirectional and not self.learning

    @cached_property
    def trial(self) -> AssociatorTrial:
        return AssociatorTrial(self.memory, self.pins, self.input_f, self.input_g, self.readout)

    @property
    def bam_state(self) -> BamState:
        return self.trial.bam_states[min(self.clock, self.end_clock)]

    def is_signed(self, side: LayerId) -> bool:
        """Whether −1, and not 0, means off in layer `side`."""
        layer = self.memory.get_layer(side)
        return layer.has_negative_values or bool((self.get_input(side) < 0).any())

    @override
    def validate_fields(self) -> None:
        self.memory.validate_fields()
        check_shape("input_f", self.input_f, self.memory.keys.size)
        check_shape("input_g", self.input_g, self.memory.values.size)
        pin_indices = {(pin.post, pin.pre) for pin in self.pins}
        is_in_range = all(
            0 <= i < self.post_count and 0 <= j < self.pre_count for i, j in pin_indices
        )
        if not is_in_range or len(pin_indices) < len(self.pins):
            raise InputError(
                "`pins` has a duplicate or out-of-range synapse; expected unique (post, pre) "
                f"indices in a {self.post_count} × {self.pre_count} matrix."
            )
        for pin in self.pins:
            validate_number(pin.value, "A weight in `pins`")
        max_clock = MAX_PASSES if self.is_bidirectional else self.ticks_per_sweep
        if self.clock > max_clock:
            raise InputError(f"`clock` is {self.clock:,}; expected 0 to {max_clock:,}.")
        if self.readout.is_bidirectional and self.readout.is_linear:
            raise InputError("`readout.is_bidirectional` needs an `output` other than “linear”.")

    @override
    def iterate_buffer_sizes(self) -> Iterator[tuple[int, int]]:
        yield from super().iterate_buffer_sizes()
        yield from self.trial.iterate_buffer_sizes()

    @override
    def prepare_caches(self) -> Job[None]:
        for trial in (
            (self.trial, self.trial.learned_trial) if self.is_writing_pair else (self.trial,)
        ):
            yield 0.0
            _ = trial.memory.readout_vectors
            yield 0.5
            _ = trial.memory.strongest_weights, trial.recalled_activity
        yield from super().prepare_caches()

    @override
    def estimate_preparation_cost(self, previous: Document | None) -> int:
        if (
            previous
            and not self.is_writing_pair
            and not self.find_changed_fields(previous) & {"model", "memory"}
        ):
            return self.pre_count * self.post_count
        count = len(self.memory.pairs) + 1
        solver_costs = {
            "pseudo-inverse": count * self.pre_count * min(count, self.pre_count),
            "delta": count**3,
        }
        matrix_cost = self.pre_count * self.post_count * (30 + count // 10)
        return 5_000 * count + matrix_cost + solver_costs.get(self.memory.rule, 0)

    @override
    def estimate_sweep_cost(self) -> int:
        return 50_000  # a trial only reveals weights that `prepare_caches` has computed

    # Simulation

    @property
    @override
    def ticks_per_sweep(self) -> int:
        if self.is_bidirectional:
            return 2
        return self.pre_count * self.post_count if self.learning else self.post_count

    @property
    def end_clock(self) -> int:
        return len(self.trial.bam_states) - 1 if self.is_bidirectional else self.ticks_per_sweep

    @property
    @override
    def ticks_per_second(self) -> float:
        return max(1.5, self.ticks_per_sweep / (4 if self.learning else 2))

    @property
    @override
    def has_ended(self) -> bool:
        return self.clock >= self.end_clock or (self.learning and self.trial.is_key_zero)

    @property
    def is_writing_pair(self) -> bool:
        """Whether a learning run is writing a pair into W and has not ended."""
        return self.learning and not self.has_ended

    @override
    def advance_steps(self, step_count: int) -> Self:
        if self.has_ended or not step_count:
            return self
        clock = min(self.clock + step_count, self.end_clock)
        trial = (
            self.trial.learned_trial
            if self.learning and clock == self.ticks_per_sweep
            else self.trial
        )
        advanced_document = replace(self, clock=clock, memory=trial.memory)
        vars(advanced_document)["trial"] = trial
        return advanced_document

    def get_step_indices(self, step: int) -> tuple[int, int]:
        """Return (row, column) of the weight that the zero-based `step` writes."""
        return divmod(step, self.pre_count)

    def get_weights(self, rows: Ints, columns: Ints) -> Floats:
        """Return the current weights at `rows` and `columns`, which are broadcast together."""
        weights = self.trial.get_weights(rows, columns)
        if self.is_writing_pair and self.clock:
            written_mask = columns < self.clock - rows * self.pre_count
            np.copyto(
                weights, self.trial.learned_trial.get_weights(rows, columns), where=written_mask
            )
        return weights

    @cached_property
    def recalled_activity(self) -> Floats:
        """W f, from the weights written so far or in the rows summed so far."""
        rows, trial = np.arange(self.post_count), self.trial
        if not self.learning:
            return np.where(rows < self.clock, trial.recalled_activity, 0.0)
        if not (self.is_writing_pair and self.clock):
            return trial.recalled_activity
        row = self.clock // self.pre_count
        recalled = np.where(
            rows < row, trial.learned_trial.recalled_activity, trial.recalled_activity
        )
        recalled[row] = self.get_weights(np.array([row]), np.arange(self.pre_count)) @ trial.f
        return recalled

    @property
    def g(self) -> Floats:
        """I while learning; in recall, the output function of I + W f in the rows summed."""
        if self.learning:
            return self.input_g
        if self.is_bidirectional:
            return self.bam_state.g
        return np.where(np.arange(self.post_count) < self.clock, self.trial.outputs, self.input_g)

    @property
    def f(self) -> Floats:
        return self.bam_state.f if self.is_bidirectional else self.input_f

    @override
    def compute_metrics(self) -> dict[str, float]:
        if self.is_bidirectional:
            return {"energy": self.bam_state.energy}
        target = self.trial.encoded_pair[1] if self.learning else self.trial.target
        return {"error": compute_recall_error(target[None], self.recalled_activity)}

    # Edits

    @override
    def reset(self) -> Self:
        return replace(self, clock=0)

    @override
    def clear_learned_state(self) -> Self:
        return replace(self, memory=replace(self.memory, pairs=()), pins=(), clock=0)

    def get_input(self, side: LayerId) -> Floats:
        return self.input_f if side == "f" else self.input_g

    def with_input(self, side: LayerId, activity: Floats) -> Self:
        """Set the input of layer `side`. Only a recall in one direction keeps its clock."""
        return replace(self, clock=self._clock_after_edit, **{f"input_{side}": activity})

    @property
    def _clock_after_edit(self) -> int:
        return 0 if self.learning or self.is_bidirectional else self.clock

    def _restart_from_layer(self, side: LayerId) -> Self:
        """Make the displayed state of `side` the only input, so that a click edits what is seen."""
        if not (self.is_bidirectional and self.clock):
            return self
        f, g = np.zeros(self.pre_count), np.zeros(self.post_count)
        silent_document = replace(self, input_f=f, input_g=g)
        return silent_document.with_input(side, self.bam_state.get_layer(side))

    def with_memory(self, memory: AssociativeMemory) -> Self:
        """Replace the memory. Learning restarts, since its pair may have been changed."""
        return replace(self, memory=memory, clock=self._clock_after_edit)

    def locate_neuron(self, neuron: int) -> tuple[LayerId, int]:
        """Return the layer of `neuron` and its index within that layer."""
        return ("f", neuron) if neuron < self.pre_count else ("g", neuron - self.pre_count)

    @override
    def with_activity(self, neuron: int, value: float) -> Self:
        side, index = self.locate_neuron(neuron)
        document = self._restart_from_layer(side)
        activity = document.get_input(side).copy()
        activity[index] = value
        return document.with_input(side, activity)

    @override
    def toggle_neurons(self, neurons: list[int]) -> Self:
        document = self._restart_from_layer(self.locate_neuron(min(neurons, default=0))[0])
        inputs = np.concatenate([document.input_f, document.input_g])
        old_inputs = inputs[neurons]
        inputs[neurons] = np.select(
            [old_inputs == 0, (old_inputs > 0) & self.signed_clicks], [1.0, -1.0], 0.0
        )
        return self.with_input("f", inputs[: self.pre_count]).with_input(
            "g", inputs[self.pre_count :]
        )

    @override
    def with_weight(self, post: int, pre: int, value: float) -> Self:
        if not pre < self.pre_count <= post:
            raise InputError("In an associator, every synapse runs from layer f to layer g.")
        pin = AssociatorPinnedWeight(post - self.pre_count, pre, value)
        other_pins = (
            existing_pin
            for existing_pin in self.pins
            if (existing_pin.post, existing_pin.pre) != (pin.post, pin.pre)
        )
        clock = 0 if self.is_bidirectional else self.clock
        pinned_document = replace(self, pins=(*other_pins, pin), clock=clock)
        vars(pinned_document)["trial"] = self.trial.with_pins(pinned_document.pins)
        return pinned_document

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        self.memory.check_pair_limit(0)
        document, readout, is_willshaw = self, self.readout, self.memory.rule == "willshaw"
        if self.memory.rule != previous.memory.rule and (is_willshaw or readout.output == "count"):
            readout = replace(readout, output="count" if is_willshaw else "linear")
            document = replace(self, readout=readout)
        if readout.is_bidirectional and readout.is_linear:
            is_linear_chosen = self.readout.is_linear and previous.readout.is_bidirectional
            document = (
                replace(self, readout=replace(readout, is_bidirectional=False))
                if is_linear_chosen
                else document.fit_output_to_vectors()
            )
        is_changed = (document.memory, document.readout) != (previous.memory, previous.readout)
        if is_changed and (document.is_bidirectional or previous.is_bidirectional):
            return replace(document, clock=0)
        return document

    def fit_output_to_vectors(self) -> Self:
        """Choose the output function with which a BAM can return its pairs."""
        memory = self.memory
        if memory.rule == "willshaw":
            return replace(self, readout=replace(self.readout, output="count"))
        if memory.keys.has_negative_values or memory.values.has_negative_values:
            return replace(self, readout=replace(self.readout, output="sign"))
        # Weights learned from 1/0 are never negative, so every neuron would turn on.
        readout = replace(self.readout, output="threshold")
        return replace(self, readout=readout, memory=replace(memory, is_bipolar=True))

    @override
    def get_default_neuron_name(self, neuron: int) -> str:
        side, index = self.locate_neuron(neuron)
        return f"{side}{index + 1}"
