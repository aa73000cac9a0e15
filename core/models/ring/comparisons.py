"""Theory beside measurement, as curves and points to plot."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.jobs import Job
from core.models.ring import dynamics, measurements, theory
from core.models.ring.document import J1_RANGE, MAX_VELOCITY, RingDocument
from core.numbers import format_number
from core.tables import Row, Table

_NO_POINTS = np.zeros((2, 0))
_MAX_PLOTTED_PEAK = 5  # relative to the steady input
_RUNAWAY_TEXT = "Theory: no steady state, as activity grows without bound"


class Comparison(NamedTuple):
    """Arrays of shape (2, count), with x in the first row and y in the second."""

    predicted: Floats = _NO_POINTS
    measured: Floats = _NO_POINTS


class Topic(NamedTuple):
    title: str
    tooltip: str
    x_label: str
    y_label: str
    x_range: tuple[float, float]
    # All that `compare` reads. None if it needs no runs, and is repeated in every frame.
    get_cache_key: Callable[[RingDocument], object] | None
    compare: Callable[[RingDocument], Job[Comparison]]
    get_current_point: Callable[[RingDocument], tuple[float, float] | None]
    describe: Callable[[RingDocument], str]

    def create_table(self, comparison: Comparison) -> Table:
        rows: list[Row] = [
            (source, x, y)
            for source, points in zip(("theory", "measured"), comparison, strict=True)
            for x, y in points.T.tolist()
        ]
        return Table(["source", self.x_label, self.y_label], rows)


def _get_bump(document: RingDocument) -> theory.SteadyState | None:
    state = document.steady_state
    return state if state and state.amplitude else None


def compare_profile(document: RingDocument) -> Job[Comparison]:
    angles = [dynamics.wrap_degrees(360 * i / document.size) for i in range(document.size)]
    measured = np.array([angles, document.rates])[:, np.argsort(angles)]
    yield 1.0
    if not (state := document.steady_state):
        return Comparison(measured=measured)
    x = np.linspace(-180, 180, 121)
    heading = document.heading if document.has_bump else document.cue_angle
    return Comparison(np.array([x, state.compute_rates(np.radians(x - heading))]), measured)


def _predict_peaks(document: RingDocument, j1_values: Sequence[float]) -> Floats:
    """Return J₁ and the peak rate, for those of `j1_values` at which the peak fits the plot."""
    states = [(j1, theory.find_steady_state(document.j0, j1, document.input)) for j1 in j1_values]
    points = [(j1, state.peak) for j1, state in states if state]
    limit = _MAX_PLOTTED_PEAK * max([document.input, *(peak for _, peak in points[:1])])
    return np.reshape([point for point in points if point[1] <= limit], (-1, 2)).T


def compare_peaks(document: RingDocument) -> Job[Comparison]:
    # At the critical J₁ the peak jumps, and depends on the cue.
    j1_values = np.arange(0, J1_RANGE[1] + 0.01, 0.5).tolist()
    j1_values[j1_values.index(theory.CRITICAL_J1)] += 0.1
    x = _predict_peaks(document, j1_values)[0]
    if not len(x):
        return Comparison()
    peaks = yield from measurements.measure_peaks(document, x)
    curve_values = sorted([*np.linspace(*J1_RANGE, 101).tolist(), theory.CRITICAL_J1 + 1e-9])
    measured = np.array([x, peaks])[:, peaks <= dynamics.MAX_RATE]
    return Comparison(_predict_peaks(document, curve_values), measured)


def compare_speeds(document: RingDocument) -> Job[Comparison]:
    if not (bump := _get_bump(document)):
        return Comparison()
    velocities = np.linspace(-MAX_VELOCITY, MAX_VELOCITY, 11).round(9)
    speeds = yield from measurements.measure_turning_speeds(document, bump, velocities)
    measured = np.array([velocities, speeds])[:, np.isfinite(speeds)]
    return Comparison(np.array([velocities, velocities]), measured)


def compare_drift(document: RingDocument) -> Job[Comparison]:
    if not (bump := _get_bump(document)):
        return Comparison()
    # A prime count samples all positions between two neurons.
    starts, x = dynamics.compute_angles(47), np.linspace(-180, 180, 181)
    headings, speeds = yield from measurements.measure_drift(document, bump, starts)
    predicted = theory.predict_drift(bump, document.weights, document.input, np.radians(x))
    measured = np.array([np.degrees(headings), speeds])[:, np.argsort(headings)]
    return Comparison(np.array([x, predicted]), measured)


def _describe_peak(document: RingDocument) -> str:
    if not (state := document.steady_state):
        return _RUNAWAY_TEXT
    return f"Peak {document.peak:.4f}; theory without a cue {state.peak:.4f}"


def _describe_speed(document: RingDocument, predict: Callable[[theory.SteadyState], float]) -> str:
    if not (bump := _get_bump(document)):
        return "Theory: no bump unless J₁ > 2" if document.steady_state else _RUNAWAY_TEXT
    speed, predicted = (format_number(round(v, 4)) for v in (document.speed, predict(bump)))
    return f"Speed {speed}; theory without a cue {predicted}"


def _describe_drift(document: RingDocument) -> str:
    heading, weights = np.radians([document.heading]), document.weights
    return _describe_speed(
        document, lambda bump: theory.predict_drift(bump, weights, document.input, heading).item()
    )


TOPICS = {
    "profile": Topic(
        "Profile",
        "Each neuron's rate, and the steady shape that theory predicts",
        "preferred angle φ (°)",
        "rate r",
        (-180, 180),
        None,
        compare_profile,
        lambda document: None,
        _describe_peak,
    ),
    "peak": Topic(
        "Peak",
        "The final peak rate against J₁, for plain cosine weights",
        "tuned weight J₁",
        "peak",
        J1_RANGE,
        lambda document: (document.size, document.j0, document.input),
        compare_peaks,
        lambda document: (document.j1, document.peak),
        _describe_peak,
    ),
    "speed": Topic(
        "Speed",
        "The bump's mean speed against the velocity input, in radians per time constant",
        "velocity input ω",
        "speed",
        (-MAX_VELOCITY, MAX_VELOCITY),
        lambda document: (document.weights_key, document.input),
        compare_speeds,
        lambda document: (document.velocity, document.speed) if document.has_bump else None,
        lambda document: _describe_speed(document, lambda _: document.velocity),
    ),
    "drift": Topic(
        "Drift",
        "The speed of a bump at each heading. It rests where the curve falls through 0",
        "heading (°)",
        "speed",
        (-180, 180),
        lambda document: (document.weights_key, document.input),
        compare_drift,
        lambda document: (document.heading, document.speed) if document.has_bump else None,
        _describe_drift,
    ),
}


def suggest_topic(document: RingDocument) -> str:
    """Return the key of the topic that the parameters of `document` are about."""
    return "speed" if document.velocity else "drift" if document.is_uneven else "profile"
