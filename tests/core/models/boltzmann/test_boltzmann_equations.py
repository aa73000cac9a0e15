"""The Boltzmann machine against literal sums over all states, and against reference values."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from msgspec.structs import replace

from core.arrays import to_spins
from core.models.boltzmann import examples
from core.models.boltzmann import machine as equations
from core.models.boltzmann.descriptions import compute_data_probability, compute_synapse_update
from core.models.boltzmann.document import BoltzmannDocument
from core.random_stream import RandomStream

DATA = np.array([[1, 1, -1], [1, 1, -1], [-1, 1, 1], [-1, -1, 1], [1, -1, 1]], np.int8)


@pytest.fixture(params=[False, True], ids=["full", "restricted"])
def document(request):
    biases = np.array([0.3, -0.2, 0.1, 0.4, -0.5])
    return BoltzmannDocument(
        data=DATA, hidden=2, restricted=request.param, biases=biases, decay=0.1, spread=0.4
    )


def get_weight(document, first, second):
    return document.machine.get_unit_weights(first)[second]


def list_literal_distributions(document):
    """Return {state: probability} with the data clamped, and running free."""
    factors = {}
    for x in product((-1, 1), repeat=document.size):
        pairs = combinations(range(document.size), 2)
        exponent = sum(get_weight(document, i, j) * x[i] * x[j] for i, j in pairs)
        factors[x] = math.exp(exponent + document.machine.biases @ x)
    free = {x: factor / sum(factors.values()) for x, factor in factors.items()}
    clamped = dict.fromkeys(free, 0.0)
    for pattern in map(tuple, document.data.tolist()):
        states = [x for x in free if x[:3] == pattern]
        for x in states:
            clamped[x] += free[x] / sum(map(free.get, states)) / len(document.data)
    return clamped, free


def test_exact_update_and_kl_equal_literal_sums(document):
    clamped, free = list_literal_distributions(document)
    after, phases = document.advance_steps(1), document.compute_next_phases()
    for i, j in combinations(range(5), 2):
        weight = get_weight(document, i, j)
        difference = sum((clamped[x] - free[x]) * x[i] * x[j] for x in free)
        expected = 0.2 * (difference - 0.1 * weight) * document.has_synapse(i, j)
        assert get_weight(after, j, i) - weight == pytest.approx(expected, abs=1e-12)
        if document.has_synapse(i, j):
            assert compute_synapse_update(document, phases, i, j).change == pytest.approx(expected)
    bias_changes = 0.2 * sum((clamped[x] - free[x]) * np.array(x) for x in free)
    assert after.biases - document.biases == pytest.approx(bias_changes)
    kl = sum(q * math.log(q / free[x]) for x, q in clamped.items() if q)
    assert document.compute_metrics() == {"kl": pytest.approx(kl)}


@pytest.mark.parametrize("persistent", [False, True])
def test_sampled_phases_estimate_exact_ones_and_explain_next_update(document, persistent):
    sampled = replace(document, averages="sampled", batch=1000, sweeps=25, persistent=persistent)
    phases, after = sampled.compute_next_phases(), sampled.advance_steps(1)
    for estimate, expected in zip(phases, document.compute_next_phases(), strict=True):
        for pair in product(range(3), (3, 4)):
            correlation = expected.compute_correlation(*pair)
            assert estimate.compute_correlation(*pair) == pytest.approx(correlation, abs=0.1)
    update = compute_synapse_update(sampled, phases, 1, 4)
    assert get_weight(after, 1, 4) == pytest.approx(update.weight + update.change)


def test_samples_of_cue_follow_conditional_distribution(document):
    _, free = list_literal_distributions(document)
    matching = {x: p for x, p in free.items() if x[0] == -1}
    expected = sum(p * np.array(x) for x, p in matching.items()) / sum(matching.values())
    states, means = replace(document, sampling_sweeps=400).with_cue(np.array([-1, 0, 0])), []
    while not states.has_ended:
        states = states.advance_steps(1)
        means.append(states.samples.mean(axis=0))
    assert np.mean(means, axis=0) == pytest.approx(expected, abs=0.05)


def test_unit_is_on_with_logistic_probability():
    inputs = np.array([-2.0, -0.3, 0, 1, 50])
    spins = equations.draw_spins(np.tile(inputs, (100_000, 1)), RandomStream(1))
    assert spins.mean(axis=0) == pytest.approx(np.tanh(inputs), abs=0.01)


@pytest.mark.parametrize(
    ("settings", "min_kl", "max_kl"),
    [
        ({"hidden": 0, "updates": 500}, math.log(2) - 1e-9, math.log(2) + 1e-9),
        ({"hidden": 1, "updates": 500}, 0.05, 0.09),
        ({"hidden": 2, "updates": 500}, 0.025, 0.061),
        ({"hidden": 1}, 0.01, 0.021),
        ({"hidden": 2}, 0.005, 0.014),
        ({"hidden": 2, "averages": "sampled", "gamma": 0.05}, 0.02, 0.1),
        ({"hidden": 2, "averages": "sampled", "gamma": 0.05, "updates": 500}, 0.15, 0.44),
    ],
)
def test_xor_reaches_reference_kl(settings, min_kl, max_kl):
    assert min_kl < BoltzmannDocument(**settings).advance_steps(2000).kl < max_kl


def test_restricted_machine_learns_xor_only_from_large_first_weights():
    start = BoltzmannDocument(hidden=4, restricted=True, averages="sampled", batch=20, gamma=0.1)
    large, small = (replace(start, spread=spread).advance_steps(500) for spread in (1, 0.1))
    assert 0.02 < large.kl < 0.11
    assert compute_data_probability(large) == pytest.approx(0.97, abs=0.02)
    assert small.kl == pytest.approx(math.log(2), abs=0.02)


EXACT = {"averages": "exact", "gamma": 0.2, "decay": 0, "updates": 2000}
SIXTEEN_HIDDEN = {"hidden": 16, "gamma": 0.02, "updates": 3000}
NO_HIDDEN = EXACT | {"hidden": 0, "restricted": False, "gamma": 0.1, "updates": 3000}


@pytest.mark.parametrize(
    ("settings", "min_kl", "max_kl", "valid_probability"),
    [
        ({"spread": 0, "updates": 0}, 3.599, 3.6, 14 / 512),
        (EXACT | {"hidden": 2}, 2.48, 2.68, 0.09),
        (EXACT | {"hidden": 4}, 0.6, 1.15, 0.56),
        (EXACT | {"hidden": 6}, 0.006, 0.012, 0.99),
        ({}, 0.04, 0.14, 0.96),
        (SIXTEEN_HIDDEN, 0.03, 0.05, 0.98),
        (SIXTEEN_HIDDEN | {"sweeps": 1}, 0.05, 0.11, 0.97),
        (NO_HIDDEN, 0.004, 0.006, 0.99),
        # The rate is too large for 8 hidden units, and 14 persistent chains collapse.
        (EXACT | {"updates": 1000}, 0.05, 0.6, 0.99),
        ({"persistent": True, "batch": 14, "sweeps": 1, "decay": 0}, 5, 30, 0.99),
    ],
)
def test_bars_and_stripes_reach_reference_values(settings, min_kl, max_kl, valid_probability):
    trained = replace(examples.create_bars_machine(), **settings).advance_steps(3000)
    assert min_kl < trained.kl < max_kl
    assert compute_data_probability(trained) == pytest.approx(valid_probability, abs=0.03)


def test_single_precision_update_matches_its_worked_sum():
    digits = examples.create_digits_machine().advance_steps(20)
    update = compute_synapse_update(digits, digits.compute_next_phases(), 136, 260)
    change = get_weight(digits.advance_steps(1), 136, 260) - update.weight
    assert abs(change) > 1e-5 and change == pytest.approx(update.change, abs=1e-7)


def test_epoch_visits_each_pattern_once():
    data = to_spins(np.eye(20, dtype=bool))
    document = BoltzmannDocument(data=data, restricted=True, averages="sampled", batch=5)
    assert document.ticks_per_sweep == 4
    batches = [document.advance_steps(n).compute_next_phases().clamped.states for n in range(4)]
    assert sorted(np.vstack(batches)[:, :20].argmax(axis=1)) == list(range(20))


def test_learning_is_independent_of_chunking_and_leaves_its_start_unchanged(document):
    start = replace(document, averages="sampled", batch=501, sweeps=1).advance_steps(1)
    weights, biases = start.weights.copy(), start.biases.copy()
    whole, chunked = start.advance_steps(7), start.advance_steps(2).advance_steps(5)
    assert np.array_equal(whole.weights, chunked.weights)
    assert np.array_equal(start.weights, weights) and np.array_equal(start.biases, biases)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("averages", ["exact", "sampled"])
def test_extreme_weights_stay_finite(document, averages):
    extreme = replace(document, averages=averages, gamma=1).with_weight(0, 3, -1e6)
    for run in (extreme, extreme.with_cue(np.array([1, 0, 0]))):
        assert np.isfinite([*run.advance_steps(20).compute_metrics().values()]).all()
