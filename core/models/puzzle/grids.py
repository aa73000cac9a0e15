"""Puzzles on a square grid: queens, rooks and Sudoku."""

import math
import re
from functools import cached_property
from string import ascii_lowercase
from typing import Annotated, Literal, Self, override

import numpy as np
from msgspec.structs import replace

from core.arrays import Bools, Floats, Ints, Spins
from core.errors import InputError
from core.limits import MAX_BOARD_SIDE
from core.models.puzzle.base import (
    NEURON_SPACING,
    PENALTY,
    Annealing,
    ConstraintPuzzle,
    compare_pairs,
    format_penalty,
)
from core.numbers import format_count
from core.parameters import declare_choice, declare_number


def compute_cell_coordinates(side: int) -> Ints:
    """Return the (column, row) of each cell of a square grid, row by row."""
    rows, columns = np.divmod(np.arange(side * side), side)
    return np.column_stack([columns, rows])


class Queens(ConstraintPuzzle, frozen=True, tag="queens"):
    side: Annotated[
        int, declare_number("Board size", 1, MAX_BOARD_SIDE.maximum, "Squares along a side")
    ] = 8
    piece: Annotated[
        Literal["queen", "rook"],
        declare_choice(
            "Pieces", {"queen": "Queens", "rook": "Rooks"}, "A rook does not attack diagonally"
        ),
    ] = "queen"
    penalty: Annotated[float, PENALTY] = 1.25

    progress_text = "rows filled"
    synapse_meaning = "to the squares that it attacks"

    @property
    @override
    def title(self) -> str:
        return format_count(self.side, self.piece)

    @property
    @override
    def group_shape(self) -> tuple[int, int]:
        return self.side, self.side

    @property
    @override
    def annealing(self) -> Annealing:
        return Annealing(0.3, 0.12, 500)

    @property
    @override
    def encoding_text(self) -> str:
        return (
            f"Place {self.title} so that none attacks another. Each square is a neuron, and "
            f"squares that attack each other have {format_penalty(self.penalty)}."
        )

    @property
    @override
    def solution_text(self) -> str:
        return f"{self.title}, and none attacks another"

    def get_column_name(self, column: int) -> str:
        prefix, letter = divmod(column, 26)
        return "a" * prefix + ascii_lowercase[letter]

    @override
    def get_neuron_name(self, neuron: int) -> str:
        row, column = divmod(neuron, self.side)
        return f"{self.get_column_name(column)}{self.side - row}"

    @cached_property
    @override
    def board_positions(self) -> Floats:
        return (compute_cell_coordinates(self.side) + 0.5) / self.side

    @cached_property
    @override
    def canvas_positions(self) -> Floats:
        return compute_cell_coordinates(self.side) * NEURON_SPACING

    @override
    def compute_conflicts(self) -> Bools:
        columns, rows = compute_cell_coordinates(self.side).T
        conflicts = compare_pairs(rows) | compare_pairs(columns)
        if self.piece == "queen":
            conflicts |= compare_pairs(rows + columns) | compare_pairs(rows - columns)
        return conflicts

    @override
    def compute_weights(self) -> Floats:
        return np.where(self.conflicts, -self.penalty, 0.0)

    @cached_property
    @override
    def is_solvable(self) -> bool:
        return self.piece == "rook" or self.side not in (2, 3)


class Sudoku(ConstraintPuzzle, frozen=True, tag="sudoku"):
    givens: str = "0" * 81  # 16 or 81 digits, row by row; 0 is an empty square
    penalty: Annotated[float, PENALTY] = 1.25

    progress_text = "squares filled"
    synapse_meaning = "to the choices that it rules out"

    @property
    def side(self) -> int:
        return math.isqrt(len(self.givens))

    @property
    def box_side(self) -> int:
        return math.isqrt(self.side)

    @property
    @override
    def title(self) -> str:
        return "Sudoku"

    @property
    @override
    def group_shape(self) -> tuple[int, int]:
        return len(self.givens), self.side

    @property
    @override
    def annealing(self) -> Annealing:
        return Annealing(0.3, 0.12, 1000) if self.side == 9 else Annealing(0.3, 0.1, 100)

    @property
    @override
    def encoding_text(self) -> str:
        return (
            "Each digit of each square is a neuron. Two that break a rule together have "
            f"{format_penalty(self.penalty)}. The given digits are clamped on."
        )

    @property
    @override
    def solution_text(self) -> str:
        return "every row, column and box has each digit once"

    @override
    def validate_fields(self) -> None:
        if len(self.givens) not in (16, 81):
            raise InputError(f"The Sudoku has {len(self.givens):,} squares; expected 16 or 81.")
        if invalid := re.search(f"[^0-{self.side}]", self.givens):
            raise InputError(
                f"Square {invalid.start() + 1} of the Sudoku is “{invalid[0]}”; "
                f"expected a digit from 1 to {self.side}, or 0 for an empty square."
            )

    @override
    def get_neuron_name(self, neuron: int) -> str:
        square, digit = divmod(neuron, self.side)
        row, column = divmod(square, self.side)
        return f"r{row + 1}c{column + 1}={digit + 1}"

    @cached_property
    @override
    def board_positions(self) -> Floats:
        centers = (compute_cell_coordinates(self.side) + 0.5) / self.side
        return centers.repeat(self.side, axis=0)

    @cached_property
    @override
    def canvas_positions(self) -> Floats:
        squares, digits = compute_cell_coordinates(self.side), self.box_side
        corners = squares * (digits + 0.6) + squares // self.box_side * 0.6
        positions: Floats = corners[:, None] + compute_cell_coordinates(digits)
        return positions.reshape(-1, 2) * 2.4

    @property
    @override
    def structure(self) -> Self:
        return replace(self, givens="0" * len(self.givens))

    def _list_group_labels(self) -> list[Ints]:
        """Label each neuron by its square, and by its digit in its row, column and box."""
        squares, digits = np.divmod(np.arange(self.neuron_count), self.side)
        rows, columns = np.divmod(squares, self.side)
        boxes = rows - rows % self.box_side + columns // self.box_side
        return [squares, *(unit * self.side + digits for unit in (rows, columns, boxes))]

    @property
    @override
    def required_groups(self) -> Ints:
        orders = [labels.argsort(kind="stable") for labels in self._list_group_labels()]
        return np.concatenate(orders).reshape(-1, self.side)

    @override
    def compute_conflicts(self) -> Bools:
        return np.any([compare_pairs(labels) for labels in self._list_group_labels()], axis=0)

    @override
    def compute_weights(self) -> Floats:
        return np.where(self.conflicts, -self.penalty, 0.0)

    @cached_property
    @override
    def fixed_spins(self) -> Spins:
        """The givens are on, and the other neurons that they conflict with are off."""
        digits = np.array(list(self.givens), np.int64)
        squares = np.flatnonzero(digits)
        given_neurons = squares * self.side + digits[squares] - 1
        spins = -self.conflicts[given_neurons].any(axis=0).astype(np.int8)
        spins[given_neurons] = 1
        return spins
