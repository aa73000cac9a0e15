import pytest
from PySide6.QtCore import QSize, Qt

from gui.teaching.presenting import presenter

PROJECTOR_SIZE = QSize(1280, 720)


@pytest.fixture
def present(driver, monkeypatch):
    """A function that presents a lesson's step, or the open document, on a 1280 × 720 screen."""
    font_scale = presenter.compute_font_scale(PROJECTOR_SIZE)
    monkeypatch.setattr(presenter, "compute_font_scale", lambda _: font_scale)

    def start_presentation(lesson_name="", step_number=1):
        if lesson_name:
            driver.open_lesson(lesson_name)
        driver.press_key(Qt.Key.Key_F5)
        assert driver.window.isFullScreen()
        driver.window.showNormal()
        driver.window.resize(PROJECTOR_SIZE)
        driver.activate_window(driver.window)
        if step_number > 1:
            driver.session.go_to_step(step_number - 1)
        driver.wait_for_update()
        return presenter.find_presenter(driver.window)

    return start_presentation
