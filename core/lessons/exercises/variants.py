"""Searches for problems that are distinct, and that take the same amount of work.

Two problems are the same if they have the same weights and the same input, up to its sign. Weights
repeat only once the search finds no others. A longer list starts with the shorter list.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Ints
from core.document.document import Document
from core.document.naming import iterate_letter_names
from core.errors import InputError
from core.hopfield.decision import decide_spins
from core.hopfield.rules import Hebb
from core.jobs import Job
from core.lessons.exercises.class_settings import ClassSetSettings
from core.models.associator.examples import from_pairs
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import SetUpdateOrder
from core.numbers import format_count
from core.parameters import check_parameters
from core.random_stream import RandomStream

_BATCH_SIZE = 1024
_BATCH_COUNT = 256
_EXHAUSTIVE_BITS = 18  # up to 2¹⁸ = _BATCH_SIZE × _BATCH_COUNT problems are all tried
_VALUE_NEURON_COUNT = 3


class Variant(NamedTuple):
    weights_key: bytes
    input_key: bytes
    create_document: Callable[[], Document]


def find_variants(settings: ClassSetSettings, count: int) -> Job[list[Variant]]:
    """Return `count` distinct variants, or raise an `InputError` that says how many there are."""
    check_parameters(settings)
    generate_batches = (
        _generate_hopfield_batches
        if settings.exercise == "hopfield"
        else _generate_associator_batches
    )
    by_weights: dict[bytes, Variant] = {}
    repeats: dict[tuple[bytes, bytes], Variant] = {}  # a new input for weights in `by_weights`
    for batch_index, batch in enumerate(generate_batches(settings, RandomStream(settings.seed))):
        for variant in batch:
            first = by_weights.setdefault(variant.weights_key, variant)
            if first.input_key != variant.input_key and len(repeats) < count:
                repeats.setdefault((variant.weights_key, variant.input_key), variant)
            if len(by_weights) == count:
                return list(by_weights.values())
        yield max(batch_index / _BATCH_COUNT, len(by_weights) / count)
    variants = [*by_weights.values(), *repeats.values()]
    if len(variants) < count:
        raise InputError(_describe_shortage(settings, len(variants), count))
    return variants[:count]


def _describe_shortage(settings: ClassSetSettings, found_count: int, count: int) -> str:
    found = f"{'only ' * bool(found_count)}{format_count(found_count, 'distinct problem')}"
    sizes = f"{settings.neurons} neurons and {format_count(settings.patterns, 'pattern')}"
    outcome = f" for the outcome “{settings.outcome}”" * (settings.exercise == "hopfield")
    advice = "Use more neurons or patterns."
    if outcome and settings.outcome == "cycle" and settings.self_connections:
        advice = "Hebb's rule with self-connections gives no cycle. Turn them off."
    elif (settings.neurons, settings.patterns) == (8, 3):
        advice = "Choose another outcome, or other conventions."
    return (
        f"Found {found} with {sizes}{outcome}; the set has {format_count(count, 'sheet')}. {advice}"
    )


def _generate_hopfield_batches(
    settings: ClassSetSettings, rng: RandomStream
) -> Iterator[Iterator[Variant]]:
    order = _parse_order(settings)
    for spins in _draw_spin_batches(rng, settings.patterns + 1, settings.neurons):
        yield _screen_hopfield_batch(settings, order, spins[:, :-1], spins[:, -1])


def _parse_order(settings: ClassSetSettings) -> tuple[int, ...]:
    network = HopfieldDocument(state=np.ones(settings.neurons, np.int8))
    return () if settings.is_synchronous else SetUpdateOrder(settings.order).apply(network).order


def _draw_spin_batches(rng: RandomStream, row_count: int, size: int) -> Iterator[Ints]:
    bit_count = row_count * size
    codes = rng.draw_permutation(2**bit_count) if bit_count <= _EXHAUSTIVE_BITS else None
    for start in range(0, min(2**bit_count, _BATCH_SIZE * _BATCH_COUNT), _BATCH_SIZE):
        if codes is None:
            bits = rng.draw_integers(2, (_BATCH_SIZE, bit_count))
        else:
            bits = codes[start : start + _BATCH_SIZE, None] >> np.arange(bit_count) & 1
        yield 2 * bits.reshape(-1, row_count, size) - 1


def _screen_hopfield_batch(
    settings: ClassSetSettings, order: tuple[int, ...], memories: Ints, starts: Ints
) -> Iterator[Variant]:
    """Yield the problems with the requested outcome, those with different energies first."""
    size = settings.neurons
    off_diagonal = ~np.eye(size, dtype=bool)
    weights = (memories.mT @ memories) * (off_diagonal | settings.self_connections)
    states = [starts]
    for _ in range(3 if settings.outcome == "cycle" else 2):
        states.append(_run_sweep(settings, order, weights, states[-1]))
    is_connected = (weights * off_diagonal).any(axis=2).all(axis=1) | (size == 3)
    is_valid = is_connected & _are_rows_distinct(np.concatenate([memories, starts[:, None]], 1))
    indices = np.flatnonzero(is_valid & _has_outcome(settings.outcome, memories, states))
    outputs = [_encode_outputs(settings, state[indices]) for state in states[:2]]
    energies = [np.einsum("bi,bij,bj->b", x, weights[indices], x).tolist() for x in outputs]
    flip_counts = (outputs[0] != outputs[1]).sum(axis=1).tolist()
    occurrences: Counter[tuple[int, ...]] = Counter()
    ranks = []
    for signature in zip(*energies, flip_counts, strict=True):
        ranks.append(occurrences[signature])
        occurrences[signature] += 1
    for index in indices[np.argsort(ranks, kind="stable")]:
        start = starts[index].astype(np.int8)
        create_document = partial(
            _create_hopfield_document, settings, order, memories[index].astype(np.int8), start
        )
        yield Variant(weights[index].tobytes(), (start * start[0]).tobytes(), create_document)


def _encode_outputs(settings: ClassSetSettings, states: Ints) -> Ints:
    return states if settings.units == "bipolar" else (states + 1) // 2


def _run_sweep(
    settings: ClassSetSettings, order: tuple[int, ...], weights: Ints, before: Ints
) -> Ints:
    """One sweep of each network. This only selects problems; their answers come from the model."""
    states = before.copy()
    for i in order or range(settings.neurons):
        outputs = _encode_outputs(settings, before if settings.is_synchronous else states)
        fields = np.vecdot(weights[:, i], outputs)
        states[:, i] = decide_spins(fields, states[:, i], settings.ties)
    return states


def _are_rows_distinct(rows: Ints) -> Bools:
    """For each matrix, whether no row equals another or its negative. Rows have equal norms."""
    products = rows @ rows.mT
    is_parallel = np.abs(products) == products[:, :1, :1]
    return np.asarray(is_parallel.sum(axis=(1, 2)) == rows.shape[1])


def _has_outcome(outcome: str, memories: Ints, states: list[Ints]) -> Bools:
    """A fixed point must be reached in one sweep, and a cycle must be entered in one sweep."""

    def compare_states(first: int, second: int) -> Bools:
        return np.asarray((states[first] == states[second]).all(axis=1))

    if outcome == "cycle":
        return compare_states(1, 3) & ~compare_states(1, 2) & ~compare_states(0, 2)
    is_settled = compare_states(1, 2) & ~compare_states(0, 1)
    size = memories.shape[2]
    start_overlaps, end_overlaps = (np.matvec(memories, state) for state in states[:2])
    if outcome == "spurious":
        is_spurious = (np.abs(end_overlaps) < size).all(axis=1) & (states[1] > 0).any(axis=1)
        return np.asarray(is_settled & is_spurious)
    is_nearest = start_overlaps == start_overlaps.max(axis=1, keepdims=True)
    is_recalled = (is_nearest == (end_overlaps == size)).all(axis=1)
    return np.asarray(is_settled & is_recalled & (start_overlaps.max(axis=1) > 0))


def _create_hopfield_document(
    settings: ClassSetSettings, order: tuple[int, ...], memories: np.ndarray, start: np.ndarray
) -> HopfieldDocument:
    return HopfieldDocument(
        title=HopfieldDocument.model_name,
        state=start,
        memories=memories,
        memory_names=tuple(islice(iterate_letter_names(), len(memories))),
        rule=Hebb(settings.gamma, settings.rate),
        units=settings.units,
        self_connections=settings.self_connections,
        update="synchronous" if settings.is_synchronous else "sequential",
        order=order,
        ties=settings.ties,
        energy_factor=settings.energy_factor,
    )


def _generate_associator_batches(
    settings: ClassSetSettings, rng: RandomStream
) -> Iterator[Iterator[Variant]]:
    for _ in range(_BATCH_COUNT // 8):  # nearly all candidates are valid
        yield _draw_associator_batch(settings, rng)


def _draw_associator_batch(settings: ClassSetSettings, rng: RandomStream) -> Iterator[Variant]:
    """Every key has the same number of zeros, and the new input overlaps a learned key."""
    size, pair_count = settings.neurons, settings.patterns
    shape = (_BATCH_SIZE // 2, pair_count + 1, size)
    is_active = rng.draw_uniform(shape).argsort(axis=2, kind="stable") >= size // 3
    inputs = is_active * (2 * rng.draw_integers(2, shape) - 1)
    values = rng.draw_integers(4, (shape[0], pair_count, _VALUE_NEURON_COUNT)) - 1
    keys, new_inputs = inputs[:, :-1], inputs[:, -1]
    weights = values.mT @ keys
    equal_value_counts = (values[:, :, None] == values[:, None]).all(axis=3).sum(axis=(1, 2))
    are_values_valid = (np.count_nonzero(values, axis=2) >= 2).all(axis=1)
    has_crosstalk = np.triu(keys @ keys.mT, 1).any(axis=(1, 2)) | (pair_count == 1)
    has_recall = np.matvec(weights, new_inputs).any(axis=1)
    is_valid = _are_rows_distinct(inputs) & (equal_value_counts == pair_count) & are_values_valid
    for index in np.flatnonzero(is_valid & has_crosstalk & has_recall):
        new_input = new_inputs[index]
        input_key = (new_input * new_input[new_input != 0][0]).tobytes()
        create_document = partial(_create_associator, settings.rate, inputs[index], values[index])
        yield Variant(weights[index].tobytes(), input_key, create_document)


def _create_associator(gamma: float, inputs: Ints, values: Ints) -> Document:
    keys, cue = inputs[:-1], inputs[-1].astype(float)
    return from_pairs(keys, values, gamma=gamma).with_input("f", cue)
