"""The update loop for one state: the clock, delayed input, convergence and cycle detection."""

import copy
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Spins, to_spins
from core.hopfield.activity import BlockFlips, EnergyDeltaTracker, NetworkActivity
from core.hopfield.couplings.base import Outputs
from core.hopfield.network import Network
from core.hopfield.schedule import UpdateBlock, UpdateSchedule

_MAX_RECENT_HASHES = 16
_MAX_LOOP_UPDATES = 8192  # per call of the update loop, so that its arrays stay in the CPU cache


class CycleDetector(NamedTuple):
    """Detects a cycle from hashes of the states at the ends of sweeps, in constant memory.

    `recent_hashes` detects a short cycle at its first repeat. `anchor` is replaced after 1, 2, 4, …
    sweeps and detects a cycle of any length (Brent's algorithm).
    """

    state_count: int = 0
    recent_hashes: tuple[bytes, ...] = ()  # the newest first
    anchor: tuple[bytes, int] = (b"", 0)
    cycle_length: int = 0

    def record_state(self, s: Outputs) -> CycleDetector:
        state_hash = blake2b(np.packbits(s > 0).tobytes(), digest_size=16).digest()
        state_count = self.state_count + 1
        if state_hash in self.recent_hashes:
            return CycleDetector(cycle_length=self.recent_hashes.index(state_hash) + 1)
        if state_hash == self.anchor[0]:
            return CycleDetector(cycle_length=state_count - self.anchor[1])
        anchor = (state_hash, state_count) if state_count.bit_count() == 1 else self.anchor
        return CycleDetector(
            state_count, (state_hash, *self.recent_hashes[: _MAX_RECENT_HASHES - 1]), anchor
        )


def can_settle(net: Network, schedule: UpdateSchedule, sweep_index: int = 0) -> bool:
    return not (schedule.is_noisy(sweep_index) or net.has_delayed_weights)


def can_cycle(net: Network, schedule: UpdateSchedule, sweep_index: int = 0) -> bool:
    """Return whether a state can recur and its recurrence would imply a cycle."""
    if not can_settle(net, schedule, sweep_index):
        return False
    if schedule.update == "sequential":
        return net.has_negative_diagonal or not net.is_symmetric
    return schedule.update == "synchronous"


class Stepper:
    """A mutable run. Its attributes are replaced rather than mutated, so copies are cheap."""

    manual_neuron: int | None = None  # the last updated neuron, if it overrode the schedule
    overlap_sample_count = 0
    overlap_sum: Floats
    past_states: Spins | None = None
    _delayed_coefficients: Floats | None = None
    _cycle_detector: CycleDetector | None = None
    _trace_origin: NetworkActivity | None = None  # where the energy trace starts, if there is one

    def __init__(
        self,
        net: Network,
        state: Spins,
        schedule: UpdateSchedule,
        clock: int = 0,
        past_states: Spins | None = None,
    ) -> None:
        self.net, self.schedule, self.clock = net, schedule, clock
        self.sweep_length = schedule.get_sweep_length(net.size)
        self.activity = NetworkActivity.from_states(net, state)
        if net.has_delayed_weights:
            _, delay = net.sequence
            if past_states is None or past_states.shape != (delay, net.size):
                past_states = np.tile(state, (delay, 1))
            self._set_past_states(past_states)
        self._reset_stopping_test()

    def _reset_stopping_test(self) -> None:
        """Initialise convergence and cycle detection, at the start and when cooling ends."""
        net, schedule, clock = self.net, self.schedule, self.clock
        self._can_settle = can_settle(net, schedule, clock // self.sweep_length)
        self._is_settled_cache = None if self._can_settle else False  # None: not looked at yet
        if can_cycle(net, schedule, clock // self.sweep_length):
            self._cycle_detector = (
                CycleDetector()
                if clock % self.sweep_length
                else CycleDetector().record_state(self.activity.s)
            )

    def copy(self) -> Stepper:
        clone = copy.copy(self)
        clone.activity = self.activity.copy()
        return clone

    @property
    def cycle_length(self) -> int:
        return self._cycle_detector.cycle_length if self._cycle_detector else 0

    def is_settled(self) -> bool:
        if self._is_settled_cache is None:
            self._is_settled_cache = self.activity.is_fixed_point()
        return self._is_settled_cache

    def start_energy_trace(self) -> None:
        """Record the energy now and after each later change of state."""
        self._trace_origin, self.activity = self.activity, self.activity.copy()
        self._traced_flips: list[BlockFlips] = []
        self._synchronous_energies: list[Floats] = []

    def compute_energy_trace(self) -> Floats:
        assert self._trace_origin is not None
        initial_energy = self._trace_origin.compute_scaled_energy()
        if blocks := self._traced_flips:
            flips = blocks[0]
            if len(blocks) > 1:
                flips = BlockFlips._make(map(np.concatenate, zip(*blocks, strict=True)))
            deltas = EnergyDeltaTracker(self._trace_origin).compute_deltas(flips)
            trace = np.add.accumulate(np.concatenate([initial_energy[None], deltas]))
        else:
            trace = np.array([initial_energy, *self._synchronous_energies])
        return np.asarray(trace / self.net.energy_scale)

    def advance_steps(self, update_count: int, stop_at_cycle: bool = False) -> None:
        """Make `update_count` updates. If the run settles, the clock stops at its last flip."""
        start_clock, end_clock, size = self.clock, self.clock + update_count, self.net.size
        form = self.net.couplings
        uses_loop = self.schedule.update != "synchronous" and bool(form.outgoing_rows)
        while self.clock < end_clock and not (stop_at_cycle and self.cycle_length):
            sweep_count = self._choose_sweep_count(self.clock - start_clock) if uses_loop else 1
            count = min(
                end_clock - self.clock,
                sweep_count * self.sweep_length - self.clock % self.sweep_length,
            )
            last_flip_clock = self.clock
            if uses_loop:
                last_flip_clock = self._run_loop(count) or last_flip_clock
            else:
                for block in self.schedule.iterate_blocks(
                    size, self.clock, count, form.block_length
                ):
                    last_flip_clock = self._apply_block(block) or last_flip_clock
            self.manual_neuron = None
            if self.is_settled():
                self.clock = last_flip_clock
                return
            self._advance_clock(count)
            if self.schedule.cooling and self.is_settled():
                return

    def _choose_sweep_count(self, completed_updates: int) -> int:
        """Return how many sweeps the update loop may run before calling `_advance_clock`."""
        if self.past_states is not None or (
            self._cycle_detector and not self._cycle_detector.cycle_length
        ):
            return 1
        if self._can_settle:  # doubling limits the work wasted after convergence
            return max(1, min(completed_updates, _MAX_LOOP_UPDATES // 8) // self.sweep_length)
        sweep_count = _MAX_LOOP_UPDATES // self.sweep_length
        if cooling := self.schedule.cooling:
            sweep_count = min(sweep_count, cooling.end_sweep - self.clock // self.sweep_length)
        return max(1, sweep_count)

    def _run_loop(self, count: int) -> int:
        """Make `count` updates with the update loop. Return the same as `_apply_block`."""
        size, clock, activity = self.net.size, self.clock, self.activity
        neurons = self.schedule.draw_neurons(size, clock, count)
        shift = self.compute_threshold_shift(neurons, self.schedule.draw_noise(clock, count, size))
        initial_outputs = activity.s
        result = activity.update_in_order(neurons, shift)
        # `_advance_clock` samples the state after the last update; these sweeps end before it.
        sweep_count = (clock % size + count - 1) // size
        if sweep_count and self._samples_overlaps():
            changes = np.zeros((sweep_count + 1, size), np.int8)
            if result:
                indices, flips = result
                np.add.at(
                    changes.ravel(),
                    (clock % size + indices) // size * size + flips.neurons,
                    flips.change,
                )
            outputs = initial_outputs + changes[:-1].cumsum(axis=0, dtype=np.int8)
            self._add_overlap_samples(to_spins(outputs > 0))
        if result is None:
            return 0
        indices, flips = result
        self._record_flips(clock, indices, flips)
        self._is_settled_cache = None if self._can_settle else False
        return clock + int(indices[-1]) + 1

    def _record_flips(self, clock: int, indices: Ints, flips: BlockFlips) -> None:
        """Extend the energy trace, if any, by `flips`, made by the updates `clock + indices`."""
        if self._trace_origin:
            self._traced_flips.append(flips)

    def update_neuron(self, i: int) -> None:
        noise = self.schedule.draw_noise(
            self.clock * (self.net.size // self.sweep_length), 1, self.net.size
        )
        self._apply_block(UpdateBlock(self.clock, np.array([i]), noise))
        self.manual_neuron = int(i)
        # Earlier states no longer imply a cycle.
        self._cycle_detector = self._cycle_detector and CycleDetector()
        self._advance_clock(1)

    def _apply_block(self, block: UpdateBlock) -> int:
        """Apply `block`. Return the clock just after its last flip, or 0 if nothing flipped."""
        if block.neurons is None:
            if not self.activity.update_synchronously(
                self.compute_threshold_shift(slice(None), block.noise)
            ):
                return 0
            last_flip_index = 0
            if self._trace_origin:
                self._synchronous_energies.append(self.activity.compute_scaled_energy())
        else:
            flips = self.activity.update_block(
                block.neurons, self.compute_threshold_shift(block.neurons, block.noise)
            )
            if flips is None:
                return 0
            indices = flips.change.astype(bool).nonzero()[0]
            last_flip_index = int(indices[-1])
            if self._trace_origin:
                flips = BlockFlips(
                    flips.neurons[indices], flips.change[indices], flips.sums[indices]
                )
                self._record_flips(block.clock, indices, flips)
        self._is_settled_cache = None if self._can_settle else False
        return block.clock + last_flip_index + 1

    def compute_threshold_shift(
        self, neurons: Ints | slice, noise: Floats | None = None
    ) -> Floats | None:
        """Return the offset that noise and delayed input add to the thresholds of `neurons`."""
        shift = self.net.scale_noise(noise)
        if self._delayed_coefficients is None:
            return shift
        delayed_input: Floats = self._delayed_coefficients @ self.net.patterns[:, neurons]
        return -delayed_input if shift is None else shift - delayed_input

    def _advance_clock(self, count: int) -> None:
        self.clock += count
        if self.clock % self.sweep_length:
            return
        if self._cycle_detector and not self._cycle_detector.cycle_length:
            self._cycle_detector = self._cycle_detector.record_state(self.activity.s)
        if self.past_states is not None:
            self._set_past_states(np.vstack([self.past_states[1:], self.activity.states]))
        if self._samples_overlaps():
            self._add_overlap_samples(self.activity.states[None])
        cooling = self.schedule.cooling
        if cooling and self.clock == cooling.end_sweep * self.sweep_length and not self._can_settle:
            self._reset_stopping_test()
            if self._can_settle:
                self.overlap_sample_count = 0

    def _samples_overlaps(self) -> bool:
        return not self._can_settle and len(self.net.patterns) > 0

    def _add_overlap_samples(self, states: Spins) -> None:
        """Add the overlaps of `states` in order, so that rounding is the same for any split."""
        overlaps = self.net.overlap_calculator.compute_batch(states)
        if self.overlap_sample_count:
            overlaps[0] += self.overlap_sum
        self.overlap_sum = np.add.accumulate(overlaps)[-1].copy()
        self.overlap_sample_count += len(states)

    def _set_past_states(self, past_states: Spins) -> None:
        """Cache ρ A x, A = Σ next currentᵀ / N: patterns weighted by the previous one's overlap."""
        net = self.net
        if net.units == "binary":
            overlaps = (
                net.overlap_calculator(past_states[0])
                + net.overlap_calculator(np.ones_like(past_states[0]))
            ) / 2
        else:
            overlaps = net.overlap_calculator(past_states[0])
        self.past_states = past_states
        self._delayed_coefficients = net.sequence[0] * net.couplings.scale * np.roll(overlaps, 1)
