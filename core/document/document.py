"""The base class of all models: an immutable state that is edited, advanced and saved."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

from core.document.naming import Title
from core.errors import InputError
from core.jobs import Job
from core.limits import MAX_CLOCK
from core.parameters import declare_number

# A neuron's name, or its index counted from 0.
NeuronRef = int | str
MAX_SEED = 2**31 - 1
# Whether a run reaches `has_concluded`: always, only for some states and seeds, or not by design.
type Termination = Literal["guaranteed", "possible", "unbounded"]


class FrozenStruct(Struct, frozen=True, eq=False, dict=True, forbid_unknown_fields=True):
    """Serialisable data that may contain arrays and cache derived values in `cached_property`."""


class Document(FrozenStruct, frozen=True, kw_only=True, tag_field="model"):
    """An immutable snapshot of a model. Its fields are the complete state, and all that is saved.

    The timeline stores documents as checkpoints and the undo stack stores them as history, so an
    edit or an update returns a new document that shares the unchanged arrays.
    """

    title: Title = "Untitled"
    seed: Annotated[
        int, declare_number("Seed", 0, MAX_SEED, "The same seed gives the same run")
    ] = 1
    # Completed ticks. An edit that sets it to 0 starts a new plot; other edits add a marker.
    clock: Annotated[int, Meta(ge=0, le=MAX_CLOCK)] = 0
    names: dict[int, str] = {}

    model_name: ClassVar[str]  # display name, such as "Hopfield network"
    tick_name: ClassVar[str] = "update"  # the name of the unit that `clock` counts
    sweep_name: ClassVar[str] = "sweep"  # the name of a group of `ticks_per_sweep` ticks
    # Whether a run changes weights, and so needs saving.
    learns_while_running: ClassVar[bool] = True
    # Fields that no update reads: changing them does not invalidate the timeline.
    display_fields: ClassVar[tuple[str, ...]] = ("title", "names")

    @property
    def size(self) -> int:
        """The number of neurons."""
        raise NotImplementedError

    def validate_fields(self) -> None:
        """Raise `InputError` if the fields, as decoded from a file, are inconsistent."""
        raise NotImplementedError

    def prepare_caches(self) -> Job[None]:
        """Compute the expensive values needed for display, as a job that reports progress."""
        yield 1.0
        self.compute_metrics()

    def estimate_preparation_cost(self, previous: Document | None) -> int:
        """Estimate the operations (about 1 ns each) of `prepare_caches` after `previous`."""
        return 0

    def estimate_sweep_cost(self) -> int:
        """The operations (about 1 ns each) in one sweep."""
        return 50_000 + 5_000 * self.ticks_per_sweep

    # Simulation

    def advance_steps(self, step_count: int) -> Self:
        """Return the document after `step_count` ticks, or fewer if `has_ended` becomes true.

        Any split of the ticks must give the same result: derive randomness from (seed, clock).
        """
        raise NotImplementedError

    @property
    def has_ended(self) -> bool:
        """Whether further updates would change nothing."""
        raise NotImplementedError

    @property
    def runs_forever(self) -> bool:
        """Whether the parameters alone show that a run never concludes."""
        return False

    @property
    def schedule_end_clock(self) -> int:
        """The end of a schedule, such as cooling, before which the run cannot conclude; or 0."""
        return 0

    @property
    def remaining_updates(self) -> int:
        """The updates before `clock` reaches the largest value that a file can hold."""
        return MAX_CLOCK - self.clock

    @property
    def has_concluded(self) -> bool:
        """Whether the outcome is known. A proved cycle has concluded, yet never ends."""
        return self.has_ended

    @property
    def termination(self) -> Termination:
        return "guaranteed"

    @property
    def ticks_per_sweep(self) -> int:
        """The number of ticks in one sweep, trial or sniff."""
        return 1

    @property
    def has_sweeps(self) -> bool:
        """Whether the window offers a command for a sweep, besides the one for a tick."""
        return self.ticks_per_sweep > 1

    @property
    def ticks_to_sweep_end(self) -> int:
        """The number of ticks until the end of the current sweep."""
        return self.ticks_per_sweep - self.clock % self.ticks_per_sweep

    @property
    def ticks_per_second(self) -> float:
        """The default playback speed, at which a run is easy to follow."""
        return max(2.0, self.ticks_per_sweep / 2)

    def compute_metrics(self) -> dict[str, float]:
        """Return the scalar metrics that the timeline records for plots. Must be cheap."""
        raise NotImplementedError

    def sample_metrics(self, stride: int, end_clock: int) -> Iterator[tuple[int, dict[str, float]]]:
        """Run to `end_clock`. Yield (clock, metrics) every `stride` ticks and at the last tick."""
        document = self
        while document.clock < end_clock and not document.has_ended:
            document = document.advance_steps(min(stride, end_clock - document.clock))
            yield document.clock, document.compute_metrics()

    def get_metric_title(self, name: str) -> str:
        """Return the column heading of the metric `name` in an exported trace."""
        return name

    def match_measures(self, previous: Self) -> tuple[str, ...] | None:
        """For each measure, the name of the same series in `previous`, the document before an edit.

        None if the samples recorded before the edit cannot be labelled by this document.
        """
        names = tuple(self.compute_metrics())
        return names if names == tuple(previous.compute_metrics()) else None

    # Edits common to all models

    def reset(self) -> Self:
        """Return the document at the start of the run (clock 0), keeping the learned state."""
        raise NotImplementedError

    def clear_learned_state(self) -> Self:
        """Return the document with all learned state cleared."""
        raise NotImplementedError

    def toggle_neurons(self, neurons: list[int]) -> Self:
        """Return the document after a click on each of `neurons`."""
        raise NotImplementedError

    def with_activity(self, neuron: int, value: float) -> Self:
        raise InputError("This neuron is either on or off. Click it to change it.")

    def with_weight(self, post: int, pre: int, value: float) -> Self:
        raise NotImplementedError

    def reconcile_parameters(self, previous: Self) -> Self:
        """Make the other fields consistent after a parameter change, or raise `InputError`."""
        return self

    # Names

    def get_default_neuron_name(self, neuron: int) -> str:
        return f"N{neuron + 1}"

    def get_neuron_name(self, neuron: int) -> str:
        return self.names.get(neuron) or self.get_default_neuron_name(neuron)

    def rename_neuron(self, neuron: int, name: str) -> Self:
        return replace(self, names={**self.names, neuron: name})

    def list_name_candidates(self, name: str) -> Sequence[int]:
        """In ascending order, the neurons that may be called `name`."""
        return range(self.size)

    def get_neuron_index(self, neuron: NeuronRef) -> int:
        """Resolve `neuron`, a name or an index, to a valid index; otherwise raise."""
        if isinstance(neuron, str):
            candidates = self.list_name_candidates(neuron)
            index = next((i for i in candidates if self.get_neuron_name(i) == neuron), None)
            if index is None:
                raise InputError(
                    f"No neuron is called “{neuron}”; the first is “{self.get_neuron_name(0)}”."
                )
            return index
        if not 0 <= neuron < self.size:
            raise InputError(f"Neuron index is {neuron}; expected one from 0 to {self.size - 1}.")
        return neuron

    # Support for undo and the timeline

    def find_changed_fields(self, other: Document) -> set[str]:
        """Return the names of differing fields. Arrays are immutable, so compare by identity."""
        if type(other) is not type(self):
            return {"model"}
        pairs = zip(self.__struct_fields__, astuple(self), astuple(other), strict=True)
        return {
            name for name, value, other_value in pairs if not is_shallow_equal(value, other_value)
        }

    @property
    def unused_fields(self) -> set[str]:
        """Fields that keep the parameters of an option that is not selected."""
        return set()

    def copy_display_fields(self, other: Document) -> Self:
        """Return this document with the `display_fields` of `other`."""
        updated = replace(self, **{name: getattr(other, name) for name in self.display_fields})
        updated.__dict__.update(self.__dict__)
        updated.__dict__.pop("fact_values", None)  # facts depend on names
        return updated

    def iterate_buffer_sizes(self) -> Iterator[tuple[int, int]]:
        """Yield (id, bytes) of each retained buffer, for the undo and timeline memory limits."""
        return ((id(array), array.nbytes) for array in iterate_arrays(self))


def is_shallow_equal(a: object, b: object) -> bool:
    """Compare `a` and `b` by value, except arrays, which are compared by identity."""
    if isinstance(a, tuple) and isinstance(b, tuple) and a is not b:
        return len(a) == len(b) and all(map(is_shallow_equal, a, b, strict=True))
    return a is b or (not isinstance(a, np.ndarray) and not isinstance(b, np.ndarray) and a == b)


def iterate_arrays(value: object) -> Iterator[np.ndarray]:
    """Yield every array in the fields of the struct `value`, recursively."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, Struct):
        for field in astuple(value):
            yield from iterate_arrays(field)
    elif isinstance(value, tuple) and value and isinstance(value[0], FrozenStruct | np.ndarray):
        for item in value:
            yield from iterate_arrays(item)


def check_shape(field_name: str, array: np.ndarray | None, *expected_shape: int) -> None:
    if array is not None and array.shape != expected_shape:
        expected, actual = (
            " × ".join(map(str, dimensions)) or "1" for dimensions in (expected_shape, array.shape)
        )
        raise InputError(f"`{field_name}` has shape {actual}; expected {expected}.")
