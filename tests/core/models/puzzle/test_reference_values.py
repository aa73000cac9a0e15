"""Fixed points, traps and success rates of the puzzles against their reference values."""

import numpy as np
import pytest
from msgspec.structs import replace

from core import state_space
from core.jobs import run_job
from core.models.puzzle import tally
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.examples import EXAMPLES, PETERSEN
from core.models.puzzle.graphs import Colouring, MaxCut
from core.models.puzzle.grids import Queens, Sudoku
from core.models.puzzle.tour import Tour

CITIES = EXAMPLES["tour"].puzzle.cities
EASY_SUDOKU = EXAMPLES["sudoku"].puzzle
HARD_SUDOKU = Sudoku(  # by Arto Inkala, 2012
    "800000000003600000070090200050007000000045700000100030001000068008500010090000400"
)


def collect_results(puzzle, method, run_count, sweeps=1):
    document = replace(PuzzleDocument(puzzle=puzzle), cooling_sweeps=sweeps, run_count=run_count)
    results = []
    run_job(tally.tally_runs(document, results.append, [method], process_count=1))
    return results


@pytest.mark.parametrize(
    ("puzzle", "method", "sweeps", "run_count", "min_rate", "max_rate"),
    [
        (Queens(8, "rook", 2), "quench", 1, 20, 1, 1),
        (Queens(), "anneal", 1000, 10, 0.9, 1),
        (Queens(penalty=2), "anneal", 100, 40, 0.1, 0.45),
        (Colouring(), "anneal", 20, 60, 0.68, 0.95),
        (EXAMPLES["heawood"].puzzle, "anneal", 100, 20, 0.95, 1),
        (EASY_SUDOKU, "quench", 1, 20, 0, 0),
        (EASY_SUDOKU, "anneal", 300, 16, 0.55, 0.95),
        (EASY_SUDOKU, "anneal", 1000, 4, 1, 1),
        (replace(EASY_SUDOKU, penalty=2), "anneal", 1000, 5, 0, 0.4),
        (HARD_SUDOKU, "anneal", 1000, 2, 0, 0),
    ],
)
def test_success_rate_matches_reference(puzzle, method, sweeps, run_count, min_rate, max_rate):
    results = collect_results(puzzle, method, run_count, sweeps)
    assert min_rate <= np.mean([result.is_optimal for result in results]) <= max_rate


@pytest.mark.parametrize(("puzzle", "expected"), [(EASY_SUDOKU, 153), (HARD_SUDOKU, 254)])
def test_sudoku_has_reference_free_neurons(puzzle, expected):
    assert np.count_nonzero(~PuzzleDocument(puzzle=puzzle).clamped) == expected


def test_queens_has_reference_fixed_points():
    """A penalty above 1 makes a conflict unstable, so only boards without one are candidates."""
    network = PuzzleDocument().network
    boards, is_conflict = np.zeros((1, 64), bool), network.weights() < 0
    for square in range(64):
        extended = boards[~boards[:, is_conflict[square]].any(axis=1)]
        extended[:, square] = True
        boards = np.vstack([boards, extended])
    states = np.where(boards, np.int8(1), np.int8(-1))
    is_fixed = ~network.find_unstable_neurons_batch(states).any(axis=1)
    assert np.bincount(boards[is_fixed].sum(axis=1)).tolist() == [0] * 5 + [728, 6912, 2456, 92]


@pytest.mark.parametrize(
    ("puzzle", "fixed_point_counts", "best_basin"),
    [
        (EXAMPLES["max-cut"].puzzle, {16: 10, 15: 22}, 0.636),
        (EXAMPLES["heawood"].puzzle, {21: 2, 15: 56}, 0.716),
        (EXAMPLES["frucht"].puzzle, {15: 2, 14: 22}, 0.242),
        (MaxCut(PETERSEN), {12: 10}, 1),
    ],
)
def test_max_cut_has_reference_traps_and_basins(puzzle, fixed_point_counts, best_basin):
    space = state_space(PuzzleDocument(puzzle=puzzle).network)
    cuts = (len(puzzle.graph.edges) - space.energies[space.roots]) / 2
    assert dict(zip(*np.unique(cuts, return_counts=True), strict=True)) == fixed_point_counts
    assert space.basin_fractions[cuts == cuts.max()].sum() == pytest.approx(best_basin, abs=5e-4)


def test_tour_lengths_match_reference():
    distances = Tour(CITIES).distances
    orders = np.zeros((1, 1), np.int8)
    for city in range(1, 10):
        orders = np.vstack([np.insert(orders, stop, city, axis=1) for stop in range(1, city + 1)])
    orders = orders[orders[:, 1] < orders[:, -1]]  # one direction of each tour
    lengths = np.sort(distances[orders, np.roll(orders, 1, axis=1)].sum(axis=1))
    assert len(lengths) == 181_440
    assert lengths[:2] == pytest.approx([2.69067, 2.75174], abs=1e-5)
    assert lengths.mean() == pytest.approx(4.766, abs=5e-4)


@pytest.mark.parametrize(
    ("penalty", "method", "sweeps", "runs_per_map", "usual_ratio", "random_ratio"),
    [(1, "quench", 1, 20, 1.79, 1.81), (0.6, "anneal", 5000, 1, 1.06, 1.05)],
)
def test_tours_exceed_shortest_by_reference_ratio(
    penalty, method, sweeps, runs_per_map, usual_ratio, random_ratio
):
    rng = np.random.default_rng(1)
    random_maps = [tuple(map(tuple, rng.random((10, 2)).tolist())) for _ in range(3)]
    for maps, expected in (([CITIES], usual_ratio), (random_maps, random_ratio)):
        ratios = [
            result.score / tour.best_score
            for tour in (Tour(cities, penalty) for cities in maps)
            for result in collect_results(tour, method, 3 * runs_per_map // len(maps), sweeps)
            if result.is_valid
        ]
        assert len(ratios) >= (2 if method == "anneal" else 3 * runs_per_map)
        assert np.mean(ratios) == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(
    ("method", "penalty", "run_count", "min_valid", "expected_ratio"),
    [("quench", 1, 8, 1, 1.81), ("anneal", 0.75, 2, 0.85, 1.21)],
)
def test_tours_of_random_maps_match_reference(
    method, penalty, run_count, min_valid, expected_ratio
):
    ratios = []
    for cities in np.random.default_rng(0).random((10, 10, 2)).tolist():
        puzzle = Tour(tuple(map(tuple, cities)), penalty=penalty)
        results = collect_results(puzzle, method, run_count, 1000)
        ratios += [result.score / puzzle.best_score for result in results if result.is_valid]
    assert len(ratios) >= min_valid * 10 * run_count
    assert np.mean(ratios) == pytest.approx(expected_ratio, rel=0.06)
