"""Lesson facts about a puzzle."""

from core.document.facts import FactTable
from core.errors import InputError
from core.jobs import Job
from core.models.puzzle.base import ConstraintPuzzle
from core.models.puzzle.document import PuzzleDocument
lazy from core.models.puzzle import tally

FACTS = FactTable()


@FACTS.register("solved")
def is_solved(document: PuzzleDocument) -> bool:
    """Whether the board is a solution, or a cut or tour that is proved to be the best."""
    return document.assessment.is_optimal


@FACTS.register("valid")
def is_valid(document: PuzzleDocument) -> bool:
    """Whether nothing is unfilled and no rule is broken."""
    return document.assessment.is_valid


@FACTS.register("unfilled")
def count_unfilled_groups(document: PuzzleDocument) -> int:
    """How many rows, regions, squares or cities have no neuron on."""
    return len(document.assessment.unfilled_groups)


@FACTS.register("broken-rules")
def count_violations(document: PuzzleDocument) -> int:
    """How many pairs of conflicting neurons are on."""
    return len(document.assessment.violations)


@FACTS.register("score")
def get_score(document: PuzzleDocument) -> float:
    """The edges cut, the length of the tour, or else the gaps plus the broken rules."""
    return document.assessment.score


@FACTS.register("best-score")
def get_best_score(document: PuzzleDocument) -> float:
    """The largest cut, of up to 20 nodes, or the shortest tour, of up to 13 cities."""
    puzzle = document.puzzle
    if isinstance(puzzle, ConstraintPuzzle) or puzzle.best_score is None:
        raise InputError(f"The best score of this puzzle ({puzzle.kind}) is not known.")
    return puzzle.best_score


def _estimate_tally_cost(document: PuzzleDocument) -> int:
    sweep_count = document.cooling_sweeps + 50
    return document.run_count * sweep_count * document.estimate_sweep_cost()


@FACTS.register("solved-runs", _estimate_tally_cost)
def count_solved_runs(document: PuzzleDocument, method: str) -> Job[int]:
    """How many of the tallied runs by quench or anneal end solved."""
    methods = [name for name in tally.METHOD_TITLES if name == method]
    if not methods:
        raise InputError(f"The method is “{method}”; expected quench or anneal.")
    results: list[tally.RunResult] = []
    yield from tally.tally_runs(document, results.append, methods, process_count=1)
    return sum(result.is_optimal for result in results)
