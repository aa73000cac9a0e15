"""Draws the network of an exercise in black and white, for printing."""

import math
from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from core.lessons.exercises.sheet import DiagramLink, NetworkDiagram
from gui.teaching.export.exercises import pages
from gui.teaching.export.exercises.pages import Alignment, PageBlock, TextStyle

DIAGRAM_WIDTH = 250
_RING_HEIGHT, _LAYERS_HEIGHT = 204, 170
_RING_RADII = (78, 66)
_NAME_STYLE = TextStyle(11, alignment=Alignment.AlignCenter)
_CAPTION_STYLE = TextStyle(10, color=pages.MUTED_INK, alignment=Alignment.AlignHCenter)


def create_diagram_block(diagram: NetworkDiagram) -> PageBlock:
    height = _LAYERS_HEIGHT if diagram.input_count else _RING_HEIGHT
    caption = pages.create_text_block(diagram.caption, _CAPTION_STYLE, DIAGRAM_WIDTH)
    return pages.stack_blocks([PageBlock(height, partial(_paint_diagram, diagram)), caption], 2)


def _compute_node_positions(diagram: NetworkDiagram) -> list[tuple[QPointF, QPointF]]:
    """Return each node's centre, and the unit vector that points away from the other nodes."""
    count = len(diagram.nodes)
    if diagram.input_count:
        layers = (
            (diagram.input_count, 34, -1),
            (count - diagram.input_count, _LAYERS_HEIGHT - 34, 1),
        )
        return [
            (QPointF(DIAGRAM_WIDTH * (index + 0.5) / size, y), QPointF(0, direction))
            for size, y, direction in layers
            for index in range(size)
        ]
    angles = (math.tau * index / count for index in range(count))
    directions = [QPointF(math.sin(angle), -math.cos(angle)) for angle in angles]
    center, (x_radius, y_radius) = QPointF(DIAGRAM_WIDTH, _RING_HEIGHT) / 2, _RING_RADII
    return [(center + QPointF(x_radius * d.x(), y_radius * d.y()), d) for d in directions]


def _paint_diagram(diagram: NetworkDiagram, painter: QPainter) -> None:
    positions = _compute_node_positions(diagram)
    layer_size = max(diagram.input_count, len(positions) - diagram.input_count)
    radius = min(14.0, 0.4 * DIAGRAM_WIDTH / layer_size if diagram.input_count else 14.0)
    for link in diagram.links:
        _paint_link(painter, link, positions[link.pre][0], positions[link.post][0], radius)
    looped = {link.pre for link in diagram.links if link.pre == link.post}
    name_width = DIAGRAM_WIDTH / layer_size if diagram.input_count else 52
    metrics = QFontMetricsF(pages.get_print_font(_NAME_STYLE.size))
    for index, (node, (center, direction)) in enumerate(zip(diagram.nodes, positions, strict=True)):
        painter.setPen(QPen(QColor(pages.INK), 1.2))
        painter.setBrush(QColor("#333333" if node.is_on else "white"))
        painter.drawEllipse(center, radius, radius)
        value_style = TextStyle(
            11, True, "white" if node.is_on else pages.INK, Alignment.AlignCenter
        )
        pages.draw_text(painter, _create_centered_rect(center), node.value, value_style)
        name = metrics.elidedText(node.name, Qt.TextElideMode.ElideRight, name_width)
        distance = radius + 4 + 3 * (index in looped)
        offset = QPointF(
            direction.x() * (distance + metrics.horizontalAdvance(name) / 2),
            direction.y() * (distance + 7),
        )
        pages.draw_text(painter, _create_centered_rect(center + offset), name, _NAME_STYLE)


def _create_centered_rect(center: QPointF) -> QRectF:
    return QRectF(center - QPointF(150, 20), QSizeF(300, 40))


def _paint_link(
    painter: QPainter, link: DiagramLink, start: QPointF, end: QPointF, radius: float
) -> None:
    color = QColor("#777777")
    style = Qt.PenStyle.DashLine if link.is_negative else Qt.PenStyle.SolidLine
    painter.setPen(QPen(color, 0.9, style))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if link.pre == link.post:
        # Beside the node's name, which lies on the ray from the ring's centre.
        ray = QLineF(QPointF(DIAGRAM_WIDTH, _RING_HEIGHT) / 2, start)
        painter.drawEllipse(start + QLineF.fromPolar(radius + 2, ray.angle() - 62).p2(), 7, 7)
        return
    direction = (end - start) / QLineF(start, end).length()
    normal = QPointF(-direction.y(), direction.x())
    if not link.is_directed:
        painter.drawLine(start, end)
        return
    tip = end - direction * (radius + 1) + normal * 2  # offset, to separate the two directions
    painter.drawLine(start + normal * 2, tip)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    base = tip - direction * 7
    painter.drawPolygon(QPolygonF([tip, base + normal * 2.2, base - normal * 2.2]))
