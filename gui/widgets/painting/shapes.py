"""Drawing primitives of the graph: neurons, synapses, labels and backgrounds."""

from collections.abc import Iterable
from itertools import groupby, pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from core.arrays import Floats
from core.document.circuit import (
    CanvasRegion,
    Connector,
    LayerIllustration,
    NeuronLabel,
    StyledText,
)
from core.numbers import format_signed_number
from gui.widgets.painting.camera import PanZoomCamera
from gui.widgets.painting.geometry import (
    CaptionPlacement,
    EdgeGeometry,
    compute_font_size,
    create_centered_rect,
    measure_weight_label,
    shorten_note,
    truncate_name,
)
from gui.widgets.painting.lines import draw_lines
from gui.widgets.pixmap_cache import SpriteRenderer
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import (
    get_brush,
    get_color,
    get_font,
    get_icon_renderer,
    get_pen,
    get_sign_color,
    get_theme,
    get_tone_color,
    measure_text,
    mix_colors,
    scale_length,
)

CENTERED_FLAGS = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextDontClip.value
NO_PEN, NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush


def create_polygon(points: Floats) -> QPolygonF:
    """Copy `points` into a QPolygonF's buffer: creating each QPointF costs more than drawing it."""
    polygon = QPolygonF()
    if len(points):
        polygon.resize(len(points))
        buffer: Any = VoidPtr(polygon.data(), 16 * len(points), True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(buffer).reshape(-1, 2)[:] = points
    return polygon


def draw_ring(painter: QPainter, center: QPointF, radius: float, outline: QPen) -> None:
    painter.setPen(outline)
    painter.setBrush(NO_BRUSH)
    painter.drawEllipse(center, radius, radius)


def draw_dot(painter: QPainter, center: QPointF, radius: float, fill: str | QColor) -> None:
    painter.setPen(NO_PEN)
    painter.setBrush(get_brush(fill))
    painter.drawEllipse(center, radius, radius)


def get_neuron_color(activity: float) -> QColor:
    theme = get_theme()
    return mix_colors(
        theme.neuron_off,
        theme.neuron_on if activity >= 0 else theme.negative,
        min(abs(activity), 1),
    )


def get_contrast_color(fill: QColor) -> str:
    """Return the text colour, white or dark, that has the higher contrast ratio on `fill`."""
    luminance = 0.2126 * fill.redF() ** 2.2 + 0.7152 * fill.greenF() ** 2.2
    luminance += 0.0722 * fill.blueF() ** 2.2
    return "#ffffff" if luminance < 0.21 else "#1b1f30"


def draw_neuron(
    painter: QPainter, center: QPointF, radius: float, activity: float, tag: NeuronLabel | None
) -> None:
    fill = get_neuron_color(activity)
    # Two filled circles draw faster than one outlined circle.
    outline_half_width = 1 if radius > 16 else 0.5
    draw_dot(painter, center, radius + outline_half_width, get_theme().neuron_outline)
    draw_dot(painter, center, radius - outline_half_width, fill)
    if tag:
        draw_neuron_label(painter, center, radius, tag, get_contrast_color(fill))


def draw_neuron_label(
    painter: QPainter, center: QPointF, radius: float, tag: NeuronLabel, stroke_color: str
) -> None:
    if tag.icon:
        icon_rect = create_centered_rect(center, QSizeF(radius, radius) * 1.25)
        get_icon_renderer(tag.icon, stroke_color).render(painter, icon_rect)
        return
    font_size = min(
        max(0.56 * radius, scale_length(11)), 2.5 * radius / max(len(tag.value), 1), 1.5 * radius
    )
    if font_size >= 7:
        painter.setFont(get_font(font_size / get_theme().scale, bold=True))
        painter.setPen(stroke_color)
        draw_centered_text(painter, center, tag.value)


def _to_point(z: complex) -> QPointF:
    return QPointF(z.real, z.imag)


def _create_line_segments(points: list[complex]) -> list[QLineF]:
    """Return the segments of a short polyline whose points are complex numbers."""
    return [QLineF(start.real, start.imag, end.real, end.imag) for start, end in pairwise(points)]


def draw_arrowhead(
    painter: QPainter, tail: complex, tip: complex, size: float, fill: QColor
) -> complex:
    """Draw an arrowhead at `tip` and return the end point of the shaft."""
    direction = (tip - tail) / max(abs(tip - tail), 1e-9) * size
    painter.setPen(NO_PEN)
    painter.setBrush(get_brush(fill))
    painter.drawConvexPolygon(
        [_to_point(tip - direction * rotation) for rotation in (0, 1 + 0.45j, 1 - 0.45j)]
    )
    return tip - 0.8 * direction


def _get_synapse_color(weight: float, emphasis: float) -> QColor:
    return mix_colors(get_theme().card, get_sign_color(weight), emphasis * (1 if weight else 0.5))


def draw_contacts(
    painter: QPainter, edges: EdgeGeometry, radius: float, emphases: Iterable[float]
) -> None:
    """Draw each synapse as a dot whose radius increases with its strength."""
    styles = zip(np.sign(edges.synapses.weight).tolist(), emphases, strict=True)
    circles = np.column_stack([edges.points[:, 0], radius * (0.12 + 0.38 * edges.strength)])
    painter.setPen(NO_PEN)
    for style, group in groupby(sorted(zip(styles, circles.tolist(), strict=True)), itemgetter(0)):
        painter.setBrush(get_brush(_get_synapse_color(*style)))
        for _, (x, y, size) in group:
            painter.drawEllipse(QPointF(x, y), size, size)


def draw_synapse(
    painter: QPainter,
    edges: EdgeGeometry,
    edge_index: int,
    radius: float,
    directed: bool,
    emphasis: float,
) -> None:
    """Draw one synapse: its width increases with its strength, and a negative one is dashed."""
    weight, strength = edges.synapses.weight.item(edge_index), edges.strength.item(edge_index)
    stride = 1 if directed or edges.is_curved else 16  # a plain line needs only its endpoints
    points = list(starmap(complex, edges.points[edge_index, ::stride].tolist()))
    stroke_color = _get_synapse_color(weight, emphasis)
    width = 1.2 + min(0.24 * radius, 12) * strength * (1 if len(edges.points) <= 30 else 0.6)
    if directed:
        head_size, tip = 7 + 1.9 * width, points[-1]
        while len(points) > 1 and abs(points[-1] - tip) <= 0.8 * head_size:
            points.pop()
        points.append(draw_arrowhead(painter, points[-1], tip, head_size, stroke_color))
    painter.setPen(get_pen(stroke_color, width, dashed=weight < 0))
    if edges.is_curved:
        painter.drawPolyline(list(map(_to_point, points)))
    elif weight < 0:  # draw from both ends inwards, so that neither end is in a dash gap
        for end in (points[0], points[-1]):
            painter.drawLine(_to_point(end), _to_point((points[0] + points[-1]) / 2))
    else:
        painter.drawLine(_to_point(points[0]), _to_point(points[-1]))


def quantize_strengths(edges: EdgeGeometry) -> Floats:
    """Return each edge's signed intensity level, from -4 to 4."""
    levels: Floats = np.ceil(edges.strength * 4) * np.sign(edges.synapses.weight)
    return levels


def draw_hairlines(painter: QPainter, edges: EdgeGeometry, opacity: float) -> None:
    """Draw `edges` in batches, one device pixel wide, which is five times faster than wider."""
    pixel_ratio = painter.device().devicePixelRatioF()
    opacity = min(1.0, opacity * pixel_ratio)
    levels = quantize_strengths(edges)
    points = edges.points[:, :: 4 if edges.is_curved else 16]
    segments = np.concatenate([points[:, :-1], points[:, 1:]], axis=2)
    for level in sorted(set(levels.tolist()), key=abs):
        color = get_color(get_sign_color(level), opacity * (0.15 + 0.85 * abs(level) / 4))
        painter.setPen(get_pen(color, 1 / pixel_ratio, dashed=level < 0))
        draw_lines(painter, segments[levels == level])


def draw_weight_label(
    painter: QPainter,
    center: QPointF,
    weight: float,
    radius: float,
    is_highlighted: bool,
    is_pinned: bool,
) -> None:
    """Draw the label of `weight`. A dot on its corner marks a manually set weight."""
    text = format_signed_number(weight, 3)
    size = measure_weight_label(text, radius).toTuple()
    font = get_font(compute_font_size(radius), bold=True)
    style = text, get_sign_color(weight), font, is_highlighted, is_pinned
    sprites = SpriteRenderer(painter, _draw_weight_label_sprite, size[0] / 2 + 2)
    sprites.draw_sprite(center.x(), center.y(), size, *style)


def _draw_weight_label_sprite(
    painter: QPainter,
    center: QPointF,
    size: tuple[float, float],
    text: str,
    stroke_color: str,
    font: QFont,
    is_highlighted: bool,
    is_pinned: bool,
) -> None:
    rect = create_centered_rect(center, QSizeF(*size))
    painter.setPen(NO_PEN)
    for padding, fill in (
        (0.6, stroke_color),
        (-0.6, stroke_color if is_highlighted else get_theme().card),
    ):
        corner_radius = rect.height() / 2 + padding
        painter.setBrush(get_brush(fill))
        painter.drawRoundedRect(
            rect.adjusted(-padding, -padding, padding, padding), corner_radius, corner_radius
        )
    painter.setFont(font)
    painter.setPen(get_theme().card if is_highlighted else stroke_color)
    painter.drawText(rect, CENTERED_FLAGS, text)
    if is_pinned:
        draw_dot(painter, rect.topRight() + QPointF(-4, 3), 4, get_theme().accent)


def draw_caption(
    painter: QPainter, placement: CaptionPlacement, name: str, note: StyledText, radius: float
) -> None:
    font_size = compute_font_size(radius)
    flags = placement.alignment.value | Qt.TextFlag.TextDontClip.value
    painter.setPen(NO_PEN)
    painter.setBrush(get_color(get_theme().card, 0.92))
    painter.drawRoundedRect(placement.rect, 5, 5)
    painter.setFont(get_font(font_size + 1, bold=True))
    painter.setPen(get_theme().plain)
    painter.drawText(placement.rect, flags, truncate_name(name))
    if placement.detail_level:
        painter.setFont(get_font(font_size - 0.5))
        painter.setPen(get_tone_color(note.tone))
        text = note.text if placement.detail_level == 2 else shorten_note(note.text)
        painter.drawText(placement.rect, flags | Qt.AlignmentFlag.AlignBottom.value, text)


def compute_region_title_rect(camera: PanZoomCamera, region: CanvasRegion) -> QRectF:
    anchor = camera.map_point(region.left + region.width / 2, region.top)
    width = measure_text(region.title, 12, bold=True)[0] + scale_length(20)
    return QRectF(anchor.x() - width / 2, anchor.y() - scale_length(22), width, scale_length(20))


def draw_region(painter: QPainter, camera: PanZoomCamera, region: CanvasRegion) -> None:
    rect = camera.map_rect(region.left, region.top, region.width, region.height)
    painter.setPen(NO_PEN)
    painter.setBrush(get_brush(get_theme().well))
    painter.drawRoundedRect(rect, 12, 12)
    painter.setFont(get_font(12, bold=True))
    painter.setPen(get_theme().muted)
    painter.drawText(compute_region_title_rect(camera, region), CENTERED_FLAGS, region.title)


def draw_connector(painter: QPainter, camera: PanZoomCamera, connector: Connector) -> None:
    theme, (scale, left, top) = get_theme(), camera.transform
    points = [complex(left + x * scale, top + y * scale) for x, y in connector.points]
    stroke_color = (
        get_color(theme.accent)
        if connector.is_active
        else mix_colors(theme.card, theme.muted, 0.55)
    )
    painter.setPen(get_pen(stroke_color, 2 if connector.is_active and scale > 8 else 1))
    painter.drawLines(_create_line_segments(points))
    if connector.has_arrowhead:
        draw_arrowhead(painter, points[-2], points[-1], min(10, 3 + scale / 2), stroke_color)
    if connector.label:
        painter.setFont(get_font(12))
        painter.setPen(theme.accent if connector.is_active else theme.muted)
        direction, position = points[1] - points[0], _to_point((points[0] + points[1]) / 2)
        label_offset = measure_text(connector.label, 12)[0] / 2 + 8
        position += (
            QPointF(0, -scale_length(12))
            if abs(direction.real) >= abs(direction.imag)
            else QPointF(label_offset, 0)
        )
        painter.drawText(
            create_centered_rect(position, QSizeF(1, 1)), CENTERED_FLAGS, connector.label
        )


def draw_illustration(
    painter: QPainter,
    center: QPointF,
    illustration: LayerIllustration,
    is_caption_beside: bool = False,
) -> None:
    """Draw the icon at `center`, with its caption below it or to its right."""
    rect = create_centered_rect(center, QSizeF(scale_length(52), scale_length(52)))
    stroke_color = get_tone_color(illustration.caption.tone)
    if illustration.icon:
        painter.setOpacity(illustration.strength)
        get_icon_renderer(illustration.icon, stroke_color).render(painter, rect)
        painter.setOpacity(1)
    painter.setFont(get_font(12, bold=True))
    painter.setPen(stroke_color)
    caption_rect = QRectF(
        rect.center().x() - scale_length(50), rect.bottom() + 2, scale_length(100), scale_length(52)
    )
    flags = Qt.AlignmentFlag.AlignHCenter.value | Qt.TextFlag.TextWordWrap.value
    if is_caption_beside:
        caption_rect.moveTopLeft(rect.topRight())
        flags |= Qt.AlignmentFlag.AlignVCenter.value
    painter.drawText(caption_rect, flags, illustration.caption.text)
