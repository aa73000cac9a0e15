"""Buttons that display a thumbnail, a title and a summary."""

from collections.abc import Sequence
from pathlib import Path
from typing import override

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from core.lessons.course import LessonListing, list_lessons
from gui.widgets.factories import set_accessible_text
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_brush, get_font, get_pen, get_theme, scale_length
from resources import RESOURCE_DIRECTORY

THUMBNAIL_SIZE = QSize(400, 220)
PADDING = 9
RETURN_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_WORD_WRAP_FLAGS = Qt.TextFlag.TextWordWrap.value


def get_thumbnail_path(name: str) -> Path:
    """Return the current theme's thumbnail path. `make pictures` pre-renders the files."""
    return RESOURCE_DIRECTORY / "thumbnails" / f"{name}-{get_theme().name}.png"


@guard_event_handlers
class Card(QAbstractButton):
    action_requested = Signal(str)  # the id of an action of the window

    def __init__(self, action_id: str, thumbnail_name: str, title: str, summary: str) -> None:
        super().__init__()
        self.thumbnail_name, self._title, self._summary = thumbnail_name, title, summary
        self._action_id = action_id
        self.clicked.connect(self._request_action)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        set_accessible_text(self, title, summary or title)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    @property
    def buttons(self) -> Sequence[QAbstractButton]:
        """The keyboard's focus targets, from top to bottom."""
        return [self]

    def _request_action(self) -> None:
        self.action_requested.emit(self._action_id)

    @override
    def sizeHint(self) -> QSize:
        return QSize(scale_length(200), self.heightForWidth(scale_length(200)))

    @override
    def heightForWidth(self, width: int) -> int:
        bottom = max(rect.bottom() for rect in self.compute_content_rects(width))
        return bottom + scale_length(PADDING)

    def compute_content_rects(self, width: int) -> tuple[QRect, QRect, QRect]:
        """Return the rectangles of the thumbnail, title and summary for a card of `width`."""
        content_width = width - 2 * scale_length(PADDING)
        height = content_width * THUMBNAIL_SIZE.height() // THUMBNAIL_SIZE.width()
        rects = [QRect(scale_length(PADDING), scale_length(6), content_width, height)]
        for text, text_font in (
            (self._title, get_font(13, True)),
            (self._summary, get_font(11)),
        ):
            rect = QRect(
                scale_length(PADDING), rects[-1].bottom() + scale_length(4), content_width, 0
            )
            rect.setHeight(
                QFontMetrics(text_font).boundingRect(rect, _WORD_WRAP_FLAGS, text).height()
            )
            rects.append(rect)
        return rects[0], rects[1], rects[2]

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in RETURN_KEYS and self.hasFocus():  # not on behalf of a child
            self.click()
        else:
            super().keyPressEvent(event)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        theme = get_theme()
        (thumbnail_rect, title_rect, summary_rect) = self.compute_content_rects(self.width())
        is_highlighted = self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(get_pen(theme.accent, 2) if is_highlighted else get_pen(theme.border))
            painter.setBrush(get_brush(theme.card))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 9, 9)
            self._paint_thumbnail(painter, thumbnail_rect)
            painter.setFont(get_font(13, bold=True))
            painter.setPen(theme.accent if is_highlighted else theme.plain)
            painter.drawText(title_rect, _WORD_WRAP_FLAGS, self._title)
            painter.setFont(get_font(11))
            painter.setPen(theme.muted)
            painter.drawText(summary_rect, _WORD_WRAP_FLAGS, self._summary)

    def _paint_thumbnail(self, painter: QPainter, rect: QRect) -> None:
        pixmap = QPixmap(get_thumbnail_path(self.thumbnail_name))  # Qt caches loaded files
        if not pixmap.isNull():
            size = rect.size() * self.devicePixelRatioF()
            transformation_mode = Qt.TransformationMode.SmoothTransformation
            painter.drawPixmap(rect, pixmap.scaled(size, mode=transformation_mode))


class LessonCard(Card):
    def __init__(self, listing: LessonListing) -> None:
        title = f"{list_lessons().index(listing) + 1}. {listing.title}"
        super().__init__(f"lesson-{listing.name}", listing.name, title, listing.summary)
        self.listing = listing
        self.setObjectName(f"card-{listing.name}")


class LectureCard(Card):
    """A wide card without a number, whose text is beside the thumbnail."""

    def __init__(self, listing: LessonListing) -> None:
        title = f"The lecture: {listing.title}"
        super().__init__(f"lesson-{listing.name}", listing.name, title, listing.summary)

    @override
    def compute_content_rects(self, width: int) -> tuple[QRect, QRect, QRect]:
        padding = scale_length(PADDING)
        thumbnail = QRect(padding, padding, scale_length(100), scale_length(55))
        text_rect = thumbnail.translated(thumbnail.width() + padding, 0)
        text_rect.setRight(width - padding)
        summary = text_rect.adjusted(0, scale_length(30), 0, 0)
        return thumbnail, text_rect.adjusted(0, padding, 0, -summary.height()), summary
