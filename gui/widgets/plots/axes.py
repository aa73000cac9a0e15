"""The axes of a plot."""

from collections.abc import Sequence
from typing import override

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_font, get_pen, get_theme, measure_text, scale_length

TOP_MARGIN, BOTTOM_AXIS_HEIGHT = 6, 34  # pixels
_LABEL_OFFSET = 5  # pixels between the view box and a tick label
_BELOW_FLAGS = Qt.AlignmentFlag.AlignHCenter.value | Qt.TextFlag.TextDontClip.value
_BESIDE_FLAGS = (
    Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
).value | Qt.TextFlag.TextDontClip.value


class TickAxis(pg.AxisItem):  # type: ignore[misc]
    """Paints the tick labels that it is given: pyqtgraph's layout of them takes a millisecond."""

    tick_labels: Sequence[tuple[float, str]] = ()  # (value, text) pairs

    def set_tick_labels(self, tick_labels: Sequence[tuple[float, str]]) -> None:
        self.tick_labels = tick_labels
        self.update()

    @override
    def paint(self, painter: QPainter, *_: object) -> None:
        (low, high), (width, height) = self.range, self.size().toTuple()
        theme, offset = get_theme(), scale_length(_LABEL_OFFSET)
        is_horizontal = self.orientation == "bottom"
        if is_horizontal:
            painter.setPen(get_pen(theme.border))
            painter.drawLine(QLineF(0, 0.5, width, 0.5))
        painter.setPen(get_pen(theme.muted))
        painter.setFont(get_font(11))
        for value, text in self.tick_labels:
            fraction = (value - low) / (high - low)
            if is_horizontal:
                painter.drawText(QRectF(fraction * width, offset, 0, 0), _BELOW_FLAGS, text)
            else:
                anchor = QRectF(width - offset, (1 - fraction) * height, 0, 0)
                painter.drawText(anchor, _BESIDE_FLAGS, text)


@guard_event_handlers
class VerticalAxis(TickAxis):
    """An axis whose title stays inside the plot. A long one extends beside the x axis's ticks."""

    _title = ""

    def set_title(self, title: str) -> None:
        self._title = title
        self.resizeEvent()

    @override
    def resizeEvent(self, event: object = None) -> None:
        if self.label is None or not self._title:
            super().resizeEvent(event)
            return
        max_length = TOP_MARGIN + self.size().height() + scale_length(BOTTOM_AXIS_HEIGHT - 12)
        sizes = (size for size in (11, 10) if measure_text(self._title, size)[0] <= max_length)
        font = get_font(next(sizes, 9))
        text = QFontMetricsF(font).elidedText(
            self._title, Qt.TextElideMode.ElideRight, max_length + 1
        )
        self.label.setFont(font)
        self.label.setPlainText(text)
        super().resizeEvent(event)
        # The label is rotated, so its position is its lower end.
        length = self.label.boundingRect().width() - self.label.document().documentMargin()
        self.label.setY(max(self.label.y(), length - TOP_MARGIN))
