"""A Boltzmann machine with its data. A tick is a weight update, or a sweep while it samples."""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import batched
from typing import Self, override

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats, Ints, Spins, to_spins
from core.errors import InputError
from core.models.boltzmann import exact
from core.models.boltzmann import machine as equations
from core.models.boltzmann.fields import SAMPLE_COUNT, BoltzmannFields
from core.models.boltzmann.machine import Machine, Phases
from core.random_stream import RandomStream

MAX_DOUBLE_PRECISION_WEIGHTS = 4096  # a larger restricted machine computes in single precision
MAX_ERROR_PATTERNS = 100  # the reconstruction error is measured on this many patterns
MAX_MEAN_PATTERNS = 1000  # likewise for the mean of each visible unit
MAX_TYPED_WEIGHT = 1e6
_MAX_PREFETCHED_CELLS = 2**20
# The second element of the seed of each random stream.
_WEIGHTS, _ORDER, _CHAINS, _LEARNING, _CUE, _SAMPLING = range(6)


class BoltzmannDocument(BoltzmannFields, frozen=True, kw_only=True, tag="boltzmann"):
    # Derived values

    @cached_property
    def machine(self) -> Machine:
        weights = self.weights
        if weights is None:
            weights = self.spread * _draw_initial_weights(self.seed, self.weights_shape)
            weights = weights if self.restricted else equations.symmetrize_weights(weights)
        biases = self.biases
        if biases is None:
            biases = np.zeros(self.size)
            if self.data_biases:
                biases[: self.visible_count] = np.arctanh(0.99 * self._estimate_data_means())
        return Machine(weights, biases, self.visible_count, self.restricted)

    def _estimate_data_means(self) -> Floats:
        means: Floats = self._select_patterns(0, min(len(self.data), MAX_MEAN_PATTERNS)).mean(0)
        return means

    def _copy_working_machine(self) -> Machine:
        """A copy of `machine` in the precision in which it learns and samples."""
        is_large = self.restricted and self.machine.weights.size > MAX_DOUBLE_PRECISION_WEIGHTS
        return self.machine.convert_precision(np.float32 if is_large else np.float64)

    @cached_property
    def frequencies(self) -> Floats:
        """q(v). Like `distribution` and `kl`, it requires `is_enumerable`."""
        return exact.compute_frequencies(self.data)

    @cached_property
    def distribution(self) -> exact.Distribution:
        return exact.compute_distribution(self.machine)

    @property
    def kl(self) -> float:
        return exact.compute_kl(self.frequencies, self.distribution.log_probabilities)

    def compute_next_phases(self) -> Phases:
        """Return the phases from which the next weight update is computed."""
        if self.averages == "exact":
            return self.distribution.compute_phases(self.frequencies)
        [(batch, stream)] = self._iterate_batches(1)
        return self._sample_phases(self._copy_working_machine(), batch, self._get_chains(), stream)

    @property
    def cue_values(self) -> Ints:
        return np.zeros(self.visible_count, np.int64) if self.cue is None else self.cue

    @cached_property
    def sample_states(self) -> Spins:
        """`samples`. At first, a free visible unit is on as often as in the data."""
        if self.samples is not None:
            return self.samples
        means = np.zeros((SAMPLE_COUNT, self.size))
        data_means = self._estimate_data_means()
        means[:, : self.visible_count] = np.where(self.cue_values, self.cue_values, data_means)
        return to_spins(RandomStream([self.seed, _CUE]).draw_uniform(means.shape) < (1 + means) / 2)

    # Simulation

    @property
    @override
    def schedule_end_clock(self) -> int:
        return self.updates if self.learning else self.sampling_sweeps

    @property
    @override
    def has_ended(self) -> bool:
        return self.clock >= self.schedule_end_clock

    @property
    @override
    def ticks_per_sweep(self) -> int:
        uses_batches = self.learning and self.averages == "sampled"
        return math.ceil(len(self.data) / self.batch) if uses_batches else 1

    @property
    @override
    def ticks_per_second(self) -> float:
        return max(4.0, self.schedule_end_clock / 10)

    @override
    def estimate_sweep_cost(self) -> int:
        if self.averages == "exact":
            row_count = 2 ** (self.visible_count if self.restricted else self.size)
            return int(150_000 + 30 * row_count * self.size)
        loop_cost = 50_000 if self.restricted else 20_000 * self.size
        pass_cost = loop_cost + math.prod(self.weights_shape) * self.batch // 4
        return self.ticks_per_sweep * (150_000 + self.sweeps * pass_cost)

    @override
    def advance_steps(self, step_count: int) -> Self:
        step_count = min(step_count, self.schedule_end_clock - self.clock)
        if step_count <= 0:
            return self
        return self._learn(step_count) if self.learning else self._sample(step_count)

    def _learn(self, update_count: int) -> Self:
        machine, chains = self._copy_working_machine(), self._get_chains()
        if self.averages == "exact":
            for _ in range(update_count):
                phases = exact.compute_distribution(machine).compute_phases(self.frequencies)
                equations.apply_learning_rule(machine, phases, self.gamma, self.decay)
        else:
            for batch, stream in self._iterate_batches(update_count):
                phases = self._sample_phases(machine, batch, chains, stream)
                equations.apply_learning_rule(machine, phases, self.gamma, self.decay)
                chains = None if chains is None else to_spins(phases.states > 0)
        machine = machine.convert_precision(np.float64)
        return replace(
            self,
            weights=machine.weights,
            biases=machine.biases,
            chains=chains,
            trained=self.trained + update_count,
            clock=self.clock + update_count,
        )

    def _get_chains(self) -> Spins | None:
        if self.averages == "exact" or (self.restricted and not self.persistent):
            return None
        if self.chains is not None:
            return self.chains
        stream = RandomStream([self.seed, _CHAINS])
        return to_spins(stream.draw_uniform((2, self.batch, self.size)) < 0.5)

    def _select_patterns(self, start: int, count: int) -> Spins:
        """Return `count` patterns from index `start` of the shuffled data, which repeats."""
        order = _draw_data_order(self.seed, len(self.data))
        return self.data.take(order[(start % len(order) + np.arange(count)) % len(order)], axis=0)

    def _iterate_batches(self, update_count: int) -> Iterator[tuple[Spins, RandomStream]]:
        """Yield the patterns and the random stream of each of the next `update_count` updates.

        Many are prepared at once, since the matrix products of an update evict the CPU cache.
        """
        group_length = math.ceil(_MAX_PREFETCHED_CELLS / self.batch / max(1024, self.visible_count))
        all_updates = range(self.trained, self.trained + update_count)
        for updates in batched(all_updates, group_length, strict=False):
            patterns = self._select_patterns(updates[0] * self.batch, len(updates) * self.batch)
            streams = [RandomStream([self.seed, _LEARNING, update]) for update in updates]
            yield from zip(patterns.reshape(len(updates), self.batch, -1), streams, strict=True)

    def _sample_phases(
        self, machine: Machine, batch: Spins, chains: Spins | None, stream: RandomStream
    ) -> Phases:
        if self.restricted or chains is None:
            return equations.sample_contrastive_phases(machine, batch, chains, self.sweeps, stream)
        return equations.sample_gibbs_phases(machine, batch, chains, self.sweeps, stream)

    def _sample(self, sweep_count: int) -> Self:
        machine = self._copy_working_machine()
        states = self.sample_states.astype(machine.biases.dtype)
        free_units = np.flatnonzero(np.pad(self.cue_values, (0, self.hidden)) == 0)
        for clock in range(self.clock, self.clock + sweep_count):
            stream = RandomStream([self.seed, _SAMPLING, clock])
            states = equations.run_sweeps(machine, states, free_units, 1, stream)
        return replace(self, samples=to_spins(states > 0), clock=self.clock + sweep_count)

    @override
    def compute_metrics(self) -> dict[str, float]:
        return self._metrics

    @cached_property
    def _metrics(self) -> dict[str, float]:
        if not self.learning:
            energies = self.machine.compute_energies(self.sample_states.astype(float))
            return {"energy": float(energies.mean())}
        if self.is_enumerable:
            return {"kl": self.kl}
        if self.restricted:
            machine = self._copy_working_machine()
            patterns = self._select_patterns(0, min(len(self.data), MAX_ERROR_PATTERNS))
            visible = patterns.astype(machine.biases.dtype)
            return {"error": equations.compute_reconstruction_error(machine, visible)}
        clamped, free = (phase.states for phase in self.compute_next_phases())
        differences = np.abs(clamped.T @ clamped - free.T @ free) / self.batch
        return {"difference": float(differences.sum()) / (self.size * (self.size - 1))}

    # Edits

    def reopen_run(self) -> Self:
        """Start a new run if this one has ended, so that Run responds to an edit."""
        return replace(self, clock=0) if self.has_ended else self

    def with_cue(self, cue: Ints) -> Self:
        """Start sampling with the visible units clamped where `cue` is not 0."""
        if len(cue) != self.visible_count:
            raise InputError(
                f"The cue has {len(cue):,} values; expected {self.visible_count:,}, "
                "one for each visible unit."
            )
        return replace(self, learning=False, cue=cue.astype(np.int64), samples=None, clock=0)

    @override
    def reset(self) -> Self:
        return replace(self, clock=0, samples=None)

    @override
    def clear_learned_state(self) -> Self:
        untrained = replace(self, weights=None, biases=None, chains=None, trained=0)
        return replace(untrained, learning=True, cue=None).reset()

    @override
    def reconcile_parameters(self, previous: Self) -> Self:
        if (self.hidden, self.restricted) != (previous.hidden, previous.restricted):
            names = {unit: name for unit, name in self.names.items() if unit < self.size}
            return replace(self, names=names).clear_learned_state()
        document = self if self.batch == previous.batch else replace(self, chains=None)
        return document if self.title != previous.title else document.reopen_run()

    @override
    def toggle_neurons(self, neurons: list[int]) -> Self:
        """Flip units of the first sample. A clamped unit flips in the cue and in every sample."""
        samples, cue = self.sample_states.copy(), self.cue_values.copy()
        samples[0, neurons] *= -1
        cue[[unit for unit in neurons if unit < self.visible_count]] *= -1
        samples[:, np.flatnonzero(cue)] = cue[cue != 0]
        return replace(self, samples=samples, cue=cue).reopen_run()

    def has_synapse(self, first: int, second: int) -> bool:
        if self.restricted:
            return min(first, second) < self.visible_count <= max(first, second)
        return first != second

    @override
    def with_weight(self, post: int, pre: int, value: float) -> Self:
        if not self.has_synapse(post, pre):
            raise InputError(
                "A restricted machine has synapses only between a visible and a hidden unit."
                if self.restricted
                else "A unit of a Boltzmann machine has no synapse onto itself."
            )
        weights = self.machine.weights.copy()
        if self.restricted:
            weights[min(post, pre), max(post, pre) - self.visible_count] = value
        else:
            weights[post, pre] = weights[pre, post] = value
        check_typed_magnitude(value, "weight")
        return replace(self, weights=weights).reopen_run()

    @override
    def get_default_neuron_name(self, neuron: int) -> str:
        hidden_index = neuron - self.visible_count
        return f"V{neuron + 1}" if hidden_index < 0 else f"H{hidden_index + 1}"


def check_typed_magnitude(value: float, noun: str) -> None:
    """Leave a margin, so that learning cannot exceed the range that a file holds."""
    if not abs(value) <= MAX_TYPED_WEIGHT:
        raise InputError(f"The {noun} is {value:g}; the limit is ±{MAX_TYPED_WEIGHT:,.0f}.")


@lru_cache(maxsize=2)
def _draw_initial_weights(seed: int, shape: tuple[int, int]) -> Floats:
    return RandomStream([seed, _WEIGHTS]).draw_normal(shape)


@lru_cache(maxsize=2)
def _draw_data_order(seed: int, pattern_count: int) -> Ints:
    return RandomStream([seed, _ORDER]).draw_permutation(pattern_count)
