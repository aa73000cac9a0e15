"""Puts an imported weight matrix into a document, and gets a document's matrix for export."""

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.document.circuit import to_index_array
from core.document.document import Document
from core.document.validation import validate_document
from core.errors import InputError
from core.files.patterns.headers import WEIGHT_TABLE_CORNER
from core.hopfield.rules import Dense, Hebb
from core.limits import MAX_MATRIX_NEURONS
from core.models.associator.document import AssociatorDocument
from core.models.associator.examples import from_pairs
from core.models.boltzmann.document import BoltzmannDocument
from core.models.catalog import create_circuit
from core.models.cortex.document import CortexDocument
from core.models.graded.document import GradedDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.presets import create_network
from core.models.ring.document import RingDocument
from core.parameters import with_value
from core.tables import MAX_VALUES, Table, create_matrix_table


def create_from_weights(weights: Floats, title: str, template: Document) -> Document:
    """An associator with `weights` if `template` is one, otherwise a Hopfield network."""
    document: Document
    if isinstance(template, AssociatorDocument):
        document = _create_associator(weights)
    elif type(template) is HopfieldDocument and template.size == len(weights):
        document = replace_weights(template, weights)
    else:
        document = replace_weights(create_network(len(weights)), weights)
    return validate_document(replace(document, title=title))


def replace_weights(document: Document, weights: Floats) -> Document:
    """`document` with exactly `weights`, which have its shape, instead of what it has learned."""
    violation = describe_weight_violation(weights)
    match document:
        case HopfieldDocument():
            rule = Hebb() if isinstance(document.rule, Dense) else document.rule
            is_allowed = document.self_connections and np.array_equal(weights, weights.T)
            unlocked = document.unlocked or (bool(violation) and not is_allowed)
            cleared = document.clear_learned_state().reset()
            return replace(cleared, given=weights, pins=(), rule=rule, unlocked=unlocked)
        case AssociatorDocument():
            associator = _create_associator(weights)
            recall = {"memory": associator.memory, "input_g": associator.input_g, "mode": "recall"}
            return replace(document.clear_learned_state(), **recall)
        case CortexDocument() if not violation:
            return replace(document, weights=weights).start_single_sniff(document.bulb, False)
        case BoltzmannDocument():
            return replace(document, weights=weights).reopen_run()
        case RingDocument():
            return document.with_weights(weights)
        case GradedDocument() if not weights.diagonal().any():
            pair = replace(document.reset(), symmetric=document.symmetric and not violation)
            pair = with_value(pair, "w12", float(weights[0, 1]))
            return with_value(pair, "w21", float(weights[1, 0]))
    expected = "symmetric, with " if isinstance(document, CortexDocument) else "a matrix with "
    raise InputError(f"The weights of this model must be {expected}zeros on the diagonal.")


def _create_associator(weights: Floats) -> AssociatorDocument:
    # With one key for each input neuron and γ = 1, W = Σ g fᵀ has the values as its columns.
    return from_pairs(np.eye(weights.shape[1]), weights.T, gamma=1)


def describe_weight_violation(weights: Floats) -> str:
    """Describe an asymmetry or a nonzero diagonal; empty if there is neither."""
    if not np.array_equal(weights, weights.T):
        return "The matrix is asymmetric, and stays so: the energy can rise."
    return "The matrix has a diagonal, and keeps it." if weights.diagonal().any() else ""


def get_weight_matrix(document: Document) -> Floats:
    """The full displayed matrix, with one row per postsynaptic neuron."""
    circuit = create_circuit(document)
    MAX_MATRIX_NEURONS.check_amount(max(len(circuit.post_indices), len(circuit.pre_indices)))
    return circuit.get_weights(
        to_index_array(circuit.post_indices), to_index_array(circuit.pre_indices)
    )


def build_weight_table(document: Document) -> Table:
    """`get_weight_matrix` with the neurons' names."""
    circuit = create_circuit(document)
    MAX_VALUES.check_amount(len(circuit.post_indices) * len(circuit.pre_indices))
    posts, pres = (
        [document.get_neuron_name(neuron) for neuron in neurons]
        for neurons in (circuit.post_indices, circuit.pre_indices)
    )
    return create_matrix_table(WEIGHT_TABLE_CORNER, posts, pres, get_weight_matrix(document))
