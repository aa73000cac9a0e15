"""Generates small seeded networks whose values suit manual calculation."""

import secrets
from itertools import islice
from typing import Annotated, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.arrays import Floats, to_spins
from core.document.document import MAX_SEED, Document
from core.document.naming import iterate_letter_names
from core.errors import InputError
from core.hopfield.rules import Hebb
from core.lessons.exercises import associator, hopfield
from core.lessons.exercises.sheet import Exercise
from core.models.associator.document import AssociatorDocument
from core.models.associator.examples import from_pairs
from core.models.hopfield.document import HopfieldDocument
from core.parameters import check_parameters, declare_choice, declare_number
from core.random_stream import RandomStream

_EXERCISE_LABELS = {
    "hopfield": "Hopfield network",
    "associator": "Linear associator",
    "own": "The one on the canvas",
}


class ExerciseSettings(Struct, frozen=True):
    exercise: Annotated[
        Literal["hopfield", "associator", "own"],
        declare_choice("Network", _EXERCISE_LABELS, "What to calculate"),
    ] = "hopfield"
    neurons: Annotated[int, declare_number("Neurons", 3, 8, "In the network, or in layer f")] = 5
    patterns: Annotated[int, declare_number("Patterns", 1, 3, "How many memories, or pairs")] = 2
    seed: Annotated[
        int, declare_number("Seed", 0, MAX_SEED, "The same seed gives the same sheet")
    ] = 1

    @property
    def printed_seed(self) -> int | None:
        """The seed for the worked solution to state; None if it has no effect."""
        return None if self.exercise == "own" else self.seed


def draw_secret_seed() -> int:
    """A seed that a student cannot guess."""
    return secrets.randbelow(MAX_SEED + 1)


def create_example(settings: ExerciseSettings, current_document: Document) -> Document:
    check_parameters(settings)
    if settings.exercise == "own":
        return current_document
    generate_example = (
        _generate_hopfield_example
        if settings.exercise == "hopfield"
        else _generate_associator_example
    )
    document = generate_example(settings.neurons, settings.patterns, RandomStream(settings.seed))
    return replace(document, title=document.model_name)


def build_exercise(document: Document) -> Exercise:
    if isinstance(document, HopfieldDocument):
        return hopfield.build_exercise(document)
    if isinstance(document, AssociatorDocument):
        return associator.build_exercise(document)
    raise InputError(
        f"An exercise needs a Hopfield network or an associator, not: {document.model_name}."
    )


def _generate_hopfield_example(
    neuron_count: int, pattern_count: int, rng: RandomStream
) -> HopfieldDocument:
    """Generate distinct memories and a corrupted cue from which the network recalls one."""
    names = tuple(islice(iterate_letter_names(), pattern_count))
    while True:
        memories = to_spins(rng.draw_uniform((pattern_count, neuron_count)) < 0.5)
        intact = HopfieldDocument(
            state=memories[rng.draw_integers(pattern_count, 1)[0]],
            memories=memories,
            memory_names=names,
            rule=Hebb(gamma="1"),
            update="sequential",
        )
        flip_count = max(1, (neuron_count - 1) // 3)
        cue = intact.toggle_neurons(
            np.flatnonzero(rng.draw_subset(neuron_count, flip_count)).tolist()
        )
        for bound in range(flip_count, 1, -1):
            rng.draw_integers(bound, 1)  # unused draws, which keep each seed's exercise
        are_distinct = (np.abs(np.triu(memories @ memories.T, 1)) < neuron_count).all()
        final = cue.advance_steps(3 * neuron_count)
        is_connected = neuron_count == 3 or intact.network.weights().any(axis=1).all()
        is_recalled = final.has_ended and (final.state == intact.state).all()
        if (
            are_distinct
            and is_connected
            and is_recalled
            and (cue.state != memories).any(axis=1).all()
        ):
            return cue


def _generate_associator_example(
    neuron_count: int, pattern_count: int, rng: RandomStream
) -> AssociatorDocument:
    """Generate pairs and one extra key, which is not learned and serves as the new input."""
    keys = _generate_distinct_rows(rng, pattern_count + 1, neuron_count, (-1, 0, 1))
    values = _generate_distinct_rows(rng, pattern_count, 3, (-1, 0, 1, 2))
    return from_pairs(keys[:-1], values, gamma=0.5).with_input("f", keys[-1])


def _generate_distinct_rows(
    rng: RandomStream, row_count: int, neuron_count: int, allowed_values: tuple[int, ...]
) -> Floats:
    """Generate `row_count` distinct rows, each with at least two non-zero entries."""
    while True:
        rows: Floats = np.array(allowed_values, float)[
            rng.draw_integers(len(allowed_values), (row_count, neuron_count))
        ]
        if len(np.unique(rows, axis=0)) == row_count and np.count_nonzero(rows, axis=1).min() >= 2:
            return rows
