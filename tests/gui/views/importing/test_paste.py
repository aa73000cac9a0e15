import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from core.models.associator.examples import from_pairs
from core.models.cortex.document import CortexDocument
from core.models.eyeblink.document import EyeblinkDocument
from core.models.graded.document import GradedDocument
from core.models.hopfield.memories import create_picture_network
from core.models.hopfield.presets import create_network
from tests.gui.views.importing.events import create_url_mime_data, drop_mime_data, paste_text

WEIGHTS = [[0, 0.5, -1.25, 2], [0.5, 0, 0.75, -1], [-1.25, 0.75, 0, 1.5], [2, -1, 1.5, 0]]


def get_summary(driver):
    panel = driver.window.panel_area.get_view("import")
    assert panel.isVisible()
    return "\n".join(label.text() for label in panel.findChildren(QLabel) if label.isVisible())


def press_undo(driver):
    driver.press_key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)


def test_vector_sets_state_and_can_be_stored_instead(driver):
    driver.open_document(original := create_network(4, "random"))
    paste_text(driver, "1 -1 1 -1")
    assert driver.document.state.tolist() == [1, -1, 1, -1]
    assert driver.document.network.weights().tolist() == original.given.tolist()
    assert "The cue: 1 pattern of 4 values" in get_summary(driver)
    driver.click_button("Store it")
    assert driver.document.patterns.tolist() == [[1, -1, 1, -1]]
    press_undo(driver)
    press_undo(driver)
    assert not driver.document.find_changed_fields(original)


def test_matrix_sets_weights_and_every_alternative_can_be_undone(driver):
    driver.open_document(original := create_network(4, "random"))
    paste_text(driver, "\n".join("\t".join(map(str, row)) for row in WEIGHTS))
    assert driver.document.network.weights().tolist() == WEIGHTS
    driver.click_button("Read as a picture")
    assert driver.document.shape == (4, 4)
    driver.click_button("Read as weights")
    assert driver.document.network.weights().tolist() == WEIGHTS
    for _ in range(3):
        press_undo(driver)
    assert not driver.document.find_changed_fields(original)


def test_rows_of_signs_are_stored_in_open_network(driver):
    driver.open_document(create_network(8))
    paste_text(driver, "--+-+--+\n++--++--\n+-+-+-+-")
    assert (driver.document.layout, driver.document.patterns.shape) == ("ring", (3, 8))
    assert driver.document.patterns[0].tolist() == [-1, -1, 1, -1, 1, -1, -1, 1]


def test_zero_means_unknown_and_can_be_read_as_off(driver):
    driver.open_document(create_picture_network(np.array([[[1, -1], [1, 1]]], np.int8)))
    paste_text(driver, "x = (1, −1, 0, 0)")
    assert driver.document.state.tolist() == [1, -1, 1, 1]
    assert "0 means unknown (2 neurons)" in get_summary(driver)
    driver.click_button("Read 0 as off")
    assert driver.document.state.tolist() == [1, -1, -1, -1]


@pytest.mark.parametrize(("choice", "shape"), [("New network", (30, 40)), ("Scale to 5×5", (5, 5))])
def test_photograph_on_small_network_waits_for_a_choice(driver, tmp_path, choice, shape):
    driver.open_document(original := create_picture_network(np.ones((1, 5, 5), np.int8)))
    gray = np.random.default_rng(0).integers(0, 256, (30, 40), np.uint8)
    Image.fromarray(gray).save(tmp_path / "photo.png")
    drop_mime_data(driver, create_url_mime_data(tmp_path / "photo.png"))
    assert driver.document is original
    assert "30×40, and the open network has 5×5" in driver.window.notifications.texts[0]
    driver.click_button(choice)
    assert (driver.document.shape, driver.document.memory_names[-1]) == (shape, "photo")
    press_undo(driver)
    assert not driver.document.find_changed_fields(original)


def test_dropped_table_becomes_weights_of_associator(driver, write_table):
    weights = [[1, 5, 6, 7], [2, 8, 9, 4], [3, 1, 1, 2]]
    driver.open_document(from_pairs([[1, 0]], [[1]]))
    drop_mime_data(driver, create_url_mime_data(write_table(weights)))
    driver.click_button("New associator")
    assert driver.document.memory.weight_matrix.tolist() == weights
    paste_text(driver, "0 0.5 0 0")
    driver.press_key(Qt.Key.Key_Space)
    driver.finish_playback()
    assert driver.document.g.tolist() == [2.5, 4, 0.5]


@pytest.mark.parametrize(
    ("document", "text", "heading"),
    [
        (CortexDocument(), "1110000000", "The input from the bulb"),
        (CortexDocument(), "1110000000\n0000000111", "More odours"),
        (GradedDocument(), "0 2\n2 0", "Weights of this pair"),
    ],
)
def test_paste_is_summarized_in_other_models(driver, document, text, heading):
    driver.open_document(document)
    paste_text(driver, text)
    assert type(driver.document) is type(document) and heading in get_summary(driver)


def test_replacing_another_model_can_be_undone(driver):
    driver.open_document(original := EyeblinkDocument())
    paste_text(driver, "###\n.#.\n.#.")
    assert driver.document is original
    driver.click_button("New network")
    assert driver.document.shape == (3, 3)
    press_undo(driver)
    assert not driver.document.find_changed_fields(original)


def test_lesson_stays_open_until_new_network_is_chosen(driver):
    driver.open_lesson("three-neurons")
    paste_text(driver, "-1 1 -1")
    assert driver.session.player and driver.document.state.tolist() == [-1, 1, -1]
    assert "The cue" in get_summary(driver)
    paste_text(driver, "####\n.#..")
    assert driver.session.player
    driver.click_button("New network")
    assert driver.session.player is None and driver.document.shape == (2, 4)
