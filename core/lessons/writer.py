"""Writes a lesson as TOML, with only the keys that differ from their defaults."""

import base64
import json
import re
import uuid
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace
lazy import tomli_w

from core.document.validation import is_bit_packed
from core.files.disk import replace_file
from core.files.packing import encode_base64_chunks, should_encode_as_list
from core.lessons.reader import FORMAT, UNSET_KEY, parse_lesson
from core.lessons.schema import Lesson
from core.limits import MAX_LESSON_BYTES


def save_lesson(lesson: Lesson, path: Path) -> None:
    """Write `lesson` to `path`. It need not be playable, but it is checked to be readable."""
    data = encode_lesson(lesson)
    parse_lesson(data)
    with replace_file(path) as temp_path:
        temp_path.write_bytes(data)


def encode_lesson(lesson: Lesson) -> bytes:
    header = _convert_value(replace(lesson, format=FORMAT, steps=()))
    del header["steps"]
    # As a plain table, each step gets a header; an array of short tables would be inlined.
    steps = (_dump_table({"steps": _convert_value(step)}) for step in lesson.steps)
    sections = [_dump_table(header), *(s.replace("[steps]", "[[steps]]", 1) for s in steps)]
    data = "\n".join(sections).encode(errors="replace")
    MAX_LESSON_BYTES.check_amount(len(data))
    return data


def estimate_encoded_size(value: object) -> int:
    """An upper bound on the bytes that `encode_lesson` writes for `value`, without encoding it."""
    if isinstance(value, np.ndarray):
        if should_encode_as_list(value):
            return 64 + value.size * (8 if value.itemsize == 1 else 28) + 24 * _count_rows(value)
        return 128 + (value.size // 6 if is_bit_packed(value.dtype) else value.nbytes * 4 // 3)
    if isinstance(value, str):
        return 8 + 6 * len(value)
    if isinstance(value, bytes):
        return 8 + len(value) * 4 // 3
    if isinstance(value, Struct):
        return 96 + sum(
            24 + estimate_encoded_size(field) for field in astuple(value) if field is not None
        )
    if isinstance(value, tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return 8 + sum(map(estimate_encoded_size, items))
    return 28


def is_same_value(first: object, second: object) -> bool:
    """Compare by value, also arrays and the structs that contain them."""
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and np.array_equal(first, second)  # type: ignore[arg-type]
    if isinstance(first, Struct) and isinstance(second, Struct):
        return type(first) is type(second) and is_same_value(astuple(first), astuple(second))
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(is_same_value, first, second, strict=True))
    return first == second


def _count_rows(array: np.ndarray) -> int:
    return int(array.size // array.shape[-1])


@cache
def _list_defaults(struct_type: type[Struct]) -> list[tuple[str, object]]:
    """(key, default) of each field. A required field's default is `msgspec.NODEFAULT`."""
    return [
        (f.encode_name, f.default_factory() if callable(f.default_factory) else f.default)
        for f in msgspec.structs.fields(struct_type)
    ]


def _convert_value(value: Any) -> Any:
    if isinstance(value, Struct):
        config = value.__struct_config__
        fields = zip(_list_defaults(type(value)), astuple(value), strict=True)
        changed = {
            key: field for (key, default), field in fields if not is_same_value(field, default)
        }
        table = {key: _convert_value(field) for key, field in changed.items() if field is not None}
        if unset_keys := [key for key in changed if key not in table]:
            table[UNSET_KEY] = unset_keys
        return ({config.tag_field: config.tag} if config.tag_field else {}) | table
    if isinstance(value, np.ndarray) and not should_encode_as_list(value):
        packed = b"".join(encode_base64_chunks(value)).decode()
        return {"shape": list(value.shape), "packed": packed}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, dict):
        return {str(key): _convert_value(item) for key, item in value.items()}
    return list(map(_convert_value, value)) if isinstance(value, tuple) else value


def _dump_table(table: dict[str, Any]) -> str:
    """tomli-w gives each array item a line, so flat arrays and long strings bypass it."""
    marker, literals = uuid.uuid4().hex[:12], []

    def substitute_literals(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: substitute_literals(item) for key, item in value.items()}
        if isinstance(value, list) and not all(map(_is_json_compatible, value)):
            return list(map(substitute_literals, value))
        is_long = isinstance(value, str) and len(value) > 10_000 and _is_json_compatible(value)
        if is_long or isinstance(value, list):
            literals.append(json.dumps(value, ensure_ascii=False))
            return f"{marker}{len(literals) - 1}"
        return value

    text = tomli_w.dumps(substitute_literals(table), multiline_strings=True)
    return re.sub(rf'"{marker}(\d+)"', lambda match: literals[int(match[1])], text)


def _is_json_compatible(value: object) -> bool:
    """Whether `value` is a scalar whose JSON text is also its TOML text."""
    return value.isprintable() if isinstance(value, str) else isinstance(value, int | float)
