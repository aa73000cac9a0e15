"""The document of the continuous modern Hopfield network."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Annotated, Self, override

import numpy as np
from msgspec.structs import replace

from core import limits
from core.arrays import Bytes, Floats, Ints
from core.document.document import Document, check_shape
from core.document.naming import Title, iterate_letter_names, validate_new_name
from core.errors import InputError
from core.jobs import Job, run_job
from core.models.attention import equations
from core.models.attention.equations import Separation, Similarity
from core.models.attention.memory_bank import MemoryBank, load_bank
from core.parameters import declare_choice, declare_number

PICTURE_SIDE = 64
MASK_LEVEL = 0.5
MAX_UPDATES = 500
WEIGHT_TOLERANCE = 1e-6  # a run ends when no weight changes by more than this
NO_PICTURES = np.zeros((0, PICTURE_SIDE, PICTURE_SIDE, 3), np.uint8)
SIMILARITY_LABELS = {"dot": "Dot product", "euclidean": "Euclidean", "manhattan": "Manhattan"}
SEPARATION_LABELS = {
    "softmax": "Softmax",
    "maximum": "Maximum",
    "power": "Power β",
    "identity": "Identity",
}


@lru_cache(maxsize=4)
def list_letter_names(count: int) -> tuple[str, ...]:
    return tuple(islice(iterate_letter_names(), count))


class AttentionDocument(Document, frozen=True, kw_only=True, tag="attention"):
    """Stores either `memories`, which are used as they are, or `pictures`, which are normalized.

    For vectors, the neurons are the N components of the query, followed by the P memories.
    For pictures, they are the pixels.
    """

    title: Title = "Attention"
    memories: Floats | None = None  # (P, N)
    pictures: Bytes | None = None  # (P, rows, columns, 3)
    memory_names: tuple[str, ...] = ()  # empty for A, B, C, ...
    state: Floats | None = None  # the cue (N,); for pictures, red, green and blue from 0 to 1
    mixture: Floats | None = None  # the weights of the last update; None before the first
    beta: Annotated[
        float, declare_number("Gain β", 0.001, 10_000, "Low blends the memories; high picks one")
    ] = 16.0
    similarity: Annotated[
        Similarity,
        declare_choice("Similarity", SIMILARITY_LABELS, "How the query is compared with a key"),
    ] = "dot"
    separation: Annotated[
        Separation,
        declare_choice("Separation", SEPARATION_LABELS, "How the scores become weights"),
    ] = "softmax"

    model_name = "Attention"
    learns_while_running = False
    display_fields = ("title", "names", "memory_names")

    # Memories

    @property
    def stored(self) -> Floats | Bytes:
        """`memories` or `pictures`."""
        if self.memories is not None:
            return self.memories
        return NO_PICTURES if self.pictures is None else self.pictures

    @property
    def has_pictures(self) -> bool:
        return self.memories is None

    @property
    def memory_count(self) -> int:
        return len(self.stored)

    @property
    def dimension(self) -> int:
        return math.prod(self.stored.shape[1:])

    @property
    def is_planar(self) -> bool:
        return self.dimension == 2

    @property
    @override
    def size(self) -> int:
        return self.dimension // 3 if self.has_pictures else self.dimension + self.memory_count

    @property
    def labels(self) -> tuple[str, ...]:
        """The name of each memory."""
        return self.memory_names or list_letter_names(self.memory_count)

    @cached_property
    def bank(self) -> MemoryBank:
        return run_job(load_bank(self.stored))

    @override
    def validate_fields(self) -> None:
        if self.memories is not None and self.pictures is not None:
            raise InputError("Both `memories` and `pictures` are given; expected one of them.")
        check_memory_shape(self.stored.shape, self.has_pictures)
        check_shape("state", self.state, self.dimension)
        check_shape("mixture", self.mixture, self.memory_count)
        if not len(self.labels) == len(set(self.labels)) == self.memory_count:
            raise InputError(f"`memory_names` must hold {self.memory_count} different names.")
        if self.has_pictures and not 0 <= self.cue.min() <= self.cue.max() <= 1:
            raise InputError("`state` has a value outside 0 to 1, the range of a picture.")
        if self.mixture is not None and abs(np.abs(self.mixture).sum() - 1) > 1e-6:
            raise InputError("The magnitudes of `mixture` must sum to 1.")

    @override
    def prepare_caches(self) -> Job[None]:
        self.__dict__["bank"] = yield from load_bank(self.stored)
        self.compute_metrics()

    @override
    def estimate_preparation_cost(self, previous: Document | None) -> int:
        is_shared = isinstance(previous, AttentionDocument) and previous.stored is self.stored
        return self.stored.size * (1 if is_shared else 10 + self.memory_count // 16)

    @override
    def estimate_sweep_cost(self) -> int:
        return 50_000 + 3 * self.stored.size

    # The present query

    @cached_property
    def cue(self) -> Floats:
        if self.state is not None:
            return self.state
        return np.full(self.dimension, MASK_LEVEL if self.has_pictures else 0.0)

    @cached_property
    def query(self) -> Floats:
        if self.mixture is None:
            return self.bank.encode_cue(self.cue)
        return np.asarray(self.mixture @ self.bank.keys)

    @cached_property
    def levels(self) -> Floats:
        """The query in the units of `state`."""
        return self.cue if self.mixture is None else self.bank.mix_levels(self.mixture)

    @cached_property
    def output_levels(self) -> Floats:
        """The result of the next update, in the units of `state`."""
        return self.bank.mix_levels(self.weights)

    def to_picture(self, levels: Floats) -> Bytes:
        return np.rint(levels * 255).astype(np.uint8).reshape(self.stored.shape[1:])

    @cached_property
    def _scores_and_squared_length(self) -> tuple[Floats, float]:
        if self.mixture is None:
            return self.bank.score_cue(self.cue, self.similarity)
        return self.bank.score_mixture(self.mixture, self.similarity)

    @property
    def scores(self) -> Floats:
        return self._scores_and_squared_length[0]

    @cached_property
    def weights(self) -> Floats:
        """The attention of the present query to each memory: the next `mixture`."""
        return equations.compute_weights(self.scores, self.beta, self.similarity, self.separation)

    def find_strongest_memories(self, max_count: int) -> list[int]:
        """Return the indices of the weights of largest magnitude, in descending order."""
        indices: list[int] = self._ranking[:max_count].tolist()
        return indices

    @cached_property
    def _ranking(self) -> Ints:
        return np.argsort(-np.abs(self.weights), kind="stable")

    @property
    def energy(self) -> float:
        return float(self._compute_energy(*self._scores_and_squared_length))

    def compute_energies(self, queries: Floats) -> Floats:
        """Return the energy of each row of `queries`."""
        scores = equations.compute_scores(self.bank.keys, queries, self.similarity)
        return self._compute_energy(scores, np.vecdot(queries, queries))

    def _compute_energy(self, scores: Floats, squared_lengths: Floats | float) -> Floats:
        beta = math.inf if self.separation == "maximum" else self.beta
        return equations.compute_energy(
            scores, squared_lengths, beta, self.similarity, self.bank.max_squared_length
        )

    @property
    def has_lyapunov_energy(self) -> bool:
        """Whether no update can raise `energy`."""
        return self.similarity != "manhattan" and self.separation in ("softmax", "maximum")

    # Simulation

    @override
    def advance_steps(self, step_count: int) -> Self:
        document = self
        while document.clock < self.clock + step_count and not document.has_ended:
            document = replace(document, mixture=document.weights, clock=document.clock + 1)
            document.__dict__["bank"] = self.bank
        return document

    @cached_property
    def has_converged(self) -> bool:
        if self.mixture is None:
            return False
        return bool(np.abs(self.weights - self.mixture).max() <= WEIGHT_TOLERANCE)

    @property
    @override
    def has_ended(self) -> bool:
        return not self.memory_count or self.clock >= MAX_UPDATES or self.has_converged

    @property
    @override
    def ticks_per_second(self) -> float:
        return 2.0 + self.clock**2 / 16  # the last updates of a long run are too small to see

    @override
    def compute_metrics(self) -> dict[str, float]:
        return {"energy": self.energy, "top weight": float(self.weights.max(initial=0))}

    # Edits. Each restarts the run, so that the timeline holds all of it.

    @override
    def reset(self) -> Self:
        return replace(self, mixture=None, clock=0)

    def with_cue(self, cue: Floats) -> Self:
        return replace(self.reset(), state=cue)

    def with_memories(self, stored: Floats | Bytes, names: Sequence[str]) -> Self:
        """Store vectors or pictures. The cue is kept if their shape is that of the present ones."""
        document = replace(
            self.reset(),
            memories=np.asarray(stored, float) if stored.ndim == 2 else None,
            pictures=None if stored.ndim == 2 else np.asarray(stored, np.uint8),
            memory_names=tuple(names),
        )
        if stored.shape[1:] == self.stored.shape[1:]:
            return document
        return replace(document, state=None, names={})

    def get_memory_levels(self, index: int) -> Floats:
        """Return a memory in the units of `state`."""
        levels: Floats = self.stored[index].ravel() / (255 if self.has_pictures else 1)
        return levels

    @override
    def clear_learned_state(self) -> Self:
        return self.with_memories(self.stored[:0].copy(), ())

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        has_same_dynamics = self.find_changed_fields(previous) <= {"title", "seed"}
        return self if has_same_dynamics else self.reset()

    @override
    def toggle_neurons(self, neurons: list[int]) -> Self:
        """Invert a pixel, switch a component between 0 and 1, or make a memory the cue."""
        cue = self.levels.copy()
        for neuron in neurons:
            if self.has_pictures:
                cue[3 * neuron : 3 * neuron + 3] = 1 - cue[3 * neuron : 3 * neuron + 3]
            elif neuron < self.dimension:
                cue[neuron] = abs(cue[neuron]) < 0.5
            else:
                cue = self.get_memory_levels(neuron - self.dimension)
        return self.with_cue(cue)

    @override
    def with_activity(self, neuron: int, value: float) -> Self:
        if self.has_pictures:
            raise InputError("A pixel has a colour. Paint on the picture to change it.")
        if neuron >= self.dimension:
            raise InputError("A memory's activity is its weight. Change the query instead.")
        cue = self.levels.copy()
        cue[neuron] = value
        return self.with_cue(cue)

    @override
    def with_weight(self, post: int, pre: int, value: float) -> Self:
        if self.memories is None:
            raise InputError(
                "The weights are the stored pictures. Add or remove a picture instead."
            )
        component, memory_neuron = sorted((post, pre))
        if not component < self.dimension <= memory_neuron:
            raise InputError("A synapse joins a component of the query and a memory.")
        memories = self.memories.copy()
        memories[memory_neuron - self.dimension, component] = value
        return self.with_memories(memories, self.memory_names)

    # Names

    @override
    def get_default_neuron_name(self, neuron: int) -> str:
        if self.has_pictures:
            return f"pixel {neuron + 1}"
        return f"q{neuron + 1}" if neuron < self.dimension else self.labels[neuron - self.dimension]

    @override
    def rename_neuron(self, neuron: int, name: str) -> Self:
        if neuron < self.dimension:
            return super().rename_neuron(neuron, name)
        return self.rename_memory(neuron - self.dimension, name)

    def rename_memory(self, index: int, name: str) -> Self:
        before, after = self.labels[:index], self.labels[index + 1 :]
        name = validate_new_name(name, before + after, "memory")
        return replace(self, memory_names=(*before, name, *after))


def check_memory_shape(shape: tuple[int, ...], has_pictures: bool) -> None:
    """Raise `InputError` unless an array of `shape` is valid as `pictures` or as `memories`."""
    actual = " × ".join(map(str, shape))
    if has_pictures and (len(shape) != 4 or shape[3] != 3 or 0 in shape[1:]):
        raise InputError(f"`pictures` has shape {actual}; expected P × rows × columns × 3.")
    if not has_pictures and (len(shape) != 2 or not shape[1]):
        raise InputError(f"`memories` has shape {actual}; expected one non-empty row per memory.")
    limits.MAX_ATTENTION_MEMORIES.check_amount(shape[0])
    if has_pictures:
        limits.MAX_ATTENTION_PIXELS.check_amount(shape[1] * shape[2])
        limits.MAX_ATTENTION_VALUES.check_amount(math.prod(shape))
    else:
        limits.MAX_ATTENTION_DIMENSION.check_amount(shape[1])
