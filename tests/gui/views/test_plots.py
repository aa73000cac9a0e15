import numpy as np
import pytest
from msgspec.structs import replace

from core.models.hopfield.picture_settings import PictureNetworkSettings
from core.models.hopfield.presets import create_network
from gui.widgets.plots.items import CurveItem, ScatterItem
from gui.widgets.plots.live_plot import LivePlot
from gui.widgets.plots.plot import compute_axis_range
from gui.widgets.theme import DARK, LIGHT, apply_theme, get_theme


def get_marks(view, kind):
    return [mark for mark in view.plot.items if isinstance(mark, kind)]


@pytest.mark.parametrize("size", [(1280, 720), (1600, 1000)])
def test_dot_is_painted_at_axis_coordinates(driver, size):
    driver.open_document(replace(create_network(6, "random"), temperature=2.0))
    for _ in range(3):
        driver.trigger_action("step")
    driver.window.resize(*size)
    plot = driver.show_view("energy").plot
    point = plot.map_to_widget(3, driver.document.run.energy).toPoint()
    image = plot.grab().toImage()
    neighbours = [(point.x() + dx, point.y() + dy) for dx in (-1, 1) for dy in (-1, 1)]
    assert {image.pixelColor(x, y).name() for x, y in neighbours} == {get_theme().accent}
    assert image.pixelColor(point.x() + 9, point.y() - 9).name() != get_theme().accent


def test_energy_curve_is_stepped_for_single_updates_and_linear_for_samples(driver):
    driver.open_document(replace(create_network(6, "random"), temperature=2.0))
    driver.trigger_action("step")
    assert len(get_marks(driver.show_view("energy"), CurveItem)[0].x) == 2 * 3 - 1
    assert len(get_marks(driver.show_view("energy"), ScatterItem)[-1].x) == 3

    driver.open_document(PictureNetworkSettings().build_document())
    driver.trigger_action("add-noise")
    driver.trigger_action("sweep")
    (curve,), (dots,) = (
        get_marks(driver.show_view("energy"), kind) for kind in (CurveItem, ScatterItem)
    )
    assert list(curve.x[:-1]) == list(driver.session.timeline.trace.clocks) and len(dots.x) == 1


def test_axis_range_is_unchanged_when_data_is_inside_margins():
    assert compute_axis_range((0, 1), 0.1, 0.9) == (0, 1)
    for value in (0, 1):
        low, high = compute_axis_range((0, 1), value, value)
        assert low < value < high and compute_axis_range((low, high), value, value) == (low, high)


def test_window_matches_new_window_when_theme_changes(create_driver):
    changed = create_driver()
    apply_theme(DARK)
    try:
        images = []
        for driver in (changed, create_driver()):
            driver.session.request_frame()  # As the Dark theme action does.
            driver.activate_window(driver.window)
            images.append(driver.window.grab().toImage())
        assert images[0] == images[1]
    finally:
        apply_theme(LIGHT)


@pytest.mark.parametrize("side", ["left", "bottom"])
def test_tick_label_is_centered_on_its_value(qtbot, side):
    apply_theme(LIGHT)
    qtbot.addWidget(plot := LivePlot("x", "y"))
    plot.resize(400, 300)
    plot.show()
    plot.set_range((-10, 30), (-10, 30))
    images = []
    for tick_labels in ([], [(20, "8")]):
        plot.axes[side].set_tick_labels(tick_labels)
        image = plot.grab().toImage()
        images.append(np.array(image.constBits()).reshape(300, 400, 4))
    rows, columns = (images[0] != images[1]).any(2).nonzero()
    point = plot.map_to_widget(20, 20)
    actual, expected = (rows, point.y()) if side == "left" else (columns, point.x())
    assert actual.mean() == pytest.approx(expected, abs=1.5)
