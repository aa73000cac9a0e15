"""A freedesktop.org menu entry, icon and MIME type in the user's data directory."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import override

from core.files.hebb import SUFFIX
from gui import SUMMARY
from gui.app.desktop.entry import DOCUMENT_TYPE_NAME, ICON_PATH, DesktopEntry

MIME_TYPE = "application/x-hebbscope"
_MIME_PACKAGE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>{DOCUMENT_TYPE_NAME}</comment>
    <icon name="hebbscope"/>
    <glob pattern="*{SUFFIX}"/>
  </mime-type>
</mime-info>
"""


class LinuxEntry(DesktopEntry):
    @override
    def install(self) -> None:
        for path, text in self._list_files().items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        _update_databases()

    @override
    def remove(self) -> None:
        for path in self._list_files():
            path.unlink(missing_ok=True)
        _update_databases()

    def _list_files(self) -> dict[Path, str]:
        keys = {
            "Type": "Application",
            "Name": "Hebbscope",
            "Comment": SUMMARY,
            "Exec": " ".join([*map(_quote_argument, self.command), "%F"]),
            "Icon": "hebbscope",
            "Categories": "Education;Science;",
            "MimeType": f"{MIME_TYPE};",
            "StartupWMClass": "hebbscope",
        }
        entry = "".join(["[Desktop Entry]\n", *(f"{key}={keys[key]}\n" for key in keys)])
        directory = _get_data_directory()
        return {
            directory / "applications/hebbscope.desktop": entry,
            directory / "icons/hicolor/scalable/apps/hebbscope.svg": ICON_PATH.read_text(),
            directory / "mime/packages/hebbscope.xml": _MIME_PACKAGE,
        }


def _get_data_directory() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def _quote_argument(argument: str) -> str:
    """Quote for `Exec`, whose value is unescaped twice: as a string, then as a command line."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'


def _update_databases() -> None:
    """Rebuild the caches that file managers read. A desktop without these tools has none."""
    for tool, name in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool):
            subprocess.run([tool, _get_data_directory() / name], capture_output=True, check=False)
