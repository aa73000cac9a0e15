"""The associator's layers as pictures that can be painted, above its learned pairs."""

from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter

from core.document.circuit import StyledText
from core.models.associator import pictures
from core.models.associator.cues import PaintInput
from core.models.associator.document import AssociatorDocument
from core.models.associator.edits import RecallFrom
from core.numbers import format_number
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.stage import CAPTION_HEIGHT, draw_picture
from gui.widgets.factories import set_accessible_text
from gui.widgets.images import create_heatmap_image, fit_picture_rect
from gui.widgets.painting.activity import create_activity_image
from gui.widgets.painting.shapes import CENTERED_FLAGS, get_contrast_color
from gui.widgets.text import Alignment, draw_elided_text
from gui.widgets.theme import get_font, get_pen, get_theme, scale_length

HINT = "Drag on f to paint · add noise under Probe"
GAP = 26  # between two layers' pictures, in unscaled pixels
PAIR_SIDE = 54  # of a learned picture
MIN_NUMBERED_CELL = 22  # a smaller cell shows no sum
MAX_NUMBERED_CELLS = 100


class LayerPicturesView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(
            self,
            "Layers as pictures",
            "Click or drag on f to paint it. Click a learned pair to recall from its key",
        )
        self.setMouseTracking(True)
        self.pictures: list[pictures.LayerPicture] = []
        self.layer_rects: list[QRectF] = []
        self.pair_tiles: list[tuple[int, QRectF, QImage, str]] = []
        self._pair_cache_key: object = None
        self._stroke: tuple[object, int, bool] | None = None  # gesture, picture index, is_on
        self._last_point = QPointF()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        return session.document, session.is_answer_hidden, session.selection.neuron, self.size()

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.sync_with_session()

    @override
    def refresh_content(self) -> None:
        document = self._document = self.session.get_document(AssociatorDocument)
        self.pictures = pictures.build_layer_pictures(document, self.session.is_answer_hidden)
        self._images = [
            create_heatmap_image(picture.values, float(np.abs(picture.values).max()))
            if picture.is_sums
            else create_activity_image(picture.values, 1)
            for picture in self.pictures
        ]
        if self._pair_cache_key != (cache_key := (document.memory, self.size(), get_theme())):
            self._pair_cache_key = cache_key
            self._layout_pairs(document)
        gap, count = scale_length(GAP), len(self._images)
        bottom = min((rect.top() for _, rect, _, _ in self.pair_tiles), default=self.height())
        width = (self.width() - gap * count) / count
        height = bottom - gap - scale_length(CAPTION_HEIGHT)
        self.layer_rects = [
            fit_picture_rect(QRectF(gap / 2 + index * (width + gap), 4, width, height), image)
            for index, image in enumerate(self._images)
        ]
        self.update()

    def _layout_pairs(self, document: AssociatorDocument) -> None:
        """Lay out as many pairs as fit in one centred row."""
        memory, side, gap = document.memory, scale_length(PAIR_SIDE), scale_length(14)
        top, x = self.height() - side - scale_length(CAPTION_HEIGHT), 0
        self.pair_tiles = []
        for index, pair in enumerate(memory.pairs):
            levels = pictures.build_pair_pictures(document, index)
            if x + len(levels) * side > self.width():
                break
            names = memory.keys.names[pair.key], f"→ {memory.values.names[pair.value]}"
            for picture, name in zip(levels, names, strict=False):
                image = create_activity_image(picture, 1)
                rect = fit_picture_rect(QRectF(x, top, side, side), image)
                self.pair_tiles.append((index, rect, image, name))
                x += side + 2
            x += gap
        for _, rect, _, _ in self.pair_tiles:
            rect.translate((self.width() - x + gap) // 2, 0)

    @override
    def paint(self, painter: QPainter) -> None:
        for index, picture in enumerate(self.pictures):
            draw_picture(painter, self.layer_rects[index], self._images[index], picture.caption)
            self._paint_cell_details(painter, index)
        if self.shows_hints:
            painter.setFont(get_font(12))
            painter.setPen(get_theme().muted)
            top = max(rect.bottom() for rect in self.layer_rects) + scale_length(CAPTION_HEIGHT)
            hint_rect = QRectF(0, top, self.width(), scale_length(GAP))
            draw_elided_text(painter, hint_rect, HINT, Alignment.AlignHCenter)
        active_pair = None if self._document.learning else self._document.trial.nearest_pair
        for index, rect, image, name in self.pair_tiles:
            caption = StyledText(name, "accent" if index == active_pair else "muted")
            draw_picture(painter, rect, image, caption)

    def get_cell_rect(self, picture_index: int, cell: int) -> QRectF:
        rect, width = self.layer_rects[picture_index], self._images[picture_index].width()
        side, (row, column) = rect.width() / width, divmod(cell, width)
        return QRectF(rect.left() + column * side, rect.top() + row * side, side, side)

    def _paint_cell_details(self, painter: QPainter, index: int) -> None:
        """Print the sums in their cells, and outline the neuron under the pointer."""
        picture, image = self.pictures[index], self._images[index]
        side = self.get_cell_rect(index, 0).width()
        is_legible = side >= scale_length(MIN_NUMBERED_CELL)
        if picture.is_sums and is_legible and picture.values.size <= MAX_NUMBERED_CELLS:
            painter.setFont(get_font(min(0.38 * side / get_theme().scale, 16)))
            for cell, total in enumerate(picture.values.ravel().tolist()):
                if total or self._document.has_ended:
                    color = image.pixelColor(cell % image.width(), cell // image.width())
                    painter.setPen(get_contrast_color(color))
                    text = format_number(round(total, 2), 2)
                    painter.drawText(self.get_cell_rect(index, cell), CENTERED_FLAGS, text)
        if (neuron := self.session.selection.neuron) is not None:
            layer, cell = self._document.locate_neuron(neuron)
            if layer == picture.side:
                painter.setPen(get_pen(get_theme().good, 2))
                painter.drawRect(self.get_cell_rect(index, cell))

    def _find_cell(self, point: QPointF) -> tuple[int, int] | None:
        """Return (picture index, cell index) at `point`."""
        for index, rect in enumerate(self.layer_rects):
            row_count, width = self.pictures[index].values.shape
            column, row = ((point - rect.topLeft()) * (width / rect.width())).toTuple()
            if 0 <= column < width and 0 <= row < row_count:
                return index, int(row) * width + int(column)
        return None

    def _get_neuron(self, picture_index: int, cell: int) -> int:
        return cell + self._document.pre_count * (self.pictures[picture_index].side == "g")

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, memory = event.position(), self._document.memory
        if event.button() != Qt.MouseButton.LeftButton:
            return
        for index, rect, _, _ in self.pair_tiles:
            if rect.contains(point):
                self.session.apply_and_run(RecallFrom(memory.keys.names[memory.pairs[index].key]))
        if (hit := self._find_cell(point)) and self.pictures[hit[0]].is_editable:
            is_on = bool(self.pictures[hit[0]].values.flat[hit[1]] <= 0.5)
            self._stroke, self._last_point = (object(), hit[0], is_on), point
            self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        hit = self._find_cell(point)
        self.session.update_selection(neuron=self._get_neuron(*hit) if hit else None)
        if self._stroke:
            gesture, index, is_on = self._stroke
            movement = self._last_point - point
            step_count = 1 + round(movement.manhattanLength())
            hits = (self._find_cell(point + movement * (n / step_count)) for n in range(step_count))
            neurons = {self._get_neuron(*each) for each in hits if each and each[0] == index}
            self._last_point = point
            if neurons:
                self.session.apply_edit(PaintInput(tuple(neurons), is_on), gesture)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._stroke = None

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self.session.update_selection(neuron=None)
