"""Views of the graded pair: flow field, exact landscape, energy plot and settings."""

from functools import lru_cache
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from core.arrays import Floats
from core.models.catalog import create_circuit
from core.models.graded.document import TIME_STEP, GradedDocument
from core.models.graded.edits import SetInitialOutputs
from core.models.graded.graded_pair import MAX_OUTPUT
from core.models.graded.phase_portrait import compute_phase_portrait, decimate_path
from gui.shell.session import Session
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    draw_badge,
    draw_polyline,
    draw_segments,
    draw_text,
    select_fitting_text,
)
from gui.views.surface.shading import NodeColors
from gui.views.surface.surface_view import SurfaceView
from gui.views.surface.surface_viewport import TOP_DOWN_ANGLES
from gui.widgets.painting.lines import draw_lines
from gui.widgets.painting.shapes import NO_PEN, create_polygon, draw_dot, draw_ring
from gui.widgets.theme import (
    get_color,
    get_pen,
    get_series_color,
    get_theme,
    get_tone_color,
    scale_length,
)

_PREVIEW_STEPS = 120
_BARB_SHAPE = np.array([1 + 0.55j, 1 - 0.55j]) / 5  # relative to the longest arrow
_PLANE_BASIS = np.eye(2, 3)
_AXIS_TITLES = ("output V₁", "output V₂")

_get_cached_portrait = lru_cache(maxsize=1)(compute_phase_portrait)  # shared by two views


class GradedLandscapeView(SurfaceView):
    """The energy as a function of the two outputs. Every state lies on the surface."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document = session.get_document(GradedDocument)
        self.portrait = _get_cached_portrait(self.document.pair)

    @override
    def refresh_content(self) -> None:
        self.document = document = self.session.get_document(GradedDocument)
        self.portrait, trace = _get_cached_portrait(document.pair), self.session.timeline.trace
        start_clock = max((mark for mark in trace.edit_clocks if mark <= document.clock), default=0)
        past_outputs = np.column_stack([trace["V1"], trace["V2"]])
        past_outputs = past_outputs[
            (trace.clocks > start_clock - (not start_clock)) & (trace.clocks < document.clock)
        ]
        self.trajectory = self.append_energies(
            decimate_path(np.vstack([past_outputs, document.state]))
        )
        self.update_viewport()
        self.update()

    def append_energies(self, outputs: Floats) -> Floats:
        return np.column_stack([outputs, self.document.pair.compute_energy(outputs)])

    @override
    def update_viewport(self) -> None:
        footer_height = scale_length(16) * (self.document.w12 != self.document.w21)
        area = self.rect().adjusted(0, 0, 0, -footer_height)
        self.viewport.set_surface(self.portrait.mesh, _AXIS_TITLES, None, area)

    @override
    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        self.draw_footer(painter)

    def get_hint_alternatives(self) -> list[str]:
        return [""]

    def draw_footer(self, painter: QPainter) -> None:
        """Draw the model's warning if it has one, or else the longest hint that fits."""
        warnings = create_circuit(self.document).get_warnings()
        alternatives = (
            [*warnings, "Unequal weights: E can rise"] if warnings else self.get_hint_alternatives()
        )
        rect = QRectF(0, self.height() - scale_length(16), self.width(), scale_length(16))
        text = select_fitting_text(rect.width(), *alternatives, size=12)
        draw_text(painter, rect, text, ALIGN_CENTER, size=12)

    @override
    def draw_annotations(self, painter: QPainter) -> None:
        max_output = self.portrait.mesh.nodes[:, 0].max()
        for boundary in self.portrait.boundaries:
            points = self.viewport.project_points(
                self.append_energies(boundary[np.abs(boundary).max(1) <= max_output])
            )
            draw_polyline(painter, points, "#ffffff", 1.5, dashed=True)

    @override
    def handle_click(self, position: QPointF) -> None:
        if (node := self.viewport.find_node_at(position)) is not None:
            self.start_run(self.portrait.mesh.nodes[node, :2])

    def start_run(self, outputs: Floats) -> None:
        first, second = outputs.round(3).tolist()
        self.session.apply_and_run(SetInitialOutputs((first, second)))


class FlowView(GradedLandscapeView):
    """Top-down view of the contours, the flow field, the two basins and their boundary."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.viewport.angles = TOP_DOWN_ANGLES
        self.viewport.tint_image = self._tint_basins
        self.hovered_outputs: Floats | None = None
        self.setMouseTracking(True)
        self.setAccessibleDescription("Click to start a run there")

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.session.is_answer_hidden

    @override
    def update_viewport(self) -> None:
        area = self.rect().adjusted(0, scale_length(24), 0, -scale_length(20))
        self.viewport.set_surface(
            self.portrait.mesh, _AXIS_TITLES, NodeColors([QColor(get_theme().card)]), area
        )

    def _project_outputs(self, outputs: Floats) -> Floats:
        return self.viewport.camera.project_points(outputs @ _PLANE_BASIS)

    def _tint_basins(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
        painter.setPen(NO_PEN)
        for k, basin in enumerate(reversed(self.portrait.basins)):
            painter.setBrush(get_color(get_series_color(k), 0.22))
            painter.drawPolygon(create_polygon(self._project_outputs(basin)))

    @override
    def draw_annotations(self, painter: QPainter) -> None:
        square = QRectF(self.viewport.area)
        painter.save()
        painter.setClipRect(square)
        for boundary in self.portrait.boundaries:
            draw_polyline(
                painter, self._project_outputs(boundary), get_theme().plain, 2, dashed=True
            )
        painter.restore()
        self._draw_arrows(painter, square.width() / 22)
        equilibria = self.portrait.equilibria
        positions = self._project_outputs(np.array([each.outputs for each in equilibria]))
        for fixed_point, (x, y) in zip(equilibria, positions.tolist(), strict=True):
            position = QPointF(x, y)
            draw_dot(painter, position, scale_length(7), get_theme().plain)
            draw_dot(painter, position, scale_length(5.5), "#ffffff")
            if fixed_point.is_stable:
                draw_dot(painter, position, scale_length(3.5), "#1b1f30")
            text = "attractor" if fixed_point.is_stable else "saddle"
            draw_badge(
                painter,
                position + QPointF(0, scale_length(22)),
                text,
                get_color(get_theme().plain, 0.8),
            )

    def _draw_arrows(self, painter: QPainter, max_length: float) -> None:
        positions, velocity = self.portrait.arrows.swapaxes(0, 1)
        speed = np.linalg.norm(velocity, axis=1, keepdims=True).clip(1e-9)
        half_vectors = velocity / speed * [1, -1] * max_length / 2 * (speed / speed.max()) ** 0.25
        # As complex numbers: the shaft and the two barbs all end at the tip.
        halves = np.ascontiguousarray(half_vectors).view(complex)
        tips = np.ascontiguousarray(self._project_outputs(positions)).view(complex) + halves
        barbs = halves / np.abs(halves).clip(1e-9) * _BARB_SHAPE * max_length
        starts = tips - np.hstack([2 * halves, barbs])
        painter.setPen(get_pen(get_color(get_theme().plain, 0.7)))
        draw_lines(painter, np.stack([starts, tips.repeat(3, 1)], -1).view(float))

    @override
    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.hovered_outputs is not None and not self.session.is_answer_hidden:
            pair = self.document.pair
            path = pair.compute_trajectory(
                pair.compute_potentials(tuple(self.hovered_outputs)), TIME_STEP, _PREVIEW_STEPS
            )
            draw_segments(
                painter,
                self._project_outputs(decimate_path(path)),
                get_color(get_theme().positive, 0.8),
                1.5,
            )
            draw_ring(
                painter,
                QPointF(*self._project_outputs(path[:1])[0]),
                scale_length(5),
                get_pen(get_theme().positive, 2),
            )
        status, width = create_circuit(self.document).get_status(), self.width()
        draw_text(
            painter,
            QRectF(0, 0, width, scale_length(24)),
            select_fitting_text(
                width, status.text, status.text.partition(":")[0], size=14, bold=True
            ),
            ALIGN_CENTER,
            get_tone_color(status.tone),
            14,
            True,
        )

    @override
    def get_hint_alternatives(self) -> list[str]:
        hint = "Click anywhere to start a run there"
        boundary_hint = (
            " · the dashed line parts the two basins" if self.portrait.boundaries else ""
        )
        return [*[hint + boundary_hint, hint] * self.session.is_realtime, ""]

    def map_to_outputs(self, position: QPointF) -> Floats | None:
        outputs = self.map_to_plane(position)
        return outputs.clip(-MAX_OUTPUT, MAX_OUTPUT) if np.abs(outputs).max() <= 1 else None

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered_outputs = self.map_to_outputs(event.position())
        shapes = Qt.CursorShape
        self.setCursor(shapes.ArrowCursor if self.hovered_outputs is None else shapes.CrossCursor)
        self.update()

    @override
    def leaveEvent(self, event: object) -> None:
        self.hovered_outputs = None
        self.update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (outputs := self.map_to_outputs(event.position())) is not None:
            self.start_run(outputs)
