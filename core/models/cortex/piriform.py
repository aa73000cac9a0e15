"""Olfactory (piriform) cortex: cells that excite each other through plastic association fibres."""

from typing import Annotated

import numpy as np
from msgspec import Struct

from core.arrays import Bools, Floats
from core.parameters import declare_number

ROW_BLOCK_SIZE = 32  # rows of W updated at a time, so that they stay in the CPU cache


class PiriformParameters(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Model constants. Files and lessons that omit a constant rely on these defaults."""

    drive: Annotated[
        float, declare_number("Bulb input I", 0, 10, "What a firing bulb neuron sends")
    ] = 2.0
    inhibition: Annotated[
        float,
        declare_number("Inhibition", 0, 1, "Taken from every cell, for each unit of total rate"),
    ] = 0.05
    threshold: Annotated[
        float, declare_number("Threshold θ", 0, 2, "The input below which a cell is silent")
    ] = 0.2
    speed: Annotated[
        float,
        declare_number("Speed", 0.01, 1, "The share of the way that a rate moves in one step"),
    ] = 0.2
    gamma: Annotated[
        float,
        declare_number("Learning rate γ", 0, 1, "How fast cells that fire together are joined"),
    ] = 0.05
    cap: Annotated[float, declare_number("Weight cap", 0, 2, "What a weight grows towards")] = 0.3

    def compute_net_input(self, rates: Floats, bulb: Bools, feedback: Floats) -> Floats:
        """v = I + feedback − inhibition·Σr − θ. Each row of a 2-D array is a separate trial."""
        total = rates.sum(axis=-1, keepdims=True)
        v: Floats = self.drive * bulb + feedback - self.inhibition * total - self.threshold
        return v

    def compute_next_rates(self, rates: Floats, v: Floats) -> Floats:
        """r += speed·(−r + tanh(max(0, v)))."""
        return rates + self.speed * (compute_steady_rate(v) - rates)

    def compute_weight_changes(self, weights: Floats, post: Floats, pre: Floats) -> Floats:
        """Δw = γ rᵢ rⱼ (cap − w)."""
        changes = self.cap - weights
        changes *= self.gamma * post
        changes *= pre
        return changes

    def compute_next_weights(self, weights: Floats, rates: Floats) -> Floats:
        """W += γ r rᵀ ∘ (cap − W), with the diagonal left at 0."""
        updated, active = weights.copy(), np.flatnonzero(rates)
        # Only synapses between active cells change, and these lie within `columns`.
        columns = slice(active.min(initial=len(rates)), active.max(initial=0) + 1)
        for start in range(columns.start, columns.stop, ROW_BLOCK_SIZE):
            posts = rates[start : start + ROW_BLOCK_SIZE, None]
            if posts.any():
                block = updated[start : start + ROW_BLOCK_SIZE, columns]
                block += self.compute_weight_changes(block, posts, rates[columns])
        np.fill_diagonal(updated, 0)
        return updated


def compute_steady_rate(v: Floats) -> Floats:
    """Return the steady-state rate for a constant input `v`."""
    return np.tanh(np.maximum(0, v))
