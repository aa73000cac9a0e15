"""Plots of the weights over time, and of each plasticity rule's Δw curve."""

from typing import override

import numpy as np

from core.document.edits import SetActivity, SetParameter, SetWeight
from core.models.synapse import plot_data
from core.models.synapse.document import MAX_ACTIVITY, SynapseDocument
from core.models.synapse.neurons import MAX_WEIGHT, POST, PRE
from core.models.synapse.plasticity import MAX_SPIKE_INTERVAL_MS
from core.numbers import format_number, format_signed_number
from gui.shell.session import Session
from gui.views.curve_view import CurveData, CurveMarker, CurveView
from gui.views.draggable_view import EditSequence, snap_to_step
from gui.widgets.factories import set_accessible_text
from gui.widgets.plots.items import TextItem
from gui.widgets.plots.plot import AxisRange, compute_axis_range
from gui.widgets.theme import get_series_color, get_theme


class WeightEquilibriumView(CurveView):
    """Δw against w. The weight's equilibrium is at the zero crossing."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "weight w", "change Δw")
        set_accessible_text(self, "Change against weight", "Drag to set the weight")
        self._weight_range: AxisRange | None = None

    @override
    def compute_curve(self) -> CurveData:
        document, theme = self.session.get_document(SynapseDocument), get_theme()
        w, equilibrium = document.weights[0], plot_data.compute_equilibrium_weight(document)
        equilibrium = None if equilibrium is None or abs(equilibrium) > MAX_WEIGHT else equilibrium
        included_values = (0.0, 1.5, w, equilibrium or 0.0)
        self._weight_range = compute_axis_range(
            self._weight_range, min(included_values), max(included_values)
        )
        x, y = plot_data.compute_change_by_weight(document, *self._weight_range)
        max_magnitude = float(np.abs(y).max()) or 0.1
        y_range = (min(y.min(), 0) - 0.2 * max_magnitude, max(y.max(), 0) + 0.2 * max_magnitude)
        labels = [] if equilibrium is None else [_create_equilibrium_label(equilibrium, y_range[1])]
        return CurveData(
            x,
            y,
            y_range,
            [CurveMarker(w, document.weight_changes[0], theme.accent)],
            labels,
            equilibrium,
        )

    @override
    def create_move_edits(self, x: float) -> EditSequence:
        return [SetWeight(POST, PRE, snap_to_step(x, self.nudge_step, -MAX_WEIGHT, MAX_WEIGHT))]


def _create_equilibrium_label(equilibrium: float, y_max: float) -> TextItem:
    return TextItem(
        equilibrium, y_max, f"rests at {format_number(equilibrium, 3)}", get_theme().muted, (0, 0)
    )


class SlidingThresholdView(CurveView):
    """The BCM rule's Δw against the response, with a marker for each input's response."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "response xᵢ", "change Δw")
        set_accessible_text(self, "Change against response", "By hand, drag to set the response")
        self._response_range: AxisRange | None = None
        self._change_range: AxisRange | None = None

    @override
    def compute_curve(self) -> CurveData:
        document, theme = self.session.get_document(SynapseDocument), get_theme()
        responses = plot_data.get_responses(document)
        included_values = (
            0.0,
            1.0,
            document.theta,
            *responses,
            *((-6.0, 6.0) if document.has_cloud else ()),
        )
        self._response_range = compute_axis_range(
            self._response_range, min(included_values), max(included_values)
        )
        x = np.linspace(*self._response_range, 41)
        y, marker_y = (
            plot_data.compute_change_by_response(document, values) for values in (x, responses)
        )
        y_range = self._change_range = compute_axis_range(
            self._change_range, min(y.min(), 0), max(y.max(), 0)
        )
        colors = (
            map(get_series_color, range(len(responses))) if len(responses) > 1 else [theme.accent]
        )
        markers = list(map(CurveMarker, responses, marker_y, colors, strict=True))
        labels = [TextItem(document.theta, y_range[1], "θ", theme.muted, (1, 0))]
        self.headline = f"θ = {document.theta:.2f}"
        return CurveData(x, y, y_range, markers, labels, document.theta)

    @override
    def create_move_edits(self, x: float) -> EditSequence:
        if self.session.get_document(SynapseDocument).input_source:
            return []
        return [SetActivity(POST, snap_to_step(x, self.nudge_step, -MAX_ACTIVITY, MAX_ACTIVITY))]


class TimingWindowView(CurveView):
    nudge_step = 1

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Δt = post − pre (ms)", "change Δw")
        set_accessible_text(
            self, "Timing window", "Drag to set the interval between the two spikes"
        )

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return (self.session.get_document(SynapseDocument).spike_timing,)

    @override
    def compute_curve(self) -> CurveData:
        document, theme = self.session.get_document(SynapseDocument), get_theme()
        rule, (x, y) = document.spike_timing, plot_data.compute_timing_window(document)
        y_min, y_max = compute_axis_range(None, -rule.weakening, rule.strengthening)
        labels = [
            TextItem(-MAX_SPIKE_INTERVAL_MS / 2, 0, "post first", theme.negative),
            TextItem(MAX_SPIKE_INTERVAL_MS / 2, 0, "pre first", theme.positive, (0.5, 0)),
        ]
        self.headline = f"Δt = {format_signed_number(rule.interval)} ms"
        marker = CurveMarker(rule.interval, rule.evaluate_window(rule.interval), theme.accent)
        return CurveData(x, y, (y_min, y_max), [marker], labels)

    @override
    def create_move_edits(self, x: float) -> EditSequence:
        return [
            SetParameter(
                "spike_timing.interval",
                snap_to_step(x, self.nudge_step, -MAX_SPIKE_INTERVAL_MS, MAX_SPIKE_INTERVAL_MS),
            )
        ]
