"""Drawing primitives and colours shared by the attractor views."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Floats, Spins
from core.hopfield.verdict import Verdict
from core.models.hopfield.document import HopfieldDocument
from gui.widgets import text as text_lines
from gui.widgets.images import create_state_image, draw_cells
from gui.widgets.painting.geometry import create_centered_rect
from gui.widgets.painting.lines import draw_lines, draw_polyline_segments
from gui.widgets.painting.shapes import (
    NO_BRUSH,
    create_polygon,
    draw_dot,
)
from gui.widgets.pixmap_cache import SpriteRenderer
from gui.widgets.theme import (
    get_brush,
    get_color,
    get_font,
    get_pen,
    get_series_color,
    get_theme,
    measure_text,
    mix_colors,
    scale_length,
)

ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft
ALIGN_CENTER = Qt.AlignmentFlag.AlignHCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight
_ARROWHEAD_SHAPE = np.array([0, 1 + 0.45j, 1 - 0.45j])  # from the tip backwards
_MAX_SPRITE_NEURONS = 4096  # a sprite's cache key contains the state


def draw_text(
    painter: QPainter,
    rect: QRectF,
    text: str,
    alignment: Qt.AlignmentFlag = ALIGN_LEFT,
    stroke_color: str | QColor = "",
    size: float = 11,
    bold: bool = False,
) -> None:
    """Draw one line of `text`, elided if it does not fit in `rect`."""
    painter.setFont(get_font(size, bold))
    painter.setPen(get_pen(stroke_color or get_theme().muted))
    text_lines.draw_elided_text(painter, rect, text, alignment)


def measure_text_width(text: str, size: float = 11, bold: bool = False) -> float:
    return measure_text(text, size, bold)[0] + 2


def select_fitting_text(
    available_width: float, *alternatives: str, size: float = 11, bold: bool = False
) -> str:
    """Return the first of `alternatives` that fits in `available_width`, or else the last."""
    return next(
        (text for text in alternatives if measure_text_width(text, size, bold) <= available_width),
        alternatives[-1],
    )


def draw_rounded_rect(
    painter: QPainter,
    rect: QRectF,
    fill: str | QColor,
    radius: float,
    outline_color: str | QColor = "",
) -> None:
    painter.setPen(get_pen(outline_color) if outline_color else Qt.PenStyle.NoPen)
    painter.setBrush(get_brush(fill))
    painter.drawRoundedRect(rect, radius, radius)


def draw_polyline(
    painter: QPainter,
    points: Floats,
    stroke_color: str | QColor,
    width: float = 1,
    dashed: bool = False,
) -> None:
    painter.setPen(get_pen(stroke_color, width, dashed))
    painter.setBrush(NO_BRUSH)
    painter.drawPolyline(create_polygon(points))


def draw_segments(
    painter: QPainter, points: Floats, stroke_color: str | QColor, width: float
) -> None:
    painter.setPen(get_pen(stroke_color, width, rounded=True))
    draw_polyline_segments(painter, points)


def draw_arrows(
    painter: QPainter, paths: Floats, stroke_color: QColor, width: float, head_size: float
) -> None:
    """Draw arrows along `paths`, an array of shape (arrow count, point count, 2)."""
    points = np.array(paths, order="C").view(complex)[..., 0]
    tips = points[:, -1:].copy()
    bases = points[:, -2:-1]
    directions = tips - bases
    lengths = np.abs(directions).clip(1e-9)
    directions *= head_size / lengths
    heads = create_polygon((tips - directions * _ARROWHEAD_SHAPE).view(float).reshape(-1, 2))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(get_brush(stroke_color))
    for start in range(0, heads.size(), 3):
        painter.drawConvexPolygon(heads.mid(start, 3))
    points[:, -1:] = tips - 0.8 * directions
    painter.setPen(get_pen(stroke_color, width))
    starts, ends = points[:, :-1], points[:, 1:]
    draw_lines(painter, np.stack([starts, ends], -1).view(float))


def _get_badge_font_size(max_width: float) -> int:
    return 11 if max_width > scale_length(70) else 9


def measure_badge(text: str, max_width: float) -> QSizeF:
    size = _get_badge_font_size(max_width)
    width = measure_text_width(text, size, True) + scale_length(9)
    return QSizeF(min(max_width, width), scale_length(size + 5))


def draw_badge(
    painter: QPainter,
    center: QPointF,
    text: str,
    fill: str | QColor,
    max_width: float = 120,
    is_hollow: bool = False,
) -> QRectF:
    """Draw `text` on a rounded background, or in an outline, and return its rectangle."""
    size = _get_badge_font_size(max_width)
    rect = create_centered_rect(center, measure_badge(text, max_width))
    sprites = SpriteRenderer(painter, _draw_badge_sprite, max(rect.width(), rect.height()) / 2 + 1)
    style = text, size, QColor(fill).rgba(), is_hollow
    sprites.draw_sprite(center.x(), center.y(), (rect.width(), rect.height()), *style)
    return rect


def _draw_badge_sprite(
    painter: QPainter,
    center: QPointF,
    dimensions: tuple[float, float],
    text: str,
    font_size: float,
    fill_rgba: int,
    is_hollow: bool,
) -> None:
    rect, fill = create_centered_rect(center, QSizeF(*dimensions)), QColor.fromRgba(fill_rgba)
    card = QColor(get_theme().card)
    background, foreground = (card, fill) if is_hollow else (fill, card)
    draw_rounded_rect(painter, rect, background, scale_length(8), foreground)
    draw_text(painter, rect, text, ALIGN_CENTER, foreground, font_size, bold=True)


def draw_ball(painter: QPainter, center: QPointF, radius: float, fill: str | QColor) -> None:
    draw_dot(painter, center, radius + 1.5, "#ffffff")
    draw_dot(painter, center, radius, fill)
    draw_dot(painter, center - QPointF(radius, radius) / 3, radius / 3, get_color("#ffffff", 0.5))


def draw_tooltip(
    painter: QPainter, position: QPointF, bounds: QRectF, lines: Sequence[tuple[str, QColor]]
) -> None:
    """Draw `lines` in a box near `position`, clamped to `bounds`. The first line is bold."""
    width = max(measure_text_width(text, 11, bold=not k) for k, (text, _) in enumerate(lines)) + 16
    rect = QRectF(0, 0, min(width, bounds.width()), scale_length(16) * len(lines) + 10)
    top_if_below = position.y() + scale_length(18)
    top = (
        top_if_below
        if top_if_below + rect.height() < bounds.bottom()
        else position.y() - scale_length(18) - rect.height()
    )
    left = min(max(position.x() - rect.width() / 2, bounds.left()), bounds.right() - rect.width())
    rect.moveTo(left, max(top, bounds.top()))
    draw_rounded_rect(painter, rect, get_color(get_theme().card, 0.96), 6, get_theme().border)
    for k, (text, stroke_color) in enumerate(lines):
        line_rect = QRectF(
            left + 8, rect.top() + 5 + k * scale_length(16), rect.width() - 16, scale_length(16)
        )
        draw_text(painter, line_rect, text, ALIGN_LEFT, stroke_color, bold=not k)


class StateGlyph(NamedTuple):
    """The layout of a state's thumbnail: one dot per neuron, or an image if `is_picture`."""

    row_count: int
    column_count: int
    is_picture: bool
    cell_size: float = 10.0

    @classmethod
    def from_document(cls, document: HopfieldDocument) -> StateGlyph:
        if document.shape and document.size > 5:
            return cls(*document.shape, is_picture=True)
        neuron_count = document.size
        column_count = neuron_count if neuron_count <= 5 else math.ceil(math.sqrt(neuron_count))
        return cls(
            math.ceil(neuron_count / column_count), column_count, is_picture=neuron_count > 36
        )

    @property
    def two_row_variant(self) -> StateGlyph:
        """This glyph in two rows if it is one row of at least 4 columns; otherwise unchanged."""
        if self.row_count > 1 or self.column_count < 4:
            return self
        return self._replace(row_count=2, column_count=math.ceil(self.column_count / 2))

    @property
    def dimensions(self) -> tuple[float, float]:
        padding = 4 if self.is_picture else self.cell_size * 0.8
        return (
            self.column_count * self.cell_size + padding,
            self.row_count * self.cell_size + padding,
        )

    @property
    def size(self) -> QSizeF:
        return QSizeF(*self.dimensions)

    def fit_to_size(
        self, width: float, height: float, max_cell_size: float = math.inf
    ) -> StateGlyph:
        padding, padding_cells = (4, 0) if self.is_picture else (0, 0.8)
        cell_size = min(
            (width - padding) / (self.column_count + padding_cells),
            (height - padding) / (self.row_count + padding_cells),
        )
        return self._replace(cell_size=min(cell_size, max_cell_size))

    def draw_outline(
        self, painter: QPainter, center: QPointF, stroke_color: str | QColor, width: float
    ) -> None:
        painter.setPen(get_pen(stroke_color, width))
        painter.drawRoundedRect(
            create_centered_rect(center, self.size), self._corner_radius, self._corner_radius
        )

    @property
    def _corner_radius(self) -> float:
        return 3 if self.is_picture else (0.9 if self.row_count == 1 else 0.7) * self.cell_size

    def draw_state(
        self,
        painter: QPainter,
        center: QPointF,
        state: Spins,
        outline_color: str | QColor,
        width: float = 1,
    ) -> None:
        if state.size > _MAX_SPRITE_NEURONS:
            self.draw_state_uncached(painter, center, state, outline_color, width)
            return
        # Use a sprite: dragging a weight or rotating a landscape only moves the glyph.
        sprites = SpriteRenderer(painter, _draw_glyph_sprite, max(self.dimensions) / 2 + width)
        style = state.astype(np.int8).tobytes(), QColor(outline_color).rgba(), width
        sprites.draw_sprite(center.x(), center.y(), self, *style)

    def draw_state_uncached(
        self,
        painter: QPainter,
        center: QPointF,
        state: Spins,
        outline_color: str | QColor,
        width: float,
    ) -> None:
        theme = get_theme()
        painter.setBrush(get_brush(theme.card))
        self.draw_outline(painter, center, outline_color, width)
        content_rect = create_centered_rect(
            center, QSizeF(self.column_count, self.row_count) * self.cell_size
        )
        if self.is_picture:
            if padding_count := self.row_count * self.column_count - state.size:
                state = np.pad(state, (0, padding_count))
            stride = max(1, int(0.25 / self.cell_size))  # subsample cells far smaller than a pixel
            draw_cells(
                painter,
                content_rect,
                create_state_image(state.reshape(self.row_count, -1)[::stride, ::stride] > 0),
            )
            return
        painter.setPen(get_pen(theme.neuron_outline, min(1.0, self.cell_size / 11)))
        on_color = QColor(theme.neuron_on)
        off_color = QColor(theme.neuron_off)
        corner = content_rect.topLeft()
        radius = 0.39 * self.cell_size
        for k, spin in enumerate(state.tolist()):
            row, column = divmod(k, self.column_count)
            painter.setBrush(on_color if spin > 0 else off_color)
            position = corner + QPointF(column + 0.5, row + 0.5) * self.cell_size
            painter.drawEllipse(position, radius, radius)


def _draw_glyph_sprite(
    painter: QPainter,
    center: QPointF,
    glyph: StateGlyph,
    state: bytes,
    outline_color: int,
    width: float,
) -> None:
    glyph.draw_state_uncached(
        painter, center, np.frombuffer(state, np.int8), QColor.fromRgba(outline_color), width
    )


def get_memory_color(memory: int, sign: int) -> QColor:
    return mix_colors(get_series_color(memory), get_theme().plain, 0 if sign > 0 else 0.42)


def get_verdict_color(verdict: Verdict, color_index: int | None) -> QColor:
    """Return the memory's colour, the same in all views; without memories, use `color_index`."""
    theme = get_theme()
    if verdict.kind in ("memory", "inverse"):
        return get_memory_color(verdict.memories[0], verdict.signs[0])
    if verdict.kind in ("fixed point", "cycle") and color_index is not None:
        return QColor(get_series_color(color_index))
    return (
        QColor(theme.danger)
        if verdict.cycle_length
        else mix_colors(theme.muted, theme.card, 0.4 * (verdict.kind == "mixture"))
    )


def get_basin_colors(verdicts: Sequence[Verdict], has_memories: bool) -> list[QColor]:
    """Assign colours from both ends inwards, so they are stable when a middle basin appears."""
    last_index = len(verdicts) - 1
    return [
        get_verdict_color(verdict, None if has_memories else min(2 * k, 2 * (last_index - k) + 1))
        for k, verdict in enumerate(verdicts)
    ]
