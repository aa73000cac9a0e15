"""Blocks of cells in the weight matrix: parsing, formatting and writing.

A cell is (row, column) of the displayed matrix. A Hopfield network has one more column, after the
weights, that holds its thresholds.
"""

from contextlib import suppress
from typing import NamedTuple, override

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.document.circuit import Circuit, to_index_array
from core.document.document import Document
from core.document.edits import Edit
from core.errors import InputError
from core.files.matrices import extract_weights
from core.files.patterns import load_clipboard
from core.files.weights import describe_weight_violation, replace_weights
from core.jobs import Job
from core.limits import MAX_MATRIX_NEURONS, SizeLimit
from core.models.associator.document import AssociatorDocument
from core.models.catalog import create_circuit
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.typed_patterns import resize_network
from core.numbers import format_count, format_editable_number, parse_number

MAX_BLOCK_CELLS = SizeLimit(4_096, "weights set at once, unless they are the whole matrix")
MAX_COPIED_CELLS = SizeLimit(65_536, "copied cells; File > Export > Weights has no such limit")
MAX_PLAIN_TEXT_LENGTH = 100_000  # longer text goes directly to the faster file reader


class CellRange(NamedTuple):
    rows: range
    columns: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)


def get_thresholds(document: Document) -> Floats | None:
    """Return the editable thresholds, or None if the model has none."""
    if not isinstance(document, HopfieldDocument):
        return None
    return np.broadcast_to(
        0.0 if document.thresholds is None else document.thresholds, document.size
    )


def read_cells(circuit: Circuit[Document], cells: CellRange) -> Floats:
    rows, pres = (
        to_index_array(cells.rows),
        circuit.pre_indices[cells.columns.start : cells.columns.stop],
    )
    values = np.zeros(cells.shape)
    if pres:
        posts = circuit.post_indices.start + rows
        values[:, : len(pres)] = circuit.get_weights(posts, to_index_array(pres))
    if (
        len(pres) < len(cells.columns)
        and (thresholds := get_thresholds(circuit.document)) is not None
    ):
        values[:, -1] = thresholds[rows]
    return values


def format_cells(circuit: Circuit[Document], cells: CellRange) -> str:
    """Return `cells` as tab-separated lines, as spreadsheets copy them."""
    MAX_COPIED_CELLS.check_amount(len(cells.rows) * len(cells.columns))
    rows = read_cells(circuit, cells).tolist()
    return "\n".join("\t".join(map(format_editable_number, row)) for row in rows)


def parse_block(text: str) -> Job[Floats]:
    """Parse copied cells, or a matrix in any notation that the importer reads."""
    if not text.strip():
        raise InputError("There is nothing to paste. Copy a number or a block of numbers.")
    # The importer would read a lone `10`, or a column of such numbers, as a drawing of digits.
    if len(text) <= MAX_PLAIN_TEXT_LENGTH and ("," not in text or len(text.split()) == 1):
        with suppress(InputError):
            lines = text.strip().replace(";", "\n").splitlines()
            rows = [[*map(parse_number, line.split())] for line in lines if line.strip()]
            if len({*map(len, rows)}) == 1:
                return np.array(rows)
    return extract_weights((yield from load_clipboard(text.encode(errors="replace"))))


class WriteCells(Edit[Document], frozen=True, tag="write-cells"):
    """Write `values` with their top left at (`row`, `column`), or fill a range with one value."""

    has_neuron_indices = True
    row: int
    column: int
    values: Floats
    is_fill: bool = False  # whether `values` repeats one number, which skips a forbidden diagonal

    @property
    @override
    def label(self) -> str:
        return "change of weights"

    def replaces_matrix(self, document: Document) -> bool:
        """Whether `values` has a value for each weight, of this network or of a larger one."""
        if self.is_fill and self.column:
            return False
        circuit, (height, width) = create_circuit(document), self.values.shape
        row_count, column_count = len(circuit.post_indices), len(circuit.pre_indices)
        if isinstance(document, HopfieldDocument):
            is_whole = height == row_count and width in (column_count, column_count + 1)
            return height * width > 1 and (is_whole or row_count < height == width)
        is_whole = (height, width) == (row_count, column_count)
        is_large = height * width > MAX_BLOCK_CELLS.maximum
        return is_whole and is_large and isinstance(document, AssociatorDocument)

    def describe_effects(self, document: Document) -> str:
        """Describe what this edit does to `document`, beyond changing the cells."""
        if not (isinstance(document, HopfieldDocument) and self.replaces_matrix(document)):
            return ""
        size, effects = len(self.values), []
        if size != document.size:
            effects.append(f"Started a network of {size} neurons for these weights.")
        if document.memory_names:
            effects.append(f"Removed {format_count(len(document.patterns), 'stored pattern')}.")
        if not self.is_fill:
            effects.append(describe_weight_violation(self.values[:, :size]))
        return " ".join(effects).strip()

    @override
    def apply(self, document: Document) -> Document:
        circuit, values = create_circuit(document), self.values
        row_count, column_count = len(circuit.post_indices), len(circuit.pre_indices)
        if self.replaces_matrix(document):
            return self._replace_matrix(document)
        row, column = self.row, self.column
        if values.shape == (row_count, column_count) and not self.is_fill:
            row, column = 0, 0
        elif column == column_count and len(values) == 1:
            values = values.T  # thresholds are often written as a row
        height, width = values.shape
        free_width = column_count - column + (column == column_count or self.is_fill)
        if row + height > row_count or width > free_width:
            raise InputError(
                f"A block of {height}×{width} does not fit at row {row + 1}, column {column + 1} "
                f"of this {row_count}×{column_count} matrix."
            )
        if column + width > column_count:
            document, values = _write_thresholds(document, row, values[:, -1]), values[:, :-1]
        MAX_BLOCK_CELLS.check_amount(values.size)
        weights = {
            (circuit.post_indices[row + i], circuit.pre_indices[column + j]): float(value)
            for (i, j), value in np.ndenumerate(values)
        }
        return self._write_weights(document, circuit, weights)

    def _write_weights(
        self, document: Document, circuit: Circuit[Document], weights: dict[tuple[int, int], float]
    ) -> Document:
        for (post, pre), value in weights.items():
            if post == pre and not _allows_diagonal(document) and (self.is_fill or not value):
                continue
            mirror_value = None if circuit.is_directed else weights.get((pre, post))
            if mirror_value not in (None, value):
                names = " and ".join(map(document.get_neuron_name, (post, pre)))
                raise InputError(
                    f"The block gives {value:g} and {mirror_value:g} between {names}, "
                    "but the weights are kept symmetric."
                )
            if mirror_value is None or post <= pre:
                document = document.with_weight(post, pre, value)
        return document

    def _replace_matrix(self, document: Document) -> Document:
        MAX_MATRIX_NEURONS.check_amount(size := len(self.values))
        if not isinstance(document, HopfieldDocument):
            return replace_weights(document, np.array(self.values))
        weights = np.array(self.values[:, :size])
        if self.is_fill and not _allows_diagonal(document):
            np.fill_diagonal(weights, 0)
        result = replace_weights(resize_network(document, size), weights)
        has_thresholds = self.values.shape[1] > size
        return _write_thresholds(result, 0, self.values[:, -1]) if has_thresholds else result


def create_fill_edit(cells: CellRange, value: float) -> WriteCells:
    values = np.broadcast_to(value, cells.shape)
    return WriteCells(cells.rows.start, cells.columns.start, values, is_fill=values.size > 1)


def _allows_diagonal(document: Document) -> bool:
    return isinstance(document, HopfieldDocument) and (
        document.unlocked or document.self_connections
    )


def _write_thresholds(document: Document, start_index: int, values: Floats) -> Document:
    assert isinstance(document, HopfieldDocument)
    thresholds = np.array(get_thresholds(document))
    thresholds[start_index : start_index + len(values)] = values
    return replace(document, thresholds=thresholds if thresholds.any() else None)
