"""Installs or removes the menu entry of the running platform."""

import subprocess
import sys

from core.errors import InputError
from gui.app.desktop.entry import DesktopEntry
from gui.app.desktop.linux import LinuxEntry
from gui.app.desktop.macos import MacEntry
from gui.app.desktop.windows import WindowsEntry

_ENTRY_TYPES: dict[str, type[DesktopEntry]] = {"win32": WindowsEntry, "darwin": MacEntry}


def set_menu_entry(is_installed: bool) -> str:
    """Install or remove the entry, and return a sentence that reports it."""
    entry = _ENTRY_TYPES.get(sys.platform, LinuxEntry)()
    try:
        entry.install() if is_installed else entry.remove()
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(f"Cannot change the applications menu: {error}") from error
    if is_installed:
        return "Hebbscope is in the applications menu, and opens .hebb files."
    return "Hebbscope's menu entry and its association with .hebb files are removed."
