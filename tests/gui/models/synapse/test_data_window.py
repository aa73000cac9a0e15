import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from gui.shell.files import dialogs

POINTS = np.random.default_rng(0).normal(size=(40, 2)) @ [[2, 1], [0, 0.3]] + (5, -5)
TABLE = "Lab 7\nx;y\n" + "\n".join(f"{x};{y}" for x, y in POINTS)


def test_tilted_cloud_shows_theory_and_pinned_path_and_rotates_in_3d(driver):
    driver.trigger_action("new-oja")
    driver.enter_text("60", driver.find_control("ellipse.angle"))
    driver.enter_text("0.3", driver.find_control("ellipse.ratio"))
    cloud = driver.show_view("data-cloud").content
    assert cloud.legend[1].text.replace("−", "") == "theory (0.5, 0.866)"
    driver.trigger_action("sweep")
    first_end = driver.document.weights
    driver.trigger_action("pin-run")
    driver.click_button("New random start")
    [(_, path)] = cloud.pinned_paths
    assert tuple(path[-1]) == first_end != driver.document.weights and len(path) > 2
    driver.click_widget(driver.find_control("ellipse.is_3d"))
    document, basis = driver.document, cloud.projection.basis
    driver.drag_mouse(cloud, QPointF(50, 50), QPointF(150, 80))
    assert driver.document is document and not np.allclose(cloud.projection.basis, basis)
    driver.window.grab()
    assert driver.errors == []


def test_pasted_table_becomes_points_in_one_undo_step(driver):
    start = driver.document
    QApplication.clipboard().setText(TABLE)
    driver.trigger_action("paste")
    assert np.array_equal(driver.document.points.values, POINTS)
    assert driver.show_view("theory").rows[1].values[0] ** 2 == pytest.approx(0.8, abs=0.03)
    driver.click_widget(driver.find_control("points.is_centered"))
    assert driver.show_view("theory").rows[1].values[0] ** 2 == pytest.approx(0.5, abs=0.1)
    driver.trigger_action("undo")
    driver.trigger_action("undo")
    assert driver.document.title == start.title and driver.document.size == start.size


def test_opened_pictures_are_drawn_beside_eigenvectors(driver, tmp_path, monkeypatch):
    np.save(tmp_path / "digits.npy", np.random.default_rng(0).random((50, 6, 5)))
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [tmp_path / "digits.npy"])
    driver.trigger_action("new-oja")
    driver.click_button("Open points or pictures…")
    assert driver.window.panel_area.panels["stage"].current_spec.id == "component-pictures"
    columns = driver.show_view("component-pictures").content.columns
    assert [len(column) for column in columns] == [1] + [2] * 6
    assert columns[1][0][0].size().toTuple() == (5, 6)
    for view_id in ("component-pictures", "data-cloud", "canvas"):
        driver.show_view(view_id).grab()
    assert driver.errors == []
