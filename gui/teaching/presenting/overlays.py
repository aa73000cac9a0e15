"""Widgets that cover the presentation: the pen and spotlight, and the blank screen."""

from collections.abc import Hashable
from typing import Literal, override

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QCursor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_color, scale_length

PointerTool = Literal["", "pen", "spotlight"]
PEN_WIDTH = 3  # pixels at font scale 1, like the radii
INK_COLOR = "#e500c8"  # unlike any synapse or curve, and legible in both themes
SPOTLIGHT_RADIUS, MIN_SPOTLIGHT_RADIUS, MAX_SPOTLIGHT_RADIUS = 95.0, 30.0, 300.0


@guard_event_handlers
class Overlay(QWidget):
    """A child that has the size of `parent`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.hide()
        self.resize(parent.size())
        parent.installEventFilter(self)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        return False


@guard_event_handlers
class AnnotationOverlay(Overlay):
    """Keeps each slide's pen strokes. Without a tool, the mouse acts on the views below."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self.tool: PointerTool = ""
        self._slide_key: Hashable = None
        self._ink: dict[Hashable, QPainterPath] = {}  # by slide key, in units of the widget's size
        self._spotlight_center, self._spotlight_radius = QPointF(), SPOTLIGHT_RADIUS

    @property
    def has_ink(self) -> bool:
        return self._slide_key in self._ink

    def toggle_tool(self, tool: PointerTool) -> None:
        self.tool = "" if tool == self.tool else tool
        position = self.mapFromGlobal(QCursor.pos())
        is_inside = self.rect().contains(position)
        self._spotlight_center = QPointF(position if is_inside else self.rect().center())
        is_spotlight = self.tool == "spotlight"
        self.setCursor(Qt.CursorShape.BlankCursor if is_spotlight else Qt.CursorShape.CrossCursor)
        self._update_visibility()

    def show_slide(self, slide_key: Hashable) -> None:
        if slide_key != self._slide_key:
            self._slide_key = slide_key
            self._update_visibility()

    def erase_ink(self) -> None:
        self._ink.pop(self._slide_key, None)
        self._update_visibility()

    def _update_visibility(self) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not self.tool)
        self.setVisible(bool(self.tool) or self.has_ink)
        self.raise_()
        self.update()
        self.changed.emit()

    def _normalize_point(self, point: QPointF) -> QPointF:
        return QPointF(point.x() / self.width(), point.y() / self.height())

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool == "pen":
            path = self._ink.setdefault(self._slide_key, QPainterPath())
            path.moveTo(self._normalize_point(event.position()))
            path.lineTo(self._normalize_point(event.position() + QPointF(0.1, 0)))  # draws a dot
            self._update_visibility()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._spotlight_center = event.position()
        is_drawing = self.tool == "pen" and bool(event.buttons()) and self.has_ink
        if is_drawing:
            self._ink[self._slide_key].lineTo(self._normalize_point(event.position()))
        if is_drawing or self.tool == "spotlight":
            self.update()

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        radius = self._spotlight_radius * 1.15 ** (event.angleDelta().y() / 120)
        self._spotlight_radius = min(max(radius, MIN_SPOTLIGHT_RADIUS), MAX_SPOTLIGHT_RADIUS)
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.tool == "spotlight":
                radius, shade = scale_length(self._spotlight_radius), QPainterPath()
                shade.addRect(QRectF(self.rect()))
                shade.addEllipse(self._spotlight_center, radius, radius)
                painter.fillPath(shade, get_color("#000000", 0.62))
            if self.has_ink:
                pen = QPen(get_color(INK_COLOR), scale_length(PEN_WIDTH))
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                transform = painter.transform().scale(self.width(), self.height())
                painter.strokePath(transform.map(self._ink[self._slide_key]), pen)


@guard_event_handlers
class BlankScreen(Overlay):
    """A black cover. Any key or click removes it, and has no other effect."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self._previous_focus: QWidget | None = None

    def toggle_cover(self) -> None:
        if self.isHidden():
            self._previous_focus = self.window().focusWidget()
            self.show()
            self.raise_()
            self.setFocus()
        else:
            if self._previous_focus in self.window().findChildren(QWidget):
                self._previous_focus.setFocus()
            self.hide()
        self.changed.emit()

    @override
    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.toggle_cover()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.toggle_cover()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
