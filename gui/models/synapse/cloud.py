"""Plot of the weight vectors over a scatter of the inputs, projected onto a plane."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from core.arrays import Floats
from core.document.circuit import StyledText
from core.document.edits import SetWeight
from core.models.synapse import projection
from core.models.synapse.distribution import MAX_COORDINATE_COUNT
from core.models.synapse.document import SynapseDocument
from core.models.synapse.neurons import MAX_WEIGHT, POST
from core.numbers import compute_ticks, format_number, format_subscript, format_vector
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.draggable_view import DraggableView, EditSequence, snap_to_step
from gui.views.pinned_curves import iterate_pinned_items
from gui.widgets.factories import set_accessible_text
from gui.widgets.painting.shapes import NO_PEN, create_polygon, draw_arrowhead, draw_dot, draw_ring
from gui.widgets.pixmap_cache import CachedLayer
from gui.widgets.plots.items import PlotTransform, TextItem
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import (
    get_color,
    get_font,
    get_pen,
    get_series_color,
    get_theme,
    mix_colors,
    scale_length,
)

WEIGHT_STEP = 0.05
DEGREES_PER_PIXEL = 0.5
DEGREES_PER_KEY_PRESS = 10


class InputCloudView(DraggableView, PaintedView):
    """A drag sets the first output's weights in two dimensions, and rotates the view in three."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setCursor(Qt.CursorShape.CrossCursor)
        set_accessible_text(
            self,
            "Cloud of inputs",
            "Each dot is an input. Drag to set the weight vector, or to turn a cloud in 3D",
        )
        self.setMinimumSize(40, 40)  # a zero size would make `_scale` zero
        self._projection_cache_key: object = None
        self._view_angles = projection.DEFAULT_VIEW_ANGLES
        self._last_drag_point = QPointF()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        pinned_ends = tuple(run.end for run in session.editor.pinned_runs.runs)
        view_state = self.size(), self._view_angles
        return session.document, session.is_answer_hidden, view_state, pinned_ends

    @override
    def refresh_content(self) -> None:
        document = self.document = self.session.get_document(SynapseDocument)
        cache_key = (
            document.distribution,
            document.seed,
            self.size(),
            self._view_angles,
            get_theme(),
        )
        if self._projection_cache_key != cache_key:
            self._projection_cache_key = cache_key
            self.projection = projection.project_cloud(document, self._view_angles)
            self._sample_points = create_polygon(self.map_to_pixels(self.projection.points))
            self._outline = create_polygon(self.map_to_pixels(self.projection.outline))
            self._static_layer = CachedLayer(self._paint_static_layer, self.size())
        self._theory_axes = [
            None if self.session.is_answer_hidden else projection.get_aligned_axis(document, rank)
            for rank in range(min(document.output_count, MAX_COORDINATE_COUNT))
        ]
        trace = self.session.timeline.trace
        self._path = projection.extract_weight_path(document, trace.clocks, trace)
        self.pinned_paths = [
            (run, projection.extract_weight_path(run.end, run.clocks, run.metrics))
            for run in self.session.editor.pinned_runs.runs
            if isinstance(run.end, SynapseDocument) and len(run.end.inputs) == len(document.inputs)
        ]
        self.update()

    @property
    def _scale(self) -> float:
        return min(self.width(), self.height()) / (2 * self.projection.extent)

    def map_to_pixels(self, points: Floats) -> Floats:
        """Map `points` from the plane of the projection to widget pixels."""
        center = self.width() / 2, self.height() / 2
        pixels: Floats = points * (self._scale, -self._scale) + center
        return pixels

    def _map_point(self, point: Floats) -> QPointF:
        return QPointF(*self.map_to_pixels(point))

    def _map_weights(self, weights: Floats) -> Floats:
        return self.map_to_pixels(self.projection.project_weights(weights))

    def _extend_to_edge(self, direction: Floats) -> Floats:
        half_extent = np.array([self.width(), self.height()]) / (2 * self._scale)
        end: Floats = direction / max(np.abs(direction / half_extent).max(), 1e-30)
        return end

    def _paint_static_layer(self, painter: QPainter) -> None:
        theme = get_theme()
        painter.setPen(NO_PEN)
        painter.setBrush(get_color(theme.accent, 0.1))
        painter.drawPolygon(self._outline)
        dot_size = max(3.5, min(self.width(), self.height()) / 74)
        painter.setPen(get_pen(get_color(theme.muted, 0.4), dot_size, rounded=True))
        painter.drawPoints(self._sample_points)
        self._paint_axes(painter)
        ring_pen = get_pen(mix_colors(theme.card, theme.muted, 0.6), 1)
        radius = self._scale * self.projection.weight_unit
        draw_ring(painter, self._map_point(np.zeros(2)), radius, ring_pen)
        if self.projection.weight_unit != 1:  # the weights have a scale of their own
            painter.setPen(theme.muted)
            position = self._map_point(np.zeros(2)) + QPointF(0.8 * radius, 0.8 * radius)
            painter.drawText(position, "|w| = 1")

    @override
    def paint(self, painter: QPainter) -> None:
        theme, document = get_theme(), self.document
        painter.setClipRect(self.rect())
        self._static_layer.paint(painter)
        for rank, axis in enumerate(self._theory_axes):
            if axis is not None:
                self._paint_theory_axis(painter, axis @ self.projection.basis, rank)
        next_input = self._map_point(np.array(document.inputs) @ self.projection.basis)
        draw_dot(painter, next_input, scale_length(4), theme.accent)
        self._paint_pinned_runs(painter)
        painter.setPen(get_pen(get_color(self._get_output_color(0), 0.55), 1))
        path = create_polygon(self._map_weights(self._path))
        if not path.boundingRect().isNull():  # In a PDF, an empty translucent line is invalid.
            painter.drawPolyline(path)
        for index, weights in enumerate(document.weight_matrix[:MAX_COORDINATE_COUNT]):
            label = "w" + format_subscript(index) if document.output_count > 1 else "w"
            self._paint_arrow(painter, weights, label, QColor(self._get_output_color(index)))
        self._paint_legend(painter)

    def _paint_pinned_runs(self, painter: QPainter) -> None:
        transform, color = PlotTransform((1, 1), (0, 0), QRectF(self.rect())), get_theme().accent
        for run, path in self.pinned_paths:
            x, y = self._map_weights(path).T
            # The starts differ, whereas most runs end at the same point.
            label = TextItem(x[0], y[0], run.label, color, font_size=10)
            for item in (*iterate_pinned_items(run, x, y, color), label):
                item.paint(painter, transform)

    def _get_output_color(self, index: int) -> str:
        return get_series_color(index) if self.document.output_count > 1 else get_theme().positive

    def _paint_axes(self, painter: QPainter) -> None:
        theme, extent = get_theme(), self.projection.extent
        tick = compute_ticks(0, 0.92 * extent, 2.5)[-1]
        painter.setFont(get_font(11))
        for label, unit in self.projection.axes:
            end = self._extend_to_edge(unit)
            painter.setPen(get_pen(mix_colors(theme.card, theme.muted, 0.4)))
            painter.drawLine(self._map_point(-end), self._map_point(end))
            painter.setPen(theme.muted)
            is_horizontal = abs(unit[0]) > abs(unit[1])
            for value in (-tick, tick):
                text = format_number(value)
                half_width = painter.fontMetrics().horizontalAdvance(text) / 2
                shift = (0, scale_length(9)) if is_horizontal else (-half_width - 4, 0)
                draw_centered_text(painter, self._map_point(value * unit) + QPointF(*shift), text)
            half_width = painter.fontMetrics().horizontalAdvance(label) / 2 + 4
            shift = (0, -scale_length(9)) if is_horizontal else (half_width, 0)
            self._paint_label(painter, QPointF(*(self.map_to_pixels(end) + shift)), label)

    def _paint_label(self, painter: QPainter, center: QPointF, label: str) -> None:
        """Draw `label` as near to `center` as keeps it inside the view."""
        half_width = painter.fontMetrics().horizontalAdvance(label) / 2 + 4
        x = min(max(center.x(), half_width), self.width() - half_width)
        y = min(max(center.y(), scale_length(7)), self.height() - scale_length(7))
        draw_centered_text(painter, QPointF(x, y), label)

    def _paint_theory_axis(self, painter: QPainter, direction: Floats, rank: int) -> None:
        if np.abs(direction).max() < 1e-6:  # perpendicular to the plane
            return
        is_leftward = direction[0] < 0
        end = self._extend_to_edge(-direction if is_leftward else direction)
        painter.setPen(get_pen(get_theme().good, 1.2, dashed=True))
        painter.drawLine(self._map_point(-end), self._map_point(end))
        if not rank:
            painter.setFont(get_font(11, bold=True))
            label = "theory" if self.document.distribution.mean.any() else "long axis"
            normal = np.array([-end[1], end[0]]) / np.linalg.norm(end)
            position = self._map_point(-0.75 * end + normal * scale_length(30) / self._scale)
            self._paint_label(painter, position, label)

    def _paint_arrow(self, painter: QPainter, weights: Floats, label: str, color: QColor) -> None:
        tail, tip = self._map_weights(np.array([np.zeros_like(weights), weights]))
        length, head_size = float(np.linalg.norm(tip - tail)), scale_length(12)
        direction = (tip - tail) / max(length, 1e-9)
        shaft_end = tail + direction * max(length - head_size / 2, 0)
        painter.setPen(get_pen(color, scale_length(3)))
        painter.drawLine(QPointF(*tail), QPointF(*shaft_end))
        draw_arrowhead(painter, complex(*tail), complex(*tip), head_size, color)
        painter.setPen(color)
        painter.setFont(get_font(14, bold=True))
        draw_centered_text(painter, QPointF(*(tip + direction * scale_length(12))), label)

    @property
    def legend(self) -> list[StyledText]:
        """The weights and the theory's direction in numbers, if they are few."""
        weights, axis = self.document.weight_matrix, self._theory_axes[0]
        if weights.shape[0] > 1 or weights.size > MAX_COORDINATE_COUNT:
            return []
        lines = [StyledText(f"w = {format_vector(weights[0].tolist(), decimal_places=2)}")]
        if axis is not None:
            lines.append(
                StyledText(f"theory {format_vector(axis.tolist(), decimal_places=3)}", "good")
            )
        return lines

    def _paint_legend(self, painter: QPainter) -> None:
        is_large = self.height() > scale_length(300) and self.width() > scale_length(400)
        theme, font_size = get_theme(), 14 if is_large else 11
        painter.setFont(get_font(font_size, bold=True))
        axis = self._theory_axes[0]
        direction = np.ones(2) if axis is None else axis @ self.projection.basis
        # The corner that the theory's line points away from has the fewest inputs.
        is_left = direction[0] * direction[1] >= 0
        flags = (Qt.AlignmentFlag.AlignLeft if is_left else Qt.AlignmentFlag.AlignRight).value
        top = scale_length(14)
        for line in self.legend:
            rect = painter.boundingRect(QRectF(2, top, self.width() - 4, 0), flags, line.text)
            painter.fillRect(rect, get_color(theme.card, 0.8))
            painter.setPen(theme.good if line.tone == "good" else theme.positive)
            painter.drawText(rect, flags, line.text)
            top += round(rect.height())

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_drag_point = event.position()
        super().mousePressEvent(event)

    def _rotate_view(self, dx: float, dy: float) -> None:
        azimuth, elevation = self._view_angles
        self._view_angles = azimuth + dx, min(max(elevation + dy, -90), 90)
        self.session.request_frame()

    @override
    def create_drag_edits(self, point: QPointF) -> EditSequence:
        movement, self._last_drag_point = point - self._last_drag_point, point
        if len(self.document.inputs) == 3:
            self._rotate_view(DEGREES_PER_PIXEL * movement.x(), DEGREES_PER_PIXEL * movement.y())
        offset = point - self._map_point(np.zeros(2))
        offset /= self._scale * self.projection.weight_unit
        return self._create_weight_edits(offset.x(), -offset.y())

    @override
    def create_nudge_edits(self, dx: int, dy: int) -> EditSequence:
        if len(self.document.inputs) == 3:
            self._rotate_view(DEGREES_PER_KEY_PRESS * dx, DEGREES_PER_KEY_PRESS * dy)
        w1, w2, *_ = *self.session.get_document(SynapseDocument).weights, 0.0
        return self._create_weight_edits(w1 + WEIGHT_STEP * dx, w2 - WEIGHT_STEP * dy)

    def _create_weight_edits(self, *values: float) -> EditSequence:
        input_count = len(self.document.inputs)
        if input_count > len(values):
            return []
        return [
            SetWeight(POST, pre, snap_to_step(w, WEIGHT_STEP, -MAX_WEIGHT, MAX_WEIGHT))
            for pre, w in enumerate(values[:input_count], start=self.document.output_count)
        ]
