"""The parameters of the New dialog for a picture network."""

from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.models.hopfield.cues import ShowMemory
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import COLUMNS, ROWS, StoreSet, create_picture_network
from core.parameters import check_parameters, declare_choice
from core.patterns.sets import PATTERN_SET_LABELS, check_minimum_size, load_pattern_set

MAX_DISC_NEURONS = 25  # up to this count, neurons are drawn as discs so that synapses are visible
_MEMORIES = declare_choice(
    "Memories", PATTERN_SET_LABELS | {"none": "None: a blank picture"}, "What to store at first"
)


class PictureNetworkSettings(Struct, frozen=True):
    memories: Annotated[
        Literal["pictures", "symbols", "tiny", "letters", "digits", "none"], _MEMORIES
    ] = "pictures"
    rows: Annotated[int, ROWS] = 64
    columns: Annotated[int, COLUMNS] = 64

    def with_default_size(self) -> Self:
        side_length = 16 if self.memories == "none" else load_pattern_set(self.memories).side
        return replace(self, rows=side_length, columns=side_length)

    def validate_fields(self) -> None:
        check_parameters(self)
        limits.MAX_NEURONS.check_amount(self.rows * self.columns)
        if self.memories != "none":
            check_minimum_size(self.memories, *self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def build_document(self) -> HopfieldDocument:
        self.validate_fields()
        empty_document = create_picture_network(np.empty((0, *self.shape), np.int8))
        if empty_document.size <= MAX_DISC_NEURONS:
            empty_document = replace(empty_document, layout="grid")
        if self.memories == "none":
            return empty_document
        stored = ShowMemory(0).apply(StoreSet(self.memories).apply(empty_document))
        return replace(
            stored, title=f"{PATTERN_SET_LABELS[self.memories]}, {self.rows} × {self.columns}"
        )
