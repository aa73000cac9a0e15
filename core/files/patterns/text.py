"""Lexical rules shared by all text formats: numbers, comments, names and size lines."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from core.errors import InputError
from core.files.patterns.dataset import Dataset, RowBlock, format_excerpt
from core.tables import unescape_formula

COMMENT_PREFIXES = ("#", "%", "//")
NO_PATTERNS = "it holds no rows of numbers, and no patterns drawn with marks such as # and *."
_DECIMAL = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:e[-+−]?[0-9]++)?+"
_FRACTION = r"\\[dt]?frac(?:\{-?[0-9]+\}\{[0-9]+\}|[0-9]{2})"
NUMBER_PATTERN = rf"(?:[-+−–]?(?:{_DECIMAL}(?:/{_DECIMAL})?+|{_FRACTION})|true\b|false\b)"
# A table cell may also have a decimal comma. NaN and infinity count, so that they are refused.
_CELL = re.compile(
    rf"{NUMBER_PATTERN}|[-+−–]?(?:[0-9]*,[0-9]+(?:e[-+]?[0-9]+)?|nan|inf)", re.I | re.A
)
_MALFORMED = re.compile(
    r"[-+−(\[{<]*+(?:[lo]|[0-9.\s]*[0-9][0-9.\slO]*)[)\]}>;]*|[-+−][lIoO]?|[?.]+"
    r"|#[A-Z/0]{3,}[!?]?|and [-+−]?[0-9.]+"
)
_SIZE = re.compile(r"[#%/\s]*(\d{1,7})[\s,;x×]+(\d{1,7})(?:[\s,;]+(\d{1,7}))?[\s,;]*", re.I)


def decode_text(data: bytes) -> str:
    """Decode UTF-8, and normalize line ends to `\\n`."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            "it is not a picture, an array or UTF-8 text. If it is text, save it as UTF-8."
        ) from None
    if "\0" in text:
        raise InputError("it is not a picture, an array or UTF-8 text.")
    text = text.replace("\x1a", "").replace("\f", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def format_table(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter="\t", lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def is_number(cell: str) -> bool:
    return _CELL.fullmatch(cell.strip()) is not None


def is_malformed_number(cell: str) -> bool:
    """Whether non-numeric `cell` is a mistyped value (`l`, `(1`, `#N/A`) rather than a name."""
    return len(cell) < 200 and _MALFORMED.fullmatch(cell) is not None


def parse_cell(cell: str) -> float:
    """The value of `cell`, or NaN if it is not a number."""
    if not is_number(cell):
        return math.nan
    cell = cell.strip().lower().replace("−", "-").replace("–", "-").replace(",", ".")
    if cell in ("true", "false"):
        return float(cell == "true")
    if "frac" in cell:  # `\frac{1}{3}`, or `\frac13`
        top, bottom = re.findall(r"-?\d+" if "{" in cell else r"\d", cell)
        return (-1 if cell[0] == "-" else 1) * parse_cell(f"{top}/{bottom}")
    numerator, _, denominator = cell.partition("/")
    return float(numerator) / (float(denominator or 1) or math.nan)


def create_cell_error(line_index: int, column: int, cell: str) -> InputError:
    problem = f"has {format_excerpt(cell)}" if cell.strip() else "is empty"
    return InputError(
        f"line {line_index + 1}, column {column} {problem}. Every value must be a finite number."
    )


def check_not_prose(value_count: int, other_lines: Iterable[str]) -> None:
    """Refuse text whose few numbers or marks are incidental."""
    word_count = sum(
        len(line.split()) for line in other_lines if not line.lstrip().startswith(COMMENT_PREFIXES)
    )
    if word_count > 3 * value_count or (word_count and value_count < 3):
        raise InputError("it is mostly words, not a table of numbers or a drawing.")


def parse_size_line(line: str) -> tuple[int, ...]:
    """The numbers of a line such as `10 10 7` or `13x9`; empty for any other line."""
    match = _SIZE.fullmatch(line) if len(line) < 2_000 else None
    numbers = tuple(int(group) for group in match.groups() if group) if match else ()
    return numbers if sum(number > 1 for number in numbers) >= 2 and all(numbers) else ()


def attach_blocks(dataset: Dataset, row_lines: Sequence[int], headings: dict[int, str]) -> Dataset:
    """Group rows on consecutive `row_lines` into blocks, each named by the heading above it."""
    starts = [i for i, line in enumerate(row_lines) if i == 0 or line != row_lines[i - 1] + 1]
    blocks = []
    for start, stop in zip(starts, [*starts[1:], len(row_lines)], strict=True):
        lines_above = range(row_lines[start] - 1, row_lines[start - 1] if start else -1, -1)
        texts = [headings[line] for line in lines_above if line in headings]
        is_preamble = len(starts) == 1 and len(texts) > 1
        name = _parse_heading(texts[0]) if texts and not is_preamble else ""
        first = row_lines[start] if dataset.blank_is_background else start
        blocks.append(RowBlock(first, first + stop - start, name))
    return replace(dataset, blocks=tuple(blocks))


def _parse_heading(heading: str) -> str:
    """`A`, from `# A`, `A:`, `A =` or `"A",,,`."""
    name = re.sub(r"^[#%/]+\s+| ?[:=]$", "", heading.strip(" \t,;").strip('"'))
    return unescape_formula(name)


def drop_title(dataset: Dataset) -> Dataset:
    """Treat a heading above only the first of several blocks as the file's title."""
    first, *others = dataset.blocks
    is_title = others and not any(block.name for block in others)
    return replace(dataset, blocks=(first._replace(name=""), *others)) if is_title else dataset
