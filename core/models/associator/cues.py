"""Edits that make the input of a recall: flipped, covered or painted cells."""

import zlib
from typing import Annotated, override

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.document.document import MAX_SEED, NeuronRef
from core.errors import InputError
from core.models.associator.document import AssociatorDocument
from core.models.associator.edits import AssociatorEdit
from core.models.associator.layer import LAYER_IDS, LayerId
from core.parameters import check_parameters, declare_number
from core.patterns.cues import RegionName, create_region_mask
from core.random_stream import RandomStream

Percent = Annotated[float, declare_number("The percentage", 0, 100, "The share of the neurons")]
_COLUMN_REGIONS: dict[RegionName, RegionName] = {"left": "top", "right": "bottom"}


class FlipInput(AssociatorEdit, frozen=True, tag="add-noise"):
    """Flip `percent` of the key's neurons, or a number of `flips` if given, ready for a recall."""

    percent: Percent = 20.0
    flips: int | None = None

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        check_parameters(self)
        side = _get_cue_side(document)
        cue = document.get_input(side)
        count = round(self.percent / 100 * len(cue)) if self.flips is None else self.flips
        if not 0 <= count <= len(cue):
            raise InputError(f"The number of flips must be from 0 to {len(cue):,}, not {count:,}.")
        mask = RandomStream([document.seed, zlib.crc32(cue.tobytes())]).draw_subset(len(cue), count)
        flipped = 0.0 - cue if document.is_signed(side) else (cue.max() or 1.0) - cue
        # The next seed gives other flips when the same key is chosen again.
        reseeded = replace(document, seed=(document.seed + 1) % (MAX_SEED + 1))
        return _start_recall(reseeded, side, np.where(mask, flipped, cue))


class CoverInput(AssociatorEdit, frozen=True, tag="mask"):
    """Turn off `percent` of the key: its "top", "bottom", "left", "right" or "middle" `part`."""

    part: RegionName = "bottom"
    percent: Percent = 50.0

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        check_parameters(self)
        side = _get_cue_side(document)
        shape = document.memory.get_layer(side).shape
        part = _COLUMN_REGIONS.get(self.part, self.part) if shape[1] == 1 else self.part
        mask = create_region_mask(shape, part, self.percent / 100).ravel()
        off_level = -1.0 if document.is_signed(side) else 0.0
        return _start_recall(document, side, np.where(mask, off_level, document.get_input(side)))


class PaintInput(AssociatorEdit, frozen=True, tag="paint-input"):
    """Turn these neurons' inputs on or off. Off is −1 in a layer that has negative values."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]
    on: bool = True

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        off_levels = {side: -1.0 if document.is_signed(side) else 0.0 for side in LAYER_IDS}
        for neuron in map(document.get_neuron_index, self.neurons):
            level = 1.0 if self.on else off_levels[document.locate_neuron(neuron)[0]]
            document = document.with_activity(neuron, level)
        return document


def _get_cue_side(document: AssociatorDocument) -> LayerId:
    """A recall in both directions starts from g if f is silent."""
    starts_from_g = document.is_bidirectional and not document.input_f.any()
    return "g" if starts_from_g and document.input_g.any() else "f"


def _start_recall(document: AssociatorDocument, side: LayerId, cue: Floats) -> AssociatorDocument:
    input_g = np.zeros(document.post_count) if document.learning else document.input_g
    return replace(document, mode="recall", clock=0, input_g=input_g).with_input(side, cue)
