"""Pacing, and the presenter's aids: step list, scratch network, pen, blank screen and notes."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from gui.teaching.presenting.console import format_duration
from gui.teaching.presenting.overlays import INK_COLOR
from gui.teaching.presenting.presenter import find_presenter
from gui.views.worksheet import WorksheetPage

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
LESSON_WITH_NOTES = """
format = 1
title = "Notes"

[[steps]]
title = "Welcome"
slide = "title"
notes = "Mention <b>the exam</b>."

[[steps]]
title = "A network"
text = "Three neurons."
start = { model = "hopfield" }
setup = [{ do = "new-network", size = 3, weights = "ones" }]
question = { prompt = "Stable?", choices = ["Yes", "No"], answer = "Yes", reason = "It is." }
"""


def get_pixel(driver, point):
    return driver.window.grab().toImage().pixelColor(point)


def test_step_waits_for_the_clicker_only_while_presenting(driver, present):
    presenter = present("energy", 4)
    player = driver.session.player
    start = driver.document
    with driver.scale_time(1000):
        driver.pause_when_idle()
        assert (
            driver.document is start
            and presenter.toolbar.forward_button.text() == "→ Run this step"
        )
        driver.press_key(Key.Key_Right)
        driver.wait_until(lambda: player.has_played)
        driver.press_key(Key.Key_Right)
        driver.pause_when_idle()
        assert player.step_index == 4 and not player.has_played
        driver.press_key(Key.Key_Escape)
        driver.wait_until(lambda: player.has_played)


def test_balls_wait_for_the_clicker(driver, present):
    presenter = present("basins", 5)
    view = driver.window.panel_area.get_view("valleys")
    driver.wait_for_idle()
    assert view.ball_animation is None
    assert presenter.toolbar.forward_button.text() == "→ Drop the balls"
    driver.press_key(Key.Key_Right)
    driver.wait_until(lambda: view.ball_animation is not None)
    assert driver.session.player.step_index == 4


def test_sum_is_revealed_line_by_line(driver, present):
    present("three-neurons", 2)
    page = driver.window.panel_area.get_view("arithmetic").findChild(WorksheetPage)
    row_counts = []
    while driver.session.player.step_index == 1:
        row_counts.append(len(page.list_visible_rows()))
        driver.press_key(Key.Key_Right)
    assert row_counts == [2, 3, 4, 5]
    driver.press_key(Key.Key_Left)
    assert len(page.list_visible_rows()) == 2
    driver.press_key(Key.Key_Escape)
    assert len(page.list_visible_rows()) == 5


def test_scratch_network_and_lesson_both_keep_their_state(driver, present):
    own_editor, workspace = driver.session.editor, driver.session.workspace
    presenter = present("three-neurons", 3)
    player = driver.session.player
    driver.press_key(Key.Key_2)
    lesson_document = driver.document
    driver.click_button("Scratch")
    driver.press_key(Key.Key_A)
    scratch_editor = driver.session.editor
    assert driver.session.player is None and driver.document.size == 4
    driver.press_key(Key.Key_K, CONTROL)
    assert driver.session.player is player and driver.document is lesson_document
    assert player.answer == "0" and workspace.list_unsaved_editors() == [scratch_editor]
    driver.press_key(Key.Key_K, CONTROL)
    assert driver.session.editor is scratch_editor and driver.document.size == 4

    steps_menu = presenter.menus["steps"]
    steps_menu.aboutToShow.emit()
    assert [action.isChecked() for action in steps_menu.actions()].index(True) == 2
    steps_menu.actions()[4].trigger()
    driver.wait_for_update()
    assert driver.session.player is player and player.step_index == 4
    assert driver.session.user_playback.editor is own_editor and own_editor.document.size == 3


def test_pen_keeps_ink_per_step_and_spotlight_dims_the_rest(driver, present):
    presenter = present("three-neurons")
    overlay, document, point = presenter.annotations, driver.document, QPoint(200, 560)
    window_point, ink = overlay.mapTo(driver.window, point), QColor(INK_COLOR)
    driver.press_key(Key.Key_D)
    assert driver.window.childAt(window_point) is overlay
    driver.drag_mouse(overlay, point - QPoint(40, 0), point + QPoint(40, 0))
    driver.press_key(Key.Key_Escape)
    assert driver.window.childAt(window_point) is not overlay and driver.document is document
    assert get_pixel(driver, window_point) == ink
    driver.press_key(Key.Key_Right)
    background = get_pixel(driver, window_point)
    driver.press_key(Key.Key_Left)
    assert background != ink == get_pixel(driver, window_point)
    driver.click_button("Erase")

    driver.click_button("Spotlight")
    driver.move_mouse(overlay, point)
    assert get_pixel(driver, window_point) == background
    driver.move_mouse(overlay, QPoint(900, 200))
    assert get_pixel(driver, window_point).lightness() < background.lightness() / 2


@pytest.mark.parametrize(
    ("blank_key", "return_key"), [(Key.Key_B, Key.Key_Right), (Key.Key_Period, Key.Key_A)]
)
def test_blank_screen_consumes_the_next_key(driver, present, blank_key, return_key):
    present("three-neurons")
    document, points = driver.document, [QPoint(1, 1), QPoint(640, 360), QPoint(1278, 718)]
    driver.press_key(blank_key)
    assert {get_pixel(driver, point).name() for point in points} == {"#000000"}
    driver.press_key(return_key)
    assert get_pixel(driver, points[0]).name() != "#000000" and driver.canvas.hasFocus()
    assert driver.document is document and driver.session.player.step_index == 0
    driver.press_key(Key.Key_Escape)
    driver.click_neuron(0)
    driver.press_key(Key.Key_Period)  # It is the Step key again.
    assert driver.document.clock == 1


def test_slide_fills_the_screen_and_notes_stay_private(driver, present, tmp_path):
    (path := tmp_path / "notes.toml").write_text(LESSON_WITH_NOTES)
    driver.window.document_manager.open_paths([path])
    driver.wait_for_update()
    console = present().console
    assert driver.window.panel_area.get_view("slide").width() > 1200 and not console.isVisible()

    def list_note_labels(window):
        labels = (label for label in window.findChildren(QLabel) if label.window() is window)
        return [label for label in labels if "the exam" in label.text()]

    driver.click_button("Notes")
    assert console.isVisible() and console.next_label.text() == "A network"
    assert not list_note_labels(console)
    screen_rect = driver.window.screen().geometry()
    console.move(screen_rect.right() + 50, 0)  # as on a second screen
    driver.wait_until(lambda: list_note_labels(console))
    console.move(screen_rect.right() - 50, 0)
    driver.wait_until(lambda: not list_note_labels(console))
    driver.click_widget(console.uncover_button)
    assert console.notes_label.text() == "Mention <b>the exam</b>."
    assert not list_note_labels(driver.window)

    driver.activate_window(console)
    for key in (Key.Key_PageDown, Key.Key_2):
        QTest.keyClick(console, key)
        driver.wait_for_update()
    assert driver.session.player.answer == "No" and console.notes_label.text() == "Answer: Yes"
    assert console.step_list.currentRow() == 1 and console.next_label.text() == "The end"
    QTest.keyClick(console, Key.Key_Escape)
    assert not console.isVisible() and find_presenter(driver.window)


def test_duration_format():
    assert list(map(format_duration, (0, 247, 3847))) == ["0:00", "4:07", "1:04:07"]


def test_results_stay_hidden_until_the_last_equation_is_revealed(driver, present):
    presenter = present("lecture", 21)
    stage = driver.window.panel_area.panels["stage"]
    for _ in range(3):
        assert (stage.current_spec.id, driver.banner_text) == ("canvas", "What do you predict?")
        assert "Number keys" not in presenter.toolbar.status_label.text()
        driver.press_key(Key.Key_Right)
        driver.wait_for_idle()
    assert stage.current_spec.id == "state-space"
    driver.press_key(Key.Key_Left)
    driver.press_key(Key.Key_Left)
    assert driver.session.player.step_index == 18 and driver.session.is_answer_hidden
    driver.press_key(Key.Key_Escape)
    assert "fixed point" in driver.banner_text


def test_last_slide_is_revealed_line_by_line_and_outlasts_extra_clicks(driver, present):
    presenter = present("lecture", 29)
    view, images = driver.window.panel_area.get_view("slide"), []
    for _ in range(7):
        if (image := view.grab().toImage()) not in images:
            images.append(image)
        driver.press_key(Key.Key_Right)
    assert len(images) == view.line_count == 5
    assert driver.session.player.is_last_step
    assert presenter.toolbar.forward_button.text() == "→ The end"
