"""Closed-form results for a ring of infinitely many neurons with cosine weights."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.models.ring.dynamics import compute_angles

CRITICAL_J1 = 2.0  # above this, flat activity is unstable


class SteadyState(NamedTuple):
    """The rates max(0, `baseline` + `amplitude` cos(φ − heading))."""

    baseline: float
    amplitude: float  # 0 for flat activity

    @property
    def peak(self) -> float:
        return self.baseline + self.amplitude

    def compute_rates(self, offsets: Floats) -> Floats:
        """Return the rates at the angles `offsets` from the heading."""
        return np.maximum(0, self.baseline + self.amplitude * np.cos(offsets))


def compute_half_width(j1: float) -> float:
    """Solve J₁ (c − ½ sin 2c) = 2π for c by bisection. Requires `j1` > `CRITICAL_J1`."""
    low, high = 0.0, math.pi
    for _ in range(52):
        middle = (low + high) / 2
        is_too_wide = j1 * (middle - math.sin(2 * middle) / 2) > 2 * math.pi
        low, high = (low, middle) if is_too_wide else (middle, high)
    return high


@lru_cache(maxsize=16)
def find_steady_state(j0: float, j1: float, steady_input: float) -> SteadyState | None:
    """Return the stable state without a cue, or None if activity grows without bound."""
    if j1 <= CRITICAL_J1:
        return SteadyState(steady_input / (1 - j0), 0) if j0 < 1 else None
    c = compute_half_width(j1)
    divisor = -math.cos(c) - j0 * (math.sin(c) - c * math.cos(c)) / math.pi
    if divisor < 1e-9:
        return None
    return SteadyState(-math.cos(c) * steady_input / divisor, steady_input / divisor)


def predict_drift(
    state: SteadyState, weights: Floats, steady_input: float, headings: Floats
) -> Floats:
    """Return the speed of the bump `state` at each of `headings`, to first order in `weights`.

    It is the projection of dr/dt on ∂r/∂heading, the only direction with no restoring force.
    """
    offsets = -np.subtract.outer(headings, compute_angles(len(weights)))
    rates = state.compute_rates(offsets)
    tangents = state.amplitude * np.sin(offsets) * (rates > 0)
    residuals = rates @ weights.T + steady_input - rates
    speeds: Floats = np.vecdot(tangents, residuals) / np.vecdot(tangents, tangents).clip(1e-12)
    return speeds
