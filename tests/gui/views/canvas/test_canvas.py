import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QCheckBox

from core.document.edits import SetWeight, apply_edit
from core.models.catalog import create_circuit
from core.models.hopfield.presets import create_network

Key, Button = Qt.Key, Qt.MouseButton
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def get_weights(driver):
    return driver.document.network.weights()


def get_rim_position(driver, neuron):
    return driver.get_neuron_position(neuron) + QPointF(0, driver.canvas.camera.scale)


def get_label_position(driver, post, pre):
    return driver.canvas.scene.get_label_position(post, pre)


def test_network_reaches_fixed_point_when_run_after_flip(driver):
    driver.click_neuron(1)
    assert driver.document.state.tolist() == [1, -1, 1]
    assert driver.show_view("energy").headline == "E = +1"
    assert driver.session.circuit.unstable_mask.tolist() == [False, True, False]
    assert driver.banner_text == "Not settled: 1 neuron wants to flip"
    driver.click_widget("run-button")
    driver.finish_playback()
    assert driver.show_view("energy").headline == "E = −3"
    assert "fixed point" in driver.banner_text
    driver.wait_for_idle()
    assert not driver.session.is_busy


def test_add_connect_and_weight_entry_are_one_undo_step_each(driver):
    driver.click_widget("tool-add-button")
    driver.click_widget(
        driver.canvas, QPointF(driver.canvas.width() - 70, driver.canvas.height() - 130)
    )
    driver.click_widget("tool-edit-button")
    driver.drag_mouse(driver.canvas, get_rim_position(driver, 3), driver.get_neuron_position(1))
    assert get_weights(driver)[1, 3] == get_weights(driver)[3, 1] == 1
    driver.enter_text("−0,5")
    assert get_weights(driver)[1, 3] == get_weights(driver)[3, 1] == -0.5
    for _ in range(3):
        driver.press_key(Key.Key_Z, CTRL)
    assert driver.document.size == 3 and not driver.window.isWindowModified()


@pytest.mark.parametrize("text", ["abc", "nan", "1e999"])
def test_prompt_stays_open_and_names_text_when_weight_is_invalid(driver, text):
    driver.click_widget(driver.canvas, get_label_position(driver, 0, 1))
    driver.enter_text(text)
    assert f"“{text}”" in driver.window.focusWidget().error_popup.text()
    assert get_weights(driver)[0, 1] == 1
    driver.enter_text("3")
    assert get_weights(driver)[0, 1] == 3


def test_prompt_discards_text_when_escape_is_pressed(driver):
    driver.click_widget(driver.canvas, get_label_position(driver, 0, 1))
    driver.press_key(Key.Key_7)
    driver.press_key(Key.Key_Escape)
    assert get_weights(driver)[0, 1] == 1
    assert QApplication.focusWidget() is driver.canvas


def test_weight_drag_is_live_and_one_undo_step_and_reverts_when_escape_is_pressed(driver):
    start = get_label_position(driver, 0, 2)
    driver.drag_mouse(driver.canvas, start, start + QPointF(0, 120))
    assert get_weights(driver)[0, 2] == -1 and len(driver.session.editor.undo_stack) == 1
    driver.drag_mouse(driver.canvas, start, start - QPointF(0, 30), release=False)
    assert get_weights(driver)[0, 2] == -0.5
    driver.press_key(Key.Key_Escape)
    assert get_weights(driver)[0, 2] == -1 and len(driver.session.editor.undo_stack) == 1


def test_wheel_changes_weight_on_label_and_zooms_elsewhere(driver):
    scale = driver.canvas.camera.scale
    driver.scroll_wheel(driver.canvas, get_label_position(driver, 0, 1), 2)
    assert (get_weights(driver)[0, 1], driver.canvas.camera.scale) == (1.2, scale)
    before = driver.get_neuron_position(0)
    driver.scroll_wheel(driver.canvas, before, 1)
    assert (
        driver.canvas.camera.scale > scale
        and driver.get_neuron_position(0).toPoint() == before.toPoint()
    )
    driver.drag_mouse(driver.canvas, QPointF(30, 300), QPointF(80, 300), Button.RightButton)
    assert driver.get_neuron_position(0).x() == pytest.approx(before.x() + 50)
    driver.trigger_action("fit")
    assert driver.canvas.camera.scale == pytest.approx(scale)


def test_box_selection_is_moved_clamped_and_deleted_together(driver):
    first, second, third = (driver.get_neuron_position(i) for i in range(3))
    driver.drag_mouse(driver.canvas, first - QPointF(75, 75), second + QPointF(20, 20))
    assert driver.session.selection.selected == (0, 1)
    driver.drag_mouse(driver.canvas, first, first + QPointF(0, 40))
    assert (
        driver.get_neuron_position(1) - second
    ).toPoint().y() == 40 and driver.get_neuron_position(2) == third
    driver.press_key(Key.Key_L)
    assert driver.document.clamped.tolist() == [True, True, False]
    driver.click_neuron(0, modifiers=SHIFT)
    driver.press_key(Key.Key_Delete)
    assert driver.document.clamped.tolist() == [True, False]


def test_network_can_be_built_by_keyboard(driver):
    driver.press_key(Key.Key_A)
    driver.press_key(Key.Key_F2)
    driver.enter_text("<b>new")
    driver.press_key(Key.Key_T)
    driver.enter_text("0.25")
    driver.press_key(Key.Key_Return)
    driver.press_key(Key.Key_Up, SHIFT)
    driver.press_key(Key.Key_W)
    driver.enter_text("-2")
    document = driver.document
    assert (document.get_neuron_name(3), document.thresholds[3], document.state[3]) == (
        "<b>new",
        0.25,
        1,
    )
    assert get_weights(driver)[3].tolist() == [-2, 0, 0, 0]
    driver.press_key(Key.Key_Right, CTRL)
    assert driver.document.positions[0, 0] == create_circuit(document).positions[0, 0] + 1


def test_context_menu_updates_clicked_neuron(driver):
    driver.click_neuron(2)
    driver.click_neuron(2, Button.RightButton)
    menu = QApplication.activePopupWidget()
    driver.click_widget(
        menu, menu.actionGeometry(driver.window.action_manager.actions["update-neuron"]).center()
    )
    assert driver.document.state.tolist() == [1, 1, 1]
    assert driver.session.timeline.trace["energy"].tolist() == [1, -3]


def test_asymmetric_weights_and_self_loops_are_allowed_when_unlocked(driver):
    driver.show_view("network").apply_display_option("conventions")
    driver.window.findChild(QCheckBox, "unlocked").click()
    driver.wait_for_update()
    driver.click_widget(driver.canvas, get_label_position(driver, 0, 1))
    driver.enter_text("-1")
    driver.drag_mouse(driver.canvas, get_rim_position(driver, 2), driver.get_neuron_position(2))
    assert get_weights(driver).tolist() == [[0, -1, 1], [1, 0, 1], [1, 1, 1]]
    assert "the energy can rise" in driver.canvas.warning_text


def test_matrix_shares_focus_with_canvas_and_accepts_weights(driver):
    matrix = driver.show_view("weights")
    driver.move_mouse(driver.canvas, get_label_position(driver, 0, 2))
    assert matrix.selection.synapse == (0, 2)
    driver.move_mouse(matrix, matrix.get_cell_rect(2, 1).center())
    assert driver.canvas.scene.snapshot.selection.synapse == (2, 1)
    driver.click_widget(matrix, matrix.get_cell_rect(2, 1).center())
    driver.press_key(Key.Key_F2)
    driver.enter_text("4")
    driver.press_key(Key.Key_Left)
    driver.press_key(Key.Key_Return)
    driver.enter_text("5")
    assert get_weights(driver)[:, 2].tolist() == [5, 4, 0]


def test_arithmetic_view_shows_neuron_when_hovered(driver):
    worksheet = driver.show_view("arithmetic")
    driver.move_mouse(driver.canvas, driver.get_neuron_position(2))
    assert "v₃ = w₃₁·x₁ + w₃₂·x₂" in worksheet.text
    driver.trigger_action("is-stable")
    assert driver.show_view("stability").text.startswith("Yes")


def test_hint_gives_synapse_count_when_graph_is_truncated(driver):
    driver.open_document(create_network(100, "ones"))
    assert "strongest of 4,950 synapses" in driver.canvas.hint


@pytest.mark.parametrize("size", [1, 2, 4, 5, 6, 8, 12])
def test_labels_are_disjoint_and_inside_canvas(driver, size):
    driver.open_document(create_network(size, "random"))
    labels = driver.canvas.scene.labels
    assert len(labels.captions) == size
    rects = [
        *labels.weight_label_rects.values(),
        *(caption.rect for caption in labels.captions.values()),
    ]
    assert all(driver.canvas.rect().toRectF().contains(rect) for rect in rects)
    assert not any(a.intersects(b) for i, a in enumerate(rects) for b in rects[:i])


def test_picture_is_painted_in_one_undo_step_and_accepts_weights(driver):
    driver.open_document(create_network(400))
    driver.drag_mouse(driver.canvas, driver.get_neuron_position(40), driver.get_neuron_position(45))
    assert np.flatnonzero(driver.document.state < 0).tolist() == list(range(40, 46))
    assert len(driver.session.editor.undo_stack) == 1
    driver.click_widget("tool-connect-button")
    driver.click_neuron(7)
    driver.click_neuron(300)
    driver.enter_text("2")
    assert driver.session.circuit.get_weight(7, 300) == 2


def test_prompt_commits_weight_when_run_is_clicked(driver):
    driver.click_widget(driver.canvas, get_label_position(driver, 0, 1))
    driver.press_key(Key.Key_7)
    driver.click_widget("run-button")
    assert get_weights(driver)[0, 1] == 7 and QApplication.focusWidget() is driver.canvas


def test_synapse_context_menu_has_only_synapse_actions(driver):
    driver.click_widget(driver.canvas, get_label_position(driver, 0, 1), Button.RightButton)
    menu = QApplication.activePopupWidget()
    assert [action.objectName() for action in menu.actions()] == ["type-weight", "cut-synapse"]
    driver.click_widget(menu, menu.actionGeometry(menu.actions()[1]).center())
    assert (driver.document.size, get_weights(driver)[0, 1]) == (3, 0)


def test_caption_moves_when_synapse_would_overlap_it(driver):
    positions = np.array([[0, -8], [0, -2], [-9, 8], [9, 8]], float)
    driver.open_document(
        apply_edit(SetWeight(0, 1, 1), replace(create_network(4), positions=positions))
    )
    assert driver.canvas.scene.labels.captions[1].rect.top() > driver.get_neuron_position(1).y()


def test_keyboard_cursor_follows_focus_when_window_is_idle(driver):
    driver.press_key(Key.Key_Right)
    for widget, expected in ((driver.window.playback_bar.speed_slider, None), (driver.canvas, 0)):
        driver.pause_when_idle()
        widget.setFocus()
        driver.wait_for_update()
        assert driver.canvas.scene.snapshot.cursor_neuron == expected
