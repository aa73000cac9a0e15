"""A Hopfield document whose weights are derived from a puzzle."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self, override

import numpy as np
from msgspec import field
from msgspec.structs import force_setattr, replace

from core.arrays import Spins
from core.errors import InputError
from core.hopfield.rules import Hebb
from core.jobs import Job
from core.models.hopfield.document import MIN_END_TEMPERATURE, HopfieldDocument
from core.models.hopfield.network_builder import NetworkInputs
from core.models.puzzle.base import Assessment
from core.models.puzzle.examples import AnyPuzzle
from core.models.puzzle.grids import Queens
from core.parameters import declare_number, get_parameters

Method = Literal["quench", "anneal"]

_START_TEMPERATURE = declare_number(
    "Cool from", MIN_END_TEMPERATURE, 100, "The temperature in the first sweep of annealing"
)
_RUN_COUNT = declare_number("Runs to tally", 1, 10_000, "How many of each, quenched and annealed")


class PuzzleDocument(HopfieldDocument, frozen=True, tag="puzzle"):
    """If `state` is omitted, it and the thresholds, clamps and schedule are set from `puzzle`."""

    state: Spins = field(default_factory=lambda: np.empty(0, np.int8))
    puzzle: AnyPuzzle = Queens()
    # A quench sets `temperature` to 0, so annealing keeps its own.
    start_temperature: Annotated[float, _START_TEMPERATURE] = 0.3
    run_count: Annotated[int, _RUN_COUNT] = 100

    model_name = "Puzzle"
    display_fields = (*HopfieldDocument.display_fields, "run_count")

    def __post_init__(self) -> None:
        if not self.state.size:
            self.puzzle.validate_fields()
            initial = replace(self, state=np.ones(1, np.int8)).with_new_puzzle(self.puzzle)
            for name in initial.find_changed_fields(self):
                force_setattr(self, name, getattr(initial, name))

    @property
    @override
    def network_inputs(self) -> NetworkInputs:
        return super().network_inputs._replace(given=self.puzzle.weights)

    @cached_property
    def assessment(self) -> Assessment:
        return self.puzzle.assess_state(self.state)

    @override
    def prepare_caches(self) -> Job[None]:
        self.puzzle.prepare_exact_results()
        yield from super().prepare_caches()

    @override
    def estimate_preparation_cost(self, previous: object) -> int:
        is_same = isinstance(previous, PuzzleDocument) and previous.puzzle == self.puzzle
        return self.estimate_sweep_cost() + (0 if is_same else 20_000_000 + 100 * self.size**2)

    @override
    def estimate_sweep_cost(self) -> int:
        return 20_000 + 300 * self.size  # few updates flip a neuron, and only a flip reads weights

    @override
    def get_default_neuron_name(self, neuron: int) -> str:
        return self.puzzle.get_neuron_name(neuron)

    @override
    def list_name_candidates(self, name: str) -> Sequence[int]:
        return range(self.size)

    @override
    def validate_fields(self) -> None:
        puzzle = self.puzzle
        puzzle.validate_fields()
        if self.size != puzzle.neuron_count:
            raise InputError(
                f"`state` has {self.size:,} neurons; this puzzle has {puzzle.neuron_count:,}."
            )
        if self.memories is not None or self.given is not None or self.rule != Hebb():
            raise InputError("A puzzle sets its own weights: it takes no memories, matrix or rule.")
        if self.units != puzzle.units:
            raise InputError(f"`units` is {self.units}; this puzzle needs {puzzle.units}.")
        if self.layout == "picture" or self.positions is not None:
            raise InputError("A puzzle lays out its own neurons: `layout` and `positions` are set.")
        super().validate_fields()
        if self.end_temperature > self.start_temperature:
            raise InputError(
                f"Cooling cannot end at T = {self.end_temperature:g} (`end_temperature`), "
                f"above its start at T = {self.start_temperature:g} (`start_temperature`)."
            )
        self._check_fixed_neurons()

    def _check_fixed_neurons(self) -> None:
        fixed_spins = self.puzzle.fixed_spins
        is_held = (self.state == fixed_spins) & (self.initial_state == fixed_spins)
        is_held &= False if self.clamped is None else self.clamped
        if len(released := np.flatnonzero((fixed_spins != 0) & ~is_held)):
            raise InputError(
                f"{self.get_neuron_name(int(released[0]))} is clamped by the given digits. "
                "Change those on the board."
            )

    # Edits

    def start_run(self, method: Method, seed: int) -> Self:
        """Return the start of a run from a cleared board. Clamped neurons keep their states."""
        state = self.puzzle.create_start_state(seed)
        if self.clamped is not None:
            state = np.where(self.clamped, self.state, state)
        is_annealed = method == "anneal"
        temperature = self.start_temperature if is_annealed else 0.0
        return replace(
            self.with_cue(state), seed=seed, cooling=is_annealed, temperature=temperature
        )

    def with_puzzle(self, puzzle: AnyPuzzle, state: Spins | None = None) -> Self:
        """Return the start of a run on `puzzle`, from `state` or else from a cleared board.

        Edits to single weights, thresholds and clamps are dropped, and names if the size changes.
        """
        puzzle.validate_fields()
        fixed_spins = puzzle.fixed_spins
        is_fixed = fixed_spins != 0
        state = puzzle.create_start_state(self.seed) if state is None else state
        has_same_neurons = (puzzle.kind, len(state)) == (self.puzzle.kind, self.size)
        return replace(
            self.with_cue(np.where(is_fixed, fixed_spins, state)),
            puzzle=puzzle,
            title=puzzle.title if self.title in (self.puzzle.title, "Untitled") else self.title,
            units=puzzle.units,
            thresholds=np.full(len(state), puzzle.threshold) if puzzle.threshold else None,
            clamped=is_fixed if is_fixed.any() else None,
            pins=(),
            names=self.names if has_same_neurons else {},
            order=self.order if has_same_neurons else (),
        )

    def with_new_puzzle(self, puzzle: AnyPuzzle) -> Self:
        """Like `with_puzzle`, and set the cooling schedule that suits `puzzle`."""
        start_temperature, end_temperature, sweep_count = puzzle.annealing
        return replace(
            self.with_puzzle(puzzle),
            cooling=True,
            temperature=start_temperature,
            start_temperature=start_temperature,
            end_temperature=end_temperature,
            cooling_sweeps=sweep_count,
        )

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        if self.puzzle != previous.puzzle:
            return self._reconcile_puzzle(previous)
        document = self
        if self.start_temperature != previous.start_temperature:
            end_temperature = min(self.end_temperature, self.start_temperature)
            document = replace(self, end_temperature=end_temperature)
        if self.cooling and self.temperature == previous.temperature:
            document = replace(document, temperature=self.start_temperature)
        document = HopfieldDocument.reconcile_parameters(document, previous)
        if document.cooling:
            return replace(document, start_temperature=document.temperature)
        return document

    def _reconcile_puzzle(self, previous: Self) -> Self:
        """A new penalty keeps the board and the manual edits; other parameters clear them."""
        puzzle, old_puzzle = self.puzzle, previous.puzzle
        paths = get_parameters(type(puzzle)).keys() - {"penalty"}
        if any(getattr(puzzle, path) != getattr(old_puzzle, path) for path in paths):
            return replace(self, puzzle=old_puzzle).with_puzzle(puzzle)
        shift = puzzle.threshold - old_puzzle.threshold
        thresholds = np.zeros(self.size) if self.thresholds is None else self.thresholds
        return replace(self.with_cue(self.state), thresholds=thresholds + shift)
