"""The base class of a central view that replaces the canvas, and the drawing of picture tiles."""

from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from core.document.circuit import StyledText
from core.jobs import Job
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.canvas.banner import PREDICTION_PROMPT, StatusBanner
from gui.widgets.factories import create_column_layout, create_label
from gui.widgets.guard import guard_event_handlers
from gui.widgets.images import draw_cells
from gui.widgets.text import Alignment, draw_elided_text
from gui.widgets.theme import get_font, get_pen, get_theme, get_tone_color, scale_length
lazy from core.tables import Table

CAPTION_HEIGHT, MIN_CAPTION_WIDTH = 20, 54


@guard_event_handlers
class _BannerFrame(QWidget):
    """Holds the banner outside any layout, so that a new text causes no relayout of the window."""

    def __init__(self) -> None:
        super().__init__()
        self.banner = StatusBanner(self)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.resize(event.size())


class StageView(View):
    """`content` below the status banner and the first warning, as the canvas shows them."""

    def __init__(self, session: Session, content: View) -> None:
        super().__init__(session)
        self._banner_frame = _BannerFrame()
        self.content, self.banner = content, self._banner_frame.banner
        self.warning_label = create_label(role="warn", wrap=True)
        self.warning_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = create_column_layout(self._banner_frame, self.warning_label, content, spacing=2)
        layout.setStretch(2, 1)
        self.column_layout = layout
        self.setLayout(layout)
        if content.focusPolicy() != Qt.FocusPolicy.NoFocus:
            self.setFocusProxy(content)

    @override
    def apply_style(self) -> None:
        self._banner_frame.setFixedHeight(scale_length(42))

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.session.is_answer_hidden

    @override
    def refresh_content(self) -> None:
        circuit, is_hidden = self.session.circuit, self.session.is_answer_hidden
        self.banner.set_line(PREDICTION_PROMPT if is_hidden else circuit.get_status())
        warning = "" if is_hidden else next(iter(circuit.get_warnings()), "")
        self.warning_label.setText(warning)
        self.warning_label.setVisible(bool(warning))

    @override
    def create_table(self) -> Table | Job[Table]:
        return self.content.create_table()

    @override
    def sync_with_session(self) -> None:
        super().sync_with_session()
        self.content.sync_with_session()


def draw_picture(painter: QPainter, rect: QRectF, image: QImage, caption: StyledText) -> None:
    """Draw `image` in `rect` with an outline, and `caption` below it."""
    draw_cells(painter, rect, image)
    painter.setPen(get_pen(get_theme().border))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(rect)
    painter.setFont(get_font(12))
    painter.setPen(get_tone_color(caption.tone))
    margin = max(scale_length(8), (scale_length(MIN_CAPTION_WIDTH) - rect.width()) / 2)
    caption_rect = QRectF(
        rect.left() - margin, rect.bottom(), rect.width() + 2 * margin, scale_length(CAPTION_HEIGHT)
    )
    draw_elided_text(painter, caption_rect, caption.text, Alignment.AlignHCenter)
