"""A copy of the running interpreter, with Hebbscope and its dependencies installed.

The interpreter must be relocatable, as those of uv and conda-forge are. The smoke test fails if
the copy loads any module from outside itself.
"""

import ctypes.util
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

PROJECT_DIRECTORY = Path(__file__).parent.parent
INTERPRETER_PATH = Path("python.exe" if sys.platform == "win32" else "bin/python3")
# Qt needs these on X11, and many desktops lack them.
XCB_LIBRARIES = (
    "libxcb-cursor.so.0",
    "libxcb-icccm.so.4",
    "libxcb-image.so.0",
    "libxcb-keysyms.so.1",
    "libxcb-render-util.so.0",
    "libxcb-shape.so.0",
    "libxcb-util.so.1",
)


class Runtime:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.interpreter = directory / INTERPRETER_PATH
        base = dict.fromkeys(("base", "platbase", "installed_base"), str(directory))
        self.standard_library = Path(sysconfig.get_path("stdlib", vars=base))
        self.site_packages = self.standard_library / "site-packages"

    def copy_interpreter(self) -> None:
        if Path(sys.base_prefix).is_relative_to("/usr"):
            sys.exit(f"The Python in {sys.base_prefix} is not relocatable. Use one from uv.")
        ignore = shutil.ignore_patterns("site-packages", "__pycache__", "EXTERNALLY-MANAGED")
        shutil.copytree(sys.base_prefix, self.directory, symlinks=True, ignore=ignore)

    def install_project(self) -> None:
        command = [sys.executable, "-m", "pip", "--python", str(self.interpreter), "install"]
        options = ["--quiet", "--no-compile", "--no-warn-script-location", "--ignore-installed"]
        subprocess.run([*command, *options, PROJECT_DIRECTORY], check=True)

    def copy_xcb_libraries(self) -> None:
        """On Linux, put them in Qt's own library directory, which Qt searches first."""
        if sys.platform == "linux":
            for name in XCB_LIBRARIES:
                shutil.copy(
                    _find_system_library(name), self.site_packages / "PySide6/Qt/lib" / name
                )

    def compile_modules(self) -> None:
        """Compile by hash, since unpacking may change timestamps, and strip the build's path."""
        options = ["-q", "-f", "--invalidation-mode", "unchecked-hash", "-s", str(self.directory)]
        command = [str(self.interpreter), "-I", "-m", "compileall", *options]
        subprocess.run([*command, self.standard_library], check=True)


def _find_system_library(name: str) -> Path:
    ctypes.CDLL(name)
    return next(path for path in map(Path, ctypes.util.dllist()) if path.name == name)
