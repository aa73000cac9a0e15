"""Measures conditions with one seed. This is the work that processes share."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.analysis.experiments.experiment import (
    Experiment,
    UserNetwork,
)
from core.analysis.experiments.trial import (
    CueSpec,
    ExperimentCondition,
    NetworkSetup,
    TrialBatch,
    TrialOutcomes,
)
from core.arrays import Spins
from core.hopfield.transforms import find_dead_neurons
from core.jobs import Job, scale_progress

# Conditions are measured together until their networks and trials reach either limit.
_MAX_GROUP_CELLS = 2**23
_MAX_GROUP_BUILD_SECONDS = 0.2  # so that points keep appearing under a slow rule


class WorkItem(NamedTuple):
    seed: int
    condition_indices: range


class Measurement(NamedTuple):
    condition_index: int
    seed: int
    outcomes: TrialOutcomes


def measure_conditions(
    experiment: Experiment,
    conditions: Sequence[ExperimentCondition],
    user_network: UserNetwork | None,
    item: WorkItem,
    emit: Callable[[Measurement], None],
) -> Job[None]:
    """Emit a measurement for each condition of `item`, in order."""
    seed, indices = item
    builder = _BatchBuilder(experiment, [conditions[i] for i in indices], user_network, seed)
    index = indices.start
    while index < indices.stop:
        progress = (index - indices.start) / len(indices)
        group = yield from scale_progress(builder.build_group(), progress, progress)
        job = experiment.measure_batches(group)
        for outcomes in (yield from scale_progress(job, progress, progress)):
            emit(Measurement(index, seed, outcomes))
            index += 1


class _BatchBuilder:
    """Builds the networks and cues of `conditions` in order, reusing the draws that they share."""

    def __init__(
        self,
        experiment: Experiment,
        conditions: Sequence[ExperimentCondition],
        user_network: UserNetwork | None,
        seed: int,
    ) -> None:
        self._experiment, self._user_network, self._seed = experiment, user_network, seed
        self._pending_conditions = list(reversed(conditions))
        self._setups = [condition.setup for condition in conditions if condition.setup]
        self._previous_batch: TrialBatch | None = None
        self._patterns: dict[tuple[int, float], Spins] = {}

    def build_group(self) -> Job[list[TrialBatch]]:
        """Return the batches of the next conditions, at least one."""
        group: list[TrialBatch] = []
        cue_draws: dict[tuple[int, CueSpec], Spins] = {}
        cell_count, deadline = 0, time.monotonic() + _MAX_GROUP_BUILD_SECONDS
        while self._pending_conditions and cell_count < _MAX_GROUP_CELLS:
            condition, previous_batch = self._pending_conditions.pop(), self._previous_batch
            batch = self._previous_batch = yield from self._build_batch(condition, cue_draws)
            group.append(batch)
            cell_count += self._experiment.expected_sweeps * batch.cues.size
            is_new_network = not previous_batch or batch.network is not previous_batch.network
            if is_new_network and (setup := condition.setup):
                # A transformed matrix is copied for the flip loop, so it counts twice.
                cell_count += setup.cells_per_sweep * (2 if setup.transforms else 1)
            if time.monotonic() > deadline:
                break
        return group

    def _build_batch(
        self, condition: ExperimentCondition, cue_draws: dict[tuple[int, CueSpec], Spins]
    ) -> Job[TrialBatch]:
        setup, seed, previous_batch = condition.setup, self._seed, self._previous_batch
        if setup is None:
            assert self._user_network is not None
            network, _, dead_mask = self._user_network
        elif previous_batch and previous_batch.condition.setup == setup:
            network, dead_mask = previous_batch.network, previous_batch.dead_mask
        else:
            patterns = yield from self._generate_patterns(setup)
            network = yield from self._experiment.build_network(
                setup, patterns, seed, previous_batch
            )
            dead_mask = find_dead_neurons(setup.create_transforms(seed), network.size)
        cues = np.empty((len(condition.cues), network.size), np.int8)
        for row, cue in zip(cues, condition.cues, strict=True):
            row[:] = self._generate_cue(cue, network.patterns, cue_draws)
            yield 0.0
        schedule = condition.create_schedule(seed)
        return TrialBatch(condition, network, cues, schedule, dead_mask)

    def _generate_patterns(self, setup: NetworkSetup) -> Job[Spins]:
        """Return the patterns of `setup`, as a prefix of the largest set of their kind."""
        key = (setup.neuron_count, setup.activity)
        if key not in self._patterns:
            count = max(s.memory_count for s in self._setups if (s.neuron_count, s.activity) == key)
            job = setup._replace(memory_count=count).generate_patterns(self._seed)
            self._patterns = {key: (yield from job)}
        return self._patterns[key][: setup.memory_count]

    def _generate_cue(
        self, cue: CueSpec, patterns: Spins, draws: dict[tuple[int, CueSpec], Spins]
    ) -> Spins:
        """Return `cue.generate_state`. A random state or a flip mask is drawn once, in `draws`."""
        if len(cue.memory_indices) > 1:
            return cue.generate_state(patterns, self._seed)
        memory = patterns[cue.memory_indices[0]] if cue.memory_indices else np.int8(1)
        if cue.memory_indices and not cue.flipped_fraction:
            return np.asarray(memory)
        size = patterns.shape[1]
        mask_cue = cue._replace(memory_indices=(0,) * len(cue.memory_indices))
        if (size, mask_cue) not in draws:
            draws[size, mask_cue] = mask_cue.generate_state(np.ones((1, size), np.int8), self._seed)
        return np.asarray(memory * draws[size, mask_cue])
