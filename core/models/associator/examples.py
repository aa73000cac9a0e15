"""Factories of associators: from lists of pairs, and the built-in examples."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.document.naming import iterate_letter_names
from core.errors import InputError
from core.models.associator.document import AssociatorDocument
from core.models.associator.layer import AssociatorLayer, IconName
from core.models.associator.memory import AssociativeMemory
from core.numbers import format_count, validate_number
from core.parameters import check_parameters


def from_pairs(
    keys: ArrayLike,
    values: ArrayLike,
    names: Sequence[str] = (),
    gamma: float | None = None,
    title: str = "Linear associator",
    picture_widths: tuple[int, int] = (0, 0),
) -> AssociatorDocument:
    """Return an associator that has learned each row of `keys` with the same row of `values`.

    It is in recall mode, with the first key as input. `gamma` defaults to 1 / mean |f|², so that
    orthogonal keys of equal norm are recalled exactly.
    """
    f, g = to_vector_matrix(keys, "keys"), to_vector_matrix(values, "values")
    mean_squared_norm = float(np.vdot(f, f)) / len(f)
    default_gamma = 1 / max(mean_squared_norm, 0.1) if mean_squared_norm else 1.0
    empty_memory = AssociativeMemory(gamma=default_gamma if gamma is None else gamma)
    check_parameters(empty_memory)
    key_layer = replace(empty_memory.keys.with_size(f.shape[1]), picture_width=picture_widths[0])
    value_layer = replace(
        empty_memory.values.with_size(g.shape[1]), picture_width=picture_widths[1]
    )
    memory = add_pairs(replace(empty_memory, keys=key_layer, values=value_layer), f, g, names)
    zero_input = np.zeros(g.shape[1])
    return AssociatorDocument(
        title=title, mode="recall", input_f=f[0], input_g=zero_input, memory=memory
    )


def add_pairs(
    memory: AssociativeMemory, keys: Floats, values: Floats, names: Sequence[str]
) -> AssociativeMemory:
    """Validate user input and add the pairs to `memory`. Unnamed pairs get letter names."""
    if len(keys) != len(values) or len(names) not in (0, len(keys)):
        counts = [format_count(len(keys), "key"), format_count(len(values), "value")]
        counts += [format_count(len(names), "name")] * bool(names)
        raise InputError(f"Found {', '.join(counts)}; expected equal counts.")
    memory.keys.check_length(keys.shape[1])
    memory.values.check_length(values.shape[1])
    existing_names = set(memory.keys.names)
    default_names = islice(
        (name for name in iterate_letter_names() if name not in existing_names), len(keys)
    )
    requested_names = (name.strip() for name in names or [""] * len(keys))
    return memory.with_pairs(
        keys,
        values,
        [
            name or default_name
            for name, default_name in zip(requested_names, default_names, strict=True)
        ],
    )


def to_vector_matrix(vectors: ArrayLike, parameter_name: str) -> Floats:
    """Validate `vectors` and return them as matrix rows. Images are flattened row-major."""
    try:
        array = np.array(vectors, dtype=np.float64)
    except TypeError, ValueError:
        raise InputError(
            f"The {parameter_name} should be lists of numbers, all of one length."
        ) from None
    if not array.size or not array.ndim:
        raise InputError(f"There are no {parameter_name}. Give a list with at least one vector.")
    validate_number(float(np.abs(array).max()), f"A number among the {parameter_name}")
    return array.reshape(len(array), -1)


def create_three_pair_example() -> AssociatorDocument:
    """Return an untrained 3 × 3 example in which key B overlaps key A, and key C does not."""
    document = AssociatorDocument()
    keys = np.array([document.input_f, (1, 1, 0), (1, 0, 1)])
    values = np.array([document.input_g, (2, -2, -1), (0, 1, 2)])
    return replace(document, memory=replace(add_pairs(document.memory, keys, values, ()), pairs=()))


def create_grandmother_example() -> AssociatorDocument:
    """Return the untrained example that associates smells with voices."""
    smells = _create_binary_layer(
        AssociatorLayer(title="Olfactory layer f", noun="smell", verb="smelled", icon="smell"),
        [
            ("Cookies", "cookies", "1111000000"),
            ("Bread", "bread", "0011110000"),
            ("Stew", "stew", "0000001111"),
        ],
    )
    voices = _create_binary_layer(
        AssociatorLayer(title="Auditory layer g", noun="voice", verb="heard", icon="voice"),
        [("Grandmother", "grandmother", "111000"), ("Aunt", "aunt", "000111")],
    )
    return AssociatorDocument(
        title="Grandmother's cookies",
        input_f=smells.vectors[0],
        input_g=voices.vectors[0],
        memory=AssociativeMemory(keys=smells, values=voices, gamma=0.25),
        signed_clicks=False,
    )


def _create_binary_layer(
    empty_layer: AssociatorLayer, rows: list[tuple[str, IconName, str]]
) -> AssociatorLayer:
    vectors = np.array([[float(bit) for bit in bits] for _, _, bits in rows])
    icons = {name: icon for name, icon, _ in rows}
    return replace(empty_layer, vectors=vectors, names=tuple(icons), icons=icons)
