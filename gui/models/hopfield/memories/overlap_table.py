"""Heat-map table of the pairwise overlaps between memories."""

from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from core.arrays import Floats
from core.document.circuit import StyledText
from core.models.hopfield.document import HopfieldDocument
from gui.widgets.guard import guard_event_handlers
from gui.widgets.images import create_heatmap_image, draw_cells
from gui.widgets.theme import get_pen, get_theme, scale_length
from gui.widgets.thumbnails import (
    ALIGN_CENTER,
    ALIGN_RIGHT,
    draw_text_line,
    format_overlap,
)

MAX_LISTED_MEMORIES = 128
COLOR_SCALE_LIMIT = 1.6  # keeps the colour of overlap 1 light enough for legible text


def select_listed_memories(
    memory_count: int, memory_index: int, rival_index: int | None
) -> list[int]:
    """Return up to `MAX_LISTED_MEMORIES` indices: the two given ones, and the lowest others."""
    required_indices = {memory_index, memory_index if rival_index is None else rival_index}
    other_indices = [
        k for k in range(min(memory_count, MAX_LISTED_MEMORIES)) if k not in required_indices
    ]
    return sorted(
        [*required_indices, *other_indices[: MAX_LISTED_MEMORIES - len(required_indices)]]
    )


@guard_event_handlers
class OverlapTable(QWidget):
    memory_selected = Signal(str)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Overlaps between memories")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.names: list[str] = []
        self.overlaps: Floats = np.zeros((0, 0))
        self._hovered_cell: tuple[int, int] | None = None

    def display_overlaps(
        self,
        document: HopfieldDocument,
        listed_indices: list[int],
        overlaps: Floats,
        memory_index: int,
        rival_index: int | None,
    ) -> None:
        self.names, self.overlaps = [document.memory_names[k] for k in listed_indices], overlaps
        self._memory_row, self._rival_column = (
            None if k is None else listed_indices.index(k) for k in (memory_index, rival_index)
        )
        total_count, self._hovered_cell = len(document.patterns), None
        self._count_text = (
            f"{len(listed_indices)} OF {total_count:,} "
            if len(listed_indices) < total_count
            else ""
        )
        self.update()

    def get_cell_rect(self, row: int, column: int) -> QRectF:
        memory_count = len(self.names)
        left, top = scale_length(min(84, 16 + 8 * max(map(len, self.names)))), scale_length(40)
        width = min(scale_length(84), (self.width() - left - 2) / memory_count)
        height = min(scale_length(44), (self.height() - top - 2) / memory_count)
        return QRectF(left + column * width, top + row * height, width, height)

    @override
    def paintEvent(self, event: QEvent) -> None:
        if not self.names:
            return
        last_index = len(self.names) - 1
        with QPainter(self) as painter:
            heading_rect = QRectF(0, 0, self.width(), scale_length(16))
            draw_text_line(painter, heading_rect, self._format_heading(), font_size=11, bold=True)
            table_rect = self.get_cell_rect(0, 0).united(self.get_cell_rect(last_index, last_index))
            draw_cells(painter, table_rect, create_heatmap_image(self.overlaps, COLOR_SCALE_LIMIT))
            self._paint_names(painter)
            if self.get_cell_rect(0, 0).width() >= scale_length(38) and self.get_cell_rect(
                0, 0
            ).height() >= scale_length(13):
                for (row, column), overlap in np.ndenumerate(self.overlaps):
                    draw_text_line(
                        painter,
                        self.get_cell_rect(row, column),
                        StyledText(format_overlap(overlap)),
                        ALIGN_CENTER,
                        11,
                    )
            if self._memory_row is not None:
                painter.setPen(get_pen(get_theme().accent))
                painter.drawRect(
                    self.get_cell_rect(self._memory_row, 0).united(
                        self.get_cell_rect(self._memory_row, last_index)
                    )
                )
                if self._rival_column is not None:
                    painter.setPen(get_pen(get_theme().plain, 2))
                    painter.drawRect(self.get_cell_rect(self._memory_row, self._rival_column))

    def _format_heading(self) -> StyledText:
        if self._hovered_cell is None:
            return StyledText(f"OVERLAPS BETWEEN {self._count_text}MEMORIES", "muted")
        row, column = self._hovered_cell
        overlap = format_overlap(self.overlaps[row, column])
        return StyledText(f"{self.names[row]} with {self.names[column]}: {overlap}")

    def _paint_names(self, painter: QPainter) -> None:
        """Draw the row and column labels, skipping those that would overlap."""
        first_cell = self.get_cell_rect(0, 0)
        for k in range(
            0, len(self.names), int(scale_length(12) // max(first_cell.height(), 0.1)) + 1
        ):
            row_label_rect = QRectF(
                0,
                self.get_cell_rect(k, 0).center().y() - scale_length(9),
                first_cell.left() - scale_length(6),
                scale_length(18),
            )
            draw_text_line(
                painter, row_label_rect, StyledText(self.names[k], "muted"), ALIGN_RIGHT, 11
            )
        stride = (
            int(
                scale_length(min(24, 10 * max(map(len, self.names))))
                // max(first_cell.width(), 0.1)
            )
            + 1
        )
        for k in range(0, len(self.names), stride):
            column_label_rect = QRectF(0, 0, first_cell.width() * stride - 2, scale_length(18))
            column_label_rect.moveCenter(
                QPointF(self.get_cell_rect(0, k).center().x(), first_cell.top() - scale_length(10))
            )
            draw_text_line(
                painter, column_label_rect, StyledText(self.names[k], "muted"), ALIGN_CENTER, 11
            )

    def _find_cell_at(self, point: QPointF) -> tuple[int, int] | None:
        """Return the (row, column) at `point`. A row label maps to its diagonal cell."""
        if not self.names:
            return None
        first_cell, memory_count = self.get_cell_rect(0, 0), len(self.names)
        row = int((point.y() - first_cell.top()) // first_cell.height())
        column = int((point.x() - first_cell.left()) // first_cell.width())
        return (row, row if column < 0 else column) if 0 <= row < memory_count > column else None

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (hit := self._find_cell_at(event.position())) != self._hovered_cell:
            self._hovered_cell = hit
            self.update()

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self._hovered_cell = None
        self.update()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if hit := self._find_cell_at(event.position()):
            self.memory_selected.emit(self.names[hit[0]])
