"""Pearson correlation between states and memories, which defines the nearest memory.

The overlap counts the cells that two sparse patterns both leave off, so it is near 1 for any such
pair. The correlation subtracts each pattern's mean, and equals the overlap at 50% activity.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats, Spins
from core.hopfield.network import Network
from core.hopfield.overlaps import OverlapCalculator

_pattern_sums: WeakKeyDictionary[OverlapCalculator, Floats] = WeakKeyDictionary()


class NearestMemory(NamedTuple):
    memory: int
    sign: int  # -1 if the state is nearer to the memory's inverse


def compute_correlation(
    dot_products: ArrayLike, pattern_sums: ArrayLike, state_sums: ArrayLike, size: int
) -> Floats:
    """Return Pearson's r for ±1 vectors of length `size`, from their dot products and sums.

    A uniform vector has no variance: a uniform pattern gives the overlap, and a uniform state
    gives 0 with any other pattern. The intermediate products are integers below 2⁵³, so exact.
    """
    dots, a, b = (np.asarray(x, np.float64) for x in (dot_products, pattern_sums, state_sums))
    pattern_variance, state_variance = size * size - a * a, size * size - b * b
    variance_product = pattern_variance * state_variance
    deviation = np.sqrt(np.maximum(variance_product, 1))
    return np.where(pattern_variance > 0, (size * dots - a * b) / deviation, dots / size)


def correlate_memories(net: Network, state: Spins, overlaps: Floats) -> Floats:
    """Return the correlation of `state` with each memory, given its `overlaps` with them."""
    sums = _pattern_sums.get(net.overlap_calculator)
    if sums is None:
        sums = np.rint(net.overlap_calculator(np.ones(net.size, np.int8)) * net.size)
        _pattern_sums[net.overlap_calculator] = sums
    return compute_correlation(np.rint(overlaps * net.size), sums, sum_spins(state), net.size)


def sum_spins(state: Spins) -> int:
    return 2 * int(np.count_nonzero(state > 0)) - state.size


def select_nearest(correlations: Floats, overlaps: Floats) -> NearestMemory:
    """Select the largest absolute correlation, or the largest absolute overlap if all are 0.

    If a state matches a memory and the inverse of another equally, the memory takes precedence.
    """
    scores = correlations if correlations.any() else overlaps
    highest, lowest = int(scores.argmax()), int(scores.argmin())
    if scores.item(highest) >= -scores.item(lowest):
        return NearestMemory(highest, 1)
    return NearestMemory(lowest, -1)


def locate_nearest(net: Network, state: Spins, overlaps: Floats) -> NearestMemory:
    """Return the memory nearest to `state`. `net` must have at least one memory."""
    return select_nearest(correlate_memories(net, state, overlaps), overlaps)
