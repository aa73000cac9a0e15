"""The grammar of delimited tables.

Every line is a data row, the header, a size line, a heading, a comment or a divider. Any other
line is refused, with its line and column.
"""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from core.errors import InputError
from core.files.patterns import headers
from core.files.patterns.dataset import Dataset, NumericArray, format_excerpt
from core.files.patterns.rows import (
    EXPORT_HEADER,
    TableRow,
    detect_separator,
    split_cells,
    tokenize_rows,
)
from core.files.patterns.text import (
    COMMENT_PREFIXES,
    NO_PATTERNS,
    attach_blocks,
    check_not_prose,
    create_cell_error,
    drop_title,
    is_malformed_number,
    is_number,
    parse_cell,
    parse_size_line,
)
from core.jobs import Job, scale_progress
from core.limits import MAX_PATTERN_CELLS
from core.numbers import format_count

_CHARACTERS_PER_SLICE = 200_000
_DIVIDER = re.compile(r"(?=.*(?:[-=_*~]{3}|\\hline))(?:[-=_*~+|:,;\s]|\\hline)*+")
_MATLAB_DISPLAY = re.compile(r"\s*(?:Columns? \d+ (?:through|and) \d+:?|1\.0+e[-+]\d+ +\*)\s*")
_TOTAL = re.compile(r"(?:grand )?totals?\b", re.I)
_MAGNITUDE = r"\d*+[.,]?+\d++|\d++"
_ACCOUNTING_NEGATIVE = re.compile(
    rf"\((?P<bracketed>{_MAGNITUDE})\)|(?P<trailing>{_MAGNITUDE})[-−]"
)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


def read_table(lines: list[str]) -> Job[list[Dataset]]:
    """Parse a table. It gives one dataset, or one for each layer of an emergent table."""
    separator = detect_separator(lines)
    records = yield from scale_progress(tokenize_rows(lines, separator), 0, 0.1)
    records = [row for row in records if row.width or not _DIVIDER.fullmatch(lines[row.line_index])]
    _check_minus_signs(records)
    rows = _select_data_rows(records, lines, separator)
    index_header = rows.pop(0) if _has_index_header(rows) else None
    yield 0.1
    data_lines = {row.line_index for row in rows}
    others = {r.line_index: lines[r.line_index] for r in records if r.line_index not in data_lines}
    preamble_end = (index_header or rows[0]).line_index
    sizes = {index: parse_size_line(line) for index, line in others.items()}
    size = next((size for index, size in sizes.items() if size and index < preamble_end), ())
    headings = {i: line for i, line in others.items() if not sizes[i] or i == preamble_end}
    header_index = max((index for index in headings if index < rows[0].line_index), default=-1)
    cells = [cell.strip() for cell in split_cells(headings.get(header_index, ""), separator)]
    if cells and cells[0].startswith(COMMENT_PREFIXES) and is_number(cells[0].lstrip("#%/")):
        cells = []  # a row that is commented out
    rows, header, name_column = headers.split_label_columns(rows, cells)
    if header:
        del headings[header_index]
    labels = [] if header else [label for row in rows for label in row.leading + row.trailing]
    if rows[0].width == 1 and _has_digit_strings(rows):
        rows = [r._replace(numbers="\t".join(r.numbers), width=len(r.numbers)) for r in rows]
        header = []
    check_not_prose(len(rows) * rows[0].width, [*headings.values(), *labels])
    values = yield from scale_progress(_parse_values(rows), 0.1, 1)
    names = headers.select_row_names(rows, name_column)
    if len(names) > 2 and _TOTAL.match(names[-1]) and (values[:-1].sum(0) == values[-1]).all():
        raise InputError(
            f"line {rows[-1].line_index + 1}, column 1 starts a row of totals. Delete that row."
        )
    dataset = Dataset(
        values=values,
        names=names,
        size=size,
        has_index_header=index_header is not None and not rows[0].leading,
    )
    dataset = drop_title(attach_blocks(dataset, [row.line_index for row in rows], headings))
    if header and cells[0] == headers.EMERGENT_HEADER:
        return headers.split_layers(dataset, header)
    order = headers.sort_columns(header)
    values = values[:, order] if order else values
    column_names = tuple(header[index] for index in order or range(len(header)))
    size = headers.parse_header_shape(header) or size
    return [replace(dataset, values=values, size=size, column_names=column_names)]


def _check_minus_signs(records: list[TableRow]) -> None:
    """Refuse negatives in accounting notation, which would otherwise be skipped as labels."""
    for row in (row for row in records if not row.is_comment):
        has_mark = any(mark in row.numbers for mark in (")", "-\t", "−\t"))
        cells = dict(enumerate(row.leading))
        if has_mark:
            cells |= dict(enumerate(row.numbers.split("\t"), len(row.leading)))
        cells |= dict(enumerate(row.trailing, row.extent))
        matches = {i: _ACCOUNTING_NEGATIVE.fullmatch(cell.strip()) for i, cell in cells.items()}
        if not row.width and not all(matches.values()):
            continue  # a title or a header
        for index, match in matches.items():
            if not match:
                continue
            digits = match["bracketed"] or match["trailing"]
            is_row_number = index == 0 and match["trailing"] and digits.isdigit()  # `1- 0.5 0.25`
            if not is_row_number:
                raise InputError(
                    f"line {row.line_index + 1}, column {index + 1} has "
                    f"{format_excerpt(match[0])}. If that is a negative number, write it with "
                    f"the minus sign first: {format_excerpt(f'-{digits}')}."
                )


def _select_data_rows(records: list[TableRow], lines: list[str], separator: str) -> list[TableRow]:
    """The rows of the dominant width. Every other record must be an annotation."""
    model = _find_model_row([row for row in records if row.width and not row.is_comment] or records)
    is_export = EXPORT_HEADER.match(lines[0])
    records = [
        row
        for row in records
        if not row.is_comment or (is_export and row.width) or _is_full_row(row, model, separator)
    ]
    extents = {row.extent for row in records if row.width == model.width}
    rows: list[TableRow] = []
    sizes: set[tuple[int, ...]] = set()
    has_heading = False
    for row in records:
        line = lines[row.line_index]
        # A numeric name among text names moves the first number of a row, but not the last.
        if row.width == model.width or (row.width > (separator == " ") and row.extent in extents):
            rows.append(row)
        elif (size := parse_size_line(line)) and (not rows or size in sizes):
            sizes.add(size)
        elif _MATLAB_DISPLAY.fullmatch(line):
            raise InputError(
                f"line {row.line_index + 1}, column 1 has {format_excerpt(line)}: MATLAB has "
                "wrapped or scaled this matrix for display. Copy the output of mat2str instead."
            )
        elif not rows and _is_index_row(row):
            continue
        elif _is_heading(row, model, bool(rows) and not has_heading, row is records[-1]):
            has_heading |= not rows
        else:
            raise _create_width_error(row, model)
    if not rows:
        raise InputError(NO_PATTERNS)
    return rows


def _find_model_row(rows: list[TableRow]) -> TableRow:
    """The last row of the width that accounts for the most numbers."""
    totals: Counter[int] = Counter()
    for row in rows:
        totals[row.width] += row.width
    if not totals.total():
        raise InputError(NO_PATTERNS)
    return max(reversed(rows), key=lambda row: totals[row.width])


def _is_full_row(row: TableRow, model: TableRow, separator: str) -> bool:
    """Whether a line with a comment prefix is data: its first cell may be `#1` or `#N/A`."""
    prefix, _, rest = row.leading[0].partition(" ")
    is_disabled = separator == " " or (is_number(rest) and not model.leading)
    has_width = row.width > 0 and model.width - row.width in (0, 1)
    return has_width and not (prefix in COMMENT_PREFIXES and is_disabled)


def _is_heading(row: TableRow, model: TableRow, interrupts_data: bool, is_last: bool) -> bool:
    """Whether a row of another width is a title, a name or a footnote, and not damaged data."""
    texts = [cell for cell in row.leading + row.trailing if cell]
    is_as_long = len(texts) + row.width >= model.width > 3  # "Week 3 letters" is three cells
    if is_as_long and (row.width or len(set(texts[1:])) == 1):
        return False
    words = re.findall(r"[^\s,;|]+", " ".join(texts))
    number_count = sum(map(is_number, words))
    if number_count > 1 and 2 * (number_count + row.width) > len(words) + row.width + 1:
        return False  # a row with another separator
    if interrupts_data and len(words) == model.extent > 1 and max(map(len, words)) < 4:
        return False  # a row of placeholders
    if not texts:  # a count, or a numeric name
        return row.width == 1 and not interrupts_data and not is_last
    if row.width + len(texts) == model.extent and all(map(is_malformed_number, texts)):
        return False
    if not row.width:
        return not (interrupts_data and model.width == 1 and not is_last)
    is_named_row = any(model.leading) and len(row.leading) == len(model.leading)
    if is_named_row and not row.trailing and (is_last or interrupts_data or row.width > 1):
        return False
    is_mostly_text = 2 * row.width < model.width and (row.width < 3 or bool(row.leading))
    return is_mostly_text or (row.width == 1 and not is_last)


def _create_width_error(row: TableRow, model: TableRow) -> InputError:
    column = len(row.leading) + min(row.width, model.width) + 1 if row.width else 1
    cell = next(iter(row.trailing if row.width else row.leading), "")
    problem = f"has {format_excerpt(cell)}" if cell else "is empty"
    return InputError(
        f"line {row.line_index + 1}, column {column} "
        f"{'is extra' if row.width > model.width else problem}: the line has "
        f"{format_count(row.width, 'number')}; expected {model.width:,}, as in line "
        f"{model.line_index + 1}. Is a value missing, or was the file cut off?"
    )


def _has_index_header(rows: list[TableRow]) -> bool:
    """Whether the first row is the header `0,1,2,…`. In a square matrix it may be data."""
    first = rows[0]
    is_square = len(rows) == first.width and (not first.leading or first.width < 10)
    if len(rows) == 1 or is_square or not _is_index_row(first):
        return False
    following = int(first.numbers.rpartition("\t")[2]) + 1
    return rows[1].numbers.partition("\t")[0].strip() != str(following)  # otherwise a gradient


def _is_index_row(row: TableRow) -> bool:
    cells = [cell.strip() for cell in row.numbers.split("\t")]
    return row.width > 2 and any(
        all(cell == str(index) for index, cell in enumerate(cells, start)) for start in (0, 1)
    )


def _has_digit_strings(rows: list[TableRow]) -> bool:
    """Whether each row's only cell is a pattern such as `0110`, and not one number."""
    digits = re.compile(f"[01]{{{max(3, len(rows[0].numbers))}}}")
    return all(digits.fullmatch(row.numbers) for row in rows)


def _parse_values(rows: list[TableRow]) -> Job[NumericArray]:
    MAX_PATTERN_CELLS.check_amount(len(rows) * rows[0].width)
    _check_decimal_commas(rows)
    step = max(1, _CHARACTERS_PER_SLICE // max(1, len(rows[0].numbers)))
    batches = []
    for start in range(0, len(rows), step):
        batches.append(_parse_batch(rows[start : start + step]))
        yield start / len(rows)
    return np.concatenate(batches)


def _check_decimal_commas(rows: list[TableRow]) -> None:
    """Refuse a table in which every comma could also be a thousands separator."""
    location = ""
    for row in (row for row in rows if "," in row.numbers):
        for column, cell in enumerate(row.numbers.split("\t"), len(row.leading) + 1):
            if "," in cell and not _THOUSANDS.fullmatch(cell.strip()):
                return
            if "," in cell and not location:
                location = f"line {row.line_index + 1}, column {column} has {format_excerpt(cell)}"
    if location:
        raise InputError(
            f"{location}, whose comma could be decimal or mark thousands. "
            "Save the table with decimal points and without thousands separators."
        )


def _parse_batch(rows: list[TableRow]) -> NumericArray:
    texts = [row.numbers.replace(",", ".").replace("−", "-") or "?" for row in rows]
    for dtype in (np.int16, np.float64):  # small integers are common, and parse faster
        with suppress(ValueError):
            values = np.loadtxt(texts, dtype, delimiter="\t", comments=None, ndmin=2)
            if np.isfinite(values).all():
                return values
    cells = [row.numbers.split("\t") for row in rows]
    lookup = {cell: parse_cell(cell) for cell in set().union(*cells)}
    values = np.array([[lookup[cell] for cell in row_cells] for row_cells in cells])
    for index, column in np.argwhere(~np.isfinite(values))[:1].tolist():
        row = rows[index]
        raise create_cell_error(row.line_index, len(row.leading) + column + 1, cells[index][column])
    return values
