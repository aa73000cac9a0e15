"""Reads a puzzle from a text file."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from core.document.validation import validate_document
from core.files.disk import read_file_bytes
from core.limits import MAX_PUZZLE_TEXT_LENGTH
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.examples import EXAMPLES
from core.models.puzzle.parsing import parse_puzzle

# The name of the example whose kind and parameters a file gets.
_EXAMPLE_BY_SUFFIX = {".sdk": "sudoku", ".col": "colouring", ".edges": "max-cut", ".tsp": "tour"}
PUZZLE_SUFFIXES = tuple(_EXAMPLE_BY_SUFFIX)
TEXT_SUFFIXES = (".txt", ".csv", ".tsv")  # read as the kind of the open puzzle


def has_suffix(paths: Sequence[Path], suffixes: Sequence[str]) -> bool:
    return len(paths) == 1 and paths[0].suffix.lower() in suffixes


def read_puzzle_text(path: Path) -> str:
    with read_file_bytes(path) as data:
        MAX_PUZZLE_TEXT_LENGTH.check_amount(len(data))
        return data.decode("utf-8-sig", errors="replace")


def load_puzzle(path: Path) -> PuzzleDocument:
    """Return a new document for a file with one of `PUZZLE_SUFFIXES`."""
    template = EXAMPLES[_EXAMPLE_BY_SUFFIX[path.suffix.lower()]].puzzle
    document = PuzzleDocument(puzzle=parse_puzzle(read_puzzle_text(path), template))
    return validate_document(replace(document, title=path.stem))
