import numpy as np
import pytest
from PySide6.QtWidgets import QWidget

from core import anneal_network
from core.document.edits import SetParameter
from core.document.playback import UNLIMITED_SPEED
from core.models.hopfield.presets import create_network
from gui.widgets.plots.items import CurveItem, TextItem


def list_labels(view):
    return [item.text for item in view.plot.items if isinstance(item, TextItem)]


def test_cooling_is_set_in_panel_plotted_run_and_undone(driver):
    start = create_network(8, "random")
    driver.open_document(start)
    panel, plot = driver.show_view("network"), driver.show_view("energy")
    assert not panel.findChild(QWidget, "cooling_sweeps") and not plot.temperature_axis.isVisible()
    driver.click_widget("cooling")
    driver.enter_text("20", driver.find_control("cooling_sweeps"))
    assert plot.temperature_axis.isVisible() and "T = 2" in list_labels(plot)
    curve = max(
        (item for item in plot.plot.items if isinstance(item, CurveItem)),
        key=lambda item: len(item.x),
    )
    assert "T" in list_labels(plot)
    assert curve.x[:20].tolist() == list(range(0, 160, 8)) and plot.plot.x_range[1] > 160
    temperatures = 2 * (curve.y - curve.y[-1]) / (curve.y[0] - curve.y[-1])
    assert temperatures[:20] == pytest.approx(np.geomspace(2, 0.1, 20))
    driver.click_widget("run-button")
    driver.finish_playback()
    expected = anneal_network(start.network, 2, 0.1, 20, cue=start.state, seed=start.seed)
    assert np.array_equal(driver.document.state, expected.state)
    assert "T = 0" in list_labels(plot) and driver.banner_text.startswith("A fixed point")
    driver.trigger_action("undo")
    driver.trigger_action("undo")
    assert driver.document.temperature == 0 and not plot.temperature_axis.isVisible()


def test_menu_action_enables_cooling_and_shows_its_parameters(driver):
    driver.trigger_action("cool-down")
    assert driver.document.cooling
    assert driver.window.findChild(QWidget, "end_temperature").isVisible()


def test_time_axis_states_sample_interval_when_sweeps_are_skipped(driver):
    plot = driver.show_view("energy").plot
    driver.apply_edits(SetParameter("temperature", 2))
    assert plot.axis_labels["bottom"] == "update"
    driver.session.playback.speed_override = UNLIMITED_SPEED
    driver.click_widget("run-button")
    driver.wait_for_ticks(5000)
    driver.click_widget("run-button")
    curve = next(item for item in plot.items if isinstance(item, CurveItem))
    assert plot.axis_labels["bottom"] == f"update (1 in {curve.x[1] - curve.x[0]:,.0f} is drawn)"
    table_link = plot.findChild(QWidget, "show-updates-button")
    assert table_link.isVisible()
    driver.window.resize(960, 540)
    driver.wait_for_idle()
    assert not table_link.isVisible()  # it would cover the long label
