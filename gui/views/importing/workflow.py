"""The import workflow for files, drops and the clipboard. Only an ambiguous import prompts."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage

from core.document.document import Document
from core.document.edits import apply_edit
from core.errors import InputError
from core.files import proposals
from core.files.imports import NO_DOCUMENT, ApplyImport, ImportRequest
from core.files.patterns import ImportSource, load_clipboard, load_files
from core.files.points import ImportedPoints, LoadPoints, is_likely_points, read_points
from core.files.reimport import ImportRecord, Reimport
from core.files.targets import DOCUMENT_TARGETS, ImportTarget
from core.jobs import Job, scale_progress
from core.models.associator.document import AssociatorDocument
from core.models.associator.pictures import has_pictures
from core.models.attention.document import AttentionDocument
from core.models.boltzmann.document import BoltzmannDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.presets import create_three_neuron_network
from core.models.synapse.document import SynapseDocument
from gui.shell.context import WindowContext
from gui.shell.session import Session
from gui.views.importing import attention_import
from gui.views.importing.dialog import ImportDialog
from gui.views.importing.import_history import add_import_record, is_pasted


def import_files(
    window: WindowContext, paths: Sequence[Path], target: ImportTarget | None = None
) -> None:
    if target is None and _shows_attention(window):
        attention_import.import_files(window, paths)
    elif paths:
        _start_import(window, load_files(paths), target, f"Reading {paths[0].name}")


def import_mime_data(window: WindowContext, mime_data: QMimeData) -> None:
    """Import text or an image. Text wins for a spreadsheet, which offers both: it is exact."""
    text, in_color = mime_data.text(), _shows_attention(window)
    if mime_data.hasImage() and "\n" not in text.strip() and "\t" not in text:
        job = _load_image(QImage(mime_data.imageData()), in_color)
    elif text.strip():
        job = load_clipboard(text.encode(errors="replace"))
    else:
        raise InputError("There is nothing to paste. Copy a picture, a table or a text grid.")
    if in_color:
        attention_import.start_import(window, job, "Reading the clipboard")
    else:
        _start_import(window, job, None, "Reading the clipboard")


def _shows_attention(window: WindowContext) -> bool:
    return isinstance(window.session.document, AttentionDocument)


def _load_image(image: QImage, in_color: bool) -> Job[ImportSource]:
    yield 0.0
    buffer = QBuffer()
    image.save(buffer, "PNG", 100)  # type: ignore[call-overload]  # 100: do not compress
    return (yield from load_clipboard(bytes(buffer.data().data()), in_color))


def _start_import(
    window: WindowContext, load_job: Job[ImportSource], target: ImportTarget | None, label: str
) -> None:
    session = window.session

    def propose_request() -> Job[ImportRequest | ImportedPoints]:
        source = yield from scale_progress(load_job, 0, 0.9)
        if target in (None, "network") and is_likely_points(source, session.document):
            return (yield from scale_progress(read_points(source), 0.9, 1))
        job = (
            proposals.propose_document(source, session.document)
            if target == "network"
            else proposals.propose_import(source, session.document, target)
        )
        return (yield from scale_progress(job, 0.9, 1))

    def handle_request(request: ImportRequest | ImportedPoints) -> None:
        if isinstance(request, ImportedPoints):
            _offer_points(window, request, opens_editor=target is not None)
        elif target is None and request.creates_document and not _shows_start_document(session):
            _ask_about_mismatch(window, request)
        else:
            apply_or_confirm_import(window, request, target in DOCUMENT_TARGETS)

    session.start_blocking_job(propose_request(), handle_request, label)


def import_points(window: WindowContext, paths: Sequence[Path]) -> None:
    def load_points() -> Job[ImportedPoints]:
        source = yield from scale_progress(load_files(paths), 0, 0.9)
        return (yield from scale_progress(read_points(source), 0.9, 1))

    if paths:
        on_done = partial(_apply_points, window, opens_editor=True, is_requested=True)
        window.session.start_blocking_job(load_points(), on_done, f"Reading {paths[0].name}")


def _offer_points(window: WindowContext, imported: ImportedPoints, opens_editor: bool) -> None:
    """Apply `imported`, unless a drop or paste would replace the work in another model."""
    session = window.session
    has_synapse = isinstance(session.document, SynapseDocument)
    if opens_editor or has_synapse or _shows_start_document(session):
        _apply_points(window, imported, opens_editor)
    else:
        session.post_notification(
            f"This holds {imported.points.description}.",
            ("Learn from them", partial(_apply_points, window, imported, True, True)),
            _create_patterns_button(window, imported),
        )


def _create_patterns_button(
    window: WindowContext, imported: ImportedPoints
) -> tuple[str, Callable[[], object]]:
    def read_patterns() -> None:
        job = proposals.propose_import(imported.source, window.session.document)
        on_done = partial(apply_or_confirm_import, window)
        window.session.start_blocking_job(job, on_done, "Reading again")

    return "Read as patterns", read_patterns


def _apply_points(
    window: WindowContext, imported: ImportedPoints, opens_editor: bool, is_requested: bool = False
) -> None:
    """An open synapse model takes the points as one step of undo, whatever `opens_editor` is."""
    session, edit = window.session, LoadPoints(imported.points)

    is_expected = is_requested or (
        isinstance(session.document, SynapseDocument) and session.document.has_cloud
    )
    buttons = () if is_expected else (_create_patterns_button(window, imported),)

    def show_summary(_: object = None) -> None:
        session.post_notification(imported.summary, *buttons)

    if (opens_editor or session.player) and not isinstance(session.document, SynapseDocument):
        create_document = partial(apply_edit, edit, session.document)
        is_saved = not is_pasted(imported.source)
        window.document_manager.create_document(create_document, "Reading", show_summary, is_saved)
    else:
        session.playback.pause()
        session.apply_edit(edit, on_applied=show_summary)


def _shows_start_document(session: Session) -> bool:
    """Whether the network that the program starts with is open, with no work in it."""
    editor = session.editor
    has_work = session.player or editor.path or editor.is_modified
    return not has_work and editor.document.title == create_three_neuron_network().title


def _ask_about_mismatch(window: WindowContext, request: ImportRequest) -> None:
    """Leave the document as it is, and offer what the content can become."""
    session = window.session
    editor, document = session.editor, session.document

    def choose_target(target: ImportTarget) -> None:
        if session.editor is not editor:
            raise InputError("Another document is open now. Paste or drop again.")
        job = proposals.change_target(request, target, session.document)
        session.start_blocking_job(job, partial(apply_or_confirm_import, window), "Reading again")

    label = "New associator" if isinstance(document, AssociatorDocument) else "New network"
    label = "New machine" if request.target == "machine" else label
    choices = {request.target: label} | proposals.list_alternatives(request, document)
    buttons = tuple((text, partial(choose_target, target)) for target, text in choices.items())
    session.post_notification(proposals.describe_mismatch(request, document), *buttons)


def apply_or_confirm_import(
    window: WindowContext, request: ImportRequest, opens_editor: bool = False
) -> None:
    """Apply `request` immediately if it is unambiguous; otherwise open the import dialog.

    A new document replaces the open one as a step of undo, unless `opens_editor` is set.
    """
    apply_request = partial(_apply_request, window, opens_editor)
    if request.needs_confirmation:
        ImportDialog(window, window.session, request, window.session.document, apply_request)
    else:
        apply_request(request)


def _apply_request(window: WindowContext, opens_editor: bool, request: ImportRequest) -> None:
    session = window.session
    if request.creates_document and (opens_editor or session.player):
        window.document_manager.create_document(
            partial(request.apply_to, session.document),
            "Storing",
            lambda _: show_import_summary(window, request, NO_DOCUMENT),
            not is_pasted(request.patterns.source),
        )
    else:
        _apply_import_edit(window, ApplyImport(request), session.document)


def _apply_import_edit(window: WindowContext, edit: ApplyImport, before: Document) -> None:
    window.session.playback.pause()
    window.session.apply_edit(
        edit, on_applied=partial(show_import_summary, window, edit.request, before)
    )


def show_import_summary(window: WindowContext, request: ImportRequest, before: Document) -> None:
    """Record the import, and show its summary panel beside the result."""
    session = window.session
    add_import_record(session.editor, ImportRecord(request, before, session.document))
    window.show_canvas()
    if isinstance(session.document, AssociatorDocument) and has_pictures(session.document):
        window.panel_area.show_view("layer-pictures")
    if isinstance(session.document, BoltzmannDocument):
        window.panel_area.show_view("phases" if session.document.learning else "samples")
    window.panel_area.show_view("import")
    if request.target in ("network", "memories") and isinstance(session.document, HopfieldDocument):
        window.panel_area.show_view("memories")  # It shows whether the memories are stable.


def reimport_with_changes(
    window: WindowContext, record: ImportRecord, option_changes: dict[str, object]
) -> None:
    """Convert the same source with `option_changes` applied, replacing the previous import."""
    previous = record.request.patterns
    options = previous.options.apply_changes(**option_changes)

    def convert_patterns() -> Job[ImportRequest]:
        target = record.request.target
        job = proposals.convert_for_target(previous.source, options, target, record.before)
        return record.request._replace(patterns=(yield from job))

    _start_reimport(window, record, convert_patterns())


def reimport_as_target(window: WindowContext, record: ImportRecord, target: ImportTarget) -> None:
    """Read the same source for another `target`, replacing the previous import."""
    _start_reimport(window, record, proposals.change_target(record.request, target, record.before))


def _start_reimport(window: WindowContext, record: ImportRecord, job: Job[ImportRequest]) -> None:
    def handle_request(request: ImportRequest) -> None:
        previous, current = (
            (one.target, one.patterns.ambiguity, len(one.patterns.names))
            for one in (record.request, request)
        )
        if request.needs_confirmation and current != previous:
            open_reimport_dialog(window, record, request)
        else:
            _replace_import(window, record, request)

    window.session.start_blocking_job(job, handle_request, "Reading again")


def open_reimport_dialog(
    window: WindowContext, record: ImportRecord, request: ImportRequest
) -> None:
    """Open the import dialog with `request`, to replace the import in `record`."""
    on_accept = partial(_replace_import, window, record)
    ImportDialog(window, window.session, request, record.before, on_accept)


def _replace_import(window: WindowContext, record: ImportRecord, request: ImportRequest) -> None:
    _apply_import_edit(window, Reimport(request, record), record.before)
