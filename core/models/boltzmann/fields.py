"""The saved fields of a Boltzmann machine, and their validation."""

import math
from typing import Annotated, Literal, override

import numpy as np
from msgspec import Meta, field

from core import limits
from core.arrays import Floats, Ints, Spins
from core.document.document import Document, check_shape
from core.document.naming import Title
from core.errors import InputError
from core.models.boltzmann import machine as equations
from core.parameters import declare_choice, declare_number, declare_option

XOR = np.array([[-1, -1, -1], [-1, 1, 1], [1, -1, 1], [1, 1, -1]], np.int8)
SAMPLE_COUNT = 24  # the chains that run while the machine samples
MAX_EXACT_VISIBLE, MAX_EXACT_UNITS, MAX_EXACT_RESTRICTED_HIDDEN = 12, 14, 64


class BoltzmannFields(Document, frozen=True, kw_only=True):
    """The visible units have the first neuron indices. An array that is None has its default."""

    title: Title = "Boltzmann machine"
    data: Spins = field(default_factory=lambda: XOR)
    data_names: tuple[str, ...] = ()  # empty, or one for each row of `data`; "" is unnamed
    picture_width: Annotated[int, Meta(ge=0)] = 0  # 0 if the patterns are not pictures
    hidden: Annotated[
        int, declare_number("Hidden units", 0, 1024, "Units that the data does not set")
    ] = 1
    restricted: Annotated[
        bool, declare_option("Restricted", "Synapses only between a visible and a hidden unit")
    ] = False
    averages: Annotated[
        Literal["exact", "sampled"],
        declare_choice(
            "Averages",
            {"exact": "Exact", "sampled": "Sampled"},
            "List every state, or estimate from samples (CD-k in a restricted machine)",
        ),
    ] = "exact"
    gamma: Annotated[float, declare_number("Learning rate γ", 0, 1, "The step size")] = 0.2
    decay: Annotated[float, declare_number("Decay λ", 0, 1, "Pulls each weight towards 0")] = 0.0
    updates: Annotated[
        int, declare_number("Updates", 1, 100_000, "The weight updates in one run")
    ] = 2000
    batch: Annotated[
        int, declare_number("Batch", 1, 1000, "The samples of each phase in one update")
    ] = 100
    sweeps: Annotated[
        int, declare_number("Sweeps k", 1, 25, "Sweeps of sampling before each update")
    ] = 5
    persistent: Annotated[
        bool,
        declare_option("Persistent chains", "Continue the free phase instead of starting at data"),
    ] = False
    data_biases: Annotated[
        bool,
        declare_option("First biases from the data", "Start each visible unit at its mean"),
    ] = False
    spread: Annotated[
        float, declare_number("First weights", 0, 10, "Their standard deviation, after Forget all")
    ] = 0.5
    sampling_sweeps: Annotated[
        int, declare_number("Sweeps to sample", 1, 100_000, "The length of a run that samples")
    ] = 60

    learning: bool = True
    trained: Annotated[int, Meta(ge=0, le=limits.MAX_CLOCK)] = 0  # weight updates in all runs
    weights: Floats | None = None
    biases: Floats | None = None
    chains: Spins | None = None  # the clamped and the free states, if they persist
    cue: Ints | None = None  # ±1 clamps a visible unit while sampling, and 0 leaves it free
    samples: Spins | None = None  # the canvas shows the first

    model_name = "Boltzmann machine"
    display_fields = (*Document.display_fields, "data_names")

    @property
    @override
    def tick_name(self) -> str:  # type: ignore[override]  # constant in other models
        return "update" if self.learning else "sweep"

    @property
    @override
    def sweep_name(self) -> str:  # type: ignore[override]
        return "epoch" if self.learning else "sweep"

    @property
    def visible_count(self) -> int:
        return int(self.data.shape[1])

    @property
    @override
    def size(self) -> int:
        return self.visible_count + self.hidden

    @property
    def weights_shape(self) -> tuple[int, int]:
        return (self.visible_count, self.hidden) if self.restricted else (self.size, self.size)

    @property
    def is_enumerable(self) -> bool:
        """Whether the machine is small enough for the exact distribution."""
        max_hidden = (
            MAX_EXACT_RESTRICTED_HIDDEN if self.restricted else MAX_EXACT_UNITS - self.visible_count
        )
        return self.visible_count <= MAX_EXACT_VISIBLE and self.hidden <= max_hidden

    @override
    def validate_fields(self) -> None:
        if self.data.ndim != 2 or not self.data.size:
            raise InputError("`data` needs at least one pattern, as a row of 1 and -1.")
        if len(self.data_names) not in (0, len(self.data)):
            raise InputError(
                f"`data_names` has {len(self.data_names)} names; expected {len(self.data)}."
            )
        if self.picture_width and self.visible_count % self.picture_width:
            raise InputError(
                f"`picture_width` is {self.picture_width}; expected a divisor of "
                f"{self.visible_count}."
            )
        self._check_size()
        check_shape("weights", self.weights, *self.weights_shape)
        check_shape("biases", self.biases, self.size)
        check_shape("chains", self.chains, 2, self.batch, self.size)
        check_shape("cue", self.cue, self.visible_count)
        check_shape("samples", self.samples, SAMPLE_COUNT, self.size)
        if self.cue is not None and np.abs(self.cue).max() > 1:
            raise InputError("`cue` must hold only 1, -1 and 0.")
        weights = None if self.restricted else self.weights
        if weights is not None and (weights != equations.symmetrize_weights(weights)).any():
            raise InputError("`weights` must be symmetric, with a zero diagonal.")

    def _check_size(self) -> None:
        limits.MAX_PATTERN_CELLS.check_amount(self.data.size)
        if self.restricted and not self.hidden:
            raise InputError("A restricted machine needs at least one hidden unit.")
        if not self.restricted:
            limits.MAX_UNRESTRICTED_UNITS.check_amount(self.size)
        limits.MAX_VISIBLE_UNITS.check_amount(self.visible_count)
        limits.MAX_BOLTZMANN_WEIGHTS.check_amount(math.prod(self.weights_shape))
        if self.averages == "sampled":
            work = math.prod(self.weights_shape) * self.batch * self.sweeps
            limits.MAX_BOLTZMANN_WORK.check_amount(work)
        elif not self.is_enumerable:
            raise InputError(
                f"Exact averages allow {MAX_EXACT_VISIBLE} visible units and {MAX_EXACT_UNITS} in "
                f"all, or {MAX_EXACT_RESTRICTED_HIDDEN} hidden ones if restricted. This has "
                f"{self.visible_count:,} visible and {self.hidden:,} hidden: use sampled averages."
            )
