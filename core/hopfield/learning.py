"""Numerical kernels of the learning rules, as jobs. Each takes patterns shaped (P, N).

Incremental rules process the patterns in batches: one matrix product per batch updates the
weights, and within a batch only the batch's own contribution is added.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Spins
from core.errors import InputError
from core.hopfield.couplings.base import CACHE_CELLS, RELATIVE_TOLERANCE, split_range
from core.jobs import Job, scale_progress
from core.limits import MAX_MAGNITUDE

_BATCH_SIZE = 32
_CELLS_PER_STEP = 2**19


def compute_codes(
    patterns: NDArray[Any], convert: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray
) -> Job[NDArray[Any]]:
    """Return convert(patternsᵀ) as an (N, P) array, contiguous per neuron."""
    count, size = patterns.shape
    table = np.empty((size, count), convert(patterns.T[:0]).dtype)
    for neurons in split_range(size, _CELLS_PER_STEP // max(1, count)):
        table[neurons] = convert(patterns[:, neurons].T)
        yield neurons.start / size
    return table


def compute_orthonormal_basis(patterns: Spins) -> Job[Floats]:
    """Rows Q that span the patterns, by Gram-Schmidt, so that X⁺ X = Qᵀ Q."""
    count, size = patterns.shape
    basis, rank = np.empty((min(count, size), size)), 0
    for batch in split_range(count, min(_BATCH_SIZE, CACHE_CELLS // size)):
        previous_rank = rank
        for x in _compute_residual(patterns[batch].astype(np.float64), basis[:previous_rank]):
            residual = (
                _compute_residual(x, basis[previous_rank:rank]) if rank > previous_rank else x
            )
            norm = np.linalg.norm(residual)
            if norm > 1e-7:  # otherwise the pattern is linearly dependent on earlier ones
                basis[rank] = residual / norm
                rank += 1
        if rank == size:
            break
        yield batch.stop / count
    return basis[:rank]


def _compute_residual(x: Floats, basis: Floats) -> Floats:
    for _ in range(2):  # the second pass removes the rounding errors of the first
        x = x - x @ basis.T @ basis
    return x


def compute_storkey_weights(patterns: Spins) -> Job[Floats]:
    """For each x: W ← (1 + 2/N) W + x gᵀ + g xᵀ with g = (x/2 − W x) / N, and a zero diagonal."""
    count, size = patterns.shape
    w, growth = np.zeros((size, size)), 1 + 2 / size
    row_slices = split_range(size, _CELLS_PER_STEP // size)
    for batch in split_range(count, min(_BATCH_SIZE, size // 8)):
        xs = patterns[batch].astype(np.float64)
        hs, gs = np.empty_like(xs), np.zeros_like(xs)
        for rows in row_slices:
            hs[:, rows] = xs @ w[rows].T
            yield batch.start / count
        diagonal = np.zeros(size)
        for t, x in enumerate(xs):
            h = growth**t * hs[t] + gs[:t] @ x @ xs[:t] + xs[:t] @ x @ gs[:t] - diagonal * x
            gs[:t] *= growth
            gs[t] = (x / 2 - h) / size
            diagonal = growth * diagonal + 2 * x * gs[t]
        if np.abs(gs).max() > MAX_MAGNITUDE:
            raise InputError(f"Storkey's rule diverges at {count:,} patterns. Store fewer.")
        left, right = np.vstack([xs, gs]).T, np.vstack([gs, xs])
        for rows in row_slices:
            w[rows] *= growth ** len(xs)
            w[rows] += left[rows] @ right
            yield batch.start / count
        np.fill_diagonal(w, 0)
    for rows in row_slices:
        # Round cancellation error to 0, for ties.
        w[rows][np.abs(w[rows]) < RELATIVE_TOLERANCE / size] = 0
        yield 1.0
    return w


def compute_perceptron_weights(patterns: Spins, margin: float, epochs: int) -> Job[Floats]:
    """Return N W. Rows are independent, so they are trained in separate blocks."""
    size = patterns.shape[1]
    w = np.zeros((size, size))
    for rows in split_range(size, _CELLS_PER_STEP // size):
        training = _train_perceptron_rows(w[rows], rows, patterns, margin * size, epochs)
        yield from scale_progress(training, rows.start / size, rows.stop / size)
    return w


def _train_perceptron_rows(
    w: Floats, rows: slice, patterns: Spins, margin: float, epochs: int
) -> Job[None]:
    for epoch in range(epochs):
        corrected = False
        for batch in split_range(len(patterns), _BATCH_SIZE):
            corrected |= _train_perceptron_batch(
                w, rows, patterns[batch].astype(np.float64), margin
            )
            yield epoch / epochs
        if not corrected:
            return


def _train_perceptron_batch(w: Floats, rows: slice, xs: Floats, margin: float) -> bool:
    """wᵢ += xᵢ x where xᵢ (wᵢ · x) ≤ margin, for each x in order. Return whether w changed."""
    targets, overlaps = xs[:, rows], xs @ xs.T
    stabilities = targets * (xs @ w.T)
    if stabilities.min() > margin:
        return False
    steps, diagonal_updates = np.zeros_like(stabilities), np.zeros(len(w))  # the diagonal stays 0
    for t, target in enumerate(targets):
        below_margin = stabilities[t] + target * (overlaps[t] @ steps) - diagonal_updates <= margin
        steps[t] = below_margin * target
        diagonal_updates += below_margin
    w += steps.T @ xs
    np.fill_diagonal(w[:, rows], 0)
    return True


def compute_bounded_weights(patterns: Spins, bound: float) -> Job[Floats]:
    """For each x: W ← clip(W + x xᵀ, ±bound).

    Every weight is an integer plus 0, `bound` or −`bound`. The loop counts in quarters, with a
    bound that orders those values in the same way, because small integers are much faster.
    """
    size, limit = patterns.shape[1], math.floor(2 * bound) + math.ceil(2 * bound)
    dtype = np.min_scalar_type(-limit - 5)
    quarters = np.arange(-limit, limit + 1)
    bound_signs = np.select([quarters % 4 == 0, quarters % 4 == limit % 4], [0, 1], -1)
    values = (quarters - bound_signs * limit) // 4 + bound_signs * bound
    w = np.empty((size, size))
    for rows in split_range(size, 2 * CACHE_CELLS // size):
        row_block = np.zeros(w[rows].shape, dtype)
        low, high = np.full_like(row_block, -limit), np.full_like(row_block, limit)
        for x in patterns:
            row_block += 4 * x[rows, None] * x
            np.maximum(row_block, low, out=row_block)
            np.minimum(row_block, high, out=row_block)
            yield rows.start / size
        w[rows] = values.take(row_block.astype(np.intp) + limit)
    np.fill_diagonal(w, 0)
    return w
