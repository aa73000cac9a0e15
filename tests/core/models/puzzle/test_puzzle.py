"""The puzzles' encodings, exact searches, edits, text formats and tallies."""

import math
from itertools import combinations, permutations, product

import numpy as np
import pytest
from msgspec.structs import replace

from core.arrays import to_spins
from core.document.circuit import find_strongest_weights
from core.document.editor import Editor
from core.document.edits import FlipNeurons, SetParameter, SetWeight, apply_edit
from core.document.playback import PlaybackController
from core.errors import InputError
from core.files import hebb
from core.files.puzzles import load_puzzle
from core.files.weights import create_from_weights
from core.jobs import run_job
from core.models.catalog import create_circuit
from core.models.hopfield.arithmetic import format_update_decision
from core.models.hopfield.edits import AddNeuron, ClampNeurons
from core.models.hopfield.memories import StoreState
from core.models.puzzle import edits, exact, tally
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.examples import EXAMPLES
from core.models.puzzle.graphs import Colouring, MaxCut, compute_circle_points, create_graph
from core.models.puzzle.grids import Queens, Sudoku
from core.models.puzzle.parsing import parse_puzzle
from core.models.puzzle.spec import create_example_document
from core.models.puzzle.tour import Tour
from core.parameters import with_values


def apply_edits(document, *edit_list):
    for edit in edit_list:
        document = apply_edit(edit, document)
    return document


def finish_run(document):
    ended = document.advance_steps(10**7)
    assert ended.has_ended
    return ended


def get_status(document):
    return create_circuit(document).get_status()


def collect_results(document, process_count=1):
    results = []
    run_job(tally.tally_runs(document, results.append, process_count=process_count))
    return results


def enumerate_states(size):
    return to_spins((np.arange(2**size)[:, None] >> np.arange(size)) & 1 == 1)


def list_solutions(puzzle):
    """Every state with one choice per group in which the weights join no two active neurons."""
    partial_solutions = [()]
    for group in puzzle.groups.tolist():
        partial_solutions = [
            (*chosen, neuron)
            for chosen in partial_solutions
            for neuron in group
            if not any(puzzle.weights[neuron, other] for other in chosen)
        ]
    return partial_solutions


@pytest.mark.parametrize(
    ("puzzle", "solution_count", "energy"),
    [
        (Queens(), 92, -8),
        (Queens(5, "rook"), 120, -5),
        (Colouring(), 18, -7),
        (EXAMPLES["petersen"].puzzle, 120, -10),
        (Sudoku("0" * 16), 288, -16),
    ],
)
def test_solutions_have_reference_count_and_energy(puzzle, solution_count, energy):
    solutions, document = list_solutions(puzzle), PuzzleDocument(puzzle=puzzle)
    assert len(solutions) == solution_count
    for solution in solutions[::7]:
        solved = document.toggle_neurons(list(solution))
        assert solved.assessment.is_optimal and solved.run.energy == energy
        assert not solved.run.unstable_mask.any()


def test_energy_is_minimal_exactly_at_solutions():
    document, states = PuzzleDocument(puzzle=Queens(4)), enumerate_states(16)
    energies = document.network.compute_energies(states)
    assert energies.min() == -4 and (energies == -4).sum() == 2
    for index in np.argsort(energies)[:300]:
        assert document.puzzle.assess_state(states[index]).is_valid == (energies[index] == -4)


@pytest.mark.parametrize(
    ("name", "edge_count", "best_cut", "state_count"),
    [("max-cut", 20, 16, 10), ("heawood", 21, 21, 2), ("frucht", 18, 15, 2)],
)
def test_max_cut_matches_reference(name, edge_count, best_cut, state_count):
    document = create_example_document(name)
    states = enumerate_states(document.size)
    cuts = (edge_count - document.network.compute_energies(states)) / 2
    assert (cuts.max(), (cuts == best_cut).sum()) == (best_cut, state_count)
    assert document.puzzle.best_score == best_cut
    for state, cut in zip(states[::97], cuts[::97], strict=True):
        assert document.puzzle.assess_state(state)[:3] == (cut, True, cut == best_cut)


def test_shortest_tour_matches_reference():
    document = create_example_document("tour")
    order = (0, 2, 1, 9, 8, 7, 6, 5, 4, 3)
    toured = document.toggle_neurons([10 * city + stop for stop, city in enumerate(order)])
    assert document.puzzle.best_score == pytest.approx(2.69067, abs=1e-5)
    assert toured.assessment.is_optimal and "no tour is shorter" in get_status(toured).text
    expected_energy = toured.assessment.score / document.puzzle.distances.max() - 12
    assert toured.run.energy == pytest.approx(expected_energy)


@pytest.mark.parametrize("seed", range(6))
def test_exact_searches_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    cities = tuple(map(tuple, rng.random((3 + seed % 5, 2)).tolist()))
    expected_length = min(
        sum(map(math.dist, order, order[1:] + order[:1], strict=True))
        for order in permutations(cities)
    )
    assert Tour(cities).best_score == pytest.approx(expected_length)
    edges = [edge for edge in combinations(range(7), 2) if rng.random() < 0.6]
    graph = create_graph(compute_circle_points(7), edges)
    cuts = (sum(side[i] != side[j] for i, j in edges) for side in product((0, 1), repeat=7))
    assert MaxCut(graph).best_score == max(cuts)
    for colour_count in (2, 3, 4):
        puzzle = Colouring(graph, colour_count)
        assert puzzle.is_solvable == bool(list_solutions(puzzle))


@pytest.mark.parametrize(
    ("name", "sweeps", "run_count", "quench_range", "anneal_range"),
    [
        ("queens", 100, 100, (0.01, 0.14), (0.7, 0.93)),
        ("colouring", 100, 100, (0.12, 0.38), (0.96, 1)),
        ("petersen", 20, 100, (0.37, 0.67), (0.96, 1)),
        ("empty-small-sudoku", 100, 50, (0, 0.2), (0.95, 1)),
        ("max-cut", 100, 100, (0.49, 0.78), (0.96, 1)),
        ("frucht", 100, 100, (0.12, 0.38), (0.49, 0.79)),
        ("sudoku", 1000, 2, (0, 0), (1, 1)),
    ],
)
def test_success_rates_match_reference(name, sweeps, run_count, quench_range, anneal_range):
    document = replace(create_example_document(name), cooling_sweeps=sweeps, run_count=run_count)
    results = collect_results(document)
    for method, (low, high) in (("quench", quench_range), ("anneal", anneal_range)):
        success_count = sum(result.is_optimal for result in results if result.method == method)
        assert low <= success_count / run_count <= high
        summary = tally.summarize_results(document.puzzle, results, method)
        assert summary.startswith(f"{success_count} of {run_count} ")
    bins = list(tally.create_histogram(document.puzzle, results).bins.values())
    assert bins[0] == [result for result in results if result.is_optimal]
    assert sum(map(len, bins)) == len(results) and len(bins) <= tally.MAX_BIN_COUNT


def test_tour_tally_matches_reference_and_replays():
    document = apply_edits(
        replace(create_example_document("tour"), cooling_sweeps=1000, run_count=30),
        SetParameter("puzzle.penalty", 0.75),
    )
    results = collect_results(document)
    annealed = [each.score for each in results if each.method == "anneal" and each.is_valid]
    assert len(annealed) >= 24 and np.mean(annealed) / 2.69067 == pytest.approx(1.18, abs=0.06)
    assert f"{30 - len(annealed)} no tour" in tally.summarize_results(
        document.puzzle, results, "anneal"
    )
    for result in results[-2:]:
        ended = finish_run(apply_edit(edits.StartRun(result.method, result.seed), document))
        assert (ended.assessment.score, ended.run.energy) == (result.score, result.energy)


def test_tally_is_independent_of_process_count():
    document = replace(PuzzleDocument(), run_count=30)
    assert collect_results(document, process_count=2) == collect_results(document)


def test_tally_ends_if_edited_weights_never_settle():
    document = apply_edits(
        replace(create_example_document("own-max-cut"), run_count=2),
        SetParameter("unlocked", True),
        SetWeight(0, 0, -9),
    )
    assert len(collect_results(document)) == 4


@pytest.mark.parametrize(
    "puzzle",
    [Queens(3), Colouring(colour_count=2), Sudoku("1200003000400000")],
)
def test_unsolvable_puzzle_ends_with_blocked_gaps(puzzle):
    ended = finish_run(PuzzleDocument(puzzle=puzzle))
    assert get_status(ended).text.endswith("No solution exists")
    assert len(ended.assessment.unfilled_groups)
    for group in ended.assessment.unfilled_groups:
        choices, blockers = puzzle.find_blockers(ended.state, group).T
        assert choices.tolist() == puzzle.groups[group].tolist()
        assert (ended.state[blockers] > 0).all() and (puzzle.weights[choices, blockers] < 0).all()


def test_broken_rules_are_reported_whatever_the_weights():
    ended = finish_run(PuzzleDocument(puzzle=Sudoku("1001" + "0" * 12)))
    assert ended.assessment.violations.tolist() == [[0, 12]]
    assert "1 rule broken. No solution exists" in get_status(ended).text
    crowded = finish_run(apply_edit(SetParameter("puzzle.penalty", 0), PuzzleDocument()))
    assert crowded.run.energy == -64 and get_status(crowded).tone == "warn"


def test_unproved_results_are_called_unknown(monkeypatch):
    odd_cycle = create_graph(compute_circle_points(21), [(i, (i + 1) % 21) for i in range(21)])
    monkeypatch.setattr(exact, "MAX_SEARCH_NODES", 5)
    for puzzle in (
        MaxCut(odd_cycle),
        Tour(compute_circle_points(14), 1.1),
        Colouring(odd_cycle, 2),
    ):
        document = replace(PuzzleDocument(puzzle=puzzle), cooling_sweeps=20, run_count=2)
        status = get_status(finish_run(document))
        assert "not known" in status.text and status.tone == "warn"
        results = collect_results(document)
        assert "optimal" not in tally.summarize_results(puzzle, results, "anneal")
        assert "yes" not in [row[3] for row in tally.create_results_table(puzzle, results).rows]


def test_graph_edits_keep_names_states_and_edges_consistent():
    document = apply_edits(
        create_example_document("own-colouring"),
        edits.AddNode((2, 0.5)),
        edits.ToggleEdge((3, 1)),
        edits.CycleChoice(3),
        edits.CycleChoice(3),
        edits.RemoveNode(0),
    )
    graph = document.puzzle.graph
    assert (graph.names, graph.edges, graph.points[2]) == (
        ("2", "3", "4"),
        ((0, 1), (0, 2)),
        (1, 0.5),
    )
    assert [document.get_neuron_name(i) for i in np.flatnonzero(document.state > 0)] == ["4 violet"]
    assert apply_edit(edits.MoveNode(0, (0.1, 0.1)), document).network is document.network


def test_schedule_and_clamps_survive_a_quench():
    document = apply_edits(
        PuzzleDocument(),
        FlipNeurons(("a1", "c5")),
        ClampNeurons(("a1",)),
        edits.StartRun("quench"),
        SetParameter("start_temperature", 0.5),
    )
    assert document.temperature == 0 and np.flatnonzero(document.state > 0).tolist() == [56]
    annealed = apply_edit(edits.StartRun("anneal"), document)
    assert (annealed.current_temperature, annealed.seed) == (0.5, 3)
    assert apply_edit(SetParameter("start_temperature", 0.05), annealed).temperature == 0.05
    resized = apply_edit(SetParameter("puzzle.side", 5), annealed)
    assert (resized.size, resized.title, resized.clamped) == (25, "5 queens", None)


@pytest.mark.parametrize(
    "text",
    [
        "1000002003000004",
        "# a comment\n1. | ..\n.. | 2.\n---+---\n.3 | ..\n.. | .4\n",
        "1\t\t\t\r\n\t\t2\t\r\n\t3\t\t\r\n\t\t\t4\r\n",
        "1,,,\n,,2,\n,3,,\n,,,4",
        "[[1, 0, 0, 0], [0, 0, 2, 0], [0, 3, 0, 0], [0, 0, 0, 4]]",
    ],
)
def test_sudoku_formats_are_equivalent(text):
    assert parse_puzzle(text, Sudoku()).givens == "1000002003000004"


@pytest.mark.parametrize(
    "text", ["1-2, 2 - 3", "1-2-3", "1 2\n3 2\n2 1", "1,2\n2,3", "c x\np edge 3 2\ne 1 2\ne 2 3"]
)
def test_graph_formats_are_equivalent(text):
    graph = parse_puzzle(text, Colouring()).graph
    assert (graph.names, graph.edges) == (("1", "2", "3"), ((0, 1), (1, 2)))


@pytest.mark.parametrize(
    "text",
    [
        "0 0; 30 0; 30 40",
        "city,x,y\nA,0,0\nB,30,0\nC,30,40\n",
        "NAME: t\nDIMENSION: 3\nNODE_COORD_SECTION\n1 0 0\n2 30 0\n3 30 40\nEOF\n",
    ],
)
def test_cities_keep_their_units(text, tmp_path):
    (tmp_path / "trip.tsp").write_text(text)
    document = load_puzzle(tmp_path / "trip.tsp")
    assert (document.title, document.puzzle.best_score) == ("trip", pytest.approx(120))


def test_coincident_cities_give_finite_weights():
    document = apply_edit(edits.EnterPuzzle("1 1; 1 1; 1 1"), create_example_document("tour"))
    assert np.isfinite(document.network.weights()).all() and document.puzzle.best_score == 0


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("sudoku", edits.EnterPuzzle(" \n"), "empty"),
        ("sudoku", edits.EnterPuzzle("1" * 80), "80 squares; expected 16 or 81"),
        ("sudoku", edits.EnterPuzzle("5" + "0" * 15), "Square 1 .* “5”"),
        ("sudoku", edits.EnterPuzzle("0" * 100_001), "limit is 100,000"),
        ("sudoku", FlipNeurons(("r1c1=5",)), "clamped by the given digits"),
        ("sudoku", ClampNeurons(("r1c1=5",), False), "clamped by the given digits"),
        ("small-sudoku", edits.SetGiven(0, 5), "digit is 5"),
        ("queens", SetParameter("puzzle.side", 33), "from 1 to 32"),
        ("queens", SetParameter("units", "bipolar"), "needs binary"),
        ("queens", StoreState(), "takes no memories"),
        ("queens", AddNeuron(), "does not apply"),
        ("queens", edits.AddNode(), "no nodes"),
        ("max-cut", edits.EnterPuzzle("A-A"), "to itself"),
        ("max-cut", edits.EnterPuzzle("-".join(map(str, range(51)))), "limit is 50"),
        ("max-cut", edits.EnterPuzzle(";"), "at least one node"),
        ("max-cut", edits.ToggleEdge((0, 11)), "from 0 to 10"),
        ("tour", edits.EnterPuzzle("0 0; 1 1"), "at least 3 cities"),
        ("tour", edits.EnterPuzzle("0 0; 1 1; 2 nan"), "Row 3"),
        ("tour", edits.EnterPuzzle("0 0; 1 1; 2 1e999"), "1e999|number"),
        ("tour", edits.EnterPuzzle("0 0;" * 25), "limit is 24"),
        ("tour", edits.MoveNode(0, (math.nan, 0)), "position"),
    ],
)
def test_invalid_edit_names_its_cause(name, edit, message):
    with pytest.raises(InputError, match=message):
        apply_edit(edit, create_example_document(name))


def test_minimal_file_opens_and_weights_are_not_saved():
    def decode(fields):
        text = (
            f'{{"format": "hebbscope", "version": 1, "document": {{"model": "puzzle", {fields}}}}}'
        )
        return hebb.decode_document(text.encode())

    assert decode('"puzzle": {"kind": "queens", "side": 6}').size == 36
    with pytest.raises(InputError, match="3 squares"):
        decode('"puzzle": {"kind": "sudoku", "givens": "123"}')
    with pytest.raises(InputError, match="this puzzle has 64"):
        decode('"state": [1, -1]')
    assert len(b"".join(hebb.encode_document(create_example_document("sudoku")))) < 20_000


def test_drawn_synapses_are_spread_over_sparse_equal_weights():
    weights = np.triu(Sudoku().weights).ravel()
    rows = find_strongest_weights(weights, 300) // 729
    assert len(rows) == 300 and len(set(rows // 81)) == 9


def test_long_cooling_records_few_samples_per_frame():
    playback = PlaybackController(Editor(create_example_document("tour")))
    playback.start_playback()
    for _ in range(12):
        playback.advance_frame(1 / 60)
    timeline = playback.editor.timeline
    assert timeline.current.clock == pytest.approx(10_000, abs=1)
    assert timeline.trace.stride >= 64


def test_imported_weights_of_the_same_size_make_a_plain_network():
    document = create_example_document("max-cut")
    imported = create_from_weights(document.network.weights(), "w", document)
    assert type(imported) is not PuzzleDocument
    assert np.array_equal(imported.network.weights(), document.puzzle.weights)


def test_probability_bound_replaces_the_equals_sign():
    document = with_values(
        create_example_document("queens"), {"temperature": 0.01, "cooling": False}
    )
    assert format_update_decision(document, 0).text.endswith("/ 2 > 99.9%")
