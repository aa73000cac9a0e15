"""The files that start a bundle from wherever it was unpacked."""

import shlex
import sys
from pathlib import Path

from gui.app.desktop import macos
from gui.app.desktop.entry import PYTHON_ARGUMENTS
from installer.runtime import INTERPRETER_PATH

_IS_MACOS = sys.platform == "darwin"
RUNTIME_PATH = Path(macos.APPLICATION_NAME, macos.RUNTIME_PATH) if _IS_MACOS else Path("runtime")
# Runs in a terminal, and returns the exit status.
COMMAND_NAME = "hebbscope-console.cmd" if sys.platform == "win32" else "hebbscope"
_ARGUMENTS = shlex.join(PYTHON_ARGUMENTS)


def write_launchers(bundle_directory: Path) -> None:
    command_path = bundle_directory / COMMAND_NAME
    if sys.platform == "win32":
        command_path.write_text(f'@"%~dp0runtime\\python.exe" {_ARGUMENTS} %*\n')
        (bundle_directory / "Hebbscope.cmd").write_text(
            f'@start "" "%~dp0runtime\\pythonw.exe" {_ARGUMENTS} %*\n'
        )
        return
    # The script may be reached through a symbolic link, with no PATH set.
    command_path.write_text(
        '#!/bin/sh\nscript=$(PATH=/usr/bin:/bin:$PATH readlink -f "$0")\n'
        "unset PYTHONHOME QT_PLUGIN_PATH\n"
        f'exec "${{script%/*}}/{RUNTIME_PATH / INTERPRETER_PATH}" {_ARGUMENTS} "$@"\n'
    )
    command_path.chmod(0o755)
    if _IS_MACOS:
        interpreter = f'"${{0%/*}}/../../{macos.RUNTIME_PATH / INTERPRETER_PATH}"'
        macos.write_application(
            bundle_directory / macos.APPLICATION_NAME, f"{interpreter} {_ARGUMENTS}"
        )
