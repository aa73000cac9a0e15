"""Conversion of arrays to QImages. Each image copies its pixels, so it outlives the array."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from core.arrays import Bools, Bytes, Floats
from gui.widgets.pixmap_cache import is_raster_painter
from gui.widgets.theme import Theme, get_theme, mix_colors

VECTOR_ZOOM = 3  # Up to this zoom, cells stay sharp in an SVG or PDF.


def create_indexed_image(indices: np.ndarray, color_table: list[int]) -> QImage:
    """Map 2-D `indices` (bytes or bools) through a `color_table` of `QColor.rgba()` values."""
    data = np.ascontiguousarray(indices).view(np.uint8)
    row_count, column_count = data.shape
    image = QImage(
        data.data, column_count, row_count, column_count, QImage.Format.Format_Indexed8
    ).copy()
    image.setColorTable(color_table)
    return image


def create_color_image(colors: Bytes) -> QImage:
    """Render `colors`, of shape (rows, columns, 3), as red, green and blue."""
    data = np.ascontiguousarray(colors)
    row_count, column_count, _ = data.shape
    image = QImage(
        data.data, column_count, row_count, 3 * column_count, QImage.Format.Format_RGB888
    )
    return image.convertToFormat(QImage.Format.Format_RGB32)


def create_state_image(on_mask: Bools) -> QImage:
    """Render a state or pattern: `neuron_on` where `on_mask` is true, `neuron_off` elsewhere."""
    return create_indexed_image(
        on_mask, [QColor(get_theme().neuron_off).rgba(), QColor(get_theme().neuron_on).rgba()]
    )


def create_mask_image(mask: Bools, color: QColor) -> QImage:
    """Return an image that is `color` where `mask` is true and transparent elsewhere."""
    return create_indexed_image(mask, [0, color.rgba()])


def create_heatmap_image(values: Floats, limit: float) -> QImage:
    """Map `values` to the negative colour at -`limit`, blank at 0 and the positive at `limit`."""
    levels = np.clip(values * (127 / (limit or 1)), -127, 127) + 127.5
    return create_indexed_image(levels.astype(np.uint8), _create_heatmap_color_table(get_theme()))


@lru_cache(maxsize=2)
def _create_heatmap_color_table(theme: Theme) -> list[int]:
    fractions = (level / 127 for level in range(-127, 128))
    return [
        mix_colors(
            theme.card, theme.positive if fraction > 0 else theme.negative, abs(fraction)
        ).rgba()
        for fraction in fractions
    ]


def draw_cells(painter: QPainter, target: QRectF, image: QImage) -> None:
    """Draw `image` in `target`: nearest-neighbour when upscaling, averaged when downscaling."""
    pixel_ratio = painter.device().devicePixelRatioF()
    if not is_raster_painter(painter):
        # SVG and PDF viewers interpolate when upscaling, which would blur a small image.
        bounds = painter.transform().mapRect(target)
        side_length = min(1024, round(VECTOR_ZOOM * max(bounds.width(), bounds.height())))
        factor = max(1, side_length // max(image.width(), image.height()))
        image = image.scaled(image.size() * factor)
    elif image.width() > 2 * pixel_ratio * target.width():
        size = (target.size() * pixel_ratio).toSize()
        image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    else:  # Qt upscales an indexed image six times more slowly
        image = QPixmap.fromImage(image).toImage()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(target, image)
    painter.restore()


def fit_picture_rect(area: QRectF, image: QImage) -> QRectF:
    """Return the largest rectangle with square cells, centred in `area`."""
    cell_size = max(min(area.width() / image.width(), area.height() / image.height()), 0.01)
    cell_size = int(cell_size) if cell_size >= 2 else cell_size
    rect = QRectF(0, 0, cell_size * image.width(), cell_size * image.height())
    rect.moveCenter(area.center())
    rect.moveTopLeft(rect.topLeft().toPoint())
    return rect
