"""Status text and worksheets of the synapse model."""

import math

import numpy as np

from core.document.circuit import StyledText, Worksheet
from core.models.synapse.document import SynapseDocument
from core.models.synapse.neurons import MAX_WEIGHT, POST, round_negligible
from core.numbers import (
    format_calculation,
    format_number,
    format_signed_number,
    format_subscript,
)

MAX_DISPLAYED_TERMS = 6
ALIGNED_DEGREES = 10  # an output within this angle of its eigenvector has found it

_DIVERGENCE_CAUSES = {
    "decay": "The decay is too weak to hold the growth back: raise λ or lower γ.",
    "oja": "Oja's rule keeps the weights in check only if its steps are small: lower γ.",
    "sanger": "Sanger's rule keeps the weights in check only if its steps are small: lower γ.",
    "bcm": "The threshold θ did not keep up with the response: lower γ or τ.",
}


def describe_status(document: SynapseDocument) -> StyledText:
    if not document.remaining_updates:
        return StyledText("Stopped: the step count has reached its limit", "warn")
    if document.has_ended:
        verb = "ran away to" if _has_diverged(document) else "is at the limit of"
        return StyledText(f"Stopped: a weight {verb} ±{format_number(MAX_WEIGHT)}", "warn")
    if document.has_cloud:
        return _describe_alignment(document)
    return (_describe_selectivity if document.input_source else _describe_next_change)(document)


def _has_diverged(document: SynapseDocument) -> bool:
    """Return whether the rule, and not only an edit, can have taken a weight to the limit."""
    if not (document.clock and document.remaining_updates):
        return False
    w, change = document.weights[0], document.weight_changes[0]
    return document.input_source is not None or abs(w + change) > abs(w)


def get_divergence_causes(document: SynapseDocument) -> list[str]:
    """Return the reason why the ended run of `document` diverged, if it did."""
    if not _has_diverged(document):
        return []
    if document.input_source:
        feedback = "A larger weight gives a larger response, and so a larger Δw."
        if document.has_custom_data and document.rule in ("oja", "sanger"):
            rate = format_number(document.suggest_rate(document.rule))
            return [f"The steps are too large for these inputs: try γ = {rate}, then Forget all."]
        return [_DIVERGENCE_CAUSES.get(document.rule, feedback)]
    is_oja_unstable = document.rule == "oja" and document.oja.gamma * document.post**2 >= 2
    if document.rule == "decay" or is_oja_unstable:
        return [_DIVERGENCE_CAUSES[document.rule]]
    if document.rule in ("oja", "bcm"):
        return ["This rule keeps a weight in check through the response, which is now set by hand."]
    return ["Nothing in this rule holds a weight back."]


def describe_weight_change(change: float, digits: int = 3) -> tuple[str, str]:
    """Return an equation and a verb, such as (`Δw = +0.1`, `grows`)."""
    if change and not round_negligible(change):
        return "Δw ≈ 0", "barely changes"
    verb = "grows" if change > 0 else "shrinks" if change < 0 else "stays"
    return f"Δw = {format_signed_number(change, digits)}", verb


def _describe_next_change(document: SynapseDocument) -> StyledText:
    change = document.weight_changes[0]
    equation, verb = describe_weight_change(change)
    return StyledText(
        f"{equation}: the weight {verb}", "accent" if round_negligible(change) else "muted"
    )


def _describe_alignment(document: SynapseDocument) -> StyledText:
    distribution, weights = document.distribution, document.weight_matrix
    if len(weights) > 1:
        angles = [distribution.compute_angle(row, rank) for rank, row in enumerate(weights)]
        count = sum(angle is not None and angle < ALIGNED_DEGREES for angle in angles)
        return StyledText(
            f"{count} of {len(angles)} outputs within {ALIGNED_DEGREES}° of the theory's direction",
            "good" if count == len(angles) else "plain",
        )
    if not any(map(round_negligible, document.weights)):
        subject = "Both weights are" if len(document.weights) == 2 else "Every weight is"
        return StyledText(f"{subject} 0, so there is no response", "muted")
    length_text = f"The weight vector has length {math.hypot(*document.weights):.2f}"
    angle = distribution.compute_angle(weights[0])
    axis_name = "the theory's direction" if distribution.mean.any() else "the long axis"
    return StyledText(
        length_text if angle is None else f"{length_text}, {angle:.0f}° off {axis_name}"
    )


def _describe_selectivity(document: SynapseDocument) -> StyledText:
    preferred_input, post_name = document.preferred_input, document.get_neuron_name(POST)
    if preferred_input is not None:
        name = document.get_neuron_name(preferred_input)
        return StyledText(f"Selective: {name} gets a response, the others next to none", "good")
    if any(map(round_negligible, document.weights)):
        return StyledText(f"Not selective: {post_name} responds to several inputs")
    return StyledText(f"{post_name} responds to no input", "muted")


def build_worksheet(document: SynapseDocument, neuron: int | None) -> Worksheet:
    """Return the next update of a synapse of `neuron`; by default, of the most active input."""
    output_count = document.output_count
    i, j = output_count - 1, int(np.argmax(np.abs(document.inputs)))
    if neuron is not None:
        i, j = (neuron, j) if neuron < output_count else (i, neuron - output_count)
    rule, index = document.plasticity.apply_schedule(document.clock), i * len(document.inputs) + j
    weights, responses = document.weight_matrix, document.responses
    residuals = rule.compute_residuals(np.array(document.inputs), responses[:, None], weights)
    pre, post = float(np.broadcast_to(residuals, weights.shape)[i, j]), float(responses[i])
    w, change = document.weights[index], document.weight_changes[index]
    next_weight = format_number(round_negligible(w + change))
    pre, post, w, theta, change = map(round_negligible, (pre, post, w, document.theta, change))
    update_line = StyledText(
        f"{document.format_weight_symbol(j, i)} = {format_number(w)} → {next_weight}", "accent"
    )
    lines = [
        *([_format_response_sum(document, i)] if document.input_source else []),
        *([_format_residual(document, i, j, pre)] if document.rule == "sanger" else []),
        StyledText(rule.equation),
        StyledText(f"\t= {rule.format_calculation(pre, post, w, theta, change)}"),
        StyledText("The run has stopped, so this is not added", "warn")
        if document.has_ended
        else update_line,
        *([_format_threshold_update(document)] if document.rule == "bcm" else []),
    ]
    pre_name, post_name = map(document.get_neuron_name, (output_count + j, i))
    return Worksheet(f"{pre_name} → {post_name}", lines)


def _format_response_sum(document: SynapseDocument, i: int) -> StyledText:
    pairs = zip(document.weight_matrix[i].tolist(), document.inputs, strict=True)
    terms = [(round_negligible(w), x) for w, x in pairs if x]
    response = round_negligible(float(document.responses[i]))
    if len(terms) > MAX_DISPLAYED_TERMS:
        return StyledText(f"xᵢ = Σ wⱼxⱼ over {len(terms):,} inputs = {format_number(response, 3)}")
    return StyledText(f"xᵢ = {format_calculation(terms, response, 3)}")


def _format_residual(document: SynapseDocument, i: int, j: int, residual: float) -> StyledText:
    """Show rⱼ: input `j`, less the part that the outputs before `i` reconstruct."""
    explained = float(document.responses[:i] @ document.weight_matrix[:i, j])
    calculation = format_calculation([(document.inputs[j],), (-explained,)], residual, 3)
    symbol = "x" + format_subscript(j)
    return StyledText(f"rⱼ = {symbol} − the earlier outputs' Σ xₖwₖⱼ = {calculation}")


def _format_threshold_update(document: SynapseDocument) -> StyledText:
    next_theta = document.bcm.compute_next_threshold(document.theta, document.response)
    return StyledText(f"θ + (xᵢ² − θ)/τ = {format_number(next_theta, 3)} is the next θ", "muted")
