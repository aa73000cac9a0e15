import csv

import numpy as np
import pytest
from msgspec.structs import replace

from core.document.editor import Editor
from core.document.edits import FlipNeurons
from core.document.replay import rewind_if_ended, run_to_completion
from core.files import traces
from core.jobs import run_job
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.presets import create_three_neuron_network


def create_noisy_document(neuron_count=400, **fields):
    memories = np.random.default_rng(0).choice([-1, 1], (2, neuron_count)).astype(np.int8)
    intact = HopfieldDocument(state=memories[0], memories=memories, memory_names=("=1+1", "a,&b"))
    return replace(intact.toggle_neurons(list(range(neuron_count // 5))), **fields)


def export_trace_table(path, timeline):
    run_job(traces.write_trace(path, timeline))
    with path.open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    return header, np.array(rows, float)


def test_trace_has_one_row_per_update_matching_formulas(tmp_path):
    start = create_noisy_document()
    timeline = run_job(run_to_completion(start))
    header, rows = export_trace_table(tmp_path / "t.csv", timeline)
    assert header == ["update", "energy", "overlap 1 (=1+1)", "overlap 2 (a,&b)"]
    assert len(rows) > len(timeline.trace.clocks)
    assert rows[:, 0].tolist() == list(range(timeline.head.clock + 1))
    w = start.network.weights()
    for clock, energy, overlap, _ in rows[::37]:
        x = start.advance_steps(int(clock)).state.astype(float)
        assert energy == pytest.approx(-x @ w @ x / 2)
        assert overlap == pytest.approx(x @ start.memories[0] / 400)


def test_trace_includes_samples_before_edit(tmp_path):
    editor = Editor(replace(create_three_neuron_network(), update="sequential").toggle_neurons([1]))
    for edit in (FlipNeurons((2,)), None):
        editor.timeline.set_target(100)
        editor.timeline.advance_to_target()
        if edit:
            editor.apply_edit(edit)
    _, rows = export_trace_table(tmp_path / "t.csv", editor.timeline)
    assert rows.tolist() == [[0, 1], [1, 1], [2, -3], [2, 1], [3, -3]]


def test_non_terminating_run_is_truncated_and_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "MAX_ROWS", 50)
    timeline = run_job(
        run_to_completion(create_noisy_document(20, temperature=1.0), min_clock=1234)
    )
    _, rows = export_trace_table(tmp_path / "t.csv", timeline)
    assert (len(rows), rows[0, 0], rows[-1, 0]) == (51, 0, 1234)


def test_ended_run_is_rewound_to_cue():
    start = create_noisy_document(20)
    assert rewind_if_ended(start) is start
    assert (rewind_if_ended(start.advance_steps(1000)).state == start.state).all()


def test_lone_surrogate_in_a_name_is_replaced(tmp_path):
    timeline = run_job(
        run_to_completion(create_noisy_document(20, memory_names=("caf\udce9", "b")))
    )
    header, _ = export_trace_table(tmp_path / "t.csv", timeline)
    assert header[2] == "overlap 1 (caf?)"
