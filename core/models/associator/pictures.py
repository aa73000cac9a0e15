"""The layers and pairs of an associator as pictures."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.document.circuit import StyledText
from core.models.associator.document import AssociatorDocument
from core.models.associator.layer import AssociatorLayer, LayerId


class LayerPicture(NamedTuple):
    """The values are ink levels from 0 to 1, or signed sums. NaN is not computed yet."""

    values: Floats  # (rows, columns)
    caption: StyledText
    side: LayerId  # the layer whose neurons are the cells
    is_sums: bool = False
    is_editable: bool = False


def has_pictures(document: AssociatorDocument) -> bool:
    return bool(document.memory.keys.picture_width or document.memory.values.picture_width)


def to_ink_levels(activity: Floats, layer: AssociatorLayer) -> Floats:
    """Map the largest magnitude to ink, and its negative (or 0, if none is negative) to paper."""
    levels = activity.reshape(layer.shape) / (np.abs(np.nan_to_num(activity)).max() or 1)
    return (levels + 1) / 2 if layer.has_negative_values or (activity < 0).any() else levels


def build_layer_pictures(document: AssociatorDocument, is_hidden: bool) -> list[LayerPicture]:
    """Return f, the sums if they differ from the outputs, and g. `is_hidden` blanks the result."""

    def create_picture(side: LayerId, activity: Floats, is_editable: bool) -> LayerPicture:
        layer = document.memory.get_layer(side)
        name = layer.get_vector_name(activity)
        caption = StyledText(f"{side}: {name}" if name else side)
        is_binary = document.readout.output in ("threshold", "count") and not (activity < 0).any()
        levels = activity.reshape(layer.shape) if is_binary else to_ink_levels(activity, layer)
        return LayerPicture(levels, caption, side, False, is_editable)

    if document.learning or document.is_bidirectional:
        pictures = [create_picture("f", document.f, True), create_picture("g", document.g, True)]
        if document.is_bidirectional:
            state = document.bam_state
            side = state.layer or "g"
            shape = document.memory.get_layer(side).shape
            sums = state.sums.reshape(shape) if state.layer else np.zeros(shape)
            caption = StyledText("W f →" if side == "g" else "← Wᵀ g", "accent")
            pictures.insert(1, LayerPicture(sums, caption, side, True))
        return pictures
    is_summed = np.arange(document.post_count) < (0 if is_hidden else document.clock)
    pictures = [
        create_picture("f", document.input_f, True),
        create_picture("g", np.where(is_summed, document.g, np.nan), False),
    ]
    if not document.readout.is_linear:
        sums = np.where(is_summed, document.trial.sums, 0).reshape(document.memory.values.shape)
        caption = StyledText("I + W f" if document.input_g.any() else "W f", "muted")
        pictures.insert(1, LayerPicture(sums, caption, "g", True))
    return pictures


def build_pair_pictures(document: AssociatorDocument, index: int) -> list[Floats]:
    """Return the ink levels of a pair's key and, if it is another picture, of its value."""
    memory, pair = document.memory, document.memory.pairs[index]
    key = to_ink_levels(memory.keys.vectors[pair.key], memory.keys)
    value = to_ink_levels(memory.values.vectors[pair.value], memory.values)
    return [key] if np.array_equal(key, value) else [key, value]
