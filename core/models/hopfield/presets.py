"""New Hopfield networks without memories: empty, uniform, random, and rooks on a board."""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.arrays import Floats, to_spins
from core.document.document import MAX_SEED
from core.errors import InputError
from core.models.hopfield import layouts
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_count
from core.parameters import check_parameters, declare_choice, declare_number
from core.random_stream import RandomStream

InitialWeights = Literal["empty", "ones", "random", "rooks"]
_INITIAL_WEIGHT_TITLES = {
    "empty": "none",
    "ones": "all 1",
    "random": "random",
    "rooks": "rooks on a board",
}
MAX_RING_NEURONS = 128


class NewNetworkSettings(Struct, frozen=True):
    """The parameters of the New dialog for a Hopfield network."""

    size: Annotated[
        int, declare_number("Neurons", 1, limits.MAX_NEURONS.maximum, "How many neurons")
    ] = 5
    weights: Annotated[
        InitialWeights, declare_choice("Weights", _INITIAL_WEIGHT_TITLES, "To start with")
    ] = "empty"
    seed: Annotated[int, declare_number("Seed", 0, MAX_SEED, "For random weights and updates")] = 1

    def validate_fields(self) -> None:
        check_parameters(self)
        if self.weights != "empty":
            limits.MAX_MATRIX_NEURONS.check_amount(self.size)
        if self.weights == "rooks" and math.isqrt(self.size) ** 2 != self.size:
            raise InputError(
                f"Rooks need a square number of neurons, such as 64 for 8 × 8, not {self.size:,}."
            )


def create_network(size: int, weights: InitialWeights = "empty", seed: int = 1) -> HopfieldDocument:
    NewNetworkSettings(size, weights, seed).validate_fields()
    if weights == "rooks":
        return _create_rook_network(math.isqrt(size), seed)
    rng = RandomStream(seed) if weights == "random" else None
    given = None if weights == "empty" else _create_symmetric_weights(size, rng)
    state = to_spins(rng.draw_uniform(size) < 0.5) if rng else np.ones(size, np.int8)
    document = HopfieldDocument(
        state=state, given=given, title=format_count(size, "neuron"), seed=seed
    )
    if size <= MAX_RING_NEURONS:
        return document
    rows, columns = layouts.find_most_square_shape(size)
    if columns > 4 * rows and size <= limits.MAX_MATRIX_NEURONS.maximum:
        return replace(document, layout="grid")
    return replace(document, layout="picture", shape=(rows, columns))


def _create_rook_network(side: int, seed: int) -> HopfieldDocument:
    """Return 0/1 units with w = −2 within a row or a column and θ = −1, in a random state."""
    rows, columns = np.divmod(np.arange(side * side), side)
    attacks = (rows[:, None] == rows) ^ (columns[:, None] == columns)
    return HopfieldDocument(
        state=to_spins(RandomStream(seed).draw_uniform(side * side) < 0.5),
        given=np.where(attacks, -2.0, 0.0),
        thresholds=np.full(side * side, -1.0),
        units="binary",
        layout="picture",
        shape=(side, side),
        title=f"{format_count(side, 'rook')}: w = −2, θ = −1",
        seed=seed,
    )


def _create_symmetric_weights(size: int, rng: RandomStream | None) -> Floats:
    """Return unit weights or, given `rng`, multiples of 0.1 in [−1, 1] for easy mental sums."""
    values = (rng.draw_integers(21, (size, size)) - 10) / 10 if rng else np.ones((size, size))
    upper = np.triu(values, 1)
    return upper + upper.T


def create_three_neuron_network() -> HopfieldDocument:
    return replace(create_network(3, "ones"), title="Three neurons")
