"""Classical conditioning. Cues and an air puff feed a summing unit that drives a blink.

    y(t) = [reflex · puff(t) + Σ wₖ eₖ(t) > threshold]

where eₖ is the trace of cue k. The weights change once, after each trial. Without time, a trial
is a single bin in which the trace of a cue is simply 1.
"""

import math
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.arrays import Bools, Floats
from core.parameters import declare_number

ConditioningRule = Literal["hebb", "rescorla-wagner"]
CueWeights = tuple[float, float]

BIN_MS = 10
PULSE_MS = 50  # the duration of a cue or a puff
TRIAL_START_MS, TRIAL_END_MS = -300, 1100  # relative to the cue's onset
MIN_PUFF_ONSET_MS, MAX_PUFF_ONSET_MS = -250, 1000
# Prevents rounding error from causing a blink when the input equals the threshold exactly.
TIE_TOLERANCE = 1e-9


class ConditioningTrial(Struct, frozen=True, forbid_unknown_fields=True):
    """Which stimuli are given."""

    first: bool = False
    second: bool = False
    puff: bool = False

    @property
    def cues(self) -> tuple[bool, bool]:
        return self.first, self.second


PAIRED_TRIAL = ConditioningTrial(first=True, puff=True)


class StimulusTiming(Struct, frozen=True, forbid_unknown_fields=True):
    interval: Annotated[
        int,
        declare_number(
            "Interval (ms)", MIN_PUFF_ONSET_MS, MAX_PUFF_ONSET_MS, "From the cue to the puff"
        ),
    ] = 250
    gamma: Annotated[
        float, declare_number("Learning rate γ", 0, 0.2, "How far each 10 ms bin moves the weight")
    ] = 0.01
    delay: Annotated[
        int, declare_number("Trace delay (ms)", 0, 400, "From the cue to the start of its trace")
    ] = 100
    rise: Annotated[
        int, declare_number("Trace rise (ms)", 10, 400, "From the start of the trace to its peak")
    ] = 150
    ceiling: Annotated[
        float, declare_number("Largest weight", 0.1, 10, "Hebb's rule takes no weight above this")
    ] = 1.0

    def compute_trace(self, times: Floats) -> Floats:
        """e = s exp(1 − s), with s = max(0, t − delay) / rise. Its peak is 1."""
        s = np.maximum(0, times - self.delay) / self.rise
        trace: Floats = s * np.exp(1 - s)
        return trace


class StimulusBins(NamedTuple):
    """The time course of each stimulus, in a trial that presents it."""

    times: Floats  # midpoints, in ms
    cue: Bools
    trace: Floats
    puff: Bools
    puff_eligibility: float  # Σ e(t) over the bins of the puff


@lru_cache(maxsize=4)
def _compute_bins(timing: StimulusTiming | None) -> StimulusBins:
    if timing is None:
        return StimulusBins(np.zeros(1), np.ones(1, bool), np.ones(1), np.ones(1, bool), 1.0)
    times = np.arange(TRIAL_START_MS + BIN_MS / 2, TRIAL_END_MS, BIN_MS)
    trace, puff = timing.compute_trace(times), _create_pulse(times, timing.interval)
    return StimulusBins(times, _create_pulse(times, 0), trace, puff, float(trace[puff].sum()))


def _create_pulse(times: Floats, onset_ms: float) -> Bools:
    return (onset_ms <= times) & (times < onset_ms + PULSE_MS)


class Conditioning(NamedTuple):
    rule: ConditioningRule = "hebb"
    gamma: float = 0.125
    threshold: float = 0.5
    reflex: float = 1.0  # the fixed weight of the puff
    timing: StimulusTiming | None = None  # if set, its gamma overrides the one above

    @property
    def bins(self) -> StimulusBins:
        return _compute_bins(self.timing)

    @property
    def learning_rate(self) -> float:
        return self.timing.gamma if self.timing else self.gamma

    @property
    def max_weight(self) -> float:
        return self.timing.ceiling if self.timing and self.rule == "hebb" else math.inf

    # One trial

    def compute_input(self, weights: CueWeights, trial: ConditioningTrial) -> Floats:
        """The summed input v in each bin."""
        bins = self.bins
        reflex_response = self.reflex * trial.puff * bins.puff
        learned_response = compute_prediction(weights, trial) * bins.trace
        return np.asarray(reflex_response + learned_response)

    def compute_blink(self, weights: CueWeights, trial: ConditioningTrial) -> Bools:
        return self.compute_input(weights, trial) > self.threshold + TIE_TOLERANCE

    def compute_learning_mask(self, weights: CueWeights, trial: ConditioningTrial) -> Bools:
        """The learning bins: the blink for Hebb, the puff's interval for Rescorla-Wagner."""
        return self.compute_blink(weights, trial) if self.rule == "hebb" else self.bins.puff

    def compute_eligibility(self, weights: CueWeights, trial: ConditioningTrial) -> float:
        """Σ e(t) over the bins of `compute_learning_mask`."""
        if self.rule == "hebb":
            return float(self.bins.trace[self.compute_blink(weights, trial)].sum())
        return self.bins.puff_eligibility

    def compute_weight_change(self, weights: CueWeights, trial: ConditioningTrial) -> float:
        """Δw of each cue that is given.

        Hebb:            γ Σ e y
        Rescorla-Wagner: γ Σ e · (reflex · puff − the sum of the weights of the cues given)
        """
        step = self.learning_rate * self.compute_eligibility(weights, trial)
        if self.rule == "hebb":
            return step
        return step * (self.reflex * trial.puff - compute_prediction(weights, trial))

    def apply_trial(self, weights: CueWeights, trial: ConditioningTrial) -> CueWeights:
        change = self.compute_weight_change(weights, trial)
        max_weight = self.max_weight
        (first, second) = weights
        return (
            min(max_weight, first + change) if trial.first else first,
            min(max_weight, second + change) if trial.second else second,
        )

    # Many trials

    @property
    def threshold_weight(self) -> float:
        """The weight above which a cue alone gives a blink."""
        return (self.threshold + TIE_TOLERANCE) / float(self.bins.trace.max())

    @property
    def first_gain(self) -> float:
        """The weight after one pairing, from zero."""
        return self.apply_trial((0.0, 0.0), PAIRED_TRIAL)[0]

    def count_required_pairings(self) -> int | None:
        """Return the pairings, from w = 0, until the cue alone gives a blink; None if never."""
        gain, threshold_weight = self.first_gain, self.threshold_weight
        if gain < TIE_TOLERANCE or threshold_weight >= (
            self.max_weight if self.rule == "hebb" else self.reflex
        ):
            return None
        # Until the cue blinks, every gain is the same.
        if self.rule == "hebb" or gain > threshold_weight:
            return math.floor(threshold_weight / gain) + 1
        # Each pairing closes the same fraction of the gap to `reflex`.
        return (
            math.floor(
                math.log1p(-threshold_weight / self.reflex) / math.log1p(-gain / self.reflex)
            )
            + 1
        )


def compute_prediction(weights: CueWeights, trial: ConditioningTrial) -> float:
    """The sum of the weights of the cues that are given."""
    return weights[0] * trial.first + weights[1] * trial.second


def compute_gain_by_interval(
    conditioning: Conditioning, timing: StimulusTiming
) -> tuple[Floats, Floats]:
    """Return every interval in ms, and the weight after one pairing at that interval."""
    return _compute_gains(conditioning._replace(timing=None), replace(timing, interval=0))


@lru_cache(maxsize=1)  # dragging the puff changes only the interval, which the cache key omits
def _compute_gains(conditioning: Conditioning, timing: StimulusTiming) -> tuple[Floats, Floats]:
    intervals = range(MIN_PUFF_ONSET_MS, MAX_PUFF_ONSET_MS + 1, BIN_MS)
    variants = (
        conditioning._replace(timing=replace(timing, interval=interval_ms))
        for interval_ms in intervals
    )
    return np.array(intervals, dtype=float), np.array([variant.first_gain for variant in variants])
