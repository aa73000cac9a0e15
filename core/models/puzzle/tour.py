"""The travelling salesman problem, with one neuron for each city and each stop of the tour."""

from functools import cached_property
from string import ascii_uppercase
from typing import Annotated, override

import numpy as np
from msgspec import Meta

from core.arrays import Bools, Floats, Ints, Spins
from core.errors import InputError
from core.limits import MAX_CITIES, MAX_MAGNITUDE
from core.models.puzzle.base import (
    NEURON_SPACING,
    Annealing,
    Assessment,
    ChoicePuzzle,
    Point,
    compare_pairs,
)
from core.models.puzzle.exact import compute_shortest_tour_length
from core.models.puzzle.graphs import check_board_points
from core.models.puzzle.grids import compute_cell_coordinates
from core.numbers import find_distinguishing_digits, format_number
from core.parameters import declare_number

MIN_CITY_COUNT = 3
_LENGTH_TOLERANCE = 1e-12  # relative; covers the rounding of sums in different orders
_PENALTY = declare_number(
    "Penalty A", 0, 100, "θ = −2A, and w = −2A between two stops of a city or two cities of a stop"
)


class Tour(ChoicePuzzle, frozen=True, tag="tour"):
    cities: tuple[Point, ...]
    penalty: Annotated[float, _PENALTY] = 0.6
    scale: Annotated[float, Meta(gt=0, le=MAX_MAGNITUDE)] = 1.0  # the length of the board's side

    score_name = "tour length"
    progress_text = "cities visited"
    synapse_meaning = "stronger to distant cities at the stops before and after"

    @property
    @override
    def title(self) -> str:
        return "A tour of cities"

    @property
    def city_names(self) -> str:
        return ascii_uppercase[: len(self.cities)]

    @property
    @override
    def group_shape(self) -> tuple[int, int]:
        return len(self.cities), len(self.cities)

    @property
    @override
    def annealing(self) -> Annealing:
        return Annealing(0.3, 0.05, 5000)

    @property
    @override
    def encoding_text(self) -> str:
        return (
            "Find the shortest round trip. Neuron C4 means “city C is stop 4”. Cities at "
            "consecutive stops have w = −distance, as a share of the largest distance."
        )

    @override
    def validate_fields(self) -> None:
        if len(self.cities) < MIN_CITY_COUNT:
            raise InputError(
                f"A tour needs at least {MIN_CITY_COUNT} cities, and this has {len(self.cities)}."
            )
        MAX_CITIES.check_amount(len(self.cities))
        check_board_points("cities", self.cities)

    @override
    def get_neuron_name(self, neuron: int) -> str:
        city, stop = divmod(neuron, len(self.cities))
        return f"{self.city_names[city]}{stop + 1}"

    @cached_property
    @override
    def board_positions(self) -> Floats:
        return np.array(self.cities).repeat(len(self.cities), axis=0)

    @cached_property
    @override
    def canvas_positions(self) -> Floats:
        return compute_cell_coordinates(len(self.cities)) * NEURON_SPACING

    @cached_property
    def distances(self) -> Floats:
        points = np.array(self.cities) * self.scale
        return np.asarray(np.linalg.norm(points[:, None] - points, axis=2))

    @override
    def compute_conflicts(self) -> Bools:
        stops, cities = compute_cell_coordinates(len(self.cities)).T
        return compare_pairs(cities) | compare_pairs(stops)

    @override
    def compute_weights(self) -> Floats:
        successors = np.roll(np.eye(len(self.cities)), 1, axis=1)
        relative_distances = self.distances / (float(self.distances.max()) or 1)
        costs = np.kron(relative_distances, successors + successors.T)
        return np.where(self.conflicts, self.threshold, 0.0 - costs)

    @property
    @override
    def threshold(self) -> float:
        return -2 * self.penalty

    @cached_property
    def best_score(self) -> float | None:
        return compute_shortest_tour_length(self.distances)

    @override
    def prepare_exact_results(self) -> None:
        _ = self.best_score

    def find_legs(self, state: Spins) -> Ints:
        """Return each pair of cities that are active at consecutive stops."""
        is_active = state.reshape(self.group_shape) > 0
        return np.argwhere(is_active @ np.roll(is_active, -1, axis=1).T)

    @override
    def assess_state(self, state: Spins) -> Assessment:
        assessment = super().assess_state(state)
        origins, destinations = self.find_legs(state).T
        length, best = float(self.distances[origins, destinations].sum()), self.best_score
        is_shortest = best is not None and length <= best * (1 + _LENGTH_TOLERANCE)
        return assessment._replace(score=length, is_optimal=assessment.is_valid and is_shortest)

    @override
    def describe_progress(self, assessment: Assessment) -> str:
        if assessment.is_valid:
            return f"a tour of length {format_number(assessment.score)}"
        return super().describe_progress(assessment)

    @override
    def describe_outcome(self, assessment: Assessment) -> str:
        length, best = assessment.score, self.best_score
        if not assessment.is_valid:
            return f"Stuck with no tour: {self.describe_progress(assessment)}"
        if assessment.is_optimal:
            return f"A tour of length {format_number(length)}: no tour is shorter"
        if best is None:
            return f"A tour of length {format_number(length)}. The shortest is not known"
        digits = find_distinguishing_digits(length, best)
        return (
            f"A tour of length {format_number(length, digits)}, "
            f"{format_number(100 * (length / best - 1), 2)}% longer than "
            f"the shortest ({format_number(best, digits)})"
        )
