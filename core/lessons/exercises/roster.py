"""Reads students' names from a list, a CSV file or a workbook."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.files.disk import read_file_bytes
from core.files.patterns.arrays import is_workbook, read_workbook
from core.files.patterns.rows import split_cells
from core.files.patterns.text import decode_text
from core.lessons.exercises.class_settings import MAX_SHEETS
from core.limits import SizeLimit
from core.tables import unescape_formula

MAX_ROSTER_BYTES = SizeLimit(4 * 2**20, "bytes (4 MB) in a roster")
MAX_NAME_LENGTH = SizeLimit(120, "characters in a name")

# Each is matched against a heading in lower case, without spaces and punctuation.
_HEADINGS = {
    "given": (
        r"(?:student)?(?:first|given|(?:first|given|fore|f)names?)"
        r"|vornamen?|prénoms?|voornaam|имя|名"
    ),
    "family": (
        r"(?:student)?(?:last|(?:last|family|sur|l)names?)|nachname|familienname|nomdefamille"
        r"|apellidos?|cognome|sobrenome|achternaam|фамилия|姓"
    ),
    "name": (
        r"(?:students?|participant)?(?:full|display)?names?(?:lastfirst)?|students?|participants?"
        r"|nom|nombres?|nome|naam|фио|姓名|氏名|名前|이름|الاسم"
    ),
    "id": r"(?:student|sis|sisuser|user)?(?:id|no|number)+|matrikel\w*|e?mail(?:address)?",
}
_NON_STUDENT = re.compile(
    r"#\s.*|```.*|[-=_*]+|sep=.?"
    r"|points possible|student, test|(?:grand |sub)?totals?\b.*",
    re.IGNORECASE,
)
_ID_HEADING = re.compile(r"\b(?:id|n[or]|num)|mail|add?ress|matri", re.IGNORECASE)
_NAME_LIKE = re.compile(r"[^\d@:]*[^\W\d_][^\d@:]*")


class _RosterRow(NamedTuple):
    line_number: int
    cells: list[str]

    def get_cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_roster(path: Path) -> list[str]:
    """Return the names in the order of the file. A repeated name gets its ID, or a number."""
    with read_file_bytes(path) as data:
        MAX_ROSTER_BYTES.check_amount(len(data))
        if data.startswith(b"PK\3\4") and is_workbook(data):
            return _extract_names(_select_worksheet(read_workbook(data)))
        try:
            text = decode_text(data)
        except InputError:
            raise InputError("it is not UTF-8 text. Save it as “CSV UTF-8” or .xlsx.") from None
        return _extract_names(_split_rows(text, _detect_separator(text)))


def _select_worksheet(worksheets: dict[str, str]) -> list[_RosterRow]:
    tables = {name: _split_rows(text, "\t") for name, text in worksheets.items()}
    tables = {name: rows for name, rows in tables.items() if _find_header(rows)} or tables
    if len(tables) > 1:
        raise InputError(
            f"it has several sheets that may hold the names: {', '.join(tables)}. "
            "Save the right one as “CSV UTF-8”."
        )
    return next(iter(tables.values()), [])


def _detect_separator(text: str) -> str:
    """The separator that occurs on the most lines. A comma loses a tie: names contain commas."""
    lines = re.sub(r'"[^"]*"', "", text).split("\n")
    counts = {separator: sum(separator in line for line in lines) for separator in "\t;|,"}
    return max(counts, key=counts.__getitem__)


def _split_rows(text: str, separator: str) -> list[_RosterRow]:
    rows, remaining_lines = [], enumerate(text.split("\n"))
    for index, line in remaining_lines:
        cells = [_clean_cell(cell) for cell in split_cells(line, separator, index, remaining_lines)]
        if any(cells):
            rows.append(_RosterRow(index + 1, cells))
    return rows


def _clean_cell(cell: str) -> str:
    printable = re.sub(r"[\0-\x08\x0e-\x1f\x7f\u200b\ufeff]", "", cell)
    return unescape_formula(" ".join(unicodedata.normalize("NFC", printable).split()))


def _classify_headings(row: _RosterRow) -> dict[str, int]:
    """The index of the first column of each kind in `_HEADINGS`."""
    columns: dict[str, int] = {}
    for column, cell in enumerate(row.cells):
        heading = re.sub(r"[\W_]", "", cell.casefold())
        for kind, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, heading):
                columns.setdefault(kind, column)
    return columns


def _is_header(row: _RosterRow, rows: list[_RosterRow]) -> bool:
    """A word such as “Student” that also fills its column in other rows is a role."""
    return any(
        all(
            other.get_cell(column) != row.cells[column] or other.cells == row.cells
            for other in rows
        )
        for kind, column in _classify_headings(row).items()
        if kind != "id"
    )


def _find_header(rows: list[_RosterRow]) -> _RosterRow | None:
    """The widest of the first rows that name a column of names; a title may be “Students” too."""
    candidates = [row for row in rows[:12] if _is_header(row, rows)]
    return max(candidates, key=lambda row: len(_classify_headings(row)), default=None)


def _extract_names(rows: list[_RosterRow]) -> list[str]:
    header = _find_header(rows)
    columns = _classify_headings(header) if header else {}
    if header:
        rows = [row for row in rows[rows.index(header) :] if row.cells != header.cells]
        if rows and len(rows[0].cells) == 1 and _is_header(rows[0], rows):
            rows = rows[1:]  # `header` was a title
    rows = [row for row in rows if not _NON_STUDENT.fullmatch(next(filter(None, row.cells)))]
    if not header:
        rows = _drop_preamble(rows)
    if not rows:
        raise InputError("it has no names.")
    MAX_SHEETS.check_amount(len(rows))
    name_columns = _select_name_columns(columns, rows) if header else _infer_name_columns(rows)
    if header and len(header.cells) == 1:  # the rest of a name such as Doe, Jane, without quotes
        names = [", ".join(filter(None, row.cells)) for row in rows]
    else:
        is_given_first = "given" in columns or "family" in columns
        names = [
            _join_name([*filter(None, map(row.get_cell, name_columns))], is_given_first)
            for row in rows
        ]
    for row, name in zip(rows, names, strict=True):
        if not name:
            raise InputError(f"line {row.line_number} has no name. Add it, or delete the line.")
        MAX_NAME_LENGTH.check_amount(len(name))
    return _label_duplicates(
        names, [row.get_cell(columns["id"]) for row in rows if "id" in columns]
    )


def _join_name(parts: list[str], is_given_first: bool) -> str:
    """Chinese, Japanese and Korean names start with the family name."""
    is_east_asian = all(unicodedata.east_asian_width(part[0]) == "W" for part in parts)
    return " ".join(parts[::-1] if is_given_first and is_east_asian else parts)


def _select_name_columns(columns: dict[str, int], rows: list[_RosterRow]) -> list[int]:
    """Beside a given or a family name, “Name” is either the other part or the whole name."""
    parts = [columns[kind] for kind in ("given", "family") if kind in columns]
    if len(parts) == 2 or "name" not in columns:
        return parts
    name_column = columns["name"]
    if not parts or all(row.get_cell(parts[0]) in row.get_cell(name_column) for row in rows):
        return [name_column]
    return [*parts, name_column] if "given" in columns else [name_column, *parts]


def _drop_preamble(rows: list[_RosterRow]) -> list[_RosterRow]:
    """Remove titles, and a header with unknown headings, from a table without a known header."""
    while len(rows) > 1 and _is_preamble(rows[0], rows[1:]):
        rows = rows[1:]
    return rows


def _is_preamble(row: _RosterRow, following: list[_RosterRow]) -> bool:
    has_gap = following[0].line_number > row.line_number + 1
    is_spaced = following[-1].line_number - following[0].line_number >= 2 * len(following) - 2
    if len(row.cells) == 1 and has_gap and not is_spaced and len(following[0].cells) > 1:
        return True
    if len(row.cells) == 1 and not _NAME_LIKE.fullmatch(row.cells[0]):
        return _compute_name_fraction(following, 0) > 0.5 or len(following[-1].cells) > 1
    return any(
        _NAME_LIKE.fullmatch(cell)
        and _ID_HEADING.search(cell)
        and all(re.search(r"[\d@]", other.get_cell(column)) for other in following)
        for column, cell in enumerate(row.cells)
    )


def _compute_name_fraction(rows: list[_RosterRow], column: int) -> float:
    cells = [cell for row in rows if (cell := row.get_cell(column))]
    return sum(bool(_NAME_LIKE.fullmatch(cell)) for cell in cells) / max(1, len(cells))


def _infer_name_columns(rows: list[_RosterRow]) -> list[int]:
    """The columns of words, without groups and subjects; the first column if there are none."""
    width = min(50, max(len(row.cells) for row in rows))
    first, *others = [i for i in range(width) if _compute_name_fraction(rows, i) > 0.5] or [0]
    has_full_names = sum(" " in row.get_cell(first) for row in rows) > len(rows) / 2

    def is_category(column: int) -> bool:
        cells = [cell for row in rows if (cell := row.get_cell(column))]
        is_code = all(len(cell) == 1 and cell.isascii() for cell in cells)
        return is_code or (has_full_names and len(set(cells)) <= len(cells) / 2)

    return [first, *(column for column in others[:2] if not is_category(column))]


def _label_duplicates(names: list[str], ids: Sequence[str]) -> list[str]:
    totals, occurrences = Counter(names), Counter[str]()
    labels = []
    for index, name in enumerate(names):
        occurrences[name] += 1
        suffix = (ids and ids[index][: MAX_NAME_LENGTH.maximum]) or occurrences[name]
        labels.append(f"{name} ({suffix})" if totals[name] > 1 else name)
    return labels
