"""The ring as a dial: a bar for each neuron's rate, the heading, and a cue to drag."""

import cmath
import math
from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from core.arrays import Floats
from core.document.edits import SetParameter
from core.models.ring.circuit import RingCircuit, format_angle
from core.models.ring.document import RingDocument
from core.models.ring.edits import ApplyCue
from core.models.ring.measurements import CUE_COUNT, RestingPoints, find_resting_points
from core.numbers import format_count, format_number
from gui.models.ring.cached_job import CachedJob
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.draggable_view import DraggableView, EditSequence
from gui.views.surface.drawing import ALIGN_CENTER, draw_text, select_fitting_text
from gui.widgets.factories import create_column_layout, create_row_layout, create_toggle_button
from gui.widgets.painting import shapes
from gui.widgets.painting.lines import draw_lines
from gui.widgets.pixmap_cache import CachedLayer
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, scale_length

TURNING_VELOCITY = 0.1
NUDGE_DEGREES = 15
FOOTER_HEIGHT, CUE_RADIUS = 20, 15
MIN_LABELLED_RADIUS = 110  # in a smaller dial, the angle labels would overlap
MIN_OUTLINED_RADIUS = 2.0  # pixels
# Radii, as fractions of the radius of the cue's track.
NEURON_RADIUS, BAR_START, BAR_END = 0.52, 0.565, 0.88


class RingDial(DraggableView, PaintedView):
    """Angles run clockwise from the top. Applying the cue or a velocity starts playback."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMouseTracking(True)
        self.setAccessibleName("Ring")
        self.setAccessibleDescription("Drag, or press the arrow keys, to move the cue")
        self.circuit = RingCircuit(session.get_document(RingDocument))
        self._search = CachedJob[RestingPoints](self)
        self._layer_key: object = None
        self._turn_buttons = {
            sign: create_toggle_button(text, tooltip, partial(self._toggle_turning, sign), name)
            for sign, text, tooltip, name in (
                (-1, "↺ Turn", "Turn the bump anticlockwise, or stop it", "turn-left"),
                (1, "Turn ↻", "Turn the bump clockwise, or stop it", "turn-right"),
            )
        }
        left_button, right_button = self._turn_buttons.values()
        buttons = create_row_layout(left_button, None, right_button)
        # At the bottom, since the warning that turning causes moves the top edge.
        self.setLayout(create_column_layout(None, buttons, scale_length(FOOTER_HEIGHT)))

    @property
    def document(self) -> RingDocument:
        return self.circuit.document

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        flags = (self.resting_points, session.is_realtime)
        return session.document, session.selection.neuron, session.highlighted_neurons, flags

    @override
    def refresh_content(self) -> None:
        self.circuit = RingCircuit(self.session.get_document(RingDocument))
        document = self.document
        for sign, button in self._turn_buttons.items():
            button.setChecked(sign * document.velocity > 0)
            button.setVisible(self.session.is_realtime)
        if document.is_uneven and document.is_symmetric:
            cache_key = (document.weights_key, document.input)
            self._search.request_result(cache_key, lambda: find_resting_points(document))
        else:
            self._search.clear_result()
        is_expiring = document.remaining_cue_steps < document.cue_step_count / 2
        if self._gesture and is_expiring and document.cue_strength:  # held, and not moved
            self._apply_edits([ApplyCue(document.cue_angle)], self._gesture)
        self.update()

    @property
    def resting_points(self) -> RestingPoints | None:
        return None if self.session.is_answer_hidden else self._search.result

    # Geometry

    @property
    def center(self) -> complex:
        return complex(self.width(), self.height() - scale_length(FOOTER_HEIGHT)) / 2

    @property
    def radius(self) -> float:
        """The radius of the cue's track, in pixels."""
        return max(min(self.center.real, self.center.imag) - scale_length(CUE_RADIUS + 6), 20)

    @property
    def dot_radius(self) -> float:
        """The radius of a neuron, in pixels."""
        return self.radius * min(0.43 * math.tau * NEURON_RADIUS / self.document.size, 0.036)

    def map_polar(self, degrees: float, fraction: float = 1) -> QPointF:
        point = self.center + cmath.rect(fraction * self.radius, math.radians(degrees - 90))
        return QPointF(point.real, point.imag)

    def _map_ring(self, fractions: Floats) -> Floats:
        """Return the pixel position of each neuron's angle at the radius in `fractions`."""
        positions = self.circuit.positions
        scales = fractions * self.radius / abs(positions[0, 1])
        points: Floats = positions * scales[:, None] + (self.center.real, self.center.imag)
        return points

    def _map_to_polar(self, point: QPointF) -> tuple[float, float]:
        distance, angle = cmath.polar((complex(point.x(), point.y()) - self.center) * 1j)
        return math.degrees(angle), distance / self.radius

    # Input

    @override
    def create_drag_edits(self, point: QPointF) -> EditSequence:
        return [ApplyCue(round(self._map_to_polar(point)[0]))]

    @override
    def create_nudge_edits(self, dx: int, dy: int) -> EditSequence:
        angle = self.session.get_document(RingDocument).cue_angle
        return [ApplyCue(angle + NUDGE_DEGREES * (dx - dy))]

    @override
    def _apply_edits(self, edits: EditSequence, gesture: object) -> None:
        for edit in edits:
            self.session.apply_edit(edit, gesture, self._resume_playback)

    def _resume_playback(self) -> None:
        if not self.session.playback.is_running:
            self.session.start_playback()

    def _toggle_turning(self, sign: int) -> None:
        is_turning = sign * self.session.get_document(RingDocument).velocity > 0
        edit = SetParameter("velocity", 0.0 if is_turning else sign * TURNING_VELOCITY)
        self._apply_edits([edit], None)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        (degrees, fraction), size = self._map_to_polar(event.position()), self.document.size
        is_on_neuron = NEURON_RADIUS - 0.06 < fraction < BAR_END and not self._gesture
        neuron = round(degrees / 360 * size) % size
        self.session.update_selection(neuron=neuron if is_on_neuron else None)

    @override
    def leaveEvent(self, event: object) -> None:
        self.session.update_selection(neuron=None)

    # Painting

    @override
    def paint(self, painter: QPainter) -> None:
        layer_key = (self.size(), self.document.size, get_theme())
        if layer_key != self._layer_key:
            self._layer_key, self._layer = layer_key, CachedLayer(self._paint_scale, self.size())
        self._layer.paint(painter)
        self._paint_neurons(painter)
        self._paint_heading(painter)
        if self.resting_points:
            self._paint_resting_points(painter, self.resting_points)
        if self.document.cue_strength:
            self._paint_cue(painter)
        height = scale_length(FOOTER_HEIGHT)
        text = select_fitting_text(self.width(), *self._list_footer_texts(), size=12)
        rect = QRectF(0, self.height() - height, self.width(), height)
        draw_text(painter, rect, text, ALIGN_CENTER, size=12)

    def _list_footer_texts(self) -> list[str]:
        """Return alternatives, the longest first."""
        scale = f"dashed circle: r = {format_number(self.circuit.full_rate, 3)}"
        if self.resting_points:
            count = format_count(len(self.resting_points.headings), "resting point")
            text = f"▲ {count} from {CUE_COUNT} cues"
            if unsettled_count := self.resting_points.unsettled_count:
                text += f"; {unsettled_count} left no resting bump"
            return [f"{text} · {scale}", text]
        return [f"Each bar is a neuron's rate · {scale}", "Each bar is a neuron's rate"]

    def _paint_scale(self, painter: QPainter) -> None:
        """Draw the static part: the circles, the angle labels and all neurons as silent."""
        theme, center = get_theme(), self.map_polar(0, 0)
        shapes.draw_ring(painter, center, self.radius, get_pen(theme.well, scale_length(7)))
        shapes.draw_ring(painter, center, BAR_END * self.radius, get_pen(theme.border, dashed=True))
        painter.setFont(get_font(11))
        painter.setPen(theme.muted)
        is_large = self.radius >= scale_length(MIN_LABELLED_RADIUS)
        for degrees in (0, 90, 180, -90) if is_large else ():
            inset = scale_length(24 if degrees % 180 else 16) / self.radius
            position = self.map_polar(degrees, NEURON_RADIUS - 0.025 - inset)
            draw_centered_text(painter, position, format_angle(degrees))
        for x, y in self._map_ring(np.full(self.document.size, NEURON_RADIUS)).tolist():
            if self.dot_radius > MIN_OUTLINED_RADIUS:
                shapes.draw_neuron(painter, QPointF(x, y), self.dot_radius, 0, None)
            else:
                shapes.draw_dot(painter, QPointF(x, y), MIN_OUTLINED_RADIUS, theme.neuron_off)

    def _paint_neurons(self, painter: QPainter) -> None:
        theme, size, levels = get_theme(), self.document.size, self.circuit.fill_levels
        dot_radius, is_active = self.dot_radius, levels > 1e-3
        starts = self._map_ring(np.full(size, BAR_START))
        ends = self._map_ring(BAR_START + (BAR_END - BAR_START) * levels)
        painter.setPen(get_pen(theme.accent, max(1, round(2 * dot_radius, 1))))
        draw_lines(painter, np.hstack([starts, ends])[is_active])
        centers = self._map_ring(np.full(size, NEURON_RADIUS))
        fill_radius = dot_radius - 0.5 if dot_radius > MIN_OUTLINED_RADIUS else MIN_OUTLINED_RADIUS
        painter.setPen(shapes.NO_PEN)
        for x, y, level in np.column_stack([centers, levels.round(1)])[is_active].tolist():
            painter.setBrush(shapes.get_neuron_color(level))
            painter.drawEllipse(QPointF(x, y), fill_radius, fill_radius)
        for neuron in (self.session.selection.neuron, *self.session.highlighted_neurons):
            if neuron is not None and neuron < size:
                pen = get_pen(theme.positive, 2)
                shapes.draw_ring(painter, QPointF(*centers[neuron].tolist()), dot_radius + 3, pen)

    def _paint_heading(self, painter: QPainter) -> None:
        if not self.document.has_bump:
            return
        color, center = get_color(get_theme().plain), self.map_polar(0, 0)
        length = 0.62 * NEURON_RADIUS
        if self.radius >= scale_length(MIN_LABELLED_RADIUS):  # It ends before the angle labels.
            length = min(length, max(NEURON_RADIUS - scale_length(40) / self.radius, 0.17))
        tip = complex(*self.map_polar(self.document.heading, length).toTuple())
        end = shapes.draw_arrowhead(painter, self.center, tip, self.radius / 14, color)
        shapes.draw_dot(painter, center, self.radius / 50, color)
        painter.setPen(get_pen(color, max(2, self.radius // 70)))
        painter.drawLine(center, QPointF(end.real, end.imag))

    def _paint_resting_points(self, painter: QPainter, points: RestingPoints) -> None:
        color, size = get_color(get_theme().good), scale_length(14)
        for heading in points.headings:
            tip = complex(*self.map_polar(heading, 1 - 0.6 * size / self.radius).toTuple())
            shapes.draw_arrowhead(painter, 2 * tip - self.center, tip, size, color)

    def _paint_cue(self, painter: QPainter) -> None:
        """Draw a filled handle with an arc for the remaining time, or a hollow one once it ends."""
        theme, document = get_theme(), self.document
        center, radius = self.map_polar(document.cue_angle), scale_length(CUE_RADIUS)
        is_on = document.remaining_cue_steps > 0
        shapes.draw_dot(painter, center, radius, theme.positive if is_on else theme.card)
        if is_on:
            arc_radius = radius + scale_length(3)
            rect = QRectF(center, center).adjusted(-arc_radius, -arc_radius, arc_radius, arc_radius)
            span = 360 * 16 * document.remaining_cue_steps // document.cue_step_count
            painter.setPen(get_pen(theme.positive, scale_length(2)))
            painter.drawArc(rect, 90 * 16, span)
        else:
            shapes.draw_ring(painter, center, radius, get_pen(theme.muted, 1.5, dashed=True))
        painter.setFont(get_font(11, bold=True))
        painter.setPen(theme.card if is_on else theme.muted)
        draw_centered_text(painter, center, "cue")
