"""The list of models. A model's package is imported when its `ModelSpec` is first read."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from core.document.circuit import Circuit
from core.document.document import Document
from core.document.model_spec import GraphEdits, ModelSpec
lazy from core.models.associator import spec as associator
lazy from core.models.attention import spec as attention
lazy from core.models.boltzmann import spec as boltzmann
lazy from core.models.cortex import spec as cortex
lazy from core.models.eyeblink import spec as eyeblink
lazy from core.models.graded import spec as graded
lazy from core.models.hopfield import spec as hopfield
lazy from core.models.puzzle import spec as puzzle
lazy from core.models.ring import spec as ring
lazy from core.models.synapse import spec as synapse

# Functions, because reading a lazily imported name imports its module.
MODEL_LOADERS: list[Callable[[], ModelSpec[Any]]] = [
    lambda: hopfield.SPEC,
    lambda: synapse.SPEC,
    lambda: eyeblink.SPEC,
    lambda: associator.SPEC,
    lambda: cortex.SPEC,
    lambda: graded.SPEC,
    lambda: puzzle.SPEC,
    lambda: ring.SPEC,
    lambda: attention.SPEC,
    lambda: boltzmann.SPEC,
]


def get_models() -> list[ModelSpec[Any]]:
    return [load_model() for load_model in MODEL_LOADERS]


def get_model[D: Document](document: D) -> ModelSpec[D]:
    """Return the spec of `document`, without importing the models that are listed after it."""
    models = (load_model() for load_model in MODEL_LOADERS)
    return next(model for model in models if type(document) is model.document_type)


def create_circuit[D: Document](document: D) -> Circuit[D]:
    return get_model(document).circuit_type(document)


def get_graph_edits(document: Document) -> GraphEdits | None:
    """Return the model's `graph_edits` if they apply to `document`."""
    graph_edits = get_model(document).graph_edits
    return graph_edits if graph_edits and graph_edits.can_apply(document) else None


def get_document_types() -> list[type[Document]]:
    return [model.document_type for model in get_models()]


def create_document_union() -> Any:
    """Return the union of all document types, which msgspec discriminates by tag."""
    return reduce(operator.or_, get_document_types())
