import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from core.lessons.course import CHAPTERS, get_lesson_path


def get_panel_text(driver):
    return " ".join(
        w.text() for w in driver.show_view("lesson").findChildren(QLabel) if w.isVisible()
    )


def go_to_step(driver, index):
    for _ in range(index):
        driver.press_key(Qt.Key.Key_PageDown)


def test_lesson_preserves_user_document_and_undo_history(driver):
    driver.click_neuron(0)
    driver.open_lesson("energy")
    driver.click_neuron(2)
    driver.trigger_action("leave-lesson")
    assert driver.document.state.tolist() == [-1, 1, 1]
    driver.trigger_action("undo")
    assert driver.document.state.tolist() == [1, 1, 1]


def test_previews_are_hidden_until_the_prediction_and_the_reason_follows(driver):
    driver.open_lesson("three-neurons")
    go_to_step(driver, 3)
    driver.pause_when_idle()
    assert driver.document.clock == 0 and "flip" not in driver.banner_text
    assert not driver.window.panel_area.get_view("arithmetic").isVisible()
    driver.click_widget(driver.show_view("lesson").choice_buttons[1])
    with driver.scale_time(10):
        driver.wait_for_idle()
    assert "Not quite" in get_panel_text(driver) and "The majority wins" in get_panel_text(driver)
    assert (
        "fixed point" in driver.banner_text
        and driver.window.panel_area.get_view("arithmetic").isVisible()
    )


@pytest.mark.parametrize(
    ("key", "verdicts", "marks"),
    [(Qt.Key.Key_1, ["Yes."], "✓"), (Qt.Key.Key_2, ["Not quite."], "✓✗"), (Qt.Key.Key_P, [], "✓")],
)
def test_reason_follows_playback_with_a_verdict_only_for_a_choice(driver, key, verdicts, marks):
    def get_marks():
        labels = "".join(button.text() for button in driver.show_view("lesson").choice_buttons)
        return "".join(character for character in labels if character in "✓✗")

    driver.open_lesson("three-neurons")
    go_to_step(driver, 3)
    player = driver.session.player
    with driver.use_manual_clock():
        driver.press_key(key)
        for _ in range(200):
            if player.has_played:
                break
            assert "majority" not in get_panel_text(driver) and not get_marks()
            driver.advance_frames(1, 0.5)
        assert driver.document.state.tolist() == [1, 1, 1]
        assert "The majority wins" in get_panel_text(driver) and get_marks() == marks
        assert [
            text for text in ("Yes.", "Not quite.") if text in get_panel_text(driver)
        ] == verdicts


def test_canvas_warning_is_hidden_while_a_question_is_open(driver):
    driver.open_lesson("energy")
    go_to_step(driver, len(driver.session.player.lesson.steps) - 1)
    assert driver.session.is_answer_hidden and driver.canvas.warning_text == ""
    driver.press_key(Qt.Key.Key_1)
    assert "may never settle" in driver.canvas.warning_text


def test_user_can_interrupt_and_resume_lesson(driver):
    driver.open_lesson("energy")
    go_to_step(driver, 3)
    driver.click_neuron(0)
    driver.pause_when_idle()
    assert driver.document.state.tolist() == [-1, -1, 1], "the lesson no longer runs the model"
    again = driver.show_view("lesson").replay_button
    assert again.text() == "Return to the lesson"
    driver.click_widget(again)
    with driver.scale_time(10):
        driver.wait_for_idle()
    assert driver.document.state.tolist() == [1, 1, 1]


def test_task_is_checked_after_user_edits(driver):
    driver.open_lesson("three-neurons")
    go_to_step(driver, 4)
    for weight, done in (("0.5", False), ("-5", True)):
        driver.click_widget(driver.canvas, driver.canvas.scene.get_label_position(1, 2))
        driver.enter_text(weight)
        assert ("Done." in get_panel_text(driver)) == done


def test_play_all_finishes_without_user_input(driver):
    driver.open_lesson("three-neurons")
    driver.click_widget(driver.show_view("lesson").autoplay_button)
    with driver.scale_time(60):
        driver.wait_for_idle()
    player = driver.session.player
    assert player.is_last_step and player.solution_explanation and not driver.session.is_busy


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('show = ["canvas"]', 'show = ["wieghts"]', "Step 1, `show`: There is no view “wieghts”"),
        (r"\cdot (+1) = +2", r"\frac{1} \left( \end{x}", "Step 2, `equation`"),
    ],
)
def test_invalid_lesson_is_reported_before_state_changes(driver, tmp_path, old, new, expected):
    path = tmp_path / "mine.toml"
    path.write_text(get_lesson_path("three-neurons").read_text("utf-8").replace(old, new), "utf-8")
    driver.window.document_manager.open_paths([path])
    driver.wait_for_update()
    assert expected in driver.errors[0] and driver.session.player is None


def test_clamping_does_not_satisfy_stability_task(driver):
    driver.open_lesson("three-neurons")
    go_to_step(driver, 4)
    driver.click_neuron(1, modifiers=Qt.KeyboardModifier.ShiftModifier)
    driver.trigger_action("clamp")
    assert driver.session.player.solution_explanation is None


def test_button_release_after_lesson_ends_is_ignored(driver):
    driver.open_lesson("three-neurons")
    held = driver.show_view("lesson").next_button
    QTest.mousePress(held, Qt.MouseButton.LeftButton)
    clicks = []
    held.clicked.connect(clicks.append)
    driver.window.action_manager.trigger_action("leave-lesson")
    QTest.mouseRelease(held, Qt.MouseButton.LeftButton)
    assert (clicks, driver.session.player) == ([], None)


def test_lessons_menu_has_one_submenu_per_chapter_and_fits_a_small_screen(driver):
    driver.open_lesson("energy")
    menus = driver.window.action_manager.menus
    for chapter, names in CHAPTERS.items():
        action_ids = [
            action.objectName() for action in menus[f"Lessons/By chapter/{chapter}"].actions()
        ]
        assert action_ids == [f"lesson-{name}" for name in names]
    assert menus["Lessons"].sizeHint().height() < 500
