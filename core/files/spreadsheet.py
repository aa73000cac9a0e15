"""Writing CSV files that spreadsheets and scripts both read as meant."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

import msgspec

from core.arrays import Floats
from core.files.disk import replace_file
from core.jobs import Job, run_job
from core.tables import Table, to_spreadsheet_cell

_CELLS_PER_SLICE = 4_000

Rows = Iterable[Iterable[object]]


def write_csv(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write `header`, unless it is empty, and `rows`. Pass numbers as numbers, not as text."""
    run_job(create_csv_job(path, header, rows, 1))


def create_csv_job(path: Path, header: Sequence[str], rows: Rows, count: int) -> Job[None]:
    """`write_csv` as a job over `count` rows. Closing it early leaves `path` unchanged."""
    with replace_file(path) as draft:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield from _write_rows(file, chain([header] if header else [], rows), count)
        content = draft.read_bytes()
        if not content.isascii():  # without a byte order mark, Excel assumes a legacy code page
            draft.write_bytes(codecs.BOM_UTF8 + content)


def write_table(path: Path, table: Table) -> Job[None]:
    return create_csv_job(path, table.header, table.rows, len(table.rows))


def create_matrix_csv_job(path: Path, matrix: Floats) -> Job[None]:
    """Write the finite numbers of `matrix` without a header. They read back exactly."""
    with replace_file(path) as draft, draft.open("wb") as file:
        for row_count, row in enumerate(matrix, 1):
            # msgspec formats floats about ten times faster than `repr`.
            file.write(msgspec.json.encode(row.tolist())[1:-1] + b"\r\n")
            yield row_count / len(matrix)


def _write_rows(file: TextIO, rows: Rows, count: int) -> Job[None]:
    writer = csv.writer(file)
    cell_count = 0
    for row_count, row in enumerate(rows, 1):
        cells = [to_spreadsheet_cell(cell) for cell in row]
        writer.writerow(cells)
        cell_count += len(cells)
        if cell_count >= _CELLS_PER_SLICE:
            cell_count = 0
            yield min(1.0, row_count / max(1, count))
