"""The phase portrait of a graded pair, in the plane of its two outputs."""

from typing import NamedTuple

import numpy as np

from core.analysis.attractors.surface_mesh import SurfaceMesh
from core.arrays import Floats
from core.models.graded.graded_pair import MAX_OUTPUT, Equilibrium, GradedPair, PairVector

# The energy rises steeply at the edges, so the mesh is finest there.
_NODE_AXIS = MAX_OUTPUT * np.sin(np.linspace(-1.3, 1.3, 33)) / np.sin(1.3)
_NODE_POINTS = np.dstack(np.meshgrid(_NODE_AXIS, _NODE_AXIS))
_ARROW_AXIS = np.linspace(-0.86, 0.86, 13)
_ARROW_POINTS = np.dstack(np.meshgrid(_ARROW_AXIS, _ARROW_AXIS)).reshape(-1, 2)


class PhasePortrait(NamedTuple):
    mesh: SurfaceMesh
    equilibria: list[Equilibrium]  # by ascending V₁: attractors alternating with saddles
    boundaries: list[Floats]  # one line through each saddle
    basins: list[Floats]  # one outline for each attractor, which may reach beyond ±1
    arrows: Floats  # (count, 2, 2): a position, and dV/dt there


def compute_phase_portrait(pair: GradedPair) -> PhasePortrait:
    equilibria = pair.find_equilibria()
    points = _NODE_POINTS.copy()
    for equilibrium in equilibria:  # move a node onto each, so that the surface is exact there
        column, row = (np.abs(_NODE_AXIS - output).argmin() for output in equilibrium.outputs)
        points[row, column] = equilibrium.outputs
    arrows = np.stack([_ARROW_POINTS, pair.compute_output_derivatives(_ARROW_POINTS)], 1)
    boundaries = [
        pair.compute_separatrix(equilibrium.outputs)
        for equilibrium in equilibria
        if not equilibrium.is_stable
    ]
    energies = pair.compute_energy(points)
    equilibrium_energies = pair.compute_energy(np.array([r.outputs for r in equilibria]))
    linear_range = max(np.ptp(equilibrium_energies) / 2, np.ptp(energies) / 150)
    return PhasePortrait(
        SurfaceMesh(points, energies, 0.55, linear_range),
        equilibria,
        boundaries,
        _compute_basin_outlines(boundaries),
        arrows,
    )


def _compute_basin_outlines(boundaries: list[Floats]) -> list[Floats]:
    """Each boundary is monotonic from edge to edge, so it has a left and a right side."""
    lines = [_extend_boundary(line) for line in boundaries]
    left, right = (np.array([[x, -2.0], [x, 2.0]]) for x in (-2, 2))
    return [np.vstack([a, b[::-1]]) for a, b in zip([left, *lines], [*lines, right], strict=True)]


def _extend_boundary(line: Floats) -> Floats:
    line = line if line[0, 1] < line[-1, 1] else line[::-1]
    (x0, y0), (x1, y1) = line[0], line[-1]
    below: list[PairVector] = [(2 * x0, -2), (2 * x0, 2 * y0)]
    above: list[PairVector] = [(2 * x1, 2 * y1), (2 * x1, 2)]
    return np.vstack([below, line, above])


def decimate_path(path: Floats) -> Floats:
    """Return `path` with about one point per 0.03 of arc length, keeping both endpoints."""
    arc_lengths = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    return path[np.union1d(np.unique(arc_lengths // 0.03, return_index=True)[1], [len(path) - 1])]
