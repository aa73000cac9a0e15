"""Maps a presentation clicker's two buttons to actions, depending on the session state."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from core.jobs import Job
from core.lessons.course import find_next_lesson, list_lessons
from core.lessons.player import COMMAND_DELAY_SECONDS, LessonPlayer
from gui.shell.session import Session
from gui.teaching.lessons.loading import load_lesson
from gui.teaching.lessons.panel import go_to_next_step

MAX_STEPPED_SWEEP_LENGTH = 12  # For a longer sweep, one click runs the whole sweep.


class ClickerAction(NamedTuple):
    label: str
    callback: Callable[[], object]


def get_forward_action(session: Session) -> ClickerAction:
    player = session.player
    if player is None:
        return _get_playback_action(session)
    if player.has_open_question:
        label = "watch what happens" if player.step.play else "show the answer"
        return ClickerAction(label, session.close_question)
    if player.is_awaiting_start:
        return ClickerAction("run this step", player.start_script)
    if _is_step_in_progress(player):
        return ClickerAction(
            "skip to the result",
            lambda: session.start_job(fast_forward_step(player), lambda _: None),
        )
    if player.has_open_task:
        return ClickerAction("show a solution", session.show_solution)
    if player.is_last_step and not find_next_lesson(player.lesson):
        # Leaving would project the user's own document, or the editor with its private notes.
        return ClickerAction("the end", lambda: None)
    return ClickerAction(
        "next lesson" if player.is_last_step else "next step", partial(go_to_next_step, session)
    )


def navigate_backward(session: Session) -> None:
    player = session.player
    if player is None:
        sweep_length = session.document.ticks_per_sweep
        session.acquire_playback().step_updates(
            -1 if sweep_length <= MAX_STEPPED_SWEEP_LENGTH else -sweep_length
        )
    elif player.step_index:
        session.go_to_step(player.step_index - 1)
    else:
        _open_previous_lesson(session, player)


def fast_forward_step(player: LessonPlayer) -> Job[None]:
    """Play the rest of the step without delays. Unlike a jump to its end, this fills the plots."""
    entry_count = player.step_entry_count
    player.start_script()
    while _is_step_in_progress(player) and player.step_entry_count == entry_count:
        playback = player.playback
        playback.advance_frame(
            COMMAND_DELAY_SECONDS + player.editor.document.ticks_per_sweep / playback.speed, 0.004
        )
        player.advance_frame(COMMAND_DELAY_SECONDS)
        yield 0.5
    player.advance_frame(0)  # Lets the player detect a solved task.


def _is_step_in_progress(player: LessonPlayer) -> bool:
    return (player.is_playing or not player.has_played) and not (
        player.is_user_controlled or player.is_awaiting_answer
    )


def _get_playback_action(session: Session) -> ClickerAction:
    document = session.document
    if document.ticks_per_sweep <= MAX_STEPPED_SWEEP_LENGTH:
        return ClickerAction(
            f"one {document.tick_name}", lambda: session.acquire_playback().step_updates(1)
        )
    return ClickerAction(
        f"one {document.sweep_name}", lambda: session.acquire_playback().finish_sweep()
    )


def _open_previous_lesson(session: Session, player: LessonPlayer) -> None:
    """Open the previous lesson at its last step, which reverses one forward click too many."""

    def enter_last_step(previous_player: LessonPlayer) -> None:
        previous_player.enter_step(len(previous_player.lesson.steps) - 1)
        session.set_lesson_player(previous_player)

    titles = [listing.title for listing in list_lessons()]
    if player.lesson.title in titles[1:]:
        path = list_lessons()[titles.index(player.lesson.title) - 1].path
        session.start_blocking_job(
            load_lesson(path, session.view_ids, validate_all_steps=True),
            enter_last_step,
            "Opening the lesson",
        )
