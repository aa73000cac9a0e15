"""Edits that exceed the dispatcher's blocking timeout, and the commands that follow them."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from core.document.edits import apply_edit
from core.files import hebb
from core.jobs import run_job
from core.models.cortex.document import CortexDocument
from core.models.cortex.edits import RemoveOdor
from core.models.eyeblink.document import EyeblinkDocument
from core.models.graded.document import GradedDocument
from core.models.hopfield.edits import AddNeuron, DeleteNeurons
from core.models.hopfield.presets import create_network
from gui.shell.files import dialogs
from gui.views.canvas.commands import connect_neurons


@pytest.fixture
def gate(driver, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr("gui.shell.dispatcher.BLOCKING_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(
        "gui.shell.edit_session.apply_edit", lambda *both: gate.wait() and apply_edit(*both)
    )
    yield gate
    gate.set()


def test_save_includes_pending_edit(driver, gate, tmp_path):
    driver.session.editor.path = tmp_path / "a.hebb"
    driver.session.apply_edit(AddNeuron())
    driver.window.action_manager.trigger_action("save")
    gate.set()
    driver.wait_for_update()
    assert (
        hebb.load_document(tmp_path / "a.hebb").size == 4 and not driver.window.isWindowModified()
    )


def test_close_asks_for_confirmation_while_edit_is_pending(driver, gate, monkeypatch):
    monkeypatch.setattr(dialogs, "confirm_unsaved_changes", lambda *_: dialogs.DialogButton.Cancel)
    driver.session.apply_edit(AddNeuron())
    assert not driver.window.close()


def test_queued_delete_is_discarded_when_neuron_count_changes(driver, gate):
    for _ in range(2):
        driver.session.apply_edit(DeleteNeurons((0,)))
    gate.set()
    driver.wait_for_update()
    assert driver.document.size == 2


def test_pending_lesson_edit_is_not_applied_to_user_document(driver, gate):
    driver.open_lesson("energy")
    driver.session.apply_edit(AddNeuron())
    driver.session.set_lesson_player(None)
    gate.set()
    driver.wait_for_update()
    assert driver.document.size == 3 and not driver.session.editor.undo_stack


def release_edits(driver, gate):
    assert driver.session.is_blocked
    gate.set()
    driver.wait_for_update()


def test_refused_edit_starts_no_run(driver):
    driver.open_document(CortexDocument())
    driver.apply_edits(*map(RemoveOdor, driver.document.odour_names))
    document = driver.document
    driver.press_key(Qt.Key.Key_G)
    assert driver.errors and not driver.session.playback.is_running
    assert driver.document is document


def test_slow_start_in_the_graded_pair_keeps_its_run(driver, gate):
    driver.open_document(GradedDocument().advance_steps(10**4))
    assert driver.document.has_ended
    view = driver.show_view("flow")
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.rect().center() + QPoint(30, 20))
    release_edits(driver, gate)
    assert driver.session.editor.undo_stack
    driver.wait_until(lambda: driver.document.clock > 0, timeout=30)


def test_slow_trial_keeps_its_run(driver, gate):
    driver.open_document(EyeblinkDocument(timed=True))
    QTest.mouseClick(driver.find_button("Paired"), Qt.MouseButton.LeftButton)
    assert not driver.session.playback.is_running
    release_edits(driver, gate)
    driver.wait_for_ticks(1)


def test_cancelled_edit_starts_no_run(driver, gate):
    driver.open_document(EyeblinkDocument(timed=True))
    QTest.mouseClick(driver.find_button("Paired"), Qt.MouseButton.LeftButton)
    driver.wait_until(driver.window.toolbar.task_progress.isVisible)
    driver.click_widget(driver.window.toolbar.task_progress.cancel_button)
    assert not driver.session.playback.is_running and driver.document.clock == 0


@pytest.mark.parametrize("key", [Qt.Key.Key_Space, Qt.Key.Key_Period, Qt.Key.Key_S])
def test_playback_key_acts_on_result_of_slow_edit(driver, gate, key):
    position = driver.get_neuron_position(0).toPoint()
    QTest.mouseClick(driver.canvas, Qt.MouseButton.LeftButton, pos=position)
    QTest.keyClick(driver.canvas, key)
    release_edits(driver, gate)
    driver.wait_until(lambda: driver.document.clock > 0, timeout=30)


def test_queued_additions_are_all_applied_and_the_last_is_selected(driver, gate):
    for _ in range(3):
        QTest.keyClick(driver.canvas, Qt.Key.Key_A)
    release_edits(driver, gate)
    assert (driver.document.size, driver.session.selection.selected) == (6, (5,))


def test_slow_new_synapse_opens_its_weight_prompt(driver, gate):
    driver.open_document(create_network(3))
    for index in (0, 1):
        driver.click_neuron(index, modifiers=Qt.KeyboardModifier.ShiftModifier)
    connect_neurons(driver.canvas, 1, 0)
    release_edits(driver, gate)
    assert isinstance(QApplication.focusWidget(), QLineEdit)


def test_cancel_ends_a_worker_that_is_inside_a_nested_job(driver, monkeypatch):
    threads, stop = [], threading.Event()

    def yield_until_stopped():
        threads.append(threading.current_thread())
        while not stop.wait(0.001):
            yield 0.0

    monkeypatch.setattr(
        "gui.shell.edit_session.apply_edit", lambda *_: run_job(yield_until_stopped())
    )
    QTest.keyClick(driver.canvas, Qt.Key.Key_A)
    try:
        driver.wait_until(lambda: threads and driver.window.toolbar.task_progress.isVisible())
        driver.click_widget(driver.window.toolbar.task_progress.cancel_button)
        driver.wait_until(lambda: not threads[0].is_alive(), timeout=30)
    finally:
        stop.set()
    assert driver.document.size == 3
