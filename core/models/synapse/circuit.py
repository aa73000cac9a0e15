"""The `Circuit` of the synapse model: positions, labels, status text and worksheets."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, override

import numpy as np

from core.arrays import Floats
from core.document.circuit import (
    MAX_DRAWN_SYNAPSES,
    NeuronLabel,
    StyledText,
    SynapseArrays,
    Worksheet,
)
from core.document.layer_layout import compute_two_layer_layout
from core.document.matrix_circuit import MatrixCircuit
from core.models.synapse import descriptions
from core.models.synapse.document import SynapseDocument
from core.models.synapse.neurons import DECIMAL_PLACES, POST
from core.models.synapse.sources import MAX_INPUT_COUNT
from core.numbers import format_number, format_subscript


class SynapseCircuit(MatrixCircuit[SynapseDocument]):
    interaction_hint = (
        "Click a neuron to turn it on or off · Step or Run to learn · click a weight to type it"
    )
    idle_hint = "Press Forget all to start again."
    is_real_valued = True

    @cached_property
    @override
    def positions(self) -> Floats:
        input_count, output_count = len(self.document.inputs), self.document.output_count
        if input_count > MAX_INPUT_COUNT:
            layout = compute_two_layer_layout(
                input_count, output_count, picture_widths=(self.document.picture_width, 0)
            )
            return np.concatenate([layout.right, layout.left])
        output_y = (np.arange(output_count) - (output_count - 1) / 2) * 5.0
        spacing = 5.0 if input_count == 2 or output_count > 1 else 3.0
        input_y = (np.arange(input_count) - (input_count - 1) / 2) * spacing
        output_x = 8.0 + input_count // 2
        return np.array([*((output_x, y) for y in output_y), *((0.0, y) for y in input_y)])

    @property
    @override
    def fill_levels(self) -> Floats:
        scale = np.abs(self.document.inputs).max() if self.document.source == "points" else 1.0
        return np.clip(self.outputs / (scale or 1.0), -1.0, 1.0)

    @property
    @override
    def outputs(self) -> Floats:
        return np.concatenate([self.document.responses, self.document.inputs])

    @property
    @override
    def next_neurons(self) -> Sequence[int]:
        is_active = any(self.document.inputs) and not self.document.has_ended
        return self.post_indices if is_active else ()

    @override
    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        document = self.document
        if document.input_source:
            index = neuron - document.output_count
            note = "xᵢ = Σ wⱼxⱼ" if index < 0 else "x" + format_subscript(index)
        else:
            symbol = "xᵢ" if neuron == POST else "xⱼ"
            note = f"{symbol} is {'on' if document.get_activity(neuron) else 'off'}"
        return NeuronLabel(
            format_number(round(document.get_activity(neuron), 2), 3), StyledText(note, "muted")
        )

    @override
    def get_label_side(self, neuron: int) -> Literal["above", "left"]:
        return "left" if neuron in self.pre_indices and self.document.input_source else "above"

    @property
    @override
    def post_indices(self) -> range:
        return range(self.document.output_count)

    @property
    @override
    def pre_indices(self) -> range:
        return range(self.document.output_count, self.document.size)

    @property
    @override
    def weight_matrix(self) -> Floats:
        return self.document.weight_matrix

    @property
    @override
    def weights_key(self) -> object:
        return self.document.weights

    @cached_property
    @override
    def synapses(self) -> SynapseArrays:
        self.draws_zero_weights = len(self.document.weights) <= MAX_DRAWN_SYNAPSES
        synapses = super().synapses
        return synapses._replace(weight=np.round(synapses.weight, DECIMAL_PLACES))

    # Text

    @override
    def get_status(self) -> StyledText:
        return descriptions.describe_status(self.document)

    @override
    def get_warnings(self) -> Sequence[str]:
        return (
            (*descriptions.get_divergence_causes(self.document), self.idle_hint)
            if self.document.has_ended
            else ()
        )

    @override
    def build_worksheet(self, neuron: int | None) -> Worksheet:
        return descriptions.build_worksheet(self.document, neuron)
