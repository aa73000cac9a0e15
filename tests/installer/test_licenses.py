import shutil
import sys
from pathlib import Path

import pytest
import ziamath

from installer.licenses import write_licenses
from installer.runtime import Runtime


def add_distribution(runtime, name, *file_names):
    directory = runtime.site_packages / f"{name}-1.0.dist-info"
    directory.mkdir(parents=True)
    (directory / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
    (directory / "RECORD").write_text("".join(f"{directory.name}/{n},,\n" for n in file_names))
    for file_name in file_names:
        (directory / file_name).write_text(f"The terms of {name}")


@pytest.fixture
def runtime(tmp_path, monkeypatch):
    runtime = Runtime(tmp_path / "runtime")
    add_distribution(runtime, "complete", "LICENSE")
    (runtime.standard_library / "LICENSE.txt").touch()
    for license_id in ("MIT", "LPPL-1.3c", "BSD-2-Clause", "OFL-1.1"):
        (tmp_path / f"{license_id}.txt").write_text(f"{license_id} <year> <copyright holders>")
    monkeypatch.setattr(sys, "platform", "darwin")  # It reads no system packages.
    return runtime


def test_omitted_license_texts_are_supplied(runtime, tmp_path):
    add_distribution(runtime, "latex2mathml")
    font_path = Path(ziamath.__file__).parent / "fonts/STIXTwoMath-Regular.ttf"
    shutil.copy(font_path, runtime.site_packages)
    write_licenses(runtime, output := tmp_path / "licenses", tmp_path)
    assert (output / "complete/LICENSE").read_text() == "The terms of complete"
    assert (output / "latex2mathml/MIT.txt").read_text() == "MIT Ronie Martinez"
    assert "Stefan Krah" in (output / "libmpdec/BSD-2-Clause.txt").read_text()
    assert "STIX Fonts Project" in (output / font_path.stem / "LICENSE.txt").read_text()
    assert (output / font_path.stem / "OFL-1.1.txt").exists()


def test_build_fails_when_a_library_has_no_license_text(runtime, tmp_path):
    add_distribution(runtime, "incomplete")
    with pytest.raises(SystemExit, match="incomplete has no licence text"):
        write_licenses(runtime, tmp_path / "licenses", tmp_path)
