"""Finds the point or line segment that the mouse or an arrow key selects."""

import numpy as np
from PySide6.QtCore import QPointF

from core.arrays import Floats


def measure_segment_distances(point: QPointF, starts: Floats, ends: Floats) -> Floats:
    """Return the distance from `point` to each segment. `starts` and `ends` are (..., 2)."""
    directions, offsets = ends - starts, np.array(point.toTuple()) - starts
    squared_lengths: Floats = np.maximum(np.vecdot(directions, directions), 1e-9)
    fractions: Floats = np.clip(np.vecdot(offsets, directions) / squared_lengths, 0, 1)
    distances: Floats = np.linalg.norm(offsets - fractions[..., None] * directions, axis=-1)
    return distances


def find_neighbor_point(points: Floats, index: int, dx: int, dy: int) -> int:
    """Return the nearest of `points` in the direction (`dx`, `dy`) from `index`, else `index`."""
    offsets = points - points[index]
    forward_distances, lateral_distances = offsets @ (dx, dy), np.abs(offsets @ (dy, dx))
    costs = np.where(forward_distances > 1e-3, forward_distances + 2 * lateral_distances, np.inf)
    return int(costs.argmin()) if np.isfinite(costs.min()) else index
