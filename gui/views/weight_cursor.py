"""The current cell and the selected range of a spreadsheet-like grid."""

from typing import NamedTuple, Self

lazy from core.files.weight_blocks import CellRange

type Cell = tuple[int, int]  # (row, column)


class CellCursor(NamedTuple):
    """`cell` receives the input. The selection is the rectangle from `cell` to `corner`."""

    cell: Cell
    corner: Cell
    entry_column: int  # the column that Return goes to after a series of Tabs

    @classmethod
    def from_cell(cls, cell: Cell) -> Self:
        return cls(cell, cell, cell[1])

    @property
    def selection(self) -> CellRange:
        rows, columns = (
            range(min(ends), max(ends) + 1) for ends in zip(self.cell, self.corner, strict=True)
        )
        return CellRange(rows, columns)

    def move_by(self, offset: Cell, shape: Cell, extend: bool = False) -> Self:
        """Move `cell`, or with `extend` only `corner`, and stop at the edges of `shape`."""
        start = self.corner if extend else self.cell
        row, column = (min(max(start[k] + offset[k], 0), shape[k] - 1) for k in (0, 1))
        return self._replace(corner=(row, column)) if extend else self.from_cell((row, column))

    def move_in_reading_order(self, step: int, shape: Cell) -> Self:
        """Move as Tab does. A column beyond `shape`, such as the thresholds, is read downwards."""
        (row, column), (row_count, column_count) = self.cell, shape
        if column >= column_count:
            return self.move_by((step, 0), (row_count, column + 1))
        index = min(max(row * column_count + column + step, 0), row_count * column_count - 1)
        cell = divmod(index, column_count)
        return type(self)(cell, cell, self.entry_column if cell[0] == row else cell[1])

    def move_to_next_row(self, step: int, row_count: int) -> Self:
        """Move as Return does."""
        row = self.cell[0] + step
        return self.from_cell((row, self.entry_column) if 0 <= row < row_count else self.cell)
