import numpy as np
import pytest
from msgspec.structs import replace

from core.document.edits import SetWeight, apply_edit
from core.errors import InputError
from core.files.weight_blocks import (
    CellRange,
    WriteCells,
    create_fill_edit,
    format_cells,
    parse_block,
)
from core.files.weights import get_weight_matrix
from core.jobs import run_job
from core.models.associator.examples import from_pairs
from core.models.catalog import create_circuit
from core.models.hopfield.presets import create_network


def write_block(document, row, column, values):
    return apply_edit(WriteCells(row, column, np.array(values, float)), document)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10", [[10]]),
        ("0,5", [[0.5]]),
        ("10\r\n11\r\n", [[10], [11]]),
        ("0 1; −1/2 0", [[0, 1], [-0.5, 0]]),
        ("0,1\n1,0", [[0, 1], [1, 0]]),
        ("0,5\t1\n1\t0", [[0.5, 1], [1, 0]]),
        ("[[0, 2], [3, 0]]", [[0, 2], [3, 0]]),
    ],
)
def test_block_is_parsed(text, expected):
    assert run_job(parse_block(text)).tolist() == expected


def test_block_is_mirrored_only_while_weights_are_symmetric():
    network = create_network(3)
    assert get_weight_matrix(write_block(network, 0, 0, [[0, 1, 2]]))[:, 0].tolist() == [0, 1, 2]
    unlocked = write_block(replace(network, unlocked=True), 0, 0, [[5, 1], [2, 0]])
    assert get_weight_matrix(unlocked).tolist() == [[5, 1, 0], [2, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("row", "values", "message"),
    [(0, [[0, 1], [2, 0]], "symmetric"), (0, [[1, 1]], "itself"), (2, [[1], [1]], "does not fit")],
)
def test_invalid_block_is_rejected(row, values, message):
    with pytest.raises(InputError, match=message):
        write_block(create_network(3), row, 0, values)


@pytest.mark.parametrize("row_count", [2, 3])
def test_fill_skips_diagonal_and_sets_thresholds(row_count):
    cells = CellRange(range(row_count), range(4))
    filled = apply_edit(create_fill_edit(cells, 2), create_network(3))
    expected = ["0\t2\t2\t2", "2\t0\t2\t2", "2\t2\t0\t2"][:row_count]
    assert format_cells(create_circuit(filled), cells).splitlines() == expected


def test_row_of_thresholds_is_written_down_their_column():
    assert write_block(create_network(3), 0, 3, [[1, 2, 3]]).thresholds.tolist() == [1, 2, 3]


def test_larger_matrix_keeps_conventions():
    start = replace(create_network(3), units="binary", ties="up")
    result = write_block(start, 1, 1, 1 - np.eye(5))
    assert (result.size, result.units, result.ties) == (5, "binary", "up")


def test_block_is_written_to_associator():
    associator = from_pairs([[1, 0, 0]], [[1, 1]], gamma=1)
    result = write_block(associator, 0, 1, [[2, 3], [4, 5]])
    assert get_weight_matrix(result).tolist() == [[1, 2, 3], [1, 4, 5]]


def test_square_fill_stays_in_its_columns():
    start = apply_edit(SetWeight(1, 0, 7), replace(create_network(3), unlocked=True))
    filled = apply_edit(create_fill_edit(CellRange(range(3), range(1, 4)), 2), start)
    assert get_weight_matrix(filled).tolist() == [[0, 2, 2], [7, 2, 2], [0, 2, 2]]
    assert filled.thresholds.tolist() == [2, 2, 2]


@pytest.mark.parametrize("self_connections", [False, True])
def test_allowed_diagonal_keeps_weights_symmetric(self_connections):
    start = replace(create_network(2), self_connections=self_connections)
    result = write_block(start, 0, 0, [[1, 2], [2, 1]])
    assert get_weight_matrix(result).tolist() == [[1, 2], [2, 1]]
    assert result.unlocked is not self_connections
