"""Registration of the lesson panel and the Lessons menu."""

from functools import partial

from core.lessons.course import list_built_in_lessons
from gui.shell.context import WindowContext
from gui.shell.files.file_types import is_lesson_file
from gui.shell.registry import ActionSpec, Feature, FileOpener, ViewSpec
from gui.shell.session import Session
from gui.teaching.lessons.edited_steps import EditedStepsMenu
from gui.teaching.lessons.loading import open_lesson
lazy from gui.teaching.lessons.panel import (
    LessonPanel,
    go_to_next_step,
    go_to_previous_step,
    leave_lesson,
    toggle_autoplay,
)
lazy from gui.teaching.lessons.slide import SlideView


def is_in_lesson(session: Session) -> bool:
    return session.player is not None


def _adopt_lesson_model(window: WindowContext) -> None:
    window.session.enqueue_command(
        lambda: window.document_manager.adopt_lesson_editor(window.session.editor)
    )


def _create_answer_action(number: int) -> ActionSpec:
    def get_choices(session: Session) -> tuple[str, ...]:
        player = session.player
        question = player.step.question if player and player.is_awaiting_answer else None
        return question.choices if question else ()

    return ActionSpec(
        f"answer-{number}",
        f"Answer {number}",
        lambda window: window.session.close_question(get_choices(window.session)[number - 1]),
        "",
        f"Give answer {number}",
        shortcuts=str(number),
        is_applicable=lambda session: len(get_choices(session)) >= number,
        needs_network=False,
    )


def _create_course_actions() -> list[ActionSpec]:
    """Return one action per built-in lesson, with one submenu per chapter."""
    return [
        ActionSpec(
            f"lesson-{listing.name}",
            listing.title if listing.chapter else "The lecture",
            partial(open_lesson, path=listing.path),
            f"Lessons/By chapter/{listing.chapter}" if listing.chapter else "Lessons",
            listing.summary,
            section=11,
            needs_network=False,
        )
        for listing in list_built_in_lessons()
    ]


FEATURE = Feature(
    views=(
        ViewSpec(
            "lesson",
            "Lesson",
            "left",
            lambda session: LessonPanel(session),
            "The open lesson",
            is_applicable=is_in_lesson,
            order=0,
            needs_network=False,
        ),
        ViewSpec(
            "slide",
            "Slide",
            "stage",
            lambda session: SlideView(session),
            "The title, text or picture of this step",
            is_applicable=lambda session: session.slide is not None,
            needs_network=False,
        ),
    ),
    actions=(
        ActionSpec(
            "next-step",
            "Next step",
            lambda window: go_to_next_step(window.session),
            "Lessons",
            "Go to the lesson's next step",
            shortcuts="PgDown",
            section=20,
            is_applicable=is_in_lesson,
            needs_network=False,
        ),
        ActionSpec(
            "previous-step",
            "Previous step",
            lambda window: go_to_previous_step(window.session),
            "Lessons",
            "Go to the lesson's step before",
            shortcuts="PgUp",
            section=20,
            is_applicable=is_in_lesson,
            needs_network=False,
        ),
        ActionSpec(
            "play-all",
            "Play all",
            lambda window: toggle_autoplay(window.session),
            "Lessons",
            "Play the whole lesson hands-free",
            shortcuts="P",
            section=20,
            is_applicable=is_in_lesson,
            is_checked=lambda window: bool(
                window.session.player and window.session.player.is_autoplaying
            ),
            needs_network=False,
        ),
        ActionSpec(
            "keep-model",
            "Keep this model as my own",
            _adopt_lesson_model,
            "Lessons",
            "Leave the lesson, and go on with what is on the canvas",
            section=20,
            is_applicable=lambda session: is_in_lesson(session) and not session.slide,
            needs_network=False,
        ),
        ActionSpec(
            "leave-lesson",
            "Leave the lesson",
            lambda window: leave_lesson(window.session),
            "Lessons",
            "Go back to your own work",
            section=20,
            is_applicable=is_in_lesson,
            needs_network=False,
        ),
        *map(_create_answer_action, range(1, 7)),
        *_create_course_actions(),
    ),
    openers=(
        FileOpener(
            is_lesson_file,
            lambda window, paths: open_lesson(window, paths[0], validate_all_steps=True),
        ),
    ),
    setup_hooks=(EditedStepsMenu,),
)
