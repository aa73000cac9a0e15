"""The `Circuit` of the associator, with layer f on the left and layer g on the right."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, override

import numpy as np

from core.arrays import Floats, Ints
from core.document.circuit import (
    CanvasRegion,
    Circuit,
    LayerIllustration,
    NeuronLabel,
    StyledText,
    SynapseArrays,
    Worksheet,
)
from core.document.layer_layout import (
    LAYER_SEPARATION,
    MAX_HALO_NEURONS,
    TwoLayerLayout,
    compute_two_layer_layout,
)
from core.models.associator import arithmetic, bam_arithmetic, descriptions
from core.models.associator.document import AssociatorDocument
from core.models.associator.illustrations import position_illustrations
from core.numbers import format_number

ILLUSTRATED_LAYER_SEPARATION = 9.5  # smaller, to leave space for the illustrations
MAX_LABELED_SYNAPSES = 20  # up to this count, every synapse is drawn and labelled, even at weight 0
MAX_LEARNING_SYNAPSES = 64  # up to this count, zero weights are drawn while a pair is learned


class AssociatorCircuit(Circuit[AssociatorDocument]):
    interaction_hint = (
        "Click a neuron to change it · double-click to type its activity · click a weight to set it"
    )
    idle_hint = "Click a neuron, or choose a vector under Pairs."
    is_real_valued = True

    @property
    def layout(self) -> TwoLayerLayout:
        separation = ILLUSTRATED_LAYER_SEPARATION if self.has_illustrations else LAYER_SEPARATION
        keys, values = self.document.memory.keys, self.document.memory.values
        widths = keys.picture_width, values.picture_width
        return compute_two_layer_layout(keys.size, values.size, separation, widths)

    @property
    @override
    def positions(self) -> Floats:
        return self.layout.positions

    @property
    @override
    def regions(self) -> Sequence[CanvasRegion]:
        memory = self.document.memory
        return self.layout.create_titled_regions(memory.keys.title, memory.values.title)

    @property
    def has_illustrations(self) -> bool:
        layers = (self.document.memory.keys, self.document.memory.values)
        return any(layer.icon or any(layer.icons.values()) for layer in layers)

    @property
    @override
    def illustrations(self) -> Sequence[LayerIllustration]:
        return position_illustrations(self.document, self.layout) if self.has_illustrations else ()

    @override
    def get_label_side(self, neuron: int) -> Literal["left", "right"]:
        return "left" if neuron < self.document.pre_count else "right"

    @property
    @override
    def fill_levels(self) -> Floats:
        """Only external input is drawn as fill, to distinguish it from recalled activity."""
        document = self.document
        g = document.input_g if self._has_halos else document.g
        return np.concatenate([_to_fill_levels(self._f), _to_fill_levels(g)])

    @property
    def _f(self) -> Floats:
        return self.document.f if self.document.is_bidirectional else self.document.trial.f

    @property
    def _has_halos(self) -> bool:
        return self.document.readout.is_linear and self.document.post_count <= MAX_HALO_NEURONS

    @property
    @override
    def outputs(self) -> Floats:
        document = self.document
        return np.concatenate([document.f, document.g if self.is_reciprocal else document.input_g])

    @property
    @override
    def is_reciprocal(self) -> bool:
        return self.document.is_bidirectional

    @property
    @override
    def recalled_activity(self) -> Floats | None:
        document = self.document
        if document.learning or not self._has_halos:
            return None
        return np.concatenate(
            [np.zeros(document.pre_count), np.abs(_to_fill_levels(document.recalled_activity))]
        )

    @property
    @override
    def next_neurons(self) -> Sequence[int]:
        document = self.document
        if document.has_ended or document.learning:
            return ()
        if document.is_bidirectional:
            is_forward = document.trial.bam_states[document.clock + 1].layer == "g"
            return self.post_indices if is_forward else self.pre_indices
        return (document.pre_count + document.clock,)

    @override
    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        document = self.document
        side, i = document.locate_neuron(neuron)
        if document.is_bidirectional:
            state = document.bam_state
            note = descriptions.describe_sum(state.sums[i] if state.layer == side else None)
            return NeuronLabel(format_number(state.get_layer(side)[i], 3), note)
        if side == "f":
            return NeuronLabel(format_number(document.trial.f[i], 3))
        is_pending = not document.learning and i >= document.clock and not document.input_g[i]
        note = (
            StyledText("")
            if self.has_illustrations
            else descriptions.describe_activity_source(document, i)
        )
        return NeuronLabel("?" if is_pending else format_number(document.g[i], 3), note)

    # Synapses

    @property
    @override
    def post_indices(self) -> range:
        return range(self.document.pre_count, self.document.size)

    @property
    @override
    def pre_indices(self) -> range:
        return range(self.document.pre_count)

    @override
    def get_weights(self, posts: Ints, pres: Ints) -> Floats:
        return self.document.get_weights(posts[:, None] - self.document.pre_count, pres)

    @cached_property
    @override
    def weights_key(self) -> object:
        document = self.document
        return document.trial if not document.is_writing_pair else self

    @property
    @override
    def pinned_synapses(self) -> frozenset[tuple[int, int]]:
        return frozenset(
            (self.document.pre_count + pin.post, pin.pre) for pin in self.document.pins
        )

    @property
    @override
    def has_weight_labels(self) -> bool:
        return self.document.pre_count * self.document.post_count <= MAX_LABELED_SYNAPSES

    @property
    @override
    def last_written_synapse(self) -> tuple[int, int] | None:
        document = self.document
        if not (document.is_writing_pair and document.clock):
            return None
        row, column = document.get_step_indices(document.clock - 1)
        return document.pre_count + row, column

    @cached_property
    @override
    def synapses(self) -> SynapseArrays:
        """During learning, select by the final weights: ranking W at each step is too slow."""
        document = self.document
        if document.pre_count * document.post_count <= (
            MAX_LEARNING_SYNAPSES if document.is_writing_pair else MAX_LABELED_SYNAPSES
        ):
            rows, columns = np.divmod(
                np.arange(document.pre_count * document.post_count), document.pre_count
            )
            return SynapseArrays(
                document.pre_count + rows, columns, document.get_weights(rows, columns), len(rows)
            )
        flat_indices, total_count = (
            document.trial.learned_trial
            if document.is_writing_pair and document.clock
            else document.trial
        ).memory.strongest_weights
        marked_indices = [pin.post * document.pre_count + pin.pre for pin in document.pins] + [
            document.clock - 1
        ] * bool(self.last_written_synapse)
        flat_indices = np.concatenate(
            [
                flat_indices[~np.isin(flat_indices, marked_indices)],
                np.unique(marked_indices).astype(int),
            ]
        )
        rows, columns = np.divmod(flat_indices, document.pre_count)
        weights = document.get_weights(rows, columns)
        visible_mask = (weights != 0) | np.isin(flat_indices, marked_indices)
        total_count = max(
            total_count - int(np.count_nonzero(~visible_mask)), int(np.count_nonzero(visible_mask))
        )
        return SynapseArrays(
            document.pre_count + rows[visible_mask],
            columns[visible_mask],
            weights[visible_mask],
            total_count,
        )

    # Text

    @override
    def get_status(self) -> StyledText:
        return descriptions.describe_status(self.document)

    @override
    def get_warnings(self) -> Sequence[str]:
        return descriptions.get_warnings(self.document)

    @override
    def build_worksheet(self, neuron: int | None) -> Worksheet:
        if self.document.is_bidirectional:
            return bam_arithmetic.build_worksheet(self.document, neuron)
        return arithmetic.build_worksheet(self.document, neuron)


def _to_fill_levels(activity: Floats) -> Floats:
    """Scale `activity` into [−1, 1] if its largest magnitude exceeds 1."""
    return activity / max(1.0, float(np.abs(activity).max()))
