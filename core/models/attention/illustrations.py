"""The built-in pictures: three families of four, drawn from shapes on a 64 × 64 grid."""

import cmath
import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
lazy from PIL import Image, ImageColor, ImageDraw

from core.arrays import Bytes
from core.models.attention.document import PICTURE_SIDE

_SUPERSAMPLING = 4
_INK, _WHITE = "#2a2238", "#fffaf0"


class _Drawing:
    """Starts as a vertical gradient from `top_color` to `bottom_color`."""

    def __init__(self, top_color: str, bottom_color: str) -> None:
        side = PICTURE_SIDE * _SUPERSAMPLING
        rows = np.linspace(ImageColor.getrgb(top_color), ImageColor.getrgb(bottom_color), side)
        self.image = Image.fromarray(rows.astype(np.uint8)[:, None].repeat(side, 1))
        self._draw = ImageDraw.Draw(self.image)

    def draw_polygon(self, color: str, *coordinates: float) -> None:
        self._draw.polygon([value * _SUPERSAMPLING for value in coordinates], color)

    def draw_ellipse(
        self, color: str, x: float, y: float, rx: float, ry: float = 0, angle: float = 0
    ) -> None:
        phases = np.linspace(0, math.tau, 48)
        outline = (rx * np.cos(phases) + 1j * (ry or rx) * np.sin(phases)) * cmath.rect(1, angle)
        self.draw_polygon(color, *(outline + complex(x, y)).view(float).tolist())

    def draw_ellipse_pair(
        self, color: str, offset: float, y: float, rx: float, ry: float = 0, angle: float = 0
    ) -> None:
        """Draw an ellipse at `offset` from the vertical axis, and its mirror image."""
        for sign in (-1, 1):
            self.draw_ellipse(color, 32 + sign * offset, y, rx, ry, sign * angle)

    def draw_polygon_pair(self, color: str, *coordinates: float) -> None:
        self.draw_polygon(color, *coordinates)
        self.draw_polygon(color, *(v if i % 2 else 64 - v for i, v in enumerate(coordinates)))

    def draw_rectangle(
        self, color: str, left: float, top: float, right: float, bottom: float
    ) -> None:
        self.draw_polygon(color, left, top, right, top, right, bottom, left, bottom)


def _draw_animal(name: str) -> _Drawing:
    drawing = _Drawing("#ffd45e", "#ffa552")
    pair, ellipse = drawing.draw_ellipse_pair, drawing.draw_ellipse
    fur = {"Fox": "#e0501e", "Panda": _WHITE, "Cat": "#85839c", "Bear": "#8a5230"}[name]
    ellipse(_INK if name == "Panda" else fur, 32, 67, 19, 16)
    if name in ("Fox", "Cat"):
        drawing.draw_polygon_pair(fur, 12, 30, 12, 6, 30, 20)
        drawing.draw_polygon_pair(_INK if name == "Fox" else "#ffb3c1", 15, 22, 15, 12, 23, 19)
    else:
        pair(_INK if name == "Panda" else fur, 15, 18, 7)
        pair("#4a4160" if name == "Panda" else "#e2b07c", 15, 18, 3.5)
    ellipse(fur, 32, 35, 21, 18)
    if name == "Fox":
        pair(_WHITE, 9, 44, 12, 7, -0.6)
    elif name == "Panda":
        pair(_INK, 9, 34, 5, 6.5, -0.5)
    else:
        ellipse("#f1dcc0", 32, 44, 9, 7)
    if name == "Cat":
        pair("#c8f06a", 9, 33, 4.2, 3.6)
        pair(_WHITE, 17, 41, 8, 0.4, -0.15)
        pair(_WHITE, 17, 45, 8, 0.4, 0.2)
    pair(_INK, 9, 33, 2.3, 2.8)
    pair(_WHITE, 8.4, 32.2, 1.6 if name == "Panda" else 0.8)
    ellipse("#e8607f" if name == "Cat" else _INK, 32, 42, 3, 2.1)
    pair(_INK, 1.9, 45.6, 2.3, 0.5, -0.4)
    return drawing


def _draw_seascape(name: str) -> _Drawing:
    drawing = _Drawing("#0f86ff", "#4fd2ff")
    polygon, rectangle, ellipse = drawing.draw_polygon, drawing.draw_rectangle, drawing.draw_ellipse
    if name == "Sailboat":
        ellipse("#ffe270", 54, 10, 6)
        polygon(_WHITE, 30, 5, 30, 39, 9, 39)
        polygon("#ee4b4b", 33, 9, 33, 39, 52, 39)
        rectangle(_INK, 30.5, 4, 32, 43)
        polygon("#70391f", 9, 42, 55, 42, 47, 52, 16, 52)
    elif name == "Lighthouse":
        polygon("#c4f0f0", 44, 14, 0, 6, 0, 21)
        polygon(_WHITE, 39, 18, 49, 18, 52, 48, 36, 48)
        polygon("#ee4b4b", 38.5, 23, 49.5, 23, 50.2, 30, 37.8, 30)
        polygon("#ee4b4b", 37.2, 36, 50.8, 36, 51.5, 43, 36.5, 43)
        rectangle("#ffc531", 40.5, 11, 47.5, 17)
        rectangle(_INK, 37.5, 17, 50.5, 18.5)
        polygon(_INK, 38, 11, 44, 5, 50, 11)
        ellipse("#55506b", 45, 52, 17, 7)
    elif name == "Whale":
        for x, y, angle in ((16, 15, 0.7), (28, 15, -0.7), (22, 15, math.pi / 2)):
            ellipse(_WHITE, x, y, 7, 2, angle)
        polygon("#27346e", 38, 38, 51, 35, 53, 26, 57, 26, 57, 42, 44, 52)
        ellipse("#27346e", 50, 24, 6, 3, 0.6)
        ellipse("#27346e", 59, 23, 5, 3, -0.8)
        ellipse("#27346e", 25, 40, 21, 15)
        ellipse("#e4ecff", 20, 48, 14, 5, 0.2)
        ellipse(_WHITE, 15, 37, 1.8)
    else:
        ellipse("#ffe270", 52, 27, 7)
        polygon("#70391f", 25, 46, 30, 46, 28, 17, 25, 17)
        for angle in (0.5, -0.2, -1.1, -2.1, -2.9, 2.6):
            ellipse("#178a4a", 26 + 9 * math.cos(angle), 17 + 9 * math.sin(angle), 10, 3, angle)
        ellipse("#ffd98a", 30, 52, 25, 9)
    rectangle("#1668c4", 0, 52, 64, 64)
    for x in range(0, 65, 8):
        ellipse("#1668c4", x, 52.5, 5, 2.5)
    for x, y in ((10, 57), (31, 60), (52, 57)):
        ellipse("#8fd0ff", x, y, 5, 0.7)
    return drawing


def _draw_flower(petal_color: str, center_color: str, petal_count: int, radius: float) -> _Drawing:
    drawing = _Drawing("#02302c", "#086038")
    drawing.draw_rectangle("#5cc05a", 31, 30, 33, 64)
    drawing.draw_ellipse_pair("#5cc05a", 9, 56, 9, 3.2, -0.5)
    for petal in range(petal_count):
        angle = math.tau * (petal / petal_count - 0.25)
        x, y = 32 + 12.5 * math.cos(angle), 27 + 12.5 * math.sin(angle)
        drawing.draw_ellipse(petal_color, x, y, 10, min(8.2, 36 / petal_count), angle)
    drawing.draw_ellipse(center_color, 32, 27, radius)
    for seed in range(7):
        offset = cmath.rect(0.55 * radius * bool(seed), seed * math.tau / 6)
        drawing.draw_ellipse("#d98a1f", 32 + offset.real, 27 + offset.imag, 0.8)
    return drawing


_DRAW_FUNCTIONS: dict[str, Callable[[], _Drawing]] = {
    **{name: partial(_draw_animal, name) for name in ("Fox", "Panda", "Cat", "Bear")},
    **{
        name: partial(_draw_seascape, name)
        for name in ("Sailboat", "Lighthouse", "Whale", "Island")
    },
    "Daisy": partial(_draw_flower, _WHITE, "#ffc531", 12, 6),
    "Sunflower": partial(_draw_flower, "#ffd23e", "#4d2a18", 15, 10),
    "Poppy": partial(_draw_flower, "#ff6a62", _INK, 5, 5),
    "Aster": partial(_draw_flower, "#c79bff", "#ffe270", 8, 5),
}
PICTURE_NAMES = tuple(_DRAW_FUNCTIONS)


@cache
def draw_pictures() -> Bytes:
    """Return the pictures of `PICTURE_NAMES`, as (12, 64, 64, 3)."""
    images = (draw().image.reduce(_SUPERSAMPLING) for draw in _DRAW_FUNCTIONS.values())
    return np.stack([np.asarray(image) for image in images])
