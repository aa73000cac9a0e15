"""Every lesson of the course, played to its end in the window."""

import pytest

from core.lessons.course import list_built_in_lessons
from core.lessons.dry_run import evaluate_check


@pytest.mark.parametrize("name", [listing.name for listing in list_built_in_lessons()])
def test_lesson_plays_to_end_and_checks_hold(driver, name):
    driver.open_lesson(name)
    assert driver.errors == []
    player, panel = driver.session.player, driver.show_view("lesson")
    steps = player.lesson.steps
    assert any(step.question or step.task for step in steps)
    assert any(step.checks for step in steps)
    for index in range(len(steps)):
        step = player.step
        assert (driver.errors, player.step_index) == ([], index)
        assert "{" not in step.text + step.after
        view_ids = {view.partition(":")[0] for view in step.show}
        assert view_ids <= {spec.id for spec in driver.window.panel_area.list_visible_specs()}
        if step.question:
            driver.click_widget(
                panel.choice_buttons[step.question.choices.index(step.question.answer)]
            )
        play_step(driver)
        assert player.has_played
        assert all(evaluate_check(check, driver.document) for check in step.checks)
        if step.task:
            assert player.solution_explanation is None
            driver.click_button("Show me")
            play_step(driver)
            assert player.solution_explanation
        driver.window.grab()
        assert driver.errors == []
        if not player.is_last_step:
            driver.click_widget(panel.next_button)


def play_step(driver):
    with driver.scale_time(1000):
        driver.wait_for_idle()
