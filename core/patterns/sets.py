"""The built-in sets of patterns. Each is a file in resources/patterns."""

from functools import cache

import msgspec
from msgspec import Struct

from core.errors import InputError
from core.patterns.drawing import PatternDrawing
from resources import RESOURCE_DIRECTORY

PATTERN_SET_LABELS = {
    "pictures": "Pictures",
    "symbols": "Symbols",
    "tiny": "Tiny letters",
    "letters": "Letters",
    "digits": "Digits",
}


class PatternSet(Struct, frozen=True, forbid_unknown_fields=True):
    about: str
    side: int  # the rows and columns of a new network for it
    smallest: int  # the minimum rows and columns at which the patterns are legible
    usual: tuple[str, ...]  # the names of the drawings that are stored by default
    drawings: tuple[PatternDrawing, ...]

    def select_drawings(self, names: tuple[str, ...] = ()) -> list[PatternDrawing]:
        drawings_by_name = {drawing.name: drawing for drawing in self.drawings}
        for name in names:
            if name not in drawings_by_name:
                raise InputError(
                    f"Unknown pattern “{name}”; expected one of: {', '.join(drawings_by_name)}."
                )
        return [drawings_by_name[name] for name in names or self.usual]


@cache
def load_pattern_set(name: str) -> PatternSet:
    if name not in PATTERN_SET_LABELS:
        raise InputError(
            f"Unknown pattern set “{name}”; expected one of: {', '.join(PATTERN_SET_LABELS)}."
        )
    return msgspec.toml.decode(
        (RESOURCE_DIRECTORY / "patterns" / f"{name}.toml").read_bytes(), type=PatternSet
    )


def check_minimum_size(name: str, rows: int, columns: int) -> None:
    min_side = load_pattern_set(name).smallest
    if min(rows, columns) < min_side:
        raise InputError(
            f"{PATTERN_SET_LABELS[name]} need at least {min_side} "
            f"× {min_side} neurons, and this is {rows} × {columns}."
        )
