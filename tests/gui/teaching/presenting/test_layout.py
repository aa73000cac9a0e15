"""What a presented step displays, and how the presenter changes that."""

import re

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QAbstractButton

from core.lessons.course import list_lessons
from core.lessons.reader import read_lesson
from core.lessons.schema import LessonStep
from core.models.ring.document import RingDocument
from core.numbers import format_number, parse_number
from gui.analysis.attractors import landscape_labels
from gui.analysis.attractors.column_diagrams import format_basin_fractions
from gui.app.features import FEATURES
from gui.teaching.lessons.subject import list_subject_views
from gui.views.weight_matrix import COLOR_BAR_WIDTH
from gui.views.worksheet import wrap_terms
from gui.widgets.painting.geometry import create_centered_rect
from gui.widgets.theme import measure_text, scale_length

Key = Qt.Key
SPECS = {spec.id: spec for spec in FEATURES.views}


def list_visible_views(driver):
    return {spec.id for spec in driver.window.panel_area.list_visible_specs()}


def choose_menu_item(driver, menu, text):
    menu.aboutToShow.emit()
    [action] = [action for action in menu.actions() if action.text() == text]
    action.trigger()
    driver.wait_for_update()


def go_to_step(driver, step_number):
    driver.session.go_to_step(step_number - 1)
    driver.wait_for_update()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ["canvas"]),
        ({"show": ("memories", "states:levels")}, ["states", "canvas"]),
        ({"show": ("valleys:all",)}, ["valleys"]),
        ({"show": ("energy",), "layout": ("weights",)}, ["weights"]),
        ({"layout": ("memories",)}, ["canvas"]),
        ({"slide": "title"}, ["slide"]),
    ],
)
def test_subject_views(fields, expected):
    assert list_subject_views(LessonStep(title="Step", **fields), SPECS) == expected


def test_applicable_view_takes_a_shared_slot(driver, present):
    present("boltzmann", 6)
    assert driver.document.learning
    assert list_visible_views(driver) == {"lesson", "phases", "features"}


def test_presenting_does_not_shrink_the_neurons_of_grandmother(driver, present):
    driver.open_lesson("grandmother")
    go_to_step(driver, 2)
    windowed_radius = driver.canvas.camera.scale
    present()
    driver.wait_for_idle()
    assert list_visible_views(driver) == {"lesson", "canvas", "arithmetic"}
    assert driver.canvas.camera.scale >= max(windowed_radius, 17)


def test_choices_last_across_steps_and_presentations(driver, present):
    presenter, area = present("three-neurons"), driver.window.panel_area
    assert list_visible_views(driver) == {"lesson", "canvas"}
    choose_menu_item(driver, presenter.menus["views"], "Energy")
    go_to_step(driver, 2)
    assert list_visible_views(driver) == {"lesson", "canvas", "energy", "weights", "arithmetic"}
    choose_menu_item(driver, presenter.menus["views"], "Energy")
    driver.click_button("All states")
    area.column_splitter.moveSplitter(500, 1)
    text_width = area.panels["left"].width()
    go_to_step(driver, 1)
    assert list_visible_views(driver) == {"lesson", "canvas", "energy"}
    driver.press_key(Key.Key_F5)
    presenter = present(step_number=2)
    assert list_visible_views(driver) == {"lesson", "canvas", "states", "arithmetic"}
    assert area.panels["left"].width() == text_width > 480

    driver.press_key(Key.Key_Z)
    go_to_step(driver, 1)
    assert list_visible_views(driver) == {"canvas"}
    go_to_step(driver, 3)  # A question needs its text, and conceals the arithmetic.
    assert list_visible_views(driver) == {"lesson", "canvas", "weights"}
    go_to_step(driver, 2)
    choose_menu_item(driver, presenter.menus["views"], "Reset the layout")
    assert list_visible_views(driver) == {"lesson", "canvas", "weights", "arithmetic"}


def test_every_applicable_view_is_in_the_views_menu(driver, present):
    presenter, area = present("three-neurons"), driver.window.panel_area
    specs = [spec for panel in area.panels.values() for spec in panel.applicable_specs]
    assert {"energy", "landscape", "network", "stability"} <= {spec.id for spec in specs}
    for spec in specs:
        if spec.id not in list_visible_views(driver):
            choose_menu_item(driver, presenter.menus["views"], spec.title)
        assert area.get_view(spec.id).isVisible(), spec.id


def test_views_menu_reports_a_view_that_no_longer_applies(driver, present):
    menu = present("three-neurons").menus["views"]
    menu.aboutToShow.emit()
    (action,) = (action for action in menu.actions() if action.text() == "Landscape")
    driver.open_document(RingDocument())
    action.trigger()
    driver.wait_for_update()
    assert driver.errors == ["“Landscape” does not apply to this model (Ring attractor)."]


def test_added_neuron_is_in_view(driver, present):
    present("energy", 3)
    assert not driver.canvas.isVisible()
    for _ in range(2):
        driver.press_key(Key.Key_A)
        assert driver.canvas.isVisible()
        position = driver.get_neuron_position(driver.document.size - 1)
        assert QRectF(driver.canvas.rect()).contains(position)
        driver.canvas.zoom_view(5)
    assert driver.document.size == 5


def test_hidden_canvas_does_not_pass_the_focus_to_a_button(driver, present):
    present("timing", 2)
    assert list_visible_views(driver) == {"lesson", "trial-course"}
    assert not isinstance(driver.window.focusWidget(), QAbstractButton)
    go_to_step(driver, 1)
    assert driver.canvas.hasFocus()


def test_tasks_name_only_visible_controls(driver, present):
    """A capitalised word within a sentence is a control, unless the model has that name."""
    presenter, control_count = present(), 0
    names = r"(?:N\d+|[A-Z]|Bell|Food)\b"
    control_pattern = re.compile(rf"(?<=[a-z,] )(?!{names})[A-Z][a-z]+(?: noise| pair)?")
    for listing in list_lessons():
        for index, step in enumerate(read_lesson(listing.path).steps):
            if not (controls := step.task and control_pattern.findall(step.task.prompt)):
                continue
            driver.open_lesson(listing.name)
            go_to_step(driver, index + 1)
            while not driver.session.player.has_played:
                presenter.navigate_forward()
                driver.wait_for_update()
            for text in controls:
                button = driver.find_button(text) or driver.find_button(f"{text} ▾")
                assert button, f"{listing.name} step {index + 1} names {text}"
                assert button.visibleRegion().boundingRect() == button.rect(), text
                assert button.width() >= button.fontMetrics().horizontalAdvance(text), text
                if step.task.mentions_tab(text):
                    driver.click_widget(button)
                control_count += 1
    assert control_count >= 15


def test_first_step_of_energy_does_not_answer_the_second(driver):
    driver.open_lesson("energy")
    assert list_visible_views(driver) == {"lesson", "canvas", "energy", "weights", "stability"}


def test_weight_legend_fits_its_view(driver, present):
    present("realism", 2)
    view = driver.window.panel_area.get_view("weights")
    label_width = measure_text("+0.0039", 11)[0]
    assert round(view.max_magnitude, 4) == 0.0039
    assert view.camera.viewport.right() + scale_length(COLOR_BAR_WIDTH) + label_width < view.width()


def test_basin_shares_have_one_precision(qapp):
    fractions = [0.375, 0.125, 0.3125, 0.1875]
    assert format_basin_fractions(fractions, [99] * 4) == ["37.5%", "12.5%", "31.2%", "18.8%"]
    narrow_widths = [99, measure_text("12%", 11)[0] + 3, 99, 99]
    assert format_basin_fractions(fractions, narrow_widths) == ["38%", "12%", "31%", "19%"]
    assert format_basin_fractions([0.5, 0.5], [99, 99]) == ["50%", "50%"]
    assert format_basin_fractions([0.9999, 0.0001], [99, 99]) == [">99.9%", "<0.1%"]


@pytest.mark.parametrize(
    ("value", "expected"), [(1.23e-5, "1.23×10⁻⁵"), (-4e-12, "−4×10⁻¹²"), (2e15, "2×10¹⁵")]
)
def test_extreme_numbers_use_powers_of_ten(value, expected):
    assert format_number(value) == expected
    if abs(value) < 1:
        assert parse_number(expected) == value


def test_sums_wrap_only_between_terms():
    text = "v = (−1)·(−1) + 2·(1 + 1) − 3·4 = −7"
    lines = [line.strip() for line in wrap_terms(text, 17, len).splitlines()]
    assert lines == ["v = (−1)·(−1)", "+ 2·(1 + 1)", "− 3·4 = −7"]
    assert wrap_terms(text, len(text), len) == text


def test_ball_label_does_not_cover_a_memory_name(driver, present, monkeypatch):
    note_rects, draw_note = {}, landscape_labels._draw_note

    def record_note(painter, center, text, color, font_size):
        note_rects[text] = create_centered_rect(
            center, landscape_labels._measure_note(text, font_size)
        )
        draw_note(painter, center, text, color, font_size)

    monkeypatch.setattr(landscape_labels, "_draw_note", record_note)
    present("lecture", 25)
    driver.wait_for_idle()
    view = driver.window.panel_area.get_view("valleys")
    view.grab()
    label_rect = note_rects[view.ball_label[0]].adjusted(0, 0.5, 0, 0)
    assert len(view._badge_rects) >= 5 and not any(map(label_rect.intersects, view._badge_rects))
