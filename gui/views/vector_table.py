"""Table view of titled vectors, with numeric values in cells that are large enough."""

from collections.abc import Sequence
from typing import override

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from core.document.vector_rows import VectorRow
from core.errors import InputError
from core.numbers import format_number
from core.tables import Table, create_matrix_table
from gui.shell.view import PaintedView
from gui.widgets.factories import format_tooltip
from gui.widgets.painting.activity import create_activity_image, draw_activity
from gui.widgets.painting.shapes import CENTERED_FLAGS, get_contrast_color
from gui.widgets.text import Alignment, draw_elided_text
from gui.widgets.theme import get_font, get_pen, get_theme, get_tone_color, scale_length

MIN_VALUE_HEIGHT = 13  # unscaled pixels; a lower row displays no numbers


class VectorTableView(PaintedView):
    """Base class. A subclass calls `display_rows` from `refresh_content`."""

    rows: Sequence[VectorRow] = ()
    footer = ""  # drawn below the table, or centred as a placeholder if `rows` is empty

    def display_rows(
        self, rows: Sequence[VectorRow], column_labels: Sequence[str], footer: str
    ) -> None:
        self.rows, self.column_labels, self.footer = rows, column_labels, footer
        if rows:
            values = np.array([table_row.values for table_row in rows])
            self._image = create_activity_image(
                values, np.abs(np.nan_to_num(values)).max(initial=1)
            )
        self.setAccessibleDescription(footer)
        self.setToolTip(format_tooltip(footer))
        self.update()

    @override
    def create_table(self) -> Table:
        if not self.rows:
            raise InputError(self.footer or "The table is empty.")
        titles, values = [row.title.text for row in self.rows], [row.values for row in self.rows]
        table = create_matrix_table("", titles, self.column_labels, np.array(values))
        return table._replace(note=self.footer)

    @override
    def paint(self, painter: QPainter) -> None:
        self._zoom = min(
            max(min(self.width() / scale_length(480), self.height() / scale_length(260)), 1), 2.2
        )
        painter.setFont(get_font(11.5 * self._zoom))
        painter.setPen(get_theme().muted)
        flags, view_rect = Qt.TextFlag.TextWordWrap.value, QRectF(self.rect())
        if not self.rows:
            painter.drawText(view_rect, flags | CENTERED_FLAGS, self.footer)
            return
        footer_rect = painter.boundingRect(view_rect, flags, self.footer)
        table_rect = self._compute_table_rect(view_rect.height() - footer_rect.height() - 6)
        full_rect = self._compute_table_rect(view_rect.height())
        legible_height = scale_length(MIN_VALUE_HEIGHT) * len(self.rows)
        if not self.footer or table_rect.height() < legible_height <= full_rect.height():
            table_rect = full_rect  # The values take precedence over the footer.
        elif not table_rect.isEmpty():
            footer_rect.moveTop(table_rect.bottom() + 6)
            painter.drawText(footer_rect, flags, self.footer)
        if table_rect.isEmpty():  # The panel is too small.
            return
        self._paint_column_labels(painter, table_rect)
        draw_activity(painter, table_rect, self._image)
        height = table_rect.height() / len(self.rows)
        for row_index in range(0, len(self.rows), int(scale_length(12) / height) + 1):
            row_rect = QRectF(
                table_rect.left(), table_rect.top() + row_index * height, table_rect.width(), height
            )
            self._paint_title(painter, self.rows[row_index], row_rect)
            self._paint_values(painter, row_index, row_rect)

    def _compute_table_rect(self, bottom: float) -> QRectF:
        left, top = scale_length(96 * self._zoom), scale_length(17 * self._zoom)
        width = min(self.width() - left, scale_length(72 * self._zoom) * self._image.width())
        return QRectF(
            left, top, width, min(bottom - top, scale_length(38 * self._zoom) * len(self.rows))
        )

    def _paint_column_labels(self, painter: QPainter, table_rect: QRectF) -> None:
        width = table_rect.width() / len(self.column_labels)
        label_width = min(
            painter.fontMetrics().horizontalAdvance(self.column_labels[-1]) + 2, scale_length(44)
        )
        stride = int(label_width / width) + 1
        alignment = Alignment.AlignHCenter if stride == 1 else Alignment.AlignLeft
        for column_index in range(0, len(self.column_labels) - stride + 1, stride):
            text_rect = QRectF(
                table_rect.left() + column_index * width, 0, stride * width, table_rect.top()
            )
            draw_elided_text(painter, text_rect, self.column_labels[column_index], alignment)

    def _paint_title(self, painter: QPainter, table_row: VectorRow, row_rect: QRectF) -> None:
        line_height = scale_length(14 * self._zoom)
        has_note = bool(table_row.note) and row_rect.height() >= 1.85 * line_height
        text_rect = QRectF(
            0,
            row_rect.center().y() - line_height * (1 if has_note else 0.5),
            row_rect.left() - 5,
            line_height,
        )
        painter.setFont(get_font(11.5 * self._zoom, bold=bool(table_row.note)))
        painter.setPen(get_tone_color(table_row.title.tone))
        draw_elided_text(painter, text_rect, table_row.title.text)
        if has_note:
            painter.setFont(get_font(10.5 * self._zoom))
            painter.setPen(get_theme().muted)
            draw_elided_text(painter, text_rect.translated(0, line_height), table_row.note)
        if table_row.has_separator:
            painter.setPen(get_pen(get_theme().muted))
            painter.drawLine(QLineF(0, row_rect.top(), row_rect.right(), row_rect.top()))

    def _paint_values(self, painter: QPainter, row_index: int, row_rect: QRectF) -> None:
        width = row_rect.width() / self._image.width()
        if width < scale_length(30) or row_rect.height() < scale_length(MIN_VALUE_HEIGHT):
            return
        painter.setFont(get_font(min(12.5 * self._zoom, width / scale_length(100) * 31)))
        digit_count = 3 if width > scale_length(46) else 2
        for column_index, value in enumerate(self.rows[row_index].values.tolist()):
            if not np.isnan(value):
                cell_rect = QRectF(
                    row_rect.left() + column_index * width, row_rect.top(), width, row_rect.height()
                )
                painter.setPen(get_contrast_color(self._image.pixelColor(column_index, row_index)))
                draw_elided_text(
                    painter,
                    cell_rect,
                    format_number(round(value, 9 if digit_count > 2 else 2), digit_count),
                    Alignment.AlignHCenter,
                )
