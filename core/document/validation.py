"""The check that every edited or imported document passes: it can be saved and opened again."""

import json
import re
from typing import Any
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from core import limits
from core.document.document import Document
from core.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")
# Arrays are never mutated, so each is scanned once, however many documents share it.
_valid_arrays: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


def validate_document[D: Document](document: D) -> D:
    """Return `document`, or raise `InputError` if its saved file would not open.

    Lone surrogates, as in a file name that is not UTF-8, are replaced by U+FFFD in the result.
    The fields go through the decoder that opens files, with each array replaced by an index.
    """
    arrays: list[np.ndarray] = []

    def encode_array(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        arrays.append(array)
        return len(arrays) - 1

    def decode_array(_: type, index: int) -> np.ndarray:
        _check_array(arrays[index])
        return arrays[index]

    fields = msgspec.to_builtins(document, enc_hook=encode_array)
    try:
        data, is_repaired = msgspec.json.encode(fields), False
    except UnicodeEncodeError:
        text = json.dumps(fields, ensure_ascii=False)
        data, is_repaired = _SURROGATE.sub("\ufffd", text).encode(), True
    limits.MAX_DOCUMENT_BYTES.check_amount(len(data) + sum(map(compute_packed_size, arrays)))
    try:
        decoded = msgspec.json.decode(data, type=type(document), dec_hook=decode_array)
    except msgspec.DecodeError as error:
        reason = str(error).replace("`$.", "`").replace("got `null`", "got NaN or infinity")
        raise InputError(f"The result could not be saved. {reason}.") from error
    result = decoded if is_repaired else document
    result.validate_fields()
    return result


def is_bit_packed(dtype: np.dtype) -> bool:
    """Whether a file stores each element as one bit, as it does for spins and booleans."""
    return dtype in (np.int8, np.bool_)


def compute_packed_size(array: np.ndarray) -> int:
    """The bytes of base64 that `array` takes in a file."""
    return (array.size // 8 if is_bit_packed(array.dtype) else array.nbytes) * 4 // 3


def check_magnitude(array: np.ndarray) -> None:
    """Raise `ValueError` for NaN or a value out of range. msgspec adds the field's path."""
    if array.size and not max(-float(array.min()), float(array.max())) <= limits.MAX_MAGNITUDE:
        raise ValueError(f"Expected numbers within ±{limits.MAX_MAGNITUDE:g}")


def _check_array(array: np.ndarray) -> None:
    if array.itemsize > 1 and id(array) not in _valid_arrays:
        check_magnitude(array)
        _valid_arrays[id(array)] = array
