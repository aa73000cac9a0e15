"""The plot of the series that a model declares in a `PlotSpec`."""

from collections.abc import Sequence
from typing import override

from core.document.panels import PlotSpec, Series, resolve_dynamic
from gui.shell.session import Session
from gui.views.trace_view import TraceSeries, TraceView
from gui.widgets.theme import get_series_color, get_theme


class SeriesPlot(TraceView):
    def __init__(self, spec: PlotSpec, session: Session) -> None:
        self._spec, self.y_range = spec, spec.y_range
        self.y_label = resolve_dynamic(spec.y_label, session.document)
        super().__init__(session)

    @override
    def get_series(self) -> Sequence[TraceSeries]:
        series: Sequence[Series] = resolve_dynamic(self._spec.series, self.session.document)
        return [TraceSeries(entry.name, _resolve_color(entry), entry.label) for entry in series]

    @override
    def get_extra_range_values(self) -> Sequence[float]:
        return self._spec.included_values

    @override
    def refresh_content(self) -> None:
        self.headline = resolve_dynamic(self._spec.headline, self.session.document)
        self.y_label = resolve_dynamic(self._spec.y_label, self.session.document)
        super().refresh_content()


def _resolve_color(series: Series) -> str:
    if isinstance(series.color, int):
        return get_series_color(series.color)
    return get_theme().accent if series.color == "accent" else get_theme().muted
