"""The offscreen window in which every animation is recorded, apart from the user's session."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import wraps
from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from core.document.document import Document
from core.document.editor import Editor
from core.errors import InputError
from core.files.disk import create_temporary_directory
from core.files.gif import RgbPixels
from core.jobs import Job
from core.lessons.player import LessonPlayer
from gui.shell.dispatcher import Notification
from gui.shell.registry import Feature
from gui.shell.session import Session
from gui.shell.window.main_window import MainWindow
from gui.teaching.export.figure_layout import flush_layout_requests
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_theme, pin_theme, use_theme

FRAME_BUDGET_SECONDS = 0.03  # Maximum time spent on updates per frame.


def move_offscreen(window: MainWindow) -> None:
    """Keep `window` laid out and rendered, but not on a screen or driven by the frame timer."""
    window.session.is_realtime = False
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)


def create_error_checker(session: Session) -> Callable[[], None]:
    """Collect the notices of `session`; return a function that raises the first error in them."""
    notices: list[Notification] = []
    session.notification_posted.connect(notices.append)

    def check_errors() -> None:
        for notice in notices:
            if notice.is_error:
                raise InputError(notice.text)

    return check_errors


def with_fixed_theme[**P, T](create_job: Callable[P, Job[T]]) -> Callable[P, Job[T]]:
    """Decorate a job so that it keeps its initial colours, at scale 1, if the theme changes."""

    @wraps(create_job)
    def run_slices(*args: P.args, **kwargs: P.kwargs) -> Job[T]:
        theme = get_theme()._replace(scale=1.0)
        with closing(create_job(*args, **kwargs)) as job:
            while True:
                try:
                    with use_theme(theme):
                        progress = next(job)
                except StopIteration as stop:
                    result: T = stop.value
                    return result
                yield progress

    return run_slices


def copy_player(player: LessonPlayer) -> LessonPlayer:
    """Return an independent player at the first step, which reuses the prepared steps."""
    return LessonPlayer(player.lesson, list(player.prepared_steps))


def read_pixels(image: QImage) -> RgbPixels:
    """Return a copy of the pixels of `image`, which must have the format RGB32."""
    pixels: RgbPixels = np.frombuffer(image.constBits(), np.uint32) & np.uint32(0xFFFFFF)
    return pixels.reshape(image.height(), image.width())


@contextmanager
def open_recording_window(features: Feature, document: Document) -> Iterator[MainWindow]:
    """Yield an offscreen window for `document`. The calling job needs `with_fixed_theme`."""
    with create_temporary_directory() as data_directory:
        window = MainWindow(features, data_directory, Editor(document), creates_views=False)
        try:
            move_offscreen(window)
            pin_theme(window)
            suppress_repaints(window)
            yield window
        finally:
            window.session.stop_activity()
            window.hide()
            window.deleteLater()


def suppress_repaints(window: QWidget) -> None:
    """Discard the repaints of `window` by the event loop, which would use the user's theme."""
    window.installEventFilter(_RepaintFilter(window))


@guard_event_handlers
class _RepaintFilter(QObject):
    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.UpdateRequest


class Recorder:
    """Advances the session of an offscreen window on a virtual clock."""

    def __init__(self, window: MainWindow) -> None:
        self.window, self.session = window, window.session
        self.progress = 0.0
        self._check_errors = create_error_checker(self.session)

    def sync_views(self) -> None:
        """Refresh the recorded views from the session."""
        raise NotImplementedError

    def advance_clock(self, seconds: float) -> None:
        self.session.advance_frame(seconds, FRAME_BUDGET_SECONDS)
        self._check_errors()

    def finish_pending_tasks(self) -> Job[None]:
        """Complete step preparation and view jobs without advancing the session time."""
        while True:
            flush_layout_requests()
            self.sync_views()
            self._check_errors()
            yield self.progress
            if not any(task.is_active for task in self.session.tasks):
                break
            self.session.advance_frame(0)
        self.sync_views()
