import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from core.document import timeline as timeline_module
from core.document.editor import Editor
from core.document.edits import FlipNeurons, RenameNeuron, ResetRun, SetParameter, SetWeight
from core.document.playback import UNLIMITED_SPEED, PlaybackController
from core.document.timeline import Timeline
from core.document.trace import MAX_SAMPLES
from core.models.hopfield.edits import UpdateNeuron
from core.models.hopfield.presets import create_network


def create_stochastic_network(neuron_count=12):
    return replace(create_network(neuron_count, "random", seed=3), temperature=1.5)


def seek_timeline(timeline, clock):
    timeline.set_target(clock)
    timeline.advance_to_target()
    return timeline.current


@given(st.lists(st.integers(0, 300), min_size=1, max_size=8))
def test_seek_matches_direct_run(clocks):
    timeline = Timeline(create_stochastic_network())
    for clock in clocks:
        assert seek_timeline(timeline, clock).clock == clock
        assert (
            timeline.current.state == create_stochastic_network().advance_steps(clock).state
        ).all()


@pytest.mark.parametrize("speed", [1.0, 7.0, 500.0, UNLIMITED_SPEED])
def test_trace_is_independent_of_speed(speed):
    playback = PlaybackController(Editor(create_stochastic_network()))
    playback.speed_override = speed
    playback.start_playback(60)
    while playback.is_running:
        playback.advance_frame(0.37)
    expected = [create_stochastic_network().advance_steps(clock).run.energy for clock in range(61)]
    assert playback.editor.timeline.trace["energy"] == pytest.approx(expected)


def test_long_run_respects_size_limits_and_remains_seekable(monkeypatch):
    monkeypatch.setattr(timeline_module, "MAX_CHECKPOINTS", 16)
    timeline = Timeline(create_stochastic_network())
    seek_timeline(timeline, 6000)
    assert len(timeline._checkpoints) <= 16
    assert MAX_SAMPLES // 2 <= len(timeline.trace.clocks) <= MAX_SAMPLES
    clock = int(timeline.trace.clocks[300])
    assert timeline.trace["energy"][300] == pytest.approx(seek_timeline(timeline, clock).run.energy)


def test_playback_stops_at_converging_update():
    playback = PlaybackController(Editor(replace(create_network(3, "ones"), update="sequential")))
    playback.editor.apply_edit(FlipNeurons((1,)))
    playback.start_playback()
    playback.advance_frame(100)
    assert not playback.is_running
    assert playback.editor.timeline.trace["energy"].tolist() == [1, 1, -3]


def test_drag_during_run_adds_one_edit_marker():
    editor, gesture = Editor(create_stochastic_network()), object()
    energy_before_edit = seek_timeline(editor.timeline, 5).run.energy
    for weight in (2, 3, 4):
        editor.apply_edit(SetWeight(0, 1, weight), gesture)
    trace = editor.timeline.trace
    assert trace.edit_clocks == (5,)
    assert trace.clocks.tolist() == [0, 1, 2, 3, 4, 5, 5]
    assert trace["energy"][-2:].tolist() == [energy_before_edit, editor.document.run.energy]
    assert seek_timeline(editor.timeline, 0).clock == 5, (
        "ticks before the edit are reachable only by undo"
    )


def test_edit_after_backward_seek_discards_later_samples():
    editor = Editor(create_stochastic_network())
    seek_timeline(editor.timeline, 9)
    seek_timeline(editor.timeline, 4)
    editor.apply_edit(UpdateNeuron(2))
    editor.apply_edit(UpdateNeuron(3))
    assert editor.timeline.trace.clocks.tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert editor.timeline.trace.edit_clocks == (5, 6)


def test_rename_preserves_timeline_and_applies_at_every_tick():
    editor = Editor(create_stochastic_network())
    seek_timeline(editor.timeline, 9)
    editor.apply_edit(RenameNeuron(0, "first"))
    assert editor.timeline.trace.edit_clocks == ()
    assert [seek_timeline(editor.timeline, clock).get_neuron_name(0) for clock in (2, 9, 20)] == [
        "first"
    ] * 3


def test_reset_preserves_parameter_edit_and_restores_cue():
    editor = Editor(create_stochastic_network())
    seek_timeline(editor.timeline, 40)
    editor.apply_edit(SetParameter("temperature", 0.2))
    editor.apply_edit(ResetRun())
    assert (editor.document.clock, editor.document.temperature) == (0, 0.2)
    assert np.array_equal(editor.document.state, create_stochastic_network().state)
    assert len(editor.timeline.trace.clocks) == 1


def test_frame_drops_updates_when_budget_is_exceeded():
    playback = PlaybackController(Editor(create_stochastic_network()))
    playback.speed_override = 1e6
    playback.start_playback()
    playback.advance_frame(1.0, budget_seconds=0)
    assert 0 < playback.editor.document.clock < 100
    playback.pause()
    playback.advance_frame(0, math.inf)
    assert playback.editor.document.clock < 100


def test_fast_forward_sweep_reaches_same_state_with_fewer_samples():
    playback = PlaybackController(Editor(create_stochastic_network(1024)))
    reference = Timeline(create_stochastic_network(1024))
    playback.finish_sweep()
    playback.advance_frame(0)
    trace = playback.editor.timeline.trace
    assert np.array_equal(playback.editor.document.state, seek_timeline(reference, 1024).state)
    assert 16 < len(trace.clocks) < len(reference.trace.clocks) / 4
    shared_mask = np.isin(reference.trace.clocks, trace.clocks)
    assert trace["energy"] == pytest.approx(reference.trace["energy"][shared_mask])


def test_unlimited_speed_widens_stride_early_and_keeps_samples_exact(monkeypatch):
    monkeypatch.setattr(timeline_module, "MAX_CHUNK_SECONDS", math.inf)  # independent of load
    start = create_stochastic_network(3)
    playback = PlaybackController(Editor(start))
    playback.speed_override = UNLIMITED_SPEED
    playback.start_playback()
    timeline, chunk_count = playback.editor.timeline, 0
    while timeline.head.clock < 20_000:
        playback.advance_frame(0, 0)
        chunk_count += 1
    assert chunk_count < 700  # 3,200 if the stride doubled only when the trace is full
    clocks = timeline.trace.clocks.astype(int).tolist()
    assert clocks == list(range(0, timeline.head.clock + 1, timeline.trace.stride))
    assert len(clocks) >= timeline_module.MIN_UNLIMITED_SPEED_SAMPLES
    expected = [start.advance_steps(clock).run.energy for clock in clocks[::8]]
    assert timeline.trace["energy"][::8] == pytest.approx(expected)
