"""The learning loop of the synapse model, on a matrix with one row of weights per output."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.limits import MAX_MAGNITUDE
from core.models.synapse.distribution import InputDistribution
from core.models.synapse.neurons import MAX_WEIGHT
from core.models.synapse.plasticity import PlasticityRule


class LearningState(NamedTuple):
    weights: Floats
    inputs: Floats  # of the next step
    theta: float
    clock: int


def run_steps(
    rule: PlasticityRule,
    start: LearningState,
    step_count: int,
    activity: InputDistribution | float,
    seed: int,
) -> LearningState:
    """Stop early if the weights diverge. A float `activity` is a response that is set by hand."""
    weights, inputs, theta, clock = start
    is_driven = isinstance(activity, InputDistribution)
    while clock < start.clock + step_count and not has_diverged(weights):
        responses = weights.dot(inputs) if is_driven else np.array([activity])
        step_rule = rule.apply_schedule(clock)
        weights = weights + compute_changes(step_rule, inputs, responses[:, None], weights, theta)
        theta = min(rule.compute_next_threshold(theta, responses.item(0)), MAX_MAGNITUDE)
        clock += 1
        if isinstance(activity, InputDistribution):
            inputs = activity.get_input(seed, clock)
    return LearningState(weights.clip(-MAX_WEIGHT, MAX_WEIGHT), inputs, theta, clock)


def compute_changes(
    rule: PlasticityRule, inputs: Floats, responses: Floats, weights: Floats, theta: float
) -> Floats:
    """Return Δw of every synapse. `responses` is a column."""
    residuals = rule.compute_residuals(inputs, responses, weights)
    return rule.compute_weight_change(residuals, responses, weights, theta)


def has_diverged(weights: Floats) -> bool:
    # The sum of squares is a quicker, necessary condition.
    return bool(np.vdot(weights, weights) >= MAX_WEIGHT**2 and np.abs(weights).max() >= MAX_WEIGHT)
