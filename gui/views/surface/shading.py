"""Shading of a rasterised surface: a colour ramp or per-node colours, lighting and contours."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QImage

from core.analysis.attractors.map_sampler import sample_map
from core.analysis.attractors.rasterizer import SurfacePixels, SurfaceRasterizer
from core.analysis.attractors.surface_mesh import SurfaceCamera, SurfaceMesh
from core.arrays import Ints
from core.jobs import Job
from gui.widgets.theme import Theme, get_theme

CONTOUR_COUNT = 12  # at equal height intervals
_HEIGHT_LEVELS, _LIGHT_LEVELS, _PIXELS_PER_SLICE = 128, 96, 60_000
_COLOR_RAMPS = {
    "light": ("#2b2a73", "#3f55c4", "#4b9bdc", "#93d5d2", "#e3efd4", "#fdf6e3"),
    "dark": ("#232070", "#3448b8", "#3b88cc", "#62b9bf", "#a9d2b8", "#e3dfc2"),
}


class NodeColors(NamedTuple):
    """Per-node colours of the mesh, which replace the colour ramp."""

    colors: Sequence[QColor]
    color_indices: Ints | None = None  # index into `colors` per node; None for a single colour


def get_color_ramp(theme: Theme) -> Sequence[str]:
    """Return the gradient stops, from low to high energy."""
    return _COLOR_RAMPS[theme.name]


def _to_rgb_array(colors: Sequence[str]) -> np.ndarray:
    channels = [(color.red(), color.green(), color.blue()) for color in map(QColor, colors)]
    return np.array(channels, float).reshape(-1, 3)


def _apply_lighting(colors: np.ndarray) -> np.ndarray:
    """Return each of `colors` at each light level, as opaque 32-bit pixels."""
    light = np.linspace(0, 1, _LIGHT_LEVELS)[:, None]
    # Shadows are tinted blue, since neutral grey looks muddy.
    ambient = np.array([0.30, 0.32, 0.46])
    red, green, blue = np.moveaxis(colors[:, None] * (ambient + (1.12 - ambient) * light), 2, 0)
    channels = np.stack([blue, green, red, np.full_like(red, 255)], -1)
    return channels.clip(0, 255).astype(np.uint8).view(np.uint32).ravel()


@lru_cache(maxsize=8)
def _create_color_table(theme: Theme, node_colors: tuple[str, ...]) -> np.ndarray:
    stops = _to_rgb_array(get_color_ramp(theme))
    positions = np.linspace(0, len(get_color_ramp(theme)) - 1, _HEIGHT_LEVELS)
    height_colors = np.column_stack(
        [np.interp(positions, range(len(stops)), channel) for channel in stops.T]
    )
    wall_color = _to_rgb_array(["#f1f3fd" if theme.name == "light" else "#555b7c"])
    pale_colors = 0.72 * _to_rgb_array(node_colors) + 0.28 * 255
    return _apply_lighting(np.vstack([height_colors, wall_color, pale_colors]))


def _compute_image_size(area: QRect, scale: float) -> tuple[int, int]:
    return max(1, round(area.width() * scale)), max(1, round(area.height() * scale))


def render_surface(
    surface: SurfaceMesh,
    camera: SurfaceCamera,
    area: QRect,
    scale: float,
    node_colors: NodeColors | None,
) -> Job[QImage]:
    """Render the part of the `camera` view in `area`, at `scale` image pixels per screen pixel."""
    width, height = _compute_image_size(area, scale)
    center = (camera.center[0] - area.left()) * scale, (camera.center[1] - area.top()) * scale
    rasterizer = SurfaceRasterizer(
        surface, camera._replace(scale=camera.scale * scale, center=center), width
    )
    color_table = _get_color_table(node_colors)
    color_indices = node_colors.color_indices if node_colors else None
    pixel_buffer = np.zeros(width * height, np.uint32)
    rows_per_slice = max(1, _PIXELS_PER_SLICE // width)
    for top in range(0, height, rows_per_slice):
        yield top / height
        pixels = rasterizer.rasterize_rows(top, min(top + rows_per_slice, height))
        pixel_colors = None
        if color_indices is not None:
            nodes = rasterizer.find_nearest_nodes(pixels, top)
            pixel_colors = color_indices.take(nodes, mode="clip")
        table_indices = _shade_pixels(pixels, scale, node_colors is None, pixel_colors)
        pixel_buffer[top * width + pixels.flat_indices] = color_table.take(table_indices)
    return _create_image(pixel_buffer, width, height)


def render_map_preview(
    surface: SurfaceMesh, area: QRect, scale: float, node_colors: NodeColors | None
) -> QImage:
    """Like `render_surface` from above, if the surface fills `area` in at most one colour."""
    width, height = _compute_image_size(area, scale)
    table_indices = _shade_pixels(sample_map(surface, width, height), scale, node_colors is None)
    return _create_image(_get_color_table(node_colors).take(table_indices), width, height)


def _get_color_table(node_colors: NodeColors | None) -> np.ndarray:
    """Return the lit colours of the ramp, of the side walls, and then of `node_colors`."""
    names = tuple(color.name() for color in node_colors.colors) if node_colors else ()
    return _create_color_table(get_theme(), names)


def _shade_pixels(
    pixels: SurfacePixels, scale: float, uses_ramp: bool, pixel_colors: Ints | None = None
) -> Ints:
    """Return each pixel's index in the colour table. `pixel_colors` index the node colours."""
    light, contrast = pixels.brightness, 0.28
    if uses_ramp:
        levels = pixels.level * (_HEIGHT_LEVELS - 1)
        color_index = levels.clip(0, _HEIGHT_LEVELS - 1).astype(np.intp)
    elif pixel_colors is None:  # uniform background: unlit, darker with depth
        color_index = np.full(len(light), _HEIGHT_LEVELS + 1)
        light, contrast = 0.66 + 0.22 * pixels.level, 0.55
    else:
        color_index = _HEIGHT_LEVELS + 1 + pixel_colors
    coverage = pixels.compute_contour_coverage(CONTOUR_COUNT, 0.5 + 0.4 * scale)
    light_levels = light * (1 - contrast * coverage) * (_LIGHT_LEVELS - 1)
    color_index[pixels.wall_mask] = _HEIGHT_LEVELS
    light_index: Ints = light_levels.clip(0, _LIGHT_LEVELS - 1).astype(np.intp)
    return color_index * _LIGHT_LEVELS + light_index


def _create_image(pixel_buffer: np.ndarray, width: int, height: int) -> QImage:
    image_format = QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixel_buffer.data, width, height, 4 * width, image_format).copy()
