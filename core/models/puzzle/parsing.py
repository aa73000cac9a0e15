"""Reads a Sudoku, a list of edges or a list of cities from typed, pasted or imported text."""

import re

import numpy as np
from msgspec.structs import replace

from core.errors import InputError
from core.limits import MAX_CITIES, MAX_GRAPH_NODES, MAX_PUZZLE_TEXT_LENGTH
from core.models.puzzle.base import Point
from core.models.puzzle.examples import AnyPuzzle
from core.models.puzzle.graphs import Colouring, Graph, MaxCut, compute_circle_points, create_graph
from core.models.puzzle.grids import Sudoku
from core.models.puzzle.tour import Tour
from core.numbers import parse_number

_BOARD_MARGIN = 0.05
_NUMBER_PATTERN = re.compile(r"[-−+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def parse_puzzle(text: str, template: AnyPuzzle) -> AnyPuzzle:
    """Read `text` as the kind of `template`, keeping its parameters. Queens accept a Sudoku."""
    MAX_PUZZLE_TEXT_LENGTH.check_amount(len(text))
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    if not "".join(lines).strip():
        raise InputError("The text is empty; expected a Sudoku, edges or cities.")
    puzzle: AnyPuzzle
    match template:
        case Colouring() | MaxCut():
            puzzle = replace(template, graph=_parse_graph(lines))
        case Tour():
            cities, scale = _parse_cities(lines)
            puzzle = replace(template, cities=cities, scale=scale)
        case Sudoku():
            puzzle = replace(template, givens=_parse_givens(lines))
        case _:
            puzzle = Sudoku(_parse_givens(lines))
    puzzle.validate_fields()
    return puzzle


def _parse_givens(lines: list[str]) -> str:
    """Empty squares are 0 . _ * x or empty spreadsheet cells. Rules between boxes are ignored."""
    for delimiter in "\t,;":
        rows = [line.split(delimiter) for line in lines if delimiter in line]
        cells = [cell.strip() or "0" for row in rows for cell in row]
        if len(cells) == len("".join(cells)) == len(rows) ** 2 > 0:
            lines = cells
            break
    symbols = re.sub(r"[\s|+\-=,;\[\]()─-╿]", "", "".join(lines))
    return re.sub(r"[._*xX?·]", "0", symbols)


def _parse_graph(lines: list[str]) -> Graph:
    """Read items such as `A-B` or `A B`, or the `e 1 2` lines of a DIMACS file."""
    header = next(filter(None, (re.match(r"p\s+\w+\s+(\d{1,9})\s", line) for line in lines)), None)
    indices: dict[str, int] = {}
    if header:
        MAX_GRAPH_NODES.check_amount(int(header[1]))
        indices = {str(index + 1): index for index in range(int(header[1]))}
        lines = [line[2:] for line in lines if line.startswith("e ")]
    edges = []
    for item in re.split("[\n;]", "\n".join(lines)):
        item = re.sub(r"\s*[-–—]+\s*", "-", item)
        for part in re.split(r"[\s,]+", item) if "-" in item else [item]:
            names = re.findall(r"[^\s,-]+", part)
            if len(names) > 2 and "-" not in part:
                raise InputError(f"“{part[:40]}” has {len(names)} names; expected an edge, as A-B.")
            nodes = [indices.setdefault(name, len(indices)) for name in names]
            for name, first, second in zip(names, nodes, nodes[1:], strict=False):
                if first == second:
                    raise InputError(f"An edge joins “{name[:40]}” to itself.")
                edges.append((first, second))
    MAX_GRAPH_NODES.check_amount(len(indices))
    return create_graph(compute_circle_points(len(indices)), edges, indices)


def _parse_cities(lines: list[str]) -> tuple[tuple[Point, ...], float]:
    """Read rows that end in x and y, with y upwards. Return board points and the board's side."""
    stripped_lines = [line.strip() for line in lines]
    if "NODE_COORD_SECTION" in stripped_lines:  # the header of a TSPLIB file ends here
        lines = lines[stripped_lines.index("NODE_COORD_SECTION") + 1 :]
    items = [item.strip() for item in re.split("[\n;]", "\n".join(lines))]
    rows = []
    for index, item in enumerate(filter(None, items)):
        cells = re.findall(r"[^\s,()\[\]]+", item)
        is_number = [bool(_NUMBER_PATTERN.fullmatch(cell)) for cell in cells]
        if is_number[-2:] == [True, True] and sum(is_number) <= 3:
            rows.append([parse_number(cell) for cell in cells[-2:]])
        elif any(is_number) or (index and item != "EOF"):
            raise InputError(f"Row {index + 1} is “{item[:40]}”; expected a city's x and y.")
    if not rows:
        raise InputError("The text has no cities; expected x and y in each row.")
    MAX_CITIES.check_amount(len(rows))
    points = np.array(rows) * (1, -1)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = float((high - low).max()) / (1 - 2 * _BOARD_MARGIN) or 1.0
    board_points = (points - (low + high) / 2) / scale + 0.5
    return tuple((x, y) for x, y in board_points.tolist()), scale
