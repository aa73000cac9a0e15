"""The manual's examples run, and its links and tables are current."""

import re
import runpy
from pathlib import Path

import msgspec
import pytest

from core import limits
from core.files import hebb
from core.patterns.sets import PatternSet
from gui.app.command_line import main

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def read_example(page, language):
    text = (DOCS / page).read_text("utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


@pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS.glob("*.md")], ids=lambda p: p.name)
def test_links_and_paths_exist(page):
    text = page.read_text("utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    paths = re.findall(r"`((?:core|gui|resources|tests|benchmarks)/[a-z_/.]+)`", text)
    assert [path for path in [*links, *map(ROOT.joinpath, paths)] if not path.exists()] == []


def test_example_file_opens():
    document = hebb.decode_document(read_example("files.md", "json").encode())
    assert (document.title, document.compute_metrics()["energy"]) == ("Two rivals", -1)


def test_example_view_shows_state(driver):
    namespace = {}
    exec(read_example("architecture.md", "python"), namespace)
    (spec,) = namespace["FEATURE"].views
    assert spec.is_applicable(driver.session)
    assert [line.text for line in spec.factory(driver.session).create_worksheet().lines] == ["3 on"]


def test_example_import_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(read_example("importing.md", "python"), namespace)
    assert namespace["patterns"].pixels.shape[1:] == (3, 3)


def test_example_pattern_set_renders():
    corner, ring = msgspec.toml.decode(
        read_example("memories.md", "toml"), type=PatternSet
    ).select_drawings()
    assert corner.render_pixels(2, 2).tolist() == [[1, 1], [1, -1]]
    assert ring.render_pixels(5, 5)[2].tolist() == [1, -1, -1, -1, 1]


@pytest.mark.parametrize("line", read_example("command-line.md", "sh").splitlines())
def test_example_commands_succeed(line, qapp, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.csv").write_text("Name\nAda Lovelace\n")
    arguments = line.split()[1:]
    assert main(arguments) == 0
    assert (
        (tmp_path / arguments[-1]).read_bytes()
        if "--export" in arguments
        else capsys.readouterr().out
    )


def test_lesson_reference_is_current():
    script = runpy.run_path(str(DOCS / "reference.py"))
    assert script["OUTPUT_PATH"].read_text("utf-8") == script["render_page"](), "run: make pictures"


def test_documented_limits_match_code():
    page = (DOCS / "files.md").read_text("utf-8")
    counts = (
        limits.MAX_NEURONS,
        limits.MAX_MATRIX_NEURONS,
        limits.MAX_PATTERN_CELLS,
        limits.MAX_EXACT_NEURONS,
    )
    stated = [f"{limit.maximum:,}" for limit in counts]
    stated += [
        f"{limits.MAX_IMAGE_PIXELS.maximum // 10**6} mega",
        f"{limits.MAX_FILE_BYTES.maximum >> 20} MB",
    ]
    assert [figure for figure in stated if f"| {figure}" not in page] == []
