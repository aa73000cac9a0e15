"""Output functions, noise, BAM and Willshaw's rule, with the answers of textbook exercises."""

from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from core.document.edits import FlipNeurons, SetParameters, SetWeight, apply_edit
from core.errors import InputError
from core.models.associator.cues import CoverInput, FlipInput, PaintInput
from core.models.associator.digits import create_digits_example
from core.models.associator.edits import EnterPair, LearnPair, RecallFrom
from core.models.associator.examples import create_three_pair_example, from_pairs
from core.models.associator.notation import parse_pair, parse_vector
from tests.core.models.printed_equations import (
    check_equations,
    get_status_text,
    get_worksheet_lines,
)

BOTH_DIRECTIONS = SetParameters({"readout.is_bidirectional": True})
WILLSHAW = SetParameters({"memory.rule": "willshaw"})


def apply_edits(document, *edits):
    for edit in edits:
        document = apply_edit(edit, document)
    return document


def run_edits(document, *edits):
    return apply_edits(document, *edits).advance_steps(10**6)


def enter_pairs(*texts):
    return apply_edits(create_three_pair_example(), *(EnterPair(*parse_pair(t)) for t in texts))


def get_worksheet(document, neuron=None):
    return [line.strip() for line in get_worksheet_lines(document, neuron)]


def test_hagan_autoassociator():
    hebb = run_edits(enter_pairs("-1 1 -1 1", "1 -1 1 1"), RecallFrom((1, 1, 1, 1)))
    assert hebb.g.tolist() == [2, -2, 2, 2]
    pseudo_inverse = run_edits(hebb, SetParameters({"memory.rule": "pseudo-inverse"}))
    assert pseudo_inverse.g == pytest.approx([1 / 3, -1 / 3, 1 / 3, 1])
    for document in (hebb, pseudo_inverse):
        signs = run_edits(document, SetParameters({"readout.output": "sign"}))
        assert signs.g.tolist() == [1, -1, 1, 1] and get_status_text(signs) == "Recalled B′ exactly"
        assert "The sum is below 0, so g₂ is −1" in get_worksheet(signs, 5)


@pytest.mark.parametrize("digit", "012")
def test_hagan_digits_are_recalled_from_covered_and_noisy_keys(digit):
    clean = run_edits(create_digits_example(), RecallFrom(digit))
    covered = run_edits(clean, CoverInput("bottom", 50))
    assert (covered.input_f[15:] == -1).all() and (covered.input_f == clean.input_f)[:15].all()
    assert get_status_text(covered) == f"Recalled {digit} exactly"
    document, cues, exact_count = clean, set(), 0
    for _ in range(20):
        document = run_edits(document, RecallFrom(digit), FlipInput(flips=4))
        assert (document.input_f != clean.input_f).sum() == 4
        cues.add(document.input_f.tobytes())
        exact_count += np.array_equal(document.g, clean.input_f)
    assert len(cues) == 20 and exact_count >= 18


def test_pseudo_inverse_holds_all_digits_where_hebb_fails():
    document = create_digits_example()
    for digit in "3456789":
        document = run_edits(document, LearnPair(digit, digit))
    assert document.trial.pair_errors.any()
    fitted = apply_edits(document, SetParameters({"memory.rule": "pseudo-inverse"}))
    assert fitted.trial.pair_errors.tolist() == [0] * 10


def test_wikipedia_bam():
    document = apply_edits(
        enter_pairs("101010 -> 1100", "111000 → 1010"), BOTH_DIRECTIONS, RecallFrom("A")
    )
    forward, back = document.advance_steps(1), document.advance_steps(2)
    assert get_worksheet(forward)[:2] == ["W f = (4, 2, −2, −4)", "g = (1, 1, 0, 0)"]
    assert get_worksheet(back)[:2] == ["Wᵀ g = (2, −2, 2, −2, 2, −2)", "f = (1, 0, 1, 0, 1, 0)"]
    assert back.has_ended and get_status_text(back) == "Settled on A → A′ exactly"
    assert back.compute_metrics() == {"energy": -6}
    assert all(check_equations(get_worksheet_lines(back, neuron)) for neuron in range(back.size))
    from_value = run_edits(document, RecallFrom((0,) * 6, "B′"))
    assert from_value.f.tolist() == [1, 1, 1, 0, 0, 0]
    clicked = apply_edits(from_value, FlipNeurons((5,)))
    assert clicked.clock == 0 and clicked.f.tolist() == [1, 1, 1, 0, 0, 1]


def test_bam_stores_binary_pairs_as_signs_when_chosen_before_typing():
    pair = EnterPair((1, 0, 1, 0), (1, 0))
    before = apply_edits(create_three_pair_example(), BOTH_DIRECTIONS, pair)
    assert before.readout.output == "threshold"
    assert before.memory.weight_matrix.tolist() == [[1, -1, 1, -1], [-1, 1, -1, 1]]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("output", "off_level"), [("sign", -1), ("threshold", 0)])
def test_bam_matches_literal_passes_and_energy_never_rises(seed, output, off_level):
    rng, theta = np.random.default_rng(seed), 2 * (output == "threshold")
    keys, values = rng.choice([-1, 1], (4, 8)), rng.choice([-1, 1], (4, 6))
    f, g = rng.choice([off_level, 1], 8), rng.choice([off_level, 1], 6)
    f[0], weights = 1, values.T @ keys
    weights[1, 2] = 3
    document = apply_edits(
        from_pairs(keys, values, gamma=1),
        SetParameters({"readout.output": output, "readout.threshold": 2}),
        BOTH_DIRECTIONS,
        SetWeight("g2", "f3", 3),
        RecallFrom(tuple(f.tolist()), tuple(g.tolist())),
    )
    energies = [document.bam_state.energy]
    while not document.has_ended:
        layer, sums = (f, g @ weights) if document.clock % 2 else (g, weights @ f)
        layer[sums > theta], layer[sums < theta] = 1, off_level
        document = document.advance_steps(1)
        assert (document.f.tolist(), document.g.tolist()) == (f.tolist(), g.tolist())
        energies.append(document.compute_metrics()["energy"])
        assert energies[-1] == theta * (f.sum() + g.sum()) - g @ weights @ f
    assert all(after <= before for before, after in pairwise(energies))


@pytest.mark.parametrize(
    ("pair_count", "close_fraction", "exact_fraction"),
    [
        (5, 1, 1),
        (10, 0.99, 0.93),
        (15, 0.97, 0.58),
        (20, 0.86, 0.28),
        (25, 0.54, 0.05),
        (30, 0.26, 0.01),
    ],
)
def test_bam_capacity(pair_count, close_fraction, exact_fraction):
    rng, overlaps = np.random.default_rng(0), []
    for _ in range(30):
        keys, values = rng.choice([-1.0, 1.0], (2, pair_count, 100))
        document = apply_edits(from_pairs(keys, values, gamma=1), BOTH_DIRECTIONS)
        for key, value in zip(keys[:5], values, strict=False):
            end = FlipInput(10).apply(document.with_input("f", key)).advance_steps(100)
            overlaps.append((end.f @ key + end.g @ value) / 200)
    assert np.mean(np.greater(overlaps, 0.9)) == pytest.approx(close_fraction, abs=0.13)
    assert np.mean(np.equal(overlaps, 1)) == pytest.approx(exact_fraction, abs=0.13)


@pytest.mark.parametrize(
    ("size", "active_count", "pair_count", "density", "false_count"),
    [(256, 8, 400, 0.323, 0.09), (256, 8, 710, 0.5, 1.56), (1024, 10, 7268, 0.499, 1.26)],
)
def test_willshaw_load(size, active_count, pair_count, density, false_count):
    rows = np.broadcast_to(np.arange(size) < active_count, (2, pair_count, size))
    keys, values = np.random.default_rng(0).permuted(rows, axis=2)
    document = apply_edits(from_pairs(keys, values), WILLSHAW)
    assert document.memory.weight_matrix.mean() == pytest.approx(density, abs=0.005)
    outputs = np.array([document.with_input("f", 1.0 * key).trial.outputs for key in keys[:300]])
    assert outputs[values[:300]].all()
    assert outputs[~values[:300]].sum() / 300 == pytest.approx(false_count, rel=0.2, abs=0.05)


def test_willshaw_arithmetic_explains_clipping_and_threshold():
    document = run_edits(enter_pairs("1100 -> 110", "0110 -> 011"), WILLSHAW, RecallFrom("A"))
    assert document.memory.weight_matrix.tolist() == [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0]]
    assert document.g.tolist() == [1, 1, 0]
    assert get_worksheet(document, 5)[2:] == [
        "= 2",
        "The sum equals the threshold, 2 active, so g₂ is 1",
        "+2 signal from A → A′",
        "+1 crosstalk from B → B′",
        "−1 from clipping at 1",
    ]
    learning = apply_edits(document, LearnPair("A", "B′")).advance_steps(9)
    assert get_worksheet(learning)[1] == "min(1, 0 + 1·1) is 1"
    assert apply_edits(document, SetParameters({"memory.rule": "hebb"})).readout.is_linear


def test_noise_and_paint_keep_levels_of_binary_layer():
    document = enter_pairs("111000 -> 10")
    assert apply_edits(document, FlipInput(100)).input_f.tolist() == [0, 0, 0, 1, 1, 1]
    assert apply_edits(document, CoverInput("left", 30)).input_f.tolist() == [0, 0, 1, 0, 0, 0]
    assert apply_edits(document, PaintInput((0,), False)).input_f[0] == 0
    assert apply_edits(create_digits_example(), PaintInput((1,), False)).input_f[1] == -1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("+-+ -", (1, -1, 1, -1)),
        ("(−1, 1,0)ᵀ", (-1, 1, 0)),
        ("101 010", (1, 0, 1, 0, 1, 0)),
        ("10 11", (10, 11)),
        ("0,5 -1 1/4", (0.5, -1, 0.25)),
    ],
)
def test_vector_notations(text, expected):
    assert parse_vector(text) == expected


@pytest.mark.parametrize(
    ("create_document", "message"),
    [
        (lambda: enter_pairs("1 x"), "“x” is not a number"),
        (lambda: enter_pairs("10 -> 01", "101 -> 01"), "has 2 neurons, and this key has 3"),
        (lambda: enter_pairs("00 -> 1"), "all zeros"),
        (lambda: apply_edits(enter_pairs("10"), FlipInput(flips=3)), "from 0 to 2, not 3"),
        (
            lambda: apply_edits(
                enter_pairs("101"), SetParameters({"memory.keys.picture_width": 2})
            ),
            "rows of 2",
        ),
        (lambda: replace(enter_pairs("10"), clock=3).validate_fields(), "expected 0 to 2"),
    ],
)
def test_invalid_input_is_refused(create_document, message):
    with pytest.raises(InputError, match=message):
        create_document()
