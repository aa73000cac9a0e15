"""A text field whose buttons turn its text into an edit."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame

from core.document.named_patterns import PatternCommand
from core.document.panels import Entry
from core.errors import InputError
from gui.shell.session import Session
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
    set_accessible_text,
)
from gui.widgets.line_edit import ValidatedLineEdit

MAX_TEXT_LENGTH = 1_000_000  # Qt's default would silently truncate a long pasted vector


class EntryWidget(QFrame):
    def __init__(self, session: Session, spec: Entry) -> None:
        super().__init__()
        self._session, self._spec = session, spec
        self.field = ValidatedLineEdit()
        self.field.setObjectName(spec.label)
        self.field.setMaxLength(MAX_TEXT_LENGTH)
        self.field.setText(spec.text)
        self.field.setPlaceholderText(spec.placeholder)
        set_accessible_text(self.field, spec.label, spec.tooltip)
        handlers = {text: partial(self._run_command, each) for text, each in spec.commands.items()}
        self.field.returnPressed.connect(next(iter(handlers.values())))
        buttons = [
            create_button(text, spec.tooltip, handler, "link") for text, handler in handlers.items()
        ]
        header = create_row_layout(create_label(spec.label), None, *buttons, spacing=10)
        self.setLayout(create_column_layout(header, self.field, spacing=2))

    def discard_input(self) -> None:
        self.field.setText(self._spec.text)
        self.field.set_error("")

    def _run_command(self, create_command: Callable[[Any, str], PatternCommand]) -> None:
        def handle_applied() -> None:
            if self._spec.clears_text:
                self.field.clear()
            else:
                self.field.clearFocus()
            if command.starts_run:
                self._session.start_playback()

        def show_error(error: InputError) -> None:
            self.field.setFocus()
            self.field.set_error(str(error))

        self.field.set_error("")
        try:
            command = create_command(self._session.document, self.field.text())
        except InputError as error:
            show_error(error)
        else:
            self._session.apply_edit(command.edit, None, handle_applied, on_rejected=show_error)
