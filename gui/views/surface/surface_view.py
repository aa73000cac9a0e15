"""The base class of a view whose energy surface is exact: every state lies on it."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter

from core.arrays import Floats
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.surface.surface_viewport import SurfaceViewport


class SurfaceView(PaintedView):
    """Draws the surface and `trajectory`. A drag rotates the camera."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.viewport = SurfaceViewport(self, self.draw_annotations, is_exact=True)
        self.trajectory = np.zeros((1, 3))  # (x, y, energy) rows

    def update_viewport(self) -> None:
        """Call `viewport.set_surface`."""
        raise NotImplementedError

    def draw_annotations(self, painter: QPainter) -> None:
        """Draw the overlays that are independent of the run."""
        raise NotImplementedError

    def handle_click(self, position: QPointF) -> None:
        """Handle a press and release without a drag."""

    def map_to_plane(self, position: QPointF) -> Floats:
        """Return the mesh's (x, y) at `position`, for a top-down camera."""
        camera = self.viewport.camera
        return (np.array([position.x(), position.y()]) - camera.center) / camera.scale * [1, -1]

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.viewport.get_dependencies()

    @override
    def paint(self, painter: QPainter) -> None:
        self.update_viewport()
        self.viewport.draw_surface(painter)
        self.viewport.draw_trajectory(painter, self.trajectory)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.viewport.handle_press(event.position())

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.viewport.handle_drag(event.position())

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.viewport.handle_release():
            self.handle_click(event.position())

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        self.viewport.cancel_refinement()
        self._dependencies = None
