"""The edits and the list of the memories."""

from collections.abc import Sequence
from typing import Annotated, override

import numpy as np
from msgspec import Struct

from core.arrays import Bytes, Floats
from core.document.document import check_shape
from core.document.named_patterns import NamedPatterns, PatternCommand
from core.document.naming import deduplicate_names, find_name_index, find_unused_letter
from core.errors import InputError
from core.models.attention.cues import AttentionEdit, Damage, SetCueFromMemory
from core.models.attention.document import AttentionDocument, check_memory_shape
from core.models.attention.illustrations import PICTURE_NAMES, draw_pictures
from core.parameters import declare_choice


def add_memories(
    document: AttentionDocument, added: Floats | Bytes, names: Sequence[str]
) -> AttentionDocument:
    check_memory_shape((document.memory_count + len(added), *added.shape[1:]), added.ndim > 2)
    labels = document.labels + deduplicate_names(names, document.labels)
    return document.with_memories(np.concatenate([document.stored, added]), labels)


def remove_memories(document: AttentionDocument, names: Sequence[str]) -> AttentionDocument:
    indices = [find_name_index(name, document.labels, "memory") for name in names]
    labels = [label for label in document.labels if label not in names]
    return document.with_memories(np.delete(document.stored, indices, axis=0), labels)


def _to_vector(document: AttentionDocument, values: Sequence[float]) -> Floats:
    if document.has_pictures:
        raise InputError("The memories are pictures; expected vectors.")
    vector = np.array(values, float)
    check_shape("vector", vector, document.dimension)
    return vector


class UseBuiltInPictures(AttentionEdit, frozen=True, tag="use-pictures"):
    """Replace the memories by the twelve built-in pictures."""

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        return document.with_memories(draw_pictures(), PICTURE_NAMES)


class StoreMemory(AttentionEdit, frozen=True, tag="store"):
    """Store `vector` as a memory or, without one, the cue."""

    name: str = ""
    vector: tuple[float, ...] = ()

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        memory: Floats | Bytes = document.cue
        if self.vector:
            memory = _to_vector(document, self.vector)
        elif document.has_pictures:
            memory = document.to_picture(document.cue)
        name = self.name.strip() or find_unused_letter(document.labels)
        return add_memories(document, memory[None], [name])


class MoveMemory(AttentionEdit, frozen=True, tag="move-memory"):
    """Replace a memory by `vector`."""

    memory: str
    vector: tuple[float, ...]

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        vector, memories = _to_vector(document, self.vector), document.stored.astype(float)
        memories[find_name_index(self.memory, document.labels, "memory")] = vector
        return document.with_memories(memories, document.memory_names)


class SetMemoryName(AttentionEdit, frozen=True, tag="rename-memory"):
    """Give a memory another name."""

    memory: str
    name: str

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        index = find_name_index(self.memory, document.labels, "memory")
        return document.rename_memory(index, self.name)


class RemoveMemory(AttentionEdit, frozen=True, tag="remove-memory"):
    """Remove a memory."""

    memory: str

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        return remove_memories(document, [self.memory])


class RecallOptions(Struct, frozen=True):
    damage: Annotated[
        Damage,
        declare_choice(
            "Recall from",
            {"half": "One half", "noise": "A noisy copy", "none": "All of it"},
            "What a click on a memory gives the network",
        ),
    ] = "half"


class MemoryPatterns(NamedPatterns):
    tooltip = "Click to recall it."
    add_tooltip = "Store the cue as a memory"
    max_visible_rows = 6

    def __init__(self, document: AttentionDocument) -> None:
        self._document, self.names = document, document.labels
        self.title = f"Memories · {document.memory_count:,}"

    @property
    @override
    def display_key(self) -> object:
        return self._document.stored, self.names

    @override
    def get_pattern(self, index: int) -> Floats | None:
        if self._document.is_planar:  # the map shows it
            return None
        return self._document.get_memory_levels(index).reshape(self._document.stored.shape[1:])

    @override
    def create_activation(self, index: int, options: RecallOptions) -> PatternCommand:
        return PatternCommand(SetCueFromMemory(self.names[index], options.damage), starts_run=True)

    @override
    def create_rename_edit(self, index: int, name: str) -> SetMemoryName:
        return SetMemoryName(self.names[index], name)

    @override
    def create_remove_edit(self, index: int) -> RemoveMemory:
        return RemoveMemory(self.names[index])

    @override
    def create_add_edit(self, name: str) -> StoreMemory:
        return StoreMemory(name)
