"""The part of the smoke test that the bundle's own interpreter runs, as a script."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

import core
import gui
from gui.app.command_line import main
from gui.app.launch import get_application
from gui.shell.window.main_window import MainWindow

_KEY_INTERVAL_MILLISECONDS = 700


def check_imports() -> None:
    """Resolve every import, including the lazy ones, from files inside the bundle."""
    for package in (core, gui):
        for module_info in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(module_info.name)
            for name in list(vars(module)):
                getattr(module, name)
    prefix = Path(sys.executable).resolve().parent.parent
    for name, module in sys.modules.copy().items():
        file_name = getattr(getattr(module, "__spec__", None), "origin", None)
        if file_name and Path(file_name).is_file():  # Qt also creates modules in memory.
            assert Path(file_name).resolve().is_relative_to(prefix), f"{name} is {file_name}"


def check_lesson() -> None:
    """Open a lesson in the window, and press the clicker's key until its last step."""
    application = get_application()

    def press_next_key() -> None:
        (window,) = (w for w in application.topLevelWidgets() if isinstance(w, MainWindow))
        player = window.session.player
        if player is None or any("went wrong" in text for text in window.notifications.texts):
            application.exit(1)
        elif player.is_last_step:
            application.exit(0)
        else:
            window.activateWindow()
            QTest.keyClick(window, Qt.Key.Key_PageDown)

    timer = QTimer(application, interval=_KEY_INTERVAL_MILLISECONDS)
    timer.timeout.connect(press_next_key)
    timer.start()
    assert main(["--lesson", "three-neurons"]) == 0, "the lesson did not reach its last step"
    timer.stop()


def check_workers() -> None:
    """Run an experiment. Only a worker process's results are unpickled."""
    class_names = []

    def record_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "pickle.find_class":
            class_names.append(arguments)

    sys.addaudithook(record_event)
    assert main(["--experiment", "capacity", "--export", "capacity.csv"]) == 0
    assert class_names or os.process_cpu_count() == 1, "no worker process returned a result"


if __name__ == "__main__":
    check_lesson()
    check_workers()
    check_imports()
