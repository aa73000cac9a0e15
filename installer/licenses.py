"""Collects the licences of Python and of every bundled library and font into one directory.

Each text comes from the library's own files, from Debian's package of it, or else from the SPDX
licence list. The build fails for a library that has none.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import Distribution, distributions
from pathlib import Path

from ziafont import Font

from installer.runtime import Runtime

_SPDX_REQUIREMENT = "spdx==2.5.1"  # holds the text of each licence in spdx/data
_SYSTEM_DOC_DIRECTORY = Path("/usr/share/doc")
_LICENSE_NAME = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_HOLDER_PLACEHOLDER = re.compile(r"<year> <copyright holders>|<<var;name=copyright;.*?>>")
_OTHER_PLACEHOLDER = re.compile(r"<<var;name=\w+;original=(.*?);match=.*?>>")
# The copyright holder and SPDX licences of each part whose own files lack these texts.
_OMITTED_LICENSES: dict[str, tuple[str, tuple[str, ...]]] = {
    **dict.fromkeys(("PySide6_Essentials", "shiboken6"), ("", ("LGPL-3.0", "GPL-3.0"))),
    "latex2mathml": ("Ronie Martinez", ("MIT", "LPPL-1.3c")),  # LPPL: its unimathsymbols.txt
    "libmpdec": ("Stefan Krah.", ("BSD-2-Clause",)),
    "python-calamine": (
        "the authors of the Rust crates in its SBOM",
        ("MIT", "Apache-2.0", "BSD-3-Clause", "Zlib"),
    ),
    "STIXTwoMath-Regular": ("", ("OFL-1.1",)),
}
# uv's Python links these statically, so they need not appear as files.
_INTERPRETER_LIBRARIES = ("libbz2", "libexpat", "libffi", "liblzma", "libuuid", "libz", "libzstd")
_INTRODUCTION = """\
Hebbscope's bundle holds Python and these libraries and fonts. Their licences are in the
directories here. A library's dist-info/sboms, in the runtime's site-packages, lists its parts.

Qt, PySide6 and Shiboken6 are used under the GNU LGPL 3. They are unmodified shared libraries in
the runtime's site-packages, and you may replace them. Their source, with the licences of the
third-party code in Qt, is at https://code.qt.io.

"""


def collect_licenses(runtime: Runtime, output_directory: Path) -> None:
    with tempfile.TemporaryDirectory() as temp_directory:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--target", temp_directory]
        subprocess.run([*command, _SPDX_REQUIREMENT], check=True)
        write_licenses(runtime, output_directory, Path(temp_directory, "spdx", "data"))


def write_licenses(runtime: Runtime, output_directory: Path, spdx_directory: Path) -> None:
    """Write a directory for each part of `runtime`. `spdx_directory` holds the standard texts."""
    sources = _find_license_files(runtime)
    for name, paths in sources.items():
        directory = output_directory / name
        directory.mkdir(parents=True)
        holder, license_ids = _OMITTED_LICENSES.get(name, ("", ()))
        if not (paths or license_ids):
            sys.exit(f"{name} has no licence text. Install its package, or add it to {__name__}.")
        for path in paths:
            _copy_license(path, directory)
        for file_name in (f"{license_id}.txt" for license_id in license_ids):
            text = _HOLDER_PLACEHOLDER.sub(holder, (spdx_directory / file_name).read_text("utf-8"))
            (directory / file_name).write_text(_OTHER_PLACEHOLDER.sub(r"\1", text), "utf-8")
    versions = {d.name: d.version for d in distributions(path=[str(runtime.site_packages)])}
    lines = (f"{name} {versions.get(name, '')}".strip() for name in sources)
    listing = "\n".join(sorted(lines, key=str.lower))
    (output_directory / "README.txt").write_text(f"{_INTRODUCTION}{listing}\n")


def _find_license_files(runtime: Runtime) -> dict[str, list[Path]]:
    """Return the files that hold each part's licence. A font's is in the font."""
    directories = (runtime.standard_library, runtime.directory)
    sources = {"Python": [path for parent in directories for path in parent.glob("LICENSE*")]}
    for distribution in distributions(path=[str(runtime.site_packages)]):
        if distribution.name != "hebbscope":
            sources[distribution.name] = _list_license_files(distribution)
    sources |= {path.stem: [path] for path in runtime.site_packages.glob("**/*.[ot]tf")}
    if sys.platform == "linux":
        libraries = [
            *runtime.directory.glob("lib/*.so*"),
            *runtime.site_packages.glob("PySide6/Qt/lib/*.so*"),
        ]
        names = {re.sub(r"(?<=^libicu).*|\..*", "", path.name) for path in libraries}
        for name in names.union(_INTERPRETER_LIBRARIES):
            if not name.startswith(("libQt", "libpython")):
                sources[name] = _find_system_license(name)
    sources.setdefault("libmpdec", [])  # It is part of every platform's Python.
    return sources


def _list_license_files(distribution: Distribution) -> list[Path]:
    paths = (Path(file.locate()) for file in distribution.files or ())
    return [
        path
        for path in paths
        if _LICENSE_NAME.search(f"{path.parent.name}/{path.name}") and path.is_file()
    ]


def _find_system_license(library_name: str) -> list[Path]:
    """Return the copyright file of the system's package of a C library, if it is installed."""
    prefix = {"libz": "zlib1g"}.get(library_name, library_name.replace("_", "-"))
    return sorted(_SYSTEM_DOC_DIRECTORY.glob(f"{prefix}*/copyright"))[:1]


def _copy_license(path: Path, directory: Path) -> None:
    if path.suffix in (".otf", ".ttf"):
        names = Font(path).info.names
        (directory / "LICENSE.txt").write_text(f"{names.copyright}\n\n{names.license}\n", "utf-8")
    else:
        prefix = f"{path.parent.name}-" * (directory / path.name).exists()
        shutil.copyfile(path, directory / f"{prefix}{path.name}")
