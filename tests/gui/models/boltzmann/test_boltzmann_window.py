"""The Boltzmann machine, driven by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from gui.views.importing.dialog import ImportDialog
from tests.gui.views.importing.events import create_url_mime_data, drop_mime_data


def test_xor_needs_hidden_unit_and_completes_painted_cue(driver):
    driver.trigger_action("new-boltzmann")
    stage = driver.show_view("phases")
    phases, arithmetic = stage.content, driver.show_view("arithmetic")
    midpoint = phases.unit_centers[1][[1, 2]].mean(axis=0)
    driver.click_widget(phases, QPointF(*midpoint))
    assert arithmetic.text.startswith("Next update of V2–V3") and phases.equation in arithmetic.text
    driver.press_key(Qt.Key.Key_Down)
    assert arithmetic.text.startswith("Next update of V2–H1")

    driver.enter_text("300", driver.find_control("updates"))
    driver.enter_text("0", driver.find_control("hidden"))
    driver.click_widget("run-button")
    driver.finish_playback()
    assert driver.document.kl == pytest.approx(np.log(2))
    assert driver.show_view("distribution").bars.model == pytest.approx(np.full(8, 1 / 8))
    driver.enter_text("1", driver.find_control("hidden"))
    driver.click_widget("run-button")
    driver.finish_playback()
    assert driver.document.kl < 0.2

    driver.trigger_action("sample")
    driver.finish_playback()
    samples = driver.show_view("samples").content
    first, _, third = (samples.grids[0].get_cell_rect(0, cell).center() for cell in range(3))
    driver.drag_mouse(samples, first, third)
    driver.click_widget(samples, third, Qt.MouseButton.RightButton)
    driver.finish_playback()
    assert driver.document.cue.tolist() == [1, 1, 0] and driver.document.has_ended
    assert driver.document.samples[:, 2].mean() < -0.5
    driver.trigger_action("undo")
    assert driver.document.cue.tolist() == [1, 1, 1]


def test_dropped_pictures_all_become_data_of_restricted_machine(driver, tmp_path):
    pictures = np.random.default_rng(1).integers(2, size=(1200, 6, 5), dtype=np.uint8)
    np.save(tmp_path / "pictures.npy", pictures)
    driver.trigger_action("new-boltzmann")
    drop_mime_data(driver, create_url_mime_data(tmp_path / "pictures.npy"))
    driver.click_button("New machine")
    driver.click_widget(driver.window.findChild(ImportDialog).import_button)
    document = driver.document
    assert (document.data.shape, document.picture_width) == ((1200, 30), 5) and document.restricted

    driver.trigger_action("step")
    features = driver.show_view("features")
    driver.click_widget(features, features.grid.get_cell_rect(2, 7).center())
    assert driver.show_view("arithmetic").text.startswith("Next update of V8–H3")
    list_view = driver.show_view("boltzmann").pattern_lists[0].list_view
    driver.click_widget(list_view.viewport(), list_view.get_row_rect(1).center())
    driver.finish_playback()
    assert (driver.document.samples[:, :15] == document.data[1, :15]).all()


def test_views_refresh_at_intervals_while_running_and_at_once_on_pause(driver):
    driver.trigger_action("new-boltzmann")
    arithmetic, texts = driver.show_view("arithmetic"), set()
    with driver.use_manual_clock():
        driver.session.acquire_playback().start_playback()
        for _ in range(20):
            driver.advance_frames(1, 0.02)
            texts.add(arithmetic.text)
        driver.session.acquire_playback().pause()
        driver.advance_frames(1, 0.001)
    assert 2 <= len(texts) <= 3
    assert arithmetic.worksheet == driver.session.circuit.build_worksheet(None)
