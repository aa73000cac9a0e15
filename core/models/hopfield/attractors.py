"""Attractor analysis of a Hopfield document: an edit, lesson facts and functions for views."""

from typing import override

import numpy as np

from core.arrays import Spins
from core.document.document import check_shape
from core.document.facts import FactTable
from core.jobs import Job
from core.limits import MAX_EXACT_NEURONS
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import HopfieldEdit, SetState
lazy from core.analysis.attractors.sampling import SamplingContext
lazy from core.analysis.attractors.state_graph import Attractor, StateSpace, compute_state_space

FACTS = FactTable()


class GoToState(HopfieldEdit, frozen=True, tag="go-to-state"):
    """Start a new run from a `state` that is given as an array. In a lesson, use set-state."""

    has_neuron_indices = True
    state: Spins

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_shape("state", self.state, document.size)
        return document.with_cue(self.state)


def create_sampling_setting(document: HopfieldDocument) -> SamplingContext:
    return SamplingContext(
        document.network, document.update, document.state, document.seed, document.schedule.order
    )


def get_setting_key(document: HopfieldDocument) -> tuple[object, ...]:
    """Return a cache key that is equal for documents with the same attractors and basins."""
    clamped = document.network.clamped
    clamped_state = b"" if clamped is None else document.state[clamped].tobytes()
    return document.network, document.update, document.schedule.order, clamped_state


def choose_axis_memories(
    document: HopfieldDocument, pair: tuple[int, ...], should_keep: bool
) -> tuple[int, ...]:
    """Return two memory indices for the axes: `pair` if still suitable, else the two nearest."""
    memory_count, nearest = len(document.patterns), find_similar_memory(document)
    if memory_count <= 2:
        return tuple(range(memory_count))
    if len(pair) == 2 and max(pair) < memory_count and (should_keep or nearest in (None, *pair)):
        return pair
    return tuple(np.argsort(-np.abs(document.run.overlaps), kind="stable")[:2].tolist())


def find_similar_memory(document: HopfieldDocument) -> int | None:
    """Return the index of the memory with the largest |overlap| if above 0.3, else None."""
    absolute_overlaps = np.abs(document.run.overlaps)
    return int(absolute_overlaps.argmax()) if absolute_overlaps.max(initial=0) > 0.3 else None


def _explore_state_space(document: HopfieldDocument) -> Job[StateSpace]:
    return compute_state_space(
        document.network, document.update, document.state, document.schedule.order
    )


def _estimate_space_cost(document: HopfieldDocument) -> int:
    state_count = 1 << min(document.size, MAX_EXACT_NEURONS.maximum)
    return 1_000_000 + state_count * (1_500 + 20 * len(document.patterns))


def _find_attractor(space: StateSpace, document: HopfieldDocument, signs: str) -> Attractor | None:
    code = space.encoding.encode_state(SetState(signs).apply(document).state)
    matches = np.flatnonzero(space.roots == space.chain.attractor_roots[code])
    return space.attractors[int(matches[0])] if len(matches) else None


@FACTS.register("attractors", _estimate_space_cost)
def count_attractors(document: HopfieldDocument) -> Job[int]:
    """The number of attractors, of up to 20 neurons."""
    return len((yield from _explore_state_space(document)).attractors)


@FACTS.register("longest-cycle", _estimate_space_cost)
def compute_max_cycle_length(document: HopfieldDocument) -> Job[int]:
    """The number of states in the largest attractor: 1 if all are fixed points."""
    root = (yield from _explore_state_space(document)).chain.attractor_roots
    return int(np.bincount(root[root >= 0]).max())


@FACTS.register("basin-percent", _estimate_space_cost)
def compute_basin_percent(document: HopfieldDocument, signs: str) -> Job[float]:
    """The percentage of all starts that end in the attractor with a state such as +-+, or 0."""
    attractor = _find_attractor((yield from _explore_state_space(document)), document, signs)
    return 100 * attractor.share if attractor else 0.0


@FACTS.register("chance-percent", _estimate_space_cost)
def compute_absorption_percent(document: HopfieldDocument, start: str, end: str) -> Job[float]:
    """The percentage of the runs from one state that end in the attractor with another."""
    space = yield from _explore_state_space(document)
    attractor = _find_attractor(space, document, end)
    probabilities = yield from space.propagate_from_code(
        space.encoding.encode_state(SetState(start).apply(document).state)
    )
    return 100 * float(probabilities[attractor.index]) if attractor else 0.0
