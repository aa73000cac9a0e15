"""Lesson facts of the synapse model."""

import math

from core.document.facts import FactTable
from core.errors import InputError
from core.models.synapse.document import SynapseDocument

FACTS = FactTable()


@FACTS.register("weight-change")
def get_weight_change(document: SynapseDocument) -> float:
    """Δw of the first synapse at the next step."""
    return document.weight_changes[0]


@FACTS.register("weight-length")
def compute_weight_norm(document: SynapseDocument) -> float:
    """The length of the weight vector."""
    return math.hypot(*document.weight_matrix[0])


@FACTS.register("angle-from-axis")
def compute_angle_from_axis(document: SynapseDocument) -> float:
    """The degrees between the weight vector and the long axis of the cloud of inputs."""
    weights = document.weight_matrix[0]
    angle = document.distribution.compute_angle(weights) if document.has_cloud else None
    if angle is None:
        raise InputError("An angle needs a cloud that is not round, and weights that are not 0.")
    return angle


@FACTS.register("selective")
def is_selective(document: SynapseDocument) -> bool:
    """Whether the neuron responds to one input and all but ignores the others."""
    return document.preferred_input is not None
