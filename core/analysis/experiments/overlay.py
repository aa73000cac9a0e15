"""Combines the same chart from several runs of an experiment."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.analysis.experiments.charts import ChartAxis, ChartLine, ChartSpec, TheoryCurve
from core.analysis.experiments.results import ExperimentResults, ResultPoint
from core.analysis.experiments.trial import ExperimentTrial
from core.numbers import format_count, format_number
from core.parameters import Parameter, get_parameters

_MAX_RUN_NAME_LENGTH = 36


class OverlayLine(NamedTuple):
    """One line of one run."""

    label: str
    run_index: int
    results: ExperimentResults
    line: ChartLine


class OverlayPoint(NamedTuple):
    """A result point in the coordinates of a chart."""

    overlay_line: OverlayLine
    point: ResultPoint
    chart: ChartSpec

    @property
    def x(self) -> float:
        return self.point.get_value(self.chart.x.column)

    @property
    def y(self) -> float:
        return self.point.get_value(self.chart.y.column) if self.chart.color_axis else self.value

    @property
    def value(self) -> float:
        return self.point.get_value(self.overlay_line.line.metric)

    @property
    def standard_error(self) -> float:
        return self.point.compute_standard_error(self.overlay_line.line.metric)

    @property
    def location_text(self) -> str:
        """Such as "N = 500, load 0.14"."""
        x = f"{self.chart.x.column} {format_number(self.x)}"
        if self.chart.color_axis:
            return f"{x}, {self.chart.y.column} {format_number(self.y)}"
        return f"{self.overlay_line.label}, {x}"

    @property
    def description(self) -> str:
        error = (
            ""
            if math.isnan(self.standard_error)
            else f" ± {format_number(round(self.standard_error, 9), 2)}"
        )
        # The user's network is the same for every seed; only the cues and update orders differ.
        noun = "network" if self.point.condition.setup else "seed"
        networks = format_count(len(self.point.seeds), noun)
        cues = format_count(len(self.point.condition.cues), "cue")
        location = self.location_text
        if self.chart.x.column == "load":
            location += f" (P = {self.point.get_value('memories'):,.0f})"
        return f"{location}: {format_number(self.value, 3)}{error}, from {networks} × {cues}"

    def select_trial(self) -> ExperimentTrial:
        """Return a typical trial or, if the chart counts outcomes, one with this outcome."""
        return self.point.select_trial(
            self.overlay_line.line.metric, 1 if self.chart.counts_outcomes else None
        )[0]


class ChartOverlay:
    def __init__(self, runs: Sequence[ExperimentResults], chart_index: int) -> None:
        charts = [results.charts[chart_index] for results in runs]
        x = _merge_axes([chart.x for chart in charts])
        y = _merge_axes([chart.y for chart in charts])
        self.chart = charts[-1]._replace(x=x, y=y)
        self.run_names = create_run_names(runs)
        self.lines = [
            OverlayLine(
                " · ".join(filter(None, (line.label, self.run_names[run_index]))),
                run_index,
                runs[run_index],
                line,
            )
            for run_index, chart in enumerate(charts)
            for line in chart.lines
        ]
        # Distinct curves, each with the index of the line that it predicts, or None.
        self.theory_curves: list[tuple[TheoryCurve, int | None]] = []
        for run_index, chart in enumerate(charts):
            for curve in chart.theory_curves:
                if not any(
                    _are_curves_equal(curve, existing) for existing, _ in self.theory_curves
                ):
                    self.theory_curves.append((curve, self._find_predicted_line(curve, run_index)))

    def _find_predicted_line(self, curve: TheoryCurve, run_index: int) -> int | None:
        indexed_lines = enumerate(self.lines)
        return next(
            (
                index
                for index, overlay_line in indexed_lines
                if (overlay_line.run_index, overlay_line.line.label)
                == (run_index, curve.line_label)
            ),
            None,
        )

    def get_points(self, overlay_line: OverlayLine) -> list[OverlayPoint]:
        return [
            OverlayPoint(overlay_line, point, self.chart)
            for point in overlay_line.results.get_measured_points(overlay_line.line)
        ]


def _merge_axes(axes: list[ChartAxis]) -> ChartAxis:
    return axes[-1]._replace(
        minimum=min(axis.minimum for axis in axes), maximum=max(axis.maximum for axis in axes)
    )


def _are_curves_equal(a: TheoryCurve, b: TheoryCurve) -> bool:
    has_equal_y = a.y is b.y or (a.y is not None and b.y is not None and np.array_equal(a.y, b.y))
    return a.label == b.label and np.array_equal(a.x, b.x) and has_equal_y


def create_run_names(runs: Sequence[ExperimentResults]) -> list[str]:
    """Name each of `runs` by the settings in which it differs from the others."""
    declared = get_parameters(type(runs[0].experiment)).values()
    varied = [
        parameter
        for parameter in declared
        if len({getattr(run.experiment, parameter.name) for run in runs}) > 1
    ]
    # Number lists are visible in the chart.
    scalar_parameters = [parameter for parameter in varied if parameter.value_type is not str]
    for included in (scalar_parameters, varied):
        names = [
            ", ".join(_format_setting(parameter, run) for parameter in included) for run in runs
        ]
        if len(set(names)) == len(names) and max(map(len, names)) <= _MAX_RUN_NAME_LENGTH:
            return names
    return [f"run {number}" for number in range(1, len(runs) + 1)]


def _format_setting(parameter: Parameter, results: ExperimentResults) -> str:
    value = getattr(results.experiment, parameter.name)
    if isinstance(value, bool):
        return f"{parameter.label} {'on' if value else 'off'}"
    return parameter.choices.get(value) or f"{parameter.label} {value}"
