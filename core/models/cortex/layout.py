"""Geometry of the textbook schematic of the cortex, in neuron radii.

The bulb's input runs down each cell's dendrite. Each axon leaves as output, and sends a branch
round the right-hand side and back across all the dendrites. A synapse is where the two cross.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.document.circuit import CanvasRegion

Points = list[tuple[float, float]]

MAX_SCHEMATIC_CELLS = 20  # above this, the bulb and the cortex are drawn as two grids of discs
CELL_SPACING = 2.7
FIBER_SPACING = 1.15
LOOP_SPACING = 0.3
CLEARANCE = 2.6  # between the fibres and the neurons
BRANCH_Y = 3.2  # where the innermost fibre leaves its axon, below the neuron names


class CortexSchematic:
    def __init__(self, cell_count: int) -> None:
        self.cell_count = cell_count
        self.right = CELL_SPACING * (cell_count - 1)
        self.bulb_y = -2 * CLEARANCE - FIBER_SPACING * (cell_count - 1) - 1.6
        self.bottom = BRANCH_Y + LOOP_SPACING * cell_count + 2.2

    @property
    def positions(self) -> Floats:
        x = CELL_SPACING * np.arange(self.cell_count)
        return np.column_stack([np.tile(x, 2), np.repeat([0.0, self.bulb_y], self.cell_count)])

    @property
    def regions(self) -> list[CanvasRegion]:
        width = self.right + 3.2
        bulb = CanvasRegion("Input from the olfactory bulb", -1.6, self.bulb_y - 2.7, width, 4.1)
        return [bulb, CanvasRegion("", -1.6, -1.5, width, 4.2), *self._captions]

    @property
    def _captions(self) -> list[CanvasRegion]:
        """Zero-size regions, of which only the title is drawn, above the position."""
        line_height = 1.2 + 0.13 * self.cell_count  # a larger cortex is drawn at a smaller scale
        fibers_x = self.right + 1.2 + LOOP_SPACING * self.cell_count + 0.8 * line_height
        bottom_y = BRANCH_Y + LOOP_SPACING * self.cell_count
        return [
            CanvasRegion("Association\nfibres", fibers_x, bottom_y + 1.45 * line_height, 0, 0),
            CanvasRegion("Cortical output", self.right / 2, self.bottom + line_height, 0, 0),
        ]

    def get_contact_points(self, posts: Ints, pres: Ints) -> Floats:
        return np.column_stack(
            [CELL_SPACING * posts, -CLEARANCE - FIBER_SPACING * (self.cell_count - 1 - pres)]
        )

    def get_dendrite_path(self, cell: int) -> Points:
        return [(CELL_SPACING * cell, self.bulb_y + 1), (CELL_SPACING * cell, -1.0)]

    def get_axon_path(self, cell: int) -> Points:
        return [(CELL_SPACING * cell, 1.0), (CELL_SPACING * cell, self.bottom)]

    def get_fiber_path(self, cell: int) -> Points:
        """Loops are nested, the last cell's innermost, so that no two of them cross."""
        loop_index = self.cell_count - 1 - cell
        bottom_y = BRANCH_Y + LOOP_SPACING * loop_index
        top_y = -CLEARANCE - FIBER_SPACING * loop_index
        right_x = self.right + CLEARANCE + LOOP_SPACING * loop_index
        return [
            (CELL_SPACING * cell, bottom_y),
            (right_x, bottom_y),
            (right_x, top_y),
            (-1.4, top_y),
        ]

    def get_cut_fiber_paths(self, cell: int) -> tuple[Points, Points]:
        """Return the proximal and distal segments of the cut fibre of `cell`."""
        start, (right_x, bottom_y), corner, end = self.get_fiber_path(cell)
        return [start, (right_x, bottom_y), (right_x, 0.9)], [(right_x, -0.9), corner, end]
