"""Vectors and pairs as a line of text: `1 -1 0.5`, `+-+-`, `101010 -> 1100`."""

import re

from core.errors import InputError
from core.limits import MAX_MATRIX_NEURONS
from core.numbers import parse_number

_ARROW = re.compile(r"->|=>|→")
_BRACKETS = re.compile(r"[()\[\]{}'ᵀ]|\^T")
_SPACE_SEPARATOR = re.compile(r"\d[\s;]+[-+.\d]")


def parse_vector(text: str) -> tuple[float, ...]:
    """Where spaces separate the numbers, a comma between two digits is a decimal comma."""
    text = _BRACKETS.sub(" ", text).replace("−", "-").replace("–", "-")
    separator = r"[\s;]+|,(?!\d)" if _SPACE_SEPARATOR.search(text) else r"[\s;,]+"
    tokens = [token for token in re.split(separator, text) if token]
    if not tokens:
        raise InputError("Type a vector, such as 1 -1 0.5 or +-+- or 1010.")
    compact_pattern = r"[-+]+|[01]{2,}" if len(tokens) == 1 else r"[-+]+|[01]{3,}"
    if all(re.fullmatch(compact_pattern, token) for token in tokens):
        tokens = [{"+": "1", "-": "-1"}.get(mark, mark) for mark in "".join(tokens)]
    MAX_MATRIX_NEURONS.check_amount(len(tokens))
    return tuple(map(parse_number, tokens))


def parse_pair(text: str) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return (key, value). A single vector is paired with itself."""
    parts = _ARROW.split(text)
    if len(parts) > 2:
        raise InputError("Type one pair at a time, such as 101010 -> 1100.")
    return parse_vector(parts[0]), parse_vector(parts[-1])
