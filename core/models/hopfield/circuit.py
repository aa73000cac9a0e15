"""The `Circuit` of a Hopfield network: positions, labels, status text and worksheets."""

from collections.abc import Sequence
from functools import cached_property
from typing import override

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.document.circuit import (
    NO_SYNAPSES,
    Circuit,
    NeuronLabel,
    StyledText,
    SynapseArrays,
    Worksheet,
)
from core.hopfield.correlation import correlate_memories, select_nearest
from core.models.hopfield import arithmetic, layouts
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_count, format_number, format_signed_number
lazy from core.models.hopfield.step_arithmetic import build_step_worksheet

# Above this size, finding all unstable neurons in every frame would reduce the frame rate.
MAX_STABILITY_CHECK_NEURONS = 16_384
TEMPERATURE_WARNING = "Temperature: the energy can rise by chance"


class HopfieldCircuit(Circuit[HopfieldDocument]):
    idle_hint = "Click a neuron to disturb it, then Run."
    has_step_worksheet = True
    interaction_hint = (
        "v is a neuron's summed input · click a neuron to flip it, or a weight to type it"
    )

    def __init__(self, document: HopfieldDocument) -> None:
        super().__init__(document)
        self.network = document.network
        self.is_directed = document.unlocked or not self.network.is_symmetric
        self.has_loops = self.network.couplings.diagonal is not None
        if document.layout == "picture":
            self.grid_shape = document.shape or (1, document.size)
            self.interaction_hint = (
                "Drag to paint · point at a cell to see its weights · scroll to zoom"
            )
        elif document.layout == "grid" and document.shape and document.positions is None:
            self.paints_on_drag = True
            self.interaction_hint = "Drag across the neurons to paint · click a weight to type it"
        if document.memories is not None and document.size > 10:
            self.weight_step = 10.0 ** -len(str(document.size - 1))

    @property
    @override
    def picture_shape(self) -> tuple[int, int] | None:
        return self.document.shape if self.paints_on_drag else self.grid_shape

    @property
    @override
    def positions(self) -> Floats:
        document = self.document
        if document.positions is not None:
            return document.positions
        if document.layout == "ring":
            return layouts.compute_ring_positions(document.size)
        return layouts.compute_grid_positions(
            document.size, document.shape[1] if document.shape else None
        )

    @cached_property
    @override
    def fill_levels(self) -> Bools:
        return self.document.state > 0

    @property
    @override
    def unstable_mask(self) -> Bools | None:
        return (
            self.document.run.unstable_mask
            if self.document.size <= MAX_STABILITY_CHECK_NEURONS
            else None
        )

    @property
    @override
    def clamped_mask(self) -> Bools | None:
        return self.document.clamped

    @property
    @override
    def next_neurons(self) -> Sequence[int]:
        if self.document.has_ended:
            return ()
        neuron = self.document.run.next_neuron
        return range(self.document.size) if neuron is None else (neuron,)

    @override
    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        return self.get_disc_label(neuron)._replace(
            note=arithmetic.describe_next_update(self.document, neuron)
        )

    @override
    def get_disc_label(self, neuron: int) -> NeuronLabel:
        return NeuronLabel(arithmetic.format_spin(self.document, self.document.state[neuron]))

    @property
    @override
    def outputs(self) -> Floats:
        return arithmetic.get_outputs(self.document)

    @property
    @override
    def post_indices(self) -> range:
        return range(self.document.size if self.network.has_weights else 0)

    @property
    @override
    def pre_indices(self) -> range:
        return self.post_indices

    @override
    def get_weights(self, posts: Ints, pres: Ints) -> Floats:
        if not self.network.has_weights:
            return np.zeros((len(posts), len(pres)))
        return self.network.compute_weight_block(posts, pres)

    @property
    @override
    def weights_key(self) -> object:
        return self.network

    @property
    @override
    def last_written_synapse(self) -> tuple[int, int] | None:
        document = self.document
        return (
            document.pins[-1][:2]
            if document.pins and not document.clock and document.memories is not None
            else None
        )

    @cached_property
    @override
    def pinned_synapses(self) -> frozenset[tuple[int, int]]:
        # Without learning, all weights are set manually, so a marker would carry no information.
        document = self.document
        return frozenset(
            pin[:2] for pin in document.pins if document.memories is not None or document.transforms
        )

    @cached_property
    @override
    def synapses(self) -> SynapseArrays:
        if self.document.size > 1024:  # ranking the weights would block the GUI thread
            return NO_SYNAPSES
        return super().synapses

    @override
    def get_status(self) -> StyledText:
        document, run = self.document, self.document.run
        if run.cycle_length:
            length = (
                run.cycle_length
                if document.update == "synchronous"
                else format_count(run.cycle_length, "sweep")
            )
            return StyledText(f"A cycle of length {length}: it never settles", "warn")
        if document.has_ended:
            return self._describe_outcome()
        if document.cooling and document.current_temperature > 0:
            temperature = arithmetic.format_temperature(document.current_temperature)
            progress = f"sweep {document.sweep_index + 1:,} of {document.cooling_sweeps:,}"
            suffix = self._describe_nearest_memory() if len(run.overlaps) else ""
            return StyledText(f"Cooling at T = {temperature}, {progress}{suffix}", "accent")
        if document.current_temperature > 0:
            temperature = format_number(document.current_temperature)
            return StyledText(
                f"At temperature {temperature}{self._describe_nearest_memory()}", "accent"
            )
        if self.network.has_delayed_weights:
            return StyledText(f"Playing a sequence{self._describe_nearest_memory()}", "accent")
        if document.memories is not None and (document.clock or self.unstable_mask is None):
            phase = "Recalling" if document.clock else "Not settled"
            return StyledText(f"{phase}{self._describe_nearest_memory()}", "accent")
        if self.unstable_mask is None:
            return StyledText("Not settled", "warn")
        unstable_count = int(np.count_nonzero(self.unstable_mask))
        subject = format_count(unstable_count, "neuron wants", "neurons want")
        return StyledText(f"Not settled: {subject} to flip", "warn")

    def _describe_outcome(self) -> StyledText:
        document = self.document
        if document.memories is None:
            return StyledText(f"A fixed point: {arithmetic.describe_stability(document)}", "good")
        text = document.verdict.format_description(document.memory_names)
        return StyledText(
            f"Fixed point · {text}", "good" if document.verdict.kind == "memory" else "warn"
        )

    def _describe_nearest_memory(self) -> str:
        run = self.document.run
        if not len(run.overlaps):
            return ": it never settles"
        correlations = correlate_memories(self.network, run.state, run.overlaps)
        k, sign = select_nearest(correlations, run.overlaps)
        name = self.document.memory_names[k]
        is_stationary = not (self.network.has_delayed_weights or self.document.cooling)
        if run.mean_overlaps is not None and is_stationary:
            overlap = format_signed_number(round(run.mean_overlaps[k], 2))
            return f": mean overlap with {name} is {overlap}"
        if not correlations.any():
            return ": uncorrelated with every memory"
        return f": nearest memory is {name if sign > 0 else f'the inverse of {name}'}"

    @override
    def get_warnings(self) -> Sequence[str]:
        document, network = self.document, self.network
        conditions = {
            "One-way or unequal weights: the energy can rise, and a run may never settle": (
                not network.is_symmetric
            ),
            "A negative loop: the energy can rise, and a neuron may flip for ever": (
                network.has_negative_diagonal
            ),
            "Synchronous updates: the energy can rise, and states can alternate": (
                document.update == "synchronous"
            ),
            TEMPERATURE_WARNING: document.current_temperature > 0,
            "Delayed weights: the energy can rise": network.has_delayed_weights,
        }
        warnings = [text for text, applies in conditions.items() if applies]
        if document.unlocked and network.is_symmetric and not warnings:
            return ["Unlocked: the energy is only sure to fall while the weights stay symmetric"]
        return warnings

    @override
    def build_worksheet(self, neuron: int | None) -> Worksheet:
        return arithmetic.build_neuron_worksheet(self.document, neuron)

    @override
    def build_step_worksheet(self, previous: HopfieldDocument) -> Worksheet:
        return build_step_worksheet(previous, self.document)
