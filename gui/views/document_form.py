"""Forms and dialogs that edit the session's document."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from core.document.edits import Edit, SetParameters
from core.document.panels import SliderRange
from core.errors import InputError
from gui.shell.session import Session
from gui.widgets.form_dialog import FormDialog
from gui.widgets.forms import ParameterChanges, ParameterForm


def create_document_form(
    session: Session, paths: Sequence[str], sliders: Mapping[str, SliderRange] | None = None
) -> ParameterForm:
    """Create a form that edits the document. Call its `display_values` from `refresh_content`."""

    def apply_changes(changes: ParameterChanges, gesture: object) -> None:
        apply_form_edit(session, form, SetParameters(dict(changes)), changes, gesture)
        form.display_values(session.document)  # the edit may have had no effect

    form = ParameterForm(session.document, paths, apply_changes, sliders)
    return form


def apply_form_edit(
    session: Session,
    form: ParameterForm,
    edit: Edit[Any],
    changes: ParameterChanges,
    gesture: object,
) -> None:
    """Apply the `edit` that `form` made from `changes`. A rejection is shown in the form."""

    def reject_changes(error: InputError) -> None:
        if not (isValid(form) and form.isVisible()):
            raise error
        form.reject_changes(changes, gesture, error)

    session.apply_edit(edit, gesture, on_rejected=reject_changes)


def open_edit_dialog(
    parent: QWidget,
    session: Session,
    title: str,
    edit: Edit[Any],
    accept_label: str,
    prepare_edit: Callable[[Edit[Any]], Edit[Any]] = lambda edit: edit,
) -> FormDialog[Edit[Any]]:
    """Ask for the parameters of `edit`, and apply what `prepare_edit` returns for the result.

    Edits are asynchronous, so a rejected one reopens the dialog with its values and the reason.
    """

    def reopen_dialog(rejected_edit: Edit[Any], error: InputError) -> None:
        dialog = open_edit_dialog(parent, session, title, rejected_edit, accept_label, prepare_edit)
        dialog.form.show_error(str(error))

    def apply_values(values: Edit[Any]) -> None:
        session.apply_edit(prepare_edit(values), on_rejected=partial(reopen_dialog, values))

    return FormDialog(parent, title, edit, accept_label, apply_values)
