"""Page Down alone reaches the end of every lesson, at any pace."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.lessons.course import list_built_in_lessons
from core.lessons.reader import read_lesson
from gui.teaching.presenting.clicker import get_forward_action

MAX_PRESSES_PER_STEP = 8
LESSON_NAMES = [listing.name for listing in list_built_in_lessons()]
QUICK_LESSON_NAMES = ["timing", "grandmother", "hopfield", "three-neurons", "recall"]


def select_covering_lessons():
    """Return the first lesson with each combination of the features that decide a press."""
    first_names = {}
    for listing in list_built_in_lessons():
        for step in read_lesson(listing.path).steps:
            holds_animation = any("balls" in view for view in step.show)
            features = step.reveal, step.play, step.question, step.task, holds_animation
            first_names.setdefault((step.slide, *map(bool, features)), listing.name)
    return set(first_names.values())


COVERING_LESSON_NAMES = select_covering_lessons()


def press_until_the_lesson_ends(driver, wait_after_press):
    """Returns the indices of the steps that were shown."""
    player, indices = driver.session.player, []
    while driver.session.player is player:
        if get_forward_action(driver.session).label == "the end":
            indices.append(player.step_index)
            break
        indices.append(player.step_index)
        assert indices.count(player.step_index) <= MAX_PRESSES_PER_STEP, (
            f"stuck at {player.step_index + 1}"
        )
        QTest.keyClick(driver.window, Qt.Key.Key_PageDown)
        wait_after_press()
    assert not driver.errors
    return list(dict.fromkeys(indices))


@pytest.mark.parametrize("name", LESSON_NAMES)
def test_presses_after_the_window_has_gone_idle_reach_the_end(request, name):
    if not (request.config.getoption("--all-lessons") or name in COVERING_LESSON_NAMES):
        pytest.skip("another lesson has each kind of its steps; use --all-lessons")
    driver, present = map(request.getfixturevalue, ("driver", "present"))
    present(name)
    player = driver.session.player

    def wait_for_idle():
        if driver.session.player is player:
            driver.wait_for_idle()

    with driver.scale_time(1000):
        indices = press_until_the_lesson_ends(driver, wait_for_idle)
    assert indices == list(range(len(player.lesson.steps)))


@pytest.mark.parametrize("name", QUICK_LESSON_NAMES)
def test_presses_that_interrupt_the_playback_reach_the_end(driver, present, name):
    present(name)
    step_count = len(driver.session.player.lesson.steps)
    assert press_until_the_lesson_ends(driver, driver.wait_for_update) == list(range(step_count))


@pytest.mark.parametrize("name", QUICK_LESSON_NAMES)
def test_outside_present_each_press_of_a_burst_is_one_step(driver, name, monkeypatch):
    driver.open_lesson(name)
    player = driver.session.player
    monkeypatch.setattr("gui.shell.dispatcher.BLOCKING_TIMEOUT_SECONDS", 0)
    for _ in player.lesson.steps[1:]:
        QTest.keyClick(driver.window, Qt.Key.Key_PageDown)
    driver.wait_for_update()
    assert driver.session.player is player and player.is_last_step and not driver.errors
