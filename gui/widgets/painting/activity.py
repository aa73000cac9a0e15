"""Rendering of vectors as rows of cells, with the canvas's activity colour map."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from core.arrays import Floats
from gui.widgets.images import create_indexed_image, draw_cells
from gui.widgets.painting.lines import draw_grid_lines
from gui.widgets.painting.shapes import get_neuron_color
from gui.widgets.theme import Theme, get_color, get_theme

NAN_COLOR_INDEX = 255


def create_activity_image(values: Floats, max_magnitude: float) -> QImage:
    """Map 0 to the off colour, ±`max_magnitude` to the on and negative colours, NaN to blank."""
    color_indices = np.nan_to_num(
        np.clip(values / (max_magnitude or 1), -1, 1) * 127 + 127.5, nan=NAN_COLOR_INDEX
    )
    return create_indexed_image(
        np.atleast_2d(color_indices).astype(np.uint8), _create_activity_color_table(get_theme())
    )


@lru_cache(maxsize=2)
def _create_activity_color_table(theme: Theme) -> list[int]:
    return [
        *(get_neuron_color(level / 127).rgba() for level in range(-127, 128)),
        get_color(theme.well).rgba(),
    ]


def draw_activity(painter: QPainter, rect: QRectF, image: QImage) -> None:
    """Draw `image` in `rect`, with grid lines if the cells are at least 4 pixels on each side."""
    if image.width() > rect.width():  # subsample: smoothing would blend adjacent rows
        image = image.scaled(max(1, round(rect.width())), image.height())
    draw_cells(painter, rect, image)
    cell_width, cell_height = rect.width() / image.width(), rect.height() / image.height()
    if min(cell_width, cell_height) >= 4:
        grid_x = (rect.left() + cell_width * k for k in range(1, image.width()))
        grid_y = (rect.top() + cell_height * k for k in range(1, image.height()))
        draw_grid_lines(painter, rect, grid_x, grid_y, get_theme().card, 1 + (cell_width > 14))
