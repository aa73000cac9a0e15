"""Turns what the user does on the canvas into the moves of a step."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import astuple

from core.document.document import Document
from core.document.edits import Edit, FlipNeurons, SetParameter, SetWeight, apply_edit
from core.errors import InputError
from core.lessons.schema import (
    MAX_COUNT,
    AdvanceCommand,
    LessonCommand,
    RunCommand,
    StepCommand,
    SweepCommand,
)
from core.lessons.writer import is_same_value
from core.models.catalog import create_circuit
from core.models.hopfield.attractors import GoToState
from core.models.hopfield.edits import MoveNeurons, PaintStroke
from core.numbers import format_count, format_number

_MAX_LISTED_FLIPS = 64


class _Gesture(NamedTuple):
    token: object
    moves: tuple[LessonCommand, ...]  # those before its first edit
    document: Document  # before its first edit


class Recording(NamedTuple):
    """Replaying `moves` gives `document`."""

    moves: tuple[LessonCommand, ...]
    document: Document
    gesture: _Gesture | None = None

    def add_updates(self, document: Document) -> Recording:
        """Add the updates that lead to `document`, a later state of the same run."""
        update_count = document.clock - self.document.clock
        if update_count <= 0:
            return self
        return Recording(self.moves + _create_advance_moves(update_count, document), document)

    def add_edit(self, edit: Edit[Any], result: Document, token: object = None) -> Recording:
        """Add `edit`, which gave `result`. Edits with one `token`, a drag, merge into one move."""
        gesture = self.gesture
        if token is None or gesture is None or gesture.token is not token:
            first = _Gesture(token, self.moves, self.document)
            return Recording((*self.moves, edit), result, first)
        merged = _merge_edits(self.moves[-1], edit, gesture.document, result)
        moves = (*gesture.moves, merged) if merged else (*self.moves, edit)
        return Recording(moves, result, gesture)


def _create_advance_moves(update_count: int, end: Document) -> tuple[AdvanceCommand, ...]:
    sweep_count, remainder = divmod(update_count, end.ticks_per_sweep)
    if sweep_count >= MAX_COUNT:
        raise InputError(f"A move holds fewer than {MAX_COUNT:,} sweeps, not {sweep_count:,}.")
    if end.has_ended:
        return (RunCommand(sweeps=max(RunCommand().sweeps, sweep_count + 1)),)
    if end.ticks_per_sweep == 1 or (remainder and update_count <= MAX_COUNT):
        return (StepCommand(count=update_count),)
    return (SweepCommand(count=sweep_count), *([StepCommand(count=remainder)] if remainder else []))


def _merge_edits(
    previous: LessonCommand, edit: Edit[Any], before: Document, after: Document
) -> Edit[Any] | None:
    """Return one edit that leads from `before` to `after`, if there is an obvious one."""
    if isinstance(previous, MoveNeurons) and isinstance(edit, MoveNeurons):
        offset = (previous.by[0] + edit.by[0], previous.by[1] + edit.by[1])
        return MoveNeurons(edit.neurons, offset) if previous.neurons == edit.neurons else None
    for candidate in _iterate_candidates(edit, before, after):
        with suppress(InputError):
            if is_same_value(apply_edit(candidate, before), after):
                return candidate
    return None


def _iterate_candidates(edit: Edit[Any], before: Document, after: Document) -> Iterator[Edit[Any]]:
    yield edit
    if before.size == after.size:
        outputs = create_circuit(after).outputs
        changed = np.flatnonzero(create_circuit(before).outputs != outputs)
        if isinstance(edit, PaintStroke) and len(changed) > _MAX_LISTED_FLIPS:
            yield GoToState(np.where(outputs > 0, 1, -1).astype(np.int8))
        yield FlipNeurons(tuple(changed.tolist()))


def describe_move(move: LessonCommand, document: Document) -> str:
    """Return a short caption. `document` supplies the names of neurons and of units of time."""

    def get_name(neuron: int | str) -> str:
        is_index = isinstance(neuron, int) and 0 <= neuron < document.size
        return document.get_neuron_name(int(neuron)) if is_index else str(neuron)

    match move:
        case RunCommand():
            return "Run to the end"
        case StepCommand(count=count) | SweepCommand(count=count):
            unit = document.tick_name if isinstance(move, StepCommand) else document.sweep_name
            return format_count(count, unit)
        case FlipNeurons(neurons) if len(neurons) > 4:
            return f"Flip {len(neurons):,} neurons"
        case FlipNeurons(neurons):
            return f"Flip {', '.join(map(get_name, neurons))}"
        case SetWeight(post, pre, value):
            return f"Weight {get_name(pre)} → {get_name(post)} = {format_number(value, 3)}"
        case SetParameter(parameter, value):
            return f"Set {parameter.replace('_', ' ').replace('.', ' ')} to {_format_value(value)}"
    arguments = [
        get_name(getattr(move, name))
        if name in ("neuron", "post", "pre")
        else _format_value(value) + "%" * (name == "percent")
        for name, value in zip(move.__struct_fields__, astuple(move), strict=True)
        if isinstance(value, str | int | float) and not isinstance(value, bool) and name != "draw"
    ]
    caption = str(move.__struct_config__.tag).replace("-", " ").capitalize()
    return ": ".join(filter(None, [caption, ", ".join(filter(None, arguments))]))


def _format_value(value: str | float) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else format_number(value, 3)
