"""Many runs at T = 0, vectorised across the runs. Each ends as it does in `relax_cues`."""

from collections.abc import Sequence

import numpy as np

from core.analysis.attractors.large_runs import relax_large_state
from core.analysis.attractors.lockstep import can_run_lockstep, run_lockstep_sweep
from core.arrays import Bools, Ints, Spins, to_spins
from core.hopfield.couplings.base import Outputs, Sums, split_range
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.decision import DecisionBand
from core.hopfield.flip_loop import can_use_flip_loop, finish_runs
from core.hopfield.network import Network
from core.hopfield.recall import relax_cues
from core.hopfield.schedule import UpdateSchedule
from core.jobs import Job, scale_progress

# With fewer unsettled runs than these, one run at a time is faster.
_MIN_SHARED_RUNS, _MIN_LOCKSTEP_RUNS = 12, 32
_MAX_LOCKSTEP_RUNS_PER_ORDER = 64  # with more, the shared sweep is faster
_MAX_FLIP_LOOP_RUNS = 400  # with integer weights; floats are four times as wide
_CELLS_PER_SLICE = 120_000  # not a power of 2, whose stride makes a transposition slow
_BLOCK_LENGTH = 64
_EARLIER_MASK = np.tri(_BLOCK_LENGTH, k=-1, dtype=np.float32)


def relax_runs(
    net: Network,
    cues: Spins,
    schedules: Sequence[UpdateSchedule],
    schedule_indices: Ints,
    sweeps: int,
) -> Job[Spins]:
    """Return the final state of each of `cues`; cue k follows `schedules[schedule_indices[k]]`.

    The schedules differ only in their seed. Each sweep uses the loop that is fastest for the
    number of unsettled runs, and of orders among them.
    """
    states, rows, sweep_index = cues.copy(), np.arange(len(cues)), 0
    is_low_rank = isinstance(net.couplings, LowRankCouplings)
    is_sweep = schedules[0].update != "synchronous" and not net.has_delayed_weights
    max_flip_loop_runs = _MAX_FLIP_LOOP_RUNS // (1 if net.couplings.is_exact else 4)
    while is_sweep and len(rows) and sweep_index < sweeps:
        progress = 1 - len(rows) / len(cues)
        if (
            sweep_index
            and _MIN_SHARED_RUNS <= len(rows) <= max_flip_loop_runs
            and can_use_flip_loop(net, schedules[0])
        ):
            rest, rest_sweeps = states[rows], range(sweep_index, sweeps)
            flip_job = finish_runs(net, rest, schedules, schedule_indices[rows], rest_sweeps)
            yield from scale_progress(flip_job, progress, progress)
            states[rows] = rest
            return states
        used_indices, order_indices = np.unique(schedule_indices[rows], return_inverse=True)
        used_schedules = [schedules[index] for index in used_indices.tolist()]
        if (
            can_run_lockstep(net)
            and schedules[0].update != "sequential"  # only `relax_cues` detects its cycles
            and _MIN_LOCKSTEP_RUNS <= len(rows) <= _MAX_LOCKSTEP_RUNS_PER_ORDER * len(used_indices)
            and len(used_indices) > 1
        ):
            job = run_lockstep_sweep(net, states, rows, used_schedules, order_indices, sweep_index)
            rows = rows[(yield from scale_progress(job, progress, progress))]
        elif is_low_rank and len(rows) >= _MIN_SHARED_RUNS * len(used_indices):
            unsettled_mask = np.empty(len(rows), bool)
            for index, schedule in enumerate(used_schedules):
                members = order_indices == index
                job = _run_shared_sweep(net, states, rows[members], schedule, sweep_index)
                unsettled_mask[members] = yield from scale_progress(job, progress, progress)
            rows = rows[unsettled_mask]
        else:
            break
        sweep_index += 1
    if not sweep_index and not (is_low_rank and is_sweep):
        for index, schedule in enumerate(schedules):
            members = schedule_indices == index
            start, end = index / len(schedules), (index + 1) / len(schedules)
            cue_job = relax_cues(net, cues[members], schedule, sweeps)
            states[members] = yield from scale_progress(cue_job, start, end)
        return states
    for done_count, row in enumerate(rows.tolist(), len(cues) - len(rows)):
        schedule, progress = schedules[schedule_indices[row]], done_count / len(cues)
        run_job = relax_large_state(net, states[row], schedule, sweeps, sweep_index)
        states[row] = yield from scale_progress(run_job, progress, progress)
    return states


def _run_shared_sweep(
    net: Network, states: Spins, rows: Ints, schedule: UpdateSchedule, sweep_index: int
) -> Job[Bools]:
    """Advance `rows` of `states` by a sweep, in place. Return a mask of those still unsettled."""
    couplings = net.couplings
    assert isinstance(couplings, LowRankCouplings)
    slices = split_range(net.size, _CELLS_PER_SLICE // len(rows))
    s = np.empty((net.size, len(rows)), np.int8)  # a row per neuron, which is fast to gather
    overlaps = np.zeros((couplings.get_codes(slice(0)).shape[1], len(rows)), couplings.dtype)
    for neuron_slice in slices:
        s[neuron_slice] = net.encode_outputs(states[rows, neuron_slice]).T
        overlaps += couplings.get_codes(neuron_slice).T @ s[neuron_slice].astype(couplings.dtype)
        yield 0.0
    for block in schedule.iterate_blocks(net.size, sweep_index * net.size, net.size, _BLOCK_LENGTH):
        assert block.neurons is not None
        codes, outputs = couplings.get_codes(block.neurons), s.take(block.neurons, 0)
        sums = codes @ overlaps
        sums -= couplings.compute_diagonal_term(outputs.T, block.neurons).T
        change = _update_block(net, codes, sums, outputs, _select_band(net, block.neurons))
        if change is not None:
            s[block.neurons] = outputs + change
            overlaps += codes.T @ change.astype(couplings.dtype)
        if not block.clock // _BLOCK_LENGTH % 4:
            yield 0.0
    unsettled_mask = np.zeros(len(rows), bool)
    for neuron_slice in slices:
        on_mask = s[neuron_slice] > 0
        sums = couplings.get_codes(neuron_slice) @ overlaps
        sums -= couplings.compute_diagonal_term(s[neuron_slice].T, neuron_slice).T
        unsettled_mask |= (
            _select_band(net, neuron_slice).find_unstable_neurons(sums, on_mask).any(0)
        )
        states[rows, neuron_slice] = to_spins(on_mask).T
        yield 0.0
    return unsettled_mask


def _select_band(net: Network, neurons: Ints | slice) -> DecisionBand:
    """Return the decision band of `neurons`, for sums shaped (neurons, runs)."""
    band = net.decision_band.select_neurons(neurons)
    return DecisionBand(band.low[:, None], band.high[:, None]) if band.low.ndim else band


def _update_block(
    net: Network, codes: Sums, sums: Sums, outputs: Outputs, band: DecisionBand
) -> Outputs | None:
    """Return the change of `outputs` when its rows are updated in order, or None if there is none.

    This is the iteration of `NetworkActivity.update_block`, less each run that has converged.
    """
    on_before = outputs > 0
    guess = band.decide_outputs(sums, on_before)
    change = correction = guess.view(np.int8) - on_before.view(np.int8)
    if not change.any():
        return None
    weights = codes @ codes.T * (net.output_step * _EARLIER_MASK[: len(codes), : len(codes)])
    columns = np.arange(outputs.shape[1])
    while True:
        sums += weights @ correction.astype(sums.dtype)
        on = band.decide_outputs(sums, on_before)
        correction = on.view(np.int8) - guess.view(np.int8)
        if not len(wrong := np.flatnonzero(correction.any(0))):
            change *= net.output_step
            return change
        sums, on_before = sums.take(wrong, 1), on_before.take(wrong, 1)
        guess, correction = on.take(wrong, 1), correction.take(wrong, 1)
        columns = columns[wrong]
        change[:, columns] += correction
