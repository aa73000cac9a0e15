"""Input that reaches a view after the document has changed, and before the next frame."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from core.document.editor import Editor
from core.document.edits import Edit, FlipNeurons, SetParameter, SetWeight
from core.models.cortex.document import CortexDocument
from core.models.hopfield.edits import AddNeuron, DeleteNeurons
from core.models.hopfield.presets import create_network
from core.models.synapse.document import SynapseDocument

BACKGROUND_POSITION = QPoint(5, 100)  # on the canvas, beside the network


@pytest.fixture(autouse=True)
def manual_clock(driver):
    with driver.use_manual_clock():
        yield


def apply_between_frames(session, *edits):
    for edit in edits:
        session.apply_edit(edit)
    session.flush_action_queue()


def click_between_frames(driver, position):
    QTest.mouseClick(driver.canvas, Qt.MouseButton.LeftButton, pos=position.toPoint())
    driver.session.flush_action_queue()


def test_view_reads_its_snapshot_until_the_next_frame(driver):
    displayed_document = driver.document
    apply_between_frames(driver.session, FlipNeurons((0,)))
    assert driver.canvas.session.document is displayed_document is not driver.document
    driver.advance_frames()
    assert driver.canvas.session.document is driver.document


@pytest.mark.parametrize(
    "edits", [[DeleteNeurons((0,))], [DeleteNeurons((0,)), AddNeuron()]], ids=["smaller", "equal"]
)
def test_click_is_discarded_when_neurons_were_renumbered(driver, edits):
    position = driver.get_neuron_position(1)
    apply_between_frames(driver.session, *edits)
    document = driver.document
    click_between_frames(driver, position)
    assert driver.document is document and not driver.errors
    assert driver.session.selection.neuron is None


def test_selection_is_unchanged_when_a_view_sends_a_stale_index(driver):
    apply_between_frames(driver.session, DeleteNeurons((0,)))
    driver.session.update_selection(selected=(1,))
    driver.canvas.session.update_selection(selected=(1, 2))
    assert driver.session.selection.selected == (1,)


def test_click_is_applied_when_only_values_have_changed(driver):
    apply_between_frames(driver.session, FlipNeurons((0,)))
    click_between_frames(driver, driver.get_neuron_position(1))
    assert driver.document.state.tolist() == [-1, -1, 1]


def test_edit_without_indices_is_applied_when_the_size_has_changed(driver):
    apply_between_frames(driver.session, DeleteNeurons((0,)))
    apply_between_frames(driver.canvas.session, AddNeuron(), AddNeuron())
    assert driver.document.size == 4


@pytest.mark.parametrize("document", [create_network(3), CortexDocument()], ids=["same", "other"])
def test_edit_is_discarded_when_another_document_was_opened(driver, document):
    driver.session.set_user_editor(Editor(document))
    apply_between_frames(driver.canvas.session, SetParameter("title", "Stale"))
    assert driver.document is document and not driver.errors


def test_hidden_view_keeps_the_document_of_its_own_model(driver):
    panel = driver.show_view("network")
    displayed_document = driver.document
    driver.open_document(document := CortexDocument())
    assert not panel.isVisible() and panel.session.document is displayed_document
    apply_between_frames(panel.session, SetParameter("title", "Stale"))
    assert driver.document is document


def test_view_reads_its_own_edit_before_the_next_frame(driver):
    apply_between_frames(driver.canvas.session, SetWeight(0, 1, 7))
    assert driver.canvas.session.circuit.get_weight(0, 1) == 7


def test_callback_reads_the_result_of_an_edit_that_changes_the_size(driver):
    session = driver.canvas.session
    session.apply_edit(
        AddNeuron(),
        on_applied=lambda: session.update_selection(selected=(session.document.size - 1,)),
    )
    session.flush_action_queue()
    assert driver.session.selection.selected == (3,)


def test_every_edit_with_a_neuron_field_declares_its_indices():
    edit_types = [Edit]
    for edit_type in edit_types:
        edit_types += edit_type.__subclasses__()
    declarations = {
        edit_type.__name__: edit_type.has_neuron_indices
        for edit_type in edit_types
        if {"neuron", "neurons", "post", "pre"} & set(edit_type.__struct_fields__)
    }
    assert declarations and all(declarations.values()), declarations


def test_double_click_does_not_cancel_a_gesture_on_the_previous_document(driver):
    driver.session.update_selection(selected=(2,))
    driver.advance_frames()
    QTest.mouseClick(driver.canvas, Qt.MouseButton.LeftButton, pos=BACKGROUND_POSITION)
    driver.open_document(SynapseDocument())
    position = driver.get_neuron_position(0).toPoint()
    QTest.mouseDClick(driver.canvas, Qt.MouseButton.LeftButton, pos=position)
    assert driver.session.selection.selected == ()


def test_escape_does_not_cancel_a_gesture_of_the_hidden_canvas(driver):
    driver.session.update_selection(selected=(1,))
    driver.advance_frames()
    QTest.mousePress(driver.canvas, Qt.MouseButton.LeftButton, pos=BACKGROUND_POSITION)
    driver.window.panel_area.maximize_panel("left")
    driver.advance_frames()
    driver.apply_edits(DeleteNeurons((0,)))
    driver.trigger_action("escape")
    QTest.mouseRelease(driver.canvas, Qt.MouseButton.LeftButton, pos=BACKGROUND_POSITION)
    assert driver.session.selection.selected == ()
    assert not driver.window.panel_area.is_maximized
