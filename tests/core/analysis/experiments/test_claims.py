"""What the charts and their labels claim is true, under other settings and networks too."""

import math

import numpy as np
import pytest
from pytest import approx

from core.analysis.experiments import theory
from core.analysis.experiments.capacity import CapacityExperiment
from core.analysis.experiments.damage import DamageExperiment
from core.analysis.experiments.experiment import UserNetwork
from core.analysis.experiments.noise import NoiseExperiment
from core.analysis.experiments.overlay import ChartOverlay
from core.analysis.experiments.results import ExperimentResults
from core.analysis.experiments.thermal import PhaseDiagramExperiment
from core.analysis.experiments.trial import NetworkSetup
from core.errors import InputError
from core.hopfield.network import Network
from core.jobs import run_job
from tests.core.analysis.experiments.test_findings import get_column_values, run_experiment


def get_chart(experiment, title):
    return next(chart for chart in ExperimentResults(experiment).charts if chart.title == title)


def run_on_user_network(network, flipped):
    names = [f"M{index}" for index in range(len(network.patterns))]
    results = ExperimentResults(
        NoiseExperiment("mine", flipped, networks=2),
        UserNetwork(network, names, np.zeros(network.size, bool)),
    )
    run_job(results.run_experiment())
    return results


def test_projection_capacity_is_measured_from_damaged_cues():
    results = run_experiment(
        CapacityExperiment("100", "0.4, 0.9, 1, 1.1", rule="projection", networks=3)
    )
    assert get_column_values(results, "recalled", "N = 100, 6% flipped") == [1, 0, 0, 0]


@pytest.mark.parametrize("flipped", ["0", "0.02"])
def test_state_without_input_is_not_recalled(flipped):
    results = run_experiment(
        CapacityExperiment("100", "0.3, 1, 1.1", rule="projection", flipped=flipped, networks=2)
    )
    assert min(get_column_values(results, "overlap")) > 0.95
    assert get_column_values(results, "recalled") == [1, 0, 0]
    assert get_column_values(results, "exact") == [1, 0, 0]


def test_capacity_rejects_several_flipped_fractions():
    with pytest.raises(InputError, match="one number"):
        ExperimentResults(CapacityExperiment(flipped="0.1, 0.2"))


@pytest.mark.parametrize(("units", "factor"), [("bipolar", 2), ("binary", 4)])
def test_errors_set_in_near_limit_on_exact_chart(units, factor):
    (limit,) = get_chart(CapacityExperiment("500", units=units), "Without error").theory_curves
    (load,) = limit.x
    assert load == approx(1 / (factor * math.log(500)))
    loads = f"{0.5 * load:.4f}, {1.8 * load:.4f}"
    results = run_experiment(CapacityExperiment("500", loads, units=units, networks=4))
    below, above = get_column_values(results, "exact")
    assert below > 0.95 and above < 0.35


def test_theory_curves_end_where_retrieval_ends():
    (curve,) = get_chart(CapacityExperiment(), "Overlap").theory_curves
    assert curve.x[-1] == approx(0.138, abs=0.001) and curve.y.min() > 0.96
    for chart in ExperimentResults(DamageExperiment()).charts:
        assert chart.theory_curves
        assert all(curve.y.min() > 0 for curve in chart.theory_curves)
    assert not get_chart(DamageExperiment(load=0.2), "Cut synapses").theory_curves


def test_phase_diagram_marks_where_memories_stop_being_deepest():
    curves = get_chart(PhaseDiagramExperiment(), "Memory").theory_curves
    assert [curve.x[0] for curve in curves[:2]] == approx(
        [theory.compute_capacity()[0], 0.052], abs=0.001
    )


def test_silent_state_does_not_recall_sparse_memory():
    patterns = run_job(NetworkSetup(400, 6, activity=0.03).generate_patterns(1))
    results = run_on_user_network(Network.from_patterns(patterns), "0")
    assert min(get_column_values(results, "overlap")) > 0.9
    assert not any(get_column_values(results, "recalled"))


def test_ending_in_similar_memory_is_not_recall():
    patterns = run_job(NetworkSetup(200, 1).generate_patterns(1)).repeat(3, axis=0)
    patterns[2, :4] *= -1
    results = run_on_user_network(Network.from_patterns(patterns), "0")
    assert get_column_values(results, "overlap") == [1, 1, 0.96]
    assert get_column_values(results, "recalled") == [1, 1, 0]
    overlay = ChartOverlay([results], 0)
    assert overlay.get_points(overlay.lines[0])[0].description.endswith("2 seeds × 1 cue")


@pytest.mark.parametrize(("memory_count", "is_clipped"), [(100, False), (400, True)])
def test_zero_one_form_of_hebbs_rule_recalls_sparse_memories(memory_count, is_clipped):
    """The figures in docs/experiments.md: one step, in which the 50 strongest neurons win."""
    setup = NetworkSetup(1000, memory_count, activity=0.05)
    patterns = (run_job(setup.generate_patterns(1)) > 0).astype(np.float32)
    weights = patterns.T @ patterns
    np.fill_diagonal(weights, 0)
    sums = patterns @ (np.minimum(weights, 1) if is_clipped else weights)
    winners = np.argsort(-sums, axis=1)[:, :50]
    correlations = (np.take_along_axis(patterns, winners, 1).mean(axis=1) - 0.05) / 0.95
    assert (correlations > 0.9).mean() >= 0.98
