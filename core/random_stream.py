"""Seeded random draws that do not change with the NumPy version.

Saved documents and lessons store seeds, not the drawn values. NumPy may change the output of
`Generator` in any release, but guarantees that of `SeedSequence`, `PCG64` and `RandomState`. This
module uses only those three, and returns what `Generator` returned when format 1 was defined.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise

import numpy as np

from core.arrays import Bools, Floats, Ints

_BLOCK_SIZE = 2**14  # draws per vectorised pass, so that temporaries stay in the CPU cache
# Marsaglia and Tsang's ziggurat: 256 layers of equal area under exp(−x²/2).
_TAIL_START = 3.6541528853610088
_LAYER_AREA = 0.004928673233974655


class RandomStream:
    def __init__(self, seed: int | Sequence[int] | np.random.SeedSequence) -> None:
        self._bits = np.random.PCG64(seed)
        self._frozen = np.random.RandomState(self._bits)

    def draw_uniform(self, shape: int | tuple[int, ...]) -> Floats:
        """Floats in [0, 1)."""
        return self._frozen.random_sample(shape)

    def draw_uint16(self, shape: tuple[int, ...]) -> np.ndarray:
        """Integers in [0, 2¹⁶), four from each word of the generator."""
        count = math.prod(shape)
        return self._bits.random_raw((count + 3) // 4).view(np.uint16)[:count].reshape(shape)

    def draw_booleans(self, count: int) -> Bools:
        return self._frozen.randint(2, size=count, dtype=np.bool_)

    def draw_permutation(self, size: int) -> Ints:
        return self._frozen.permutation(size)

    def shuffle_rows(self, rows: np.ndarray) -> None:
        """Permute the elements within each row, in place."""
        for row in rows:
            self._frozen.shuffle(row)

    def draw_integers(self, bound: int, shape: int | tuple[int, ...]) -> Ints:
        """Integers in [0, `bound`), for `bound` up to 2³² − 1."""
        if bound > 1 and int(bound).bit_count() == 1:  # `_draw_below` would reject no word
            words = self._frozen.randint(2**32, size=shape, dtype=np.uint32)
            return words.astype(np.int64) >> (33 - int(bound).bit_length())
        return self._draw_below(np.broadcast_to(np.uint32(bound), np.prod(shape))).reshape(shape)

    def draw_subset(self, size: int, count: int) -> Bools:
        """A mask of length `size` with exactly `count` elements set, by Floyd's algorithm.

        For each index i of the last `count`: draw j ≤ i, and select j, or i if j is selected.
        """
        first = size - count
        bounds = np.arange(first + 1, size + 1, dtype=np.uint32)
        if size > 10_000 and count > size // 20:  # format 1 draws large subsets in reverse order
            draws = self._draw_below(bounds[::-1])[::-1]
        else:
            draws = self._draw_below(bounds)
        steps, first_step = np.arange(count, dtype=np.int32), np.full(size, count, np.int32)
        np.minimum.at(first_step, draws, steps)
        collided = first_step.take(draws) < steps
        # A draw also collides with an index that an earlier collision selected.
        pending = np.flatnonzero((draws >= first) & ~collided)
        while (is_hit := collided[draws[pending] - first]).any():
            collided[pending[is_hit]] = True
            pending = pending[~is_hit]
        selected = first_step < count
        selected[first:] |= collided
        return selected

    def _draw_below(self, bounds: np.ndarray) -> Ints:
        """One integer below each of `bounds`, by Lemire's multiply-and-reject method."""
        values = np.zeros(len(bounds), np.int64)
        # A bound of 1 consumes no word. Such bounds are contiguous, at either end of `bounds`.
        start = int(np.count_nonzero(bounds == 1))
        if start and bounds[-1] == 1:
            bounds, start = bounds[:-start], 0
        words = np.empty(0, np.uint32)
        while start < len(bounds):
            block = bounds[start : start + _BLOCK_SIZE]
            new_words = self._frozen.randint(2**32, size=len(block) - len(words), dtype=np.uint32)
            words = np.concatenate([words, new_words])
            low = words * block
            candidates = (low < block).nonzero()[0]
            rejected = (i for i in candidates.tolist() if low.item(i) < 2**32 % block.item(i))
            end = next(rejected, len(block))
            accepted_words, accepted_bounds = words[:end], block[:end]
            products = np.multiply(accepted_words, accepted_bounds, dtype=np.uint64)
            values[start : start + end] = products >> 32
            start, words = start + end, words[end + 1 :]
        return values

    def draw_normal(self, shape: int | tuple[int, ...]) -> Floats:
        """Standard normal values."""
        values, start = np.empty(shape), 0
        while start < values.size:
            accepted = self._sample_ziggurat(min(_BLOCK_SIZE, values.size - start))
            values.ravel()[start : start + len(accepted)] = accepted
            start += len(accepted)
        return values

    def _sample_ziggurat(self, word_count: int) -> Floats:
        """The values that `word_count` words yield. A word holds a layer, a sign and a position."""
        scales, cutoffs, heights = _build_ziggurat()
        words = self._bits.random_raw(word_count)
        signed_layers, positions = words.view(np.int64) & 511, words.view(np.int64) >> 9
        positions &= 2**52 - 1
        values = positions * scales.take(signed_layers)
        accepted = positions < cutoffs.take(signed_layers)
        # About 1.5% lie outside their layer's inner rectangle, and consume the following words.
        outside, end = np.flatnonzero(~accepted), 0
        for index, layer in zip(
            outside.tolist(), (signed_layers[outside] & 255).tolist(), strict=True
        ):
            if index < end:
                continue
            if layer:
                word = words.item(index + 1) if index + 1 < word_count else self._bits.random_raw()
                low, high = heights[layer], heights[layer - 1]
                height = low + (high - low) * _convert_to_uniform(word)
                accepted[index], end = height < math.exp(-0.5 * values.item(index) ** 2), index + 2
            else:
                following = chain(map(int, words[index + 1 :]), iter(self._bits.random_raw, None))
                magnitude, consumed = _sample_tail(following)
                values[index] = -magnitude if positions[index] & 256 else magnitude
                accepted[index], end = True, index + 1 + consumed
            accepted[index + 1 : end] = False
        result: Floats = values[accepted]
        return result


def _convert_to_uniform(word: int) -> float:
    return (word >> 11) * 2.0**-53


def _sample_tail(words: Iterator[int]) -> tuple[float, int]:
    """A normal value above `_TAIL_START`, and the number of `words` consumed."""
    consumed = 0
    while True:
        x, y = (-math.log1p(-_convert_to_uniform(next(words))) for _ in range(2))
        x, consumed = x * (1 / _TAIL_START), consumed + 2
        if 2 * y > x * x:
            return _TAIL_START + x, consumed


@cache
def _build_ziggurat() -> tuple[Floats, Ints, list[float]]:
    """Scales and inner-rectangle cutoffs, indexed by layer + 256 × sign, and layer heights."""
    edges = [_TAIL_START]
    while len(edges) < 255:
        height = _LAYER_AREA / edges[0] + math.exp(-0.5 * edges[0] ** 2)
        edges.insert(0, math.sqrt(-2 * math.log(height)))
    base_width = _LAYER_AREA / math.exp(-0.5 * _TAIL_START**2)
    ratios = [_TAIL_START / base_width, *(inner / outer for inner, outer in pairwise([0, *edges]))]
    scales, cutoffs = np.array([base_width, *edges]) / 2**52, np.array(ratios) * 2**52
    heights = [math.exp(-0.5 * edge**2) for edge in (0, *edges)]
    return np.concatenate([scales, -scales]), np.tile(cutoffs.astype(np.int64), 2), heights
