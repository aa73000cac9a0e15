"""Stability analysis of a memory: each neuron's input is split into signal and crosstalk.

Under Hebb's rule, with the network in memory a and m the overlap between two memories,

    aᵢ vᵢ = γN (1 + Σ_b m_ab aᵢ bᵢ) − γP,   summed over the other memories b.

A cell is unstable where the crosstalk from the others is negative and outweighs the signal.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints, Spins
from core.hopfield.network import Network
from core.hopfield.rules import Hebb, Rule
from core.jobs import Job, scale_progress

CELLS_PER_SLICE = 2**18


class Ablation(NamedTuple):
    """A memory's unstable cell counts after relearning without other memories."""

    counts: dict[int, int]  # by the index of the one memory that was removed
    isolated_count: int  # with all the others removed


class MemoryDiagnosis(NamedTuple):
    """Each neuron's input v = signal + crosstalk, with the network in one memory."""

    unstable_mask: Bools
    signal: Floats  # the input if this were the only memory
    crosstalk: Floats  # the input minus the signal
    # The largest absolute overlap; after an ablation, the memory to blame.
    interfering_memory: int | None
    interfering_overlap: float
    weakest_neuron: int  # the neuron with the lowest aᵢ vᵢ, among the unstable ones if any
    pattern: Spins
    fields: Floats  # v, with ties exactly 0
    ablation: Ablation | None = None


def compute_load(net: Network) -> float:
    """α = P / N."""
    return len(net.patterns) / net.size


def count_unstable_neurons(net: Network) -> Job[Ints]:
    """Return, for each memory, the number of neurons that would flip."""
    counts = np.zeros(len(net.patterns), np.int64)
    # Computing one memory's fields takes a pass over all the memories.
    for rows in _iterate_slices(len(counts), net.size * (1 + len(counts) // 64)):
        counts[rows] = np.count_nonzero(net.find_unstable_neurons_batch(net.patterns[rows]), axis=1)
        yield rows.start / len(counts)
    return counts


def compute_pairwise_overlaps(row_patterns: Spins, column_patterns: Spins) -> Job[Floats]:
    """m_ab = a · b / N, for each a in `row_patterns` and b in `column_patterns`."""
    size = row_patterns.shape[1]
    products = np.zeros((len(row_patterns), len(column_patterns)))
    for cells in _iterate_slices(size, len(row_patterns) + len(column_patterns)):
        products += row_patterns[:, cells].astype(float) @ column_patterns[:, cells].astype(float).T
        yield cells.start / size
    products /= size
    return products


def diagnose_memory(
    net: Network, rule: Rule, memory: int, self_connections: bool = False
) -> Job[MemoryDiagnosis]:
    """Split each neuron's input in state `memory`. `net` was trained with the other arguments."""
    pattern = net.patterns[memory]
    if isinstance(rule, Hebb) and rule.gamma == "1/P":  # P counts all memories, not this one alone
        rule = Hebb("other", 1 / len(net.patterns))
    single_memory_net = yield from scale_progress(
        Network.learn_patterns(pattern[None], rule, net.units, self_connections), 0, 0.4
    )
    signal = single_memory_net.fields(pattern)
    yield 0.5
    fields = net.fields(pattern)
    yield 0.6
    unstable_mask = net.find_unstable_neurons(pattern)
    yield 0.65
    weakest_neuron = int(
        np.where(unstable_mask | ~unstable_mask.any(), pattern * fields, np.inf).argmin()
    )
    overlaps = (
        yield from scale_progress(compute_pairwise_overlaps(pattern[None], net.patterns), 0.7, 0.9)
    )[0]
    overlaps[memory] = 0
    interfering_memory = int(np.abs(overlaps).argmax()) if overlaps.any() else None
    overlap = 0.0 if interfering_memory is None else float(overlaps[interfering_memory])
    return MemoryDiagnosis(
        unstable_mask,
        signal,
        fields - signal,
        interfering_memory,
        overlap,
        weakest_neuron,
        pattern,
        fields,
    )


def rank_interference(net: Network, memory: int, unstable_mask: Bools) -> Job[Ints]:
    """Return the other memories b by m_ab Σ aᵢ bᵢ over `unstable_mask`, most negative first."""
    cells = net.patterns[:, unstable_mask]
    agreement = (yield from compute_pairwise_overlaps(cells[memory][None], cells))[0]
    order = np.argsort(net.overlap_calculator(net.patterns[memory]) * agreement, kind="stable")
    return np.asarray(order[order != memory])


def _iterate_slices(count: int, cells_per_item: int) -> Iterator[slice]:
    step = max(1, CELLS_PER_SLICE // cells_per_item)
    return (slice(start, start + step) for start in range(0, count, step))
