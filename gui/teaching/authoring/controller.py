"""Synchronises the window with the open lesson: loads the canvas, and checks the steps."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from core.errors import InputError
from core.jobs import Job
from core.lessons.authoring import steps
from core.lessons.authoring.checking import MOVE_FIELDS, LessonChecker, StepOutcome, StepReport
from core.lessons.authoring.editor import LessonEditor
from core.lessons.player import LessonPlayer, create_player
from core.lessons.schema import Lesson
from gui.shell.context import WindowContext
from gui.shell.window.main_window import MainWindow, get_main_window
from gui.teaching.authoring.layout import EditorLayout
from gui.teaching.authoring.step_list import StepListPanel
from gui.teaching.lessons.equation import typeset_latex
from gui.widgets.tasks import Task


def get_controller(window: WindowContext) -> AuthoringController:
    return window.findChild(AuthoringController) or AuthoringController(get_main_window(window))


class AuthoringController(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.checker = LessonChecker(self._session.view_ids, typeset_latex)
        self.layout = EditorLayout(window.panel_area)
        self.step_list = StepListPanel(window, self.checker, self.apply_operation)
        self._editor: LessonEditor | None = None
        self._canvas_version = 0
        self._checked_lesson: Lesson | None = None
        self._check_task: Task | None = None
        self._canvas_task: Task | None = None
        self._trial_task: Task | None = None
        self._is_trial_presented = False
        self._session.changed.connect(self.sync_with_session)
        self._session.request_frame()

    def apply_operation(self, operation: Callable[[LessonEditor], object]) -> None:
        """Run `operation` after all pending edits of the canvas."""

        def run_operation() -> None:
            if editor := self._session.lesson_editor:
                editor.record_run()
                operation(editor)
                self.sync_with_session()
                self._session.request_frame()

        self._session.enqueue_action(run_operation)

    def sync_with_session(self) -> None:
        session = self._session
        if session.workspace.lesson_editor is not self._editor:
            self._editor, self._canvas_version = session.workspace.lesson_editor, 0
            self._checked_lesson = self._canvas_task = None
            self.checker.clear_caches()
            if self._check_task:
                self._check_task.cancel()
        self._follow_presentation()
        editor = None if session.is_presenting else session.lesson_editor
        self.layout.set_editor(editor)
        if editor:
            if not session.playback.is_busy:
                self._record_canvas(editor)
            self._load_canvas(editor)
            self._start_check(editor)
            self._update_slide_preview(editor)
        self.step_list.display_editor(editor)

    def _record_canvas(self, editor: LessonEditor) -> None:
        lesson = editor.lesson
        with self._session.report_input_errors():
            editor.record_run()
            self.layout.record_display_options()
        if editor.lesson is not lesson:
            self._session.request_frame()

    def _load_canvas(self, editor: LessonEditor) -> None:
        def show_outcome(outcome: StepOutcome) -> None:
            if editor.canvas_version != version:
                return
            fields = MOVE_FIELDS[: MOVE_FIELDS.index(editor.phase) + 1]
            if editor.is_recording and outcome.errors.keys() & fields:
                editor.select_step(editor.step_index)
                raise InputError("A move of this step fails. Remove it before recording more.")
            editor.load_canvas(outcome.documents[editor.phase])

        if self._canvas_task and self._canvas_task.is_cancelled:
            self._canvas_task = None
            editor.slide_preview = steps.create_slide(
                "title", editor.step.title, "Loading was cancelled. Click the step to load it."
            )
            self._session.request_frame()
        if self._canvas_version != (version := editor.canvas_version):
            self._canvas_version, self._canvas_task = version, None
            if not editor.step.slide:
                job = self.checker.compute_outcome(editor.lesson, editor.step_index)
                self._canvas_task = self._session.start_blocking_job(
                    job, show_outcome, "Preparing the step"
                )

    def _start_check(self, editor: LessonEditor) -> None:
        lesson, index = editor.lesson, editor.step_index

        def check_selected_step_first() -> Job[list[StepReport]]:
            yield from self.checker.check_step(lesson, index)
            return (yield from self.checker.check_lesson(lesson))

        def record_result(reports: list[StepReport]) -> None:
            if not any(report.errors for report in reports):
                editor.playable_lesson = lesson

        if lesson is not self._checked_lesson and not self._session.is_blocked:
            if self._check_task:
                self._check_task.cancel()
            self._checked_lesson = lesson
            self._check_task = self._session.start_thread_job(
                check_selected_step_first(), record_result
            )

    def _update_slide_preview(self, editor: LessonEditor) -> None:
        report = self.checker.get_report(editor.step)
        if editor.step.slide and report and editor.slide_preview is not report.preview:
            editor.slide_preview = report.preview
            self._session.request_frame()

    # Trying and presenting

    def start_trial(self) -> None:
        """Play the lesson from the selected step, without the steps that have errors."""
        self.apply_operation(self._load_trial)

    def _load_trial(self, editor: LessonEditor) -> None:
        lesson, index = editor.lesson, editor.step_index

        def create_trial() -> Job[tuple[LessonPlayer, list[int]]]:
            reports = yield from self.checker.check_lesson(lesson)
            if error := next(iter(reports[index].errors.values()), None):
                raise InputError(f"This step cannot play yet. {error}")
            omitted = [i for i, report in enumerate(reports) if report.errors]
            player = yield from create_player(steps.delete_steps(lesson, omitted))
            indices = [i for i in range(len(reports)) if i not in omitted]
            yield from player.prepare_step(indices.index(index))
            player.enter_step(indices.index(index))
            return player, indices

        def show_trial(trial: tuple[LessonPlayer, list[int]]) -> None:
            player, indices = trial
            self._session.set_lesson_player(player)
            self._session.workspace.start_trial(indices)
            if omitted := [str(i + 1) for i in range(len(lesson.steps)) if i not in indices]:
                noun = "step" if len(omitted) == 1 else "steps"
                self._session.post_notification(
                    f"Left out, as unfinished: {noun} {', '.join(omitted)}."
                )

        self._trial_task = self._session.start_blocking_job(
            create_trial(), show_trial, "Preparing the lesson"
        )

    def _follow_presentation(self) -> None:
        """Present in the editor starts a trial, and the two end together."""
        session = self._session
        if session.is_presenting and session.lesson_editor:
            if not (self._is_trial_presented or session.is_blocked):
                self._is_trial_presented = True
                self._load_trial(session.lesson_editor)
            elif not ((self._trial_task and self._trial_task.is_active) or session.is_blocked):
                self._window.action_manager.trigger_action("present")
        elif self._is_trial_presented and not session.is_presenting:
            self._is_trial_presented = False
            if session.workspace.is_trial_open:
                session.set_lesson_player(None)
