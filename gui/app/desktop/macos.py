"""An application bundle in ~/Applications, whose property list declares the document type."""

import plistlib
import shlex
import shutil
from pathlib import Path
from typing import override

from core.errors import InputError
from core.files.hebb import SUFFIX
from gui import __version__
from gui.app.desktop.entry import DOCUMENT_TYPE_NAME, DesktopEntry, encode_icon

APPLICATION_NAME = "Hebbscope.app"
RUNTIME_PATH = Path("Contents/Resources/runtime")  # of the interpreter, in a self-contained bundle


class MacEntry(DesktopEntry):
    @override
    def install(self) -> None:
        write_application(_get_entry_directory(), shlex.join(self.command))

    @override
    def remove(self) -> None:
        if (directory := _get_entry_directory()).exists():
            shutil.rmtree(directory)


def _get_entry_directory() -> Path:
    directory = Path.home() / "Applications" / APPLICATION_NAME
    if (directory / RUNTIME_PATH).exists():
        raise InputError(f"{directory} is the application itself, and needs no menu entry.")
    return directory


def write_application(directory: Path, shell_command: str) -> None:
    """Make `directory` an application bundle that runs `shell_command`."""
    contents = directory / "Contents"
    properties = {
        "CFBundleName": "Hebbscope",
        "CFBundleIdentifier": "org.hebbscope.Hebbscope",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        "CFBundleExecutable": "hebbscope",
        "CFBundleIconFile": "hebbscope.icns",
        "NSHighResolutionCapable": True,
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": DOCUMENT_TYPE_NAME,
                "CFBundleTypeExtensions": [SUFFIX.removeprefix(".")],
                "CFBundleTypeIconFile": "hebbscope.icns",
                "CFBundleTypeRole": "Editor",
            }
        ],
    }
    for name, data in {
        "Info.plist": plistlib.dumps(properties),
        "Resources/hebbscope.icns": encode_icon("ICNS"),
        "MacOS/hebbscope": f'#!/bin/sh\nexec {shell_command} "$@"\n'.encode(),
    }.items():
        (contents / name).parent.mkdir(parents=True, exist_ok=True)
        (contents / name).write_bytes(data)
    (contents / "MacOS/hebbscope").chmod(0o755)
