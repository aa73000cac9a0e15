"""Edits that take a state or memories as typed text. An unused network adopts their length."""

from typing import override

import numpy as np
from msgspec.structs import replace

from core.arrays import Spins
from core.errors import InputError
from core.models.hopfield.completion import CompletedCue, complete_cue
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import HopfieldEdit
from core.models.hopfield.memories import MemoryRef, add_memories, get_memory_index
from core.models.hopfield.presets import create_network, create_three_neuron_network
from core.numbers import format_count
from core.parameters import get_parameters
from core.patterns.notation import format_spins, parse_spin_rows

MAX_FORMATTED_NEURONS = 144  # a longer pattern is unreadable as text


def format_pattern(document: HopfieldDocument, pattern: Spins) -> str:
    """Return `pattern` as editable text in the units of `document`, or "" if it is too long."""
    if document.size > MAX_FORMATTED_NEURONS:
        return ""
    row_length = document.shape[1] if document.shape else 0
    return format_spins(pattern, document.units == "binary", row_length)


def parse_patterns(document: HopfieldDocument, text: str, can_resize: bool = True) -> Spins:
    """Return the (P, N) patterns in `text`. Rows that together fill the network are one pattern."""
    rows = parse_spin_rows(text)
    if rows.size == document.size:
        return rows.reshape(1, -1)
    length = rows.shape[1]
    if length != document.size and not (can_resize and _is_unused(document)):
        hint = " For another size, start a new network." if can_resize else ""
        raise InputError(
            f"That is {format_count(length, 'value')}, and the network has "
            f"{format_count(document.size, 'neuron')}.{hint}"
        )
    return rows


def parse_cue(document: HopfieldDocument, text: str) -> Spins:
    """Return the only pattern in `text`, with 0 for each unknown neuron."""
    patterns = parse_patterns(document, text)
    if len(patterns) > 1:
        raise InputError(f"These are {len(patterns)} patterns. Press Store to store them all.")
    cue: Spins = patterns[0]
    return cue


def parse_memories(document: HopfieldDocument, text: str, can_resize: bool = True) -> Spins:
    patterns = parse_patterns(document, text, can_resize)
    if not patterns.all():
        raise InputError("A memory has no unknown cells. Replace each 0 or ? by + or -.")
    return patterns


def _has_start_weights(document: HopfieldDocument) -> bool:
    """Whether the weights are those that the program starts with."""
    start_weights = create_three_neuron_network().given
    if document.given is None or start_weights is None or document.pins:
        return False
    return document.memories is None and np.array_equal(document.given, start_weights)


def _is_unused(document: HopfieldDocument) -> bool:
    """Whether `document` has no memories, weights, thresholds, names or shape that a user chose."""
    has_weights = document.given is not None and not _has_start_weights(document)
    has_arrays = document.memories is not None or document.thresholds is not None
    return not (has_weights or has_arrays or document.pins or document.names or document.shape)


def resize_network(document: HopfieldDocument, size: int) -> HopfieldDocument:
    """Return an unconnected network of `size` neurons, with the settings of `document`."""
    if size == document.size:
        return document
    settings = {name: getattr(document, name) for name in get_parameters(HopfieldDocument)}
    if document.title in (create_three_neuron_network().title, create_network(document.size).title):
        del settings["title"]
    return replace(create_network(size), rule=document.rule, **settings)


def complete_typed_cue(
    document: HopfieldDocument, cue: Spins
) -> tuple[HopfieldDocument, CompletedCue]:
    """Return `document` at the size of `cue`, and `cue` with its unknown neurons filled in."""
    resized = resize_network(document, len(cue))
    return resized, complete_cue(resized.network, cue, resized.state)


class EnterCue(HopfieldEdit, frozen=True, tag="type-state"):
    """Start a new run from the pattern in `text`. Unknown neurons follow their input."""

    text: str

    needs_preparation = True

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        cue = parse_cue(document, self.text)
        if cue.all():
            return resize_network(document, len(cue)).with_cue(cue)
        resized, completion = complete_typed_cue(document, cue)
        return resized.with_cue(completion.state)


class EnterMemories(HopfieldEdit, frozen=True, tag="store-patterns"):
    """Store the patterns in `text`, or the state if it is empty, in place of the start weights."""

    text: str = ""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        if self.text:
            patterns = parse_memories(document, self.text)
            document = resize_network(document, patterns.shape[1]).with_cue(patterns[-1].copy())
        else:
            patterns = document.state[None]
        if _has_start_weights(document):
            document = replace(document, given=None)
        return add_memories(document, patterns)


class ReplaceMemory(HopfieldEdit, frozen=True, tag="replace-memory"):
    """Change a memory to the pattern written in `signs`, or else to the present state."""

    memory: MemoryRef
    signs: str = ""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        memory_index, memories = get_memory_index(document, self.memory), document.patterns.copy()
        memories[memory_index] = (
            parse_single_memory(document, self.signs) if self.signs else document.state
        )
        return replace(document, memories=memories)


def parse_single_memory(document: HopfieldDocument, text: str) -> Spins:
    patterns = parse_memories(document, text, can_resize=False)
    if len(patterns) > 1:
        raise InputError(f"These are {len(patterns)} patterns; expected one.")
    pattern: Spins = patterns[0]
    return pattern
