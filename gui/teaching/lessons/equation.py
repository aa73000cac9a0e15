"""Typesetting of a lesson's LaTeX as vector outlines."""

from functools import lru_cache
from typing import override

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget
lazy import ziamath  # The import takes about 0.3 s, and only lessons need it.

from core.lessons.latex import compute_layout_cost, describe_latex_error, normalize_lines
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_brush, get_theme, scale_length

FONT_SIZE = 20  # Pixels per em.


@lru_cache(maxsize=256)
def typeset_latex(latex: str) -> tuple[str, ...]:
    """Return one SVG per line of `latex`. It does not use Qt, so it may run in a worker thread."""
    compute_layout_cost(latex)
    ziamath.config.svg2 = False  # Qt renders the <symbol> elements of SVG 2 incorrectly.
    return tuple(map(_typeset_line, normalize_lines(latex)))


def _typeset_line(line: str) -> str:
    try:
        return str(ziamath.Latex(line, size=FONT_SIZE, color="currentColor").svg())
    except Exception as error:  # ziamath raises many exception types.
        raise describe_latex_error(line, error) from error


def create_equation_renderers(latex: str) -> list[QSvgRenderer]:
    """Return one renderer per line of `latex`, in the theme's text colour."""
    svg_lines = typeset_latex(latex) if latex else ()
    # Without an explicit stroke, Qt outlines every glyph in SVG and PDF, which looks bold.
    unstroked = (svg.replace("<svg ", '<svg stroke="transparent" ', 1) for svg in svg_lines)
    sources = (svg.replace("currentColor", get_theme().plain).encode() for svg in unstroked)
    return [QSvgRenderer(QByteArray(source)) for source in sources]


@guard_event_handlers
class EquationWidget(QWidget):
    def __init__(self, zoom: float = 1) -> None:
        super().__init__()
        self._zoom = zoom
        self._line_renderers: list[QSvgRenderer] = []
        self._line_limit: int | None = None
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_latex(self, latex: str) -> None:
        self._line_renderers = create_equation_renderers(latex)
        self.setAccessibleName(latex)
        self.setVisible(bool(self._line_renderers))
        self.updateGeometry()
        self.update()

    @property
    def line_count(self) -> int:
        return len(self._line_renderers)

    def set_line_limit(self, line_limit: int | None) -> None:
        """Paint only the first `line_limit` lines, or all if it is None. The size is unchanged."""
        if line_limit != self._line_limit:
            self._line_limit = line_limit
            self.update()

    def _compute_line_sizes(self, width: int) -> list[QSizeF]:
        sizes = [renderer.viewBoxF().size() for renderer in self._line_renderers]
        max_width = max((size.width() for size in sizes), default=1)
        scale = min(self._zoom * get_theme().scale, max(width - 20, 20) / max(max_width, 1))
        return [size * scale for size in sizes]

    @override
    def heightForWidth(self, width: int) -> int:
        return round(
            sum(size.height() + scale_length(8) for size in self._compute_line_sizes(width))
        ) + scale_length(16)

    @override
    def sizeHint(self) -> QSize:
        return QSize(scale_length(240), self.heightForWidth(self.width()))

    @override
    def resizeEvent(self, event: object) -> None:
        self.updateGeometry()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(get_brush(get_theme().well))
            painter.drawRoundedRect(self.rect(), 8, 8)
            y = float(scale_length(12))
            sizes = self._compute_line_sizes(self.width())[: self._line_limit]
            for renderer, size in zip(self._line_renderers, sizes, strict=False):
                renderer.render(
                    painter, QRectF(QPointF((self.width() - size.width()) / 2, y), size)
                )
                y += size.height() + scale_length(8)
