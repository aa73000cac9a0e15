"""Recall: running cues until they converge, cycle or reach the sweep limit."""

from functools import partial

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from core.arrays import Bools, Ints, Spins
from core.errors import InputError
from core.hopfield.activity import NetworkActivity
from core.hopfield.couplings.base import MAX_TRIANGULAR_BLOCK_LENGTH, split_range
from core.hopfield.network import Network
from core.hopfield.result import RecallResult
from core.hopfield.schedule import Cooling, UpdateOrder, UpdateSchedule
from core.hopfield.small_recall import SmallRecallResult, is_small_recall
from core.hopfield.stepper import CycleDetector, Stepper, can_cycle, can_settle
from core.hopfield.update_loop import BatchLoop
from core.hopfield.validation import (
    validate_cues,
    validate_order,
    validate_positive_temperature,
    validate_schedule,
    validate_state,
    validate_sweeps,
)
from core.jobs import Job, run_job, scale_progress
from core.random_stream import RandomStream

DEFAULT_MAX_SWEEPS = 1000
DEFAULT_NOISY_SWEEPS = 100  # the default length of a run that can never settle

_MAX_BATCH_CELLS = 2**18
_MIN_BATCH_SIZE = 6  # smaller batches are faster one cue at a time
_MIN_LOOP_BATCH_SIZE = 16  # the same, for `BatchLoop`
_UPDATES_PER_YIELD = 4096


def recall(
    net: Network,
    cue: ArrayLike,
    update: UpdateOrder = "shuffled",
    temperature: float = 0.0,
    sweeps: int | None = None,
    seed: int | None = None,
    *,
    order: ArrayLike | None = None,
) -> RecallResult:
    """Run from `cue` until it settles, a cycle is detected, or `sweeps` sweeps are done.

    `order` lists every neuron's index once; each sweep then follows it.
    """
    schedule = _apply_order(validate_schedule(update, temperature, seed), order, net.size)
    state = validate_state(cue, net.size)
    if sweeps is None and is_small_recall(net, schedule):
        replay_run = partial(_trace_run, net, state, schedule, sweeps)
        return SmallRecallResult(net, state, schedule, DEFAULT_MAX_SWEEPS, replay_run)
    return RecallResult.from_stepper(state, _trace_run(net, state, schedule, sweeps))


def anneal_network(
    net: Network,
    start_temperature: float,
    end_temperature: float,
    sweeps: int,
    cue: ArrayLike | None = None,
    seed: int | None = None,
) -> RecallResult:
    """Cool geometrically over `sweeps` sweeps, then run at T = 0 as `recall` does.

    Without `cue`, the run starts from a random state drawn from `seed`.
    """
    start_temperature = validate_positive_temperature(start_temperature, "start_temperature")
    end_temperature = validate_positive_temperature(end_temperature, "end_temperature")
    if end_temperature > start_temperature:
        raise InputError(
            f"end_temperature ({end_temperature:g}) must not exceed "
            f"start_temperature ({start_temperature:g})."
        )
    cooling = Cooling(end_temperature, validate_sweeps(sweeps))
    schedule = replace(validate_schedule("shuffled", start_temperature, seed), cooling=cooling)
    if cue is None:
        cue = RandomStream(schedule.seed).draw_integers(2, net.size)
    state = validate_state(cue, net.size)
    return RecallResult.from_stepper(state, _trace_run(net, state, schedule, None))


def _apply_order(schedule: UpdateSchedule, order: ArrayLike | None, size: int) -> UpdateSchedule:
    if order is None:
        return schedule
    return replace(
        schedule, update="sequential", order=validate_order(order, schedule.update, size)
    )


def _trace_run(net: Network, state: Spins, schedule: UpdateSchedule, sweeps: int | None) -> Stepper:
    stepper = Stepper(net, state, schedule)
    stepper.start_energy_trace()
    stepper.advance_steps(
        _resolve_sweep_limit(net, schedule, sweeps) * stepper.sweep_length, stop_at_cycle=True
    )
    return stepper


def recall_many(
    net: Network,
    cues: ArrayLike,
    seed: int | None = None,
    *,
    update: UpdateOrder = "shuffled",
    temperature: float = 0.0,
    sweeps: int | None = None,
    order: ArrayLike | None = None,
) -> Ints:
    """Return, for each cue, the final state that `recall` gives with `seed`."""
    schedule = _apply_order(validate_schedule(update, temperature, seed), order, net.size)
    return run_job(relax_cues(net, validate_cues(cues, net.size), schedule, sweeps)).astype(
        np.int64
    )


def relax_cues(
    net: Network, cues: Spins, schedule: UpdateSchedule, sweeps: int | None = None
) -> Job[Spins]:
    """Return the final states of `cues`, shaped (K, N). All share one update order and noise."""
    sweeps, final_states = _resolve_sweep_limit(net, schedule, sweeps), cues.astype(np.int8)
    batch_size = min(len(cues), _MAX_BATCH_CELLS // max(net.size, len(net.patterns)))
    is_batched = net.has_weights and not net.has_delayed_weights and batch_size >= _MIN_BATCH_SIZE
    relax_rows = _relax_batch
    if schedule.cooling:  # only `Stepper` switches to the stopping test in mid-run
        is_batched = False
    elif (
        is_batched
        and schedule.temperature
        and schedule.update != "synchronous"
        and net.couplings.outgoing_rows
    ):
        is_batched, relax_rows = batch_size >= _MIN_LOOP_BATCH_SIZE, _relax_noisy_batch
    for rows in split_range(len(cues), batch_size if is_batched else 1):
        job = (relax_rows if is_batched else _relax_single)(
            net, final_states[rows], schedule, sweeps
        )
        yield from scale_progress(job, rows.start / len(cues), rows.stop / len(cues))
        yield rows.stop / len(cues)  # a cue that starts settled has not yielded yet
    return final_states


def _resolve_sweep_limit(net: Network, schedule: UpdateSchedule, sweeps: int | None) -> int:
    if sweeps is None:
        cooling_sweeps = schedule.cooling.end_sweep if schedule.cooling else 0
        return cooling_sweeps + (
            DEFAULT_MAX_SWEEPS
            if can_settle(net, schedule, cooling_sweeps)
            else DEFAULT_NOISY_SWEEPS
        )
    return validate_sweeps(sweeps)


def _relax_single(net: Network, states: Spins, schedule: UpdateSchedule, sweeps: int) -> Job[None]:
    states[0] = yield from relax_state(net, states[0], schedule, sweeps)


def relax_state(
    net: Network, state: Spins, schedule: UpdateSchedule, sweeps: int, sweep_index: int = 0
) -> Job[Spins]:
    """Return the final state of a run that has `state` at the start of sweep `sweep_index`."""
    stepper = Stepper(net, state, schedule, sweep_index * schedule.get_sweep_length(net.size))
    end_clock = sweeps * stepper.sweep_length
    stride = min(4 * net.couplings.block_length, stepper.sweep_length)
    if schedule.update != "synchronous" and net.couplings.outgoing_rows:
        stride = _UPDATES_PER_YIELD
    while stepper.clock < end_clock and not (stepper.cycle_length or stepper.is_settled()):
        stepper.advance_steps(min(stride, end_clock - stepper.clock), stop_at_cycle=True)
        yield stepper.clock / end_clock
    return stepper.activity.states


def _relax_noisy_batch(
    net: Network, states: Spins, schedule: UpdateSchedule, sweeps: int
) -> Job[None]:
    """Run `states` in place at T > 0, where flips are too frequent for the block update."""
    outgoing, end_clock = net.couplings.outgoing_weights, sweeps * net.size
    assert outgoing is not None
    loop = BatchLoop(outgoing, states, net.output_step)
    for clock in range(0, end_clock, _UPDATES_PER_YIELD):
        count = min(_UPDATES_PER_YIELD, end_clock - clock)
        neurons = schedule.draw_neurons(net.size, clock, count)
        band = net.decision_band.select_neurons(
            neurons, net.scale_noise(schedule.draw_noise(clock, count, net.size))
        )
        if net.clamped is not None:  # their sums would all count as ties
            free_indices = np.flatnonzero(~net.clamped[neurons])
            neurons, band = neurons[free_indices], band.select_neurons(free_indices)
        for block in split_range(len(neurons), loop.block_length):
            loop.update_block(neurons[block], band.select_neurons(block))
            yield (clock + block.start) / end_clock
    states[:] = loop.states


def _relax_batch(net: Network, states: Spins, schedule: UpdateSchedule, sweeps: int) -> Job[None]:
    """Relax all `states` in place as one batch, using matrix products."""
    activity = NetworkActivity.from_states(net, states)
    sweep_length = schedule.get_sweep_length(net.size)
    rows = np.arange(len(states))  # indices of the states that are still running
    detectors = (
        [CycleDetector().record_state(s) for s in activity.s] if can_cycle(net, schedule) else []
    )
    for sweep_index in range(sweeps):
        for block in schedule.iterate_blocks(
            net.size, sweep_index * sweep_length, sweep_length, MAX_TRIANGULAR_BLOCK_LENGTH
        ):
            shift = net.scale_noise(block.noise)
            if block.neurons is None:
                activity.update_synchronously(shift)
            else:
                activity.update_block(block.neurons, shift)
            yield max(sweep_index / sweeps, 1 - len(rows) / len(states))
        states[rows] = activity.states
        if can_settle(net, schedule):
            active_mask = np.asarray(activity.find_unstable_neurons(slice(None)).any(axis=1))
            if detectors:
                active_mask &= _update_cycle_detectors(detectors, rows, activity)
            if not active_mask.any():
                return
            rows = rows[active_mask]
            activity.retain_rows(active_mask)


def _update_cycle_detectors(
    detectors: list[CycleDetector], rows: Ints, activity: NetworkActivity
) -> Bools:
    """Record the current states of `rows`, and return a mask of those with no detected cycle."""
    for row, s in zip(rows, activity.s, strict=True):
        detectors[row] = detectors[row].record_state(s)
    return np.array([not detectors[row].cycle_length for row in rows])
