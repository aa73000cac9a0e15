"""The conventions, strings, stacks, results and files of the scripting API."""

import pickle
import re

import numpy as np
import pytest
from msgspec.structs import replace

from core import (
    InputError,
    Network,
    anneal_network,
    load_network,
    recall,
    save_network,
    state_space,
)
from core.files import hebb
from core.jobs import run_job
from core.models.graded.document import GradedDocument
from core.models.hopfield.presets import create_network

PATTERNS = ["--+-+--+", "-----+--", "-++--+-+"]
X = np.array([[1 if sign == "+" else -1 for sign in pattern] for pattern in PATTERNS])
THREE_WEIGHTS = 1 - np.eye(3)


@pytest.mark.parametrize(
    ("gamma", "factor"), [(None, 1 / 8), (1, 1), ("1/P", 1 / 3), (np.float32(0.25), 0.25)]
)
def test_gamma_and_self_connections_give_outer_product(gamma, factor):
    net = Network.from_patterns(PATTERNS, gamma=gamma, self_connections=True)
    np.testing.assert_allclose(net.weights(), factor * X.T @ X)


def test_thresholds_replace_that_of_covariance_rule():
    assert set(Network.from_patterns(X, "covariance", thresholds=0.25).thresholds) == {0.25}


@pytest.mark.parametrize(("ties", "expected"), [("keep", "+-"), ("up", "++"), ("down", "--")])
def test_ties_decide_neurons_without_input(ties, expected):
    state = recall(Network.from_weights(np.zeros((2, 2)), ties=ties), "+-").state
    assert "".join("-+"[int(value > 0)] for value in state) == expected


def test_energy_distinguishes_stacks_from_states():
    net = Network.from_weights(THREE_WEIGHTS)
    assert [net.energy(x) for x in ("+ − +", "101", [[1], [-1], [1]])] == [1, 1, 1]
    assert net.energy(["+++", [1, -1, 1]]).tolist() == [-3, 1]
    assert net.energy([[1, 1, 1]]).tolist() == [-3]
    for shape in ((2, 4), (1, 8)):
        pictures = X.reshape(3, *shape)
        net = Network.from_patterns(pictures)
        energies = [net.energy(picture) for picture in pictures]
        assert {type(energy) for energy in energies} == {float}
        assert net.energy(pictures).tolist() == energies


def test_states_lists_cue_and_each_sweep():
    net = Network.from_weights(np.random.default_rng(1).normal(size=(30, 30)))
    for options in ({"update": "synchronous"}, {"temperature": 1.0}, {}):
        run = recall(net, np.ones(30), sweeps=5, seed=2, **options)
        expected = [recall(net, np.ones(30), sweeps=k, seed=2, **options).state for k in range(6)]
        assert run.states.dtype == np.int64
        assert np.array_equal(run.states, expected)
    three = Network.from_weights(THREE_WEIGHTS)
    assert recall(three, "+++").states.tolist() == [[1, 1, 1]]
    assert recall(three, "+-+").states.tolist() == [[1, -1, 1], [1, 1, 1]]
    annealed = anneal_network(Network.from_patterns(X), 2, 0.5, 7, seed=3)
    assert np.array_equal(annealed.states[-1], annealed.state)
    assert np.array_equal(pickle.loads(pickle.dumps(annealed)).energies, annealed.energies)


def test_order_decides_end_state_of_runs_and_of_state_space():
    net = Network.from_weights([[0, 1], [1, 0]])
    for order, expected in (([0, 1], [-1, -1]), ([1, 0], [1, 1])):
        assert recall(net, "+-", order=order).state.tolist() == expected
        space = state_space(net, order=order)
        attractor = space.attractors[int(run_job(space.propagate_from_code(0b10)).argmax())]
        assert attractor.states.tolist() == [expected]


def test_representations_describe_network_and_run():
    net = Network.from_patterns(PATTERNS, ties="up", self_connections=True)
    assert repr(net) == (
        "<Network: 8 neurons, 3 patterns (hebb), bipolar units, ties up, self-connections>"
    )
    run = recall(Network.from_weights(THREE_WEIGHTS), "+-+", order=[2, 1, 0])
    assert repr(run) == "<Run: A fixed point; 1 sweep; E +1 → −3; +−+ → +++>"
    page = run._repr_html_()
    assert page.startswith("<p>&lt;Run:")
    assert [re.findall("<t[dh]>(.*?)</", row) for row in page.split("<tr>")[1:]] == [
        ["Step", "Neuron index", "v", "Old", "New", "State", "Energy"],
        ["0", "", "", "", "", "+−+", "1"],
        ["1", "2", "0", "1", "1", "+−+", "1"],
        ["2", "1", "2", "−1", "1", "+++", "−3"],
    ]
    long_page = recall(net, PATTERNS[0], "synchronous", temperature=1, seed=0)._repr_html_()
    assert "The first 60 of 100 updates." in long_page


@pytest.mark.parametrize(
    "net",
    [
        Network.from_weights([[1, 2], [-3, 0]], [0.5, 0], "binary", "down"),
        Network.from_patterns(X.reshape(3, 2, 4), gamma=0.3, self_connections=True, ties="up"),
        Network.from_patterns(X, "covariance", thresholds=0.1),
        Network.from_patterns(X, "covariance"),
        Network.from_patterns(X, "storkey"),
        Network.from_patterns(X, "dense"),
    ],
    ids=repr,
)
def test_network_round_trips_through_file(net, tmp_path):
    state, loaded = -np.ones(net.size), net
    for _ in range(2):
        save_network(loaded, str(tmp_path / "a.hebb"), state)
        loaded = load_network(tmp_path / "a.hebb")
        assert (loaded.units, loaded.ties) == (net.units, net.ties)
        assert loaded.pattern_shape == net.pattern_shape
        assert np.array_equal(loaded.patterns, net.patterns)
        assert np.array_equal(state_space(loaded).energies, state_space(net).energies)
    assert np.array_equal(hebb.load_document(tmp_path / "a.hebb").state, state)


def test_resaving_loaded_network_keeps_whole_document(tmp_path):
    document = replace(create_network(3).with_weight(0, 1, 2.0), names={0: "A"}, energy_factor="1")
    hebb.save_document(document, tmp_path / "a.hebb")
    net = load_network(tmp_path / "a.hebb")
    save_network(net, tmp_path / "b.hebb")
    assert net.energy("+++") == -4
    assert (tmp_path / "b.hebb").read_bytes() == (tmp_path / "a.hebb").read_bytes()
    hebb.save_document(GradedDocument(), tmp_path / "graded.hebb")
    with pytest.raises(InputError, match="expected a Hopfield network"):
        load_network(tmp_path / "graded.hebb")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: Network.from_weights([[0]], ties="on"), "keep, up or down, not 'on'"),
        (lambda net: Network.from_weights([[0]], units="0/1"), "bipolar or binary, not '0/1'"),
        (lambda net: Network.from_patterns(X, "storkey", gamma=1), "requires the rule “hebb”"),
        (lambda net: Network.from_patterns(X, gamma=0), "γ must be a number from"),
        (lambda net: Network.from_patterns(X, gamma="N"), "not 'N'"),
        (lambda net: Network.from_patterns(X, "dense", self_connections=True), "rule is “dense”"),
        (lambda net: Network.from_patterns(["+-", "+"]), "different sizes"),
        (lambda net: net.energy("+0-"), "with 1 and 0, not as '+0-'"),
        (lambda net: net.energy(["++", "--"]), "4 values for 3 neurons"),
        (lambda net: recall(net, "+++", order=[1, 2, 3]), "0 to 2 once; there is no neuron 3"),
        (lambda net: recall(net, "+++", order=[1, 1, 0]), "1 is repeated"),
        (lambda net: recall(net, "+++", order=[]), "0 is missing"),
        (lambda net: recall(net, "+++", order=[0.5, 1, 2]), "list of integers"),
        (lambda net: recall(net, "+++", "synchronous", order=[0, 1, 2]), "one neuron at a time"),
        (lambda net: save_network(net, "data.csv"), "must end in .hebb"),
        (lambda net: save_network(THREE_WEIGHTS, "a.hebb"), "not ndarray"),
    ],
)
def test_invalid_argument_is_named(call, message):
    with pytest.raises(InputError, match=re.escape(message)):
        call(Network.from_weights(THREE_WEIGHTS))
