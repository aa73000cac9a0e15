"""Factories for styled labels, buttons and layouts. `role` selects a rule in style.qss."""

import html
import sys
from collections.abc import Callable
from typing import override

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_icon, scale_length

MAX_WIDGET_SIZE = 2**24 - 1  # QWIDGETSIZE_MAX, which PySide does not export
STRETCH = None  # the layout item that absorbs the remaining space
LayoutItem = QWidget | QLayout | int | None  # an int is a spacing in pixels


def set_role(widget: QWidget, role: str) -> None:
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def set_accessible_text(widget: QWidget, name: str, tooltip: str) -> None:
    """Set the accessible `name` and the `tooltip` of `widget`, both given as plain text."""
    widget.setAccessibleName(name)
    widget.setToolTip(format_tooltip(tooltip))


def format_tooltip(text: str) -> str:
    """Escape `text` and wrap it in HTML, since Qt auto-detects rich text in tooltips."""
    body = html.escape(text).replace("\n", "<br>")
    return f"<p>{body}</p>" if len(text) > 60 else f"<p style='white-space:pre'>{body}</p>"


def localize_key_names(text: str) -> str:
    """On macOS, name the keys that Qt maps Ctrl and Alt to."""
    if sys.platform != "darwin":
        return text
    return text.replace("Ctrl", "Command").replace("Alt", "Option")


def escape_mnemonics(text: str) -> str:
    """Escape each & in `text`, which a button or menu would treat as a mnemonic marker."""
    return text.replace("&", "&&")


def create_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Create a label that never interprets `text` as HTML."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


@guard_event_handlers
class ElidedLabel(QLabel):
    """A single-line label that elides its text instead of widening its layout."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def create_button(
    text: str, tooltip: str, on_click: Callable[[], object] | None, role: str = ""
) -> QPushButton:
    """Create a button that takes no focus on click. `role` is primary, link, quiet or empty."""
    button = QPushButton(escape_mnemonics(text), autoDefault=False)
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    set_accessible_text(button, text.removesuffix(" ▾") or tooltip, tooltip)
    if on_click:
        button.pressed.connect(commit_pending_input)
        button.clicked.connect(lambda: on_click())
    return button


def create_toggle_button(
    text: str, tooltip: str, on_click: Callable[[], object], object_name: str
) -> QPushButton:
    """Create a small checkable button for a view's top row."""
    button = create_button(text, tooltip, on_click, "quiet")
    button.setCheckable(True)
    button.setObjectName(object_name)
    return button


def commit_pending_input() -> None:
    """Commit the focused line edit, for buttons, sliders and shortcuts, which take no focus."""
    if isinstance(line_edit := QApplication.focusWidget(), QLineEdit):
        line_edit.clearFocus()


def create_menu_button(text: str, tooltip: str, menu: QMenu) -> QPushButton:
    button = create_button(f"{text} ▾", tooltip, None)
    button.setMenu(menu)
    return button


def set_icon(button: QPushButton, name: str, stroke_color: str = "") -> None:
    """Set the icon of `button`. Call this from `apply_style`: its colour depends on the theme."""
    button.setIcon(get_icon(name, stroke_color))
    button.setIconSize(QSize(scale_length(17), scale_length(17)))


def create_row_layout(*items: LayoutItem, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _populate_layout(QBoxLayout(QBoxLayout.Direction.LeftToRight), items, spacing, margin)


def create_column_layout(*items: LayoutItem, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _populate_layout(QBoxLayout(QBoxLayout.Direction.TopToBottom), items, spacing, margin)


def _populate_layout(
    layout: QBoxLayout, items: tuple[LayoutItem, ...], spacing: int, margin: int
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def create_frame(layout: QLayout, role: str = "") -> QFrame:
    """Wrap `layout` in a frame. `role` is well, callout or empty."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def create_scroll_area(content: QWidget | QLayout) -> QScrollArea:
    """Wrap `content` in an area that scrolls vertically on overflow."""
    scroll_area = QScrollArea(widgetResizable=True)
    scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll_area.setMinimumHeight(40)  # Qt's minimum grows with the scroll bar's width.
    scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content_widget = create_frame(content) if isinstance(content, QLayout) else content
    content_widget.setSizePolicy(
        QSizePolicy.Policy.Ignored, content_widget.sizePolicy().verticalPolicy()
    )
    scroll_area.setWidget(content_widget)
    content_widget.setAutoFillBackground(False)
    return scroll_area


def create_collapsible_section(title: str, content: QWidget, is_expanded: bool = False) -> QFrame:
    """Create a section for advanced settings, whose header shows or hides `content`."""

    def toggle_content() -> None:
        content.setHidden(not content.isHidden())
        header.setText(f"{'▸' if content.isHidden() else '▾'} {title}")

    header = create_button(f"▸ {title}", f"Show or hide: {title.lower()}", toggle_content, "link")
    content.hide()
    section = create_frame(create_column_layout(header, content))
    if is_expanded:
        toggle_content()
    return section


def clear_layout(layout: QLayout) -> None:
    """Recursively delete all widgets in `layout`."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.setEnabled(False)  # otherwise a pressed control could still emit signals
            widget.deleteLater()
        elif child_layout := item.layout():
            clear_layout(child_layout)
