"""The bar chart of the attention weights."""

from typing import override

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QMouseEvent, QPainter

from core.models.attention.cues import SetCueFromMemory
from core.models.attention.descriptions import build_attention_table, format_weight
from core.models.attention.document import AttentionDocument
from core.tables import Table
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    draw_rounded_rect,
    draw_text,
    measure_text_width,
    select_fitting_text,
)
from gui.widgets.images import create_color_image
from gui.widgets.painting.geometry import create_centered_rect
from gui.widgets.pixmap_cache import SpriteRenderer
from gui.widgets.theme import get_pen, get_theme, scale_length
from gui.widgets.thumbnails import draw_fitted_image

MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH, LINE_HEIGHT, MAX_BAR_COUNT = 20, 72, 16, 16


def _draw_thumbnail(
    painter: QPainter, center: QPointF, size: tuple[int, int], data: bytes, shape: tuple[int, ...]
) -> None:
    image = create_color_image(np.frombuffer(data, np.uint8).reshape(shape))
    draw_fitted_image(painter, create_centered_rect(center, QSizeF(*size)), image)


class WeightBars:
    """One bar per memory above its thumbnail or name; of many memories, only the strongest."""

    def __init__(self, document: AttentionDocument, area: QRectF, is_hidden: bool = False) -> None:
        self._document, self._area, self._is_hidden = document, area, is_hidden
        max_count = min(max(1, int(area.width() / scale_length(MIN_COLUMN_WIDTH))), MAX_BAR_COUNT)
        self.indices = (
            list(range(min(max_count, document.memory_count)))
            if is_hidden
            else sorted(document.find_strongest_memories(max_count))
        )
        self._width = min(area.width() / max(1, len(self.indices)), scale_length(MAX_COLUMN_WIDTH))
        self._left = area.center().x() - self._width * len(self.indices) / 2

    def get_column_rect(self, column: int) -> QRectF:
        left = self._left + column * self._width
        return QRectF(left, self._area.top(), self._width, self._area.height())

    def find_memory_at(self, point: QPointF) -> str | None:
        for column, index in enumerate(self.indices):
            if self.get_column_rect(column).contains(point):
                return self._document.labels[index]
        return None

    def paint(self, painter: QPainter) -> None:
        if not self.indices:
            return
        document, area, line_height = self._document, self._area, scale_length(LINE_HEIGHT)
        label_height = (
            min(self._width, 0.38 * area.height()) if document.has_pictures else line_height
        )
        baseline = area.bottom() - line_height - label_height - 2
        thumbnail_size = max(1, int(self._width) - 2), max(1, int(label_height) - 2)
        sprites = SpriteRenderer(painter, _draw_thumbnail, self._width / 2)
        for column, index in enumerate(self.indices):
            rect = self.get_column_rect(column)
            label_rect = QRectF(rect.left(), baseline + 2, rect.width(), label_height)
            if document.pictures is None:
                draw_text(painter, label_rect, document.labels[index], ALIGN_CENTER, size=12)
            else:
                picture, center = document.pictures[index], label_rect.center()
                style = thumbnail_size, picture.tobytes(), picture.shape
                sprites.draw_sprite(center.x(), center.y(), *style)
            if not self._is_hidden:
                rect.setBottom(baseline)
                self._paint_bar(painter, rect, float(document.weights[index]))
        painter.setPen(get_pen(get_theme().border))
        painter.drawLine(QLineF(self._left, baseline, 2 * area.center().x() - self._left, baseline))
        caption_rect = QRectF(area.left(), area.bottom() - line_height, area.width(), line_height)
        caption = select_fitting_text(area.width(), *self._list_captions())
        draw_text(painter, caption_rect, caption, ALIGN_CENTER)

    def _paint_bar(self, painter: QPainter, rect: QRectF, weight: float) -> None:
        theme, line_height, text = get_theme(), scale_length(LINE_HEIGHT), format_weight(weight)
        height = abs(weight) * max(0, rect.height() - line_height)
        bar = QRectF(
            rect.left() + 0.15 * rect.width(), rect.bottom() - height, 0.7 * rect.width(), height
        )
        draw_rounded_rect(painter, bar, theme.accent if weight >= 0 else theme.negative, 2)
        if abs(weight) >= 0.005:
            if measure_text_width(text, 10) > rect.width() and abs(weight) < 0.5:
                text = text.removesuffix("%")
            text_rect = QRectF(
                rect.left() - 20, bar.top() - line_height, rect.width() + 40, line_height
            )
            draw_text(painter, text_rect, text, ALIGN_CENTER, theme.plain, 10)

    def _list_captions(self) -> list[str]:
        document, count = self._document, len(self.indices)
        if count == document.memory_count:
            caption = "weight p of each memory, in %"
            return [f"{caption} · click one to recall it", caption]
        if self._is_hidden:
            return [f"the first {count} of {document.memory_count:,} memories"]
        remainder = format_weight(max(0, 1 - abs(document.weights[self.indices]).sum()))
        caption = f"top {count} of {document.memory_count:,}; the rest have {remainder}"
        return [f"weight p in %: {caption}", caption]


class WeightBarsView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document = session.get_document(AttentionDocument)

    @property
    def bars(self) -> WeightBars:
        return WeightBars(self.document, QRectF(self.rect()))

    @override
    def refresh_content(self) -> None:
        self.document = self.session.get_document(AttentionDocument)
        self.update()

    @override
    def create_table(self) -> Table:
        return build_attention_table(self.session.get_document(AttentionDocument))

    @override
    def paint(self, painter: QPainter) -> None:
        self.bars.paint(painter)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if name := self.bars.find_memory_at(event.position()):
            self.session.apply_and_run(SetCueFromMemory(name))
