"""Plots of the weights over trials, for the current run and for each rule's full schedule."""

from itertools import pairwise
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGridLayout

from core.document.pinned_runs import PinnedRun
from core.models.eyeblink import descriptions
from core.models.eyeblink.document import RULES, EyeblinkDocument
from core.models.eyeblink.history import TrialHistory, resample_by_trial
from core.models.eyeblink.schedules import compute_learning_curve, compute_phase_offsets
from core.numbers import format_number
from gui.models.eyeblink.trial_plot import CueLegend, TrialPlot
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.pin_button import PinButton
from gui.widgets.factories import (
    create_column_layout,
    create_label,
    create_row_layout,
    set_accessible_text,
    set_role,
)
from gui.widgets.plots.items import TextItem
from gui.widgets.theme import get_font, get_theme, scale_length


class TrialWeightsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = TrialPlot()
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.pressed.connect(self._seek_trial)
        tooltip = "Above the dashed line, a cue works alone. Click to go to a trial"
        set_accessible_text(self.plot, "Weights over trials", tooltip)
        self.legend = CueLegend()
        self.pin_button = PinButton(self, self.plot)
        overlay_layout = QGridLayout(self)
        overlay_layout.setContentsMargins(0, 0, 0, 0)
        overlay_layout.addWidget(self.plot, 0, 0)
        overlay_layout.addWidget(self.legend, 0, 0, Qt.AlignmentFlag.AlignBottom)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document, timeline = self.session.get_document(EyeblinkDocument), self.session.timeline
        return (
            timeline,
            document.trials,
            document.weights,
            timeline.head.clock // document.ticks_per_sweep,
            self.pin_button.get_dependencies(),
            self.size(),
        )

    @override
    def apply_style(self) -> None:
        self.plot.apply_style()
        self.pin_button.apply_style()
        self.legend.apply_style()

    @override
    def refresh_content(self) -> None:
        document, trace = self.session.get_document(EyeblinkDocument), self.session.timeline.trace
        # The current clock can lie between two trace samples or after the last one.
        insert_index = int(np.searchsorted(trace.clocks, document.clock, "right"))
        metrics = {
            name: np.insert(trace[name], insert_index, current_value)
            for name, current_value in document.compute_metrics().items()
        }
        clocks, trials, weights, phase_boundaries = self.history = resample_by_trial(
            document, np.insert(trace.clocks, insert_index, document.clock), metrics
        )
        self.plot.display_weights(
            document,
            trials,
            weights,
            int(np.searchsorted(clocks, document.clock, "right")),
            phase_boundaries,
            self._list_pinned_histories(document),
        )
        self.plot.set_items(
            [*self.plot.items, *self._create_phase_labels(document, phase_boundaries)]
        )
        self.legend.display_cues(document)
        self.pin_button.sync_with_session(has_space=self.legend.isHidden())
        self.headline = (
            "" if document.second_cue else f"w = {format_number(document.weights[0], 3)}"
        )

    def _list_pinned_histories(
        self, document: EyeblinkDocument
    ) -> list[tuple[PinnedRun, TrialHistory]]:
        return [
            (run, resample_by_trial(run.end, run.clocks, run.metrics))
            for run in self.session.editor.pinned_runs.list_comparable(document)
            if isinstance(run.end, EyeblinkDocument)
        ]

    def _create_phase_labels(
        self, document: EyeblinkDocument, phase_boundaries: list[float]
    ) -> list[TextItem]:
        font_metrics, y_max, labels = QFontMetrics(get_font(11)), self.plot.y_range[1], []
        pixels_per_trial = (self.width() - scale_length(60)) / self.plot.x_range[1]
        for phase, (start, end) in zip(document.schedule, pairwise(phase_boundaries), strict=True):
            if (
                available_width := round(pixels_per_trial * (end - start)) - scale_length(6)
            ) > scale_length(50):
                name = descriptions.describe_phase(document, phase)
                elided_name = font_metrics.elidedText(
                    name, Qt.TextElideMode.ElideRight, available_width
                )
                labels.append(TextItem(start, y_max, elided_name, get_theme().muted, (0, 0.15)))
        return labels

    def _seek_trial(self, point: QPointF) -> None:
        nearest_index = np.abs(self.history.trials - point.x()).argmin()
        self.session.acquire_playback().seek_clock(int(self.history.clocks[nearest_index]))

    @override
    def resizeEvent(self, event: object) -> None:
        self.session.request_frame()


class ConditioningRuleComparisonView(View):
    """Simulates the full schedule from zero weights, once per rule."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plots = {rule: TrialPlot() for rule in RULES}
        self._title_labels = {rule: create_label(title, "muted") for rule, title in RULES.items()}
        self.legend = CueLegend()
        for rule, title in self._title_labels.items():
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
            set_accessible_text(
                self.plots[rule], RULES[rule], "The whole schedule, from weights of 0"
            )
        plots_layout = create_row_layout(
            *(create_column_layout(self._title_labels[r], self.plots[r], spacing=0) for r in RULES),
            spacing=0,
        )
        for index in range(2):
            plots_layout.setStretch(index, 1)
        layout = create_column_layout(plots_layout, self.legend, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document = self.session.get_document(EyeblinkDocument)
        return (
            document.conditioning,
            document.schedule,
            document.position,
            document.second_cue,
            document.names,
        )

    @override
    def apply_style(self) -> None:
        for plot in self.plots.values():
            plot.apply_style()
        self.legend.apply_style()

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(EyeblinkDocument)
        phase_boundaries = list(map(float, compute_phase_offsets(document.schedule)))
        for rule, plot in self.plots.items():
            curve = compute_learning_curve(
                document.conditioning._replace(rule=rule), document.schedule
            )
            plot.display_weights(
                document,
                np.arange(float(len(curve))),
                curve,
                document.position + 1,
                phase_boundaries,
            )
            set_role(self._title_labels[rule], "accent" if rule == document.rule else "")
        self.legend.display_cues(document)
