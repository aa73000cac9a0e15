"""Recomputes each marking key from the printed statement, in exact fractions."""

import re
from fractions import Fraction
from itertools import batched

import pytest

from core.errors import InputError
from core.jobs import run_job
from core.lessons.exercises.class_set import create_class_set
from core.lessons.exercises.class_settings import ClassSetSettings
from core.lessons.exercises.examples import build_exercise


def build_exercises(**fields):
    class_set = run_job(create_class_set(ClassSetSettings(**{"seed": 3} | fields)))
    return [build_exercise(variant.create_document()) for variant in class_set.variants]


def parse_numbers(text):
    return [Fraction(word) for word in text.replace("−", "-").replace(",", " ").split()]


def parse_rows(table):
    return [parse_numbers(" ".join(row[1:])) for row in table.rows]


def compute_dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def compute_gamma(settings):
    scales = {"1": 1, "1/N": Fraction(1, settings.neurons), "1/P": Fraction(1, settings.patterns)}
    return scales.get(settings.gamma, Fraction(str(settings.rate)))


def compute_weights(settings, memories):
    size, gamma = settings.neurons, compute_gamma(settings)
    spins = [[1 if x > 0 else -1 for x in memory] for memory in memories]
    return [
        [
            gamma * sum(s[i] * s[j] for s in spins) * (i != j or settings.self_connections)
            for j in range(size)
        ]
        for i in range(size)
    ]


def assert_hopfield_key_is_correct(settings, exercise):
    *memories, start = parse_rows(exercise.statement[1])
    w, off = compute_weights(settings, memories), -1 if settings.units == "bipolar" else 0
    weight_lines, memory_lines, energy_lines, sweep_lines, end_lines = (
        part.key_lines for part in exercise.parts
    )

    gamma = compute_gamma(settings)
    assert all(("/γ" in exercise.parts[i].key_heading) == (gamma != 1) for i in (0, 1, 3))

    def parse_multiples(text):
        return [gamma * number for number in parse_numbers(text)]

    def compute_energy(x):
        return -Fraction(settings.energy_factor) * compute_dot(
            x, [compute_dot(row, x) for row in w]
        )

    def compute_output(x, i):
        v = compute_dot(w[i], x)
        return 1 if v > 0 else off if v < 0 else {"keep": x[i], "up": 1, "down": off}[settings.ties]

    upper_rows = [row[i + (not settings.self_connections) :] for i, row in enumerate(w)]
    assert list(map(parse_multiples, weight_lines)) == [row for row in upper_rows if row]
    for memory, (line, fields) in zip(memories, batched(memory_lines, 2, strict=True), strict=True):
        answer, energy = line[3:].split(", E = ")
        assert parse_multiples(fields) == [compute_dot(row, memory) for row in w]
        assert (answer == "yes") == all(
            compute_output(memory, i) == memory[i] for i in range(len(w))
        )
        assert parse_numbers(energy) == [compute_energy(memory)]
    assert parse_numbers(energy_lines[0]) == [compute_energy(start)]

    order = [int(number) - 1 for number in parse_numbers(settings.order)] or range(len(w))
    states = [start]
    for field_line, flip_line in zip(sweep_lines[::2], sweep_lines[1::2], strict=True):
        assert states[-1] not in states[:-1]
        x, fields, flips = list(states[-1]), [], []
        for i in order:
            source = states[-1] if settings.is_synchronous else x
            fields.append(compute_dot(w[i], source))
            if (output := compute_output(source, i)) != x[i]:
                x[i] = output
                flips.append((f"N{i + 1}", compute_energy(x)))
        assert parse_multiples(field_line) == fields
        assert re.findall(r"N\d", flip_line) == [name for name, _ in flips]
        energies = [energy for _, energy in flips][-1 if settings.is_synchronous else 0 :]
        assert parse_numbers(" ".join(re.findall(r"\((.*?)\)", flip_line))) == energies
        states.append(x)

    end, inverse = states[-1], [1 + off - x for x in states[-1]]
    assert [sign in "+1" for sign in end_lines[0].split()] == [x > 0 for x in end]
    assert parse_numbers(end_lines[2].removeprefix("E =")) == [compute_energy(end)]
    assert start not in [*memories, *states[1:]]
    if settings.outcome == "cycle":
        assert len(states) == 4 and end == states[1] and end_lines[1] == "A cycle of length 2"
    elif settings.outcome == "recall":
        assert states[1:] == [end, end] and end_lines[1] == f"Memory {'ABC'[memories.index(end)]}"
    else:
        assert states[1:] == [end, end] and end not in memories and inverse not in memories
        assert end_lines[1].startswith(("A spurious state", "A mixture"))


@pytest.mark.parametrize("outcome", ["recall", "spurious", "cycle"])
@pytest.mark.parametrize(
    "conventions",
    [
        {},
        {"ties": "up", "gamma": "1/N", "order": "3,1,7,2,6,5,4"},
        {"ties": "down", "gamma": "1/P", "energy_factor": "1"},
        {"units": "binary", "gamma": "other", "rate": 0.3, "neurons": 6},
        {"update": "synchronous", "neurons": 8},
        {"self_connections": True, "gamma": "1/N", "neurons": 8},
    ],
)
def test_hopfield_key_matches_literal_equations(outcome, conventions):
    fields = (
        conventions
        | {"outcome": outcome, "count": 5}
        | ({"order": ""} if outcome == "cycle" else {})
    )
    if outcome == "cycle" and "self_connections" in conventions:
        with pytest.raises(InputError, match="self-connections gives no cycle"):
            build_exercises(**fields)
        return
    for exercise in build_exercises(**fields):
        assert_hopfield_key_is_correct(ClassSetSettings(seed=0, **fields), exercise)


@pytest.mark.parametrize(("neurons", "patterns"), [(3, 1), (7, 3)])
def test_associator_key_matches_literal_equations(neurons, patterns):
    exercises = build_exercises(
        exercise="associator", neurons=neurons, patterns=patterns, rate=0.25
    )
    assert len({tuple(exercise.parts[0].key_lines) for exercise in exercises}) == 30
    for exercise in exercises:
        inputs, values = map(parse_rows, exercise.statement[1:3])
        pairs = list(zip(inputs[:-1], values, strict=True))
        w = [[sum(g[i] * f[j] for f, g in pairs) / 4 for j in range(neurons)] for i in range(3)]
        recalls = [[compute_dot(row, f) for row in w] for f in inputs]
        overlaps = [[compute_dot(key, f) for key, _ in pairs] for f in inputs]
        for part, expected in zip(exercise.parts, (w, recalls, overlaps), strict=True):
            assert [parse_numbers(line.partition(":")[2]) for line in part.key_lines] == expected
        assert {f.count(0) for f in inputs} == {neurons // 3} and any(recalls[-1])


def test_variants_differ_in_substance_and_extend_a_shorter_set():
    exercises = build_exercises(count=40)
    assert len({tuple(exercise.parts[0].key_lines) for exercise in exercises}) == 40
    assert len({exercise.parts[-1].key_lines[-1] for exercise in exercises}) >= 5
    assert len({exercise.parts[-2].key_lines[1].count("N") for exercise in exercises}) >= 2
    assert len({exercise.parts[-2].question for exercise in exercises}) == 1
    assert build_exercises(count=3) == exercises[:3] != build_exercises(count=3, seed=4)


def test_small_space_is_exhausted_before_it_is_refused():
    # One memory of three neurons: 4 weight matrices, each with 3 starts at distance 1.
    exercises = build_exercises(neurons=3, patterns=1, count=12)
    problems = [
        (tuple(exercise.parts[0].key_lines), *(x * start[0] for x in start))
        for exercise in exercises
        for start in parse_rows(exercise.statement[1])[-1:]
    ]
    assert len(set(problems)) == 12 and len({problem[0] for problem in problems[:4]}) == 4
    with pytest.raises(InputError, match=r"only 12 distinct problems .* 13 sheets"):
        build_exercises(neurons=3, patterns=1, count=13)
