"""Reads an import source as memories for attention: colour pictures, or one vector in each row."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, override

import numpy as np
from msgspec.structs import replace
lazy from PIL import Image, ImageOps

from core.arrays import Bytes, Floats
from core.document.document import Document
from core.document.edits import Edit
from core.document.naming import deduplicate_names
from core.errors import InputError
from core.files.patterns import ImportOptions, ImportSource, classify_source, convert_source
from core.files.patterns.dataset import MIN_UNAMBIGUOUS_ROW_LENGTH, NumericArray, prefix_errors
from core.jobs import Job, scale_progress
from core.models.attention.cues import SetCueFromMemory
from core.models.attention.document import (
    NO_PICTURES,
    AttentionDocument,
    check_memory_shape,
    list_letter_names,
)
from core.models.attention.memories import add_memories, remove_memories
from core.numbers import format_count

PICTURE_BETA = 64.0  # photographs are more alike than the built-in pictures


class ImportedMemories(NamedTuple):
    values: Floats | Bytes  # as `AttentionDocument.stored`
    names: tuple[str, ...]
    title: str
    notes: Sequence[str] = ()  # the assumptions made, as sentences

    @property
    def description(self) -> str:
        count, *shape = self.values.shape
        if len(shape) == 1:
            return f"{format_count(count, 'vector')} of {format_count(shape[0], 'number')}"
        return f"{format_count(count, 'picture')} of {shape[0]}×{shape[1]}"

    def fits_document(self, document: AttentionDocument) -> bool:
        return self.values.shape[1:] == document.stored.shape[1:]

    def create_document(self) -> AttentionDocument:
        document = AttentionDocument(title=self.title)
        if self.values.ndim > 2:
            document = replace(document, beta=PICTURE_BETA)
        return ImportMemories(self, "replace").apply(document)


class ImportMemories(Edit[AttentionDocument], frozen=True, tag="import-memories"):
    """Add the memories, replace the stored ones by them, or make the first one the cue."""

    imported: ImportedMemories
    mode: Literal["add", "replace", "cue"]
    retracted_names: tuple[str, ...] = ()  # of memories that this import added before

    model = AttentionDocument

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        values, names = self.imported.values, self.imported.names
        if self.mode == "replace":
            document = document.with_memories(values, deduplicate_names(names))
        elif not self.imported.fits_document(document):
            raise InputError(
                f"The stored memories differ in size from {self.imported.description}."
            )
        elif self.mode == "add":
            document = add_memories(document, values, names)
        else:
            if self.retracted_names:
                document = remove_memories(document, self.retracted_names)
            return document.with_cue(values[0].ravel() / (255 if values.ndim > 2 else 1))
        return SetCueFromMemory(document.labels[-len(values)]).apply(document)

    @property
    @override
    def label(self) -> str:
        return "import"


def read_memories(source: ImportSource, document: Document) -> Job[ImportedMemories]:
    """Read `source`, loaded `in_color`. Pictures get the shape of those in `document`, if any."""
    has_pictures = isinstance(document, AttentionDocument) and document.pictures is not None
    shape = (document.stored if isinstance(document, AttentionDocument) else NO_PICTURES).shape
    title = source.title or "Pasted"
    notes = [f"Skipped {format_count(len(source.skipped_files), 'other file')}."]
    notes *= bool(source.skipped_files)
    with prefix_errors(f"Cannot read {source.name} as memories: "):
        content = classify_source(source)
        if content.values is not None and (
            content.values.shape[1] < MIN_UNAMBIGUOUS_ROW_LENGTH
            or content.values.shape[1:] == shape[1:]
        ):
            check_memory_shape(content.values.shape, has_pictures=False)
            names = content.names or list_letter_names(len(content.values))
            return ImportedMemories(content.values.astype(float), names, title, notes)
        pictures, names = yield from scale_progress(_list_pictures(source), 0, 0.1)
        _, row_count, column_count, _ = shape if has_pictures else NO_PICTURES.shape
        check_memory_shape((len(pictures), row_count, column_count, 3), has_pictures=True)
    values = np.empty((len(pictures), row_count, column_count, 3), np.uint8)
    for index, picture in enumerate(pictures):
        yield 0.1 + 0.9 * index / len(pictures)
        image = Image.fromarray(picture).convert("RGB")
        fitted = ImageOps.fit(image, (column_count, row_count), Image.Resampling.LANCZOS)
        values[index] = np.asarray(fitted)
    if any(each.shape[0] * column_count != each.shape[1] * row_count for each in pictures):
        notes.insert(0, "Cropped to the middle.")
    return ImportedMemories(values, names, title, notes)


def _list_pictures(source: ImportSource) -> Job[tuple[list[NumericArray], tuple[str, ...]]]:
    """Return 8-bit pictures and their names. Numbers are stretched from black to white."""
    if source.kinds == {"picture"}:
        datasets = source.datasets
        return [each.values for each in datasets], tuple(each.name for each in datasets)
    if "picture" in source.kinds:
        raise InputError("it mixes pictures with tables or text. Import each kind by itself.")
    patterns = yield from convert_source(source, ImportOptions())
    if patterns.ambiguity:
        raise InputError(f"{patterns.ambiguity} Save the pictures as image files or a 3-D array.")
    values = -patterns.pixels if patterns.values is None else patterns.values
    check_memory_shape((len(values), 1, 1, 3), has_pictures=True)
    levels = values.reshape(patterns.pixels.shape).astype(float)
    levels = (levels - levels.min()) * (255 / (np.ptp(levels) or 1))
    return list(np.rint(levels).astype(np.uint8)), patterns.names
