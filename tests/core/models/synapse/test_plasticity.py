import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.models.synapse.distribution import InputOffset, get_distribution
from core.models.synapse.plasticity import (
    Bcm,
    CovarianceRule,
    Decay,
    Oja,
    PlainHebbRule,
    SpikeTiming,
)
from core.models.synapse.sources import GaussianSource, OneHotSource

RULES = [PlainHebbRule(), Decay(), CovarianceRule(0.2, -0.3, 0.4), Oja(), Bcm()]
RULES += [SpikeTiming(interval) for interval in (-20.0, 0.0, 10.0)]
hundredths = st.integers(-300, 300).map(lambda n: n / 100)


@pytest.mark.parametrize(
    ("rule", "equation", "change"),
    [
        (PlainHebbRule(0.1), "Δw = γ·xⱼ·xᵢ", 0.1 * 2 * 3),
        (Decay(0.1, 0.2), "Δw = γ·xⱼ·xᵢ − λ·w", 0.6 - 0.2 * 5),
        (CovarianceRule(0.1, 0.5, 1), "Δw = γ·(xⱼ − θⱼ)·(xᵢ − θᵢ)", 0.1 * 1.5 * 2),
        (Oja(), "Δw = γ·xᵢ·(xⱼ − xᵢ·w)", 0.002 * 3 * (2 - 15)),
        (Bcm(), "Δw = γ·xⱼ·xᵢ·(xᵢ − θ)", 0.001 * 2 * 3 * (3 - 7)),
    ],
)
def test_weight_change_matches_equation(rule, equation, change):
    assert rule.equation == equation
    assert rule.compute_weight_change(pre=2, post=3, w=5, theta=7) == pytest.approx(change)


@given(st.sampled_from(RULES), hundredths, hundredths, hundredths, hundredths)
def test_substituted_formula_evaluates_to_weight_change(rule, pre, post, w, theta):
    change = rule.compute_weight_change(pre, post, w, theta)
    formula = re.split(" [=≈] ", rule.format_calculation(pre, post, w, theta, change))[0]
    expression = formula.replace("·", "*").replace("−", "-")
    evaluated = eval(expression, {"exp": math.exp})
    assert evaluated == pytest.approx(change)


def test_spike_timing_window_decays_by_e_per_time_constant():
    rule = SpikeTiming()
    assert rule.evaluate_window(16.8) == pytest.approx(rule.strengthening / math.e)
    assert rule.evaluate_window(-33.7) == pytest.approx(-rule.weakening / math.e)
    assert rule.evaluate_window(0) == 0


def test_spike_timing_change_is_zero_when_either_neuron_is_silent():
    assert (
        SpikeTiming().compute_weight_change(1, 0, 0, 0)
        == SpikeTiming().compute_weight_change(0, 1, 0, 0)
        == 0
    )


def test_bcm_threshold_moves_towards_squared_response():
    assert Bcm().compute_next_threshold(theta=1, post=3) == pytest.approx(1 + 8 / 50)


def create_distribution(source):
    return get_distribution(source, InputOffset())


def test_gaussian_source_has_expected_covariance_and_principal_axis():
    distribution = create_distribution(GaussianSource())
    inputs = np.array([distribution.get_input(1, step) for step in range(20_000)])
    assert np.cov(inputs.T) == pytest.approx(np.array([[3, 1], [1, 2]]), abs=0.1)
    assert inputs.mean(axis=0) == pytest.approx(0, abs=0.05)
    assert distribution.get_axis() == pytest.approx([0.851, 0.526], abs=1e-3)


def test_axis_angle_ignores_sign_and_is_none_when_undefined():
    anisotropic = create_distribution(GaussianSource(4, 1, 0))
    assert anisotropic.compute_angle(np.array([-2, 2])) == pytest.approx(45)
    assert anisotropic.compute_angle(np.zeros(2)) is None
    assert create_distribution(GaussianSource(2, 2, 0)).compute_angle(np.array([1, 0])) is None


def test_one_hot_source_activates_one_input_uniformly():
    distribution = create_distribution(OneHotSource(4))
    inputs = np.array([distribution.get_input(1, step) for step in range(8000)])
    assert (inputs.sum(axis=1) == 1).all()
    assert inputs.mean(axis=0) == pytest.approx(0.25, abs=0.02)
