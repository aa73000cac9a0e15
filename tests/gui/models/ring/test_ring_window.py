"""The ring in the window: the dial, the Theory view and imports."""

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtTest import QTest

from core.jobs import run_job
from core.models.ring.document import RingDocument


def test_dragged_cue_leaves_bump_that_buttons_turn(driver):
    driver.trigger_action("new-ring")
    stage = driver.show_view("ring")
    dial = stage.content
    driver.drag_mouse(dial, dial.map_polar(45), dial.map_polar(90))
    assert driver.session.playback.is_running and len(driver.session.editor.undo_stack) == 1
    driver.finish_playback()
    assert driver.document.cue_angle == 90 and stage.banner.text().startswith("The bump rests")
    assert driver.document.heading == pytest.approx(90, abs=6)
    driver.move_mouse(dial, dial.map_polar(-90, 0.55))
    assert driver.session.selection.neuron == 48
    driver.click_widget("turn-left")
    driver.wait_until(lambda: driver.document.heading < 75)
    assert "E no longer applies" in stage.warning_label.text()
    assert driver.show_view("ring-energy").headline == "No energy"
    driver.click_widget("turn-left")
    assert driver.document.velocity == 0 and not stage.warning_label.isVisible()
    dial.setFocus()
    driver.press_key(Qt.Key.Key_Right)
    assert driver.document.cue_angle == 105
    driver.trigger_action("present")
    assert dial.isVisible()
    dial.setFocus()
    driver.press_key(Qt.Key.Key_Right)  # the clicker's key
    assert driver.document.cue_angle == 105


def test_cue_stays_on_while_it_is_held(driver):
    driver.open_document(RingDocument())
    dial = driver.show_view("ring").content
    with driver.use_manual_clock():
        QTest.mousePress(dial, Qt.MouseButton.LeftButton, pos=dial.map_polar(90).toPoint())
        for _ in range(8):
            driver.advance_frames(1, 0.5)
            assert dial.document.remaining_cue_steps
        assert driver.document.clock > driver.document.cue_step_count
        QTest.mouseRelease(dial, Qt.MouseButton.LeftButton)
        driver.advance_frames(5, 0.5)
        assert not driver.document.remaining_cue_steps


def test_theory_and_resting_points_follow_parameters(driver):
    driver.trigger_action("new-noisy-ring")
    dial, view = driver.show_view("ring").content, driver.show_view("ring-theory")
    driver.wait_for_idle()
    assert (len(dial.resting_points.headings), view.get_display_option()) == (3, "drift")
    assert view.comparison.measured.shape == (2, 47)
    driver.enter_text("0", driver.find_control("noise"))
    assert (dial.resting_points, view.get_display_option()) == (None, "profile")
    driver.click_widget("theory-peak")
    driver.wait_for_idle()
    assert view.comparison.measured[:, 6] == pytest.approx([3, 1.0638], abs=1e-4)
    assert run_job(view.create_table()).header == ["source", "tuned weight J₁", "peak"]
    driver.enter_text("9", driver.find_control("j1"))
    driver.trigger_action("run")
    driver.finish_playback()
    assert driver.show_view("ring").banner.text().startswith("Runaway activity")
    driver.window.grab()


def test_pasted_row_becomes_starting_rates(driver):
    driver.open_document(RingDocument(neurons=8))
    mime_data = QMimeData()
    mime_data.setText("0 0.5 1.5 0.5 0 0 0 0")
    driver.window.document_manager.open_mime_data(mime_data)
    driver.wait_for_idle()
    assert driver.document.rates.tolist() == [0, 0.5, 1.5, 0.5, 0, 0, 0, 0]
    assert driver.document.advance_steps(2000).heading == pytest.approx(90)
