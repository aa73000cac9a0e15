"""A lesson as a web page and as slides."""

import base64
import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from core.jobs import run_job
from core.lessons.authoring import steps
from core.lessons.course import get_lesson_path
from core.lessons.reader import read_lesson
from core.lessons.writer import save_lesson
from gui.app.command_line import main
from gui.app.features import FEATURES
from gui.teaching.export.web_page import write_web_page
from gui.teaching.lessons.loading import load_lesson
from gui.widgets.theme import DARK, LIGHT, apply_theme
from tests.gui.teaching.export.browser import CHROMIUM_PATH, open_browser

HOSTILE = '</script><!--<script>window.isHacked=1</script><img src=x onerror="isHacked=1">$data&lt;'
HEADER = f"format = 1\ntitle = '</title>{HOSTILE}'\n"
TASK_STEP = f"""
[[steps]]
title = "Turn it off"
text = '{HOSTILE}'
start = {{ model = "hopfield" }}
show = ["weights"]
notes = "PRIVATE"
[steps.task]
prompt = "Turn N1 off."
goal = [{{ fact = "state", equals = "-++" }}]
solution = [{{ do = "set-state", signs = "-++" }}]
reason = "It is now {{state}}."
"""
QUESTION_STEP = f"""
[[steps]]
title = '{HOSTILE}'
text = "Watch **N2** and v_2."
equation = 'v_i = \\sum_j w_{{ij}} x_j'
notes = "PRIVATE"
start = {{ model = "hopfield" }}
setup = [
    {{ do = "new-network", size = 3, weights = "ones" }},
    {{ do = "set", parameter = "update", value = "sequential" }},
    {{ do = "set-state", signs = "+-+" }},
]
play = [{{ do = "run" }}]
speed = 10
show = ["arithmetic"]
after = "Afterwards."
[steps.question]
prompt = "Where does it end?"
choices = ["+++", '{HOSTILE}']
answer = "{{state}}"
reason = "The majority wins."
"""
ANSWER_TEXTS = ("The majority wins", "Afterwards", "✓", "no neuron wants", "v₂ > 0")


@pytest.fixture
def lesson_path(tmp_path):
    picture = io.BytesIO()
    Image.new("RGB", (30, 20), "red").save(picture, "PNG")
    data = base64.b64encode(picture.getvalue()).decode()
    picture_step = (
        "[[steps]]\ntitle = 'A picture'\nslide = 'picture'\ntext = '- An item'\nnotes = 'PRIVATE'\n"
        f"picture = {{ description = '{HOSTILE}', data = '{data}' }}\n"
    )
    (tmp_path / "own.toml").write_text(HEADER + QUESTION_STEP + TASK_STEP + picture_step, "utf-8")
    return tmp_path / "own.toml"


def open_lesson_file(driver, path):
    driver.window.document_manager.open_paths([path])
    driver.wait_for_update()


def count_active_pixels(page, role="subject"):
    """Count the pixels of the active-neuron colour in the page's canvas."""
    url = page.get_property(f".{role} canvas", "toDataURL()")
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
    return (pixels == (0x2B, 0x2A, 0x73, 0xFF)).all(axis=2).sum()


def check_question_step(page):
    assert page.evaluate_script("document.title") == f"</title>{HOSTILE}"
    assert page.get_property("h2") == page.get_property(".choices :nth-child(2) span") == HOSTILE
    assert page.get_property("#introduction p", "innerHTML") == "Watch <b>N2</b> and v<sub>2</sub>."
    page.wait_until("document.querySelector('.equations img').naturalWidth > 50")
    assert not any(text in page.get_property("main", "outerHTML") for text in ANSWER_TEXTS)
    assert "Hidden until" in page.get_property("#side-views")
    initial_pixel_count = count_active_pixels(page)

    page.press_key("2")
    page.wait_until("document.querySelector('.feedback')")
    assert page.get_property("#outcome").split("\n\n") == [
        "Not quite. The majority wins.",
        "Afterwards.",
    ]
    assert page.get_property(".choices .right span") == "+++"
    assert "v₂ > 0" in page.get_property(".side canvas", "ariaLabel")
    assert 1.3 < count_active_pixels(page) / initial_pixel_count < 1.7  # Two neurons, then three.

    page.get_property("#scrubber", "focus()")
    page.press_key("Home")
    assert count_active_pixels(page) == pytest.approx(initial_pixel_count, rel=0.15)
    page.press_key("ArrowRight")  # The focused scrubber takes it, so the step stays.
    assert (page.get_property("#scrubber", "value"), page.get_property("h2")) == ("1", HOSTILE)
    toggle = "document.querySelector('#play').click() ?? document.querySelector('#play').ariaLabel"
    assert page.evaluate_script(f"[{toggle}, {toggle}]") == ["Pause", "Play"]


def check_task_step(page):
    page.click_element("#next")
    assert "Turn N1 off." in page.get_property("main") and "−++" not in page.get_property("main")
    initial_pixel_count = count_active_pixels(page)
    page.get_property("#outcome button", "focus()")
    page.press_key("Enter")
    page.wait_until("scrubber.value === scrubber.max")
    assert page.get_property(".feedback") == "One solution. It is now −++."
    assert 1.3 < initial_pixel_count / count_active_pixels(page) < 1.7


@pytest.mark.skipif(not CHROMIUM_PATH, reason="needs Chromium")
def test_web_page_plays_offline_with_hostile_text(driver, lesson_path, save_as, tmp_path):
    path = save_as("lesson.html")
    open_lesson_file(driver, lesson_path)
    driver.trigger_action("next-step")
    player, editor = driver.session.player, driver.session.editor
    driver.trigger_action("export-web-page")
    assert (driver.errors, player.step_index, driver.session.editor) == ([], 1, editor)
    assert player.has_open_task and "PRIVATE" not in path.read_text("utf-8")

    with open_browser(tmp_path / "profile") as page:
        page.open_file(path)
        check_question_step(page)
        check_task_step(page)
        page.press_key("ArrowRight")
        page.wait_until("document.querySelector('img.picture').naturalWidth === 30")
        assert (page.get_property("img.picture", "alt"), page.get_property("li")) == (
            HOSTILE,
            "An item",
        )

        page.open_file(path, size=(360, 640))
        assert page.get_property("html", "scrollWidth") == 360
        scale = (
            page.get_property(".phone-subject canvas", "clientWidth")
            * 2
            / page.get_property(".phone-subject canvas", "width")
        )
        assert scale >= 1  # Labels are no smaller than in the app.
        question_top, subject_top = (
            page.get_property(selector, "offsetTop") for selector in ("#question", "#subject")
        )
        assert question_top < subject_top
        page.click_element(".choices button")
        page.wait_until("document.querySelector('.feedback.right')")

        assert page.evaluate_script("window.isHacked") is None and page.list_errors() == []
        urls = {url for url in page.list_requested_urls() if not url.startswith("data:")}
        assert urls == {path.as_uri()}
        page.evaluate_script(
            "document.body.appendChild(document.createElement('script')).text = 'isHacked=1'"
        )
        assert page.evaluate_script("window.isHacked") is None  # The policy is in force.


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler to read a PDF")
def test_slides_separate_question_and_answer(qapp, lesson_path, tmp_path):
    path = tmp_path / "slides.pdf"
    assert main([str(lesson_path), "--slides", "--export", str(path)]) == 0
    text = subprocess.check_output(["pdftotext", "-raw", path, "-"], encoding="utf-8")
    question, answer, task, solution, picture = (
        " ".join(page.split()) for page in text.split("\f")[:-1]
    )
    assert "Where does it end?" in question and "<script>window.isHacked=1</script>" in question
    assert [(each in question, each in answer) for each in ANSWER_TEXTS] == [(False, True)] * 5
    assert "Turn N1 off." in task and "It is now" not in task and "It is now −++." in solution
    assert "An item" in picture and "3 of 3" in picture
    assert not re.search("PRIVATE|Next|Back|Play all|Show me", text)
    content = path.read_bytes()
    assert set(re.findall(rb"/MediaBox \[0 0 (\d+)[.0]* (\d+)", content)) == {(b"960", b"540")}
    image_rows = subprocess.check_output(["pdfimages", "-list", path], text=True).splitlines()[2:]
    assert {row.split()[0] for row in image_rows}.isdisjoint("12")  # The network is no bitmap.


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler to read a PDF")
def test_slides_show_a_problem_or_cue_before_its_result(qapp, tmp_path):
    lecture, path = read_lesson(get_lesson_path("lecture")), tmp_path / "slides.pdf"
    excerpt = steps.create_lesson("L", *steps.extract_steps(lecture, [9, 25]))
    save_lesson(excerpt, tmp_path / "own.toml")
    assert main([str(tmp_path / "own.toml"), "--slides", "--export", str(path)]) == 0
    pages = subprocess.check_output(["pdftotext", "-raw", path, "-"], encoding="utf-8").split("\f")
    assert ["comes back" in " ".join(page.split()) for page in pages[:-1]] == [False, True] * 2
    assert "not summed" in pages[0] and "Not settled" in pages[2]


@pytest.mark.parametrize(
    ("action", "name"), [("export-web-page", "a.html"), ("export-slides", "a.pdf")]
)
def test_existing_file_is_kept_when_export_is_cancelled(
    driver, lesson_path, save_as, output_directory, action, name
):
    (path := save_as(name)).write_text("old")
    open_lesson_file(driver, lesson_path)
    driver.window.action_manager.trigger_action(action)
    (task,) = driver.session.workspace.list_pending_writes()
    driver.wait_until(lambda: not task.is_active or task.progress > 0)
    driver.click_widget(driver.window.toolbar.task_progress.cancel_button)
    assert task.is_cancelled
    assert [(each, each.read_text()) for each in output_directory.iterdir()] == [(path, "old")]


def test_lesson_editor_exports_unsaved_text_and_names_a_faulty_step(driver, lesson_path, save_as):
    path = save_as("draft.html")
    driver.window.document_manager.open_lesson_editor(lesson_path)
    driver.wait_for_update()
    editor = driver.session.lesson_editor
    slide = replace(editor.lesson.steps[2], title="Not saved yet")
    editor.lesson = replace(editor.lesson, steps=(slide,))
    driver.trigger_action("export-web-page")
    content = path.read_text("utf-8")
    assert "Not saved yet" in content and "PRIVATE" not in content
    assert (driver.errors, driver.session.lesson_editor) == ([], editor)
    editor.lesson = replace(editor.lesson, steps=(slide, replace(slide, equation="\\foo")))
    driver.trigger_action("export-web-page")
    assert "Cannot write draft.html: Step 2" in driver.errors[0]
    assert path.read_text("utf-8") == content
    driver.trigger_action("try-lesson")  # It leaves step 2 out, but an export must not.
    assert len(driver.session.player.lesson.steps) == 1
    driver.trigger_action("export-web-page")
    assert len(driver.errors) == 2 and "Step 2" in driver.errors[1]


def test_web_page_is_independent_of_theme_changes_during_export(driver, tmp_path):
    (tmp_path / "own.toml").write_text(HEADER + TASK_STEP.replace("weights", "energy"), "utf-8")
    player = run_job(load_lesson(tmp_path / "own.toml", FEATURES.view_ids, True))
    run_job(write_web_page(FEATURES, player, tmp_path / "expected.html"))
    job = write_web_page(FEATURES, player, tmp_path / "actual.html")
    task = driver.session.start_job(job, lambda _: None)
    apply_theme(DARK._replace(scale=1.5))
    driver.wait_until(lambda: task.progress > 0)
    apply_theme(LIGHT._replace(scale=2))
    driver.wait_until(lambda: not task.is_active)
    assert (tmp_path / "actual.html").read_bytes() == (tmp_path / "expected.html").read_bytes()


def test_lesson_title_is_exported_literally(qapp, tmp_path):
    save_lesson(steps.create_lesson("week_3 ex_1 *draft*"), tmp_path / "own.toml")
    player = run_job(load_lesson(tmp_path / "own.toml", FEATURES.view_ids, True))
    run_job(write_web_page(FEATURES, player, tmp_path / "own.html"))
    assert "<h1>week_3 ex_1 *draft*</h1>" in (tmp_path / "own.html").read_text("utf-8")
