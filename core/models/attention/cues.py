"""Edits of the cue: a memory, a point, and damage by masking, noise or a brush."""

from typing import Literal, override

import numpy as np

from core.arrays import Floats
from core.document.document import check_shape
from core.document.edits import Edit
from core.document.model_spec import Point
from core.document.naming import find_name_index
from core.errors import InputError
from core.models.attention.document import MASK_LEVEL, AttentionDocument
from core.numbers import validate_number
from core.random_stream import RandomStream

Damage = Literal["half", "noise", "none"]
INK_COLOR = (0.93, 0.16, 0.55)
NOISE_DEVIATION = 0.5  # of a picture's range, or of the memories' root mean square


class AttentionEdit(Edit[AttentionDocument], frozen=True):
    model = AttentionDocument


def damage_cue(document: AttentionDocument, cue: Floats, damage: Damage) -> AttentionDocument:
    if damage == "half":
        start = len(cue) - len(cue) // 2
        if document.has_pictures:
            row_count = document.stored.shape[1]
            start = (row_count - row_count // 2) * (len(cue) // row_count)
        # The mean of the rest is 0 after centring, so the hidden part adds nothing to a score.
        fill_level = cue[:start].mean() if document.has_pictures else 0.0
        cue = np.where(np.arange(len(cue)) < start, cue, fill_level)
    elif damage == "noise":
        # The cue enters the seed, so that repeated noise is independent.
        stream = RandomStream([document.seed, *np.array([cue.sum()]).view(np.uint32).tolist()])
        noise = NOISE_DEVIATION * stream.draw_normal(len(cue))
        if document.has_pictures:
            cue = (cue + noise).clip(0, 1)
        else:
            cue = cue + noise * np.sqrt(document.bank.max_squared_length / len(cue))
    return document.with_cue(cue)


class SetCueFromMemory(AttentionEdit, frozen=True, tag="show-memory"):
    """Make a memory the cue. `damage` is `half`, `noise` or `none`."""

    memory: str
    damage: Damage = "none"

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        index = find_name_index(self.memory, document.labels, "memory")
        return damage_cue(document, document.get_memory_levels(index), self.damage)


class DamageCue(AttentionEdit, frozen=True, tag="damage-cue"):
    """Hide the second `half` of the cue, or add `noise` to it."""

    damage: Damage

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        return damage_cue(document, document.cue, self.damage)


class SetCue(AttentionEdit, frozen=True, tag="start-at"):
    """Start a new run from this `query`."""

    query: tuple[float, ...]

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        cue = np.array(self.query, float)
        check_shape("query", cue, document.dimension)
        return document.with_cue(cue)

    @property
    @override
    def label(self) -> str:
        return "new start"


class ScribbleOnCue(AttentionEdit, frozen=True, tag="scribble"):
    """Draw a line between two (x, y) points of the cue, in pixels: in ink, or else as a grey mask.

    With `from_result`, the picture that the run has reached becomes the cue first.
    """

    start: Point
    end: Point
    radius: float = 2.0
    is_ink: bool = True
    from_result: bool = False

    @override
    def apply(self, document: AttentionDocument) -> AttentionDocument:
        if not document.has_pictures:
            raise InputError("The memories are vectors; only a picture can be painted on.")
        for value in (*self.start, *self.end, self.radius):
            validate_number(value, "A coordinate or radius of the line")
        _, row_count, column_count, _ = document.stored.shape
        start, direction = complex(*self.start), complex(*self.end) - complex(*self.start)
        rows = np.arange(row_count)[:, None]
        centers = np.arange(column_count) + 1j * rows + (0.5 + 0.5j)
        offsets = centers.ravel() - start
        fractions = (offsets * direction.conjugate()).real / (abs(direction) ** 2 or 1)
        distances = np.abs(offsets - fractions.clip(0, 1) * direction)
        cue = (document.levels if self.from_result else document.cue).reshape(-1, 3).copy()
        cue[distances <= max(self.radius, 0.71)] = INK_COLOR if self.is_ink else MASK_LEVEL
        return document.with_cue(cue.ravel())
