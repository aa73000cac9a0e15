"""Thumbnails of states and patterns, with captions."""

import math
from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QPixmapCache
from PySide6.QtWidgets import QWidget

from core.arrays import Bools, Spins
from core.document.circuit import StyledText
from gui.widgets.guard import guard_event_handlers
from gui.widgets.images import create_indexed_image, draw_cells
from gui.widgets.painting.shapes import get_contrast_color
from gui.widgets.pixmap_cache import is_raster_painter
from gui.widgets.text import Alignment, draw_elided_text
from gui.widgets.theme import (
    get_brush,
    get_font,
    get_pen,
    get_theme,
    get_tone_color,
    mix_colors,
    scale_length,
)

ALIGN_RIGHT, ALIGN_CENTER = Alignment.AlignRight, Alignment.AlignHCenter
THUMBNAIL_COLOR_COUNT = 4  # off, on, and each of them highlighted
MIN_SIGNED_CELL_WIDTH = 8  # pixels
CAPTION_LINE_HEIGHT = 17  # in unscaled pixels


class CaptionedImage(NamedTuple):
    image: QImage
    caption: Sequence[StyledText] = ()


@guard_event_handlers
class ThumbnailStrip(QWidget):
    """A row of images, divided into at least `min_slot_count` slots."""

    def __init__(self, min_slot_count: int) -> None:
        super().__init__()
        self.images: list[QImage] = []
        self._min_slot_count = min_slot_count

    def display_images(self, images: list[QImage]) -> None:
        self.images = images
        self.update()

    @override
    def paintEvent(self, event: QEvent) -> None:
        with QPainter(self) as painter:
            rects = split_into_columns(
                QRectF(self.rect()), max(self._min_slot_count, len(self.images)), scale_length(6)
            )
            for rect, image in zip(rects, self.images, strict=False):
                draw_fitted_image(painter, rect, image)


def downsample_cells(cells: np.ndarray, shape: tuple[int, int], side_length: float) -> np.ndarray:
    """Reshape `cells` to `shape`, subsampled for display at `side_length` pixels."""
    stride = max(1, int(max(shape) / max(2 * side_length, 1)))
    return cells.reshape(shape)[::stride, ::stride]


def create_thumbnail(
    state: Spins, shape: tuple[int, int], side_length: float, highlight_mask: Bools | None = None
) -> QImage:
    """Render `state`. Cells in `highlight_mask` are saturated orange if on, pale if off."""
    theme = get_theme()
    color_indices = (downsample_cells(state, shape, side_length) > 0).astype(np.uint8)
    if highlight_mask is not None:
        color_indices += downsample_cells(highlight_mask, shape, side_length) * np.uint8(2)
    colors = (
        theme.neuron_off,
        theme.neuron_on,
        mix_colors(theme.neuron_off, theme.positive, 0.36),
        theme.positive,
    )
    return create_indexed_image(color_indices, [QColor(fill_color).rgba() for fill_color in colors])


def draw_fitted_image(painter: QPainter, rect: QRectF, image: QImage) -> QRectF:
    """Draw `image` centred in `rect`, keeping its aspect ratio. Return the drawn rectangle."""
    target_rect = QRectF(rect)
    target_rect.setSize(
        QSizeF(image.size()).scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio)
    )
    target_rect.moveCenter(rect.center())
    target_rect = QRectF(
        target_rect.topLeft().toPoint(), target_rect.size().toSize().expandedTo(QSize(1, 1))
    )
    size = (target_rect.size() * painter.device().devicePixelRatioF()).toSize()
    if is_raster_painter(painter) and 0 < size.width() < 4 * image.width():
        painter.drawPixmap(target_rect.toRect(), _get_smoothed_pixmap(image, size))
    else:
        draw_cells(painter, target_rect, image)
    if image.height() == 1 and image.colorCount() == THUMBNAIL_COLOR_COUNT:
        _draw_signs(painter, target_rect, image)
    return target_rect


def _draw_signs(painter: QPainter, rect: QRectF, image: QImage) -> None:
    """Draw + or − on each cell of a one-row result of `create_thumbnail`, if the cells fit it."""
    cell_width = rect.width() / image.width()
    if cell_width < MIN_SIGNED_CELL_WIDTH:
        return
    arm_length, y = 0.28 * min(cell_width, scale_length(24)), rect.center().y()
    for column in range(image.width()):
        x = rect.left() + (column + 0.5) * cell_width
        painter.setPen(get_pen(get_contrast_color(image.pixelColor(column, 0)), 1.4))
        painter.drawLine(QLineF(x - arm_length, y, x + arm_length, y))
        if image.pixelIndex(column, 0) % 2:
            painter.drawLine(QLineF(x, y - arm_length, x, y + arm_length))


def _get_smoothed_pixmap(image: QImage, size: QSize) -> QPixmap:
    """Scale smoothly: nearest-neighbour scaling makes cells of a few pixels uneven in size."""
    key, pixmap = f"{image.cacheKey()} {size.width()}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        upscaled_image = image.scaled(image.size() * math.ceil(size.width() / image.width()))
        pixmap.convertFromImage(
            upscaled_image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        )
        QPixmapCache.insert(key, pixmap)
    return pixmap


def draw_captioned_image(
    painter: QPainter, rect: QRectF, figure: CaptionedImage, line_count: int
) -> QRectF:
    """Draw the image above space for `line_count` caption lines. Return the image rectangle."""
    caption_height = scale_length(line_count * CAPTION_LINE_HEIGHT + 4)
    side_length = max(1.0, min(rect.width(), rect.height() - caption_height))
    top = rect.top() + (rect.height() - caption_height - side_length) / 2
    target_rect = draw_fitted_image(
        painter, QRectF(rect.left(), top, rect.width(), side_length), figure.image
    )
    for index, line in enumerate(figure.caption):
        y = target_rect.bottom() + scale_length(4 + index * CAPTION_LINE_HEIGHT)
        line_rect = QRectF(
            rect.left() - scale_length(4),
            y,
            rect.width() + scale_length(8),
            scale_length(CAPTION_LINE_HEIGHT),
        )
        draw_text_line(painter, line_rect, line, ALIGN_CENTER, bold=line.tone == "plain")
    return target_rect


def draw_text_line(
    painter: QPainter,
    rect: QRectF,
    line: StyledText,
    alignment: Alignment = Alignment.AlignLeft,
    font_size: float = 12,
    bold: bool = False,
) -> None:
    painter.setFont(get_font(font_size, bold))
    painter.setPen(get_tone_color(line.tone))
    draw_elided_text(painter, rect, line.text, alignment)


def split_into_columns(rect: QRectF, column_count: int, gap: float) -> list[QRectF]:
    width = (rect.width() - gap * (column_count - 1)) / column_count
    return [
        QRectF(rect.left() + k * (width + gap), rect.top(), width, rect.height())
        for k in range(column_count)
    ]


def fill_rounded_rect(
    painter: QPainter, rect: QRectF, fill_color: str | QColor, radius: float
) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(get_brush(fill_color))
    painter.drawRoundedRect(rect, radius, radius)


def format_overlap(overlap: float) -> str:
    """Format `overlap` with a sign and two decimals, so that its width is stable."""
    return f"{round(overlap, 2) + 0.0:+.2f}".replace("-", "−").replace("+0.00", "0.00")
