"""Worksheets of a recall in both directions."""

import numpy as np

from core.document.circuit import StyledText, Worksheet
from core.models.associator.arithmetic import format_decision, format_neuron_sum
from core.models.associator.document import AssociatorDocument
from core.numbers import format_energy, format_number, format_subscript, format_vector

_OUTPUT_RULES = {
    "sign": "the sign of each sum; 0 changes nothing",
    "threshold": "1 above θ, 0 below; a tie changes nothing",
    "count": "1 where the sum reaches the number of active inputs",
}


def build_worksheet(document: AssociatorDocument, neuron: int | None) -> Worksheet:
    """Return the latest pass or, for `neuron`, the latest pass that updated its layer."""
    if neuron is not None:
        return _build_neuron_worksheet(document, neuron)
    state, readout = document.bam_state, document.readout
    energy = "E = −g W f" + " + θ (Σf + Σg)" * (
        readout.output == "threshold" and bool(readout.threshold)
    )
    if not state.layer:
        lines = [
            StyledText("Each step updates a whole layer: g from W f, then f from Wᵀ g"),
            StyledText(f"Output: {_OUTPUT_RULES[readout.output]}", "muted"),
            StyledText(f"{energy} = {format_energy(state.energy)}"),
        ]
        return Worksheet("Both directions", lines)
    pass_number = min(document.clock, document.end_clock)
    previous_energy = format_energy(document.trial.bam_states[pass_number - 1].energy)
    product, direction = ("W f", "f → g") if state.layer == "g" else ("Wᵀ g", "g → f")
    lines = [
        StyledText(f"{product} = {format_vector(state.sums.tolist())}"),
        StyledText(
            f"{state.layer} = {format_vector(state.get_layer(state.layer).tolist())}", "accent"
        ),
        StyledText(f"{energy}: {previous_energy} → {format_energy(state.energy)}"),
        StyledText(f"Output: {_OUTPUT_RULES[readout.output]}", "muted"),
    ]
    return Worksheet(f"Pass {pass_number}: {direction}", lines)


def _build_neuron_worksheet(document: AssociatorDocument, neuron: int) -> Worksheet:
    (side, index), name = document.locate_neuron(neuron), document.get_neuron_name(neuron)
    states = document.trial.bam_states[: document.clock + 1]
    pass_number = max((n for n, state in enumerate(states) if state.layer == side), default=0)
    if not pass_number:
        return Worksheet(name, [StyledText(f"No pass has updated layer {side} yet", "muted")])
    state = states[pass_number]
    source = state.f if side == "g" else state.g
    indices = np.array([index]), np.arange(len(source))
    weights = document.get_weights(*(indices if side == "g" else indices[::-1]))
    total = float(state.sums[index])
    symbols, numbers, relation = format_neuron_sum(side, index, weights, source, 0, total)
    lines = [
        StyledText(f"v{format_subscript(index)} = {symbols}"),
        StyledText(f"\t= {numbers}"),
        StyledText(f"\t{relation} {format_number(total)}", "accent"),
        format_decision(document.readout, side, index, state.sums, source, state.get_layer(side)),
    ]
    return Worksheet(f"{name}, in pass {pass_number}", lines)
