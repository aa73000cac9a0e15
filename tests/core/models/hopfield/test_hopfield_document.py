import itertools

import numpy as np
import pytest
from msgspec.structs import replace

from core import InputError
from core.document.edits import RenameNeuron, SetParameter, SetWeight, apply_edit
from core.models.catalog import create_circuit
from core.models.hopfield import arithmetic, edits
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.presets import create_network, create_three_neuron_network
from core.numbers import format_energy, parse_number


def apply_edits(document, *edit_sequence):
    for edit in edit_sequence:
        document = apply_edit(edit, document)
    return document


def get_worksheet_lines(worksheet):
    return [line.text.strip() for line in worksheet.lines]


def test_worksheet_shows_update_of_unstable_neuron():
    document = apply_edits(create_three_neuron_network(), edits.SetState("+-+"))
    assert get_worksheet_lines(create_circuit(document).build_worksheet(1)) == [
        "v₂ = w₂₁·x₁ + w₂₃·x₃",
        "= 1·(+1) + 1·(+1) = +2",
        "v₂ > 0, so x₂ becomes +1",
        "ΔE = −4",
    ]
    assert create_circuit(document).get_status().text == "Not settled: 1 neuron wants to flip"


def test_decimal_weights_that_cancel_display_zero_field():
    weights = (SetWeight(0, j, w) for j, w in ((1, 0.1), (2, 0.2), (3, -0.3)))
    document = apply_edits(create_network(4), *weights, edits.SetState("-+++"))
    assert create_circuit(document).get_neuron_label(0).note.text == "v = 0 → stays"
    assert format_energy(document.run.energy) == "0"


@pytest.mark.parametrize("units", ["bipolar", "binary"])
@pytest.mark.parametrize("symmetric", [True, False])
def test_listed_energy_terms_sum_to_total_energy(units, symmetric):
    rng = np.random.default_rng(5)
    w, theta = rng.integers(-9, 9, (4, 4)) / 4, rng.integers(-3, 3, 4) / 2
    w = w + w.T if symmetric else w
    for signs in itertools.product([-1, 1], repeat=4):
        state = np.array(signs, np.int8)
        document = HopfieldDocument(state=state, given=w, thresholds=theta, units=units)
        x = state if units == "bipolar" else (state + 1) // 2
        lines = [line.text for line in arithmetic.build_stability_worksheet(document).lines]
        terms = [parse_number(line.rpartition("=")[2]) for line in lines if line.startswith("\t")]
        assert sum(terms) == pytest.approx(-x @ w @ x / 2 + theta @ x)
        assert parse_number(lines[-1].removeprefix("E =")) == pytest.approx(sum(terms))


def test_weights_are_symmetric_until_unlocked_and_averaged_when_relocked():
    document = apply_edits(create_three_neuron_network(), SetWeight(0, 1, -2))
    assert create_circuit(document).get_weight(1, 0) == -2
    with pytest.raises(InputError, match="no synapse onto itself"):
        apply_edits(document, SetWeight(0, 0, 1))
    document = apply_edits(
        document, SetParameter("unlocked", True), SetWeight(1, 2, 4), SetWeight(0, 0, -1)
    )
    assert (
        create_circuit(document).get_weight(1, 2),
        create_circuit(document).get_weight(2, 1),
    ) == (4, 1)
    assert [warning.split(":")[0] for warning in create_circuit(document).get_warnings()] == [
        "One-way or unequal weights",
        "A negative loop",
    ]
    locked = apply_edits(document, SetParameter("unlocked", False))
    assert locked.network.weights().tolist() == [[0, -2, 1], [-2, 0, 2.5], [1, 2.5, 0]]


def test_delete_neuron_preserves_data_of_remaining_neurons():
    document = apply_edits(
        create_network(4, "random"),
        SetWeight(1, 3, 7),
        RenameNeuron(3, "last"),
        edits.ClampNeurons((3,)),
        edits.SetThreshold((2,), 0.5),
    )
    smaller = apply_edits(document, edits.DeleteNeurons((0,)))
    assert np.array_equal(smaller.network.weights(), document.network.weights()[1:, 1:])
    assert (smaller.get_neuron_name(2), smaller.clamped.tolist()) == ("last", [False, False, True])
    assert smaller.thresholds.tolist() == [0, 0.5, 0]
    with pytest.raises(InputError, match="at least one neuron"):
        apply_edits(smaller, edits.DeleteNeurons((0, 1, 2)))


def test_added_neuron_is_off_in_memories_and_pinned_weight_persists():
    memories = np.array([[1, -1, 1]], np.int8)
    document = HopfieldDocument(memories=memories, memory_names=("A",))
    extended = apply_edits(document, SetWeight(0, 1, 5), edits.AddNeuron())
    assert extended.memories.tolist() == [[1, -1, 1, -1]]
    assert extended.network.weights()[0].tolist() == [0, 5, 0.25, -0.25]
    assert (
        create_circuit(apply_edits(extended, edits.ClearPinnedWeights())).get_weight(0, 1) == -0.25
    )


def test_status_reports_cycle_length():
    document = apply_edits(
        create_network(2), SetWeight(0, 1, -1), SetParameter("update", "synchronous")
    )
    assert "cycle of length 2" in create_circuit(document.advance_steps(6)).get_status().text


def test_clamped_neuron_keeps_state_and_drives_other_neuron():
    document = apply_edits(
        create_network(2, "ones"), edits.SetState("+-"), edits.ClampNeurons(("N2",))
    )
    assert document.advance_steps(10).state.tolist() == [-1, -1]


def test_paint_stroke_fills_all_cells_between_endpoints():
    blank = replace(create_network(400), state=np.full(400, -1, np.int8))
    painted = (
        apply_edits(blank, edits.PaintStroke((0.5, 2.5), (19.5, 2.5))).state.reshape(20, 20) > 0
    )
    assert painted[2].all() and painted.sum() == 20
    assert (apply_edits(blank, edits.PaintStroke((-50, -50), (-40, -50), 3)).state < 0).all()


@pytest.mark.parametrize(
    ("size", "weights", "expected_message"),
    [(0, "empty", "from 1"), (2**20 + 1, "empty", "1,048,576"), (4097, "ones", "4,096")],
)
def test_create_network_rejects_size_outside_limits(size, weights, expected_message):
    with pytest.raises(InputError, match=expected_message):
        create_network(size, weights)


@pytest.mark.parametrize(
    ("text", "value"), [("0,5", 0.5), ("−1", -1), (" +2 ", 2), ("1/4", 0.25), ("0,125", 0.125)]
)
def test_parse_number_accepts_common_formats(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["abc", "nan", "1e999", "-inf", "", "1/0", "1,000", "1,2,3"])
def test_parse_number_error_quotes_invalid_text(text):
    with pytest.raises(InputError, match=f"“{text}”"):
        parse_number(text)
