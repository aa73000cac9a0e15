import os
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.errors import InputError
from core.files import hebb
from core.models.hopfield.memories import RenameMemory
from core.models.hopfield.presets import create_network
from gui.shell.files import dialogs
from tests.gui.modal import answer_dialogs

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
TWO_GRIDS = "#..\n##.\n...\n\n..#\n.##\n#.#\n"


@pytest.fixture
def path(tmp_path, monkeypatch):
    path = tmp_path / "a&b.hebb"
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: path)
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [path])
    return path


def drop_file(driver, path):
    data = QMimeData()
    data.setUrls([QUrl.fromEncoded(path.as_uri().encode())])
    event = QDropEvent(QPointF(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
    driver.window.dropEvent(event)
    driver.wait_for_update()


def open_most_recent(driver):
    menu = driver.window.action_manager.menus["File/Open recent"]
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    driver.wait_for_update()


def paste_text(driver, text):
    QApplication.clipboard().setText(text)
    driver.press_key(Key.Key_V, CONTROL)


def test_saved_document_reopens_from_recent_files(driver, path):
    driver.click_neuron(1)
    driver.press_key(Key.Key_S, CONTROL)
    assert not driver.window.isWindowModified()
    driver.trigger_action("new-three")
    open_most_recent(driver)
    assert driver.document.state.tolist() == [1, -1, 1]
    assert driver.session.editor.path == path.resolve()


def test_recent_files_stored_as_plain_paths_still_open(driver, path):
    hebb.save_document(create_network(7), path)
    driver.window.settings.setValue("recent", [str(path)])
    open_most_recent(driver)
    assert driver.document.size == 7


@pytest.mark.skipif(sys.platform != "linux", reason="other systems require Unicode file names")
def test_path_that_is_not_utf8_is_dropped_copied_saved_and_remembered(driver, path):
    path = path.with_name(os.fsdecode(b"caf\xe9.hebb"))
    hebb.save_document(create_network(7), path)
    drop_file(driver, path)
    driver.press_key(Key.Key_A)
    driver.wait_until(lambda: list(path.parent.glob("home/recovery/[!.]*.hebb")))
    driver.press_key(Key.Key_S, CONTROL)
    driver.trigger_action("new-three")
    open_most_recent(driver)
    assert (driver.document.size, driver.session.editor.path, driver.errors) == (8, path, [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems require Unicode file names")
@pytest.mark.parametrize(
    ("action", "content"), [("import", TWO_GRIDS), ("import-weights", "0,2\n2,0\n")]
)
def test_import_from_a_name_that_is_not_utf8_can_be_saved(
    driver, path, monkeypatch, action, content
):
    source_path = path.with_name(os.fsdecode(b"caf\xe9.txt"))
    source_path.write_text(content)
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [source_path])
    driver.trigger_action(action)
    driver.press_key(Key.Key_S, CONTROL)
    assert hebb.load_document(path).title.startswith("caf") and not driver.errors


def test_damaged_file_leaves_the_open_document_unchanged(driver, path):
    path.write_text('{"format": "hebbscope", "ver')
    driver.click_neuron(1)
    driver.trigger_action("open")
    assert "a&b.hebb: it is damaged" in driver.window.notifications.texts[0]
    assert driver.document.state.tolist() == [1, -1, 1] and driver.session.editor.undo_stack


def test_window_closes_only_once_the_document_is_saved(driver, path):
    driver.press_key(Key.Key_A)
    with answer_dialogs("Cancel"):
        assert not driver.window.close()
    path.mkdir()
    with answer_dialogs("Save"):
        assert not driver.window.close()
    assert "Cannot write" in driver.errors[0]
    path.rmdir()
    with answer_dialogs("Save"):
        assert driver.window.close()
    assert hebb.load_document(path).size == 4


@pytest.mark.parametrize(("answer", "expected_size"), [("Save", 8), ("Discard", 7)])
def test_reopening_current_file_reloads_its_contents(
    driver, path, monkeypatch, answer, expected_size
):
    hebb.save_document(create_network(7), path)
    monkeypatch.chdir(path.parent)
    driver.window.document_manager.open_paths(
        [Path(path.name)]
    )  # relative, as from the command line
    driver.wait_for_update()
    driver.press_key(Key.Key_A)
    with answer_dialogs(answer):
        driver.press_key(Key.Key_O, CONTROL)
    assert driver.document.size == hebb.load_document(path).size == expected_size
    assert not driver.window.isWindowModified()


@pytest.mark.parametrize(
    ("answer", "expected_size"), [("Cancel", 9), ("Replace", 8), ("Save as…", 9)]
)
def test_save_asks_before_replacing_a_changed_file(
    driver, path, monkeypatch, answer, expected_size
):
    other_path = path.with_stem("other")
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: other_path)
    hebb.save_document(create_network(7), path)
    drop_file(driver, path)
    driver.press_key(Key.Key_A)
    hebb.save_document(create_network(9), path)
    with answer_dialogs(answer):
        driver.press_key(Key.Key_S, CONTROL)
    assert hebb.load_document(path).size == expected_size
    assert driver.window.isWindowModified() == (answer == "Cancel")
    assert other_path.exists() == (answer == "Save as…")


def test_save_does_not_ask_about_a_touched_deleted_or_resaved_file(driver, path):
    hebb.save_document(create_network(7), path)
    drop_file(driver, path)
    for change_file in (lambda: os.utime(path, (0, 0)), path.unlink, lambda: None):
        change_file()
        driver.press_key(Key.Key_A)
        with answer_dialogs():
            driver.press_key(Key.Key_S, CONTROL)
    assert hebb.load_document(path).size == 10


WRITERS = {
    "save-as": "core.files.hebb.create_save_job",
    "export-weights": "core.files.matrices.write_weights",
    "export-trace": "gui.teaching.export.actions.write_trace",
}


@pytest.mark.parametrize("outcome", ["success", "failure", "dismissal"])
@pytest.mark.parametrize("action", WRITERS)
def test_quit_waits_for_a_pending_write(driver, path, monkeypatch, action, outcome):
    release = threading.Event()

    def write_slowly(*_):
        while not release.wait(0.001):
            yield 0.5
        if outcome == "failure":
            raise InputError("The disk is full.")
        path.write_text("written")

    def respond_to_dialog():
        if outcome == "dismissal":
            QTest.keyClick(QApplication.activeModalWidget(), Key.Key_Escape)
        else:
            release.set()

    monkeypatch.setattr(WRITERS[action], write_slowly)
    driver.window.action_manager.trigger_action(action)
    QTimer.singleShot(0, driver.window, respond_to_dialog)
    try:
        assert driver.window.close() == path.exists() == (outcome == "success")
    finally:
        release.set()
    if outcome == "dismissal":
        driver.wait_until(path.exists)


def test_flip_is_unsaved_work_only_in_a_document_with_a_file(driver, path):
    driver.click_neuron(1)
    assert not driver.window.isWindowModified()
    with answer_dialogs():
        driver.trigger_action("new-three")
    driver.press_key(Key.Key_S, CONTROL)
    driver.click_neuron(1)
    assert driver.window.isWindowModified()


def test_pasted_document_is_unsaved_work(driver):
    paste_text(driver, TWO_GRIDS)
    assert driver.document.size == 9 and driver.window.isWindowModified()
    with answer_dialogs("Cancel"):
        assert not driver.window.close()


@pytest.mark.parametrize("paste_count", [1, 2])
def test_changing_an_import_convention_keeps_renamed_memories(driver, paste_count):
    for _ in range(paste_count):
        paste_text(driver, TWO_GRIDS)
    driver.apply_edits(RenameMemory(0, "First"), RenameMemory(2 * paste_count - 1, "Last"))
    names = driver.document.memory_names
    for _ in range(2):
        pattern = driver.document.patterns[-1]
        driver.show_view("import")
        driver.click_button("Invert")
        assert (driver.document.patterns[-1] == -pattern).all()
        assert driver.document.memory_names == names
