"""A Start menu shortcut, and the document type in the user's part of the registry."""

import os
import subprocess
from pathlib import Path
from typing import override

from PySide6.QtCore import QSettings

from core.files.hebb import SUFFIX
from gui import SUMMARY
from gui.app.desktop.entry import DOCUMENT_TYPE_NAME, DesktopEntry, encode_icon

PROGRAM_ID = "Hebbscope.Document"
# The values come from the environment, so that no path needs PowerShell's quoting.
_SHORTCUT_SCRIPT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_PATH); "
    "$link.TargetPath = $env:LINK_TARGET; $link.Arguments = $env:LINK_ARGUMENTS; "
    "$link.IconLocation = $env:LINK_ICON; $link.Description = $env:LINK_SUMMARY; $link.Save()"
)


class WindowsEntry(DesktopEntry):
    @override
    def install(self) -> None:
        interpreter, *arguments = self.command
        target = str(Path(interpreter).with_name("pythonw.exe"))  # opens no console
        shortcut_path, icon_path = _get_paths()
        icon_path.parent.mkdir(parents=True, exist_ok=True)
        icon_path.write_bytes(encode_icon("ICO"))
        variables = {
            "LINK_PATH": str(shortcut_path),
            "LINK_TARGET": target,
            "LINK_ARGUMENTS": subprocess.list2cmdline(arguments),
            "LINK_ICON": str(icon_path),
            "LINK_SUMMARY": SUMMARY,
        }
        subprocess.run(
            ["powershell", "-NoProfile", "-NonInteractive", "-Command", _SHORTCUT_SCRIPT],
            env=os.environ | variables,
            capture_output=True,
            check=True,
        )
        classes = open_registry_classes()
        for key, value in {
            SUFFIX: PROGRAM_ID,
            PROGRAM_ID: DOCUMENT_TYPE_NAME,
            f"{PROGRAM_ID}/DefaultIcon": str(icon_path),
            f"{PROGRAM_ID}/shell/open/command": (
                f'{subprocess.list2cmdline([target, *arguments])} "%1"'
            ),
        }.items():
            classes.setValue(f"{key}/Default", value)  # Qt's name for a key's unnamed value
        classes.sync()

    @override
    def remove(self) -> None:
        for path in _get_paths():
            path.unlink(missing_ok=True)
        classes = open_registry_classes()
        classes.remove(PROGRAM_ID)
        if classes.value(f"{SUFFIX}/Default") == PROGRAM_ID:
            classes.remove(SUFFIX)
        classes.sync()


def open_registry_classes() -> QSettings:
    return QSettings(r"HKEY_CURRENT_USER\Software\Classes", QSettings.Format.NativeFormat)


def _get_paths() -> tuple[Path, Path]:
    """Return the paths of the shortcut and of the icon."""
    directory = Path(os.environ["APPDATA"])
    return (
        directory / "Microsoft/Windows/Start Menu/Programs/Hebbscope.lnk",
        directory / "hebbscope/hebbscope.ico",
    )
