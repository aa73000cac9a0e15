import pytest
from msgspec.structs import replace

from core.document.edits import SetWeight, apply_edit
from core.errors import InputError
from core.models.hopfield.edits import SetState
from core.models.hopfield.picture_settings import PictureNetworkSettings
from core.models.hopfield.presets import create_network, create_three_neuron_network
from core.models.hopfield.typed_patterns import EnterCue, EnterMemories, ReplaceMemory
from core.patterns.notation import parse_spin_rows


@pytest.mark.parametrize(
    "text",
    [
        *("+-+-", "+ − + −", "1 -1 1 -1", "1010", "1, 0, 1, 0", "[+1, −1, +1, −1]", "1-11-1"),
        *("x1 = (1.0, -1.0, 1., -1)ᵀ", "[1; -1; 1; -1]", "1\n0\n1\n0\n", "1\t-1\t1\t–1"),
    ],
)
def test_notations_give_same_pattern(text):
    assert parse_spin_rows(text).tolist() == [[1, -1, 1, -1]]


@pytest.mark.parametrize("text", ["+0-", "+?-", "1 0 -1", "1 ? -1", "1?0"])
def test_unknown_cell_is_zero(text):
    assert parse_spin_rows(text).tolist() == [[1, 0, -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "Type a"), ("1 2", "“2”"), ("1 0.5", "“.5”"), ("- 1 1", "either"), ("++;+", "Row 2")],
)
def test_invalid_text_is_rejected_with_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_spin_rows(text)


def test_unused_network_takes_length_and_keeps_conventions():
    start = replace(create_three_neuron_network(), ties="up", self_connections=True)
    stored = apply_edit(EnterMemories("[[1,-1,1,1],[1,1,-1,1]]"), start)
    assert stored.patterns.tolist() == [[1, -1, 1, 1], [1, 1, -1, 1]]
    assert (stored.ties, stored.self_connections, stored.title) == ("up", True, "4 neurons")


def test_start_weights_are_not_added_to_first_memory():
    stored = apply_edit(EnterMemories("+-+"), create_three_neuron_network())
    assert (3 * stored.network.weights()).tolist() == [[0, -1, 1], [-1, 0, -1], [1, -1, 0]]


@pytest.mark.parametrize(
    "document",
    [
        apply_edit(SetWeight(0, 1, 2), create_network(4)),
        apply_edit(EnterMemories("+-+-"), create_network(4)),
        create_network(4, "random"),
        PictureNetworkSettings("none", 2, 2).build_document(),
    ],
)
def test_used_network_rejects_other_length_and_accepts_rows(document):
    with pytest.raises(InputError, match="5 values, and the network has 4 neurons"):
        apply_edit(EnterCue("+-+-+"), document)
    assert apply_edit(EnterCue("+-;-+"), document).state.tolist() == [1, -1, -1, 1]


def test_unknown_cells_follow_known_ones_and_cannot_be_stored():
    stored = apply_edit(EnterMemories("+--+-"), create_network(5))
    assert apply_edit(EnterCue("-1 1 0 0 0"), stored).state.tolist() == [-1, 1, 1, -1, 1]
    with pytest.raises(InputError, match="no unknown"):
        apply_edit(EnterMemories("+-?+-"), stored)


def test_replaced_memory_keeps_name_and_index():
    stored = apply_edit(EnterMemories("++--\n+-+-"), create_network(4))
    edited = apply_edit(ReplaceMemory("A", "1110"), stored)
    assert edited.patterns.tolist() == [[1, 1, 1, -1], [1, -1, 1, -1]]
    assert apply_edit(ReplaceMemory(0), stored).patterns[0].tolist() == stored.state.tolist()
    assert edited.memory_names == ("A", "B") and stored.patterns[0].tolist() == [1, 1, -1, -1]


@pytest.mark.parametrize("signs", ["++\r-", "+\r\n+ −", "+\t+\n-"])
def test_state_ignores_any_whitespace(signs):
    assert apply_edit(SetState(signs), create_network(3)).state.tolist() == [1, 1, -1]
