"""What the application imports before its first picture, and after it."""

import os
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import builtins, sys, threading, time
from PySide6.QtWidgets import QApplication
from gui.app.command_line import main

def process_events(*_):
    print("hook", builtins.__import__ is not builtins.__orig_import__)
    print("preloaded", "gui.teaching.presenting.presenter" in sys.modules)
    (window,) = (each for each in QApplication.topLevelWidgets() if each.isVisible())
    panel = window.panel_area.panels["top"]
    while not (panel.views and "gui.teaching.presenting.presenter" in sys.modules):
        QApplication.processEvents()
        time.sleep(0.001)
    return 0

class ImportRecorder:
    def find_spec(name, *_):
        if name == "pyqtgraph":
            print("GUI thread", threading.current_thread() is threading.main_thread())

sys.meta_path.insert(0, ImportRecorder)
QApplication.exec = process_events
main([])
"""


def test_slow_imports_follow_the_first_picture(tmp_path):
    directories = dict.fromkeys(("HOME", "XDG_DATA_HOME"), str(tmp_path))
    environment = os.environ | directories | {"QT_QPA_PLATFORM": "offscreen"}
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[3], env=environment, text=True
    )
    assert output.splitlines() == ["hook False", "preloaded False", "GUI thread False"]
