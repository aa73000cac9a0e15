"""Lesson facts of the associator."""

import numpy as np

from core.document.facts import FactTable
from core.errors import InputError
from core.models.associator import association, descriptions
from core.models.associator.document import AssociatorDocument
from core.vectors import compute_cosines

FACTS = FactTable()


@FACTS.register("activity")
def get_activity(document: AssociatorDocument, neuron: str) -> float:
    """A neuron's activity. In recall, that of a g neuron is its input plus what it recalls."""
    side, index = document.locate_neuron(document.get_neuron_index(neuron))
    return float((document.f if side == "f" else document.g)[index])


@FACTS.register("bam-energy")
def get_bam_energy(document: AssociatorDocument) -> float:
    """E = −g W f, in a recall in both directions."""
    if not document.is_bidirectional:
        raise InputError("The associator has an energy only in a recall in both directions.")
    return document.bam_state.energy


@FACTS.register("pairs")
def count_pairs(document: AssociatorDocument) -> int:
    """The number of pairs learned."""
    return len(document.memory.pairs)


@FACTS.register("recollection")
def describe_recollection(document: AssociatorDocument) -> str:
    """W f in words, such as "0.5 × Grandmother"."""
    return descriptions.describe_recollection(document.trial)


@FACTS.register("amount")
def get_value_coefficient(document: AssociatorDocument, value: str) -> float:
    """How many times over W f holds a named value."""
    return float(document.trial.value_coefficients[document.memory.values.get_vector_index(value)])


@FACTS.register("signal")
def compute_signal_norm(document: AssociatorDocument) -> float:
    """The length of the part of W f that comes from the pair whose key is most like f."""
    return float(np.linalg.norm(document.trial.signal))


@FACTS.register("crosstalk")
def compute_crosstalk_norm(document: AssociatorDocument) -> float:
    """The length of the part of W f that comes from the other pairs."""
    return float(np.linalg.norm(document.trial.crosstalk))


@FACTS.register("key-overlap")
def compute_key_overlap(document: AssociatorDocument, a: str, b: str) -> float:
    """The cosine between two named keys."""
    keys = document.memory.keys
    return float(
        compute_cosines(
            keys.vectors[[keys.get_vector_index(a)]], keys.vectors[[keys.get_vector_index(b)]]
        )[0, 0]
    )


@FACTS.register("error")
def compute_recall_error(document: AssociatorDocument) -> float:
    """The root mean square of |g − W f| over all the pairs, with hand-set weights as they are."""
    memory = document.memory
    weights = document.trial.get_weights(
        np.arange(document.post_count)[:, None], np.arange(document.pre_count)
    )
    return association.compute_recall_error(memory.paired_values, memory.paired_keys @ weights.T)


@FACTS.register("largest-overlap")
def compute_max_overlap(document: AssociatorDocument) -> float:
    """The largest cosine, whatever its sign, between the keys of two different pairs."""
    keys = document.memory.paired_keys
    return float(np.abs(np.triu(compute_cosines(keys, keys), 1)).max(initial=0))
