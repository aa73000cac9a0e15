"""Replaces the application's style sheet, postponing the work for hidden views."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QWidget


class LazilyStyledWidget(QWidget):
    """While hidden, it keeps the previous style sheet until `update_stale_style` is called."""

    has_stale_style = False

    def update_stale_style(self) -> None:
        if self.has_stale_style:
            self.has_stale_style = False
            _restyle_tree(self)


def replace_style_sheet(app: QApplication, style_sheet: str) -> None:
    """Like `app.setStyleSheet`, which restyles each widget once per ancestor, hidden or not."""
    if not app.styleSheet():
        app.setStyleSheet(style_sheet)
        return
    app.style().unpolish(app)  # Empties the cache from which Qt lists the widgets to restyle.
    app.setStyleSheet(style_sheet)
    for window in app.topLevelWidgets():
        if window.parent() is None:
            _restyle_tree(window)


def _restyle_tree(widget: QWidget, is_hidden: bool = False) -> None:
    """`is_hidden` is whether `widget` or an ancestor below the root of the tree is hidden."""
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))
    for child in widget.children():
        if isinstance(child, LazilyStyledWidget) and (is_hidden or child.isHidden()):
            child.has_stale_style = True
        elif isinstance(child, QWidget):
            _restyle_tree(child, is_hidden or child.isHidden())
