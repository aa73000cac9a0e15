import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.files import hebb
from core.models.hopfield.memories import create_picture_network
from core.patterns.cues import draw_random_spins
from core.random_stream import RandomStream
from gui.analysis.experiments.feature import get_experiment_view
from gui.app import experiment_command
from gui.app.arguments import parse_arguments
from gui.app.command_line import main

SMALL = [
    "--experiment",
    "capacity",
    "--neurons",
    "50,100",
    "--loads",
    "0.04,0.3",
    "--networks",
    "2",
]


def read_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_table_is_exported_without_display(tmp_path):
    output_path = tmp_path / "out.csv"
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {
        name: value for name, value in os.environ.items() if name not in display_variables
    }
    program = [
        sys.executable,
        Path(__file__).parents[3] / "main.py",
        *SMALL,
        "--export",
        output_path,
    ]
    subprocess.run(program, env=environment, check=True)
    found = [
        (row["neurons"], row["load"], float(row["recalled"]) > 0.9)
        for row in read_rows(output_path)
    ]
    assert found == [
        ("50", "0.04", True), ("50", "0.3", False), ("100", "0.04", True), ("100", "0.3", False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("suffix", "content"), [(".png", b"PNG"), (".svg", b"Wrong after one"), (".pdf", b"%PDF")]
)
def test_chart_is_exported(qapp, tmp_path, suffix, content):
    output_path = tmp_path / f"out{suffix}"
    assert main([*SMALL, "--chart", "4", "--export", str(output_path)]) == 0
    assert content in output_path.read_bytes()


def test_memories_are_read_from_input_file(qapp, tmp_path):
    pixels = draw_random_spins(200, RandomStream(0)).reshape(2, 10, 10)
    hebb.save_document(create_picture_network(pixels, ["=1+1", "Dog"]), tmp_path / "mine.hebb")
    options = ["--experiment", "noise", "--source", "mine", "--flipped", "0.1"]
    assert main([str(tmp_path / "mine.hebb"), *options, "--export", str(tmp_path / "o.csv")]) == 0
    found = [(row["series"], row["recalled"]) for row in read_rows(tmp_path / "o.csv")]
    assert found == [("'=1+1", "1.0"), ("Dog", "1.0")]


@pytest.mark.parametrize(
    ("options", "file_name", "message"),
    [
        (["--experiment", "capacty"], "o.csv", "There is no experiment"),
        ([*SMALL, "--rule", "oja"], "o.csv", "Rule must be one of"),
        (["--experiment", "capacity", "--neurons", "1000000"], "o.csv", "patterns × neurons"),
        ([*SMALL, "--dreams", "5"], "o.csv", "--dreams"),
        ([*SMALL, "--chart", "9"], "o.png", "--chart must be 1 (Recalled)"),
        (SMALL, "nowhere/o.csv", "there is no directory"),
        (SMALL, "o.gif", ".csv, .png, .svg, .pdf"),
    ],
)
def test_invalid_options_print_one_line_and_write_no_file(
    qapp, tmp_path, capsys, options, file_name, message
):
    assert main([*options, "--export", str(tmp_path / file_name)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not list(tmp_path.iterdir())


def test_window_opens_experiment_without_export_option(driver):
    experiment_command.open_experiment(driver.window, parse_arguments([*SMALL, "--chart", "all"]))
    driver.wait_for_update()
    view = get_experiment_view(driver.window)
    assert view.isVisible() and [len(plot.points) for plot in view.figure.plots] == [4] * 4
