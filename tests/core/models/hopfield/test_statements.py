"""Every generated sentence about a Hopfield result, checked against brute force."""

import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.attractors.recall_curves import RecallCurves
from core.analysis.attractors.sampling import SamplingContext
from core.analysis.attractors.state_graph import compute_state_space
from core.hopfield.network import Network
from core.hopfield.recall import recall
from core.hopfield.rules import Bounded, Covariance, Dense, Hebb, Perceptron, Projection, Storkey
from core.hopfield.transforms import ClipToSign
from core.hopfield.verdict import classify_fixed_point
from core.jobs import run_job
from core.lessons.exercises.hopfield import build_exercise
from core.models.catalog import create_circuit
from core.models.hopfield import arithmetic, facts, memory_facts, stability_report
from core.models.hopfield.ablation import attribute_instability
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.network_builder import PinnedWeight
from core.numbers import fit_sum_format

FAMILIES = (
    "random", "sparse", "correlated", "overloaded", "asymmetric", "clamped", "binary", "edited",
    "covariance", "projection", "storkey", "bounded", "perceptron", "ties-up", "clipped",
)  # fmt: skip
RULES = {
    "covariance": Covariance(),
    "projection": Projection(),
    "storkey": Storkey(),
    "bounded": Bounded(),
    "perceptron": Perceptron(epochs=3),
}
each_family = pytest.mark.parametrize("family", FAMILIES)


def create_spins(rng, shape, activity=0.5):
    return np.where(rng.random(shape) < activity, 1, -1).astype(np.int8)


def create_document(patterns, **fields):
    names = tuple(f"M{index}" for index in range(len(patterns)))
    return HopfieldDocument(
        **{"state": patterns[0], "memories": patterns, "memory_names": names} | fields
    )


def generate_documents(family, sizes=(3, 6, 7, 12, 21, 30)):
    for size in sizes:
        rng = np.random.default_rng([FAMILIES.index(family), size])
        count = size if family == "overloaded" else int(rng.integers(1, 7))
        activity = 0.15 if family in ("sparse", "covariance") else 0.5
        patterns = create_spins(rng, (count, size), activity)
        if family == "correlated":
            patterns = patterns[0] * create_spins(rng, (count, size), 0.8)
        fields = {"state": create_spins(rng, size), "rule": RULES.get(family, Hebb())}
        if family in ("binary", "covariance"):
            fields["units"] = "binary"
        if family in ("edited", "covariance"):
            fields["thresholds"] = rng.normal(0, 0.3, size)
        if family == "edited":
            fields["pins"] = (PinnedWeight(0, 1, -1.2345678), PinnedWeight(1, 0, -1.2345678))
        if family == "asymmetric":
            fields |= {"given": rng.normal(0, 0.3, (size, size)), "unlocked": True}
        if family == "clamped":
            fields["clamped"] = np.arange(size) % 3 == 0
        if family == "ties-up":
            fields["ties"] = "up"
        if family == "clipped":
            fields["transforms"] = (ClipToSign(),)
        yield create_document(patterns, **fields)


def get_outputs(document, state):
    return np.where(state > 0, 1.0, -1.0 if document.units == "bipolar" else 0.0)


def compute_fields(document, state):
    network = document.network
    return np.round(network.weights() @ get_outputs(document, state) - network.thresholds, 10)


def compute_energy(document, state):
    x, network = get_outputs(document, state), document.network
    return -x @ network.weights() @ x / 2 + network.thresholds @ x


def find_unstable(document, state):
    fields = compute_fields(document, state)
    mask = (state * fields < 0) | ((fields == 0) & (state < 0) & (document.ties == "up"))
    return mask if document.clamped is None else mask & ~document.clamped


def flip_cell(state, index):
    return np.where(np.arange(len(state)) == index, -state, state).astype(np.int8)


def correlate(pattern, state):
    if pattern.std() == 0:
        return np.mean(pattern * state)
    return np.corrcoef(pattern, state)[0, 1] if state.std() else 0.0


def evaluate(text):
    """Evaluate a printed sum of products exactly."""
    text = re.sub(r" \(terms [<>] 0\)|,", "", text).replace("−", "-").replace("½", "0.5")
    while match := re.search(r"\(([^()]*)\)", text):
        text = f"{text[: match.start()]}{evaluate(match[1])}{text[match.end() :]}"
    tokens = ["+", *text.replace("--", "").split()]
    return sum(
        Fraction(f"{sign}1") * np.prod([Fraction(x) for x in term.split("·")])
        for sign, term in zip(tokens[::2], tokens[1::2], strict=True)
    )


def assert_prints_as(value, text, digits=4):
    """Assert that `text` is within half a unit of its last significant digit of `value`."""
    printed = float(evaluate(text))
    unit = 10.0 ** (np.floor(np.log10(abs(printed))) + 1 - digits) if printed else 1e-10
    assert abs(float(value) - printed) <= 0.5001 * unit, (float(value), text)


def assert_sum_holds(line, digits=4):
    *_, expression, relation, result = re.split(r"(?:^|\s)([=≈]) ", line)
    if relation == "=":
        assert_prints_as(evaluate(expression), result, digits)
    else:
        assert float(evaluate(expression)) == pytest.approx(float(evaluate(result)), abs=0.01)
    return result


# Verdicts


@each_family
def test_verdict_matches_literal_correlations(family):
    rng = np.random.default_rng(0)
    for document in generate_documents(family, (7, 30, 120)):
        patterns, size = document.patterns, document.size
        majority = np.where(patterns[:3].sum(0) > 0, 1, -1).astype(np.int8)
        blank = np.full(size, -1, np.int8)
        bases = [patterns[0], -patterns[-1], majority, blank, -blank, create_spins(rng, size)]
        for state in [*bases, *(flip_cell(base, 1) for base in bases)]:
            verdict = classify_fixed_point(document.network, state)
            correlations = np.abs([correlate(pattern, state) for pattern in patterns])
            assert abs(verdict.correlation) == pytest.approx(correlations.max(), abs=1e-9)
            is_exact = (np.abs(patterns @ state.astype(int)) == size).any()
            assert (verdict.kind == "silent") == (state.max() < 0 and not is_exact)
            target = np.sign(np.array(verdict.signs) @ patterns[list(verdict.memories)])
            assert verdict.error_count == np.count_nonzero(target != state)
            if verdict.kind in ("memory", "inverse", "mixture"):
                assert correlate(target, state) > 0.9
            elif verdict.kind == "spurious":
                assert correlations.max() <= 0.9 + 1e-9
            if verdict.kind != "mixture":
                nearest = stability_report.find_nearest_memory(replace(document, state=state))
                assert nearest == (*verdict.memories, *verdict.signs)


def test_sparse_states_are_classified_by_correlation():
    patterns = create_spins(np.random.default_rng(0), (20, 1000), 0.04)
    network = Network.from_patterns(patterns)
    blank = np.full(1000, -1, np.int8)
    assert (
        classify_fixed_point(network, blank).format_description([""] * 20)
        == "A silent state: every neuron is off"
    )
    assert classify_fixed_point(network, flip_cell(blank, 0)).kind == "spurious"
    assert classify_fixed_point(network, np.maximum(patterns[0], patterns[1])).kind == "spurious"
    assert classify_fixed_point(network, flip_cell(patterns[3], 0))[:4] == ("memory", (3,), (1,), 1)


def test_blank_state_that_is_stored_or_inverted_is_not_silent():
    blank = np.full(3, -1, np.int8)
    assert classify_fixed_point(Network.from_patterns([blank]), blank).kind == "memory"
    assert classify_fixed_point(Network.from_patterns([-blank]), blank).kind == "inverse"


def test_mixture_errors_are_counted_across_chunks():
    patterns = create_spins(np.random.default_rng(0), (3, 150_000))
    state = np.sign(patterns.sum(0)).astype(np.int8)
    state[::1000] *= -1
    verdict = classify_fixed_point(Network.from_patterns(patterns), state)
    assert (verdict.kind, verdict.error_count) == ("mixture", 150)


# Banner, caveats, notes and arithmetic


@each_family
def test_banner_and_caveats_match_the_trajectory(family):
    for document, update in product(
        generate_documents(family, (6, 12)), ("sequential", "synchronous")
    ):
        document = replace(document, update=update)
        may_rise = any(
            "can rise" in warning_text for warning_text in create_circuit(document).get_warnings()
        )
        for _ in range(3 * document.size):
            text = create_circuit(document).get_status().text
            is_stable = not find_unstable(document, document.state).any()
            assert text.startswith("Fixed point") == is_stable
            if match := re.search(r"nearest memory is (the inverse of )?M(\d+)", text):
                scores = np.array([correlate(x, document.state) for x in document.patterns])
                score = scores[int(match[2])] * (-1 if match[1] else 1)
                assert score == pytest.approx(np.abs(scores).max())
            if match := re.search(r"cycle of length (\d+)", text):
                later = document.advance_steps(int(match[1]) * document.ticks_per_sweep)
                assert np.array_equal(later.state, document.state)
            before, document = compute_energy(document, document.state), document.advance_steps(1)
            assert may_rise or compute_energy(document, document.state) <= before + 1e-9


@each_family
def test_neuron_notes_and_worksheets_match_literal_sums(family):
    for document in generate_documents(family):
        state = document.state
        fields, unstable_mask = compute_fields(document, state), find_unstable(document, state)
        for index in range(document.size):
            note = arithmetic.describe_next_update(document, index).text
            assert ("will flip" in note) == unstable_mask[index]
            assert_prints_as(fields[index], re.search(r"v = (\S+)", note)[1], 3)
            if match := re.search(r"θ = (\S+),", note):
                assert_prints_as(document.network.thresholds[index], match[1], 3)
            *_, total, decision, change = arithmetic.build_neuron_worksheet(document, index).lines
            is_bare = total.text.count(" ") == 1
            result = total.text.split()[-1] if is_bare else assert_sum_holds(total.text)
            assert_prints_as(fields[index], result)
            assert ("becomes" in decision.text) == unstable_mask[index]
            expected = compute_energy(document, flip_cell(state, index))
            expected -= compute_energy(document, state)
            assert_prints_as(expected, change.text.split()[-1].rstrip(")"), 5)


@each_family
def test_energy_terms_add_up_as_printed(family):
    for document in generate_documents(family):
        sheet = arithmetic.build_stability_worksheet(document)
        unstable_count = np.count_nonzero(find_unstable(document, document.state))
        assert sheet.title.startswith(f"No: {unstable_count} " if unstable_count else "Yes")
        lines = [line.text for line in sheet.lines]
        terms = [line for line in lines if line.startswith("\t") and "=" in line]
        for line in terms:
            if "more term" not in line:
                assert_sum_holds(line)
        total = lines[-1].removeprefix("E = ")
        assert_prints_as(compute_energy(document, document.state), total, 5)
        if "rounded" not in lines[-2]:
            assert_prints_as(sum(evaluate(line.split()[-1]) for line in terms), total, 5)


def test_sum_format_adds_digits_for_cancellation():
    output = 0.99996345
    assert fit_sum_format([(0.2, 1), (-0.2, output)], 0.2 * (1 - output), 3, 3) == (8, "=")
    assert fit_sum_format([[0.25], [-1.125]], -0.875) == (4, "=")
    assert fit_sum_format([[0.1], [0.2], [-0.3]], 0) == (3, "=")
    assert fit_sum_format([[1 / 3], [1 / 3], [-2 / 3]], 0) == (3, "≈")


def test_dense_energy_formula_gives_the_printed_energy():
    patterns = create_spins(np.random.default_rng(0), (3, 8))
    dots = patterns @ patterns[0].astype(int)
    for rule, formula, energy in (
        (Dense("exponential"), "E = −ln Σ exp(pattern · x)", -np.log(np.exp(dots).sum())),
        (Dense(), "E = −Σ (pattern · x)ⁿ,  n = 3", -(dots**3).sum()),
    ):
        lines = arithmetic.build_stability_worksheet(create_document(patterns, rule=rule)).lines
        assert lines[-2].text == formula
        assert_prints_as(energy, lines[-1].text.split()[-1], 5)


@pytest.mark.parametrize("rule", [Dense(), Dense("exponential")])
def test_dense_input_is_half_the_energy_difference(rule):
    rng = np.random.default_rng(0)
    document = create_document(
        create_spins(rng, (3, 8)), rule=rule, state=create_spins(rng, 8), thresholds=rng.random(8)
    )
    state, compute = document.state, document.network.energy
    for index in range(8):
        expected = state[index] * (compute(flip_cell(state, index)) - compute(state)) / 2
        assert_prints_as(
            expected, arithmetic.build_neuron_worksheet(document, index).lines[0].text.split()[-1]
        )


def test_stability_is_qualified_by_temperature_clamps_and_delay():
    document = create_document(np.ones((1, 4), np.int8))
    for fields, title in (
        ({"temperature": 1.0}, "Only at T = 0: no neuron wants to flip"),
        ({"clamped": np.arange(4) == 0}, "Yes: no free neuron wants to flip"),
        ({"sequence": 1.0}, "Until the delayed input changes: no neuron wants to flip"),
    ):
        assert arithmetic.build_stability_worksheet(replace(document, **fields)).title == title


# Why?, advice and the rule comparison


def count_unstable_with(document, patterns, state):
    return np.count_nonzero(find_unstable(replace(document, memories=patterns), state))


@each_family
def test_explanation_matches_relearning(family):
    for document in generate_documents(family):
        patterns = document.patterns
        for memory, pattern in enumerate(patterns[:2]):
            diagnosis = run_job(attribute_instability(document, memory))
            unstable_mask = find_unstable(document, pattern)
            support = pattern * compute_fields(document, pattern)
            finding = stability_report.describe_diagnosis("M", diagnosis).text
            assert ("is not stable" in finding) == unstable_mask.any()
            if "the crosstalk beats" in finding:
                assert (support[unstable_mask] < 0).all()
                assert (pattern * diagnosis.signal)[unstable_mask].min() > 0
            assert "in no cell" not in finding or support.min() >= 0
            for cell in range(document.size):
                text = stability_report.describe_cell_field(document, diagnosis, cell).text
                match = re.search(r"signal (\S+) and crosstalk (\S+)\.\nSo v (. \S+),", text)
                assert_sum_holds(f"{match[1]} + {match[2]} {match[3]}", 3)
                assert ("flips" in text) == unstable_mask[cell]

            text = stability_report.describe_interference(document, memory, diagnosis)
            counts = {
                other: count_unstable_with(document, np.delete(patterns, other, 0), pattern)
                for other in range(len(patterns))
                if other != memory
            }
            isolated_count = count_unstable_with(document, pattern[None], pattern)
            if match := re.search(r"M(\d+) interferes.* has (\d+) .* instead of (\d+)", text):
                assert counts[int(match[1])] == int(match[2]) < int(match[3]) == unstable_mask.sum()
                assert "most" not in text or int(match[2]) == min(counts.values())
            elif unstable_mask.any():
                assert ("The load" in text) == (isolated_count == 0)
                assert not isolated_count or f"has {isolated_count} unstable" in text
                assert len(counts) > 12 or all(n >= unstable_mask.sum() for n in counts.values())
            else:
                dots = np.abs(np.delete(patterns, memory, 0) @ pattern.astype(int))
                assert ("No other memory" in text) == (not dots.any())
                if dots.any():
                    assert (
                        abs(patterns[diagnosis.interfering_memory] @ pattern.astype(int))
                        == dots.max()
                    )


def test_overload_is_attributed_to_load_and_keeps_cached_network():
    document = create_document(create_spins(np.random.default_rng(0), (120, 256)))
    network = document.network
    diagnosis = run_job(attribute_instability(document, 0))
    assert stability_report.describe_interference(document, 0, diagnosis).startswith(
        "The load is to blame"
    )
    assert replace(document, clock=1).network is network


@each_family
def test_advice_and_rule_trial_match_literal_stability(family):
    for document in generate_documents(family, (6, 12, 30)):
        patterns = document.patterns
        counts = [np.count_nonzero(find_unstable(document, pattern)) for pattern in patterns]
        report = run_job(stability_report.compute_stability_report(document))
        assert report.unstable_counts.tolist() == counts
        assert report.problem or not any(counts)
        tally = f"{counts.count(0)} of {len(counts)} stable"
        assert " stable." not in report.problem or tally in report.problem
        if "alike" in report.problem or "overlap" in report.problem:
            assert np.triu(patterns @ patterns.T.astype(int), 1).any()
        if "any input" in report.problem:
            assert np.abs(document.network.weights()).max() < 1e-9
        trial = run_job(stability_report.run_rule_trial(document, document.rule))
        assert trial.stability_text == tally or "any input" in report.problem
        is_settled = trial.verdict.kind not in ("cycle", "unsettled")
        assert is_settled == (not find_unstable(document, trial.final_state).any())


def test_zero_weights_are_not_called_stable_when_ties_turn_on():
    patterns = create_spins(np.random.default_rng(0), (20, 4))
    document = create_document(patterns, rule=Projection(), ties="up")
    assert "turns on" in run_job(stability_report.compute_stability_report(document)).problem
    assert run_job(stability_report.run_rule_trial(document, Projection())).stability_text.endswith(
        "of 20 stable"
    )


def test_zero_fields_in_the_memories_do_not_imply_zero_weights():
    ring = np.array([[0, 1, 0, -1], [1, 0, -1, 0], [0, -1, 0, 1], [-1, 0, 1, 0]], float)
    network = Network.from_patterns(np.ones((4, 4))).with_changes(weights=ring)
    assert not network.fields(np.ones(4)).any()
    assert not stability_report.has_zero_fields(network)


# Attractors and facts


@each_family
def test_attractor_verdicts_match_enumeration(family):
    for document in generate_documents(family, (3, 6, 7)):
        states = np.array(list(product((1, -1), repeat=document.size)), np.int8)
        setting = SamplingContext(document.network, "sequential", document.state)
        expected = {
            tuple(state)
            for state in setting.apply_clamps(states)
            if not find_unstable(document, state).any()
        }
        fixed_points = set()
        for attractor in run_job(
            compute_state_space(document.network, "sequential", document.state)
        ).attractors:
            state, verdict = attractor.states[0], attractor.verdict
            if verdict.kind == "cycle":
                assert (
                    recall(document.network, state, "sequential").verdict.cycle_length
                    == verdict.cycle_length
                )
                continue
            fixed_points.add(tuple(state))
            is_stored = (document.patterns == state).all(1).any()
            assert is_stored == (verdict.kind == "memory" and not verdict.error_count)
        assert fixed_points == expected


@each_family
def test_facts_match_literal_values(family):
    for document in generate_documents(family, (6, 12)):
        state, patterns = document.state, document.patterns
        counts = [np.count_nonzero(find_unstable(document, pattern)) for pattern in patterns]
        assert facts.get_energy(document) == pytest.approx(compute_energy(document, state))
        assert facts.count_unstable_neurons(document) == np.count_nonzero(
            find_unstable(document, state)
        )
        assert run_job(memory_facts.count_stable_memories(document)) == counts.count(0)
        assert memory_facts.count_unstable_cells(document, "M0") == counts[0]
        assert memory_facts.get_overlap(document, "M0") == pytest.approx(
            np.mean(state * patterns[0])
        )


# Basin size


def measure_reach(network, memories):
    setting = SamplingContext(network, "sequential", network.patterns[0])
    return run_job(RecallCurves(setting, memories).run_trials(4))


def test_collapse_to_a_blank_state_is_not_recall():
    network = Network.from_patterns(create_spins(np.random.default_rng(0), (10, 400), 0.03))
    assert recall(network, network.patterns[0]).verdict.kind == "silent"
    assert np.isnan(measure_reach(network, [0]).compute_basin_radius(0))


def test_single_flip_failures_match_exhaustive_search():
    observed = set()
    for seed in range(6):
        network = Network.from_patterns(create_spins(np.random.default_rng(seed), (3, 16)))
        reach = measure_reach(network, [0, 1, 2])
        for pattern, failed in zip(network.patterns, reach.single_flip_failures, strict=True):
            ends = [recall(network, flip_cell(pattern, i), "sequential").state for i in range(16)]
            assert failed == any(correlate(pattern, end) <= 0.9 for end in ends)
            observed.add(bool(failed))
    assert observed == {False, True}


# Exercises


@each_family
def test_worked_solution_adds_up_as_printed(family):
    for document in generate_documents(family, (3, 6, 7)):
        *_, energy, updates, outcome = build_exercise(document).parts
        for line in energy.answer[:-1]:
            assert_sum_holds(line)
        total = assert_sum_holds(energy.answer[-1], 5)
        assert_prints_as(compute_energy(document, document.state), total, 5)
        (table,) = updates.answer
        state = document.state
        for index, (_, _, line, decision, energy_text) in enumerate(table.rows):
            neuron = index % document.size
            assert_prints_as(compute_fields(document, state)[neuron], assert_sum_holds(line))
            assert ("flips" in decision) == find_unstable(document, state)[neuron]
            state = flip_cell(state, neuron) if "flips" in decision else state
            assert_prints_as(compute_energy(document, state), energy_text, 5)
        assert outcome.answer[0].startswith("It ends") == (not find_unstable(document, state).any())
        assert ("stayed" in outcome.answer[1]) == all(row[-1] == total for row in table.rows)


def test_energy_that_returns_to_its_start_did_not_stay():
    document = HopfieldDocument(
        state=np.ones(1, np.int8), given=-np.ones((1, 1)), thresholds=np.full(1, 0.5), unlocked=True
    )
    assert build_exercise(document).parts[-1].answer[1] == (
        "The energy changed along the way, and came back to +1."
    )
