"""The line styles and labels with which plots draw pinned runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.arrays import Floats
from core.document.pinned_runs import PinnedRun
from gui.widgets.plots.items import CurveItem, PlotItem, ScatterItem, TextItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.theme import get_color, get_theme, scale_length

# By `PinnedRun.number`, in line widths.
_DASH_PATTERNS = ((5, 2.5), (1, 2), (6, 2, 1, 2), (12, 4), (5, 2, 1, 2, 1, 2))
_END_SYMBOLS = ("s", "t1", "d", "t", "star")
_LABEL_ANCHORS = ((0, 0.05), (0, 0.95), (1, 0.05), (1, 0.95), (1, -0.7), (1, 1.7))
_MAX_WIDE_LINE_VERTICES = 130  # in all curves; Qt strokes a wide dashed line slowly


class PinnedCurve(NamedTuple):
    run: PinnedRun
    x: Floats
    y: Floats
    color: str


def get_dash_pattern(run: PinnedRun) -> Sequence[float]:
    return _DASH_PATTERNS[run.number - 1]


def create_end_marker(run: PinnedRun, x: float, y: float, color: str) -> ScatterItem:
    return ScatterItem([x], [y], get_theme().card, 8, color, _END_SYMBOLS[run.number - 1])


def iterate_pinned_items(
    run: PinnedRun, x: Floats, y: Floats, color: str, is_wide: bool = True
) -> Iterator[PlotItem]:
    """Yield one curve of `run` in its line style, and the marker at its end."""
    width = 1.5 if is_wide else 1
    yield CurveItem(x, y, get_color(color, 0.75), width, dash_pattern=get_dash_pattern(run))
    yield create_end_marker(run, float(x[-1]), float(y[-1]), color)


def iterate_pinned_curves(
    plot: LivePlot, curves: Sequence[PinnedCurve], other_labels: Sequence[TextItem] = ()
) -> Iterator[PlotItem]:
    """Yield `curves` and a label for each run. Runs that end close together share a label.

    A label takes the first corner around its point that `other_labels` leave free, if any.
    """
    ends: dict[int, tuple[float, float]] = {}
    is_wide = sum(len(curve.x) for curve in curves) <= _MAX_WIDE_LINE_VERTICES
    for curve in sorted(curves, key=lambda curve: abs(curve.y[-1])):
        yield from iterate_pinned_items(*curve, is_wide)
        ends[curve.run.number] = curve.x[-1], curve.y[-1]
    (left, right), (low, high) = plot.x_range, plot.y_range
    label_width = (right - left) * scale_length(56) / max(20, plot.width() - 60)
    label_height = (high - low) * scale_length(13) / max(20, plot.height() - 40)
    groups: dict[tuple[float, float], list[str]] = {}
    for number, (x, y) in sorted(ends.items()):
        nearby = (p for p in groups if abs(p[0] - x) < label_width and abs(p[1] - y) < label_height)
        groups.setdefault(next(nearby, (x, y)), []).append(str(number))
    placed_labels = list(other_labels)
    for (x, y), numbers in groups.items():
        text = f"{'Runs' if len(numbers) > 1 else 'Run'} {', '.join(numbers)}"
        transform = plot.compute_transform()
        for anchor in _LABEL_ANCHORS:
            label = TextItem(x, y, text, get_theme().muted, anchor, 10)
            rect = label.compute_rect(transform).adjusted(3, 5, -3, -5)  # without its padding
            if transform.viewport.contains(rect) and not any(
                rect.intersects(other.compute_rect(transform)) for other in placed_labels
            ):
                placed_labels.append(label)
                yield label
                break
