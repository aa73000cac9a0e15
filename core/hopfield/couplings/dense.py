"""Dense memory: E = −Σ F(m) over the overlaps m with the patterns, and no pairwise weights.

The input is vᵢ = (E(xᵢ = −1) − E(xᵢ = +1)) / 2, so that a neuron flips when that lowers E.
A flip moves each overlap by ±2. With cᵢ the neuron's value in each pattern, that gives

    vᵢ = cᵢ · slope − xᵢ Σ curvature
    slope = (F(m + 2) − F(m − 2)) / 4,    curvature = (F(m + 2) − 2 F(m) + F(m − 2)) / 4

Where the terms nearly cancel, vᵢ is recomputed without rounding, so that its sign is exact.
"""

from abc import abstractmethod
from typing import Any, override

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Spins
from core.errors import InputError
from core.hopfield.couplings.base import (
    CACHE_CELLS,
    MIN_TOLERANCE,
    BlockSums,
    Outputs,
    Sums,
    split_range,
)
from core.hopfield.couplings.low_rank import (
    OverlapCouplings,
    accumulate_overlap_deltas,
    compute_row_dots,
)

_CANCELLATION_TOLERANCE = 1e-12  # a result this small relative to its terms may have the wrong sign


class DenseCouplings(OverlapCouplings):
    tolerance = MIN_TOLERANCE

    def __init__(self, codes: Spins) -> None:
        super().__init__(codes, np.float64)

    @abstractmethod
    def _compute_differences(self, m: Sums) -> tuple[Sums, Sums, Sums]:
        """Return the slope, Σ curvature, and the error bound below which a sign is unreliable."""

    @abstractmethod
    def _compute_exact_inputs(self, codes: Sums, other_overlaps: Sums) -> Sums:
        """Return neurons' inputs without rounding, from the overlaps of all other neurons."""

    def _rescale_inputs(self, v: Sums, x: Outputs) -> Sums:
        """Convert the inputs `v` to the scale of the reported energy."""
        return v

    @override
    def compute_sums(self, summary: Sums, s: Outputs, neuron_slice: slice) -> Sums:
        codes = self.get_codes(neuron_slice)
        x = np.atleast_2d(s[..., neuron_slice])
        m = np.atleast_2d(summary)
        slope, curvature, error_bound = self._compute_differences(m)
        v = slope @ codes.T - x * curvature[:, None]
        states, neurons = (np.abs(v) < error_bound[:, None]).nonzero()
        v[states, neurons] = self._recompute_inputs(codes, neurons, m, states, x[states, neurons])
        return self._rescale_inputs(v, x).reshape(*s.shape[:-1], -1)

    def compute_sequential_sums(self, codes: Sums, x: Outputs, m: Sums, row_indices: Ints) -> Sums:
        """Return the inputs of neurons that each use their own overlaps, m[row_indices]."""
        slope, curvature, error_bound = self._compute_differences(m)
        v = compute_row_dots(slope.take(row_indices, axis=0), codes) - x * curvature[row_indices]
        neurons = (np.abs(v) < error_bound[row_indices]).nonzero()[0]
        v[neurons] = self._recompute_inputs(codes, neurons, m, row_indices[neurons], x[neurons])
        return self._rescale_inputs(v, x)

    def _recompute_inputs(
        self, codes: Sums, neurons: Ints, m: Sums, rows: Ints, x: Outputs
    ) -> Floats:
        v = np.empty(len(neurons))
        for batch in split_range(len(neurons), CACHE_CELLS // codes.shape[1]):
            batch_codes = codes[neurons[batch]]
            v[batch] = self._compute_exact_inputs(
                batch_codes, m[rows[batch]] - batch_codes * x[batch, None]
            )
        return v

    @override
    def create_block(self, summary: Sums, s: Outputs, neurons: Ints) -> BlockSums:
        return _DenseBlockSums(self, summary, self.get_codes(neurons), s.take(neurons))

    @override
    def compute_weights(self, posts: Ints, pres: Ints) -> Floats:
        raise InputError("Dense memory has no pairwise weights. Choose another rule to see some.")


class PolynomialCouplings(DenseCouplings):
    """F(z) = zⁿ"""

    def __init__(self, codes: Spins, degree: int) -> None:
        super().__init__(codes)
        self._degree = degree
        self._has_rounding_error = 4 * codes.shape[1] * (self.size + 2) ** degree > 2**53

    def _compute_power(self, z: NDArray[Any]) -> NDArray[Any]:
        power = z
        for _ in range(self._degree - 1):  # faster than `**`, and exact for integers
            power = power * z
        return power

    @override
    def compute_energy(self, summary: Sums, s: Outputs) -> Floats:
        return np.asarray(-self._compute_power(summary).sum(axis=-1))

    @override
    def _compute_differences(self, m: Sums) -> tuple[Sums, Sums, Sums]:
        up, down = self._compute_power(m + 2), self._compute_power(m - 2)
        curvature = (up + down - 2 * self._compute_power(m)).sum(axis=-1) / 4
        error_bound = (
            _CANCELLATION_TOLERANCE * (np.abs(up) + np.abs(down)).sum(axis=-1)
            if self._has_rounding_error
            else 0 * curvature
        )
        return (up - down) / 4, curvature, error_bound

    @override
    def _compute_exact_inputs(self, codes: Sums, other_overlaps: Sums) -> Sums:
        c, r = (values.astype(np.int64).astype(object) for values in (codes, other_overlaps))
        return np.asarray(
            (self._compute_power(r + c) - self._compute_power(r - c)).sum(axis=-1) / 2, np.float64
        )


class ExponentialCouplings(DenseCouplings):
    """F(z) = exp z. To avoid overflow, F is normalised by Σ F, and E is −log Σ F."""

    @override
    def compute_energy(self, summary: Sums, s: Outputs) -> Floats:
        return -_compute_log_sum_exp(summary)

    @override
    def _compute_differences(self, m: Sums) -> tuple[Sums, Sums, Sums]:
        softmax = _compute_clipped_exp(m - m.max(axis=-1, keepdims=True))
        softmax *= np.sinh(2) / 2 / softmax.sum(axis=-1, keepdims=True)
        return (
            softmax,
            np.full(len(m), (np.cosh(2) - 1) / 2),
            np.full(len(m), _CANCELLATION_TOLERANCE),
        )

    @override
    def _rescale_inputs(self, v: Sums, x: Outputs) -> Sums:
        """A flip multiplies Σ F by 1 − 2 xᵢ vᵢ."""
        return np.asarray(-0.5 * x * np.log1p(-2 * x * v))

    @override
    def _compute_exact_inputs(self, codes: Sums, other_overlaps: Sums) -> Sums:
        """v = sinh 1 · Σ c eʳ / Σ F, omitting the leading groups of equal r that cancel."""
        order = np.argsort(-other_overlaps, axis=-1)
        c, r = (np.take_along_axis(values, order, axis=-1) for values in (codes, other_overlaps))
        is_group_end = np.diff(r, axis=-1, append=-np.inf) != 0
        uncancelled = is_group_end & (c.cumsum(axis=-1) != 0)
        maximum = np.where(uncancelled, r, -np.inf).max(axis=-1, keepdims=True)
        total = np.where(r <= maximum, c * _compute_clipped_exp(r - maximum), 0.0).sum(axis=-1)
        # Σ F is about cosh 1 · Σ eʳ for so small an input.
        return np.asarray(
            np.tanh(1) * total * _compute_clipped_exp(maximum[:, 0] - _compute_log_sum_exp(r))
        )


def _compute_clipped_exp(z: Sums) -> Sums:
    """Return exp z, clipped to avoid 0, which loses the sign, and slow subnormal values."""
    return np.exp(np.clip(z, -500, 0))


def _compute_log_sum_exp(z: Sums) -> Floats:
    maximum = z.max(axis=-1)
    terms = _compute_clipped_exp(z - maximum[..., None])
    log_sums = np.log(terms.sum(axis=-1))
    return np.asarray(maximum + log_sums)


class _DenseBlockSums:
    def __init__(self, couplings: DenseCouplings, m: Sums, codes: Sums, x: Outputs) -> None:
        self._couplings, self._m, self._codes, self._x = couplings, m, codes, x
        self._change = np.zeros_like(x)
        self.sums = couplings.compute_sequential_sums(codes, x, m[None], np.zeros(len(x), np.int64))

    def propagate_change(self, change: Outputs) -> None:
        self._change += change
        cumulative_deltas, row_indices = accumulate_overlap_deltas(
            self._codes, self._change, is_integral=True
        )
        first = len(change) - len(row_indices)
        remaining = self._codes[first:], self._x[first:]
        self.sums[first:] = self._couplings.compute_sequential_sums(
            *remaining, self._m + cumulative_deltas, row_indices
        )

    def compute_updated_summary(self, change: Outputs) -> Sums:
        return np.asarray(self._m + change @ self._codes)
