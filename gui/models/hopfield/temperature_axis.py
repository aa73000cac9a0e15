"""The cooling schedule on the energy plot: a labelled curve with its own axis on the right."""

from typing import override

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from core.arrays import Floats
from core.models.hopfield.arithmetic import format_temperature
from core.models.hopfield.document import HopfieldDocument
from gui.widgets.guard import guard_event_handlers
from gui.widgets.plots.items import CurveItem, PlotItem, ScatterItem, TextItem
from gui.widgets.plots.plot import Plot
from gui.widgets.theme import get_font, get_theme, measure_text, scale_length

AXIS_TITLE = "temperature T"
MAX_STEP_COUNT = 16  # up to this many sweeps, each is drawn as a step
MAX_CURVE_POINTS = 100
MARGIN = 0.12  # of the plot's height, below T = 0 and above the start temperature
_LINE_HEIGHT = 16


@guard_event_handlers
class TemperatureAxis(QWidget):
    """A linear axis from T = 0 to the start temperature, beside `plot`."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot = plot
        self.start_temperature = 1.0
        self.setAccessibleName(AXIS_TITLE)
        self.hide()

    def display_schedule(self, document: HopfieldDocument) -> None:
        self.setVisible(document.cooling)
        if document.cooling:
            self.start_temperature = document.temperature
            label_width = measure_text(format_temperature(document.temperature), 11)[0]
            self.setFixedWidth(round(label_width) + scale_length(_LINE_HEIGHT + 2))
            self.update()

    def map_to_plot(self, temperatures: Floats) -> Floats:
        """Return the y coordinates of `temperatures` within the plot's present y range."""
        low, high = self._plot.y_range
        fractions = MARGIN + (1 - 2 * MARGIN) * temperatures / self.start_temperature
        return low + (high - low) * fractions

    def create_items(self, document: HopfieldDocument) -> list[PlotItem]:
        """Return the whole schedule as a curve, and a marker at the present temperature."""
        if not document.cooling:
            return []
        sweep_count, color = document.cooling_sweeps, get_theme().warn
        sweeps = np.unique(np.linspace(0, sweep_count - 1, MAX_CURVE_POINTS).round().astype(int))
        temperatures = document.schedule.compute_temperatures(sweeps)
        if sweep_count <= MAX_STEP_COUNT:
            sweeps, temperatures = np.column_stack([sweeps, sweeps + 1]), temperatures.repeat(2)
        end_clock = document.schedule_end_clock
        final_clocks = end_clock, end_clock, max(end_clock, self._plot.x_range[1])
        clocks = np.append(sweeps * document.ticks_per_sweep, final_clocks)
        y = self.map_to_plot(np.append(temperatures, [temperatures[-1], 0, 0]))
        current_y = self.map_to_plot(np.array([document.current_temperature]))
        # The falling curve leaves the top right corner free for the present value.
        label = f"T = {format_temperature(document.current_temperature)}"
        label_y = 0.1 if document.current_temperature > 0.5 * self.start_temperature else 0.9
        right, top = self._plot.x_range[1], self._plot.y_range[1]
        return [
            CurveItem(clocks, y, color, 1),
            TextItem(right, top, label, color, (1, 0.1), 12),
            TextItem(document.clock, float(current_y[0]), "T", color, (-0.2, label_y)),
            ScatterItem([document.clock], current_y, get_theme().card, 7, outline_color=color),
        ]

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        area, line_height = self._plot.view_box.geometry(), scale_length(_LINE_HEIGHT)
        with QPainter(self) as painter:
            painter.setFont(get_font(11))
            painter.setPen(get_theme().warn)
            for fraction, temperature in ((MARGIN, self.start_temperature), (1 - MARGIN, 0)):
                top = area.top() + fraction * area.height() - line_height / 2
                painter.drawText(
                    QRectF(0, top, self.width(), line_height),
                    Qt.AlignmentFlag.AlignVCenter,
                    format_temperature(temperature),
                )
            title = AXIS_TITLE if measure_text(AXIS_TITLE, 11)[0] + 2 <= self.height() else "T"
            length = measure_text(title, 11)[0] + 2
            painter.translate(
                self.width() - line_height, max(length, area.center().y() + length / 2)
            )
            painter.rotate(-90)
            painter.drawText(QRectF(0, 0, length, line_height), Qt.AlignmentFlag.AlignCenter, title)
