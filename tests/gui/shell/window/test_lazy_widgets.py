"""Tabs are created, and hidden views restyled, only when they are needed."""

from PySide6.QtWidgets import QApplication, QPushButton

from core.models.ring.document import RingDocument
from gui.widgets.theme import DARK, apply_theme


def test_tabs_created_later_keep_the_order_of_their_specs(driver):
    panel = driver.window.panel_area.panels["middle"]
    assert panel.findChild(QPushButton, "tab-ring-theory") is None
    driver.open_document(RingDocument())
    tabs = [panel.findChild(QPushButton, f"tab-{spec.id}") for spec in panel.applicable_specs]
    assert tabs[0].objectName() == "tab-ring-theory" and len(tabs) > 1
    assert tabs == sorted(tabs, key=tabs[0].parent().layout().indexOf)
    focus_chain = [tabs[0]]
    while focus_chain[-1] is not tabs[-1]:
        focus_chain.append(focus_chain[-1].nextInFocusChain())
    assert [widget for widget in focus_chain if widget in tabs] == tabs
    assert all(widget.objectName().startswith("tab-") for widget in focus_chain)


def test_hidden_view_matches_a_full_restyle_once_shown(driver):
    driver.show_view("network")
    driver.show_view("memories")
    apply_theme(DARK._replace(scale=1.3))
    driver.show_view("network")
    driver.wait_for_idle()
    actual_image = driver.window.grab().toImage()
    app = QApplication.instance()
    style_sheet = app.styleSheet()
    app.setStyleSheet("")
    app.setStyleSheet(style_sheet)
    driver.session.request_frame()
    driver.wait_for_idle()
    assert actual_image == driver.window.grab().toImage()
