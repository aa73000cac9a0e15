"""A real window whose frames are advanced manually, so that timings include painting."""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from core.document.document import Document
from core.document.editor import Editor
from core.document.edits import apply_edit
from core.models.hopfield.cues import AddNoise, ShowMemory
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import NewPictureNetwork, StoreSet
from gui.app.features import FEATURES
from gui.app.import_hook import remove_import_hook
from gui.app.launch import get_application
from gui.app.preloading import import_lazy_modules
from gui.shell.frame_loop import FRAME_SECONDS, IDLE_DEADLINE_SECONDS
from gui.shell.window.main_window import MainWindow
from gui.widgets.theme import LIGHT, apply_theme

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_BUTTON = Qt.MouseButton.NoButton
NO_MODIFIER = Qt.KeyboardModifier(0)

if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def create_picture_document(side_length: int) -> Document:
    """Store eight pictures and set the state to the first, with 20% of its cells flipped."""
    document: Document = HopfieldDocument()
    for edit in (
        NewPictureNetwork(side_length, side_length),
        StoreSet("pictures"),
        ShowMemory(0),
        AddNoise(20),
    ):
        document = apply_edit(edit, document)
    return document


@contextmanager
def open_benchmark_window(document: Document, block_timers: bool = True) -> Iterator[MainWindow]:
    # As the application does, before and after its first picture.
    remove_import_hook()
    get_application()
    list(import_lazy_modules())
    apply_theme(LIGHT)
    with tempfile.TemporaryDirectory() as data_directory:
        window = MainWindow(FEATURES, Path(data_directory), Editor(document))
        for timer in window.session.findChildren(QTimer):
            timer.blockSignals(block_timers)
        window.resize(1440, 900)
        window.show()
        for _ in range(10):
            window.session.flush_pending_work()
            process_frame(window)
        gc.freeze()  # as the application does after startup
        yield window
        gc.unfreeze()
        window.session.set_user_editor(Editor(HopfieldDocument()))
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def process_frame(window: MainWindow) -> None:
    window.session.advance_frame(FRAME_SECONDS)
    QApplication.processEvents()
    QApplication.processEvents()  # a plot requests its repaint during the first pass


def process_frame_with_idle_work(window: MainWindow, start_time: float) -> None:
    """Process a frame that began at `start_time`, then run idle tasks until its deadline."""
    process_frame(window)
    while window.session.run_idle_slice(start_time + IDLE_DEADLINE_SECONDS):
        pass


def process_realtime_frame(window: MainWindow) -> float:
    """Process a frame, sleep until its deadline, and return the processing time in seconds."""
    start_time = time.perf_counter()
    process_frame_with_idle_work(window, start_time)
    elapsed_seconds = time.perf_counter() - start_time
    time.sleep(max(0, FRAME_SECONDS - elapsed_seconds))
    return elapsed_seconds


def send_mouse_event(widget: QWidget, event_type: QEvent.Type, position: QPointF) -> None:
    button = NO_BUTTON if event_type == QEvent.Type.MouseMove else LEFT_BUTTON
    pressed_buttons = NO_BUTTON if event_type == QEvent.Type.MouseButtonRelease else LEFT_BUTTON
    QApplication.sendEvent(
        widget,
        QMouseEvent(
            event_type, position, widget.mapToGlobal(position), button, pressed_buttons, NO_MODIFIER
        ),
    )


def send_wheel_event(widget: QWidget, position: QPointF, angle_delta: int) -> None:
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        position, position, QPoint(), QPoint(0, angle_delta), NO_BUTTON, NO_MODIFIER, phase, False
    )
    QApplication.sendEvent(widget, event)


def generate_drag_offsets(count: int) -> list[float]:
    """Return `count` offsets that oscillate between -1 and 1, to simulate a drag."""
    return [float(x) for x in np.sin(np.linspace(0, 4 * np.pi, count))]
