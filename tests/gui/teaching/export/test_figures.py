import re
import shutil
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.errors import InputError
from core.models.hopfield.cues import ShowMemory
from core.models.hopfield.memories import NewPictureNetwork, StoreSet
from gui.teaching.export import figure_layout
from gui.teaching.export.dialog import FigureDialog
from gui.widgets.form_dialog import FormDialog
from gui.widgets.rendering.figures import ExportFigure, create_save_job, render_image, save_figure
from gui.widgets.rendering.settings import FigureSettings

SVG = "{http://www.w3.org/2000/svg}"
requires_poppler = pytest.mark.skipif(
    not shutil.which("pdftoppm"), reason="needs poppler to read a PDF"
)


@pytest.fixture
def settled_driver(driver, unstable_document):
    driver.open_document(unstable_document)
    driver.trigger_action("run")
    driver.finish_playback()
    driver.wait_for_idle()  # Images are compared, so no animation may be running.
    return driver


def export_figure(driver, path, subject=figure_layout.CANVAS_AND_PLOT):
    driver.trigger_action("export-figure")
    dialog = driver.window.findChildren(FigureDialog)[-1]
    dialog.subject_choice.activated.emit(dialog.subject_choice.keys.index(subject))
    driver.click_widget(dialog.save_button)
    assert driver.errors == []
    return path


def render_subject(driver, subject):
    with figure_layout.compose_figure(driver.window.panel_area, subject) as figure:
        return ImageQt.fromqimage(render_image(figure, 1))


def compute_image_difference(a, b):
    """Maximum grey-level difference, after a blur that removes one-pixel offsets."""
    a, b = (
        np.asarray(each.convert("L").resize(a.size).filter(ImageFilter.GaussianBlur(4)), float)
        for each in (a, b)
    )
    return np.abs(a - b).max()


def read_pdf_text(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8").stdout


def test_png_matches_screen(settled_driver, output_directory):
    save_figure(settled_driver.window.panel_area, output_directory / "panel_area.png")
    saved = Image.open(output_directory / "panel_area.png")
    assert saved.size == (settled_driver.window.panel_area.size() * 2).toTuple()
    assert (
        compute_image_difference(
            ImageQt.fromqpixmap(settled_driver.window.panel_area.grab()), saved
        )
        < 20
    )


def test_svg_has_names_and_axes_as_text_and_no_bitmap(settled_driver, save_as):
    path = export_figure(settled_driver, save_as("figure.svg"))
    root = ElementTree.parse(path).getroot()
    texts = {text.text for text in root.iter(f"{SVG}text")}
    assert {"<b>x", "a&b", "=1+1", "energy E", "update", "−3", "E = −3"} <= texts
    assert not any("Click" in text for text in texts)
    assert not re.search("<image|non-scaling", path.read_text("utf-8"))


def test_svg_curve_aligns_with_axis_ticks(settled_driver, save_as):
    root = ElementTree.parse(
        export_figure(settled_driver, save_as("energy.svg"), "energy")
    ).getroot()
    ticks, heights = {}, set()
    for group in root.iter(f"{SVG}g"):
        y_offset = float(group.get("transform", "matrix(1,0,0,1,0,0)")[:-1].split(",")[-1])
        for text in group.findall(f"{SVG}text"):  # The upper "1" is on the energy axis.
            ticks[text.text] = min(y_offset + float(text.get("y")), ticks.get(text.text, np.inf))
        if (group.get("stroke"), group.get("stroke-width")) == ("#4f46e5", "2"):
            points = (line.get("points").split() for line in group.findall(f"{SVG}polyline"))
            heights |= {y_offset + float(point.split(",")[1]) for line in points for point in line}
    # A label's baseline is a few pixels below its tick.
    assert sorted(heights) == pytest.approx([ticks["1"] - 4, ticks["−3"] - 4], abs=3)


def test_svg_text_is_inside_clip_path(driver, save_as):
    driver.open_lesson("three-neurons")
    root = ElementTree.parse(
        export_figure(driver, save_as("all.svg"), figure_layout.ALL_PANELS)
    ).getroot()
    corners = {
        f"url(#{clip.get('id')})": np.array(
            re.findall(r"([-\d.]+),([-\d.]+)", clip[0].get("d")), float
        )
        for clip in root.iter(f"{SVG}clipPath")
    }
    checked_texts = []
    for clipped in root.iterfind(f".//{SVG}g[@clip-path]"):
        for group in clipped.iterfind(f"{SVG}g[{SVG}text]"):
            matrix = np.array(group.get("transform")[7:-1].split(","), float).reshape(3, 2)
            point = np.array([group[0].get("x"), group[0].get("y"), 1], float) @ matrix
            box = corners[clipped.get("clip-path")]
            assert (box.min(0) - 2 <= point).all() and (point <= box.max(0) + 2).all(), group[
                0
            ].text
            checked_texts.append(group[0].text)
    assert any(text.startswith("Each neuron") for text in checked_texts)


def test_svg_matches_screen(settled_driver, save_as):
    path = export_figure(settled_driver, save_as("figure.svg"))
    expected = render_subject(settled_driver, figure_layout.CANVAS_AND_PLOT)
    image = QImage(*expected.size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    assert compute_image_difference(expected, ImageQt.fromqimage(image)) < 25


@requires_poppler
def test_pdf_matches_screen_and_keeps_text(settled_driver, save_as, output_directory):
    path = export_figure(settled_driver, save_as("figure.pdf"))
    subprocess.run(
        ["pdftoppm", "-r", "192", "-png", "-singlefile", path, output_directory / "page"],
        check=True,
    )
    assert (
        compute_image_difference(
            render_subject(settled_driver, figure_layout.CANVAS_AND_PLOT),
            Image.open(output_directory / "page.png"),
        )
        < 30
    )
    assert b"/Subtype /Image" not in path.read_bytes()
    assert all(text in read_pdf_text(path) for text in ("<b>x", "a&b", "=1+1", "update"))


def test_svg_draws_text_as_outlines(settled_driver, save_as):
    root = ElementTree.parse(
        export_figure(settled_driver, save_as("a.svg"), "arithmetic")
    ).getroot()
    assert {text.get("fill") for text in root.iter(f"{SVG}text")} == {"none"}
    expected = render_subject(settled_driver, "arithmetic")
    image = QImage(*expected.size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(ElementTree.tostring(root)).render(painter)
    assert compute_image_difference(expected, ImageQt.fromqimage(image)) < 25


def test_dialog_sets_size_font_size_and_transparency(settled_driver, save_as):
    driver, path = settled_driver, save_as("figure.png")
    original_size = driver.canvas.size()
    driver.trigger_action("export-figure")
    dialog = driver.window.findChild(FigureDialog)
    assert dialog.width() <= 960 and dialog.height() <= 540

    def enter_setting(name, text):
        (field := dialog.form.controls[name]).setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Tab)
        driver.wait_for_update()

    driver.activate_window(dialog)
    enter_setting("size", "wide")
    assert "WIDTHxHEIGHT" in dialog.form.error_label.text()
    enter_setting("size", "900x600")
    enter_setting("font_size", "26")
    assert "at least 1320x480" in dialog.preview.text() and not dialog.save_button.isEnabled()
    enter_setting("size", "1501x601")
    dialog.form.controls["transparent"].click()
    driver.click_widget(dialog.save_button)
    pixels = np.asarray(Image.open(path))
    assert pixels.shape == (601, 1501, 4) and driver.canvas.size() == original_size
    for half in np.array_split(pixels[..., 3], 2, axis=1):  # the canvas, and the plot
        assert 0.002 < (half > 0).mean() < 0.3


def test_panels_figure_takes_settings_and_restores_layout(settled_driver):
    panel_area, settings = settled_driver.window.panel_area, FigureSettings("1000x500", 13, True)
    expected = [panel.geometry() for panel in panel_area.panels.values()]
    with figure_layout.compose_figure(panel_area, figure_layout.ALL_PANELS, settings) as figure:
        alpha = np.asarray(ImageQt.fromqimage(render_image(figure)))[..., 3]
    assert alpha.shape == (500, 1000) and 0.02 < (alpha > 0).mean() < 0.4
    settled_driver.wait_for_update()
    assert [panel.geometry() for panel in panel_area.panels.values()] == expected


def test_font_size_scales_text_at_fixed_figure_size(settled_driver):
    heights = []
    for font_size in (13, 26):
        settings = FigureSettings("1400x900", font_size)
        panel_area = settled_driver.window.panel_area
        with figure_layout.compose_figure(panel_area, "energy", settings) as figure:
            pixels = np.asarray(ImageQt.fromqimage(render_image(figure)).convert("L"))
        assert pixels.shape == (900, 1400)
        rows = np.flatnonzero((pixels[:, :300] < 128).any(axis=1))
        heights.append(np.argmax(np.diff(rows) > 1) + 1)  # of the heading
    assert heights[1] / heights[0] == pytest.approx(2, abs=0.2)


def test_every_view_renders_and_restores_its_size(settled_driver):
    panel_area = settled_driver.window.panel_area
    for subject in figure_layout.list_subjects(panel_area):
        assert np.asarray(render_subject(settled_driver, subject)).std() > 5, subject
    before = settled_driver.show_view("energy").size()
    assert render_subject(settled_driver, "energy").height > 2 * before.height()
    assert panel_area.get_view("energy").size() == before


def test_copy_uses_enlarged_panel_or_canvas_with_plot(settled_driver):
    for subject in (figure_layout.CANVAS_AND_PLOT, "energy"):
        settled_driver.press_key(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
        copied = ImageQt.fromqimage(QApplication.clipboard().image())
        assert compute_image_difference(render_subject(settled_driver, subject), copied) < 20
        settled_driver.window.panel_area.maximize_panel("top")
        settled_driver.wait_for_update()
    QApplication.clipboard().clear()


def test_figure_is_refused_when_it_would_reveal_answer(driver):
    driver.open_lesson("three-neurons")
    driver.session.go_to_step(2)
    driver.wait_for_update()
    with (
        pytest.raises(InputError, match="hidden until"),
        figure_layout.compose_figure(driver.window.panel_area, "stability"),
    ):
        pass


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_existing_file_is_kept_when_figure_fails_or_is_cancelled(driver, output_directory, suffix):
    path = output_directory / f"old{suffix}"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError):
        create_save_job(ExportFigure(driver.canvas.size(), lambda painter: 1 / 0), path)
    job = create_save_job(ExportFigure(driver.canvas.size(), lambda painter: None), path)
    next(job)
    job.close()
    assert [(each, each.read_text()) for each in output_directory.iterdir()] == [(path, "old")]


def export_exercise(driver, kind):
    driver.trigger_action("export-exercise")
    dialog = driver.window.findChild(FormDialog)
    choice = dialog.form.controls["exercise"]
    choice.activated.emit(choice.keys.index(kind))
    driver.click_widget(dialog.accept_button)
    return dialog


@requires_poppler
def test_exercise_has_separate_solution_file(settled_driver, save_as, output_directory):
    sheet = save_as("week 3.pdf")
    export_exercise(settled_driver, "own")
    questions = read_pdf_text(sheet)
    answers = read_pdf_text(output_directory / "week 3-solution.pdf")
    assert "The energy went from +1 to −3." in answers and "−3" not in questions
    assert all(name in text for name in ("<b>x", "a&b", "=1+1") for text in (questions, answers))


def test_exercise_is_refused_when_solution_file_exists(driver, save_as, output_directory):
    save_as("sheet.pdf")
    (output_directory / "sheet-solution.pdf").write_text("mine")
    assert "would replace" in export_exercise(driver, "hopfield").form.error_label.text()
    assert [each.read_text() for each in output_directory.iterdir()] == ["mine"]


def test_figure_export_does_not_block_when_view_task_is_active(driver, monkeypatch):
    view, results = driver.show_view("states"), []
    driver.window.panel_area.maximize_panel("middle")
    driver.wait_for_update()
    monkeypatch.setattr("gui.shell.session.RUN_BUDGET_SECONDS", 0)
    view.start_job((time.sleep(0.002) or k / 20 for k in range(20)), results.append)
    QApplication.clipboard().clear()
    driver.window.action_manager.trigger_action("copy-figure")
    assert results == [] and QApplication.clipboard().image().isNull()
    driver.wait_for_update()
    assert results == [None] and not QApplication.clipboard().image().isNull()


@requires_poppler
def test_landscape_pdf_is_valid_with_the_ball_on_the_surface(driver, tmp_path):
    driver.apply_edits(NewPictureNetwork(12, 12), StoreSet("symbols"), ShowMemory(0))
    view = driver.show_view("landscape")
    driver.wait_for_idle()
    save_figure(view, path := tmp_path / "landscape.pdf")
    result = subprocess.run(["pdftoppm", "-r", "10", path], capture_output=True, check=True)
    assert result.stderr == b""
