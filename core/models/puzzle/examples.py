"""The built-in puzzles."""

from collections.abc import Sequence
from typing import NamedTuple

from core.models.puzzle.graphs import Colouring, Graph, MaxCut, compute_circle_points, create_graph
from core.models.puzzle.grids import Queens, Sudoku
from core.models.puzzle.tour import Tour

AnyPuzzle = Queens | Colouring | MaxCut | Sudoku | Tour


class Example(NamedTuple):
    title: str
    puzzle: AnyPuzzle


def _create_chorded_cycle(offsets: Sequence[int]) -> Graph:
    """Return a cycle in which node i is also joined to node i + `offsets[i]` (LCF notation)."""
    size = len(offsets)
    edges = [(i, (i + step) % size) for i, offset in enumerate(offsets) for step in (1, offset)]
    return create_graph(compute_circle_points(size), edges)


_PENTAGONS = compute_circle_points(5, 0.47) + compute_circle_points(5, 0.24)
_OUTER_CYCLE = [(i, (i + 1) % 5) for i in range(5)]
PETERSEN = create_graph(
    _PENTAGONS, _OUTER_CYCLE + [(5 + i, j) for i in range(5) for j in (i, 5 + (i + 2) % 5)]
)
GROTZSCH = create_graph(
    (*_PENTAGONS, (0.5, 0.5)),
    _OUTER_CYCLE + [(5 + i, j) for i in range(5) for j in ((i + 1) % 5, (i - 1) % 5, 10)],
)
_TRIANGLE = create_graph(compute_circle_points(3, 0.25), [(0, 1), (1, 2), (0, 2)])
_EASY_SUDOKU = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"
# The ten cities that are customary for Hopfield and Tank's network.
_CITY_XS = (0.4, 0.2439, 0.1707, 0.2293, 0.5171, 0.8732, 0.6878, 0.8488, 0.6683, 0.6195)
_CITY_YS = (0.4439, 0.1463, 0.2293, 0.761, 0.9414, 0.6536, 0.5219, 0.3609, 0.2536, 0.2634)

# The first example of each kind has the name of the kind.
EXAMPLES = {
    "queens": Example("Eight queens", Queens()),
    "colouring": Example("Australia", Colouring()),
    "petersen": Example("Petersen graph", Colouring(PETERSEN)),
    "own-colouring": Example("Draw my own", Colouring(_TRIANGLE)),
    "max-cut": Example("Grötzsch graph", MaxCut(GROTZSCH)),
    "heawood": Example("Heawood graph", MaxCut(_create_chorded_cycle((5, -5) * 7))),
    "frucht": Example(
        "Frucht graph", MaxCut(_create_chorded_cycle((-5, -2, -4, 2, 5, -2, 2, 5, -2, -5, 4, 2)))
    ),
    "own-max-cut": Example("Draw my own", MaxCut(_TRIANGLE)),
    "sudoku": Example("Easy 9 × 9", Sudoku(_EASY_SUDOKU)),
    "empty-sudoku": Example("Empty 9 × 9", Sudoku()),
    "small-sudoku": Example("Easy 4 × 4", Sudoku("1000002003000004")),
    "empty-small-sudoku": Example("Empty 4 × 4", Sudoku("0" * 16)),
    "tour": Example("Ten cities", Tour(tuple(zip(_CITY_XS, _CITY_YS, strict=True)))),
    "circle-tour": Example("Eight in a circle", Tour(compute_circle_points(8, 0.42))),
}
