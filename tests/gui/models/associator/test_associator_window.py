"""The linear associator and Grandmother, driven by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

from core.models.associator.edits import LearnPair, RecallFrom
from core.models.associator.examples import from_pairs
from gui.widgets.form_dialog import FormDialog
from gui.widgets.plots.items import TextItem
from gui.widgets.theme import DARK, apply_theme

KEYS, VALUES, PAIRS = range(3)  # indices into `pattern_lists`

VIEW_IDS = ("pairs", "layers", "recall-error", "key-overlaps", "crosstalk", "associator-rules")


def select_row(driver, list_view, name):
    driver.click_widget(
        list_view.viewport(), list_view.get_row_rect(list_view.names.index(name)).center()
    )
    driver.finish_playback()


def choose_from_menu(driver, list_view, name, *entries):
    row = list_view.get_row_rect(list_view.names.index(name))
    driver.click_widget(list_view.viewport(), QPointF(row.right() - 10, row.center().y()))
    menu = popup = QApplication.activePopupWidget()
    for text in entries:
        entry = next(action for action in menu.actions() if action.text() == text)
        menu = QMenu.menuInAction(entry)
    popup.close()
    entry.trigger()
    driver.wait_for_update()


def run_action(driver, action):
    driver.click_widget(f"{action}-button")
    driver.finish_playback()


def get_icons(driver):
    return [
        illustration.icon
        for illustration in driver.session.circuit.illustrations
        if illustration.icon
    ]


@pytest.fixture
def panel(driver):
    """Grandmother's cookies, with her voice learned."""
    driver.trigger_action("new-grandmother")
    run_action(driver, "learn-pair")
    return driver.show_view("pairs")


def test_error_plot_shows_learned_pairs_whatever_is_recalled(driver):
    driver.trigger_action("new-grandmother")
    driver.apply_edits(LearnPair("Cookies", "Grandmother"))
    driver.trigger_action("sweep")
    driver.apply_edits(RecallFrom("Bread"))
    view = driver.show_view("recall-error")
    labels = [item.text for item in view.plot.items if isinstance(item, TextItem)]
    assert (view.headline, labels) == ("all pairs exact", ["Cookies: 0"])


def test_grandmother_example_learns_and_recalls_pairs(driver, panel):
    assert driver.banner_text == "Learned Cookies → Grandmother"
    run_action(driver, "recall-value")
    assert (driver.banner_text, get_icons(driver)) == (
        "Recalled Grandmother exactly",
        ["cookies", "grandmother"],
    )
    select_row(driver, panel.pattern_lists[KEYS].list_view, "Bread")
    assert driver.banner_text == "Recalled 0.5 × Grandmother"

    select_row(driver, panel.pattern_lists[KEYS].list_view, "Stew")
    select_row(driver, panel.pattern_lists[VALUES].list_view, "Aunt")
    run_action(driver, "learn-pair")
    assert panel.pattern_lists[PAIRS].list_view.names == ["Cookies → Grandmother", "Stew → Aunt"]

    select_row(driver, panel.pattern_lists[PAIRS].list_view, "Cookies → Grandmother")
    select_row(driver, panel.pattern_lists[VALUES].list_view, "Aunt")
    assert driver.banner_text == "Heard Aunt, recalled Grandmother"
    assert get_icons(driver) == ["cookies", "grandmother", "aunt"]
    select_row(driver, panel.pattern_lists[VALUES].list_view, "Aunt")
    assert (driver.banner_text, driver.errors) == ("Recalled Grandmother exactly", [])


def test_value_icon_is_positioned_beside_its_neurons(driver, panel):
    def get_icon_y(icon):
        return next(
            illustration.y
            for illustration in driver.session.circuit.illustrations
            if illustration.icon == icon
        )

    assert get_icon_y("grandmother") < -5
    select_row(driver, panel.pattern_lists[KEYS].list_view, "Stew")
    select_row(driver, panel.pattern_lists[VALUES].list_view, "Aunt")
    run_action(driver, "learn-pair")
    run_action(driver, "recall-value")
    assert get_icon_y("aunt") > 5


def test_custom_key_and_value_are_learned_and_recalled(driver, panel):
    driver.click_widget(panel.pattern_lists[KEYS].add_button)
    assert driver.errors == ["This is “Cookies”. Click neurons to make a different smell."]
    for vectors, neurons, name in (
        (panel.pattern_lists[KEYS], range(4, 8), "<b>Tea"),
        (panel.pattern_lists[VALUES], [15], "Al"),
    ):
        [clear_button] = [b for b in vectors.findChildren(QPushButton) if b.text() == "Clear"]
        driver.click_widget(clear_button)
        for neuron in neurons:
            driver.click_neuron(neuron)
        driver.click_widget(vectors.add_button)
        driver.enter_text(name)
    choose_from_menu(driver, panel.pattern_lists[KEYS].list_view, "<b>Tea", "Icon", "Coffee")
    run_action(driver, "learn-pair")
    run_action(driver, "recall-value")
    assert (driver.banner_text, get_icons(driver)) == ("Recalled Al exactly", ["coffee", "voice"])


def test_lists_support_keyboard_and_undo(driver, panel):
    panel.pattern_lists[KEYS].list_view.setFocus()
    driver.press_key(Qt.Key.Key_End)
    driver.press_key(Qt.Key.Key_Return)
    assert driver.banner_text == "Ready to learn Stew → Grandmother"
    driver.press_key(Qt.Key.Key_Home)
    driver.press_key(Qt.Key.Key_F2)
    driver.enter_text("Cake")
    assert panel.pattern_lists[PAIRS].list_view.names == ["Cake → Grandmother"]
    panel.pattern_lists[KEYS].list_view.setFocus()
    driver.press_key(Qt.Key.Key_Delete)
    assert (
        panel.pattern_lists[KEYS].list_view.names,
        panel.pattern_lists[PAIRS].list_view.names,
    ) == (("Bread", "Stew"), [])
    driver.trigger_action("undo")
    assert panel.pattern_lists[PAIRS].list_view.names == ["Cake → Grandmother"]


def test_window_shortcuts_work_when_list_has_focus(driver, panel):
    panel.pattern_lists[KEYS].list_view.setFocus()
    driver.press_key(Qt.Key.Key_H)
    assert not driver.document.learning


def test_learn_adds_no_pair_when_output_layer_is_silent(driver, panel):
    run_action(driver, "recall-value")
    run_action(driver, "learn-pair")
    assert driver.document.learning and len(driver.document.memory.pairs) == 1
    assert driver.session.circuit.get_warnings() == [
        "Auditory layer g is silent, so no weight will change"
    ]


def test_worked_matrix_follows_each_step(driver):
    driver.trigger_action("new-associator")
    driver.canvas.setFocus()
    QTest.mouseDClick(
        driver.canvas, Qt.MouseButton.LeftButton, pos=driver.get_neuron_position(1).toPoint()
    )
    driver.enter_text("0,5")
    worked = driver.show_view("worked")
    for _ in range(5):
        driver.trigger_action("step")
    assert worked.table.rows[1] == [
        ("γg₂f₁", 1, False),
        ("γg₂f₂", 0.5, True),
        ("γg₂f₃", None, False),
    ]
    assert driver.session.circuit.last_written_synapse == (4, 1)
    assert "= 0.5·2·0.5 = +0.5" in driver.show_view("arithmetic").text
    driver.trigger_action("back")
    assert worked.table.rows[1][1].value is None
    driver.move_mouse(worked, worked.get_cell_rect(2, 0).center())
    assert driver.session.selection.synapse == (5, 0)

    driver.trigger_action("sweep")
    driver.trigger_action("recall-value")
    driver.trigger_action("step")
    assert [cell.value for cell in worked.table.g] == [1.125, None, None]


def test_crosstalk_overlap_and_rule_views_show_expected_values(driver):
    driver.open_document(from_pairs([[1, -1, -1], [1, 1, -1]], [-1, 1]))
    run_action(driver, "recall-value")
    strips = driver.show_view("crosstalk").rows
    assert [strip.note for strip in strips] == ["A → A′", "B → B′", "W f"]
    assert [strip.values[0] for strip in strips] == pytest.approx([-1, 1 / 3, -2 / 3])
    assert driver.show_view("key-overlaps").rows[0].values == pytest.approx([1, 1 / 3])

    rules = driver.show_view("associator-rules")
    assert [c.text() for c in rules.rule_buttons.values()][:2] == [
        "Hebb\n0.333",
        "Pseudo-inverse\n0",
    ]
    driver.click_widget(rules.rule_buttons["pseudo-inverse"])
    assert driver.banner_text == "Recalled A′ exactly"
    driver.click_neuron(0)
    assert driver.show_view("key-overlaps").rows[-1].title.text == "f now"


def test_layers_can_be_resized_and_filled_with_random_pairs(driver):
    driver.trigger_action("new-associator")
    driver.show_view("layers")
    for name, size in (("f", "1000"), ("g", "1000"), ("g", "0")):
        driver.enter_text(size, driver.find_control(name))
    assert "from 1 to 4096" in driver.find_control("f").parent().error_label.text()
    driver.trigger_action("add-random-pairs")
    dialog = driver.window.findChild(FormDialog)
    driver.enter_text("5", dialog.form.controls["count"])
    assert driver.document.memory.weight_matrix.shape == (1000, 1000)
    assert len(driver.document.memory.pairs) == 5
    assert "worked" not in {spec.id for spec in driver.window.panel_area.list_visible_specs()}


@pytest.mark.parametrize("sizes", [(1, 1, 1), (300, 40, 300)])
def test_views_render_at_any_size(driver, sizes):
    count, pre_count, post_count = sizes
    rng = np.random.default_rng(0)
    driver.open_document(
        from_pairs(rng.normal(size=(count, pre_count)), rng.normal(size=(count, post_count)))
    )
    apply_theme(DARK)
    driver.trigger_action("step")
    for name in VIEW_IDS:
        assert not driver.show_view(name).grab().isNull()
    driver.trigger_action("forget")
    assert driver.show_view("crosstalk").rows == []
    assert driver.show_view("associator-rules").rule_buttons["hebb"].text() == "Hebb\n–"
    assert driver.errors == []
