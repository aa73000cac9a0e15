"""A software scanline rasteriser for surface meshes, without OpenGL.

Triangles are split into spans of pixels and drawn back to front (painter's algorithm). Every
attribute of a pixel is then a linear function of its position within its triangle.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.analysis.attractors.surface_mesh import SurfaceCamera, SurfaceMesh, compute_signed_areas
from core.arrays import Floats, Ints

_LIGHT_DIRECTION = np.array(
    [-0.5, -0.35, 0.79]
)  # in camera coordinates: from the left and the front


class SurfacePixels(NamedTuple):
    """The pixels of some rows that the surface covers."""

    flat_indices: Ints  # row-major, from the first of those rows
    triangle_indices: Ints
    level: Floats  # from 0 at the lowest energy to 1 at the highest
    gradient_magnitude: Floats  # the change in `level` per pixel
    brightness: Floats  # from 0 to 1
    wall_mask: np.ndarray  # true where the pixel shows a side wall rather than the surface

    def compute_contour_coverage(self, contour_count: int, width: float) -> Floats:
        """From 1 on a contour line to 0 at `width` pixels from it."""
        # Offset by half, since flat regions lie at the extremes.
        height = self.level * contour_count + 0.5
        distances = np.abs(height - np.rint(height)) / (
            self.gradient_magnitude * (contour_count * width) + 1e-9
        )
        return np.asarray((1 - distances).clip(0) * ~self.wall_mask)


def compute_brightness(normals: Floats) -> Floats:
    """From 0 to 1, for unit `normals` (count, 3) in camera coordinates."""
    cosines: Floats = normals @ _LIGHT_DIRECTION.astype(normals.dtype)
    return np.maximum(cosines + 0.35, 0) / 1.35


class SurfaceRasterizer:
    """Rasterises `mesh` through `camera` onto an image `width` pixels wide."""

    def __init__(self, mesh: SurfaceMesh, camera: SurfaceCamera, width: int) -> None:
        self.mesh, self.width = mesh, width
        self.screen_vertices = camera.project_points(mesh.vertices)
        # Per-triangle arrays are (3, triangles): NumPy is slow along a short last axis.
        vertex_x, vertex_y = np.ascontiguousarray(self.screen_vertices.T)
        vertices = mesh.triangles.T
        areas = compute_signed_areas(vertex_x.take(vertices), vertex_y.take(vertices))
        front_facing = np.flatnonzero(areas < -1e-9)
        # On a height field, ground distance gives the depth order. Walls are drawn last.
        ground_depths = camera.rotate_points(mesh.vertices)[:, 1].take(vertices).sum(0)
        ground_depths /= np.abs(ground_depths).max(initial=1e-30)
        sort_keys = (front_facing >= len(mesh.faces)) - ground_depths[front_facing] / 2
        # NumPy has a radix sort for 16-bit keys, which is several times faster.
        self._draw_order = front_facing[(20_000 * sort_keys).astype(np.int16).argsort(stable=True)]
        vertices = _sort_corners(vertices.take(self._draw_order, 1), vertex_y)
        self._x, self._y = vertex_x.take(vertices), vertex_y.take(vertices)
        brightness = compute_brightness(camera.rotate_points(mesh.normals))
        self._level_planes, self._brightness_planes = (
            _fit_planes(self._x, self._y, values.take(vertices))
            for values in (mesh.vertices[:, 2] / mesh.height_scale, brightness)
        )
        self._gradient_magnitudes = np.sqrt(self._level_planes[0] ** 2 + self._level_planes[1] ** 2)

    def rasterize_rows(self, top: int, bottom: int) -> SurfacePixels:
        triangle_buffer = self._compute_triangle_buffer(top, bottom)
        flat_indices = np.flatnonzero(triangle_buffer >= 0)
        visible, row = triangle_buffer[flat_indices].astype(np.intp), flat_indices // self.width
        x = (flat_indices - row * self.width).astype(np.float32) + np.float32(0.5)
        y = row.astype(np.float32) + np.float32(top + 0.5)
        level, brightness = (
            dx.take(visible) * x + dy.take(visible) * y + base.take(visible)
            for dx, dy, base in (self._level_planes, self._brightness_planes)
        )
        triangle = self._draw_order.take(visible)
        wall_mask = triangle >= len(self.mesh.faces)
        return SurfacePixels(
            flat_indices,
            triangle,
            level,
            self._gradient_magnitudes.take(visible),
            brightness,
            wall_mask,
        )

    def find_node_at(self, x: float, y: float) -> int | None:
        """The visible node nearest to a pixel of the surface."""
        visible = (
            self._compute_triangle_buffer(int(y), int(y) + 1)[int(x)] if 0 <= x < self.width else -1
        )
        if visible < 0 or self._draw_order[visible] >= len(self.mesh.faces):
            return None
        face_index = self._draw_order[visible]
        nodes = self.mesh.faces[face_index]
        offsets = self.screen_vertices[nodes] - [x, y]
        nearest_index = np.linalg.norm(offsets, axis=1).argmin()
        return int(nodes[nearest_index])

    def find_nearest_nodes(self, pixels: SurfacePixels, top: int) -> Ints:
        """For each pixel, the nearest corner of its triangle."""
        corners = self.mesh.triangles[pixels.triangle_indices]
        row, column = np.divmod(pixels.flat_indices, self.width)
        x, y = self.screen_vertices.T.astype(np.float32)
        distances = (x[corners] - (column[:, None] + 0.5)) ** 2
        distances += (y[corners] - (row[:, None] + top + 0.5)) ** 2
        return np.take_along_axis(corners, distances.argmin(1)[:, None], 1)[:, 0]

    def _compute_triangle_buffer(self, top: int, bottom: int) -> np.ndarray:
        """For each pixel, the nearest triangle over its centre, or −1."""
        heights, long_edge, upper_edge, lower_edge = self._edges
        first, last = np.ceil(heights[::2] - 0.5).clip(top, bottom).astype(int)
        triangle, row = _expand_ranges(first, last)
        y = row + 0.5
        long_x, upper_x, lower_x = (
            b.take(triangle) + a.take(triangle) * y for a, b in (long_edge, upper_edge, lower_edge)
        )
        short_x = np.where(y < heights[1].take(triangle), upper_x, lower_x)
        start = (row - top) * self.width
        ends = np.minimum(long_x, short_x) - 0.500001, np.maximum(long_x, short_x) - 0.499999
        span, flat_indices = _expand_ranges(
            *(start + np.ceil(x).clip(0, self.width).astype(int) for x in ends)
        )
        triangle_buffer = np.full((bottom - top) * self.width, -1, np.int32)
        triangle_buffer[flat_indices] = triangle.astype(np.int32).take(span)
        return triangle_buffer

    @cached_property
    def _edges(self) -> tuple[Floats, ...]:
        """The corners' y, from the top down; then x = a y + b for the long edge and the others."""
        x, y = self._x, self._y
        slopes = [
            ((x[j] - x[i]) / (y[j] - y[i]).clip(1e-9), i) for i, j in ((0, 2), (0, 1), (1, 2))
        ]
        return y, *(np.array([a, x[i] - a * y[i]]) for a, i in slopes)


def _expand_ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Concatenate each range(start, end). Return each value's range index, and the values."""
    lengths = (ends - starts).clip(0)
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    offsets = starts - np.cumsum(lengths) + lengths
    return range_indices, np.arange(len(range_indices)) + offsets.take(range_indices)


def _sort_corners(vertices: Ints, keys: Floats) -> Ints:
    """Sort each column of `vertices`, which is (3, triangles), by the vertices' `keys`."""
    order = keys.argsort()
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    ranks = ranks.take(vertices)
    first, last = ranks.min(0), ranks.max(0)
    return order.take([first, ranks.sum(0) - first - last, last])


def _fit_planes(x: Floats, y: Floats, values: Floats) -> np.ndarray:
    """(3, triangles): a, b and c such that a x + b y + c takes `values` at the corners."""
    areas = compute_signed_areas(x, y)
    dx, dy = compute_signed_areas(values, y) / areas, compute_signed_areas(x, values) / areas
    return np.array([dx, dy, values[0] - dx * x[0] - dy * y[0]], np.float32)
