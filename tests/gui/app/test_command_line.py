import csv
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from core.files import hebb
from core.models.eyeblink.document import EyeblinkDocument
from core.models.eyeblink.schedules import ConditioningPhase
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import create_picture_network
from gui.app.command_line import main
from gui.teaching.export import gif_export

MAIN = Path(__file__).parents[3] / "main.py"


@pytest.fixture
def run(qapp, output_directory, unstable_document, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(output_directory)
    hebb.save_document(unstable_document, tmp_path / "net.hebb")
    (tmp_path / "rows.csv").write_text("1,0,0,1,0,1\n0,0,1,1,1,0\n")
    return lambda line: (main(line.split()), capsys.readouterr().err)


def test_export_needs_no_display_and_does_not_write_to_home_directory(output_directory, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    env |= {"XDG_DATA_HOME": str(home), "XDG_CONFIG_HOME": str(home)}
    command = [sys.executable, MAIN, "--export", output_directory / "first.gif"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr, list(home.iterdir())) == (0, "", [])
    assert (
        Image.open(output_directory / "first.gif").n_frames > 10
    )  # a network at rest gets some noise


def test_figure_shows_initial_state_or_final_state_with_run_option(run, output_directory):
    assert (
        run("../net.hebb --export start.svg")
        == run("../net.hebb --run --export end.SVG")
        == (0, "")
    )
    assert "E = +1" in (output_directory / "start.svg").read_text("utf-8")
    assert "E = −3" in (output_directory / "end.SVG").read_text("utf-8")


@pytest.mark.parametrize(
    ("view", "row_count", "expected"),
    [
        ("updates", 4, '2,a&b,2,-1,1,-3,"[1, 1, 1]"'),
        ("states", 9, '"[1, -1, 1]","[1, 1, 1]",2,1,1,-3,A fixed point'),
        ("attractors", 3, '1,"[1, 1, 1]",-3,0.5,A fixed point'),
    ],
)
def test_view_is_exported_as_csv(run, output_directory, view, row_count, expected):
    assert run(f"../net.hebb --view {view} --export table.csv") == (0, "")
    lines = (output_directory / "table.csv").read_text("utf-8-sig").splitlines()
    assert (len(lines), expected in lines) == (row_count, True)


def test_table_of_a_cycle_ends_at_the_first_repeat(run, output_directory):
    document = HopfieldDocument(
        state=np.array([1, -1], np.int8), given=1 - np.eye(2), update="synchronous"
    )
    hebb.save_document(document, output_directory / "cycle.hebb")
    assert run("cycle.hebb --view updates --export table.csv") == (0, "")
    rows = csv.DictReader((output_directory / "table.csv").read_text("utf-8-sig").splitlines())
    assert [row["new state"] for row in rows] == ["[1, -1]", "[-1, 1]", "[1, -1]"]


def test_lesson_step_figure_includes_step_text(run, output_directory):
    assert run("--lesson three-neurons --step 4 --run --dark --export step.svg") == (0, "")
    drawing = (output_directory / "step.svg").read_text("utf-8")
    assert all(text in drawing for text in ("4 of 5", "+++ ✓", "E = −3", "#1c1f2b"))


def test_csv_contains_trace_weights_or_every_step(run, output_directory):
    assert run("../net.hebb --export run.csv") == (0, "")
    assert np.loadtxt(output_directory / "run.csv", delimiter=",", skiprows=1)[:, 1].tolist() == [
        1,
        1,
        -3,
    ]
    assert run("../rows.csv --shape 2x3 --view weights --export w.csv") == (0, "")
    x = 2 * np.loadtxt(output_directory.parent / "rows.csv", delimiter=",") - 1
    assert np.loadtxt(output_directory / "w.csv", delimiter=",") == pytest.approx(
        (x.T @ x - 2 * np.eye(6)) / 6
    )
    assert run("--lesson three-neurons --export steps.csv") == (0, "")
    rows = list(
        csv.DictReader((output_directory / "steps.csv").read_text("utf-8-sig").splitlines())
    )
    assert [row["energy"] for row in rows if row["lesson step"] == "4"] == ["1.0", "1.0", "-3.0"]


def test_exercises_and_experiments_are_written(run, output_directory):
    assert run("--exercise associator --neurons 3 --seed 5 --export a.pdf") == (0, "")
    assert run("--experiment capacity --neurons 40 --networks 2 --seed 3 --export c.csv") == (0, "")
    assert sorted(path.name for path in output_directory.iterdir()) == [
        "a-solution.pdf",
        "a.pdf",
        "c.csv",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--export old.jpg", "--export writes .png"),
        ("--export nowhere/old.png", "Cannot write old.png"),
        ("--export nowhere/old.gif", "Cannot write old.gif"),
        ("missing.hebb --export old.png", "missing.hebb"),
        ("old.png --export old.png", "its own input"),
        ("--lesson nope --export old.png", "no lesson “nope”"),
        ("--lesson energy --step 99 --export old.png", "--step must be from 1"),
        ("--step 1 --export old.png", "goes with a lesson"),
        ("--view nope --export old.png", "--view must be one of"),
        ("--view nope --export new.gif", "no view “nope”"),
        ("--view energy --export new.csv", "one of states, weights, updates"),
        ("../rows.csv --shape 5x5 --export old.png", "rows.csv"),
        ("--view energy", "--view goes with --export"),
        ("--seed 1 --export old.png", "--seed goes with --exercise"),
        ("--exercise hopfield --export old.png", "must end in .pdf"),
        ("--exercise hopfield --neurons 99 --export new.pdf", "from 3 to 8"),
        ("--experiment nope --export new.csv", "no experiment “nope”"),
        ("--experiment capacity --lesson energy", "does not go with"),
    ],
)
def test_bad_input_gets_status_2_one_line_and_no_file(run, output_directory, line, cause):
    (output_directory / "old.png").write_text("old")
    status, error = run(line)
    assert (status, error.count("\n")) == (2, 1) and cause in error
    assert [path.read_text() for path in output_directory.iterdir()] == ["old"]


def test_exercise_replaces_only_its_own_unmodified_solution(run, output_directory):
    sheet, solution = output_directory / "a.pdf", output_directory / "a-solution.pdf"
    assert run("--exercise hopfield --export a.pdf") == (0, "")
    first_solution = solution.read_bytes()
    assert run("--exercise hopfield --seed 2 --export a.pdf") == (0, "")
    assert solution.read_bytes() != first_solution
    original_sheet = sheet.read_bytes()
    for content in (solution.read_bytes() + b"% annotated", first_solution, b"unrelated"):
        solution.write_bytes(content)
        status, error = run("--exercise associator --export a.pdf")
        assert status == 2 and "would replace a-solution.pdf" in error
        assert (sheet.read_bytes(), solution.read_bytes()) == (original_sheet, content)


@pytest.mark.parametrize("target", ["../net.hebb", "a.pdf"])
def test_solution_is_not_written_through_a_link(run, output_directory, target):
    (output_directory / "a-solution.pdf").symlink_to(target)
    original = (output_directory.parent / "net.hebb").read_bytes()
    assert run("../net.hebb --exercise own --export a.pdf")[0] == 2
    assert (output_directory.parent / "net.hebb").read_bytes() == original and not (
        output_directory / "a.pdf"
    ).exists()


def test_long_schedule_is_exported_to_its_end(run, output_directory, monkeypatch):
    start = EyeblinkDocument(
        schedule=(ConditioningPhase("paired", 45), ConditioningPhase("alone", 30))
    )
    hebb.save_document(start, output_directory.parent / "long.hebb")
    assert run("../long.hebb --export trace.csv") == (0, "")
    *_, last_row = csv.DictReader(
        (output_directory / "trace.csv").read_text("utf-8-sig").splitlines()
    )
    assert float(last_row["trials"]) == 75

    recorded_trials = []

    def record_frame(filming):
        recorded_trials.append(filming.session.document.trials)
        return np.full((2, 2), len(recorded_trials), np.uint32)

    monkeypatch.setattr(gif_export.GifRecorder, "_capture_pixels", record_frame)
    monkeypatch.setattr(gif_export, "MAX_RUN_SECONDS", 1.0)
    assert run("../long.hebb --export run.gif") == (0, "")
    assert recorded_trials[-1] == 75


@pytest.mark.parametrize("arguments", ["--export o.csv", "--run --export o.svg", "--export o.gif"])
def test_nonterminating_run_prints_its_length(
    run, output_directory, unstable_document, capsys, monkeypatch, arguments
):
    monkeypatch.setattr(gif_export, "MAX_RUN_SECONDS", 0.2)
    hebb.save_document(replace(unstable_document, temperature=1.0), output_directory / "warm.hebb")
    assert main(["warm.hebb", *arguments.split()]) == 0
    assert capsys.readouterr().out == "The run has no end; the export stops after 60 updates.\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "--view panels --export o.svg",
        "--export o.svg",
        "--export o.pdf",
        "--export o.csv",
        "--exercise own --export o.pdf",
        "--experiment noise --source mine --networks 1 --export o.svg",
    ],
)
def test_characters_forbidden_in_xml_are_exported(run, output_directory, arguments):
    name = "A\ufffe\uffff\x00\x08\x0b\x1fZ"
    pixels = np.array([[[1, -1], [1, -1]]], np.int8)
    document = replace(
        create_picture_network(pixels), title=name, memory_names=(name,), names={0: name}
    )
    hebb.save_document(document.toggle_neurons([0]), output_directory / "names.hebb")
    assert run(f"names.hebb {arguments}") == (0, "")
    output = output_directory / arguments.split()[-1]
    if output.suffix == ".csv":
        assert name in output.read_text("utf-8")
    elif output.suffix == ".svg":
        assert re.search("A +Z", "".join(ElementTree.parse(output).getroot().itertext()))
    else:
        metadata = re.search(rb"<x:xmpmeta.*</x:xmpmeta>", output.read_bytes(), re.DOTALL)
        assert re.search("A +Z", "".join(ElementTree.fromstring(metadata[0]).itertext()))
