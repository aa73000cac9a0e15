"""Batches of runs that measure a ring, for comparison with `theory`."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.arrays import Bools, Floats
from core.jobs import Job, scale_progress
from core.models.ring import dynamics
from core.models.ring.document import RingDocument
from core.models.ring.dynamics import MAX_RATE, STEPS_PER_TIME_CONSTANT
from core.models.ring.theory import SteadyState

CUE_COUNT = 16
MAX_SETTLING_TIME = 2000  # all durations are in time constants
_CUE_TIME, _CUE_STRENGTH = 10, 0.5  # the strength is relative to the steady input
_RELAXATION_TIME = 5  # for the shape of a bump to adapt to the weights
_TURNING_TIME = 60
_SAME_POINT_DEGREES = 1.0


class RestingPoints(NamedTuple):
    """Where the bump ends after each of `CUE_COUNT` evenly spaced cues."""

    headings: tuple[float, ...]  # distinct, in degrees
    cue_counts: tuple[int, ...]  # the cues that end at each heading

    @property
    def unsettled_count(self) -> int:
        """The cues after which no bump came to rest."""
        return CUE_COUNT - sum(self.cue_counts)


def _integrate(
    weights: Floats, rates: Floats, inputs: Floats | float, duration: int
) -> Job[Floats]:
    """Run each row of `rates` for `duration`. A row that diverges is held at 2 × `MAX_RATE`."""
    for time in range(duration):
        for _ in range(STEPS_PER_TIME_CONSTANT):
            derivatives = dynamics.compute_derivatives(weights, rates, inputs)
            rates = dynamics.apply_euler_step(rates, derivatives)
        rates = np.where(rates.max(axis=-1, keepdims=True) > MAX_RATE, 2 * MAX_RATE, rates)
        yield time / duration
    return rates


def _find_settled_rows(weights: Floats, rates: Floats, steady_input: float) -> Bools:
    derivatives = dynamics.compute_derivatives(weights, rates, steady_input)
    is_settled: Bools = np.abs(derivatives).max(axis=1) < dynamics.EQUILIBRIUM_TOLERANCE
    return is_settled


def _run_cues(
    document: RingDocument, weights: Floats, angles: Floats, max_duration: int
) -> Job[Floats]:
    """Apply a cue at each of `angles` to flat activity, remove it, and run until all rows end."""
    cues = dynamics.compute_cue_inputs(document.size, _CUE_STRENGTH * document.input, angles)
    rates = np.full(cues.shape, document.flat_rate)
    cue_job = _integrate(weights, rates, document.input + cues, _CUE_TIME)
    rates = yield from scale_progress(cue_job, 0, 0)
    for time in range(0, max_duration, 10):
        job = _integrate(weights, rates, document.input, 10)
        rates = yield from scale_progress(job, time / max_duration, (time + 10) / max_duration)
        has_diverged = rates.max(axis=1) > MAX_RATE
        if np.all(has_diverged | _find_settled_rows(weights, rates, document.input)):
            break
    return rates


def measure_peaks(document: RingDocument, j1_values: Floats) -> Job[Floats]:
    """Return the final peak rate with plain cosine weights, for each of `j1_values`."""
    size, j0 = document.size, document.j0
    weights = np.array([dynamics.compute_cosine_weights(size, j0, j1) for j1 in j1_values.tolist()])
    rates = yield from _run_cues(document, weights, np.zeros(len(j1_values)), 300)
    peaks: Floats = rates.max(axis=1)
    return peaks


def measure_turning_speeds(
    document: RingDocument, state: SteadyState, velocities: Floats
) -> Job[Floats]:
    """Return the mean speed of a bump that starts at heading 0, for each of `velocities`."""
    weights = np.array([replace(document, velocity=v).weights for v in velocities.tolist()])
    bump = state.compute_rates(dynamics.compute_angles(document.size))
    rates, headings = np.tile(bump, (len(velocities), 1)), []
    duration = _RELAXATION_TIME + _TURNING_TIME
    for time in range(duration):
        job = _integrate(weights, rates, document.input, 1)
        rates = yield from scale_progress(job, time / duration, (time + 1) / duration)
        headings.append(dynamics.compute_headings(rates))
    path = np.unwrap(headings[_RELAXATION_TIME - 1 :], axis=0)
    speeds: Floats = (path[-1] - path[0]) / _TURNING_TIME
    return np.where(rates.max(axis=1) > MAX_RATE, np.nan, speeds)


def measure_drift(
    document: RingDocument, state: SteadyState, start_headings: Floats
) -> Job[tuple[Floats, Floats]]:
    """Release a bump at each of `start_headings`. Return the headings and speeds soon after."""
    offsets = np.subtract.outer(start_headings, dynamics.compute_angles(document.size))
    weights, bumps = document.weights, state.compute_rates(offsets)
    rates = yield from _integrate(weights, bumps, document.input, _RELAXATION_TIME)
    rates = rates[rates.max(axis=1) <= MAX_RATE]
    derivatives = dynamics.compute_derivatives(weights, rates, document.input)
    return dynamics.compute_headings(rates), dynamics.compute_speeds(rates, derivatives)


def find_resting_points(document: RingDocument) -> Job[RestingPoints]:
    weights, angles = document.weights, dynamics.compute_angles(CUE_COUNT)
    rates = yield from _run_cues(document, weights, angles, MAX_SETTLING_TIME)
    has_bump = np.min(np.matvec(weights, rates), axis=1) + document.input <= 0
    is_resting = has_bump & _find_settled_rows(weights, rates, document.input)
    counts: dict[float, int] = {}
    for heading in sorted(map(math.degrees, dynamics.compute_headings(rates[is_resting]))):
        nearby = (
            other
            for other in counts
            if abs(dynamics.wrap_degrees(other - heading)) < _SAME_POINT_DEGREES
        )
        point = next(nearby, heading)
        counts[point] = counts.get(point, 0) + 1
    return RestingPoints(tuple(counts), tuple(counts.values()))
