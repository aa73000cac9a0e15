"""The textbook update loop, for couplings that are available as a matrix.

A neuron turns on if its input sum exceeds `band.high` and off if it is below `band.low`. The band
already includes the threshold, the tie rule, clamping and noise.
"""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from core.arrays import Floats, Ints, Spins, to_spins
from core.hopfield.couplings.base import RELATIVE_TOLERANCE, Sums
from core.hopfield.decision import DecisionBand
from core.hopfield.schedule import UpdateSchedule

type LoopFlips = tuple[list[int], list[bool], list[float]]

# The fastest numbers of updates per block of `BatchLoop`.
_BLOCK_LENGTH = 64
_SMALL_NETWORK_BLOCK_LENGTH = 256
_MAX_SMALL_NETWORK_SIZE = 96


def run_update_loop(
    outgoing_rows: Sequence[Floats],
    sums: Floats,
    is_on: list[bool],
    neurons: Ints,
    band: DecisionBand,
) -> LoopFlips:
    """Update `neurons` in order, mutating `sums` and `is_on`. `band` has one entry per update.

    `sums` and `band` are divided by the output when on minus the output when off (2 or 1). The
    division is exact, and a flip then adds or subtracts one unscaled row of weights.

    Return each flip's index in `neurons`, the neuron's new state, and its entry in `sums`.
    """
    flip_indices: list[int] = []
    flip_states: list[bool] = []
    flip_sums: list[float] = []
    v = sums.data  # indexing a memoryview is several times faster than indexing an array
    lows, highs = _list_bounds(band.low, len(neurons)), _list_bounds(band.high, len(neurons))
    for index, i, high in zip(count(), neurons.tolist(), highs):
        if (value := v[i]) > high:
            if is_on[i]:
                continue
            is_on[i] = True
            sums += outgoing_rows[i]
        elif is_on[i] and value < lows[index]:
            is_on[i] = False
            sums -= outgoing_rows[i]
        else:
            continue
        flip_indices.append(index)
        flip_states.append(is_on[i])
        flip_sums.append(value)
    return flip_indices, flip_states, flip_sums


def _list_bounds(bounds: Sums, update_count: int) -> Sequence[float]:
    return bounds.data if bounds.ndim else [float(bounds)] * update_count


def convert_to_spins(is_on: list[bool]) -> Spins:
    """Return a read-only state. For a list, this is several times faster than `to_spins`."""
    return np.frombuffer(bytes(is_on).replace(b"\x00", b"\xff"), np.int8)


def run_until_settled(
    outgoing_rows: Sequence[Floats],
    sums: Floats,
    is_on: list[bool],
    band: DecisionBand,
    schedule: UpdateSchedule,
    max_sweeps: int,
    sweeps_per_test: int = 1,
) -> Iterator[LoopFlips]:
    """Call `run_update_loop` at T = 0 until no neuron is unstable, and yield each call's flips."""
    size = len(is_on)
    for sweep_index in range(0, max_sweeps, sweeps_per_test):
        count = min(sweeps_per_test, max_sweeps - sweep_index) * size
        neurons = schedule.draw_neurons(size, sweep_index * size, count)
        yield run_update_loop(outgoing_rows, sums, is_on, neurons, band.select_neurons(neurons))
        if band.is_stable(sums, np.frombuffer(bytes(is_on), bool)):
            return


class BatchLoop:
    """The same loop for K states that share one update order, vectorised across the states."""

    def __init__(self, outgoing: Floats, states: Spins, step: int) -> None:
        self._incoming = np.ascontiguousarray(outgoing.T)
        # (N + 1, K), ±1 for either units. The last row is constant, and its weight is a bias.
        self._biased_x = np.ones((len(outgoing) + 1, len(states)))
        self._x = self._biased_x[:-1]
        self._x[...] = states.T
        # For binary outputs s = (x + 1) / 2, the doubled sum is W x + W 1.
        self._gain = 2 / step
        self._offsets = self._incoming.sum(axis=1, keepdims=True) * (self._gain - 1)
        self._max_sum = self._gain * np.abs(self._incoming).sum(axis=1).max()
        self._is_small = len(outgoing) <= _MAX_SMALL_NETWORK_SIZE
        self.block_length = _SMALL_NETWORK_BLOCK_LENGTH if self._is_small else _BLOCK_LENGTH

    @property
    def states(self) -> Spins:
        return self._x.T.astype(np.int8)

    def update_block(self, neurons: Ints, band: DecisionBand) -> None:
        """Update `neurons` in order; they may repeat. `band` has one entry per update."""
        band = DecisionBand(band.low * self._gain, band.high * self._gain)
        if self._is_small:
            self._update_all_rows(neurons, band)
        else:
            self._update_member_rows(neurons, band)

    def _update_all_rows(self, neurons: Ints, band: DecisionBand) -> None:
        x, x_rows, initial_x = self._biased_x, list(self._x), self._x.copy()
        weights = np.hstack([self._incoming[neurons], self._offsets[neurons] - band.high[:, None]])
        margins, ones = np.empty((len(neurons), x.shape[1])), x[-1]
        for i, row, v in zip(neurons.tolist(), weights, margins, strict=True):
            np.copysign(ones, row.dot(x, v), x_rows[i])  # xᵢ = sign(vᵢ)
        if self._may_contain_tie(margins, band):
            self._x[...] = initial_x
            _apply_decision_rule(self._incoming, self._x, self._offsets, neurons, band)

    def _update_member_rows(self, neurons: Ints, band: DecisionBand) -> None:
        """The input from neurons outside the block is constant, so one matrix product gives it."""
        members, positions = np.unique(neurons, return_inverse=True)
        incoming, x = self._incoming[members], self._x[members]
        self._x[members] = 0
        outside_sums = incoming @ self._x + self._offsets[members]
        weights, initial_x = incoming.take(members, axis=1), x.copy()
        weight_rows, x_rows, ones = list(weights), list(x), self._biased_x[-1]
        margins = outside_sums.take(positions, axis=0) - band.high[:, None]
        for i, v in zip(positions.tolist(), margins, strict=True):
            v += weight_rows[i].dot(x)
            np.copysign(ones, v, x_rows[i])
        if self._may_contain_tie(margins, band):
            x = initial_x
            _apply_decision_rule(weights, x, outside_sums, positions, band)
        self._x[members] = x

    def _may_contain_tie(self, margins: Floats, band: DecisionBand) -> bool:
        """The sign of a margin is the whole decision except at a tie, which noise makes rare."""
        tolerance = (band.high - band.low).max() + RELATIVE_TOLERANCE * self._max_sum
        return bool(np.abs(margins, out=margins).min() <= tolerance)


def _apply_decision_rule(
    weights: Floats, x: Floats, outside_sums: Floats, positions: Ints, band: DecisionBand
) -> None:
    """Update the rows of `x` at `positions` in place; their sums are W x + `outside_sums`."""
    for i, low, high in zip(positions, *band, strict=True):
        sums = weights[i].dot(x) + outside_sums[i]
        x[i] = to_spins(DecisionBand(low, high).decide_outputs(sums, x[i] > 0))
