"""Immutable snapshots of a network's trajectory, for stepping and checkpointing."""

from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Spins
from core.hopfield.activity import BlockFlips, EnergyDeltaTracker
from core.hopfield.couplings.base import select_values
from core.hopfield.network import Network
from core.hopfield.schedule import UPDATE_ORDERS, UpdateOrder, UpdateSchedule
from core.hopfield.stepper import Stepper

__all__ = ["UPDATE_ORDERS", "Run", "UpdateOrder", "UpdateSchedule"]


class Run:
    """An immutable snapshot of a run, so that a checkpoint is just a reference.

    The future depends only on `state`, `clock` and `past_states`. Delayed weights use
    `past_states`: the states after the latest sweeps, oldest first. Initially all equal `state`.
    """

    def __init__(
        self,
        net: Network,
        state: Spins,
        schedule: UpdateSchedule,
        clock: int = 0,
        past_states: Spins | None = None,
    ) -> None:
        self._attach_stepper(Stepper(net, state, schedule, clock, past_states))

    @staticmethod
    def from_stepper(stepper: Stepper) -> Run:
        """Return a snapshot that takes ownership of `stepper`, which must not advance again."""
        run = Run.__new__(Run)
        run._attach_stepper(stepper)
        return run

    def _attach_stepper(self, stepper: Stepper) -> None:
        self._stepper, self._activity = stepper, stepper.activity
        self.net = stepper.net
        self.schedule = stepper.schedule
        self.past_states = stepper.past_states
        self.state = stepper.activity.states
        self.clock = stepper.clock  # updates so far; a synchronous step is one
        self.sweep_length = stepper.sweep_length  # updates per sweep
        self.cycle_length = stepper.cycle_length  # in sweeps; 0 until a cycle is detected

    def advance_steps(self, update_count: int) -> Run:
        """Return the run `update_count` updates later, or just after the flip that settles it."""
        if self.is_settled:
            return self
        stepper = self._stepper.copy()
        stepper.advance_steps(int(update_count))
        return Run.from_stepper(stepper)

    def update_neuron(self, i: int) -> Run:
        """Return the run after one update of neuron `i`, overriding the schedule."""
        stepper = self._stepper.copy()
        stepper.update_neuron(i)
        return Run.from_stepper(stepper)

    @property
    def is_settled(self) -> bool:
        """Whether no neuron would flip. Always false with T > 0 or delayed weights."""
        return self._stepper.is_settled()

    @cached_property
    def energy(self) -> float:
        return float(self._activity.compute_scaled_energy()) / self.net.energy_scale

    @cached_property
    def overlaps(self) -> Floats:
        return self.net.overlap_calculator(self.state)

    @property
    def mean_overlaps(self) -> Floats | None:
        """The overlaps averaged over all completed sweeps; None if the run can settle."""
        stepper = self._stepper
        return (
            stepper.overlap_sum / stepper.overlap_sample_count
            if stepper.overlap_sample_count
            else None
        )

    @cached_property
    def fields(self) -> Floats:
        """Every neuron's input v, including the input through delayed weights."""
        return np.concatenate(
            [
                self._compute_fields(neuron_slice)
                for neuron_slice in self.net.couplings.neuron_slices
            ]
        )

    @cached_property
    def unstable_mask(self) -> Bools:
        """The neurons that would flip at T = 0."""
        return np.concatenate(
            [
                self._find_unstable_neurons(neuron_slice)
                for neuron_slice in self.net.couplings.neuron_slices
            ]
        )

    def compute_field(self, i: int) -> float:
        return float(self._compute_fields(slice(i, i + 1))[0])

    def is_unstable(self, i: int) -> bool:
        return bool(self._find_unstable_neurons(slice(i, i + 1))[0])

    def compute_energy_change(self, i: int) -> float:
        """Return the energy change that flipping neuron `i` would cause."""
        net, activity, neuron_slice = self.net, self._activity, slice(i, i + 1)
        change = net.encode_outputs(-self.state[neuron_slice]) - activity.s[neuron_slice]
        sums = net.couplings.compute_sums(activity.summary, activity.s, neuron_slice)
        delta = float(
            EnergyDeltaTracker(activity).compute_deltas(BlockFlips(np.array([i]), change, sums))[0]
        )
        return (
            0.0
            if abs(delta) <= 2 * select_values(net.tolerance, neuron_slice)
            else delta / net.energy_scale
        )

    def _compute_fields(self, neuron_slice: slice) -> Floats:
        sums = self.net.couplings.compute_sums(
            self._activity.summary, self._activity.s, neuron_slice
        )
        shift = self._stepper.compute_threshold_shift(neuron_slice)
        return self.net.convert_sums_to_fields(
            sums if shift is None else sums - shift, neuron_slice
        )

    def _find_unstable_neurons(self, neuron_slice: slice) -> Bools:
        return self._activity.find_unstable_neurons(
            neuron_slice, self._stepper.compute_threshold_shift(neuron_slice)
        )

    @property
    def next_neuron(self) -> int | None:
        return self._get_scheduled_neuron(self.clock)

    @property
    def last_neuron(self) -> int | None:
        if self._stepper.manual_neuron is not None:
            return self._stepper.manual_neuron
        return self._get_scheduled_neuron(self.clock - 1) if self.clock else None

    def _get_scheduled_neuron(self, clock: int) -> int | None:
        if self.schedule.update == "synchronous":
            return None
        return int(self.schedule.draw_neurons(self.net.size, clock, 1)[0])

    @property
    def nbytes(self) -> int:
        """The approximate memory that this snapshot retains, in bytes."""
        arrays = [self._activity.s, self._activity.summary, self.past_states, *vars(self).values()]
        return 1500 + sum(
            {id(array): array.nbytes for array in arrays if isinstance(array, np.ndarray)}.values()
        )
