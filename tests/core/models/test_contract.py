"""The contract that every listed model, and the example model, must meet."""

import csv
import importlib
import pkgutil
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from core.document.editor import Editor
from core.document.edits import (
    ClearLearnedState,
    Edit,
    RenameNeuron,
    ResetRun,
    SetParameter,
    SetWeight,
    apply_edit,
)
from core.document.panels import resolve_dynamic
from core.document.timeline import Timeline
from core.errors import InputError
from core.files import hebb, traces
from core.jobs import run_job
from core.lessons.facts import COMMON_FACTS, get_fact_value
from core.lessons.reader import COMMON_COMMANDS, parse_lesson
from core.models import catalog
from core.parameters import list_parameter_paths, resolve_parameter
from tests.example_model import examples
from tests.example_model.spec import SPEC as EXAMPLE_MODEL

pytestmark = pytest.mark.usefixtures("example_model")

MODELS = [*catalog.get_models(), EXAMPLE_MODEL]
SAVED_PATHS = sorted(Path(__file__).parents[2].glob("compatibility/*/documents/*.hebb"))
SPLIT = (1, 0, 2, 7, 40, 513, 537)  # crosses the models' sweep and random block boundaries

for_each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.tag)


def create_variants(document):
    """Yield `document` with each valid combination of choices, and with each option inverted."""
    choices, options = [], []
    for path in list_parameter_paths(document):
        parameter, value = resolve_parameter(document, path)
        if parameter.choices:
            choices.append([SetParameter(path, choice) for choice in parameter.choices])
        elif parameter.value_type is bool:
            options.append([SetParameter(path, not value)])
    for edits in (*product(*choices), *options):
        with suppress(InputError):
            variant = document
            for edit in edits:
                variant = apply_edit(edit, variant)
            yield variant


@pytest.fixture(params=MODELS, ids=lambda model: model.tag)
def documents(request, example_model):
    """The model's presets, the variants of its first preset, and its files from each release."""
    model = request.param
    presets = [preset.create_document() for preset in model.presets]
    saved = [hebb.load_document(path) for path in SAVED_PATHS if path.name.startswith(model.tag)]
    documents = [*presets, *create_variants(presets[0]), *saved]
    assert any(not document.has_ended for document in documents)
    return documents


def serialize_document(document):
    return b"".join(hebb.encode_document(document))


def advance_timeline(timeline, tick_count):
    timeline.set_target(timeline.current.clock + tick_count)
    timeline.advance_to_target()


def test_run_is_invariant_to_step_splitting(documents):
    for start in documents:
        split, total = start, 0
        for step_count in SPLIT:
            split, total = split.advance_steps(step_count), total + step_count
            assert serialize_document(split) == serialize_document(start.advance_steps(total))


def test_loaded_document_continues_identically(documents, tmp_path):
    for start in documents:
        document = start.advance_steps(7)
        hebb.save_document(document, tmp_path / "run.hebb")
        loaded = hebb.load_document(tmp_path / "run.hebb")
        for step_count in (0, 250):
            actual, expected = loaded.advance_steps(step_count), document.advance_steps(step_count)
            assert serialize_document(actual) == serialize_document(expected)
            assert actual.compute_metrics() == pytest.approx(expected.compute_metrics())


@for_each_model
def test_undo_and_redo_restore_each_document(model):
    editor = Editor(model.presets[0].create_document())
    circuit = catalog.create_circuit(editor.document)
    post, pre = circuit.post_indices[-1], circuit.pre_indices[0]
    edits = [SetWeight(post, pre, 0.125), RenameNeuron(0, "x"), SetParameter("seed", 9)]
    history = []  # the documents before and after each undo step
    for edit in (*edits, ResetRun(), ClearLearnedState()):
        advance_timeline(editor.timeline, 3)
        before = serialize_document(editor.document)
        editor.apply_edit(edit)
        if len(editor.undo_stack) > len(history):
            history.append((before, serialize_document(editor.document)))
        if isinstance(edit, SetWeight):
            assert catalog.create_circuit(editor.document).get_weight(post, pre) == 0.125
    assert len(history) >= len(edits)
    displayed = []
    for before, _ in reversed(history):
        displayed.append(serialize_document(editor.document))
        editor.undo()
        assert serialize_document(editor.document) == before
    for expected in reversed(displayed):
        editor.redo()
        assert serialize_document(editor.document) == expected


def test_exported_trace_has_metrics_of_each_tick(documents, tmp_path):
    for document in documents:
        timeline = Timeline(document)
        advance_timeline(timeline, 12)
        run_job(traces.write_trace(tmp_path / "trace.csv", timeline))
        with (tmp_path / "trace.csv").open(encoding="utf-8-sig") as file:
            header, *rows = csv.reader(file)
        assert header[0] == document.tick_name
        tick_count = timeline.head.clock - document.clock
        moments = [document.advance_steps(count) for count in range(tick_count + 1)]
        expected = [[moment.clock, *moment.compute_metrics().values()] for moment in moments]
        assert np.array(rows, float) == pytest.approx(np.array(expected), rel=1e-11)  # 12 digits


def test_circuit_describes_each_neuron_and_synapse(documents):
    for document in documents:
        circuit = catalog.create_circuit(document.advance_steps(3))
        assert len(circuit.fill_levels) == document.size and circuit.get_status().text
        assert circuit.build_worksheet(None).title
        for post, pre, weight in zip(*circuit.synapses[:3], strict=True):
            assert circuit.get_weight(post, pre) == pytest.approx(weight, abs=1e-6)


def test_plotted_series_are_metrics(documents):
    for document in documents:
        for plot in catalog.get_model(document).plots:
            names = {series.name for series in resolve_dynamic(plot.series, document)}
            assert names and names <= set(document.compute_metrics())


@for_each_model
def test_edit_and_fact_names_are_unique_within_model(model):
    tags = [command.__struct_config__.tag for command in (*COMMON_COMMANDS, *model.edits)]
    for names in (tags, [fact.name for fact in (*COMMON_FACTS, *model.facts)]):
        assert [name for name in names if names.count(name) > 1] == []


@for_each_model
def test_spec_lists_each_edit_and_fact_of_its_package(model):
    package = importlib.import_module(model.document_type.__module__.rpartition(".")[0])
    edits, facts = set(), set()
    for info in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        members = vars(importlib.import_module(info.name))
        facts.update(members.get("FACTS", ()))
        edits.update(
            member
            for member in members.values()
            if isinstance(member, type) and issubclass(member, Edit)
            if member.__module__ == info.name and "apply" in vars(member)
        )
    # A derived model also lists edits and facts of its base model's package.
    prefix = package.__name__
    own_edits = {edit for edit in model.edits if edit.__module__.startswith(prefix)}
    own_facts = {each for each in model.facts if each.getter.__module__.startswith(prefix)}
    assert (own_edits, own_facts) == (edits, facts)


def parse_step(model_tag, command):
    return parse_lesson(
        f'format = 1\ntitle = "T"\n[[steps]]\ntitle = "A"\ntext = "a"\n'
        f'start = {{ model = "{model_tag}" }}\n'
        f'[[steps]]\ntitle = "B"\ntext = "b"\nplay = [{command}]\n'.encode()
    ).steps[1]


def test_edits_and_facts_with_equal_names_are_resolved_by_model():
    [example_edit] = parse_step("competition", '{ do = "store", example = "C" }').play
    [hopfield_edit] = parse_step("hopfield", '{ do = "store" }').play
    assert example_edit == examples.AddExample("C")
    assert type(hopfield_edit).__name__ == "StoreState"
    document = EXAMPLE_MODEL.document_type()
    assert get_fact_value(document, "error") == pytest.approx(np.linalg.norm([0.7, 0.8, 0.25, 0.2]))


def test_edit_of_another_model_is_refused_when_lesson_is_parsed():
    with pytest.raises(InputError, match=r"Step 2, `play`: .*\(Olfactory cortex\); not store"):
        parse_step("cortex", '{ do = "store" }')
