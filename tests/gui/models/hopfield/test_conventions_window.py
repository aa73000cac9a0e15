from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.models.hopfield.memories import StoreState
from core.models.hopfield.presets import create_network


def select_choice(driver, path, key):
    choice_box = driver.find_control(path)
    choice_box.setFocus()
    for _ in range(choice_box.keys.index(key) - choice_box.currentIndex()):
        QTest.keyClick(choice_box, Qt.Key.Key_Down)
        driver.wait_for_update()


def test_conventions_and_flip_count_change_the_run(create_driver):
    driver = create_driver((960, 540))
    driver.open_document(create_network(4))
    driver.apply_edits(StoreState(signs="++++"))
    driver.show_view("network")
    assert driver.find_button("▸ Conventions")
    driver.trigger_action("conventions")
    select_choice(driver, "ties", "down")
    select_choice(driver, "rule.gamma", "1")
    select_choice(driver, "energy_factor", "1")
    driver.click_widget(driver.find_control("self_connections"))
    driver.enter_text("0.5", driver.find_control("threshold"))
    assert (driver.document.network.ties, driver.document.run.energy) == ("down", -16 + 4)

    order_field = driver.find_control("order")
    driver.enter_text("2, 4, 3", order_field)
    assert order_field.text() == "2, 4, 3" and "1 is missing" in order_field.error_message
    driver.enter_text("2 4 3 1", order_field)
    assert order_field.text() == "2, 4, 3, 1" and driver.document.run.next_neuron == 1
    assert driver.find_control("update").currentText() == "sequential"

    driver.trigger_action("choose-noise")
    dialog = QApplication.activeModalWidget()
    assert dialog.form.controls["percent"].selectedText() == "25"
    driver.enter_text("5", dialog.form.controls["flips"])
    assert "from 0 to 4, not 5" in dialog.form.error_label.text()
    driver.enter_text("3", dialog.form.controls["flips"])
    assert driver.document.state.sum() == -2
