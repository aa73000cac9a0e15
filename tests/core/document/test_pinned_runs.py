import numpy as np
import pytest
from msgspec.structs import replace

from core import InputError
from core.document.editor import Editor
from core.document.pinned_runs import MAX_PINNED_RUNS, describe_distinct_settings
from core.jobs import run_job
from core.models.hopfield.edits import UpdateNeuron
from core.models.hopfield.presets import create_network
from core.models.synapse.edits import create_oja_example
from core.models.synapse.plasticity import Oja


def create_editor(tick_count):
    editor = Editor(replace(create_network(6, "random", 3), temperature=2.0))
    advance_editor(editor, tick_count)
    return editor


def advance_editor(editor, tick_count):
    editor.timeline.set_target(editor.document.clock + tick_count)
    editor.timeline.advance_to_target()


def test_pinned_run_keeps_its_samples_when_the_trace_is_downsampled():
    editor = create_editor(30)
    run = editor.pinned_runs.add_run(editor.timeline)
    assert not editor.pinned_runs.can_add(editor.timeline)
    advance_editor(editor, 1500)
    assert run.clocks.tolist() == list(range(31))
    expected = [run.start.advance_steps(clock).run.energy for clock in range(31)]
    np.testing.assert_allclose(run.find_series("energy", editor.document), expected)
    assert run.find_series("overlap 1", editor.document) is None


def test_limit_and_reuse_of_numbers():
    editor = create_editor(0)
    pinned = editor.pinned_runs
    assert not pinned.can_add(editor.timeline)
    for _ in range(MAX_PINNED_RUNS):
        advance_editor(editor, 1)
        pinned.add_run(editor.timeline)
    with pytest.raises(InputError, match="limit is 5 pinned runs"):
        pinned.add_run(editor.timeline)
    pinned.remove_run(pinned.runs[1])
    assert pinned.add_run(editor.timeline).label == "Run 2"


def test_manual_updates_belong_to_the_run_and_can_be_replayed():
    editor = create_editor(0)
    states = [editor.document.state]
    for neuron in (None, None, 4, 2, None, 0, None):
        advance_editor(editor, 1) if neuron is None else editor.apply_edit(UpdateNeuron(neuron))
        states.append(editor.document.state)
    assert editor.pinned_runs.add_run(editor.timeline).clocks.tolist() == list(range(8))
    for clock, state in enumerate(states):
        assert (run_job(editor.timeline.replay_to_clock(clock)).state == state).all()


def test_only_settings_that_differ_are_described():
    document = create_network(3)
    documents = [document, replace(document, temperature=0.5, title="Other")]
    assert describe_distinct_settings(documents) == ["Temperature: 0", "Temperature: 0.5"]


def test_parameters_of_an_unselected_rule_do_not_distinguish_runs():
    first = create_oja_example()
    second = replace(first, oja=Oja(gamma=0.25), sanger=replace(first.sanger, gamma=0.5))
    assert describe_distinct_settings([first, second])[1] == "Learning rate γ: 0.25"
