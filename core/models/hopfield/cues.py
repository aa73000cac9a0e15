"""Edits that create a cue. Each replaces the state and starts a new run from it."""

from typing import Annotated, Literal, override

import numpy as np
from msgspec import Struct

from core.arrays import Spins
from core.errors import InputError
from core.limits import MAX_NEURONS
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import HopfieldEdit
from core.models.hopfield.memories import (
    MemoryRef,
    RandomizedEdit,
    get_memory_index,
    get_picture_shape,
)
from core.parameters import check_parameters, declare_choice, declare_number
from core.patterns import cues

_PART = declare_choice(
    "Part",
    {part: part for part in ("top", "bottom", "left", "right", "middle")},
    "The part of the picture to hide",
)
_FILL = declare_choice(
    "Fill with",
    {"noise": "random cells", "blank": "blank cells"},
    "Blank cells are evidence too, and can pull towards another memory. Random cells are not",
)
_PERCENT = declare_number("Noise, %", 0, 100, "The share of neurons to flip")
_FLIPS = declare_number("Or flips", 0, MAX_NEURONS.maximum, "The number of neurons to flip")
_SHIFT_RANGE = (-1024, 1024)


class NoiseAmount(Struct, frozen=True):
    percent: Annotated[float, _PERCENT]
    flips: Annotated[int, _FLIPS]


class ShowMemory(HopfieldEdit, frozen=True, tag="show-memory"):
    """Put a memory on the canvas."""

    memory: MemoryRef

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        # Copy the row: an array view would keep all the memories alive in the undo history.
        return document.with_cue(document.patterns[get_memory_index(document, self.memory)].copy())


class AddNoise(RandomizedEdit, frozen=True, tag="add-noise"):
    """Flip exactly `percent` of the neurons, chosen at random, or a number of `flips` if given."""

    percent: Annotated[float, _PERCENT] = 25.0
    flips: int | None = None

    def compute_amount(self, size: int) -> NoiseAmount:
        """Return the noise in both units, for `size` neurons."""
        if self.flips is None:
            return NoiseAmount(self.percent, round(self.percent / 100 * size))
        if not 0 <= self.flips <= size:
            raise InputError(f"The number of flips must be from 0 to {size:,}, not {self.flips:,}.")
        return NoiseAmount(round(100 * self.flips / size, 4), self.flips)

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_parameters(self)
        fraction = self.compute_amount(document.size).flips / document.size
        return document.with_cue(
            cues.add_noise(document.state, fraction, self.create_rng(document))
        )


class MaskState(RandomizedEdit, frozen=True, tag="mask"):
    """Hide `percent` of the picture: its "top", "bottom", "left", "right" or "middle" `part`.

    `fill` is "noise" or "blank".
    """

    part: Annotated[cues.RegionName, _PART] = "bottom"
    percent: Annotated[float, declare_number("Hidden, %", 0, 100, "The share of the picture")] = (
        50.0
    )
    fill: Annotated[Literal["blank", "noise"], _FILL] = "noise"

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        check_parameters(self)
        hidden_mask = cues.create_region_mask(
            get_picture_shape(document), self.part, self.percent / 100
        ).ravel()
        fill_edit = RandomizeState(draw=self.draw) if self.fill == "noise" else ClearState()
        return document.with_cue(
            np.where(hidden_mask, fill_edit.apply(document).state, document.state)
        )


class InvertState(HopfieldEdit, frozen=True, tag="invert"):
    """Flip every neuron."""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return document.with_cue(-document.state)


class ShiftState(HopfieldEdit, frozen=True, tag="shift"):
    """Move the picture `right` and `down` by whole cells, wrapping round the edges."""

    right: Annotated[int, declare_number("Right", *_SHIFT_RANGE, "In cells; below 0 is left")] = 1
    down: Annotated[int, declare_number("Down", *_SHIFT_RANGE, "In cells; below 0 is up")] = 0

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        picture = document.state.reshape(get_picture_shape(document))
        return document.with_cue(cues.shift_pattern(picture, self.down, self.right).ravel())


class BlendMemories(RandomizedEdit, frozen=True, tag="blend"):
    """Give each neuron the majority value of these `memories`; a tie is settled by chance."""

    memories: tuple[MemoryRef, ...]

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        if len(self.memories) < 2:
            raise InputError("Choose two or more memories to blend.")
        patterns: Spins = document.patterns[
            [get_memory_index(document, memory) for memory in self.memories]
        ]
        return document.with_cue(cues.blend_patterns(patterns, self.create_rng(document)))


class RandomizeState(RandomizedEdit, frozen=True, tag="random-state"):
    """Toss a coin for every neuron."""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return document.with_cue(cues.draw_random_spins(document.size, self.create_rng(document)))


class ClearState(HopfieldEdit, frozen=True, tag="blank"):
    """Turn every neuron off."""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return document.with_cue(np.full(document.size, -1, np.int8))
