"""Homework questions from public courses, answered with the edits that the window makes."""

import itertools

import numpy as np
import pytest

from core import InputError
from core.analysis.attractors.state_graph import compute_state_space
from core.document.edits import SetParameter, SetParameters, SetWeight, apply_edit
from core.files import hebb
from core.files.weights import replace_weights
from core.hopfield.rules import Dense
from core.jobs import run_job
from core.models.hopfield.attractors import compute_absorption_percent, create_sampling_setting
from core.models.hopfield.completion import complete_cue
from core.models.hopfield.conventions import list_convention_paths
from core.models.hopfield.cues import AddNoise, RandomizeState, ShowMemory
from core.models.hopfield.edits import (
    AddNeuron,
    ClampNeurons,
    DeleteNeurons,
    SetAllThresholds,
    SetState,
    SetUpdateOrder,
)
from core.models.hopfield.memories import NewPictureNetwork, StoreState, UseRule
from core.models.hopfield.presets import create_network

KTH_PATTERNS = ["--+-+--+", "-----+--", "-++--+-+"]


def apply_edits(document, *edits):
    for edit in edits:
        document = apply_edit(edit, document)
    return document


def format_signs(state):
    return "".join("+" if value > 0 else "-" for value in state)


def run_to_end(document):
    return document.advance_steps(50 * document.ticks_per_sweep)


def create_kth_document(settings):
    stores = [StoreState(signs=signs) for signs in KTH_PATTERNS]
    return apply_edits(create_network(8), *stores, SetParameters(settings))


@pytest.mark.parametrize(
    ("self_connections", "ties", "expected"),
    [(True, "up", 14), (True, "down", 14), (True, "keep", 28), (False, "keep", 6)],
)
@pytest.mark.parametrize("update", ["shuffled", "synchronous"])
def test_kth_fixed_point_count(self_connections, ties, expected, update):
    document = create_kth_document({"self_connections": self_connections, "ties": ties})
    space = run_job(compute_state_space(document.network, update))
    assert sum(len(attractor.states) == 1 for attractor in space.attractors) == expected
    assert space.fixed_point_count == expected


def test_kth_synchronous_recall_needs_self_connections():
    document = create_kth_document({"ties": "up", "update": "synchronous"})
    document = apply_edit(SetState("+++-++-+"), document)
    assert run_to_end(document).verdict.cycle_length == 2
    final_document = run_to_end(apply_edit(SetParameter("self_connections", True), document))
    assert final_document.has_ended
    assert format_signs(final_document.state) == KTH_PATTERNS[2]


@pytest.mark.parametrize("self_connections", [False, True])
def test_kth_energy_is_2n_times_the_default(self_connections):
    default = create_kth_document({"self_connections": self_connections})
    document = apply_edit(SetParameters({"rule.gamma": "1", "energy_factor": "1"}), default)
    document = hebb.decode_document(b"".join(hebb.encode_document(document)))
    x = document.patterns.astype(int)
    w = x.T @ x - (0 if self_connections else 3 * np.eye(8))
    for memory, pattern in enumerate(x):
        energy = apply_edit(ShowMemory(memory), document).compute_metrics()["energy"]
        assert energy == -pattern @ w @ pattern == 16 * default.get_memory_energy(memory)


@pytest.mark.parametrize(("flips", "expected"), [(5, "memory"), (8, "cycle"), (9, "inverse")])
def test_epfl_checkerboard(flips, expected):
    document = apply_edits(
        create_network(3),
        NewPictureNetwork(4, 4),
        StoreState(signs="+-+- -+-+ +-+- -+-+"),
        ShowMemory(0),
        SetParameter("update", "synchronous"),
    )
    for draw in range(5):
        cue = apply_edit(AddNoise(flips=flips, draw=draw), document)
        assert np.count_nonzero(cue.state != document.state) == flips
        verdict = run_to_end(cue).verdict
        assert (verdict.kind, verdict.cycle_length) == (expected, 2 * (expected == "cycle"))
    with pytest.raises(InputError, match="from 0 to 16, not 17"):
        apply_edit(AddNoise(flips=17), document)


@pytest.mark.parametrize(("ties", "expected"), [("keep", "+-+"), ("up", "+-+"), ("down", "+--")])
def test_unknown_cells_take_sign_of_input_from_known_cells(ties, expected):
    document = apply_edits(
        create_network(3), SetWeight(0, 1, -1.0), SetWeight(1, 2, 5.0), SetParameter("ties", ties)
    )
    completed = complete_cue(document.network, np.int8([1, 0, 0]), document.state)
    assert format_signs(completed.state) == expected


@pytest.mark.parametrize("order", [(2, 4, 3, 1), (4, 3, 2, 1), (2, 4, 3, 5, 1)])
def test_each_start_follows_listed_order_in_run_and_state_space(order):
    size = len(order)
    document = apply_edit(SetUpdateOrder(str(order)), create_network(size, "random", 3))
    w = np.rint(10 * document.given)
    for start in itertools.product([-1, 1], repeat=size):
        x, step_count = np.array(start), 0
        while (x * (w @ x) < 0).any():
            i = order[step_count % size] - 1
            x[i], step_count = np.sign(w[i] @ x) or x[i], step_count + 1
        final_document = run_to_end(apply_edit(SetState(format_signs(start)), document))
        assert (final_document.state.tolist(), final_document.clock) == (x.tolist(), step_count)
        job = compute_absorption_percent(document, format_signs(start), format_signs(x))
        assert run_job(job) == 100


def test_listed_order_reaches_sampling_and_skips_clamped_neurons():
    document = apply_edits(create_network(3), SetWeight(0, 1, 1.0), SetUpdateOrder("N2 → N3 → N1"))
    assert create_sampling_setting(document).create_schedule(7).order == (1, 2, 0)
    clamped = apply_edit(ClampNeurons((2,)), document)
    assert run_job(compute_absorption_percent(clamped, "+-+", "+++")) == 100


def test_listed_order_is_validated_and_follows_neuron_edits():
    document = apply_edit(SetUpdateOrder("3,1,2, 3,1,2, 3"), create_network(3))
    assert (document.update, document.order) == ("sequential", (2, 0, 1))
    assert apply_edits(document, AddNeuron(), DeleteNeurons((0,))).order == (1, 0, 2)
    assert apply_edit(SetUpdateOrder(" "), document).order == ()
    assert apply_edit(SetParameter("update", "random"), document).schedule.order == ()
    messages = {
        "1 2": "3 is missing",
        "1 2 2": "2 is repeated",
        "0 1 2": "no neuron 0",
        ",": "1 is",
    }
    for text, message in messages.items():
        with pytest.raises(InputError, match=f"from 1 to 3 once; .*{message}"):
            apply_edit(SetUpdateOrder(text), document)


def test_eight_rooks():
    rows, columns = np.divmod(np.arange(64), 8)
    weights = -2.0 * ((rows[:, None] == rows) ^ (columns[:, None] == columns))
    document = apply_edits(
        replace_weights(apply_edit(NewPictureNetwork(8, 8), create_network(3)), weights),
        SetParameter("units", "binary"),
        SetAllThresholds(-1),
    )
    preset = create_network(64, "rooks")
    assert preset.network.weights().tolist() == document.network.weights().tolist()
    with pytest.raises(InputError, match="square number"):
        create_network(8, "rooks")
    starts = [apply_edit(RandomizeState(draw=draw), document) for draw in range(5)]
    for start in (*starts, preset):
        final_document = run_to_end(start)
        board = final_document.state.reshape(8, 8) > 0
        assert [*board.sum(axis=0), *board.sum(axis=1)] == [1] * 16
        assert final_document.run.energy == -8


def test_turning_self_connections_off_removes_edited_diagonal():
    document = apply_edits(create_kth_document({"self_connections": True}), SetWeight(0, 0, 2.0))
    assert document.network.weights().diagonal().tolist() == [2] + [3 / 8] * 7
    document = apply_edit(SetParameter("self_connections", False), document)
    assert not document.network.weights().diagonal().any()


def test_conventions_without_effect_are_not_listed():
    document = create_kth_document({"rule.gamma": "other"})
    assert "rule.rate" in list_convention_paths(document)
    assert list_convention_paths(apply_edit(UseRule(Dense()), document)) == ["ties", "update"]
