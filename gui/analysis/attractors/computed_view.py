"""Base class for views whose result is computed by a job and invalidated by edits."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QPushButton

from core.analysis.attractors.trajectory import TrajectoryPoint, TrajectoryRecorder
from core.arrays import Floats, Spins
from core.document.document import is_shallow_equal
from core.errors import InputError
from core.hopfield.dynamics import Run
from core.jobs import Job
from core.models.hopfield.attractors import GoToState, get_setting_key
from core.models.hopfield.document import HopfieldDocument
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.surface.drawing import draw_rounded_rect
from gui.widgets.tasks import Task
from gui.widgets.theme import get_font, get_theme, scale_length

_PROGRESS_SECONDS = 0.125  # between repaints of a partial result, which take time from its job
_WORD_WRAP_FLAGS = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value


class ComputedView[T](PaintedView):
    """`result` is for the displayed document, or None. A job may set it early and fill it in."""

    progress_label = ""  # the label of the progress bar

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document = session.get_document(HopfieldDocument)
        self.result: T | None = None
        self.pointer_position: QPointF | None = None
        self._result_key: tuple[object, ...] | None = None
        self._unavailable_reason = ""
        self._trajectory_cache: tuple[object, TrajectoryRecorder] | None = None
        self._trajectory_task: Task | None = None
        self._selected_start_state: Spins | None = None
        self.setMouseTracking(True)

    @property
    def start_document(self) -> HopfieldDocument:
        """The document immediately after the last edit."""
        start_document = self.session.timeline.start
        assert isinstance(start_document, HopfieldDocument)
        return start_document

    @property
    def is_busy(self) -> bool:
        return self.task is not None and self.task.is_active

    def compute_result_key(self) -> tuple[object, ...]:
        """Return the values that `result` depends on."""
        return get_setting_key(self.document)

    def get_blocking_timeout_seconds(self) -> float:
        """Return how long to block on the job. A result ready by then appears without flicker."""
        return 0.02

    def get_unavailable_reason(self) -> str:
        """Return why no result can be computed, or an empty string."""
        return ""

    def create_job(self) -> Job[T]:
        raise NotImplementedError

    def get_required_result(self) -> T:
        if self.result is None:
            raise InputError(self._unavailable_reason or "Stopped. Click the view to start again.")
        return self.result

    def sync_with_run(self, result: T) -> None:
        """Update the view to the current position of the run."""

    def should_show_control(self, control: QPushButton) -> bool:
        return self.result is not None

    def draw_result(self, painter: QPainter, result: T) -> None:
        raise NotImplementedError

    def handle_click(self, position: QPointF, result: T) -> None:
        pass

    @override
    def apply_style(self) -> None:
        self.setStyleSheet(f"QPushButton {{ font-size: {scale_length(12)}px; padding: 2px 6px; }}")

    # Synchronisation

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        task = self.task
        progress = task and (task, task.is_active and (self.session.time // _PROGRESS_SECONDS,))
        # The task itself is included, since it can start and finish between two frames.
        tracing = self._trajectory_task and (self._trajectory_task, self._trajectory_task.is_active)
        return self.session.document, self.session.is_realtime, progress, tracing

    @override
    def refresh_content(self) -> None:
        self.document = self.session.get_document(HopfieldDocument)
        if not is_shallow_equal(self.compute_result_key(), self._result_key):
            self.restart_job()
        if self.result is not None:
            self.sync_with_run(self.result)
        for control in self.findChildren(QPushButton):  # hidden in exported figures
            control.setVisible(self.session.is_realtime and self.should_show_control(control))
        self.update()

    def restart_job(self) -> None:
        """Compute a new result. Called in each frame while `_result_key` is out of date."""
        self._result_key, self._unavailable_reason = (
            self.compute_result_key(),
            self.get_unavailable_reason(),
        )
        self.result = self._trajectory_cache = None
        if self.task:
            self.task.cancel()
        if not self._unavailable_reason:
            self.start_job(self.create_job(), self._store_result, self.progress_label)
            self.run_task_until_timeout()

    def run_task_until_timeout(self) -> None:
        timeout_seconds = self.get_blocking_timeout_seconds()
        if self.task and self.task.step_seconds < timeout_seconds:
            with self.session.report_input_errors():
                self.task.run_slice(timeout_seconds)

    def _store_result(self, result: T) -> None:
        self.result = result

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        if self.is_busy:
            self._result_key = None
        super().hideEvent(event)

    def get_trajectory(self, locate: Callable[[Run], Floats]) -> list[TrajectoryPoint]:
        """Return the run's positions since the last edit, up to now, mapped by `locate`."""
        start_document, run = self.start_document, self.document.run
        if self._trajectory_cache is None or self._trajectory_cache[0] is not start_document:
            self._trajectory_cache = (
                start_document,
                TrajectoryRecorder(start_document.run, locate),
            )
            self._trajectory_task = None
        trajectory = self._trajectory_cache[1]
        if trajectory.is_behind(run) and not (
            self._trajectory_task and self._trajectory_task.is_active
        ):
            self._trajectory_task = self.session.start_job(
                trajectory.advance_to_run(run), lambda _: None
            )
        return trajectory.get_points_until(run)

    def go_to_state(self, state: Spins) -> None:
        self._selected_start_state = state
        self.session.apply_edit(GoToState(state))

    @property
    def is_start_selected_here(self) -> bool:
        """Whether the run's start state was selected in this view."""
        return self._selected_start_state is self.document.initial_state

    # Drawing and mouse input

    @override
    def paint(self, painter: QPainter) -> None:
        if self.result is not None:
            self.pointer_position = self.pointer_position if self.session.is_realtime else None
            self.draw_result(painter, self.result)
            return
        area, is_busy = QRectF(self.rect()), self.is_busy
        status_text = (
            f"{self.progress_label}…" if is_busy else "Stopped. Click here to start again."
        )
        painter.setFont(get_font(12))
        painter.setPen(get_theme().muted)
        painter.drawText(
            area.adjusted(12, 0, -12, 0), _WORD_WRAP_FLAGS, self._unavailable_reason or status_text
        )
        if self.task and is_busy:
            bar = QRectF(area.center().x() - 70, area.center().y() + scale_length(18), 140, 4)
            draw_rounded_rect(painter, bar, get_theme().border, 2)
            draw_rounded_rect(
                painter,
                bar.adjusted(0, 0, -140 * (1 - self.task.progress), 0),
                get_theme().accent,
                2,
            )

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.result is not None:
            self.handle_click(event.position(), self.result)
        elif not self.is_busy:
            self._result_key = self._dependencies = None
            self.session.request_frame()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer_position = event.position()
        self.update()

    @override
    def leaveEvent(self, event: object) -> None:
        self.pointer_position = None
        self.update()

    def update_cursor(self, is_clickable: bool) -> None:
        """Show the pointing-hand cursor if `is_clickable`, otherwise the arrow."""
        shape = Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor
        if self.cursor().shape() != shape:
            self.setCursor(shape)
