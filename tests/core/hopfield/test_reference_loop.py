"""Compares every optimised path, flip for flip, with a sequential loop in exact fractions."""

import itertools
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from core import Network, recall, recall_many
from core.hopfield import recall as recall_module
from core.hopfield import schedule as schedules
from core.hopfield import update_loop
from core.hopfield.couplings import low_rank, pinned
from core.hopfield.dynamics import UPDATE_ORDERS, Run, UpdateSchedule
from core.hopfield.rules import Covariance, Dense, Hebb, resolve_rule
from core.jobs import run_job

SWEEP_COUNT = 4
to_fractions = np.vectorize(Fraction, otypes=[object])


def draw_tenths(rng, shape):
    """Return random multiples of 0.1, which often tie and are inexact as floats."""
    return to_fractions(rng.integers(-3, 4, shape).astype(object)) / 10


def compute_projection_weights(x):
    w = to_fractions(np.zeros((x.shape[1],) * 2, object))
    for row in x:
        residual = row - w @ row
        if residual @ residual:
            w = w + np.outer(residual, residual) / (residual @ residual)
    return w


def compute_storkey_weights(x):
    n = x.shape[1]
    w = to_fractions(np.zeros((n, n), object))
    for row in x:
        h = w @ row
        w = w + (np.outer(row, row) - np.outer(row, h) - np.outer(h, row) + 2 * w) / n
        np.fill_diagonal(w, 0)
    return w


def compute_perceptron_weights(x, epochs=300):
    n = x.shape[1]
    w, x = np.zeros((n, n), int), x.astype(int)
    for row in itertools.chain.from_iterable([x] * epochs):
        w += np.outer(row * (row * (w @ row) <= n), row)
        np.fill_diagonal(w, 0)
    return to_fractions(w.astype(object)) / n


def compute_covariance_weights(x):
    f = Fraction(int((x > 0).sum()), x.size)
    codes = (x + 1) / 2 - f
    return codes.T @ codes / (x.shape[1] * f * (1 - f) or 1)


PAIRWISE_RULES = {
    "hebb": ("hebb", lambda x: x.T @ x / x.shape[1]),
    "hand sums": (Hebb(gamma="1"), lambda x: x.T @ x),
    "per pattern": (Hebb(gamma="1/P"), lambda x: x.T @ x / len(x)),
    "custom rate": (Hebb("other", 0.3), lambda x: x.T @ x * Fraction(3, 10)),
    "projection": ("projection", compute_projection_weights),
    "storkey": ("storkey", compute_storkey_weights),
    "perceptron": ("perceptron", compute_perceptron_weights),
    "covariance": (Covariance(threshold=0, adapt=False), compute_covariance_weights),
}
DENSE_RULES = {
    "degree 2": Dense(degree=2),
    "degree 3": Dense(),
    "degree 19": Dense(degree=19),
    "exponential": Dense(function="exponential"),
}
NETWORK_KINDS = ["symmetric", "asymmetric", *PAIRWISE_RULES, *DENSE_RULES]


class ReferenceNetwork:
    """A random network in two forms: the implementation (`net`) and the exact equations."""

    def __init__(self, kind, rng):
        self.n = n = int(rng.choice([1, 2, 3, 5, 8, 12]))
        self.patterns = rng.choice([-1, 1], (rng.integers(1, 6), n))
        self.dense_rule, self.w = DENSE_RULES.get(kind), None
        self.is_binary = kind in ("symmetric", "asymmetric", "hebb", "covariance") and draw_bool(
            rng
        )
        net = self._create_network(kind, rng)
        self.theta = draw_tenths(rng, n) * draw_bool(rng)
        self.clamped = (rng.random(n) < 0.3) & draw_bool(rng)
        self.ties = str(rng.choice(["keep", "up", "down"]))
        self.energy_factor = str(rng.choice(["1/2", "1"]))
        self.sequence_strength = Fraction(3, 2) * (len(net.patterns) > 0 and rng.random() < 0.15)
        self.net = net.with_changes(
            thresholds=self.theta.astype(float),
            clamped=self.clamped if self.clamped.any() else None,
            units="binary" if self.is_binary else "bipolar",
            ties=self.ties,
            energy_factor=self.energy_factor,
            pins=self._draw_pins(rng) if not self.dense_rule and draw_bool(rng) else {},
            sequence=(float(self.sequence_strength), 2),
        )

    def _create_network(self, kind, rng):
        if self.dense_rule:
            return Network.from_patterns(self.patterns, self.dense_rule)
        if kind in PAIRWISE_RULES:
            rule, weights = PAIRWISE_RULES[kind]
            self.w = weights(to_fractions(self.patterns.astype(object)))
            rule = resolve_rule(rule)
            self_connections = rule.supports_self_connections and draw_bool(rng)
            if not self_connections:
                np.fill_diagonal(self.w, 0)
            patterns = self.patterns.astype(np.int8)
            return run_job(Network.learn_patterns(patterns, rule, rule.units[0], self_connections))
        self.w = draw_tenths(rng, (self.n, self.n))
        if kind == "symmetric":
            self.w = np.triu(self.w) + np.triu(self.w, 1).T
        if draw_bool(rng):
            np.fill_diagonal(self.w, 0)
        return Network.from_weights(self.w.astype(float))

    def _draw_pins(self, rng):
        pins, mirrored = {}, draw_bool(rng)
        for (i, j), value in zip(
            rng.integers(self.n, size=(6, 2)), draw_tenths(rng, 6), strict=True
        ):
            for key in [(i, j), (j, i)][: 1 + mirrored]:
                self.w[key], pins[key] = value, float(value)
        return pins

    def compute_outputs(self, x):
        return ((x + 1) // 2 if self.is_binary else x).astype(object)

    def compute_dense_energy(self, x):
        overlaps = (self.patterns @ x).tolist()
        if self.dense_rule.function == "polynomial":
            return Fraction(-sum(m**self.dense_rule.degree for m in overlaps))
        with localcontext(prec=40):
            return -Fraction(sum(Decimal(m).exp() for m in sorted(overlaps)).ln())

    def compute_energy(self, x):
        s = self.compute_outputs(x)
        multiplier = 2 if self.energy_factor == "1" and not self.dense_rule else 1
        return multiplier * float(
            (self.compute_dense_energy(x) if self.dense_rule else -s @ self.w @ s / 2)
            + self.theta @ s
        )

    def compute_field(self, x, i, past=None):
        if self.dense_rule:
            on, off = (np.where(np.arange(self.n) == i, value, x) for value in (1, -1))
            v = (self.compute_dense_energy(off) - self.compute_dense_energy(on)) / 2
        else:
            v = self.w[i] @ self.compute_outputs(x)
        if past is not None:
            next_patterns = np.roll(self.patterns, -1, axis=0)
            v += (
                self.sequence_strength
                * (next_patterns[:, i] @ self.patterns @ self.compute_outputs(past))
                / self.n
            )
        v -= self.theta[i]
        return round(v, 30) if self.dense_rule else v  # logarithms are accurate to 40 digits

    def decide_output(self, x, i, past=None, noise=0):
        v = self.compute_field(x, i, past) - Fraction(noise) * (2 if self.is_binary else 1)
        if self.clamped[i] or (v == 0 and self.ties == "keep"):
            return x[i]
        return 1 if v > 0 or (v == 0 and self.ties == "up") else -1

    def compute_trajectory(self, x, schedule):
        """The state at every clock, until it settles."""
        states, past = [x], [x, x]
        for clock in range(SWEEP_COUNT * schedule.get_sweep_length(self.n)):
            if self.is_settled(x, schedule):
                break
            x = self._apply_update(x, schedule, clock, past[0])
            states.append(x)
            if (clock + 1) % schedule.get_sweep_length(self.n) == 0:
                past = [past[1], x]
        return states

    def _apply_update(self, x, schedule, clock, past):
        if schedule.update == "synchronous":
            neurons, first = range(self.n), clock * self.n
        elif schedule.order:
            neurons, first = [schedule.order[clock % self.n]], clock
        else:
            neurons, first = schedule.draw_neurons(self.n, clock, 1), clock
        noise = (
            schedule.draw_noise(first, len(neurons), self.n)
            if schedule.temperature
            else [0] * len(neurons)
        )
        next_state = x.copy()
        for i, eta in zip(neurons, noise, strict=True):
            next_state[i] = self.decide_output(x, i, past, eta)
        return next_state

    def is_settled(self, x, schedule):
        can_settle = not (schedule.temperature or self.sequence_strength)
        return can_settle and all(self.decide_output(x, i) == x[i] for i in range(self.n))

    def create_approx(self, values):
        return pytest.approx(values, rel=1e-9, abs=1e-9 + 1e-13 * self.max_term)

    @property
    def max_term(self):
        polynomial = self.dense_rule and self.dense_rule.function == "polynomial"
        return (self.n + 2) ** self.dense_rule.degree if polynomial else 1


def draw_bool(rng):
    return bool(rng.integers(2))


@pytest.fixture(params=["small", "large"])
def code_paths(request, monkeypatch):
    """With "large", force small networks onto the code paths of large ones."""
    monkeypatch.setattr(recall_module, "_MIN_LOOP_BATCH_SIZE", 6)
    if request.param == "large":
        monkeypatch.setattr(low_rank, "_MAX_LOOP_SIZE", 0)
        monkeypatch.setattr(update_loop, "_BLOCK_LENGTH", 3)
        monkeypatch.setattr(update_loop, "_MAX_SMALL_NETWORK_SIZE", 0)
        monkeypatch.setattr(pinned, "MAX_MATERIALIZED_SIZE", 0)
        monkeypatch.setattr(low_rank, "_MAX_PRECONVERTED_CELLS", 0)
        monkeypatch.setattr(low_rank, "CACHE_CELLS", 8)
        monkeypatch.setattr(low_rank, "_MAX_BLOCK_LENGTH", 5)
        monkeypatch.setattr(schedules, "MAX_SORTED_SHUFFLE_SIZE", 0)
        monkeypatch.setattr(schedules, "_DRAW_BATCH_SIZE", 7)


def parametrize_cases(test):
    test = settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])(
        given(seed=st.integers(0, 2**32))(test)
    )
    return pytest.mark.usefixtures("code_paths")(
        pytest.mark.parametrize("kind", NETWORK_KINDS)(test)
    )


def draw_case(kind, seed):
    rng = np.random.default_rng(seed)
    reference = ReferenceNetwork(kind, rng)
    schedule = UpdateSchedule(
        str(rng.choice(list(UPDATE_ORDERS))), float(rng.choice([0, 0, 0.4])), seed
    )
    if schedule.update == "sequential" and draw_bool(rng):
        schedule = replace(schedule, order=tuple(rng.permutation(reference.n).tolist()))
    return rng, reference, schedule, rng.choice(np.int8([-1, 1]), (8, reference.n))


@parametrize_cases
def test_run_matches_reference_loop_for_any_split(kind, seed):
    rng, reference, schedule, (cue, *_) = draw_case(kind, seed)
    states = reference.compute_trajectory(cue, schedule)
    run, last = Run(reference.net, cue, schedule), len(states) - 1
    end = SWEEP_COUNT * run.sweep_length
    while run.clock < last:
        previous_run, count = run, min(end - run.clock, rng.choice([1, 2, 5, 30]))
        run = previous_run.advance_steps(count)
        assert run.clock == min(previous_run.clock + count, last)
        assert previous_run.state.tolist() == states[previous_run.clock].tolist()
        assert run.state.tolist() == states[run.clock].tolist()
        assert run.is_settled == reference.is_settled(run.state, schedule)
        assert run.energy == reference.create_approx(reference.compute_energy(run.state))
        if draw_bool(rng):
            run = Run(reference.net, run.state, schedule, run.clock, run.past_states)


@parametrize_cases
def test_recall_records_energy_after_every_flip(kind, seed):
    _, reference, schedule, (cue, *_) = draw_case(kind, seed)
    states = reference.compute_trajectory(cue, schedule)
    run = recall(
        reference.net,
        cue,
        schedule.update,
        schedule.temperature,
        SWEEP_COUNT,
        seed,
        order=schedule.order or None,
    )
    if run.verdict.kind == "cycle":
        sweep, length = schedule.get_sweep_length(reference.n), run.verdict.cycle_length
        sweep_states = [tuple(state) for state in states[::sweep]]
        first = next(k for k, state in enumerate(sweep_states) if state in sweep_states[:k])
        assert first - sweep_states.index(sweep_states[first]) == length
        states = states[: first * sweep + 1]
    changes = [cue] + [b for a, b in itertools.pairwise(states) if (a != b).any()]
    assert run.state.tolist() == states[-1].tolist()
    assert run.energies.tolist() == reference.create_approx(
        [reference.compute_energy(x) for x in changes]
    )


@parametrize_cases
def test_recall_many_matches_individual_recalls(kind, seed):
    _, reference, schedule, cues = draw_case(kind, seed)
    options = {
        "update": schedule.update,
        "temperature": schedule.temperature,
        "sweeps": SWEEP_COUNT,
        "order": schedule.order or None,
    }
    expected_states = [
        recall(reference.net, cue, seed=seed, **options).state.tolist() for cue in cues
    ]
    assert recall_many(reference.net, cues, seed, **options).tolist() == expected_states


@parametrize_cases
def test_batch_resolves_ties_when_noise_is_below_rounding_error(kind, seed):
    _, reference, _, cues = draw_case(kind, seed)
    options = {"temperature": 1e-30, "sweeps": SWEEP_COUNT, "seed": seed}
    expected = [recall(reference.net, cue, **options).state.tolist() for cue in cues]
    assert recall_many(reference.net, cues, **options).tolist() == expected


@example(seed=1120)  # Storkey weights that cancel
@parametrize_cases
def test_fields_energies_and_weights_match_reference(kind, seed):
    _, reference, schedule, states = draw_case(kind, seed)
    net, all_neurons, states = reference.net, range(reference.n), states[:2]
    fields = [[reference.compute_field(x, i) for i in all_neurons] for x in states]
    assert net.compute_fields_batch(states) == reference.create_approx(np.array(fields, float))
    assert np.sign(net.compute_fields_batch(states)).tolist() == np.sign(fields).tolist()
    assert net.compute_energies(states).tolist() == reference.create_approx(
        [reference.compute_energy(x) for x in states]
    )
    assert net.find_unstable_neurons_batch(states).tolist() == [
        [reference.decide_output(x, i) != x[i] for i in all_neurons] for x in states
    ]
    x, run = states[0], Run(net, states[0], schedule)
    for i in all_neurons:
        change = reference.compute_energy(
            np.where(np.arange(reference.n) == i, -x, x)
        ) - reference.compute_energy(x)
        assert run.compute_energy_change(i) == reference.create_approx(change)
        assert [run.compute_field(i), run.fields[i]] == reference.create_approx(
            [float(reference.compute_field(x, i, x))] * 2
        )
        assert (
            run.is_unstable(i) == run.unstable_mask[i] == (reference.decide_output(x, i, x) != x[i])
        )
    if not reference.dense_rule:
        assert net.weights() == reference.create_approx(reference.w.astype(float))
        assert net.has_negative_diagonal == (reference.w.diagonal() < 0).any()
        assert not net.is_symmetric or (reference.w == reference.w.T).all()


@pytest.mark.parametrize("update", ["shuffled", "random", "sequential"])
@pytest.mark.parametrize(("size", "count"), [(300, 60), (1500, 200), (20_000, 4)])
def test_long_blocks_match_reference_loop_from_random_states(update, size, count):
    rng = np.random.default_rng(size)
    patterns, cues = rng.choice([-1, 1], (count, size)), rng.choice([-1, 1], (6, size))
    schedule, x = UpdateSchedule(update, seed=3), cues[0].copy()
    overlaps, energies = patterns @ x, []
    for i in np.concatenate([schedule.draw_neurons(size, k * size, size) for k in range(2)]):
        if x[i] * (patterns[:, i] @ overlaps) < count:
            x[i] *= -1
            overlaps += 2 * x[i] * patterns[:, i]
            energies.append((count * size - overlaps @ overlaps) / (2 * size))
    nets = [Network.from_patterns(patterns)]
    if size < 2000:
        nets.append(Network.from_weights(nets[0].weights()))
    for net in nets:
        run = recall(net, cues[0], update, sweeps=2, seed=3)
        assert np.array_equal(run.state, x)
        np.testing.assert_allclose(run.energies[1:], energies, atol=1e-9)
        assert np.array_equal(recall_many(net, cues, 3, update=update, sweeps=2)[0], x)
