"""The table of updates, the copying and export of tables, and pinned runs."""

import csv

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.models.catalog import get_models
from core.models.hopfield.document import HopfieldDocument
from core.tables import format_text
from gui.shell import tables
from gui.views.vector_table import VectorTableView
from gui.widgets.plots.items import CurveItem


def create_network(size, **fields):
    """All weights are 1, and only the first two neurons are off."""
    state = np.where(np.arange(size) < 2, -1, 1).astype(np.int8)
    return HopfieldDocument(state=state, given=1 - np.eye(size), update="sequential", **fields)


def choose_entry(driver, menu, text):
    menu.popup(QPoint())
    [action] = [action for action in menu.actions() if text in action.text()]
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    driver.wait_for_update()
    return QApplication.clipboard().text()


def click_row(driver, grid, offset):
    driver.click_widget(grid, QPoint(30, int((offset + 1.5) * grid.row_height)))


def test_updates_follow_the_timeline_and_explain_each_step(driver, save_as):
    driver.open_document(create_network(5, order=(1, 3, 2, 4, 0), names={1: "=A&B"}))
    driver.trigger_action("show-updates")
    grid, arithmetic = driver.show_view("updates").grid, driver.show_view("arithmetic")
    driver.trigger_action("step")
    assert grid.texts[1] == ["1", "=A&B", "+2", "−1", "+1", "−2", "−++++"]
    assert arithmetic.text.startswith("Update 1: =A&B flipped")
    driver.move_mouse(driver.canvas, driver.get_neuron_position(4))
    assert arithmetic.text.startswith("N5\n")
    driver.trigger_action("sweep")
    assert arithmetic.text.startswith("Update 5: N1 flipped")
    assert (len(grid.texts), grid.current_index) == (6, 5)
    click_row(driver, grid, 2)
    assert (driver.document.clock, grid.current_index) == (2, 2)
    assert arithmetic.text.startswith("Update 2: N4 stayed")
    driver.click_widget("flips-only")
    assert [row[0] for row in grid.texts] == ["0", "1", "5"]
    driver.press_key(Qt.Key.Key_Down)
    assert driver.document.clock == 5
    driver.press_key(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().startswith("step\tneuron\tsum v\told\tnew\tenergy")

    menu = driver.window.panel_area.panels["middle"].table_menu
    assert "\n1\t'=A&B\t2\t-1\t1\t-2\t[-1, 1, 1, 1, 1]\n5\t" in choose_entry(driver, menu, "text")
    assert r"$1$ & =A\&B & $+2$" in choose_entry(driver, menu, "LaTeX")
    path = save_as("updates.csv")
    choose_entry(driver, menu, "CSV")
    assert [row["energy"] for row in csv.DictReader(path.open())] == ["2", "-2", "-10"]


def test_all_states_as_a_table_and_through_the_edit_menu(driver):
    driver.open_document(create_network(4))
    view = driver.show_view("states")
    driver.click_widget("states-table")
    driver.scroll_wheel(view.start_grid, QPoint(), 10)
    assert view.start_grid.texts[1][:6] == ["−−−+", "−−−−", "4", "1", "0", "−6"]
    click_row(driver, view.start_grid, 1)
    assert driver.document.state.tolist() == [-1, -1, -1, 1]

    [menu] = [a.menu() for a in driver.window.action_manager.menus["Edit"].actions() if a.menu()]
    menu.aboutToShow.emit()
    submenus = {action.text(): action.menu() for action in menu.actions()}
    assert choose_entry(driver, submenus["All states"], "LaTeX").count(r"\\") == 17
    assert "| N2 | 1 | 0 | 1 | 1 |" in choose_entry(driver, submenus["Weights"], "Markdown")


def test_strip_shows_the_checkerboard_cycle(driver):
    board = np.where(np.indices((4, 4)).sum(0) % 2, 1, -1).astype(np.int8).ravel()
    cue = board * np.repeat(np.array([-1, 1], np.int8), 8)
    document = HopfieldDocument(state=cue, memories=board[None], memory_names=("Board",))
    driver.open_document(replace(document, shape=(4, 4), layout="picture", update="synchronous"))
    strip = driver.show_view("updates").strip
    for _ in range(2):
        driver.trigger_action("step")
    first, second, third = (frame.image for frame in strip.items)
    assert first == third != second
    driver.click_widget(strip, strip.list_cell_rects()[1].center())
    assert driver.document.state.tolist() == (-cue).tolist()

    driver.open_document(replace(document, shape=(4, 4), layout="picture", temperature=5.0))
    driver.show_view("updates")
    for clock in (1, 2):
        driver.trigger_action("step")
        assert [frame.clock for frame in strip.items] == [0, clock]


def test_pinned_runs_are_overlaid_compared_and_removed(driver):
    driver.open_document(create_network(5))
    plot = driver.show_view("energy").plot
    assert not driver.find_button("Pin this run")
    for neuron in (2, 3):
        driver.trigger_action("sweep")
        driver.click_button("Pin this run")
        driver.trigger_action("reset")
        driver.click_neuron(neuron)
    curves = [item for item in plot.items if isinstance(item, CurveItem) and item.dash_pattern]
    assert len({curve.dash_pattern for curve in curves}) == 2
    assert [curve.y[-1] for curve in curves] == [-10, -10]
    rows = driver.window.panel_area.get_view("pinned").rows
    assert [row.summary.lines[1].text[:13] for row in rows[1:3]] == [
        "−−+++ → +++++",
        "−−−++ → −−−−−",
    ]
    driver.click_widget(rows[1].remove_button)
    assert [run.label for run in driver.session.editor.pinned_runs.runs] == ["Run 2"]
    driver.trigger_action("unpin-runs")
    assert not any(getattr(item, "dash_pattern", ()) for item in plot.items)


@pytest.mark.parametrize("model", get_models(), ids=lambda model: model.document_type.__name__)
def test_every_model_pins_a_run_and_copies_its_tables(driver, model):
    documents = [preset.create_document() for preset in model.presets[:1]]
    driver.open_document(next(iter(documents), None) or model.document_type())
    if driver.document.has_ended:
        driver.click_neuron(0)
    driver.trigger_action("sweep" if driver.document.has_sweeps else "step")
    driver.trigger_action("pin-run")
    for spec in driver.window.panel_area.specs.values():
        if spec.has_table and spec.is_applicable(driver.session) and spec.id != "experiments":
            QApplication.clipboard().clear()
            tables.copy_table(driver.window, spec, format_text)
            driver.wait_for_update()
            text = QApplication.clipboard().text()
            rows = list(csv.reader(text.splitlines(), delimiter="\t"))
            view = driver.window.panel_area.get_view(spec.id)
            if isinstance(view, VectorTableView) and not view.rows:
                assert driver.errors.pop() == view.footer
            else:
                assert len(rows) > 1, spec.id
            assert len({len(row) for row in rows}) <= 1


def test_tables_of_memories_and_of_an_experiment(driver):
    memories = np.repeat(np.array([[1, -1, 1], [1, 1, -1]], np.int8), 8, axis=1)
    driver.open_document(
        HopfieldDocument(state=memories[0], memories=memories, memory_names=("A|1", "B"))
    )

    def copy_rows(view_id):
        spec = driver.window.panel_area.specs[view_id]
        tables.copy_table(driver.window, spec, format_text)
        driver.wait_for_update()
        return list(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))

    assert copy_rows("why")[0] == {"overlap": "A|1", "A|1": "1", "B": "-0.333333333333"}
    assert sum(int(row["runs"]) for row in copy_rows("attractors")) == 1000
    view = driver.window.panel_area.get_view("experiments")
    view.start_experiment("capacity", replace(view.history.settings, networks=1, neurons="20"))
    driver.wait_for_update()
    assert len(copy_rows("experiments")) == len(view.history.runs[-1].points)


def test_grid_network_shows_updates_and_pinned_runs_as_pictures(driver):
    board = np.where(np.indices((4, 4)).sum(0) % 2, 1, -1).astype(np.int8)
    cue = board.ravel() * np.where(np.arange(16) < 9, -1, 1).astype(np.int8)
    document = HopfieldDocument(state=cue, memories=board.reshape(1, 16), memory_names=("Board",))
    driver.open_document(replace(document, shape=(4, 4), layout="grid", update="synchronous"))
    driver.trigger_action("step")
    driver.click_button("As a table")
    view = driver.window.panel_area.panels["middle"].views["updates"]
    assert view.strip.isVisible()
    driver.click_button("Pin this run")
    driver.click_neuron(0)
    start, end = driver.show_view("pinned").rows[1].summary.pictures
    assert (start.ravel().tolist(), end.tolist()) == (cue.tolist(), (-board).tolist())
