"""Line-by-line display of a calculation, at the largest font size that fits the panel."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import override

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from core.document.circuit import StyledText, Worksheet
from gui.shell.session import Session
from gui.shell.view import View
from gui.widgets.factories import create_column_layout, create_scroll_area
from gui.widgets.guard import guard_event_handlers
from gui.widgets.pixmap_cache import fill_background
from gui.widgets.theme import (
    CACHE_SIZE,
    Theme,
    get_font,
    get_theme,
    get_tone_color,
    measure_text,
    scale_length,
)

_WORD_WRAP_FLAGS = Qt.TextFlag.TextWordWrap.value
_TERM_BOUNDARY_PATTERN = re.compile(r" (?=[+−=≈→] )(?![^(]*\))")  # outside parentheses
_CONTINUATION_INDENT = "\N{NO-BREAK SPACE}" * 4


def wrap_terms(text: str, max_width: int, measure_width: Callable[[str], int]) -> str:
    """Break `text` before operators. A term that exceeds `max_width` is left to word wrapping."""
    lines: list[str] = []
    for term in _TERM_BOUNDARY_PATTERN.split(text):
        if lines and measure_width(f"{lines[-1]} {term}") <= max_width:
            lines[-1] += f" {term}"
        else:
            lines.append(_CONTINUATION_INDENT * bool(lines) + term)
    return "\n".join(lines)


@lru_cache(maxsize=CACHE_SIZE)
def _wrap_line(text: str, width: int, font_size: float, bold: bool, _: Theme) -> tuple[str, int]:
    """Return `text` with line breaks, and its height in pixels."""
    metrics = QFontMetrics(get_font(font_size, bold))
    if metrics.horizontalAdvance(text) > width:
        text = wrap_terms(text, width, metrics.horizontalAdvance)
    return text, metrics.boundingRect(QRect(0, 0, width, 0), _WORD_WRAP_FLAGS, text).height()


@guard_event_handlers
class WorksheetPage(QWidget):
    """Paints the lines of a worksheet. A line that begins with a tab is indented."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.rows: list[tuple[StyledText, bool, QRect]] = []
        self._font_size = 15.0
        self._line_limit: int | None = None

    @property
    def line_count(self) -> int:
        """The number of lines below the title, without the empty ones."""
        return sum(not line.text.isspace() for line, _, _ in self.rows[1:])

    def set_line_limit(self, line_limit: int | None) -> None:
        """Paint the title and the first `line_limit` lines, or all if it is None."""
        if line_limit != self._line_limit:
            self._line_limit = line_limit
            self.update()

    def list_visible_rows(self) -> list[tuple[StyledText, bool, QRect]]:
        title_rows, line_rows = self.rows[:1], self.rows[1:]
        non_empty_rows = [row for row in line_rows if not row[0].text.isspace()]
        return title_rows + non_empty_rows[: self._line_limit]

    def update_layout(self, worksheet: Worksheet, width: int, height: int) -> None:
        max_font_size = 15 if width < scale_length(620) else 24
        font_sizes = [max_font_size, max_font_size - 2, max_font_size - 3]
        if get_theme().scale > 1:  # In a presentation, unbroken sums come before large type.
            font_sizes = self._list_unbroken_sizes(worksheet, width) or font_sizes
        for self._font_size in font_sizes:
            max_bottom = math.inf if self._font_size == font_sizes[-1] else height
            bottom = self._layout_lines(worksheet, width, max_bottom)
            if bottom <= height:
                break
        self.setMinimumHeight(bottom)
        self.update()

    def _list_unbroken_sizes(self, worksheet: Worksheet, width: int) -> list[int]:
        """Return the font sizes at which no equation wraps, the largest first."""
        equations = [line for line in worksheet.lines if "=" in line.text]
        return [
            size
            for size in (24, 19, 17, 15, 14, 13)
            if size <= max(15, 15 * width / scale_length(300))
            and all(
                measure_text(line.text.lstrip("\t"), size, line.tone == "accent")[0]
                < width - scale_length(18) * line.text.startswith("\t") - 1
                for line in equations
            )
        ]

    def _layout_lines(self, worksheet: Worksheet, width: int, max_bottom: float) -> int:
        """Fill `rows`, stopping after the first that exceeds `max_bottom`. Return its bottom."""
        self.rows, y = [], 0
        for index, line in enumerate([StyledText(worksheet.title), *worksheet.lines]):
            bold = index == 0 or line.tone == "accent"
            indent = scale_length(18) * line.text.startswith("\t")
            text, height = _wrap_line(
                line.text.lstrip("\t") or " ", width - indent, self._font_size, bold, get_theme()
            )
            rect = QRect(indent, y, width - indent, height)
            self.rows.append((line._replace(text=text), bold, rect))
            if y + height > max_bottom:
                break
            y += rect.height() + scale_length(self._font_size - 9) // (
                2 if self._font_size > 15 else 1
            )
        return self.rows[-1][2].bottom() + 1

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            fill_background(painter, event.rect())
            for line, bold, rect in self.list_visible_rows():
                if rect.intersects(event.rect()):
                    painter.setFont(get_font(self._font_size, bold))
                    painter.setPen(get_tone_color(line.tone))
                    painter.drawText(rect, _WORD_WRAP_FLAGS, line.text)


class WorksheetView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worksheet = Worksheet("", ())
        self._page = WorksheetPage()
        self.setLayout(create_column_layout(create_scroll_area(self._page)))

    def create_worksheet(self) -> Worksheet:
        raise NotImplementedError

    @property
    def text(self) -> str:
        return "\n".join(
            [self.worksheet.title, *(line.text.strip() for line in self.worksheet.lines)]
        )

    @override
    def apply_style(self) -> None:
        self.worksheet = Worksheet("", ())

    @override
    def refresh_content(self) -> None:
        worksheet = self.create_worksheet()
        if worksheet != self.worksheet:
            self.worksheet = worksheet
            self.setAccessibleDescription(self.text)
            self._update_layout()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_layout()

    def _update_layout(self) -> None:
        self._page.update_layout(self.worksheet, self.width() - 10, self.height())
