"""Edits that store, rename, reorder and remove memories, and select the learning rule."""

import zlib
from collections.abc import Sequence
from typing import Annotated, override

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from core import limits
from core.arrays import Spins
from core.document import naming
from core.document.document import MAX_SEED, Document, NeuronRef
from core.errors import InputError
from core.hopfield.rules import Hebb, Rule, Units
from core.models.hopfield import layouts
from core.models.hopfield.circuit import HopfieldCircuit
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import HopfieldEdit, SetState
from core.numbers import format_count
from core.parameters import check_parameters, declare_number, declare_option
from core.patterns.generated import generate_orthogonal_patterns, generate_random_patterns
from core.patterns.glyphs import extract_unique_characters, render_character
from core.patterns.sets import check_minimum_size, load_pattern_set
from core.random_stream import RandomStream

# A memory's name, or its index counted from 0.
MemoryRef = int | str

MAX_ROW_NEURONS = 16
_COUNT = declare_number("Patterns", 1, 10_000, "How many to store")
ROWS = declare_number("Rows", 1, limits.MAX_NEURONS.maximum, "The picture's height, in neurons")
COLUMNS = declare_number(
    "Columns", 1, limits.MAX_NEURONS.maximum, "The picture's width, in neurons"
)


def create_picture_network(
    pixels: Spins,
    names: Sequence[str] = (),
    *,
    title: str = "",
    rule: Rule | None = None,
    units: Units | None = None,
) -> HopfieldDocument:
    """Return a network that stores `pixels`, shaped (P, rows, columns), with the first as state.

    P may be 0. Missing or empty `names` become A, B, C; `units` defaults to the rule's first.
    """
    pattern_count, rows, columns = pixels.shape
    limits.MAX_NEURONS.check_amount(rows * columns)
    rule = rule or Hebb()
    empty_document = HopfieldDocument(
        state=pixels[0].flatten() if pattern_count else np.full(rows * columns, -1, np.int8),
        shape=(rows, columns),
        layout="picture",
        title=title or f"{rows} × {columns} neurons",
        rule=rule,
        units=units or rule.units[0],
    )
    return add_memories(empty_document, pixels, names) if pattern_count else empty_document


def add_memories(
    document: HopfieldDocument, patterns: Spins, names: Sequence[str] = ()
) -> HopfieldDocument:
    """Append `patterns`, either flat or shaped as images, to the stored memories."""
    if not len(patterns):
        raise InputError("There are no patterns to store.")
    if patterns[0].size != document.size:
        raise InputError(
            f"These patterns have {format_count(patterns[0].size, 'cell')} each, "
            f"and the network has {format_count(document.size, 'neuron')}."
        )
    _check_pattern_limit(document, len(patterns))
    requested_names = [*names, *[""] * len(patterns)][: len(patterns)]
    stored = replace(
        document,
        memories=np.vstack([document.patterns, patterns.reshape(len(patterns), -1)]),
        memory_names=_append_unique_names(document.memory_names, requested_names),
    )
    stored.check_limits()
    return stored


def get_memory_index(document: HopfieldDocument, memory: MemoryRef) -> int:
    names = document.memory_names
    if not names:
        raise InputError("There are no memories yet. Store one first.")
    if isinstance(memory, str):
        return naming.find_name_index(memory, names, "memory")
    if not 0 <= memory < len(names):
        raise InputError(f"Memory index is {memory}; expected one from 0 to {len(names) - 1}.")
    return memory


def get_picture_shape(document: HopfieldDocument) -> tuple[int, int]:
    """Return (rows, columns): `document.shape`, or else the shape closest to a square."""
    return document.shape or layouts.find_most_square_shape(document.size)


def get_display_shape(document: HopfieldDocument) -> tuple[int, int]:
    """Like `get_picture_shape`, but a short vector that is not a picture is one row."""
    is_row = document.shape is None and document.size <= MAX_ROW_NEURONS
    return (1, document.size) if is_row else get_picture_shape(document)


def _check_pattern_limit(document: HopfieldDocument, additional_count: int) -> None:
    limits.MAX_PATTERN_CELLS.check_amount(document.patterns.size + additional_count * document.size)


def _append_unique_names(names: tuple[str, ...], requested_names: Sequence[str]) -> tuple[str, ...]:
    """Append `requested_names`, deduplicated. An empty name gets the next unused letter."""
    normalized_names = [" ".join(name.split()) for name in requested_names]
    used_names = {*names, *normalized_names}
    unused_letters = (
        letter for letter in naming.iterate_letter_names() if letter not in used_names
    )
    return names + naming.deduplicate_names(
        (name or next(unused_letters) for name in normalized_names), names
    )


def _select_memories(document: HopfieldDocument, kept_indices: Sequence[int]) -> HopfieldDocument:
    names = tuple(document.memory_names[k] for k in kept_indices)
    memories = document.patterns[list(kept_indices)] if kept_indices else None
    return replace(document, memories=memories, memory_names=names)


class RandomizedEdit(HopfieldEdit, frozen=True, kw_only=True):
    """An edit that uses randomness. Each `draw` gives a different result for the same seed."""

    draw: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 0

    def create_rng(self, document: HopfieldDocument) -> RandomStream:
        # Seed with the state too, so that applying the same noise twice does not cancel out.
        state_entropy = (len(document.patterns), zlib.crc32(document.state.tobytes()))
        return RandomStream([document.seed, self.draw, *state_entropy])


class PictureEdit(HopfieldEdit, frozen=True):
    """An edit that needs the neurons to have rows and columns."""

    @classmethod
    @override
    def can_apply(cls, document: Document) -> bool:
        return isinstance(document, HopfieldDocument) and document.shape is not None


class NewPictureNetwork(HopfieldEdit, frozen=True, tag="new-picture-network"):
    """Start again with a blank picture of `rows` × `columns` neurons."""

    rows: Annotated[int, ROWS] = 32
    columns: Annotated[int, COLUMNS] = 32

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_parameters(self)
        empty_document = create_picture_network(np.empty((0, self.rows, self.columns), np.int8))
        return replace(empty_document, title=document.title, seed=document.seed)


class StoreState(HopfieldEdit, frozen=True, tag="store"):
    """Store the present state as a memory, or the one written in `signs`, such as "+-+"."""

    name: str = ""
    signs: str = ""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        source = SetState(self.signs).apply(document) if self.signs else document
        return add_memories(document, source.state[None], [self.name])


class LearnSynapse(HopfieldEdit, frozen=True, tag="learn-synapse"):
    """Hebb's rule by hand, for one synapse: add the product of its two neurons to its weight."""

    has_neuron_indices = True
    post: NeuronRef
    pre: NeuronRef

    needs_preparation = True

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        i, j = document.get_neuron_index(self.post), document.get_neuron_index(self.pre)
        product = int(document.state[i] * document.state[j])
        return document.with_weight(i, j, HopfieldCircuit(document).get_weight(i, j) + product)


class StoreSet(PictureEdit, frozen=True, tag="store-set"):
    """Store a built-in `set`: "pictures", "symbols", "tiny", "letters" or "digits".

    `names` picks from it.
    """

    set: str
    names: tuple[str, ...] = ()

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        shape = get_picture_shape(document)
        check_minimum_size(self.set, *shape)
        drawings = load_pattern_set(self.set).select_drawings(self.names)
        _check_pattern_limit(document, len(drawings))
        pixels = np.stack([drawing.render_pixels(*shape) for drawing in drawings])
        return add_memories(document, pixels, [drawing.name for drawing in drawings])


class StoreCharacters(PictureEdit, frozen=True, tag="store-characters"):
    """Store each character of `text` as a memory."""

    text: Annotated[
        str, declare_option("Characters", "Each becomes a memory, such as A, 7, Ω or ♥")
    ] = ""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        names = extract_unique_characters(self.text)
        _check_pattern_limit(document, len(names))
        pixels = np.stack([render_character(name, *get_picture_shape(document)) for name in names])
        return add_memories(document, pixels, names)


class StoreRandom(RandomizedEdit, frozen=True, tag="store-random"):
    """Store `count` random patterns, each with the share `activity` of its neurons on."""

    count: Annotated[int, _COUNT] = 5
    activity: Annotated[
        float, declare_number("Activity", 0, 1, "The share of neurons that are on")
    ] = 0.5

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_parameters(self)
        _check_pattern_limit(document, self.count)
        patterns = generate_random_patterns(
            self.count, document.size, self.activity, self.create_rng(document)
        )
        return add_memories(document, patterns)


class StoreOrthogonal(RandomizedEdit, frozen=True, tag="store-orthogonal"):
    """Store `count` patterns that do not overlap one another."""

    count: Annotated[int, _COUNT] = 4

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_parameters(self)
        _check_pattern_limit(document, self.count)
        patterns = generate_orthogonal_patterns(
            self.count, document.size, self.create_rng(document)
        )
        return add_memories(document, patterns)


class RenameMemory(HopfieldEdit, frozen=True, tag="rename-memory"):
    """Give a memory a name that no other has."""

    memory: MemoryRef
    name: str

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        names, memory = list(document.memory_names), get_memory_index(document, self.memory)
        del names[memory]
        names.insert(memory, naming.validate_new_name(self.name, names, "memory"))
        return replace(document, memory_names=tuple(names))


class ReorderMemory(HopfieldEdit, frozen=True, tag="move-memory"):
    """Move a memory `to` another index. The order matters to sequences and to some rules."""

    memory: MemoryRef
    to: int

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        order = list(range(len(document.memory_names)))
        order.insert(
            get_memory_index(document, self.to), order.pop(get_memory_index(document, self.memory))
        )
        return _select_memories(document, order)


class ForgetMemories(HopfieldEdit, frozen=True, tag="forget-memories"):
    """Forget these memories, and learn the others again."""

    memories: tuple[MemoryRef, ...]

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        removed_indices = {get_memory_index(document, memory) for memory in self.memories}
        return _select_memories(
            document, [k for k in range(len(document.memory_names)) if k not in removed_indices]
        )


class UseRule(HopfieldEdit, frozen=True, tag="use-rule"):
    """Learn with another `rule`, such as {name = "projection"}, and go back to the same cue."""

    rule: Rule
    units: Units | None = None

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_parameters(self.rule)
        changed = replace(document.reset(), rule=self.rule, units=self.units or self.rule.units[0])
        changed.check_limits()
        return changed

    @property
    @override
    def label(self) -> str:
        return "change of rule"
