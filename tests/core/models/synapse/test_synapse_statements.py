"""Every generated sentence about a synapse, checked against a run."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.models.catalog import create_circuit
from core.models.synapse.choices import RULES
from core.models.synapse.document import SynapseDocument
from core.models.synapse.plasticity import Decay, Oja, SpikeTiming
from core.models.synapse.plot_data import compute_equilibrium_weight
from tests.core.models.printed_equations import (
    check_equations,
    get_status_text,
    get_worksheet_lines,
)


def generate_documents(rule, source, count=25):
    rng = np.random.default_rng([list(RULES).index(rule), len(source)])
    for seed in range(count):
        document = SynapseDocument(rule=rule, source=source, seed=seed).clear_learned_state()
        parameters = (
            SpikeTiming(interval=rng.uniform(-50, 50))
            if rule == "spike-timing"
            else replace(document.plasticity, gamma=10 ** rng.uniform(-4, 0))
        )
        weights = rng.normal(size=len(document.weights)) * 10.0 ** rng.integers(-8, 1)
        document = replace(
            document,
            weights=tuple(weights.tolist()),
            post=rng.choice([0, 1, rng.normal()]).item(),
            **{document.rule_field: parameters},
        )
        yield document.advance_steps(int(rng.choice([0, 3, 200])))


@pytest.mark.parametrize("rule", RULES)
def test_printed_calculations_hold(rule):
    sources = ["hand"] if rule == "spike-timing" else ["hand", "cloud", "one-at-a-time"]
    documents = [document for source in sources for document in generate_documents(rule, source)]
    equation_count = sum(check_equations(get_worksheet_lines(document)) for document in documents)
    assert equation_count > 0.8 * len(documents)


@pytest.mark.parametrize("rule", RULES)
def test_status_names_direction_of_next_step(rule):
    for document in generate_documents(rule, "hand"):
        if not document.has_ended:
            change = document.advance_steps(1).weights[0] - document.weights[0]
            verb = get_status_text(document).rpartition("the weight ")[2]
            assert {
                "grows": change > 0,
                "shrinks": change < 0,
                "stays": change == 0,
                "barely changes": abs(change) < 1e-6,
            }[verb]


@pytest.mark.parametrize("rule", ["decay", "oja", "bcm"])
def test_selectivity_status_matches_responses(rule):
    for document in generate_documents(rule, "one-at-a-time"):
        second, first = sorted(np.abs(document.weights))[-2:]
        status = get_status_text(document)
        assert document.has_ended or ("no input" in status) == (first < 5e-7)
        if status.startswith("Selective"):
            assert second <= max(0.05 * first, 5e-7)
        if status.startswith("Not selective"):
            assert second > 0.05 * first


@pytest.mark.parametrize("seed", range(4))
def test_decay_diverges_or_vanishes_when_neuron_sums_its_inputs(seed):
    weak, strong = (
        SynapseDocument(rule="decay", source="cloud", seed=seed, decay=Decay(decay=decay))
        .clear_learned_state()
        .advance_steps(2000)
        for decay in (0.25, 0.3)
    )
    assert "ran away" in get_status_text(weak)
    assert np.abs(strong.weights).max() < 1e-9
    assert get_status_text(strong).startswith("Both weights are 0")


@pytest.mark.parametrize("post", [0.5, 1, 1.9, 2.1, 5])
def test_equilibrium_is_reported_only_if_run_converges_to_it(post):
    document = SynapseDocument(rule="oja", oja=Oja(gamma=0.5), post=post)
    end = document.advance_steps(500)
    expected = None if end.has_ended else pytest.approx(end.weights[0])
    assert compute_equilibrium_weight(document) == expected


def test_typed_weight_at_limit_is_not_blamed_on_rule():
    document = SynapseDocument(rule="decay").advance_steps(3).with_weight(0, 1, 100)
    assert get_status_text(document) == "Stopped: a weight is at the limit of ±100"
    assert create_circuit(document).get_warnings() == ("Press Forget all to start again.",)


@pytest.mark.parametrize(("rule", "post"), [("oja", 0.5), ("bcm", -3.0)])
def test_divergence_with_held_response_is_not_blamed_on_step_size(rule, post):
    document = SynapseDocument(rule=rule, inputs=(100.0,), post=post, weights=(0.0,))
    document = replace(document, theta=post**2).advance_steps(10_000)
    assert "ran away" in get_status_text(document)
    assert create_circuit(document).get_warnings()[0].endswith("now set by hand.")
