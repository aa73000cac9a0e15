"""Plot of the energy over time, with a dashed preview of the next update and any cooling."""

from collections.abc import Sequence
from typing import override

from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.stability_report import find_nearest_memory, format_memory_name
from core.numbers import format_energy
from gui.models.hopfield.temperature_axis import TemperatureAxis
from gui.shell.session import Session
from gui.views.trace_view import MAX_MARKER_SAMPLES, ReferenceLine, TraceSeries, TraceView
from gui.widgets.plots.items import CurveItem, PlotItem, ScatterItem
from gui.widgets.theme import get_series_color, get_theme, mix_colors

MAX_REFERENCE_LINES = 8  # for the first memories; the nearest memory always has a line


class EnergyPlot(TraceView):
    y_label = "energy E"
    ticks_at_values = True
    _next_energy: float | None = None

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.temperature_axis = TemperatureAxis(self.plot)
        self.plot_row.addWidget(self.temperature_axis)
        self.pin_button.add_link(
            "As a table", "List this run's updates, to read or to copy", "show-updates"
        )

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.session.is_answer_hidden

    @override
    def get_series(self) -> Sequence[TraceSeries]:
        return [TraceSeries("energy", get_theme().accent)]

    @override
    def get_reference_lines(self) -> Sequence[ReferenceLine]:
        document = self.session.get_document(HopfieldDocument)
        if document.memories is None or self.session.is_answer_hidden:
            return ()
        nearest_index = find_nearest_memory(document)[0]
        other_indices = [
            k for k in range(min(MAX_REFERENCE_LINES, len(document.memories))) if k != nearest_index
        ]
        # The lines are close together, so only the nearest memory's is emphasised.
        faint_color = mix_colors(get_theme().card, get_theme().muted, 0.3).name()
        label = format_memory_name(document, nearest_index)
        return [
            *(ReferenceLine(document.get_memory_energy(k), faint_color, "") for k in other_indices),
            ReferenceLine(
                document.get_memory_energy(nearest_index), get_series_color(nearest_index), label
            ),
        ]

    @override
    def get_extra_range_values(self) -> Sequence[float]:
        return () if self._next_energy is None else (self._next_energy,)

    @override
    def get_future_items(self) -> Sequence[PlotItem]:
        document = self.session.get_document(HopfieldDocument)
        return [*self.temperature_axis.create_items(document), *self._create_preview_items()]

    def _create_preview_items(self) -> Sequence[PlotItem]:
        if self._next_energy is None:
            return ()
        document, theme = self.session.get_document(HopfieldDocument), get_theme()
        clock, current_energy = document.clock, document.run.energy
        return [
            CurveItem(
                [clock, clock + 1, clock + 1],
                [current_energy, current_energy, self._next_energy],
                theme.accent,
                1,
                dashed=True,
            ),
            ScatterItem(
                [clock + 1], [self._next_energy], theme.card, 8, outline_color=theme.accent
            ),
        ]

    @override
    def refresh_content(self) -> None:
        document, timeline = self.session.get_document(HopfieldDocument), self.session.timeline
        self.headline = f"E = {format_energy(document.run.energy)}"
        self.temperature_axis.display_schedule(document)
        is_small_run = (
            document.size <= MAX_MARKER_SAMPLES and len(timeline.trace.clocks) <= MAX_MARKER_SAMPLES
        )
        is_at_head = document.clock == timeline.head.clock and not document.has_ended
        should_preview = is_small_run and is_at_head and not self.session.is_answer_hidden
        self._next_energy = document.advance_steps(1).run.energy if should_preview else None
        super().refresh_content()
