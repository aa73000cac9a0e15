"""CSV export of a run's trace: one row per update and one column per metric."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from core.document.timeline import Timeline
from core.files.spreadsheet import write_table
from core.jobs import Job, scale_progress
from core.numbers import format_editable_number
from core.tables import Table, create_record_table

MAX_ROWS = 10_000  # a longer run is sampled evenly

TraceRow = dict[str, float]


def write_trace(path: Path, timeline: Timeline) -> Job[None]:
    rows = yield from scale_progress(compute_trace_rows(timeline), 0, 0.9)
    yield from scale_progress(write_rows(path, rows), 0.9, 1)


def compute_trace_rows(timeline: Timeline) -> Job[list[TraceRow]]:
    """Return rows up to `timeline.head`, by replay, because the trace is downsampled."""
    start, trace, end_clock = timeline.start, timeline.trace, timeline.head.clock
    initial_metrics = start.compute_metrics()
    header = [start.tick_name, *map(start.get_metric_title, initial_metrics)]
    # Ticks before the last edit cannot be replayed, so their rows are the trace's own samples.
    earlier_count = int(trace.clocks.searchsorted(start.clock, "right")) - 1
    rows = [
        _create_row(header, int(trace.clocks[index]), [trace[name][index] for name in trace.names])
        for index in range(earlier_count)
    ]
    rows.append(_create_row(header, start.clock, initial_metrics.values()))
    stride = max(1, math.ceil((end_clock - start.clock) / MAX_ROWS))
    for clock, metrics in start.sample_metrics(stride, end_clock):
        rows.append(_create_row(header, clock, metrics.values()))
        yield (clock - start.clock) / (end_clock - start.clock)
    return rows


def write_rows(path: Path, rows: Sequence[TraceRow]) -> Job[None]:
    """Write `rows` to `path` as CSV. A missing column gives an empty cell."""
    return write_table(path, create_record_table(rows))


def build_trace_table(timeline: Timeline) -> Job[Table]:
    return create_record_table((yield from compute_trace_rows(timeline)))


def _create_row(header: Sequence[str], clock: int, values: Iterable[float]) -> TraceRow:
    # Rounding to 12 digits removes floating-point error, as in −3.1999999999999997.
    rounded_values = map(float, map(format_editable_number, values))
    return dict(zip(header, (clock, *rounded_values), strict=True))
