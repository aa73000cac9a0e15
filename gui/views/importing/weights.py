"""Import of weight matrices, and export of weights and memories."""

from pathlib import Path

from core.arrays import Floats
from core.document.document import Document
from core.document.editor import Editor
from core.errors import InputError
from core.files import matrices
from core.files.patterns.options import format_shape
from core.files.patterns.source import DATA_SUFFIXES
from core.files.weights import create_from_weights, describe_weight_violation, get_weight_matrix
from core.jobs import Job, scale_progress
from core.models.associator.document import AssociatorDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_picture_shape
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.files.file_types import format_name_filter

_NAME_FILTERS = format_name_filter("Tables and arrays", DATA_SUFFIXES) + ";;All files (*)"


def import_weights(window: WindowContext) -> None:
    paths = dialogs.ask_open_paths(window, "Import weights", _NAME_FILTERS)
    if len(paths) > 1:
        raise InputError(f"{len(paths)} files of weights were selected; expected 1.")
    for path in paths:
        require_square = not isinstance(window.session.document, AssociatorDocument)
        _open_weights_document(window, matrices.read_weights(path, require_square), path.name)


def _open_weights_document(window: WindowContext, read_job: Job[Floats], source_name: str) -> None:
    template_document = window.session.document

    def build_document() -> Job[tuple[Document, str]]:
        weights = yield from scale_progress(read_job, 0, 0.8)
        document = create_from_weights(weights, Path(source_name).stem, template_document)
        yield from scale_progress(document.prepare_caches(), 0.8, 1)
        warning = (
            describe_weight_violation(weights) if isinstance(document, HopfieldDocument) else ""
        )
        shape_text = format_shape(weights.shape)
        return (
            document,
            f"Read {shape_text} weights from {source_name}: "
            f"row i holds those into neuron i. {warning}",
        )

    def open_document(result: tuple[Document, str]) -> None:
        (document, message), session = result, window.session
        if type(document) is type(session.document) and not session.player:
            session.replace_document(document, "import of weights")
        elif not window.document_manager.replace_editor(Editor(document)):
            return
        session.post_notification(message.strip())

    window.session.start_blocking_job(build_document(), open_document, f"Reading {source_name}")


def export_weights(window: WindowContext) -> None:
    document = window.session.document

    def write_matrix(path: Path) -> Job[None]:
        yield from matrices.write_weights(path, get_weight_matrix(document))

    if path := _ask_export_path(window, "weights"):
        _start_write(window, write_matrix(path), path)


def export_memories(window: WindowContext) -> None:
    document = window.session.get_document(HopfieldDocument)
    pixels = document.patterns.reshape(-1, *get_picture_shape(document))
    if path := _ask_export_path(window, "memories"):
        _start_write(window, matrices.write_patterns(path, pixels, document.memory_names), path)


def _ask_export_path(window: WindowContext, content_name: str) -> Path | None:
    stem = f"{window.session.document.title} {content_name}"
    return dialogs.ask_save_path(window, f"Export {content_name}", stem, matrices.MATRIX_FORMATS)


def _start_write(window: WindowContext, job: Job[None], path: Path) -> None:
    session = window.session
    task = session.start_thread_job(
        job, lambda _: session.post_notification(f"Saved {path.name}"), f"Writing {path.name}"
    )
    session.workspace.track_write(task)
