"""Draws many straight lines at once."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from shiboken6 import wrapInstance

from core.arrays import Floats
from gui.widgets.pixmap_cache import is_raster_painter
from gui.widgets.theme import get_brush

_MAX_PARALLEL_STROKES = 3


def draw_lines(painter: QPainter, endpoints: Floats) -> None:
    """Draw a line per row (x1, y1, x2, y2), with the current pen.

    Qt strokes a line five times faster if it is one device pixel wide. On a high-density screen, a
    solid pen of width 1 is therefore replaced by parallel strokes of that width.
    """
    pen, pixel_ratio = painter.pen(), painter.deviceTransform().m11()
    is_splittable = pen.widthF() == 1 < pixel_ratio <= _MAX_PARALLEL_STROKES
    if not (is_splittable and pen.style() == Qt.PenStyle.SolidLine and is_raster_painter(painter)):
        _draw_line_buffer(painter, endpoints)
        return
    painter.save()
    pen.setWidthF(1 / pixel_ratio)
    painter.setPen(pen)
    points = np.ascontiguousarray(endpoints, float).reshape(-1, 4).view(complex)
    directions = points[:, 1:] - points[:, :1]
    normals = 1j * np.sign(directions)
    max_offset = (1 - 1 / pixel_ratio) / 2
    for offset in np.linspace(-max_offset, max_offset, math.ceil(pixel_ratio)):
        _draw_line_buffer(painter, (points + offset * normals).view(float))
    painter.restore()


def _draw_line_buffer(painter: QPainter, endpoints: Floats) -> None:
    """A row has the memory layout of a QLineF, and creating each costs more than drawing it."""
    if endpoints.size:
        buffer = np.ascontiguousarray(endpoints, float)
        first_line: Any = wrapInstance(buffer.ctypes.data, QLineF)
        painter.drawLines(first_line, buffer.size // 4)


def draw_polyline_segments(painter: QPainter, points: Floats) -> None:
    """Draw each segment separately: Qt can take 200 ms to stroke a wide, jagged polyline."""
    draw_lines(painter, np.hstack([points[:-1], points[1:]]))


def draw_grid_lines(
    painter: QPainter,
    rect: QRectF,
    xs: Iterable[float],
    ys: Iterable[float],
    color: str | QColor,
    width: int = 1,
) -> None:
    """Draw lines across `rect`, snapped to pixels: vertical at `xs` and horizontal at `ys`."""
    brush, pixel_rect = get_brush(color), rect.toRect()
    left, top = pixel_rect.left(), pixel_rect.top()
    rect_width, rect_height = pixel_rect.width(), pixel_rect.height()
    for x in xs:
        painter.fillRect(round(x) - width // 2, top, width, rect_height, brush)
    for y in ys:
        painter.fillRect(left, round(y) - width // 2, rect_width, width, brush)
