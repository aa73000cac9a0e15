"""Mutable neuron outputs: block updates, the fixed-point test and the energy change per flip."""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints, Spins, is_on
from core.hopfield.couplings.base import Outputs, Sums, select_values
from core.hopfield.network import Network
from core.hopfield.schedule import split_at_repeats
from core.hopfield.update_loop import convert_to_spins, run_update_loop

_INT8 = np.dtype(np.int8)
_STEP_ARRAYS = {step: np.array(step, np.float64) for step in (1, 2)}  # faster than Python numbers
_OUTPUT_CHANGES = {step: np.array([-step, step], np.int8) for step in (1, 2)}  # by the new state
_MAX_LAZY_SUMMARY_SIZE = 200
_SUMMARY_REFRESH_INTERVAL = 500  # in blocks; keeps rounding error well within the tolerance


class BlockFlips(NamedTuple):
    """The result of one block of updates."""

    neurons: Ints
    change: Outputs  # of each neuron's output; 0 if unchanged
    sums: Sums  # each neuron's input sum at the time of its update


class NetworkActivity:
    """One state (N,), or a batch (K, N) with a common update order, mutated in place.

    A `shift` argument is added to the neurons' thresholds, in the scale of the couplings.
    """

    __slots__ = (
        "_flip_block_count",
        "_shares_outputs",
        "_summary",
        "_sums",
        "_unstable_slice_index",
        "net",
        "s",
    )

    def __init__(self, net: Network, s: Outputs, summary: Sums | None = None) -> None:
        self.net, self.s = net, s
        self._summary = summary
        self._sums: Sums | None = None  # of all neurons, if the update loop ran last
        self._flip_block_count, self._unstable_slice_index = 0.0, 0
        self._shares_outputs = False

    @property
    def summary(self) -> Sums:
        if self._summary is None:
            couplings, sums = self.net.couplings, self._sums
            self._summary = (
                couplings.compute_summary(self.s)
                if sums is None
                else couplings.convert_sums_to_summary(sums, self.s)
            )
        return self._summary

    @summary.setter
    def summary(self, summary: Sums) -> None:
        self._summary, self._sums = summary, None

    @staticmethod
    def from_states(net: Network, states: Spins) -> NetworkActivity:
        return NetworkActivity(net, net.encode_outputs(states).copy())

    def copy(self) -> NetworkActivity:
        """Return a copy-on-write clone. Only the clone may be updated afterwards."""
        # A large network's summary is computed now, once for all clones.
        summary = self._summary if self.net.size <= _MAX_LAZY_SUMMARY_SIZE else self.summary
        clone = NetworkActivity(self.net, self.s, summary)
        clone._sums = self._sums
        clone._flip_block_count = self._flip_block_count
        clone._unstable_slice_index = self._unstable_slice_index
        clone._shares_outputs = True
        return clone

    def retain_rows(self, row_mask: Bools) -> None:
        """Remove the states of the batch for which `row_mask` is false."""
        self.summary, self.s = self.summary[row_mask], self.s[row_mask]

    @property
    def states(self) -> Spins:
        return self.s if self.net.units == "bipolar" else self.s + self.s - np.int8(1)

    def compute_scaled_energy(self) -> Floats:
        return self.net.compute_scaled_energy(self.summary, self.s)

    def update_block(self, neurons: Ints, shift: Floats | None) -> BlockFlips | None:
        """Update the distinct `neurons` in order, exactly, in a few array operations.

        Fixed-point iteration: guess that no neuron flips, compute each neuron's input at the time
        of its update, and use the resulting decisions as the next guess until they are unchanged.
        Each iteration corrects the first wrong neuron, since all earlier ones are correct, so the
        loop terminates with the same result as the sequential loop.
        """
        net = self.net
        band = net.decision_band.select_neurons(neurons, shift)
        block = net.couplings.create_block(self.summary, self.s, neurons)
        outputs = self.s.take(neurons, axis=-1)
        on_before = guess = is_on(outputs)
        change: Outputs | None = None
        while (on := band.decide_outputs(block.sums, on_before)).tobytes() != guess.tobytes():
            correction = _compute_output_change(net, guess, on)
            block.propagate_change(correction)
            guess, change = on, correction if change is None else change + correction
        if change is None:
            return None
        if self._shares_outputs:
            self.s, self._shares_outputs = self.s.copy(), False
        self.s.T[neurons] = (outputs + change).T
        needs_refresh = self._count_summary_updates(1)
        self.summary = (
            net.couplings.compute_summary(self.s)
            if needs_refresh
            else block.compute_updated_summary(change)
        )
        return BlockFlips(neurons, change, block.sums)

    def update_in_order(
        self, neurons: Ints, shift: Floats | None
    ) -> tuple[Ints, BlockFlips] | None:
        """Update `neurons` of a single state with the update loop; they may repeat.

        Return the indices in `neurons` of the updates that flipped, and those flips.
        """
        net, couplings, step = self.net, self.net.couplings, self.net.output_step
        if self._sums is None and self._summary is None:
            assert couplings.outgoing_weights is not None
            self._sums = self.s.astype(np.float64).dot(couplings.outgoing_weights)
        initial_sums = (
            couplings.compute_all_sums(self.summary, self.s) if self._sums is None else self._sums
        )
        step_array = _STEP_ARRAYS[step]
        sums: Floats = np.divide(initial_sums, step_array)
        on_flags = is_on(self.s).tolist()
        band = net.loop_band.select_neurons(neurons, None if shift is None else shift / step_array)
        flip_indices, flip_states, flip_sums = run_update_loop(
            couplings.outgoing_rows, sums, on_flags, neurons, band
        )
        if not flip_indices:
            return None
        self.s, self._shares_outputs = net.encode_outputs(convert_to_spins(on_flags)).copy(), False
        # In a large network a sum is small relative to its terms, and so is its rounding error.
        needs_refresh = self._count_summary_updates(len(flip_sums) / max(1, net.size / 64))
        self._summary, self._sums = None, None if needs_refresh else sums * step_array
        indices = np.fromiter(flip_indices, np.int64)
        changes = _OUTPUT_CHANGES[step].take(np.frombuffer(bytes(flip_states), _INT8))
        sums_at_flips = np.fromiter(flip_sums, np.float64) * step_array
        return indices, BlockFlips(neurons[indices], changes, sums_at_flips)

    def _count_summary_updates(self, count: float) -> bool:
        """Count incremental updates of the summary. Return whether to recompute it now."""
        self._flip_block_count += count
        if self.net.couplings.is_exact or self._flip_block_count < _SUMMARY_REFRESH_INTERVAL:
            return False
        self._flip_block_count = 0
        return True

    def update_synchronously(self, shift: Floats | None) -> bool:
        """Update all neurons at once. Return whether any output changed."""
        net, on_before = self.net, self.s > 0
        sums = net.couplings.compute_all_sums(self.summary, self.s)
        change = _compute_output_change(
            net,
            on_before,
            net.decision_band.select_neurons(slice(None), shift).decide_outputs(sums, on_before),
        )
        self.s = self.s + change
        self.summary = net.couplings.compute_summary(self.s)
        return bool(np.count_nonzero(change))

    def find_unstable_neurons(self, neuron_slice: slice, shift: Floats | None = None) -> Bools:
        """Return a mask of the neurons in `neuron_slice` that would flip at T = 0."""
        band = self.net.decision_band.select_neurons(neuron_slice, shift)
        return band.find_unstable_neurons(*self._compute_decision_inputs(neuron_slice))

    def _compute_decision_inputs(self, neuron_slice: slice) -> tuple[Sums, Bools]:
        if self._sums is None:
            sums = self.net.couplings.compute_sums(self.summary, self.s, neuron_slice)
        else:
            sums = self._sums[neuron_slice]
        return sums, is_on(self.s[..., neuron_slice])

    def is_fixed_point(self) -> bool:
        """Return whether no neuron would flip. Starts at the slice that was last unstable."""
        neuron_slices = self.net.couplings.neuron_slices
        for _ in neuron_slices:
            neuron_slice = neuron_slices[self._unstable_slice_index]
            band = self.net.decision_band.select_neurons(neuron_slice)
            if not band.is_stable(*self._compute_decision_inputs(neuron_slice)):
                return False
            self._unstable_slice_index = (self._unstable_slice_index + 1) % len(neuron_slices)
        return True


def _compute_output_change(net: Network, on_before: Bools, on_after: Bools) -> Outputs:
    change = on_after.view(_INT8) - on_before.view(_INT8)
    return change + change if net.units == "bipolar" else change


class EnergyDeltaTracker:
    """Computes the energy change at each flip of one state, in the scale of the couplings.

        ΔE = −Δsᵢ (½ Σⱼ (wᵢⱼ + wⱼᵢ) sⱼ − θᵢ) − ½ wᵢᵢ Δsᵢ²

    With symmetric weights the bracket is vᵢ. Otherwise a summary for Wᵀ is maintained as well.
    """

    def __init__(self, activity: NetworkActivity) -> None:
        self._net, couplings = activity.net, activity.net.couplings
        self._transposed = None if couplings.is_symmetric else couplings.transposed
        if self._transposed:
            self._s = activity.s.copy()
            self._summary = self._transposed.compute_summary(self._s)

    def compute_deltas(self, flips: BlockFlips) -> Sums:
        """Return ΔE for each entry of `flips`, whose changes must all be nonzero."""
        neurons, change, sums = flips
        if self._transposed:
            sums = sums.astype(np.float64)
            for block_slice in split_at_repeats(neurons, self._transposed.block_length):
                block = self._transposed.create_block(self._summary, self._s, neurons[block_slice])
                block.propagate_change(change[block_slice])
                sums[block_slice] = (sums[block_slice] + block.sums) / 2
                self._summary = block.compute_updated_summary(change[block_slice])
                self._s[neurons[block_slice]] += change[block_slice]
        if (diagonal := self._net.couplings.diagonal) is not None:
            sums = sums + diagonal[neurons] * change / 2
        v = sums.astype(np.float64)
        if self._net.has_thresholds:
            v -= select_values(self._net.scaled_thresholds, neurons)
        return v * (-change).astype(np.float64)
