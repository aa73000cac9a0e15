"""Flows text, tables and drawings onto pages that paint on any device. Lengths are in 1/96 inch."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import QLineF, QLocale, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPageSize, QPainter, QPen

RESOLUTION = 96
MARGIN, FOOTER_HEIGHT = 56, 14
BLOCK_GAP = 8
INK, MUTED_INK, RULE_COLOR, HEADER_FILL = "#000000", "#555555", "#8c8c8c", "#eeeeee"
Alignment = Qt.AlignmentFlag
_WRAP_FLAGS = Qt.TextFlag.TextWordWrap.value | Qt.TextFlag.TextDontClip.value
_CELL_PADDING = 5


class TextStyle(NamedTuple):
    size: float = 13
    is_bold: bool = False
    color: str = INK
    alignment: Alignment = Alignment.AlignLeft


class PageBlock(NamedTuple):
    height: float
    paint: Callable[[QPainter], None]  # with the origin at the block's top left corner


type Page = list[tuple[float, PageBlock]]  # each block with its distance from the top margin


@cache
def get_page_size() -> QPageSize:
    uses_letter_paper = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    return QPageSize(QPageSize.PageSizeId.Letter if uses_letter_paper else QPageSize.PageSizeId.A4)


def get_content_size() -> QSizeF:
    return QSizeF(get_page_size().sizePixels(RESOLUTION)) - QSizeF(2 * MARGIN, 2 * MARGIN)


@cache
def get_print_font(size: float, is_bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(round(size))
    font.setBold(is_bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the preview is scaled
    font.setFeature(QFont.Tag("liga"), 0)  # a ligature breaks searching and copying in the PDF
    return font


@lru_cache(maxsize=4096)
def measure_text(text: str, style: TextStyle, width: float = 1e6) -> QSizeF:
    """The size of `text` wrapped at `width`. It is wider if a word is."""
    metrics = QFontMetricsF(get_print_font(style.size, style.is_bold))
    return metrics.boundingRect(QRectF(0, 0, width, 1e6), _WRAP_FLAGS, text).size()


def draw_text(painter: QPainter, rect: QRectF, text: str, style: TextStyle) -> None:
    painter.setFont(get_print_font(style.size, style.is_bold))
    painter.setPen(QColor(style.color))
    painter.drawText(rect, _WRAP_FLAGS | style.alignment.value, text)


def draw_rule(painter: QPainter, line: QLineF) -> None:
    painter.setPen(QPen(QColor(RULE_COLOR), 0.8))
    painter.drawLine(line)


def fit_text(text: str, style: TextStyle, width: float) -> str:
    """Insert line break opportunities into each word of `text` that is wider than `width`."""
    if measure_text(text, style, width).width() <= width:
        return text
    return " ".join(
        "\u200b".join(word) if measure_text(word, style).width() > width else word
        for word in text.split(" ")
    )


def create_text_block(text: str, style: TextStyle, width: float) -> PageBlock:
    text = fit_text(text, style, width)
    rect = QRectF(0, 0, width, measure_text(text, style, width).height())
    return PageBlock(rect.height(), lambda painter: draw_text(painter, rect, text, style))


def create_space_block(height: float) -> PageBlock:
    return PageBlock(height, lambda _painter: None)


def stack_blocks(blocks: Sequence[PageBlock], gap: float = 0) -> PageBlock:
    """Join `blocks` from top to bottom. No page break falls between them."""

    def paint_blocks(painter: QPainter) -> None:
        y = 0.0
        for block in blocks:
            _paint_block(painter, QPointF(0, y), block)
            y += block.height + gap

    return PageBlock(sum(block.height + gap for block in blocks) - gap, paint_blocks)


def join_blocks(left: PageBlock, right: PageBlock, right_x: float) -> PageBlock:
    """Place `right` beside `left`, with both at the top."""

    def paint_blocks(painter: QPainter) -> None:
        _paint_block(painter, QPointF(), left)
        _paint_block(painter, QPointF(right_x, 0), right)

    return PageBlock(max(left.height, right.height), paint_blocks)


def _paint_block(painter: QPainter, position: QPointF, block: PageBlock) -> None:
    painter.translate(position)
    block.paint(painter)
    painter.translate(-position)


def create_table_row(
    cells: Sequence[str],
    widths: Sequence[float],
    styles: Sequence[TextStyle],
    min_height: float = 0,
    is_shaded: bool = False,
) -> PageBlock:
    text_widths = [width - 2 * _CELL_PADDING for width in widths]
    texts = list(map(fit_text, cells, styles, text_widths, strict=True))
    text_height = max(
        size.height() for size in map(measure_text, texts, styles, text_widths, strict=True)
    )
    height = max(min_height, text_height + 6)

    def paint_row(painter: QPainter) -> None:
        rects = [QRectF(sum(widths[:i]), 0, width, height) for i, width in enumerate(widths)]
        painter.setPen(QPen(QColor(RULE_COLOR), 0.8))
        painter.setBrush(QColor(HEADER_FILL) if is_shaded else Qt.BrushStyle.NoBrush)
        painter.drawRects(rects)
        for rect, text, style in zip(rects, texts, styles, strict=True):
            if text:
                draw_text(painter, rect.adjusted(_CELL_PADDING, 3, -_CELL_PADDING, -3), text, style)

    return PageBlock(height, paint_row)


def measure_columns(rows: Sequence[Sequence[str]], font_size: float) -> list[float]:
    """The width that each column needs without wrapping. The first of `rows` is bold."""
    styles = [TextStyle(font_size, is_bold=index == 0) for index in range(len(rows))]
    return [
        max(size.width() for size in map(measure_text, column, styles, strict=True))
        + 2 * _CELL_PADDING
        + 1
        for column in zip(*rows, strict=True)
    ]


def fit_columns(widths: Sequence[float], total_width: float) -> list[float]:
    """Narrow the widest columns to one common width, until all fit in `total_width`."""
    remaining_width, limit = total_width, total_width
    for index, width in enumerate(sorted(widths)):
        limit = remaining_width / (len(widths) - index)
        if width > limit:
            break
        remaining_width -= width
    return [min(width, limit) for width in widths]


class PageFlow:
    """Appends blocks to `pages`. Each page after the first starts with `running_head`."""

    def __init__(self, running_head: PageBlock) -> None:
        self.pages: list[Page] = [[]]
        self._running_head, self._y = running_head, 0.0
        self._page_height = get_content_size().height() - FOOTER_HEIGHT

    def start_page(self) -> None:
        self.pages.append([(0, self._running_head)])
        self._y = self._running_head.height

    def add_block(self, block: PageBlock, gap: float = BLOCK_GAP) -> None:
        if self._y + gap + block.height > self._page_height:
            self.start_page()
        self._y += gap if self._y else 0
        self.pages[-1].append((self._y, block))
        self._y += block.height

    def add_row(self, row: PageBlock, header: PageBlock) -> None:
        """Continue a table. Its `header` is repeated after a page break."""
        if self._y + row.height > self._page_height:
            self.add_block(stack_blocks([header, row]))
        else:
            self.add_block(row, gap=0)

    def add_table(self, rows: Sequence[PageBlock], heading: PageBlock | None = None) -> None:
        """Keep `heading` with `rows`, and all `rows` on one page if they fit on one."""
        header, *body = rows
        headings = [heading] if heading else []
        height = sum(block.height for block in (self._running_head, *headings, *rows))
        unbroken_count = len(body) if height + 3 * BLOCK_GAP <= self._page_height else 1
        table = stack_blocks([header, *body[:unbroken_count]])
        self.add_block(stack_blocks([*headings, table], BLOCK_GAP))
        for row in body[unbroken_count:]:
            self.add_row(row, header)

    def finish_pages(self, footer: str) -> list[Page]:
        """Add `footer` and the page number to each page, and return the pages."""
        style, width = TextStyle(10, color=MUTED_INK), get_content_size().width()
        for number, page in enumerate(self.pages, 1):
            page_number = f"Page {number} of {len(self.pages)}"
            right = create_text_block(
                page_number, style._replace(alignment=Alignment.AlignRight), width
            )
            block = join_blocks(create_text_block(footer, style, width - 100), right, 0)
            page.append((self._page_height + FOOTER_HEIGHT, block))
        return self.pages


def paint_page(painter: QPainter, page: Page) -> None:
    """Paint `page` with the origin of `painter` at the top left corner of the paper."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for y, block in page:
        _paint_block(painter, QPointF(MARGIN, MARGIN + y), block)
