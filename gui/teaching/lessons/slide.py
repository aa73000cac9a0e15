"""Title, text and picture steps, painted into any rectangle of any QPainter."""

from functools import lru_cache
from typing import override

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QTextCursor, QTextDocument, QTextOption

from core.lessons.markup import render_html
from core.lessons.schema import LessonStep
from gui.shell.view import PaintedView
from gui.teaching.lessons.equation import FONT_SIZE, create_equation_renderers
from gui.widgets.pixmap_cache import is_raster_painter
from gui.widgets.theme import get_brush, get_theme

SLIDE_AREA = 1280 * 720  # in slide units; every length below is in those units
_MARGIN, _GAP = 64, 28
_FONT_SIZES = {"title": (76, 36), "text": (54, 40), "picture": (46, 28)}  # of title and text
_MIN_FONT_SCALE = 0.05


def paint_slide(
    painter: QPainter, target: QRectF, step: LessonStep, line_limit: int | None = None
) -> None:
    """Paint the slide `step` in `target`, without a background. Long text shrinks to fit.

    Only the first `line_limit` paragraphs and equations are painted, or all if it is None.
    """
    if target.isEmpty():
        return
    scale = (target.width() * target.height() / SLIDE_AREA) ** 0.5
    page = QRectF(QPointF(), target.size() / scale)
    page.adjust(_MARGIN, 0.75 * _MARGIN, -_MARGIN, -0.75 * _MARGIN)
    painter.save()
    painter.setClipRect(target, Qt.ClipOperation.IntersectClip)
    painter.translate(target.topLeft())
    painter.scale(scale, scale)
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    _fit_layout(step, page).paint(painter, line_limit)
    painter.restore()


class SlideView(PaintedView):
    _step: LessonStep | None = None
    _line_limit: int | None = None

    @property
    def line_count(self) -> int:
        """The number of paragraphs and equations."""
        step = self._step
        return sum(len(_split_lines(text)) for text in (step.text, step.equation)) if step else 0

    def set_line_limit(self, line_limit: int | None) -> None:
        if line_limit != self._line_limit:
            self._line_limit = line_limit
            self.update()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return (id(self.session.slide),)  # `_step` keeps that object alive

    @override
    def refresh_content(self) -> None:
        self._step = step = self.session.slide
        if step:
            description = step.picture.description if step.picture else ""
            self.setAccessibleDescription(f"{step.title}\n{step.text}\n{description}".strip())
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        if self._step:
            paint_slide(painter, QRectF(self.rect()), self._step, self._line_limit)


def _split_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


def _fit_layout(step: LessonStep, page: QRectF) -> _SlideLayout:
    max_height = page.height() * (0.45 if step.picture else 1)
    font_scale = 1.0
    while (layout := _SlideLayout(step, page, font_scale)).height > max_height:
        if font_scale < _MIN_FONT_SCALE:
            break
        font_scale *= min(0.92, (max_height / layout.height) ** 0.5)
    return layout


class _SlideLayout:
    """From the top: title, accent rule, picture, text, equations."""

    def __init__(self, step: LessonStep, page: QRectF, font_scale: float) -> None:
        theme, self._step, self._page = get_theme(), step, page
        self._gap = _GAP * font_scale
        title_size, text_size = _FONT_SIZES[step.slide or "text"]
        self._title = create_text_document(
            f"<b>{render_html(step.title)}</b>",
            theme.plain,
            title_size * font_scale,
            page.width(),
            is_centered=step.slide == "title",
        )
        self._text = create_text_document(
            render_slide_html(step.text),
            theme.muted if step.slide == "title" else theme.plain,
            text_size * font_scale,
            page.width(),
            is_centered=step.slide != "text",
        )
        self._equations = create_equation_renderers(step.equation)
        sizes = [renderer.viewBoxF().size() for renderer in self._equations]
        max_width = max([1, *(size.width() for size in sizes)])
        zoom = min(1.4 * text_size * font_scale / FONT_SIZE, page.width() / max_width)
        self._equation_sizes = [size * zoom for size in sizes]
        self._text_height = self._text.size().height() if step.text.strip() else 0
        self.height = (
            self._title.size().height()
            + 2 * self._gap
            + self._text_height
            + sum(size.height() + self._gap for size in self._equation_sizes)
        )

    def paint(self, painter: QPainter, line_limit: int | None) -> None:
        page, step = self._page, self._step
        free_height = max(0, page.height() - self.height)
        y = page.top() + (free_height / 2 if step.slide == "title" else 0)
        draw_text_document(painter, self._title, QPointF(page.left(), y))
        y += self._title.size().height()
        rule_left = page.center().x() - 48 if step.slide == "title" else page.left()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(get_brush(get_theme().accent))
        painter.drawRoundedRect(QRectF(rule_left, y + 0.5 * self._gap, 96, 6), 3, 3)
        y += 2 * self._gap
        if step.picture:
            frame = QRectF(page.left(), y, page.width(), free_height - self._gap / 2)
            _draw_picture(painter, frame, step.picture.data)
            y += free_height
        paragraph_count = len(_split_lines(step.text))
        if line_limit is not None and line_limit < paragraph_count:
            cursor = QTextCursor(self._text.findBlockByNumber(line_limit - 1))
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
            cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
        draw_text_document(painter, self._text, QPointF(page.left(), y))
        y += self._text_height + (free_height / 3 if step.slide == "text" else 0)
        equation_limit = None if line_limit is None else max(0, line_limit - paragraph_count)
        for renderer, size in zip(
            self._equations[:equation_limit], self._equation_sizes, strict=False
        ):
            y += self._gap
            renderer.render(painter, QRectF(QPointF(page.center().x() - size.width() / 2, y), size))
            y += size.height()


def render_slide_html(text: str) -> str:
    """Each line is a paragraph, or a list item if it starts with a hyphen and a space."""
    blocks = (
        f"<ul><li>{render_html(line[2:])}</li></ul>"
        if line.startswith("- ")
        else f"<p>{render_html(line)}</p>"
        for line in _split_lines(text)
    )
    return "".join(blocks)


def create_text_document(
    body: str, color: str, pixel_size: float, width: float, is_centered: bool = False
) -> QTextDocument:
    document, font = QTextDocument(), QFont()
    font.setPixelSize(max(1, round(pixel_size)))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the text is scaled
    font.setFeature(QFont.Tag("liga"), 0)  # A PDF would copy a ligature as one character.
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setIndentWidth(1.2 * pixel_size)
    alignment = Qt.AlignmentFlag.AlignHCenter if is_centered else Qt.AlignmentFlag.AlignLeft
    document.setDefaultTextOption(QTextOption(alignment))
    document.setDefaultStyleSheet(
        f"ul {{ margin: 0 }} p, li {{ margin-top: 0; margin-bottom: {0.45 * pixel_size:.0f}px }}"
    )
    document.setHtml(f"<body style='color:{color}'>{body}</body>")
    document.setTextWidth(width)
    return document


def draw_text_document(painter: QPainter, document: QTextDocument, position: QPointF) -> None:
    painter.save()
    painter.translate(position)
    document.drawContents(painter)
    painter.restore()


@lru_cache(maxsize=4)
def _decode_picture(data: bytes) -> QImage:
    return QImage.fromData(data)


def _draw_picture(painter: QPainter, frame: QRectF, data: bytes) -> None:
    image = _decode_picture(data)
    if image.isNull():
        return
    size = QSizeF(image.size()).scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
    target = QRectF(QPointF(), size)
    target.moveCenter(frame.center())
    if image.hasAlphaChannel():  # Dark lines on transparency would vanish in the dark theme.
        painter.fillRect(target, Qt.GlobalColor.white)
    device_width = painter.deviceTransform().mapRect(target).width()
    if is_raster_painter(painter) and 1 <= device_width < image.width():
        # QPainter's bilinear filter would drop thin lines.
        image = image.scaledToWidth(round(device_width), Qt.TransformationMode.SmoothTransformation)
    painter.drawImage(target, image)
