"""Checks, before Qt can abort the process, that a window can be opened. It imports no Qt."""

import ctypes
import importlib.util
import os
import socket
import sys
from pathlib import Path

from core.errors import InputError

_INSTALL_HINT = (
    "On Debian or Ubuntu: sudo apt install libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 "
    "libxcb-render-util0 libxcb-shape0"
)


def check_qt() -> None:
    """Raise `InputError` if the display or a Qt library is missing. Only Linux needs this."""
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "").partition(":")[0]
    if not platform and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError(
            "There is no display (DISPLAY and WAYLAND_DISPLAY are not set). Start Hebbscope from "
            "a desktop or through ssh -X, or use --export, which needs none."
        )
    _load_library("lib/libQt6Gui.so.6")
    wayland_display = os.environ.get("WAYLAND_DISPLAY")
    if platform == "wayland" or (not platform and wayland_display):
        if _can_connect_wayland(wayland_display or "wayland-0"):
            return
        if platform or not os.environ.get("DISPLAY"):
            raise InputError(
                f"Cannot connect to the Wayland display “{wayland_display or 'wayland-0'}”. "
                "Set WAYLAND_DISPLAY or DISPLAY to a running server."
            )
        os.environ["QT_QPA_PLATFORM"] = platform = "xcb"
    if platform in ("xcb", ""):
        _load_library("plugins/platforms/libqxcb.so")
        _connect_display()


def _can_connect_wayland(display_name: str) -> bool:
    """`display_name` is a socket's absolute path, or its name in XDG_RUNTIME_DIR."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), display_name)))
        except OSError:
            return False
    return True


def _load_library(library: str) -> None:
    spec = importlib.util.find_spec("PySide6")
    path = Path(spec.origin or "").parent / "Qt" / library if spec else None
    try:
        if path and path.exists():  # A system PySide6 keeps it elsewhere, with its dependencies.
            ctypes.CDLL(str(path))
    except OSError as error:
        missing_library = str(error).partition(":")[0]
        raise InputError(
            f"Qt needs the system library {missing_library}. {_INSTALL_HINT}"
        ) from error


def _connect_display() -> None:
    """Connect to the X server and stay connected: it may reset when its last client exits."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        display = os.environ.get("DISPLAY", "")
        raise InputError(f"Cannot connect to display “{display}”. Set DISPLAY to a running server.")
