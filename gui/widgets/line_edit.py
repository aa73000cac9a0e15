"""Line edits that keep rejected text, and show the reason beside it."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMoveEvent
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QWidget

from core.errors import InputError
from gui.widgets.factories import create_label, set_accessible_text, set_role
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import scale_length

MAX_MESSAGE_WIDTH = 300  # unscaled pixels


@guard_event_handlers
class ValidatedLineEdit(QLineEdit):
    """A line edit with an error state. While it has focus, a popup label shows the message."""

    valid_role, invalid_role = "", "rejected"
    has_error_popup = True  # False if the owner displays `error_message`

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.error_message = ""
        self.error_popup: QLabel | None = None
        self.textEdited.connect(self._hide_error_popup)

    def set_error(self, message: str) -> None:
        """Mark the text as rejected for the reason `message`, or as valid if that is empty."""
        self.error_message = message
        self.setAccessibleDescription(message)
        set_role(self, self.invalid_role if message else self.valid_role)
        self._show_error_popup()

    def _show_error_popup(self) -> None:
        self._hide_error_popup()
        if not (self.error_message and self.has_error_popup and self.isVisible()):
            return
        window = self.window()
        popup = self.error_popup = create_label(self.error_message, "field-error", wrap=True)
        popup.setParent(window)
        popup.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        popup.ensurePolished()
        text_width = popup.fontMetrics().horizontalAdvance(self.error_message) + scale_length(24)
        width = min(text_width, scale_length(MAX_MESSAGE_WIDTH))
        height, origin = popup.heightForWidth(width), self.mapTo(window, QPoint())
        top = origin.y() + self.height() + 2
        if top + height > window.height():
            top = origin.y() - height - 2
        popup.setGeometry(min(origin.x(), window.width() - width - 4), top, width, height)
        popup.show()

    def _hide_error_popup(self) -> None:
        if self.error_popup:
            self.error_popup.hide()
            self.error_popup.deleteLater()
            self.error_popup = None

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._show_error_popup()

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hide_error_popup()  # first: the base class may commit, and that may fail
        super().focusOutEvent(event)

    @override
    def moveEvent(self, event: QMoveEvent) -> None:
        if self.error_popup:
            self._show_error_popup()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        self._hide_error_popup()


@guard_event_handlers
class CommitLineEdit(ValidatedLineEdit):
    """Commits modified text on Return or loss of focus. Escape restores the displayed value.

    If `on_commit` raises `InputError`, the text stays until it is corrected or the value changes.
    """

    error_discarded = Signal()

    def __init__(self, name: str, tooltip: str, on_commit: Callable[[str], object]) -> None:
        super().__init__()
        set_accessible_text(self, name, tooltip)
        self._on_commit = on_commit
        self._value_text = ""  # the last argument of `display_value`
        self.editingFinished.connect(self.commit_text)
        self.returnPressed.connect(self._handle_return)

    def display_value(self, text: str) -> None:
        is_changed, self._value_text = text != self._value_text, text
        if self.error_message and is_changed:
            self.discard_input()
        elif text != self.text() and not (
            self.error_message or (self.hasFocus() and self.isModified())
        ):
            self.setText(text)
            self.setCursorPosition(0)

    def discard_input(self) -> None:
        self.setText(self._value_text)
        self.setCursorPosition(0)
        if self.error_message:
            self.set_error("")
            self.error_discarded.emit()

    def commit_text(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.set_error("")
            try:
                self._on_commit(self.text())
            except InputError as error:
                self.set_error(str(error))

    def _handle_return(self) -> None:
        """Commit and clear focus, so Space and letters are shortcuts again. Tab order is kept."""
        if self.error_message:
            self.setModified(True)  # another setting may have made the text valid
        self.commit_text()
        if not (self.error_message or isinstance(self.window(), QDialog)):
            self.clearFocus()

    @override
    def event(self, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and not isinstance(self.window(), QDialog):
            event.accept()  # takes precedence over the window's Escape shortcut
            if event.type() == QEvent.Type.KeyPress:
                self.discard_input()
                self.clearFocus()
            return True
        return super().event(event)
