import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from core.document.edits import SetParameter
from core.hopfield.rules import Bounded
from core.models.hopfield.memories import UseRule
from gui.views.named_list_view import NamedListView


@pytest.mark.parametrize(
    ("action_id", "view_id", "first_path", "edit"),
    [
        ("new-three", "network", "title", SetParameter("cooling", True)),
        ("new-associator", "layers", "f", SetParameter("memory.rule", "delta")),
    ],
)
def test_tab_moves_down_panel_before_and_after_fields_change(
    driver, qtlog, action_id, view_id, first_path, edit
):
    driver.trigger_action(action_id)
    panel = driver.show_view(view_id)
    for edits in ((), (edit,)):
        driver.apply_edits(*edits)
        driver.find_control(first_path).setFocus()
        y_positions = []
        while panel.isAncestorOf(widget := QApplication.focusWidget()):
            y_positions.append(widget.mapTo(panel, QPoint()).y())
            driver.press_key(Qt.Key.Key_Tab)
        assert len(y_positions) > 6 and y_positions == sorted(y_positions)
    assert not [record.message for record in qtlog.records if "setTabOrder" in record.message]


def test_pattern_list_repaints_only_when_its_data_changes(driver, monkeypatch):
    driver.trigger_action("new-cortex")
    [list_view, *_] = driver.window.findChildren(NamedListView)
    driver.wait_for_idle()
    painted_rows = []
    monkeypatch.setattr(list_view, "paint_row", lambda _, row, *rest: painted_rows.append(row))
    driver.apply_edits(SetParameter("title", "Other"))
    assert not painted_rows
    list_view.handlers.activate_row(1)
    driver.wait_for_update()
    assert 1 in painted_rows


def test_click_on_a_checkbox_label_toggles_it(driver):
    panel = driver.show_view("network")
    panel.apply_display_option("conventions")
    driver.wait_for_layout()
    [label] = [label for label in panel.findChildren(QLabel) if "Self-connections" in label.text()]
    driver.click_widget(label)
    assert driver.document.self_connections


def test_form_accepts_a_click_before_the_frame_that_removes_one_of_its_fields(driver):
    driver.trigger_action("conventions")
    checkbox = driver.find_control("self_connections")
    assert driver.find_control("rule.gamma")
    with driver.use_manual_clock():
        driver.session.apply_edit(UseRule(Bounded()))
        driver.session.flush_action_queue()
        driver.window.panel_area.panels["left"].get_updated_view("network")
        checkbox.click()
    driver.wait_for_update()
    assert driver.document.rule == Bounded()
    assert not any(each.isVisible() for each in driver.window.findChildren(QWidget, "rule.gamma"))
