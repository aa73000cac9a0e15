"""The drawings of the puzzles whose sites can be dragged: graphs, the map and the tour."""

import math
from functools import cached_property
from typing import override

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPolygonF

from core.arrays import Ints
from core.limits import MAX_GRAPH_NODES
from core.models.puzzle import australia
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.graphs import COLOUR_NAMES, Colouring, MaxCut
from core.models.puzzle.tour import Tour
from gui.models.puzzle.scene import BoardScene
from gui.widgets.painting import shapes
from gui.widgets.painting.hit_tests import measure_segment_distances
from gui.widgets.painting.lines import draw_lines
from gui.widgets.text import Alignment, draw_centered_text, draw_elided_text
from gui.widgets.theme import (
    get_color,
    get_font,
    get_pen,
    get_series_color,
    get_theme,
    mix_colors,
    scale_length,
)

RIM_WIDTH = 10  # pixels around a node, from which a drag draws an edge
_CAPTION_OFFSETS = {"V": (-2.4, 1.2), "T": (2.8, 0), "NSW": (4.2, 0.4)}  # in radii, into the sea
_EDGE_HINT = "Drag from a rim to join nodes · double-click to add · right-click to remove"


class NodeScene[P: Colouring | MaxCut | Tour](BoardScene[P]):
    """Its sites are discs."""

    max_explained_groups = MAX_GRAPH_NODES.maximum

    def __init__(self, document: PuzzleDocument, puzzle: P, rect: QRectF) -> None:
        self.names = tuple(puzzle.city_names if isinstance(puzzle, Tour) else puzzle.graph.names)
        max_radius = 0.028 if isinstance(puzzle, Tour) else 0.045
        self.radius = max(7, rect.width() * min(max_radius, 1.1 / len(self.names)))
        margin = self.radius + 2
        inner_rect = rect - QMarginsF(margin, margin, margin, margin)
        super().__init__(document, puzzle, inner_rect, len(self.names))

    @property
    def edges(self) -> Ints:
        """The edges that can be removed."""
        puzzle = self.puzzle
        return np.empty((0, 2), np.int64) if isinstance(puzzle, Tour) else puzzle.graph.edge_array

    def measure_distance(self, site: int, position: QPointF) -> float:
        return math.dist(self.centers[site].tolist(), (position.x(), position.y()))

    @override
    def find_site(self, position: QPointF) -> int | None:
        site = int(np.linalg.norm(self.centers - position.toTuple(), axis=1).argmin())
        return site if self.measure_distance(site, position) <= self.radius + RIM_WIDTH else None

    def find_edge(self, position: QPointF) -> tuple[int, int] | None:
        if not len(self.edges):
            return None
        starts, ends = self.centers[self.edges.T]
        distances = measure_segment_distances(position, starts, ends)
        first, second = self.edges[distances.argmin()].tolist()
        return (first, second) if distances.min() <= 6 else None

    def draw_edges(self, painter: QPainter, edges: Ints, pen: QPen) -> None:
        if len(edges):
            painter.setPen(pen)
            draw_lines(painter, self.centers[edges].reshape(-1, 4))

    def draw_node(self, painter: QPainter, site: int, fills: list[QColor], caption: str) -> None:
        """Draw a disc with one sector for each of `fills`, its name, and `caption` below it."""
        theme, center, radius = get_theme(), self.get_center(site), self.radius
        rect = QRectF(center.x() - radius, center.y() - radius, 2 * radius, 2 * radius)
        fills = fills or [get_color(theme.card)]
        shapes.draw_dot(painter, center, radius, fills[0])
        span = 360 * 16 // len(fills)
        for index, fill in enumerate(fills[1:], 1):
            painter.setBrush(fill)
            painter.drawPie(rect, 90 * 16 + index * span, span)
        shapes.draw_ring(painter, center, radius, get_pen(theme.neuron_outline, 1.2))
        if site in self.unfilled_groups:
            shapes.draw_ring(painter, center, radius + 4, get_pen(theme.warn, 2.5, dashed=True))
        name = self.names[site]
        painter.setFont(get_font(radius * (1.05 if len(name) < 3 else 0.66) / theme.scale, True))
        painter.setPen(shapes.get_contrast_color(fills[0]))
        draw_elided_text(painter, rect, name, Alignment.AlignHCenter)
        if caption:
            painter.setFont(get_font(11, True))
            position = center + QPointF(0, radius + scale_length(9))
            text_rect = painter.boundingRect(
                QRectF(position, position), Alignment.AlignCenter.value, caption
            )
            painter.fillRect(text_rect.adjusted(-1, 2, 1, -1), get_color(theme.card, 0.8))
            painter.setPen(theme.muted)
            draw_centered_text(painter, position, caption)


class ColouringScene(NodeScene[Colouring]):
    hint = f"{_EDGE_HINT} · click to colour"
    unfilled_legend = "Dashed lines lead from what is uncoloured to the neighbours that block it"

    def list_colours(self, site: int) -> list[int]:
        return [colour for colour, is_on in enumerate(self.site_states[site].tolist()) if is_on]

    def describe_colours(self, site: int) -> str:
        colours = self.list_colours(site)
        if len(colours) > 1:
            return f"{len(colours)} colours"
        return COLOUR_NAMES[colours[0]] if colours else ""

    @override
    def paint_background(self, painter: QPainter) -> None:
        self.draw_edges(painter, self.edges, get_pen(get_color(get_theme().muted, 0.7), 1.5))

    @override
    def paint_sites(self, painter: QPainter) -> None:
        for site in range(len(self.names)):
            fills = [get_color(get_series_color(colour)) for colour in self.list_colours(site)]
            self.draw_node(painter, site, fills, self.describe_colours(site))


class MapScene(ColouringScene):
    hint = "Click a region to colour it · point at one to see its synapses"

    @cached_property
    def _polygons(self) -> list[QPolygonF]:
        origin = (self.rect.left(), self.rect.top())
        outlines = (np.array(outline) * self.rect.width() for outline in australia.OUTLINES)
        return [shapes.create_polygon(outline + origin) for outline in outlines]

    @override
    def find_site(self, position: QPointF) -> int | None:
        for site, polygon in enumerate(self._polygons):
            if polygon.containsPoint(position, Qt.FillRule.OddEvenFill):
                return site
        return super().find_site(position)

    @override
    def paint_background(self, painter: QPainter) -> None:
        theme = get_theme()
        for site, polygon in enumerate(self._polygons):
            colours = self.list_colours(site)
            color = get_series_color(colours[0]) if len(colours) == 1 else theme.muted
            painter.setPen(get_pen(theme.muted, 1.2, rounded=True))
            painter.setBrush(mix_colors(theme.card, color, 0.45) if colours else QColor(theme.well))
            painter.drawPolygon(polygon)
            if site in self.unfilled_groups:
                painter.setBrush(QBrush(get_color(theme.warn, 0.5), Qt.BrushStyle.BDiagPattern))
                painter.drawPolygon(polygon)

    @override
    def paint_sites(self, painter: QPainter) -> None:
        theme = get_theme()
        font_size = 0.8 * self.radius / theme.scale
        painter.setPen(theme.plain)
        for site, name in enumerate(self.names):
            center = self.get_center(site)
            painter.setFont(get_font(font_size, True))
            draw_centered_text(painter, center, name)
            offset = QPointF(*_CAPTION_OFFSETS.get(name, (0, 1.3))) * self.radius
            painter.setFont(get_font(max(10, 0.7 * font_size)))
            draw_centered_text(painter, center + offset, self.describe_colours(site))


class MaxCutScene(NodeScene[MaxCut]):
    hint = f"{_EDGE_HINT} · click to flip"

    @property
    @override
    def legend(self) -> str:
        return "Solid edges are cut; dashed ones are not"

    @override
    def paint_background(self, painter: QPainter) -> None:
        theme, cut_mask = get_theme(), self.puzzle.find_cut_edges(self.document.state)
        self.draw_edges(painter, self.edges[cut_mask], get_pen(theme.good, 2))
        self.draw_edges(painter, self.edges[~cut_mask], get_pen(theme.danger, 2, dashed=True))

    @override
    def paint_sites(self, painter: QPainter) -> None:
        for site, is_on in enumerate(self.site_states[:, 0].tolist()):
            self.draw_node(painter, site, [shapes.get_neuron_color(is_on)], "+" if is_on else "−")


class TourScene(NodeScene[Tour]):
    hint = "Drag a city · double-click to add one · right-click to remove one"
    unfilled_legend = "A dashed ring marks a city that was left out: try a larger penalty"

    @override
    def paint_background(self, painter: QPainter) -> None:
        theme, margin = get_theme(), self.radius + 2
        area = self.rect + QMarginsF(margin, margin, margin, margin)
        painter.fillRect(area.toRect(), get_color(theme.well))
        assessment = self.document.assessment
        color = theme.good if assessment.is_optimal else theme.accent
        pen = get_pen(color, scale_length(3 if assessment.is_valid else 1.5))
        self.draw_edges(painter, self.puzzle.find_legs(self.document.state), pen)

    @override
    def paint_sites(self, painter: QPainter) -> None:
        for site, row in enumerate(self.site_states):
            stops = [str(stop + 1) for stop in np.flatnonzero(row).tolist()]
            caption = f"{len(stops)} stops" if len(stops) > 3 else ", ".join(stops)
            self.draw_node(painter, site, [shapes.get_neuron_color(bool(stops))], caption)
