"""Inline editing: a line edit that opens over the item that it changes."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from core.document.edits import SetWeight
from core.errors import InputError
from core.numbers import format_editable_number, parse_number
from gui.shell.view import View
from gui.widgets.factories import set_accessible_text
from gui.widgets.guard import guard_event_handlers
from gui.widgets.line_edit import ValidatedLineEdit
from gui.widgets.theme import scale_length


@guard_event_handlers
class InlineEditor(ValidatedLineEdit):
    """Return or loss of focus commits the text; Escape discards it."""

    valid_role, invalid_role = "prompt", "invalid"

    def __init__(
        self,
        view: View,
        position: QPointF,
        name: str,
        text: str,
        on_commit: Callable[[str], object],
        focus_target: QWidget | None = None,
        width: int | None = None,
    ) -> None:
        super().__init__(view)
        self.setText(text)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._view, self._on_commit, self._is_open = view, on_commit, True
        self._focus_target = focus_target or view  # receives the focus when the editor closes
        self._revision = view.session.get_revision()
        self.setObjectName("prompt")
        self.setProperty("role", "prompt")
        set_accessible_text(self, name, f"{name}: Return to enter, Escape to cancel")
        self.resize(width or scale_length(112), scale_length(32))
        self.center_on(position)
        self.show()
        self.setFocus()
        self.selectAll()

    def center_on(self, position: QPointF) -> None:
        x = min(max(0, position.x() - self.width() / 2), self._view.width() - self.width())
        y = min(max(0, position.y() - self.height() / 2), self._view.height() - self.height())
        self.move(round(x), round(y))

    @override
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # takes precedence over the window's Escape shortcut
            if event.type() == QEvent.Type.KeyPress:
                self._close_editor()
            return True
        return super().event(event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            event.accept()
        else:
            self.submit_text()

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        transient_reasons = (
            Qt.FocusReason.ActiveWindowFocusReason,
            Qt.FocusReason.PopupFocusReason,
        )
        if self._is_open and event.reason() not in transient_reasons:
            with self._view.session.report_input_errors():  # the editor closes in any case
                self._commit_text()
            self._close_editor()

    def submit_text(self) -> bool:
        """Commit and close, or else show the error at the field and return False."""
        try:
            self._commit_text()
        except InputError as error:
            self.set_error(str(error))
            self.selectAll()
            return False
        self._close_editor()
        return True

    def _commit_text(self) -> None:
        if not self._view.session.is_current_revision(self._revision):
            raise InputError(
                f"The network changed during editing; the input “{self.text()}” was discarded."
            )
        if self.isModified():
            self._on_commit(self.text())

    def _close_editor(self) -> None:
        self._is_open = False
        if QApplication.focusWidget() in (self, None):
            self._focus_target.setFocus()
        self.hide()
        self.deleteLater()


def open_number_editor(
    view: View, position: QPointF, name: str, value: float, on_commit: Callable[[float], object]
) -> InlineEditor:
    return InlineEditor(
        view,
        position,
        name,
        format_editable_number(value),
        lambda text: on_commit(parse_number(text)),
    )


def open_weight_editor(view: View, position: QPointF, post: int, pre: int) -> InlineEditor:
    session = view.session
    name = (
        f"Weight from {session.document.get_neuron_name(pre)} "
        f"to {session.document.get_neuron_name(post)}"
    )
    weight = session.circuit.get_weight(post, pre)
    return open_number_editor(
        view, position, name, weight, lambda w: session.apply_edit(SetWeight(post, pre, w))
    )
