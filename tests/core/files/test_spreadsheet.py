import csv

import numpy as np
import pytest

from core import InputError
from core.files.spreadsheet import create_csv_job, write_csv
from core.tables import unescape_formula


def read_cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_numbers_preserve_sign_and_precision(tmp_path):
    write_csv(tmp_path / "a.csv", ["n", "w"], [[np.int8(-1), np.float64(-1 / 3)], [2, 0.1]])
    assert read_cells(tmp_path / "a.csv") == [["n", "w"], ["-1", repr(-1 / 3)], ["2", "0.1"]]


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-x", "@SUM(A1)", "\t=1", " =1", "'=1"])
def test_formulas_stay_text_and_round_trip(tmp_path, name):
    write_csv(tmp_path / "a.csv", [name], [[name]])
    assert read_cells(tmp_path / "a.csv") == [["'" + name]] * 2
    assert unescape_formula("'" + name) == name


@pytest.mark.parametrize("name", ['a,"b"', "two\nlines", "Zoë", "'tis"])
def test_other_text_is_unchanged(tmp_path, name):
    write_csv(tmp_path / "a.csv", [], [[name, 1]])
    assert read_cells(tmp_path / "a.csv") == [[name, "1"]]
    assert unescape_formula(name) == name


def test_cancelled_write_preserves_existing_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    job = create_csv_job(path, [], np.ones((100, 1000)), 100)
    assert 0 < next(job) < 1
    job.close()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_missing_directory_raises_input_error(tmp_path):
    with pytest.raises(InputError, match=r"Cannot write a\.csv"):
        write_csv(tmp_path / "missing" / "a.csv", ["n"], [])


@pytest.mark.parametrize(
    ("name", "expected"), [("Zoe", b"Zoe,1\r\n"), ("Zoë", b"\xef\xbb\xbfZo\xc3\xab,1\r\n")]
)
def test_only_non_ascii_files_have_a_byte_order_mark(tmp_path, name, expected):
    write_csv(tmp_path / "a.csv", [], [[name, 1]])
    assert (tmp_path / "a.csv").read_bytes() == expected
