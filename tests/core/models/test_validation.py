"""Every document that an edit, an import or a run produces can be saved and opened again."""

import random

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from core import InputError, limits
from core.document.edits import (
    FlipNeurons,
    RenameNeuron,
    ResetRun,
    SetActivity,
    SetParameter,
    SetWeight,
    apply_edit,
)
from core.document.validation import validate_document
from core.files import hebb
from core.files.weights import create_from_weights
from core.hopfield.rules import Perceptron
from core.hopfield.transforms import Unlearning
from core.limits import MAX_CLOCK, SizeLimit
from core.models import catalog
from core.models.associator.document import AssociatorDocument
from core.models.associator.edits import AddRandomPairs, ResizeLayers
from core.models.cortex.document import CortexDocument
from core.models.cortex.edits import RenameOdor
from core.models.eyeblink.document import MAX_WEIGHT, EyeblinkDocument
from core.models.graded.document import GradedDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import AddNeuron, MoveNeurons, UpdateNeuron
from core.models.hopfield.memories import LearnSynapse, StoreRandom, StoreState, UseRule
from core.models.hopfield.network_builder import PinnedWeight
from core.models.hopfield.presets import create_network
from core.models.hopfield.realism import AlterWeights
from core.models.hopfield.stability_report import get_rule_error
from core.models.synapse.document import SynapseDocument
from core.parameters import get_parameters


def encode_document(document):
    return b"".join(hebb.encode_document(document))


def reopen_document(document):
    return hebb.decode_document(encode_document(document))


def test_pairs_beyond_file_size_are_refused():
    document = apply_edit(ResizeLayers(4096, 4096), AssociatorDocument())
    with pytest.raises(InputError, match="504 MB"):
        apply_edit(AddRandomPairs(6200), document)
    document.memory.check_pair_limit(6040)


def test_size_limit_counts_arrays_and_text(monkeypatch):
    document = apply_edit(StoreRandom(100), create_network(100, "random"))
    file_size = len(encode_document(document))
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", SizeLimit(file_size + 500, "bytes"))
    apply_edit(RenameNeuron(0, "x" * 100), document)
    with pytest.raises(InputError, match="bytes"):
        apply_edit(RenameNeuron(0, "x" * 2000), document)


@pytest.mark.parametrize(
    ("document", "edit"),
    [
        (SynapseDocument(), RenameNeuron(0, "caf\udce9")),
        (HopfieldDocument(), StoreState("caf\udce9")),
        (CortexDocument(), RenameOdor("A", "caf\udce9")),
        (AssociatorDocument(title="caf\udce9"), SetParameter("seed", 2)),
    ],
)
def test_lone_surrogate_in_edit_is_replaced(document, edit):
    reopened = reopen_document(apply_edit(edit, document))
    assert "caf\ufffd" in encode_document(reopened).decode()


@pytest.mark.parametrize("template", [HopfieldDocument(), AssociatorDocument()])
def test_lone_surrogate_in_imported_title_is_replaced(template):
    document = create_from_weights(np.ones((2, 2)), "caf\udce9", template)
    assert reopen_document(document).title == "caf\ufffd"


@pytest.mark.parametrize(
    ("document", "edit", "message"),
    [
        (
            HopfieldDocument(positions=np.full((3, 2), 1e12)),
            MoveNeurons((0,), (5, 0)),
            "`positions`",
        ),
        (HopfieldDocument(pins=(PinnedWeight(0, 1, 1e12),)), LearnSynapse(0, 1), "`pins`"),
        (HopfieldDocument(clock=MAX_CLOCK), UpdateNeuron(0), "`clock`"),
    ],
)
def test_edit_that_leaves_saved_range_is_refused(document, edit, message):
    reopen_document(document)
    with pytest.raises(InputError, match=message):
        apply_edit(edit, document)


@pytest.mark.parametrize(
    "document", [SynapseDocument(post=np.nan), HopfieldDocument(thresholds=np.full(3, np.inf))]
)
def test_non_finite_value_is_refused(document):
    with pytest.raises(InputError, match="could not be saved"):
        validate_document(document)


@pytest.mark.parametrize(
    "document",
    [
        HopfieldDocument(temperature=1.0),
        SynapseDocument(),
        GradedDocument(),
        EyeblinkDocument(trials=MAX_CLOCK),
    ],
)
def test_run_ends_at_maximum_clock(document):
    later = replace(document, clock=MAX_CLOCK - 3).advance_steps(10)
    assert later.has_ended
    assert reopen_document(later).clock == MAX_CLOCK


def test_eyeblink_weight_stays_within_saved_range():
    later = EyeblinkDocument(weights=(MAX_WEIGHT, 0.0)).advance_steps(10)
    assert reopen_document(later).weights == (MAX_WEIGHT, 0.0)


@pytest.mark.parametrize(
    ("size", "transforms", "message"),
    [
        (3, (Unlearning(),) * 50, "16 changes"),
        (3, (Unlearning(dreams=100_000),) * 3, "200,000 dreams"),
        (1000, (Unlearning(dreams=10_000),) * 2, "dreams × neurons²"),
    ],
)
def test_total_work_of_transforms_is_limited_on_opening(size, transforms, message):
    with pytest.raises(InputError, match=message):
        reopen_document(replace(create_network(size), transforms=transforms))


def test_edit_cannot_build_document_that_is_refused_on_opening():
    network = replace(create_network(1000), layout="grid")
    at_limit = apply_edit(AlterWeights(Unlearning(dreams=10_000)), network)
    reopen_document(at_limit)
    with pytest.raises(InputError, match="dreams × neurons²"):
        apply_edit(AddNeuron(), at_limit)


def test_perceptron_work_is_limited():
    document = apply_edit(StoreRandom(1000), create_network(4096))
    apply_edit(UseRule(Perceptron()), document)
    with pytest.raises(InputError, match="rehearsals × patterns"):
        apply_edit(UseRule(Perceptron(epochs=10_000)), document)
    assert "rehearsals × patterns" in get_rule_error(document, Perceptron(epochs=10_000))


def list_parameter_bounds(owner, prefix=""):
    """(dotted path, allowed extreme values) of every parameter of `owner` but its text fields."""
    for name, parameter in get_parameters(type(owner)).items():
        if values := parameter.bounds or list(parameter.choices):
            yield prefix + name, values
        elif parameter.value_type is bool:
            yield prefix + name, (False, True)
    for name in owner.__struct_fields__:
        if isinstance(inner := getattr(owner, name), msgspec.Struct):
            yield from list_parameter_bounds(inner, f"{prefix}{name}.")


@pytest.mark.parametrize("model", catalog.get_document_types())
def test_runs_at_extreme_parameters_can_be_reopened(model):
    rng, document = random.Random(0), model()
    for _ in range(150):
        path, values = rng.choice(list(list_parameter_bounds(document)))
        post, pre = rng.randrange(document.size), rng.randrange(document.size)
        value = rng.choice([-1e12, -100, -1, 0.5, 100, 1e12])
        edits = [
            SetParameter(path, rng.choice(values)),
            SetWeight(post, pre, value),
            SetActivity(pre, value),
        ]
        for edit in (*edits, rng.choice([ResetRun(), FlipNeurons((pre,))])):
            try:
                document = apply_edit(edit, document)
            except InputError as error:
                assert "could not be saved" not in str(error)
        document = document.advance_steps(rng.choice([1, 30, 200]))
        assert encode_document(reopen_document(document)) == encode_document(document)
