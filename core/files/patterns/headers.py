"""Table headers and label columns."""

import math
import re
from collections import Counter
from itertools import groupby, takewhile

from msgspec.structs import replace

from core.errors import InputError
from core.files.patterns.dataset import Dataset
from core.files.patterns.rows import TableRow
from core.files.patterns.text import create_cell_error, is_malformed_number
from core.tables import unescape_formula

EMERGENT_HEADER = "_H:"
WEIGHT_TABLE_CORNER = "to \\ from"
_MAX_LABEL_COLUMNS = 3
_SAMPLE_ROW_COUNT = 50


def split_label_columns(
    rows: list[TableRow], header: list[str]
) -> tuple[list[TableRow], list[str], int | None]:
    """Separate labels from values.

    Returns rows of equal width, the headings of their values (empty if `header` is only a
    title), and the index of the column headed "name".
    """
    extent = Counter(row.extent for row in rows).most_common(1)[0][0]
    header = [""] * (len(header) == extent - 1) + header  # R omits the corner cell
    header = header[:extent] if len(header) >= extent > 1 else []
    leading, trailing = _count_label_headings(header) or (_count_name_columns(rows, header), 0)
    for row in rows:
        if len(row.leading) > leading:
            raise create_cell_error(row.line_index, leading + 1, row.leading[leading])
        if row.extent != extent or leading + trailing >= extent:
            raise InputError(
                f"line {row.line_index + 1}, column {min(row.extent, extent) + 1}: "
                f"the line has {row.extent:,} columns; expected {max(extent, leading + 1):,}."
            )
        if row.trailing and not header and is_malformed_number(row.trailing[0]):
            raise create_cell_error(row.line_index, extent + 1, row.trailing[0])
    titles = [heading.casefold().lstrip("$") for heading in header[:leading]]
    name_column = titles.index("name") if "name" in titles else None
    rows = [row.split_labels(leading, trailing) for row in rows]
    return rows, header[leading : extent - trailing], name_column


def _count_label_headings(header: list[str]) -> tuple[int, int] | None:
    """How many headings at each end are outside a numbered run such as `pixel0, pixel1, …`."""
    if header[:1] == [EMERGENT_HEADER] or header == ["name", "r1c1"]:
        return len([*takewhile(lambda text: text.startswith(("_H:", "$", "name")), header)]), 0
    if header[:1] == [WEIGHT_TABLE_CORNER]:  # every other heading names a neuron
        return 1, 0
    stems = [*map(_get_stem, header)]
    stem = stems[len(stems) * 2 // 3] if stems else ""
    first, last = (len([*takewhile(stem.__ne__, order)]) for order in (stems, stems[::-1]))
    run = slice(first, len(stems) - last)
    indices = [index for heading in header[run] for index in _parse_indices(heading)]
    starts_at_one = min(indices, default=2) <= 1 and max(indices) <= len(header)
    is_run = starts_at_one and len(stems[run]) > 1 and set(stems[run]) == {stem}
    return (first, last) if is_run and max(first, last) <= _MAX_LABEL_COLUMNS else None


def _count_name_columns(rows: list[TableRow], header: list[str]) -> int:
    """How many leading columns hold names. Text in a column of values is not counted."""
    count = max(len(row.leading) for row in rows)
    if not count:
        return 0
    texts = [row.leading[-1] for row in rows if len(row.leading) == count]
    numbers = [row.numbers.partition("\t")[0].strip() for row in rows if len(row.leading) < count]
    head = rows[:_SAMPLE_ROW_COUNT]
    sample = [row.numbers.split("\t")[len(row.leading) < count :] for row in head]
    values = {cell.strip() for cells in sample for cell in cells}
    if not numbers:
        # In `tee 1,0,1` the first value is attached to the name.
        stems, _, ends = zip(*(text.rpartition(" ") for text in texts), strict=True)
        ends_in_value = len(set(stems)) > 1 and all(stems) and set(ends) <= values
        return count - (not header and (ends_in_value or all(map(is_malformed_number, texts))))
    are_identifiers = all(map(str.isdigit, numbers)) and len(set(numbers) - values) == len(numbers)
    has_names = len(texts) > len(numbers) or (are_identifiers and len(values) <= 2)
    if has_names and any(texts) and not all(map(is_malformed_number, texts)):
        return count
    leading = max((row.leading for row in rows), key=len)
    return next((i for i, text in enumerate(leading) if is_malformed_number(text)), count - 1)


def _get_stem(heading: str) -> str:
    return re.sub(r"\d.*", "0", heading.casefold())


def _parse_indices(heading: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,7}", heading)))


def sort_columns(header: list[str]) -> list[int]:
    """The numeric order of numbered columns that were sorted as text (`p10` before `p2`)."""
    indices = [*map(_parse_indices, header)]
    order = sorted(range(len(header)), key=indices.__getitem__)
    is_numbered = len({*map(_get_stem, header)}) == 1 and len(set(indices)) == len(header)
    return order if is_numbered and order != sorted(order) else []


def parse_header_shape(header: list[str]) -> tuple[int, ...]:
    """The shape that headings such as `r1c1 … r13c9` give; empty if they give none."""
    last = max(map(_parse_indices, header), default=())[-2:]
    shapes = [tuple(index + offset for index in last) for offset in (0, 1) if len(last) == 2]
    return next((shape for shape in shapes if math.prod(shape) == len(header)), ())


def split_layers(dataset: Dataset, header: list[str]) -> list[Dataset]:
    """One dataset for each layer of an emergent table, from headings like `%Input[2:0,1]`."""
    layers: list[Dataset] = []
    start = 0
    for name, group in groupby(header, lambda heading: heading.partition("[")[0].lstrip("%#")):
        headings = [*group]
        values = dataset.values[:, start : start + len(headings)]
        start += len(headings)
        last_index = _parse_indices(headings[-1].partition(":")[2].partition("]")[0])
        shape = (1, 1, *(index + 1 for index in last_index))[-max(2, len(last_index)) :]
        if math.prod(shape) != len(headings):
            shape = ()
        elif len(shape) == 4:  # a grid of pools, each a grid of units
            values = values.reshape(-1, *shape).swapaxes(2, 3).reshape(values.shape)
            shape = shape[0] * shape[2], shape[1] * shape[3]
        size = shape if len(shape) == 2 else ()
        layers.append(
            replace(dataset, values=values, size=size, variable=name, is_optional=bool(layers))
        )
    return layers


def select_row_names(rows: list[TableRow], name_column: int | None) -> tuple[str, ...]:
    """Column `name_column`, or else the most varied label column that is not a row index."""
    columns = [*zip(*(row.leading for row in rows), strict=True)]
    if name_column is not None:
        return tuple(map(unescape_formula, columns[name_column]))
    columns.append(tuple(" ".join(row.trailing) for row in rows))
    columns = [column for column in columns if any(column)]
    row_indices = tuple(map(str, range(len(rows))))
    if len(columns) > 1 or len(rows) == rows[0].width:
        columns = [column for column in columns if column != row_indices]
    names = max(reversed(columns), key=lambda column: len(set(column)), default=())
    return tuple(unescape_formula(name.strip()) for name in names)
