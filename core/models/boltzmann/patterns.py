"""The names of the data's patterns, and the edits that change the data."""

from collections.abc import Sequence
from typing import override

import numpy as np
from msgspec.structs import replace

from core.arrays import Spins
from core.document.naming import deduplicate_names, find_name_index, validate_new_name
from core.errors import InputError
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.edits import BoltzmannEdit, Learn
from core.models.boltzmann.examples import create_machine
from core.patterns.notation import format_spins, parse_spin_rows

MAX_SIGN_NAME_LENGTH = 12


class PatternNames(Sequence[str]):
    """Computed on access. An unnamed pattern is called by its signs if short, else by number."""

    def __init__(self, document: BoltzmannDocument) -> None:
        self._document = document

    @override
    def __len__(self) -> int:
        return len(self._document.data)

    @override
    def __getitem__(self, index: int) -> str:  # type: ignore[override]  # no slices
        document, pattern = self._document, self._document.data[index]
        if document.data_names and document.data_names[index]:
            return document.data_names[index]
        if len(pattern) <= MAX_SIGN_NAME_LENGTH:
            return format_spins(pattern, row_length=document.picture_width)
        return f"Pattern {index + 1}"


def find_pattern_index(document: BoltzmannDocument, pattern: int | str) -> int:
    """Resolve `pattern`, a name or an index from 0."""
    if isinstance(pattern, str):
        return find_name_index(pattern, list(PatternNames(document)), "pattern")
    if not 0 <= pattern < len(document.data):
        raise InputError(f"Pattern index is {pattern}; expected 0 to {len(document.data) - 1}.")
    return pattern


def add_patterns(
    document: BoltzmannDocument, rows: Spins, names: tuple[str, ...] = ()
) -> BoltzmannDocument:
    """Append `rows` to the data. The weights stay, and the next run learns."""
    if rows.shape[1] != document.visible_count:
        raise InputError(
            f"These patterns have {rows.shape[1]:,} values, and the machine has "
            f"{document.visible_count:,} visible units. Choose Replace to start a new machine."
        )
    old_names = document.data_names or ("",) * len(document.data)
    new_names = deduplicate_names(names, old_names) or ("",) * len(rows)
    data = np.vstack([document.data, rows.astype(np.int8)])
    return _with_data(document, data, old_names + new_names)


def _with_data(
    document: BoltzmannDocument, data: Spins, names: tuple[str, ...]
) -> BoltzmannDocument:
    return Learn().apply(replace(document, data=data, data_names=names if any(names) else ()))


def _parse_complete_rows(signs: str) -> Spins:
    rows = parse_spin_rows(signs)
    if not rows.all():
        raise InputError("A pattern to learn has no unknown values. Use ? only in a cue.")
    return rows


class AddPatterns(BoltzmannEdit, frozen=True, tag="add-data"):
    """Add patterns to the data, such as `+-+; --+`. A repeated one is more probable."""

    signs: str

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        return add_patterns(document, _parse_complete_rows(self.signs))


class ReplacePatterns(BoltzmannEdit, frozen=True, tag="replace-data"):
    """Start afresh with these patterns. If their length is new, so are the settings."""

    signs: str

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        rows = _parse_complete_rows(self.signs)
        if rows.shape[1] != document.visible_count:
            return replace(create_machine(rows[:, None]), seed=document.seed)
        return _with_data(document, rows, ()).clear_learned_state()


class RemovePattern(BoltzmannEdit, frozen=True, tag="remove-data"):
    """Take a pattern, given by name or index, out of the data."""

    pattern: int | str

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        index, names = find_pattern_index(document, self.pattern), document.data_names
        if len(document.data) == 1:
            raise InputError("The machine needs at least one pattern. Add another one first.")
        data = np.delete(document.data, index, axis=0)
        return _with_data(document, data, names[:index] + names[index + 1 :])


class RenamePattern(BoltzmannEdit, frozen=True, tag="rename-data"):
    """Give a pattern of the data a name."""

    pattern: int | str
    name: str

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        index = find_pattern_index(document, self.pattern)
        names = list(document.data_names or ("",) * len(document.data))
        names[index] = validate_new_name(self.name, names[:index] + names[index + 1 :], "pattern")
        return replace(document, data_names=tuple(names))


class CompletePattern(BoltzmannEdit, frozen=True, tag="complete-data"):
    """Clamp a pattern of the data except for its last `share`, and sample the rest."""

    pattern: int | str
    share: float = 0.5

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        if not 0 <= self.share <= 1:
            raise InputError(f"`share` is {self.share:g}; expected 0 to 1.")
        cue = document.data[find_pattern_index(document, self.pattern)].astype(np.int64)
        free_count = max(self.share > 0, int(self.share * len(cue)))
        cue[len(cue) - free_count :] = 0
        return document.with_cue(cue)
