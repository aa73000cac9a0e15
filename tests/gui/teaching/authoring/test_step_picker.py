from PySide6.QtCore import Qt

from gui.teaching.authoring.step_picker import StepPicker


def test_excerpt_is_cleared_when_a_shorter_lesson_is_selected(driver):
    picker = StepPicker(driver.window, lambda _: None)
    driver.activate_window(picker)
    lessons, steps = picker.lesson_list, picker.step_list
    for title in ("Hebbian learning and Hopfield", "Three neurons"):
        (item,) = lessons.findItems(title, Qt.MatchFlag.MatchContains)
        lessons.scrollToItem(item)
        driver.click_widget(lessons.viewport(), lessons.visualItemRect(item).center())
        assert picker._excerpt_label.text() == ""
        steps.setCurrentRow(steps.count() - 1)
        assert picker._excerpt_label.text()
    picker.reject()
