"""Couplings as a full matrix. The summary is the sums themselves: a flip adds one column."""

from functools import cached_property
from itertools import combinations_with_replacement
from typing import override

import numpy as np

from core.arrays import Floats, Ints
from core.hopfield.couplings.base import (
    CACHE_CELLS,
    MIN_TOLERANCE,
    RELATIVE_TOLERANCE,
    BlockSums,
    Couplings,
    Outputs,
    Sums,
    TriangularBlockSums,
    split_range,
)


class MatrixCouplings(Couplings):
    def __init__(
        self, w: Floats, scale: float = 1.0, tolerance: Floats | float = MIN_TOLERANCE
    ) -> None:
        """`w` is scale · W; `tolerance` is the error already present in its row sums."""
        self._w, self.scale, self.size = w, float(scale), len(w)
        self.neuron_slices = [slice(None)]
        row_slices = split_range(self.size, CACHE_CELLS // self.size)
        rounding_error = RELATIVE_TOLERANCE * np.concatenate(
            [np.abs(w[neuron_slice]).sum(axis=1) for neuron_slice in row_slices]
        )
        self.tolerance = tolerance + rounding_error
        self.is_symmetric = _is_symmetric(w, rounding_error / 100)
        self.diagonal = w.diagonal() if w.diagonal().any() else None

    @override
    def compute_summary(self, s: Outputs) -> Sums:
        return np.asarray(s.astype(np.float64) @ self._w.T)

    @override
    def compute_sums(self, summary: Sums, s: Outputs, neuron_slice: slice) -> Sums:
        return summary[..., neuron_slice]

    @override
    def compute_energy(self, summary: Sums, s: Outputs) -> Floats:
        return np.asarray(-0.5 * np.vecdot(summary, s))

    @override
    def create_block(self, summary: Sums, s: Outputs, neurons: Ints) -> BlockSums:
        # Rows are contiguous in memory, so they are much faster to read than columns.
        outgoing = self._w if self.is_symmetric else self._w.T
        return TriangularBlockSums(
            summary.take(neurons, axis=-1),
            summary,
            get_block_weights=lambda indices: outgoing[neurons[indices, None], neurons],
            compute_summary_delta=lambda indices, change: change @ outgoing[neurons[indices]],
        )

    @override
    def compute_weights(self, posts: Ints, pres: Ints) -> Floats:
        return self._w[posts, pres] / self.scale

    @cached_property
    @override
    def outgoing_weights(self) -> Floats:
        return np.ascontiguousarray(self._w if self.is_symmetric else self._w.T)

    @override
    def convert_sums_to_summary(self, sums: Sums, s: Outputs) -> Sums:
        return sums

    @cached_property
    @override
    def transposed(self) -> Couplings:
        return MatrixCouplings(self._w.T, self.scale)


def _is_symmetric(w: Floats, tolerance: Floats) -> bool:
    for rows, columns in combinations_with_replacement(split_range(len(w), 128), 2):
        difference = w[rows, columns] - w[columns, rows].T
        if not difference.any():
            continue
        row_tolerance, column_tolerance = tolerance[rows, None], tolerance[columns]
        bound = np.minimum(row_tolerance, column_tolerance)
        if not (np.abs(difference) <= bound).all():
            return False
    return True
