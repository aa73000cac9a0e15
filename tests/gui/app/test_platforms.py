"""Behaviour on Windows and macOS, simulated on any platform."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QStandardPaths, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QTextBrowser

from core.errors import InputError
from core.files import hebb
from core.models.hopfield.presets import create_network
from gui.app.command_line import main
from gui.shell.files import dialogs

FILE_OPEN_SCRIPT = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from gui.app.command_line import main
from gui.app.launch import get_application

app = get_application()

def exit_when_opened():
    if any("Homework" in window.windowTitle() for window in app.topLevelWidgets()):
        app.exit(42)

timer = QTimer(interval=20)
timer.timeout.connect(exit_when_opened)
timer.start()
app.postEvent(app, QFileOpenEvent(sys.argv[1]))
sys.exit(main([]))
"""


def test_csv_export_works_without_standard_streams(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["--export", str(tmp_path / "run.csv")]) == 0
    assert "energy" in (tmp_path / "run.csv").read_text()
    for stream in (sys.stdout, sys.stderr):
        stream.close()


def test_help_prints_to_a_cp1252_stream(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(buffer := io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["--experiment", "forgetting", "--help"])
    sys.stdout.flush()
    assert b"settings of forgetting" in buffer.getvalue() and b"\\u" in buffer.getvalue()


def test_file_open_event_opens_the_document(tmp_path):
    hebb.save_document(create_network(4), tmp_path / "Homework.hebb")
    result = subprocess.run(
        [sys.executable, "-c", FILE_OPEN_SCRIPT, tmp_path / "Homework.hebb"],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"XDG_DATA_HOME": str(tmp_path)},
        timeout=120,
    )
    assert result.returncode == 42


def test_saving_over_a_locked_file_names_the_cause(tmp_path, monkeypatch):
    def deny_access(*_):
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "net.hebb").write_text("old")
    monkeypatch.setattr(Path, "replace", deny_access)
    with pytest.raises(InputError, match=r"net\.hebb: another program may have it open"):
        hebb.save_document(create_network(4), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("last_directory", [None, "/removed/directory"])
def test_save_starts_in_documents_without_a_last_directory(
    driver, tmp_path, monkeypatch, last_directory
):
    directories = []
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))
    monkeypatch.setattr(QFileDialog, "exec", lambda self: directories.append(self.directory()))
    if last_directory:
        driver.window.settings.setValue("folder", last_directory)
    dialogs.ask_save_path(driver.window, "Save", "net", {".hebb": "Document"})
    assert Path(directories[0].path()) == tmp_path


@pytest.mark.parametrize(("angle", "is_inverted"), [(120, False), (-120, True)])
def test_wheel_up_increases_a_weight_with_natural_scrolling_too(driver, angle, is_inverted):
    driver.open_document(create_network(3, "ones"))
    canvas = driver.show_view("canvas")
    position = canvas.scene.get_label_position(0, 1)
    event = QWheelEvent(
        *(position, position, QPoint(), QPoint(0, angle), Qt.MouseButton.NoButton),
        *(Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, is_inverted),
    )
    QApplication.sendEvent(canvas, event)
    driver.wait_for_update()
    assert driver.session.circuit.get_weight(0, 1) > 1


def test_help_names_command_and_option_on_macos(driver, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        driver.window.action_manager.trigger_action("help")
    browser = driver.window.findChildren(QTextBrowser)[-1]
    text = browser.toPlainText()
    browser.window().close()
    assert "Command+Arrows" in text and "Option+Arrows" in text and "Ctrl" not in text


def test_only_standard_actions_have_a_macos_menu_role(driver):
    actions = driver.window.action_manager.actions.values()
    texts = {action.text() for action in actions if action.menuRole() != action.MenuRole.NoRole}
    assert texts == {"About Hebbscope", "Quit", "Copy", "Paste", "Select all"}
