"""Waits for a window on the real event loop, and checks that its views are current."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, Qt, QTimer, SignalInstance
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from core.document.document import Document, is_shallow_equal
from gui.shell.dispatcher import Notification
from gui.shell.session import Session
from gui.shell.view import View
from gui.shell.window.main_window import MainWindow
from gui.widgets.tasks import Task

WAIT_TIMEOUT_SECONDS = 120.0  # Reached only by a failing test, even on a loaded machine.
POLL_INTERVAL_SECONDS = 0.002
FRAME_POLL_INTERVAL_SECONDS = 0.02  # For conditions that are also checked after each frame.


def run_event_loop(seconds: float, stop_signal: SignalInstance | None = None) -> None:
    """Run the event loop for `seconds` or until `stop_signal`. Unlike `qWait`, it frees the GIL."""
    loop = QEventLoop()
    if stop_signal is not None:
        stop_signal.connect(loop.quit)
    timer = QTimer(loop, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(1000 * seconds))
    loop.exec()


def list_changes(old: object, new: object) -> list[str]:
    """Describe the leaves in which two nested tuples differ."""
    if type(old) is type(new) is tuple and len(old) == len(new):
        return [change for pair in zip(old, new, strict=True) for change in list_changes(*pair)]
    return [] if is_shallow_equal(old, new) else [f"{old!r:.200} -> {new!r:.200}"]


class WindowWaiter:
    """Requests no frame outside `use_manual_clock`, so a frame that the application fails to
    request leaves the window stale, as it would for a user."""

    def __init__(self, window: MainWindow, exceptions: list[Any]) -> None:
        """`exceptions` is the list in which pytest-qt collects uncaught exceptions."""
        self.window: MainWindow = window
        self.session: Session = window.session
        self.errors: list[str] = []  # The text of each error notice.
        self._exceptions = exceptions
        self._has_manual_clock = False
        self._frame_count = self._frames_since_work = 0
        self._tasks_by_frame: deque[tuple[Task, ...]] = deque(maxlen=3)
        self.session.notification_posted.connect(self._record_notice)
        self.session.changed.connect(self._count_frame)

    def _record_notice(self, notice: Notification) -> None:
        if notice.is_error:
            self.errors.append(notice.text)

    def _count_frame(self) -> None:
        self._frame_count += 1
        self._frames_since_work = 0 if self.has_pending_work else self._frames_since_work + 1
        self._tasks_by_frame.append(tuple(self.session.tasks))

    # State

    @property
    def document(self) -> Document:
        return self.session.document

    @property
    def has_pending_work(self) -> bool:
        """Whether an edit is queued, a task is active or a seek is incomplete."""
        session = self.session
        is_seeking = session.playback.is_busy and not session.playback.is_running
        return (
            bool(session._action_queue)
            or is_seeking
            or any(task.is_active for task in session.tasks)
        )

    @property
    def has_pending_frame(self) -> bool:
        return self.session._frame_timer.isActive()

    def assert_work_has_frame(self) -> None:
        """Work that has no pending frame would never continue."""
        if self.session.is_realtime and not (self.has_pending_frame or self._has_manual_clock):
            assert not self.session.is_busy, "the session is busy, but no frame was requested"

    def assert_views_are_current(self) -> None:
        """With no frame pending, a refresh must change no pixel of any visible view."""
        self.assert_work_has_frame()
        if self.has_pending_frame or not self.session.is_realtime:
            return
        for view in self.window.panel_area.findChildren(View):
            if self.has_pending_frame or not view.isVisible():  # A refresh may request a frame.
                continue
            view.session.update_snapshot()
            if not is_shallow_equal(view.get_dependencies(), view._dependencies):
                self._assert_refresh_changes_no_pixel(view)

    def _assert_refresh_changes_no_pixel(self, view: View) -> None:
        view.grab()  # Qt's first drawing of a large glyph differs slightly from all later ones.
        displayed = view.grab().toImage()
        changes = list_changes(view._dependencies, view.get_dependencies())
        view.sync_with_session()
        if (refreshed := view.grab().toImage()) != displayed:
            directory = Path(self.window.settings.fileName()).parent
            directory.mkdir(exist_ok=True)
            displayed.save(str(directory / "displayed.png"))
            refreshed.save(str(directory / "refreshed.png"))
            raise AssertionError(
                f"{type(view).__name__} is stale with no frame due: {changes}; see {directory}"
            )

    # Waiting

    def wait_until(
        self,
        predicate: Callable[[], object],
        timeout: float = WAIT_TIMEOUT_SECONDS,
        per_frame: bool = False,
    ) -> None:
        """Run the event loop until `predicate()` is true. Re-raise any uncaught exception.

        `per_frame` polls less, for a `predicate` that only a frame makes true.
        """
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        run_event_loop(0)
        while not (self._exceptions or predicate()):
            assert time.monotonic() < deadline, (
                f"{predicate!r} is false after {timeout} s: "
                f"has_pending_work={self.has_pending_work}, "
                f"has_pending_frame={self.has_pending_frame}, errors={self.errors}"
            )
            if per_frame and not self._has_manual_clock:
                run_event_loop(FRAME_POLL_INTERVAL_SECONDS, self.session.changed)
            else:
                run_event_loop(POLL_INTERVAL_SECONDS)
        self._raise_uncaught_exception()

    def _raise_uncaught_exception(self) -> None:
        __tracebackhide__ = True
        if self._exceptions:
            raise self._exceptions.pop(0)[1]

    def wait_for_update(self) -> None:
        """Wait until pending work is complete and displayed. Playback and animations continue."""
        self._frames_since_work = 0
        self._tasks_by_frame.clear()

        def is_updated() -> bool:
            if self._has_manual_clock:
                self.session.advance_frame(0, 0 if self.session.playback.is_running else math.inf)
            elif not self.has_pending_frame or self._has_only_restarting_tasks():
                return True
            # A view that one frame shows or resizes is refreshed by the next.
            return self._frames_since_work >= 2 and not self.has_pending_work

        self.wait_until(is_updated, per_frame=True)
        run_event_loop(0)  # Deliver the last frame's layout and paint events.
        self.assert_work_has_frame()

    def _has_only_restarting_tasks(self) -> bool:
        """During playback a view may replace its task in every frame, so that none completes."""
        session, frames = self.session, self._tasks_by_frame
        if not session.playback.is_running or session.is_blocked or len(frames) < 3:
            return False
        return not any(task.is_active and task in frames[0] for task in session.tasks)

    def wait_for_layout(self) -> None:
        """Wait for the frame in which widgets adapt to their new sizes. Tasks may continue."""
        run_event_loop(0)  # A resize requests that frame.
        frame_count = self._frame_count
        self.wait_until(
            lambda: self._frame_count > frame_count or not self.has_pending_frame, per_frame=True
        )
        run_event_loop(0)

    def wait_for_idle(self) -> None:
        """Wait until no frame, task or queued edit is pending: playback and animations are over."""
        for _ in range(2):  # The last frame's layout events can request another frame.
            self.wait_until(lambda: not self.has_pending_frame, per_frame=True)
        self.assert_views_are_current()

    def pause(self, seconds: float = 0.1) -> None:
        """Send no input for `seconds`. To wait for a result, use `wait_until` instead."""
        run_event_loop(seconds)
        self._raise_uncaught_exception()

    def pause_when_idle(self, seconds: float = 0.1) -> None:
        """Let the frame timer stop, and then send no input for `seconds`."""
        self.wait_for_idle()
        self.pause(seconds)

    def wait_for_ticks(self, tick_count: int) -> None:
        """Wait until playback has advanced the document's clock by at least `tick_count`."""
        target = self.document.clock + tick_count
        self.wait_until(lambda: self.document.clock >= target)

    def finish_playback(self) -> None:
        """Move the speed slider to its maximum, and wait until playback has ended by itself."""
        if self.session.playback.is_running:
            QTest.keyClick(self.window.playback_bar.speed_slider, Qt.Key.Key_End)
        with self.scale_time(4):  # A longer frame gives the updates a larger share of it.
            self.wait_until(lambda: not self.session.playback.is_running, per_frame=True)
        self.wait_for_update()

    def activate_window(self, window: QWidget) -> None:
        window.activateWindow()
        self.wait_until(window.isActiveWindow)
        self.wait_for_update()

    # Clocks

    @contextmanager
    def scale_time(self, factor: float) -> Iterator[None]:
        """Multiply each frame's elapsed time, for delays that no control shortens (lessons).

        Frames still come only from the real timer, when the application requests them.
        """
        advance = self.session.advance_frame

        def advance_scaled(elapsed: float, budget: float | None = None) -> None:
            advance(elapsed * factor, budget)

        with patch.object(self.session, "advance_frame", advance_scaled):
            yield

    @contextmanager
    def use_manual_clock(self) -> Iterator[None]:
        """Disconnect the frame timers, for a test about exact frames: see `advance_frames`."""
        timers = (self.session._frame_timer, self.session._idle_timer)
        for timer in timers:
            timer.blockSignals(True)
        self._has_manual_clock = True
        try:
            yield
        finally:
            self._has_manual_clock = False
            for timer in timers:
                timer.blockSignals(False)
            self.session.request_frame()  # Replaces the requests that were dropped.

    def advance_frames(self, count: int = 1, seconds: float = 0, budget: float = math.inf) -> None:
        """Run `count` frames, each `seconds` long and with `budget` seconds for its work."""
        assert self._has_manual_clock, "advance_frames requires use_manual_clock"
        for _ in range(count):
            self.session.advance_frame(seconds, budget)
