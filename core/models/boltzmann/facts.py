"""The facts that lessons can quote about a Boltzmann machine."""

import numpy as np

from core.document.facts import FactTable
from core.errors import InputError
from core.models.boltzmann import descriptions, displays
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.machine import Phase
from core.models.boltzmann.patterns import PatternNames

FACTS = FactTable()


def _require_enumerable(document: BoltzmannDocument) -> BoltzmannDocument:
    if not document.is_enumerable:
        raise InputError(f"A machine of {document.size:,} units has too many states for this fact.")
    return document


def _compute_correlation(document: BoltzmannDocument, phase: Phase, *names: str) -> float:
    first, second = map(document.get_neuron_index, names)
    if not document.has_synapse(first, second):
        raise InputError(f"There is no synapse between {names[0]} and {names[1]}.")
    return round(phase.compute_correlation(first, second), 12)


@FACTS.register("kl", BoltzmannDocument.estimate_sweep_cost)
def compute_kl(document: BoltzmannDocument) -> float:
    """The KL divergence of the machine from the data, in nats."""
    return _require_enumerable(document).kl


@FACTS.register("valid", BoltzmannDocument.estimate_sweep_cost)
def compute_data_probability(document: BoltzmannDocument) -> float:
    """The probability that the free machine shows a pattern of the data."""
    return descriptions.compute_data_probability(_require_enumerable(document))


@FACTS.register("clamped-correlation", BoltzmannDocument.estimate_sweep_cost)
def compute_clamped_correlation(document: BoltzmannDocument, first: str, second: str) -> float:
    """⟨xᵢxⱼ⟩ with the data clamped, for the next update."""
    return _compute_correlation(document, document.compute_next_phases().clamped, first, second)


@FACTS.register("free-correlation", BoltzmannDocument.estimate_sweep_cost)
def compute_free_correlation(document: BoltzmannDocument, first: str, second: str) -> float:
    """⟨xᵢxⱼ⟩ running free, for the next update."""
    return _compute_correlation(document, document.compute_next_phases().free, first, second)


@FACTS.register("hidden")
def get_hidden_count(document: BoltzmannDocument) -> int:
    """The number of hidden units."""
    return document.hidden


@FACTS.register("patterns")
def count_patterns(document: BoltzmannDocument) -> int:
    """The number of patterns in the data."""
    return len(document.data)


@FACTS.register("on-share")
def compute_on_fraction(document: BoltzmannDocument, neuron: str) -> float:
    """The share of the samples in which a unit is +1."""
    return float(np.mean(document.sample_states[:, document.get_neuron_index(neuron)] > 0))


@FACTS.register("nearest", lambda document: 100_000 + 10 * document.data.size)
def find_nearest_pattern(document: BoltzmannDocument) -> str:
    """The pattern of the data that is most like the average of the samples."""
    overlaps = np.einsum("pv,v->p", document.data, displays.compute_sample_means(document))
    return PatternNames(document)[int(overlaps.argmax())]
