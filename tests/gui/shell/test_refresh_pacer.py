import math
from unittest.mock import patch

import pytest
from PySide6.QtWidgets import QApplication

from core.document.edits import SetParameter, SetWeight
from core.models.hopfield.presets import create_network
from gui.shell import refresh_pacer
from gui.views.canvas import graph_scene

VIEW_IDS = ("canvas", "energy", "states", "arithmetic")


def list_stale_view_ids(driver):
    views = {view_id: driver.window.panel_area.get_view(view_id) for view_id in VIEW_IDS}
    assert all(view.isVisible() for view in views.values())
    return [name for name, view in views.items() if view.session.document is not driver.document]


def record_drag(driver, gesture, weights):
    """Apply one edit per frame, and return the stale views after each frame."""
    stale_view_ids = []
    for weight in weights:
        driver.session.apply_edit(SetWeight(0, 1, weight), gesture)
        driver.session.flush_action_queue()
        driver.advance_frames()
        stale_view_ids.append(list_stale_view_ids(driver))
    return stale_view_ids


def test_side_panels_alternate_only_in_a_slow_drag(driver, monkeypatch):
    driver.show_view("states")
    monkeypatch.setattr(refresh_pacer, "MAX_FRAME_CPU_SECONDS", math.inf)
    with driver.use_manual_clock():
        assert record_drag(driver, object(), (2, 3, 4)) == [[], [], []]
        monkeypatch.setattr(refresh_pacer, "MAX_FRAME_CPU_SECONDS", -1)
        assert record_drag(driver, None, (5, 6, 7)) == [[], [], []]
        expected = [[], ["arithmetic"], ["energy", "states"], ["arithmetic"]]
        assert record_drag(driver, object(), (2, 3, 4, 5)) == expected


def test_deferred_panel_refreshes_without_further_input(driver, monkeypatch):
    driver.show_view("states")
    driver.wait_for_idle()
    monkeypatch.setattr(refresh_pacer, "MAX_FRAME_CPU_SECONDS", -1)
    session, gesture, stale_view_ids = driver.session, object(), []
    for weight in (2, 3):
        session.apply_edit(SetWeight(0, 1, weight), gesture)
        session.flush_action_queue()
        session._frame_timer.stop()  # This frame replaces the one that the edit requested.
        session.advance_frame(0)
        stale_view_ids.append(list_stale_view_ids(driver))
    assert stale_view_ids == [[], ["arithmetic"]]
    driver.wait_for_idle()
    assert list_stale_view_ids(driver) == []


def test_label_layout_survives_a_change_of_drawing_order(driver):
    driver.open_document(create_network(3, "ones"))
    driver.apply_edits(SetWeight(0, 2, 3), SetWeight(1, 2, 3), SetWeight(0, 1, 2))
    scene = driver.canvas.scene
    labels, pairs = scene.labels, scene.edges.pairs
    driver.apply_edits(SetWeight(0, 1, 4))
    assert scene.edges.pairs != pairs
    assert scene.labels is labels


def test_side_panels_alternate_in_a_slow_run_and_are_current_after_it(driver, monkeypatch):
    driver.open_document(create_network(5, "random"))
    driver.apply_edits(SetParameter("temperature", 1))
    driver.show_view("states")
    monkeypatch.setattr(refresh_pacer, "MAX_FRAME_CPU_SECONDS", -1)
    with driver.use_manual_clock():
        driver.session.start_playback()
        stale_view_ids = []
        for _ in range(3):
            driver.advance_frames(seconds=1)
            stale_view_ids.append(list_stale_view_ids(driver))
        assert stale_view_ids == [[], ["arithmetic"], ["energy", "states"]]
        driver.session.playback.pause()
        driver.advance_frames(seconds=1)
        assert list_stale_view_ids(driver) == []
        monkeypatch.setattr(refresh_pacer, "MAX_FRAME_CPU_SECONDS", math.inf)
        driver.session.start_playback()
        driver.advance_frames(3, seconds=1)
        assert list_stale_view_ids(driver) == []


def test_middle_view_is_painted_one_frame_after_its_paced_refresh(driver, monkeypatch):
    view, gesture, paint_counts = driver.show_view("states"), object(), []
    driver.apply_edits(SetWeight(0, 1, 1.5))  # The first edit shows a button, which repaints.
    driver.wait_for_idle()
    monkeypatch.setattr(refresh_pacer, "MAX_FRAME_CPU_SECONDS", -1)
    with driver.use_manual_clock(), patch.object(view, "paint", wraps=view.paint) as paint:
        for weight in (2, 3, 4, 5):
            record_drag(driver, gesture, [weight])
            QApplication.processEvents()
            paint_counts.append(paint.call_count)
        assert paint_counts == [1, 1, 2, 2]
        view.grab()  # An export does not wait for the next frame.
        assert paint.call_count == 3


@pytest.mark.parametrize("weights", [(0.5, 0.7, -0.4), (0.5, 9, 8), (0.5, 0, 0.3)])
def test_cached_synapses_match_a_complete_drawing(driver, monkeypatch, weights):
    driver.open_document(create_network(12, "random"))
    for weight in weights:
        driver.apply_edits(SetWeight(0, 1, weight))  # It is drawn on top, but crosses no other.
        cached_images = [driver.canvas.grab().toImage() for _ in range(2)]
        with monkeypatch.context() as context:
            context.setattr(graph_scene, "MIN_CACHED_EDGES", math.inf)
            assert cached_images == [driver.canvas.grab().toImage()] * 2
