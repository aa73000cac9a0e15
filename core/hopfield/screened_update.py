"""The block update at T > 0 for states of a Hebbian network with very few patterns.

Flips within a block move the overlaps only slightly, so nearly every decision follows from the
overlaps at the start of the block. Only the updates near a tie are iterated to their exact result.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints, to_spins
from core.hopfield.couplings.base import Outputs, Sums
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.decision import DecisionBand
from core.hopfield.network import Network

type _Integers = NDArray[np.int32]

SCREENED_BLOCK_CELLS = 50_000  # the fastest number of runs × updates in a block
_MIN_NEURONS_PER_SQUARED_PATTERN_COUNT = 100
_RELATIVE_MARGIN_ERROR = 1e-6  # of single precision, relative to the largest possible sum


def can_screen(net: Network) -> bool:
    """Return whether `update_screened_block` supports `net`, and is the fastest update for it."""
    return (
        isinstance(net.couplings, LowRankCouplings)
        and net.couplings.is_exact
        and net.clamped is None
        and not net.has_thresholds
        and 0 < _MIN_NEURONS_PER_SQUARED_PATTERN_COUNT * len(net.patterns) ** 2 <= net.size
    )


class _Updates(NamedTuple):
    """A subset of a block's updates, ordered by run and then by position in the block."""

    indices: Ints  # into the flattened (runs, positions) block
    runs: Ints
    positions: Ints
    run_starts: Ints  # the index in these arrays at which each run starts, and their length
    codes: _Integers  # (P, updates)

    @staticmethod
    def from_mask(mask: Bools, codes: _Integers) -> _Updates:
        run_count, length = mask.shape
        indices = mask.ravel().nonzero()[0]
        runs = indices // length
        positions = indices - runs * length
        run_starts = indices.searchsorted(np.arange(run_count + 1) * length)
        return _Updates(indices, runs, positions, run_starts, codes.take(positions, axis=1))

    def accumulate_deltas(self, change: Outputs) -> _Integers:
        """Return (P, updates + 1): a zero, then the cumulative overlap deltas over all runs."""
        totals = np.zeros((len(self.codes), len(change) + 1), np.int32)
        increments = totals[:, 1:]
        np.multiply(self.codes, change, out=increments)
        return np.add.accumulate(totals, axis=1, dtype=np.int32, out=totals)

    def compute_run_deltas(self, totals: _Integers) -> _Integers:
        """Return the change of the overlaps before each update, within its own run."""
        offsets = totals.take(self.run_starts[:-1], axis=1)
        return totals[:, :-1] - offsets.repeat(self.run_starts[1:] - self.run_starts[:-1], axis=1)


def update_screened_block(
    net: Network, s: Outputs, overlaps: Sums, neurons: Ints, noise: Floats, temperatures: Floats
) -> None:
    """Update the distinct `neurons` in order, mutating `s` (K, N) and `overlaps` (K, P).

    `noise` is that of T = 1, and `temperatures` has one value for each state.
    """
    couplings, step = net.couplings, np.int8(net.output_step)
    assert isinstance(couplings, LowRankCouplings)
    codes = np.ascontiguousarray(couplings.get_codes(neurons).T, np.int32)
    outputs = s.take(neurons, axis=1)
    states = outputs if net.units == "bipolar" else to_spins(outputs > 0)
    # xᵢ (cᵢ · m − T η) at the start of the block. The first guess flips where it is negative.
    scaled_noise = net.scale_noise(noise)
    assert scaled_noise is not None
    coefficients = np.column_stack([overlaps, -temperatures]).astype(np.float32)
    margins = coefficients @ np.vstack([codes, scaled_noise], dtype=np.float32, casting="unsafe")
    margins *= states
    flip_mask = margins < 0
    np.abs(margins, out=margins)
    flips = _Updates.from_mask(flip_mask, codes)
    flip_change = states.take(flips.indices) * -step
    flip_totals = flips.accumulate_deltas(flip_change)
    start_overlaps = overlaps.T.astype(np.int32) - flip_totals.take(flips.run_starts[:-1], axis=1)
    # The last term covers the diagonal, the tie tolerance and the rounding error of `margins`.
    flip_drift = _bound_sum_change(flips.compute_run_deltas(flip_totals))
    base_limit = flip_drift + len(codes) * (2 + _RELATIVE_MARGIN_ERROR * net.size)
    allowed_drift = flip_drift / 2 + 16 * len(codes)
    while True:
        near = _Updates.from_mask(margins <= base_limit + allowed_drift, codes)
        near_outputs, near_neurons = outputs.take(near.indices), neurons.take(near.positions)
        near_overlaps = flip_totals.take(flips.indices.searchsorted(near.indices), axis=1)
        near_overlaps += start_overlaps.take(near.runs, axis=1)
        diagonal_terms = couplings.compute_diagonal_term(near_outputs, near_neurons)
        sums = np.einsum("pu,pu->u", near_overlaps, near.codes) - diagonal_terms
        shift = net.scale_noise(temperatures.take(near.runs) * noise.take(near.positions))
        band, on_before = net.decision_band.select_neurons(near_neurons, shift), near_outputs > 0
        guess = on_before ^ flip_mask.take(near.indices)
        on, near_totals = _correct_guess(near, sums, band, on_before, guess, step)
        # The other guesses are right if the corrections moved no sum by more than was allowed.
        if (drift := _bound_sum_change(near.compute_run_deltas(near_totals))) <= allowed_drift:
            break
        allowed_drift = 2 * drift
    flip_cells = flips.runs * net.size + neurons.take(flips.positions)
    s.put(flip_cells, outputs.take(flips.indices) + flip_change)
    s.put(near.runs * net.size + near_neurons, net.encode_outputs(to_spins(on)))
    ends = flip_totals.take(flips.run_starts, axis=1) + near_totals.take(near.run_starts, axis=1)
    overlaps += (ends[:, 1:] - ends[:, :-1]).T


def _bound_sum_change(run_deltas: _Integers) -> int:
    """Bound |c · Δm| at any time, including after a run's last change, which is at most 2 each."""
    return int(np.abs(run_deltas).max(axis=1, initial=0).sum()) + 2 * len(run_deltas)


def _correct_guess(
    updates: _Updates,
    guessed_sums: Sums,
    band: DecisionBand,
    on_before: Bools,
    first_guess: Bools,
    step: np.int8,
) -> tuple[Bools, _Integers]:
    """Return the exact decisions of `updates`, and `accumulate_deltas` of their corrections.

    This is the iteration of `NetworkActivity.update_block`.
    """
    guess, sums = first_guess, guessed_sums
    totals = np.zeros((len(updates.codes), len(guess) + 1), np.int32)
    while (on := band.decide_outputs(sums, on_before)).tobytes() != guess.tobytes():
        guess = on
        totals = updates.accumulate_deltas((on.view(np.int8) - first_guess.view(np.int8)) * step)
        deltas = updates.compute_run_deltas(totals)
        sums = guessed_sums + np.einsum("pu,pu->u", deltas, updates.codes)
    return on, totals
