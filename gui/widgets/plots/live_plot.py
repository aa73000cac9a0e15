"""A plot whose content changes on every frame."""

from collections.abc import Iterable, Sequence
from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.widgets.guard import guard_event_handlers
from gui.widgets.pixmap_cache import fill_background
from gui.widgets.plots.items import GuideLinesItem, PlotItem, PlotTransform
from gui.widgets.plots.plot import Plot, get_grid_color


class LivePlot(Plot):
    """pyqtgraph draws the axes, only when they change. An overlay widget paints the items.

    As pyqtgraph items, eight curves with their markers and labels cost a fifth of a frame.
    """

    def __init__(self, x_label: str, y_label: str, integer_x: bool = False) -> None:
        super().__init__(x_label, y_label, integer_x)
        self.items: Sequence[PlotItem] = ()
        self._overlay = _PlotOverlay(self)
        self.view_box.geometryChanged.connect(self._update_overlay_geometry)

    def set_items(self, items: Iterable[PlotItem]) -> None:
        """Replace the plot's items. `items` is in back-to-front order."""
        self.items = list(items)
        self._overlay.update()

    def compute_transform(self) -> PlotTransform:
        """Return the mapping from data coordinates to the pixels of the data area."""
        viewport = QRectF(self._overlay.rect())
        (left, right), (bottom, top) = self.x_range, self.y_range
        x_scale, y_scale = viewport.width() / (right - left), viewport.height() / (bottom - top)
        return PlotTransform((x_scale, y_scale), (-left * x_scale, -top * y_scale), viewport)

    def _update_overlay_geometry(self) -> None:
        self._overlay.setGeometry(self.view_box.geometry().toRect())


@guard_event_handlers
class _PlotOverlay(QWidget):
    def __init__(self, plot: LivePlot) -> None:
        super().__init__(plot)
        self._plot = plot
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        plot, viewport = self._plot, QRectF(self.rect())
        transform = plot.compute_transform()
        with QPainter(self) as painter:
            fill_background(painter, viewport)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for item in (GuideLinesItem(get_grid_color(), y=plot.y_ticks), *plot.items):
                item.paint(painter, transform)
