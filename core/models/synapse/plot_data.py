"""Data for the plot that explains each plasticity rule, from the current document."""

from itertools import product

import numpy as np

from core.arrays import Floats
from core.models.synapse.document import SynapseDocument
from core.models.synapse.plasticity import MAX_SPIKE_INTERVAL_MS


def tabulate_weight_changes(document: SynapseDocument) -> dict[tuple[int, int], float]:
    """Return Δw by (pre, post), for each combination of activities 0 and 1."""
    rule, w, cases = document.plasticity, document.weights[0], product((0, 1), (0, 1))
    return {
        (pre, post): rule.compute_weight_change(pre, post, w, document.theta) for pre, post in cases
    }


def compute_change_by_weight(
    document: SynapseDocument, min_weight: float, max_weight: float
) -> tuple[Floats, Floats]:
    """Return (w, Δw) samples. A zero crossing of Δw is an equilibrium of the weight."""
    rule = document.plasticity
    pre = document.inputs[0]
    weights = np.linspace(min_weight, max_weight, 41)
    changes = [
        rule.compute_weight_change(pre, document.post, w, document.theta) for w in weights.tolist()
    ]
    return weights, np.array(changes)


def compute_equilibrium_weight(document: SynapseDocument) -> float | None:
    """Return the weight that steps converge to, or None. Every rule is linear in w."""
    changes = compute_change_by_weight(document, 0, 1)[1]
    slope = changes[-1] - changes[0]
    return float(-changes[0] / slope) if -2 < slope < -1e-12 else None


def compute_change_by_response(document: SynapseDocument, responses: Floats) -> Floats:
    """BCM's Δw for an input of 1, against the response xᵢ."""
    return np.array(
        [document.bcm.compute_weight_change(1, x, 0, document.theta) for x in responses.tolist()]
    )


def get_responses(document: SynapseDocument) -> Floats:
    """Return the response to each input for "one-at-a-time"; otherwise the current response."""
    return np.array(document.weights if document.source == "one-at-a-time" else [document.response])


def compute_timing_window(document: SynapseDocument) -> tuple[Floats, Floats]:
    """Return (Δt in ms, Δw) samples on both sides of the discontinuity at 0."""
    positive_intervals = np.linspace(1e-6, MAX_SPIKE_INTERVAL_MS, 41)
    intervals = np.concatenate([-positive_intervals[::-1], positive_intervals])
    return intervals, np.array(
        [document.spike_timing.evaluate_window(interval_ms) for interval_ms in intervals.tolist()]
    )
