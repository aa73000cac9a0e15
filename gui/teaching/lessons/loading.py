"""Lesson loading. All slow or fallible work completes before the window changes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from core.errors import InputError
from core.jobs import Job
from core.lessons.player import LessonPlayer, create_player
from core.lessons.reader import add_error_location, read_lesson
from core.lessons.schema import Lesson
from gui.shell.context import WindowContext
lazy from core.lessons.dry_run import check_view_names
lazy from core.lessons.latex import TOTAL_EQUATION_COST_LIMIT, check_equation, compute_layout_cost
lazy from gui.teaching.lessons.equation import typeset_latex


class UnfinishedLessonError(InputError):
    """The lesson cannot be played, and the editor had saved it as unfinished."""


def open_lesson(window: WindowContext, path: Path, validate_all_steps: bool = False) -> None:
    """Open the lesson at `path`. Set `validate_all_steps` for a lesson that no test covers."""

    def load_player() -> Job[LessonPlayer | None]:
        try:
            return (yield from load_lesson(path, window.session.view_ids, validate_all_steps))
        except UnfinishedLessonError:
            return None

    def start_lesson(player: LessonPlayer | None) -> None:
        if player is None:
            open_unfinished_lesson(window, path)
            return
        if validate_all_steps:
            window.document_manager.add_recent_path(path)
        window.session.workspace.remove_unmodified_steps()  # Flips do not outlive a new start.
        window.session.set_lesson_player(player)
        with window.session.report_input_errors():
            check_equations(player.lesson)

    window.session.start_blocking_job(load_player(), start_lesson, "Opening the lesson")


def open_unfinished_lesson(window: WindowContext, path: Path) -> None:
    window.document_manager.open_lesson_editor(path)
    window.session.post_notification(f"{path.name} is unfinished, so it opens in the editor.")


def load_lesson(path: Path, view_ids: Sequence[str], validate_all_steps: bool) -> Job[LessonPlayer]:
    lesson = read_lesson(path)
    try:
        yield from _validate_equations_and_views(lesson, view_ids)
        player = yield from create_player(lesson, validate_all_steps)
    except InputError as error:
        error_type = UnfinishedLessonError if lesson.unfinished else InputError
        raise error_type(f"Cannot play {path.name}: {error}") from error
    player.path = path.resolve()
    return player


def create_checked_player(lesson: Lesson, view_ids: Sequence[str]) -> Job[LessonPlayer]:
    """Return a player for `lesson`, or raise an `InputError` that names the first faulty step."""
    yield from _validate_equations_and_views(lesson, view_ids)
    check_equations(lesson)
    return (yield from create_player(lesson, validate_all=True))


def check_equations(lesson: Lesson) -> None:
    """Raise for a mistake that can still be typeset, and so does not stop `load_lesson`."""
    for index, step in enumerate(lesson.steps):
        with add_error_location(index, "equation"):
            check_equation(step.equation)


def _validate_equations_and_views(lesson: Lesson, view_ids: Sequence[str]) -> Job[None]:
    costs: dict[str, int] = {}
    for index, step in enumerate(lesson.steps):
        with add_error_location(index, "equation"):
            costs[step.equation] = compute_layout_cost(step.equation)
            TOTAL_EQUATION_COST_LIMIT.check_amount(sum(costs.values()))
        yield 0.0
    for index, step in enumerate(lesson.steps):
        yield 0.0
        with add_error_location(index, "equation"):
            typeset_latex(step.equation)
        with suppress(InputError):  # Fills the cache, so that `check_equations` is quick.
            check_equation(step.equation)
        hidden_views = step.question.hide if step.question else ()
        view_fields = {"show": step.show, "layout": step.layout, "question.hide": hidden_views}
        for field, names in view_fields.items():
            with add_error_location(index, field):
                check_view_names(names, view_ids)
