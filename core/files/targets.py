"""What an import can become in each model, and the sizes that fit an open document."""

from typing import Literal

from core.document.document import Document
from core.files.patterns.options import Shape
from core.models.associator.document import AssociatorDocument
from core.models.boltzmann.document import BoltzmannDocument
from core.models.cortex.document import CortexDocument
from core.models.graded.document import GradedDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.ring.document import RingDocument

ImportTarget = Literal[
    "network",
    "associator",
    "weighted-network",
    "machine",
    "memories",
    "pairs",
    "cue",
    "partial-cue",
    "input-g",
    "weights",
]
DOCUMENT_TARGETS = ("network", "associator", "weighted-network", "machine")  # these create one
PAIR_TARGETS = ("associator", "pairs")
STATE_TARGETS = ("cue", "partial-cue", "input-g")  # these take one pattern
WEIGHT_TARGETS = ("weights", "weighted-network")

_LABELS: dict[type[Document], dict[ImportTarget, str]] = {
    Document: {
        "network": "Memories of a new network",
        "associator": "Pairs of a new associator",
        "weighted-network": "Weights of a new network",
        "machine": "Data of a new Boltzmann machine",
    },
    HopfieldDocument: {
        "memories": "More memories of this network",
        "cue": "The cue",
        "partial-cue": "The cue, with 0 as unknown",
        "weights": "Weights of this network",
    },
    AssociatorDocument: {
        "pairs": "More pairs of this associator",
        "cue": "The input of layer f",
        "input-g": "The input of layer g",
        "weights": "Weights of this associator",
    },
    CortexDocument: {
        "memories": "More odours of this cortex",
        "cue": "The input from the bulb",
        "weights": "Weights of the association fibres",
    },
    BoltzmannDocument: {
        "memories": "More data of this machine",
        "cue": "The cue",
        "partial-cue": "The cue, with 0 as unknown",
        "weights": "Weights of this machine",
    },
    GradedDocument: {"cue": "The outputs of this pair", "weights": "Weights of this pair"},
    RingDocument: {"cue": "The starting rates of this ring", "weights": "Weights of this ring"},
}


def list_targets(document: Document) -> dict[ImportTarget, str]:
    """The label of each target that is available while `document` is open."""
    return _LABELS.get(type(document), {}) | _LABELS[Document]


def is_training_data(target: ImportTarget, document: Document) -> bool:
    """Whether the patterns become data of a Boltzmann machine, which has no capacity to exceed."""
    return target == "machine" or (target == "memories" and isinstance(document, BoltzmannDocument))


def get_pattern_size(target: ImportTarget, document: Document) -> int:
    """How many values one pattern for `target` has; 0 if `document` sets no such size."""
    if target in DOCUMENT_TARGETS or target not in list_targets(document):
        return 0
    match document:
        case AssociatorDocument() if target != "pairs":
            return document.post_count if target == "input-g" else document.pre_count
        case CortexDocument():
            return document.cell_count
        case BoltzmannDocument():
            return document.weights_shape[1] if target == "weights" else document.visible_count
    return document.size


def get_weights_shape(document: Document) -> Shape:
    """The rows and columns of the weight matrix; (0, 0) if it cannot be imported."""
    if isinstance(document, BoltzmannDocument):
        return document.weights_shape
    column_count = get_pattern_size("weights", document)
    return get_pattern_size("input-g", document) or column_count, column_count


def get_network_shape(target: ImportTarget, document: Document) -> Shape | None:
    """The shape to scale patterns to, if `target` adds them to a network that has one."""
    is_pattern_target = target == "memories" or target in STATE_TARGETS
    if is_pattern_target and isinstance(document, BoltzmannDocument) and document.picture_width:
        return document.visible_count // document.picture_width, document.picture_width
    return document.shape if is_pattern_target and isinstance(document, HopfieldDocument) else None
