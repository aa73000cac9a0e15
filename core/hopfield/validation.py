"""Validation and conversion of the arguments of the scripting API."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.arrays import ONE, Floats, Spins, to_spins
from core.errors import InputError
from core.hopfield.schedule import UPDATE_ORDERS, UpdateOrder, UpdateSchedule
from core.limits import MAX_MAGNITUDE, MAX_MATRIX_NEURONS, MAX_NEURONS, MAX_PATTERN_CELLS

_INTEGER_TYPES = (int, np.integer)
_REAL_TYPES = (float, np.floating, *_INTEGER_TYPES)


def validate_weights(w: ArrayLike) -> Floats:
    array = _to_numeric_array(w, "weights")
    if array.ndim != 2 or array.shape[0] != array.shape[1] or not array.size:
        raise InputError(f"The weights must be a square matrix, not of shape {array.shape}.")
    MAX_MATRIX_NEURONS.check_amount(len(array))
    return _validate_finite_array(array, "weights")


def validate_thresholds(thresholds: ArrayLike, size: int) -> Floats:
    array = _to_numeric_array(thresholds, "thresholds")
    if array.ndim and array.size != size:
        raise InputError(f"There are {array.size:,} thresholds for {size:,} neurons.")
    return _validate_finite_array(np.broadcast_to(array.ravel(), size), "thresholds")


def validate_patterns(patterns: ArrayLike) -> Spins:
    """Return `patterns` as ±1, in their own shape."""
    array = to_state_array(patterns, "patterns")
    if not array.size:
        raise InputError("There are no patterns to store. Give at least one, of one cell or more.")
    if array.ndim not in (2, 3):
        raise InputError(
            f"The patterns must be shaped (P, N) or (P, rows, columns), not {array.shape}. "
            "Put a single pattern in a list."
        )
    MAX_NEURONS.check_amount(array[0].size)
    MAX_PATTERN_CELLS.check_amount(array.size)
    return _validate_binary_array(array, "patterns")


def validate_state(x: ArrayLike, size: int) -> Spins:
    array = to_state_array(x, "state")
    if array.size != size:
        raise InputError(f"The state has {array.size:,} values for {size:,} neurons.")
    return _validate_binary_array(array, "state").ravel()


def validate_cues(cues: ArrayLike, size: int, argument_name: str = "cues") -> Spins:
    array = to_state_array(cues, argument_name)
    if array.ndim < 2 or array.size != len(array) * size:
        raise InputError(f"The {argument_name} must be shaped (K, {size}), not {array.shape}.")
    return _validate_binary_array(array, argument_name).reshape(len(array), size)


def validate_schedule(update: UpdateOrder, temperature: float, seed: int | None) -> UpdateSchedule:
    if not isinstance(update, str) or update not in UPDATE_ORDERS:
        raise InputError(
            f"Unknown update order “{update}”; expected one of: {', '.join(UPDATE_ORDERS)}."
        )
    if not isinstance(temperature, _REAL_TYPES) or not 0 <= temperature <= MAX_MAGNITUDE:
        raise InputError(
            f"The temperature must be a number from 0 to {MAX_MAGNITUDE:g}, not {temperature!r}."
        )
    seed = random.getrandbits(63) if seed is None else _validate_nonnegative_integer(seed, "seed")
    return UpdateSchedule(update, float(temperature), seed)


def validate_order(order: ArrayLike, update: UpdateOrder, size: int) -> tuple[int, ...]:
    """Validate an explicit `order`, which replaces any `update` but "synchronous"."""
    if update == "synchronous":
        raise InputError(
            "`order` updates one neuron at a time, so `update` cannot be “synchronous”."
        )
    array = _to_numeric_array(order, "neuron indices in `order`")
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(
            f"`order` must be a list of integers, not {array.dtype.name} of shape {array.shape}."
        )
    indices = tuple(array.tolist())
    check_order(indices, size)
    return indices


def check_order(order: Sequence[int], size: int, first_number: int = 0) -> None:
    """Require a permutation of range(size). Messages number the neurons from `first_number`."""
    counts = Counter(order)
    if invalid := [index for index in counts if not 0 <= index < size]:
        problem = f"there is no neuron {invalid[0] + first_number}"
    elif repeated := [index for index, count in counts.items() if count > 1]:
        problem = f"{repeated[0] + first_number} is repeated"
    elif len(order) < size:
        problem = f"{next(i for i in range(size) if i not in counts) + first_number} is missing"
    else:
        return
    raise InputError(
        f"The order must list each neuron from {first_number} to {size - 1 + first_number} once; "
        f"{problem}."
    )


def validate_positive_temperature(temperature: float, argument_name: str) -> float:
    if not isinstance(temperature, _REAL_TYPES) or not 0 < temperature <= MAX_MAGNITUDE:
        raise InputError(
            f"{argument_name} must be a number above 0 and at most {MAX_MAGNITUDE:g}, "
            f"not {temperature!r}."
        )
    return float(temperature)


def validate_sweeps(sweeps: int) -> int:
    return _validate_nonnegative_integer(sweeps, "number of sweeps")


def _validate_nonnegative_integer(value: int, argument_name: str) -> int:
    if not isinstance(value, _INTEGER_TYPES) or value < 0:
        raise InputError(f"The {argument_name} must be a non-negative integer, not {value!r}.")
    return int(value)


def validate_choice[T](value: T, choices: Collection[T], argument_name: str) -> T:
    if not isinstance(value, str) or value not in choices:
        *first_names, last_name = map(str, choices)
        names = f"{', '.join(first_names)} or {last_name}"
        raise InputError(f"`{argument_name}` must be {names}, not {value!r}.")
    return value


def to_state_array(states: ArrayLike, argument_name: str) -> NDArray[Any]:
    """Convert numbers, a string such as "+-+" or "101", or a sequence of strings, to an array."""
    if isinstance(states, np.ndarray) and states.dtype.kind in "biuf":
        return states
    if isinstance(states, str):
        return _parse_signs(states, argument_name)
    if isinstance(states, list | tuple | np.ndarray) and np.iterable(states):
        states = [
            _parse_signs(row, argument_name) if isinstance(row, str) else row for row in states
        ]
    return _to_numeric_array(states, argument_name)


def _parse_signs(text: str, argument_name: str) -> Spins:
    symbols = "".join(text.split()).replace("−", "-")
    if not (set(symbols) <= set("+-") or set(symbols) <= set("10")):
        raise InputError(
            f"Write the {argument_name} with + and -, or with 1 and 0, not as {text[:40]!r}."
        )
    return to_spins(np.array([symbol in "+1" for symbol in symbols], bool))


def _to_numeric_array(values: ArrayLike, argument_name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(
            f"The {argument_name} have different sizes. All must be the same size."
        ) from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {argument_name} must be real numbers, not {array.dtype.name}.")
    return array


def _validate_finite_array(array: NDArray[Any], argument_name: str) -> Floats:
    floats = array.astype(np.float64)
    if not -MAX_MAGNITUDE <= floats.min() <= floats.max() <= MAX_MAGNITUDE:
        raise InputError(
            f"The {argument_name} must be finite numbers within ±{MAX_MAGNITUDE:g}; "
            f"found values from {floats.min():g} to {floats.max():g}."
        )
    return floats


def _validate_binary_array(array: NDArray[Any], argument_name: str) -> Spins:
    on_mask = array == ONE
    states = to_spins(on_mask)
    if np.count_nonzero(array != states) and np.count_nonzero(array != on_mask):
        distinct_values = ", ".join(f"{value:g}" for value in np.unique(array)[:6])
        raise InputError(
            f"The {argument_name} must be binary: all ±1, or all 0/1. Found {distinct_values}."
        )
    return states
