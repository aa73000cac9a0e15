"""Removes what Hebbscope never loads from a runtime. The smoke test imports all that it needs."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from installer.runtime import INTERPRETER_PATH, Runtime

_RUNTIME_PATTERNS = (
    *(
        "include",
        "share",
        "ssl",
        "etc",
        "libs",
        "tcl",
        "Scripts",
        "*-conda-*",
        "**/*.a",
        "**/*.pdb",
    ),
    *(f"lib/{name}" for name in ("cmake", "pkgconfig", "terminfo", "*tcl*", "*tk*", "tdbc*")),
    *("lib/thread*", "lib/sqlite*", "DLLs/tcl*", "DLLs/tk*", "DLLs/sqlite*"),
)
_STANDARD_LIBRARY_PATTERNS = (
    *("test", "idlelib", "ensurepip", "tkinter", "turtledemo", "pydoc_data", "venv", "config-*"),
    *("curses", "sqlite3", "dbm", "wsgiref", "xmlrpc"),
)
_EXTENSION_PATTERNS = (
    *("*test*", "xx*", "_tkinter*", "_curses*", "readline*", "_sqlite3*", "_ssl*", "_hashlib*"),
    *("_dbm*", "_gdbm*"),
)
_PACKAGE_PATTERNS = (
    *("**/tests", "**/*.pyi", "**/*.pxd", "**/*.h", "**/direct_url.json", "numpy/_pyinstaller"),
    *("pyqtgraph/examples", "PySide6/opengl32sw.dll", "PySide6/*.exe"),
    *(
        f"PySide6/**/{name}"
        for name in (
            "qml",
            "metatypes",
            "translations",
            "libexec",
            "typesystems",
            "glue",
            "include",
        )
    ),
    *(f"PySide6/{name}" for name in ("doc", "lib", "scripts", "*qml*", "*.app")),
    *(f"PySide6/{name}" for name in ("assistant", "designer", "linguist", "lrelease", "lupdate")),
    *(
        f"scipy/{name}"
        for name in (
            *("cluster", "datasets", "differentiate", "fft", "fftpack", "integrate", "interpolate"),
            *("ndimage", "odr", "optimize", "signal", "spatial", "stats"),
        )
    ),
)
_QT_MODULES = frozenset(
    {"Core", "Gui", "Widgets", "Svg", "DBus", "XcbQpa", "WaylandClient", "WlShellIntegration"}
    | {"OpenGL", "OpenGLWidgets", "Test"}  # imported by pyqtgraph
)
_QT_MODULE_NAME = re.compile(r"(?:lib)?Qt6?([A-Z]\w+)")
_QT_PLUGIN_TYPES = frozenset(
    {"platforms", "platformthemes", "platforminputcontexts", "imageformats", "iconengines"}
    | {"styles", "wayland-decoration-client", "wayland-shell-integration"}
)


def trim_runtime(runtime: Runtime) -> None:
    _remove_matches(runtime.directory, _RUNTIME_PATTERNS)
    _remove_matches(runtime.standard_library, _STANDARD_LIBRARY_PATTERNS)
    for directory in (runtime.standard_library / "lib-dynload", runtime.directory / "DLLs"):
        _remove_matches(directory, _EXTENSION_PATTERNS)
    _remove_matches(runtime.site_packages, _PACKAGE_PATTERNS)
    _remove_paths(iterate_unused_qt_paths(runtime.site_packages / "PySide6"))
    kept_programs = {INTERPRETER_PATH.name, runtime.interpreter.resolve().name}
    _remove_paths(
        path for path in runtime.directory.glob("bin/*") if path.name not in kept_programs
    )
    if sys.platform == "linux":
        _trim_elf_files(runtime)


def iterate_unused_qt_paths(pyside_directory: Path) -> Iterator[Path]:
    """Yield the libraries, frameworks, bindings and plugins of the Qt modules that are not used."""
    for path in (*pyside_directory.glob("*"), *pyside_directory.glob("Qt/lib/*")):
        if (match := _QT_MODULE_NAME.match(path.name)) and match[1] not in _QT_MODULES:
            yield path
    for path in pyside_directory.glob("**/plugins/*"):
        if path.name not in _QT_PLUGIN_TYPES:
            yield path


def _trim_elf_files(runtime: Runtime) -> None:
    """Strip the interpreter's debug symbols, and remove the libraries that it does not link to."""
    binaries = [runtime.interpreter.resolve(), *runtime.standard_library.glob("lib-dynload/*.so")]
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=True).stdout
    linked_paths = {Path(name).resolve() for name in re.findall(r"=> (/.+) \(0x", listing)}
    libraries = list(runtime.directory.glob("lib/*.so*"))
    _remove_paths([path for path in libraries if path.resolve() not in linked_paths])
    subprocess.run(["strip", "--strip-debug", *binaries], check=True)


def _remove_matches(directory: Path, patterns: Iterable[str]) -> None:
    _remove_paths(
        path for pattern in patterns for path in directory.glob(pattern, case_sensitive=True)
    )


def _remove_paths(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir(follow_symlinks=False):
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
