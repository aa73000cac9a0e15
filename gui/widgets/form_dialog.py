"""A dialog that edits the parameters of one struct."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from core.errors import InputError
from core.parameters import get_parameters, with_values
from gui.widgets.factories import (
    commit_pending_input,
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
)
from gui.widgets.forms import ParameterChanges, ParameterForm
from gui.widgets.theme import scale_length


def resize_dialog(dialog: QDialog, width: int, height: int) -> None:
    """Resize `dialog` to these unscaled lengths, or less if its parent's window is smaller."""
    parent = dialog.parentWidget()
    assert parent is not None
    size = QSize(scale_length(width), scale_length(height))
    dialog.resize(size.boundedTo(parent.window().size()))


class FormDialog[S: Struct](QDialog):
    """Opens on construction. If `on_accept` raises `InputError`, it stays open and shows it."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        values: S,
        accept_label: str,
        on_accept: Callable[[S], object],
        paths: Sequence[str] = (),
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.values, self._on_accept = values, on_accept
        self.form = ParameterForm(
            values, paths or list(get_parameters(type(values))), self._handle_changes
        )
        self.accept_button = create_button(accept_label, accept_label, self._submit_form, "primary")
        self.accept_button.setDefault(True)
        cancel_button = create_button("Cancel", "Close without a change", self.reject)
        buttons = create_row_layout(None, cancel_button, self.accept_button)
        self.setLayout(
            create_column_layout(
                create_label(title, "title"), self.form, buttons, spacing=14, margin=18
            )
        )
        self.setMinimumWidth(scale_length(380))
        self.open()
        if first_control := next(iter(self.form.controls.values()), None):
            first_control.setFocus()
            if isinstance(first_control, QLineEdit):
                first_control.selectAll()

    def _handle_changes(self, changes: ParameterChanges, gesture: object) -> None:
        self.values = with_values(self.values, changes)
        self.form.display_values(self.values)

    def _submit_form(self) -> None:
        commit_pending_input()
        if self.form.focus_invalid_field():
            return
        try:
            self._on_accept(self.values)
        except InputError as error:
            self.form.show_error(str(error))
        else:
            self.accept()
