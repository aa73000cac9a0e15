"""Specifications of networks and cues. With a seed, they reproduce a measured trial exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.arrays import Bools, Floats, Spins
from core.errors import InputError
from core.hopfield.couplings.base import split_range
from core.hopfield.dynamics import UpdateOrder, UpdateSchedule
from core.hopfield.network import Network, TieRule, Units
from core.hopfield.recall import relax_cues
from core.hopfield.rules import Hebb, Rule, get_unsupported_reason
from core.hopfield.transforms import Transform, apply_transforms, silence_dead_neurons
from core.jobs import Job
from core.limits import MAX_MATRIX_NEURONS
from core.patterns.cues import add_noise, blend_patterns
from core.patterns.generated import generate_random_patterns
from core.random_stream import RandomStream

_PATTERN_STREAM, _CUE_STREAM = range(2)
_CELLS_PER_SLICE = 2**17

type AnnealingStages = tuple[tuple[float, int], ...]  # (temperature, sweep count) pairs
type TrialOutcomes = dict[str, Floats | Bools]  # each metric's value in each trial


def _create_rng(seed: int, *key: int) -> RandomStream:
    """Create a stream independent of those that dynamics and transforms derive from `seed`."""
    return RandomStream(np.random.SeedSequence(seed, spawn_key=key))


class NetworkSetup(NamedTuple):
    """A network of random memories. For one seed, a smaller set is a prefix of a larger one."""

    neuron_count: int
    memory_count: int
    rule: Rule = Hebb()
    units: Units = "bipolar"
    activity: float = 0.5
    transforms: tuple[Transform, ...] = ()
    sequence: tuple[float, int] | None = None  # ρ, and the delay in sweeps
    ties: TieRule = "keep"
    self_connections: bool = False

    @property
    def cells_per_sweep(self) -> int:
        """The approximate number of array elements that one sweep reads."""
        matrix = self.transforms or self.rule.needs_matrix
        return self.neuron_count * max(self.memory_count, self.neuron_count if matrix else 16)

    def validate_fields(self) -> None:
        if reason := get_unsupported_reason(
            self.rule, self.units, self.neuron_count, self.memory_count
        ):
            raise InputError(reason)
        if self.transforms:
            MAX_MATRIX_NEURONS.check_amount(self.neuron_count)

    def generate_patterns(self, seed: int) -> Job[Spins]:
        rng = _create_rng(seed, _PATTERN_STREAM)
        patterns = np.empty((self.memory_count, self.neuron_count), np.int8)
        for rows in split_range(self.memory_count, _CELLS_PER_SLICE // self.neuron_count):
            chunk = patterns[rows]
            chunk[:] = generate_random_patterns(len(chunk), self.neuron_count, self.activity, rng)
            yield rows.start / self.memory_count
        return patterns

    def create_transforms(self, seed: int) -> tuple[Transform, ...]:
        return tuple(replace(transform, seed=seed) for transform in self.transforms)

    def learn_network(self, patterns: Spins, seed: int) -> Job[Network]:
        learned = yield from Network.learn_patterns(
            patterns, self.rule, self.units, self.self_connections
        )
        network = yield from apply_transforms(learned, self.create_transforms(seed))
        thresholds = silence_dead_neurons(None, self.create_transforms(seed), self.neuron_count)
        return network.with_changes(thresholds=thresholds, sequence=self.sequence, ties=self.ties)


class CueSpec(NamedTuple):
    """The majority vote of the given memories (random if none), with a fraction flipped."""

    memory_indices: tuple[int, ...]
    flipped_fraction: float = 0.0
    stream_index: int = 0  # distinguishes cues whose other fields are equal

    def generate_state(self, patterns: Spins, seed: int) -> Spins:
        rng = _create_rng(seed, _CUE_STREAM, self.stream_index)
        return add_noise(
            blend_patterns(patterns[list(self.memory_indices)], rng), self.flipped_fraction, rng
        )


def create_memory_cues(
    memory_count: int, max_count: int, flipped_fraction: float = 0.0
) -> tuple[CueSpec, ...]:
    """Create cues for up to `max_count` memories, evenly spaced from the oldest to the newest.

    If `flipped_fraction` > 0 all cues differ, so `max_count` are returned for any `memory_count`.
    """
    cue_count = max_count if flipped_fraction else min(max_count, memory_count)
    return tuple(
        CueSpec(((2 * k + 1) * memory_count // (2 * cue_count),), flipped_fraction, k)
        for k in range(cue_count)
    )


class ExperimentCondition(NamedTuple):
    """The parameters of one result point."""

    series: str
    columns: dict[str, float | str]
    setup: NetworkSetup | None  # None selects the user's network
    cues: Sequence[CueSpec]
    temperature: float = 0.0
    stages: AnnealingStages = ()
    update: UpdateOrder = "shuffled"

    def create_schedule(self, seed: int) -> UpdateSchedule:
        return UpdateSchedule(self.update, self.temperature, seed)


class TrialBatch(NamedTuple):
    """A condition instantiated with one seed."""

    condition: ExperimentCondition
    network: Network
    cues: Spins
    schedule: UpdateSchedule
    dead_mask: Bools

    @property
    def targets(self) -> Spins:
        """The memory from which each cue was generated."""
        return self.network.patterns[[cue.memory_indices[0] for cue in self.condition.cues]]


class ExperimentTrial(NamedTuple):
    """One run of one network from one cue."""

    setup: NetworkSetup | None  # None selects the user's network
    cue: CueSpec
    schedule: UpdateSchedule
    stages: AnnealingStages = ()  # run first; the trial then continues at T = 0


def anneal_cues(
    network: Network, cues: Spins, schedule: UpdateSchedule, stages: AnnealingStages
) -> Job[Spins]:
    for temperature, sweep_count in stages:
        cues = yield from relax_cues(
            network, cues, replace(schedule, temperature=temperature), sweep_count
        )
    return cues
