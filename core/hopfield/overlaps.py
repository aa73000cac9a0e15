"""Overlaps between a state and each stored pattern."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Spins
from core.hopfield.couplings.base import CACHE_CELLS, split_range


class OverlapCalculator:
    """A callable that maps a state x to m = pattern · x / N, from −1 to 1, for each pattern."""

    def __init__(self, patterns: Spins) -> None:
        self.patterns, self._size = patterns, np.array(patterns.shape[1], np.float64)

    def __call__(self, state: Spins) -> Floats:
        if self.patterns.size <= CACHE_CELLS:
            return np.asarray(self._float_patterns.dot(state.astype(np.float64)) / self._size)
        hamming_distances = np.bitwise_count(self._packed_patterns ^ _pack_states(state)).sum(
            axis=1, dtype=np.int64
        )
        return np.asarray((len(state) - 2 * hamming_distances) / len(state))

    def compute_batch(self, states: Spins) -> Floats:
        """Return the (K, P) overlaps of `states`, shaped (K, N)."""
        if self.patterns.size <= CACHE_CELLS:
            return np.asarray(states.astype(np.float64) @ self._float_patterns.T / self._size)
        return np.array([self(state) for state in states])

    @cached_property
    def exact_matches(self) -> dict[bytes, tuple[int, int]]:
        """Maps the bytes of each pattern and inverse to its index and sign; empty if they are many.

        Among equal ones, a pattern takes precedence over an inverse, and then the lowest index.
        """
        indices = range(len(self.patterns) if self.patterns.size <= CACHE_CELLS else 0)[::-1]
        return {(sign * self.patterns[i]).tobytes(): (i, sign) for sign in (-1, 1) for i in indices}

    @cached_property
    def _float_patterns(self) -> Floats:
        return self.patterns.astype(np.float64)

    @cached_property
    def _packed_patterns(self) -> NDArray[np.uint64]:
        count, size = self.patterns.shape
        return np.vstack(
            [_pack_states(self.patterns[rows]) for rows in split_range(count, CACHE_CELLS // size)]
        )


def _pack_states(states: Spins) -> NDArray[np.uint64]:
    """Pack 64 neurons per word, so that comparing a million neurons takes 0.1 ms."""
    packed = np.packbits(states > 0, axis=-1)
    words = np.zeros((*states.shape[:-1], -(-states.shape[-1] // 64)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words
