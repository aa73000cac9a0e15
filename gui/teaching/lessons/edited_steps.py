"""The Lessons > Edited steps menu, which reopens edited lesson steps, and its notice."""

from functools import partial

from PySide6.QtWidgets import QMenu

from core.document.naming import deduplicate_names
from core.errors import InputError
from core.jobs import Job
from core.lessons.player import LessonPlayer
from core.lessons.workspace import EditedStep
from gui.shell.context import WindowContext
from gui.shell.dispatcher import Notification
from gui.teaching.lessons.loading import load_lesson
from gui.widgets.factories import escape_mnemonics
lazy from core.lessons.markup import render_plain_text


def open_edited_step(window: WindowContext, step: EditedStep) -> None:
    """Show `step` in its lesson or, if that step no longer exists, as the user's own document."""
    session, reference = window.session, step.reference

    def load_player() -> Job[LessonPlayer | None]:
        if reference.lesson_path is None:
            return None
        try:
            player = yield from load_lesson(
                reference.lesson_path, session.view_ids, validate_all_steps=False
            )
            index = min(reference.step_index, len(player.lesson.steps) - 1)
            yield from player.prepare_step(index)
        except InputError:
            return None
        player.enter_step(index)
        return player if player.reference == reference else None

    def show_step(player: LessonPlayer | None) -> None:
        if player:
            session.workspace.add_step(step)
            session.set_lesson_player(player)
        elif window.document_manager.adopt_lesson_editor(step.editor):
            session.post_notification(
                f"“{reference.label}” cannot be opened, so this is your own model now."
            )

    session.start_blocking_job(load_player(), show_step, "Opening the lesson")


class EditedStepsMenu(QMenu):
    def __init__(self, window: WindowContext) -> None:
        lessons_menu = window.action_manager.menus["Lessons"]
        super().__init__("Edited steps", lessons_menu)
        self.setObjectName("edited-steps")
        self._window = window
        lessons_menu.insertMenu(window.action_manager.actions["keep-model"], self)
        lessons_menu.aboutToShow.connect(self._populate_menu)
        window.session.step_hidden.connect(self._show_notice)
        window.session.step_restored.connect(partial(open_edited_step, window))

    def _populate_menu(self) -> None:
        self.clear()
        steps = [
            step for step in self._window.session.workspace.edited_steps if step.editor.is_modified
        ]
        names = deduplicate_names(
            f"{step.reference.label}: {render_plain_text(step.reference.step_title)}"
            for step in steps
        )
        for step, name in zip(steps, names, strict=True):
            self.addAction(escape_mnemonics(name), partial(open_edited_step, self._window, step))
        self.menuAction().setVisible(bool(steps))

    def _show_notice(self, step: EditedStep) -> None:
        text = f"Your edits to “{step.reference.label}” are kept in Lessons > Edited steps."
        keep_button = (
            "Keep it as my own",
            partial(self._window.document_manager.adopt_lesson_editor, step.editor),
        )
        self._window.session.notification_posted.emit(
            Notification(text, (keep_button,), is_transient=True)
        )
