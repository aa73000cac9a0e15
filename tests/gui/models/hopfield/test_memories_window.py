"""Storing, corrupting and recalling memories, with the mouse and the keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from core.files import hebb
from core.hopfield.rules import Dense, Hebb, Projection, Storkey
from core.models.catalog import create_circuit
from core.models.hopfield.cues import AddNoise, ShowMemory
from core.models.hopfield.memories import RenameMemory, StoreRandom
from core.models.hopfield.picture_settings import PictureNetworkSettings
from gui.widgets.theme import get_theme

Key, Held = Qt.Key, Qt.KeyboardModifier


@pytest.fixture
def pictures_driver(driver):
    driver.open_document(PictureNetworkSettings("pictures", 32, 32).build_document())
    return driver


@pytest.fixture
def letters_driver(driver):
    driver.open_document(
        AddNoise(15).apply(
            ShowMemory("H").apply(PictureNetworkSettings("letters", 16, 16).build_document())
        )
    )
    return driver


def find_dialog(driver):
    return next(
        candidate for candidate in driver.window.findChildren(QDialog) if candidate.isVisible()
    )


def submit_dialog(driver, action, **fields):
    driver.trigger_action(action)
    dialog = find_dialog(driver)
    for name, text in fields.items():
        dialog.form.controls[name].setText(text)
        dialog.form.controls[name].setModified(True)
        dialog.form.controls[name].editingFinished.emit()
    driver.click_widget(dialog.accept_button)
    return dialog


def get_captions(figure):
    return [line.text for line in figure.caption]


def contains_positive_colour(widget):
    image, orange = widget.grab().toImage(), QColor(get_theme().positive).rgb()
    pixels = np.frombuffer(image.constBits(), np.uint32)
    return bool((pixels == orange).any())


def test_noisy_picture_is_recalled_when_run(driver):
    driver.trigger_action("new-pictures")
    assert {"memories", "this-run", "energy"} <= {
        s.id for s in driver.window.panel_area.list_visible_specs()
    }
    driver.click_widget("add-noise-button")
    this_run = driver.show_view("this-run")
    assert [get_captions(figure)[0] for figure in this_run.figures] == [
        "cue, 25% wrong",
        "now, 1,024 wrong",
        "memory Cat",
    ]
    driver.click_widget("run-button")
    driver.finish_playback()
    assert "Memory Cat" in driver.banner_text
    assert get_captions(this_run.figures[1]) == ["now, none wrong"]
    assert driver.show_view("memories").memory_list.unstable_counts.tolist() == [0] * 8
    level = driver.show_view("energy").get_reference_lines()[-1]
    assert (level.label, level.value) == ("memory Cat", pytest.approx(driver.document.run.energy))


def test_run_view_marks_wrong_cells(driver):
    driver.open_document(PictureNetworkSettings("tiny", 5, 5).build_document())
    assert not contains_positive_colour(driver.show_view("this-run"))
    driver.trigger_action("add-noise")
    assert contains_positive_colour(driver.show_view("this-run"))


def test_painted_state_is_stored_and_undone(driver):
    driver.open_document(PictureNetworkSettings("none", 8, 8).build_document())
    driver.drag_mouse(driver.canvas, driver.get_neuron_position(8), driver.get_neuron_position(15))
    panel = driver.show_view("memories")
    driver.click_widget(panel.store_button)
    assert np.flatnonzero(driver.document.memories[0] > 0).tolist() == list(range(8, 16))
    assert panel.load_label.text() == "1 memory · load P/N = 0.016"
    assert driver.session.circuit.get_weight(8, 9) == 1 / 64
    driver.trigger_action("undo")
    assert driver.document.memories is None and not panel.memory_list.isVisible()


def test_synapses_are_drawn_when_small_network_stores_memory(driver):
    driver.open_document(PictureNetworkSettings("none", 3, 3).build_document())
    driver.click_neuron(4)
    assert len(driver.canvas.scene.edges.pairs) == 0
    driver.press_key(Key.Key_M, Held.ShiftModifier)
    assert len(driver.canvas.scene.edges.pairs) == 36


def test_cell_shows_weight_and_state_when_zoomed_in(pictures_driver):
    driver, canvas = pictures_driver, pictures_driver.canvas
    canvas.zoom_view(6)
    driver.wait_for_update()
    neuron_index, neighbour_position = 16 * 32 + 16, driver.get_neuron_position(16 * 32 + 17)
    driver.move_mouse(canvas, driver.get_neuron_position(neuron_index))
    driver.wait_until(lambda: not canvas._dwell_timer.isActive())
    driver.wait_for_update()
    image, size = canvas.grab().toImage(), canvas.camera.scale
    band, body = (
        image.pixelColor((neighbour_position + QPointF(-0.44, y) * size).toPoint())
        for y in (-0.4, 0)
    )
    assert body == QColor(
        get_theme().neuron_on
        if driver.document.state[neuron_index + 1] > 0
        else get_theme().neuron_off
    )
    assert np.sign(band.red() - band.blue()) == np.sign(
        driver.session.circuit.get_weight(neuron_index, neuron_index + 1)
    )


def test_memory_list_supports_click_rename_drag_and_forget(pictures_driver):
    driver, memory_list = pictures_driver, pictures_driver.show_view("memories").memory_list
    driver.click_widget(
        memory_list.viewport(), memory_list.get_row_layout(2).thumbnail_rect.center()
    )
    assert np.array_equal(driver.document.state, driver.document.memories[2])
    QTest.mouseDClick(
        memory_list.viewport(),
        Qt.MouseButton.LeftButton,
        pos=memory_list.get_row_layout(2).bar_rect.center().toPoint(),
    )
    driver.enter_text("<b>Sol</b>")
    below_fish = memory_list.get_row_layout(5).row_rect.bottomLeft() + QPointF(20, -3)
    driver.drag_mouse(
        memory_list.viewport(), memory_list.get_row_layout(0).thumbnail_rect.center(), below_fish
    )
    driver.click_widget(memory_list.viewport(), memory_list.get_row_layout(0).forget_rect.center())
    names = ("<b>Sol</b>", "Tree", "Butterfly", "Fish", "Cat", "Lighthouse", "Rocket")
    assert (driver.document.memory_names, driver.errors) == (names, [])


def test_memory_list_supports_keyboard(pictures_driver):
    driver, memory_list = pictures_driver, pictures_driver.show_view("memories").memory_list
    memory_list.setFocus()
    driver.press_key(Key.Key_Down)
    driver.press_key(Key.Key_Return)
    assert np.array_equal(driver.document.state, driver.document.memories[1])
    driver.press_key(Key.Key_Up, Held.AltModifier)
    driver.press_key(Key.Key_F2)
    driver.enter_text("Ship")
    driver.press_key(Key.Key_End)
    driver.press_key(Key.Key_Delete)
    assert driver.document.memory_names[:2] == ("Ship", "Cat")
    assert driver.document.memory_names[-1] == "Lighthouse"


def test_memory_context_menu_moves_row_and_disables_impossible_moves(pictures_driver):
    driver, memory_list = pictures_driver, pictures_driver.show_view("memories").memory_list
    first, second = driver.document.memory_names[:2]
    position = memory_list.get_row_rect(0).center().toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, position, position)
    QApplication.sendEvent(memory_list.viewport(), event)
    menu = QApplication.activePopupWidget()
    actions = {action.text(): action for action in menu.actions()}
    assert not actions["Move up"].isEnabled()
    driver.click_widget(menu, menu.actionGeometry(actions["Move down"]).center())
    assert memory_list.names[:2] == (second, first) and memory_list.currentIndex().row() == 1


def test_long_memory_list_scrolls_to_last_row(driver):
    driver.open_document(
        StoreRandom(2000).apply(PictureNetworkSettings("none", 8, 8).build_document())
    )
    memory_list = driver.show_view("memories").memory_list
    driver.scroll_wheel(memory_list.viewport(), memory_list.rect().center(), -3)
    assert memory_list.verticalScrollBar().value() > 0
    memory_list.verticalScrollBar().setValue(memory_list.verticalScrollBar().maximum())
    driver.click_widget(
        memory_list.viewport(), memory_list.get_row_layout(1999).thumbnail_rect.center()
    )
    assert np.array_equal(driver.document.state, driver.document.memories[1999])
    assert driver.show_view("overlaps").get_series()[-1].name in driver.session.timeline.trace.names


def test_partial_meter_repaint_matches_full_repaint(pictures_driver):
    def grab_screen():
        QApplication.processEvents()
        screenshot = pictures_driver.window.screen().grabWindow(pictures_driver.window.winId())
        return screenshot.copy(
            QRect(memory_list.mapTo(pictures_driver.window, QPoint()), memory_list.size())
        ).toImage()

    memory_list = pictures_driver.show_view("memories").memory_list
    before = grab_screen()
    pictures_driver.trigger_action("add-noise")
    partial_repaint = grab_screen()
    memory_list.viewport().update()
    assert before != partial_repaint == grab_screen()


def test_stability_badges_are_computed_when_network_is_large(driver):
    driver.open_document(PictureNetworkSettings("tiny", 400, 400).build_document())
    assert driver.show_view("memories").memory_list.unstable_counts.tolist() == [0] * 3


def test_stability_badges_are_computed_for_visible_rows_when_list_scrolls(driver):
    driver.open_document(
        StoreRandom(3_000).apply(PictureNetworkSettings("none", 16, 16).build_document())
    )
    panel = driver.show_view("memories")
    assert panel.memory_list.unstable_counts[0] > 0 > panel.memory_list.unstable_counts[1_500]
    assert all(offer.isVisible() for offer in panel.rule_advice.rule_buttons.values())
    panel.memory_list.verticalScrollBar().setValue(1_500 * panel.memory_list.row_height)
    driver.wait_for_update()
    assert panel.memory_list.unstable_counts[1_500] > 0


def test_letters_become_stable_when_suggested_rule_is_clicked(letters_driver):
    driver = letters_driver
    panel = letters_driver.show_view("memories")
    cue = letters_driver.document.state
    driver.click_widget("run-button")
    driver.finish_playback()
    assert "Memory H" not in driver.banner_text
    assert (
        panel.memory_list.unstable_counts.all()
        and "overlap" in panel.rule_advice.problem_label.text()
    )
    driver.click_widget(panel.rule_advice.rule_buttons[Projection()])
    driver.finish_playback()
    assert driver.document.rule == Projection() and np.array_equal(
        driver.document.initial_state, cue
    )
    assert "Memory H" in driver.banner_text
    assert not panel.rule_advice.isVisible() and not panel.memory_list.unstable_counts.any()


def test_why_view_explains_memory_when_badge_is_clicked(letters_driver):
    driver = letters_driver
    memory_list = letters_driver.show_view("memories").memory_list
    cue = letters_driver.document.state
    title = memory_list.get_row_layout(3).title_rect
    driver.click_widget(memory_list.viewport(), QPointF(title.right() - 10, title.center().y()))
    diagnosis_view = driver.window.panel_area.get_view("why")
    assert diagnosis_view.isVisible() and driver.document.state is cue
    assert diagnosis_view.finding_label.text().startswith(
        f"X is not stable: in {memory_list.unstable_counts[3]} cells"
    )
    assert (
        "interferes most" in diagnosis_view.interference_label.text()
        and "flips" in diagnosis_view.sum_label.text()
    )
    x = driver.document.memories.astype(float)
    assert diagnosis_view.overlap_table.overlaps == pytest.approx(x @ x.T / 256)
    driver.move_mouse(
        diagnosis_view.maps, diagnosis_view.maps.image_rects[1].topLeft() + QPointF(2, 2)
    )
    assert (
        diagnosis_view.sum_label.text().startswith("N1 gets signal −0.996")
        and "stays" in diagnosis_view.sum_label.text()
    )
    driver.click_widget(
        diagnosis_view.overlap_table, diagnosis_view.overlap_table.get_cell_rect(0, 2).center()
    )
    assert diagnosis_view.finding_label.text().startswith("A is not stable")


def test_why_view_follows_rename_and_yields_to_canvas_when_run_starts(letters_driver):
    driver, diagnosis_view = letters_driver, letters_driver.show_view("why")
    driver.session.apply_edit(RenameMemory("H", "Aitch"))
    driver.wait_for_update()
    assert diagnosis_view.finding_label.text().startswith("Aitch")
    driver.click_widget("run-button")
    assert driver.canvas.isVisible() and driver.errors == []


def test_rules_view_compares_rules_and_runs_one_when_clicked(letters_driver):
    driver, tiles = letters_driver, letters_driver.show_view("rules").tiles
    assert get_captions(tiles[Hebb()].figure)[2] == "0 of 5 stable"
    assert get_captions(tiles[Projection()].figure) == ["Projection", "Memory H", "5 of 5 stable"]
    driver.click_widget(tiles[Dense("exponential")])
    driver.finish_playback()
    assert driver.canvas.isVisible() and "Memory H" in driver.banner_text


def test_matrix_rule_is_disabled_with_reason_when_network_is_too_large(driver):
    driver.open_document(PictureNetworkSettings("tiny", 65, 65).build_document())
    entry = driver.window.action_manager.actions["rule-storkey"]
    assert not entry.isEnabled() and "4,096" in entry.text()
    assert not driver.show_view("rules").tiles[Storkey()].isEnabled()


def test_rule_dialog_sets_degree_and_units(letters_driver):
    letters_driver.trigger_action("rule-dense-polynomial")
    submit_dialog(letters_driver, "rule-settings", **{"rule.degree": "7"})
    assert letters_driver.document.rule == Dense(degree=7)
    letters_driver.trigger_action("rule-hebb")
    letters_driver.trigger_action("rule-settings")
    QTest.keyClick(letters_driver.find_control("units"), Key.Key_Down)
    letters_driver.wait_for_update()
    assert letters_driver.document.units == "binary"


def test_add_noise_reuses_last_percentage_with_new_cells(pictures_driver):
    driver, cat = pictures_driver, pictures_driver.document.state
    submit_dialog(driver, "choose-noise", percent="12,5")
    first = driver.document.state
    driver.trigger_action("undo")
    driver.trigger_action("add-noise")
    driver.trigger_action("undo")
    driver.trigger_action("add-noise")
    assert (first != cat).sum() == (driver.document.state != cat).sum() == 128
    assert not np.array_equal(first, driver.document.state)


def test_cue_actions_transform_state(pictures_driver):
    driver, cat = pictures_driver, pictures_driver.document.state
    driver.press_key(Key.Key_M)
    assert np.array_equal(driver.document.state[:512], cat[:512])
    assert 200 < (driver.document.state != cat).sum() < 312
    driver.trigger_action("undo")
    submit_dialog(driver, "shift", right="0", down="2")
    driver.trigger_action("invert")
    assert np.array_equal(driver.document.state, -np.roll(cat, 64))
    submit_dialog(driver, "blend")
    assert np.array_equal(driver.document.state, np.sign(driver.document.memories[:3].sum(axis=0)))
    driver.trigger_action("blank")
    assert driver.document.state.max() == -1
    driver.trigger_action("random-state")
    assert abs(driver.document.state.mean()) < 0.15


def test_memory_source_actions_add_memories(driver):
    driver.open_document(PictureNetworkSettings("none", 12, 12).build_document())
    driver.trigger_action("add-symbols")
    submit_dialog(driver, "add-characters", text="Ω♥")
    submit_dialog(driver, "add-random", count="2", activity="0.25")
    submit_dialog(driver, "add-orthogonal", count="3")
    assert driver.document.memory_names[5:] == ("Key", "Ω", "♥", *"ABCDE")
    driver.trigger_action("add-pictures")
    assert "at least 24 × 24" in driver.errors[-1]


def test_new_network_dialog_stays_open_when_size_exceeds_limit(driver):
    dialog = submit_dialog(driver, "new-picture-network", rows="2000", columns="2000")
    assert "1,048,576" in dialog.form.error_label.text() and driver.document.size == 3
    dialog.reject()
    QApplication.processEvents()
    driver.trigger_action("new-picture-network")
    QTest.keyClick(find_dialog(driver).form.controls["memories"], Key.Key_Down)
    assert len(find_dialog(driver).preview.images) == 6
    driver.click_widget(find_dialog(driver).accept_button)
    assert (driver.document.shape, driver.document.memory_names[0]) == ((10, 10), "House")


def test_views_render_when_network_has_one_neuron_or_no_shape(driver):
    for document in (PictureNetworkSettings("none", 1, 1).build_document(), driver.document):
        driver.open_document(document)
        driver.trigger_action("store")
        driver.trigger_action("store")
        for name in ("why", "rules", "canvas", "overlaps", "this-run"):
            assert not driver.show_view(name).grab().isNull()
        assert (driver.document.memory_names, driver.errors) == (("A", "B"), [])


def test_million_neuron_network_supports_recall_seek_undo_save_and_load(driver, tmp_path):
    driver.open_document(PictureNetworkSettings("pictures", 1024, 1024).build_document())
    cat = driver.document.state
    driver.trigger_action("add-noise")
    driver.trigger_action("tool-connect")
    driver.drag_mouse(
        driver.canvas,
        driver.get_neuron_position(300 * 1024 + 300),
        driver.get_neuron_position(600 * 1024 + 700),
    )
    driver.enter_text("0.25")
    pin = driver.document.pins[0]
    driver.click_widget("run-button")
    driver.finish_playback()
    assert np.array_equal(driver.document.state, cat) and "Memory Cat" in driver.banner_text
    driver.session.acquire_playback().seek_clock(500_000)
    driver.wait_for_update()
    assert 100_000 < (driver.document.state != cat).sum() < 170_000
    hebb.save_document(driver.document, tmp_path / "million.hebb")
    loaded = hebb.load_document(tmp_path / "million.hebb")
    assert (
        np.array_equal(loaded.state, driver.document.state)
        and create_circuit(loaded).get_weight(pin.pre, pin.post) == 0.25
    )
    for _ in range(len(driver.session.editor.undo_stack)):  # Connecting adds a step at weight 0.
        driver.trigger_action("undo")
    assert np.array_equal(driver.document.state, cat) and not driver.document.pins
