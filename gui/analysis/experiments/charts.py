"""Grid of an experiment's charts and legends, used on screen and for export."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from core.analysis.experiments.overlay import ChartOverlay
from core.analysis.experiments.results import ExperimentResults
from core.jobs import Job, run_job
from gui.analysis.experiments.legend import ChartLegend
from gui.analysis.experiments.plot import ChartPlot
from gui.widgets.factories import clear_layout, create_column_layout, create_frame
from gui.widgets.rendering.figures import save_figure
from gui.widgets.rendering.settings import DEFAULT_SETTINGS, FigureSettings


class ChartGrid(QWidget):
    point_hovered = Signal(object)  # an `OverlayPoint`, or None
    point_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.plots: list[ChartPlot] = []
        self.legends: list[ChartLegend] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(7)

    def build_charts(self, runs: Sequence[ExperimentResults], chart_index: int | None) -> Job[None]:
        """Build chart `chart_index`, or all if None. The old plots stay until the job ends."""
        indices = range(len(runs[-1].charts)) if chart_index is None else [chart_index]
        overlays, plots = [ChartOverlay(runs, index) for index in indices], []
        try:
            for overlay in overlays:
                plots.append(ChartPlot(overlay))
                yield len(plots) / len(overlays)
        except GeneratorExit:  # the plots have no parent yet
            for plot in plots:
                plot.deleteLater()
            raise
        clear_layout(self._grid)
        self.point_hovered.emit(None)
        self.plots = plots
        self.legends = [ChartLegend(overlay, has_title=len(overlays) > 1) for overlay in overlays]
        self._arrange_plots()
        self.update_points()

    def _arrange_plots(self) -> None:
        column_count = 2 if len(self.plots) > 2 else 1
        for index, (plot, legend) in enumerate(zip(self.plots, self.legends, strict=True)):
            plot.point_hovered.connect(self.point_hovered)
            plot.point_selected.connect(self.point_selected)
            row, column = divmod(index, column_count)
            self._grid.addWidget(legend, 2 * row, column)
            self._grid.addWidget(plot, 2 * row + 1, column)
        for grid_index in (0, 1):
            self._grid.setRowStretch(
                2 * grid_index + 1, grid_index * column_count < len(self.plots)
            )
            self._grid.setColumnStretch(grid_index, grid_index < column_count)

    def update_points(self, redraw_tick: int | None = None) -> None:
        """Update plot `redraw_tick` modulo the plot count, or all plots if it is None."""
        for index, plot in enumerate(self.plots):
            if redraw_tick is None or index == redraw_tick % len(self.plots):
                plot.update_points()


def save_charts(
    runs: Sequence[ExperimentResults],
    chart_index: int | None,
    path: Path,
    settings: FigureSettings = DEFAULT_SETTINGS,
) -> None:
    """Export at a fixed size, so that the figure does not depend on the window size."""
    chart_grid = ChartGrid()
    page = create_frame(create_column_layout(chart_grid, margin=16))
    page.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    run_job(chart_grid.build_charts(runs, chart_index))
    default_size = QSize(760, 480) if len(chart_grid.plots) == 1 else QSize(1000, 680)
    page.setFixedSize(settings.compute_layout_size() or default_size)
    page.show()
    QApplication.sendPostedEvents()  # pyqtgraph lays out its axes in posted events
    try:
        save_figure(page, path, settings)
    finally:
        page.hide()
        page.deleteLater()
