"""The test harness detects the faults that it is meant to detect."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import delete

from core.document.edits import FlipNeurons
from core.jobs import create_call_job
from core.models.hopfield.edits import AddNeuron
from tests.gui.driver import delay_worker_threads
from tests.gui.leaks import find_closed_dialogs, find_new_windows, list_window_addresses


def test_wait_fails_when_playback_starts_without_frame_request(driver):
    driver.click_neuron(1)
    driver.wait_for_idle()
    driver.session.playback.start_playback()
    with pytest.raises(AssertionError, match="no frame was requested"):
        driver.wait_for_update()


def test_wait_fails_when_document_changes_without_frame_request(driver):
    driver.wait_for_idle()
    driver.session.editor.commit_document(FlipNeurons((0,)).apply(driver.document), "flip")
    with pytest.raises(AssertionError, match="is stale"):
        driver.wait_for_idle()


def test_wait_fails_when_timeout_expires(driver):
    with pytest.raises(AssertionError, match=r"is false after 0\.01 s"):
        driver.wait_until(lambda: False, timeout=0.01)


@pytest.mark.parametrize("source", ["slot", "worker thread"])
def test_wait_raises_when_exception_is_uncaught(driver, source):
    with pytest.raises(ZeroDivisionError), delay_worker_threads(lambda: 0.01):
        if source == "slot":
            QTimer.singleShot(0, lambda: 1 / 0)
        else:
            driver.session.start_thread_job(create_call_job(lambda: 1 / 0), print)
        driver.wait_until(lambda: False)


def test_update_includes_edit_when_worker_is_slow(driver):
    with delay_worker_threads(lambda: 0.2):
        driver.apply_edits(AddNeuron())
    assert len(driver.canvas.scene.labels.captions) == 4


def test_leak_checks_find_closed_dialog_and_parentless_widget(driver):
    known_addresses = list_window_addresses()
    dialog, widget = QDialog(driver.window, objectName="a"), QWidget(objectName="b")
    assert find_closed_dialogs(driver.window) == ["QDialog(a)"]
    delete(dialog)
    assert find_new_windows(known_addresses) == ["QWidget(b)"]
    delete(widget)


def test_first_drawing_of_large_glyphs_is_not_a_stale_view(driver):
    driver.click_neuron(2)
    driver.wait_for_idle()
    with driver.use_manual_clock():
        driver.canvas.zoom_view(20, driver.get_neuron_position(2))
        driver.canvas.sync_with_session()
        driver._assert_refresh_changes_no_pixel(driver.canvas)
