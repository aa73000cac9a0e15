"""The status banner above the canvas."""

from functools import lru_cache
from typing import override

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from core.document.circuit import StyledText
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import (
    Theme,
    get_background_tint,
    get_font,
    get_theme,
    get_tone_color,
    scale_length,
)

PREDICTION_PROMPT = StyledText("What do you predict?", "accent")  # while the answer is hidden
_TEXT_FLAGS = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value


@lru_cache(maxsize=16)
def _fit_text(text: str, size: QSize, _: Theme) -> tuple[QFont, QRectF, QRectF]:
    """Return the largest font that fits, the rectangle to wrap `text` in, and its bounds."""
    available_rect = QRectF(16, 0, size.width() - 32, size.height())
    for font_size, max_height in ((14, 24), (12, 36), (10, 42)):
        metrics = QFontMetricsF(font := get_font(font_size, bold=True))
        text_rect = metrics.boundingRect(available_rect, _TEXT_FLAGS, text)
        if text_rect.height() < scale_length(max_height):
            break
    # Balance two lines, so that the second is not a single word.
    inset = max(available_rect.width() - 0.62 * metrics.horizontalAdvance(text), 0) / 2
    narrow_rect = available_rect.adjusted(inset, 0, -inset, 0)
    balanced_rect = metrics.boundingRect(narrow_rect, _TEXT_FLAGS, text)
    if balanced_rect.height() <= text_rect.height():
        return font, narrow_rect, balanced_rect
    return font, available_rect, text_rect


@guard_event_handlers
class StatusBanner(QLabel):
    """Up to two lines of text on a rounded background, centred in the widget."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.PlainText)
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.line = StyledText("")

    def set_line(self, line: StyledText) -> None:
        if line != self.line:
            self.line = line
            self.setText(line.text)
            self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        text_color = get_tone_color(self.line.tone)
        font, available_rect, text_rect = _fit_text(self.line.text, self.size(), get_theme())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            background_rect = text_rect.adjusted(
                -16, -scale_length(8), 16, scale_length(8)
            ).intersected(QRectF(self.rect()))
            painter.setPen(Qt.PenStyle.NoPen)
            is_amber = self.line.tone == "warn" and get_theme().name == "light"
            painter.setBrush(get_background_tint("#ffb000" if is_amber else text_color))
            painter.drawRoundedRect(background_rect, scale_length(16), scale_length(16))
            painter.setPen(text_color)
            painter.drawText(available_rect, _TEXT_FLAGS, self.line.text)
