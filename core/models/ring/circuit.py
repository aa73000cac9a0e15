"""The `Circuit` of the ring: positions, status text and worksheets."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import override

import numpy as np

from core.arrays import Floats
from core.document.circuit import (
    MAX_DRAWN_SYNAPSES,
    NeuronLabel,
    StyledText,
    SynapseArrays,
    Worksheet,
)
from core.document.matrix_circuit import MatrixCircuit
from core.models.ring.document import RingDocument
from core.models.ring.dynamics import MAX_RATE, TIME_STEP, compute_angles, wrap_degrees
from core.models.ring.theory import CRITICAL_J1
from core.numbers import (
    MAX_OPERAND_DIGITS,
    fit_sum_format,
    format_number,
    format_products,
    format_subscript,
)

_NEURON_SPACING = 2.6  # in neuron radii
_MAX_CURVATURE = 0.9  # of a synapse between neighbours


def format_angle(degrees: float) -> str:
    return f"{format_number(wrap_degrees(round(degrees)))}°"


def _format_sum(terms: Sequence[Sequence[float]], result: float, digits: int = 4) -> str:
    """Format a sum of products so that it holds as printed, though its terms may nearly cancel."""
    terms = [[round(float(value), 12) for value in term] for term in terms]
    result = round(float(result), 12)
    cancellation = max(abs(math.prod(term)) for term in terms) / abs(result) if result else 1
    # Starting near the digits that are needed avoids most of the search.
    min_digits = min(digits - 1 + round(math.log10(max(cancellation, 1))), MAX_OPERAND_DIGITS)
    operand_digits, relation = fit_sum_format(terms, result, max(min_digits, 3), digits)
    return f"{format_products(terms, operand_digits)} {relation} {format_number(result, digits)}"


class RingCircuit(MatrixCircuit[RingDocument]):
    interaction_hint = "Click a neuron to silence or excite it"
    idle_hint = "Drag the cue, or Reset, to run again."
    is_real_valued = True
    draws_zero_weights = False
    has_loops = has_curved_synapses = True
    weight_step = 0.005

    def __init__(self, document: RingDocument) -> None:
        super().__init__(document)
        self.is_directed = not document.is_symmetric

    @cached_property
    @override
    def positions(self) -> Floats:
        size = self.document.size
        angles, radius = compute_angles(size), max(_NEURON_SPACING * size / math.tau, 8)
        return radius * np.column_stack([np.sin(angles), -np.cos(angles)])

    @property
    def full_rate(self) -> float:
        """The rate that is drawn as a full neuron."""
        document = self.document
        state = document.steady_state
        expected_peak = min(state.peak if state else 0, 5 * document.input)
        return max(document.peak, expected_peak, document.input)

    @cached_property
    @override
    def fill_levels(self) -> Floats:
        return self.document.rates / self.full_rate

    @property
    @override
    def outputs(self) -> Floats:
        return self.document.rates

    @override
    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        note = StyledText(format_angle(360 * neuron / self.document.size), "muted")
        # Equal lengths make all labels appear at the same zoom.
        return NeuronLabel(f"{self.document.rates[neuron]:.2f}", note)

    @property
    @override
    def weight_matrix(self) -> Floats:
        return self.document.weights

    @property
    @override
    def weights_key(self) -> object:
        return self.document.weights_key

    @property
    @override
    def pinned_synapses(self) -> frozenset[tuple[int, int]]:
        return frozenset(pin[:2] for pin in self.document.pins)

    @cached_property
    @override
    def synapses(self) -> SynapseArrays:
        """The inputs of neuron 0, and manual weights. The strongest synapses would all inhibit."""
        strongest = super().synapses
        if len(strongest.weight) == strongest.total_count:
            return strongest
        weights = self.weight_matrix
        is_drawn = np.zeros(weights.shape, bool)
        is_drawn[0] = True
        for post, pre in islice(self.pinned_synapses, MAX_DRAWN_SYNAPSES):
            is_drawn[post, pre] = True
        if not self.is_directed:
            is_drawn = np.triu(is_drawn | is_drawn.T)
        posts, pres = np.nonzero(is_drawn & (weights != 0))
        return SynapseArrays(posts, pres, weights[posts, pres], strongest.total_count)

    @property
    @override
    def has_weight_labels(self) -> bool:
        return len(self.synapses.weight) == self.synapses.total_count

    @override
    def describe_drawn_synapses(self, synapses: SynapseArrays) -> str:
        return "One neuron's inputs are shown · point at another"

    @override
    def get_curvature(self, post: int, pre: int) -> float:
        """Bend a synapse towards the centre; a straight one would lie under the neurons."""
        turn_fraction = (post - pre) / self.document.size % 1
        return -_MAX_CURVATURE * (1 - 2 * turn_fraction)

    @override
    def get_status(self) -> StyledText:
        document, heading = self.document, format_angle(self.document.heading)
        if document.has_diverged:
            return StyledText(f"Runaway activity: a rate passed {MAX_RATE:,.0f}", "warn")
        if document.remaining_cue_steps:
            if not document.clock:
                return StyledText("Drag the cue round the ring, or press Run", "accent")
            return StyledText(f"The cue is on, at {format_angle(document.cue_angle)}", "accent")
        if not document.has_bump:
            if not document.is_at_equilibrium:
                return StyledText("No cue, and no bump", "accent")
            if document.j1 > CRITICAL_J1 and not document.has_manual_weights:
                return StyledText("Flat but unstable: any cue starts a bump", "warn")
            return StyledText("No bump: the ring has forgotten the cue", "warn")
        if document.is_at_equilibrium:
            if document.velocity:
                return StyledText(f"The bump is stuck at {heading}: ω is too small", "warn")
            return StyledText(f"The bump rests at {heading}, with no cue", "good")
        if document.velocity and document.j1 > CRITICAL_J1:
            return StyledText(f"The bump turns: now at {heading}", "accent")
        return StyledText(f"The cue is gone. The bump is at {heading}", "accent")

    @override
    def get_warnings(self) -> Sequence[str]:
        document, warnings = self.document, []
        if document.has_diverged or not (document.steady_state or document.has_manual_weights):
            is_manual = document.has_manual_weights
            remedy = "weaken the weights that you set" if is_manual else "lower J₁ or J₀"
            warnings.append(f"Excitation outweighs inhibition: {remedy}")
        if not document.is_symmetric:
            warnings.append("Asymmetric weights: E no longer applies")
        elif document.can_overshoot:
            warnings.append(f"Inhibition is too strong for steps of {TIME_STEP}: E can rise")
        return warnings

    @override
    def build_worksheet(self, neuron: int | None) -> Worksheet:
        document = self.document
        index = int(document.rates.round(9).argmax()) if neuron is None else neuron
        i, products = format_subscript(index), document.weights[index] * document.rates
        parts = [products.clip(min=0).sum(), products.clip(max=0).sum(), document.input]
        symbols = "excitation + inhibition + I"
        if document.remaining_cue_steps:
            parts, symbols = [*parts, document.cue_inputs[index]], f"{symbols} + cue"
        rate, field = document.rates[index], document.fields[index]
        derivative = document.derivatives[index]

        derivative_digits = 3 if abs(derivative) > 1e-3 else 1
        derivative_text = _format_sum([[-rate], [max(field, 0)]], derivative, derivative_digits)
        step_text = _format_sum([[rate], [TIME_STEP, derivative]], rate + TIME_STEP * derivative)
        lines = [
            StyledText(f"v{i} = {symbols}"),
            StyledText(f"    = {_format_sum([[part] for part in parts], field)}", "accent"),
            StyledText(f"dr{i}/dt = −r{i} + max(0, v{i})"),
            StyledText(f"    = {derivative_text}", "accent"),
            StyledText(f"next r{i} = {step_text}"),
        ]
        angle = format_angle(360 * index / document.size)
        return Worksheet(f"{document.get_neuron_name(index)} at {angle}", lines)
