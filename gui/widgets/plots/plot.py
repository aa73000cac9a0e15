"""A pyqtgraph plot with the theme's colours, configured for fast redrawing."""

from collections.abc import Sequence
from itertools import pairwise
from typing import override

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QFrame, QGraphicsGridLayout, QGraphicsWidget, QWidget

from core.numbers import compute_ticks, format_number
from gui.widgets.factories import create_column_layout
from gui.widgets.guard import guard_event_handlers
from gui.widgets.plots.axes import BOTTOM_AXIS_HEIGHT, TOP_MARGIN, TickAxis, VerticalAxis
from gui.widgets.theme import get_color, get_font, get_theme, scale_length

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)

AxisRange = tuple[float, float]


def _format_tick(value: float) -> str:
    return format_number(round(value, 12), 6)


def compute_axis_range(current_range: AxisRange | None, low: float, high: float) -> AxisRange:
    """Return `current_range` if [`low`, `high`] fits it well, otherwise a new padded range."""
    spread = (high - low) if high - low > 1e-9 * abs(high) + 1e-12 else max(abs(high), 1.0) / 2
    if current_range and (span := current_range[1] - current_range[0]) < 4 * spread:
        min_margin = span / 30  # prevents clipping of markers at the edge
        if current_range[0] + min_margin <= low and high <= current_range[1] - min_margin:
            return current_range
    margin = (spread - (high - low)) / 2 + spread * 0.16
    return low - margin, high + margin


def get_grid_color() -> QColor:
    return get_color(get_theme().border, 0.7)


@guard_event_handlers
class Plot(QWidget):
    """A plot with labelled axes around `view_box`, a pyqtgraph ViewBox.

    Only `set_range` changes its range: auto-ranging costs half a frame.
    """

    pressed = Signal(QPointF)  # in data coordinates; also emitted throughout a drag
    hovered = Signal(QPointF)  # the pointer moved with no button pressed

    def __init__(self, x_label: str, y_label: str, integer_x: bool = False) -> None:
        super().__init__()
        self.axis_labels = {"bottom": x_label, "left": y_label}
        self._integer_x = integer_x
        self._tick_cache_keys: dict[str, object] = {}  # inputs of each axis's last tick layout
        self._y_label_length = 2  # characters reserved for the y tick labels
        self.preferred_y_ticks: tuple[float, ...] = ()  # ascending; used if their labels fit
        self.x_range: AxisRange = (0, 1)
        self.y_range: AxisRange = (0, 1)
        self.y_ticks: Sequence[float] = ()
        self.view_box = pg.ViewBox(enableMenu=False)
        self.view_box.disableAutoRange()
        self.axes = {
            "bottom": TickAxis("bottom", linkView=self.view_box),
            "left": VerticalAxis("left", linkView=self.view_box),
        }
        self.graphics_view = pg.GraphicsView()
        self.graphics_view.setFrameShape(QFrame.Shape.NoFrame)
        self.graphics_view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.graphics_view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graphics_view.setCentralItem(self._create_central_item())
        self.setLayout(create_column_layout(self.graphics_view))
        self.setMouseTracking(True)
        self.setMinimumSize(80, 60)
        self.apply_style()

    def _create_central_item(self) -> QGraphicsWidget:
        """Lay out the axes like pyqtgraph's PlotItem, without its seventy hidden controls."""
        central_item: QGraphicsWidget = pg.GraphicsWidget()
        self._layout = layout = QGraphicsGridLayout(central_item)
        layout.setContentsMargins(0, TOP_MARGIN, 12, 0)
        layout.setSpacing(0)
        layout.addItem(self.axes["left"], 0, 0)
        layout.addItem(self.view_box, 0, 1)
        layout.addItem(self.axes["bottom"], 1, 1)
        return central_item

    def apply_style(self) -> None:
        self.graphics_view.setBackground(get_theme().card)
        for axis in self.axes.values():
            axis.setStyle(hideOverlappingLabels=False)  # A label may extend beyond the axis's end.
            axis.enableAutoSIPrefix(False)
        self.set_labels(*self.axis_labels.values())

    def set_labels(self, x_label: str, y_label: str) -> None:
        self.axis_labels, self._tick_cache_keys = {"bottom": x_label, "left": y_label}, {}
        for side, text in self.axis_labels.items():
            axis = self.axes[side]
            axis.setLabel(" ")
            axis.label.setFont(get_font(11))
            axis.label.setDefaultTextColor(QColor(get_theme().muted))
            axis.label.setPlainText(text)
        self.axes["bottom"].setHeight(scale_length(BOTTOM_AXIS_HEIGHT))
        self.axes["left"].set_title(y_label)
        self.set_range(self.x_range, self.y_range)

    def set_range(self, x_range: AxisRange, y_range: AxisRange) -> None:
        self.x_range, self.y_range = x_range, y_range
        tick_cache_keys: dict[str, object] = {
            "bottom": (x_range, self.width()),
            "left": (y_range, self.height(), self.preferred_y_ticks),
        }
        if tick_cache_keys != self._tick_cache_keys:
            self.view_box.setRange(xRange=x_range, yRange=y_range, padding=0)
            if tick_cache_keys["bottom"] != self._tick_cache_keys.get("bottom"):
                self.axes["bottom"].set_tick_labels(self._compute_x_ticks())
            if tick_cache_keys["left"] != self._tick_cache_keys.get("left"):
                self._update_y_ticks()
            self._tick_cache_keys = tick_cache_keys
            # If deferred to the next repaint, each of these calls would trigger another one.
            self._layout.activate()
            self.view_box.prepareForPaint()

    def _compute_x_ticks(self) -> list[tuple[float, str]]:
        """Return (value, label) pairs, omitting a last tick whose label would be clipped."""
        (low, high), width = self.x_range, max(self.width() - scale_length(60), 1)
        max_count = max(self.width() / scale_length(75), 2.5)
        ticks = compute_ticks(low, high, max_count, self._integer_x)
        if len(ticks) < 2:  # A single tick gives no scale.
            ticks = compute_ticks(low, high, 2 * max_count, self._integer_x)
        return [
            (x, _format_tick(x))
            for x in ticks
            if (high - x) / (high - low) * width + 12 >= scale_length(3.5 * len(_format_tick(x)))
        ]

    def _update_y_ticks(self) -> None:
        (low, high), max_tick_count = self.y_range, self.height() / scale_length(25)
        are_separated = all(
            upper - lower > (high - low) / max_tick_count
            for lower, upper in pairwise(self.preferred_y_ticks)
        )
        if self.preferred_y_ticks and are_separated:
            self.y_ticks = self.preferred_y_ticks
        else:
            self.y_ticks = compute_ticks(low, high, max_tick_count)
            if len(self.y_ticks) < 2:  # A single tick gives no scale.
                ticks = compute_ticks(low, high, 2 * max_tick_count)
                self.y_ticks = ticks[:: max(len(ticks) - 1, 1)]  # the first and the last
        tick_labels = [(y, _format_tick(y)) for y in self.y_ticks]
        self.axes["left"].set_tick_labels(tick_labels)
        label_length = max((len(text) for _, text in tick_labels), default=1)
        # Hysteresis: no jitter during a drag.
        if not self._y_label_length - 2 <= label_length <= self._y_label_length:
            self._y_label_length = max(label_length, 4 if self.preferred_y_ticks else 2)
        self.axes["left"].setWidth(scale_length(26 + 7 * self._y_label_length))

    def map_to_data(self, position: QPointF) -> QPointF:
        point: QPointF = self.view_box.mapSceneToView(
            self.graphics_view.mapToScene(position.toPoint())
        )
        return point

    def map_to_widget(self, x: float, y: float) -> QPointF:
        return QPointF(self.graphics_view.mapFromScene(self.view_box.mapViewToScene(QPointF(x, y))))

    @override
    def resizeEvent(self, event: object) -> None:
        self.set_range(self.x_range, self.y_range)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit(self.map_to_data(event.position()))

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        (self.pressed if event.buttons() else self.hovered).emit(self.map_to_data(event.position()))
