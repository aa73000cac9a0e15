"""A layer of the associator, with its list of named input vectors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import field
from msgspec.structs import replace

from core.arrays import Floats
from core.document.document import FrozenStruct, check_shape
from core.document.naming import deduplicate_names, find_name_index, validate_new_name
from core.errors import InputError
from core.limits import MAX_MATRIX_NEURONS, MAX_PATTERN_CELLS
from core.numbers import format_count
from core.parameters import declare_number

LayerId = Literal["f", "g"]
LAYER_IDS: tuple[LayerId, ...] = ("f", "g")
# Files in resources/icons. An allowlist, so that a document cannot reference any other file.
IconName = Literal[
    "",
    "cookies",
    "bread",
    "stew",
    "coffee",
    "flower",
    "fish",
    "smell",
    "grandmother",
    "aunt",
    "grandfather",
    "child",
    "cat",
    "voice",
]


class AssociatorLayer(FrozenStruct, frozen=True, kw_only=True):
    title: str
    noun: str  # the display term for one vector, such as "key" or "smell"
    verb: str = "given"  # the participle that describes its input, such as "heard"
    icon: IconName = ""  # the default for vectors that are not in `icons`
    vectors: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # one vector per row
    names: tuple[str, ...] = ()
    icons: dict[str, IconName] = field(default_factory=dict)  # keyed by vector name
    picture_width: Annotated[
        int,
        declare_number(
            "Picture width",
            0,
            MAX_MATRIX_NEURONS.maximum,
            "Draw the layer as a picture with this many columns. 0 draws neurons",
        ),
    ] = 0

    @property
    def size(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of a picture; one column if the layer is not a picture."""
        width = self.picture_width or 1
        return self.size // width, width

    @cached_property
    def has_negative_values(self) -> bool:
        return bool((self.vectors < 0).any())

    def validate_fields(self) -> None:
        if self.vectors.ndim != 2 or not self.size:
            raise InputError(
                f"The {self.noun} `vectors` have shape {self.vectors.shape}; "
                "expected a matrix with one vector per row and at least 1 column."
            )
        MAX_MATRIX_NEURONS.check_amount(self.size)
        MAX_PATTERN_CELLS.check_amount(self.vectors.size)
        check_shape("vectors", self.vectors, len(self.names), self.size)
        if self.picture_width and self.size % self.picture_width:
            raise InputError(
                f"{self.title} has {format_count(self.size, 'neuron')}, which do not fill rows "
                f"of {self.picture_width:,}. The picture width must divide that number."
            )
        if len(set(self.names)) < len(self.names) or not all(self.names):
            raise InputError(f"A {self.noun} name is empty or duplicated; expected unique `names`.")

    def check_length(self, length: int) -> None:
        if length != self.size:
            neurons, numbers = format_count(self.size, "neuron"), format_count(length, "number")
            raise InputError(f"{self.title} has {neurons}, and this {self.noun} has {numbers}.")

    def check_new_vector(self, vector: Floats) -> None:
        """Raise `InputError` if `vector` is zero or equals a named vector."""
        if not vector.any():
            raise InputError(f"Click neurons of “{self.title}” to make a {self.noun} first.")
        if duplicate_name := self.get_vector_name(vector):
            raise InputError(
                f"This is “{duplicate_name}”. Click neurons to make a different {self.noun}."
            )

    def get_vector_index(self, name: str) -> int:
        return find_name_index(name, self.names, self.noun)

    def get_icon(self, name: str) -> IconName:
        return self.icons.get(name) or self.icon

    def find_vector(self, vector: Floats) -> int | None:
        """Return the index of the first named vector that equals `vector`, or None."""
        matches = np.flatnonzero((self.vectors == vector).all(axis=1))
        return int(matches[0]) if len(matches) else None

    def get_vector_name(self, vector: Floats) -> str:
        index = self.find_vector(vector)
        return "" if index is None else self.names[index]

    def add_vectors(self, vectors: Floats, names: Sequence[str]) -> Self:
        MAX_PATTERN_CELLS.check_amount(self.vectors.size + vectors.size)
        all_names = self.names + deduplicate_names(names, self.names)
        return replace(self, vectors=np.concatenate([self.vectors, vectors]), names=all_names)

    def ensure_vector(self, vector: Floats, name: str) -> tuple[Self, int]:
        """Return (layer, index) for `vector`, adding it under `name` if it is absent."""
        index = self.find_vector(vector)
        if index is None:
            return self.add_vectors(vector[None], [name]), len(self.names)
        return self, index

    def remove_vector(self, index: int) -> Self:
        names = self.names[:index] + self.names[index + 1 :]
        icons = {name: icon for name, icon in self.icons.items() if name != self.names[index]}
        return replace(self, vectors=np.delete(self.vectors, index, 0), names=names, icons=icons)

    def rename_vector(self, old_name: str, new_name: str) -> Self:
        index = self.get_vector_index(old_name)
        new_name = validate_new_name(new_name, set(self.names) - {old_name}, self.noun)
        icons = {new_name if name == old_name else name: icon for name, icon in self.icons.items()}
        return replace(
            self, names=(*self.names[:index], new_name, *self.names[index + 1 :]), icons=icons
        )

    def with_icon(self, name: str, icon: IconName) -> Self:
        return replace(self, icons={**self.icons, self.names[self.get_vector_index(name)]: icon})

    def with_size(self, size: int) -> Self:
        if size < 1:
            raise InputError(f"A layer needs at least 1 neuron, not {size}.")
        MAX_MATRIX_NEURONS.check_amount(size)
        MAX_PATTERN_CELLS.check_amount(size * len(self.names))
        width = 0 if size % (self.picture_width or 1) else self.picture_width
        return replace(self, vectors=resize_vectors(self.vectors, size), picture_width=width)


def resize_vectors(vectors: Floats, size: int) -> Floats:
    """Truncate or zero-pad the last axis of `vectors` to `size`."""
    truncated = vectors[..., :size]
    return np.concatenate(
        [truncated, np.zeros((*truncated.shape[:-1], size - truncated.shape[-1]))], axis=-1
    )
