"""Relaxes the cues of many networks together at T = 0, in shuffled sweeps.

Most updates change nothing, so each pass of the loop takes every run straight to its next flip.
The final states are those of `relax_cues`, which also serves the other update orders.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Ints, Spins, to_spins
from core.hopfield.couplings.base import CACHE_CELLS, RELATIVE_TOLERANCE, split_range
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.couplings.matrix import MatrixCouplings
from core.hopfield.network import Network
from core.hopfield.recall import relax_cues
from core.hopfield.schedule import UpdateSchedule
from core.jobs import Job

_MAX_SIZE = 1200  # above this, building W costs more than the loop saves
_MAX_WEIGHT_PRODUCT_BYTES = 2**30  # the same, for N² × P × the size of a code
_MAX_MARGIN_BYTES = 2**18  # per batch, so that they stay in the CPU cache
_MAX_WEIGHT_BYTES = 2**24  # per batch
_MIN_BLOCK_RUNS = 24  # from here, the block update is faster in the first sweep, which flips most
_MIN_UNIT = 1e-100  # dividing by a smaller one could overflow
_WEIGHTS_PER_SLICE = 2**17
_ROWS_PER_YIELD = 64
_PASSES_PER_CHECK = 4  # a run that ends a sweep idles until the next check


class _Runs(NamedTuple):
    """The unsettled runs of one network. A neuron turns on if its margin is at least 0."""

    states: Spins  # all runs; `indices` selects the unsettled ones
    indices: NDArray[np.intp]
    margins: NDArray[Any]  # (runs, N): each sum less the bound of the decision band that applies
    outgoing_weights: NDArray[Any]  # (N, N), in the unit of `margins`; may be the network's own
    output_step: int
    band_widths: NDArray[Any]  # high − low
    first_sweep: int
    schedule_indices: Ints  # of the unsettled runs


def relax_networks(
    networks: Sequence[Network], cues: Sequence[Spins], schedule: UpdateSchedule, sweeps: int
) -> Job[list[Spins]]:
    """Return the final states of each network's `cues`, after at most `sweeps` sweeps."""
    final_states: list[Spins] = []
    batches: dict[tuple[int, str], list[_Runs]] = {}
    for network, members in groupby(zip(networks, cues, strict=True), itemgetter(0)):
        cue_sets = [network_cues for _, network_cues in members]
        states = np.concatenate(cue_sets)
        final_states += np.split(
            states, np.cumsum([len(rows) for rows in cue_sets[:-1]], dtype=int)
        )
        first_sweep = sweeps
        if len(states) and can_use_flip_loop(network, schedule):
            first_sweep = min(sweeps, 1) if len(states) >= _MIN_BLOCK_RUNS else 0
        if first_sweep:
            states[:] = yield from relax_cues(network, states, schedule, first_sweep)
        schedule_indices = np.zeros(len(states), np.int64)
        if first_sweep < sweeps and (
            runs := (yield from _prepare_runs(network, states, schedule_indices, first_sweep))
        ):
            batch = batches.setdefault((network.size, runs.margins.dtype.str), [])
            batch.append(runs)
            if (
                sum(member.margins.nbytes for member in batch) > _MAX_MARGIN_BYTES
                or sum(member.outgoing_weights.nbytes for member in batch) > _MAX_WEIGHT_BYTES
            ):
                yield from _run_flip_loop(batch, [schedule], sweeps)
                batch.clear()
    for batch in filter(None, batches.values()):
        yield from _run_flip_loop(batch, [schedule], sweeps)
    return final_states


def finish_runs(
    network: Network,
    states: Spins,
    schedules: Sequence[UpdateSchedule],
    schedule_indices: Ints,
    sweeps: range,
) -> Job[None]:
    """Relax `states` in place over `sweeps`; state k follows `schedules[schedule_indices[k]]`."""
    runs = yield from _prepare_runs(network, states, schedule_indices, sweeps.start)
    if runs is None or not sweeps:
        return
    for rows in split_range(len(runs.indices), _MAX_MARGIN_BYTES // runs.margins[0].nbytes):
        part = runs._replace(
            indices=runs.indices[rows],
            margins=runs.margins[rows],
            schedule_indices=runs.schedule_indices[rows],
        )
        yield from _run_flip_loop([part], schedules, sweeps.stop)


def can_use_flip_loop(network: Network, schedule: UpdateSchedule) -> bool:
    couplings, size = network.couplings, network.size
    if schedule.update != "shuffled" or schedule.temperature:
        return False
    if size > _MAX_SIZE or network.clamped is not None or network.has_delayed_weights:
        return False
    if isinstance(couplings, LowRankCouplings):
        return size * network.patterns.size * couplings.dtype.itemsize <= _MAX_WEIGHT_PRODUCT_BYTES
    return isinstance(couplings, MatrixCouplings)


def _prepare_runs(
    network: Network, states: Spins, schedule_indices: Ints, first_sweep: int
) -> Job[_Runs | None]:
    """Return the runs of `states` that are not fixed points, or None if there are none."""
    couplings, band = network.couplings, network.decision_band
    outputs, on_mask = network.encode_outputs(states), states > 0
    sums = couplings.compute_all_sums(couplings.compute_summary(outputs), outputs)
    indices = np.flatnonzero(band.find_unstable_neurons(sums, on_mask).any(axis=1))
    yield 0.0
    if not len(indices):
        return None
    weights, unit = yield from _compute_outgoing_weights(network)
    sums, low, high = (np.float64(1 / unit) * array for array in (sums[indices], *band))
    yield 0.0
    if weights.dtype == np.int16:
        # No sum exceeds the limit, so bounds beyond it are equivalent to it.
        limit = np.iinfo(np.int16).max // 2
        sums, low, high = (
            array.clip(-limit, limit) for array in (np.rint(sums), np.ceil(low), np.floor(high) + 1)
        )
    yield 0.0
    is_initially_on = on_mask[indices]
    bounds = np.where(is_initially_on, low, high)
    margins = (sums - bounds).astype(weights.dtype)
    band_widths = np.asarray(high - low, weights.dtype)
    return _Runs(
        states,
        indices,
        margins,
        weights,
        network.output_step,
        band_widths,
        first_sweep,
        schedule_indices[indices],
    )


def _compute_outgoing_weights(network: Network) -> Job[tuple[NDArray[Any], float]]:
    """Return scale · Wᵀ / unit, and the unit. It is int16, which is fastest, if exact."""
    couplings, size, unit = network.couplings, network.size, 1.0
    if isinstance(couplings, LowRankCouplings):
        codes = couplings.get_codes(slice(None))
        is_integral = couplings.is_exact and codes.shape[1] < 2**15
        weights = np.empty((size, size), np.int16 if is_integral else np.float64)
        for rows in split_range(size, _WEIGHTS_PER_SLICE // size):
            row_block = codes[rows] @ codes[: rows.stop].T
            weights[rows, : rows.stop] = row_block
            left_block = weights[rows, : rows.start]
            weights[: rows.start, rows] = left_block.T
            yield 0.0
        if couplings.diagonal is None:
            np.fill_diagonal(weights, 0)
    else:
        assert isinstance(couplings, MatrixCouplings)
        weights, unit = _convert_to_integers(couplings.outgoing_weights)
        yield 0.0
    if weights.dtype == np.int16 and np.abs(weights).sum(axis=0, dtype=np.int32).max() >= 2**14 - 1:
        return weights * unit, 1.0
    return weights, unit


def _convert_to_integers(weights: NDArray[Any]) -> tuple[NDArray[Any], float]:
    """Return `weights` as int16 multiples of a unit, and the unit, or else unchanged with 1."""
    row_stride = max(1, len(weights) // 16)
    sample = abs(weights[::row_stride])
    unit = float(sample[sample > 0].min()) if sample.any() else 1.0
    if unit < _MIN_UNIT:
        return weights, 1.0
    integers = np.empty(weights.shape, np.int16)
    for rows in split_range(len(weights), CACHE_CELLS // 4 // len(weights)):
        multiples = weights[rows] * (1 / unit)
        rounded = np.rint(multiples)
        multiples -= rounded
        magnitudes = abs(rounded)
        if magnitudes.max() >= 2**14:
            return weights, 1.0
        # The error is relative, like the tolerance of a tie: a tiny weight must not count as 0.
        magnitudes *= RELATIVE_TOLERANCE / 10
        if (abs(multiples) > magnitudes).any():
            return weights, 1.0
        integers[rows] = rounded
    return integers, unit


def _run_flip_loop(
    batch: Sequence[_Runs], schedules: Sequence[UpdateSchedule], sweeps: int
) -> Job[None]:
    """Relax all runs of `batch`, and write their final states to its `states`."""
    margins = np.concatenate([runs.margins for runs in batch])
    # What turning a neuron on adds to the margins. It also switches the neuron's own bound.
    flip_rows = np.empty((len(batch) * margins.shape[1], margins.shape[1]), margins.dtype)
    for runs, destination in zip(batch, np.split(flip_rows, len(batch)), strict=True):
        np.multiply(runs.outgoing_weights, runs.output_step, out=destination)
        destination.ravel()[:: len(destination) + 1] += runs.band_widths
        yield 0.0
    on_mask = np.concatenate([runs.states[runs.indices] for runs in batch]) > 0
    final_on_mask, (run_count, size) = on_mask.copy(), on_mask.shape
    run_lengths = [len(runs.indices) for runs in batch]
    row_offsets = np.arange(len(batch)).repeat(run_lengths) * size
    run_indices = np.arange(run_count)
    sweep_indices = np.repeat([runs.first_sweep for runs in batch], run_lengths)
    # A run's last position in its sweep, less each neuron's: negative for neurons still to come.
    # Viewed as unsigned, the largest value among the unstable neurons is then the next flip.
    draw_lags = cache(lambda index, sweep: _draw_initial_lags(schedules[index], size, sweep))
    schedule_indices = np.concatenate([runs.schedule_indices for runs in batch])
    lags = np.empty(margins.shape, np.int16)
    for row in range(run_count):
        lags[row] = draw_lags(schedule_indices.item(row), sweep_indices.item(row))
        if not row % _ROWS_PER_YIELD:
            yield 0.0
    is_running = np.ones(run_count, bool)
    while is_running.any():
        cell_offsets = np.arange(len(margins)) * size
        for _ in range(_PASSES_PER_CHECK):
            is_unstable = (margins < 0) == on_mask
            scores = lags * is_unstable
            neurons = scores.view(np.uint16).argmax(axis=1)
            cells = cell_offsets + neurons
            next_lags = np.minimum(scores.take(cells), 0)
            lags -= next_lags[:, None]
            has_flipped, was_on = next_lags < 0, on_mask.take(cells)
            now_on = was_on ^ has_flipped
            on_mask.put(cells, now_on)
            changes = flip_rows.take(row_offsets + neurons, axis=0)
            changes *= np.subtract(now_on, was_on, dtype=changes.dtype)[:, None]
            margins += changes
        ended = np.flatnonzero(is_running > has_flipped)
        if len(ended):
            sweep_indices[ended] += 1
            is_running[ended] = is_unstable[ended].any(axis=1) & (sweep_indices[ended] < sweeps)
            for row in ended[is_running[ended]].tolist():
                lags[row] = draw_lags(schedule_indices.item(row), sweep_indices.item(row))
        if 8 * np.count_nonzero(is_running) <= 7 * len(is_running):
            final_on_mask[run_indices] = on_mask
            kept: Bools = is_running
            margins, on_mask, lags = margins[kept], on_mask[kept], lags[kept]
            run_indices, sweep_indices = run_indices[kept], sweep_indices[kept]
            row_offsets, is_running = row_offsets[kept], is_running[kept]
            schedule_indices = schedule_indices[kept]
        yield 1 - len(is_running) / run_count
    for runs, rows in zip(batch, np.split(final_on_mask, np.cumsum(run_lengths)[:-1]), strict=True):
        runs.states[runs.indices] = to_spins(rows)


def _draw_initial_lags(schedule: UpdateSchedule, size: int, sweep_index: int) -> NDArray[np.int16]:
    """Return −1 less each neuron's position in the sweep."""
    lags = np.empty(size, np.int16)
    lags[schedule.draw_neurons(size, sweep_index * size, size)] = np.arange(-1, -1 - size, -1)
    return lags
