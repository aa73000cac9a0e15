"""Rendering of widgets to PNG, SVG and PDF with their own paint code, to match the screen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPainterStateGuard,
    QPdfWriter,
    QPicture,
    QRegion,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from core.errors import InputError
from core.files.disk import replace_file
from core.jobs import Job, run_job
from gui.widgets.rendering.settings import DEFAULT_SETTINGS, MAX_SIDE, FigureSettings
from gui.widgets.rendering.svg import normalize_svg, sanitize_xml_text
from gui.widgets.theme import get_theme

FIGURE_FORMATS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
PNG_PIXEL_RATIO = 2  # PNG pixels per logical screen pixel.

FigureEncoder = Callable[[], bytes]


@runtime_checkable
class PaintedWidget(Protocol):
    def paint_widget(self, painter: QPainter) -> None:
        """Paint as `paintEvent` does, on any device."""


class ExportFigure(NamedTuple):
    size: QSize
    paint: Callable[[QPainter], None]
    title: str = ""
    is_transparent: bool = False
    png_pixel_ratio: float = PNG_PIXEL_RATIO


def apply_figure_settings(figure: ExportFigure, settings: FigureSettings) -> ExportFigure:
    """Magnify `figure`, which was laid out for `settings`, and set its background."""
    size = settings.parse_size()
    scaled_size = size or figure.size * settings.scale
    if max(scaled_size.width(), scaled_size.height()) > MAX_SIDE:
        raise InputError(
            f"At font size {settings.font_size:g} the figure is {scaled_size.width()}x"
            f"{scaled_size.height()} pixels; the limit is {MAX_SIDE} for each side."
        )
    # A view with a minimum size may be larger than requested; it shrinks rather than clips.
    scale = min(
        scaled_size.width() / figure.size.width(), scaled_size.height() / figure.size.height()
    )

    def paint(painter: QPainter) -> None:
        painter.scale(scale, scale)
        figure.paint(painter)

    pixel_ratio = 1 if size else PNG_PIXEL_RATIO
    return ExportFigure(scaled_size, paint, figure.title, settings.transparent, pixel_ratio)


def create_widget_figure(widget: QWidget) -> ExportFigure:
    """Return a figure that paints `widget` at its current size."""
    return ExportFigure(widget.size(), lambda painter: draw_widget(painter, widget, QPoint()))


def save_figure(widget: QWidget, path: Path, settings: FigureSettings = DEFAULT_SETTINGS) -> None:
    """Write `widget` to `path`, in the format given by the suffix."""
    run_job(create_save_job(apply_figure_settings(create_widget_figure(widget), settings), path))


def create_save_job(figure: ExportFigure, path: Path) -> Job[None]:
    """Render `figure` now; return a job that encodes and writes it, and may run in a thread."""
    renderers = {".png": _render_png, ".svg": _render_svg, ".pdf": _render_pdf}
    if path.suffix.lower() not in renderers:
        raise InputError(f"Cannot write {path.name}: the file name must end in .png, .svg or .pdf.")
    return _write_figure(renderers[path.suffix.lower()](figure), path)


def _write_figure(encode: FigureEncoder, path: Path) -> Job[None]:
    with replace_file(path) as temporary_path:
        temporary_path.write_bytes(encode())
        yield 1.0


def capture_bytes(write: Callable[[QIODevice], object]) -> bytes:
    """Return the bytes that `write` produces. With a file, Qt would ignore a disk-full error."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def render_image(figure: ExportFigure, pixel_ratio: float | None = None) -> QImage:
    """`pixel_ratio` defaults to that of the figure's PNG."""
    pixel_ratio, formats = pixel_ratio or figure.png_pixel_ratio, QImage.Format
    image_format = (
        formats.Format_ARGB32_Premultiplied if figure.is_transparent else formats.Format_RGB32
    )
    image = QImage(figure.size * pixel_ratio, image_format)
    image.fill(Qt.GlobalColor.transparent)
    image.setDevicePixelRatio(pixel_ratio)
    _paint_figure(figure, image)
    return image


def create_pdf_writer(device: QIODevice, title: str) -> QPdfWriter:
    """Return a writer whose unit is one screen pixel; other resolutions distort plot axes."""
    writer = QPdfWriter(device)
    writer.setResolution(QPicture().logicalDpiX())
    writer.setTitle(sanitize_xml_text(title))  # it is also stored in the XMP metadata
    writer.setCreator("Hebbscope")
    return writer


def set_page_size(writer: QPdfWriter, size_inches: QSizeF) -> None:
    """Give `writer` pages of exactly `size_inches`, without margins."""
    match_policy = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(size_inches, QPageSize.Unit.Inch, "", match_policy))
    writer.setPageMargins(QMarginsF())


def draw_widget(painter: QPainter, widget: QWidget, position: QPoint) -> None:
    run_job(create_draw_job(painter, widget, position))


def create_draw_job(painter: QPainter, widget: QWidget, position: QPoint) -> Job[None]:
    """Draw `widget` and each child separately: vector formats ignore Qt's widget clipping."""
    with QPainterStateGuard(painter):
        painter.translate(position)
        painter.setClipRect(widget.rect(), Qt.ClipOperation.IntersectClip)
        _draw_without_children(painter, widget)
        yield 0.0
        for child in () if isinstance(widget, pg.GraphicsView) else widget.children():
            if isinstance(child, QWidget) and not (child.isHidden() or child.isWindow()):
                yield from create_draw_job(painter, child, child.pos())


def _draw_without_children(painter: QPainter, widget: QWidget) -> None:
    if isinstance(widget, PaintedWidget) and isinstance(painter.device(), QPdfWriter):
        # A QPicture would encode each image as a PNG, which takes longer than all the rest.
        painter.save()
        painter.setFont(widget.font())
        painter.setPen(get_theme().plain)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        widget.paint_widget(painter)
        painter.restore()
        return
    with _record_painting(painter) as target_painter:
        if isinstance(widget, pg.GraphicsView):
            _render_plot(target_painter, widget)
        else:
            widget.render(target_painter, QPoint(), QRegion(), QWidget.RenderFlag(0))


def _render_plot(painter: QPainter, plot: pg.GraphicsView) -> None:
    background = plot.backgroundBrush()
    plot.setBackgroundBrush(Qt.BrushStyle.NoBrush)  # The figure has its own, or none.
    try:
        plot.render(painter, QRectF(plot.rect()), plot.rect())
    finally:
        plot.setBackgroundBrush(background)


@contextmanager
def _record_painting(painter: QPainter) -> Iterator[QPainter]:
    """Paint vector output through a QPicture: direct SVG rendering loses offset and clipping.

    So is a transparent image, since views then use neither backgrounds nor opaque cached layers.
    """
    device = painter.device()
    if isinstance(device, QImage) and not device.hasAlphaChannel():
        yield painter
        return
    recording = QPicture()
    with QPainter(recording) as recorder:
        recorder.setRenderHints(painter.renderHints())
        yield recorder
    painter.drawPicture(0, 0, recording)


def _paint_figure(figure: ExportFigure, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        # Without this hint, a PDF stores images as JPEG.
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        if not figure.is_transparent:
            painter.fillRect(QRect(QPoint(), figure.size), get_theme().card)
        figure.paint(painter)


def _render_png(figure: ExportFigure) -> FigureEncoder:
    image = render_image(figure)
    return lambda: capture_bytes(lambda device: QImageWriter(device, b"png").write(image))


def _render_svg(figure: ExportFigure) -> FigureEncoder:
    def write_svg(device: QIODevice) -> None:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG 1.1 supports clipping.
        generator.setOutputDevice(device)
        generator.setResolution(QPicture().logicalDpiX())
        generator.setSize(figure.size)
        generator.setViewBox(QRect(QPoint(), figure.size))
        generator.setTitle(figure.title)
        generator.setDescription("Drawn by Hebbscope")
        _paint_figure(figure, generator)

    return partial(normalize_svg, capture_bytes(write_svg))


def _render_pdf(figure: ExportFigure) -> FigureEncoder:
    def write_pdf(device: QIODevice) -> None:
        writer = create_pdf_writer(device, figure.title)
        set_page_size(writer, QSizeF(figure.size) / writer.resolution())
        _paint_figure(figure, writer)

    return partial(bytes, capture_bytes(write_pdf))
