"""Theoretical predictions for large networks.

The load is α = P/N, the overlap with a memory is m, and β = 1/T.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from core.arrays import Floats

# Keeping only the sign of a Gaussian weight acts as noise of this variance, in RMS weights squared.
CLIPPING_NOISE = math.pi / 2 - 1
_MIN_TEMPERATURE = 0.02  # below it, the phase lines differ from those at T = 0 by under 0.001


def compute_erf(x: Floats) -> Floats:
    # Importing SciPy's erf would block the GUI when an experiment starts.
    return np.array([math.erf(value) for value in x])


def compute_one_step_overlap(cue_overlap: Floats | float, load: Floats | float) -> Floats:
    """m₁ = erf(m₀ / √(2α)): a signal m₀ against Gaussian crosstalk of variance α."""
    return compute_erf(np.atleast_1d(cue_overlap / np.sqrt(2 * load)))


def compute_one_step_error_rate(load: Floats) -> Floats:
    """½ erfc(√(N/2P)), the fraction of a memory's cells that one update flips."""
    return (1 - compute_one_step_overlap(1.0, load)) / 2


def compute_self_connected_error_rate(
    flipped_fraction: float, load: Floats, is_binary: bool
) -> Floats:
    """The one-step error rate with wᵢᵢ = α, which supports a cell's value in the cue."""
    cue_overlap = 1 - 2 * flipped_fraction

    def compute_error_rate(support: Floats) -> Floats:
        if not is_binary:
            return (1 - compute_one_step_overlap(cue_overlap + support, load)) / 2
        # Signal and variance are halved, and only the cells that are on support themselves.
        on_overlap = compute_one_step_overlap(cue_overlap + 2 * support, 2 * load)
        return (2 - on_overlap - compute_one_step_overlap(cue_overlap, 2 * load)) / 4

    intact_errors, flipped_errors = compute_error_rate(load), compute_error_rate(-load)
    return (1 - flipped_fraction) * intact_errors + flipped_fraction * flipped_errors


def compute_sparse_error_rate(load: Floats, activity: float, threshold: float) -> Floats:
    """The one-step error rate of the covariance rule, for a fraction f = `activity` of neurons.

    An active cell gets 1 − f and a silent one −f, against crosstalk of variance α f.
    """
    false_negatives = 1 - compute_one_step_overlap(1 - activity - threshold, load * activity)
    false_positives = 1 - compute_one_step_overlap(activity + threshold, load * activity)
    return (activity * false_negatives + (1 - activity) * false_positives) / 2


def compute_capacity(weight_noise: float = 0.0) -> tuple[float, float]:
    """The largest load at which memories are retrieved at T = 0, and their overlap there."""
    loads, overlaps = _compute_retrieval_branch(weight_noise)
    return float(loads[-1]), float(overlaps[-1])


def compute_retrieval_overlap(load: float, weight_noise: float = 0.0) -> float:
    """The overlap of the retrieval state at T = 0, or 0 where there is none."""
    return float(np.interp(load, *_compute_retrieval_branch(weight_noise), right=0.0))


@lru_cache(maxsize=4)
def _compute_retrieval_branch(weight_noise: float) -> tuple[Floats, Floats]:
    """Loads rising to the capacity, and their overlaps, in the replica-symmetric theory.

    m = erf(y),  C = 2y exp(−y²) / (√π m),  α = (m² / 2y²) / (1/(1 − C)² + d)

    d is the variance of any noise in the weights, in RMS weights squared. With d = 0 this is
    α = (erf(y)/y − 2 exp(−y²)/√π)² / 2, of Amit, Gutfreund and Sompolinsky.
    """
    m, signal, crosstalk = _compute_zero_temperature_solutions()
    loads = signal / (crosstalk + weight_noise)
    stable = slice(int(loads.argmax()) + 1)
    return loads[stable], m[stable]


@cache
def _compute_zero_temperature_solutions() -> tuple[Floats, Floats, Floats]:
    """For many y: m, m² / 2y² and 1/(1 − C)²."""
    y = np.linspace(5, 0.05, 10_000)
    m = compute_erf(y)
    response = 2 * y * np.exp(-(y**2)) / (math.sqrt(math.pi) * m)
    return m, m**2 / (2 * y**2), 1 / (1 - response) ** 2


def compute_memory_overlap(temperature: float) -> float:
    """The largest solution of m = tanh(m/T)."""
    beta = 1 / max(temperature, 1e-9)
    return _find_root(lambda m: math.tanh(beta * m) - m)


def compute_mixture_overlap(temperature: float) -> float:
    """The overlap of sign(a + b + c) with each of the three: m = (tanh 3βm + tanh βm) / 4."""
    beta = 1 / max(temperature, 1e-9)
    return _find_root(lambda m: (math.tanh(3 * beta * m) + math.tanh(beta * m)) / 4 - m)


def compute_mixture_critical_temperature() -> float:
    """The T at which that mixture turns unstable: 1 − tanh²(βm) = T."""
    return _find_root(lambda t: t - 1 + math.tanh(compute_mixture_overlap(t) / t) ** 2, high=0.8)


def _find_root(function: Callable[[float], float], high: float = 1.0) -> float:
    """Find where `function` stops being positive, by bisection from 0 to `high`."""
    low = 0.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) > 0 else (low, middle)
    return low


def compute_glass_temperature(load: Floats) -> Floats:
    """T = 1 + √α, the transition temperature of the spin-glass phase."""
    return 1 + np.sqrt(load)


@cache
def compute_critical_load(temperature: float) -> float:
    """The largest load with a retrieval state at this T, in the replica-symmetric theory."""
    if temperature >= 1:
        return 0.0
    if temperature < _MIN_TEMPERATURE:
        return compute_capacity()[0]
    return float(_solve_replica_branch(temperature, (0.4, 0.7), 1.0).loads.max())


@cache
def compute_global_minimum_load(temperature: float) -> float:
    """The load above which the spin-glass state has a lower free energy than a memory."""
    if temperature >= 1:
        return 0.0
    temperature = max(temperature, _MIN_TEMPERATURE)
    retrieval = _solve_replica_branch(temperature, (0.15, 0.45), 1.0)
    glass = _solve_replica_branch(temperature, (0.85, 1.3), 0.0)
    gaps = retrieval.free_energies - np.interp(retrieval.loads, *glass)
    return float(np.interp(0, gaps, retrieval.loads))


class _ReplicaBranch(NamedTuple):
    loads: Floats
    free_energies: Floats  # per neuron


def _solve_replica_branch(
    temperature: float, sigma_range: tuple[float, float], initial_overlap: float
) -> _ReplicaBranch:
    """Solve the replica-symmetric equations for values of σ / √(1 − T) within `sigma_range`.

    m = ⟨tanh β(m + σz)⟩,  q = ⟨tanh² β(m + σz)⟩,  C = β(1 − q),  σ² = α q / (1 − C)²,  z Gaussian
    f = (m² + α + α (T ln(1 − C) − q / (1 − C)) + σ² C) / 2 − T ⟨ln 2 cosh β(m + σz)⟩

    Each σ gives one solution and its α. `initial_overlap` 1 selects retrieval, 0 the spin glass.
    """
    beta = 1 / temperature
    z = np.linspace(-5, 5, max(41, round(12 * beta)))  # the grid must resolve tanh βσz
    gaussian_weights = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    sigma = np.linspace(*sigma_range, 31) * math.sqrt(1 - temperature)
    m = np.full_like(sigma, initial_overlap)
    for _ in range(12):  # Newton's method, from above
        fields = beta * (m[:, None] + np.outer(sigma, z))
        activity = np.tanh(fields)
        q = activity**2 @ gaussian_weights
        response = beta * (1 - q)
        residuals = m - activity @ gaussian_weights
        if np.abs(residuals).max() < 1e-9:
            break
        m -= residuals / (1 - response)
    loads = sigma**2 * (1 - response) ** 2 / q
    crosstalk_term = 1 + temperature * np.log(np.abs(1 - response)) - q / (1 - response)
    free_energies = (m**2 + loads * crosstalk_term + sigma**2 * response) / 2 - temperature * (
        (np.abs(fields) + np.log(2 / (1 + np.abs(activity)))) @ gaussian_weights
    )
    is_physical = response < 1
    return _ReplicaBranch(loads[is_physical], free_energies[is_physical])
