"""The pinned runs and the current run side by side, as text and as a table."""

from collections.abc import Callable
from typing import Any, NamedTuple

from core.arrays import Spins, to_spins
from core.document.circuit import Circuit, StyledText
from core.document.document import Document
from core.document.editor import Editor
from core.document.pinned_runs import PinnedRun, describe_distinct_settings
from core.numbers import format_count, format_number
from core.tables import (
    MAX_VECTOR_LENGTH,
    Cell,
    StateCell,
    Table,
    create_record_table,
    format_compact_cell,
    round_cell,
)

type CircuitFactory = Callable[[Document], Circuit[Any]]

_MAX_DISPLAYED_NEURONS = 24
_MAX_DISPLAYED_METRICS = 4


class RunSummary(NamedTuple):
    pinned_run: PinnedRun | None  # None for the current run
    lines: list[StyledText]
    pictures: list[Spins]  # the start and end states as (rows, columns), if they are pictures


class _ComparedRun(NamedTuple):
    pinned_run: PinnedRun | None
    start: Document
    end: Document
    settings: str

    @property
    def label(self) -> str:
        return self.pinned_run.label if self.pinned_run else "This run"


def summarize_runs(editor: Editor, create_circuit: CircuitFactory) -> list[RunSummary]:
    summaries = []
    for run in _list_runs(editor):
        end, circuit = run.end, create_circuit(run.end)
        metrics = list(end.compute_metrics().items())
        shown_metrics = metrics[: _MAX_DISPLAYED_METRICS if end.learns_while_running else 1]
        results = [f"{name} = {format_number(round(value, 11))}" for name, value in shown_metrics]
        pictures = []
        if (shape := circuit.picture_shape) and not end.learns_while_running:
            circuits = create_circuit(run.start), circuit
            pictures = [to_spins(each.fill_levels > 0).reshape(shape) for each in circuits]
        elif end.size <= _MAX_DISPLAYED_NEURONS and not end.learns_while_running:
            states = [_get_state_cell(create_circuit(run.start)), _get_state_cell(circuit)]
            is_signed = all(0 not in state for state in states)
            results.insert(0, " → ".join(format_compact_cell(s, is_signed) for s in states))
        length = format_count(end.clock - run.start.clock, end.tick_name)
        lines = [
            StyledText(" · ".join(filter(None, [run.label, run.settings]))),
            StyledText(" · ".join([*results, length])),
            circuit.get_status(),
        ]
        summaries.append(RunSummary(run.pinned_run, lines, pictures))
    return summaries


def build_comparison_table(editor: Editor, create_circuit: CircuitFactory) -> Table:
    records = []
    for run in _list_runs(editor):
        end, circuit = run.end, create_circuit(run.end)
        record: dict[str, Cell] = {"run": run.label, "settings": run.settings}
        record[f"{end.tick_name}s"] = end.clock - run.start.clock
        if end.size <= MAX_VECTOR_LENGTH and not end.learns_while_running:
            record["start"] = _get_state_cell(create_circuit(run.start))
            record["end"] = _get_state_cell(circuit)
        for name, value in end.compute_metrics().items():
            record[end.get_metric_title(name)] = round_cell(value)
        records.append(record | {"outcome": circuit.get_status().text})
    return create_record_table(records)


def _list_runs(editor: Editor) -> list[_ComparedRun]:
    pinned_runs = editor.pinned_runs.list_comparable(editor.document)
    *settings, current_settings = describe_distinct_settings(
        [*(run.start for run in pinned_runs), editor.document]
    )
    return [
        _ComparedRun(None, editor.timeline.origin, editor.document, current_settings),
        *(
            _ComparedRun(run, run.start, run.end, text)
            for run, text in zip(pinned_runs, settings, strict=True)
        ),
    ]


def _get_state_cell(circuit: Circuit[Any]) -> tuple[float, ...]:
    values = tuple(map(round_cell, circuit.outputs.tolist()))
    is_binary = set(values) <= {-1, 1} or set(values) <= {0, 1}
    return StateCell(values) if is_binary and not circuit.is_real_valued else values
