"""Opens, replaces and saves the user's document, confirming before unsaved work is discarded."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
lazy from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QMimeData, QUrl

from core.document.document import Document
from core.document.editor import Editor
from core.files import hebb
from core.files.editors import SavedVersion, is_same_file, load_editor, save_editor
from core.jobs import Job
from core.lessons import reader
from core.lessons.workspace import AnyEditor
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.files.dialogs import DialogButton
from gui.shell.files.recent import RecentFiles
from gui.shell.registry import Feature, FileOpener
lazy from core.lessons.authoring.editor import LessonEditor
lazy from core.lessons.authoring.files import load_lesson_editor, save_lesson_editor


def _get_local_path(url: QUrl) -> Path:
    """`QUrl.toLocalFile` replaces the bytes of a name that is not UTF-8."""
    name = url.toLocalFile()
    if "\ufffd" in name:
        name = os.fsdecode(unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded)))
    return Path(name)


class DocumentManager:
    def __init__(self, window: WindowContext, features: Feature) -> None:
        self.window, self.session, self._features = window, window.session, features
        self.workspace = window.session.workspace
        self.recent = RecentFiles(window)

    # Opening

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open `paths` with the opener that accepts them, or else as a document."""
        if opener := self._find_opener(paths):
            opener.open_paths(self.window, paths)
        elif paths:
            self._open_document(paths[0])

    def add_recent_path(self, path: Path) -> None:
        self.recent.add_path(path)

    def _find_opener(self, paths: Sequence[Path]) -> FileOpener | None:
        return next((opener for opener in self._features.openers if opener.can_open(paths)), None)

    def _open_document(self, path: Path) -> None:
        def show_editor(editor: Editor) -> None:
            if self._add_to_lesson(editor.document):
                self.recent.add_path(path)
                return
            user_editor = self.session.user_playback.editor
            saved_version = user_editor.saved_version
            if not self._confirm_discard([user_editor]):
                return
            if user_editor.saved_version != saved_version and is_same_file(user_editor.path, path):
                # The answer was Save, which overwrote the version that was just loaded.
                self.session.set_lesson_player(None)
            else:
                self.session.set_user_editor(editor)
            self.recent.add_path(path)
            self._report_hidden_editor(editor)

        self.session.start_blocking_job(load_editor(path), show_editor, f"Opening {path.name}")

    def open_mime_data(self, mime_data: QMimeData) -> None:
        """Open dropped or pasted data."""
        paths = [_get_local_path(url) for url in mime_data.urls() if url.isLocalFile()]
        claiming_openers = (
            each for each in self._features.openers if each.claims_drop(self.session, paths)
        )
        if (
            opener := next(claiming_openers, None) or self._find_opener(paths)
        ) and opener.drop_paths:
            opener.drop_paths(self.window, paths)
        elif paths:
            self.open_paths(paths)
        else:
            for handle_paste in self._features.paste_handlers:
                if handle_paste(self.window, mime_data):
                    break

    def create_document(
        self,
        factory: Callable[[], Document],
        label: str,
        on_created: Callable[[Document], object] | None = None,
        is_saved: bool = True,
    ) -> None:
        """Call `factory` in a thread and, on success, replace the open document with its result.

        Pass `is_saved=False` for a document that cannot be recreated, such as a pasted one.
        """

        def build_document() -> Job[Document]:
            document = factory()
            yield from document.prepare_caches()
            return document

        def show_document(document: Document) -> None:
            if self.replace_editor(Editor(document, is_saved=is_saved)) and on_created:
                on_created(document)

        self.session.start_blocking_job(build_document(), show_document, label)

    def replace_editor(self, editor: Editor) -> bool:
        """Show the document of `editor`: in the lesson being edited, or else as the user's own."""
        return self._add_to_lesson(editor.document) or self.replace_user_editor(editor)

    def replace_user_editor(self, editor: Editor) -> bool:
        """Replace the user's editor with `editor`. Returns False if the user cancels."""
        if not self._confirm_discard([self.session.user_playback.editor]):
            return False
        self.session.set_user_editor(editor)
        if editor.path:
            self.recent.add_path(editor.path)
        self._report_hidden_editor(editor)
        return True

    def _report_hidden_editor(self, editor: Editor) -> None:
        if self.session.lesson_editor:
            name = self.workspace.describe_editor(editor)
            self.session.post_notification(f"Close the lesson editor to see “{name}”.")

    def adopt_lesson_editor(self, editor: Editor) -> bool:
        """Make a lesson's `editor` the user's editor, keeping its undo history."""
        if editor is self.session.user_playback.editor or not self.replace_user_editor(editor):
            return False
        self.workspace.remove_step(editor)
        editor.is_scripted = False
        if editor.path is None:
            editor.saved_version = None
        return True

    # The lesson editor

    def _add_to_lesson(self, document: Document) -> bool:
        """If the lesson editor is shown, give it `document` and return True."""
        if (lesson_editor := self.session.lesson_editor) is None:
            return False
        if lesson_editor.receive_document(document):
            self.session.post_notification("This step has a new network. Undo brings back the old.")
        self.session.lesson_editor_changed.emit()
        return True

    def open_lesson_editor(self, path: Path, step_index: int = 0) -> None:
        def show_editor(editor: LessonEditor) -> None:
            current = self.workspace.lesson_editor
            if (
                current
                and is_same_file(current.path, path)
                and current.file_digest == editor.file_digest
            ):
                self.session.set_lesson_editor(current)  # It may have unsaved changes.
            else:
                editor.select_step(step_index)
                self.replace_lesson_editor(editor)

        self.session.start_blocking_job(
            load_lesson_editor(path), show_editor, f"Opening {path.name}"
        )

    def replace_lesson_editor(self, editor: LessonEditor | None) -> bool:
        """Show `editor`, or close the lesson editor. Returns False if the user cancels."""
        current = self.workspace.lesson_editor
        if current and not self._confirm_discard([current]):
            return False
        self.session.set_lesson_editor(editor)
        if editor and editor.path:
            self.recent.add_path(editor.path)
        return True

    # Closing

    def confirm_close(self) -> bool:
        """Whether every write has succeeded, and all unsaved work is saved or discarded."""
        while writes := self.workspace.list_pending_writes():
            dialogs.wait_for_writes(self.window, writes)
            if not all(write.has_succeeded for write in writes):
                return False
        if self.workspace.lesson_editor:
            self.workspace.lesson_editor.record_run()
        return self._confirm_discard(self.workspace.list_unsaved_editors())

    def _confirm_discard(self, editors: Sequence[AnyEditor]) -> bool:
        """Ask about each unsaved editor. False means that one is neither saved nor discarded."""
        unsaved = [editor for editor in editors if self.workspace.is_unsaved(editor)]
        for index, editor in enumerate(unsaved):
            self.session.playback.pause()
            names = [self.workspace.describe_editor(each) for each in unsaved[index:]]
            answer = dialogs.confirm_unsaved_changes(self.window, names[0], names[1:])
            if answer == DialogButton.NoToAll:
                break
            if answer == DialogButton.Save:
                self.save_document(editor)
                self.session.flush_action_queue()
            is_saved = answer == DialogButton.Save and not self.workspace.is_unsaved(editor)
            if not (is_saved or answer == DialogButton.Discard):
                return False
        return True

    # Saving

    def save_document(self, editor: AnyEditor, ask_path: bool = False) -> None:
        """Write `editor` in a thread, after pending edits. With `ask_path`, under a new name."""
        if editor.path and not ask_path:
            self._write_editor(editor, editor.path, overwrite=False)
            return
        with self.session.report_input_errors():
            if isinstance(editor, Editor):
                stem, file_types = editor.document.title, {hebb.SUFFIX: "Hebbscope document"}
            else:
                stem, file_types = editor.lesson.title, {reader.SUFFIX: "Hebbscope lesson"}
            if path := dialogs.ask_save_path(self.window, "Save", stem, file_types):
                self._write_editor(editor, path, overwrite=True)  # The dialog confirmed it.

    def _write_editor(self, editor: AnyEditor, path: Path, overwrite: bool) -> None:
        def record_version(version: SavedVersion | None) -> None:
            if version is None:
                self._resolve_conflict(editor, path)
                return
            editor.path = path
            editor.saved_version, editor.file_digest = version
            self.recent.add_path(path)
            self.session.post_notification(f"Saved {path.name}")

        if isinstance(editor, Editor):
            job = save_editor(editor, path, overwrite)
        else:
            editor.record_run()
            job = save_lesson_editor(editor, path, overwrite)
        write = self.session.start_blocking_job(job, record_version, f"Saving {path.name}")
        self.workspace.track_write(write)

    def _resolve_conflict(self, editor: AnyEditor, path: Path) -> None:
        answer = dialogs.confirm_overwrite(self.window, path.name)
        if answer == DialogButton.Yes:
            self._write_editor(editor, path, overwrite=True)
        elif answer == DialogButton.Save:
            self.save_document(editor, ask_path=True)
