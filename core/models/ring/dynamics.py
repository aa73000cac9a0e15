"""The equations of the ring. Time is in time constants, and angles are in radians.

    dr/dt = −r + max(0, W r + I)
    wᵢⱼ = (J₀ + J₁ cos(φᵢ − φⱼ) + ω J₁ sin(φᵢ − φⱼ) + σ zᵢⱼ) / N

`rates` may be a stack of states, and `weights` a matching stack of matrices.
"""

import numpy as np

from core.arrays import Floats
from core.random_stream import RandomStream

TIME_STEP = 0.05
STEPS_PER_TIME_CONSTANT = 20
EQUILIBRIUM_TOLERANCE = 1e-6  # upper bound on |dr/dt|
MAX_RATE = 1000.0  # a run stops once a rate exceeds this
_MIN_RATE = 1e-100  # a silenced neuron would decay into subnormal floats, which are slow


def compute_angles(size: int) -> Floats:
    return 2 * np.pi * np.arange(size) / size


def _compute_angle_differences(size: int) -> Floats:
    angles = compute_angles(size)
    return np.subtract.outer(angles, angles)


def compute_cosine_weights(size: int, j0: float, j1: float) -> Floats:
    # Rounding makes a weight such as −2 + 4 cos 60° exactly 0.
    return np.round(j0 + j1 * np.cos(_compute_angle_differences(size)), 13) / size


def compute_turning_weights(size: int, j1: float, velocity: float) -> Floats:
    return velocity * j1 * np.round(np.sin(_compute_angle_differences(size)), 13) / size


def draw_noise_weights(size: int, noise: float, seed: int) -> Floats:
    """Return a symmetric Gaussian matrix with standard deviation `noise` / `size`."""
    normals = RandomStream(seed).draw_normal((size, size))
    symmetric = np.triu(normals) + np.triu(normals, 1).T
    return noise * symmetric / size


def fit_cosine_weights(weights: Floats) -> tuple[float, float]:
    """Return the J₀ and J₁ whose cosine weights are nearest to `weights`, by least squares."""
    size = len(weights)
    cosines = np.cos(_compute_angle_differences(size))
    return float(weights.sum()) / size, 2 * float(np.vdot(weights, cosines)) / size


def compute_cue_inputs(size: int, strength: float, angles: Floats | float) -> Floats:
    """Return ε cos(φ − φ₀), with one row for each φ₀ in `angles`."""
    offsets = np.subtract.outer(angles, compute_angles(size))
    inputs: Floats = strength * np.cos(offsets)
    return inputs


def compute_derivatives(weights: Floats, rates: Floats, inputs: Floats | float) -> Floats:
    fields: Floats = np.matvec(weights, rates) + inputs
    return np.maximum(fields, 0) - rates


def apply_euler_step(rates: Floats, derivatives: Floats) -> Floats:
    rates = rates + TIME_STEP * derivatives
    rates[rates < _MIN_RATE] = 0
    return rates


def compute_energy(weights: Floats, rates: Floats, inputs: Floats) -> float:
    return float(rates @ (rates - weights @ rates) / 2 - inputs @ rates)


def _compute_population_vectors(rates: Floats) -> np.ndarray:
    directions = np.exp(1j * compute_angles(rates.shape[-1]))
    return np.asarray(rates @ directions)


def compute_headings(rates: Floats) -> Floats:
    """Return arg Σ r exp(iφ) in (−π, π]; 0 for flat activity."""
    vectors = np.round(_compute_population_vectors(rates), 11) + 0j  # adding 0 removes −0
    return np.asarray(np.angle(vectors))


def compute_speeds(rates: Floats, derivatives: Floats) -> Floats:
    """Return the time derivative of the heading; 0 for flat activity."""
    vectors, changes = _compute_population_vectors(rates), _compute_population_vectors(derivatives)
    divisors = np.where(np.abs(vectors) < 1e-9, np.inf, vectors)
    return np.asarray(np.imag(changes / divisors))


def wrap_degrees(angle: float) -> float:
    """Return the equivalent of `angle` in (−180, 180]."""
    return 180 - (180 - angle) % 360
