"""Edits for building a Hopfield network manually: its neurons, states and layout."""

import re
from typing import override

import numpy as np
from msgspec.structs import replace

from core import limits
from core.arrays import Ints
from core.document.document import MAX_SEED, Document, NeuronRef
from core.document.edits import Edit
from core.errors import InputError
from core.hopfield.validation import check_order
from core.models.hopfield import layouts
from core.models.hopfield.circuit import HopfieldCircuit
from core.models.hopfield.document import HopfieldDocument, NetworkLayout
from core.models.hopfield.network_builder import PinnedWeight
from core.models.hopfield.presets import InitialWeights, create_network
from core.numbers import validate_number
from core.patterns.notation import parse_spin_rows


class HopfieldEdit(Edit[HopfieldDocument], frozen=True):
    model = HopfieldDocument


class GraphEdit(HopfieldEdit, frozen=True):
    """An edit that needs the neurons drawn as discs, not as the pixels of a picture."""

    @classmethod
    @override
    def can_apply(cls, document: Document) -> bool:
        return type(document) is HopfieldDocument and document.layout != "picture"


class NewNetwork(HopfieldEdit, frozen=True, tag="new-network"):
    """Start again with `size` neurons, with `weights` "empty", "ones", "random" or "rooks"."""

    size: int
    weights: InitialWeights = "empty"

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return replace(create_network(self.size, self.weights, document.seed), title=document.title)


class SetState(HopfieldEdit, frozen=True, tag="set-state"):
    """Start a new run from a state that is written as signs, such as "+-+"."""

    has_neuron_indices = True
    signs: str

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        state = parse_spin_rows(" ".join(self.signs.split())).ravel()
        if len(state) != document.size or not state.all():
            raise InputError(
                f"A state is {document.size} signs, + or -, and “{self.signs}” is not."
            )
        return document.with_cue(state)


class PaintStroke(HopfieldEdit, frozen=True, tag="paint"):
    """Turn on, or off, the cells of a picture within `radius` of a line of (column, row) points."""

    has_neuron_indices = True
    start: tuple[float, float]
    end: tuple[float, float]
    radius: float = 0.5
    on: bool = True

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        picture = document.state.reshape(document.shape or (1, -1)).copy()
        endpoints = np.floor(
            [[validate_number(x, "A point") for x in point] for point in (self.start, self.end)]
        )
        radius = validate_number(self.radius, "The radius")
        lower_corner = np.clip(endpoints.min(axis=0) - radius, 0, picture.shape[::-1]).astype(int)
        upper_corner = np.clip(endpoints.max(axis=0) + radius + 1, 0, picture.shape[::-1]).astype(
            int
        )
        columns, rows = map(slice, lower_corner.tolist(), upper_corner.tolist(), strict=True)
        y, x = np.ogrid[rows, columns]
        (x0, y0), (dx, dy) = endpoints[0], endpoints[1] - endpoints[0]
        segment_fraction = np.clip(
            ((x - x0) * dx + (y - y0) * dy) / max(dx * dx + dy * dy, 1), 0, 1
        )
        brush_mask = (x - x0 - segment_fraction * dx) ** 2 + (
            y - y0 - segment_fraction * dy
        ) ** 2 <= radius**2
        picture[rows, columns][brush_mask] = 1 if self.on else -1
        return document.with_state(picture.ravel())


class UpdateNeuron(HopfieldEdit, frozen=True, tag="update-neuron"):
    """Give the next update to this neuron."""

    has_neuron_indices = True
    neuron: NeuronRef

    needs_preparation = True

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return document.with_run(document.run.update_neuron(document.get_neuron_index(self.neuron)))


class SetUpdateOrder(HopfieldEdit, frozen=True, tag="set-order"):
    """Update in a listed `order`, such as "2, 4, 3, 5, 1" for N2, N4 and so on. "" is by number."""

    has_neuron_indices = True
    order: str

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        tokens = re.findall(r"[^\s,;()\[\]{}→>-]+", self.order)
        if not self.order.strip():
            return (
                replace(document.with_cue(document.state), order=()) if document.order else document
            )
        indices = [
            int(token) - 1
            if re.fullmatch("[0-9]{1,9}", token)
            else document.get_neuron_index(token)
            for token in tokens
        ]
        sweep = indices[: document.size]
        if all(index == sweep[k % len(sweep)] for k, index in enumerate(indices)):
            indices = sweep  # the same sweep, written more than once
        check_order(indices, document.size, first_number=1)
        # A run starts at the first neuron of the list.
        return replace(document.with_cue(document.state), update="sequential", order=tuple(indices))


class IncrementSeed(HopfieldEdit, frozen=True, tag="reseed"):
    """Go back to the start of the run with the next seed."""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return replace(document.reset(), seed=(document.seed + 1) % (MAX_SEED + 1))


class ClampNeurons(HopfieldEdit, frozen=True, tag="clamp"):
    """Hold neurons in their present state, or release them with `held = false`."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]
    held: bool = True

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        clamped = np.zeros(document.size, bool) if document.clamped is None else document.clamped
        clamped = clamped.copy()
        clamped[_resolve_neuron_indices(document, self.neurons)] = self.held
        return replace(document, clamped=clamped if clamped.any() else None)


class SetThreshold(HopfieldEdit, frozen=True, tag="set-threshold"):
    """Set the threshold θ of neurons."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]
    value: float

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        theta = np.zeros(document.size) if document.thresholds is None else document.thresholds
        theta = theta.copy()
        theta[_resolve_neuron_indices(document, self.neurons)] = validate_number(
            self.value, "The threshold"
        )
        return replace(document, thresholds=theta if theta.any() else None)


class SetAllThresholds(HopfieldEdit, frozen=True, tag="set-all-thresholds"):
    """Give every neuron the threshold θ = `value`."""

    value: float

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        value = validate_number(self.value, "The threshold")
        return replace(document, thresholds=np.full(document.size, float(value)) if value else None)


class ClearPinnedWeights(HopfieldEdit, frozen=True, tag="clear-hand-edits"):
    """Let the weights that were set by hand go back to what the rule gives."""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return replace(document, pins=())


class ClearWeights(HopfieldEdit, frozen=True, tag="clear-weights"):
    """Make every weight zero: forget the memories, and all that was given or set by hand."""

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        return replace(document.clear_learned_state(), given=None, pins=())


class SetLayout(HopfieldEdit, frozen=True, tag="arrange"):
    """Lay the neurons out as a "ring", a "grid" of discs, or the pixels of a "picture"."""

    layout: NetworkLayout

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        shape = document.shape
        if self.layout == "picture":
            shape = shape or layouts.find_most_square_shape(document.size)
        arranged = replace(document, layout=self.layout, shape=shape, positions=None)
        arranged.check_limits()
        return arranged


class MoveNeurons(GraphEdit, frozen=True, tag="move"):
    """Move neurons `by` [right, down], in neuron radii."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]
    by: tuple[float, float]

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        positions = HopfieldCircuit(document).positions.copy()
        positions[_resolve_neuron_indices(document, self.neurons)] += [
            validate_number(offset, "A move") for offset in self.by
        ]
        return replace(document, positions=positions)


class AddNeuron(GraphEdit, frozen=True, tag="add-neuron"):
    """Add an unconnected neuron, `at` [x, y] if given. It is off in the existing memories."""

    at: tuple[float, float] | None = None

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        limits.MAX_MATRIX_NEURONS.check_amount(document.size + 1)
        extended = _reindex_neurons(document, np.arange(document.size), added_count=1)
        if self.at is None and document.positions is None:
            return extended  # the automatic layout positions the new neuron
        positions = HopfieldCircuit(document).positions
        position = [
            validate_number(x, "A position")
            for x in self.at or layouts.find_free_position(positions)
        ]
        return replace(extended, positions=np.vstack([positions, position]))


class DeleteNeurons(GraphEdit, frozen=True, tag="delete-neurons"):
    """Remove neurons with their synapses. Those after them are numbered down."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]

    @override
    def apply(self, document: HopfieldDocument) -> HopfieldDocument:
        kept_indices = np.setdiff1d(
            np.arange(document.size), _resolve_neuron_indices(document, self.neurons)
        )
        if not len(kept_indices):
            raise InputError("A network needs at least one neuron. Use New to start again.")
        return replace(
            _reindex_neurons(document, kept_indices),
            positions=HopfieldCircuit(document).positions[kept_indices],
        )


def _resolve_neuron_indices(
    document: HopfieldDocument, neurons: tuple[NeuronRef, ...]
) -> list[int]:
    return [document.get_neuron_index(neuron) for neuron in neurons]


def _reindex_neurons(
    document: HopfieldDocument, kept_indices: Ints, added_count: int = 0
) -> HopfieldDocument:
    """Keep the neurons `kept_indices`, append `added_count` new ones, and restart the run."""

    def reindex_array(array: np.ndarray | None, fill_value: float) -> np.ndarray | None:
        if array is None:
            return None
        padding = [(0, 0)] * (array.ndim - 1) + [(0, added_count)]
        kept_values = array[..., kept_indices]
        return np.pad(kept_values, padding, constant_values=fill_value)

    index_map = {int(old_index): index for index, old_index in enumerate(kept_indices)}
    pins = [pin for pin in document.pins if pin.post in index_map and pin.pre in index_map]
    order = [index_map[index] for index in document.order if index in index_map]
    if order:
        order += range(len(kept_indices), len(kept_indices) + added_count)
    return replace(
        document.with_cue(document.state),
        order=tuple(order),
        state=reindex_array(document.state, -1),
        memories=reindex_array(document.memories, -1),
        thresholds=reindex_array(document.thresholds, 0),
        clamped=reindex_array(document.clamped, False),
        given=None
        if document.given is None
        else np.pad(document.given[np.ix_(kept_indices, kept_indices)], (0, added_count)),
        pins=tuple(
            PinnedWeight(index_map[pin.post], index_map[pin.pre], pin.weight) for pin in pins
        ),
        names={
            index_map[old_index]: name
            for old_index, name in document.names.items()
            if old_index in index_map
        },
        shape=None,
        positions=None,
    )
