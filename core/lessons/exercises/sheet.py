"""The data model of an exercise: its statement, its diagram and its parts with their answers."""

from collections.abc import Sequence
from typing import NamedTuple


class ExerciseTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    given_column_count: int = 1  # leading columns that are filled in on the unsolved sheet
    wide_column: int | None = None  # index of the column that contains a full expression


ExerciseBlock = str | ExerciseTable


class ExercisePart(NamedTuple):
    question: str
    # The unsolved sheet shows its tables blank, or else blank space.
    answer: Sequence[ExerciseBlock]
    key_heading: str  # of this part's column in a marking key
    key_lines: Sequence[str]  # the results without the calculations


class DiagramNode(NamedTuple):
    name: str
    value: str = ""
    is_on: bool = False


class DiagramLink(NamedTuple):
    pre: int
    post: int
    is_directed: bool = False
    is_negative: bool = False


class NetworkDiagram(NamedTuple):
    """It shows only what the statement gives, so no weight that the student must calculate."""

    nodes: Sequence[DiagramNode]
    links: Sequence[DiagramLink]
    caption: str
    input_count: int = 0  # the nodes of the first of two layers; 0 places all nodes on a ring


class Exercise(NamedTuple):
    title: str
    statement: Sequence[ExerciseBlock]
    parts: Sequence[ExercisePart]
    diagram: NetworkDiagram
