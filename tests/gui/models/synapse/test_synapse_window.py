import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from core.document.edits import SetParameter
from core.models.synapse.choices import RULES


@pytest.fixture
def driver(driver):
    driver.trigger_action("new-synapse")
    return driver


def select_rule(driver, rule):
    driver.show_view("synapse")
    driver.click_button(RULES[rule].title)


def get_equation(driver):
    labels = driver.show_view("synapse").findChildren(QLabel)
    [equation] = [label.text() for label in labels if label.property("role") == "heading"]
    return equation


def get_visible_view_ids(driver):
    return {spec.id for spec in driver.window.panel_area.list_visible_specs()}


def test_weight_grows_only_when_both_neurons_are_active_during_playback(driver):
    assert driver.banner_text == "Δw = +0.1: the weight grows"
    driver.click_neuron(0)
    driver.trigger_action("run")
    driver.wait_for_ticks(2)
    assert driver.document.weights == (0,) and driver.banner_text == "Δw = 0: the weight stays"
    driver.click_neuron(0)
    driver.wait_for_ticks(5)
    assert driver.document.weights[0] > 0.4
    assert "= 0.1·1·1 = +0.1" in driver.show_view("arithmetic").text
    driver.click_neuron(1)
    learned_weight = driver.document.weights[0]
    driver.wait_for_ticks(2)
    assert driver.document.weights == (learned_weight,) and driver.session.playback.is_running


@pytest.mark.parametrize(
    ("rule", "view_id", "parameter"),
    [
        ("hebb", "four-cases", "hebb.gamma"),
        ("decay", "balance", "decay.decay"),
        ("covariance", "four-cases", "covariance.pre_threshold"),
        ("oja", "cloud", "cloud.covariance"),
        ("bcm", "sliding-threshold", "bcm.tau"),
        ("spike-timing", "timing-window", "spike_timing.tau_after"),
    ],
)
def test_panel_shows_equation_parameter_and_view_when_rule_is_selected(
    driver, rule, view_id, parameter
):
    select_rule(driver, rule)
    driver.trigger_action("sweep")
    assert get_equation(driver) in driver.show_view("arithmetic").text
    assert driver.find_control(parameter).isVisible()
    assert view_id in get_visible_view_ids(driver)
    driver.window.grab()
    assert driver.errors == []


def test_both_neurons_change_in_one_undo_step_when_case_is_clicked(driver):
    select_rule(driver, "covariance")
    cases = driver.show_view("four-cases")
    driver.click_widget(cases, cases.get_cell_rect(0, 1).center())
    assert (driver.document.inputs, driver.document.post) == ((0,), 1)
    assert cases.weight_changes[0, 1] == driver.document.weight_changes[0] == pytest.approx(-0.025)
    driver.trigger_action("undo")
    assert (driver.document.inputs, driver.document.post) == ((1,), 1)


def test_spike_interval_follows_drag_and_keys_and_reverts_when_escape_is_pressed(driver):
    select_rule(driver, "spike-timing")
    window = driver.show_view("timing-window")
    start, end = (window.plot.map_to_widget(ms, 0) for ms in (10, -40))
    driver.drag_mouse(window, start, end, release=False)
    assert driver.document.spike_timing.interval == pytest.approx(-40, abs=1)
    assert "A₋" in get_equation(driver)
    driver.press_key(Qt.Key.Key_Escape)
    driver.press_key(Qt.Key.Key_Left)
    assert driver.document.spike_timing.interval == 9


def test_weight_vector_follows_pointer_when_dragged_in_cloud(driver):
    select_rule(driver, "oja")
    cloud = driver.show_view("cloud")
    driver.drag_mouse(
        cloud,
        cloud.rect().center(),
        QPointF(*cloud.map_to_pixels(driver.document.distribution.get_axis() * 2)),
    )
    assert driver.document.distribution.compute_angle(driver.document.weight_matrix[0]) < 3
    assert "length 2.0" in driver.banner_text or "length 1.9" in driver.banner_text


def test_balance_view_shows_equilibrium_and_sets_weight_when_clicked(driver):
    select_rule(driver, "decay")
    driver.enter_text("0.25", driver.find_control("decay.decay"))
    balance = driver.show_view("balance")
    assert balance.displayed_curve.guide_x == pytest.approx(0.4)
    driver.click_widget(balance, balance.plot.map_to_widget(1, 0))
    assert driver.document.weights == (1,) and "shrinks" in driver.banner_text


def test_playback_stops_and_views_render_when_weights_diverge(driver):
    select_rule(driver, "bcm")
    driver.apply_edits(SetParameter("source", "cloud"), SetParameter("bcm.gamma", 1))
    driver.trigger_action("run")
    driver.finish_playback()
    assert not driver.session.playback.is_running and "ran away" in driver.banner_text
    for name in ("cloud", "sliding-threshold", "weight-history"):
        driver.show_view(name).grab()
    assert driver.errors == []


def test_form_shows_bounds_when_learning_rate_is_out_of_range(driver):
    form = driver.find_control("hebb.gamma").parent()
    driver.enter_text("7", form.controls["hebb.gamma"])
    assert "from 0 to 1" in form.error_label.text() and driver.document.hebb.gamma == 0.1
