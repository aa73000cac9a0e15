import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from core.document.edits import SetParameter
from gui.widgets.form_dialog import FormDialog

COVARIANCE_PATHS = ("cloud.first_variance", "cloud.second_variance", "cloud.covariance")


@pytest.fixture
def covariance_fields(driver):
    driver.trigger_action("new-synapse")
    driver.apply_edits(SetParameter("rule", "oja"))
    return [driver.find_control(path) for path in COVARIANCE_PATHS]


def test_covariance_matrix_is_one_undo_step_when_typed_from_top_to_bottom(
    driver, covariance_fields
):
    first, second, third = covariance_fields
    form, undo_count = first.parent(), len(driver.session.editor.undo_stack)
    driver.enter_text("0.2", first)
    assert first.text() == "0.2" and driver.document.cloud.first_variance == 3
    assert first.y() < form.error_label.y() < second.y()
    driver.enter_text("0.15", second)
    assert "±0.1732" in form.error_label.text()
    driver.enter_text("0.1", third)
    assert driver.document.cloud.covariance_matrix.tolist() == [[0.2, 0.1], [0.1, 0.15]]
    assert form.error_label.isHidden() and not form.invalid_fields
    assert len(driver.session.editor.undo_stack) == undo_count + 1


def test_rejected_text_stays_and_other_fields_apply_until_escape(driver, covariance_fields):
    first, second, _ = covariance_fields
    driver.enter_text("0.2", first)
    driver.enter_text("4x", second)
    driver.enter_text("0.01", driver.find_control("oja.gamma"))
    assert driver.document.oja.gamma == 0.01
    assert (first.text(), second.text()) == ("0.2", "4x") and not driver.errors
    for field in (first, second):
        assert first.parent().error_label.isVisible()
        field.setFocus()
        driver.press_key(Qt.Key.Key_Escape)
    assert (first.text(), second.text()) == ("3", "2")
    assert first.parent().error_label.isHidden()


def test_dialog_keeps_invalid_text_and_reopens_when_its_edit_is_rejected(driver):
    driver.trigger_action("add-orthogonal")
    dialog = driver.window.findChild(FormDialog)
    driver.activate_window(dialog)
    assert QApplication.focusWidget().selectedText() == "4"
    driver.enter_text("many")
    driver.click_widget(dialog.accept_button)
    assert dialog.isVisible() and QApplication.focusWidget().text() == "many"
    driver.enter_text("9")  # three neurons have fewer orthogonal patterns
    [dialog] = [each for each in driver.window.findChildren(FormDialog) if each.isVisible()]
    assert dialog.form.controls["count"].text() == "9" and dialog.form.error_label.text()
    assert not driver.errors
    dialog.reject()


def test_message_is_scrolled_into_view(driver, covariance_fields):
    driver.window.resize(960, 540)
    driver.wait_for_update()
    driver.enter_text("9", covariance_fields[-1])
    label = covariance_fields[-1].parent().error_label
    driver.wait_until(lambda: label.visibleRegion().boundingRect() == label.rect())
