import itertools
import tracemalloc

import numpy as np
import pytest

from core import InputError, Network
from core.analysis.attractors.state_graph import compute_state_space, state_space
from core.jobs import run_job

EXACT_UPDATE_ORDERS = ["random", "sequential", "synchronous"]
THREE_NEURON_WEIGHTS = np.ones((3, 3)) - np.eye(3)


def build_transition_matrix(w, theta, clamped, update, units="bipolar", ties="keep"):
    """Build the transition matrix by applying the update rule directly to every state."""
    n = len(w)
    states = list(itertools.product((-1, 1), repeat=n))
    code = {state: k for k, state in enumerate(states)}

    def decide_output(x, i):
        v = sum(w[i][j] * (x[j] if units == "bipolar" else x[j] > 0) for j in range(n)) - theta[i]
        if clamped[i] or (v == 0 and ties == "keep"):
            return x[i]
        return 1 if v >= 0 else -1

    def update_neuron(x, i):
        return (*x[:i], decide_output(x, i), *x[i + 1 :])

    p = np.zeros((2**n, 2**n))
    for x in states:
        if update == "random":
            for i in range(n):
                p[code[x], code[update_neuron(x, i)]] += 1 / n
        elif update == "synchronous":
            p[code[x], code[tuple(decide_output(x, i) for i in range(n))]] = 1
        else:
            y = x
            for i in range(n):
                y = update_neuron(y, i)
            p[code[x], code[y]] = 1
    return p


def compute_reference_probabilities(p):
    """Map each attractor's codes to its probability from each state, by repeated squaring."""
    reachable, limit = (p > 0) | np.eye(len(p), dtype=bool), p
    for _ in range(24):
        reachable, limit = reachable.astype(float) @ reachable > 0, limit @ limit
    closed = {
        tuple(np.flatnonzero(row)) for k, row in enumerate(reachable) if reachable[row, k].all()
    }
    return {codes: limit[:, codes].sum(1) for codes in closed}


def create_random_case(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 8))
    w = rng.integers(-3, 4, (n, n))
    if seed % 3 == 0:
        w = w + w.T
    if seed % 4:
        np.fill_diagonal(w, 0)
    theta = rng.integers(-2, 3, n) * (seed % 2)
    clamped = rng.random(n) < 0.2 * (seed % 5 == 0)
    units, ties = "binary" if seed % 7 == 0 else "bipolar", "up" if seed % 11 == 0 else "keep"
    net = Network.from_weights(w / 10, theta / 10).with_changes(
        clamped=clamped, units=units, ties=ties
    )
    return net, lambda update: build_transition_matrix(w, theta, clamped, update, units, ties)


@pytest.mark.parametrize("update", EXACT_UPDATE_ORDERS)
def test_attractors_and_probabilities_match_brute_force(update):
    lengths = set()
    for seed in range(90):
        net, matrix = create_random_case(seed)
        expected, space = compute_reference_probabilities(matrix(update)), state_space(net, update)
        actual = [tuple(sorted(a.codes)) for a in space.attractors]
        assert sorted(actual) == sorted(expected)
        table = np.column_stack([expected[codes] for codes in actual])
        assert [a.share for a in space.attractors] == pytest.approx(table.mean(0), abs=1e-7)
        start = seed % 2**net.size
        assert run_job(space.propagate_from_code(start)) == pytest.approx(table[start], abs=1e-7)
        membership = np.column_stack([space.chain.attractor_roots == root for root in space.roots])
        assert run_job(space.chain.compute_expected_values(membership * 1.0)) == pytest.approx(
            table, abs=1e-7
        )
        lengths |= set(map(len, actual))
    assert len(lengths) > 4


def test_energies_match_formula_in_code_order():
    rng = np.random.default_rng(1)
    w, theta = rng.normal(size=(5, 5)), rng.normal(size=5)
    states = np.array(list(itertools.product((-1, 1), repeat=5)))
    expected = [-x @ w @ x / 2 + theta @ x for x in states]
    assert state_space(Network.from_weights(w, theta)).energies == pytest.approx(expected)


@pytest.mark.parametrize("update", [*EXACT_UPDATE_ORDERS, "shuffled"])
def test_three_neurons_converge_to_majority_state(update):
    space = state_space(Network.from_weights(THREE_NEURON_WEIGHTS), update)
    assert space.energies.tolist() == [-3, 1, 1, 1, 1, 1, 1, -3]
    assert [a.states.tolist() for a in space.attractors] == [[[1, 1, 1]], [[-1, -1, -1]]]
    assert [a.share for a in space.attractors] == [0.5, 0.5]
    assert run_job(space.propagate_from_code(0b100)).tolist() == [0, 1]


def test_mutually_inhibiting_pair_cycles_only_when_synchronous():
    net = Network.from_weights([[0, -1], [-1, 0]])
    cycle = state_space(net, "synchronous").attractors[0]
    assert (cycle.states.tolist(), cycle.share) == ([[1, 1], [-1, -1]], 0.5)
    assert (cycle.verdict.kind, cycle.verdict.cycle_length) == ("cycle", 2)
    assert run_job(state_space(net).propagate_from_code(0b11)).tolist() == [0.5, 0.5]


def test_cycle_lists_states_in_trajectory_order():
    net = Network.from_weights([[0, 1], [-1, 0]])
    (cycle,) = state_space(net).attractors
    assert cycle.states.tolist() == [[1, 1], [1, -1], [-1, -1], [-1, 1]]
    assert not cycle.has_branches


def test_symmetric_weights_give_no_synchronous_cycle_longer_than_two():
    for seed in range(20):
        w = np.random.default_rng(seed).normal(size=(8, 8))
        space = state_space(Network.from_weights(w + w.T), "synchronous")
        assert max(len(a.states) for a in space.attractors) <= 2


def test_fixed_points_include_equally_many_memories_and_inverses():
    patterns = np.random.default_rng(4).choice([-1, 1], (3, 14))
    kinds = [a.verdict.kind for a in state_space(Network.from_patterns(patterns)).attractors]
    assert kinds.count("memory") == kinds.count("inverse") > 0


def test_clamp_state_restricts_space_to_reachable_states():
    net = Network.from_weights(THREE_NEURON_WEIGHTS).with_changes(
        clamped=np.array([False, True, False])
    )
    space = run_job(compute_state_space(net, "random", np.array([1, -1, 1], np.int8)))
    assert space.energies.tolist() == [-3, 1, 1, 1]
    assert [(a.states.tolist(), a.share) for a in space.attractors] == [
        ([[-1, -1, -1]], 0.75),
        ([[1, -1, 1]], 0.25),
    ]
    fully_clamped = net.with_changes(clamped=np.ones(3, bool))
    (attractor,) = run_job(
        compute_state_space(fully_clamped, "sequential", np.array([1, -1, 1], np.int8))
    ).attractors
    assert attractor.states.tolist() == [[1, -1, 1]]


def test_basin_fractions_sum_to_one_when_cyclic_component_is_large():
    large_case_count = 0
    for seed in range(12):
        w = np.random.default_rng(seed).normal(size=(12, 12)) * (1 - np.eye(12))
        space = state_space(Network.from_weights(w))
        large_case_count += len(space.roots) > 1 and len(space.chain.cyclic_states) > 3000
        assert space.basin_fractions.sum() == pytest.approx(1, abs=1e-9)
    assert large_case_count


def test_memory_use_is_bounded_when_every_state_is_an_attractor():
    tracemalloc.start()
    space = state_space(Network.from_weights(np.zeros((16, 16))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 2**16
    assert len(space.attractors) == 2**16
    assert space.attractors[-1].share == 2**-16
    assert len(space.attractors[10:20]) == 10


def test_state_space_rejects_unsupported_size_order_and_delays():
    with pytest.raises(InputError, match="20 neurons"):
        state_space(Network.from_weights(np.zeros((21, 21))))
    with pytest.raises(InputError, match="synchronous"):
        state_space(Network.from_weights(THREE_NEURON_WEIGHTS), "parallel")
    with pytest.raises(InputError, match="delayed"):
        state_space(Network.from_patterns([[1, -1], [1, 1]]).with_changes(sequence=(1.0, 2)))
