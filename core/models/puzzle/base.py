"""The base classes of the puzzles: their encoding as a network, and the assessment of a state.

A state is assessed by the puzzle's rules, never by its energy, since the weights are editable.
Board coordinates fill the unit square, with y downwards.
"""

from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple, Self, override

import numpy as np
from msgspec import Struct

from core.arrays import Bools, Floats, Ints, Spins
from core.hopfield.network import Units
from core.models.puzzle.exact import has_solution
from core.numbers import format_count, format_number
from core.parameters import declare_number

Point = tuple[float, float]
NO_PAIRS: Ints = np.empty((0, 2), np.int64)
NO_INDICES: Ints = np.empty(0, np.int64)
NEURON_SPACING = 3.0  # on the canvas, in neuron radii
PENALTY = declare_number(
    "Penalty", 0, 100, "Choices that conflict have w = −penalty. Each choice earns 1, as θ = −1"
)


class Annealing(NamedTuple):
    """A cooling schedule that suits a puzzle."""

    start_temperature: float
    end_temperature: float
    sweep_count: int


class Assessment(NamedTuple):
    score: float  # defects, edges cut or tour length; see `Puzzle.score_name`
    is_valid: bool = True  # whether the state satisfies every constraint
    is_optimal: bool = False  # true only if it is proved that no state is better
    violations: Ints = NO_PAIRS  # pairs of active neurons that conflict
    unfilled_groups: Ints = NO_INDICES  # indices into `groups` with no active neuron


class Puzzle(Struct, frozen=True, dict=True, tag_field="kind", forbid_unknown_fields=True):
    """A hashable problem instance. Its fields are saved; the network is derived from them."""

    units: ClassVar[Units] = "binary"
    score_name: ClassVar[str]
    success_name: ClassVar[str] = "optimal"  # describes a run whose result `is_optimal`
    synapse_meaning: ClassVar[str]  # completes "c4 has 25 synapses, …"

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def neuron_count(self) -> int:
        raise NotImplementedError

    @property
    def annealing(self) -> Annealing:
        raise NotImplementedError

    @property
    def encoding_text(self) -> str:
        """Explains to a student what the neurons and weights stand for."""
        raise NotImplementedError

    def validate_fields(self) -> None:
        """Raise `InputError` if the fields are inconsistent or past a limit."""

    def get_neuron_name(self, neuron: int) -> str:
        raise NotImplementedError

    @property
    def board_positions(self) -> Floats:
        """(N, 2): the square, node or city of each neuron."""
        raise NotImplementedError

    @property
    def canvas_positions(self) -> Floats:
        raise NotImplementedError

    # The network

    @property
    def structure(self) -> Self:
        """This puzzle without the fields on which the weights do not depend."""
        return self

    @cached_property
    def weights(self) -> Floats:
        """Puzzles of equal `structure` share one array, and so one cached network."""
        return _compute_shared_weights(self.structure)

    def compute_weights(self) -> Floats:
        raise NotImplementedError

    @property
    def threshold(self) -> float:
        return -1.0

    @property
    def fixed_spins(self) -> Spins:
        """+1 or −1 for each neuron that the puzzle clamps, and 0 for a free one."""
        return np.zeros(self.neuron_count, np.int8)

    def create_start_state(self, seed: int) -> Spins:
        return np.full(self.neuron_count, -1, np.int8)

    # Results

    def assess_state(self, state: Spins) -> Assessment:
        raise NotImplementedError

    def prepare_exact_results(self) -> None:
        """Cache what an exhaustive search can prove, so that no frame has to compute it."""

    def describe_progress(self, assessment: Assessment) -> str:
        raise NotImplementedError

    def describe_outcome(self, assessment: Assessment) -> str:
        """Return the status of a run that has ended."""
        raise NotImplementedError


@lru_cache(maxsize=3)
def _compute_shared_weights(structure: Puzzle) -> Floats:
    return structure.compute_weights()


@lru_cache(maxsize=3)
def _compute_shared_conflicts(structure: ChoicePuzzle) -> Bools:
    conflicts = structure.compute_conflicts()
    np.fill_diagonal(conflicts, False)
    return conflicts


def format_penalty(penalty: float) -> str:
    """Return "w = −1.25", with non-breaking spaces."""
    return f"w\u00a0=\u00a0{format_number(-penalty)}"


def compare_pairs(values: Ints) -> Bools:
    """Return the matrix whose element (i, j) is whether `values[i] == values[j]`."""
    is_equal: Bools = values[:, None] == values
    return is_equal


class ChoicePuzzle(Puzzle, frozen=True):
    """One 0/1 neuron for each choice. A valid state has one choice per group, and no conflict."""

    progress_text: ClassVar[str]  # completes "7 of 8 …"

    @property
    def group_shape(self) -> tuple[int, int]:
        """The number of groups, and of consecutive neurons in each."""
        raise NotImplementedError

    @property
    @override
    def neuron_count(self) -> int:
        return self.group_shape[0] * self.group_shape[1]

    @cached_property
    def groups(self) -> Ints:
        return np.arange(self.neuron_count).reshape(self.group_shape)

    def compute_conflicts(self) -> Bools:
        """Return the symmetric mask of the pairs that must not both be on, with any diagonal."""
        raise NotImplementedError

    @cached_property
    def conflicts(self) -> Bools:
        return _compute_shared_conflicts(self.structure)

    @override
    def assess_state(self, state: Spins) -> Assessment:
        active = np.flatnonzero(state > 0)
        violations = active[np.argwhere(np.triu(self.conflicts[np.ix_(active, active)]))]
        unfilled_groups = np.flatnonzero(state.reshape(self.group_shape).max(axis=1) < 0)
        defect_count = len(violations) + len(unfilled_groups)
        is_solved = defect_count == 0
        return Assessment(defect_count, is_solved, is_solved, violations, unfilled_groups)

    def find_blockers(self, state: Spins, group: int) -> Ints:
        """Pair each choice of `group` with the nearest active neuron that excludes it."""
        choices, active = self.groups[group], np.flatnonzero(state > 0)
        if not len(active):
            return NO_PAIRS
        is_blocking = self.conflicts[np.ix_(choices, active)]
        offsets = self.board_positions[choices, None] - self.board_positions[active]
        distances = np.where(is_blocking, np.linalg.norm(offsets, axis=2), np.inf)
        pairs = np.column_stack([choices, active[distances.argmin(axis=1)]])
        return pairs[is_blocking.any(axis=1)]

    @override
    def describe_progress(self, assessment: Assessment) -> str:
        group_count = self.group_shape[0]
        filled_count = group_count - len(assessment.unfilled_groups)
        text = f"{filled_count} of {group_count} {self.progress_text}"
        if violation_count := len(assessment.violations):
            return f"{text}, {format_count(violation_count, 'rule')} broken"
        return text


class ConstraintPuzzle(ChoicePuzzle, frozen=True):
    """A puzzle in which every valid state is a solution, with E = −(number of groups)."""

    score_name = "gaps and broken rules"
    success_name = "solved"

    @property
    def solution_text(self) -> str:
        raise NotImplementedError

    @property
    def required_groups(self) -> Ints:
        """Sets of neurons of which every solution has exactly one. More sets prune the search."""
        return self.groups

    @cached_property
    def is_solvable(self) -> bool | None:
        """None if the exact search reaches its limit without an answer."""
        return has_solution(self.conflicts, self.required_groups, self.fixed_spins >= 0)

    @override
    def prepare_exact_results(self) -> None:
        _ = self.is_solvable

    @override
    def describe_outcome(self, assessment: Assessment) -> str:
        if assessment.is_valid:
            return f"Solved: {self.solution_text}"
        verdicts = {
            True: "A solution exists, and this run missed it",
            False: "No solution exists",
            None: "Whether a solution exists is not known",
        }
        return f"Stuck: {self.describe_progress(assessment)}. {verdicts[self.is_solvable]}"
