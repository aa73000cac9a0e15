"""After an edit during a run, each recorded sample is still labelled by what it measured."""

import csv

import numpy as np
import pytest

from core.document.editor import Editor
from core.files.traces import write_trace
from core.jobs import run_job
from core.models.cortex.document import CortexDocument
from core.models.cortex.edits import RemoveOdor
from core.models.eyeblink.document import EyeblinkDocument
from core.models.eyeblink.edits import SetSchedule
from core.models.eyeblink.schedules import ConditioningPhase
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import ForgetMemories, RenameMemory, ReorderMemory, StoreState

NEURON_COUNT = 64


def run_until(editor, clock):
    editor.timeline.set_target(clock)
    editor.timeline.advance_to_target()


@pytest.mark.parametrize(
    ("memory_count", "edit", "first_clock"),
    [
        (3, ReorderMemory(0, 2), 0),
        (3, RenameMemory(0, "Renamed"), 0),
        (3, ForgetMemories((0,)), 10),
        (3, StoreState("New"), 10),
        # Only the first 26 are recorded, so these edits leave the metric names unchanged.
        (30, ReorderMemory(3, 20), 0),
        (30, ReorderMemory(29, 0), 10),
        (30, ForgetMemories((0,)), 10),
        (30, StoreState("New"), 0),
    ],
)
def test_overlap_columns_follow_their_memories(tmp_path, memory_count, edit, first_clock):
    patterns = np.random.default_rng(0).choice([-1, 1], (memory_count + 1, NEURON_COUNT))
    state, memories = patterns[0].astype(np.int8), patterns[1:].astype(np.int8)
    names = tuple(f"M{index}" for index in range(memory_count))
    start = HopfieldDocument(state=state, memories=memories, memory_names=names, temperature=1.0)
    editor = Editor(start)
    run_until(editor, 10)
    editor.apply_edit(edit)
    edited = editor.document
    run_until(editor, 20)
    run_job(write_trace(tmp_path / "trace.csv", editor.timeline))
    rows = list(csv.DictReader((tmp_path / "trace.csv").read_text("utf-8-sig").splitlines()))

    clocks = [int(row["update"]) for row in rows]
    assert (clocks[0], clocks[-1]) == (first_clock, 20)
    states = [
        start.advance_steps(clock).state if clock < 10 else edited.advance_steps(clock - 10).state
        for clock in clocks
    ]
    for index, name in enumerate(edited.memory_names[:26]):
        expected = np.array(states, float) @ edited.memories[index] / NEURON_COUNT
        assert [float(row[f"overlap {index + 1} ({name})"]) for row in rows] == expected.tolist()
        assert editor.timeline.trace[f"overlap {index + 1}"].tolist() == expected.tolist()


def test_removing_odor_discards_samples_indexed_by_odor():
    names = tuple("ABCDEFGH")
    editor = Editor(CortexDocument(odours=np.eye(8, 10, dtype=bool), odour_names=names))
    run_until(editor, 10)
    editor.apply_edit(RemoveOdor("A"))
    assert len(editor.timeline.trace.clocks) == 1


@pytest.mark.parametrize(
    ("phases", "first_trial"),
    [
        ((ConditioningPhase("alone", 5), ConditioningPhase("paired", 5)), 3),
        ((ConditioningPhase("paired", 4), ConditioningPhase("unpaired", 9)), 0),
    ],
    ids=["completed-trials-change", "future-trials-change"],
)
def test_completed_trials_are_not_plotted_under_another_phase(phases, first_trial):
    editor = Editor(
        EyeblinkDocument(schedule=(ConditioningPhase("paired", 5), ConditioningPhase("alone", 5)))
    )
    run_until(editor, 3 * editor.document.ticks_per_sweep)
    editor.apply_edit(SetSchedule(phases))
    assert editor.timeline.trace["trials"][0] == first_trial
