"""The attention model's views, with mouse and key events."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from core.document.edits import ClearLearnedState
from core.models.attention.spec import create_picture_example, create_plane_example
from gui.app.command_line import main


def drop_file(driver, path):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path)])
    driver.window.document_manager.open_mime_data(mime_data)
    driver.wait_for_update()


def test_scribble_is_repaired_and_slider_crosses_three_regimes(driver):
    driver.open_document(create_picture_example())
    stage = driver.show_view("picture-recall")
    view, cue = stage.content, driver.document.cue
    cue_rect, result_rect = view.compute_picture_rects()
    driver.drag_mouse(view, cue_rect.center(), cue_rect.topRight())
    driver.finish_playback()
    assert stage.banner.text() == "Recalled Fox" and not np.array_equal(driver.document.cue, cue)
    color = view.grab().toImage().pixelColor((result_rect.center() - QPointF(0, 20)).toPoint())
    assert color.red() > 200 > 100 > color.green()
    driver.trigger_action("undo")
    assert driver.document.cue is cue
    driver.activate_window(driver.window)
    driver.press_key(Qt.Key.Key_N)
    assert driver.document.cue[-3000:].std() > 0.2
    driver.press_key(Qt.Key.Key_H)
    assert np.ptp(driver.document.cue[-3000:]) == 0
    driver.click_button("Mask")
    driver.click_widget(view, cue_rect.topLeft() + QPointF(3, 3))
    assert driver.document.cue[:3].tolist() == [0.5] * 3
    driver.click_widget(view, view.bars.get_column_rect(8).center())
    for fraction, expected in [
        (0, "One average of all 12"),
        (0.37, "An average of Daisy, Sun"),
        (1, "Recalled Daisy"),
    ]:
        driver.click_widget(stage.slider, QPointF(8 + fraction * (stage.slider.width() - 17), 5))
        assert stage.banner.text().startswith(expected) and driver.session.timeline.start.clock == 0
    assert len(driver.show_view("query-keys-values").create_table().rows) == 12
    driver.show_view("canvas")
    driver.click_neuron(0)
    assert driver.document.to_picture(driver.document.cue)[0, 0].tolist() == [237, 41, 140]
    driver.apply_edits(ClearLearnedState())
    for view_id in ("query-keys-values", "picture-recall"):
        assert "no memories" in driver.show_view(view_id).banner.text()
    driver.pause_when_idle(0)
    assert not driver.errors


def test_dropped_and_pasted_pictures_keep_their_color(driver, tmp_path):
    driver.open_document(create_picture_example())
    Image.new("RGB", (300, 200), (200, 30, 90)).save(tmp_path / "rose.png")
    drop_file(driver, tmp_path / "rose.png")
    assert driver.document.labels[-1] == "rose"
    assert (driver.document.pictures[-1] == (200, 30, 90)).all()
    driver.click_button("Use only as the cue")
    assert driver.document.memory_count == 12 and driver.document.cue[0] == 200 / 255
    image, mime_data = QImage(9, 9, QImage.Format.Format_RGB32), QMimeData()
    image.fill(QColor(1, 2, 250))
    mime_data.setImageData(image)
    driver.window.document_manager.open_mime_data(mime_data)
    driver.wait_for_update()
    driver.click_button("Remove the others")
    assert driver.document.pictures[:, 0, 0].tolist() == [[1, 2, 250]]
    (tmp_path / "points.csv").write_text("0.5,-2\n3,4\n1,1\n")
    drop_file(driver, tmp_path / "points.csv")
    assert driver.document.has_pictures
    driver.click_button("Replace the memories")
    assert driver.document.memories.shape == (3, 2) and not driver.errors


def test_memories_are_dragged_added_and_removed_in_plane(driver):
    driver.open_document(create_plane_example())
    view = driver.show_view("attention-plane").content
    driver.show_view("attention-landscape")

    def get_position(x, y):
        return QPointF(*view.viewport.camera.project_points(np.array([x, y, 0])))

    driver.drag_mouse(view, get_position(-0.7, 0.3), get_position(0.8, -0.7))
    assert driver.document.memories[0] == pytest.approx([0.8, -0.7], abs=0.02)
    assert driver.document.has_converged and driver.document.weights[0] > 0.9
    assert len(driver.session.editor.undo_stack) == 1
    driver.click_widget(view, get_position(0.9, 0.9))
    driver.finish_playback()
    assert driver.document.weights[3:6].sum() > 0.95
    QTest.mouseDClick(view, Qt.MouseButton.LeftButton, pos=get_position(-0.8, -0.8).toPoint())
    driver.wait_for_update()
    assert driver.document.memories[9] == pytest.approx([-0.8, -0.8], abs=0.02)
    driver.click_widget(view, get_position(0.8, -0.7), Qt.MouseButton.RightButton)
    assert driver.document.labels == tuple("BCDEFGHIJ")
    driver.apply_edits(ClearLearnedState())
    driver.show_view("canvas")
    driver.show_view("attention-bars")
    driver.pause_when_idle(0)
    assert not driver.errors


def test_command_line_stores_pictures_and_exports_energy(qapp, tmp_path, capsys):
    for name in ("red", "blue"):
        Image.new("RGB", (8, 8), name).save(tmp_path / f"{name}.png")
    arguments = ["--attention", *map(str, tmp_path.iterdir()), "--export", str(tmp_path / "o.csv")]
    assert main(arguments) == 0
    header, *rows = (tmp_path / "o.csv").read_text().splitlines()
    assert header == "update,energy,top weight"
    assert float(rows[-1].split(",")[1]) == pytest.approx(np.log(2) / 64)
    assert main([*arguments, "--shape", "8x8"]) == 2
    assert "--shape does not go with --attention" in capsys.readouterr().err
