"""An energy surface as a triangle mesh with side walls, and the camera that projects it."""

import copy
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints

BASE_HEIGHT = -0.04  # the height of the mesh's base; the lowest energy has height 0


class SurfaceCamera(NamedTuple):
    """Parallel projection. A tilt of 0 looks straight down, which gives the contour map."""

    azimuth: float = 0.0  # radians
    tilt: float = 0.0
    scale: float = 1.0  # pixels per unit
    center: tuple[float, float] = (0.0, 0.0)

    def rotate_points(self, points: Floats) -> Floats:
        cos, sin = np.cos(self.azimuth), np.sin(self.azimuth)
        return np.asarray(points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]))

    def project_points(self, points: Floats) -> Floats:
        """(..., 3) to pixels, with y running down."""
        cos, sin, cos_tilt = math.cos(self.azimuth), math.sin(self.azimuth), math.cos(self.tilt)
        view = np.array(
            [[cos, -sin * cos_tilt], [-sin, -cos * cos_tilt], [0, -math.sin(self.tilt)]]
        )
        return np.asarray(points @ (view * self.scale) + self.center)

    def compute_bounds(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the top-left and bottom-right corners of the projected `points`."""
        projected = np.ascontiguousarray(self.project_points(points).T)
        return projected.min(1), projected.max(1)

    def fit_bounds(
        self, bounds: tuple[Floats, Floats], box: tuple[float, float, float, float]
    ) -> SurfaceCamera:
        """Pan and zoom so that `bounds`, projected at scale 1, fill (left, top, width, height)."""
        low, high = bounds
        size = np.array(box[2:])
        scale = float((size / (high - low).clip(1e-9)).min())
        x, y = box[:2] + size / 2 - scale * (low + high) / 2
        return self._replace(scale=scale, center=(x, y))


class SurfaceMesh:
    """A triangle mesh over (rows, columns) nodes, each with an energy, with side walls.

    Height is linear in energy. With `linear_range`, it is linear only that far above the minimum
    and logarithmic beyond, so that shallow minima stay visible between high maxima.
    """

    def __init__(
        self,
        points: Floats,
        energies: Floats,
        height_scale: float = 0.5,
        linear_range: float | None = None,
    ) -> None:
        self.min_energy, self.max_energy = float(energies.min()), float(energies.max())
        self.height_scale, self.linear_range = height_scale, linear_range
        if self.max_energy - self.min_energy <= 1e-12 * abs(self.min_energy):
            self.min_energy, self.max_energy = self.min_energy - 1, self.max_energy + 1
        self._compressed_span = float(self._compress_energy(self.max_energy))
        self.energies = energies.ravel()
        self.nodes = self.map_energy_to_height(np.dstack([points, energies]).reshape(-1, 3))
        self._grid = np.arange(energies.size).reshape(energies.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows and of columns of nodes."""
        return self._grid.shape

    @cached_property
    def preview_mesh(self) -> SurfaceMesh:
        """A copy with every second row and column of nodes, and the same height scale."""
        mesh = copy.copy(self)
        for name, attribute in vars(SurfaceMesh).items():
            if isinstance(attribute, cached_property):
                vars(mesh).pop(name, None)
        rows, columns = ([*range(0, length - 1, 2), length - 1] for length in self._grid.shape)
        kept = self._grid[rows][:, columns]
        mesh.energies, mesh.nodes = self.energies[kept.ravel()], self.nodes.take(kept.ravel(), 0)
        mesh._grid = np.arange(kept.size).reshape(kept.shape)
        return mesh

    @cached_property
    def faces(self) -> Ints:
        """(faces, 3): the triangles of the surface, without the walls."""
        return _triangulate_grid(self.nodes, self._grid)

    @cached_property
    def vertices(self) -> Floats:
        """The nodes, then four separate vertices per wall segment, which give it a sharp edge."""
        top_vertices = self.nodes[_find_boundary_edges(self.nodes, self._grid)]
        base_vertices = top_vertices * [1, 1, 0] + [0, 0, BASE_HEIGHT]
        return np.vstack([self.nodes, np.hstack([top_vertices, base_vertices]).reshape(-1, 3)])

    @cached_property
    def triangles(self) -> Ints:
        """`faces`, then the walls' triangles, as indices into `vertices`."""
        quads = np.arange(len(self.nodes), len(self.vertices), 4)[:, None, None]
        walls = (quads + np.array([[0, 2, 3], [0, 3, 1]])).reshape(-1, 3)
        return np.asfortranarray(np.vstack([self.faces, walls]))  # its transpose is contiguous

    def map_energy_to_height(self, points: Floats) -> Floats:
        """Convert (x, y, energy) points to (x, y, height)."""
        heights = self.height_scale * self._compress_energy(points[..., 2:]) / self._compressed_span
        return np.concatenate([points[..., :2], heights], -1)

    def _compress_energy(self, energy: Floats | float) -> Floats:
        relative_energy = np.asarray(energy - self.min_energy)
        return (
            np.arcsinh(relative_energy / self.linear_range)
            if self.linear_range
            else relative_energy
        )

    def map_level_to_energy(self, level: float) -> float:
        """Return the energy at the fraction `level` of the range of heights."""
        compressed = level * self._compressed_span
        return self.min_energy + (
            self.linear_range * math.sinh(compressed) if self.linear_range else compressed
        )

    @cached_property
    def normals(self) -> Floats:
        corners = self.triangles.T
        x, y, z = (values.take(corners) for values in self.vertices.T)
        # Each component of a face's normal is the area of its projection along that axis.
        areas = (compute_signed_areas(*plane) for plane in ((y, z), (z, x), (x, y)))
        sums = [np.bincount(corners.ravel(), np.tile(k, 3), len(self.vertices)) for k in areas]
        normals: Floats = np.array(sums)
        lengths: Floats = np.sqrt((normals * normals).sum(0))
        return (normals / lengths.clip(1e-30)).T

    def interpolate_surface(self, point: Floats) -> Floats | None:
        """Return the surface point at the x and y of `point`, or None if outside the mesh."""
        height = self.interpolate_values(point[None], self.nodes[:, 2]).item()
        x, y = point[0], point[1]
        return None if math.isnan(height) else np.array([x, y, height])

    def interpolate_values(self, points: Floats, node_values: Floats) -> Floats:
        """Interpolate `node_values` at the x and y of each of `points`; NaN outside the mesh."""
        (low, high), xy = self._bounding_boxes, points[:, :2, None]
        nearby = np.flatnonzero(((low <= xy.max(0)) & (xy.min(0) <= high)).all(0))
        rows, columns = ((low[:, nearby] <= xy) & (xy <= high[:, nearby])).all(1).nonzero()
        faces = self.faces[nearby[columns]]
        corners = self.nodes[faces]
        x, y = (corners[..., :2] - points[rows, None, :2]).T
        weights = (
            x[[1, 2, 0]] * y[[2, 0, 1]] - y[[1, 2, 0]] * x[[2, 0, 1]]
        ) / compute_signed_areas(x, y)
        # A point lies in the face whose smallest barycentric weight is largest.
        min_weights, best_weights = weights.min(0), np.full(len(points), -0.25)
        np.maximum.at(best_weights, rows, min_weights)
        best_mask, values = min_weights == best_weights[rows], np.full(len(points), np.nan)
        values[rows[best_mask]] = np.vecdot(weights.T, node_values[faces])[best_mask]
        return values

    @cached_property
    def _bounding_boxes(self) -> tuple[Floats, Floats]:
        """The minimum and maximum corners, each (2, faces), of a padded box around each face."""
        corners = self.nodes[:, :2].T.take(self.faces.T, 1)
        low, high = corners.min(1), corners.max(1)
        return low - (high - low) / 2, high + (high - low) / 2


def _triangulate_grid(nodes: Floats, grid: Ints) -> Ints:
    """Return two anticlockwise triangles per mesh cell, omitting degenerate ones."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    areas = compute_signed_areas(nodes[:, 0].take(faces.T), nodes[:, 1].take(faces.T))
    return np.vstack([faces[areas > 1e-12], faces[areas < -1e-12, ::-1]])


def compute_signed_areas(x: Floats, y: Floats) -> Floats:
    """Return twice each triangle's signed area, from its corners' (3, triangles) coordinates."""
    return np.asarray((x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]))


def _find_boundary_edges(nodes: Floats, grid: Ints) -> Ints:
    """(edges, 2): the mesh's border, anticlockwise."""
    loop = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    edges = np.column_stack([loop, np.roll(loop, -1)])
    x, y = nodes[edges, 0], nodes[edges, 1]
    area = x[:, 0] @ y[:, 1] - y[:, 0] @ x[:, 1]
    return edges if area > 0 else edges[:, ::-1]
