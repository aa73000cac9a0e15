"""Arrays inside JSON and TOML: nested lists when small, base64 when large."""

import base64
import math
from collections.abc import Iterator
from typing import Any, get_args

import msgspec
import numpy as np

from core import limits
from core.document.validation import check_magnitude, is_bit_packed

MAX_LIST_SIZE = 4096
_CHUNK_BYTES = 3 * 2**18  # a multiple of 3, so that base64 chunks can be concatenated


class PackedArray(msgspec.Struct, forbid_unknown_fields=True):
    shape: list[int]
    packed: str


def should_encode_as_list(array: np.ndarray) -> bool:
    return 0 < array.size <= MAX_LIST_SIZE


def encode_base64_chunks(array: np.ndarray) -> Iterator[bytes]:
    """Yield `array` as base64 chunks. A single call would hold the GIL and block the GUI."""
    if is_bit_packed(array.dtype):
        data = np.packbits(array > 0, axis=None)
    else:
        data = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)
    for start in range(0, len(data), _CHUNK_BYTES):
        yield base64.b64encode(data[start : start + _CHUNK_BYTES].tobytes())


def decode_array(array_type: Any, value: Any) -> np.ndarray:
    """The `dec_hook` for the aliases in `core.arrays`. msgspec adds the field to its errors."""
    dtype = np.dtype(get_args(get_args(array_type)[1])[0])
    array = (
        _decode_packed_array(value, dtype)
        if isinstance(value, dict)
        else _decode_nested_lists(value)
    )
    if dtype == np.int8 and not (np.abs(array) == 1).all():
        raise ValueError("Expected only 1 and -1")
    if dtype == np.bool_ and not np.isin(array, (0, 1)).all():
        raise ValueError("Expected only true and false")
    check_magnitude(array)
    if dtype == np.int64 and (array % 1).any():
        raise ValueError(f"Expected integers, got {array[array % 1 != 0][0]:g}")
    if dtype == np.uint8 != array.dtype and not np.isin(array, range(256)).all():
        raise ValueError("Expected integers from 0 to 255")
    return array.astype(dtype, copy=False)


def _decode_nested_lists(value: Any) -> np.ndarray:
    try:
        array = np.array(value)
    except ValueError:
        raise ValueError("Expected rows of equal length") from None
    if array.dtype.kind not in "bif" or array.ndim == 0:
        raise ValueError("Expected a list of numbers")
    return array


def _decode_packed_array(value: dict[str, Any], dtype: np.dtype) -> np.ndarray:
    shape, text = msgspec.structs.astuple(msgspec.convert(value, PackedArray))
    if not 1 <= len(shape) <= 4 or min(shape) < 0:
        raise ValueError(f"Expected a `shape` of 1 to 4 non-negative sizes, got {shape}")
    element_count = math.prod(shape)
    limits.MAX_PATTERN_CELLS.check_amount(max(element_count, *shape))
    data = base64.b64decode(text, validate=True)
    expected_bytes = (
        (element_count + 7) // 8 if is_bit_packed(dtype) else element_count * dtype.itemsize
    )
    if len(data) != expected_bytes:
        raise ValueError(f"Expected {expected_bytes:,} packed bytes, got {len(data):,}")
    if not is_bit_packed(dtype):
        return np.frombuffer(data, dtype.newbyteorder("<")).reshape(shape)
    bits = (
        np.unpackbits(np.frombuffer(data, np.uint8), count=element_count)
        .reshape(shape)
        .view(np.int8)
    )
    return bits if dtype == np.bool_ else 2 * bits - 1
