"""The batched loops end exactly where single runs do."""

import numpy as np
import pytest

from core.arrays import to_spins
from core.hopfield.dynamics import Run, UpdateSchedule
from core.hopfield.flip_loop import relax_networks
from core.hopfield.learning import compute_bounded_weights
from core.hopfield.network import Network
from core.hopfield.recall import recall
from core.hopfield.screened_update import can_screen
from core.hopfield.small_recall import is_small_recall
from core.hopfield.sweep_batch import run_shared_sweep, sum_shared_sweeps
from core.hopfield.transforms import Unlearning
from core.jobs import run_job
from core.random_stream import RandomStream


def draw_states(rng, count, size):
    return to_spins(rng.random((count, size)) < 0.5)


def create_networks(rng, size):
    """Networks with ties, thresholds, asymmetry, self-connections and each kind of couplings."""
    patterns = draw_states(rng, 6, size)
    integers = rng.integers(-2, 3, (size, size))
    hebb = Network.from_patterns(patterns)
    networks = [
        hebb,
        Network.from_patterns(patterns, self_connections=True),
        Network.from_patterns(patterns, "projection", self_connections=True),
        hebb.with_changes(clamped=rng.random(size) < 0.3),
        hebb.with_changes(pins={(0, 1): 2.0}),
        hebb.with_changes(thresholds=rng.integers(-2, 3, size) * 2 / size),
        Network.from_weights(integers / 10, rng.integers(-2, 3, size) / 10),
        Network.from_weights(integers + integers.T, rng.choice([-1e6, 0, 1e6], size)),
        Network.from_weights(np.where(np.abs(integers) == 2, integers * 4000, integers)),
        Network.from_weights(rng.normal(size=(size, size))),
        Network.from_weights(np.zeros((size, size)), rng.normal(size=size)),
        *(Network.from_patterns(patterns, rule) for rule in ("projection", "covariance")),
    ]
    return [
        network.with_changes(ties=ties, units=units)
        for network in networks
        for ties in ("keep", "up", "down")
        for units in ("bipolar", "binary")
    ] + [Network.from_patterns(patterns, "dense")]


@pytest.mark.parametrize(("seed", "sweeps"), [(0, 1), (1, 2), (2, 12)])
def test_relax_networks_matches_recall(seed, sweeps):
    rng = np.random.default_rng(seed)
    networks = create_networks(rng, 9) + create_networks(rng, 24)
    cues = [draw_states(rng, rng.integers(5), network.size) for network in networks]
    final_states = run_job(relax_networks(networks, cues, UpdateSchedule(seed=seed), sweeps))
    for network, network_cues, states in zip(networks, cues, final_states, strict=True):
        expected = [recall(network, cue, sweeps=sweeps, seed=seed).state for cue in network_cues]
        assert states.tolist() == [state.tolist() for state in expected]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("factor", [1e-14, 1e-310])
@pytest.mark.parametrize("source", [0, 1])  # only even sources are sampled for the weights' unit
def test_relax_networks_keeps_tiny_weights(factor, source):
    rng = np.random.default_rng(10)
    weights = rng.integers(-2, 3, (40, 40)).astype(float)
    weights[5] = factor * (np.arange(40) == source)
    network, cues = Network.from_weights(weights), draw_states(rng, 10, 40)
    (states,) = run_job(relax_networks([network], [cues], UpdateSchedule(seed=1), 3))
    for cue, state in zip(cues, states, strict=True):
        assert np.array_equal(state, recall(network, cue, sweeps=3, seed=1).state)


@pytest.mark.parametrize("sweeps", [0, 1, 2, 12])
def test_relax_networks_merges_the_cues_of_a_repeated_network(sweeps):
    rng = np.random.default_rng(6)
    networks = [network for network in create_networks(rng, 24)[::7] for _ in range(3)]
    cues = [draw_states(rng, rng.choice([0, 3, 20]), 24) for _ in networks]
    final_states = run_job(relax_networks(networks, cues, UpdateSchedule(seed=2), sweeps))
    for network, network_cues, states in zip(networks, cues, final_states, strict=True):
        expected = [recall(network, cue, sweeps=sweeps, seed=2).state for cue in network_cues]
        assert states.tolist() == [state.tolist() for state in expected]


@pytest.mark.parametrize("update", ["shuffled", "random", "synchronous"])
def test_summed_sweeps_match_single_runs(update):
    rng, temperatures, sweeps = np.random.default_rng(7), np.array([0.5, 2]), range(3, 83)
    for network in create_networks(rng, 110)[1::21]:
        cues, schedule = draw_states(rng, 2, 110), UpdateSchedule(update, seed=5)
        result = run_job(sum_shared_sweeps(network, cues, schedule, sweeps, temperatures))
        for cue, temperature, state, total in zip(cues, temperatures, *result, strict=True):
            clock = sweeps.start * schedule.get_sweep_length(110)
            runs = [Run(network, cue, UpdateSchedule(update, temperature, 5), clock)]
            for _ in sweeps:
                runs.append(runs[-1].advance_steps(runs[-1].sweep_length))
            assert (state == runs[-1].state).all()
            assert (total == np.sum([run.state for run in runs[1:]], axis=0)).all()


@pytest.mark.parametrize("bound", [0.1, 0.5, 0.7, 1, 2.5, 3.25, 6.93, 30.5, 30.9, 31, 31.2, 40.01])
def test_bounded_weights_equal_the_floating_point_loop(bound):
    rng = np.random.default_rng(8)
    patterns, expected = to_spins(rng.random((300, 12)) < np.linspace(0, 1, 12)), np.zeros((12, 12))
    for x in patterns:
        expected = np.clip(expected + np.outer(x, x), -bound, bound)
    np.fill_diagonal(expected, 0)
    assert run_job(compute_bounded_weights(patterns, bound)).tobytes() == expected.tobytes()


@pytest.mark.parametrize("temperatures", [[0.4, 0], [0, 0.2, 0.5, 1, 3]])
def test_shared_sweeps_match_single_runs(temperatures):
    rng = np.random.default_rng(3)
    for network in create_networks(rng, 110)[::5]:
        states = cues = draw_states(rng, len(temperatures), network.size)
        for sweep_index in range(2):
            states = run_job(
                run_shared_sweep(
                    network,
                    states,
                    UpdateSchedule(seed=5),
                    sweep_index,
                    temperatures=np.array(temperatures),
                )
            )
        for cue, temperature, state in zip(cues, temperatures, states, strict=True):
            run = Run(network, cue, UpdateSchedule(temperature=temperature, seed=5))
            assert (run.advance_steps(2 * network.size).state == state).all()


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("units", ["bipolar", "binary"])
def test_screened_sweeps_match_single_runs(count, units):
    """Random cues start near a tie in every neuron, so the first screen is too narrow."""
    rng, temperatures, size = np.random.default_rng(count), np.array([0, 0, 0.05, 0.5, 1, 3]), 1500
    patterns = draw_states(rng, count, size)
    for ties, self_connections in (("keep", False), ("up", True), ("down", False)):
        network = Network.from_patterns(
            patterns, units=units, ties=ties, self_connections=self_connections
        )
        assert can_screen(network)
        for cues in (draw_states(rng, 6, size), patterns[[0] * 6]):
            job = sum_shared_sweeps(network, cues, UpdateSchedule(seed=5), range(2), temperatures)
            for cue, temperature, state in zip(cues, temperatures, run_job(job)[0], strict=True):
                expected = recall(network, cue, temperature=temperature, sweeps=2, seed=5).state
                assert np.array_equal(state, expected)


def test_small_recall_equals_the_stepper_bit_for_bit():
    rng, small_count = np.random.default_rng(9), 0
    networks = create_networks(rng, 8) + create_networks(rng, 41)
    networks.append(Network.from_patterns(draw_states(rng, 4, 20), gamma=0.3))
    for seed, network in enumerate(networks):
        network = network.with_changes(energy_factor="1" if seed % 4 else "1/2")
        if not is_small_recall(network, UpdateSchedule()):
            continue
        for cue in draw_states(rng, 4, network.size):
            result = recall(network, cue, seed=seed)
            expected = recall(network, cue, sweeps=1000, seed=seed)
            small_count += type(result) is not type(expected)
            assert result.state.tobytes() == expected.state.tobytes()
            assert result.energies.tobytes() == expected.energies.tobytes()
            assert result.verdict == expected.verdict
            assert result.states.tolist() == expected.states.tolist()
            assert repr(result) == repr(expected)
    assert small_count >= 96


def test_unlearning_matches_one_run_per_dream():
    unlearning = Unlearning(6, 0.5)
    for network in create_networks(np.random.default_rng(4), 12)[:-1]:
        network = network.with_changes(pins={})
        weights = network.weights()
        for dream in range(unlearning.dreams):
            rng = RandomStream([unlearning.seed, *b"unlearn", dream])
            seed = rng.draw_integers(2**31, 1).item()
            cue = rng.draw_uniform(network.size) < 0.5
            state = recall(network.with_changes(weights=weights), cue, sweeps=50, seed=seed).state
            weights = weights - 0.5 / network.size * (np.outer(state, state) - np.eye(network.size))
        assert run_job(unlearning.apply(network)).weights() == pytest.approx(weights)


def test_rounding_error_of_earlier_dreams_does_not_decide_ties():
    rng = np.random.default_rng(5)
    integers, errors = (np.triu(rng.integers(-1, 2, (12, 12)), 1) for _ in range(2))
    exact_weights = (integers + integers.T) * 1e-3
    rounded_weights = exact_weights + (errors + errors.T) * 1e-14
    for weights in (exact_weights, rounded_weights):
        job = Unlearning(4000, 0.012).unlearn_dreams(
            weights, Network.from_weights(weights), range(3990, 4000)
        )
        run_job(job)
    assert rounded_weights == pytest.approx(exact_weights, abs=1e-9)
