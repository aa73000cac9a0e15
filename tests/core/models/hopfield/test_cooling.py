import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from core import anneal_network
from core.document.editor import Editor
from core.document.edits import FlipNeurons, SetParameter, apply_edit
from core.document.replay import describe_truncation, run_to_completion
from core.document.timeline import Timeline
from core.errors import InputError
from core.files.hebb import load_document, save_document
from core.files.traces import write_trace
from core.hopfield.rules import Hebb
from core.jobs import run_job
from core.lessons.dry_run import prepare_steps
from core.lessons.exercises.hopfield import build_exercise
from core.lessons.facts import get_fact_value
from core.lessons.reader import parse_lesson
from core.models.catalog import create_circuit
from core.models.hopfield import arithmetic
from core.models.hopfield.memories import NewPictureNetwork, StoreRandom
from core.models.hopfield.presets import create_network
from core.models.hopfield.stability_report import run_rule_trial


def set_parameters(document, **values):
    for name, value in values.items():
        document = apply_edit(SetParameter(name, value), document)
    return document


def enable_cooling(document, sweeps=5):
    """T is 4, 2, 1, 0.5 and 0.25 with the default `sweeps`."""
    return set_parameters(
        document, cooling=True, temperature=4, end_temperature=0.25, cooling_sweeps=sweeps
    )


def create_memory_network(side_length=6):
    return StoreRandom(3).apply(
        NewPictureNetwork(side_length, side_length).apply(create_network(3))
    )


@pytest.mark.parametrize("seed", [1, 7])
@pytest.mark.parametrize(
    "document", [create_network(12, "random"), create_memory_network(), create_memory_network(24)]
)
def test_run_to_completion_equals_anneal_network(document, seed):
    start = enable_cooling(replace(document, seed=seed), sweeps=40)
    timeline = run_job(run_to_completion(start))
    expected = anneal_network(start.network, 4, 0.25, 40, cue=start.state, seed=seed)
    assert timeline.head.has_ended and describe_truncation(timeline) == ""
    assert timeline.head.clock >= 40 * start.size
    assert np.array_equal(timeline.head.state, expected.state)
    assert timeline.head.verdict == expected.verdict


@given(
    st.sampled_from(["shuffled", "random", "sequential", "synchronous"]),
    st.lists(st.integers(0, 90), min_size=1, max_size=6),
)
def test_seek_matches_direct_run(order, clocks):
    start = enable_cooling(replace(create_network(12, "random"), update=order))
    timeline = Timeline(start)
    for clock in clocks:
        timeline.set_target(clock)
        timeline.advance_to_target()
        expected = start.advance_steps(clock)
        assert timeline.current.clock == expected.clock
        assert np.array_equal(timeline.current.state, expected.state)


@pytest.mark.parametrize("clock", [0, 17, 59, 60])
def test_run_continues_identically_when_saved_and_loaded(tmp_path, clock):
    start = enable_cooling(create_network(12, "random"))
    save_document(start.advance_steps(clock), tmp_path / "cooling.hebb")
    end, expected = (
        document.advance_steps(1000)
        for document in (load_document(tmp_path / "cooling.hebb"), start)
    )
    assert end.clock == expected.clock and np.array_equal(end.state, expected.state)


def test_trace_csv_has_temperature_of_each_update(tmp_path):
    timeline = run_job(run_to_completion(enable_cooling(create_network(3, "ones"))))
    run_job(write_trace(tmp_path / "trace.csv", timeline))
    with (tmp_path / "trace.csv").open() as file:
        temperatures = [float(row["temperature"]) for row in csv.DictReader(file)]
    assert temperatures[:15] == np.repeat([4, 2, 1, 0.5, 0.25], 3).tolist()
    assert set(temperatures[15:]) == {0}


def test_statements_use_current_temperature():
    start = enable_cooling(create_network(3, "ones"))
    document = start.advance_steps(7)
    circuit, v = create_circuit(document), document.run.compute_field(0)
    assert get_fact_value(document, "temperature") == 1
    assert circuit.get_status().text == "Cooling at T = 1, sweep 3 of 5"
    assert f"{(1 + math.tanh(v)) / 2:.0%} on" in arithmetic.describe_next_update(document, 0).text
    assert circuit.get_warnings() == ["Temperature: the energy can rise by chance"]
    cold = apply_edit(FlipNeurons((0,)), start.advance_steps(1000))
    assert create_circuit(cold).get_status().text == "Not settled: 1 neuron wants to flip"
    assert arithmetic.describe_next_update(cold, 0).text.endswith("will flip")
    assert not create_circuit(cold).get_warnings()


@pytest.mark.parametrize(
    ("name", "value"),
    [("temperature", 3), ("end_temperature", 1), ("cooling_sweeps", 9), ("update", "synchronous")],
)
def test_schedule_change_restarts_from_present_state_and_is_undoable(name, value):
    before = enable_cooling(create_network(12, "random")).advance_steps(30)
    editor = Editor(before)
    editor.apply_edit(SetParameter(name, value))
    assert editor.document.clock == 0 and editor.document.state is before.state
    editor.undo()
    assert not editor.document.find_changed_fields(before)


def test_end_temperature_never_exceeds_start_temperature():
    document = set_parameters(create_network(3, "ones"), cooling=True)
    assert (document.temperature, document.end_temperature) == (2, 0.1)
    assert set_parameters(document, temperature=0.05).end_temperature == 0.05
    assert not set_parameters(document, temperature=0).cooling
    with pytest.raises(InputError, match=r"end at T = 3 .* start at T = 2"):
        set_parameters(document, end_temperature=3)


def test_export_covers_whole_cooling_when_run_may_not_end():
    document = replace(create_network(2), given=np.array([[0.0, 1], [-1, 0]]), unlocked=True)
    timeline = run_job(run_to_completion(enable_cooling(document, sweeps=1500)))
    assert timeline.head.clock > 3000 and not timeline.head.has_ended


def test_rule_trial_runs_to_end_of_cooling():
    start = enable_cooling(create_memory_network(), sweeps=60)
    trial = run_job(run_rule_trial(start, Hebb()))
    assert np.array_equal(trial.final_state, start.advance_steps(10**5).state)
    assert trial.verdict.kind != "unsettled"


def test_lesson_sets_and_plays_schedule():
    lesson = parse_lesson(b"""
        format = 1
        title = "Cooling"
        [[steps]]
        title = "Cool"
        text = "Watch T."
        start = {model = "hopfield", cooling = true, temperature = 4, end_temperature = 0.25}
        setup = [{do = "set", parameter = "cooling_sweeps", value = 5}]
        play = [{do = "sweep", count = 3}]
        after = "T is {temperature}."
    """)
    steps = []
    run_job(prepare_steps(lesson, steps, 1))
    assert steps[0].step.after == "T is 0.5."


def test_exercise_ignores_cooling():
    document = apply_edit(FlipNeurons((0,)), create_network(3, "ones"))
    assert repr(build_exercise(enable_cooling(document))) == repr(build_exercise(document))
