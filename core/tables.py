"""A table of results, and its formats: text for spreadsheets, CSV, Markdown, LaTeX and HTML."""

import csv
import html
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, override

from core.arrays import Floats
from core.limits import SizeLimit
from core.numbers import (
    format_e_notation,
    format_editable_number,
    format_number,
    format_signed_number,
)

# A tuple is a vector, such as a state. Pass numbers as numbers: a string is always escaped.
type Cell = str | float | tuple[float, ...] | None
type Row = Sequence[Cell]

DISPLAY_DIGITS = 6  # significant digits in Markdown, LaTeX and HTML
MAX_VALUES = SizeLimit(2_000_000, "numbers in a table")
MAX_VECTOR_LENGTH = 1024  # a longer vector may not fit in a spreadsheet's cell
MAX_TABULAR_ROWS = 40  # a longer LaTeX table needs page breaks

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKDOWN_SPECIAL_PATTERN = re.compile(r"[\\`*_\[\]<>|&$~^@]")
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega"
)
_LATEX_MATH_SYMBOLS = {
    **{chr(ord("α") + i): f"\\{name}" for i, name in enumerate(_GREEK_NAMES.split())},
    **{symbol: f"_{i}" for symbol, i in zip("₀₁₂₃₄₅₆₇₈₉₊ᵢⱼ", "0123456789+ij", strict=True)},
    **{symbol: symbol for symbol in "<>|"},
    **{"ο": "o", "−": "-", "Δ": r"\Delta", "Σ": r"\Sigma", "→": r"\to", "←": r"\leftarrow"},
    **{"≈": r"\approx", "≤": r"\le", "≥": r"\ge", "∞": r"\infty", "√": r"\surd"},
    **{"⟨": r"\langle", "⟩": r"\rangle", "↔": r"\leftrightarrow", "⇄": r"\rightleftharpoons"},
    **{"Γ": r"\Gamma", "Θ": r"\Theta", "Λ": r"\Lambda", "Π": r"\Pi", "Ξ": r"\Xi", "Φ": r"\Phi"},
    **{"Ψ": r"\Psi", "Ω": r"\Omega", "ᵀ": "^T", "⁺": "^+", "⅓": r"\frac13", "✓": r"\surd"},
}
_LATEX_ESCAPES = str.maketrans(
    {
        **{symbol: f"${command}$" for symbol, command in _LATEX_MATH_SYMBOLS.items()},
        **{symbol: f"\\{symbol}" for symbol in "#$%&_{}"},
        # After a row's `\\`, a bare `[` or `*` would be its argument.
        **{symbol: f"{{{symbol}}}" for symbol in "[*"},
        **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", '"': r'\texttt{"}'},
    }
)


class StateCell(tuple[float, ...]):
    """A vector of +1 and −1, or of 1 and 0."""


class Table(NamedTuple):
    """`rows` under `header`. Every row has one cell for each heading."""

    header: Sequence[str]
    rows: Sequence[Row]
    signed_columns: frozenset[int] = frozenset()  # displayed with a plus sign, as in +1
    note: str = ""  # says what the table omits, such as the rest of a long run


class LazyRows(Sequence[Row]):
    """`row_count` rows that `create_row` computes on access."""

    def __init__(self, row_count: int, create_row: Callable[[int], Row]) -> None:
        self._indices, self._create_row = range(row_count), create_row

    @override
    def __len__(self) -> int:
        return len(self._indices)

    @override
    def __getitem__(self, index: int) -> Row:  # type: ignore[override]  # no slices
        return self._create_row(self._indices[index])


def format_cell(cell: Cell, is_signed: bool = False) -> str:
    """Format `cell` for a reader: `−0.25`, `(+1, −1)`."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, tuple):
        return f"({', '.join(format_cell(value, is_signed) for value in cell)})"
    if not math.isfinite(cell):
        return "" if math.isnan(cell) else "∞" if cell > 0 else "−∞"
    text = "+" * (is_signed and cell > 0) + format_e_notation(cell, DISPLAY_DIGITS)
    return text.replace(",", "")  # a comma separates the elements of a vector


def format_compact_cell(cell: Cell, is_signed: bool = False, max_length: int = 32) -> str:
    """Format `cell` for a narrow column: a state is `+−+` or `101`, cut at `max_length`."""
    if not isinstance(cell, tuple):
        return format_cell(cell, is_signed)
    values, suffix = cell[:max_length], "…" * (len(cell) > max_length)
    if isinstance(cell, StateCell):
        symbols = {1: "+" if is_signed else "1", 0: "0", -1: "−"}
        return "".join(symbols[int(value)] for value in values) + suffix
    format_value = format_signed_number if is_signed else format_number
    return "  ".join(format_value(value, 4) for value in values) + suffix


def round_cell(value: float) -> float:
    """Remove floating-point error, as in −3.1999999999999997. A whole number becomes an int."""
    rounded = float(format_editable_number(value))
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def count_values(table: Table) -> int:
    """Estimate how many numbers `table` holds, from its last row."""
    row = table.rows[-1] if table.rows else ()
    return len(table.rows) * sum(len(cell) if isinstance(cell, tuple) else 1 for cell in row)


def create_record_table(records: Sequence[Mapping[str, Cell]]) -> Table:
    """Return a row for each of `records`, and a column for each key that any of them has."""
    header = list(dict.fromkeys(title for record in records for title in record))
    return Table(header, LazyRows(len(records), lambda k: [*map(records[k].get, header)]))


def create_matrix_table(
    corner: str, row_names: Sequence[str], column_names: Sequence[str], matrix: Floats
) -> Table:
    """Return `matrix` with its names. A NaN is an empty cell."""

    def create_row(index: int) -> Row:
        values = matrix[index].tolist()
        return [row_names[index], *(None if math.isnan(v) else round_cell(v) for v in values)]

    return Table([corner, *column_names], LazyRows(len(row_names), create_row))


def to_spreadsheet_cell(cell: object) -> object:
    """Convert `cell` for a CSV writer. A vector becomes a JSON list, and text is no formula."""
    if isinstance(cell, tuple):
        return f"[{', '.join(map(format_editable_number, cell))}]"
    return f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell


def unescape_formula(cell: str) -> str:
    """The text that was written as `cell`."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def format_csv(table: Table, delimiter: str = ",") -> str:
    """Format `table` with numbers that read back exactly. The note is omitted."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(to_spreadsheet_cell, row) for row in (table.header, *table.rows))
    return output.getvalue()


def format_text(table: Table) -> str:
    """Format `table` with tabs between the cells, for pasting into a spreadsheet."""
    return format_csv(table, "\t")


def format_markdown(table: Table) -> str:
    def format_row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        format_row(map(_escape_markdown, table.header)),
        format_row("---:" if is_numeric else ":---" for is_numeric in find_numeric_columns(table)),
        *map(format_row, _format_rows(table, _escape_markdown, str)),
        *(["", _escape_markdown(table.note)] if table.note else []),
    ]
    return "\n".join(lines) + "\n"


def format_latex(table: Table) -> str:
    """Format `table` as a `tabular`, or as a `longtable` above `MAX_TABULAR_ROWS` rows."""
    is_long = len(table.rows) > MAX_TABULAR_ROWS
    environment = "longtable" if is_long else "tabular"
    alignments = "".join("r" if is_numeric else "l" for is_numeric in find_numeric_columns(table))
    rows = _format_rows(table, _escape_latex, _format_latex_math)
    lines = [
        *([r"% Requires \usepackage{longtable}"] if is_long else []),
        f"\\begin{{{environment}}}{{{alignments}}}",
        r"\hline",
        " & ".join(map(_escape_latex, table.header)) + r" \\",
        r"\hline\endhead" if is_long else r"\hline",
        *(" & ".join(cells) + r" \\" for cells in rows),
        r"\hline",
        f"\\end{{{environment}}}",
        *(["", _escape_latex(table.note)] if table.note else []),
    ]
    return "\n".join(lines) + "\n"


def format_html(table: Table) -> str:
    def format_row(cells: Iterable[str], tag: str = "td") -> str:
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"

    lines = [
        '<table class="tex2jax_ignore mathjax_ignore">',  # notebooks typeset text between $ signs
        *([f"<caption>{html.escape(table.note)}</caption>"] if table.note else []),
        f"<thead>{format_row(map(html.escape, table.header), 'th')}</thead>",
        "<tbody>",
        *map(format_row, _format_rows(table, html.escape, str)),
        "</tbody>",
        "</table>",
    ]
    return "\n".join(lines) + "\n"


def find_numeric_columns(table: Table) -> list[bool]:
    """For each column, whether it is right-aligned because its first cells contain a number."""
    rows = [table.rows[index] for index in range(min(len(table.rows), 16))]
    return [
        any(not isinstance(row[column], str | tuple | None) for row in rows)
        for column in range(len(table.header))
    ]


def _format_rows(
    table: Table, escape_text: Callable[[str], str], format_math: Callable[[str], str]
) -> Iterator[list[str]]:
    for row in table.rows:
        yield [
            escape_text(cell)
            if isinstance(cell, str)
            else format_math(format_cell(cell, column in table.signed_columns))
            for column, cell in enumerate(row)
        ]


def _is_formula(text: str) -> bool:
    return text.lstrip("'").lstrip().startswith(_FORMULA_STARTS)


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL_PATTERN.sub(r"\\\g<0>", " ".join(text.split()))


def _escape_latex(text: str) -> str:
    escaped = " ".join(text.split()).translate(_LATEX_ESCAPES)
    return re.sub(r"([-!?`'])(?=[-`'])", r"\1{}", escaped)  # prevent ligatures such as `--`


def _format_latex_math(text: str) -> str:
    text = text.replace("−", "-").replace("∞", r"\infty")
    text = re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", text)
    return f"${text}$" if text else ""
