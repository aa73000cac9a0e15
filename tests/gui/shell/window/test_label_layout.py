"""Labels stay legible in a small window."""

from itertools import combinations, pairwise, product, starmap

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from core.models.hopfield.presets import create_network
from core.models.puzzle.spec import create_example_document
from gui.app.startup import open_window
from gui.models.puzzle.board import Board
from gui.teaching.export.figure_layout import CANVAS_AND_PLOT, compose_figure
from gui.teaching.export.recorder import move_offscreen
from gui.views.canvas.canvas import shorten_hint
from gui.views.weight_matrix import _select_tick_indices
from gui.widgets.painting.shapes import compute_region_title_rect, get_contrast_color
from gui.widgets.plots.items import TextItem
from gui.widgets.plots.plot import Plot


def test_hint_loses_only_clauses_that_do_not_fit(qapp):
    first_clauses = "The 300 strongest synapses are shown\nClick a neuron to flip it"
    hint = f"{first_clauses} · click a weight to type it, or drag it up and down"
    assert shorten_hint(hint, 900, 34) == hint
    assert shorten_hint(hint, 320, 34) == first_clauses


@pytest.mark.parametrize(("count", "min_spacing"), [(2, 1.6), (36, 18), (4096, 2400), (64, 9)])
def test_matrix_axis_has_a_tick_and_no_overlap(count, min_spacing):
    indices = _select_tick_indices(range(count), min_spacing)
    assert indices
    assert all(b - a >= min_spacing for a, b in pairwise(indices))


def test_captions_avoid_layer_titles_and_gaps_of_a_grid(driver):
    driver.trigger_action("new-digits")
    scene = driver.show_view("canvas").scene
    assert scene.labels.captions
    for region in driver.session.circuit.regions:
        title_rect = compute_region_title_rect(scene.camera, region)
        assert not any(title_rect.intersects(c.rect) for c in scene.labels.captions.values())
    driver.trigger_action("new-queens")
    scene = driver.show_view("canvas").scene
    grid_rect = QRectF(scene.get_neuron_center(0), scene.get_neuron_center(63))
    assert len(scene.labels.captions) == 28
    assert not any(grid_rect.intersects(c.rect) for c in scene.labels.captions.values())


def test_progress_does_not_overlap_toolbar_buttons(create_driver):
    driver = create_driver((960, 540))
    progress = driver.window.toolbar.task_progress
    progress.show()
    section = progress.parentWidget()
    driver.window.toolbar.layout().activate()
    assert section.width() >= section.minimumSizeHint().width()
    assert driver.window.toolbar.minimumSizeHint().width() <= 960


def test_narrow_angle_axis_has_a_scale(create_driver):
    driver = create_driver((960, 540))
    driver.trigger_action("new-ring")
    plot = driver.show_view("ring-theory").findChild(Plot)
    assert [value for value, _ in plot._compute_x_ticks()] == [-100, 0, 100]
    plot.setFixedHeight(90)
    plot.set_range((0, 1), (0.255, 0.337))
    assert len(plot.y_ticks) == 2


def test_max_cut_footer_says_how_to_draw_an_edge(create_driver):
    driver = create_driver((960, 540))
    driver.open_document(create_example_document("own-max-cut"))
    board = driver.show_view("board").findChild(Board)
    assert board.footer_text.splitlines() == [
        board.scene.legend,
        "Drag from a rim to join nodes · double-click to add",
    ]


def test_sweep_is_hidden_where_it_always_equals_step(driver):
    action = driver.window.action_manager.actions["sweep"]
    assert action.isVisible()
    for preset_id, is_visible in (
        ("new-attention-vectors", False),
        ("new-boltzmann", False),
        ("new-ring", True),
    ):
        driver.trigger_action(preset_id)
        assert action.isVisible() == is_visible


def test_low_window_collapses_the_least_recently_used_panel(create_driver):
    driver = create_driver((960, 540))
    area = driver.window.panel_area

    def list_right_view_ids():
        return [spec.id for spec in area.list_visible_specs()][2:]

    assert list_right_view_ids() == ["energy", "states"]
    driver.click_widget("tab-arithmetic")
    assert list_right_view_ids() == ["energy", "arithmetic"]
    driver.click_widget("tab-states")
    assert list_right_view_ids() == ["states", "arithmetic"]
    assert area.panels["top"].height() < 50 and area.get_view("arithmetic").height() > 80
    with compose_figure(area, CANVAS_AND_PLOT) as figure:
        assert figure.size.width() > 2 * driver.canvas.width()  # It has the collapsed plot.
    driver.window.resize(1280, 720)
    driver.wait_until(lambda: list_right_view_ids() == ["energy", "states", "arithmetic"])
    assert area.panels["top"].height() > 150


def test_updates_of_eight_neurons_need_no_horizontal_scroll(driver):
    driver.open_document(create_network(8, "random"))
    driver.trigger_action("sweep")
    grid = driver.show_view("updates").grid
    assert len(grid.texts[-1][-1]) == 8 and grid.horizontal_bar.maximum() == 0


def test_labels_of_a_small_landscape_and_of_pinned_runs_are_disjoint(create_driver):
    driver = create_driver((960, 540))
    for action_id in ("new-pictures", "add-noise", "sweep", "pin-run"):
        driver.trigger_action(action_id)
    plot = driver.show_view("overlaps").plot
    labels = {item.text: item for item in plot.items if isinstance(item, TextItem)}
    run_rect, memory_rect = (
        labels[text].compute_rect(plot.compute_transform()).adjusted(4, 5, -4, -5)
        for text in ("Run 1", "Cat")
    )
    assert not run_rect.intersects(memory_rect)
    landscape = driver.show_view("landscape")
    landscape.grab()
    assert len(landscape._badge_rects) == 8
    assert not any(a.intersects(b) for a, b in combinations(landscape._badge_rects, 2))


def test_turn_button_stays_under_the_pointer(driver):
    driver.trigger_action("new-ring")
    button = driver.find_button("Turn ↻")
    position = button.mapToGlobal(button.rect().center())
    driver.click_widget(button)
    assert driver.session.circuit.get_warnings()
    assert button.mapToGlobal(button.rect().center()) == position


def compute_wcag_luminance(color):
    channels = color.getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_text_on_any_fill_has_contrast():
    for fill in starmap(QColor, product(range(0, 256, 17), repeat=3)):
        low, high = sorted(map(compute_wcag_luminance, (fill, QColor(get_contrast_color(fill)))))
        assert (high + 0.05) / (low + 0.05) > 3.9, fill.name()


def test_ring_canvas_draws_excitation_and_inhibition(driver):
    driver.trigger_action("new-ring")
    scene = driver.show_view("canvas").scene
    weights = scene.edges.synapses.weight
    assert ((weights > 0).sum(), (weights < 0).sum()) == (17, 47)  # 3 cos Δφ > 2 within ±48°
    assert scene.detail_hint.startswith("One neuron's inputs")


def test_vector_table_paints_without_room_for_cells(driver):
    driver.trigger_action("new-cortex")
    view = driver.show_view("completion")
    view.resize(96, 40)
    assert view.rows and not view.grab().isNull()


def test_offscreen_window_of_an_export_collapses_no_panel(qtbot, tmp_path):
    window = open_window(tmp_path, (), None)
    qtbot.addWidget(window)
    move_offscreen(window)
    window.setFixedSize(1280, 720)
    window.show()
    window.session.flush_pending_work()
    visible_ids = {spec.id for spec in window.panel_area.list_visible_specs()}
    assert {"energy", "states", "arithmetic"} <= visible_ids
