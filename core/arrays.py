"""Array type aliases used throughout core. An array is never mutated after it is shared."""

from typing import Any

import numpy as np

Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Ints = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
Bools = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
Bytes = np.ndarray[tuple[Any, ...], np.dtype[np.uint8]]  # colour levels, from 0 to 255
# States and patterns hold +1 for on and -1 for off, whatever the network's units.
Spins = np.ndarray[tuple[Any, ...], np.dtype[np.int8]]

# Preconverted scalars: converting a Python number costs as much as comparing 100 elements.
_ZERO, ONE = np.array(0, np.int8), np.array(1, np.int8)


def to_spins(on_mask: Bools) -> Spins:
    """Return +1 where `on_mask` is true and -1 elsewhere."""
    ones = on_mask.astype(np.int8)
    return ones + ones - ONE


def is_on(outputs: Spins) -> Bools:
    return outputs > _ZERO
