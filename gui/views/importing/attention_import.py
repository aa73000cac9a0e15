"""The import of photographs and vectors as memories for attention."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from core.errors import InputError
from core.files.attention_memories import ImportedMemories, ImportMemories, read_memories
from core.files.patterns import ImportSource, load_files
from core.jobs import Job, scale_progress
from core.models.attention.document import AttentionDocument
from gui.shell.context import WindowContext
from gui.shell.session import Session


def import_files(window: WindowContext, paths: Sequence[Path]) -> None:
    if paths:
        start_import(window, load_files(paths, in_color=True), f"Reading {paths[0].name}")


def start_import(window: WindowContext, load_job: Job[ImportSource], label: str) -> None:
    """Add to the open attention document; beside another model, open a new one."""

    def load_memories() -> Job[ImportedMemories]:
        source = yield from scale_progress(load_job, 0, 0.8)
        return (yield from scale_progress(read_memories(source, window.session.document), 0.8, 1))

    window.session.start_blocking_job(load_memories(), partial(_apply_memories, window), label)


def _apply_memories(window: WindowContext, imported: ImportedMemories) -> None:
    session, document = window.session, window.session.document
    summary = " ".join([f"Stored {imported.description}.", *imported.notes])
    if not isinstance(document, AttentionDocument):
        window.document_manager.create_document(
            imported.create_document, "Storing", lambda _: session.post_notification(summary)
        )
        return
    session.playback.pause()
    replace_edit = ImportMemories(imported, "replace")
    if not document.memory_count:
        session.apply_edit(replace_edit, on_applied=lambda: session.post_notification(summary))
    elif not imported.fits_document(document):
        session.post_notification(
            f"This holds {imported.description}, unlike the stored memories.",
            _create_button(session, "Replace the memories", replace_edit),
        )
    elif imported.values.shape[:-1] == (1,):
        button = _create_button(session, "Store it", ImportMemories(imported, "add"))
        session.apply_edit(
            ImportMemories(imported, "cue"),
            on_applied=lambda: session.post_notification("This vector is the cue now.", button),
        )
    else:
        on_applied = partial(_show_alternatives, session, imported, summary)
        session.apply_edit(ImportMemories(imported, "add"), on_applied=on_applied)


def _show_alternatives(session: Session, imported: ImportedMemories, summary: str) -> None:
    buttons = [_create_button(session, "Remove the others", ImportMemories(imported, "replace"))]
    if len(imported.names) == 1:
        edit = ImportMemories(imported, "cue", session.get_document(AttentionDocument).labels[-1:])
        buttons.append(_create_button(session, "Use only as the cue", edit))
    session.post_notification(summary, *buttons)


def _create_button(
    session: Session, text: str, edit: ImportMemories
) -> tuple[str, Callable[[], object]]:
    editor = session.editor

    def apply_import() -> None:
        if session.editor is not editor:
            raise InputError("Another document is open now. Paste or drop again.")
        session.apply_edit(edit)

    return text, apply_import
