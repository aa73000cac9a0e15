"""The board, the tally and the imports of the puzzles, with real input events."""

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.grids import Queens
from core.models.puzzle.spec import create_example_document
from gui.app.command_line import main
from gui.widgets.theme import get_theme


def open_board(driver, document):
    driver.open_document(document)
    return driver.show_view("board").content


def right_click(driver, board, position):
    point = position.toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, board.mapToGlobal(point))
    QApplication.sendEvent(board, event)
    driver.wait_for_update()


def double_click(driver, board, position):
    QTest.mouseDClick(board, Qt.MouseButton.LeftButton, pos=position.toPoint())
    driver.wait_for_update()


def count_pixels(board, color):
    image = board.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return int((np.frombuffer(image.constBits(), np.uint32) == QColor(color).rgb()).sum())


def test_queens_show_synapses_broken_rules_and_gaps(driver):
    board, theme = open_board(driver, PuzzleDocument(puzzle=Queens(3))), get_theme()
    visible_ids = {spec.id for spec in driver.window.panel_area.list_visible_specs()}
    assert visible_ids == {"puzzle", "board", "energy", "puzzle-graph", "arithmetic"}
    for action_id in ("store", "add-neuron", "layout-picture", "clear-weights"):
        assert not driver.window.findChild(QAction, action_id).isVisible()
    assert [count_pixels(board, c) for c in (theme.negative, theme.danger, theme.warn)] == [0] * 3
    driver.move_mouse(board, board.scene.get_center(4))
    assert board.footer_text.startswith("“b2” has 8 synapses with w = −1.25")
    assert count_pixels(board, theme.negative)
    for site in (0, 8):
        driver.click_widget(board, board.scene.get_center(site))
    assert driver.document.assessment.violations.tolist() == [[0, 8]]
    assert count_pixels(board, theme.danger)
    driver.move_mouse(board, QPointF(1, 1))
    driver.trigger_action("quench")
    driver.finish_playback()
    assert driver.show_view("board").banner.text().endswith("No solution exists")
    assert count_pixels(board, theme.warn) and "Amber rows" in board.footer_text
    assert driver.show_view("board").minimumSizeHint().width() <= 300  # whatever the status
    driver.enter_text("5", driver.find_control("puzzle.side"))
    assert board.scene.side == 5
    driver.pause_when_idle()


def test_sudoku_is_typed_pasted_and_dropped(driver, tmp_path):
    board = open_board(driver, create_example_document("empty-small-sudoku"))
    driver.click_widget(board, board.scene.get_center(0))
    for key in ("1", "Period", "2", "3", "Backspace", "Down", "4"):
        driver.press_key(getattr(Qt.Key, f"Key_{key}"))
    assert (driver.document.puzzle.givens, driver.document.clock) == ("1020000400000000", 0)
    QApplication.clipboard().setText("9" + "." * 80)
    driver.trigger_action("paste")
    assert (driver.document.size, board.cursor_site) == (729, None)
    driver.trigger_action("undo")
    assert driver.document.puzzle.givens == "1020000400000000"
    for name, text, size in (("grid.txt", "2" + "0" * 80, 729), ("trip.tsp", "0 0\n1 0\n1 1", 9)):
        (tmp_path / name).write_text(text)
        mime_data = QMimeData()
        mime_data.setUrls([QUrl.fromLocalFile(tmp_path / name)])
        driver.window.document_manager.open_mime_data(mime_data)
        driver.wait_for_update()
        assert driver.document.size == size
    assert driver.errors == []


@pytest.mark.parametrize("rim_offset", [-2, 4])
def test_graph_is_drawn_with_the_mouse(driver, rim_offset):
    board = open_board(driver, create_example_document("own-max-cut"))
    double_click(driver, board, board.scene.rect.topLeft() + QPointF(20, 20))
    rim = board.scene.get_center(3) + QPointF(board.scene.radius + rim_offset, 0)
    driver.drag_mouse(board, rim, board.scene.get_center(0))
    assert driver.document.puzzle.graph.edges == ((0, 1), (0, 2), (0, 3), (1, 2))
    right_click(driver, board, (board.scene.get_center(1) + board.scene.get_center(2)) / 2)
    right_click(driver, board, board.scene.get_center(1))
    assert driver.document.puzzle.graph.edges == ((0, 1), (0, 2))
    side = driver.document.state[0]
    driver.click_widget(board, board.scene.get_center(0))
    assert driver.document.state[0] == -side
    board = open_board(driver, create_example_document("colouring"))
    driver.click_widget(board, board.scene.get_center(0) - QPointF(50, 0))
    assert board.footer_text.startswith("“WA green”") and driver.document.state[0] == 1
    driver.click_button("Edit the map as a graph")
    assert board.editable_scene is not None


def test_cities_are_dragged_added_and_removed(driver):
    board = open_board(driver, create_example_document("tour"))
    cities = driver.document.puzzle.cities
    driver.drag_mouse(board, board.scene.get_center(3), board.scene.rect.center())
    assert np.allclose(driver.document.puzzle.cities[3], 0.5, atol=0.01)
    driver.trigger_action("undo")
    driver.drag_mouse(board, board.scene.get_center(3), board.scene.rect.center(), release=False)
    driver.press_key(Qt.Key.Key_Escape)
    QTest.mouseRelease(board, Qt.MouseButton.LeftButton)
    assert driver.document.puzzle.cities == cities
    double_click(driver, board, board.scene.rect.bottomRight())
    assert driver.document.size == 121
    driver.press_key(Qt.Key.Key_Right)
    driver.press_key(Qt.Key.Key_Delete)
    assert driver.document.puzzle.cities[:9] == cities[1:]


def test_tally_counts_replays_and_follows_edits(driver):
    open_board(driver, replace(create_example_document("colouring"), run_count=10))
    driver.click_button("Compare many runs")
    view = driver.show_view("tally")
    driver.wait_until(lambda: view.is_complete)
    results = view.results
    assert len(view.create_table().rows) == 20
    view.grab()
    rect, run = view.bars[-1]
    driver.click_widget(view, rect.center())
    driver.finish_playback()
    assert driver.document.assessment.score == run.score > 0 and view.results is results
    driver.enter_text("2", driver.find_control("puzzle.colour_count"))
    driver.wait_until(lambda: view.is_complete)
    assert not any(result.is_optimal for result in view.results)


def test_command_line_exports_an_imported_puzzle(qapp, tmp_path):
    (tmp_path / "square.edges").write_text("A-B-C-D-A")
    output_path = tmp_path / "tally.csv"
    assert (
        main([str(tmp_path / "square.edges"), "--view", "tally", "--export", str(output_path)]) == 0
    )
    header, *rows = output_path.read_text("utf-8-sig").splitlines()
    assert header == "method,seed,edges cut,optimal,energy" and len(rows) == 200
    assert rows[1].startswith("anneal,1,4,yes,")
