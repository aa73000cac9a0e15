"""Patterns as a line of text: `+-+-`, `1 -1 1 -1` or `1010`."""

import re

import numpy as np

from core.arrays import Spins
from core.errors import InputError
from core.limits import SizeLimit

MAX_TEXT_LENGTH = SizeLimit(2_000_000, "characters in typed patterns")
_NAME = re.compile(r"^\s*[^\W\d][^=:]{0,40}[=:]")  # such as `x1 =`
_ROW_SEPARATOR = re.compile(r"[\n\r;]|\\\\|[)\]]\s*,?\s*[(\[]")
_TOKEN = re.compile(
    r"(?P<value>(?:[-+]?1|0)(?:\.0*(?![0-9]))?|[-+?])|[\s,&|()\[\]{}'\"ᵀ]+|\^T|(?P<other>[\w.]+|.)"
)
_MINUS_SIGNS = str.maketrans("−–", "--")


def parse_spin_rows(text: str) -> Spins:
    """Return one row of +1, −1 and 0 (unknown) for each line of `text`.

    `?` is unknown. `0` is unknown if any value has a sign, and otherwise means off.
    A column vector is returned as one row.
    """
    MAX_TEXT_LENGTH.check_amount(len(text))
    lines = _ROW_SEPARATOR.split(text.translate(_MINUS_SIGNS))
    rows = [row for line in lines if (row := _split_values(_NAME.sub("", line)))]
    if not rows:
        raise InputError("Type a pattern, such as +-+- or 1 -1 1 -1 or 1010.")
    for row_number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"Row {row_number} has length {len(row)}, and row 1 has length {len(rows[0])}."
            )
    tokens = {token for row in rows for token in row}
    if tokens & {"+", "-"} and any("1" in token for token in tokens):
        raise InputError("Use either signs alone, as in +-+, or numbers, as in 1 -1 1.")
    zero_value = 0 if any(token[0] in "+-" for token in tokens) else -1
    values = {token: _convert_token(token, zero_value) for token in tokens}
    spins = np.array([[values[token] for token in row] for row in rows], np.int8)
    return spins.reshape(1, -1) if len(rows[0]) == 1 else spins


def _split_values(line: str) -> list[str]:
    tokens: list[str] = []
    for match in _TOKEN.finditer(line):
        if match["other"]:
            raise InputError(
                f"“{match['other'][:12]}” is not the state of a neuron. "
                "Use + and -, 1 and -1, or 1 and 0; ? is unknown."
            )
        if match["value"]:
            tokens.append(match["value"])
    return tokens


def _convert_token(token: str, zero_value: int) -> int:
    if token == "?":
        return 0
    if token[0] == "0":
        return zero_value
    return -1 if token[0] == "-" else 1


def format_spins(spins: Spins, is_binary: bool = False, row_length: int = 0) -> str:
    """Format `spins` as `+−+−`, or as `1010`, with a space after each `row_length` values."""
    on, off = "10" if is_binary else "+−"
    text, length = "".join(np.where(spins > 0, on, off)), row_length or len(spins)
    return " ".join(text[start : start + length] for start in range(0, len(text), length))
