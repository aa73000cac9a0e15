"""The drawings of the chessboard and the Sudoku."""

from typing import override

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.grids import Queens, Sudoku
from gui.models.puzzle.scene import BoardScene
from gui.widgets.painting import shapes
from gui.widgets.pixmap_cache import SpriteRenderer
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, mix_colors, scale_length

MAX_BLOCKER_LINES = 20  # more are illegible; the first empty row always has its lines
# The right half of each outline, from the top centre, in units of the radius.
_HALF_OUTLINES = {
    "queen": "0 -.58 .15 -.02 .36 -.46 .38 .06 .66 -.26 .42 .44 .48 .5 .48 .66",
    "rook": ".1 -.64 .1 -.46 .24 -.46 .24 -.64 .44 -.64 .44 -.3 .28 -.18 .32 .4 .5 .48 .5 .66",
}
_CROWN_TIPS = ((0, -0.62), (0.37, -0.5), (-0.37, -0.5), (0.68, -0.3), (-0.68, -0.3))


def _draw_piece(painter: QPainter, center: QPointF, radius: float, piece: str) -> None:
    half = np.array(_HALF_OUTLINES[piece].split(), float).reshape(-1, 2)
    outline = np.vstack([half, half[::-1] * (-1, 1)]) * radius + center.toTuple()
    color = get_theme().neuron_on
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(get_color(color))
    painter.drawPolygon(shapes.create_polygon(outline))
    for x, y in _CROWN_TIPS if piece == "queen" else ():
        shapes.draw_dot(painter, center + QPointF(x, y) * radius, 0.1 * radius, color)


class GridScene[P: Queens | Sudoku](BoardScene[P]):
    def __init__(self, document: PuzzleDocument, puzzle: P, rect: QRectF) -> None:
        super().__init__(document, puzzle, rect, puzzle.side**2)
        self.side: int = puzzle.side
        self.cell_size = rect.width() / self.side
        self.radius = 0.42 * self.cell_size

    def get_cell_rect(self, site: int) -> QRectF:
        row, column = divmod(site, self.side)
        corner = self.rect.topLeft() + QPointF(column, row) * self.cell_size
        return QRectF(corner.x(), corner.y(), self.cell_size, self.cell_size)

    @override
    def find_site(self, position: QPointF) -> int | None:
        x, y = self.map_to_board(position)
        if not (0 <= x < 1 and 0 <= y < 1):
            return None
        return int(y * self.side) * self.side + int(x * self.side)

    @override
    def highlight_site(self, painter: QPainter, site: int, color: QColor) -> None:
        painter.fillRect(self.get_cell_rect(site).toRect(), color)  # whole pixels are faster

    @override
    def paint_cursor(self, painter: QPainter, site: int) -> None:
        painter.setPen(get_pen(get_theme().accent, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.get_cell_rect(site).adjusted(1, 1, -1, -1))

    def paint_unfilled(self, painter: QPainter, rect: QRectF) -> None:
        painter.setPen(get_pen(get_theme().warn, 1.5, dashed=True))
        painter.setBrush(get_color("#ffb000", 0.28))
        painter.drawRect(rect.adjusted(1, 1, -1, -1))


class QueensScene(GridScene[Queens]):
    hint = "Click a square to place a piece · point at one to see its synapses"
    unfilled_legend = "Amber rows are empty; dashed lines lead to their attackers"

    def __init__(self, document: PuzzleDocument, puzzle: Queens, rect: QRectF) -> None:
        label_size = scale_length(18)
        super().__init__(document, puzzle, rect - QMarginsF(label_size, 0, 0, label_size))
        self.max_explained_groups = max(1, MAX_BLOCKER_LINES // puzzle.side)

    @override
    def paint_background(self, painter: QPainter) -> None:
        theme, rect, side = get_theme(), self.rect, self.side
        painter.fillRect(rect.toRect(), mix_colors(theme.card, theme.accent, 0.04))
        dark_color = mix_colors(theme.card, theme.accent, 0.17)
        for site in range(side * side):
            if (site // side + site % side + side) % 2:
                self.highlight_site(painter, site, dark_color)
        painter.setPen(get_pen(theme.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(rect)
        for row in self.unfilled_groups.tolist():
            first_cell = self.get_cell_rect(row * side)
            self.paint_unfilled(painter, first_cell | self.get_cell_rect((row + 1) * side - 1))
        painter.setFont(get_font(11))
        painter.setPen(theme.muted)
        for index in range(0, side, int(scale_length(16) / self.cell_size) + 1):
            offset, gap = (index + 0.5) * self.cell_size, scale_length(10)
            column_name = self.puzzle.get_column_name(index)
            draw_centered_text(painter, rect.bottomLeft() + QPointF(offset, gap), column_name)
            draw_centered_text(painter, rect.bottomLeft() - QPointF(gap, offset), str(index + 1))

    @override
    def paint_sites(self, painter: QPainter) -> None:
        sprites = SpriteRenderer(painter, _draw_piece, self.radius)
        for x, y in self.centers[self.site_states[:, 0]].round().tolist():
            sprites.draw_sprite(x, y, self.radius, self.puzzle.piece)


def _draw_digit(
    painter: QPainter, center: QPointF, digit: int, size: float, color: str, is_bold: bool
) -> None:
    painter.setFont(get_font(size / get_theme().scale, is_bold))
    painter.setPen(color)
    draw_centered_text(painter, center, str(digit))


class SudokuScene(GridScene[Sudoku]):
    hint = "Click a square and type a digit, or 0 to empty it · paste a whole Sudoku"
    unfilled_legend = "Amber squares are empty; rings mark what blocks the first"
    max_explained_groups = 1

    def _get_digit_center(self, neuron: int) -> QPointF:
        """Return where a digit is drawn if it has to share its square."""
        site, digit = divmod(neuron, self.side)
        row, column = divmod(digit, self.puzzle.box_side)
        offset = QPointF(column + 0.5, row + 0.5) * (self.cell_size / self.puzzle.box_side)
        return self.get_cell_rect(site).topLeft() + offset

    @override
    def find_neuron(self, site: int, position: QPointF | None = None) -> int:
        if position is None or self.site_states[site].sum() == 1:
            return super().find_neuron(site)
        return min(
            range(site * self.side, (site + 1) * self.side),
            key=lambda neuron: (self._get_digit_center(neuron) - position).manhattanLength(),
        )

    @override
    def paint_background(self, painter: QPainter) -> None:
        theme, rect = get_theme(), self.rect
        for site, digit in enumerate(self.puzzle.givens):
            if digit != "0":
                self.highlight_site(painter, site, get_color(theme.well))
        lines = []
        for index in range(self.side + 1):
            x, y = rect.left() + index * self.cell_size, rect.top() + index * self.cell_size
            lines.append(
                [QLineF(x, rect.top(), x, rect.bottom()), QLineF(rect.left(), y, rect.right(), y)]
            )
        for step, pen in (
            (1, get_pen(theme.border)),
            (self.puzzle.box_side, get_pen(theme.muted, 1.6)),
        ):
            painter.setPen(pen)
            painter.drawLines([line for pair in lines[::step] for line in pair])
        for site in self.unfilled_groups.tolist():
            self.paint_unfilled(painter, self.get_cell_rect(site))

    @override
    def paint_sites(self, painter: QPainter) -> None:
        theme, givens = get_theme(), self.puzzle.givens
        sprites = SpriteRenderer(painter, _draw_digit, self.cell_size / 2)
        digit_counts = self.site_states.sum(axis=1).tolist()
        for site, digit in np.argwhere(self.site_states).tolist():
            is_given, size = givens[site] != "0", 0.56 * self.cell_size
            center = self.get_center(site)
            if digit_counts[site] > 1:
                center = self._get_digit_center(site * self.side + digit)
                size = 0.9 * self.cell_size / self.puzzle.box_side
            color = theme.plain if is_given else theme.accent
            sprites.draw_sprite(center.x(), center.y(), digit + 1, size, color, is_given)

    def paint_candidate(self, painter: QPainter, neuron: int) -> None:
        """Show the digit of an inactive neuron that is pointed at."""
        if self.document.state[neuron] < 0:
            size = 0.9 * self.cell_size / self.puzzle.box_side
            digit, center = neuron % self.side + 1, self._get_digit_center(neuron)
            _draw_digit(painter, center, digit, size, get_theme().muted, True)
