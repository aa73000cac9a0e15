"""Layout and painting of one row of the memory list."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter

from core.document.circuit import StyledText
from core.models.hopfield.stability_report import format_stability_badge
from gui.widgets.theme import (
    get_background_tint,
    get_font,
    get_icon_renderer,
    get_pen,
    get_series_color,
    get_theme,
    scale_length,
)
from gui.widgets.thumbnails import (
    ALIGN_RIGHT,
    draw_fitted_image,
    draw_text_line,
    fill_rounded_rect,
    format_overlap,
)


class MemoryRow(NamedTuple):
    memory_index: int
    name: str
    thumbnail: QImage
    overlap: float | None
    unstable_count: int | None
    is_nearest: bool
    hovered_part: str  # "row", "badge", "forget", or "" if the pointer is elsewhere
    has_focus: bool


class MemoryRowLayout:
    def __init__(self, row_rect: QRectF, vector_length: int = 0) -> None:
        """With a `vector_length`, the thumbnail is a row of that many cells, below the title."""
        self.row_rect = row_rect
        line_height = scale_length(20)
        margin = scale_length(4 if row_rect.height() < scale_length(60) else 6)
        side_length, center_y = row_rect.height() - 2 * margin, row_rect.center().y()
        self.thumbnail_rect = QRectF(margin, row_rect.top() + margin, side_length, side_length)
        left = self.thumbnail_rect.right() + scale_length(9)
        right = row_rect.right() - scale_length(6)
        self.title_rect = QRectF(left, center_y - line_height, right - left, line_height)
        if vector_length:
            left = scale_length(6)
            self.title_rect.setLeft(left)
            cell_size = min(scale_length(17), (right - left - scale_length(72)) // vector_length)
            self.thumbnail_rect = QRectF(left, center_y, vector_length * cell_size, line_height)
            left = self.thumbnail_rect.right() + scale_length(9)
        self.value_rect = QRectF(right - scale_length(42), center_y, scale_length(42), line_height)
        self.bar_rect = QRectF(
            left,
            center_y + scale_length(7),
            self.value_rect.left() - scale_length(4) - left,
            scale_length(6),
        )
        self.forget_rect = QRectF(right - line_height, center_y, line_height, line_height)

    @property
    def meter_rect(self) -> QRect:
        """Bounding rectangle of the overlap bar and value, the only parts that a run changes."""
        corner = QPointF(self.bar_rect.left() - 2, self.title_rect.bottom() + 2)
        return QRectF(corner, self.value_rect.bottomRight()).toRect()

    def find_part_at(self, point: QPointF) -> str:
        if self.forget_rect.contains(point):
            return "forget"
        is_on_badge = self.title_rect.contains(point) and point.x() > self.title_rect.center().x()
        return "badge" if is_on_badge else "row"


def draw_memory_row(
    painter: QPainter, layout: MemoryRowLayout, row: MemoryRow, is_meter_only: bool
) -> None:
    theme, background_rect = get_theme(), layout.row_rect.adjusted(0.5, 0.5, -0.5, -0.5)
    if row.is_nearest or row.hovered_part:
        fill_rounded_rect(
            painter,
            background_rect,
            get_background_tint(theme.accent) if row.is_nearest else theme.well,
            7,
        )
    if row.has_focus:
        painter.setPen(get_pen(theme.accent))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(background_rect, 7, 7)
    if not is_meter_only:
        _draw_title(painter, layout, row)
    _draw_meter(painter, layout, row)


def _draw_title(painter: QPainter, layout: MemoryRowLayout, row: MemoryRow) -> None:
    draw_fitted_image(painter, layout.thumbnail_rect, row.thumbnail)
    badge_width = 0.0
    if row.unstable_count is not None:
        badge_line = _format_badge(row, layout.title_rect.width())
        draw_text_line(painter, layout.title_rect, badge_line, ALIGN_RIGHT, 11.5)
        badge_width = painter.fontMetrics().horizontalAdvance(badge_line.text) + scale_length(6)
    draw_text_line(
        painter,
        layout.title_rect.adjusted(0, 0, -badge_width, 0),
        StyledText(row.name),
        font_size=13,
        bold=True,
    )


def _draw_meter(painter: QPainter, layout: MemoryRowLayout, row: MemoryRow) -> None:
    theme = get_theme()
    fill_rounded_rect(painter, layout.bar_rect, theme.border, 3)
    if row.overlap is not None:
        filled_rect = QRectF(
            layout.bar_rect.center().x(), layout.bar_rect.top(), 0, layout.bar_rect.height()
        )
        filled_rect.setWidth(row.overlap * layout.bar_rect.width() / 2)
        fill_rounded_rect(painter, filled_rect.normalized(), get_series_color(row.memory_index), 3)
        value_rect = layout.value_rect.translated(-scale_length(22) if row.hovered_part else 0, 0)
        if row.hovered_part:
            value_background_rect = value_rect.adjusted(-scale_length(2), 0, 0, -scale_length(3))
            painter.fillRect(
                value_background_rect,
                get_background_tint(theme.accent) if row.is_nearest else theme.well,
            )
        draw_text_line(
            painter, value_rect, StyledText(format_overlap(row.overlap), "muted"), ALIGN_RIGHT
        )
    painter.fillRect(
        QRectF(
            layout.bar_rect.center().x() - 0.5, layout.bar_rect.top() - 2, 1, scale_length(6) + 4
        ),
        theme.muted,
    )
    if row.hovered_part:
        close_icon = get_icon_renderer(
            "close", theme.danger if row.hovered_part == "forget" else theme.muted
        )
        close_icon.render(painter, layout.forget_rect.adjusted(3, 3, -2, -2))


def _format_badge(row: MemoryRow, width: float) -> StyledText:
    """Return the longest badge text that fits in `width` beside the memory's name."""
    line = format_stability_badge(row.unstable_count or 0)
    link_suffix = " · why?" if row.unstable_count or row.hovered_part else ""
    name_width = min(QFontMetrics(get_font(13, True)).horizontalAdvance(row.name), width / 2)
    candidate_texts = [
        line.text + link_suffix,
        *[f"{row.unstable_count:,} unstable{suffix}" for suffix in (link_suffix, "")],
    ]
    measure_width = QFontMetrics(get_font(11.5)).horizontalAdvance
    fitting_texts = (
        text
        for text in candidate_texts
        if measure_width(text) + name_width + scale_length(6) <= width
    )
    text = next(fitting_texts, candidate_texts[-1]) if row.unstable_count else candidate_texts[0]
    return StyledText(text, "accent" if row.hovered_part == "badge" else line.tone)
