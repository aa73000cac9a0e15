import numpy as np
from PIL import Image, ImageSequence
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from core.limits import SizeLimit
from gui.shell.window.main_window import MainWindow
from gui.teaching.export import gif_export
from gui.widgets.theme import DARK, apply_theme

LESSON = """
format = 1
title = "Short"
[[steps]]
title = "One"
text = "Look."
start = { model = "hopfield" }
[[steps]]
title = "Two"
text = "Flip."
[steps.task]
prompt = "Turn N1 off."
goal = [{ fact = "state", equals = "-++" }]
solution = [{ do = "set-state", signs = "-++" }]
reason = "Good."
"""


def read_frames(path):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]


def count_active_pixels(frame):
    """Count pixels of the active-neuron colour in the canvas (the left 70% of `frame`)."""
    return (frame[:, : frame.shape[1] * 7 // 10] == (0x2B, 0x2A, 0x73)).all(axis=2).sum()


def list_windows():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)]


def test_run_gif_starts_at_first_tick_and_leaves_window_unchanged(
    driver, unstable_document, save_as
):
    path = save_as("run.gif")
    driver.open_document(unstable_document)
    driver.trigger_action("step")
    before, initial_windows = driver.document, list_windows()
    driver.trigger_action("export-run")
    first, *between, last = read_frames(path)
    assert len(between) > 10
    assert (
        1.3 < count_active_pixels(last) / count_active_pixels(first) < 1.6
    )  # Two active neurons, then three.
    assert driver.document is before and not driver.session.editor.is_modified
    assert (driver.errors, list_windows()) == ([], initial_windows)


def test_lesson_gif_includes_task_solutions(driver, save_as, tmp_path):
    path = save_as("lesson.gif")
    (tmp_path / "short.toml").write_text(LESSON)
    driver.window.document_manager.open_paths([tmp_path / "short.toml"])
    driver.wait_for_update()
    driver.trigger_action("export-lesson")
    first, *between, last = read_frames(path)
    assert between and 1.3 < count_active_pixels(first) / count_active_pixels(last) < 1.6
    assert (driver.errors, driver.session.player.step_index) == ([], 0)


def test_existing_file_is_kept_when_gif_export_is_cancelled(driver, save_as, output_directory):
    path, initial_windows = save_as("run.gif"), list_windows()
    path.write_text("old")
    driver.window.action_manager.trigger_action("export-run")
    (task,) = [task for task in driver.session.tasks if task.label == "Writing run.gif"]
    driver.wait_until(lambda: not task.is_active or task.progress >= 0.2)
    assert len(list(output_directory.iterdir())) == 2
    driver.click_widget(driver.window.toolbar.task_progress.cancel_button)
    assert [(each, each.read_text()) for each in output_directory.iterdir()] == [(path, "old")]
    assert list_windows() == initial_windows


def test_gif_keeps_its_size_and_colours_when_theme_changes_and_presentation_starts(driver, save_as):
    path = save_as("run.gif")
    driver.window.action_manager.trigger_action("export-run")
    (task,) = [task for task in driver.session.tasks if task.label == "Writing run.gif"]
    driver.wait_until(lambda: not task.is_active or task.progress >= 0.2)
    apply_theme(DARK)
    driver.trigger_action("present")
    driver.trigger_action("present")
    assert (driver.errors, task.has_succeeded) == ([], True)
    first, *_, last = read_frames(path)
    assert min(first.mean(), last.mean()) > 220
    assert 1 <= count_active_pixels(last) / count_active_pixels(first) < 3.3


def test_gif_export_writes_nothing_when_duration_exceeds_limit(
    driver, save_as, output_directory, monkeypatch
):
    monkeypatch.setattr(gif_export, "DURATION_LIMIT", SizeLimit(0, "seconds"))
    save_as("run.gif")
    driver.trigger_action("export-run")
    assert "The limit is 0 seconds" in driver.errors[0]
    assert list(output_directory.iterdir()) == []


def test_trace_is_exported_from_menu(driver, unstable_document, save_as):
    path = save_as("trace.csv")
    driver.open_document(unstable_document)
    driver.trigger_action("sweep")
    driver.trigger_action("export-trace")
    assert path.read_text().split() == ["update,energy", "0,1.0", "1,1.0", "2,-3.0"]
