"""Many runs of one puzzle, quenched and annealed, and the distribution of their results."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from core.jobs import Job
from core.models.puzzle.base import ConstraintPuzzle
from core.models.puzzle.document import Method, PuzzleDocument
from core.models.puzzle.examples import AnyPuzzle
from core.models.puzzle.graphs import MaxCut
from core.models.puzzle.tour import Tour
from core.numbers import format_number
from core.process_pool import stream_jobs
from core.tables import Table

METHOD_TITLES: dict[Method, str] = {"quench": "Quench", "anneal": "Anneal"}
MAX_BIN_COUNT = 7
MAX_SETTLING_SWEEPS = 200  # at T = 0; only edited weights or synchronous updates need more
_UPDATES_PER_YIELD = 4096
_EXCESS_PERCENTS = (1e-9, 5, 10, 25, 50)  # the upper edges of the bins of tour lengths
_EXCESS_LABELS = ("0", "≤5", "≤10", "≤25", "≤50", ">50")


class RunResult(NamedTuple):
    method: Method
    seed: int
    score: float
    is_valid: bool
    is_optimal: bool
    energy: float


class Histogram(NamedTuple):
    axis_label: str
    bins: dict[str, list[RunResult]]  # by label, the best first


def _run_trial(
    document: PuzzleDocument, trial: tuple[Method, int], emit: Callable[[RunResult], None]
) -> Job[None]:
    method, seed = trial
    start = document.start_run(method, seed)
    run = start.run
    end_clock = start.schedule_end_clock + MAX_SETTLING_SWEEPS * run.sweep_length
    chunk_length = max(1, _UPDATES_PER_YIELD * run.sweep_length // start.size)
    while not (run.is_settled or run.cycle_length) and run.clock < end_clock:
        run = run.advance_steps(min(chunk_length, end_clock - run.clock))
        yield run.clock / end_clock
    score, is_valid, is_optimal, *_ = document.puzzle.assess_state(run.state)
    emit(RunResult(method, seed, score, is_valid, is_optimal, run.energy))


def tally_runs(
    document: PuzzleDocument,
    on_result: Callable[[RunResult], object],
    methods: Sequence[Method] = ("quench", "anneal"),
    process_count: int | None = None,
) -> Job[None]:
    """Make `run_count` runs by each method, with the seeds 1, 2, …, as `start_run` starts them."""
    seeds = range(1, document.run_count + 1)
    trials = [(method, seed) for seed in seeds for method in methods]
    return stream_jobs(partial(_run_trial, document), trials, on_result, process_count)


def get_tally_key(document: PuzzleDocument) -> tuple[object, ...]:
    """Return a cache key that is equal for documents whose tallies are equal."""
    clamped = document.clamped
    return (
        document.puzzle.structure,
        document.thresholds,
        document.pins,
        document.transforms,
        clamped,
        b"" if clamped is None else document.state[clamped].tobytes(),
        (document.update, document.order, document.ties, document.energy_factor),
        (document.start_temperature, document.end_temperature, document.cooling_sweeps),
        document.run_count,
    )


def summarize_results(puzzle: AnyPuzzle, results: Sequence[RunResult], method: Method) -> str:
    """Return, for example, "82 of 100 solved". An unknown optimum gives no count of successes."""
    runs = [result for result in results if result.method == method]
    if not runs:
        return "no runs yet"
    successes = f"{sum(run.is_optimal for run in runs):,} of {len(runs):,} {puzzle.success_name}"
    if isinstance(puzzle, ConstraintPuzzle):
        return successes
    scores = [run.score for run in runs if run.is_valid]
    if not scores:
        return f"no tour in {len(runs):,}"
    mean = f"mean {format_number(fmean(scores), 3)}"
    if len(scores) < len(runs):
        mean = f"{len(runs) - len(scores):,} no tour, {mean}"
    if puzzle.best_score is not None:
        return f"{successes}, {mean}"
    best = min(scores) if isinstance(puzzle, Tour) else max(scores)
    return f"best of {len(runs):,} is {format_number(best)}, {mean}"


def create_histogram(puzzle: AnyPuzzle, results: Sequence[RunResult]) -> Histogram:
    if isinstance(puzzle, Tour):
        return _bin_tours(puzzle, results)
    best, step = 0, 1
    if isinstance(puzzle, MaxCut):
        best, step = puzzle.best_score or int(max((run.score for run in results), default=0)), -1
    deficits = [(int(result.score) - best) * step for result in results]
    worst = max(deficits, default=0)
    bin_width = max(1, -(-worst // (MAX_BIN_COUNT - 1)))  # the best score has a bin of its own
    labels = [str(best)]
    for first in range(1, worst + 1, bin_width):
        edges = {best + step * first, best + step * min(worst, first + bin_width - 1)}
        labels.append("–".join(map(str, sorted(edges))))
    bins: dict[str, list[RunResult]] = {label: [] for label in labels}
    for result, deficit in zip(results, deficits, strict=True):
        bins[labels[-(-deficit // bin_width)]].append(result)
    return Histogram(f"{puzzle.score_name} at the end", bins)


def _bin_tours(puzzle: Tour, results: Sequence[RunResult]) -> Histogram:
    lengths = [result.score for result in results if result.is_valid]
    best = min(lengths, default=0) if puzzle.best_score is None else puzzle.best_score
    bins: dict[str, list[RunResult]] = {label: [] for label in (*_EXCESS_LABELS, "none")}
    for result in results:
        excess_percent = 100 * (result.score / best - 1) if best else 0
        label = _EXCESS_LABELS[bisect_left(_EXCESS_PERCENTS, excess_percent)]
        bins[label if result.is_valid else "none"].append(result)
    reference = "the best tour found" if puzzle.best_score is None else "the shortest tour"
    return Histogram(f"% longer than {reference}", bins)


def create_results_table(puzzle: AnyPuzzle, results: Sequence[RunResult]) -> Table:
    is_constraint_puzzle = isinstance(puzzle, ConstraintPuzzle)
    is_decided = isinstance(puzzle, ConstraintPuzzle) or puzzle.best_score is not None
    rows = [
        (
            result.method,
            result.seed,
            result.score if result.is_valid or is_constraint_puzzle else None,
            "yes"
            if result.is_optimal
            else "no"
            if is_decided or not result.is_valid
            else "unknown",
            result.energy,
        )
        for result in results
    ]
    return Table(("method", "seed", puzzle.score_name, puzzle.success_name, "energy"), rows)


def tabulate_runs(document: PuzzleDocument) -> Job[Table]:
    results: list[RunResult] = []
    yield from tally_runs(document, results.append)
    return create_results_table(document.puzzle, results)
