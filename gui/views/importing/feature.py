"""Registration of the import and export actions for patterns and weights, and the import panel."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QFileDialog

from core.models.hopfield.document import HopfieldDocument
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.files.file_types import PATTERN_FILTER, are_pattern_files
from gui.shell.registry import ActionSpec, Feature, FileOpener, ViewSpec, match_exact_model
from gui.shell.session import Session
from gui.views.importing import import_history
lazy from core.files.targets import ImportTarget
lazy from gui.views.importing import attention_import, weights, workflow
lazy from gui.views.importing.panel import ImportPanel

is_hopfield = match_exact_model(HopfieldDocument)


def _prompt_import_files(title: str, target: ImportTarget | None, window: WindowContext) -> None:
    workflow.import_files(
        window, dialogs.ask_open_paths(window, title, f"{PATTERN_FILTER};;All files (*)"), target
    )


def _prompt_import_points(window: WindowContext) -> None:
    name_filter = f"{PATTERN_FILTER};;All files (*)"
    workflow.import_points(window, dialogs.ask_open_paths(window, "Import points", name_filter))


def _prompt_import_photographs(window: WindowContext) -> None:
    paths = dialogs.ask_open_paths(window, "Import photographs", f"{PATTERN_FILTER};;All files (*)")
    attention_import.import_files(window, paths)


def _prompt_import_directory(window: WindowContext) -> None:
    initial_directory = str(window.settings.value("folder", ""))
    if directory := QFileDialog.getExistingDirectory(window, "Import a folder", initial_directory):
        workflow.import_files(window, [Path(directory)])


def _paste_clipboard(window: WindowContext) -> None:
    window.document_manager.open_mime_data(QApplication.clipboard().mimeData() or QMimeData())


def _has_weights(session: Session) -> bool:
    document = session.document
    if isinstance(document, HopfieldDocument):
        return document.network.has_weights
    return len(session.circuit.post_indices) > 0


FEATURE = Feature(
    views=(
        ViewSpec(
            "import",
            "Import",
            "middle",
            lambda session: ImportPanel(session),
            "How the last import was read",
            is_applicable=lambda session: import_history.find_current_import(session) is not None,
            order=5,
        ),
    ),
    actions=(
        ActionSpec(
            "import",
            "Patterns…",
            partial(_prompt_import_files, "Import patterns", None),
            "File/Import",
            "Pictures, text grids, tables or arrays",
            shortcuts="Ctrl+I",
            section=60,
            needs_network=False,
        ),
        ActionSpec(
            "import-folder",
            "Folder…",
            _prompt_import_directory,
            "File/Import",
            "Every picture in a folder",
            section=60,
            needs_network=False,
        ),
        ActionSpec(
            "import-cue",
            "Cue…",
            partial(_prompt_import_files, "Import a cue", "cue"),
            "File/Import",
            "One pattern, as the state to recall from",
            section=60,
            is_applicable=is_hopfield,
            needs_network=False,
        ),
        ActionSpec(
            "import-pairs",
            "Associator pairs…",
            partial(_prompt_import_files, "Import pairs", "associator"),
            "File/Import",
            "Patterns, as the keys and values of an associator",
            section=60,
            needs_network=False,
        ),
        ActionSpec(
            "import-points",
            "Points…",
            _prompt_import_points,
            "File/Import",
            "A table of points, or pictures, for Oja's and Sanger's rules",
            section=60,
            needs_network=False,
        ),
        ActionSpec(
            "import-photographs",
            "Photographs…",
            _prompt_import_photographs,
            "File/Import",
            "Grey or colour pictures, as memories for attention",
            section=60,
            needs_network=False,
        ),
        ActionSpec(
            "import-weights",
            "Weights…",
            lambda window: weights.import_weights(window),
            "File/Import",
            "A matrix from CSV, NumPy or MATLAB",
            section=60,
            needs_network=False,
        ),
        ActionSpec(
            "paste",
            "Paste",
            _paste_clipboard,
            "Edit",
            "Import the state, patterns, weights or files that were copied",
            shortcuts="Ctrl+V",
            section=30,
        ),
        ActionSpec(
            "export-weights",
            "Weights…",
            lambda window: weights.export_weights(window),
            "File/Export",
            "The weight matrix, for a spreadsheet, NumPy or MATLAB",
            section=90,
            is_enabled=_has_weights,
        ),
        ActionSpec(
            "export-memories",
            "Memories…",
            lambda window: weights.export_memories(window),
            "File/Export",
            "The stored patterns, for a spreadsheet, NumPy or MATLAB",
            section=90,
            is_applicable=is_hopfield,
            is_enabled=lambda session: session.get_document(HopfieldDocument).memories is not None,
        ),
    ),
    openers=(
        FileOpener(
            are_pattern_files,
            open_paths=lambda window, paths: workflow.import_files(window, paths, "network"),
            drop_paths=lambda window, paths: workflow.import_files(window, paths),
        ),
    ),
    paste_handlers=(lambda window, mime_data: workflow.import_mime_data(window, mime_data),),
)
