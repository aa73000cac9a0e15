"""The state of one window: its editors and its lesson, and what each frame does with them."""

import math
import time
from collections.abc import Callable, Sequence
from typing import override

from PySide6.QtCore import Signal

from core.document.editor import Editor
from core.document.playback import PlaybackController
from core.lessons.player import LessonPlayer
from gui.shell.dispatcher import SLICE_SECONDS
from gui.shell.edit_session import EditSession
from gui.shell.frame_loop import FRAME_SECONDS
from gui.shell.snapshot import SelectionState
lazy from core.lessons.authoring.editor import LessonEditor

RUN_BUDGET_SECONDS = 0.005  # Per-frame budget for updates, and for jobs while playback is paused.


class Session(EditSession):
    lesson_editor_changed = Signal()  # it was opened or closed, or may need another canvas
    step_hidden = Signal(object)  # an EditedStep with unsaved work that is no longer shown
    step_restored = Signal(object)  # an EditedStep that was read from a crash copy

    def __init__(self, editor: Editor, view_ids: Sequence[str] = ()) -> None:
        super().__init__(editor)
        self.view_ids = view_ids  # the views that a lesson may name
        self._visible_editor = editor
        self.edited.connect(self._report_lesson_editor_change)

    @property
    def lesson_editor(self) -> LessonEditor | None:
        """The lesson editor, if it is shown. Changes to the canvas then go into its lesson."""
        return self.workspace.visible_lesson_editor

    @property
    def is_presenting(self) -> bool:
        return self.workspace.is_presenting

    @property
    def is_answer_hidden(self) -> bool:
        """Whether a lesson withholds a result, so that previews must not reveal it."""
        return self.player is not None and self.player.is_result_hidden

    def is_view_in_step(self, view_id: str) -> bool:
        """Whether the current lesson step lists `view_id`."""
        owner = self.player or self.lesson_editor
        return owner is not None and view_id in owner.step.view_ids

    @property
    def highlighted_neurons(self) -> tuple[int, ...]:
        """The neurons that the lesson step points at, until the user takes control."""
        if self.lesson_editor:
            return self.lesson_editor.highlighted_neurons
        player = self.player
        neurons = player.step.neurons if player and not player.is_user_controlled else ()
        return tuple(neuron for neuron in neurons if isinstance(neuron, int))

    def set_user_editor(self, editor: Editor) -> None:
        """Replace the user's editor without confirmation, which is the caller's job."""
        self.workspace.cancel_edit()
        self.workspace.user_playback = PlaybackController(editor)
        self.set_lesson_player(None)

    def set_lesson_player(self, player: LessonPlayer | None) -> None:
        """Show the lesson of `player`, or the user's own document if it is None."""
        self._leave_step()
        self.workspace.end_trial()
        self.workspace.set_player(player)
        self.workspace.resume_step()
        self._report_lesson_editor_change()

    def _report_lesson_editor_change(self) -> None:
        if self.lesson_editor:
            self.lesson_editor_changed.emit()

    def set_lesson_editor(self, editor: LessonEditor | None) -> None:
        """Show `editor`, or close the lesson editor, without confirmation."""
        self._leave_step()
        if self.workspace.is_scratch_open:
            self.workspace.toggle_scratch()
        self.workspace.end_trial()
        self.workspace.player, self.workspace.lesson_editor = None, editor
        self.lesson_editor_changed.emit()

    def toggle_scratch(self) -> None:
        """Switch to the scratch network or back. A run in progress continues on return."""

        def swap_editors() -> None:
            self.workspace.toggle_scratch()
            self._selection, self._visible_editor = SelectionState(), self.editor
            self.request_frame()

        self.enqueue_command(swap_editors)

    # Lesson steps

    def go_to_step(self, index: int) -> None:
        """Show a step, with the user's edits to it if there are any."""

        def enter_step(player: LessonPlayer) -> None:
            player.enter_step(index)
            self.workspace.resume_step()

        self._prepare_step(index, enter_step)

    def restart_step(self) -> None:
        """Play the open step from its start, without the user's edits."""
        if player := self.player:
            self._prepare_step(player.step_index, lambda _: self.workspace.restart_step())

    def _prepare_step(self, index: int, enter_step: Callable[[LessonPlayer], None]) -> None:
        def finish_preparing(player: LessonPlayer) -> None:
            if player is self.player:
                self._leave_step()
                enter_step(player)

        if (player := self.player) and 0 <= index < len(player.lesson.steps):
            job = player.prepare_step(index)
            self.start_blocking_job(job, lambda _: finish_preparing(player), "Preparing the step")

    def close_question(self, choice: str | None = None) -> None:
        """Answer the question, or skip it if `choice` is None. Restarts a user-controlled step."""

        def choose_answer() -> None:
            if (player := self.player) and player.has_open_question:
                if player.is_user_controlled:
                    self._leave_step()
                    player.enter_step(player.step_index)
                player.close_question(choice)
                self.request_frame()

        self.enqueue_command(choose_answer)

    def show_solution(self) -> None:
        def start_solution() -> None:
            if player := self.player:
                self._leave_step()
                player.show_solution()

        self.enqueue_command(start_solution)

    def _leave_step(self) -> None:
        self.playback.pause()
        if self.player:
            self.workspace.cancel_edit()
        self._selection = SelectionState()
        self.request_frame()

    def stop_activity(self) -> None:
        """Stop playback, lesson scripts and tasks, so that an error does not recur every frame."""
        self.playback.pause()
        self.timeline.cancel_target()
        self._switch_to_user_control()
        self._action_queue.clear()
        for task in (*self.tasks, *self.workspace.list_pending_writes()):
            task.cancel()

    # Frames

    @property
    @override
    def is_busy(self) -> bool:
        is_lesson_busy = self.player is not None and self.player.is_busy
        return is_lesson_busy or self.playback.is_busy or super().is_busy

    @property
    @override
    def job_budget_seconds(self) -> float:
        is_frame_full = self.playback.is_running or self.refresh_pacer.is_frame_paced
        return SLICE_SECONDS if is_frame_full else RUN_BUDGET_SECONDS

    @property
    def _update_budget_seconds(self) -> float:
        if self.playback.is_at_unlimited_speed:
            return SLICE_SECONDS  # Idle slices use the rest of the frame.
        # Idle slices run the overdue updates, and a drag's run completes when the pointer rests.
        return RUN_BUDGET_SECONDS / (2 if self.refresh_pacer.is_frame_paced else 1)

    @override
    def advance_frame(self, elapsed_seconds: float, budget_seconds: float | None = None) -> None:
        """Process one frame: advance `time`, run tasks and playback, and emit `changed`."""
        self.time += elapsed_seconds
        is_playing = self.playback.is_running and self.is_realtime and elapsed_seconds > 0
        self.refresh_pacer.record_playback(is_playing)
        # If frames are far too slow anyway, a fixed budget would starve jobs and playback.
        extra_seconds = max(0.0, elapsed_seconds / 2 - FRAME_SECONDS)
        self._run_tasks(
            self.job_budget_seconds + extra_seconds if budget_seconds is None else budget_seconds
        )
        if budget_seconds is None:
            budget_seconds = extra_seconds + self._update_budget_seconds
        self._run_unless_blocked(lambda: self._advance_playback(elapsed_seconds, budget_seconds))
        self._report_hidden_step()
        with self.refresh_pacer.pace_frame():
            self.changed.emit()
            if self.refresh_pacer.deferred_group:
                self.request_frame()

    def _report_hidden_step(self) -> None:
        previous, self._visible_editor = self._visible_editor, self.editor
        step = None if previous is self.editor else self.workspace.find_step(previous)
        if step and previous.is_modified:
            self.step_hidden.emit(step)

    @override
    def run_idle_slice(self, deadline: float) -> bool:
        has_run_jobs = super().run_idle_slice(deadline)
        has_time = time.perf_counter() + self.editor.timeline.chunk_seconds < deadline
        if (
            has_run_updates := has_time
            and self.playback.has_overdue_updates
            and not self.is_blocked
        ):
            self._run_unless_blocked(self.playback.run_overdue_chunk)
        return has_run_jobs or has_run_updates

    def _run_unless_blocked(self, callback: Callable[[], None]) -> None:
        if not self.is_blocked:
            with self.report_input_errors():
                callback()

    def flush_pending_work(self) -> None:
        """Complete all edits, seeks and jobs synchronously. Playback is not paused."""
        for _ in range(2):  # Views may start further jobs in response to `changed`.
            self.advance_frame(0, 0 if self.playback.is_running else math.inf)
            while self._action_queue or any(task.is_active for task in self.tasks):
                self._run_tasks(math.inf)
        self.changed.emit()

    def _advance_playback(self, elapsed_seconds: float, budget_seconds: float) -> None:
        self.playback.advance_frame(elapsed_seconds, budget_seconds)
        if player := self.player:
            player.advance_frame(elapsed_seconds)
            if player.should_advance and not player.is_last_step:
                self.go_to_step(player.step_index + 1)
