"""Runs that the user keeps for comparison with later runs. They are neither saved nor undone."""

from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from core.arrays import Floats
from core.document.document import Document
from core.document.timeline import Timeline
from core.errors import InputError
from core.numbers import format_number
from core.parameters import list_parameter_paths, resolve_parameter

MAX_PINNED_RUNS = 5  # each needs a dash pattern of its own


class PinnedRun(NamedTuple):
    """The run from `start` to `end`, with the samples that its timeline had recorded."""

    number: int  # from 1 to `MAX_PINNED_RUNS`; it selects the line style
    start: Document
    end: Document
    clocks: Floats  # from `start.clock` to `end.clock`
    metrics: dict[str, Floats]  # by the names of `compute_metrics`, a value for each clock

    @property
    def label(self) -> str:
        return f"Run {self.number}"

    def find_series(self, name: str, document: Document) -> Floats | None:
        """Return the samples of the metric `name`, unless it means another thing in `document`."""
        if name in self.metrics and (
            self.end.get_metric_title(name) == document.get_metric_title(name)
        ):
            return self.metrics[name]
        return None


class PinnedRuns:
    def __init__(self) -> None:
        self.runs: tuple[PinnedRun, ...] = ()

    def list_comparable(self, document: Document) -> tuple[PinnedRun, ...]:
        """Return the runs of the model of `document`."""
        return tuple(run for run in self.runs if type(run.end) is type(document))

    def can_add(self, timeline: Timeline) -> bool:
        """Whether `timeline` holds at least one tick, and is not pinned yet."""
        origin, head = timeline.origin, timeline.head
        return head.clock > origin.clock and not any(run.end is head for run in self.runs)

    def add_run(self, timeline: Timeline) -> PinnedRun:
        """Pin the run from `timeline.origin` to `timeline.head`."""
        self.runs = self.list_comparable(timeline.head)
        if len(self.runs) >= MAX_PINNED_RUNS:
            raise InputError(f"The limit is {MAX_PINNED_RUNS} pinned runs. Remove one first.")
        number = next(n for n in count(1) if all(run.number != n for run in self.runs))
        start, end, trace = timeline.origin, timeline.head, timeline.trace
        is_inside = (trace.clocks > start.clock) & (trace.clocks < end.clock)
        start_metrics, end_metrics = start.compute_metrics(), end.compute_metrics()
        metrics = {
            name: np.hstack([start_metrics[name], trace[name][is_inside], end_metrics[name]])
            for name in trace.names
        }
        clocks = np.hstack([start.clock, trace.clocks[is_inside], end.clock])
        self.runs += (PinnedRun(number, start, end, clocks, metrics),)
        return self.runs[-1]

    def remove_run(self, run: PinnedRun) -> None:
        self.runs = tuple(other for other in self.runs if other is not run)

    def clear(self) -> None:
        self.runs = ()


def describe_distinct_settings(documents: list[Document]) -> list[str]:
    """For each of `documents`, list the parameters whose values are not the same in all."""
    settings = [_format_settings(document) for document in documents]
    return [
        ", ".join(
            text
            for path, text in own.items()
            if any(other.get(path, text) != text for other in settings)
        )
        for own in settings
    ]


def _format_settings(document: Document) -> dict[str, str]:
    """Map the path of each parameter, and of each tagged struct such as a rule, to its text."""
    settings = {
        name: f"{name}: {value.__struct_config__.tag}"
        for name in document.__struct_fields__
        if isinstance(value := getattr(document, name), Struct) and value.__struct_config__.tag
    }
    for path in list_parameter_paths(document):
        if path.partition(".")[0] not in (*document.display_fields, *document.unused_fields):
            parameter, value = resolve_parameter(document, path)
            if isinstance(value, bool):
                value = "on" if value else "off"
            elif isinstance(value, int | float):
                value = format_number(value, 6)
            settings[path] = f"{parameter.label}: {parameter.choices.get(str(value), value)}"
    return settings
