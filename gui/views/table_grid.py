"""A read-only table of any length, with one current row."""

import math
from collections.abc import Callable, Sequence
from typing import override

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from core.document.document import is_shallow_equal
from core.tables import Row, format_compact_cell
from gui.shell.session import Session
from gui.views.paged_widget import SCROLL_BAR_WIDTH, PagedWidget
from gui.widgets.guard import guard_event_handlers
from gui.widgets.text import Alignment, draw_elided_text
from gui.widgets.theme import (
    get_background_tint,
    get_font,
    get_theme,
    measure_text,
    scale_length,
)

MAX_DISPLAYED_VECTOR_LENGTH = 32
_MAX_COLUMN_WIDTH, _MIN_COLUMN_GAP, _MAX_COLUMN_GAP = 900, 6, 44
_FONT_SIZE_REDUCTIONS = (0, 1, 2)  # tried in this order, to avoid a horizontal scroll bar


@guard_event_handlers
class TableGrid(PagedWidget[Row]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.header: Sequence[str] = ()
        self.texts: list[list[str]] = []  # of `items`
        self.is_row_emphasized: Callable[[Row], bool] = lambda row: False
        self.dims_later_rows = False  # whether the rows after the current one are muted
        self._signed_columns: frozenset[int] = frozenset()
        self._widths: list[float] = []
        self._widths_by_size: dict[float, list[float]] = {}  # they only grow, so no column jitters
        self._text_size = self._font_size
        self._is_numeric: list[bool] = []
        self._layout_key: object = None
        self.horizontal_bar = QScrollBar(Qt.Orientation.Horizontal, self)
        self.horizontal_bar.setSingleStep(20)
        self.horizontal_bar.setAccessibleName("Scroll the columns")
        self.horizontal_bar.valueChanged.connect(lambda _: self.update())
        self.horizontal_bar.hide()

    def set_columns(self, header: Sequence[str], signed_columns: frozenset[int]) -> None:
        self.header, self._signed_columns = header, signed_columns

    @property
    def _font_size(self) -> float:
        return 15 if self.width() > scale_length(700) else 12

    @property
    def row_height(self) -> int:
        return scale_length(self._font_size * 1.5)

    @property
    def hidden_size(self) -> QSize:
        """How much larger the widget must be to show everything."""
        height = min(self.scroll_bar.maximum(), 10_000) * self.row_height
        return QSize(self.horizontal_bar.maximum(), height)

    @override
    def compute_page_shape(self, item_count: int) -> tuple[int, int]:
        return max(1, (self.height() - SCROLL_BAR_WIDTH) // self.row_height - 1), 1

    @override
    def find_item_at(self, position: QPointF) -> int:
        return int(position.y() // self.row_height) - 1

    @override
    def prepare_page(self) -> None:
        size = self._font_size
        layout_key = (self.source and self.source.key, tuple(self.header), scale_length(size))
        if not is_shallow_equal(layout_key, self._layout_key):
            self._layout_key, self._is_numeric = layout_key, [False] * len(self.header)
            self._widths_by_size.clear()
        self.texts = [self._format_row(row) for row in self.items]
        for column, cells in enumerate(zip(*self.items, strict=True)):
            self._is_numeric[column] |= any(isinstance(cell, int | float) for cell in cells)
        bar, gaps = self.horizontal_bar, len(self.header) * scale_length(_MIN_COLUMN_GAP)
        # The longest texts are the widest, up to the difference between glyphs.
        columns = [sorted(set(texts), key=len)[-6:] for texts in zip(*self.texts, strict=True)]
        # An exported figure is widened instead.
        reductions = _FONT_SIZE_REDUCTIONS if self._session.is_realtime else (0,)
        fitting_sizes = (
            size - reduction
            for reduction in reductions
            if sum(self._update_widths(columns, size - reduction)) + gaps <= self._content_width
        )
        self._text_size = next(fitting_sizes, size)
        self._widths = self._widths_by_size[self._text_size]
        bar.setRange(0, max(0, math.ceil(sum(self._widths) + gaps - self._content_width)))
        bar.setPageStep(self._content_width)
        bar.setGeometry(0, self.height() - SCROLL_BAR_WIDTH, self._content_width, SCROLL_BAR_WIDTH)
        bar.setVisible(bar.maximum() > 0 and self._session.is_realtime)

    def _update_widths(self, columns: Sequence[Sequence[str]], size: float) -> list[float]:
        """Widen the columns to hold their texts at font `size`, and return their widths."""
        if size not in self._widths_by_size:
            self._widths_by_size[size] = [measure_text(t, size - 1)[0] + 2 for t in self.header]
        widths = self._widths_by_size[size]
        for column, texts in enumerate(columns):
            width = max(measure_text(text, size, True)[0] for text in texts) + 3
            widths[column] = min(max(widths[column], width), _MAX_COLUMN_WIDTH)
        return widths

    def _format_row(self, row: Row) -> list[str]:
        return [
            format_compact_cell(cell, column in self._signed_columns, MAX_DISPLAYED_VECTOR_LENGTH)
            for column, cell in enumerate(row)
        ]

    @property
    def _content_width(self) -> int:
        return self.width() - SCROLL_BAR_WIDTH - 2

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.items:
            return
        theme, height, size = get_theme(), self.row_height, self._text_size
        free_width = (self._content_width - sum(self._widths)) / len(self._widths)
        gap = min(max(free_width, scale_length(_MIN_COLUMN_GAP)), scale_length(_MAX_COLUMN_GAP))
        width = min(self._content_width, sum(self._widths) + gap * len(self._widths))
        with QPainter(self) as painter:
            painter.setClipRect(QRectF(0, 0, width, self.height()))
            painter.fillRect(QRectF(0, height - 1, width, 1), theme.border)
            painter.setFont(get_font(size - 1))
            painter.setPen(theme.muted)
            self._draw_texts(painter, self.header, 0, gap)
            for offset, (index, row) in enumerate(zip(self.indices, self.items, strict=True)):
                top = (offset + 1) * height
                if index == self.current_index:
                    tint = get_background_tint(theme.accent)
                    painter.fillRect(QRectF(0, top, width, height), tint)
                    painter.fillRect(QRectF(0, top, 2, height), theme.accent)
                is_later = self.dims_later_rows and index > self.current_index
                painter.setFont(get_font(size, self.is_row_emphasized(row)))
                painter.setPen(theme.muted if is_later else theme.plain)
                self._draw_texts(painter, self.texts[offset], top, gap)

    def _draw_texts(self, painter: QPainter, texts: Sequence[str], top: float, gap: float) -> None:
        left = gap / 2 - self.horizontal_bar.value()
        for text, width, is_numeric in zip(texts, self._widths, self._is_numeric, strict=True):
            alignment = Alignment.AlignRight if is_numeric else Alignment.AlignLeft
            draw_elided_text(painter, QRectF(left, top, width, self.row_height), text, alignment)
            left += width + gap

    @override
    def event(self, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if (
            is_override
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Copy)
        ):
            event.accept()  # the key press then reaches the panel, which copies the table
            return True
        return super().event(event)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        if abs(event.angleDelta().x()) > abs(event.angleDelta().y()):
            QApplication.sendEvent(self.horizontal_bar, event)
            event.accept()
        else:
            super().wheelEvent(event)
