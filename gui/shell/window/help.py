"""The Help menu's two dialogs. The shortcut list is generated from the action specs."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser

from gui import SUMMARY, __version__
from gui.shell.context import WindowContext
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_row_layout,
    localize_key_names,
    set_accessible_text,
)
from gui.widgets.form_dialog import resize_dialog
from gui.widgets.theme import get_theme

GESTURES = {
    "Mouse": (
        ("Click a neuron", "Flip it"),
        ("Drag a neuron", "Move it, with the others selected"),
        ("Drag from a neuron's rim", "Connect it to another"),
        ("Click a synapse or its label", "Type its weight"),
        ("Drag a synapse up or down", "Change its weight; so does the wheel on its label"),
        ("Double-click an empty spot", "Add a neuron"),
        ("Shift-click, or drag a box", "Select neurons"),
        ("Right-click", "The menu for a neuron or synapse"),
        ("Drag on a picture", "Paint; rest the pointer on a cell to see its weights"),
        ("Wheel", "Zoom"),
        ("Right-drag or Ctrl-drag", "Pan"),
        ("Click a plot over time", "Go to that moment"),
    ),
    "Keys on the canvas": (
        ("Arrows", "Choose a neuron"),
        ("Shift+Arrows", "Select one more; let go of Shift to keep it"),
        ("Ctrl+Arrows", "Move the selected neurons"),
        ("Alt+Arrows", "Pan"),
        ("Return", "Flip the selected neurons"),
        ("Esc", "Cancel the gesture, the tool or the selection"),
        ("Tab", "Go to the next control"),
    ),
    "In the weight matrix": (
        ("Click, then type", "Set a weight; Tab, Space, Return and the arrows go on"),
        ("Drag, or Shift+Arrows", "Select a block to copy, paste over, fill or delete"),
        ("Click θ", "Set every threshold"),
        ("Esc", "Give the keys back to the window"),
    ),
}


def show_shortcuts_dialog(window: WindowContext) -> None:
    sections = {**GESTURES, **window.action_manager.list_shortcuts()}
    table_rows = []
    for title, entries in sections.items():
        if entries:
            table_rows.append(
                f"<tr><td colspan=2><br><b style='color:{get_theme().accent}'>{title}</b></tr>"
            )
        table_rows += [
            f"<tr><td><b>{html.escape(localize_key_names(keys))}</b><td>{html.escape(effect)}</tr>"
            for keys, effect in entries
        ]
    _show_html_dialog(
        window, "Gestures and keys", f"<table cellpadding=3>{''.join(table_rows)}</table>", 560
    )


def show_about_dialog(window: WindowContext) -> None:
    _show_html_dialog(
        window, "About Hebbscope", f"<h2>Hebbscope {__version__}</h2><p>{SUMMARY}.</p>", 180
    )


def _show_html_dialog(window: WindowContext, title: str, text: str, height: int) -> None:
    dialog, browser = QDialog(window), QTextBrowser()
    dialog.setWindowTitle(title)
    browser.setFrameShape(QTextBrowser.Shape.NoFrame)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    browser.setHtml(text)
    set_accessible_text(browser, title, title)
    close_button = create_button("Close", "Close this window", dialog.accept, "primary")
    dialog.setLayout(
        create_column_layout(browser, create_row_layout(None, close_button), margin=14)
    )
    resize_dialog(dialog, 720, height)
    dialog.finished.connect(window.focus_central_view)  # the window detects only modal dialogs
    dialog.show()
