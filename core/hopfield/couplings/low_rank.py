"""Low-rank couplings, stored as pattern codes so that W is never materialised.

Neuron i has a code cᵢ, its value in each pattern. The summary is the overlaps m = Σⱼ cⱼ sⱼ, and

    scale · wᵢⱼ = cᵢ · cⱼ,  wᵢᵢ = 0      so that      uᵢ = cᵢ · m − |cᵢ|² sᵢ

With self-connections, scale · wᵢᵢ = |cᵢ|² and nothing is subtracted.
"""

import copy
from functools import cache, cached_property
from typing import Any, override

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints
from core.hopfield.couplings.base import (
    CACHE_CELLS,
    RELATIVE_TOLERANCE,
    BlockSums,
    Couplings,
    Outputs,
    Sums,
    TriangularBlockSums,
    split_range,
)

_MAX_BLOCK_LENGTH = 8192
_MAX_LOOP_SIZE = 200  # the largest N for which the update loop is faster than the block update
_MAX_EXACT_FLOAT32_INTEGER = 2**24
_MAX_PRECONVERTED_CELLS = 2**20  # larger int8 codes are converted to floats at each use


class OverlapCouplings(Couplings):
    """Couplings whose summary is the overlaps. Codes are (N, P): int8 ±1, or any float64."""

    def __init__(self, codes: NDArray[Any], dtype: type[np.floating[Any]]) -> None:
        self.size, count = codes.shape
        self.is_exact, self.dtype = codes.dtype == np.int8, np.dtype(dtype)
        preconvert = codes.size <= _MAX_PRECONVERTED_CELLS
        self._codes = codes.astype(dtype, copy=False) if preconvert else codes
        self._needs_conversion = self._codes.dtype != dtype
        self._zero_summary = np.zeros(count, dtype)
        length = CACHE_CELLS // max(1, count)
        self.neuron_slices = split_range(self.size, 4 * length)
        self.block_length = min(max(16, length), _MAX_BLOCK_LENGTH)

    def get_codes(self, neurons: Ints | slice) -> Sums:
        all_codes = self._codes
        codes: Sums = (
            all_codes[neurons] if isinstance(neurons, slice) else all_codes.take(neurons, 0)
        )
        return codes.astype(self.dtype) if self._needs_conversion else codes

    @override
    def compute_summary(self, s: Outputs) -> Sums:
        summary: Sums = self._zero_summary
        for neuron_slice in self.neuron_slices:
            summary = summary + s[..., neuron_slice].astype(self.dtype).dot(
                self.get_codes(neuron_slice)
            )
        return summary


class LowRankCouplings(OverlapCouplings):
    def __init__(self, codes: NDArray[Any], scale: float) -> None:
        is_integral = codes.dtype == np.int8
        super().__init__(
            codes,
            np.float32 if is_integral and codes.size <= _MAX_EXACT_FLOAT32_INTEGER else np.float64,
        )
        self.scale = float(scale)
        # |cᵢ|², subtracted to make the diagonal zero.
        self._squared_norms: Sums = (
            np.array(codes.shape[1], self.dtype)
            if is_integral
            else np.einsum("ip,ip->i", codes, codes)
        )
        self._squared_norm_sum = float(codes.size if is_integral else np.sum(self._squared_norms))
        self.max_squared_norm = float(self._squared_norms.max())
        self.tolerance = RELATIVE_TOLERANCE * (
            1.0 if is_integral else 1 + self.size * self.max_squared_norm
        )

    def with_self_connections(self) -> LowRankCouplings:
        """Return a copy that keeps the diagonal. Call it before any property is cached."""
        clone = copy.copy(self)
        clone.diagonal = np.broadcast_to(self._squared_norms.astype(np.float64), self.size)
        clone._squared_norms, clone._squared_norm_sum = np.zeros((), self.dtype), 0.0
        return clone

    def compute_diagonal_term(self, outputs: Outputs, neurons: Ints | slice) -> Sums:
        """Return what to subtract from cᵢ · m. The last axis of `outputs` matches `neurons`."""
        terms: Sums = outputs.astype(self.dtype)
        terms *= self._squared_norms[neurons] if self._squared_norms.ndim else self._squared_norms
        return terms

    @override
    def compute_sums(self, summary: Sums, s: Outputs, neuron_slice: slice) -> Sums:
        sums: Sums = summary.dot(self.get_codes(neuron_slice).T)
        sums -= self.compute_diagonal_term(s[..., neuron_slice], neuron_slice)
        return sums

    @override
    def compute_energy(self, summary: Sums, s: Outputs) -> Floats:
        """−½ (m · m − Σ |cᵢ|² sᵢ²)"""
        if np.count_nonzero(s) == s.size:
            diagonal_term: Any = self._squared_norm_sum
        elif not self._squared_norms.ndim:
            diagonal_term = float(self._squared_norms) * np.count_nonzero(
                s, axis=-1 if s.ndim > 1 else None
            )
        else:
            diagonal_term = s @ self._squared_norms  # the outputs are 0 or 1 here, so sᵢ² = sᵢ
        m = summary.astype(np.float64)
        return np.asarray(0.5 * (diagonal_term - (np.vecdot(m, m) if m.ndim > 1 else m.dot(m))))

    @override
    def create_block(self, summary: Sums, s: Outputs, neurons: Ints) -> BlockSums:
        codes = self.get_codes(neurons)
        sums = summary.dot(codes.T)
        sums -= self.compute_diagonal_term(s.take(neurons, axis=-1), neurons)
        if s.ndim == 1:
            return _CumulativeBlockSums(sums, summary, codes, self.is_exact)
        return TriangularBlockSums(
            sums,
            summary,
            get_block_weights=lambda indices: codes.take(indices, 0).dot(codes.T),
            compute_summary_delta=lambda indices, change: change.dot(codes.take(indices, 0)),
        )

    @override
    def compute_weights(self, posts: Ints, pres: Ints) -> Floats:
        if posts.ndim == 1:
            return self._convert_products_to_weights(
                compute_row_dots(self.get_codes(posts), self.get_codes(pres)),
                (posts != pres) | (self.diagonal is not None),
            )
        w, rows = np.empty((len(posts), len(pres))), self.get_codes(posts[:, 0])
        for neuron_slice in split_range(len(pres), self.block_length):
            w[:, neuron_slice] = rows @ self.get_codes(pres[neuron_slice]).T
        if self.diagonal is None:
            w[posts == pres] = 0
        if not self.is_exact:
            w[np.abs(w) <= self.tolerance / self.size] = 0
        w /= self.scale
        return w

    @cached_property
    @override
    def outgoing_weights(self) -> Floats | None:
        if self.size > _MAX_LOOP_SIZE:
            return None
        codes = self.get_codes(slice(None))
        outgoing: Floats = (codes @ codes.T).astype(np.float64)
        if self.diagonal is None:
            np.fill_diagonal(outgoing, 0)
        return outgoing

    def _convert_products_to_weights(self, products: Sums, synapse_mask: Bools) -> Floats:
        nonzero_mask = synapse_mask & (np.abs(products) > self.tolerance / self.size)
        return np.where(nonzero_mask, products, 0.0).astype(np.float64) / self.scale


class _CumulativeBlockSums:
    """Block sums that propagate changes through a cumulative sum of the overlaps."""

    def __init__(self, sums: Sums, summary: Sums, codes: Sums, is_integral: bool) -> None:
        self.sums, self._summary, self._codes, self._is_integral = sums, summary, codes, is_integral

    def propagate_change(self, change: Outputs) -> None:
        codes = self._codes
        cumulative_deltas, row_indices = accumulate_overlap_deltas(codes, change, self._is_integral)
        deltas_at_update = cumulative_deltas.take(row_indices, axis=0)
        self._summary = self._summary + cumulative_deltas[-1]
        first = len(change) - len(deltas_at_update)
        self.sums[first:] += compute_row_dots(deltas_at_update, codes[first:])

    def compute_updated_summary(self, change: Outputs) -> Sums:
        return self._summary


def accumulate_overlap_deltas(codes: Sums, change: Outputs, is_integral: bool) -> tuple[Sums, Ints]:
    """Return the cumulative change in the overlaps after each nonzero entry of `change`.

    Also return, for each neuron after the first change, the row that applies at its update.
    """
    changed_mask = change.astype(bool)
    indices = changed_mask.nonzero()[0]
    deltas = np.asarray(codes.take(indices, axis=0))
    deltas *= change[indices].astype(codes.dtype)[:, None]
    # NumPy accumulates integers five times faster than floats.
    cumulative_deltas = np.add.accumulate(deltas, dtype=np.int32 if is_integral else None)
    changed_mask[indices[0]] = False  # the first change leads to row 0
    row_indices = np.add.accumulate(changed_mask[indices[0] : -1], dtype=np.int64)
    return cumulative_deltas.astype(codes.dtype, copy=False), row_indices


def compute_row_dots(scratch: Sums, rows: Sums) -> Sums:
    """Return the row-wise dot products of `scratch` and `rows`. Overwrites `scratch`."""
    scratch *= rows
    return np.asarray(scratch.dot(_get_ones(rows.shape[1], rows.dtype)))


@cache
def _get_ones(count: int, dtype: np.dtype[Any]) -> Sums:
    return np.ones(count, dtype)
