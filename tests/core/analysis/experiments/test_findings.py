"""The experiments reproduce published values and agree with their theoretical curves."""

import numpy as np
import pytest
from pytest import approx

from core.analysis.experiments.capacity import CapacityExperiment
from core.analysis.experiments.damage import AsymmetryExperiment, DamageExperiment
from core.analysis.experiments.forgetting import ForgettingExperiment
from core.analysis.experiments.noise import NoiseExperiment
from core.analysis.experiments.results import ExperimentResults
from core.analysis.experiments.sequences import SequenceExperiment
from core.analysis.experiments.sparse import SparseExperiment
from core.analysis.experiments.spurious import SpuriousStatesExperiment
from core.analysis.experiments.thermal import (
    AnnealingExperiment,
    PhaseDiagramExperiment,
    TemperatureExperiment,
)
from core.jobs import run_job


def run_experiment(experiment):
    results = ExperimentResults(experiment)
    run_job(results.run_experiment())
    return results


def get_column_values(results, column, series=None):
    return [
        point.get_value(column)
        for point in results.points
        if series in (None, point.condition.series)
    ]


def get_measured_and_predicted(results, title, label):
    """Return the measured values of the line `label`, and its curve's values at the same x."""
    chart = next(chart for chart in results.charts if chart.title == title)
    line = next(line for line in chart.lines if line.label == label)
    curve = next(
        curve for curve in reversed(chart.theory_curves) if curve.line_label in ("", label)
    )
    predicted = np.interp(
        get_column_values(results, chart.x.column, line.series), curve.x, curve.y, right=np.nan
    )
    return np.array(get_column_values(results, line.metric, line.series)), predicted


def test_capacity_curves_cross_near_critical_load():
    results = run_experiment(CapacityExperiment("500, 1000", "0.12, 0.14 … 0.2", networks=10))
    small = get_column_values(results, "recalled", "N = 500")
    large = get_column_values(results, "recalled", "N = 1,000")
    assert small == approx([0.97, 0.91, 0.70, 0.39, 0.17], abs=0.12)
    assert large == approx([0.99, 0.92, 0.62, 0.24, 0.05], abs=0.12)
    assert large[0] >= small[0] and large[-1] < small[-1]


def test_one_step_error_rate_matches_published_values():
    first, second = get_column_values(
        run_experiment(CapacityExperiment("1000", "0.138, 0.185", networks=3)), "step_errors"
    )
    assert first == approx(0.0036, abs=0.0009)
    assert second == approx(0.010, abs=0.0015)


def test_capacity_reproduces_hopfield_1982():
    results = run_experiment(CapacityExperiment("100", "0.1", units="both", networks=200))
    assert get_column_values(results, "exact") == approx([0.60, 0.97], abs=0.06)
    measured, predicted = get_measured_and_predicted(results, "One step", "N = 100, 0/1 units")
    assert measured == approx(0.0091, abs=0.0015)
    assert measured == approx(predicted, rel=0.3)


@pytest.mark.parametrize(
    ("rule", "load"),
    [("projection", 0.4), ("storkey", 0.3), ("perceptron", 1), ("dense", 2), ("exponential", 10)],
)
def test_other_rules_recall_above_hebb_capacity(rule, load):
    assert (
        get_column_values(
            run_experiment(CapacityExperiment("100", str(load), rule=rule, networks=2)), "recalled"
        )[0]
        > 0.9
    )


def test_basins_shrink_with_load_and_first_step_matches_theory():
    results = run_experiment(
        NoiseExperiment(flipped="0.1, 0.35, 0.5", loads="0.02, 0.12", networks=3)
    )
    assert get_column_values(results, "recalled", "Load 0.02") == approx([1, 1, 0], abs=0.1)
    assert get_column_values(results, "recalled", "Load 0.12") == approx([1, 0, 0], abs=0.25)
    measured, predicted = get_measured_and_predicted(results, "One step", "Load 0.12")
    assert measured == approx(predicted, abs=0.015)


def test_unlearning_increases_convergence_to_memories():
    results = run_experiment(SpuriousStatesExperiment(memories=9, dreams="0, 400", networks=4))
    kinds = ("memory", "inverse", "mixture", "other")
    fractions = np.array([get_column_values(results, kind, "Random starts") for kind in kinds])
    assert fractions.sum(axis=0) == approx([1, 1])
    assert fractions[:, 0].all()
    before, after = fractions[:2].sum(axis=0)
    assert after > before + 0.15


def test_unlearning_stabilizes_then_destabilizes_overloaded_memories():
    results = run_experiment(
        SpuriousStatesExperiment(memories=30, dreams="0, 2000, 4000", cues=30, networks=1)
    )
    before, at_optimum, past_optimum = get_column_values(results, "stable", "Memories")
    assert before < 0.15 and at_optimum > 0.9 and past_optimum == 0


def test_overlap_by_temperature_matches_theory():
    low_t_overlap, medium_t_overlap, high_t_overlap = get_column_values(
        run_experiment(TemperatureExperiment("0.5, 0.8, 1.2", networks=2)), "overlap"
    )
    assert low_t_overlap == approx(0.9575, abs=0.006)
    assert medium_t_overlap == approx(0.710, abs=0.03)
    assert high_t_overlap < 0.1


def test_annealing_destabilizes_mixture_and_preserves_memory():
    results = run_experiment(AnnealingExperiment("0, 0.2, 0.55", 2000, networks=3))
    assert get_column_values(results, "mixture") == [1, 1, 0]
    assert get_column_values(results, "memory") == [0, 0, 1]
    assert get_column_values(results, "smallest_overlap")[0] == approx(0.5, abs=0.05)


def test_phase_diagram_has_retrieval_glass_and_disordered_phases():
    results = run_experiment(PhaseDiagramExperiment("0.03, 0.3", temperatures="0.3, 2", networks=2))
    m, q = get_column_values(results, "overlap"), get_column_values(results, "frozen")
    assert m[0] > 0.95 and q[0] > 0.9  # retrieval
    assert m[2] < 0.5 and q[2] > 0.6  # spin glass
    assert max(m[1], q[1], m[3], q[3]) < 0.1  # disorder


def test_damage_matches_theory_in_retrieval_regime():
    results = run_experiment(DamageExperiment(cues=5, networks=1))
    for chart in results.charts:
        for line in chart.lines:
            measured, predicted = get_measured_and_predicted(results, chart.title, line.label)
            assert measured[predicted > 0.97] == approx(predicted[predicted > 0.97], abs=0.05)
            assert measured[-1] < 0.8 and not predicted[-1] >= 0.8


def test_asymmetry_reduces_capacity_and_convergence():
    results = run_experiment(AsymmetryExperiment(loads="0.02, 0.12", networks=2))
    assert get_column_values(results, "settled", "Symmetric") == [1, 1]
    for series in ("One-way", "Dale’s law"):
        low_load_recall, high_load_recall = get_column_values(results, "recalled", series)
        assert low_load_recall > 0.9 and high_load_recall < 0.3
        assert get_column_values(results, "settled", series)[1] < 0.9
        measured, predicted = get_measured_and_predicted(results, "One step", series)
        assert measured == approx(predicted, rel=0.3, abs=0.001)


def test_sparse_memories_require_covariance_rule():
    results = run_experiment(SparseExperiment(memories="3, 400", cues=40, networks=2))
    assert get_column_values(results, "recalled", "Hebb, ±1 form") == [0, 0]
    assert min(get_column_values(results, "recalled", "Covariance")) > 0.97


def test_overload_erases_hebb_memories_but_palimpsests_retain_newest():
    results = run_experiment(ForgettingExperiment(200, networks=1))
    hebb = get_column_values(results, "kept", "Hebb")
    assert max(hebb) > 18 and hebb[-1] <= 1
    for rule in ("Bounded weights", "Decaying weights"):
        assert get_column_values(results, "kept", rule)[-1] >= 5
        by_age = get_column_values(results, "recalled", f"{rule}, by age")
        assert (by_age[0], by_age[-1]) == (1, 0)


def test_sequence_is_recalled_when_strength_exceeds_threshold():
    assert get_column_values(
        run_experiment(SequenceExperiment("0.5, 1.5", "8", networks=2)), "played"
    ) == [0, 1]
