"""The rows of the Puzzle panel."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Struct

from core.document import panels
from core.document.named_patterns import PatternCommand
from core.models.hopfield.edits import ClearPinnedWeights
from core.models.puzzle import edits
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.examples import EXAMPLES
from core.models.puzzle.graphs import AUSTRALIA, Colouring
from core.parameters import declare_choice, list_parameter_paths

_KIND_TITLES = {
    "queens": "Queens",
    "colouring": "Colouring",
    "max-cut": "Max-cut",
    "sudoku": "Sudoku",
    "tour": "Tour",
}
_PENALTY_PATH = "puzzle.penalty"


class KindChoice(Struct, frozen=True):
    kind: Annotated[str, declare_choice("Puzzle", _KIND_TITLES, "What the network is to solve")]


def _match_kinds(*kinds: str) -> Callable[[PuzzleDocument], bool]:
    return lambda document: document.puzzle.kind in kinds


def _list_puzzle_paths(document: PuzzleDocument) -> list[str]:
    paths = list_parameter_paths(document.puzzle, "puzzle.")
    return [path for path in paths if path != _PENALTY_PATH]


def _list_penalty_paths(document: PuzzleDocument) -> list[str]:
    return [_PENALTY_PATH] if hasattr(document.puzzle, "penalty") else []


def _has_map(document: PuzzleDocument) -> bool:
    return isinstance(document.puzzle, Colouring) and document.puzzle.graph == AUSTRALIA


def _is_map(document: PuzzleDocument) -> bool:
    return isinstance(document.puzzle, Colouring) and document.puzzle.is_map


def _create_entry(label: str, tooltip: str, placeholder: str, *kinds: str) -> panels.Entry:
    commands = {"Enter": lambda _, text: PatternCommand(edits.EnterPuzzle(text))}
    return panels.Entry(
        label, tooltip, commands, "", placeholder, clears_text=True, is_visible=_match_kinds(*kinds)
    )


PUZZLE_ROWS: list[panels.PanelRow] = [
    panels.DerivedFields(
        lambda document: KindChoice(document.puzzle.kind),
        lambda values: edits.ChoosePuzzle(values.kind),
    ),
    panels.Fields(_list_puzzle_paths),
    panels.Text(lambda document: document.puzzle.encoding_text),
    panels.Button(
        "Compare many runs", "Tally how often a quench and annealing succeed", "tally-runs", False
    ),
    panels.Heading(lambda document: "" if document.puzzle.kind == "queens" else "Start from"),
    *(
        panels.Button(
            example.title,
            "Replace the puzzle. Undo brings it back",
            edits.ChoosePuzzle(name),
            is_visible=_match_kinds(example.puzzle.kind),
        )
        for name, example in EXAMPLES.items()
        if name != "queens"
    ),
    panels.Button(
        lambda document: "Edit the map as a graph" if _is_map(document) else "Show as a map",
        "Each region is a node, and each border an edge",
        edits.ToggleMap(),
        is_visible=_has_map,
    ),
    _create_entry("Digits", "16 or 81 digits, with 0 or . for empty", "53..7.…", "sudoku"),
    _create_entry("Edges", "Pairs of node names", "A-B, B-C, C-A", "colouring", "max-cut"),
    _create_entry("Cities", "The x and y of each city", "0 0; 4 1; 2 3", "tour"),
    panels.Folded(
        "Penalty and cooling",
        [
            panels.Fields(_list_penalty_paths),
            panels.Fields(["start_temperature", "end_temperature", "cooling_sweeps"]),
            panels.Fields(["run_count", "seed", "title"]),
        ],
    ),
    panels.Button(
        "Clear hand edits",
        "Let the puzzle decide every weight again",
        ClearPinnedWeights(),
        is_visible=lambda document: bool(document.pins),
    ),
]
