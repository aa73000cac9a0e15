"""Layout of two adjacent layers, each on a titled background. Lengths are in neuron radii."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.document.circuit import CanvasRegion

MAX_COLUMN_NEURONS = 16
LAYER_SEPARATION = 13.0
MAX_HALO_NEURONS = 100  # above this, halos are too small, so all activity is drawn as fill
MARGINS = (1.3, 1.6)  # names are drawn just outside the left and right edges


class TwoLayerLayout(NamedTuple):
    left: Floats
    right: Floats
    positions: Floats  # `left` and `right`, concatenated
    background_regions: tuple[CanvasRegion, CanvasRegion]

    def create_titled_regions(self, left_title: str, right_title: str) -> list[CanvasRegion]:
        left, right = self.background_regions
        return [left._replace(title=left_title), right._replace(title=right_title)]


@lru_cache(maxsize=4)
def compute_two_layer_layout(
    left_count: int,
    right_count: int,
    separation: float = LAYER_SEPARATION,
    picture_widths: tuple[int, int] = (0, 0),
) -> TwoLayerLayout:
    """`separation` applies to single columns; for grids it is derived from their height."""
    left_positions = _compute_layer_positions(left_count, picture_widths[0])
    right_positions = _compute_layer_positions(right_count, picture_widths[1])
    height = max(np.ptp(left_positions[:, 1]), np.ptp(right_positions[:, 1]))
    separation = (
        separation if max(left_count, right_count) <= MAX_COLUMN_NEURONS else 0.35 * height + 7
    )
    left_positions[:, 0] -= left_positions[:, 0].max() + separation / 2
    right_positions[:, 0] += separation / 2
    return TwoLayerLayout(
        left_positions,
        right_positions,
        np.concatenate([left_positions, right_positions]),
        (_compute_bounding_region(left_positions), _compute_bounding_region(right_positions)),
    )


def _compute_layer_positions(neuron_count: int, picture_width: int) -> Floats:
    """Return one column or, for many neurons, a row-major grid; centred on y = 0."""
    column_count = picture_width or (
        1 if neuron_count <= MAX_COLUMN_NEURONS else math.ceil(math.sqrt(neuron_count / 2.5))
    )
    spacing = min(max(22 / neuron_count, 2.6), 5.5)
    row, column = np.divmod(np.arange(neuron_count), column_count)
    return np.column_stack([spacing * column, spacing * (row - row[-1] / 2)])


def _compute_bounding_region(positions: Floats) -> CanvasRegion:
    left, top = positions.min(axis=0) - MARGINS
    width, height = np.ptp(positions, axis=0) + 2 * np.array(MARGINS)
    return CanvasRegion("", left, top, width, height)
