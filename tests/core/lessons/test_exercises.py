"""Parses the worked solutions and recomputes them independently."""

import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from core.errors import InputError
from core.hopfield.rules import Dense
from core.lessons.exercises.examples import ExerciseSettings, build_exercise, create_example
from core.lessons.exercises.sheet import ExerciseTable
from core.models.associator.examples import create_grandmother_example
from core.models.eyeblink.document import EyeblinkDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.presets import create_network, create_three_neuron_network


def parse_number(text):
    return float(text.replace("−", "-"))


def parse_table(table):
    return np.array([[parse_number(cell) for cell in row[1:]] for row in table.rows])


def filter_tables(blocks):
    return [block for block in blocks if isinstance(block, ExerciseTable)]


def evaluate_expression(text):
    """Evaluate a sum of products, innermost parentheses first."""
    text = text.replace("½", "1/2").replace(" − ", " + −1·").replace("−", "-")
    while match := re.search(r"\(([^()]*)\)", text):
        text = text.replace(match[0], str(evaluate_expression(match[1])))
    return sum(
        np.prod([Fraction(operand) for operand in term.split("·")]) for term in text.split(" + ")
    )


def assert_expressions_correct(exercise):
    blocks = [block for part in exercise.parts for block in part.answer]
    lines = [block for block in blocks if isinstance(block, str)]
    lines += [
        row[table.wide_column]
        for table in filter_tables(blocks)
        if table.wide_column
        for row in table.rows
    ]
    sums = [
        line_match
        for line in lines
        if (line_match := re.search(r"(?:^|= )([-−+·()½/\d. ]+) = (\S+)$", line))
    ]
    assert len(sums) >= 4
    for match in sums:
        assert float(evaluate_expression(match[1])) == pytest.approx(
            parse_number(match[2]), abs=2e-3
        ), match[0]


@pytest.mark.parametrize(("neurons", "patterns"), list(product(range(3, 9), (1, 2, 3))))
@pytest.mark.parametrize("seed", range(2))
def test_generated_hopfield_solution_is_correct(neurons, patterns, seed):
    exercise = build_exercise(
        create_example(ExerciseSettings("hopfield", neurons, patterns, seed), None)
    )
    given = parse_table(filter_tables(exercise.statement)[0])
    memories, x = given[:-1], given[-1]
    assert memories.shape == (patterns, neurons)
    w = memories.T @ memories - patterns * np.eye(neurons)
    assert (parse_table(filter_tables(exercise.parts[0].answer)[0]) == w).all()
    assert not (memories == x).all(axis=1).any()
    for k, (_, _, v, result, energy) in enumerate(exercise.parts[-2].answer[0].rows):
        i = k % neurons
        field = w[i] @ x
        x[i] = np.sign(field) or x[i]
        assert (parse_number(v.split("= ")[-1]), parse_number(result.split(",")[0])) == (
            field,
            x[i],
        )
        assert parse_number(energy) == -x @ w @ x / 2
    (recalled,) = np.flatnonzero((memories == x).all(axis=1))
    assert f"Memory {'ABC'[recalled]}." in exercise.parts[-1].answer[0]
    assert_expressions_correct(exercise)


@pytest.mark.parametrize(("neurons", "pairs", "seed"), list(product((3, 6), (1, 3), (0, 1))))
def test_generated_associator_solution_is_correct(neurons, pairs, seed):
    exercise = build_exercise(
        create_example(ExerciseSettings("associator", neurons, pairs, seed), None)
    )
    inputs, values = map(parse_table, filter_tables(exercise.statement))
    w, recalls, overlaps = (parse_table(filter_tables(part.answer)[0]) for part in exercise.parts)
    assert inputs.shape == (pairs + 1, neurons)
    assert (w == 0.5 * values.T @ inputs[:pairs]).all()
    assert (recalls == inputs @ w.T).all()
    assert (overlaps == inputs @ inputs[:pairs].T).all()
    assert_expressions_correct(exercise)


def test_exercise_is_determined_by_seed():
    def generate_statement(seed):
        return build_exercise(create_example(ExerciseSettings(seed=seed), None)).statement

    assert generate_statement(1) == generate_statement(1) != generate_statement(2)


def test_three_neuron_energies_match_lecture():
    rows = build_exercise(create_three_neuron_network()).parts[0].answer[0].rows
    assert [row[-2:] for row in rows] == [["yes", "−3"], *[["no", "+1"]] * 6, ["yes", "−3"]]


def test_associator_solution_reports_partial_recall():
    exercise = build_exercise(create_grandmother_example())
    assert "Bread recalls 0.5 × Grandmother." in exercise.parts[2].answer
    assert "Stew recalls nothing." in exercise.parts[2].answer


def test_solution_reports_synchronous_cycle():
    inhibitory_pair = HopfieldDocument(
        state=np.ones(2, np.int8), given=np.eye(2) - 1, update="synchronous"
    )
    assert (
        "(+1, +1) comes back after every 2 sweeps"
        in build_exercise(inhibitory_pair).parts[-1].answer[0]
    )


def test_solution_includes_thresholds_units_and_clamps():
    document = replace(
        create_network(5, "random", 4), units="binary", thresholds=np.array([0.5, -1, 0, 0, 0.2]),
        clamped=np.arange(5) == 1, temperature=2.0,
    )  # fmt: skip
    exercise = build_exercise(document)
    assert_expressions_correct(exercise)
    assert all("stays" in row[3] for row in exercise.parts[-2].answer[0].rows if row[1] == "N2")


@pytest.mark.parametrize("energy_factor", ["1/2", "1"])
def test_solution_follows_the_conventions(energy_factor):
    document = replace(
        create_example(ExerciseSettings(), None), thresholds=np.array([0.5, -1, 0, 0, 0.2]),
        self_connections=True, ties="down", order=(4, 2, 0, 1, 3), energy_factor=energy_factor,
    )  # fmt: skip
    exercise = build_exercise(document)
    assert_expressions_correct(exercise)
    assert "If vᵢ = 0, it becomes −1." in exercise.statement[0]
    assert ("+ 2 Σᵢ θᵢ xᵢ" in exercise.statement[0]) == (energy_factor == "1")
    assert exercise.parts[0].answer[0].startswith("w₁₁ = ")
    assert "in the order N5, N3, N1, N2, N4" in exercise.parts[-2].question


@pytest.mark.parametrize(
    ("create_document", "cause"),
    [
        (lambda: create_network(13), "12 neurons"),
        (EyeblinkDocument, "needs a Hopfield network or an associator"),
        (lambda: replace(create_example(ExerciseSettings(), None), rule=Dense()), "no weights"),
    ],
)
def test_unsupported_document_is_rejected(create_document, cause):
    with pytest.raises(InputError, match=cause):
        build_exercise(create_document())
