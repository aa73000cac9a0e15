"""Vectors as a layer of query neurons and a layer of memory neurons; pictures as pixels."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, override

import numpy as np

from core.arrays import Bools, Bytes, Floats
from core.document.circuit import (
    MAX_DRAWN_SYNAPSES,
    NO_SYNAPSES,
    CanvasRegion,
    NeuronLabel,
    StyledText,
    SynapseArrays,
    Worksheet,
)
from core.document.layer_layout import TwoLayerLayout, compute_two_layer_layout
from core.document.matrix_circuit import MatrixCircuit
from core.models.attention import descriptions
from core.models.attention.document import AttentionDocument

MAX_LABELED_SYNAPSES = 12


class AttentionCircuit(MatrixCircuit[AttentionDocument]):
    idle_hint = "Change the cue or β, or Reset, to run again."

    def __init__(self, document: AttentionDocument) -> None:
        super().__init__(document)
        self.is_real_valued = not document.has_pictures
        self.draws_zero_weights = document.stored.size <= MAX_DRAWN_SYNAPSES
        if document.has_pictures:
            self.grid_shape = document.stored.shape[1], document.stored.shape[2]
            self.interaction_hint = "Drag to scribble on the picture · scroll to zoom"
        else:
            self.interaction_hint = (
                "Click a memory to make it the query · click a weight to type it"
            )

    @cached_property
    @override
    def grid_colors(self) -> Bytes | None:
        return self.document.to_picture(self.document.levels) if self.grid_shape else None

    @property
    def _layout(self) -> TwoLayerLayout:
        return compute_two_layer_layout(self.document.dimension, max(1, self.document.memory_count))

    @property
    @override
    def positions(self) -> Floats:
        return self._layout.positions[: self.document.size]

    @property
    @override
    def regions(self) -> Sequence[CanvasRegion]:
        return () if self.grid_shape else self._layout.create_titled_regions("query", "memories")

    @override
    def get_label_side(self, neuron: int) -> Literal["left", "right"]:
        return "left" if neuron < self.document.dimension else "right"

    @cached_property
    @override
    def outputs(self) -> Floats:
        if self.grid_shape:
            return np.asarray(self.document.levels.reshape(-1, 3).mean(1))
        return np.append(self.document.query, self.document.weights)

    @cached_property
    @override
    def fill_levels(self) -> Floats | Bools:
        return np.zeros(self.document.size, bool) if self.grid_shape else self.outputs.clip(-1, 1)

    @override
    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        return NeuronLabel("") if self.grid_shape else super().get_neuron_label(neuron)

    @property
    @override
    def pre_indices(self) -> range:
        return range(0 if self.grid_shape else self.document.dimension)

    @property
    @override
    def post_indices(self) -> range:
        return range(0) if self.grid_shape else range(self.document.dimension, self.document.size)

    @property
    @override
    def weight_matrix(self) -> Floats:
        return self.document.bank.keys

    @cached_property
    @override
    def synapses(self) -> SynapseArrays:
        return super().synapses if self.post_indices else NO_SYNAPSES

    @property
    @override
    def is_reciprocal(self) -> bool:
        return True

    @property
    @override
    def has_weight_labels(self) -> bool:
        return self.document.stored.size <= MAX_LABELED_SYNAPSES

    @override
    def get_status(self) -> StyledText:
        return descriptions.describe_status(self.document)

    @override
    def get_warnings(self) -> Sequence[str]:
        return () if self.document.has_lyapunov_energy else ("With these functions, E can rise",)

    @override
    def build_worksheet(self, neuron: int | None) -> Worksheet:
        return descriptions.build_worksheet(self.document, neuron)
