"""Every argument against every mode: it takes effect, or is rejected by name."""

import pytest
from PIL import Image

from core.analysis.experiments.catalog import EXPERIMENTS
from core.analysis.experiments.results import ExperimentResults, build_results_table
from core.errors import InputError
from core.files import hebb
from core.jobs import run_job
from core.parameters import get_parameters
from gui.app.arguments import create_parser, format_option, get_experiment_settings, parse_arguments
from gui.app.command_line import main
from gui.app.modes import check_arguments

ARGUMENTS = {
    "document": "net.hebb",
    "lesson-file": "own.toml",
    "patterns": "rows.csv",
    "shape": "--shape 2x3",
    "lesson": "--lesson three-neurons",
    "view": "--view energy",
    "step": "--step 4",
    "run": "--run",
    "dark": "--dark",
    "slides": "--slides",
    "size": "--size 1000x700",
    "font-size": "--font-size 16",
    "transparent": "--transparent",
    "neurons": "--neurons 4",
    "pattern-count": "--patterns 1",
    "seed": "--seed 9",
    "roster": "--roster names.csv",
    "count": "--count 3",
    "header": "--header Quiz",
    "chart": "--chart 2",
    "rule": "--rule storkey",
}
INPUTS = "document lesson-file patterns lesson"
STYLE = "dark size font-size transparent"
CAPACITY = "--experiment capacity --loads 0.2,0.3,0.4 --networks 2"
USER_NOISE_OPTIONS = "--experiment noise --source mine"
CLASS_SET = (
    "--outcome spurious --units binary --ties up --gamma other --rate 2 --energy-factor 1 "
    "--exercise hopfield --update sequential --order 3,1,2 --self-connections"
)
# A command line, and the keys of ARGUMENTS that may be added to it.
ACCEPTED = {
    "": INPUTS,
    "net.hebb": "",
    "rows.csv --attention": "patterns",
    "rows.csv": "patterns shape",
    "--lesson three-neurons": "",
    "--version": "",
    "--list-lessons": "",
    "--menu-entry install": "",
    "--export o.png": f"{INPUTS} view run {STYLE}",
    "--export o.pdf": f"{INPUTS} view run {STYLE}",
    "net.hebb --export o.svg": f"view run {STYLE}",
    "rows.csv --export o.svg": f"patterns shape view run {STYLE}",
    "own.toml --export o.svg": f"view step run {STYLE}",
    "--lesson three-neurons --export o.svg": f"view step run {STYLE}",
    "own.toml --export o.pdf": f"view step run slides {STYLE}",
    "own.toml --slides --export o.pdf": "dark slides",
    "--lesson three-neurons --slides --export o.pdf": "dark slides",
    "own.toml --export o.html": "dark",
    "--lesson three-neurons --export o.html": "dark",
    "--export o.gif": f"{INPUTS} view dark",
    "own.toml --export o.gif": "dark",
    "--lesson three-neurons --export o.gif": "dark",
    "--export o.csv": f"{INPUTS} view",
    "--view updates --export o.csv": INPUTS,
    "--lesson three-neurons --export o.csv": "step view",
    "--view weights --export o.csv": f"{INPUTS} run",
    "--lesson eyeblink --view weights --export o.csv": "step run",
    "--exercise hopfield --export o.pdf": "neurons pattern-count seed roster count",
    "--exercise associator --export o.pdf": "neurons pattern-count seed roster count",
    "--exercise associator --count 3 --export o.pdf": "neurons pattern-count seed header",
    f"--roster n.csv {CLASS_SET} --export o.pdf": "neurons pattern-count seed header",
    "--exercise own --export o.pdf": INPUTS,
    "rows.csv --exercise own --export o.pdf": "patterns shape",
    CAPACITY: "neurons seed rule chart",
    f"{CAPACITY} --export o.csv": "neurons seed rule",
    f"{CAPACITY} --export o.svg": f"neurons seed rule chart {STYLE}",
    f"net.hebb {USER_NOISE_OPTIONS}": "seed chart",
    f"net.hebb {USER_NOISE_OPTIONS} --export o.csv": "seed",
    f"rows.csv {USER_NOISE_OPTIONS} --export o.png": f"patterns shape seed chart {STYLE}",
}


def get_error(line):
    try:
        check_arguments(parse_arguments(line.split()))
    except InputError as error:
        return str(error)
    return ""


@pytest.fixture
def working_directory(tmp_path, monkeypatch, unstable_document):
    monkeypatch.chdir(tmp_path)
    hebb.save_document(unstable_document, tmp_path / "net.hebb")
    (tmp_path / "rows.csv").write_text("1,0,0,1,0,1\n0,0,1,1,1,0\n")
    return tmp_path


@pytest.mark.parametrize(("line", "accepted"), ACCEPTED.items())
def test_argument_is_accepted_or_rejected_by_name(working_directory, line, accepted):
    assert get_error(line) == ""
    errors = {key: get_error(f"{line} {argument}") for key, argument in ARGUMENTS.items()}
    assert {key for key, error in errors.items() if not error} == set(accepted.split())
    for key, error in errors.items():
        # Of two inputs that exclude each other, the message may name either.
        names = [ARGUMENTS[key].split()[0], *(line.split()[:1] if key in INPUTS.split() else ())]
        assert not error or any(name in error for name in names), (key, error)


def test_table_covers_every_option():
    words = {word for line in [*ACCEPTED, *ARGUMENTS.values()] for word in line.split()}
    options = set(map(format_option, vars(create_parser().parse_args([])))) - {"--files"}
    assert options <= words


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("net.hebb --experiment noise --export o.csv", "net.hebb does not go with"),
        (f"{USER_NOISE_OPTIONS} --export o.csv", "--source mine goes with a FILE"),
        (f"net.hebb {USER_NOISE_OPTIONS} --loads 0.1", "--loads has no effect"),
        ("--experiment spurious --dreams 0 --rate 0.5", "--rate has no effect"),
        ("--experiment noise --cues many", "--cues: Cues must be"),
        ("--experiment noise --exercise own", "--exercise"),
        ("--list-lessons --experiment noise", "--experiment does not go with --list-lessons"),
        ("--list-lessons --export o.png", "--export does not go with --list-lessons"),
        ("--export a.png --export b.png", "--export is given more than once"),
        ("--export o.html", ".html goes with a lesson"),
        ("--lesson energy --slides --export o.png", "With --slides, --export must end in .pdf"),
        ("--size 800 --export o.png", "Size must be WIDTHxHEIGHT"),
        ("--size 80x60 --export o.png", "must be at least 660x240, not 80x60"),
        ("--font-size nan --export o.png", "--font-size: Font size must be a number from 6"),
        ("--view= --export o.png", "--view needs a value"),
        ("--exercise own", "--exercise goes with --export"),
    ],
)
def test_rejection_has_status_2(working_directory, capsys, line, expected):
    assert main(line.split()) == 2
    assert expected in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("--export o.svg", f"document patterns lesson view {STYLE}"),
        ("rows.csv --shape 3x2 --export o.csv", "patterns"),
        ("--lesson three-neurons --export o.csv", "step"),
        ("--view weights --export o.csv", "patterns"),
        (f"{CAPACITY} --neurons 20 --export o.svg", f"seed rule chart {STYLE}"),
    ],
)
def test_accepted_argument_changes_the_output(qapp, working_directory, line, keys):
    outputs = []
    for argument in ["", *(ARGUMENTS[key] for key in keys.split())]:
        shape = ["--shape", "2x3"] if argument == "rows.csv" and "--shape" not in line else []
        assert main([*line.split(), *argument.split(), *shape]) == 0
        outputs.append((working_directory / line.split()[-1]).read_bytes())
    assert len(set(outputs)) == len(outputs)


# For each setting, a value that keeps the experiment small, and a different one.
SETTINGS = {
    "networks": ("1", "2"),
    "seed": ("1", "2"),
    "neurons": ("30", "40"),
    "memories": ("7", "8"),
    "cues": ("5", "2"),
    "loads": ("0.3", "0.4"),
    "load": ("0.3", "0.4"),
    "rule": ("hebb", "projection"),
    "units": ("bipolar", "binary"),
    "flipped": ("0.2", "0.4"),
    "dreams": ("5", "6"),
    "rate": ("0.01", "1"),
    "temperatures": ("0.9", "0.8"),
    "sweeps": ("6", "12"),
    "one_way": ("1", "0.3"),
    "inhibitory": ("0.2", "0.5"),
    "activity": ("0.1", "0.2"),
    "threshold": ("0.6", "0.1"),
    "bound": ("0.3", "5"),
    "lifetime": ("0.05", "5"),
    "strengths": ("1.5", "2"),
    "delays": ("1", "2"),
    "flips": ("auto", "3"),
    "ties": ("keep", "down"),
    "self_connections": ("false", "true"),
    "update": ("shuffled", "sequential"),
    "gamma": ("1/N", "1/P"),
}


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_every_experiment_setting_changes_the_results(experiment):
    defaults = EXPERIMENTS[experiment].settings
    skipped_names = ("source", *defaults.unused_settings)
    names = [name for name in get_parameters(type(defaults)) if name not in skipped_names]
    # Where P is optional, it would replace the loads.
    values = SETTINGS | ({"memories": ("auto", "7")} if {"load", "loads"} & {*names} else {})

    def compute_table(changed_name):
        options = [f"{format_option(n)}={values[n][n == changed_name]}" for n in names]
        results = ExperimentResults(
            get_experiment_settings(parse_arguments(["--experiment", experiment, *options]))
        )
        run_job(results.run_experiment())
        return build_results_table([results])

    baseline = compute_table(None)
    assert [name for name in names if compute_table(name) == baseline] == []


def test_boolean_experiment_setting_needs_no_value():
    options = parse_arguments(["--experiment", "capacity", "--self-connections", "--ties", "up"])
    assert get_experiment_settings(options).self_connections is True


@pytest.mark.parametrize("link", ["", "symlink_to", "hardlink_to"])
@pytest.mark.parametrize("source", ["pics", "pics/b.png"])
def test_export_does_not_replace_an_input(qapp, working_directory, capsys, source, link):
    picture = working_directory / "pics" / "b.png"
    picture.parent.mkdir()
    Image.frombytes("L", (2, 2), bytes([0, 255, 255, 0])).save(picture)
    original, output = picture.read_bytes(), working_directory / "link.png" if link else picture
    if link:
        getattr(output, link)(picture)
    assert main([source, "--export", str(output)]) == 2
    assert "its own input" in capsys.readouterr().err
    assert picture.read_bytes() == output.read_bytes() == original
