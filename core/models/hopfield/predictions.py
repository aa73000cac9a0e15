"""Lesson facts that give theoretical predictions, for comparison with the simulation."""

import numpy as np

from core.document.facts import FactTable
from core.models.hopfield.document import HopfieldDocument
lazy from core.analysis.experiments import theory

FACTS = FactTable()


@FACTS.register("theory-capacity")
def predict_capacity(document: HopfieldDocument) -> int:
    """How many random memories Hebb's rule holds in this many neurons, in theory: 0.138 N."""
    return round(theory.compute_capacity()[0] * document.size)


@FACTS.register("theory-unstable-cells")
def predict_unstable_cells(document: HopfieldDocument) -> int:
    """How many cells of a random memory would flip under Hebb's rule, in theory."""
    loads = np.array([max(1, len(document.patterns)) / document.size])
    error_rates = (
        theory.compute_self_connected_error_rate(0, loads, document.units == "binary")
        if document.self_connections
        else theory.compute_one_step_error_rate(loads)
    )
    return round(document.size * float(error_rates[0]))


@FACTS.register("theory-overlap")
def predict_overlap(document: HopfieldDocument) -> float:
    """The overlap that solves m = tanh(m/T) at the present temperature."""
    return theory.compute_memory_overlap(document.current_temperature)
