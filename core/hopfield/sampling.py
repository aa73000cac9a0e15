"""The energy and overlaps at evenly spaced clocks, accumulated from the flips of one replay.

Measuring a state costs O(N P), which dominates if the samples are only a few updates apart.
"""

from collections.abc import Iterator
from typing import NamedTuple, override

import numpy as np

from core.arrays import Floats, Ints
from core.hopfield.activity import BlockFlips
from core.hopfield.dynamics import Run
from core.hopfield.stepper import Stepper

_MAX_CHUNK_UPDATES = 16_384
_MAX_CHUNK_CELLS = 2**20  # updates × patterns


class RunSamples(NamedTuple):
    clocks: Ints  # (K,)
    energies: Floats  # (K,)
    overlaps: Floats  # (K, P)


class RecordingStepper(Stepper):
    flip_log: list[tuple[Ints, Ints, Ints]]  # the clock after each flip, its neuron and its sign

    @override
    def _record_flips(self, clock: int, indices: Ints, flips: BlockFlips) -> None:
        super()._record_flips(clock, indices, flips)
        self.flip_log.append((clock + indices + 1, flips.neurons, np.sign(flips.change)))


def can_sample_run(run: Run, stride: int) -> bool:
    """Return whether `sample_run` supports `run` and `stride`."""
    is_small = stride * len(run.net.patterns) <= _MAX_CHUNK_CELLS and stride <= _MAX_CHUNK_UPDATES
    return is_small and run.schedule.update != "synchronous"


def sample_run(run: Run, stride: int, end_clock: int) -> Iterator[RunSamples]:
    """Yield, in chunks, a sample every `stride` updates after `run` and one at the last clock."""
    net = run.net
    stepper = RecordingStepper(net, run.state, run.schedule, run.clock, run.past_states)
    max_length = min(_MAX_CHUNK_UPDATES, _MAX_CHUNK_CELLS // max(1, len(net.patterns)))
    chunk_length = max_length // stride * stride
    while (start_clock := stepper.clock) < end_clock and not stepper.is_settled():
        # Each chunk starts from measured values, so that rounding errors do not accumulate.
        initial_dots = np.rint(net.overlap_calculator(stepper.activity.states) * net.size)
        stepper.start_energy_trace()
        stepper.flip_log = [(np.zeros(0, np.int64),) * 3]
        stepper.advance_steps(min(chunk_length, end_clock - start_clock))
        flip_clocks, neurons, signs = map(np.concatenate, zip(*stepper.flip_log, strict=True))
        dots = np.vstack([initial_dots, 2 * signs[:, None] * net.patterns.T[neurons]]).cumsum(0)
        clocks = np.append(np.arange(start_clock + stride, stepper.clock, stride), stepper.clock)
        flip_counts = flip_clocks.searchsorted(clocks, "right")
        energies = stepper.compute_energy_trace()
        yield RunSamples(clocks, energies[flip_counts], dots[flip_counts] / net.size)
