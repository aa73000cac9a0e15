"""What the first screen shows and explains, and what stays readable at 960 × 540."""

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QAbstractButton

from core.models.hopfield.presets import create_network
from gui.analysis.attractors import states_view


def list_button_texts(widget):
    buttons = [button for button in widget.findChildren(QAbstractButton) if button.isVisible()]
    buttons.sort(key=lambda button: button.mapTo(widget, button.rect().topLeft()).x())
    return [button.text() for button in buttons]


def test_table_controls_appear_after_the_first_edit(driver):
    panel = driver.window.panel_area.panels["middle"]
    driver.show_view("states")
    expected = {"All states", "Weights", "Landscape", "More ▾", "Cube", ""}
    assert sorted(list_button_texts(panel)) == sorted(expected)
    tools = [text for text in list_button_texts(driver.window) if text in ("Edit", "Add noise")]
    assert tools == ["Edit", "Add noise"]
    driver.click_neuron(0)
    assert not panel.table_button.isVisible()
    driver.click_button("Table")
    assert panel.table_button.isVisible()


@pytest.mark.parametrize("size", [(1280, 720), (960, 540)])
def test_basin_and_sweep_are_explained(create_driver, monkeypatch, size):
    texts = []
    monkeypatch.setattr(states_view, "draw_text", lambda _, __, text, *args: texts.append(text))
    driver = create_driver(size)
    driver.show_view("states").grab()
    assert "basin: starts that end alike" in texts[-1]
    bar = driver.window.playback_bar
    hint = bar.sweep_hint
    assert hint.isVisible()
    assert hint.fontMetrics().horizontalAdvance(hint.text()) <= hint.width()
    driver.click_neuron(0)
    driver.trigger_action("step")
    assert (hint.isVisible(), bar.timeline_slider.isVisible()) == (False, True)


def test_small_window_shows_axis_title_and_weights(create_driver, monkeypatch):
    driver = create_driver((960, 540))
    driver.open_document(create_network(4, "random"))
    plot = driver.show_view("energy").plot
    label = plot.axes["left"].label
    for title in ("energy E", "mean overlap with the nearest memory"):
        plot.set_labels("update", title)
        rect = label.mapRectToScene(label.boundingRect().adjusted(4, 4, -4, -4))
        assert QRectF(plot.rect()).adjusted(-4, -1, 0, 0).contains(rect)
        assert label.toPlainText().startswith(title[:8])
    matrix, painted = driver.show_view("weights"), []
    monkeypatch.setattr(matrix, "_paint_values", painted.append)
    matrix.grab()
    assert painted
