"""The base class of a board's drawing: hit tests, synapses, and the marks of a failed run.

A site is a square, node or city. Each site holds the same number of consecutive neurons.
"""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from core.arrays import Floats, Ints
from core.document.circuit import SynapseArrays
from core.models.puzzle.base import NO_INDICES, NO_PAIRS, ConstraintPuzzle, Point, Puzzle
from core.models.puzzle.document import PuzzleDocument
from gui.widgets.painting import shapes
from gui.widgets.theme import get_color, get_pen, get_sign_color, get_theme, scale_length

MAX_DRAWN_VIOLATIONS = 150


class BoardScene[P: Puzzle]:
    """One frame of a board, in the square `rect`."""

    hint: str  # how to edit the board
    unfilled_legend = ""
    max_explained_groups: int  # how many unfilled groups get lines to their blockers
    radius: float  # of the marks around a site, in pixels

    def __init__(self, document: PuzzleDocument, puzzle: P, rect: QRectF, site_count: int) -> None:
        self.document, self.puzzle, self.rect = document, puzzle, rect
        self.neurons_per_site = document.size // site_count
        self.site_states = document.state.reshape(site_count, -1) > 0
        origin = (rect.left(), rect.top())
        self.centers: Floats = puzzle.board_positions[:: self.neurons_per_site] * rect.width()
        self.centers += origin
        # During a run, the unfilled groups change in every frame, so they are not marked.
        self.unfilled_groups: Ints = (
            document.assessment.unfilled_groups if document.has_ended else NO_INDICES
        )

    # Geometry

    def get_center(self, site: int) -> QPointF:
        return QPointF(*self.centers[site].tolist())

    def map_to_board(self, position: QPointF) -> Point:
        offset = (position - self.rect.topLeft()) / self.rect.width()
        return offset.x(), offset.y()

    def find_site(self, position: QPointF) -> int | None:
        raise NotImplementedError

    def find_neuron(self, site: int, position: QPointF | None = None) -> int:
        """Return the neuron of `site` to show: an active one, or else the first."""
        return site * self.neurons_per_site + int(self.site_states[site].argmax())

    # Drawing

    @property
    def legend(self) -> str:
        """Explains the marks on the board; empty if there are none."""
        parts = ["Red lines join choices that break a rule"]
        parts *= bool(len(self.document.assessment.violations))
        if len(self.unfilled_groups):
            parts.append(self.unfilled_legend)
        if len(self.unfilled_groups) > self.max_explained_groups:
            parts.append("point at the others")
        return " · ".join(parts)

    def paint_background(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_sites(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_cursor(self, painter: QPainter, site: int) -> None:
        pen = get_pen(get_theme().accent, 2)
        shapes.draw_ring(painter, self.get_center(site), self.radius + 6, pen)

    def paint_synapses(self, painter: QPainter, neuron: int, synapses: SynapseArrays) -> None:
        """Draw an arc to each other site. Of several synapses to one site, show the weakest."""
        source = neuron // self.neurons_per_site
        order = np.argsort(-np.abs(synapses.weight), kind="stable")
        sites = (synapses.pre[order] // self.neurons_per_site).tolist()
        weights = dict(zip(sites, synapses.weight[order].tolist(), strict=True))
        weights.pop(source, None)
        max_magnitude = max(map(abs, weights.values()), default=1)
        for site, weight in weights.items():
            color = get_sign_color(weight)
            self.highlight_site(painter, site, get_color(color, 0.2))
            width = scale_length(10) * (0.05 + 0.15 * abs(weight) / max_magnitude)
            end = self._draw_arc(painter, source, site, get_pen(get_color(color, 0.6), width))
            shapes.draw_dot(painter, end, min(scale_length(3.5), self.radius / 6), color)
        pen = get_pen(get_theme().accent, 2.5)
        shapes.draw_ring(painter, self.get_center(source), self.radius + 1, pen)

    def highlight_site(self, painter: QPainter, site: int, color: QColor) -> None:
        shapes.draw_dot(painter, self.get_center(site), self.radius + scale_length(6), color)

    def paint_violations(self, painter: QPainter) -> None:
        pairs = self.document.assessment.violations[:MAX_DRAWN_VIOLATIONS]
        pen = get_pen(get_theme().danger, scale_length(2.4))
        self._draw_links(painter, pairs, pen)
        self._draw_rings(painter, pairs, pen)

    def _find_blockers(self, groups: Sequence[int]) -> Ints:
        puzzle, state = self.puzzle, self.document.state
        if not isinstance(puzzle, ConstraintPuzzle):
            return NO_PAIRS  # the cost of a detour keeps a city out of a tour, not a conflict
        return np.vstack([NO_PAIRS, *(puzzle.find_blockers(state, group) for group in groups)])

    @property
    def explained_groups(self) -> list[int]:
        """The unfilled groups whose blockers are drawn while nothing is pointed at."""
        groups: list[int] = self.unfilled_groups[: self.max_explained_groups].tolist()
        return groups

    def paint_blockers(self, painter: QPainter, pointed_neuron: int | None) -> None:
        """Ring the blockers. Lines lead to them, unless synapses of `pointed_neuron` do."""
        groups, puzzle = self.explained_groups, self.puzzle
        if pointed_neuron is not None and isinstance(puzzle, ConstraintPuzzle):
            group = pointed_neuron // puzzle.group_shape[1]
            groups = [group] if group in self.unfilled_groups else []
        pairs = self._find_blockers(groups)
        color, width = get_theme().warn, scale_length(10) * 0.15
        if pointed_neuron is None:
            self._draw_links(painter, pairs, get_pen(color, width, dashed=True))
        self._draw_rings(painter, pairs[:, 1], get_pen(color, width))

    def _draw_links(self, painter: QPainter, neuron_pairs: Ints, pen: QPen) -> None:
        for first, second in (neuron_pairs // self.neurons_per_site).tolist():
            if first != second:
                self._draw_arc(painter, first, second, pen)

    def _draw_rings(self, painter: QPainter, neurons: Ints, pen: QPen) -> None:
        for site in np.unique(neurons // self.neurons_per_site).tolist():
            shapes.draw_ring(painter, self.get_center(site), self.radius + 1, pen)

    def _draw_arc(self, painter: QPainter, source: int, target: int, pen: QPen) -> QPointF:
        """Join the rims of two sites, curved so that collinear arcs stay apart. Return the end."""
        start, end = (complex(*self.centers[site]) for site in (source, target))
        control = (start + end) / 2 + 0.12j * (end - start)
        if start != end:
            inset = min(self.radius + 1, 0.35 * abs(end - start)) / abs(control - start)
            start, end = start + (control - start) * inset, end + (control - end) * inset
        path = QPainterPath(QPointF(start.real, start.imag))
        path.quadTo(control.real, control.imag, end.real, end.imag)
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(path)
        return path.currentPosition()
