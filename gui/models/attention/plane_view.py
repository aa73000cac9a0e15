"""The exact energy landscape of memories in the plane: as an editable map, and in 3D."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from core.arrays import Floats
from core.document.document import is_shallow_equal
from core.models.attention import landscape
from core.models.attention.cues import SetCue
from core.models.attention.document import AttentionDocument
from core.models.attention.memories import MoveMemory, RemoveMemory, StoreMemory
from gui.models.attention.stage import apply_and_converge
from gui.shell.session import Session
from gui.views.draggable_view import DraggableView, EditSequence
from gui.views.surface.drawing import ALIGN_CENTER, draw_badge, draw_text, select_fitting_text
from gui.views.surface.surface_view import SurfaceView
from gui.views.surface.surface_viewport import TOP_DOWN_ANGLES
from gui.widgets.painting.shapes import create_polygon
from gui.widgets.theme import get_pen, get_theme, scale_length

MAX_NAMED_MEMORIES = 40
GRAB_RADIUS, HINT_HEIGHT = 12, 18
LEGEND_LABEL_WIDTH = 60  # fits any usual energy, so that the map does not shift during a drag
NUDGE_FRACTION = 0.05  # of the extent, per arrow key


class AttentionLandscapeView(SurfaceView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document = session.get_document(AttentionDocument)
        self.footer_height = 0
        self._landscape_key: tuple[object, ...] = ()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.get_extent()

    def get_extent(self) -> float:
        return landscape.compute_extent(self.session.get_document(AttentionDocument))

    @override
    def refresh_content(self) -> None:
        self.document = document = self.session.get_document(AttentionDocument)
        extent = self.viewport.axis_extent = self.get_extent()
        key = (document.stored, document.beta, document.similarity, document.separation, extent)
        if not is_shallow_equal(key, self._landscape_key):
            self._landscape_key = key
            self._mesh = landscape.compute_mesh(document, extent)
        path = landscape.list_path_points(self.session.timeline, extent)
        self.trajectory = landscape.append_energies(document, path, extent)
        self.update_viewport()
        self.update()

    @override
    def update_viewport(self) -> None:
        area = self.rect().adjusted(0, 0, 0, -scale_length(self.footer_height))
        titles = self.document.get_neuron_name(0), self.document.get_neuron_name(1)
        self.viewport.set_surface(self._mesh, titles, None, area, self.document.labels)

    def project_memories(self) -> Floats:
        """Return the memories' positions for a top-down camera, which ignores their height."""
        points = self.document.bank.keys @ np.eye(2, 3) / self.viewport.axis_extent
        return self.viewport.camera.project_points(points)

    @override
    def draw_annotations(self, painter: QPainter) -> None:
        if not self.viewport.is_top_down:  # a ridge would not hide the markers behind it
            return
        points = self.project_memories()
        if len(points) > MAX_NAMED_MEMORIES:
            painter.setPen(get_pen("#ffffff", 3))
            painter.drawPoints(create_polygon(points))
            return
        for name, (x, y) in zip(self.document.labels, points.tolist(), strict=True):
            draw_badge(painter, QPointF(x, y), name, get_theme().plain, is_hollow=True)


class PlaneView(DraggableView, AttentionLandscapeView):
    """A drag moves a memory or the cue, and shows the end of the run live."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.viewport.angles = TOP_DOWN_ANGLES
        self.viewport.min_label_width = LEGEND_LABEL_WIDTH
        self.footer_height = HINT_HEIGHT
        self._dragged_name: str | None = None
        self._press_position = QPointF()
        self._has_moved = False
        self.setMouseTracking(True)
        self.setAccessibleDescription("Drag a memory, or click to start there. Arrows move the cue")

    @override
    def get_extent(self) -> float:
        """Rescaling during a drag would move the dragged point away from the pointer."""
        return self.viewport.axis_extent if self._gesture else super().get_extent()

    @override
    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        hints = (
            "Drag a memory · click to start there",
            "double-click adds one",
            "right-click removes",
        )
        alternatives = [" · ".join(hints[:count]) for count in (3, 2, 1)] * self.session.is_realtime
        height = scale_length(HINT_HEIGHT)
        text = select_fitting_text(self.width(), *alternatives, "")
        draw_text(
            painter, QRectF(0, self.height() - height, self.width(), height), text, ALIGN_CENTER
        )

    def _to_vector(self, point: Floats) -> tuple[float, ...]:
        return tuple((point.clip(-1, 1).round(3) * self.viewport.axis_extent).tolist())

    def _find_memory_at(self, position: QPointF) -> str | None:
        distances = np.linalg.norm(self.project_memories() - [position.x(), position.y()], axis=1)
        is_near = distances.min(initial=np.inf) <= scale_length(GRAB_RADIUS)
        return self.document.labels[distances.argmin()] if is_near else None

    def _is_on_map(self, position: QPointF) -> bool:
        return bool(np.abs(self.map_to_plane(position)).max() <= 1)

    @override
    def create_nudge_edits(self, dx: int, dy: int) -> EditSequence:
        point = self.document.cue / self.viewport.axis_extent + NUDGE_FRACTION * np.array([dx, -dy])
        return [SetCue(self._to_vector(point))]

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._press_position = event.position()
        name = self._dragged_name = self._find_memory_at(position)
        if event.button() == Qt.MouseButton.RightButton and name:
            self.session.apply_edit(RemoveMemory(name))
        elif event.button() == Qt.MouseButton.LeftButton and (name or self._is_on_map(position)):
            self._gesture, self._has_moved = object(), False

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, shapes = event.position(), Qt.CursorShape
        if not self._gesture:
            idle_shape = shapes.CrossCursor if self._is_on_map(position) else shapes.ArrowCursor
            self.setCursor(shapes.OpenHandCursor if self._find_memory_at(position) else idle_shape)
        elif self._has_moved or (position - self._press_position).manhattanLength() > 3:
            self._has_moved, vector = True, self._to_vector(self.map_to_plane(position))
            edit = MoveMemory(self._dragged_name, vector) if self._dragged_name else SetCue(vector)
            apply_and_converge(self.session, edit, self._gesture)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and not self._has_moved:
            self.session.apply_and_run(SetCue(self._to_vector(self.map_to_plane(event.position()))))
        self._gesture = None
        self.session.request_frame()

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        is_free = self._is_on_map(position) and not self._find_memory_at(position)
        if event.button() == Qt.MouseButton.LeftButton and is_free:
            self.session.playback.pause()
            self.session.apply_edit(
                StoreMemory(vector=self._to_vector(self.map_to_plane(position)))
            )
