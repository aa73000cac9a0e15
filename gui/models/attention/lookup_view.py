"""One update, laid out as a transformer's attention: query, keys, scores, weights and values."""

from typing import override

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from core.arrays import Floats
from core.models.attention import descriptions
from core.models.attention.document import AttentionDocument
from core.numbers import format_number, format_vector
from core.tables import Table
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    draw_rounded_rect,
    draw_text,
    select_fitting_text,
)
from gui.widgets.images import create_color_image
from gui.widgets.theme import get_background_tint, get_color, get_pen, get_theme, scale_length
from gui.widgets.thumbnails import draw_fitted_image

COLUMN_EDGES = (0, 0.18, 0.44, 0.58, 0.74, 1)  # as fractions of the width
NAME, KEY, SCORE, WEIGHT, VALUE = range(5)
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT, LINE_HEIGHT, MAX_ROW_COUNT = 30, 64, 22, 6


class LookupView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document = session.get_document(AttentionDocument)
        self._is_hidden = False
        self._font_size = 13.0

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.session.is_answer_hidden

    @override
    def refresh_content(self) -> None:
        self.document = self.session.get_document(AttentionDocument)
        self._is_hidden = self.session.is_answer_hidden
        self.update()

    @override
    def create_table(self) -> Table:
        return descriptions.build_attention_table(self.session.get_document(AttentionDocument))

    @override
    def paint(self, painter: QPainter) -> None:
        document, line_height = self.document, scale_length(LINE_HEIGHT)
        if not document.memory_count:
            return
        rows_height = self.height() - 2 * line_height
        max_count = min(max(1, rows_height // scale_length(MIN_ROW_HEIGHT) - 2), MAX_ROW_COUNT)
        indices = sorted(document.find_strongest_memories(max_count))
        if self._is_hidden:
            indices = list(range(len(indices)))
        row_height = min(rows_height / (len(indices) + 2), scale_length(MAX_ROW_HEIGHT))
        self._font_size = min(max(self.width() / scale_length(40), 11), 18)
        row = QRectF(
            0, (rows_height - row_height * (len(indices) + 2)) / 3, self.width(), row_height
        )
        draw_rounded_rect(painter, row, get_background_tint(get_theme().accent), 8)
        self._draw_cell_text(painter, _get_cell(row, NAME), "query q", "q", is_bold=True)
        query_cell = _get_cell(row, KEY)
        if not document.has_pictures:
            query_cell = query_cell.united(_get_cell(row, SCORE))
        self._draw_vector(painter, query_cell, document.levels)
        self._draw_headings(painter, QRectF(0, row.bottom(), row.width(), line_height))
        row.translate(0, row_height + line_height)
        for index in indices:
            self._draw_memory(painter, row, index)
            row.translate(0, row_height)
        self._draw_output(painter, row)
        footer = "The output is the next query. Each memory is both a key and a value."
        alternatives = [footer, footer.partition(" Each")[0]]
        if len(indices) < document.memory_count:
            footer = (
                f"{len(indices)} of {document.memory_count:,} memories are listed; all are summed."
            )
            alternatives = [footer]
        footer_rect = QRectF(0, row.bottom(), row.width(), line_height)
        draw_text(
            painter, footer_rect, select_fitting_text(row.width(), *alternatives), ALIGN_CENTER
        )

    def _draw_headings(self, painter: QPainter, row: QRectF) -> None:
        formula = descriptions.SCORE_FORMULAS[self.document.similarity]
        headings = ("key k",), (f"score {formula}", "score"), ("weight p", "p"), ("value v",)
        for column, alternatives in enumerate(headings, KEY):
            cell = _get_cell(row, column)
            draw_text(painter, cell, select_fitting_text(cell.width(), *alternatives), ALIGN_CENTER)

    def _draw_memory(self, painter: QPainter, row: QRectF, index: int) -> None:
        document, theme = self.document, get_theme()
        painter.setPen(get_pen(theme.border))
        painter.drawLine(QLineF(row.topLeft(), row.topRight()))
        self._draw_cell_text(painter, _get_cell(row, NAME), document.labels[index])
        for column in (KEY, VALUE):
            self._draw_vector(painter, _get_cell(row, column), document.get_memory_levels(index))
        score, weight = float(document.scores[index]), float(document.weights[index])
        score_text, weight_text = (format_number(round(value, 3), 3) for value in (score, weight))
        cell = _get_cell(row, WEIGHT)
        if self._is_hidden:
            score_text = weight_text = "?"
        else:
            bar = cell.adjusted(0, 0.2 * row.height(), 0, -0.2 * row.height())
            draw_rounded_rect(painter, bar, theme.well, 4)
            bar.setWidth(abs(weight) * bar.width())
            draw_rounded_rect(painter, bar, get_color(theme.accent, 0.4), 4)
        self._draw_cell_text(painter, _get_cell(row, SCORE), score_text)
        self._draw_cell_text(painter, cell, weight_text, is_bold=True)

    def _draw_output(self, painter: QPainter, row: QRectF) -> None:
        draw_rounded_rect(painter, row, get_background_tint(get_theme().good), 8)
        label_rect, cell = _get_cell(row, KEY), _get_cell(row, VALUE)
        if not self.document.has_pictures:
            cell = cell.united(_get_cell(row, WEIGHT))
        self._draw_cell_text(painter, label_rect, "output Σ p·v", "Σ p·v", is_bold=True)
        if self._is_hidden:
            self._draw_cell_text(painter, cell, "?")
        else:
            self._draw_vector(painter, cell, self.document.output_levels)

    def _draw_vector(self, painter: QPainter, cell: QRectF, levels: Floats) -> None:
        if self.document.has_pictures:
            image = create_color_image(self.document.to_picture(levels))
            draw_fitted_image(painter, cell.adjusted(0, 2, 0, -2), image)
        else:
            texts = (
                format_vector(levels.tolist(), count, 3, digits=3) for count in (6, 4, 3, 2, 1)
            )
            self._draw_cell_text(painter, cell, *texts)

    def _draw_cell_text(
        self, painter: QPainter, cell: QRectF, *alternatives: str, is_bold: bool = False
    ) -> None:
        """Draw the first alternative, in a smaller font if need be; else the first that fits."""
        size = self._font_size
        if select_fitting_text(cell.width(), alternatives[0], "", size=size, bold=is_bold) == "":
            size = max(10, 0.8 * size)
        text = select_fitting_text(cell.width(), *alternatives, size=size, bold=is_bold)
        draw_text(painter, cell, text, ALIGN_CENTER, get_theme().plain, size, is_bold)


def _get_cell(row: QRectF, column: int) -> QRectF:
    left, right = (row.width() * edge for edge in COLUMN_EDGES[column : column + 2])
    return QRectF(left, row.top(), right - left, row.height())
