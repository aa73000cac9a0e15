"""The cue, which can be painted, beside the average of the samples and above the samples."""

from typing import Literal, override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from core.models.boltzmann import displays
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.edits import PaintCue
from core.models.boltzmann.fields import SAMPLE_COUNT
from core.tables import Table
from gui.models.boltzmann.base_view import LINE_HEIGHT, MachineView, draw_top_line
from gui.models.boltzmann.picture_grid import PictureGrid
from gui.shell.session import Session
from gui.views.stage import StageView
from gui.widgets.factories import set_accessible_text
from gui.widgets.images import create_mask_image, draw_cells
from gui.widgets.painting.shapes import CENTERED_FLAGS, get_contrast_color, get_neuron_color
from gui.widgets.theme import get_color, get_font, get_theme, scale_length
from gui.widgets.thumbnails import split_into_columns

HINT = "Drag on the cue to clamp · right-drag to free"
MIN_LABELLED_CELL = 34  # a smaller cell shows no text


class SamplesView(MachineView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(self, "Samples", HINT)
        self._stroke: tuple[object, Literal[-1, 0, 1]] | None = None  # gesture, value
        self._last_point = QPointF()

    @override
    def refresh_content(self) -> None:
        document = self._document = self.document
        line_height, width = scale_length(LINE_HEIGHT), self.width()
        height = self.height() - line_height * (4 if self.shows_hints else 3)
        rows, columns = displays.get_picture_shape(document)
        top_height = min(
            0.5 * height, (width / 2 - line_height) * rows / columns, 4 * line_height * rows
        )
        top_area = QRectF(line_height / 2, 1.3 * line_height, width - line_height, top_height)
        self._areas = split_into_columns(top_area, 2, line_height)
        self._areas.append(
            QRectF(1, top_height + 2.9 * line_height, width - 2, height - top_height)
        )
        self._means = displays.compute_sample_means(document)
        contents = document.cue_values[None], self._means[None], document.sample_states
        pictures = [displays.reshape_pictures(document, each, np.nan) for each in contents]
        self._free_mask = pictures[0][0] == 0
        pictures[0][0, self._free_mask] = -1
        self.grids = [PictureGrid(*each) for each in zip(pictures, self._areas, strict=True)]
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        theme, line_height = get_theme(), scale_length(LINE_HEIGHT)
        titles = (
            "Cue (tinted units are free)",
            "Average of the samples",
            f"{SAMPLE_COUNT} samples",
        )
        for grid, area, title in zip(self.grids, self._areas, titles, strict=True):
            grid.paint(painter)
            top = grid.rect.top() - 1.2 * line_height
            draw_top_line(
                painter, QRectF(area.left(), top, area.width(), line_height), title, theme.plain, 13
            )
        free_image = create_mask_image(self._free_mask, get_color(theme.warn, 0.3))
        draw_cells(painter, self.grids[0].rect, free_image)
        if self.grids[0].get_cell_rect(0, 0).width() >= scale_length(MIN_LABELLED_CELL):
            self._paint_cell_labels(painter)
        if self.shows_hints:
            footer = QRectF(self.rect()).translated(0, self.height() - line_height)
            draw_top_line(painter, footer, HINT, theme.muted)

    def _paint_cell_labels(self, painter: QPainter) -> None:
        painter.setFont(get_font(11))
        for cell, value in enumerate(self._document.cue_values.tolist()):
            fraction = (1 + self._means.item(cell)) / 2
            labels = (("−1", "?", "+1")[value + 1], float(value > 0)), (f"{fraction:.0%}", fraction)
            for grid, (text, level) in zip(self.grids, labels, strict=False):
                painter.setPen(get_contrast_color(get_neuron_color(level)))
                painter.drawText(grid.get_cell_rect(0, cell), CENTERED_FLAGS, text)

    def _find_unit(self, point: QPointF) -> int | None:
        hit = self.grids[0].find_cell(point, self._document.visible_count)
        return hit[1] if hit else None

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (unit := self._find_unit(event.position())) is not None:
            value: Literal[-1, 0, 1] = -1 if self._document.cue_values[unit] > 0 else 1
            is_freeing = event.button() == Qt.MouseButton.RightButton
            self._stroke = object(), 0 if is_freeing else value
            self._last_point = event.position()
            self.session.acquire_playback().pause()
            self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            point, (gesture, value) = event.position(), self._stroke
            movement, self._last_point = self._last_point - point, point
            step_count = 1 + round(movement.manhattanLength())
            units = {
                self._find_unit(point + movement * (n / step_count)) for n in range(step_count)
            }
            if painted := tuple(unit for unit in units if unit is not None):
                self.session.apply_edit(PaintCue(painted, value), gesture)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            self._stroke = None
            self.session.enqueue_command(self.session.start_playback)

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """On the cue, the right button paints; elsewhere the panel's menu opens."""
        event.setAccepted(self._find_unit(QPointF(event.pos())) is not None)


class SamplesStage(StageView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, SamplesView(session))

    @override
    def create_table(self) -> Table:
        return displays.build_sample_table(self.session.get_document(BoltzmannDocument))
