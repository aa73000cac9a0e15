"""Plots a prediction as a curve, and the ring's measured values as dots."""

from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QEvent

from core.errors import InputError
from core.jobs import Job, run_job
from core.models.ring.comparisons import TOPICS, Comparison, Topic, suggest_topic
from core.models.ring.document import RingDocument
from core.tables import Table
from gui.models.ring.cached_job import CachedJob
from gui.shell.session import Session
from gui.shell.view import View
from gui.widgets.factories import (
    ElidedLabel,
    create_column_layout,
    create_row_layout,
    create_toggle_button,
)
from gui.widgets.plots.items import CurveItem, GuideLinesItem, PlotItem, ScatterItem, TextItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.plots.plot import compute_axis_range
from gui.widgets.theme import get_theme, measure_text, scale_length

MIN_Y_SPAN = 0.01  # so that rounding errors do not fill the plot
LEGEND_HEIGHT = 16
MIN_CAPTIONED_HEIGHT = 170  # a lower view gives the caption's space to the plot


class RingTheoryView(View):
    """Shows the topic that the user chose for this document, or else the suggested one."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot, self.caption = LivePlot("", ""), ElidedLabel("muted")
        self.comparison: Comparison | None = None
        self._measurement = CachedJob[Comparison](self)
        self._choice: tuple[object, str] = (None, "")  # an editor, and a key of `TOPICS`
        self._buttons = {
            key: create_toggle_button(
                topic.title, topic.tooltip, partial(self.apply_display_option, key), f"theory-{key}"
            )
            for key, topic in TOPICS.items()
        }
        buttons = create_row_layout(*self._buttons.values(), None, spacing=0)
        layout = create_column_layout(buttons, self.plot, self.caption, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @override
    def apply_display_option(self, option: str) -> None:
        if option not in TOPICS:
            raise InputError(f"The topic is “{option}”; expected one of: {', '.join(TOPICS)}.")
        self._choice, self._dependencies = (self.session.editor, option), None
        self.session.request_frame()

    @override
    def get_display_option(self) -> str:
        editor, key = self._choice
        is_chosen = editor is self.session.editor
        return key if is_chosen else suggest_topic(self.session.get_document(RingDocument))

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return (
            self.session.document,
            self.get_display_option(),
            self._measurement.result,
            self.size(),
        )

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.session.request_frame()

    @override
    def apply_style(self) -> None:
        self.plot.apply_style()

    @override
    def create_table(self) -> Job[Table]:
        topic = TOPICS[self.get_display_option()]
        comparison = yield from topic.compare(self.session.get_document(RingDocument))
        return topic.create_table(comparison)

    @override
    def refresh_content(self) -> None:
        document, key = self.session.get_document(RingDocument), self.get_display_option()
        topic = TOPICS[key]
        for button_key, button in self._buttons.items():
            button.setChecked(button_key == key)
            button.setVisible(self.session.is_realtime)
        if list(self.plot.axis_labels.values()) != [topic.x_label, topic.y_label]:
            self.plot.set_labels(topic.x_label, topic.y_label)
        if topic.get_cache_key:
            cache_key = (key, topic.get_cache_key(document))
            self._measurement.request_result(cache_key, lambda: topic.compare(document))
            self.comparison = self._measurement.result
        else:
            self.comparison = run_job(topic.compare(document))
        self.caption.setText(topic.describe(document))
        self.caption.setVisible(self.height() >= scale_length(MIN_CAPTIONED_HEIGHT))
        self._update_plot(document, topic)

    def _update_plot(self, document: RingDocument, topic: Topic) -> None:
        theme = get_theme()
        predicted, measured = self.comparison or Comparison()
        values = np.concatenate([predicted[1], measured[1], [0]])
        (left, right), low, high = topic.x_range, float(values.min()), float(values.max())
        margin = (right - left) / 40
        if not len(predicted[0]) + len(measured[0]):
            text = topic.describe(document) if self.comparison else "Measuring…"
            self.plot.set_range((left - margin, right + margin), self.plot.y_range)
            middle = sum(self.plot.y_range) / 2
            self.plot.set_items([TextItem((left + right) / 2, middle, text, theme.muted)])
            return
        span = max(high - low, MIN_Y_SPAN)
        legend_height = scale_length(LEGEND_HEIGHT)
        curve_height = max(self.plot.height() - scale_length(40) - legend_height, legend_height)
        y_range = compute_axis_range(
            self.plot.y_range, low, low + span * (1 + legend_height / curve_height)
        )
        self.plot.set_range((left - margin, right + margin), y_range)
        dot_size = scale_length(4 if len(measured[0]) > 30 else 7)
        items: list[PlotItem] = [
            GuideLinesItem(theme.muted, y=[0]),
            CurveItem(predicted[0], predicted[1], theme.plain, 1.5),
            ScatterItem(measured[0], measured[1], theme.accent, dot_size),
        ]
        legend = [("— theory", theme.plain), ("● measured", theme.accent)]
        if point := topic.get_current_point(document):
            x, y = point
            items.append(ScatterItem([x], [y], theme.positive, scale_length(14), theme.card, "d"))
            legend.append(("◆ now", theme.positive))
        offset = 0.0
        for text, color in legend:
            width = measure_text(text, 11)[0] + 8
            items.append(TextItem(left, y_range[1], text, color, (-offset / width, 0.15)))
            offset += width
        self.plot.set_items(items)
