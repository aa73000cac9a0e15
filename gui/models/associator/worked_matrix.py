"""Worked example of the weight matrix and both layers, with a symbol and a value per cell."""

from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from core.models.associator.document import AssociatorDocument
from core.models.associator.tables import WorkedCell, build_worked_matrix
from core.numbers import format_number
from core.tables import Table, create_matrix_table
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.widgets.factories import set_accessible_text
from gui.widgets.painting.shapes import CENTERED_FLAGS, NO_PEN, get_contrast_color, get_neuron_color
from gui.widgets.theme import get_font, get_pen, get_sign_color, get_theme, mix_colors, scale_length

LAYER_GAP = 0.16  # gap between the matrix and a layer, in cells


class WorkedMatrixView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(self, "Worked matrix", "Point at a cell to find its synapse")
        self.setMouseTracking(True)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.session.selection.synapse

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(AssociatorDocument)
        self.table = build_worked_matrix(document)
        self._is_learning = document.learning
        self._hovered_synapse = self.session.selection.synapse
        self.update()

    @override
    def create_table(self) -> Table:
        f, g, rows = self.table.f, self.table.g, self.table.rows
        values = [
            [*(cell.value for cell in row), output.value]
            for row, output in zip(rows, g, strict=True)
        ]
        matrix = np.array([[*(cell.value for cell in f), None], *values], float)
        names = ["f", *(cell.symbol for cell in g)], [*(cell.symbol for cell in f), "g"]
        return create_matrix_table(self.table.equation, *names, matrix)

    def get_cell_rect(self, row: float, column: float) -> QRectF:
        """The matrix starts at (0, 0). Layer f is above it; g is left if learning, else right."""
        column_count = len(self.table.f) + 1 + LAYER_GAP
        row_count = len(self.table.g) + 1 + LAYER_GAP
        height = min(
            self.height() / row_count,
            self.width() / column_count / 1.3,
            max(scale_length(48), self.width() / 9),
        )
        width = min(self.width() / column_count, 2.1 * height)
        left = (self.width() - column_count * width) / 2 + (
            1 + LAYER_GAP
        ) * width * self._is_learning
        top = (self.height() - row_count * height) / 2 + (1 + LAYER_GAP) * height
        return QRectF(left + column * width, top + row * height, width, height)

    @override
    def paint(self, painter: QPainter) -> None:
        table, theme = self.table, get_theme()
        output_column = -1 - LAYER_GAP if self._is_learning else len(table.f) + LAYER_GAP
        painter.setFont(get_font(self.get_cell_rect(0, 0).width() / (6.3 * theme.scale), bold=True))
        painter.setPen(theme.accent)
        painter.drawText(
            self.get_cell_rect(-1 - LAYER_GAP, output_column), CENTERED_FLAGS, table.equation
        )
        for j, cell in enumerate(table.f):
            _draw_cell(
                painter,
                self.get_cell_rect(-1 - LAYER_GAP, j),
                cell,
                _get_activity_color(cell, table.f),
            )
        for i, (output, cells) in enumerate(zip(table.g, table.rows, strict=True)):
            _draw_cell(
                painter,
                self.get_cell_rect(i, output_column),
                output,
                _get_activity_color(output, table.g),
            )
            for j, cell in enumerate(cells):
                styled_cell = cell._replace(
                    is_latest=cell.is_latest or self._hovered_synapse == (len(table.f) + i, j)
                )
                fill_color = (
                    mix_colors(theme.card, get_sign_color(cell.value), 0.2)
                    if cell.value
                    else QColor(theme.well)
                )
                _draw_cell(painter, self.get_cell_rect(i, j), styled_cell, fill_color)

    def _find_synapse_at(self, point: QPointF) -> tuple[int, int] | None:
        pre_count, post_count = len(self.table.f), len(self.table.g)
        cells = ((i, j) for i in range(post_count) for j in range(pre_count))
        return next(
            ((pre_count + i, j) for i, j in cells if self.get_cell_rect(i, j).contains(point)), None
        )

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.session.update_selection(synapse=self._find_synapse_at(event.position()))

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self.session.update_selection(synapse=None)


def _get_activity_color(cell: WorkedCell, layer: list[WorkedCell]) -> QColor:
    return get_neuron_color(
        (cell.value or 0) / max(1.0, *(abs(other.value or 0) for other in layer))
    )


def _draw_cell(painter: QPainter, rect: QRectF, cell: WorkedCell, fill_color: QColor) -> None:
    """Draw the symbol of `cell` above its value."""
    rect, stroke_color = rect.adjusted(1.5, 1.5, -1.5, -1.5), get_contrast_color(fill_color)
    painter.setPen(get_pen(get_theme().accent, 2.5) if cell.is_latest else NO_PEN)
    painter.setBrush(fill_color)
    painter.drawRoundedRect(rect, 5, 5)
    font_size, half_height = rect.height() / (2.8 * get_theme().scale), rect.height() / 2
    painter.setPen(
        stroke_color if cell.value is not None else mix_colors(fill_color, stroke_color, 0.6)
    )
    painter.setFont(get_font(font_size))
    painter.drawText(rect.adjusted(0, 1, 0, -half_height), CENTERED_FLAGS, cell.symbol)
    text = "?" if cell.value is None else format_number(cell.value, 3)
    painter.setFont(
        get_font(
            min(font_size, 1.5 * rect.width() / scale_length(len(text))), cell.value is not None
        )
    )
    painter.drawText(rect.adjusted(0, half_height, 0, 0), CENTERED_FLAGS, text)
