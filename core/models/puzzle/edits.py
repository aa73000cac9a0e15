"""Edits that choose, change and run a puzzle."""

from typing import Annotated, override

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from core.document.document import MAX_SEED
from core.document.edits import Edit
from core.errors import InputError
from core.models.hopfield.layouts import select_farthest_point
from core.models.puzzle.base import ChoicePuzzle, Point
from core.models.puzzle.document import Method, PuzzleDocument
from core.models.puzzle.examples import EXAMPLES
from core.models.puzzle.graphs import Colouring, Graph, MaxCut
from core.models.puzzle.grids import Queens, Sudoku
from core.models.puzzle.parsing import parse_puzzle
from core.models.puzzle.tour import Tour
from core.numbers import validate_number


class PuzzleEdit(Edit[PuzzleDocument], frozen=True):
    model = PuzzleDocument


class ChoosePuzzle(PuzzleEdit, frozen=True, tag="choose-puzzle"):
    """Open the built-in puzzle `name`: queens, colouring, max-cut, sudoku, tour, petersen…"""

    name: str

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        if self.name not in EXAMPLES:
            raise InputError(
                f"There is no puzzle “{self.name}”; expected one of: {', '.join(EXAMPLES)}."
            )
        return document.with_new_puzzle(EXAMPLES[self.name].puzzle)


class EnterPuzzle(PuzzleEdit, frozen=True, tag="enter-puzzle"):
    """Read `text` as a Sudoku, a list of edges or a list of cities."""

    text: str

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        puzzle = parse_puzzle(self.text, document.puzzle)
        is_similar = puzzle.kind == document.puzzle.kind
        if is_similar and puzzle.annealing == document.puzzle.annealing:
            return document.with_puzzle(puzzle)
        return document.with_new_puzzle(puzzle)


class StartRun(PuzzleEdit, frozen=True, tag="start-run"):
    """Clear the board for a run by `method`, "quench" or "anneal", with `seed` or the next one."""

    method: Method
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] | None = None

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        next_seed = (document.seed + 1) % (MAX_SEED + 1)
        return document.start_run(self.method, next_seed if self.seed is None else self.seed)


def _check_index(noun: str, index: int, count: int) -> None:
    if not 0 <= index < count:
        raise InputError(f"The {noun} index is {index}; expected one from 0 to {count - 1}.")


class SetGiven(PuzzleEdit, frozen=True, tag="set-given"):
    """Give `digit` to a Sudoku's `square`, counted row by row from 0. The digit 0 empties it."""

    has_neuron_indices = True
    square: int
    digit: int

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        puzzle = document.puzzle
        if not isinstance(puzzle, Sudoku):
            raise InputError(f"Only a Sudoku has given digits, and this is {puzzle.kind}.")
        _check_index("square", self.square, len(puzzle.givens))
        if not 0 <= self.digit <= puzzle.side:
            raise InputError(f"The digit is {self.digit}; expected 1 to {puzzle.side}, or 0.")
        givens = f"{puzzle.givens[: self.square]}{self.digit}{puzzle.givens[self.square + 1 :]}"
        if givens == puzzle.givens:
            return document
        return document.with_puzzle(replace(puzzle, givens=givens))


def get_node_points(document: PuzzleDocument) -> tuple[Point, ...]:
    """Return the position of each node or city."""
    puzzle = document.puzzle
    if isinstance(puzzle, Queens | Sudoku):
        raise InputError(f"This puzzle ({puzzle.kind}) has no nodes or cities.")
    return puzzle.cities if isinstance(puzzle, Tour) else puzzle.graph.points


def _get_graph_puzzle(document: PuzzleDocument) -> Colouring | MaxCut:
    if not isinstance(document.puzzle, Colouring | MaxCut):
        raise InputError(f"This puzzle ({document.puzzle.kind}) has no graph.")
    return document.puzzle


def _with_graph(document: PuzzleDocument, graph: Graph) -> PuzzleDocument:
    """Replace the graph. The nodes that remain keep their states."""
    graph.validate_fields()
    old_puzzle = _get_graph_puzzle(document)
    puzzle, old_names = replace(old_puzzle, graph=graph), old_puzzle.graph.names
    old_rows = dict(zip(old_names, document.state.reshape(len(old_names), -1), strict=True))
    off_row = np.full(document.size // len(old_names), -1, np.int8)
    state = np.concatenate([old_rows.get(name, off_row) for name in graph.names])
    return document.with_puzzle(puzzle, state)


def _clip_to_board(point: Point) -> Point:
    x, y = (round(min(max(validate_number(value, "A position"), 0), 1), 4) for value in point)
    return x, y


class CycleChoice(PuzzleEdit, frozen=True, tag="next-choice"):
    """Give a `node`, counted from 0, its next colour or stop, or move it to the other side."""

    has_neuron_indices = True
    node: int

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        _check_index("node", self.node, len(get_node_points(document)))
        if not isinstance(document.puzzle, ChoicePuzzle):
            return document.toggle_neurons([self.node])
        neurons, state = document.puzzle.groups[self.node], document.state.copy()
        next_choice = np.flatnonzero(state[neurons] > 0).max(initial=-1) + 1
        state[neurons] = np.where(np.arange(len(neurons)) == next_choice, 1, -1)
        return document.with_state(state)


class AddNode(PuzzleEdit, frozen=True, tag="add-node"):
    """Add a node or city `at` [x, y], each from 0 to 1, or else where there is most room."""

    at: Point | None = None

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        points, puzzle = get_node_points(document), document.puzzle
        point = _clip_to_board(self.at or _find_free_point(points))
        if isinstance(puzzle, Tour):
            return document.with_puzzle(replace(puzzle, cities=(*points, point)))
        return _with_graph(document, _get_graph_puzzle(document).graph.add_node(point))


def _find_free_point(points: tuple[Point, ...]) -> Point:
    candidates = np.mgrid[0.15:0.85:15j, 0.15:0.85:15j].reshape(2, -1).T
    return select_farthest_point(candidates, np.array(points))


class MoveNode(PuzzleEdit, frozen=True, tag="move-node"):
    """Move a `node` or city, counted from 0, `to` [x, y]."""

    has_neuron_indices = True
    node: int
    to: Point

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        points, puzzle = list(get_node_points(document)), document.puzzle
        _check_index("node", self.node, len(points))
        points[self.node] = _clip_to_board(self.to)
        if isinstance(puzzle, Tour):
            return replace(
                document.with_cue(document.state), puzzle=replace(puzzle, cities=tuple(points))
            )
        puzzle = _get_graph_puzzle(document)
        graph = replace(puzzle.graph, points=tuple(points))
        return replace(document, puzzle=replace(puzzle, graph=graph))


class RemoveNode(PuzzleEdit, frozen=True, tag="remove-node"):
    """Remove a `node` with its edges, or a city. It is counted from 0."""

    has_neuron_indices = True
    node: int

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        points, puzzle = list(get_node_points(document)), document.puzzle
        _check_index("node", self.node, len(points))
        if isinstance(puzzle, Tour):
            del points[self.node]
            return document.with_puzzle(replace(puzzle, cities=tuple(points)))
        return _with_graph(document, _get_graph_puzzle(document).graph.remove_node(self.node))


class ToggleEdge(PuzzleEdit, frozen=True, tag="toggle-edge"):
    """Join two `nodes`, counted from 0, or remove the edge between them."""

    has_neuron_indices = True
    nodes: tuple[int, int]

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        return _with_graph(document, _get_graph_puzzle(document).graph.toggle_edge(*self.nodes))


class ToggleMap(PuzzleEdit, frozen=True, tag="toggle-map"):
    """Draw Australia as a graph that can be edited, or as a map again."""

    @override
    def apply(self, document: PuzzleDocument) -> PuzzleDocument:
        puzzle = document.puzzle
        if not isinstance(puzzle, Colouring):
            raise InputError(f"This puzzle ({puzzle.kind}) has no map.")
        return replace(document, puzzle=replace(puzzle, prefers_map=not puzzle.prefers_map))
