"""Parameter metadata: label, bounds and help, from which forms, validation and errors derive.

class Oja(Struct, frozen=True):
    gamma: Annotated[float, declare_number("Learning rate γ", 0, 1, "Step size of w")] = 0.002
"""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from core.errors import InputError
from core.numbers import format_number


def declare_number(label: str, low: float, high: float, help: str) -> Meta:
    """Return metadata for an `int` or `float` field from `low` to `high` inclusive."""
    return Meta(title=label, ge=low, le=high, description=help)


def declare_choice(label: str, labels: Mapping[str, str], help: str) -> Meta:
    """Return metadata for a `Literal` of strings; `labels` maps each value to its display text."""
    return Meta(title=label, description=help, extra={"labels": tuple(labels.items())})


def declare_option(label: str, help: str) -> Meta:
    """Return metadata for a `bool` or `str` field."""
    return Meta(title=label, description=help)


class Parameter(NamedTuple):
    name: str
    value_type: Any
    meta: Meta

    @property
    def label(self) -> str:
        return self.meta.title or self.name

    @property
    def help(self) -> str:
        return self.meta.description or ""

    @property
    def choices(self) -> dict[str, str]:
        return dict((self.meta.extra or {}).get("labels", ()))

    @property
    def bounds(self) -> tuple[float, float] | None:
        low, high = self.meta.ge, self.meta.le
        return None if low is None or high is None else (low, high)

    def convert_value(self, value: object) -> Any:
        """Convert `value` to the declared type, or raise `InputError` with the allowed values."""
        try:
            return msgspec.convert(value, Annotated[self.value_type, self.meta], strict=False)
        except msgspec.ValidationError:
            raise InputError(
                f"{self.label} must be {self._describe_allowed_values()}, not {value}."
            ) from None

    def _describe_allowed_values(self) -> str:
        if self.bounds:
            noun = "a whole number" if self.value_type is int else "a number"
            return f"{noun} from {format_number(self.bounds[0])} to {format_number(self.bounds[1])}"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return "true or false" if self.value_type is bool else "text"


@cache
def get_parameters(struct_type: type[Struct]) -> dict[str, Parameter]:
    """Return the fields of `struct_type` that carry metadata from a `declare_*` function."""
    annotated_fields = [
        field
        for field in msgspec.structs.fields(struct_type)
        if get_origin(field.type) is Annotated
    ]
    candidates = [Parameter(field.name, *get_args(field.type)[:2]) for field in annotated_fields]
    return {parameter.name: parameter for parameter in candidates if parameter.meta.title}


def list_parameter_paths(struct: Struct, prefix: str = "") -> list[str]:
    """Return the dotted paths of all parameters of `struct` and of the structs in its fields."""
    paths = []
    for name in struct.__struct_fields__:
        if name in get_parameters(type(struct)):
            paths.append(prefix + name)
        elif isinstance(field_value := getattr(struct, name), Struct):
            paths += list_parameter_paths(field_value, f"{prefix}{name}.")
    return paths


def resolve_parameter(struct: Struct, path: str) -> tuple[Parameter, Any]:
    """Return the parameter at a dotted `path` such as `rule.gamma`, and its current value."""
    name, _, subpath = path.partition(".")
    field_value = getattr(struct, name) if name in struct.__struct_fields__ else None
    if subpath and isinstance(field_value, Struct):
        return resolve_parameter(field_value, subpath)
    declared_parameters = get_parameters(type(struct))
    if path not in declared_parameters:
        raise InputError(
            f"Unknown parameter “{path}”; expected one of: {', '.join(declared_parameters)}."
        )
    return declared_parameters[path], field_value


def with_value[S: Struct](struct: S, path: str, value: object) -> S:
    """Return a copy of `struct` with the parameter at `path` set to the validated `value`."""
    parameter, _ = resolve_parameter(struct, path)
    name, _, subpath = path.partition(".")
    new_value = (
        with_value(getattr(struct, name), subpath, value)
        if subpath
        else parameter.convert_value(value)
    )
    return msgspec.structs.replace(struct, **{name: new_value})


def with_values[S: Struct](struct: S, changes: Mapping[str, object]) -> S:
    """Like `with_value`, for each dotted path in `changes`."""
    for path, value in changes.items():
        struct = with_value(struct, path, value)
    return struct


def check_parameters(struct: Struct) -> None:
    """Validate a struct constructed in code; msgspec validates decoded structs."""
    for name, parameter in get_parameters(type(struct)).items():
        parameter.convert_value(getattr(struct, name))
