"""Runs an unpacked bundle from another directory, with an empty environment and no PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from installer.launchers import COMMAND_NAME, RUNTIME_PATH
from installer.runtime import INTERPRETER_PATH

_TIMEOUT_SECONDS = 600
_KEPT_VARIABLES = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "COMSPEC")
# Each export, and the bytes that its file starts with.
_EXPORTS = {
    "--lesson three-neurons --run --export figure.png": b"\x89PNG",
    "--lesson recall --step 2 --run --view landscape --export figure.svg": b"<?xml",
    "--exercise hopfield --export sheet.pdf": b"%PDF",
}


def check_archive(archive: Path) -> None:
    with tempfile.TemporaryDirectory() as temp_directory:
        root = Path(temp_directory, "unpacked élsewhere")
        shutil.unpack_archive(archive, root)
        home = Path(temp_directory, "home")
        home.mkdir()
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "TEMP"), str(home))
        environment["PATH"] = ""
        if sys.platform == "linux" and "DISPLAY" not in environment:
            print("No DISPLAY: the window is tested offscreen.")
            environment["QT_QPA_PLATFORM"] = "offscreen"

        def run_program(*command: Path | str) -> None:
            subprocess.run(command, cwd=home, env=environment, check=True, timeout=_TIMEOUT_SECONDS)

        for arguments, signature in _EXPORTS.items():
            run_program(root / "Hebbscope" / COMMAND_NAME, *arguments.split())
            data = (home / arguments.split()[-1]).read_bytes()
            if len(data) < 100 or not data.startswith(signature):
                sys.exit(f"hebbscope {arguments} wrote {len(data)} bytes: {data[:20]!r}")
        interpreter = root / "Hebbscope" / RUNTIME_PATH / INTERPRETER_PATH
        run_program(interpreter, "-I", Path(__file__).with_name("bundle_checks.py"))


if __name__ == "__main__":
    check_archive(Path(sys.argv[1]))
