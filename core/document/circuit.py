"""The interface through which the shared views read a model's neurons and synapses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Bools, Bytes, Floats, Ints
from core.document.document import Document
from core.numbers import format_count

Tone = Literal["plain", "muted", "accent", "good", "warn"]

MAX_DRAWN_SYNAPSES = 300  # more lines are illegible and reduce the frame rate


class StyledText(NamedTuple):
    text: str
    tone: Tone = "plain"


class Worksheet(NamedTuple):
    title: str
    lines: Sequence[StyledText]


class NeuronLabel(NamedTuple):
    """The text and icon drawn on and beside a neuron, excluding its name."""

    value: str  # inside the disc
    note: StyledText = StyledText("")  # beside it, such as "v = +2 → will flip"
    icon: str = ""  # the name of an SVG in resources/icons, drawn in place of the value


class SynapseArrays(NamedTuple):
    """The synapses to draw, out of `total_count`. An undirected synapse is listed once."""

    post: Ints
    pre: Ints
    weight: Floats
    total_count: int


NO_SYNAPSES = SynapseArrays(np.arange(0), np.arange(0), np.zeros(0), 0)


class CanvasRegion(NamedTuple):
    """A titled background rectangle, for example behind a layer."""

    title: str
    left: float
    top: float
    width: float
    height: float


class Connector(NamedTuple):
    """A polyline through `points` that is not a synapse, such as an input or output arrow."""

    points: Sequence[tuple[float, float]]
    label: str = ""
    is_active: bool = False
    has_arrowhead: bool = True


class LayerIllustration(NamedTuple):
    """An icon for a layer's current pattern, drawn outside the circuit on the side of `x`."""

    x: float
    y: float
    icon: str
    caption: StyledText
    strength: float = 1.0


class Circuit[D: Document]:
    """Drawable view of a document, computed lazily. Positions are in neuron radii, y down."""

    interaction_hint = (
        "Click a neuron to flip it · click a weight to type it, or drag it up and down"
    )
    idle_hint = "Change something, or Reset, to run again."  # shown when Run has no effect
    is_directed = True
    has_loops = False  # whether an undirected circuit has self-connections
    has_curved_synapses = False  # whether `get_curvature` applies to an undirected circuit
    paints_on_drag = False  # whether a drag across the discs sets them, instead of moving one
    is_real_valued = False  # whether an activity can be entered as a number
    has_step_worksheet = False  # whether `build_step_worksheet` is implemented
    worksheet_interval = 0.0  # seconds between two worksheets during playback
    weight_step = 0.1  # increment per wheel notch, or per few pixels of a drag
    # (rows, columns) if the neurons are the pixels of a picture; `positions` is then unused.
    grid_shape: tuple[int, int] | None = None

    def __init__(self, document: D) -> None:
        self.document = document
        self._note_cache: dict[int, StyledText] = {}

    @property
    def picture_shape(self) -> tuple[int, int] | None:
        """(rows, columns) if a state reads as a picture, even if the canvas draws a graph."""
        return self.grid_shape

    # Neurons

    @property
    def positions(self) -> Floats:
        """Shape (N, 2). Space neighbours about 3 apart, or 7 to fit a weight label between."""
        raise NotImplementedError

    @property
    def fill_levels(self) -> Floats | Bools:
        """Each neuron's fill: 0 is empty, 1 is full, and below 0 uses the negative colour."""
        raise NotImplementedError

    @property
    def grid_colors(self) -> Bytes | None:
        """The (rows, columns, 3) colours of `grid_shape`, if its pixels are not just on or off."""
        return None

    @property
    def outputs(self) -> Floats:
        """The value that each neuron sends through its synapses."""
        return np.asarray(self.fill_levels, float)

    @property
    def recalled_activity(self) -> Floats | None:
        """Activity that arrives through the synapses, from 0 to 1, drawn as a halo."""
        return None

    @property
    def unstable_mask(self) -> Bools | None:
        """The mask of the neurons that would flip if updated."""
        return None

    @property
    def clamped_mask(self) -> Bools | None:
        return None

    @property
    def next_neurons(self) -> Sequence[int]:
        """The neurons that the next tick updates. The canvas animates signals towards them."""
        return ()

    def get_neuron_label(self, neuron: int) -> NeuronLabel:
        raise NotImplementedError

    def get_disc_label(self, neuron: int) -> NeuronLabel:
        """Return the label for drawing only the disc. Override if the note is expensive."""
        return self.get_neuron_label(neuron)

    def get_neuron_note(self, neuron: int) -> StyledText:
        """Return the note of the label of `neuron`, cached after the first call."""
        if neuron not in self._note_cache:
            self._note_cache[neuron] = self.get_neuron_label(neuron).note
        return self._note_cache[neuron]

    def get_label_side(self, neuron: int) -> Literal["above", "below", "left", "right"]:
        """Return the side of `neuron` on which its name and note are drawn."""
        return "above" if self.positions[neuron, 1] <= self._mean_y else "below"

    @cached_property
    def _mean_y(self) -> float:
        return float(self.positions[:, 1].mean())

    @property
    def regions(self) -> Sequence[CanvasRegion]:
        return ()

    @property
    def connectors(self) -> Sequence[Connector]:
        return ()

    @property
    def illustrations(self) -> Sequence[LayerIllustration]:
        return ()

    # Synapses

    @property
    def post_indices(self) -> range:
        """The neurons that are the rows of the weight matrix."""
        return range(self.document.size)

    @property
    def pre_indices(self) -> range:
        """The neurons that are the columns of the weight matrix."""
        return range(self.document.size)

    def get_weights(self, posts: Ints, pres: Ints) -> Floats:
        """Return the submatrix of weights for the neuron indices `posts` and `pres`."""
        raise NotImplementedError

    @property
    def weights_key(self) -> object:
        """A cache key for views, which stays the same while the weights are unchanged."""
        raise NotImplementedError

    def get_weight(self, post: int, pre: int) -> float:
        return float(self.get_weights(np.array([post]), np.array([pre]))[0, 0])

    def increment_weight(self, weight: float, step_count: int) -> float:
        return round(weight + step_count * self.weight_step, 12)

    @property
    def pinned_synapses(self) -> frozenset[tuple[int, int]]:
        """The (post, pre) indices of the weights to mark as manually set."""
        return frozenset()

    @property
    def last_written_synapse(self) -> tuple[int, int] | None:
        """The (post, pre) of the synapse written last, while W is built element by element."""
        return None

    @cached_property
    def synapses(self) -> SynapseArrays:
        """The strongest synapses. A small model may override this to show zero weights too."""
        posts, pres = to_index_array(self.post_indices), to_index_array(self.pre_indices)
        weights = self.get_weights(posts, pres)
        if not self.is_directed:
            weights = np.triu(weights, self.post_indices.start - self.pre_indices.start)
        rows, columns = np.divmod(
            find_strongest_weights(weights.ravel(), MAX_DRAWN_SYNAPSES), len(pres)
        )
        total_count = int(np.count_nonzero(weights))
        return SynapseArrays(posts[rows], pres[columns], weights[rows, columns], total_count)

    def describe_drawn_synapses(self, synapses: SynapseArrays) -> str:
        """Say how `synapses` were selected, when they are not all that the circuit has."""
        total_text = format_count(synapses.total_count, "synapse")
        return f"The {len(synapses.weight):,} strongest of {total_text} are shown"

    def get_neuron_synapses(self, neuron: int) -> SynapseArrays:
        """Return the strongest inputs of `neuron`, or its outputs if it has no inputs."""
        is_postsynaptic = neuron in self.post_indices
        if not is_postsynaptic and neuron not in self.pre_indices:
            return NO_SYNAPSES
        neuron_indices = np.array([neuron])
        partner_indices = to_index_array(self.pre_indices if is_postsynaptic else self.post_indices)
        weights = (
            self.get_weights(neuron_indices, partner_indices)
            if is_postsynaptic
            else self.get_weights(partner_indices, neuron_indices)
        ).ravel()
        selected = find_strongest_weights(weights, MAX_DRAWN_SYNAPSES // 2)
        endpoints = (np.full(len(selected), neuron), partner_indices[selected])
        post, pre = endpoints if is_postsynaptic else endpoints[::-1]
        return SynapseArrays(post, pre, weights[selected], int(np.count_nonzero(weights)))

    @property
    def is_reciprocal(self) -> bool:
        """Whether a synapse also carries signals from post to pre."""
        return not self.is_directed

    @property
    def has_weight_labels(self) -> bool:
        """Whether weight labels are drawn on the synapses, where they fit."""
        return True

    def get_curvature(self, post: int, pre: int) -> float | None:
        """Return a synapse's arc height as a fraction of its length; None for the default."""
        return None

    def get_contact_points(self, synapses: SynapseArrays) -> Floats | None:
        """Return (S, 2) positions of dots sized by weight, or None to draw synapses as lines."""
        return None

    # Text

    def get_status(self) -> StyledText:
        """Return the status text that the banner shows."""
        raise NotImplementedError

    def get_warnings(self) -> Sequence[str]:
        """Return short warnings shown under the banner, such as a guarantee that is lost."""
        return ()

    def build_worksheet(self, neuron: int | None) -> Worksheet:
        """Return the worked calculation for `neuron`, or for the next tick if it is None."""
        raise NotImplementedError

    def build_synapse_worksheet(self, post: int, pre: int) -> Worksheet | None:
        """Return the worked calculation for a chosen synapse; None if it has none."""
        return None

    def build_step_worksheet(self, previous: D) -> Worksheet:
        """Return the worked calculation of the tick that led from `previous` to `document`."""
        raise NotImplementedError


def to_index_array(index_range: range) -> Ints:
    return np.arange(index_range.start, index_range.stop, index_range.step)


def find_strongest_weights(weights: Floats, max_count: int) -> Ints:
    """Return the indices of the `max_count` non-zero weights of largest magnitude.

    The order is ascending, so that the strongest synapses are drawn on top.
    """
    magnitudes = np.abs(weights)
    # The max_count-th largest magnitude of a sample is a lower bound for the selected weights.
    sample = magnitudes[:: max(1, len(magnitudes) // 8192) | 1]
    lower_bound = np.partition(sample, -max_count)[-max_count] if len(sample) > max_count else 0.0
    above = np.flatnonzero(magnitudes > lower_bound)
    if len(above) > max_count:
        lower_bound = np.partition(magnitudes[above], -max_count)[-max_count]
        above = above[magnitudes[above] > lower_bound]
    above = above[np.argsort(magnitudes[above], kind="stable")]
    if len(above) == max_count or lower_bound == 0:
        return above
    # Sample ties with a fixed seed: the first few indices would all belong to one neuron.
    tied = np.flatnonzero(magnitudes == lower_bound)
    selected_ties = np.random.default_rng(0).choice(
        tied, max_count - len(above), replace=False, shuffle=False
    )
    return np.concatenate([selected_ties, above])
