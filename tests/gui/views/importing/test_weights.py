import numpy as np
import pytest

from core.files.matrices import MATRIX_FORMATS
from core.models.associator.examples import from_pairs
from core.models.hopfield.memories import create_picture_network
from core.models.hopfield.presets import create_three_neuron_network

W = [[0, 1, -0.1], [0.5, 0, 2], [3, 2, -1]]
SPINS = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (3, 7, 5))


@pytest.mark.parametrize("suffix", MATRIX_FORMATS)
def test_asymmetric_matrix_survives_round_trip_and_is_reported(
    driver, select_paths, write_table, tmp_path, suffix
):
    select_paths(write_table(W))
    driver.trigger_action("import-weights")
    assert "asymmetric" in driver.window.notifications.texts[0]
    select_paths(tmp_path / f"out{suffix}")
    driver.trigger_action("export-weights")
    driver.open_document(create_three_neuron_network())
    driver.trigger_action("import-weights")
    assert driver.document.network.weights().tolist() == W
    assert driver.document.unlocked


@pytest.mark.parametrize("suffix", MATRIX_FORMATS)
def test_memories_survive_round_trip(driver, select_paths, tmp_path, suffix):
    driver.open_document(create_picture_network(SPINS))
    select_paths(tmp_path / f"out{suffix}")
    driver.trigger_action("export-memories")
    driver.open_document(create_three_neuron_network())
    driver.trigger_action("open")
    assert (driver.document.patterns.reshape(-1, *driver.document.shape) == SPINS).all()


def test_associator_weights_survive_round_trip(driver, select_paths, tmp_path):
    driver.open_document(from_pairs([[1, 2, 3], [0, 1, -1]], [[1, 0], [2, 5]]))
    weights = driver.document.memory.weight_matrix.tolist()
    select_paths(tmp_path / "out.csv")
    driver.trigger_action("export-weights")
    driver.open_document(from_pairs([[1]], [[1]]))
    driver.trigger_action("import-weights")
    assert driver.document.memory.weight_matrix.tolist() == weights


def test_signed_square_table_opens_as_weights_with_picture_as_alternative(
    driver, select_paths, write_table
):
    select_paths(write_table(W))
    driver.trigger_action("open")
    assert driver.document.network.weights().tolist() == W
    driver.click_button("Read as a picture")
    assert driver.document.shape == (3, 3)
    driver.click_button("Read as weights")
    assert driver.document.network.weights().tolist() == W


def test_network_is_unchanged_when_matrix_is_not_square(driver, select_paths, write_table):
    before = driver.document
    select_paths(write_table(W[:2]))
    driver.trigger_action("import-weights")
    assert "2×3" in driver.errors[0] and driver.document is before


def test_import_is_one_undo_step(driver, select_paths, write_table):
    before = driver.document
    select_paths(write_table(np.ones((4, 4)) - np.eye(4)))
    driver.trigger_action("import-weights")
    assert driver.document.size == 4
    driver.trigger_action("undo")
    assert driver.document is before
