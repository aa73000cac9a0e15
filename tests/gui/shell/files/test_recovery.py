import itertools
import json
import shutil

import pytest
from PySide6.QtCore import Qt

from core.document.edits import SetParameter, SetWeight
from core.files import hebb
from core.lessons.course import get_lesson_path
from core.models.hopfield.presets import create_network
from core.models.synapse.document import SynapseDocument
from tests.gui.modal import answer_dialogs

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def directory(tmp_path):
    directory = tmp_path / "home" / "recovery"
    directory.mkdir(parents=True)
    return directory


def load_copies(directory):
    return [hebb.load_document(path) for path in directory.glob("[!.]*.hebb")]


def wait_for_copies(driver, directory, expected_sizes):
    driver.wait_until(lambda: sorted(d.size for d in load_copies(directory)) == expected_sizes)


def crash_and_relaunch(driver, create_driver, directory):
    """Leave the files as a killed process does: the same content, with no lock held."""
    driver.window.recovery._writer.submit(lambda: None).result()  # Completes pending writes.
    snapshot = shutil.copytree(directory, directory.with_name("snapshot"))
    assert driver.window.close() and not any(directory.iterdir())
    shutil.copytree(snapshot, directory, dirs_exist_ok=True)
    shutil.rmtree(snapshot)
    relaunched = create_driver()
    show_offers(relaunched)
    return relaunched


def show_offers(driver):
    driver.window.recovery.offer_recovery()
    driver.wait_for_update()


def test_copy_of_a_running_window_is_not_offered(create_driver, directory):
    first = create_driver()
    first.press_key(Key.Key_A)
    wait_for_copies(first, directory, [4])
    second = create_driver()
    show_offers(second)
    assert second.window.notifications.texts == []


def test_own_document_and_every_edited_step_are_restored(driver, create_driver, directory):
    driver.press_key(Key.Key_A)
    driver.open_lesson("three-neurons")
    for added_count in (2, 3):
        for _ in range(added_count):
            driver.press_key(Key.Key_A)
        driver.press_key(Key.Key_PageDown)
    wait_for_copies(driver, directory, [4, 5, 6])
    for _ in range(2):  # Restored work also survives a second crash.
        driver = crash_and_relaunch(driver, create_driver, directory)
        with answer_dialogs():
            for _ in range(3):
                driver.click_button("Restore")
        user_editor = driver.session.user_playback.editor
        assert user_editor.document.size == 4 and user_editor.is_modified
        driver.open_lesson("three-neurons")
        assert driver.document.size == 5
        driver.press_key(Key.Key_PageDown)
        assert driver.document.size == 6 and not driver.errors


def test_copy_contains_state_at_end_of_run(driver, directory):
    driver.click_neuron(0)
    driver.press_key(Key.Key_A)
    wait_for_copies(driver, directory, [4])
    driver.press_key(Key.Key_Space)
    driver.finish_playback()
    assert driver.document.clock > 0
    driver.wait_until(lambda: load_copies(directory)[0].clock == driver.document.clock, timeout=30)


def test_step_of_deleted_lesson_is_restored_as_user_document(driver, create_driver, directory):
    path = shutil.copy(get_lesson_path("three-neurons"), directory.parent / "mine.toml")
    driver.window.document_manager.open_paths([path])
    driver.wait_for_update()
    driver.press_key(Key.Key_A)
    wait_for_copies(driver, directory, [4])
    path.unlink()
    driver = crash_and_relaunch(driver, create_driver, directory)
    driver.click_button("Restore")
    assert driver.session.player is None
    assert driver.document.size == 4 and driver.window.isWindowModified()


@pytest.mark.parametrize("is_file_newer", [False, True])
def test_saving_restored_work_asks_only_if_its_file_has_changed(
    driver, create_driver, directory, is_file_newer
):
    path = directory.parent / "mine.hebb"
    hebb.save_document(create_network(7), path)
    driver.window.document_manager.open_paths([path])
    driver.wait_for_update()
    driver.press_key(Key.Key_A)
    wait_for_copies(driver, directory, [8])
    driver = crash_and_relaunch(driver, create_driver, directory)
    if is_file_newer:
        hebb.save_document(create_network(9), path)
    driver.click_button("Restore")
    with answer_dialogs(*["Cancel"] * is_file_newer):
        driver.press_key(Key.Key_S, CONTROL)
    assert hebb.load_document(path).size == (9 if is_file_newer else 8)


def test_copy_in_the_first_release_format_is_restored(driver, directory, tmp_path):
    hebb.save_document(create_network(7), directory / "old.hebb")
    (directory / "old.json").write_text(json.dumps(["mine.hebb", str(tmp_path / "mine.hebb")]))
    show_offers(driver)
    assert "“mine.hebb”" in driver.window.notifications.texts[0]
    driver.click_button("Restore")
    driver.press_key(Key.Key_S, CONTROL)
    assert hebb.load_document(tmp_path / "mine.hebb").size == 7
    driver.wait_until(lambda: not any(directory.iterdir()))


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".json", "null"),
        (".json", "[null, null]"),
        (".json", '[1, ["x"], 2, [null]]'),
        (".lock", ""),
        (".lock", "1\nhebbscope\nanother-host\nanother-machine-id\nanother-boot-id\n"),
    ],
)
def test_copy_is_offered_whatever_its_label_or_stale_lock_holds(driver, directory, suffix, content):
    hebb.save_document(create_network(7), directory / "old.hebb")
    (directory / f"old{suffix}").write_text(content)
    show_offers(driver)
    driver.click_button("Restore")
    assert driver.document.size == 7


def test_offers_with_equal_text_do_not_replace_each_other(driver, directory):
    hebb.save_document(create_network(7), directory / "first.hebb")
    shutil.copy2(directory / "first.hebb", directory / "second.hebb")
    show_offers(driver)
    for _ in range(2):
        driver.click_button("Discard")
    assert not any(directory.iterdir())


def test_declined_restore_is_offered_again(driver, directory):
    hebb.save_document(create_network(7), directory / "old.hebb")
    driver.press_key(Key.Key_A)
    show_offers(driver)
    for answer, expected_size in (("Cancel", 4), ("Discard", 7)):
        with answer_dialogs(answer):
            driver.click_button("Restore")
        assert driver.document.size == expected_size


@pytest.mark.parametrize("error", [OSError("disk full"), UnicodeError("surrogate"), MemoryError()])
def test_each_series_of_failed_copies_is_reported(driver, directory, monkeypatch, error):
    def raise_error(*_):
        raise error

    monkeypatch.setattr("gui.shell.files.recovery.DEBOUNCE_MILLISECONDS", 1)
    for report_count in (1, 2):
        with monkeypatch.context() as patch:
            patch.setattr(hebb, "save_document", raise_error)
            driver.press_key(Key.Key_A)
            driver.wait_until(lambda count=report_count: len(driver.errors) == count, timeout=30)
        driver.press_key(Key.Key_A)
        assert driver.errors[-1] in driver.window.notifications.texts
        wait_for_copies(driver, directory, [driver.document.size])


def test_copy_delay_is_long_for_learning_and_short_after_edit_or_pause(
    driver, directory, monkeypatch
):
    monkeypatch.setattr("gui.shell.files.recovery.DEBOUNCE_MILLISECONDS", 1)
    monkeypatch.setattr("gui.shell.files.recovery.MAX_DELAY_MILLISECONDS", 10**6)
    driver.open_document(SynapseDocument())
    session = driver.session

    def is_copied():
        changes = (copy.find_changed_fields(driver.document) for copy in load_copies(directory))
        return any(not fields & {"clock", "rule"} for fields in changes)

    with driver.use_manual_clock():  # The copy must have exactly the document's clock.
        driver.apply_edits(SetParameter("rule", "oja"))
        session.acquire_playback().start_playback()
        driver.wait_for_update()
        driver.wait_until(is_copied)
        for change in (
            lambda: session.apply_edit(SetParameter("rule", "bcm")),
            session.playback.pause,
        ):
            driver.advance_frames(5, seconds=0.1)
            driver.pause(0.03)
            assert session.playback.is_running and not is_copied()
            change()
            driver.wait_for_update()
            driver.wait_until(is_copied)


def test_continuous_drag_is_copied(driver, directory, monkeypatch):
    monkeypatch.setattr("gui.shell.files.recovery.DEBOUNCE_MILLISECONDS", 10**6)
    monkeypatch.setattr("gui.shell.files.recovery.MAX_DELAY_MILLISECONDS", 200)
    gesture, weights = object(), itertools.count(2)

    def drag_and_load_copies():
        driver.session.apply_edit(SetWeight(0, 1, next(weights)), gesture)
        return load_copies(directory)

    driver.wait_until(drag_and_load_copies)
