"""Items of a plot, in data coordinates: curves, areas, tiles, markers, error bars and labels."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from core.arrays import Floats
from gui.widgets.painting.lines import draw_lines, draw_polyline_segments
from gui.widgets.painting.shapes import (
    CENTERED_FLAGS,
    NO_PEN,
    create_polygon,
)
from gui.widgets.theme import get_brush, get_color, get_font, get_pen, measure_text

type Coordinates = Floats | Sequence[float]


class PlotTransform(NamedTuple):
    """Maps data coordinates to pixels: value * `scale` + `origin`."""

    scale: tuple[float, float]
    origin: tuple[float, float]
    viewport: QRectF

    def map_point(self, x: float, y: float) -> QPointF:
        return QPointF(x * self.scale[0] + self.origin[0], y * self.scale[1] + self.origin[1])

    def map_points(self, x: Coordinates, y: Coordinates) -> Floats:
        points: Floats = (np.array([x, y]).T * self.scale) + self.origin
        return points


class PlotItem(Protocol):
    def paint(self, painter: QPainter, transform: PlotTransform) -> None: ...


class CurveItem(NamedTuple):
    x: Coordinates
    y: Coordinates
    color: str | QColor
    width: float = 2
    dashed: bool = False
    dash_pattern: Sequence[float] = ()  # in line widths; it continues across the vertices

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        points = transform.map_points(self.x, self.y)
        pen = get_pen(self.color, self.width, self.dashed)
        if self.dash_pattern:
            pen = QPen(pen)
            pen.setDashPattern(self.dash_pattern)
        painter.setPen(pen)
        if (self.width <= 1 and self.dashed) or self.dash_pattern:
            painter.drawPolyline(create_polygon(points))
        else:
            draw_polyline_segments(painter, points)


class GuideLinesItem(NamedTuple):
    """Thin lines that span the plot: vertical at `x`, horizontal at `y`."""

    color: str | QColor
    x: Sequence[float] = ()
    y: Sequence[float] = ()
    dashed: bool = False

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        (x_scale, y_scale), (left, top), viewport = transform
        width, height = viewport.width(), viewport.height()
        painter.setPen(get_pen(self.color, 1, self.dashed))
        for x in {(x * x_scale + left) // 1 + 0.5 for x in self.x}:  # snapped to pixel centres
            painter.drawLine(QLineF(x, height, x, 0))
        for y in {(y * y_scale + top) // 1 + 0.5 for y in self.y}:
            painter.drawLine(QLineF(0, y, width, y))


class AreaItem(NamedTuple):
    """The filled area between a curve and y = 0."""

    x: Floats
    y: Floats
    color: QColor

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        outline = transform.map_points(
            np.append(self.x, self.x[[-1, 0]]), np.append(self.y, [0, 0])
        )
        painter.setPen(NO_PEN)
        painter.setBrush(self.color)
        painter.drawPolygon(create_polygon(outline))


class BarsItem(NamedTuple):
    """Tinted bars from y = 0, each capped by a line so that a bar of height 0 is visible."""

    x: Floats
    y: Floats
    width: float
    color: str

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        top_lefts = transform.map_points(self.x - self.width / 2, self.y).tolist()
        bottom_rights = transform.map_points(self.x + self.width / 2, 0 * self.y).tolist()
        tint, cap_color = get_color(self.color, 0.3), get_color(self.color)
        for (left, top), (right, bottom) in zip(top_lefts, bottom_rights, strict=True):
            painter.fillRect(QRectF(left, top, right - left, bottom - top), tint)
            painter.fillRect(QRectF(left, top - 1, right - left, 2), cap_color)


class TilesItem(NamedTuple):
    """Rectangles of one `size`, centred on the points, each with its own colour."""

    x: Coordinates
    y: Coordinates
    size: tuple[float, float]
    colors: Sequence[str]

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        signed_size = np.multiply(self.size, transform.scale)
        width, height = np.abs(signed_size).tolist()
        gap = min(1, width / 4, height / 4)
        rect = QRectF(0, 0, width - gap, height - gap)
        for x, y, color in zip(self.x, self.y, self.colors, strict=True):
            rect.moveCenter(transform.map_point(x, y))
            painter.fillRect(rect, get_brush(color))


class ErrorBarsItem(NamedTuple):
    """A vertical line from y − error to y + error at each point."""

    x: Floats
    y: Floats
    errors: Floats
    color: str

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        ends = [transform.map_points(self.x, self.y + sign * self.errors) for sign in (-1, 1)]
        painter.setPen(get_pen(self.color, 1.5))
        draw_lines(painter, np.hstack(ends))


class ScatterItem(NamedTuple):
    x: Coordinates
    y: Coordinates
    color: str | QColor
    size: float = 7
    outline_color: str = ""
    symbol: str = "o"  # one of pyqtgraph's symbol names

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        painter.setPen(get_pen(self.outline_color, 1.5) if self.outline_color else NO_PEN)
        painter.setBrush(get_brush(self.color))
        for center in map(transform.map_point, self.x, self.y, strict=True):
            if self.symbol == "o":
                painter.drawEllipse(center, self.size / 2, self.size / 2)
            else:
                placement = QTransform(self.size, 0, 0, self.size, center.x(), center.y())
                painter.drawPath(placement.map(Symbols[self.symbol]))


class TextItem(NamedTuple):
    x: float
    y: float
    text: str
    color: str
    anchor: tuple[float, float] = (0.5, 1.0)  # relative point of the text box placed at (x, y)
    font_size: float = 11
    background: QColor | None = None

    def compute_rect(self, transform: PlotTransform) -> QRectF:
        width, height = (length + 8 for length in measure_text(self.text, self.font_size))
        position = transform.map_point(self.x, self.y)
        left, top = position.x() - self.anchor[0] * width, position.y() - self.anchor[1] * height
        return QRectF(left, top, width, height)

    def paint(self, painter: QPainter, transform: PlotTransform) -> None:
        rect = self.compute_rect(transform)
        if self.background:
            painter.fillRect(rect, self.background)
        painter.setFont(get_font(self.font_size))
        painter.setPen(self.color)
        flags = CENTERED_FLAGS | Qt.TextFlag.TextSingleLine.value
        painter.drawText(rect, flags, self.text)
