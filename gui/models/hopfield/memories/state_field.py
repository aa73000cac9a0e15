"""The text field that shows the state as a row of signs, and accepts typed or pasted patterns."""

from functools import partial
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from core.errors import InputError
from core.models.hopfield import typed_patterns
from core.models.hopfield.completion import describe_completion
from core.models.hopfield.document import HopfieldDocument
from gui.shell.session import Session
from gui.widgets.guard import guard_event_handlers
from gui.widgets.line_edit import CommitLineEdit

TOOLTIP = (
    "The state. Type or paste +-+- or 1 -1 1 -1 or 1010; ? is an unknown cell.\n"
    "Return sets the state, and Shift+Return stores it."
)


@guard_event_handlers
class StateField(CommitLineEdit):
    def __init__(self, session: Session) -> None:
        super().__init__("State", TOOLTIP, self._enter_cue)
        self.setObjectName("state-field")
        self.setMaxLength(2**31 - 1)  # Qt silently truncates at 32,767 characters by default
        self.setPlaceholderText("Type or paste a pattern")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # see `mousePressEvent`
        self._session = session

    def display_state(self, document: HopfieldDocument) -> None:
        previous_text = self.text()
        self.display_value(typed_patterns.format_pattern(document, document.state))
        if self.hasFocus() and self.text() != previous_text:
            self.selectAll()

    def store_text(self) -> None:
        """Store the typed patterns, and select the text so that typing starts the next one."""
        text = self.text()
        try:
            typed_patterns.parse_memories(self._session.get_document(HopfieldDocument), text)
        except InputError as error:
            self._restore_text(text, error)
            return
        self.discard_input()
        self.selectAll()
        edit = typed_patterns.EnterMemories(text)
        self._session.apply_edit(edit, on_rejected=partial(self._restore_text, text))

    def _enter_cue(self, text: str) -> None:
        if not text.strip():
            self.discard_input()
            return
        document = self._session.get_document(HopfieldDocument)
        cue = typed_patterns.parse_cue(document, text)

        def report_result() -> None:
            self.display_state(self._session.get_document(HopfieldDocument))
            if not cue.all():
                completion = typed_patterns.complete_typed_cue(document, cue)[1]
                effects = describe_completion(
                    completion, document.ties, "?" if "?" in text else "0"
                )
                self._session.post_notification(". ".join(effects) + ".")

        self._session.apply_edit(
            typed_patterns.EnterCue(text),
            on_applied=report_result,
            on_rejected=partial(self._restore_text, text),
        )
        self._session.request_frame()

    def _restore_text(self, text: str, error: InputError) -> None:
        if not self.isVisible():
            raise error
        self.setText(text)
        self.setFocus()
        self.set_error(str(error))

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_return and Qt.KeyboardModifier.ShiftModifier in event.modifiers():
            self.store_text()
        else:
            super().keyPressEvent(event)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The click that gives focus selects all, so that typing replaces the state."""
        if self.hasFocus() or self.error_message:
            super().mousePressEvent(event)
        else:
            self.selectAll()
        self.setFocus(Qt.FocusReason.MouseFocusReason)
