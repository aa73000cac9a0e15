"""The machine's exact distribution as bars, against the frequencies of the data."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from core.models.boltzmann import displays
from core.numbers import compute_ticks, format_number
from core.tables import Table
from gui.models.boltzmann.base_view import LINE_HEIGHT, MachineView
from gui.models.boltzmann.picture_grid import PictureGrid
from gui.shell.session import Session
from gui.widgets.factories import set_accessible_text
from gui.widgets.plots.plot import get_grid_color
from gui.widgets.text import Alignment, draw_centered_text, draw_elided_text
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, measure_text, scale_length
from gui.widgets.thumbnails import split_into_columns


class DistributionView(MachineView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(self, "Distribution", "Outlines are the data; bars are the machine")
        self._label_key: object = None

    @override
    def get_refresh_interval(self) -> float:
        return 0.045

    @override
    def create_table(self) -> Table:
        return displays.build_distribution_table(self.document)

    @override
    def refresh_content(self) -> None:
        document, line_height = self.document, scale_length(LINE_HEIGHT)
        self.bars = bars = displays.compute_distribution_bars(document)
        pictures = displays.reshape_pictures(document, bars.states, np.nan)
        left, has_rest = 1.7 * line_height, len(bars.data) > len(bars.states)
        column_width = (self.width() - left - 0.8 * line_height * has_rest) / len(bars.data)
        if pictures.shape[1] == 1 and column_width < 9 * pictures.shape[2]:
            pictures = pictures.swapaxes(1, 2)
        aspect_ratio = pictures.shape[1] / pictures.shape[2]
        label_height = min(0.8 * column_width * aspect_ratio, self.height() / 5, 3 * line_height)
        bottom = self.height() - max(label_height, 0.6 * line_height) - 6
        self._plot = QRectF(
            left, 1.2 * line_height, column_width * len(bars.data), bottom - 1.2 * line_height
        )
        self._columns = split_into_columns(self._plot, len(bars.data), 0)
        margin = 0.1 * column_width
        label_key = pictures.shape, pictures.tobytes(), self.size(), get_theme()
        if label_key != self._label_key:
            self._label_key = label_key
            area = QRectF(margin, bottom + 4, 8 * margin, label_height)
            self._labels = [
                PictureGrid(picture[None], area.translated(column.left(), 0))
                for picture, column in zip(pictures, self._columns, strict=False)
            ]
        # The axis doubles in steps, so that it does not move with every update.
        self._maximum = min(1.0, 1.25 * float(bars.data.max()))
        while self._maximum < min(1.0, bars.model.max()):
            self._maximum = min(1.0, 2 * self._maximum)
        self.update()

    def _map_probability(self, probability: float) -> float:
        return self._plot.bottom() - self._plot.height() * probability / self._maximum

    @override
    def paint(self, painter: QPainter) -> None:
        theme, line_height = get_theme(), scale_length(LINE_HEIGHT)
        painter.setFont(get_font(11))
        for tick in compute_ticks(
            0, self._maximum, max(3.2, self._plot.height() / line_height / 1.5)
        ):
            y = round(self._map_probability(tick)) + 0.5
            painter.setPen(get_pen(get_grid_color()))
            painter.drawLine(QPointF(self._plot.left(), y), QPointF(self._plot.right(), y))
            painter.setPen(theme.muted)
            tick_rect = QRectF(0, y - line_height / 2, self._plot.left() - 4, line_height)
            draw_elided_text(painter, tick_rect, format_number(tick), Alignment.AlignRight)
        for column, data, model in zip(self._columns, *self.bars[1:], strict=True):
            margin = 0.14 * column.width()
            bar = column.adjusted(margin, 0, -margin, 0)
            bar.setTop(self._map_probability(model))
            self._paint_bar(painter, bar, is_data=False)
            if data:
                bar.setTop(self._map_probability(data))
                self._paint_bar(painter, bar, is_data=True)
        for label in self._labels:
            label.paint(painter)
        painter.setPen(theme.muted)
        if len(self._columns) > len(self._labels):
            center = QPointF(
                self._columns[-1].center().x() + 0.35 * line_height,
                self._plot.bottom() + 0.5 * line_height,
            )
            draw_centered_text(painter, center, "rest")
        self._paint_legend(painter)

    def _paint_bar(self, painter: QPainter, rect: QRectF, is_data: bool) -> None:
        if is_data:
            painter.setPen(get_pen(get_theme().plain, 1.3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rect)
        else:
            painter.fillRect(rect, get_color(get_theme().accent, 0.7))

    def _paint_legend(self, painter: QPainter) -> None:
        line_height, right = scale_length(LINE_HEIGHT), float(self.width())
        for text, is_data in (("machine", False), ("data", True)):
            right -= measure_text(text, 11)[0] + 3
            painter.setPen(get_theme().muted)
            draw_elided_text(painter, QRectF(right, 0, self.width(), line_height), text)
            swatch = QRectF(
                right - 0.7 * line_height, line_height / 4, line_height / 2, line_height / 2
            )
            self._paint_bar(painter, swatch, is_data)
            right -= 1.1 * line_height
        painter.setPen(get_theme().muted)
        draw_elided_text(painter, QRectF(0, 0, right, line_height), "probability")
