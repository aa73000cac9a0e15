import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.models.hopfield.picture_settings import PictureNetworkSettings
from core.patterns.notation import format_spins
from gui.widgets.theme import DARK

PATTERNS = ["−−+−+−−+", "−−−−−+−−", "−++−−+−+"]


def list_memories(driver):
    return [format_spins(pattern) for pattern in driver.document.patterns]


def test_typed_patterns_are_stored_recalled_and_edited(driver):
    driver.trigger_action("type-pattern")
    panel = driver.show_view("memories")
    field = panel.state_field
    QTest.keyClicks(field, "--+-+--+")
    driver.press_key(Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(field, "0 0 0 0 0 1 0 0")
    driver.click_widget(panel.store_button)
    driver.click_widget(field)
    QTest.keyClicks(field, "-++--+-")
    driver.click_widget(panel.store_button)
    assert "7 values" in field.error_popup.text() and field.text() == "-++--+-"
    driver.press_key(Qt.Key.Key_End)
    QTest.keyClicks(field, "+")
    driver.click_widget(panel.store_button)
    assert list_memories(driver) == PATTERNS and driver.document.given is None
    driver.enter_text("--+-+-??", field)
    assert field.text() == PATTERNS[0] and "(2 neurons)" in driver.window.notifications.texts[0]
    panel.memory_list.setFocus()
    panel.memory_list.select_row(1)
    driver.press_key(Qt.Key.Key_E)
    assert QApplication.focusWidget().text() == PATTERNS[1]
    driver.enter_text("++++----")
    assert list_memories(driver) == [PATTERNS[0], "++++−−−−", PATTERNS[2]] and not driver.errors


def test_pasted_lines_are_stored_in_one_undo_step(driver):
    driver.trigger_action("type-pattern")
    QApplication.clipboard().setText("\n".join(PATTERNS))
    driver.press_key(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    driver.click_button("Store")
    assert list_memories(driver) == PATTERNS and len(driver.session.editor.undo_stack) == 1


@pytest.mark.parametrize("memories", ["none", "tiny"])
def test_drag_paints_row_of_small_picture(driver, memories):
    driver.open_document(PictureNetworkSettings(memories, 5, 5).build_document())
    driver.click_button("Clear")
    undo_count = len(driver.session.editor.undo_stack)
    driver.drag_mouse(driver.canvas, *map(driver.get_neuron_position, (0, 4)))
    assert driver.document.state.tolist() == [1] * 5 + [-1] * 20
    assert driver.document.positions is None
    assert len(driver.session.editor.undo_stack) == undo_count + 1


def test_off_neurons_are_dim_but_visible_in_dark_theme():
    card, off, on = (QColor(c).lightnessF() for c in (DARK.card, DARK.neuron_off, DARK.neuron_on))
    assert card + 0.05 < off < on - 0.5
