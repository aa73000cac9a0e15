"""Positions of the neurons of a Hopfield network, in neuron radii."""

import math
from functools import lru_cache

import numpy as np

from core.arrays import Floats

MAX_LABELED_NEURONS = 8  # up to this count, the spacing fits a label on every synapse


@lru_cache(maxsize=4)
def compute_ring_positions(neuron_count: int) -> Floats:
    """Return positions clockwise from the top left, with the first two at equal y."""
    if neuron_count == 1:
        return np.zeros((1, 2))
    spacing = 7.5 if neuron_count <= 4 else 6.5 if neuron_count <= MAX_LABELED_NEURONS else 2.8
    radius = spacing / (2 * math.sin(math.pi / neuron_count))
    angles = 2 * math.pi * (np.arange(neuron_count) - 0.5) / neuron_count
    return np.column_stack([radius * np.sin(angles), -radius * np.cos(angles)]).round(6)


@lru_cache(maxsize=4)
def compute_grid_positions(neuron_count: int, column_count: int | None = None) -> Floats:
    row, column = np.divmod(
        np.arange(neuron_count), column_count or math.ceil(math.sqrt(neuron_count))
    )
    spacing = 7.0 if neuron_count <= MAX_LABELED_NEURONS + 1 else 3.2
    return np.column_stack([spacing * column, spacing * row])


def find_most_square_shape(neuron_count: int) -> tuple[int, int]:
    """Return the (rows, columns) closest to a square whose product is `neuron_count`."""
    row_count = next(
        row_count
        for row_count in range(math.isqrt(neuron_count), 0, -1)
        if neuron_count % row_count == 0
    )
    return row_count, neuron_count // row_count


def find_free_position(positions: Floats) -> tuple[float, float]:
    """Return the point on a circle around `positions` that is farthest from any of them."""
    center = positions.mean(axis=0)
    radius = max(6.0, 1.3 * float(np.linalg.norm(positions - center, axis=1).max()))
    angles = np.linspace(0, 2 * math.pi, 72, endpoint=False)
    candidates = center + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return select_farthest_point(candidates, positions)


def select_farthest_point(candidates: Floats, positions: Floats) -> tuple[float, float]:
    """Return the first of `candidates` whose nearest of `positions` is farthest away."""
    offsets = candidates[:, None] - positions
    clearances = np.linalg.norm(offsets, axis=2).min(axis=1)
    x, y = candidates[np.round(clearances, 6).argmax()]
    return float(x), float(y)
