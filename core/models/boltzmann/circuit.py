"""A Boltzmann machine as neurons and synapses, with its status and its worked sums."""

import math
from functools import cached_property, lru_cache
from typing import Literal, override

import numpy as np

from core.arrays import Bools, Floats
from core.document.circuit import NeuronLabel, StyledText, Worksheet
from core.document.layer_layout import compute_two_layer_layout
from core.document.matrix_circuit import MatrixCircuit
from core.models.boltzmann import descriptions
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.machine import Phases
from core.numbers import format_number, format_signed_number

MAX_GRAPH_UNITS = 12  # up to this size, every synapse is drawn
MAX_LABELLED_UNITS = 6
MAX_LOCK_ICONS = 150  # in a larger machine, they would cover the units


class BoltzmannCircuit(MatrixCircuit[BoltzmannDocument]):
    is_directed = False
    worksheet_interval = 0.25  # each needs both phases
    idle_hint = "Choose Learn to go on learning, or Sample to see what was learned."

    def __init__(self, document: BoltzmannDocument) -> None:
        super().__init__(document)
        self.draws_zero_weights = document.size <= MAX_GRAPH_UNITS

    @cached_property
    def phases(self) -> Phases:
        """The phases of the next weight update."""
        return self.document.compute_next_phases()

    @property
    def default_synapse(self) -> tuple[int, int] | None:
        """The synapse to explain until one is chosen. A picture's corner is usually blank."""
        document = self.document
        if document.size == 1:
            return None
        if not document.hidden:
            return 0, 1
        width = document.picture_width
        center = document.visible_count // width // 2 * width + width // 2 if width else 0
        return center, document.visible_count

    @cached_property
    @override
    def positions(self) -> Floats:
        document = self.document
        if not document.restricted:
            return _compute_ring_positions(document.visible_count, document.hidden)
        widths = (document.picture_width, 0)
        layout = compute_two_layer_layout(
            document.visible_count, document.hidden, picture_widths=widths
        )
        return layout.positions

    @override
    def get_label_side(self, neuron: int) -> Literal["above", "below", "left", "right"]:
        if self.document.restricted:
            return "left" if neuron < self.document.visible_count else "right"
        return super().get_label_side(neuron)

    @property
    @override
    def fill_levels(self) -> Bools:
        return self.outputs > 0

    @cached_property
    @override
    def outputs(self) -> Floats:
        return self.document.sample_states[0, :].astype(float)

    @cached_property
    @override
    def clamped_mask(self) -> Bools | None:
        document = self.document
        mask: Bools = np.pad(document.cue_values, (0, document.hidden)) != 0
        return mask if document.size <= MAX_LOCK_ICONS else None

    @override
    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        bias = format_number(round(self.document.machine.biases[neuron], 2))
        value = format_signed_number(self.outputs[neuron])
        return NeuronLabel(value, StyledText(f"b = {bias}", "muted"))

    @property
    @override
    def post_indices(self) -> range:
        return range(self.document.weights_shape[0])

    @property
    @override
    def pre_indices(self) -> range:
        return range(self.document.size - self.document.weights_shape[1], self.document.size)

    @property
    @override
    def weight_matrix(self) -> Floats:
        return self.document.machine.weights

    @property
    @override
    def has_weight_labels(self) -> bool:
        return self.document.size <= MAX_LABELLED_UNITS

    @override
    def get_status(self) -> StyledText:
        return descriptions.describe_status(self.document)

    @override
    def get_warnings(self) -> list[str]:
        return descriptions.list_warnings(self.document)

    @override
    def build_worksheet(self, neuron: int | None) -> Worksheet:
        synapse = self.default_synapse if neuron is None else None
        worksheet = self.build_synapse_worksheet(*synapse) if synapse else None
        return worksheet or descriptions.build_unit_worksheet(
            self.document, self._get_first_free_unit() if neuron is None else neuron
        )

    def _get_first_free_unit(self) -> int:
        return int(np.pad(self.document.cue_values != 0, (0, self.document.hidden)).argmin())

    @override
    def build_synapse_worksheet(self, post: int, pre: int) -> Worksheet | None:
        if not (self.document.learning and self.document.has_synapse(post, pre)):
            return None
        first, second = sorted((post, pre))
        return descriptions.build_synapse_worksheet(self.document, self.phases, first, second)


@lru_cache(maxsize=4)
def _compute_ring_positions(visible_count: int, hidden_count: int) -> Floats:
    """A circle with the visible units along its bottom, from left to right."""
    size = visible_count + hidden_count
    angles = (np.arange(size) - (visible_count - 1) / 2) * math.tau / size
    radius = max(6.0, size / 2)
    positions: Floats = radius * np.column_stack([np.sin(angles), np.cos(angles)])
    if size == 4:  # otherwise the two diagonals' weight labels coincide
        positions[3] *= 1.7
    return positions
