"""Statements in the Hopfield lessons that a step's `checks` cannot express."""

import re
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from core import Network, recall, recall_many
from core.document.edits import SetWeight, apply_edit
from core.hopfield.recall import anneal_network
from core.jobs import run_job
from core.lessons.course import get_lesson_path, list_lessons
from core.lessons.dry_run import evaluate_check
from core.lessons.player import create_player
from core.lessons.reader import parse_lesson


def read_lesson(name):
    return parse_lesson(get_lesson_path(name).read_bytes())


@cache
def prepare_lesson(name):
    return run_job(create_player(read_lesson(name), validate_all=True)).prepared_steps


def get_step(lesson_name, title):
    return next(item for item in prepare_lesson(lesson_name) if item.step.title == title)


def draw_patterns(count, size, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, size))


def compute_recall_rate(network, patterns):
    states = [recall(network, pattern, sweeps=20, seed=0).state for pattern in patterns]
    return ((states * patterns).mean(axis=1) > 0.9).mean()


@cache
def list_course_texts():
    """The prose of the lessons from `hopfield` on, in reading order, without placeholders."""
    names, texts = [listing.name for listing in list_lessons()], []
    for name in names[names.index("hopfield") :]:
        for step in read_lesson(name).steps:
            question = (step.question.prompt, step.question.reason) if step.question else ()
            task = (step.task.prompt, step.task.reason) if step.task else ()
            texts += [step.text, *question, step.after, *task]
    return [re.sub(r"\{.*?\}", "", text) for text in texts]


@pytest.mark.parametrize(
    "term",
    [
        *("memory", "input", "update", "tie", "stable", "fixed point", "inverse", "energy"),
        *("asymmetric", "attractor", "basin", "cue", "overlap", "gain", "signal", "crosstalk"),
        *("mixture", "load", "spurious", "synchronous", "cycle", "temperature", "sweep"),
        *("annealing", "capacity", "threshold", "one-way", "sparse"),
    ],
)
def test_first_use_of_a_term_is_its_definition(term):
    first_text = next(text for text in list_course_texts() if re.search(rf"\b{term}\b", text, re.I))
    assert f"**{term}**" in first_text


@pytest.mark.parametrize(("weight", "is_solved"), [(2, False), (2.5, True)])
def test_valley_task_requires_an_energy_barrier(weight, is_solved):
    prepared = get_step("basins", "Make a new valley")
    document = prepared.start
    for edit in (SetWeight(0, 1, weight), SetWeight(2, 3, weight)):
        document = apply_edit(edit, document)
    assert document.has_ended  # at weight 2, only through ties
    assert all(evaluate_check(check, document) for check in prepared.step.task.goal) == is_solved


def test_spurious_lesson_names_the_deepest_memory_and_ends_below_it():
    document = get_step("spurious", "Like nothing stored").end
    energies = [document.network.energy(pattern) for pattern in document.patterns]
    assert document.memory_names[np.argmin(energies)] == "H"
    assert document.run.energy < min(energies)
    runs = [recall(document.network, cue, seed=0) for cue in draw_patterns(20, document.size)]
    assert sum(run.verdict.kind == "spurious" for run in runs) > 10


@pytest.mark.parametrize(("load", "finds_memories"), [(0.02, True), (0.1, False)])
def test_annealing_finds_memories_only_at_low_load(load, finds_memories):
    patterns = draw_patterns(round(500 * load), 500)
    network = Network.from_patterns(patterns)
    runs = [anneal_network(network, 1.2, 0.1, 60, seed=seed) for seed in range(8)]
    memory_count = sum(run.verdict.kind in ("memory", "inverse") for run in runs)
    assert (memory_count > 4) == finds_memories
    if not finds_memories:
        assert min(run.energies[-1] for run in runs) < min(map(network.energy, patterns))


def test_mixture_melts_at_a_lower_temperature_than_a_memory():
    document = get_step("temperature", "Warm, then cool").start

    def compute_overlaps(cue, temperature):
        run = recall(document.network, cue, temperature=temperature, sweeps=60, seed=0)
        return np.sort(document.patterns @ run.state.astype(float)) / document.size

    assert document.has_ended and compute_overlaps(document.state, 0.2)[0] > 0.4
    assert compute_overlaps(document.state, 0.46)[1] < 0.2
    assert compute_overlaps(document.patterns[0], 0.8)[-1] > 0.6


def test_capacity_curves_coincide_below_the_limit_and_diverge_above_it():
    def measure_rate(size, load):
        sets = [draw_patterns(round(size * load), size, seed) for seed in range(3)]
        return np.mean([compute_recall_rate(Network.from_patterns(x), x[:20]) for x in sets])

    assert min(measure_rate(200, 0.1), measure_rate(1000, 0.1)) > 0.95
    assert measure_rate(1000, 0.19) < measure_rate(200, 0.19) - 0.2


def test_binary_units_with_half_the_weight_sum_as_threshold_equal_bipolar_units():
    patterns = draw_patterns(15, 100)
    weights = patterns.T @ patterns - 15 * np.eye(100, dtype=int)
    binary_fields, bipolar_fields = (patterns > 0) @ weights, patterns @ weights
    assert (2 * binary_fields - weights.sum(axis=1) == bipolar_fields).all()
    binary_errors, bipolar_errors = (
        np.count_nonzero(fields * patterns < 0) for fields in (binary_fields, bipolar_fields)
    )
    assert binary_errors > 2 * bipolar_errors


def test_only_the_bipolar_form_of_hebbs_rule_fails_on_sparse_patterns():
    size, active_count, rng = 500, 50, np.random.default_rng(0)
    patterns = np.array([rng.permutation(size) < active_count for _ in range(20)]).astype(int)
    bipolar_patterns = 2 * patterns - 1

    def count_stable(rule):
        network = Network.from_patterns(patterns, rule=rule)
        return (recall_many(network, patterns, seed=0) == bipolar_patterns).all(axis=1).sum()

    assert (count_stable("hebb"), count_stable("covariance")) == (0, 20)
    weights = patterns.T @ patterns
    np.fill_diagonal(weights, 0)
    winners = np.argsort(patterns @ weights, axis=1)[:, -active_count:]
    assert np.take_along_axis(patterns, winners, axis=1).all()


@pytest.mark.parametrize("title", ["Full connectivity", "Symmetry", "Dale's law"])
def test_damage_in_the_realism_lesson_reduces_the_capacity(title):
    (transform,) = get_step("realism", title).start.transforms
    intact = get_step("capacity", "Crosstalk grows").start
    damaged = replace(intact, transforms=(transform,))
    rates = [compute_recall_rate(item.network, intact.patterns[:10]) for item in (intact, damaged)]
    assert rates[0] > 0.7 and rates[1] < 0.3


def test_one_way_synapses_keep_the_sign_of_the_hebbian_weight():
    intact = prepare_lesson("realism")[0].start.network.weights()
    one_way = get_step("realism", "Symmetry").start.network.weights()
    assert not (one_way * one_way.T).any() and np.allclose(one_way + one_way.T, intact)


def test_sequence_visits_the_memories_in_the_stated_order():
    document = get_step("realism", "Memories that move").start
    names = []
    for _ in range(22):
        names.append(document.memory_names[document.run.overlaps.argmax()])
        document = document.advance_steps(document.ticks_per_sweep)
    assert list(dict.fromkeys(names)) == ["Cat", "Boat", "Sun", "Fish"]


def test_all_letters_end_in_one_state_under_hebbs_rule():
    document = prepare_lesson("dense-memory")[0].start
    assert len(np.unique(recall_many(document.network, document.patterns, seed=0), axis=0)) == 1


def test_lecture_keeps_a_tenth_of_the_synapses_and_none_in_both_directions():
    weights = get_step("lecture", "Is it realistic?").start.network.weights()
    intact = replace(get_step("lecture", "Is it realistic?").start, transforms=()).network.weights()
    assert np.count_nonzero(weights) / np.count_nonzero(intact) == pytest.approx(0.1, abs=0.005)
    assert not (weights * weights.T).any()
