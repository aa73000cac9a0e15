"""Many small pictures drawn as one image, which is much faster than one image for each."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from core.arrays import Floats
from gui.widgets.images import draw_cells, fit_picture_rect
from gui.widgets.painting.activity import NAN_COLOR_INDEX, create_activity_image
from gui.widgets.theme import get_color, get_pen, get_theme


def create_spin_image(values: Floats) -> QImage:
    """Draw −1 as off and +1 as on. NaN is transparent."""
    image = create_activity_image((values + 1) / 2, 1)
    image.setColor(NAN_COLOR_INDEX, 0)
    return image


class PictureGrid:
    """`pictures`, of shape (count, rows, columns), at the largest size that fits `area`."""

    def __init__(
        self,
        pictures: Floats,
        area: QRectF,
        create_image: Callable[[Floats], QImage] = create_spin_image,
    ) -> None:
        count, height, width = map(int, pictures.shape)
        self.shape, gap = (height, width), 1 + max(height, width) // 20

        def compute_cell_size(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min(
                area.width() / (columns * (width + gap) - gap),
                area.height() / (rows * (height + gap) - gap),
            )

        column_count = max(range(1, count + 1), key=compute_cell_size)
        row_count = math.ceil(count / column_count)
        tiles = np.full((row_count * column_count, height + gap, width + gap), np.nan)
        tiles[:count, :height, :width] = pictures
        grid = tiles.reshape(row_count, column_count, height + gap, -1).swapaxes(1, 2)
        self._image = create_image(grid.reshape(row_count * (height + gap), -1)[:-gap, :-gap])
        self.rect = fit_picture_rect(area, self._image)
        self._cell_size = size = self.rect.width() / self._image.width()
        left, top = self.rect.left(), self.rect.top()
        self.tile_rects = [
            QRectF(
                left + index % column_count * (width + gap) * size,
                top + index // column_count * (height + gap) * size,
                width * size,
                height * size,
            )
            for index in range(count)
        ]

    def paint(self, painter: QPainter) -> None:
        draw_cells(painter, self.rect, self._image)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(get_pen(get_color(get_theme().muted, 0.45)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRects(self.tile_rects)
        painter.restore()

    def get_cell_rect(self, tile: int, cell: int) -> QRectF:
        (row, column), size = divmod(cell, self.shape[1]), self._cell_size
        return QRectF(column * size, row * size, size, size).translated(
            self.tile_rects[tile].topLeft()
        )

    def outline_cell(self, painter: QPainter, tile: int, cell: int) -> None:
        painter.setPen(get_pen(get_theme().good, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.get_cell_rect(tile, cell).adjusted(-1, -1, 1, 1))

    def find_cell(self, point: QPointF, cell_count: int) -> tuple[int, int] | None:
        """Return (tile, cell) at `point`, if the cell is one of the first `cell_count`."""
        for tile, rect in enumerate(self.tile_rects):
            if rect.contains(point):
                column, row = map(int, ((point - rect.topLeft()) / self._cell_size).toTuple())
                cell = row * self.shape[1] + column
                return (tile, cell) if column < self.shape[1] and cell < cell_count else None
        return None
