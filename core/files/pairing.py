"""Builds an associator's keys and values out of a list of patterns."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from core.arrays import Floats
from core.errors import InputError
from core.files.patterns import ImportedPatterns
from core.files.patterns.dataset import NumericArray
from core.limits import MAX_MATRIX_NEURONS
from core.numbers import format_count
from core.parameters import declare_choice, declare_number

_METHOD = declare_choice(
    "Pairs",
    {
        "neighbours": "1 → 2, 3 → 4, …",
        "halves": "first half → second",
        "split": "start → rest of each",
        "names": "each → its name",
        "itself": "each → itself",
    },
    "Which is the key f, and which the value g. A name is one active neuron of layer g",
)
_KEY_LENGTH = declare_number(
    "Key length", 1, MAX_MATRIX_NEURONS.maximum, "How many values of each are the key"
)
_ACTIVITIES = declare_choice(
    "Activities",
    {"own": "as in the file", "signs": "+1 / −1", "bits": "1 / 0"},
    "A table's own numbers, or ink and paper. Pictures have no numbers of their own, and get ±1",
)


class PairingOptions(Struct, frozen=True):
    method: Annotated[Literal["neighbours", "halves", "split", "names", "itself"], _METHOD] = (
        "neighbours"
    )
    key_length: Annotated[int, _KEY_LENGTH] = 1
    activities: Annotated[Literal["own", "signs", "bits"], _ACTIVITIES] = "own"


class PatternPairs(NamedTuple):
    keys: NumericArray
    values: NumericArray
    names: tuple[str, ...]

    @property
    def description(self) -> str:
        sizes = f"{format_count(self.keys.shape[1], 'neuron')} to {self.values.shape[1]:,}"
        return f"{format_count(len(self.keys), 'pair')}, from {sizes}"


def create_pairs(patterns: ImportedPatterns, pairing: PairingOptions) -> PatternPairs:
    MAX_MATRIX_NEURONS.check_amount(
        patterns.pixels[0].size // (2 if pairing.method == "split" else 1)
    )
    rows, names = _get_activities(patterns, pairing), patterns.names
    if pairing.method == "itself":
        return PatternPairs(rows, rows, names)
    if pairing.method == "names":
        return PatternPairs(rows, _encode_one_hot(names), names)
    if pairing.method == "split":
        if pairing.key_length >= rows.shape[1]:
            raise InputError(f"A key must be shorter than a pattern's {rows.shape[1]:,} values.")
        return PatternPairs(rows[:, : pairing.key_length], rows[:, pairing.key_length :], names)
    half, remainder = divmod(len(rows), 2)
    if remainder:
        count_text = format_count(len(rows), "pattern")
        raise InputError(
            f"{count_text} cannot be paired off. Take an even number, or pair another way."
        )
    keys, values = np.s_[::2, 1::2] if pairing.method == "neighbours" else np.s_[:half, half:]
    return PatternPairs(rows[keys], rows[values], names[keys])


def get_picture_widths(patterns: ImportedPatterns, pairing: PairingOptions) -> tuple[int, int]:
    """Return the columns of a key and of a value, or 0 for one that is not a picture."""
    shape = patterns.pixels.shape[1:]
    width = shape[1] if min(shape) > 1 and pairing.method != "split" else 0
    return width, 0 if pairing.method == "names" else width


def _get_activities(patterns: ImportedPatterns, pairing: PairingOptions) -> NumericArray:
    grids = patterns.pixels > 0 if pairing.activities == "bits" else patterns.pixels
    uses_file_values = pairing.activities == "own" and patterns.values is not None
    return np.asarray(patterns.values if uses_file_values else grids).reshape(len(grids), -1)


def _encode_one_hot(names: tuple[str, ...]) -> Floats:
    distinct, indices = np.unique(names, return_inverse=True)
    MAX_MATRIX_NEURONS.check_amount(len(distinct))
    values = np.zeros((len(names), len(distinct)))
    values[np.arange(len(names)), indices] = 1
    return values
