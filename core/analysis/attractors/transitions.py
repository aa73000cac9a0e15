"""State transitions under each update order, and a topological sort of the states.

A state is identified by its code: one bit per free neuron, most significant first, 1 for on.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from core.arrays import Ints
from core.jobs import Job

BATCH_SIZE = 4096  # states handled between two yields

# Maps states to their edges: each source's index in the argument, ascending, and each target.
type EdgeLookup = Callable[[Ints], tuple[Ints, Ints]]


class StateTransitions(NamedTuple):
    """A state has `degree` equally likely transitions; a fixed point has none."""

    degree: Ints
    get_edges: EdgeLookup


def create_single_flip_transitions(unstable_bits: Ints) -> StateTransitions:
    """For the random order: any one unstable neuron may be the next to flip."""
    shift = 4 if len(unstable_bits) <= 2**16 else 5  # 16 bits a state, or 32
    masks = unstable_bits.astype(f"<u{2**shift // 8}")

    def get_edges(states: Ints) -> tuple[Ints, Ints]:
        bits = np.unpackbits(masks[states].view(np.uint8), bitorder="little")
        indices = np.flatnonzero(bits.view(bool))
        rows = indices >> shift
        return rows, states[rows] ^ (1 << (indices & (2**shift - 1)))

    return StateTransitions(np.bitwise_count(masks).astype(np.int64), get_edges)


def create_deterministic_transitions(successor: Ints) -> StateTransitions:
    """A deterministic order: each state has one successor, which may be itself."""
    moving = successor != np.arange(len(successor))

    def get_edges(states: Ints) -> tuple[Ints, Ints]:
        rows = np.flatnonzero(moving[states])
        return rows, successor[states[rows]]

    return StateTransitions(moving.astype(np.int64), get_edges)


def compute_sweep_successors(unstable_bits: Ints, sweep_bits: list[int]) -> Job[Ints]:
    """Return each state's successor after a sweep that updates the bits `sweep_bits` in order."""
    codes = np.arange(len(unstable_bits))
    for batch in iterate_batches(codes):
        for bit_value in sweep_bits:
            batch ^= unstable_bits[batch] & bit_value
        yield 0.0
    return codes


def iterate_batches(states: Ints) -> Iterator[Ints]:
    return (states[start : start + BATCH_SIZE] for start in range(0, len(states), BATCH_SIZE))


def sort_topologically(transitions: StateTransitions) -> Job[tuple[list[Ints], Ints]]:
    """Kahn's algorithm: return batches of non-fixed states, each after all its predecessors.

    Also return the states that cannot be ordered: those on a cycle or downstream of one.
    """
    state_count = len(transitions.degree)
    in_degrees, scratch = np.zeros(state_count, np.int64), np.empty(state_count, np.int64)
    for batch in iterate_batches(np.arange(state_count)):
        np.add.at(in_degrees, transitions.get_edges(batch)[1], 1)
        yield 0.4 * batch[0] / state_count
    order: list[Ints] = []
    ready, sorted_count = np.flatnonzero(in_degrees == 0), 0
    while len(ready):
        newly_ready = [ready[:0]]
        for batch in iterate_batches(ready[transitions.degree[ready] > 0]):
            targets = transitions.get_edges(batch)[1]
            np.subtract.at(in_degrees, targets, 1)
            newly_ready.append(_distinct(targets[in_degrees[targets] == 0], scratch))
            order.append(batch)
            sorted_count += len(batch)
            yield 0.4 + 0.6 * sorted_count / state_count
        ready = np.concatenate(newly_ready)
    return order, np.flatnonzero(in_degrees)


def _distinct(states: Ints, scratch: Ints) -> Ints:
    """Deduplicate `states` without sorting: of several writes to one element, one persists."""
    indices = np.arange(len(states))
    scratch[states] = indices
    return states[np.equal(scratch[states], indices)]
