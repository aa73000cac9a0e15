"""The energy landscape of two-dimensional memories, and the path of a run on it."""

import math

import numpy as np

from core.analysis.attractors.surface_mesh import SurfaceMesh
from core.arrays import Floats
from core.document.timeline import Timeline
from core.models.attention.document import AttentionDocument

_NODES_PER_SIDE = 45
_PATH_RESOLUTION = 0.02  # as a fraction of the extent


def compute_extent(document: AttentionDocument) -> float:
    """Return the smallest power of two, from 1, that bounds the memories and the cue."""
    memory_magnitude = np.abs(document.stored).max(initial=1)
    cue_magnitude = np.abs(document.cue).max()
    magnitude = max(memory_magnitude, cue_magnitude)
    return 2.0 ** math.ceil(math.log2(magnitude))


def compute_mesh(document: AttentionDocument, extent: float) -> SurfaceMesh:
    """Return the surface over the square from −1 to 1, in units of `extent`."""
    axis = np.linspace(-1, 1, _NODES_PER_SIDE)
    points = np.dstack(np.meshgrid(axis, axis))
    energies = document.compute_energies(points.reshape(-1, 2) * extent).reshape(points.shape[:2])
    # The corners are far higher than the ridges between memories, so height is compressed.
    linear_range = float(np.ptp(energies)) / 60 or None
    return SurfaceMesh(points, energies, 0.55, linear_range)


def append_energies(document: AttentionDocument, points: Floats, extent: float) -> Floats:
    """Return (x, y, energy) rows for `points`, with x and y in units of `extent`."""
    return np.column_stack([points / extent, document.compute_energies(points)])


def list_path_points(timeline: Timeline, extent: float) -> Floats:
    """Return the queries up to the current one, without those too close together to tell apart."""
    clocks = range(timeline.start.clock, timeline.current.clock)
    documents = [*map(timeline.get_checkpoint, clocks), timeline.current]
    points = np.array([each.query for each in documents if isinstance(each, AttentionDocument)])
    arc_lengths = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum()
    _, indices = np.unique(arc_lengths // (_PATH_RESOLUTION * extent), return_index=True)
    return points[np.union1d(indices, [len(points) - 1])]
