"""Experiments under other conventions, with P for the load and flips for the share."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.experiments.capacity import CapacityExperiment
from core.analysis.experiments.catalog import EXPERIMENTS
from core.analysis.experiments.damage import AsymmetryExperiment, DamageExperiment
from core.analysis.experiments.forgetting import ForgettingExperiment
from core.analysis.experiments.noise import NoiseExperiment
from core.analysis.experiments.recall_test import MAX_SWEEPS
from core.analysis.experiments.results import ExperimentResults, build_results_table
from core.analysis.experiments.thermal import PhaseDiagramExperiment, TemperatureExperiment
from core.errors import InputError
from core.jobs import run_job
from core.models.hopfield.experiment_adapter import create_trial_document
from core.parameters import with_values


def run_experiment(experiment):
    results = ExperimentResults(experiment)
    run_job(results.run_experiment(1))
    return results


def assert_matches(point, metric, expected, tolerance):
    """Allow three standard errors of `point`, plus the `tolerance` of `expected` itself."""
    error = point.compute_standard_error(metric)
    assert point.get_value(metric) == pytest.approx(expected, abs=3 * error + tolerance)


@pytest.mark.parametrize(
    ("self_connections", "expected"),
    [
        (False, [0.0005, 0.0115, 0.0558, 0.0946, 0.1365, 0.1587]),
        (True, [0.0001, 0.0031, 0.0128, 0.0185, 0.0218, 0.0223]),
    ],
)
def test_chalmers_one_step_error(self_connections, expected):
    settings = {"neurons": "120", "memories": "12, 24, 48, 70, 100, 120", "ties": "up"}
    experiment = CapacityExperiment(self_connections=self_connections, networks=40)
    results = run_experiment(with_values(experiment, settings))
    for point, error_rate in zip(results.points, expected, strict=True):
        assert_matches(point, "step_errors", error_rate, 0.0001)


@pytest.mark.parametrize(("memories", "expected"), [(7, 0.876), (45, 0.148)])
def test_chalmers_mean_overlap(memories, expected):
    experiment = TemperatureExperiment("0.5", 200, memories, 1000, update="random", networks=12)
    assert_matches(run_experiment(experiment).points[0], "run_overlap", expected, 0.012)


@pytest.mark.parametrize("units", ["bipolar", "binary"])
def test_one_step_theory_holds_with_self_connections(units):
    settings = {"neurons": "400", "memories": "200", "flips": "60", "self_connections": True}
    results = run_experiment(with_values(CapacityExperiment(units=units, networks=4), settings))
    predicted = results.charts[3].theory_curves[-1].y[-1]
    assert_matches(results.points[0], "step_errors", predicted, 0.004)
    assert not any(chart.theory_curves for chart in results.charts[:3])


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_opened_trials_follow_the_conventions(update):
    settings = {"update": update, "units": "binary", "ties": "down", "self_connections": True}
    noise = NoiseExperiment(flips="9", neurons=30, memories="4", networks=2, **settings)
    trial, overlap = run_experiment(noise).points[0].select_trial("overlap")
    document = create_trial_document(trial, "")
    target = document.patterns[trial.cue.memory_indices[0]]
    assert {name: getattr(document, name) for name in settings} == settings
    assert np.count_nonzero(document.state != target) == 9
    final_document = document.advance_steps(MAX_SWEEPS * document.ticks_per_sweep)
    assert np.mean(final_document.state * target) == pytest.approx(overlap)

    thermal = TemperatureExperiment("2", 30, 3, 6, gamma="1/P", networks=1, **settings)
    trial, mean_overlap = run_experiment(thermal).points[0].select_trial("run_overlap")
    document = create_trial_document(trial, "")
    assert document.rule.gamma == "1/P"
    run = document.advance_steps(6 * document.ticks_per_sweep).run
    assert run.mean_overlaps[0] == pytest.approx(mean_overlap)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_runs_and_reports_conventions(name):
    experiment = with_values(EXPERIMENTS[name].settings, {"neurons": "20", "networks": 1})
    experiment = replace(experiment, ties="down", update="synchronous", self_connections=True)
    if hasattr(experiment, "dreams"):
        experiment = replace(experiment, dreams="0, 5")
    header, rows = build_results_table([run_experiment(experiment)])
    assert {row[header.index("ties")] for row in rows} == {"down"}
    assert ("self_connections" in header) == (name != "forgetting")


@pytest.mark.parametrize(
    ("experiment", "replacements"),
    [
        (CapacityExperiment("50", "0.2", flipped="0.1"), {"memories": "10", "flips": "5"}),
        (NoiseExperiment(flipped="0.1", neurons=50, loads="0.2"), {"memories": "10", "flips": "5"}),
        (DamageExperiment(50, 0.2, flipped=0.1), {"memories": "10", "flips": "5"}),
        (AsymmetryExperiment(50, "0.2"), {"memories": "10"}),
        (ForgettingExperiment(50, 0.2), {"memories": "10"}),
        (PhaseDiagramExperiment("0.2", neurons=50), {"memories": "10"}),
    ],
)
def test_counts_replace_loads_and_shares(experiment, replacements):
    def list_trials(settings):
        return [point.condition[2:] for point in ExperimentResults(settings).points]

    counted = with_values(type(experiment)(neurons=experiment.neurons), replacements)
    assert list_trials(counted) == list_trials(experiment)
    assert {"load", "loads"} & set(counted.unused_settings)
    with pytest.raises(InputError, match=r"Memories must be integers, not 2\.5"):
        list_trials(replace(counted, memories="2.5"))
