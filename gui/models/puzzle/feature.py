"""Registers the puzzles' views, actions and imports."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData

from core.files import puzzles
from core.models.puzzle.document import Method, PuzzleDocument
from core.models.puzzle.edits import AddNode, EnterPuzzle, StartRun
from core.models.puzzle.grids import Queens, Sudoku
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.files.file_types import format_name_filter
from gui.shell.registry import ActionSpec, Feature, FileOpener, ViewSpec, match_model
from gui.shell.session import Session
from gui.views.actions import create_document_predicate
lazy from gui.models.puzzle.board import Board
lazy from gui.models.puzzle.graph_view import GraphView
lazy from gui.models.puzzle.tally_view import TallyView
lazy from gui.views.stage import StageView

is_puzzle = match_model(PuzzleDocument)
_has_nodes = create_document_predicate(
    PuzzleDocument, lambda document: not isinstance(document.puzzle, Queens | Sudoku)
)


def _create_run_action(method: Method, shortcut: str, tooltip: str) -> ActionSpec:
    return ActionSpec(
        method,
        method.capitalize(),
        lambda window: window.session.apply_and_run(StartRun(method)),
        "Run",
        tooltip,
        shortcuts=shortcut,
        section=20,
        is_applicable=is_puzzle,
        toolbar="tools",
    )


def _show_tally(window: WindowContext) -> None:
    window.panel_area.show_view("tally")
    window.get_view("tally", TallyView).restart_tally()


def _open_file(window: WindowContext, paths: Sequence[Path]) -> None:
    """A file with a puzzle's suffix opens as a document; other text replaces the open puzzle."""
    if puzzles.has_suffix(paths, puzzles.PUZZLE_SUFFIXES):
        window.document_manager.create_document(partial(puzzles.load_puzzle, paths[0]), "Reading")
    elif paths:
        window.session.apply_edit(EnterPuzzle(puzzles.read_puzzle_text(paths[0])))


def _prompt_import(window: WindowContext) -> None:
    suffixes = puzzles.PUZZLE_SUFFIXES + puzzles.TEXT_SUFFIXES
    name_filter = format_name_filter("Sudokus, graphs and cities", suffixes)
    _open_file(window, dialogs.ask_open_paths(window, "Import a puzzle", name_filter)[:1])


def _claims_drop(session: Session, paths: Sequence[Path]) -> bool:
    return is_puzzle(session) and puzzles.has_suffix(paths, puzzles.TEXT_SUFFIXES)


def _paste_puzzle(window: WindowContext, mime_data: QMimeData) -> bool:
    is_accepted = is_puzzle(window.session) and bool(mime_data.text().strip())
    if is_accepted:
        window.session.apply_edit(EnterPuzzle(mime_data.text()))
    return is_accepted


FEATURE = Feature(
    views=(
        ViewSpec(
            "board",
            "Board",
            "stage",
            lambda session: StageView(session, Board(session)),
            "The network's state as a puzzle",
            is_applicable=is_puzzle,
            order=5,
        ),
        ViewSpec(
            "puzzle-graph",
            "Graph",
            "middle",
            lambda session: GraphView(session),
            "The puzzle's neurons and synapses, beside the board",
            is_applicable=is_puzzle,
            order=6,
        ),
        ViewSpec(
            "tally",
            "Many runs",
            "middle",
            lambda session: TallyView(session),
            "Where many quenches and many annealing runs end",
            is_applicable=is_puzzle,
            order=7,
            is_preferred=lambda session: False,
            reveals_answer=True,
            has_table=True,
        ),
    ),
    actions=(
        _create_run_action("quench", "Q", "Clear the board and run at T = 0: only downhill"),
        _create_run_action("anneal", "Shift+Q", "Clear the board and run while T falls slowly"),
        ActionSpec(
            "tally-runs",
            "Compare many runs",
            _show_tally,
            "Run",
            "Tally how often a quench and annealing succeed",
            section=20,
            is_applicable=is_puzzle,
        ),
        ActionSpec(
            "add-node",
            "Add a node or city",
            lambda window: window.session.apply_edit(AddNode()),
            "Edit",
            "Add one where there is most room",
            shortcuts="Ins",
            section=20,
            is_applicable=_has_nodes,
        ),
        ActionSpec(
            "import-puzzle",
            "Puzzle…",
            _prompt_import,
            "File/Import",
            "A Sudoku, a list of edges or a list of cities",
            section=60,
            is_applicable=is_puzzle,
            needs_network=False,
        ),
    ),
    openers=(
        FileOpener(
            lambda paths: puzzles.has_suffix(paths, puzzles.PUZZLE_SUFFIXES),
            _open_file,
            _open_file,
            _claims_drop,
        ),
    ),
    paste_handlers=(_paste_puzzle,),
)
