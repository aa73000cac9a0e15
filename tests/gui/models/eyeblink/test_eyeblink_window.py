import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QPushButton

from core.document.edits import RenameNeuron, SetParameter
from core.models.eyeblink.edits import SetSchedule
from core.models.eyeblink.neurons import FIRST_CUE, PUFF, RESPONSE
from core.models.eyeblink.schedules import ConditioningPhase
from gui.widgets.plots.items import CurveItem


@pytest.fixture
def driver(driver):
    driver.trigger_action("new-eyeblink")
    return driver


def get_eye_icon(driver):
    return driver.session.circuit.get_neuron_label(RESPONSE).icon


def test_tone_triggers_blink_when_paired_five_times_manually(driver):
    panel = driver.show_view("conditioning")
    for _ in range(5):
        driver.click_neuron(FIRST_CUE)
        assert get_eye_icon(driver) == "eye-open"
        driver.click_neuron(PUFF)
        assert get_eye_icon(driver) == "eye-shut"
        driver.trigger_action("step")
    driver.click_widget(panel.trial_buttons[FIRST_CUE,])
    assert (get_eye_icon(driver), driver.banner_text) == ("eye-shut", "By hand: Tone alone → Blink")
    driver.finish_playback()
    assert (driver.document.trials, driver.document.position) == (6, 0)


def test_every_trial_counts_when_given_in_quick_succession(driver):
    driver.click_widget("timed")
    for _ in range(3):
        driver.trigger_action("give-pair")
    driver.finish_playback()
    assert driver.document.trials == 3 and not driver.session.playback.is_running


def test_weight_plot_counts_trials_and_seeks_when_clicked(driver):
    driver.trigger_action("give-puff")
    driver.finish_playback()
    driver.trigger_action("run")
    driver.finish_playback()
    view = driver.show_view("trial-weights")
    assert view.history.weights[:, 0].tolist() == [0, *(k / 8 for k in range(11))]
    assert view.history.phase_boundaries == [1, 11]
    driver.click_widget(view.plot, view.plot.map_to_widget(5, 0.5))
    assert driver.banner_text == "After 5 trials: Tone alone → nothing (strength 0.5)"


def test_learning_stops_in_one_undo_step_when_puff_is_dragged_before_tone(driver):
    driver.click_widget("timed")
    course, curve = driver.show_view("trial-course"), driver.show_view("interval-curve")
    assert curve.headline == "11 pairings"
    start, end = (
        QPointF(course.map_time_to_x(ms + 25), course.compute_lanes()[1].center_y)
        for ms in (250, -150)
    )
    driver.drag_mouse(course, start, end)
    assert (driver.document.timing.interval, curve.headline) == (-150, "never enough")
    driver.trigger_action("undo")
    driver.press_key(Qt.Key.Key_Right)
    assert driver.document.timing.interval == 260
    driver.click_widget(curve, curve.plot.map_to_widget(800, 0))
    assert driver.document.timing.interval == pytest.approx(800, abs=10)


def test_schedule_editor_adds_changes_and_removes_phases(driver):
    editor = driver.show_view("conditioning").schedule_editor
    driver.click_widget(editor.add_button)
    driver.enter_text("4", editor.count_editors[1])
    editor.kind_boxes[1].setFocus()
    driver.press_key(Qt.Key.Key_Down)
    assert driver.document.schedule == (
        ConditioningPhase("paired", 10),
        ConditioningPhase("unpaired", 4),
    )
    driver.enter_text("0", editor.count_editors[0])
    field = editor.count_editors[0]
    assert "from 1 to 200" in field.error_popup.text() and field.text() == "0"
    driver.click_widget(
        next(b for b in editor.findChildren(QPushButton) if b.isVisible() and not b.text())
    )
    assert driver.document.schedule == (ConditioningPhase("unpaired", 4),)


def test_comparison_plots_both_rules_when_protocol_is_blocking(driver):
    driver.trigger_action("protocol-blocking")
    plots = driver.show_view("rules-compared").plots
    light_weights = {rule: get_curves(plot)[-1].y[-1] for rule, plot in plots.items()}
    assert light_weights == pytest.approx({"hebb": 4, "rescorla-wagner": 0.0057644}, rel=1e-4)


def get_curves(plot):
    return [mark for mark in plot.items if isinstance(mark, CurveItem)]


def test_legend_appears_when_second_cue_is_enabled(driver):
    legend = driver.show_view("trial-weights").legend
    assert not legend.isVisible()
    driver.click_widget("second_cue")
    driver.session.apply_edit(RenameNeuron(FIRST_CUE, "Bell"))
    driver.wait_for_update()
    assert legend.isVisible() and [name.text() for name in legend.labels] == [
        "── Bell",
        "- - Light",
    ]


def test_controls_show_plain_text_when_neuron_is_renamed(driver):
    driver.apply_edits(RenameNeuron(FIRST_CUE, "<b>a&b"))
    panel = driver.show_view("conditioning")
    assert panel.trial_buttons[FIRST_CUE,].text() == "<b>a&&b"
    assert panel.schedule_editor.kind_boxes[0].currentText() == "<b>a&b + Air puff"


@pytest.mark.parametrize("phases", [(), (ConditioningPhase("unpaired", 200, "both"),) * 8])
def test_views_render_when_schedule_is_empty_or_longest(driver, phases):
    for edit in (
        SetParameter("timed", True),
        SetParameter("reflex", 0),
        SetParameter("threshold", 0),
        SetSchedule(phases),
    ):
        driver.session.apply_edit(edit)
    for name in ("trial-weights", "interval-curve", "trial-course", "rules-compared"):
        driver.show_view(name).grab()
    assert driver.errors == []
