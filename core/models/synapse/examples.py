"""Synthetic data for the synapse model, and the sampling of patches from pictures."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.synapse.sources import EllipseSource, PointSource
from core.random_stream import RandomStream

PATCH_SIDE = 8
PATCH_COUNT = 4_000
_SCENE_SIDE = 192
_SCENE_SHAPE_COUNT = 500


def sample_patches(pictures: Sequence[np.ndarray], name: str) -> PointSource:
    """Cut patches from gray `pictures` (0 to 255) and subtract each patch's mean brightness."""
    rng, groups = RandomStream(0), []
    for picture in pictures:
        height, width = picture.shape
        if min(height, width) < PATCH_SIDE:
            raise InputError(
                f"A picture is {height}×{width}; patches need at least {PATCH_SIDE}×{PATCH_SIDE}."
            )
        windows = np.lib.stride_tricks.sliding_window_view(picture, (PATCH_SIDE, PATCH_SIDE))
        count = -(-PATCH_COUNT // len(pictures))
        rows, columns = (rng.draw_integers(bound, count) for bound in windows.shape[:2])
        groups.append(windows[rows, columns].reshape(count, -1))
    patches = np.concatenate(groups) / 255
    return PointSource.from_array(patches - patches.mean(axis=1, keepdims=True), name, PATCH_SIDE)


def draw_scene() -> Floats:
    """Draw gray ellipses that occlude each other, whose statistics resemble a photograph's."""
    scene = np.full((_SCENE_SIDE, _SCENE_SIDE), 128.0)
    coordinates = np.arange(_SCENE_SIDE) / _SCENE_SIDE
    for x, y, size, gray in RandomStream(0).draw_uniform((_SCENE_SHAPE_COUNT, 4)).tolist():
        # Wider than tall: in an isotropic scene, pairs of eigenvalues would be equal.
        distances = np.add.outer((1.5 * (coordinates - y)) ** 2, (coordinates - x) ** 2)
        scene[distances < (0.03 + 0.15 * size**2) ** 2] = 255 * gray
    return scene


@cache
def create_example_patches() -> PointSource:
    return sample_patches([draw_scene()], "Example patches")


@cache
def create_example_points() -> PointSource:
    points = EllipseSource(angle=-30, ratio=0.35).draw_inputs(RandomStream(0), range(100))
    return PointSource.from_array((0.7 * points + (1.0, 1.2)).round(2), "Example points")
