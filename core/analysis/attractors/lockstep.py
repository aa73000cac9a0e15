"""A sweep at T = 0 of many runs with different update orders, vectorised across the runs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Ints, Spins, to_spins
from core.hopfield.couplings.base import CACHE_CELLS, Outputs, Sums, split_range
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.couplings.matrix import MatrixCouplings
from core.hopfield.network import Network
from core.hopfield.schedule import UpdateSchedule, draw_sweep_orders
from core.jobs import Job

_MAX_SIZE = 8192
_MAX_PREFETCHED_PATTERNS = 32


def can_run_lockstep(net: Network) -> bool:
    return isinstance(net.couplings, LowRankCouplings | MatrixCouplings) and net.size <= _MAX_SIZE


def run_lockstep_sweep(
    net: Network,
    states: Spins,
    rows: Ints,
    schedules: Sequence[UpdateSchedule],
    schedule_indices: Ints,
    sweep_index: int,
) -> Job[Bools]:
    """Advance `rows` of `states` by a sweep, in place. Return a mask of those still unsettled.

    The run of `rows[k]` follows `schedules[schedule_indices[k]]`.
    """
    couplings, rows_per_slice = net.couplings, CACHE_CELLS // net.size
    orders = np.empty((net.size, len(schedules)), np.int16)
    for columns in split_range(len(schedules), rows_per_slice):
        orders[:, columns] = draw_sweep_orders(schedules[columns], net.size, sweep_index).T
        yield 0.0
    if len(schedules) < len(rows) or (np.diff(schedule_indices) != 1).any():
        orders = orders.take(schedule_indices, axis=1)
    s, summaries = net.encode_outputs(states[rows]), []
    for row_slice in split_range(len(rows), rows_per_slice):
        summaries.append(couplings.compute_summary(s[row_slice]))
        yield 0.0
    can_prefetch = (
        isinstance(couplings, LowRankCouplings)
        and len(net.patterns) <= _MAX_PREFETCHED_PATTERNS
        and schedules[0].update == "shuffled"
    )
    update = _update_prefetched if can_prefetch else _update_stepwise
    summary = yield from update(net, s, np.vstack(summaries), orders)
    unsettled_mask = np.empty(len(rows), bool)
    for row_slice in split_range(len(rows), rows_per_slice):
        on_mask = s[row_slice] > 0
        sums = couplings.compute_all_sums(summary[row_slice], s[row_slice])
        unsettled_mask[row_slice] = net.decision_band.find_unstable_neurons(sums, on_mask).any(1)
        states[rows[row_slice]] = to_spins(on_mask)
        yield 0.0
    return unsettled_mask


def _update_stepwise(
    net: Network, s: Outputs, summary: Sums, orders: NDArray[np.int16]
) -> Job[Sums]:
    """Update `s` (K, N) in place, in `orders` (N, K), and return its new summary."""
    couplings, row_offsets = net.couplings, np.arange(len(s)) * net.size
    if isinstance(couplings, LowRankCouplings):
        all_codes = couplings.get_codes(slice(None))
        ones = np.ones(summary.shape[1], summary.dtype)
    for step, order_row in enumerate(orders):
        neurons = order_row.astype(np.intp)
        cells = row_offsets + neurons
        outputs = s.take(cells)
        if isinstance(couplings, LowRankCouplings):
            rows = all_codes.take(neurons, 0)
            sums = (rows * summary) @ ones - couplings.compute_diagonal_term(outputs, neurons)
        else:
            sums = summary.take(cells)
        on_before = outputs > 0
        band = net.decision_band.select_neurons(neurons)
        if len(flipped := band.find_unstable_neurons(sums, on_before).nonzero()[0]):
            change = to_spins(on_before.take(flipped)) * np.int8(-net.output_step)
            s.put(cells.take(flipped), outputs.take(flipped) + change)
            if isinstance(couplings, LowRankCouplings):
                deltas = rows.take(flipped, 0)
            else:
                assert isinstance(couplings, MatrixCouplings)
                deltas = couplings.outgoing_weights.take(neurons[flipped], 0)
            deltas *= change.astype(deltas.dtype)[:, None]
            summary[flipped] = summary.take(flipped, 0) + deltas
        if not step % 8:
            yield 0.0
    return summary


def _update_prefetched(
    net: Network, s: Outputs, summary: Sums, orders: NDArray[np.int16]
) -> Job[Sums]:
    """The same for few patterns and permutations, whose operands can be gathered many at once."""
    couplings, row_offsets = net.couplings, np.arange(len(s)) * net.size
    assert isinstance(couplings, LowRankCouplings)
    all_codes, overlaps = couplings.get_codes(slice(None)).T.copy(), summary.T.copy()
    for steps in split_range(net.size, 2 * CACHE_CELLS // max(1, overlaps.size)):
        neurons = orders[steps].astype(np.intp)
        cells = neurons + row_offsets
        codes, outputs = all_codes.take(neurons, axis=1), s.take(cells)
        diagonal_terms, on_before = couplings.compute_diagonal_term(outputs, neurons), outputs > 0
        changes = np.multiply(to_spins(on_before), -net.output_step, dtype=overlaps.dtype)
        for index, change in enumerate(changes):
            step_codes = codes[:, index]
            sums = np.einsum("pk,pk->k", step_codes, overlaps) - diagonal_terms[index]
            band = net.decision_band.select_neurons(neurons[index])
            change *= band.find_unstable_neurons(sums, on_before[index])
            overlaps += step_codes * change
        s.put(cells, outputs + changes.astype(np.int8))
        yield 0.0
    return overlaps.T
