import numpy as np
import pytest
from msgspec.structs import replace

from core.document.edits import SetWeight, apply_edit
from core.errors import InputError
from core.hopfield.rules import Covariance, Dense, Hebb, Projection, Storkey
from core.jobs import run_job
from core.lessons.facts import get_fact_value
from core.models.hopfield import memory_facts  # noqa: F401
from core.models.hopfield.cues import (
    AddNoise,
    BlendMemories,
    ClearState,
    InvertState,
    MaskState,
    RandomizeState,
    ShiftState,
    ShowMemory,
)
from core.models.hopfield.memories import (
    ForgetMemories,
    NewPictureNetwork,
    RenameMemory,
    ReorderMemory,
    StoreCharacters,
    StoreOrthogonal,
    StoreRandom,
    StoreSet,
    StoreState,
    UseRule,
    add_memories,
    create_picture_network,
)
from core.models.hopfield.presets import create_network, create_three_neuron_network
from core.models.hopfield.stability_report import (
    compute_stability_report,
    get_rule_choices,
    run_rule_trial,
)


def apply_edits(document, *edits):
    for edit in edits:
        document = apply_edit(edit, document)
        document.validate_fields()
    return document


def create_square_network(side_length, *edits):
    return apply_edits(
        create_three_neuron_network(), NewPictureNetwork(side_length, side_length), *edits
    )


def run_to_convergence(document):
    return document.advance_steps(30 * document.size)


@pytest.fixture(scope="module")
def picture_document():
    return create_square_network(32, StoreSet("pictures"), ShowMemory("Cat"))


@pytest.fixture(scope="module")
def letter_document():
    return create_square_network(16, StoreSet("letters"), ShowMemory("H"), AddNoise(15))


def test_store_adds_outer_product_to_existing_weights():
    a, b = np.array([1, -1, 1, -1, 1]), np.array([1, 1, -1, -1, 1])
    one_memory = apply_edits(create_network(5), UseRule(Hebb("1")), StoreState(signs="+-+-+"))
    two_memories = apply_edits(one_memory, StoreState(signs="++--+"))
    assert np.array_equal(one_memory.network.weights(), np.outer(a, a) - np.eye(5))
    assert np.array_equal(
        two_memories.network.weights() - one_memory.network.weights(), np.outer(b, b) - np.eye(5)
    )
    assert two_memories.memory_names == ("A", "B")


def test_picture_network_starts_at_first_pattern_with_unique_names():
    pixels = np.ones((30, 2, 3), np.int8)
    pixels[0, 1] = -1
    document = create_picture_network(pixels, ["7", "7", " ", "A"])
    document.validate_fields()
    assert document.state.tolist() == [1, 1, 1, -1, -1, -1]
    assert document.memory_names[:5] == ("7", "7 (2)", "B", "A", "C")
    assert len(set(document.memory_names)) == 30


def test_rename_move_and_forget_keep_names_aligned_with_patterns(picture_document):
    edits = RenameMemory("Cat", " Tom "), ReorderMemory("Tom", 2), ForgetMemories(("Boat", 7))
    document = apply_edits(picture_document, *edits)
    assert document.memory_names == ("Sun", "Tom", "Tree", "Butterfly", "Fish", "Lighthouse")
    assert np.array_equal(document.memories, picture_document.memories[[2, 0, 3, 4, 5, 6]])
    assert apply_edits(document, ForgetMemories(document.memory_names)).memories is None


def test_each_pattern_source_appends_memories():
    document = create_square_network(
        12, StoreCharacters("Ω♥"), StoreRandom(2, 0.25), StoreOrthogonal(3)
    )
    assert document.memory_names == ("Ω", "♥", "A", "B", "C", "D", "E")
    assert (document.memories[2] > 0).sum() == 36
    assert document.memories[4].astype(int) @ document.memories[6] == 0


def test_repeated_store_random_generates_distinct_patterns():
    assert (
        len(np.unique(create_square_network(8, StoreRandom(3), StoreRandom(3)).memories, axis=0))
        == 6
    )


@pytest.mark.parametrize(
    ("edit", "expected_text"),
    [
        (RenameMemory("Cat", "Boat"), "Another memory is called “Boat”"),
        (RenameMemory("Cat", " "), "needs a name"),
        (ShowMemory("Dog"), "No memory is called “Dog”"),
        (ReorderMemory(0, 8), "from 0 to 7"),
        (AddNoise(101), "from 0 to 100"),
        (AddNoise(float("nan")), "from 0 to 100"),
        (StoreRandom(0), "from 1 to 10,000"),
        (StoreRandom(1, 2), "Activity"),
        (BlendMemories(("Cat",)), "two or more"),
        (NewPictureNetwork(1025, 1024), "1,048,576 neurons"),
        (NewPictureNetwork(0, 4), "Rows"),
        (UseRule(Projection(), "binary"), "0/1 units"),
    ],
)
def test_invalid_edit_raises_error_with_cause(picture_document, edit, expected_text):
    with pytest.raises(InputError, match=expected_text):
        apply_edit(edit, picture_document)


def test_mismatched_or_excessive_sizes_are_rejected(picture_document):
    with pytest.raises(InputError, match="25 cells each, and the network has 1,024 neurons"):
        add_memories(picture_document, np.ones((2, 5, 5), np.int8))
    with pytest.raises(InputError, match="no patterns"):
        add_memories(picture_document, np.ones((0, 1024), np.int8))
    with pytest.raises(InputError, match="at least 24 × 24"):
        create_square_network(5, StoreSet("pictures"))
    with pytest.raises(InputError, match="67,108,864"):
        create_square_network(1024, StoreRandom(65))
    with pytest.raises(InputError, match="4,096"):
        create_square_network(65, UseRule(Storkey()))


def test_duplicate_and_single_neuron_memories_give_correct_results():
    duplicate_document = create_picture_network(np.ones((130, 3, 3), np.int8))
    assert get_fact_value(duplicate_document, "stable-memories") == 130
    assert duplicate_document.network.weights()[0, 1] == pytest.approx(130 / 9)
    assert (
        apply_edits(
            duplicate_document, BlendMemories(duplicate_document.memory_names)
        ).state.tolist()
        == [1] * 9
    )
    assert (
        get_fact_value(create_square_network(1, StoreState(), AddNoise(100)), "outcome")
        == "The inverse of A"
    )


def test_noise_flips_exact_fraction_and_varies_with_draw_and_state(picture_document):
    cue = apply_edits(picture_document, AddNoise(25))
    assert (get_fact_value(cue, "wrong-cells:Cat"), get_fact_value(cue, "overlap:Cat")) == (
        256,
        0.5,
    )
    assert np.array_equal(apply_edits(picture_document, AddNoise(25)).state, cue.state)
    assert not np.array_equal(apply_edits(picture_document, AddNoise(25, draw=1)).state, cue.state)
    assert get_fact_value(apply_edits(cue, AddNoise(25)), "wrong-cells:Cat") > 256


@pytest.mark.parametrize(
    ("part", "hidden"),
    [
        ("top", np.s_[:2]),
        ("bottom", np.s_[6:]),
        ("left", np.s_[:, :2]),
        ("right", np.s_[:, 6:]),
        ("middle", np.s_[2:6, 2:6]),
    ],
)
def test_mask_clears_selected_region(part, hidden):
    expected = np.ones((8, 8))
    expected[hidden] = -1
    assert np.array_equal(
        create_square_network(8, InvertState(), MaskState(part, 25, "blank")).state,
        expected.ravel(),
    )


def test_shift_wraps_around_edges():
    document = create_picture_network(np.array([[[1, -1, -1], [-1, -1, -1]]], np.int8))
    assert apply_edits(document, ShiftState(right=-1, down=1)).state.tolist() == [
        -1,
        -1,
        -1,
        -1,
        -1,
        1,
    ]


def test_blend_of_two_memories_overlaps_each_by_half(picture_document):
    cue = apply_edits(picture_document, BlendMemories(("Cat", "Tree")))
    assert cue.run.overlaps[[0, 3]] == pytest.approx([0.5, 0.5], abs=0.08)


@pytest.mark.parametrize(
    ("edit", "expected_text"),
    [
        (AddNoise(35), "Memory Cat"),
        (MaskState(), "Memory Cat"),
        (InvertState(), "The inverse of Cat"),
        (BlendMemories(("Cat", "Boat", "Tree")), "A mixture of Cat, Boat and Tree"),
    ],
)
def test_cue_converges_to_expected_attractor(picture_document, edit, expected_text):
    assert (
        get_fact_value(run_to_convergence(apply_edits(picture_document, edit)), "outcome")
        == expected_text
    )


@pytest.mark.parametrize("edit", [RandomizeState(), ClearState(), ShiftState(), ShowMemory(1)])
def test_cue_edit_starts_new_run(picture_document, edit):
    cue = apply_edits(apply_edits(picture_document, AddNoise()).advance_steps(100), edit)
    assert cue.clock == 0
    assert np.array_equal(cue.advance_steps(50).reset().state, cue.state)


def test_rule_change_restarts_from_same_cue(letter_document):
    projection_document = apply_edits(run_to_convergence(letter_document), UseRule(Projection()))
    assert np.array_equal(projection_document.state, letter_document.state)
    assert get_fact_value(run_to_convergence(projection_document), "outcome") == "Memory H"
    assert apply_edits(letter_document, UseRule(Covariance())).units == "binary"


@pytest.mark.parametrize("rule", get_rule_choices(), ids=repr)
def test_rule_trial_matches_document_run(letter_document, rule):
    trial = run_job(run_rule_trial(letter_document.advance_steps(40), rule))
    run = run_to_convergence(apply_edits(letter_document, UseRule(rule)))
    assert np.array_equal(trial.final_state, run.state)
    assert trial.verdict == run.verdict
    assert trial.stability_text == f"{get_fact_value(run, 'stable-memories')} of 5 stable"


@pytest.mark.parametrize(
    ("side_length", "edit", "expected_problem", "expected_rules"),
    [
        (32, StoreSet("letters"), "overlap", (Projection(),)),
        (10, StoreRandom(30), "too many", (Projection(),)),
        (5, StoreRandom(60), "too many", (Projection(), Dense("exponential"))),
        (30, StoreRandom(10, 0.05), "mostly blank", (Projection(),)),
    ],
)
def test_report_names_problem_and_suggested_rule_resolves_it(
    side_length, edit, expected_problem, expected_rules
):
    document = create_square_network(side_length, edit)
    report = run_job(compute_stability_report(document))
    assert expected_problem in report.problem
    assert report.suggested_rules == expected_rules
    assert (
        run_job(
            compute_stability_report(apply_edits(document, UseRule(expected_rules[-1])))
        ).problem
        == ""
    )


def test_report_flags_zero_fields_when_projection_has_more_memories_than_neurons():
    document = create_square_network(4, StoreRandom(40), UseRule(Projection()))
    assert "nothing is repaired" in run_job(compute_stability_report(document)).problem
    assert run_job(run_rule_trial(document, Projection())).stability_text == "every state is stable"


def test_report_flags_overloaded_projection_but_ignores_duplicates():
    overloaded_report = run_job(
        compute_stability_report(create_square_network(10, StoreRandom(70), UseRule(Projection())))
    )
    assert "repairs little" in overloaded_report.problem and overloaded_report.suggested_rules == (
        Dense("exponential"),
    )
    duplicate_document = create_picture_network(np.ones((70, 10, 10), np.int8), rule=Projection())
    assert run_job(compute_stability_report(duplicate_document)).problem == ""


def test_report_checks_only_newest_and_visible_memories_when_count_is_large():
    document = create_square_network(16, StoreRandom(3_000))
    first_report = run_job(compute_stability_report(document, slice(5, 9)))
    assert np.flatnonzero(first_report.unstable_counts >= 0).tolist() == [
        5,
        6,
        7,
        8,
        *range(2_968, 3_000),
    ]
    assert (
        first_report.unstable_counts[5]
        == document.network.find_unstable_neurons(document.patterns[5]).sum()
    )
    assert "too many" in first_report.problem and first_report.has_unchecked(slice(8, 10))
    assert not run_job(
        compute_stability_report(document, slice(9, 12), first_report.unstable_counts)
    ).has_unchecked(slice(5, 12))
    assert (
        run_job(run_rule_trial(document, Dense("exponential"))).stability_text
        == "32 of 32 checked are stable"
    )


def test_report_attributes_instability_to_manually_set_weight(picture_document):
    state_product = float(picture_document.state[0] * picture_document.state[1])
    report = run_job(
        compute_stability_report(
            apply_edits(picture_document, SetWeight(0, 1, -50 * state_product))
        )
    )
    assert (report.unstable_counts[0], report.suggested_rules) == (2, ())
    assert "were not learned" in report.problem


def test_new_picture_network_keeps_title_and_seed():
    document = apply_edits(replace(create_three_neuron_network(), seed=9), NewPictureNetwork(2, 3))
    assert (document.shape, document.seed, document.title) == ((2, 3), 9, "Three neurons")


@pytest.mark.parametrize(("memory_count", "is_flagged"), [(20, False), (70, True), (150, True)])
def test_report_flags_overloaded_projection_with_self_connections(memory_count, is_flagged):
    document = create_square_network(10, StoreRandom(memory_count), UseRule(Projection()))
    report = run_job(compute_stability_report(replace(document, self_connections=True)))
    assert ("repairs little" in report.problem) is is_flagged


@pytest.mark.parametrize("self_connections", [False, True])
def test_predicted_unstable_cells_match_network(self_connections):
    document = create_square_network(20, StoreRandom(200))
    document = replace(document, self_connections=self_connections)
    mean_count = run_job(compute_stability_report(document)).unstable_counts.mean()
    assert get_fact_value(document, "theory-unstable-cells") == pytest.approx(mean_count, abs=2)
