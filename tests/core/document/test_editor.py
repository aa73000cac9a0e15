import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.document import editor as editor_module
from core.document.editor import Editor
from core.document.edits import FlipNeurons, RenameNeuron, ResetRun, SetParameter, SetWeight
from core.files.hebb import encode_document
from core.models.catalog import create_circuit
from core.models.eyeblink.document import EyeblinkDocument
from core.models.hopfield import edits
from core.models.hopfield.presets import create_network, create_three_neuron_network

neuron_indices = st.integers(0, 4)
edit_strategy = st.one_of(
    st.builds(FlipNeurons, st.tuples(neuron_indices)),
    st.builds(SetWeight, neuron_indices, neuron_indices, st.sampled_from([-1.5, 0.0, 0.1, 2.0])),
    st.builds(RenameNeuron, neuron_indices, st.sampled_from(["", "<b>x"])),
    st.builds(edits.ClampNeurons, st.tuples(neuron_indices), st.booleans()),
    st.builds(edits.SetThreshold, st.tuples(neuron_indices), st.sampled_from([0.0, 0.5])),
    st.builds(edits.DeleteNeurons, st.tuples(neuron_indices)),
    st.builds(edits.MoveNeurons, st.tuples(neuron_indices), st.just((1.0, 2.0))),
    st.builds(edits.UpdateNeuron, neuron_indices),
    st.builds(SetParameter, st.just("unlocked"), st.booleans()),
    st.sampled_from([edits.AddNeuron(), ResetRun(), edits.ClearWeights(), edits.SetLayout("grid")]),
)


def serialize_document(editor):
    return b"".join(encode_document(editor.document))


@given(st.lists(st.tuples(edit_strategy, st.integers(0, 3)), max_size=12))
def test_undo_and_redo_restore_each_displayed_document(operations):
    editor, snapshots = Editor(create_network(4, "random")), []
    for edit, update_count in operations:
        editor.timeline.set_target(editor.document.clock + update_count)
        editor.timeline.advance_to_target()
        before, undo_count = serialize_document(editor), len(editor.undo_stack)
        try:
            editor.apply_edit(edit)
        except InputError:
            assert serialize_document(editor) == before
        editor.document.validate_fields()
        snapshots += [before] * (len(editor.undo_stack) - undo_count)
    last = serialize_document(editor)
    for before in reversed(snapshots):
        editor.undo()
        assert serialize_document(editor) == before
    assert not editor.is_modified
    for _ in snapshots:
        editor.redo()
    assert serialize_document(editor) == last


def test_gesture_is_one_undo_step_and_cancel_restores_history():
    editor, gesture = Editor(create_three_neuron_network()), object()
    editor.apply_edit(FlipNeurons((0,)))
    editor.undo()
    for weight in (1.1, 1.2, 1.3):
        editor.apply_edit(SetWeight(0, 1, weight), gesture)
    assert len(editor.undo_stack) == 1
    editor.cancel_gesture(gesture)
    assert create_circuit(editor.document).get_weight(0, 1) == 1
    assert (editor.undo_stack, len(editor.redo_stack), editor.is_modified) == ([], 1, False)


def test_no_op_edit_adds_no_undo_entry():
    editor = Editor(create_three_neuron_network())
    editor.apply_edit(ResetRun())
    editor.apply_edit(SetParameter("temperature", 0))
    assert not editor.undo_stack


def test_undo_byte_limit_excludes_shared_arrays(monkeypatch):
    monkeypatch.setattr(editor_module, "MAX_UNDO_BYTES", 40_000)
    editor = Editor(create_network(200, "ones"))  # its matrix alone is 320,000 bytes
    for index in range(40):
        editor.apply_edit(FlipNeurons((index,)))
    assert 5 < len(editor.undo_stack) < 40
    editor.undo()
    assert np.count_nonzero(editor.document.state < 0) == 39
    assert editor.is_modified


def test_rejected_edit_reports_valid_range():
    with pytest.raises(InputError, match="Temperature must be a number from 0 to 100"):
        Editor(create_three_neuron_network()).apply_edit(SetParameter("temperature", -1))


@pytest.mark.parametrize(
    ("document", "expected_modified"),
    [(create_network(9, "random"), False), (EyeblinkDocument(), True)],
)
def test_run_marks_document_modified_only_when_model_learns(document, expected_modified):
    editor = Editor(document)
    editor.timeline.set_target(3)
    editor.timeline.advance_to_target()
    assert editor.document.clock and editor.is_modified == expected_modified


def test_modified_follows_the_undo_position():
    editor, states = Editor(create_three_neuron_network()), []
    for edit in (FlipNeurons((0,)), SetWeight(0, 1, 2), FlipNeurons((1,))):
        editor.apply_edit(edit)
        states.append(editor.is_modified)
    for move in (editor.undo, editor.undo, editor.redo):
        move()
        states.append(editor.is_modified)
    assert states == [False, True, True, True, False, True]


@pytest.mark.parametrize(("size", "expected"), [(20, False), (21, True)])
def test_state_edit_marks_modified_only_in_large_network(size, expected):
    editor = Editor(create_network(size))
    editor.apply_edit(FlipNeurons((0,)))
    assert editor.is_modified == expected
