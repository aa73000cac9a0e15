import csv

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from core.analysis.experiments.capacity import CapacityExperiment
from core.analysis.experiments.catalog import EXPERIMENTS
from core.analysis.experiments.thermal import AnnealingExperiment, TemperatureExperiment
from core.document.editor import Editor
from core.jobs import run_job
from core.models.hopfield.memories import create_picture_network
from core.parameters import with_value
from core.patterns.cues import draw_random_spins
from core.random_stream import RandomStream
from gui.analysis.experiments.feature import get_experiment_view
from gui.shell.files import dialogs
from gui.widgets.tasks import ThreadTask


@pytest.fixture
def view(driver, monkeypatch):
    """The capacity experiment, run to its end. All experiments are made small."""
    for name, row in EXPERIMENTS.items():
        small = with_value(replace(row.settings, networks=1), "neurons", "36")
        if hasattr(small, "dreams"):
            small = replace(small, dreams="0, 10")
        if name == "capacity":
            small = CapacityExperiment("36, 100", "0.05, 0.15, 0.3", networks=3)
        monkeypatch.setitem(EXPERIMENTS, name, row._replace(settings=small))
    driver.trigger_action("experiment-capacity")
    return get_experiment_view(driver.window)


def get_stage_view_id(driver):
    return driver.window.panel_area.panels["stage"].current_spec.id


def get_legend_texts(view):
    return [text for text, _, _ in view.figure.legends[0].entries]


def test_chart_has_points_and_labelled_theory_when_experiment_runs(driver, view):
    assert get_stage_view_id(driver) == "experiments"
    assert len(view.figure.plots[0].points) == 6
    assert get_legend_texts(view) == [
        "N = 36",
        "N = 100",
        "Theory: Hebb’s limit for ±1 units, α = 0.138",
    ]
    assert view.status_label.text().startswith("Done")


def test_every_experiment_draws_all_charts(driver, view):
    for name in EXPERIMENTS:
        driver.trigger_action(f"experiment-{name}")
        if view.tabs:
            driver.click_widget(view.tabs[None])
        assert len(view.figure.plots) == len(view.history.runs[0].charts)
        assert all(plot.points and plot.isVisible() for plot in view.figure.plots)
        driver.window.grab()
    assert driver.errors == []


def test_points_are_kept_when_experiment_is_cancelled(driver, view):
    view.start_experiment("capacity", replace(view.history.settings, networks=1000))
    driver.wait_until(
        lambda: (
            view.run_button.text() == "Cancel"
            and not view.task.is_active
            and view.figure.plots[0].points
        )
    )
    assert view.status_label.text().startswith("Running")
    QTest.mouseClick(view.run_button, Qt.MouseButton.LeftButton)
    driver.wait_for_update()
    assert 0 < view.history.runs[0].progress < 0.5
    assert view.figure.plots[0].points and view.status_label.text().startswith("Cancelled")
    assert not driver.session.is_busy


def test_trial_opens_undoably_when_point_is_clicked(driver, view):
    original_document, plot = driver.document, view.figure.plots[0]
    mark = plot.points[-1]
    driver.move_mouse(plot, plot.get_widget_position(mark) + QPointF(4, 4))
    assert view.readout_label.text().startswith("N = 100, load 0.3 (P = 30): ")
    driver.click_widget(plot, plot.get_widget_position(mark))
    assert get_stage_view_id(driver) == "canvas"
    trial = mark.select_trial()
    assert np.array_equal(
        driver.document.patterns, run_job(trial.setup.generate_patterns(trial.schedule.seed))
    )
    driver.trigger_action("run")
    driver.finish_playback()
    recalled = driver.document.run.overlaps[trial.cue.memory_indices[0]] > 0.9
    assert driver.document.has_ended and recalled == (mark.value > 0.5)
    driver.trigger_action("undo")
    assert not driver.document.find_changed_fields(original_document)


def test_annealing_trial_reproduces_measured_result_when_cooled(driver, view):
    view.start_experiment("annealing", AnnealingExperiment("0.1, 0.6", 900, networks=1))
    driver.wait_for_update()
    for mark in view.figure.plots[0].points[:2]:
        view.figure.point_selected.emit(mark)
        driver.wait_for_update()
        assert driver.document.temperature == mark.x
        driver.click_widget(
            next(b for b in driver.window.findChildren(QPushButton) if b.text() == "Cool it")
        )
        driver.session.acquire_playback().seek_clock(10**5)
        driver.wait_for_update()
        assert (
            driver.document.has_ended
            and (abs(driver.document.run.overlaps).max() > 0.9) == mark.value
        )
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def test_experiment_uses_thread_when_network_is_large(driver, view):
    view.start_experiment(
        "temperature", TemperatureExperiment("0.5", 140_000, sweeps=6, networks=1)
    )
    assert isinstance(driver.session.tasks[-1], ThreadTask)
    driver.wait_for_update()
    assert view.figure.plots[0].points[0].value == pytest.approx(0.9575, abs=0.01)


def test_capacity_uses_small_networks_when_rule_is_perceptron(driver, view):
    view.start_experiment("capacity", CapacityExperiment(rule="perceptron"))
    assert {point.get_value("neurons") for point in view.history.runs[-1].points} == {20, 50}
    view.run_button.click()


def test_no_trial_opens_when_click_misses_points(driver, view):
    plot = view.figure.plots[0]
    driver.click_widget(plot, plot.map_to_widget(0.05, 0.2))
    assert get_stage_view_id(driver) == "experiments" and driver.document.size == 3


def test_keyboard_selects_and_opens_points(driver, view):
    view.figure.plots[0].setFocus()
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Return):
        driver.press_key(key)
    assert driver.document.patterns.shape == (30, 100)


def test_trial_does_not_inherit_path_of_open_file(driver, view, tmp_path):
    driver.session.set_user_editor(Editor(driver.document, tmp_path / "mine.hebb"))
    driver.show_view("experiments")
    plot = view.figure.plots[0]
    driver.click_widget(plot, plot.get_widget_position(plot.points[-1]))
    assert driver.document.size == 100 and driver.session.editor.path is None


def test_run_is_replaced_when_settings_change_unless_kept(driver, view):
    driver.enter_text("7", view.form.controls["seed"])
    assert [run.experiment.seed for run in view.history.runs] == [7]
    driver.click_widget(view.compare_button)
    driver.enter_text("8", view.form.controls["seed"])
    assert get_legend_texts(view)[::2][:2] == ["N = 36 · Seed 7", "N = 36 · Seed 8"]
    assert len(view.figure.plots[0].points) == 12
    driver.click_widget(view.clear_button)
    assert len(view.figure.plots[0].points) == 6


def test_chart_is_kept_when_settings_exceed_memory_limit(driver, view):
    (before,) = view.history.runs
    driver.enter_text("1000000", view.form.controls["neurons"])
    assert "patterns × neurons" in view.form.error_label.text()
    assert view.history.runs == [before] and view.form.controls["neurons"].text() == "1000000"


def test_noise_experiment_uses_document_memories(driver, view):
    pixels = draw_random_spins(200, RandomStream(0)).reshape(2, 10, 10)
    driver.open_document(create_picture_network(pixels, ["<b>Cat", "Dog"]))
    driver.trigger_action("experiment-noise")
    source = view.form.controls["source"]
    source.setFocus()
    driver.press_key(Qt.Key.Key_Down)
    assert (
        get_legend_texts(view) == ["<b>Cat", "Dog"] and not view.form.controls["rule"].isEnabled()
    )
    plot = view.figure.plots[0]
    mark = plot.points[9]
    driver.click_widget(plot, plot.get_widget_position(mark))
    assert np.array_equal(driver.document.patterns, pixels.reshape(2, -1))
    assert driver.document.run.overlaps.max() == pytest.approx(1 - 2 * mark.x)


def test_settings_collapse_when_view_is_narrow(driver, view):
    assert view.picker.isVisible() and view.form.isVisible()
    driver.window.resize(1000, 600)
    driver.open_lesson("capacity")
    driver.session.go_to_step(3)
    driver.wait_for_update()
    assert view.isVisible() and not (view.picker.isVisible() or view.form.isVisible())
    driver.click_widget(view.settings_button)
    assert view.form.isVisible() and view.picker_button.isVisible()


def test_playback_pauses_when_experiment_covers_canvas(driver, view):
    driver.open_document(replace(driver.document, temperature=1.0))
    driver.trigger_action("run")
    driver.trigger_action("experiment-capacity")
    assert get_stage_view_id(driver) == "experiments" and not driver.session.playback.is_running
    driver.trigger_action("run")
    assert get_stage_view_id(driver) == "canvas"
    driver.click_widget("tab-experiments")
    assert get_stage_view_id(driver) == "experiments" and not driver.session.playback.is_running


@pytest.mark.parametrize("suffix", [".csv", ".svg"])
def test_save_writes_table_or_figure(driver, view, tmp_path, monkeypatch, suffix):
    path = tmp_path / f"out{suffix}"
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: path)
    driver.click_widget(view.save_button)
    if suffix == ".csv":
        assert len(list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))) == 6
    else:
        assert "Theory: Hebb’s limit" in path.read_text("utf-8")


def test_every_chart_updates_when_points_are_arriving(driver, view):
    view.select_chart(None)
    view.start_experiment("capacity", CapacityExperiment("36", "0.05, 0.15", networks=1000))
    with driver.use_manual_clock():
        for _ in range(5000):
            driver.advance_frames(seconds=1 / 60, budget=0)
            if not view.task.is_active and all(len(plot.points) == 2 for plot in view.figure.plots):
                break
    assert view.is_running and len(view.figure.plots) > 1
    assert all(len(plot.points) == 2 for plot in view.figure.plots)


def test_charts_are_rebuilt_when_their_task_was_cancelled(driver, view, monkeypatch):
    monkeypatch.setattr("gui.shell.session.RUN_BUDGET_SECONDS", 0)
    view.select_chart(None)
    with driver.use_manual_clock():
        driver.advance_frames(budget=0)
        driver.session.stop_activity()
    assert len(view.figure.plots) == 1
    driver.wait_for_update()
    assert len(view.figure.plots) == len(view.history.runs[0].charts)


def test_held_tab_has_no_effect_when_experiment_changes(driver, view):
    tab = view.tabs[3]
    QTest.mousePress(tab, Qt.MouseButton.LeftButton)
    view.apply_display_option("unlearning")
    QTest.mouseRelease(tab, Qt.MouseButton.LeftButton)
    driver.wait_for_update()
    assert (
        view.history.chart_index == EXPERIMENTS["unlearning"].default_chart_index
        and view.figure.plots
    )
