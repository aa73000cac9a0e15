"""A quick preview of a surface from above, for a mesh whose nodes form rows and columns."""

from functools import lru_cache

import numpy as np

from core.analysis.attractors.rasterizer import SurfacePixels, compute_brightness
from core.analysis.attractors.surface_mesh import SurfaceMesh
from core.arrays import Floats


def sample_map(mesh: SurfaceMesh, width: int, height: int) -> SurfacePixels:
    """Return an image of the whole mesh, bilinearly interpolated, with y running up.

    The first row and column of nodes give the coordinates, which must ascend.
    """
    nodes = mesh.nodes.reshape(*mesh.shape, 3)
    x, y = nodes[0, :, 0], nodes[:, 0, 1]
    row_weights = _compute_weights(tuple(y.tolist()), height)[::-1]
    column_weights = _compute_weights(tuple(x.tolist()), width)
    heights = row_weights @ nodes[..., 2].astype(np.float32) @ column_weights.T
    rise_down, rise_right = (_compute_differences(heights, axis) for axis in (0, 1))
    slope_x = rise_right * np.float32(width / (x[-1] - x[0]))
    slope_y = rise_down * np.float32(-height / (y[-1] - y[0]))
    normals = np.array([-slope_x, -slope_y, np.ones_like(slope_x)])
    normals /= np.sqrt(1 + slope_x * slope_x + slope_y * slope_y)
    return SurfacePixels(
        flat_indices=np.arange(heights.size),
        triangle_indices=np.zeros(0, int),
        level=heights.ravel() / mesh.height_scale,
        gradient_magnitude=np.sqrt(rise_down**2 + rise_right**2) / mesh.height_scale,
        brightness=compute_brightness(normals.T),
        wall_mask=np.zeros(heights.size, bool),
    )


@lru_cache(maxsize=2)
def _compute_weights(coordinates: tuple[float, ...], pixel_count: int) -> Floats:
    """(pixels, nodes): the weights that interpolate linearly at each pixel's centre."""
    fractions = (np.arange(pixel_count) + 0.5) / pixel_count
    centers = coordinates[0] + fractions * (coordinates[-1] - coordinates[0])
    indices = np.arange(len(coordinates))
    distances: Floats = np.abs(np.interp(centers, coordinates, indices)[:, None] - indices)
    weights: Floats = np.maximum(1 - distances, 0).astype(np.float32)
    return weights


def _compute_differences(heights: Floats, axis: int) -> Floats:
    """Return the change per pixel along `axis`, flattened."""
    differences: Floats = np.gradient(heights, axis=axis) if min(heights.shape) > 1 else 0 * heights
    return differences.ravel()
