import numpy as np
import pytest
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QImage, QPainter

from gui.widgets.painting.lines import draw_grid_lines, draw_lines
from gui.widgets.theme import get_pen

ENDPOINTS = np.array([[5, 5, 55, 9], [8, 20, 8, 55], [55, 20, 20, 55], [30, 30, 30, 30]])


def render_coverage(draw_function, pixel_ratio=1, dashed=False):
    """Return the fraction of each device pixel that `draw_function` covers."""
    side_length = round(60 * pixel_ratio)
    image = QImage(side_length, side_length, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen := get_pen("#000000", dashed=dashed))
        draw_function(painter)
        assert painter.pen() == pen
    return np.array(image.constBits()).reshape(side_length, side_length, 4)[..., 3] / 255


def draw_literally(painter):
    painter.drawLines([QLineF(*row) for row in ENDPOINTS.tolist()])


def test_lines_from_a_buffer_equal_lines_drawn_one_by_one(qapp):
    actual = render_coverage(lambda painter: draw_lines(painter, ENDPOINTS))
    assert actual.any() and np.array_equal(actual, render_coverage(draw_literally))


@pytest.mark.parametrize("dashed", [False, True])
@pytest.mark.parametrize("pixel_ratio", [1.25, 1.5, 2, 3])
def test_parallel_strokes_cover_what_a_wide_line_covers(qapp, pixel_ratio, dashed):
    actual = render_coverage(lambda painter: draw_lines(painter, ENDPOINTS), pixel_ratio, dashed)
    expected = render_coverage(draw_literally, pixel_ratio, dashed)
    assert actual.sum() == pytest.approx(expected.sum(), rel=0.3)
    assert np.corrcoef(actual.ravel(), expected.ravel())[0, 1] > 0.85


def test_grid_lines_fill_whole_pixels_inside_the_rectangle(qapp):
    actual = render_coverage(
        lambda painter: draw_grid_lines(painter, QRectF(10, 20, 30, 15), [19.8], [25.3], "#000000")
    )
    expected = np.zeros((60, 60))
    expected[20:35, 20] = expected[25, 10:40] = 1
    assert np.array_equal(actual, expected)
