import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from core import InputError, Network
from core.files.networks import create_network_document
from gui import show_network
from gui.app.startup import open_window

PROJECT_ROOT = Path(__file__).parents[3]
SCRIPT = """
import subprocess, sys
from core import Network
from gui import show_network

class RecordingPopen(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        print(self.pid)

subprocess.Popen = RecordingPopen
show_network(Network.from_patterns(["+-+-"]), "++--")
print("PySide6" in sys.modules)
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's display check")


def test_window_process_outlives_script(tmp_path):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_DATA_HOME": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], cwd=PROJECT_ROOT, env=environment, text=True, timeout=60
    )
    process_id, has_loaded_qt = output.split()
    try:
        assert os.getsid(int(process_id)) == int(process_id)
        assert has_loaded_qt == "False"
    finally:
        os.kill(int(process_id), signal.SIGKILL)


def test_window_opens_on_document_of_script(qapp, tmp_path):
    document = create_network_document(Network.from_patterns(["+-+-"], ties="up"), "++--")
    window = open_window(tmp_path, [], None, document=document)
    assert window.session.document.state.tolist() == [1, 1, -1, -1]
    assert window.session.document.network.ties == "up"
    window.close()


def test_missing_display_is_raised_in_script(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="There is no display"):
        show_network(Network.from_patterns(["+-"]))
