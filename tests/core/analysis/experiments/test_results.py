from functools import partial

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.experiments.capacity import CapacityExperiment
from core.analysis.experiments.catalog import EXPERIMENTS, get_experiment_spec
from core.analysis.experiments.damage import DamageExperiment
from core.analysis.experiments.experiment import RULES_BY_NAME
from core.analysis.experiments.measurement import WorkItem, measure_conditions
from core.analysis.experiments.noise import NoiseExperiment
from core.analysis.experiments.overlay import ChartOverlay, create_run_names
from core.analysis.experiments.results import ExperimentResults, build_results_table
from core.analysis.experiments.sparse import SparseExperiment
from core.analysis.experiments.spurious import SpuriousStatesExperiment
from core.errors import InputError
from core.jobs import run_job
from core.parameters import with_value

SMALL_EXPERIMENT = CapacityExperiment("40, 60", "0.1, 0.3", networks=4)


def run_experiment(experiment):
    results = ExperimentResults(experiment)
    run_job(results.run_experiment())
    return results


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_chart_line_has_finite_points(name):
    settings = replace(get_experiment_spec(name).settings, networks=1)
    settings = with_value(settings, "neurons", "30")
    if isinstance(settings, SpuriousStatesExperiment):
        settings = replace(settings, dreams="0, 5")
    results = run_experiment(settings)
    for chart in results.charts:
        for line in chart.lines:
            points = results.get_measured_points(line)
            assert points
            assert np.isfinite(
                [
                    (point.get_value(chart.x.column), point.get_value(line.metric))
                    for point in points
                ]
            ).all()
        for curve in chart.theory_curves:
            assert np.isfinite(curve.x).all() and (curve.y is None or np.isfinite(curve.y).all())


@pytest.mark.parametrize("rule", RULES_BY_NAME)
def test_capacity_accepts_every_rule(rule):
    assert (
        len(run_experiment(CapacityExperiment("20", "0.1", rule=rule, networks=1)).points[0].seeds)
        == 1
    )


def test_every_point_is_measured_once_before_any_is_measured_again():
    results, progress_values = ExperimentResults(SMALL_EXPERIMENT), []
    for progress in results.run_experiment():
        counts = [len(point.seeds) for point in results.points]
        assert max(counts) - min(counts) <= 1
        progress_values.append(progress)
    assert progress_values == sorted(progress_values) and progress_values[-1] == 1


def test_results_are_determined_by_seed():
    assert build_results_table([run_experiment(SMALL_EXPERIMENT)]) == build_results_table(
        [run_experiment(SMALL_EXPERIMENT)]
    )
    overlaps = [
        run_experiment(replace(SMALL_EXPERIMENT, seed=seed)).points[-1].get_value("overlap")
        for seed in (1, 2)
    ]
    assert overlaps[0] != overlaps[1]


def test_error_bars_are_standard_errors_across_networks():
    totals = [
        network_count
        * run_experiment(replace(SMALL_EXPERIMENT, networks=network_count))
        .points[-1]
        .get_value("overlap")
        for network_count in range(1, 5)
    ]
    network_means = np.diff([0, *totals])
    assert run_experiment(SMALL_EXPERIMENT).points[-1].compute_standard_error(
        "overlap"
    ) == pytest.approx(network_means.std(ddof=1) / 2)


def test_table_has_one_row_per_measured_point():
    results = ExperimentResults(SMALL_EXPERIMENT)
    create_job = partial(
        measure_conditions, SMALL_EXPERIMENT, [p.condition for p in results.points]
    )
    run_job(
        create_job(
            None,
            WorkItem(7, range(3)),
            lambda m: results.points[m.condition_index].add_outcomes(m.seed, m.outcomes),
        )
    )
    header, rows = build_results_table([results])
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(record["neurons"], record["load"]) for record in records] == [
        (40, 0.1),
        (40, 0.3),
        (60, 0.1),
    ]
    assert records[0]["recalled"] == results.points[0].get_value("recalled")
    assert (records[0]["networks"], records[0]["recalled_error"]) == (1, "")


def test_overlay_merges_axes_and_deduplicates_curves():
    runs = [
        run_experiment(SMALL_EXPERIMENT),
        run_experiment(replace(SMALL_EXPERIMENT, rule="projection", loads="0.5, 1.1", flipped="0")),
    ]
    overlay = ChartOverlay(runs, 0)
    assert overlay.chart.x.maximum == 1.1
    assert [curve.x[0] for curve, _ in overlay.theory_curves] == pytest.approx([0.138, 1], abs=1e-3)
    assert overlay.get_points(overlay.lines[2])[0].description == (
        "N = 40 · Projection, load 0.5 (P = 20): 1 ± 0, from 4 networks × 20 cues"
    )


def test_run_names_show_differing_settings():
    runs = [
        ExperimentResults(SMALL_EXPERIMENT),
        ExperimentResults(replace(SMALL_EXPERIMENT, rule="storkey")),
    ]
    assert create_run_names(runs) == ["Hebb", "Storkey"]
    assert create_run_names([runs[0], runs[0]]) == ["run 1", "run 2"]
    assert create_run_names(runs[:1]) == [""]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (CapacityExperiment("100, 1000000"), "patterns × neurons"),
        (CapacityExperiment("5000", rule="storkey"), "4,096"),
        (CapacityExperiment(rule="projection", units="binary"), "0/1 units"),
        (CapacityExperiment(cues=0), "Cues must be"),
        (CapacityExperiment(cues=1000, networks=1000), "trials"),
        (CapacityExperiment("1000, 1001 … 1099", "0.01, 0.02 … 1", cues=1, networks=1), "points"),
        (NoiseExperiment(neurons=1_000_000, loads="0.00001", cues=100), "cues × neurons"),
        (NoiseExperiment(source="mine"), "holds no memories"),
        (DamageExperiment(neurons=5000), "4,096"),
        (SpuriousStatesExperiment(neurons=4000, dreams="5000"), "dreams"),
        (SparseExperiment(neurons=10, activity=0.01), "rounds to 0 active neurons"),
    ],
)
def test_invalid_settings_are_rejected_before_running(settings, message):
    with pytest.raises(InputError, match=message):
        ExperimentResults(settings)


def test_unknown_experiment_error_lists_valid_names():
    with pytest.raises(InputError, match="capacity, hopfield-1982"):
        get_experiment_spec("capacty")
