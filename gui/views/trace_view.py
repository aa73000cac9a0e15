"""Plots of metrics over time. The cursor follows the timeline, and a click seeks it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import QPointF, Qt

from core.arrays import Floats
from core.jobs import Job
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.pin_button import PinButton
from gui.views.pinned_curves import PinnedCurve, iterate_pinned_curves
from gui.widgets.factories import create_row_layout, set_accessible_text
from gui.widgets.plots.items import CurveItem, GuideLinesItem, PlotItem, ScatterItem, TextItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.plots.plot import AxisRange, compute_axis_range
from gui.widgets.theme import get_color, get_theme
lazy from core.files.traces import build_trace_table
lazy from core.tables import Table

MAX_MARKER_SAMPLES = 40  # up to this count, samples have markers and form a step plot
MAX_WIDE_LINE_SAMPLES = 200  # above this count, a wide antialiased line is too slow


class TraceSeries(NamedTuple):
    name: str  # a key of the document's `compute_metrics()`
    color: str
    label: str = ""  # drawn at the end of the curve


class ReferenceLine(NamedTuple):
    value: float
    color: str
    label: str


class TraceView(View):
    """Subclasses implement `get_series`, and may override `get_reference_lines` or `y_range`."""

    y_label = ""
    y_range: AxisRange | None = None
    ticks_at_values = False  # tick the data values instead of round numbers, if there are few

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = LivePlot("", self.y_label, integer_x=True)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.pressed.connect(self._seek_timeline)
        set_accessible_text(
            self.plot, self.y_label, "Click or drag to go to that moment of the run"
        )
        self.plot_row = create_row_layout(self.plot, spacing=0)
        self.setLayout(self.plot_row)
        self.pin_button = PinButton(self, self.plot)

    def get_series(self) -> Sequence[TraceSeries]:
        raise NotImplementedError

    def get_reference_lines(self) -> Sequence[ReferenceLine]:
        """Return the horizontal dashed lines to draw across the plot."""
        return ()

    def get_extra_range_values(self) -> Sequence[float]:
        """Return additional values that the y range must include."""
        return ()

    def get_future_items(self) -> Sequence[PlotItem]:
        """Return the items to draw after the current clock."""
        return ()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        pin_inputs = self.pin_button.get_dependencies()
        return session.document, session.timeline, self.size(), pin_inputs

    @override
    def create_table(self) -> Job[Table]:
        return build_trace_table(self.session.timeline)

    @override
    def apply_style(self) -> None:
        self.plot.apply_style()
        self.pin_button.apply_style()

    @override
    def refresh_content(self) -> None:
        document, trace = self.session.document, self.session.timeline.trace
        series = [entry for entry in self.get_series() if entry.name in trace.names]
        metrics, reference_lines = document.compute_metrics(), self.get_reference_lines()
        columns = np.array([trace.clocks, *(trace[entry.name] for entry in series)])
        # At most one sample per pixel. A power of two keeps the samples when the trace halves.
        max_sample_count = max(self.width(), MAX_WIDE_LINE_SAMPLES)
        stride = 2 ** (len(trace.clocks) // max_sample_count).bit_length()
        columns = np.hstack([columns[:, :-1:stride], columns[:, -1:]])
        # The current clock may lie between two samples, or after the last.
        current_index = int(columns[0].searchsorted(document.clock, "right"))
        current_sample = [document.clock, *(metrics[entry.name] for entry in series)]
        columns = np.hstack(
            [
                columns[:, :current_index],
                np.array(current_sample)[:, None],
                columns[:, current_index:],
            ]
        )
        clocks, values = columns[0], columns[1:]
        self._update_axis_labels(stride * trace.stride)
        self.pin_button.sync_with_session(x_label=self.plot.axis_labels["bottom"])
        pinned_curves = list(self._sample_pinned_curves(series))
        range_values: list[Floats | Sequence[float]] = [
            values.ravel(),
            [item.value for item in reference_lines],
            self.get_extra_range_values(),
            *(curve.y for curve in pinned_curves),
        ]
        last_clock = max([clocks[-1], *(curve.x[-1] for curve in pinned_curves)])
        self._update_range(clocks, last_clock, np.concatenate(range_values))
        end_labels = [
            ReferenceLine(item, entry.color, entry.label)
            for entry, item in zip(series, current_sample[1:], strict=True)
        ]
        labels = list(self._iterate_labels(reference_lines, end_labels))
        is_unit_stride = trace.stride == 1  # whether each sample is one update
        self.plot.set_items(
            [
                GuideLinesItem(get_color(get_theme().warn, 0.7), trace.edit_clocks, dashed=True),
                GuideLinesItem(get_color(get_theme().accent, 0.35), [document.clock]),
                *(
                    GuideLinesItem(reference_line.color, y=[reference_line.value], dashed=True)
                    for reference_line in reference_lines
                ),
                *iterate_pinned_curves(self.plot, pinned_curves, labels),
                *_iterate_curves(series, clocks, values, current_index, is_unit_stride),
                *self.get_future_items(),
                *labels,
                *_create_markers(series, clocks, values, current_index, is_unit_stride),
            ]
        )

    def _sample_pinned_curves(self, series: Sequence[TraceSeries]) -> Iterator[PinnedCurve]:
        """Yield `series` of each pinned run, shifted to start where the current run does."""
        document, start_clock = self.session.document, self.session.timeline.origin.clock
        for run in self.session.editor.pinned_runs.list_comparable(document):
            clocks = run.clocks + (start_clock - run.start.clock)
            stride = 1 + len(clocks) // max(self.width() // 3, MAX_WIDE_LINE_SAMPLES // 2)
            indices = np.append(np.arange(0, len(clocks) - 1, stride), -1)
            is_step_plot = clocks[-1] - clocks[0] < len(clocks) <= MAX_MARKER_SAMPLES
            for entry in series:
                if (values := run.find_series(entry.name, document)) is not None:
                    x, y = clocks[indices], values[indices]
                    x, y = _to_step_curve(x, y) if is_step_plot else (x, y)
                    yield PinnedCurve(run, x, y, entry.color)

    def _update_axis_labels(self, sample_interval: int) -> None:
        """State `sample_interval` if the curve skips whole sweeps, and so may hide a cycle."""
        document = self.session.document
        x_label = document.tick_name
        if sample_interval > document.ticks_per_sweep:
            x_label += f" (1 in {sample_interval:,} is drawn)"
        if self.plot.axis_labels != {"bottom": x_label, "left": self.y_label}:
            self.plot.set_labels(x_label, self.y_label)

    def _update_range(self, clocks: Floats, last_clock: float, y_values: Floats) -> None:
        document = self.session.document
        scheduled_ticks = float(document.schedule_end_clock - clocks[0])
        span = max(6.0, document.ticks_per_sweep, 1.15 * scheduled_ticks)
        while span < (last_clock - clocks[0] + 1) * 1.05:
            span *= 1.5
        low, high = (y_values.min(), y_values.max()) if len(y_values) else (0.0, 1.0)
        y_range = self.y_range or compute_axis_range(self.plot.y_range, float(low), float(high))
        if self.ticks_at_values:
            distinct_values = (
                sorted(set(y_values.round(9))) if len(clocks) <= MAX_MARKER_SAMPLES else ()
            )
            self.plot.preferred_y_ticks = (
                tuple(map(float, distinct_values)) if len(distinct_values) <= 4 else ()
            )
        self.plot.set_range((float(clocks[0]) - span / 40, float(clocks[0]) + span), y_range)

    def _iterate_labels(
        self, reference_lines: Sequence[ReferenceLine], end_labels: list[ReferenceLine]
    ) -> Iterator[TextItem]:
        """Yield the labels of reference lines and curves, omitting any that overlaps another."""
        (left, right), (low, high) = self.plot.x_range, self.plot.y_range
        min_gap = (high - low) * 16 / max(20, self.plot.height() - 40)
        largest_first = sorted(end_labels, key=lambda end_label: -abs(end_label.value))
        clock = self.session.document.clock
        occupied_values: list[float] = []
        for x, group in ((left, reference_lines), (clock, largest_first)):
            for value, color, label in group:
                if label and all(abs(value - other) > min_gap for other in occupied_values):
                    occupied_values.append(value)
                    is_below = value > high - 1.5 * min_gap
                    # A falling curve crosses the top left corner.
                    label_x = right if is_below and group is reference_lines else x
                    anchor = (float(label_x > (left + right) / 2), 0.05 if is_below else 0.95)
                    yield TextItem(label_x, value, label[:24], color, anchor)

    def _seek_timeline(self, point: QPointF) -> None:
        if 0 <= round(point.x()) < self.session.timeline.start.clock:
            self.session.post_notification("That was before your last edit. Undo goes back there.")
        self.session.acquire_playback().seek_clock(
            min(round(point.x()), self.session.timeline.head.clock)
        )


def _iterate_curves(
    series: Sequence[TraceSeries],
    clocks: Floats,
    values: Floats,
    current_index: int,
    is_unit_stride: bool,
) -> Iterator[CurveItem]:
    """Yield the curves of `series`; the part after `current_index` is translucent."""
    is_step_plot = is_unit_stride and len(clocks) <= MAX_MARKER_SAMPLES
    width = 2 if is_step_plot or values.size <= MAX_WIDE_LINE_SAMPLES else 1
    for sample_slice, alpha in ((np.s_[current_index:], 0.3), (np.s_[: current_index + 1], 1)):
        if len(x := clocks[sample_slice]) > 1:
            for entry, y in zip(series, values[:, sample_slice], strict=True):
                xs, ys = _to_step_curve(x, y) if is_step_plot else (x, y)
                yield CurveItem(xs, ys, get_color(entry.color, alpha), width)


def _create_markers(
    series: Sequence[TraceSeries],
    clocks: Floats,
    values: Floats,
    current_index: int,
    is_unit_stride: bool,
) -> list[ScatterItem]:
    marker_slice = np.s_[
        0 if is_unit_stride and values.size <= MAX_MARKER_SAMPLES else current_index : current_index
        + 1
    ]
    xs, rows = clocks[marker_slice].tolist(), values[:, marker_slice].tolist()
    return [ScatterItem(xs, ys, entry.color) for entry, ys in zip(series, rows, strict=True)]


def _to_step_curve(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return the vertices of a step plot in which each `y` holds until the next `x`."""
    return x.repeat(2)[1:], y.repeat(2)[:-1]
