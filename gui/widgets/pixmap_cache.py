"""Caching of slow, rarely changing drawing: pixmaps on raster devices, vectors otherwise."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPixmap

from gui.widgets.theme import Theme, get_theme

DrawFunction = Callable[..., None]
MAX_UNCACHED_ITEMS = 2
MAX_SPRITE_RADIUS = 80  # pixels; caching larger sprites would use too much memory


def is_raster_painter(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def fill_background(painter: QPainter, rect: QRect | QRectF) -> None:
    """Fill `rect` with the card colour, except in a vector figure, which may be transparent."""
    if is_raster_painter(painter):
        painter.fillRect(rect, get_theme().card)


class CachedLayer:
    """The static part of a drawing, cached in a pixmap."""

    def __init__(self, draw_function: Callable[[QPainter], None], size: QSize) -> None:
        self._draw_function, self._size = draw_function, size
        self._pixmap: QPixmap | None = None

    def paint(self, painter: QPainter) -> None:
        if not is_raster_painter(painter):
            self._draw_function(painter)
            return
        pixel_ratio = painter.deviceTransform().m11()
        if self._pixmap is None or self._pixmap.devicePixelRatio() != pixel_ratio:
            self._pixmap = _render_pixmap(
                self._draw_function, self._size, pixel_ratio, QColor(get_theme().card)
            )
        painter.drawPixmap(0, 0, self._pixmap)


class IncrementalLayer[K]:
    """A drawing of many items, which caches all but the few that changed last, as in a drag."""

    def __init__(self, size: QSize) -> None:
        self._size = size
        self._styles: Mapping[K, object] = {}
        self._uncached_keys: list[K] = []
        self._layer: CachedLayer | None = None

    def paint(
        self,
        painter: QPainter,
        styles: Mapping[K, object],
        draw_items: Callable[[QPainter, Iterable[K]], None],
    ) -> None:
        """`styles` has each item's appearance, back to front. The cache covers what is behind."""
        changed_keys = [key for key, style in styles.items() if self._styles.get(key) != style]
        is_comparable, self._styles = styles.keys() == self._styles.keys(), styles
        if not is_comparable or len(changed_keys) > MAX_UNCACHED_ITEMS:
            self._layer, self._uncached_keys = None, []  # The next frame may discard a pixmap too.
            draw_items(painter, styles)
            return
        if self._layer is None or not set(changed_keys).issubset(self._uncached_keys):
            self._uncached_keys = changed_keys
            cached_keys = [key for key in styles if key not in changed_keys]
            self._layer = CachedLayer(lambda target: draw_items(target, cached_keys), self._size)
        self._layer.paint(painter)
        draw_items(painter, self._uncached_keys)


class SpriteRenderer:
    """Draws repeated shapes of at most `radius` pixels from cached pixmaps."""

    def __init__(self, painter: QPainter, draw_function: DrawFunction, radius: float) -> None:
        self._painter, self._draw_function, self._radius = painter, draw_function, int(radius) + 1
        is_cacheable = radius <= MAX_SPRITE_RADIUS and is_raster_painter(painter)
        self._pixel_ratio = painter.deviceTransform().m11() if is_cacheable else None

    def draw_sprite(self, x: float, y: float, *style: Any) -> None:
        """Equivalent to `draw_function(painter, QPointF(x, y), *style)`, to the nearest pixel."""
        if self._pixel_ratio is None:
            self._draw_function(self._painter, QPointF(x, y), *style)
        else:
            sprite = _render_sprite(
                self._draw_function, style, self._radius, self._pixel_ratio, get_theme()
            )
            self._painter.drawPixmap(QPointF(x - self._radius, y - self._radius), sprite)


@lru_cache(maxsize=256)
def _render_sprite(
    draw_function: DrawFunction, style: tuple[Any, ...], radius: int, pixel_ratio: float, _: Theme
) -> QPixmap:
    center, size = QPointF(radius, radius), QSize(2 * radius, 2 * radius)
    return _render_pixmap(
        lambda painter: draw_function(painter, center, *style),
        size,
        pixel_ratio,
        QColor(Qt.GlobalColor.transparent),
    )


def _render_pixmap(
    draw_function: Callable[[QPainter], None], size: QSize, pixel_ratio: float, background: QColor
) -> QPixmap:
    pixmap = QPixmap(size * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(background)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_function(painter)
    return pixmap
