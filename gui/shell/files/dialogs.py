"""Modal dialogs for confirmations and file selection."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QMessageBox

from core.errors import InputError
from core.lessons.workspace import Operation
from gui.shell.context import WindowContext
from gui.widgets.factories import set_role

DialogButton = QMessageBox.StandardButton
MAX_LISTED_NAMES = 5


def confirm_unsaved_changes(
    window: WindowContext, name: str, other_names: Sequence[str] = ()
) -> DialogButton:
    """Save, Discard or Cancel. NoToAll discards `other_names` too, which are asked about next."""
    text = f"“{name}” has changes that are not saved."
    labels = {
        DialogButton.Save: "Save",
        DialogButton.Discard: "Discard",
        DialogButton.Cancel: "Cancel",
    }
    if other_names:
        lines = [f"•  {other}" for other in other_names[:MAX_LISTED_NAMES]]
        if len(other_names) > MAX_LISTED_NAMES:
            lines.append(f"and {len(other_names) - MAX_LISTED_NAMES} more")
        text += "\n\nAlso not saved:\n" + "\n".join(lines)
        labels[DialogButton.NoToAll] = "Discard all"
    return _run_message_box(_create_message_box(window, "Save your work?", text, labels))


def confirm_overwrite(window: WindowContext, name: str) -> DialogButton:
    """Save (under another name), Yes (overwrite) or Cancel."""
    text = (
        f"“{name}” on disk may have changed since this work was opened or saved. "
        "Replacing it would lose those changes."
    )
    labels = {
        DialogButton.Save: "Save as…",
        DialogButton.Yes: "Replace",
        DialogButton.Cancel: "Cancel",
    }
    return _run_message_box(_create_message_box(window, "Replace the file?", text, labels))


def wait_for_writes(window: WindowContext, writes: Sequence[Operation]) -> None:
    """Show a modal message until all `writes` have ended or the user dismisses it."""
    lines = [f"{write.label}…" for write in writes]
    text = "\n".join([*lines, "", "Hebbscope will close when this is done."])
    message_box = _create_message_box(
        window, "Closing", text, {DialogButton.Cancel: "Keep the window open"}
    )

    def close_when_done() -> None:
        if not any(write.is_active for write in writes):
            message_box.reject()

    window.session.changed.connect(close_when_done)
    _run_message_box(message_box)
    window.session.changed.disconnect(close_when_done)


def _create_message_box(
    window: WindowContext, title: str, text: str, labels: Mapping[DialogButton, str]
) -> QMessageBox:
    """A plain-text message box. Save, if present, is its default button."""
    message_box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, DialogButton.NoButton, window)
    message_box.setTextFormat(Qt.TextFormat.PlainText)
    for answer, label in labels.items():
        button = message_box.addButton(answer)
        button.setText(label)
        button.setIcon(QIcon())
        if answer == DialogButton.Save:
            set_role(button, "primary")
            message_box.setDefaultButton(button)
    return message_box


def _run_message_box(message_box: QMessageBox) -> DialogButton:
    answer = DialogButton(message_box.exec())
    message_box.deleteLater()
    return answer


def ask_open_paths(window: WindowContext, title: str, filters: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(window, title, _get_last_directory(window), filters)
    paths = [Path(name) for name in names]
    if paths:
        window.settings.setValue("folder", str(paths[0].parent))
    return paths


def ask_save_path(
    window: WindowContext, title: str, stem: str, file_types: Mapping[str, str]
) -> Path | None:
    """`file_types` maps each suffix, such as ".png", to its name. The path ends in one of them."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in file_types.items()}
    dialog = QFileDialog(window, title, _get_last_directory(window), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # Let the dialog add the suffix, so that its overwrite prompt checks the final path.
    dialog.setDefaultSuffix(next(iter(file_types)))
    dialog.filterSelected.connect(
        lambda name_filter: dialog.setDefaultSuffix(suffixes[name_filter])
    )
    dialog.selectFile("".join(c if c.isalnum() or c in " -_," else " " for c in stem).strip())
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    window.settings.setValue("folder", str(path.parent))
    if path.suffix.lower() in file_types:
        return path
    path = path.with_name(path.name + suffixes[dialog.selectedNameFilter()])  # "gamma 0.5"
    if path.exists():
        raise InputError(f"{path.name} exists. To replace it, enter its name with the extension.")
    return path


def _get_last_directory(window: WindowContext) -> str:
    """Return the directory of the last file chosen if it still exists, or else Documents."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    candidates = (str(window.settings.value("folder", "")), documents, str(Path.home()))
    return next((name for name in candidates if name and Path(name).is_dir()), "")
