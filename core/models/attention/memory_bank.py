"""The keys derived from the stored vectors or pictures, shared by all documents that store them."""

from itertools import pairwise
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from core.arrays import Bytes, Floats
from core.jobs import Job
from core.models.attention.equations import Similarity, compute_scores

_BLOCK_ROWS = 64
_BAND_COUNT = 12
_MIN_DISPLAYED_WEIGHT = 1e-12
_MIN_CONTRAST = 1e-9  # a centred picture of smaller length is blank, and its key is zero


class NormalizedPictures(NamedTuple):
    keys: Floats  # each row has mean 0 and length 1, or is zero
    means: Floats
    lengths: Floats  # after centring


def normalize_pictures(levels: Floats) -> NormalizedPictures:
    """Centre each row of `levels` and scale it to length 1."""
    means = levels.mean(1)
    centered = levels - means[:, None]
    lengths = np.sqrt(np.vecdot(centered, centered))
    centered /= np.where(lengths > _MIN_CONTRAST, lengths, np.inf)[:, None]
    return NormalizedPictures(centered, means, lengths)


class MemoryBank:
    """After one update the query is a mixture Xᵀm, so its dot products are (X Xᵀ) m.

    With the Gram matrix X Xᵀ an update costs P² operations instead of 2 P N.
    """

    def __init__(self, source: Floats | Bytes, pictures: NormalizedPictures, gram: Floats | None):
        self.source = source  # keeps the `id` that indexes `_banks` in use
        self.keys, self.means, self.lengths = pictures
        self.squared_lengths: Floats = np.vecdot(self.keys, self.keys)
        self.max_squared_length = float(self.squared_lengths.max(initial=0))
        self._gram = gram
        dimension = self.keys.shape[1]
        self._band_edges = [dimension * band // _BAND_COUNT for band in range(_BAND_COUNT + 1)]
        self._last_bands = np.zeros(dimension), np.zeros((_BAND_COUNT, len(source)))
        # Single precision halves the time of `mix_levels`, and is far finer than a colour level.
        self._display_keys = self.keys if source.ndim == 2 else self.keys.astype(np.float32)
        self._last_cue: tuple[Floats, Similarity, Floats, float] | None = None

    def encode_cue(self, cue: Floats) -> Floats:
        """Return the query for `cue`, which is normalized as the memories are."""
        return normalize_pictures(cue[None]).keys[0] if self.source.ndim > 2 else cue

    def score_cue(self, cue: Floats, similarity: Similarity) -> tuple[Floats, float]:
        """Return the scores and q·q. The last result is cached, for a drag of the β slider."""
        cached = self._last_cue
        if cached is None or cached[0] is not cue or cached[1] != similarity:
            if self.source.ndim == 2 or similarity == "manhattan":
                result = self._score(self.encode_cue(cue), similarity)
            else:
                result = self._score_picture(cue, similarity)
            cached = self._last_cue = cue, similarity, *result
        return cached[2:]

    def _score_picture(self, cue: Floats, similarity: Similarity) -> tuple[Floats, float]:
        """Sum the dot products band by band, and recompute only the bands that a brush changed.

        Each key has mean 0, so centring the cue does not change its dot products.
        """
        previous_cue, previous_products = self._last_bands
        band_products = previous_products.copy()
        for index, (start, stop) in enumerate(pairwise(self._band_edges)):
            if not np.array_equal(cue[start:stop], previous_cue[start:stop]):
                band_products[index] = self.keys[:, start:stop] @ cue[start:stop]
        self._last_bands = cue, band_products
        length = float(np.linalg.norm(cue - cue.mean()))
        products = band_products.sum(0) / (length if length > _MIN_CONTRAST else np.inf)
        return self._convert_products(products, float(length > _MIN_CONTRAST), similarity)

    def score_mixture(self, mixture: Floats, similarity: Similarity) -> tuple[Floats, float]:
        """Return the scores and q·q for the query Xᵀ`mixture`."""
        if self._gram is None or similarity == "manhattan":
            return self._score(mixture @ self.keys, similarity)
        products = self._gram @ mixture
        return self._convert_products(products, float(mixture @ products), similarity)

    def _convert_products(
        self, products: Floats, squared_length: float, similarity: Similarity
    ) -> tuple[Floats, float]:
        if similarity == "euclidean":
            products = (products - (self.squared_lengths + squared_length) / 2).clip(max=0)
        return products, squared_length

    def _score(self, query: Floats, similarity: Similarity) -> tuple[Floats, float]:
        return compute_scores(self.keys, query, similarity), float(query @ query)

    def mix_levels(self, mixture: Floats) -> Floats:
        """Return Xᵀ`mixture`. A picture gets back the mixed brightness and contrast."""
        if self.source.ndim == 2:
            return np.asarray(mixture @ self.keys)
        magnitudes = np.abs(mixture)
        # Subnormal weights would make the product many times slower.
        significant_weights = np.where(magnitudes > _MIN_DISPLAYED_WEIGHT, mixture, 0)
        query = (significant_weights.astype(np.float32) @ self._display_keys).astype(float)
        levels: Floats = query * (magnitudes @ self.lengths) + magnitudes @ self.means
        return levels.clip(0, 1)


_banks: WeakValueDictionary[int, MemoryBank] = WeakValueDictionary()


def load_bank(source: Floats | Bytes) -> Job[MemoryBank]:
    """Return the bank of vectors (P, N) or pictures (P, rows, columns, 3), built at most once."""
    if bank := _banks.get(id(source)):
        return bank
    count = len(source)
    if source.ndim == 2:
        vectors = NormalizedPictures(np.asarray(source, float), np.zeros(count), np.ones(count))
        return _banks.setdefault(id(source), MemoryBank(source, vectors, None))
    keys, gram = np.empty((count, np.prod(source.shape[1:]))), np.empty((count, count))
    pictures = NormalizedPictures(keys, np.empty(count), np.empty(count))
    for start in range(0, count, _BLOCK_ROWS):
        yield (start / count) ** 2
        stop = min(start + _BLOCK_ROWS, count)
        block = normalize_pictures(source[start:stop].reshape(stop - start, -1) / 255)
        for array, values in zip(pictures, block, strict=True):
            array[start:stop] = values
        gram[start:stop, :stop] = block.keys @ keys[:stop].T
        gram[:start, start:stop] = gram[start:stop, :start].T
    return _banks.setdefault(id(source), MemoryBank(source, pictures, gram))
