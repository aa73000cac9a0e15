"""The equations of a Boltzmann machine: ±1 units at T = 1, with Pr(x) ∝ exp(−E).

A state is a row that lists the visible units, then the hidden ones. Each function computes in the
precision of the machine's arrays.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Spins, to_spins
from core.random_stream import RandomStream


class Machine(NamedTuple):
    """`weights` is visible × hidden if `is_restricted`, and otherwise symmetric over all units."""

    weights: Floats
    biases: Floats
    visible_count: int
    is_restricted: bool

    def convert_precision(self, dtype: type[np.floating]) -> Machine:
        """Return a copy that shares no array with this machine."""
        weights, biases = (array.astype(dtype) for array in self[:2])
        return self._replace(weights=weights, biases=biases)

    def split_states(self, states: Floats) -> tuple[Floats, Floats]:
        """Return the units of `states` that index the rows of `weights`, and its columns."""
        if self.is_restricted:
            return states[..., : self.visible_count], states[..., self.visible_count :]
        return states, states

    def get_unit_weights(self, unit: int) -> Floats:
        """Return the weight between `unit` and each unit; 0 where there is no synapse."""
        if not self.is_restricted:
            return self.weights[unit, :]
        weights = np.zeros(len(self.biases))
        if unit < self.visible_count:
            weights[self.visible_count :] = self.weights[unit]
        else:
            weights[: self.visible_count] = self.weights[:, unit - self.visible_count]
        return weights

    def compute_energies(self, states: Floats) -> Floats:
        rows, columns = self.split_states(states)
        pair_sums = np.vecdot(rows @ self.weights, columns) / (1 if self.is_restricted else 2)
        energies: Floats = -pair_sums - states @ self.biases
        return energies

    def compute_hidden_inputs(self, visible: Floats) -> Floats:
        """Wᵀv + c of a restricted machine."""
        inputs: Floats = visible @ self.weights
        inputs += self.biases[self.visible_count :]
        return inputs

    def compute_visible_inputs(self, hidden: Floats) -> Floats:
        """Wh + a of a restricted machine."""
        inputs: Floats = hidden @ self.weights.T
        inputs += self.biases[: self.visible_count]
        return inputs


class Phase(NamedTuple):
    """The states over which a phase averages. A restricted machine's hidden units hold ⟨h⟩."""

    states: Floats
    probabilities: Floats  # of each row of `states`

    def compute_correlation(self, first: int, second: int) -> float:
        """⟨xᵢxⱼ⟩ of the units `first` and `second`."""
        return float(self.probabilities @ (self.states[:, first] * self.states[:, second]))


class Phases:
    """The clamped phase, then the free one, stacked so that one matrix product serves both."""

    def __init__(self, states: Floats, probabilities: Floats | None = None) -> None:
        """`states` is (2, rows, units). By default, the rows are equally probable samples."""
        if probabilities is None:
            probabilities = np.full(states.shape[:2], 1 / states.shape[1], states.dtype)
        self.states, self.probabilities = states, probabilities
        self.clamped, self.free = (Phase(states[i], probabilities[i]) for i in range(2))

    def __iter__(self) -> Iterator[Phase]:
        return iter((self.clamped, self.free))


@cache
def _compute_noise_quantiles() -> np.ndarray:
    """Quantiles of a noise with Pr(noise < v) = (1 + tanh v)/2, accurate to 2⁻¹⁷."""
    means: Floats = (np.arange(2**16) + 0.5) / 2**15 - 1
    quantiles: np.ndarray = np.arctanh(means).astype(np.float32)
    return quantiles


def _draw_noise(shape: tuple[int, ...], stream: RandomStream) -> np.ndarray:
    """The lookup is several times faster than tanh; "wrap" skips the bounds check."""
    noise: np.ndarray = _compute_noise_quantiles().take(stream.draw_uint16(shape), mode="wrap")
    return noise


def draw_spins(inputs: Floats, stream: RandomStream) -> Spins:
    """Return +1 with probability (1 + tanh v)/2, and otherwise −1, for each input v."""
    return to_spins(inputs > _draw_noise(inputs.shape, stream))


def run_sweeps(
    machine: Machine, states: Floats, free_units: Ints, sweep_count: int, stream: RandomStream
) -> Floats:
    """Gibbs sampling of each row of `states`. `free_units` includes every hidden unit."""
    states, visible_count = states.copy(), machine.visible_count
    for _ in range(sweep_count):
        if machine.is_restricted:
            visible, hidden = machine.split_states(states)
            free_visible = free_units[free_units < visible_count]
            hidden[:] = draw_spins(machine.compute_hidden_inputs(visible), stream)
            inputs = machine.compute_visible_inputs(hidden)
            visible[:, free_visible] = draw_spins(inputs[:, free_visible], stream)
        else:
            noise = _draw_noise((len(free_units), len(states)), stream)
            for unit, thresholds in zip(free_units.tolist(), noise, strict=True):
                inputs = states @ machine.weights[unit] + machine.biases[unit]
                states[:, unit] = np.where(inputs > thresholds, 1, -1)
    return states


def sample_contrastive_phases(
    machine: Machine, batch: Spins, chains: Spins | None, sweep_count: int, stream: RandomStream
) -> Phases:
    """CD-k for a restricted machine: k sweeps from `batch`, or from the free `chains` if given."""
    states = np.empty((2, len(batch), len(machine.biases)), machine.biases.dtype)
    visible, hidden_means = machine.split_states(states)
    visible[0] = batch
    inputs = machine.compute_hidden_inputs(visible[0])
    hidden_means[0] = np.tanh(inputs)
    if chains is not None:
        visible[1] = chains[1, :, : machine.visible_count]
        inputs = machine.compute_hidden_inputs(visible[1])
    for _ in range(sweep_count):
        hidden = draw_spins(inputs, stream).astype(states.dtype)
        visible[1] = draw_spins(machine.compute_visible_inputs(hidden), stream)
        inputs = machine.compute_hidden_inputs(visible[1])
    hidden_means[1] = np.tanh(inputs)
    return Phases(states)


def sample_gibbs_phases(
    machine: Machine, batch: Spins, chains: Spins, sweep_count: int, stream: RandomStream
) -> Phases:
    """Continue `chains`, of shape (2, len(batch), units): the clamped ones, then the free."""
    units, visible_count = np.arange(len(machine.biases)), machine.visible_count
    states = chains.astype(machine.biases.dtype)
    states[0, :, :visible_count] = batch
    states[0] = run_sweeps(machine, states[0], units[visible_count:], sweep_count, stream)
    states[1] = run_sweeps(machine, states[1], units, sweep_count, stream)
    return Phases(states)


def apply_learning_rule(machine: Machine, phases: Phases, gamma: float, decay: float) -> None:
    """Δwᵢⱼ = γ(⟨xᵢxⱼ⟩ clamped − ⟨xᵢxⱼ⟩ free − λwᵢⱼ), and Δbᵢ = γ(⟨xᵢ⟩ clamped − ⟨xᵢ⟩ free).

    The arrays of `machine` are updated in place.
    """
    weights, biases = machine.weights, machine.biases
    states = phases.states.reshape(-1, len(biases))
    coefficients = gamma * phases.probabilities
    coefficients[1] *= -1
    rows, columns = machine.split_states(states)
    if decay:
        weights *= 1 - gamma * decay
    weights += rows.T @ (coefficients.reshape(-1, 1) * columns)
    if not machine.is_restricted:
        weights[:] = symmetrize_weights(weights)
    biases += coefficients.ravel() @ states


def symmetrize_weights(weights: Floats) -> Floats:
    """Mirror the upper triangle, with a zero diagonal."""
    upper = np.triu(weights, 1)
    return upper + upper.T


def compute_reconstruction_error(machine: Machine, patterns: Floats) -> float:
    """The fraction of the units of `patterns` that differ from sign(W⟨h⟩ + a), when restricted."""
    hidden_means = np.tanh(machine.compute_hidden_inputs(patterns))
    is_wrong = (machine.compute_visible_inputs(hidden_means) > 0) != (patterns > 0)
    return float(np.count_nonzero(is_wrong) / patterns.size)
