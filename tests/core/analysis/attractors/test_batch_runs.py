import numpy as np
import pytest

from core import Network, recall
from core.analysis.attractors.batch_runs import relax_runs
from core.analysis.attractors.landscape import build_landscape, relax_nodes
from core.analysis.attractors.recall_curves import RecallCurves
from core.analysis.attractors.sampling import OutcomeCounter, SamplingContext, sample_runs
from core.hopfield.schedule import UpdateSchedule
from core.jobs import run_job
from tests.core.analysis.attractors.families import FAMILIES, create_family_document


def create_network(kind):
    if kind in FAMILIES:
        return create_family_document(kind, (8, 10), 0).network
    rng = np.random.default_rng(0)
    patterns, weights = rng.choice([-1, 1], (12, 80)), rng.integers(-1, 2, (80, 80))
    return {
        "projection": lambda: Network.from_patterns(patterns, "projection"),
        "ties up": lambda: Network.from_patterns(patterns).with_changes(ties="up"),
        "self-connections": lambda: Network.from_patterns(
            patterns, ties="down", self_connections=True
        ),
        "thresholds": lambda: Network.from_patterns(patterns).with_changes(
            thresholds=rng.integers(-3, 4, 80) / 40
        ),
        "matrix": lambda: Network.from_weights(weights + weights.T),
        "one-way matrix": lambda: Network.from_weights(weights),
    }[kind]()


@pytest.mark.parametrize(
    "kind",
    [
        *FAMILIES,
        "projection",
        "ties up",
        "self-connections",
        "thresholds",
        "matrix",
        "one-way matrix",
    ],
)
@pytest.mark.parametrize(("update", "sweeps"), [("shuffled", 12), ("random", 12), ("shuffled", 2)])
def test_batched_runs_end_as_single_runs_do(kind, update, sweeps):
    net = create_network(kind)
    cues = np.random.default_rng(1).choice(np.int8([-1, 1]), (64, net.size))
    schedules = [UpdateSchedule(update, 0.0, seed) for seed in range(len(cues))]
    for schedule_count in (1, 2, 64):
        seeds = np.arange(64)[::-1] % schedule_count
        states = run_job(relax_runs(net, cues, schedules[:schedule_count], seeds, sweeps))
        for row in range(0, len(cues), 5):
            expected = recall(net, cues[row], update, sweeps=sweeps, seed=int(seeds[row])).state
            assert np.array_equal(states[row], expected)


@pytest.mark.parametrize(("rule", "units"), [("hebb", "bipolar"), ("covariance", "binary")])
@pytest.mark.parametrize("size", [9000, 20_000])
def test_large_runs_that_skip_stable_neurons_end_as_single_runs_do(rule, units, size):
    rng = np.random.default_rng(2)
    patterns = np.where(rng.random((8, size)) < 0.2 + 0.4 * rng.random(size), 1, -1)
    net = Network.from_patterns(patterns, rule, units=units, ties="up")
    cues, seeds = rng.choice(np.int8([-1, 1]), (4, size)), np.arange(4)
    schedules = [UpdateSchedule(seed=seed) for seed in range(4)]
    for sweeps in (2, 20):
        states = run_job(relax_runs(net, cues, schedules, seeds, sweeps))
        for seed, state in enumerate(states):
            assert np.array_equal(state, recall(net, cues[seed], sweeps=sweeps, seed=seed).state)


@pytest.mark.parametrize("sweeps", [1, 2])
def test_avalanche_reaches_neurons_that_a_large_run_first_skipped(sweeps):
    """Each flip raises all fields past the thresholds of five more neurons."""
    size, schedule = 20_000, UpdateSchedule(seed=1)
    thresholds = (0.4 * (np.arange(size) - 10) - size) / size
    net = Network.from_patterns(np.ones((1, size)), thresholds=thresholds)
    cues = np.full((1, size), -1, np.int8)
    (state,) = run_job(relax_runs(net, cues, [schedule], np.zeros(1, int), sweeps))
    assert np.array_equal(state, recall(net, cues[0], sweeps=sweeps, seed=1).state)


def test_nodes_have_the_state_of_their_representative():
    net = Network.from_patterns(np.random.default_rng(0).choice([-1, 1], (3, 200)))
    context = SamplingContext(net, "shuffled", np.ones(200, np.int8))
    chart = run_job(build_landscape(context, (0, 1, 2))).chart
    representatives = chart.find_representative_nodes()
    states = chart.compute_states(np.arange(len(representatives)))
    assert np.array_equal(states[representatives], states)
    assert 2 * len(set(representatives)) < np.count_nonzero(chart.compute_node_areas())


def test_results_are_independent_of_process_count(monkeypatch):
    def compute_results(process_count):
        monkeypatch.setattr("os.process_cpu_count", lambda: process_count)
        chart = run_job(build_landscape(context, (0, 1, 2))).chart
        sample = run_job(sample_runs(OutcomeCounter(context), 1100))
        basins = run_job(relax_nodes(chart, OutcomeCounter(context)))
        curves = run_job(RecallCurves(context, [0, 1]).run_trials(30))
        counts = [(counter.outcomes, counter.outcome_indices) for counter in (sample, basins)]
        return counts, curves.success_counts.tolist()

    monkeypatch.setattr("core.process_pool._START_DELAY_SECONDS", 0)
    net = Network.from_patterns(np.random.default_rng(0).choice([-1, 1], (6, 512)))
    context = SamplingContext(net, "shuffled", np.ones(512, np.int8))
    assert compute_results(1) == compute_results(2)
