import pytest
from PySide6.QtCore import QSize, Qt

from core.lessons.course import list_lessons
from gui.teaching.presenting.presenter import BASE_FONT_SCALE, compute_font_scale, find_presenter
from gui.widgets.theme import get_theme

Key = Qt.Key


def test_presenting_enlarges_font_and_escape_restores_window(driver, present):
    driver.open_lesson("three-neurons")
    window = driver.window
    present()
    assert window.windowTitle() == "Three neurons · 1 of 5 — Hebbscope"
    assert get_theme().scale == BASE_FONT_SCALE and not window.toolbar.isVisible()
    driver.press_key(Key.Key_Escape)
    assert (find_presenter(window), get_theme().scale, window.isFullScreen()) == (None, 1, False)
    assert window.toolbar.isVisible() and window.playback_bar.isVisible()
    assert driver.show_view("lesson").next_button.isVisible()
    driver.press_key(Key.Key_Right)
    driver.press_key(Key.Key_PageDown)
    assert driver.session.player.step_index == 1


@pytest.mark.parametrize("key", [Key.Key_Right, Key.Key_Down, Key.Key_PageDown])
def test_forward_key_advances_through_questions_and_tasks_to_next_lesson(driver, present, key):
    driver.open_lesson("three-neurons")
    presenter, player, clicks = present(), driver.session.player, []
    while driver.session.player is player:
        words = presenter.toolbar.forward_button.text()
        if words.startswith("→ Next"):
            step, scene = player.step, player.prepared_steps[player.step_index]
            assert player.answer is None and not player.has_open_question
            assert bool(player.solution_explanation) == bool(step.task)
            assert (driver.document.state == scene.end.state).all()
        clicks.append(words)
        assert len(clicks) < 30
        driver.press_key(key)
    assert {
        "→ Next line",
        "→ Show the answer",
        "→ Watch what happens",
        "→ Skip to the result",
        "→ Show a solution",
    } <= set(clicks)
    assert (driver.session.player.lesson.title, driver.errors) == ("Energy", [])


def test_back_opens_last_step_of_previous_lesson(driver, present):
    driver.open_lesson("energy")
    present()
    driver.press_key(Key.Key_PageUp)
    player = driver.session.player
    assert (player.lesson.title, player.is_last_step) == ("Three neurons", True)
    driver.press_key(Key.Key_Left)
    assert player.step_index == len(player.lesson.steps) - 2


def test_back_stays_at_the_start_of_the_course(driver, present):
    driver.open_lesson(list_lessons()[0].name)
    player = driver.session.player
    present()
    driver.press_key(Key.Key_Up)
    assert driver.session.player is player


def test_presentation_accepts_answers_and_edits(driver, present):
    driver.open_lesson("three-neurons")
    driver.session.go_to_step(2)
    present()
    driver.press_key(Key.Key_1)
    assert driver.session.player.answer == "+2"
    assert not driver.window.playback_bar.isVisible()
    driver.click_neuron(0)
    assert driver.window.playback_bar.isVisible()
    driver.press_key(Key.Key_PageDown)
    assert driver.session.player.step_index == 3


def test_keys_step_simulation_without_lesson(driver, present, unstable_document):
    driver.open_document(unstable_document)
    present()
    clocks = []
    for key in (Key.Key_Right, Key.Key_PageDown, Key.Key_Left):
        driver.press_key(key)
        clocks.append(driver.document.clock)
    assert clocks == [1, 2, 1]


def test_font_size_scales_with_screen_resolution():
    assert compute_font_scale(QSize(1280, 800)) == BASE_FONT_SCALE
    assert compute_font_scale(QSize(1024, 768)) == 1.08  # the same fraction of the projected width
    assert compute_font_scale(QSize(2560, 1440)) == 2 * BASE_FONT_SCALE
