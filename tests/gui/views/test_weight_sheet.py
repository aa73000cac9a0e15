import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.models.hopfield.presets import create_network

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
WEIGHTS = [[0, -1, 2, 0.5], [-1, 0, -3, 1], [2, -3, 0, -4], [0.5, 1, -4, 0]]


@pytest.fixture
def sheet(driver):
    driver.open_document(create_network(4))
    return driver.show_view("weights")


def get_weights(driver):
    return driver.document.network.weights().tolist()


def click_cell(driver, sheet, cell):
    driver.click_widget(sheet, sheet.get_grid_rect(cell).center())


def type_keys(driver, text):
    """Send keys through the window, as the platform does, so that shortcuts can fire."""
    for character in text:
        key = {"\t": Key.Key_Tab, "\n": Key.Key_Return}.get(character, character)
        QTest.keyClick(driver.window.windowHandle(), key)
    driver.wait_for_update()


def paste_text(driver, text):
    QApplication.clipboard().setText(text)
    driver.press_key(Key.Key_V, CONTROL)


def test_typed_rows_fill_matrix_and_trigger_no_shortcut(create_driver):
    driver = create_driver((960, 540))
    driver.open_document(create_network(4))
    sheet, speed = driver.show_view("weights"), driver.session.playback.speed
    click_cell(driver, sheet, (0, 0))
    type_keys(driver, "0\t-1\t2\t.5\n-1 0  -3 1\t2\t-3\t0\t-4\n")
    assert get_weights(driver) == WEIGHTS and sheet.cell_cursor.cell == (3, 0)
    assert sheet.camera.scale >= 27  # the values are legible
    type_keys(driver, "s\t")
    assert "not a number" in QApplication.focusWidget().error_popup.text()
    playback = driver.session.playback
    assert (playback.speed, playback.is_running, driver.document.clock) == (speed, False, 0)
    driver.press_key(Key.Key_Escape)
    driver.press_key(Key.Key_Escape)
    assert driver.canvas.hasFocus() and driver.window.panel_area.panels["top"].isVisible()
    assert get_weights(driver) == WEIGHTS and not driver.errors
    for leave_sheet in (lambda: driver.click_neuron(0), lambda: driver.click_button("Step")):
        click_cell(driver, sheet, (0, 1))
        type_keys(driver, "7")
        assert driver.window.panel_area.panels["top"].isHidden()
        leave_sheet()
        driver.wait_for_idle()
        assert driver.window.panel_area.panels["top"].isVisible()
        assert get_weights(driver)[0][1] == 7


def test_unequal_mirror_is_reported_and_can_be_kept(driver, sheet):
    click_cell(driver, sheet, (0, 1))
    type_keys(driver, "2\t\t\t5\t")
    assert "w₁₂ is now 5 too, not 2" in driver.window.notifications.texts[0]
    driver.click_button("Keep both")
    assert (get_weights(driver)[0][1], get_weights(driver)[1][0]) == (2, 5)


def test_range_is_copied_cleared_and_pasted_in_one_undo_step_each(driver, sheet):
    click_cell(driver, sheet, (2, 2))
    paste_text(driver, str(WEIGHTS))
    assert get_weights(driver) == WEIGHTS
    driver.drag_mouse(sheet, *(sheet.get_grid_rect(cell).center() for cell in ((0, 1), (1, 3))))
    driver.press_key(Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == "-1\t2\t0.5\n0\t-3\t1"
    driver.press_key(Key.Key_Delete)
    assert np.count_nonzero(get_weights(driver)) == 2 and driver.document.size == 4
    driver.press_key(Key.Key_V, CONTROL)
    assert get_weights(driver) == WEIGHTS and len(driver.session.editor.undo_stack) == 3


def test_eight_rooks_are_pasted_and_given_thresholds(driver):
    rows, columns = np.divmod(np.arange(64), 8)
    weights = -2 * ((rows[:, None] == rows) ^ (columns[:, None] == columns))
    sheet = driver.show_view("weights")
    click_cell(driver, sheet, (0, 0))
    paste_text(driver, "\n".join("\t".join(map(str, row)) for row in weights))
    assert get_weights(driver) == weights.tolist()
    click_cell(driver, sheet, (0, 0))
    driver.click_widget(sheet, sheet.get_threshold_header_rect().center())
    type_keys(driver, "-1\n")
    click_cell(driver, sheet, (32, 64))
    type_keys(driver, "3\n")
    assert sorted(driver.document.thresholds) == [-1] * 63 + [3]
    for _ in range(3):
        driver.trigger_action("undo")
    assert driver.document.size == 3
