"""Successive states of a picture network, side by side."""

from collections.abc import Iterable
from typing import NamedTuple, override

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent

from core.document.circuit import StyledText
from core.jobs import Job
from core.models.hopfield.update_log import UpdateLog
from core.numbers import format_energy
from gui.views.paged_widget import SCROLL_BAR_WIDTH, PagedWidget
from gui.widgets.guard import guard_event_handlers
from gui.widgets.painting.shapes import NO_BRUSH
from gui.widgets.theme import get_background_tint, get_pen, get_theme, measure_text, scale_length
from gui.widgets.thumbnails import (
    ALIGN_CENTER,
    create_thumbnail,
    draw_fitted_image,
    draw_text_line,
    fill_rounded_rect,
)

_MIN_SIDE, _MAX_SIDE = 56, 240  # of a picture, in unscaled pixels
_PADDING, _LINE_HEIGHT = 5, 14


class StripFrame(NamedTuple):
    clock: int
    energy: float
    image: QImage


def load_frames(log: UpdateLog, indices: range) -> Job[list[StripFrame]]:
    frames = []
    for document in (yield from log.compute_frames(indices)):
        shape = document.shape or (1, document.size)
        image = create_thumbnail(document.state, shape, scale_length(_MAX_SIDE) / 2)
        frames.append(StripFrame(document.clock, document.run.energy, image))
        yield 1.0
    return frames


@guard_event_handlers
class StateStrip(PagedWidget[StripFrame]):
    """The pictures are as large as lets them all fit, down to `_MIN_SIDE`; then it scrolls."""

    def _compute_cell_size(self, item_count: int) -> QSize:
        margin = scale_length(2 * _PADDING)
        caption_height = scale_length(2 * _LINE_HEIGHT)
        for side in range(scale_length(_MAX_SIDE), scale_length(_MIN_SIDE), -4):
            size = QSize(side + margin, side + margin + caption_height)
            column_count = (self.width() - SCROLL_BAR_WIDTH) // size.width()
            if column_count * ((self.height() - SCROLL_BAR_WIDTH) // size.height()) >= max(
                item_count, 3
            ):
                return size
        side = scale_length(_MIN_SIDE)
        max_height = max(1, self.height() - SCROLL_BAR_WIDTH)
        return QSize(side + margin, min(side + margin + caption_height, max_height))

    def _compute_grid_shape(self, item_count: int) -> tuple[int, int]:
        size = self._compute_cell_size(item_count)
        column_count = (self.width() - SCROLL_BAR_WIDTH) // size.width()
        return max(1, self.height() // size.height()), max(1, column_count)

    @property
    def _item_count(self) -> int:
        return self.source.item_count if self.source else 0

    @property
    @override
    def is_horizontal(self) -> bool:
        """A single row scrolls by one picture, so that a state stays beside its predecessor."""
        return self._compute_grid_shape(self._item_count)[0] == 1

    @override
    def compute_page_shape(self, item_count: int) -> tuple[int, int]:
        row_count, column_count = self._compute_grid_shape(item_count)
        return (column_count, 1) if row_count == 1 else (row_count, column_count)

    @property
    def hidden_size(self) -> QSize:
        """How much larger the widget must be to show everything."""
        row_count, column_count = self._compute_grid_shape(self._item_count)
        hidden_row_count = min(max(0, -(-self._item_count // column_count) - row_count), 10_000)
        return QSize(0, hidden_row_count * self._compute_cell_size(self._item_count).height())

    def list_cell_rects(self) -> list[QRectF]:
        size = self._compute_cell_size(self._item_count)
        column_count = self._compute_grid_shape(self._item_count)[1]
        cells = (divmod(offset, column_count) for offset in range(len(self.items)))
        return [
            QRectF(QPointF(column * size.width(), row * size.height()), size)
            for row, column in cells
        ]

    @override
    def find_item_at(self, position: QPointF) -> int | None:
        rects = self.list_cell_rects()
        return next((offset for offset, rect in enumerate(rects) if rect.contains(position)), None)

    def _fit_prefix(self, prefix: str, texts: Iterable[str]) -> str:
        """Return `prefix`, shortened until it fits under a picture before each of `texts`."""
        width = self._compute_cell_size(self._item_count).width()
        longest_text = max(texts, key=len, default="")
        candidates = prefix, prefix.replace(" = ", " ")
        return next(
            (c for c in candidates if measure_text(c + longest_text, 11, True)[0] < width), ""
        )

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        theme, padding, line_height = (
            get_theme(),
            scale_length(_PADDING),
            scale_length(_LINE_HEIGHT),
        )
        cells = zip(self.indices, self.items, self.list_cell_rects(), strict=True)
        step_prefix = self._fit_prefix("step ", (f"{frame.clock:,}" for frame in self.items))
        energy_prefix = self._fit_prefix(
            "E = ", (format_energy(frame.energy) for frame in self.items)
        )
        with QPainter(self) as painter:
            for index, frame, rect in cells:
                is_current = index == self.current_index and self._session.is_realtime
                if is_current:
                    fill_rounded_rect(painter, rect, get_background_tint(theme.accent), 6)
                area = rect.adjusted(padding, padding, -padding, -padding - 2 * line_height)
                outline = draw_fitted_image(painter, area, frame.image)
                painter.setPen(get_pen(theme.border))
                painter.setBrush(NO_BRUSH)
                painter.drawRect(outline)
                lines = (
                    StyledText(
                        f"{step_prefix}{frame.clock:,}", "accent" if is_current else "plain"
                    ),
                    StyledText(f"{energy_prefix}{format_energy(frame.energy)}", "muted"),
                )
                for line_index, line in enumerate(lines):
                    top = outline.bottom() + 3 + line_index * line_height
                    line_rect = QRectF(rect.left(), top, rect.width(), line_height)
                    draw_text_line(painter, line_rect, line, ALIGN_CENTER, 11, line_index == 0)
