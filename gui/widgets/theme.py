"""Colours and font sizes of the light and dark themes. Query them at paint time: they can change.

Colours, fonts, pens and brushes are cached and shared, so copy one before mutating it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QIcon,
    QPainter,
    QPalette,
    QPen,
    QPixmap,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from core.document.circuit import Tone
from gui.widgets.restyling import replace_style_sheet
from resources import RESOURCE_DIRECTORY


class Theme(NamedTuple):
    name: str
    window: str
    card: str
    well: str  # background of an inset area of a card
    border: str
    plain: str  # text colour; this and the next four are the values of `Tone`
    muted: str
    accent: str
    good: str
    warn: str
    danger: str
    button: str  # fill colour of the primary button
    # `neuron_off` is close to `card` in both themes, so that active neurons stand out.
    neuron_on: str
    neuron_off: str
    neuron_outline: str
    positive: str
    negative: str
    series: tuple[str, ...]  # for memories, basins and curves
    scale: float = 1.0  # factor on all font sizes, for presentation mode


LIGHT = Theme(
    "light",
    window="#f2f3f7",
    card="#ffffff",
    well="#f2f3f7",
    border="#dfe2ea",
    plain="#1b1f30",
    muted="#636b84",
    accent="#4f46e5",
    good="#087f5f",
    warn="#8f5b00",
    danger="#c0291d",
    button="#4f46e5",
    neuron_on="#2b2a73",
    neuron_off="#ebe9e1",
    neuron_outline="#2b2a73",
    positive="#d6502a",
    negative="#2777b8",
    series=("#0e9f7e", "#8b5cf6", "#e08600", "#2b8ad6", "#db4a8c", "#6c9a12", "#a2653e", "#00a0b8"),
)
DARK = Theme(
    "dark",
    window="#12141c",
    card="#1c1f2b",
    well="#262a3a",
    border="#343950",
    plain="#e9ebf4",
    muted="#9aa2bb",
    accent="#a09bff",
    good="#4cd3a5",
    warn="#f2c060",
    danger="#ff8a7d",
    button="#5b53ee",
    neuron_on="#cfccff",
    neuron_off="#30344a",
    neuron_outline="#8f8cdb",
    positive="#f27b55",
    negative="#5aaae9",
    series=("#35c9a5", "#ac8cff", "#f5a93c", "#5db0f2", "#f277ae", "#a0c947", "#cf9872", "#4fd0e0"),
)

CACHE_SIZE = 1024  # maximum number of entries in each cache

_current_theme = LIGHT


def get_theme() -> Theme:
    return _current_theme


def set_theme(new_theme: Theme) -> None:
    """Set the theme for subsequent drawing. `apply_theme` also restyles Qt's own widgets."""
    global _current_theme
    _current_theme = new_theme


def apply_theme(new_theme: Theme) -> None:
    """Restyle the application. Views detect the change on their next frame."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if new_theme == _current_theme and app.styleSheet():
        return
    set_theme(new_theme)
    app.setPalette(_create_palette(new_theme))
    replace_style_sheet(app, _create_style_sheet(new_theme))


@contextmanager
def use_theme(theme: Theme) -> Iterator[None]:
    """Draw with `theme` inside the block."""
    previous_theme = get_theme()
    set_theme(theme)
    try:
        yield
    finally:
        set_theme(previous_theme)


def pin_theme(window: QWidget) -> None:
    """Style the widgets of `window` with the current theme, overriding any later `apply_theme`."""
    text_rule = f"QWidget {{ color: {_current_theme.plain}; }}"  # Palettes are not inherited.
    window.setStyleSheet(text_rule + _create_style_sheet(_current_theme))


def _to_cache_key(value: str | QColor) -> str | int:
    """Return a hashable key. Creating a QColor, QPen or QBrush costs more than drawing with it."""
    return value if isinstance(value, str) else value.rgba()


def _from_cache_key(key: str | int) -> QColor:
    return QColor(key) if isinstance(key, str) else QColor.fromRgba(key)


def get_color(value: str | QColor, alpha: float = 1.0) -> QColor:
    return _create_color(_to_cache_key(value), alpha)


@lru_cache(maxsize=CACHE_SIZE)
def _create_color(key: str | int, alpha: float) -> QColor:
    color = _from_cache_key(key)
    color.setAlphaF(alpha)
    return color


def mix_colors(base: str | QColor, other: str | QColor, fraction: float) -> QColor:
    """Interpolate linearly from `base` (`fraction` = 0) to `other` (`fraction` = 1)."""
    return _interpolate_colors(
        _to_cache_key(base), _to_cache_key(other), round(fraction * 510) / 510
    )


@lru_cache(maxsize=CACHE_SIZE)
def _interpolate_colors(base: str | int, other: str | int, fraction: float) -> QColor:
    channel_pairs = zip(
        *(_from_cache_key(key).rgb().to_bytes(4) for key in (base, other)), strict=True
    )
    return _from_cache_key(int.from_bytes(round(x + (y - x) * fraction) for x, y in channel_pairs))


def get_background_tint(value: str | QColor) -> QColor:
    """Return a pale tint of the colour `value`, as a background for text in that colour."""
    return mix_colors(_current_theme.card, value, 0.13)


def get_tone_color(tone: Tone) -> str:
    value: str = getattr(_current_theme, tone)
    return value


def get_series_color(index: int) -> str:
    return _current_theme.series[index % len(_current_theme.series)]


def get_sign_color(value: float) -> str:
    return (
        _current_theme.positive
        if value > 0
        else _current_theme.negative
        if value < 0
        else _current_theme.muted
    )


def scale_length(length: float) -> int:
    """Return `length` in pixels, multiplied by the theme's font scale."""
    return round(length * _current_theme.scale)


def get_font(size: float = 13, bold: bool = False) -> QFont:
    return _create_font(max(1, scale_length(size)), bold)


@cache
def _create_font(pixel_size: int, bold: bool) -> QFont:
    font = QFont()
    font.setPixelSize(pixel_size)
    font.setBold(bold)
    return font


def measure_text(text: str, size: float = 13, bold: bool = False) -> tuple[float, float]:
    """Return the width and height of one line of `text`, in pixels."""
    return _measure_text(text, max(1, scale_length(size)), bold)


@lru_cache(maxsize=CACHE_SIZE)
def _measure_text(text: str, pixel_size: int, bold: bool) -> tuple[float, float]:
    metrics = QFontMetricsF(_create_font(pixel_size, bold))
    return metrics.horizontalAdvance(text), metrics.height()


def get_pen(
    value: str | QColor, width: float = 1, dashed: bool = False, rounded: bool = False
) -> QPen:
    return _create_pen(_to_cache_key(value), width, dashed, rounded)


@lru_cache(maxsize=CACHE_SIZE)
def _create_pen(key: str | int, width: float, dashed: bool, rounded: bool) -> QPen:
    pen = QPen(_create_brush(key), width)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap if rounded else Qt.PenCapStyle.FlatCap)
    if dashed:
        pen.setDashPattern([max(2.2, 5 / width), max(1.2, 3.5 / width)])
    return pen


def get_brush(value: str | QColor) -> QBrush:
    return _create_brush(_to_cache_key(value))


@lru_cache(maxsize=CACHE_SIZE)
def _create_brush(key: str | int) -> QBrush:
    return QBrush(_from_cache_key(key))


@lru_cache(maxsize=256)
def get_icon_renderer(name: str, stroke_color: str) -> QSvgRenderer:
    """Return a renderer for resources/icons/`name`.svg in `stroke_color`."""
    source = (RESOURCE_DIRECTORY / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(QByteArray(source.replace(b"currentColor", stroke_color.encode())))


def get_icon(name: str, stroke_color: str = "", size: int = 64) -> QIcon:
    return _create_icon(name, stroke_color or _current_theme.plain, size)


@cache
def _create_icon(name: str, stroke_color: str, size: int) -> QIcon:
    icon = QIcon()
    for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.3)):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            get_icon_renderer(name, stroke_color).render(painter, QRectF(pixmap.rect()))
        icon.addPixmap(pixmap, mode)
    return icon


def _create_palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.card), QColor(theme.card)), QPalette.ColorRole
    for roles, value in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.plain),
        ((role.Base, role.ToolTipBase), theme.card),
        ((role.AlternateBase,), theme.well),
        ((role.PlaceholderText,), theme.muted),
        ((role.Highlight, role.Accent), theme.button),
        ((role.Link,), theme.accent),
        ((role.HighlightedText,), "#ffffff"),
    ):
        for color_role in roles:
            palette.setColor(color_role, QColor(value))
    for color_role in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, color_role, mix_colors(theme.card, theme.muted, 0.55)
        )
    return palette


def _create_style_sheet(theme: Theme) -> str:
    tints = {
        f"soft_{name}": get_background_tint(getattr(theme, name)).name()
        for name in ("accent", "good", "warn")
    }
    sizes = {f"px{size}": f"{scale_length(size)}px" for size in (11, 12, 13, 14, 16, 19)}
    return Template((RESOURCE_DIRECTORY / "style.qss").read_text("utf-8")).substitute(
        theme._asdict() | tints | sizes,
        faint=mix_colors(theme.card, theme.muted, 0.55).name(),
        button_hover=mix_colors(theme.button, "#000000", 0.14).name(),
        icons=(RESOURCE_DIRECTORY / "icons").as_posix(),
    )
