import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from core.document.circuit import to_index_array
from core.document.edits import (
    ClearLearnedState,
    FlipNeurons,
    ResetRun,
    SetActivity,
    SetParameter,
    SetWeight,
    apply_edit,
)
from core.errors import InputError
from core.files import hebb
from core.jobs import run_job
from core.lessons.facts import get_fact_value
from core.models.associator import edits, facts  # noqa: F401
from core.models.associator.document import AssociatorDocument
from core.models.associator.examples import create_grandmother_example, from_pairs
from core.models.associator.memory import LINEAR_RULES, KeyValuePair
from core.models.associator.trial import AssociatorPinnedWeight
from core.models.catalog import create_circuit

RUN = "run"


def apply_actions(document, *actions):
    for action in actions:
        document = document.advance_steps(10**9) if action is RUN else apply_edit(action, document)
    return document


def get_weight_matrix(document):
    circuit = create_circuit(document)
    return circuit.get_weights(
        to_index_array(circuit.post_indices), to_index_array(circuit.pre_indices)
    )


def get_worksheet_lines(document, neuron=None):
    return [line.text.strip() for line in create_circuit(document).build_worksheet(neuron).lines]


def get_status_text(document):
    return create_circuit(document).get_status().text


def test_learning_writes_weights_in_row_major_order():
    start = AssociatorDocument()
    expected_weights = 0.5 * np.outer(start.input_g, start.input_f).ravel()
    for step in range(10):
        current = start.advance_steps(step)
        assert get_weight_matrix(current).ravel().tolist() == [
            *expected_weights[:step],
            *[0] * (9 - step),
        ]
        assert current.has_ended == bool(current.memory.pairs) == (step == 9)
        assert current.recalled_activity == pytest.approx(
            get_weight_matrix(current) @ current.input_f
        )
    assert create_circuit(start.advance_steps(6)).last_written_synapse == (4, 2)
    assert get_status_text(current) == "Learned A → A′"
    assert current.compute_metrics() == {"error": 0}


def test_weight_worksheet_shows_symbols_and_values():
    document = AssociatorDocument().advance_steps(6)
    assert get_worksheet_lines(document) == ["Δw₂₃ = γ·g₂·f₃", "= 0.5·2·(−1) = −1", "w₂₃: 0 → −1"]


def test_recall_sums_one_row_per_step():
    document = apply_actions(AssociatorDocument(), RUN, edits.RecallFrom())
    assert [document.advance_steps(k).g.tolist() for k in (0, 1, 3)] == [
        [0, 0, 0],
        [1, 0, 0],
        [1, 2, -1],
    ]
    assert get_worksheet_lines(document.advance_steps(2))[:3] == [
        "g₂ = w₂₁·f₁ + w₂₂·f₂ + w₂₃·f₃",
        "= 1·1 + 0·0 + (−1)·(−1)",
        "= 2",
    ]
    assert get_status_text(document.advance_steps(3)) == "Recalled A′ exactly"


def test_recall_scales_value_by_gamma_times_squared_key_norm():
    document = apply_actions(from_pairs([[1, 2, 2]], [[1, -1]], gamma=0.25), RUN)
    assert document.g.tolist() == [2.25, -2.25]
    assert get_status_text(document) == "Recalled 2.25 × A′"


def test_overlapping_keys_cause_crosstalk_unless_rule_is_pseudo_inverse():
    unnormalized = from_pairs([[1, -1, -1], [1, 1, -1]], [-1, 1], gamma=1)
    normalized = apply_actions(unnormalized, SetParameter("memory.normalise", True))
    assert get_weight_matrix(normalized)[0] == pytest.approx([0, 1.1547, 0], abs=5e-5)
    outputs = [apply_actions(normalized, edits.RecallFrom(key), RUN).g[0] for key in "AB"]
    assert outputs == pytest.approx([-0.6667, 0.6667], abs=5e-5)
    assert get_fact_value(normalized, "key-overlap:A:B") == pytest.approx(1 / 3)
    assert get_worksheet_lines(apply_actions(normalized, RUN))[-2:] == [
        "−1 signal from A → A′",
        "+0.3333 crosstalk from B → B′",
    ]

    exact = apply_actions(unnormalized, SetParameter("memory.rule", "pseudo-inverse"))
    assert get_weight_matrix(exact).tolist() == [[0, pytest.approx(1), 0]]
    assert get_fact_value(exact, "error") == 0


def test_rule_comparison_matches_recall_error_of_each_rule():
    document = apply_actions(
        from_pairs([[1, -1, -1], [1, 1, -1]], [-1, 1]), SetParameter("memory.passes", 7)
    )
    errors = run_job(document.memory.compare_rules())
    assert errors.shape == (3, 8)
    assert errors[:, 0] == pytest.approx([1 / 3, 0, 1])
    errors_by_rule = [
        get_fact_value(apply_actions(document, SetParameter("memory.rule", rule)), "error")
        for rule in LINEAR_RULES
    ]
    assert errors[:, -1] == pytest.approx(errors_by_rule)


@given(st.integers(0, 999), st.sampled_from(LINEAR_RULES), st.booleans(), st.integers(0, 4))
def test_recall_equals_sum_of_signal_and_crosstalk(seed, rule, normalize, max_crosstalk_terms):
    rng = np.random.default_rng(seed)
    document = from_pairs(rng.normal(size=(5, 4)), rng.normal(size=(5, 3)))
    document = apply_actions(
        document, SetParameter("memory.rule", rule), SetParameter("memory.normalise", normalize)
    )
    document = apply_actions(
        document, SetWeight("g2", "f3", 0.7), edits.RecallFrom(tuple(rng.normal(size=4))), RUN
    )
    f = document.input_f / (np.linalg.norm(document.input_f) if normalize else 1)
    assert document.g == pytest.approx(get_weight_matrix(document) @ f)
    assert sum(
        component.activity for component in document.trial.split_recall(max_crosstalk_terms)
    ) == pytest.approx(document.g)


def test_hebbian_crosstalk_equals_key_overlap_times_value():
    keys, values = np.array([[1, 1, 0], [0, 1, 1], [2, 0, 1]]), np.array([[1, 0], [0, 3], [5, 5]])
    components = from_pairs(keys, values, gamma=0.5).trial.split_recall(5)
    assert {component.label[0]: component.activity.tolist() for component in components} == {
        name: (0.5 * (key @ keys[0]) * value).tolist()
        for name, key, value in zip("ABC", keys, values, strict=True)
    }


@given(st.sampled_from(LINEAR_RULES), st.lists(st.integers(0, 30), max_size=5))
def test_weights_are_invariant_to_step_splitting(rule, steps):
    start = apply_actions(
        create_grandmother_example(),
        RUN,
        SetParameter("memory.rule", rule),
        edits.LearnPair("Bread", "Aunt"),
    )
    split = start
    for count in steps:
        split = replace(split.advance_steps(count))
    assert (
        get_weight_matrix(split).tolist()
        == get_weight_matrix(start.advance_steps(sum(steps))).tolist()
    )
    assert split.recalled_activity == pytest.approx(get_weight_matrix(split) @ split.input_f)


@pytest.fixture(scope="module")
def trained_associator():
    return apply_actions(create_grandmother_example(), RUN, edits.LearnPair("Stew", "Aunt"), RUN)


@pytest.mark.parametrize(
    ("smell", "voice", "g", "expected_status"),
    [
        ("Cookies", None, [1, 1, 1, 0, 0, 0], "Recalled Grandmother exactly"),
        ("Bread", None, [0.5, 0.5, 0.5, 0, 0, 0], "Recalled 0.5 × Grandmother"),
        ("Stew", None, [0, 0, 0, 1, 1, 1], "Recalled Aunt exactly"),
        ("Cookies", "Aunt", [1, 1, 1, 1, 1, 1], "Heard Aunt, recalled Grandmother"),
    ],
)
def test_grandmother_example_recalls_expected_voice(
    trained_associator, smell, voice, g, expected_status
):
    document = apply_actions(trained_associator, edits.RecallFrom(smell, voice), RUN)
    assert (document.g.tolist(), get_status_text(document)) == (g, expected_status)
    assert document.memory is trained_associator.memory


def test_circuit_separates_input_from_recalled_activity(trained_associator):
    circuit = create_circuit(
        apply_actions(trained_associator, edits.RecallFrom("Cookies", "Aunt"), RUN)
    )
    assert circuit.fill_levels[10:].tolist() == [0, 0, 0, 1, 1, 1]
    assert circuit.recalled_activity[10:].tolist() == [1, 1, 1, 0, 0, 0]


def test_user_defined_vectors_can_be_learned_renamed_and_recalled(trained_associator):
    document = apply_actions(
        trained_associator,
        edits.ShowVector("f"),
        FlipNeurons(("f5", "f6")),
        edits.NameVector("f", "Coffee", "coffee"),
        edits.ShowVector("g", (1, 0, 0, 0, 0, 1)),
        edits.NameVector("g", "Uncle"),
        edits.LearnPair(),
        RUN,
        edits.RelabelVector("f", "Coffee", "Espresso"),
    )
    assert document.memory.pair_labels[-1] == "Espresso → Uncle"
    assert (
        document.memory.keys.get_icon("Espresso"),
        document.memory.values.get_icon("Uncle"),
    ) == (
        "coffee",
        "voice",
    )
    assert (
        get_fact_value(apply_actions(document, edits.RecallFrom("Espresso")), "recollection")
        == "0.5 × Uncle"
    )


def test_remove_vector_removes_only_its_pairs(trained_associator):
    document = apply_actions(trained_associator, edits.RemoveVector("f", "Cookies"))
    assert document.memory.pair_labels == ["Stew → Aunt"]
    assert (
        get_weight_matrix(document).tolist()
        == get_weight_matrix(apply_actions(trained_associator, edits.ForgetPair(0))).tolist()
    )


def test_rename_pair_changes_label(trained_associator):
    document = apply_actions(
        trained_associator, edits.RenamePair("Stew → Aunt", "Sunday"), edits.ForgetPair(0)
    )
    assert document.memory.pair_labels == ["Sunday"]


def test_reset_keeps_weights_and_forget_clears_them(trained_associator):
    assert (
        get_weight_matrix(apply_actions(trained_associator, ResetRun())).tolist()
        == get_weight_matrix(trained_associator).tolist()
    )
    assert get_weight_matrix(apply_actions(trained_associator, ResetRun(), RUN))[3, 6] == 0.5
    cleared = apply_actions(trained_associator, SetWeight("g1", "f9", 3), ClearLearnedState())
    assert not get_weight_matrix(cleared).any()
    assert cleared.memory.keys.names == trained_associator.memory.keys.names


def test_flip_cycles_input_and_updates_finished_recall():
    document = apply_actions(AssociatorDocument(), RUN, edits.RecallFrom(), RUN)
    observed = []
    for _ in range(3):
        document = apply_actions(document, FlipNeurons(("f1",)))
        observed.append((document.input_f[0], document.g[0]))
    assert observed == [(-1, 0), (0, 0.5), (1, 1)]
    assert apply_actions(create_grandmother_example(), FlipNeurons(("f1", "f5"))).input_f[
        [0, 4]
    ].tolist() == [0, 1]


def test_pinned_weight_overrides_learning_until_unpinned():
    document = apply_actions(AssociatorDocument(), SetWeight("g2", "f1", 7), RUN)
    assert (get_weight_matrix(document)[1, 0], create_circuit(document).pinned_synapses) == (
        7,
        {(4, 0)},
    )
    assert get_weight_matrix(apply_actions(document, edits.UnpinWeights()))[1, 0] == 1


def test_resize_keeps_weights_and_names_within_new_bounds():
    document = apply_actions(
        AssociatorDocument().rename_neuron(4, "mid"), SetWeight("g3", "f1", 7), RUN
    )
    document = apply_actions(document, edits.ResizeLayers(4, 2))
    document.validate_fields()
    assert get_weight_matrix(document).tolist() == [[0.5, 0, -0.5, 0], [1, 0, -1, 0]]
    assert document.get_neuron_index("mid") == 5


def test_orthogonal_keys_have_no_crosstalk_and_are_limited_by_layer_size():
    document = apply_actions(
        AssociatorDocument(), edits.ResizeLayers(8, 5), SetParameter("memory.gamma", 1 / 8)
    )
    document = apply_actions(
        document, edits.AddRandomPairs(1), edits.AddRandomPairs(7, orthogonal=True)
    )
    assert get_fact_value(document, "largest-overlap") == 0
    assert get_fact_value(document, "error") == 0
    with pytest.raises(InputError, match="allow 0 more"):
        apply_actions(document, edits.AddRandomPairs(1, orthogonal=True))


@pytest.mark.parametrize("rule", LINEAR_RULES)
def test_zero_vectors_give_status_message_or_zero_weights(rule):
    document = apply_actions(
        AssociatorDocument(),
        SetParameter("memory.rule", rule),
        SetParameter("memory.normalise", True),
    )
    silent = apply_actions(document, edits.ShowVector("f"), RUN)
    assert (silent.memory.pairs, get_status_text(silent)) == (
        (),
        "Layer f is silent, so nothing is learned",
    )
    assert get_status_text(apply_actions(document, edits.RecallFrom(), RUN)) == "Recalled nothing"
    zero = apply_actions(
        document, edits.AddPairs(((0, 0, 0),), ((1, 1, 1),)), edits.RecallFrom(), RUN
    )
    assert not get_weight_matrix(zero).any()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (edits.LearnPair((1, 2)), "Layer f has 3 neurons, and this key has 2 numbers"),
        (edits.RecallFrom("Z"), "No key is called “Z”. There are: A"),
        (edits.ShowVector("g", (1, float("nan"), 0)), "not a number"),
        (edits.AddPairs(((1, 0, 0), (1, 0)), ((1, 0, 0),) * 2), "all of one length"),
        (edits.AddPairs(((1, 0, 0),), ((1, 0, 0),) * 2), "1 key, 2 values"),
        (edits.AddPairs((), ()), "There are no keys"),
        (edits.NameVector("f", "B"), "This is “A”"),
        (edits.RelabelVector("f", "A", " "), "needs a name"),
        (edits.ForgetPair(1), "There is no pair 1"),
        (edits.ResizeLayers(0, 3), "at least 1 neuron"),
        (edits.ResizeLayers(3, 10**9), "The limit is 4,096"),
        (edits.AddRandomPairs(10**9), "from 1 to 10,000"),
        (SetParameter("memory.gamma", -1), "γ must be a number from 0 to 10"),
        (SetWeight("f1", "g1", 1), "from layer f to layer g"),
        (SetActivity("f1", 1e99), "too large"),
    ],
)
def test_invalid_edit_raises_error_with_cause(edit, message):
    with pytest.raises(InputError, match=message):
        apply_actions(AssociatorDocument(), RUN, edit)


def test_from_pairs_deduplicates_names_and_derives_gamma():
    document = from_pairs(np.eye(4).reshape(4, 2, 2) * 2, np.eye(4), ["7", "7", "", "A"])
    assert document.memory.keys.names == ("7", "7 (2)", "C", "A")
    assert get_fact_value(document, "error") == 0


def test_partially_learned_pair_survives_save_and_load(trained_associator):
    document = apply_actions(
        trained_associator, SetWeight("g1", "f9", 3), edits.LearnPair("Bread", "Aunt")
    ).advance_steps(35)
    reloaded = hebb.decode_document(b"".join(hebb.encode_document(document)))
    assert get_weight_matrix(reloaded).tolist() == get_weight_matrix(document).tolist()
    assert (
        get_weight_matrix(apply_actions(reloaded, RUN)).tolist()
        == get_weight_matrix(apply_actions(document, RUN)).tolist()
    )
    assert (
        hebb.decode_document(b"".join(hebb.encode_document(AssociatorDocument()))).memory.keys.size
        == 3
    )


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"input_f": np.ones(4)},
        {"input_g": np.ones((3, 1))},
        {"pins": (AssociatorPinnedWeight(3, 0, 1.0),)},
        {"pins": (AssociatorPinnedWeight(0, 0, 1e300),)},
        {"clock": 10},
        {"memory": replace(AssociatorDocument().memory, pairs=(KeyValuePair(0, 0),))},
    ],
)
def test_validation_rejects_inconsistent_fields(invalid_fields):
    with pytest.raises(InputError):
        replace(AssociatorDocument(), **invalid_fields).validate_fields()


@pytest.mark.parametrize("sizes", [(1, 1), (3, 1), (10, 6), (40, 300)])
@pytest.mark.parametrize("rule", LINEAR_RULES)
def test_drawn_synapses_match_weight_matrix_throughout_run(sizes, rule):
    document = apply_actions(
        AssociatorDocument(), edits.ResizeLayers(*sizes), SetParameter("memory.rule", rule)
    )
    document = apply_actions(document, edits.AddRandomPairs(2), SetWeight("g1", "f1", 9))
    for snapshot in (
        document,
        document.advance_steps(document.ticks_per_sweep // 2),
        apply_actions(document, RUN),
        apply_actions(document, edits.RecallFrom(), RUN),
    ):
        post, pre, weight, total_count = create_circuit(snapshot).synapses
        assert (
            weight.tolist() == get_weight_matrix(snapshot)[post - document.pre_count, pre].tolist()
        )
        assert 9 in weight and len(weight) <= total_count
        assert all(get_worksheet_lines(snapshot, neuron) for neuron in (None, 0, document.size - 1))
        assert len(np.unique(create_circuit(snapshot).positions, axis=0)) == document.size


def test_set_weight_reuses_cached_memory_when_pair_is_being_learned():
    writing = AssociatorDocument().advance_steps(4)
    run_job(writing.prepare_caches())
    pinned = apply_actions(writing, SetWeight("g1", "f1", 7))
    assert pinned.trial.learned_trial.memory is writing.trial.learned_trial.memory
    assert get_weight_matrix(pinned)[0, 0] == 7
    for updates in (0, 10**9):
        assert np.array_equal(
            *(
                get_weight_matrix(document.advance_steps(updates))
                for document in (pinned, replace(pinned))
            )
        )
