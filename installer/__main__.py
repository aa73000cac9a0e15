"""Builds the bundle for the running platform into dist/, and smoke-tests it."""

import shutil
import sys
import sysconfig
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from gui import __version__
from installer.launchers import RUNTIME_PATH, write_launchers
from installer.licenses import collect_licenses
from installer.runtime import PROJECT_DIRECTORY, Runtime
from installer.smoke_test import check_archive
from installer.trimming import trim_runtime

_ARCHIVE_FORMAT = "zip" if sys.platform == "win32" else "gztar"


def build_archive(output_directory: Path) -> Path:
    name = f"Hebbscope-{__version__}-{sysconfig.get_platform()}"
    with tempfile.TemporaryDirectory() as temp_directory:
        bundle_directory = Path(temp_directory, "Hebbscope")
        runtime = Runtime(bundle_directory / RUNTIME_PATH)
        runtime.copy_interpreter()
        runtime.install_project()
        trim_runtime(runtime)
        runtime.copy_xcb_libraries()
        collect_licenses(runtime, bundle_directory / "licenses")
        runtime.compile_modules()
        write_launchers(bundle_directory)
        return Path(
            shutil.make_archive(
                str(output_directory / name), _ARCHIVE_FORMAT, temp_directory, "Hebbscope"
            )
        )


def main() -> None:
    parser = ArgumentParser(prog="python -m installer", description=__doc__)
    parser.add_argument("--output-directory", type=Path, default=PROJECT_DIRECTORY / "dist")
    options = parser.parse_args()
    archive = build_archive(options.output_directory.resolve())
    check_archive(archive)
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
