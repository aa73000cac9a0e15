"""Drives a window with mouse and key events, on the real event loop, timers and threads."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QWidget

from core.document.document import Document
from core.document.editor import Editor
from core.document.edits import Edit
from core.jobs import Job
from core.lessons.course import get_lesson_path
from gui.shell.view import View
from gui.shell.window.main_window import MainWindow
from gui.teaching.lessons.loading import open_lesson
from gui.views.canvas.canvas import Canvas
from gui.views.canvas.feature import get_canvas
from gui.widgets.tasks import ThreadTask
from tests.gui.waiting import WindowWaiter

LEFT_BUTTON, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier

type Position = QPoint | QPointF


@contextmanager
def delay_worker_threads(get_delay: Callable[[], float]) -> Iterator[None]:
    """Make each worker thread, and so each edit, sleep for `get_delay()` seconds at its start."""
    initialize = ThreadTask.__init__

    def delay_job(job: Job[Any], seconds: float) -> Job[Any]:
        time.sleep(seconds)
        return (yield from job)

    def initialize_delayed(task: ThreadTask, job: Job[Any], *args: Any, **kwargs: Any) -> None:
        initialize(task, delay_job(job, get_delay()), *args, **kwargs)

    with patch.object(ThreadTask, "__init__", initialize_delayed):
        yield


class WindowDriver(WindowWaiter):
    """Each input method sends its events and then calls `wait_for_update`."""

    def __init__(self, window: MainWindow, exceptions: list[Any]) -> None:
        super().__init__(window, exceptions)
        self.canvas: Canvas = get_canvas(window)

    @property
    def banner_text(self) -> str:
        return self.canvas.banner.text()

    def get_neuron_position(self, index: int) -> QPointF:
        return self.canvas.scene.get_neuron_center(index)

    # Commands

    def open_document(self, document: Document) -> None:
        self.session.set_user_editor(Editor(document))
        self.wait_for_update()

    def open_lesson(self, name: str) -> None:
        open_lesson(self.window, get_lesson_path(name))
        self.wait_for_update()

    def apply_edits(self, *edits: Edit[Any]) -> None:
        for edit in edits:
            self.session.apply_edit(edit)
        self.wait_for_update()

    def show_view(self, view_id: str) -> View:
        self.window.panel_area.show_view(view_id)
        self.wait_for_update()
        return self.window.panel_area.get_view(view_id)

    def trigger_action(self, name: str) -> None:
        action = self.window.findChild(QAction, name)
        assert action and action.isEnabled() and action.isVisible(), f"{name} is unavailable"
        action.trigger()
        self.wait_for_update()

    # Mouse and keyboard

    def click_widget(
        self,
        widget: QWidget | str,
        position: Position | None = None,
        button: Qt.MouseButton = LEFT_BUTTON,
        modifiers: Qt.KeyboardModifier = NO_MODIFIER,
    ) -> None:
        """`widget` may be an object name, such as "run-button"."""
        target = self.window.findChild(QWidget, widget) if isinstance(widget, str) else widget
        assert target and target.isVisible() and target.isEnabled(), f"{widget} is unavailable"
        point = QPointF(target.rect().center() if position is None else position).toPoint()
        QTest.mouseClick(target, button, modifiers, point)
        self.wait_for_update()

    def select_tab(self, view_id: str) -> None:
        """Click the tab of `view_id`, or its item in the overflow menu if the tab does not fit."""
        spec = self.window.panel_area.specs[view_id]
        items = self.window.panel_area.panels[spec.slot]._overflow_menu.actions()
        if item := next((item for item in items if item.text() == spec.title), None):
            item.trigger()
            self.wait_for_update()
        else:
            self.click_widget(f"tab-{view_id}")

    def find_button(self, text: str) -> QAbstractButton | None:
        """The first visible button with this text."""
        buttons = self.window.findChildren(QAbstractButton)
        return next((each for each in buttons if each.text() == text and each.isVisible()), None)

    def find_control(self, path: str) -> QWidget:
        """Return the visible control of the parameter at the dotted `path`."""
        [control] = [w for w in self.window.findChildren(QWidget, path) if w.isVisible()]
        return control

    def click_button(self, text: str) -> None:
        button = self.find_button(text)
        assert button, f"no visible button has the text {text!r}"
        self.click_widget(button)

    def click_neuron(
        self,
        index: int,
        button: Qt.MouseButton = LEFT_BUTTON,
        modifiers: Qt.KeyboardModifier = NO_MODIFIER,
    ) -> None:
        self.click_widget(self.canvas, self.get_neuron_position(index), button, modifiers)

    def move_mouse(
        self,
        widget: QWidget,
        position: Position,
        buttons: Qt.MouseButton = NO_BUTTON,
        modifiers: Qt.KeyboardModifier = NO_MODIFIER,
    ) -> None:
        point = QPointF(position)
        event = QMouseEvent(
            QEvent.Type.MouseMove, point, widget.mapToGlobal(point), NO_BUTTON, buttons, modifiers
        )
        QApplication.sendEvent(widget, event)
        self.wait_for_update()

    def drag_mouse(
        self,
        widget: QWidget,
        start: Position,
        end: Position,
        button: Qt.MouseButton = LEFT_BUTTON,
        modifiers: Qt.KeyboardModifier = NO_MODIFIER,
        release: bool = True,
    ) -> None:
        start, end = QPointF(start), QPointF(end)
        QTest.mousePress(widget, button, modifiers, start.toPoint())
        for fraction in (0.3, 0.6, 1):
            self.move_mouse(widget, start + (end - start) * fraction, button, modifiers)
        if release:
            QTest.mouseRelease(widget, button, modifiers, end.toPoint())
        self.wait_for_update()

    def scroll_wheel(self, widget: QWidget, position: Position, notch_count: int) -> None:
        point, angle_delta = QPointF(position), QPoint(0, 120 * notch_count)
        event = QWheelEvent(
            point, widget.mapToGlobal(point), QPoint(), angle_delta,
            NO_BUTTON, NO_MODIFIER, Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        QApplication.sendEvent(widget, event)
        self.wait_for_update()

    def press_key(self, key: Qt.Key, modifiers: Qt.KeyboardModifier = NO_MODIFIER) -> None:
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifiers)
        self.wait_for_update()

    def enter_text(self, text: str, field: QWidget | None = None) -> None:
        """Replace the text of `field` (default: the focus widget), and press Return."""
        field = field or QApplication.focusWidget()
        assert isinstance(field, QLineEdit), f"expected a QLineEdit, got {field}"
        field.setFocus()
        field.selectAll()
        for character in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click, field, Qt.Key.Key_unknown, character, NO_MODIFIER
            )
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.wait_for_update()
