"""Every registered model, view and dialog fits a 960 × 540 screen."""

import pytest
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QDialog,
    QFileDialog,
)

from core.models.catalog import get_models
from gui.shell.dispatcher import Notification
from gui.shell.files import dialogs

SCREEN_SIZE = QSize(960, 540)


@pytest.fixture
def driver(create_driver, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: None)
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [])
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    return create_driver(SCREEN_SIZE.toTuple())


def get_rect(widget, ancestor):
    return QRect(widget.mapTo(ancestor, QPoint()), widget.size())


def assert_buttons_fit(container):
    """A visible button lies inside `container`, unless it can be scrolled into view."""
    scroll_areas = container.findChildren(QAbstractScrollArea)
    for button in container.findChildren(QAbstractButton):
        is_scrolled = any(area.isAncestorOf(button) for area in scroll_areas)
        if button.isVisible() and container.isAncestorOf(button) and not is_scrolled:
            assert container.rect().contains(get_rect(button, container)), button.accessibleName()


def check_open_dialogs(driver):
    """Check and close the open dialogs, and return their titles."""
    titles = []
    for dialog in driver.window.findChildren(QDialog):
        if dialog.isVisible():
            titles.append(dialog.windowTitle())
            size = dialog.size().expandedTo(dialog.minimumSizeHint())
            assert size.boundedTo(SCREEN_SIZE) == size, (dialog.windowTitle(), size)
            assert_buttons_fit(dialog)
            dialog.reject()
            driver.activate_window(driver.window)
            assert driver.canvas.hasFocus(), titles
    return titles


def test_views_and_dialogs_of_every_model_fit_and_dialogs_return_focus(driver):
    window, session = driver.window, driver.session
    presets = [preset for model in get_models() for preset in model.presets]
    checked_action_ids, titles = set(), []
    for preset in presets:
        driver.trigger_action(preset.id)
        for spec in window.panel_area.specs.values():
            if spec.is_applicable(session):
                window.panel_area.show_view(spec.id)
                driver.wait_for_layout()
                assert window.size() == SCREEN_SIZE, (preset.id, spec.id)
                minimum_size = window.minimumSizeHint()
                assert minimum_size.boundedTo(SCREEN_SIZE) == minimum_size, (preset.id, spec.id)
                assert_buttons_fit(window.panel_area.panels[spec.slot])
        driver.show_view("canvas")
        assert_buttons_fit(window)
        assert window.playback_bar.timeline_slider.width() >= 80, preset.id
        for action_id, action in window.action_manager.actions.items():
            spec = window.action_manager.specs[action_id]
            opens_dialog = spec.text.endswith("…") or spec.menu == "Help"
            if opens_dialog and action.isEnabled() and action_id not in checked_action_ids:
                checked_action_ids.add(action_id)
                window.playback_bar.speed_slider.setFocus()
                driver.trigger_action(action_id)
                titles += check_open_dialogs(driver)
    assert len(presets) >= 8 and len(titles) >= 14, titles


def test_import_dialog_fits(driver):
    QApplication.clipboard().setText("\n".join(["1 -1 1 1 -1 1 -1"] * 30))
    driver.trigger_action("paste")
    assert check_open_dialogs(driver) == ["Import"]


def test_persistent_notices_cover_no_panel(driver):
    window = driver.window
    for name in ("A", "B"):
        notice = Notification(f"{name} is still here.", (("Restore", print), ("Discard", print)))
        driver.session.notification_posted.emit(notice)
    for _ in range(2):
        driver.wait_for_update()
        [card] = [card for card in window.notifications.cards if card.isVisible()]
        for panel in window.panel_area.panels.values():
            assert not get_rect(card, window).intersects(get_rect(panel, window))
        assert window.size() == SCREEN_SIZE
        window.notifications.dismiss_card(card)
    assert window.panel_area.contentsRect() == window.panel_area.rect()
