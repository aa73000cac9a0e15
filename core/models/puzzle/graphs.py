"""Puzzles on an undirected graph: colouring and max-cut."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import Annotated, Self, override

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.arrays import Bools, Floats, Ints, Spins, to_spins
from core.errors import InputError
from core.limits import MAX_GRAPH_NODES
from core.models.puzzle import australia
from core.models.puzzle.base import (
    PENALTY,
    Annealing,
    Assessment,
    ConstraintPuzzle,
    Point,
    Puzzle,
    compare_pairs,
    format_penalty,
)
from core.models.puzzle.exact import compute_max_cut
from core.numbers import format_count
from core.parameters import declare_number
from core.random_stream import RandomStream

Edge = tuple[int, int]
COLOUR_NAMES = ("green", "violet", "orange", "blue", "pink", "lime", "brown", "teal")
MAX_NODE_NAME_LENGTH = 20


def check_board_points(field_name: str, points: Sequence[Point]) -> None:
    for x, y in points:
        if not (0 <= x <= 1 and 0 <= y <= 1):
            raise InputError(f"`{field_name}` has the point ({x:g}, {y:g}); expected 0 to 1.")


def compute_circle_points(point_count: int, radius: float = 0.45) -> tuple[Point, ...]:
    """Return points around the centre of the board, clockwise from the top."""
    angles = (math.tau * index / point_count for index in range(point_count))
    return tuple(
        (round(0.5 + radius * math.sin(angle), 4), round(0.5 - radius * math.cos(angle), 4))
        for angle in angles
    )


class Graph(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    names: tuple[str, ...]
    points: tuple[Point, ...]
    edges: tuple[Edge, ...]  # node indices, the smaller first

    @cached_property
    def edge_array(self) -> Ints:
        return np.array(self.edges, np.int64).reshape(-1, 2)

    @property
    def adjacency(self) -> Bools:
        matrix = np.zeros((len(self.names), len(self.names)), bool)
        first, second = self.edge_array.T
        matrix[first, second] = matrix[second, first] = True
        return matrix

    def validate_fields(self) -> None:
        node_count = len(self.names)
        if not node_count:
            raise InputError("A graph needs at least one node.")
        MAX_GRAPH_NODES.check_amount(node_count)
        if len(self.points) != node_count:
            raise InputError(f"`points` has {len(self.points)} entries; expected {node_count}.")
        check_board_points("points", self.points)
        for index, name in enumerate(self.names):
            if not 0 < len(name) <= MAX_NODE_NAME_LENGTH or name in self.names[:index]:
                raise InputError(
                    f"Node {index + 1} is called “{name[:40]}”; "
                    f"expected a unique name of 1 to {MAX_NODE_NAME_LENGTH} characters."
                )
        for first, second in self.edges:
            if not 0 <= first < second < node_count:
                raise InputError(
                    f"`edges` has [{first}, {second}]; expected two increasing node indices "
                    f"from 0 to {node_count - 1}."
                )
        if len(set(self.edges)) < len(self.edges):
            raise InputError("`edges` lists an edge twice.")

    def add_node(self, point: Point) -> Self:
        name = next(str(number) for number in count(1) if str(number) not in self.names)
        return replace(self, names=(*self.names, name), points=(*self.points, point))

    def remove_node(self, node: int) -> Self:
        edges = ((i - (i > node), j - (j > node)) for i, j in self.edges if node not in (i, j))
        return replace(
            self,
            names=self.names[:node] + self.names[node + 1 :],
            points=self.points[:node] + self.points[node + 1 :],
            edges=tuple(edges),
        )

    def toggle_edge(self, first: int, second: int) -> Self:
        edge = (min(first, second), max(first, second))
        return replace(self, edges=tuple(sorted(set(self.edges) ^ {edge})))


def create_graph(
    points: Sequence[Point], edges: Iterable[Edge], names: Iterable[str] | None = None
) -> Graph:
    """Normalise `edges`, and number the nodes from 1 unless `names` is given."""
    unique_edges = {(min(edge), max(edge)) for edge in edges}
    names = names or map(str, range(1, len(points) + 1))
    return Graph(tuple(names), tuple(points), tuple(sorted(unique_edges)))


AUSTRALIA = create_graph(australia.LABEL_POINTS, australia.BORDERS, australia.NAMES)


def _scale_to_canvas(graph: Graph, node_spacing: float) -> Floats:
    """Scale `graph.points` so that its closest nodes are `node_spacing` apart, within reason."""
    points: Floats = np.array(graph.points)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(len(points))
    scaled: Floats = points * (node_spacing / max(float(distances.min()), 0.1))
    return scaled


class Colouring(ConstraintPuzzle, frozen=True, tag="colouring"):
    graph: Graph = AUSTRALIA
    colour_count: Annotated[
        int, declare_number("Colours", 1, len(COLOUR_NAMES), "How many colours may be used")
    ] = 3
    penalty: Annotated[float, PENALTY] = 1.25
    prefers_map: bool = True  # has an effect only while `graph` is `AUSTRALIA`

    progress_text = "coloured"
    synapse_meaning = "to its other colours, and to this colour next door"

    @property
    def is_map(self) -> bool:
        return self.prefers_map and self.graph == AUSTRALIA

    @property
    @override
    def title(self) -> str:
        return "Map colouring"

    @property
    @override
    def group_shape(self) -> tuple[int, int]:
        return len(self.graph.names), self.colour_count

    @property
    @override
    def annealing(self) -> Annealing:
        return Annealing(0.3, 0.1, 100)

    @property
    @override
    def encoding_text(self) -> str:
        return (
            f"Neighbours must differ. Each colour of each {'region' if self.is_map else 'node'} "
            f"is a neuron, and two that clash have {format_penalty(self.penalty)}."
        )

    @property
    @override
    def solution_text(self) -> str:
        return "no neighbours share a colour"

    @override
    def validate_fields(self) -> None:
        self.graph.validate_fields()

    @override
    def get_neuron_name(self, neuron: int) -> str:
        node, colour = divmod(neuron, self.colour_count)
        return f"{self.graph.names[node]} {COLOUR_NAMES[colour]}"

    @cached_property
    @override
    def board_positions(self) -> Floats:
        return np.array(self.graph.points).repeat(self.colour_count, axis=0)

    @cached_property
    @override
    def canvas_positions(self) -> Floats:
        radius = max(1.7, 0.45 * self.colour_count)
        offsets = np.array(compute_circle_points(self.colour_count, radius)) - 0.5
        positions: Floats = _scale_to_canvas(self.graph, 2 * radius + 3)[:, None] + offsets
        return positions.reshape(-1, 2)

    @property
    @override
    def structure(self) -> Self:
        return replace(self, graph=replace(self.graph, points=()), prefers_map=False)

    @override
    def compute_conflicts(self) -> Bools:
        nodes, colours = np.divmod(np.arange(self.neuron_count), self.colour_count)
        are_neighbours: Bools = self.graph.adjacency[np.ix_(nodes, nodes)]
        return compare_pairs(nodes) | (are_neighbours & compare_pairs(colours))

    @override
    def compute_weights(self) -> Floats:
        return np.where(self.conflicts, -self.penalty, 0.0)


class MaxCut(Puzzle, frozen=True, tag="max-cut"):
    """W = −adjacency and θ = 0, so that cut = (edges − E) / 2."""

    graph: Graph

    units = "bipolar"
    score_name = "edges cut"
    synapse_meaning = "one along each of its edges"

    @property
    @override
    def title(self) -> str:
        return "Max-cut"

    @property
    @override
    def neuron_count(self) -> int:
        return len(self.graph.names)

    @property
    @override
    def annealing(self) -> Annealing:
        return Annealing(2.0, 0.2, 100)

    @property
    @override
    def encoding_text(self) -> str:
        return (
            "Split the nodes into two sides, + and −, with as many edges as possible between "
            "them. Each node is a neuron, and each edge has w = −1."
        )

    @override
    def validate_fields(self) -> None:
        self.graph.validate_fields()

    @override
    def get_neuron_name(self, neuron: int) -> str:
        return self.graph.names[neuron]

    @cached_property
    @override
    def board_positions(self) -> Floats:
        return np.array(self.graph.points)

    @cached_property
    @override
    def canvas_positions(self) -> Floats:
        return _scale_to_canvas(self.graph, 5)

    @property
    @override
    def structure(self) -> Self:
        return replace(self, graph=replace(self.graph, points=()))

    @override
    def compute_weights(self) -> Floats:
        return np.where(self.graph.adjacency, -1.0, 0.0)

    @property
    @override
    def threshold(self) -> float:
        return 0.0

    @override
    def create_start_state(self, seed: int) -> Spins:
        return to_spins(RandomStream(seed).draw_uniform(self.neuron_count) < 0.5)

    @property
    def best_score(self) -> int | None:
        return compute_max_cut(self.neuron_count, self.graph.edges)

    @override
    def prepare_exact_results(self) -> None:
        _ = self.best_score

    def find_cut_edges(self, state: Spins) -> Bools:
        first_sides, second_sides = state[self.graph.edge_array].T
        cut_mask: Bools = first_sides != second_sides
        return cut_mask

    @override
    def assess_state(self, state: Spins) -> Assessment:
        cut_mask = self.find_cut_edges(state)
        cut_size = int(cut_mask.sum())
        return Assessment(cut_size, is_optimal=cut_size in (self.best_score, len(cut_mask)))

    @override
    def describe_progress(self, assessment: Assessment) -> str:
        return f"{assessment.score} of {format_count(len(self.graph.edges), 'edge')} cut"

    @override
    def describe_outcome(self, assessment: Assessment) -> str:
        progress = self.describe_progress(assessment)
        if assessment.is_optimal:
            return f"{progress}: no cut is larger"
        if self.best_score is None:
            return f"{progress}. Whether a larger cut exists is not known"
        return f"Stuck: {progress}. The largest cut has {self.best_score}"
