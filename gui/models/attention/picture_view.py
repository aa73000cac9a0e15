"""The cue, which can be painted on, beside the recalled picture and above the weights."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import override

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QButtonGroup

from core.arrays import Floats
from core.document.model_spec import Point
from core.models.attention.cues import ScribbleOnCue, SetCueFromMemory
from core.models.attention.document import AttentionDocument
from core.numbers import format_count
from gui.models.attention.bars import WeightBars
from gui.models.attention.stage import AttentionStage
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.draggable_view import DraggableView, EditSequence
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    draw_rounded_rect,
    draw_text,
    select_fitting_text,
)
from gui.widgets.factories import create_button, format_tooltip
from gui.widgets.images import create_color_image, draw_cells
from gui.widgets.theme import get_theme, scale_length

INK_RADIUS, MASK_RADIUS = 0.03, 0.11  # as fractions of the picture's longer side
CAPTION_HEIGHT, ARROW_WIDTH = 22, 34

_mixing_executor = ThreadPoolExecutor(max_workers=1)


class PictureRecallView(DraggableView, PaintedView):
    """Releasing the brush starts the recall. The arrow keys choose another memory."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document = session.get_document(AttentionDocument)
        self.is_ink = True
        self._is_hidden = False
        self._cue_image = QImage()
        self._result_levels: Future[Floats]
        self._last_point: Point | None = None
        self._starts_on_result = False
        self._memory_index = 0
        self.setMouseTracking(True)
        self.setAccessibleDescription("Drag on the cue to damage it. Arrow keys choose a memory")

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.session.is_answer_hidden

    @override
    def refresh_content(self) -> None:
        self.document = document = self.session.get_document(AttentionDocument)
        self._is_hidden = self.session.is_answer_hidden
        self._cue_image = create_color_image(document.to_picture(document.cue))
        # Mixing 1,000 pictures takes 3 ms, during which the other panels refresh.
        self._result_levels = _mixing_executor.submit(lambda: document.levels)
        self.update()

    def compute_picture_rects(self) -> tuple[QRectF, QRectF]:
        """Return the rectangles of the cue and of the result."""
        _, row_count, column_count, _ = self.document.stored.shape
        gap, caption_height = scale_length(ARROW_WIDTH), scale_length(CAPTION_HEIGHT)
        available_size = QSizeF((self.width() - gap) / 2, 0.6 * self.height() - caption_height)
        size = QSizeF(column_count, row_count).scaled(
            available_size.expandedTo(QSizeF(1, 1)), Qt.AspectRatioMode.KeepAspectRatio
        )
        top = max(0, available_size.height() - size.height()) / 3
        cue_rect = QRectF(QPointF((self.width() - gap) / 2 - size.width(), top), size)
        return cue_rect, cue_rect.translated(size.width() + gap, 0)

    @property
    def bars(self) -> WeightBars:
        top = self.compute_picture_rects()[0].bottom() + scale_length(CAPTION_HEIGHT)
        area = QRectF(0, top, self.width(), self.height() - top - scale_length(4))
        return WeightBars(self.document, area, self._is_hidden)

    @override
    def paint(self, painter: QPainter) -> None:
        cue_rect, result_rect = self.compute_picture_rects()
        theme, has_result = get_theme(), self.document.mixture is not None and not self._is_hidden
        draw_cells(painter, cue_rect, self._cue_image)
        if has_result:
            picture = self.document.to_picture(self._result_levels.result())
            draw_cells(painter, result_rect, create_color_image(picture))
        else:
            draw_rounded_rect(painter, result_rect, theme.well, scale_length(6))
            draw_text(painter, result_rect, "?", ALIGN_CENTER, size=40)
        draw_text(
            painter,
            QRectF(cue_rect.topRight(), result_rect.bottomLeft()),
            "→",
            ALIGN_CENTER,
            size=22,
        )
        result_caption = f"after {format_count(self.document.clock, 'update')}"
        for rect, captions in (
            (cue_rect, ("the cue: draw on it", "the cue")),
            (result_rect, (result_caption if has_result else "what comes back",)),
        ):
            caption_rect = QRectF(
                rect.left(), rect.bottom(), rect.width(), scale_length(CAPTION_HEIGHT)
            )
            text = select_fitting_text(rect.width(), *captions, size=12)
            draw_text(painter, caption_rect, text, ALIGN_CENTER, size=12)
        self.bars.paint(painter)

    @override
    def create_drag_edits(self, point: QPointF) -> EditSequence:
        rect = self.compute_picture_rects()[self._starts_on_result]
        _, row_count, column_count, _ = self.document.stored.shape
        offset = (point - rect.topLeft()) * column_count / rect.width()
        start, self._last_point = self._last_point, (offset.x(), offset.y())
        radius = max(row_count, column_count) * (INK_RADIUS if self.is_ink else MASK_RADIUS)
        from_result = self._starts_on_result and start is None
        return [
            ScribbleOnCue(
                start or self._last_point, self._last_point, radius, self.is_ink, from_result
            )
        ]

    @override
    def create_nudge_edits(self, dx: int, dy: int) -> EditSequence:
        if not (labels := self.document.labels):
            return []
        self._memory_index = (self._memory_index + dx + dy) % len(labels)
        return [SetCueFromMemory(labels[self._memory_index], "half")]

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        cue_rect, result_rect = self.compute_picture_rects()
        self._last_point, self._starts_on_result = None, result_rect.contains(event.position())
        if self._starts_on_result or cue_rect.contains(event.position()):
            self.session.playback.pause()
            super().mousePressEvent(event)
        elif name := self.bars.find_memory_at(event.position()):
            self.session.apply_and_run(SetCueFromMemory(name, "half"))

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point, shapes = event.position(), Qt.CursorShape
        name = self.bars.find_memory_at(point)
        self.setToolTip(format_tooltip(name) if name else "")
        is_on_picture = any(rect.contains(point) for rect in self.compute_picture_rects())
        idle_shape = shapes.PointingHandCursor if name else shapes.ArrowCursor
        self.setCursor(shapes.CrossCursor if is_on_picture else idle_shape)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self.session.enqueue_command(self.session.start_playback)
        super().mouseReleaseEvent(event)


def create_picture_stage(session: Session) -> AttentionStage:
    view = PictureRecallView(session)
    group = QButtonGroup(view)
    for text, tooltip, is_ink in (
        ("Scribble", "Draw on the cue in ink", True),
        ("Mask", "Cover part of the cue in grey", False),
    ):
        button = create_button(text, tooltip, partial(setattr, view, "is_ink", is_ink))
        button.setCheckable(True)
        button.setChecked(is_ink)
        group.addButton(button)
    return AttentionStage(session, view, *group.buttons())
