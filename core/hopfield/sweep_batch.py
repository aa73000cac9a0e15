"""Sweeps of runs that share a network and a seed, and differ in temperature or external input."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats, Spins
from core.hopfield.activity import NetworkActivity
from core.hopfield.couplings.base import MAX_TRIANGULAR_BLOCK_LENGTH, split_range
from core.hopfield.network import Network
from core.hopfield.schedule import UpdateBlock, UpdateSchedule
from core.hopfield.screened_update import SCREENED_BLOCK_CELLS, can_screen, update_screened_block
from core.jobs import Job

_MIN_BATCH_SIZE = 4
_MAX_BATCH_NEURONS = 3000  # larger networks are faster one run at a time, in long blocks
_UPDATES_PER_DRAW = 8192


def sum_shared_sweeps(
    network: Network, states: Spins, schedule: UpdateSchedule, sweeps: range, temperatures: Floats
) -> Job[tuple[Spins, Floats]]:
    """Return `states` after `sweeps`, and the sum of the states after each of those sweeps."""
    size, total = network.size, np.zeros(states.shape)
    if not _uses_update_loop(network, schedule, len(states)):
        for sweep_index in sweeps:
            states = yield from run_shared_sweep(
                network, states, schedule, sweep_index, temperatures=temperatures
            )
            total += states
        return states, total
    schedule = replace(schedule, temperature=1.0)
    activities = [NetworkActivity.from_states(network, state) for state in states]
    for chunk in split_range(len(sweeps), _UPDATES_PER_DRAW // size):
        clock, sweep_count = sweeps[chunk.start] * size, len(sweeps[chunk])
        neurons = schedule.draw_neurons(size, clock, sweep_count * size)
        noise = schedule.draw_noise(clock, sweep_count * size, size)
        for activity, temperature, row in zip(activities, temperatures, total, strict=True):
            row += np.float64(sweep_count) * activity.states
            if result := activity.update_in_order(
                neurons, network.scale_noise(temperature * noise)
            ):
                indices, flips = result
                # A flip counts in its own sweep and in each later one.
                changes = 2 * np.sign(flips.change) * (sweep_count - indices // size)
                row += np.bincount(flips.neurons, changes, size)
            yield chunk.start / len(sweeps)
    return np.vstack([activity.states for activity in activities]), total


def run_shared_sweep(
    network: Network,
    states: Spins,
    schedule: UpdateSchedule,
    sweep_index: int,
    *,
    temperatures: Floats | None = None,
    inputs: Floats | None = None,
) -> Job[Spins]:
    """Return `states` (K, N) after the sweep `sweep_index`, as a `Run` of each would.

    The order and the noise are drawn once. `temperatures` has one value for each state, and
    `inputs`, shaped like `states`, is added to the fields. `schedule.temperature` is ignored.
    """
    size, sweep_length = network.size, schedule.get_sweep_length(network.size)
    clock = sweep_index * sweep_length
    schedule = replace(schedule, temperature=0.0 if temperatures is None else 1.0)
    uses_loop = _uses_update_loop(network, schedule, len(states))
    is_sweep = schedule.update in ("shuffled", "sequential")
    if temperatures is not None and inputs is None and is_sweep and can_screen(network):
        return (yield from _run_screened_sweep(network, states, schedule, clock, temperatures))
    rows: Sequence[int | slice] = range(len(states))
    block_length = network.couplings.block_length
    if _is_batched(network, len(states)) and not uses_loop:
        rows, block_length = [slice(None)], MAX_TRIANGULAR_BLOCK_LENGTH
    blocks = schedule.iterate_blocks(size, clock, sweep_length, block_length)
    if uses_loop:
        noise = schedule.draw_noise(clock, size, size)
        blocks = iter([UpdateBlock(clock, schedule.draw_neurons(size, clock, size), noise)])
    activities = [NetworkActivity.from_states(network, states[row]) for row in rows]
    for block in blocks:
        neurons = np.arange(size) if block.neurons is None else block.neurons
        for row, activity in zip(rows, activities, strict=True):
            shift = None
            if temperatures is not None and block.noise is not None:
                shift = network.scale_noise(temperatures[row, None] * block.noise)
            if inputs is not None:
                offsets = inputs[row].take(neurons, -1) * -network.couplings.scale
                shift = offsets if shift is None else shift + offsets
            if block.neurons is None:
                activity.update_synchronously(shift)
            elif uses_loop:
                activity.update_in_order(neurons, shift)
            else:
                activity.update_block(neurons, shift)
            yield (block.clock - clock) / size
    return np.vstack([activity.states for activity in activities])


def _run_screened_sweep(
    network: Network, states: Spins, schedule: UpdateSchedule, clock: int, temperatures: Floats
) -> Job[Spins]:
    size, activity = network.size, NetworkActivity.from_states(network, states)
    block_count = max(round(states.size / SCREENED_BLOCK_CELLS), 1)
    for block in schedule.iterate_blocks(size, clock, size, -(-size // block_count)):
        assert block.neurons is not None and block.noise is not None
        update_screened_block(
            network, activity.s, activity.summary, block.neurons, block.noise, temperatures
        )
        yield (block.clock - clock) / size
    return activity.states


def _is_batched(network: Network, run_count: int) -> bool:
    return (
        run_count >= _MIN_BATCH_SIZE and network.size <= _MAX_BATCH_NEURONS and network.has_weights
    )


def _uses_update_loop(network: Network, schedule: UpdateSchedule, run_count: int) -> bool:
    # Random picks repeat neurons, which makes blocks short and the update loop faster.
    prefers_loop = schedule.update == "random" or (
        schedule.update != "synchronous" and not _is_batched(network, run_count)
    )
    return prefers_loop and bool(network.couplings.outgoing_rows)
