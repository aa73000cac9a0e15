"""The `ModelSpec` of the puzzles."""

from functools import partial

from core.document.model_spec import ModelSpec, Preset
from core.document.panels import PanelSpec
from core.models.hopfield import edits as network_edits
from core.models.hopfield import facts as network_facts
from core.models.puzzle import edits, facts
from core.models.puzzle.circuit import PuzzleCircuit
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.examples import EXAMPLES
from core.models.puzzle.panels import PUZZLE_ROWS


def create_example_document(name: str) -> PuzzleDocument:
    return PuzzleDocument(puzzle=EXAMPLES[name].puzzle)


def _create_preset(name: str, title: str, tooltip: str) -> Preset:
    return Preset(f"new-{name}", title, tooltip, partial(create_example_document, name), section=70)


SPEC = ModelSpec(
    PuzzleDocument,
    PuzzleCircuit,
    edits=(
        edits.ChoosePuzzle,
        edits.EnterPuzzle,
        edits.StartRun,
        edits.SetGiven,
        edits.CycleChoice,
        edits.AddNode,
        edits.MoveNode,
        edits.RemoveNode,
        edits.ToggleEdge,
        edits.ToggleMap,
        network_edits.UpdateNeuron,
        network_edits.IncrementSeed,
        network_edits.ClampNeurons,
        network_edits.SetThreshold,
        network_edits.ClearPinnedWeights,
    ),
    facts=(*facts.FACTS, *network_facts.FACTS),
    presets=[
        _create_preset("queens", "Eight queens", "Anneal a network until no queen attacks another"),
        _create_preset("sudoku", "Sudoku", "Type a Sudoku, and let 729 neurons solve it"),
        _create_preset("tour", "Tour of cities", "Drag cities, and search for a short round trip"),
    ],
    thumbnail="optimisation",
    panels=[PanelSpec("puzzle", "Puzzle", "The puzzle and its settings", PUZZLE_ROWS)],
    perturbation=edits.StartRun("anneal"),
)
