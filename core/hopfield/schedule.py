"""Update schedules: the order in which neurons are updated, and the thermal noise.

Every random draw is a hash of the seed and the clock, so any range of updates can be generated
independently, and one seed gives one trajectory however the updates are split.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints
from core.hopfield.couplings.base import split_range
from core.limits import MAX_MAGNITUDE
from core.parameters import declare_choice, declare_number

UpdateOrder = Literal["shuffled", "random", "sequential", "synchronous"]
UPDATE_ORDERS = {
    "shuffled": "Shuffled sweeps",
    "random": "Random picks",
    "sequential": "In sequence",
    "synchronous": "All at once",
}

MAX_SORTED_SHUFFLE_SIZE = 16_384  # up to this size, a sweep is shuffled by sorting hashes
_DRAW_BATCH_SIZE = 32_768
_ORDER_STREAM, _NOISE_STREAM = 1, 2  # independent streams of one seed


class UpdateBlock(NamedTuple):
    """Consecutive updates of distinct neurons, or a synchronous update if `neurons` is None."""

    clock: int
    neurons: Ints | None
    noise: Floats | None


class Cooling(Struct, frozen=True, forbid_unknown_fields=True):
    """A geometric change of temperature over `sweeps` sweeps from `start_sweep`, then T = 0.

    The first of those sweeps is at the schedule's `temperature`, and the last (if `sweeps` > 1) is
    at `end_temperature`. Both temperatures must be positive.
    """

    end_temperature: float
    sweeps: int
    start_sweep: int = 0

    @property
    def end_sweep(self) -> int:
        return self.start_sweep + self.sweeps


class UpdateSchedule(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    update: Annotated[
        UpdateOrder, declare_choice("Update order", UPDATE_ORDERS, "Which neuron is updated next")
    ] = "shuffled"
    temperature: Annotated[
        float,
        declare_number(
            "Temperature T", 0, MAX_MAGNITUDE, "Above 0, a neuron may go against its input"
        ),
    ] = 0.0
    seed: Annotated[
        int, declare_number("Seed", 0, 2**63 - 1, "The same seed gives the same run")
    ] = 0
    cooling: Cooling | None = None
    order: tuple[int, ...] = ()  # the permutation of a sequential sweep; empty means by index

    @cached_property
    def _order_array(self) -> Ints:
        return np.array(self.order, np.int64)

    def is_noisy(self, sweep_index: int) -> bool:
        """Return whether T > 0 in the sweep with the zero-based index `sweep_index`."""
        return self.temperature > 0 and (not self.cooling or sweep_index < self.cooling.end_sweep)

    def compute_temperatures(self, sweep_indices: Ints) -> Floats:
        """Return T in each of the sweeps with the zero-based indices `sweep_indices`."""
        cooling = self.cooling
        if not (cooling and self.temperature):
            return np.full(len(sweep_indices), self.temperature)
        progress = ((sweep_indices - cooling.start_sweep) / max(1, cooling.sweeps - 1)).clip(0, 1)
        temperatures = self.temperature ** (1 - progress) * cooling.end_temperature**progress
        return np.where(sweep_indices < cooling.end_sweep, temperatures, 0.0)

    def get_sweep_length(self, size: int) -> int:
        """The number of updates in a sweep."""
        return 1 if self.update == "synchronous" else size

    def draw_neurons(self, size: int, clock: int, count: int) -> Ints:
        """Return the neuron of each of the `count` updates from `clock`."""
        offset = clock % size
        if self.update == "sequential":
            positions = np.arange(offset, offset + count) % size
            return self._order_array[positions] if self.order else positions
        if self.update == "random":
            return (_compute_hashes(self.seed, _ORDER_STREAM, clock, count) % np.uint64(size)).view(
                np.int64
            )
        if size <= MAX_SORTED_SHUFFLE_SIZE:
            sweep_count = -(-(offset + count) // size)
            return _draw_sweep_permutation(self.seed, clock - offset, size, sweep_count)[
                offset : offset + count
            ]
        if (remaining := size - offset) < count:
            tail = self.draw_neurons(size, clock + remaining, count - remaining)
            return np.concatenate([self.draw_neurons(size, clock, remaining), tail])
        return _FeistelPermutation(self.seed, clock - offset, size).permute_indices(
            np.arange(offset, offset + count)
        )

    def draw_noise(self, first_index: int, count: int, size: int) -> Floats | None:
        """η = T artanh(u), u uniform in (−1, 1), so that Pr(v > η) = (1 + tanh(v / T)) / 2."""
        if not self.is_noisy(first_index // size):
            return None
        integers = (
            _compute_hashes(self.seed, _NOISE_STREAM, first_index, count).view(np.int64) >> 11
        )
        u = (integers + 0.5) * 2.0**-52
        noise: Floats = 0.5 * np.log((1 + u) / (1 - u))  # twice as fast as `np.arctanh`
        if not self.cooling:
            return noise * self.temperature
        sweep_indices = np.arange(first_index, first_index + count) // size
        temperatures = self.compute_temperatures(
            np.arange(first_index // size, sweep_indices[-1] + 1)
        )
        return noise * temperatures[sweep_indices - first_index // size]

    def iterate_blocks(
        self, size: int, clock: int, count: int, max_length: int
    ) -> Iterator[UpdateBlock]:
        """Yield `count` updates from `clock`, within one sweep, in blocks up to `max_length`."""
        if self.update == "synchronous":
            yield UpdateBlock(clock, None, self.draw_noise(clock * size, size, size))
            return
        for start in range(clock, clock + count, _DRAW_BATCH_SIZE):
            draw_count = min(_DRAW_BATCH_SIZE, clock + count - start)
            neurons = self.draw_neurons(size, start, draw_count)
            noise = self.draw_noise(start, draw_count, size)
            block_slices = (
                split_at_repeats(neurons, max_length)
                if self.update == "random"
                else split_range(draw_count, max_length)
            )
            for block_slice in block_slices:
                yield UpdateBlock(
                    start + block_slice.start,
                    neurons[block_slice],
                    None if noise is None else noise[block_slice],
                )


@lru_cache(maxsize=4)
def _draw_sweep_permutation(seed: int, clock: int, size: int, sweep_count: int) -> Ints:
    """Return the order of `sweep_count` sweeps from `clock`. Cached for partial reads."""
    return (
        _compute_hashes(seed, _ORDER_STREAM, clock, sweep_count * size)
        .reshape(-1, size)
        .argsort()
        .ravel()
    )


def draw_sweep_orders(schedules: Sequence[UpdateSchedule], size: int, sweep_index: int) -> Ints:
    """Return the order of one sweep under each of `schedules`, shaped (schedules, size)."""
    clock = sweep_index * size
    if size > MAX_SORTED_SHUFFLE_SIZE or any(s.update != "shuffled" for s in schedules):
        return np.array([schedule.draw_neurons(size, clock, size) for schedule in schedules])
    offsets = [[_compute_offset(schedule.seed, _ORDER_STREAM, clock)] for schedule in schedules]
    return _mix_bits(_compute_increments(size) + np.array(offsets, np.uint64)).argsort()


def sort_by_sweep_order(schedule: UpdateSchedule, size: int, sweep_index: int, mask: Bools) -> Ints:
    """Return the updates of one sweep whose neurons are in `mask`, as neurons in order."""
    if size <= MAX_SORTED_SHUFFLE_SIZE or schedule.update != "shuffled":
        order = schedule.draw_neurons(size, sweep_index * size, size)
        return order[mask.take(order)]
    permutation = _FeistelPermutation(schedule.seed, sweep_index * size, size)
    neurons = mask.nonzero()[0]
    return np.sort(permutation.invert_indices(neurons) * size + neurons) % size


def split_at_repeats(neurons: Ints, max_length: int) -> Iterator[slice]:
    """Split `neurons` into slices of at most `max_length` that contain no neuron twice."""
    count = len(neurons)
    sorted_neurons, positions = np.divmod(np.sort(neurons * count + np.arange(count)), count)
    next_occurrence = np.full(count, count)
    is_repeat: Bools = sorted_neurons[1:] == sorted_neurons[:-1]
    next_occurrence[positions[:-1][is_repeat]] = positions[1:][is_repeat]
    first_repeat = np.minimum.accumulate(next_occurrence[::-1])[::-1]
    start = 0
    while start < count:
        stop = min(start + max_length, int(first_repeat[start]))
        yield slice(start, stop)
        start = stop


class _FeistelPermutation:
    """A random permutation that can be evaluated at any index without being materialised.

    It is a Feistel network: each half of an index's bits is XORed with a random table lookup of
    the other half. Shuffling a million neurons directly would block the GUI once per sweep.
    """

    _ROUNDS = 4

    def __init__(self, seed: int, clock: int, size: int) -> None:
        bits = (size - 1).bit_length()
        self._size, self._low_bits = size, bits // 2
        width = 1 << (bits - self._low_bits)
        tables = (_compute_hashes(seed, _ORDER_STREAM, clock, self._ROUNDS * width) >> 32).view(
            np.int64
        )
        tables = tables.reshape(self._ROUNDS, width)
        self._low_tables = tables[0::2] & ((1 << self._low_bits) - 1)
        self._high_tables = tables[1::2] & (width - 1)

    def permute_indices(self, indices: Ints) -> Ints:
        high, low = indices >> self._low_bits, indices & ((1 << self._low_bits) - 1)
        for low_table, high_table in zip(self._low_tables, self._high_tables, strict=True):
            low ^= low_table.take(high)
            high ^= high_table.take(low)
        neurons = (high << self._low_bits) | low
        # Cycle walking: permuting out-of-range values again preserves the bijection.
        out_of_range = (neurons >= self._size).nonzero()[0]
        if len(out_of_range):
            neurons[out_of_range] = self.permute_indices(neurons[out_of_range])
        return neurons

    def invert_indices(self, neurons: Ints) -> Ints:
        """Return the indices that `permute_indices` maps to `neurons`."""
        high, low = neurons >> self._low_bits, neurons & ((1 << self._low_bits) - 1)
        for round_index in reversed(range(len(self._low_tables))):
            high ^= self._high_tables[round_index].take(low)
            low ^= self._low_tables[round_index].take(high)
        indices = (high << self._low_bits) | low
        out_of_range = (indices >= self._size).nonzero()[0]
        if len(out_of_range):
            indices[out_of_range] = self.invert_indices(indices[out_of_range])
        return indices


# The constants of the SplitMix64 generator.
_SPLITMIX_INCREMENT = 0x9E3779B97F4A7C15
_MIX_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
_ARRAY_MIX_STEPS = [(np.array(a, np.uint64), np.array(b, np.uint64)) for a, b in _MIX_STEPS]
_UINT64_MASK = 2**64 - 1


@lru_cache(maxsize=2)
def _compute_increments(count: int) -> NDArray[np.uint64]:
    return np.arange(count, dtype=np.uint64) * np.uint64(_SPLITMIX_INCREMENT)


def _compute_hashes(seed: int, stream: int, first_index: int, count: int) -> NDArray[np.uint64]:
    """Return `count` values of `stream` from `first_index`. A stream never repeats a value."""
    offset = _compute_offset(seed, stream, first_index)
    return _mix_bits(_compute_increments(count) + np.array(offset, np.uint64))


def _compute_offset(seed: int, stream: int, first_index: int) -> int:
    origin = (int(seed) + stream * _SPLITMIX_INCREMENT) & _UINT64_MASK
    for shift, factor in _MIX_STEPS:
        origin = ((origin ^ (origin >> shift)) * factor) & _UINT64_MASK
    return (origin + int(first_index)) % 2**62 * _SPLITMIX_INCREMENT & _UINT64_MASK


def _mix_bits(z: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for shifts, factors in _ARRAY_MIX_STEPS:
        z ^= z >> shifts
        z *= factors
    return z
