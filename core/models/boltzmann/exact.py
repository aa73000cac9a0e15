"""The exact distribution of a small machine, computed by listing its states.

The index of a state is its binary number, with the first unit as the most significant bit.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Spins
from core.models.boltzmann.machine import Machine, Phases


class Distribution(NamedTuple):
    states: Floats  # grouped by visible state; a restricted machine has one row, with ⟨h⟩, for each
    conditionals: Floats  # Pr(row | visible state), with shape (visible states, rows of a group)
    log_probabilities: Floats  # ln p(v) of each visible state

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)

    def compute_phases(self, frequencies: Floats) -> Phases:
        """Average over the data's `frequencies` when clamped, and over p(v) when free."""
        marginals = np.array([frequencies, self.probabilities])
        probabilities = marginals[:, :, None] * self.conditionals
        return Phases(np.array([self.states, self.states]), probabilities.reshape(2, -1))


@lru_cache(maxsize=4)
def list_states(unit_count: int) -> Floats:
    bits = np.arange(2**unit_count)[:, None] >> np.arange(unit_count)[::-1] & 1
    return np.where(bits, 1.0, -1.0)


def compute_state_indices(states: Spins) -> Ints:
    indices: Ints = (states > 0) @ 2 ** np.arange(states.shape[1])[::-1]
    return indices


def compute_frequencies(data: Spins) -> Floats:
    """q(v): the fraction of the rows of `data` that equal each visible state."""
    return np.bincount(compute_state_indices(data), minlength=2 ** data.shape[1]) / len(data)


def compute_distribution(machine: Machine) -> Distribution:
    visible_count = machine.visible_count
    if machine.is_restricted:
        visible = list_states(visible_count)
        inputs = machine.compute_hidden_inputs(visible)
        magnitudes = np.abs(inputs)
        log_cosh = magnitudes + np.log1p(np.exp(-2 * magnitudes))  # ln 2cosh, without overflow
        log_weights = visible @ machine.biases[:visible_count] + log_cosh.sum(axis=1)
        states, conditionals = np.hstack([visible, np.tanh(inputs)]), np.ones((len(visible), 1))
    else:
        states = list_states(len(machine.biases))
        exponents = -machine.compute_energies(states).reshape(2**visible_count, -1)
        log_weights = _compute_log_sum_exp(exponents)
        conditionals = np.exp(exponents - log_weights[:, None])
    return Distribution(states, conditionals, log_weights - _compute_log_sum_exp(log_weights))


def _compute_log_sum_exp(exponents: Floats) -> Floats:
    largest = exponents.max(axis=-1)
    result: Floats = largest + np.log(np.exp(exponents - largest[..., None]).sum(axis=-1))
    return result


def compute_kl(frequencies: Floats, log_probabilities: Floats) -> float:
    """Σ q ln(q/p) in nats. Rounding errors cannot make it negative."""
    in_data = frequencies > 0
    log_ratios = np.log(frequencies[in_data]) - log_probabilities[in_data]
    return max(0.0, float(frequencies[in_data] @ log_ratios))
