"""One run at T = 0 of a large low-rank network, whose late sweeps skip the most stable neurons."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Bools, Ints, Spins, to_spins
from core.hopfield.activity import NetworkActivity
from core.hopfield.couplings.base import split_range
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.network import Network
from core.hopfield.recall import relax_state
from core.hopfield.schedule import UpdateSchedule, sort_by_sweep_order
from core.jobs import Job

_MIN_SIZE = 8192


def relax_large_state(
    net: Network, state: Spins, schedule: UpdateSchedule, sweeps: int, first_sweep: int
) -> Job[Spins]:
    """Return the same as `relax_state`, for a network without delayed weights."""
    couplings, band = net.couplings, net.decision_band
    is_permutation = schedule.update in ("shuffled", "sequential")
    if not (isinstance(couplings, LowRankCouplings) and net.size >= _MIN_SIZE and is_permutation):
        return (yield from relax_state(net, state, schedule, sweeps, first_sweep))
    activity, sums = NetworkActivity.from_states(net, state), np.empty(net.size, couplings.dtype)
    # No flip changes a sum by more, since |cᵢ · cⱼ| is at most the larger of |cᵢ|² and |cⱼ|².
    max_sum_change = net.output_step * couplings.max_squared_norm
    for sweep_index in range(first_sweep, sweeps):
        for neuron_slice in couplings.neuron_slices:
            sums[neuron_slice] = couplings.compute_sums(activity.summary, activity.s, neuron_slice)
            yield 0.0
        on_mask = activity.s > 0
        if not (unstable_count := np.count_nonzero(band.find_unstable_neurons(sums, on_mask))):
            break
        max_flips = unstable_count + unstable_count // 4 + 16
        while True:
            # A neuron that is not a candidate stays stable for at least `max_flips` flips.
            adverse_sums = sums - to_spins(on_mask) * sums.dtype.type(max_flips * max_sum_change)
            candidates = band.find_unstable_neurons(adverse_sums, on_mask)
            is_full_sweep = 2 * np.count_nonzero(candidates) > net.size
            trial, mask = activity.copy(), None if is_full_sweep else candidates
            for neurons in _iterate_blocks(net, schedule, sweep_index, mask):
                trial.update_block(neurons, None)
                yield 0.0
            flip_count = np.count_nonzero(trial.s != activity.s)
            if is_full_sweep or flip_count <= max_flips:
                break
            max_flips = 2 * flip_count
        activity = trial
    return activity.states


def _iterate_blocks(
    net: Network, schedule: UpdateSchedule, sweep_index: int, mask: Bools | None
) -> Iterator[Ints]:
    """Yield the neurons of `mask`, or all if it is None, in the order of the sweep."""
    size, length = net.size, net.couplings.block_length
    if mask is None:
        for block in schedule.iterate_blocks(size, sweep_index * size, size, length):
            assert block.neurons is not None
            yield block.neurons
    else:
        order = sort_by_sweep_order(schedule, size, sweep_index, mask)
        yield from (order[part] for part in split_range(len(order), length))
