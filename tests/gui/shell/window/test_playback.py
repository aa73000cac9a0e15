import math
import time

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLineEdit

from core.document.playback import UNLIMITED_SPEED
from core.models.hopfield.presets import create_network

Key = Qt.Key


@pytest.fixture
def stochastic_driver(driver):
    driver.open_document(replace(create_network(6, "random"), temperature=2.0))
    return driver


def test_step_sweep_back_and_reset_move_clock(stochastic_driver):
    start, clocks = stochastic_driver.document.state, []
    for name in ("step", "step", "sweep", "sweep", "back", "reset"):
        stochastic_driver.click_widget(f"{name}-button")
        clocks.append(stochastic_driver.document.clock)
    assert clocks == [1, 2, 6, 12, 11, 0]
    assert (stochastic_driver.document.state == start).all()
    stochastic_driver.trigger_action("undo")
    assert stochastic_driver.document.clock == 11


def test_speed_sets_updates_per_second(stochastic_driver):
    speed = stochastic_driver.window.playback_bar.speed_slider
    stochastic_driver.click_widget(speed, QPointF(1, 10))
    with stochastic_driver.use_manual_clock():
        stochastic_driver.press_key(Key.Key_Space)
        stochastic_driver.advance_frames(35, seconds=0.1)
        assert stochastic_driver.document.clock == 3
        stochastic_driver.press_key(Key.Key_Plus)
        stochastic_driver.advance_frames(20, seconds=0.1)
        stochastic_driver.press_key(Key.Key_Space)
        stochastic_driver.advance_frames(20, seconds=0.1)
    assert stochastic_driver.document.clock == 7


def test_idle_slice_advances_run_only_when_updates_are_overdue(stochastic_driver):
    session = stochastic_driver.session
    session.acquire_playback().start_playback()
    assert not session.run_idle_slice(math.inf) and stochastic_driver.document.clock == 0
    session.playback.speed_override = 20
    session.playback.advance_frame(1.0, budget_seconds=0)
    assert session.document.clock < 20
    assert all(session.run_idle_slice(math.inf) for _ in range(20 - session.document.clock))
    assert not session.run_idle_slice(math.inf) and session.document.clock == 20
    session.playback.speed_override = UNLIMITED_SPEED
    assert not session.run_idle_slice(time.perf_counter()) and session.document.clock == 20
    assert session.run_idle_slice(math.inf) and stochastic_driver.document.clock > 20
    session.playback.pause()
    assert not session.run_idle_slice(math.inf)


def test_timeline_and_plot_seek(stochastic_driver):
    for _ in range(2):
        stochastic_driver.trigger_action("sweep")
    timeline = stochastic_driver.window.playback_bar.timeline_slider
    plot = stochastic_driver.show_view("energy").plot
    stochastic_driver.drag_mouse(
        timeline, QPointF(timeline.width() - 9, 10), QPointF(timeline.width() / 2, 10)
    )
    assert stochastic_driver.document.clock == 6
    stochastic_driver.click_widget(plot, plot.map_to_widget(9, sum(plot.y_range) / 2))
    assert (stochastic_driver.document.clock, timeline.value()) == (9, 9)


def test_playback_continues_and_trace_is_marked_when_edited(stochastic_driver):
    stochastic_driver.trigger_action("run")
    stochastic_driver.wait_for_ticks(2)
    clock = stochastic_driver.document.clock
    stochastic_driver.click_neuron(0)
    stochastic_driver.wait_for_ticks(2)
    assert stochastic_driver.session.timeline.trace.edit_clocks == (clock,)
    assert stochastic_driver.document.clock > clock


def test_two_cycle_is_reported_when_order_is_synchronous(driver):
    driver.open_document(create_network(2, "ones"))
    driver.click_neuron(0)
    order = driver.window.playback_bar.choice_box
    order.setFocus()
    driver.press_key(Key.Key_End)
    driver.trigger_action("run")
    driver.wait_until(lambda: "cycle of length 2" in driver.banner_text)
    assert "Synchronous" in driver.canvas.warning_text


def test_run_shows_hint_when_state_is_fixed_point(driver):
    driver.trigger_action("run")
    assert "Click a neuron" in driver.window.notifications.texts[0]
    assert not driver.session.playback.is_running


def test_form_shows_bounds_when_parameter_is_out_of_range(driver):
    field = driver.show_view("network").findChild(QLineEdit, "temperature")
    driver.enter_text("-3", field)
    assert "from 0 to 100" in field.parent().error_label.text()
    driver.enter_text("0,5", field)
    assert driver.document.temperature == 0.5 and field.parent().error_label.isHidden()


def test_new_network_dialog_validates_size_and_builds_network(driver):
    driver.trigger_action("new-network")
    dialog = driver.window.findChild(QLineEdit, "size").window()
    dialog.form.controls["weights"].activated.emit(2)
    driver.enter_text("5000", dialog.form.controls["size"])
    assert "4,096" in dialog.form.error_label.text()
    driver.enter_text("7", dialog.form.controls["size"])
    assert driver.document.size == 7 and driver.document.given.any()
