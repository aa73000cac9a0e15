"""Slices a dataset into patterns of a given shape. Each layout returns `None` on a mismatch."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.files.patterns.dataset import Dataset, NumericArray, RowBlock
from core.files.patterns.options import PatternLayout, Shape
from core.limits import MAX_PATTERN_CELLS


class PatternStack(NamedTuple):
    values: NumericArray  # (P, rows, cols)
    names: tuple[str, ...]
    layout: PatternLayout
    is_padded: bool = False  # blank rows were added to short patterns

    @property
    def shape(self) -> Shape:
        return self.values.shape[1], self.values.shape[2]


def slice_dataset(
    dataset: Dataset, shape: Shape, layout: PatternLayout, transpose: bool
) -> PatternStack | None:
    if dataset.values.ndim == 3:
        return _slice_stack(dataset, shape, layout, transpose)
    if layout != "grids":
        return _slice_vectors(dataset, shape, layout, transpose)
    grids = _slice_drawings if dataset.kind == "drawing" else _slice_grids
    found = grids(dataset, shape) or (grids(dataset, (shape[1], shape[0])) if transpose else None)
    return found._replace(values=found.values.mT) if found and transpose else found


def get_stack_shape(dataset: Dataset, layout: PatternLayout) -> Shape:
    """The pattern shape of a 3-D array, indexed by its last axis for "columns", else its first."""
    first, middle, last = dataset.values.shape
    return (first, middle) if layout == "columns" else (middle, last)


def _slice_stack(
    dataset: Dataset, shape: Shape, layout: PatternLayout, transpose: bool
) -> PatternStack | None:
    if get_stack_shape(dataset, layout) not in (shape, shape[::-1] if transpose else None):
        return None
    values = np.moveaxis(dataset.values, -1, 0) if layout == "columns" else dataset.values
    return PatternStack(values.mT if transpose else values, dataset.names, layout)


def _slice_vectors(
    dataset: Dataset, shape: Shape, layout: PatternLayout, transpose: bool
) -> PatternStack | None:
    """One pattern per row or column; a single long vector may hold several."""
    rows, cols = shape
    vectors = dataset.values.T if layout == "columns" else dataset.values
    names = dataset.column_names if layout == "columns" and dataset.column_names else dataset.names
    if dataset.blank_is_background:
        return None
    if vectors.shape[1] != rows * cols and (len(vectors) > 1 or vectors.size % (rows * cols)):
        return None
    if not names and layout == "rows" and len(dataset.blocks) == len(vectors) > 1:
        names = tuple(block.name for block in dataset.blocks)
    values = vectors.reshape(-1, cols, rows).mT if transpose else vectors.reshape(-1, rows, cols)
    return PatternStack(values, names, layout)


def _slice_grids(dataset: Dataset, shape: Shape) -> PatternStack | None:
    """Vertically stacked grids."""
    rows, cols = shape
    height, width = dataset.values.shape
    if width != cols or height % rows:
        return None
    named = {block.start: block.name for block in dataset.blocks}
    names = tuple(named.get(start, "") for start in range(0, height, rows))
    return PatternStack(
        dataset.values.reshape(-1, rows, cols),
        dataset.names if len(dataset.names) == 1 else names,
        "grids",
    )


def _slice_drawings(dataset: Dataset, shape: Shape) -> PatternStack | None:
    """Drawings may lack blank rows and columns, and may have blank rows inside."""
    rows, cols = shape
    blocks = _regroup_blocks(dataset.blocks, rows)
    drawn_width = dataset.values.shape[1]
    if dataset.blank_is_background:
        fits = not dataset.values[:, cols:].any()
    else:
        fits = drawn_width == cols and any(block.height == rows for block in blocks)
    if not fits or any(block.height > rows for block in blocks):
        return None
    MAX_PATTERN_CELLS.check_amount(len(blocks) * rows * cols)
    values = np.zeros((len(blocks), rows, cols), np.uint8)
    for grid, block, top in zip(values, blocks, _compute_top_padding(blocks, rows), strict=True):
        grid[top : top + block.height, :drawn_width] = dataset.values[
            block.start : block.stop, :cols
        ]
    is_padded = any(block.height < rows for block in blocks)
    return PatternStack(values, tuple(block.name for block in blocks), "grids", is_padded)


def _regroup_blocks(blocks: tuple[RowBlock, ...], rows: int) -> list[RowBlock]:
    """Merge blocks that fit in `rows`, and split those whose height is a multiple of it."""
    grouped: list[RowBlock] = []
    for block in blocks:
        if grouped and not block.name and block.stop - grouped[-1].start <= rows:
            grouped[-1] = grouped[-1]._replace(stop=block.stop)
        elif block.height % rows == 0:
            grouped += [
                RowBlock(offset, offset + rows, block.name)
                for offset in range(block.start, block.stop, rows)
            ]
        else:
            grouped.append(block)
    return grouped


def _compute_top_padding(blocks: list[RowBlock], rows: int) -> list[int]:
    """Pad a short block from the surplus blank lines below it, then from those above."""
    gaps = [below.start - above.stop for above, below in pairwise(blocks)]
    min_gap = min(gaps, default=0)
    margin_above = 0 if blocks[0].name else blocks[0].start
    tops = []
    for block, gap in zip(blocks, [*gaps, min_gap], strict=True):
        missing, margin_below = rows - block.height, gap - min_gap
        top = min(margin_above, max(0, missing - margin_below))
        tops.append(top)
        margin_above = max(0, margin_below - (missing - top))
    return tops
