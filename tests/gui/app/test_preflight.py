import ctypes
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from core import InputError
from gui.app import preflight
from gui.app.preflight import check_qt

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")


def test_launch_suggests_export_when_there_is_no_display(tmp_path):
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {
        name: value for name, value in os.environ.items() if name not in display_variables
    }
    command = [sys.executable, Path(__file__).parents[3] / "main.py"]
    result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no display" in result.stderr and "--export" in result.stderr


def test_error_names_install_command_when_library_is_missing(monkeypatch):
    def load_library(path):
        if "qxcb" in path:
            raise OSError("libxcb-icccm.so.4: cannot open shared object file: No such file")

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(ctypes, "CDLL", load_library)
    with pytest.raises(InputError, match=r"libxcb-icccm\.so\.4.*apt install .*libxcb-icccm4"):
        check_qt()


def test_launch_imports_no_slow_library():
    script = "import sys, gui.app.launch; print(*sys.modules)"
    root = Path(__file__).parents[3]
    module_names = subprocess.check_output(
        [sys.executable, "-c", script], cwd=root, text=True
    ).split()
    assert not {"pyqtgraph", "scipy", "PIL", "ziamath"} & set(module_names)


def test_wayland_display_must_accept_connections(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A socket's path is limited to 108 bytes.
    monkeypatch.setenv("XDG_RUNTIME_DIR", ".")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
    monkeypatch.setenv("QT_QPA_PLATFORM", "")
    monkeypatch.delenv("DISPLAY", raising=False)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("wayland-test")
        server.listen()
        check_qt()
    with pytest.raises(InputError, match="Wayland display “wayland-test”"):
        check_qt()


def test_dead_wayland_display_falls_back_to_x11_unless_wayland_is_required(tmp_path, monkeypatch):
    connected_displays = []
    monkeypatch.setattr(preflight, "_load_library", lambda library: None)
    monkeypatch.setattr(
        preflight, "_connect_display", lambda: connected_displays.append(os.environ["DISPLAY"])
    )
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "missing"))
    monkeypatch.setenv("DISPLAY", "x11-test")
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    with pytest.raises(InputError, match="Cannot connect to the Wayland display"):
        check_qt()
    monkeypatch.delenv("QT_QPA_PLATFORM")
    check_qt()
    assert (os.environ["QT_QPA_PLATFORM"], connected_displays) == ("xcb", ["x11-test"])
