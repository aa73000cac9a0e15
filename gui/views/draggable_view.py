"""Base class of views that edit the document by mouse drag or arrow keys."""

from collections.abc import Sequence
from typing import Any, override

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from core.document.edits import Edit
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.canvas.commands import ARROW_KEY_DIRECTIONS

EditSequence = Sequence[Edit[Any]]


class DraggableView(View):
    """A drag is one undo step, which Escape cancels. Arrow keys make equivalent edits."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._gesture: object = None

    def create_drag_edits(self, point: QPointF) -> EditSequence:
        raise NotImplementedError

    def create_nudge_edits(self, dx: int, dy: int) -> EditSequence:
        raise NotImplementedError

    def _apply_edits(self, edits: EditSequence, gesture: object) -> None:
        for edit in edits:
            self.session.apply_edit(edit, gesture)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._gesture = object()
            self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self._apply_edits(self.create_drag_edits(event.position()), self._gesture)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None

    @override
    def hideEvent(self, event: Any) -> None:
        self._gesture = None  # a lesson can replace the model during a drag
        super().hideEvent(event)

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.session.request_frame()

    @override
    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return super().event(event)
        key = Qt.Key(event.key())
        # In a presentation, the arrow keys belong to the clicker.
        is_nudge = key in ARROW_KEY_DIRECTIONS and not self.session.is_presenting
        if not is_nudge and not (key == Qt.Key.Key_Escape and self._gesture):
            return super().event(event)
        event.accept()  # accepting ShortcutOverride suppresses the window's shortcuts
        if event.type() == QEvent.Type.KeyPress:
            self._handle_key_press(key)
        return True

    def _handle_key_press(self, key: Qt.Key) -> None:
        if key in ARROW_KEY_DIRECTIONS:
            self._apply_edits(self.create_nudge_edits(*ARROW_KEY_DIRECTIONS[key]), object())
        else:
            self.session.cancel_gesture(self._gesture)
            self._gesture = None


def snap_to_step(value: float, step: float, minimum: float, maximum: float) -> float:
    """Round `value` to the nearest multiple of `step`, clamped to [`minimum`, `maximum`]."""
    return min(max(round(round(value / step) * step, 9), minimum), maximum)
