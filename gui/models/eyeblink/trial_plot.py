"""Plot of the cue weights over trials, and its legend."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.arrays import Floats
from core.document.pinned_runs import PinnedRun
from core.models.eyeblink.document import EyeblinkDocument
from core.models.eyeblink.history import TrialHistory
from core.models.eyeblink.neurons import CUES
from gui.views.pinned_curves import PinnedCurve, iterate_pinned_curves
from gui.widgets.factories import ElidedLabel, create_row_layout
from gui.widgets.plots.items import CurveItem, GuideLinesItem, PlotItem, ScatterItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.plots.plot import AxisRange, compute_axis_range
from gui.widgets.theme import get_color, get_series_color, get_theme, scale_length

MAX_MARKER_TRIALS = 45  # up to this many trials, every trial has a marker


class TrialPlot(LivePlot):
    """Plots each cue's weight, the weight that alone elicits a response, and phase boundaries."""

    def __init__(self) -> None:
        super().__init__("trial", "weight w", integer_x=True)

    def display_weights(
        self,
        document: EyeblinkDocument,
        trials: Floats,
        weights: Floats,
        completed_count: int,
        phase_boundaries: list[float],
        pinned_histories: Sequence[tuple[PinnedRun, TrialHistory]] = (),
    ) -> None:
        """Draw the first `completed_count` samples opaque and the remainder translucent."""
        weights = weights[:, : len(document.cue_neurons)]
        required_weight = document.conditioning.threshold_weight
        theme = get_theme()
        x_max = (
            max(10 * np.ceil(trials[-1] / 10), 5)
            if trials[-1] > phase_boundaries[-1]
            else phase_boundaries[-1] or 5
        )
        y_min, y_max = min(weights.min(), 0), max(weights.max(), 1.5 * required_weight, 0.1)
        pinned_curves = [
            PinnedCurve(run, history.trials, history.weights[:, cue], get_series_color(cue))
            for run, history in pinned_histories
            for cue in range(weights.shape[1])
        ]
        for curve in pinned_curves:
            x_max = max(x_max, curve.x[-1])
            y_min, y_max = min(y_min, curve.y.min()), max(y_max, curve.y.max())
        self.set_range(
            (-x_max / 30, x_max * 1.03), compute_axis_range(self.y_range, *_pad_range(y_min, y_max))
        )
        phase_lines = GuideLinesItem(get_color(theme.muted, 0.5), phase_boundaries[1:-1])
        threshold_line = GuideLinesItem(theme.muted, y=[required_weight], dashed=True)
        self.set_items(
            [
                phase_lines,
                threshold_line,
                *iterate_pinned_curves(self, pinned_curves),
                *self._iterate_weight_items(trials, weights, completed_count),
            ]
        )

    def _iterate_weight_items(
        self, trials: Floats, weights: Floats, completed_count: int
    ) -> Iterator[PlotItem]:
        line_width = 2 if len(trials) < 200 else 1
        for cue, w in enumerate(weights.T):
            for sample_slice, alpha in (
                (np.s_[:completed_count], 1),
                (np.s_[completed_count - 1 :], 0.35),
            ):
                yield CurveItem(
                    trials[sample_slice],
                    w[sample_slice],
                    get_color(get_series_color(cue), alpha),
                    line_width,
                    cue == 1,
                )
        has_marker_space = self.x_range[1] <= min(
            MAX_MARKER_TRIALS, self.width() / scale_length(12)
        )
        marker_slice = np.s_[0 if has_marker_space else completed_count - 1 : completed_count]
        for cue, w in enumerate(weights.T):
            yield ScatterItem(trials[marker_slice], w[marker_slice], get_series_color(cue), 6)


def _pad_range(y_min: float, y_max: float) -> AxisRange:
    """Pad the range below for the markers, and above for the phase labels."""
    return y_min - 0.05 * (y_max - y_min), y_max + 0.3 * (y_max - y_min)


class CueLegend(QWidget):
    """Legend with one cue at each side, leaving space between them for the x-axis label."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        first_label, second_label = self.labels = ElidedLabel(), ElidedLabel()
        second_label.setAlignment(Qt.AlignmentFlag.AlignRight)
        layout = create_row_layout(first_label, None, second_label)
        for index, stretch in enumerate((3, 2, 2)):
            layout.setStretch(index, stretch)
        self.setLayout(layout)

    def apply_style(self) -> None:
        for cue, label in enumerate(self.labels):
            label.setStyleSheet(f"color: {get_series_color(cue)}; font-size: {scale_length(11)}px")

    def display_cues(self, document: EyeblinkDocument) -> None:
        for label, line_symbol, cue in zip(self.labels, ("──", "- -"), CUES, strict=True):
            label.setText(f"{line_symbol} {document.get_neuron_name(cue)}")
        self.setVisible(document.second_cue)
