"""The tables of updates, of starts and of attractors, against a literal update loop."""

from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from core import InputError
from core.analysis.attractors.state_graph import compute_state_space
from core.document.editor import Editor
from core.document.edits import SetParameter, apply_edit
from core.jobs import run_job
from core.limits import SizeLimit
from core.models.hopfield import arithmetic, update_log
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import UpdateNeuron
from core.models.hopfield.state_tables import StartTable, build_exact_attractor_table
from core.models.hopfield.step_arithmetic import build_step_worksheet
from core.models.hopfield.update_log import UpdateLog


def create_document(seed, size=5, is_symmetric=True, **fields):
    rng = np.random.default_rng(seed)
    weights = rng.integers(-2, 3, (size, size)).astype(float)
    weights = np.triu(weights, 1) + np.triu(weights, 1).T if is_symmetric else weights
    return HopfieldDocument(
        state=rng.choice(np.array([-1, 1], np.int8), size),
        given=weights,
        thresholds=rng.integers(-1, 2, size).astype(float),
        unlocked=not is_symmetric,
        seed=seed,
        **fields,
    )


def advance_editor(editor, step_count):
    editor.timeline.set_target(editor.document.clock + step_count)
    editor.timeline.advance_to_target()
    return editor


def build_rows(editor, is_flips_only=False):
    table = run_job(UpdateLog(editor.timeline, is_flips_only).build_table())
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def get_outputs(document, state):
    return np.array(state if document.units == "bipolar" else np.array(state) > 0, float)


def compute_energy(document, x):
    factor = 2 if document.energy_factor == "1" else 1
    return factor * (-x @ document.given @ x / 2 + document.thresholds @ x)


def update_literally(document, x, neurons):
    """Update `neurons` at once. Return all sums before, and the outputs after."""
    sums, x = document.given @ x - document.thresholds, x.copy()
    off = -1 if document.units == "bipolar" else 0
    for i in neurons:
        tie = {"keep": x[i], "up": 1, "down": off}[document.ties]
        x[i] = 1 if sums[i] > 0 else off if sums[i] < 0 else tie
    return sums, x


CONVENTIONS = [
    {"units": units, "ties": ties, "energy_factor": "1" if ties == "down" else "1/2"}
    for units, ties in product(("bipolar", "binary"), ("keep", "up", "down"))
]


@pytest.mark.parametrize("conventions", CONVENTIONS)
@pytest.mark.parametrize("update", ["sequential", "random", "synchronous"])
def test_rows_follow_the_literal_loop(update, conventions):
    order = (1, 3, 2, 4, 0)
    for seed in range(4):
        document = create_document(seed, 5, seed < 2, update=update, order=order, **conventions)
        editor = advance_editor(Editor(document), 17)
        rows, x = build_rows(editor), get_outputs(document, document.state)
        assert [row["step"] for row in rows] == list(range(editor.document.clock + 1))
        assert rows[0]["energy"] == compute_energy(document, x)
        for step, row in enumerate(rows[1:]):
            if update == "synchronous":
                sums, new = update_literally(document, x, range(5))
                assert (row["sums v"], row["new state"]) == (tuple(sums), tuple(new))
                assert row["flips"] == np.count_nonzero(new != x)
            else:
                i = order[step % 5] if update == "sequential" else int(row["neuron"][1]) - 1
                sums, new = update_literally(document, x, [i])
                actual = row["neuron"], row["sum v"], row["old"], row["new"], row["state"]
                assert actual == (f"N{i + 1}", sums[i], x[i], new[i], tuple(new))
            x = new
            assert row["energy"] == compute_energy(document, x)


@pytest.mark.parametrize("temperature", [0.0, 2.0])
def test_flips_only_lists_exactly_the_changes_including_manual_ones(temperature, monkeypatch):
    monkeypatch.setattr(update_log, "_UPDATES_PER_YIELD", 7)
    editor = Editor(create_document(5, 12, False, temperature=temperature))
    for neuron in (3, 7, 7, 1):
        editor.apply_edit(UpdateNeuron(neuron))
        advance_editor(editor, 10 * (neuron != 7))
    rows = build_rows(editor)
    assert [rows[step]["neuron"] for step in (1, 12, 13, 14)] == ["N4", "N8", "N8", "N2"]
    flips = [row for row in rows if row["old"] != row["new"]]
    assert 0 < len(flips) < len(rows) - 1
    assert build_rows(editor, True) == [rows[0], *flips]


def test_long_run_has_random_access_and_a_stated_export_limit(monkeypatch):
    monkeypatch.setattr(update_log, "MAX_EXPORTED_ROWS", SizeLimit(3000, "rows"))
    editor = advance_editor(Editor(create_document(1, temperature=3.0)), 3001)
    log = UpdateLog(editor.timeline)
    [row] = run_job(log.compute_rows(range(2777, 2778)))
    assert row[-1] == tuple(editor.timeline.start.advance_steps(2777).state)
    with pytest.raises(InputError, match="limit is 3,000 rows"):
        run_job(log.build_table())


def test_frames_are_the_start_each_quarter_sweep_and_the_head():
    log = UpdateLog(advance_editor(Editor(create_document(1, temperature=3.0)), 6).timeline)
    frames = run_job(log.compute_frames(range(log.count_frames())))
    assert [frame.clock for frame in frames] == [0, 2, 3, 4, 5, 6]
    assert [log.find_frame_index(clock) for clock in (0, 1, 5, 6)] == [0, 0, 4, 5]


@pytest.mark.parametrize("conventions", CONVENTIONS)
@pytest.mark.parametrize("update", ["sequential", "synchronous"])
@pytest.mark.parametrize("is_symmetric", [True, False])
def test_sixteen_starts_follow_the_literal_loop(update, is_symmetric, conventions):
    order = (2, 0, 3, 1)
    document = create_document(3, 4, is_symmetric, update=update, order=order, **conventions)
    groups = [range(4)] if update == "synchronous" else [[i] for i in order]
    rows = run_job(StartTable(replace(document, temperature=1.0)).build_table()).rows
    for row, state in zip(rows, product((-1, 1), repeat=4), strict=True):
        path = [tuple(get_outputs(document, state))]
        for neurons in groups * 40:
            path.append(tuple(update_literally(document, np.array(path[-1]), neurons)[1]))
        is_fixed = len(set(path[-2 * len(groups) - 1 :])) == 1
        sweep_ends = path[:: len(groups)]
        cycle_start = next(k for k, x in enumerate(sweep_ends) if x in sweep_ends[k + 1 :])
        steps = path.index(path[-1]) if is_fixed else cycle_start * len(groups)
        flips = np.count_nonzero(np.diff(path[: steps + 1], axis=0))
        energies = [compute_energy(document, np.array(path[k])) for k in (0, steps)]
        assert row[:6] == [path[0], path[steps], steps, flips, *energies]
        assert ("cycle" not in row[6]) == is_fixed


def test_start_table_gives_the_run_that_the_seed_gives():
    document = create_document(8, 6, clamped=np.arange(6) == 2)
    rows = run_job(StartTable(document).build_table()).rows
    assert len(rows) == 32
    for start, end, step_count, *_ in rows:
        final = document.with_cue(np.array(start, np.int8)).advance_steps(10_000)
        assert (start[2], end, step_count) == (document.state[2], tuple(final.state), final.clock)


def test_attractor_table_lists_a_cycle_state_by_state():
    document = HopfieldDocument(state=np.ones(2, np.int8), given=1 - np.eye(2))
    space = run_job(compute_state_space(document.network, "synchronous"))
    rows = run_job(build_exact_attractor_table(document, space)).rows
    assert [row[:4] for row in rows] == [
        [1, (1, -1), 1, 0.5],
        [1, (-1, 1), 1, None],
        [2, (1, 1), -1, 0.25],
        [3, (-1, -1), -1, 0.25],
    ]


def test_step_worksheet_uses_the_old_state_and_the_energy_factor():
    before = HopfieldDocument(
        state=np.array([-1, 1, 1], np.int8), given=1 - np.eye(3), update="sequential"
    )
    before = replace(before, energy_factor="1")
    worksheet = build_step_worksheet(before, before.advance_steps(1))
    assert [worksheet.title, *(line.text.strip() for line in worksheet.lines)] == [
        "Update 1: N1 flipped",
        "v₁ = w₁₂·x₂ + w₁₃·x₃",
        "= 1·(+1) + 1·(+1) = +2",
        "v₁ > 0, so x₁ becomes +1",
        "ΔE = −6 − 2 = −8",
    ]
    synchronous = replace(before, update="synchronous")
    worksheet = build_step_worksheet(synchronous, synchronous.advance_steps(1))
    assert worksheet.lines[1].text == "N1 was −1:  v₁ = 1·(+1) + 1·(+1) = +2 → flipped"
    with_threshold = replace(before, thresholds=np.array([0, 0, 0.5]))
    lines = arithmetic.build_stability_worksheet(with_threshold).lines[-6:]
    assert [line.text.strip() for line in (lines[0], lines[1], *lines[-2:])] == [
        "E = −Σᵢⱼ wᵢⱼ·xᵢ·xⱼ + 2 Σᵢ θᵢ·xᵢ",
        "−2·w₁₂·x₁·x₂ = −2·1·(−1)·(+1) = +2",
        "2·θ₃·x₃ = 2·0.5·(+1) = +1",
        "E = +3",
    ]


@pytest.mark.parametrize(("scale", "gamma"), [("1/N", 1 / 6), ("1/P", 1 / 3), ("1", 1)])
def test_sums_and_energies_follow_the_weight_scale(scale, gamma):
    spins = np.random.default_rng(3).choice(np.array([-1, 1], np.int8), (4, 6))
    memories, state = spins[:3], spins[3].astype(float)
    document = HopfieldDocument(
        state=spins[3], memories=memories, memory_names=tuple("ABC"), update="sequential"
    )
    document = apply_edit(SetParameter("rule.gamma", scale), document)
    weights = gamma * (memories.T @ memories - 3 * np.eye(6))
    rows = build_rows(advance_editor(Editor(document), 6))
    assert any(row["old"] != row["new"] for row in rows)
    for neuron, row in enumerate(rows[1:]):
        field = round(weights[neuron] @ state, 12)
        state[neuron] = np.sign(field) or state[neuron]
        assert row["sum v"] == pytest.approx(field)
        assert row["energy"] == pytest.approx(-state @ weights @ state / 2)
