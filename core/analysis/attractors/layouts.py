"""Layouts of the all-states view: x runs from 0 to 1, and y is always the energy."""

from typing import NamedTuple

import numpy as np

from core.analysis.attractors.basins import BasinForest, BasinGroups
from core.arrays import Floats, Ints


class StateLayout(NamedTuple):
    x_positions: Floats  # for each state
    column_edges: Floats  # between the groups' columns, with 0 and 1


def normalize_energies(energies: Floats, low: float, high: float) -> Floats:
    """Map `energies` linearly to 0 at `low` and 1 at `high`, or to 0.5 if those are equal."""
    is_flat = high - low <= 1e-12 * abs(low)
    return np.full(energies.shape, 0.5) if is_flat else (energies - low) / (high - low)


def compute_tree_layout(basins: BasinGroups, forest: BasinForest) -> StateLayout:
    """Column widths grow with basin size, from a minimum that fits a label."""
    fractions = np.array(basins.group_fractions)
    return _arrange_columns(
        basins, 0.04 + 0.92 * forest.x_positions, fractions + 0.8 / len(fractions)
    )


class GlyphPacker:
    """Places glyphs in tree order, displaced horizontally until none overlap.

    `glyph_height` is in the units of `normalize_energies`; `min_width` is in glyph widths.
    """

    def __init__(self, basins: BasinGroups, forest: BasinForest, glyph_height: float) -> None:
        energies = basins.space.energies
        self._basins, self._order = basins, np.lexsort([forest.x_positions, basins.group_indices])
        self._preferred_positions = forest.x_positions[self._order]
        self._group_indices = basins.group_indices[self._order]
        y_positions = normalize_energies(energies, energies.min(), energies.max())[self._order]
        y_offsets = y_positions - y_positions[:, None]
        shares_group = self._group_indices == self._group_indices[:, None]
        overlaps_vertically = (abs(y_offsets) < glyph_height) & shares_group
        pairs = zip(*(indices.tolist() for indices in overlaps_vertically.nonzero()), strict=True)
        self._overlapping_pairs = [(left, right) for left, right in pairs if left < right]
        self._min_widths = np.ones(len(basins.group_sizes))
        np.maximum.at(
            self._min_widths, self._group_indices, self._push_right(np.ones(len(y_positions)))
        )
        self.min_width = int(self._min_widths.sum())

    def compute_layout(self, available_width: float) -> StateLayout:
        """Return the layout for `available_width` glyph widths, at least `min_width`."""
        fractions = np.array(self._basins.group_fractions)
        widths = (
            self._min_widths
            + (available_width - self.min_width) * (fractions + 1 / len(fractions)) / 2
        )
        column_widths = widths[self._group_indices]
        preferred = self._preferred_positions * column_widths
        low = np.full(len(column_widths), 0.5)
        high = column_widths - 0.5
        # Neither the left- nor the right-packed layout has overlaps, so their mean has none.
        right = self._push_right(preferred.clip(low, self._push_left(high)))
        left = self._push_left(preferred.clip(self._push_right(low), high))
        x_positions = np.empty(len(column_widths))
        x_positions[self._order] = (left + right) / 2 / column_widths
        return _arrange_columns(self._basins, x_positions, widths)

    def _push_right(self, positions: Floats) -> Floats:
        x = positions.tolist()
        for left, right in self._overlapping_pairs:
            x[right] = max(x[right], x[left] + 1)
        return np.array(x)

    def _push_left(self, positions: Floats) -> Floats:
        x = positions.tolist()
        for left, right in reversed(self._overlapping_pairs):
            x[left] = min(x[left], x[right] - 1)
        return np.array(x)


def _arrange_columns(basins: BasinGroups, x_positions: Floats, widths: Floats) -> StateLayout:
    widths = widths / widths.sum()
    edges = np.concatenate([[0], np.cumsum(widths)])
    return StateLayout(
        edges[basins.group_indices] + x_positions * widths[basins.group_indices], edges
    )


def prune_forest(forest: BasinForest, max_count: int) -> Ints:
    """Return at most about `max_count` states, with all their ancestors, by ascending subtree size.

    They are the roots of the largest subtrees, and the full paths from randomly chosen states.
    """
    state_count = len(forest.subtree_sizes)
    if state_count <= max_count:
        return np.argsort(forest.subtree_sizes, kind="stable")
    kept = (
        forest.subtree_sizes > np.partition(forest.subtree_sizes, -max_count // 4)[-max_count // 4]
    )
    count = int(kept.sum())
    for code in np.random.default_rng(0).integers(state_count, size=max_count).tolist():
        while code >= 0 and not kept[code]:
            kept[code], code, count = True, forest.parents[code], count + 1
        if count >= max_count:
            break
    codes = np.flatnonzero(kept)
    return codes[np.argsort(forest.subtree_sizes[codes], kind="stable")]
