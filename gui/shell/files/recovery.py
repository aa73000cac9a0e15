"""Keeps a crash copy of each modified editor, and offers the copies that a crash left behind.

Each copy has a lock file that its process holds open under an operating-system lock. A copy whose
lock can be acquired therefore belongs to no running window.
"""

import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from core.document.editor import Editor
from core.errors import InputError
from core.files import hebb
from core.files.crash_copies import (
    CopyLabel,
    StepLabel,
    list_copies,
    read_label,
    remove_copy,
    write_copy,
)
from core.jobs import Job
from core.lessons import reader
from core.lessons.player import StepProgress, StepReference
from core.lessons.workspace import AnyEditor, EditedStep
from gui.shell.context import WindowContext
from gui.shell.dispatcher import Notification
lazy from core.lessons.authoring.editor import LessonEditor
lazy from core.lessons.writer import save_lesson

DEBOUNCE_MILLISECONDS = 400  # from the last edit to its copy
MAX_DELAY_MILLISECONDS = 3000  # during a drag or a run, where each write slows some frames


class CopyVersion(NamedTuple):
    """An editor's copy is rewritten when this changes."""

    revision: int
    clock: int
    label: CopyLabel


class CrashCopy:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.failure: str | None = None  # the cause, if the last write failed
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Age alone never makes a lock stale.

    def acquire_lock(self) -> bool:
        """Whether this process holds the lock now.

        `tryLock` trusts the process id and host name in the file, so it never reclaims a lock that
        is empty or names another host. `removeStaleLockFile` tests the operating-system lock.
        """
        lock = self._lock
        if lock.isLocked() or lock.tryLock(0):
            return True
        return lock.removeStaleLockFile() and lock.tryLock(0)

    def release_lock(self) -> None:
        self._lock.unlock()

    def write_files(self, write_content: Callable[[Path], None], label: CopyLabel) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise InputError(f"Cannot create {self.path.parent}: {error.strerror}.") from error
        if not self.acquire_lock():
            raise InputError(f"Cannot create a lock file in {self.path.parent}.")
        write_copy(self.path, write_content, label)

    def remove_files(self) -> None:
        with suppress(OSError):  # A copy that remains is only offered again.
            remove_copy(self.path)
        self.release_lock()


def _create_writer(editor: AnyEditor) -> tuple[str, Callable[[Path], None]]:
    """Return a file suffix, and a function that writes the present content of `editor`."""
    if isinstance(editor, Editor):
        return hebb.SUFFIX, partial(hebb.save_document, editor.document)
    return reader.SUFFIX, partial(save_lesson, editor.lesson)


class RecoveryManager(QObject):
    write_failed = Signal(str)

    def __init__(self, window: WindowContext, directory: Path) -> None:
        super().__init__(window)
        self._window, self._session, self._directory = window, window.session, directory
        self._workspace = window.session.workspace
        self.copies: dict[AnyEditor, CrashCopy] = {}
        self._offered_copies: list[CrashCopy] = []
        self._written_versions: dict[AnyEditor, CopyVersion] = {}
        self._observed_versions: dict[AnyEditor, CopyVersion] = {}  # clock is -1 while running
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._last_write: Future[None] | None = None
        self._debounce_timer = QTimer(self, singleShot=True)
        self._deadline_timer = QTimer(self, singleShot=True)
        for timer in (self._debounce_timer, self._deadline_timer):
            timer.timeout.connect(self._update_copies)
        self._session.changed.connect(self._schedule_update)
        self.write_failed.connect(self._report_failure)

    def close(self) -> None:
        """Remove this window's copies. Copies that were offered and not answered remain."""
        self._stop_timers()
        self._writer.shutdown()
        while self.copies:
            self.copies.popitem()[1].remove_files()
        for copy in self._offered_copies:
            copy.release_lock()

    # Writing

    def _stop_timers(self) -> None:
        self._debounce_timer.stop()
        self._deadline_timer.stop()

    def _list_versions(self) -> dict[AnyEditor, CopyVersion]:
        editors = (
            editor for editor in self._workspace.list_unsaved_editors() if editor.is_modified
        )
        return {editor: self._create_version(editor) for editor in editors}

    def _create_version(self, editor: AnyEditor) -> CopyVersion:
        """A run that learns nothing is copied only once it has stopped."""
        if not isinstance(editor, Editor):
            return CopyVersion(editor.revision, 0, self._create_label(editor))
        clock = editor.document.clock
        if (
            self._is_running(editor)
            and not editor.document.learns_while_running
            and editor in self._written_versions
        ):
            clock = self._written_versions[editor].clock
        return CopyVersion(editor.revision, clock, self._create_label(editor))

    def _is_running(self, editor: AnyEditor) -> bool:
        return editor is self._session.editor and self._session.playback.is_running

    def _create_label(self, editor: AnyEditor) -> CopyLabel:
        name, step = self._workspace.describe_editor(editor), None
        if reference := self._workspace.find_reference(editor):
            lesson_path, lesson_title, step_index, step_title = reference
            step = StepLabel(str(lesson_path or ""), lesson_title, step_index, step_title)
        origin = str(editor.path.absolute()) if editor.path else ""
        return CopyLabel(name, origin, editor.file_digest, step)

    def _schedule_update(self) -> None:
        if not self._session.is_realtime:
            return
        versions = self._list_versions()
        observed = {
            editor: version._replace(clock=-1) if self._is_running(editor) else version
            for editor, version in versions.items()
        }
        has_changed, self._observed_versions = observed != self._observed_versions, observed
        if versions != self._written_versions:
            if has_changed:
                self._debounce_timer.start(DEBOUNCE_MILLISECONDS)
            if not self._deadline_timer.isActive():
                self._deadline_timer.start(MAX_DELAY_MILLISECONDS)

    def _update_copies(self) -> None:
        self._stop_timers()
        if self._last_write and not self._last_write.done():
            self._deadline_timer.start(DEBOUNCE_MILLISECONDS)
            return
        versions = self._list_versions()
        for editor, version in versions.items():
            suffix, write_content = _create_writer(editor)
            if editor not in self.copies:
                name = f"{uuid.uuid4().hex}{suffix}"
                self.copies[editor] = CrashCopy(self._directory / name)
            copy = self.copies[editor]
            if version != self._written_versions.get(editor) or copy.failure:
                self._last_write = self._writer.submit(
                    self._write_copy, copy, write_content, version.label
                )
        for editor in self.copies.keys() - versions.keys():
            self._last_write = self._writer.submit(self.copies.pop(editor).remove_files)
        self._written_versions = versions

    def _write_copy(
        self, copy: CrashCopy, write_content: Callable[[Path], None], label: CopyLabel
    ) -> None:
        """Runs in the writer thread. Consecutive failures with one cause are reported once."""
        try:
            copy.write_files(write_content, label)
        except Exception as error:  # Nothing reads the future, so any exception would be lost.
            cause = str(error) or repr(error)
            if cause != copy.failure:
                self.write_failed.emit(cause)
            copy.failure = cause
        else:
            copy.failure = None

    def _report_failure(self, cause: str) -> None:
        text = f"Your work is not being kept against a crash, so save it often. {cause}"
        save_button = (
            "Save",
            lambda: self._window.document_manager.save_document(self._workspace.visible_editor),
        )
        self._session.notification_posted.emit(Notification(text, (save_button,), is_error=True))

    # Restoring

    def offer_recovery(self) -> None:
        """Offer the work of every window that did not close properly."""
        for path, modification_time in list_copies(self._directory, (hebb.SUFFIX, reader.SUFFIX)):
            copy = CrashCopy(path)
            if copy.acquire_lock():
                self._offered_copies.append(copy)
                self._show_offer(copy, modification_time)

    def _show_offer(self, copy: CrashCopy, modification_time: float) -> None:
        label = read_label(copy.path)
        timestamp = datetime.fromtimestamp(modification_time).strftime("%d %b, %H:%M:%S")
        text = f"Hebbscope did not close properly. Your work on “{label.name}” ({timestamp})"
        repeat_offer = partial(self._show_offer, copy, modification_time)
        buttons = (
            ("Restore", partial(self._restore_copy, copy, label, repeat_offer)),
            ("Discard", copy.remove_files),
        )
        notification = Notification(f"{text} is still here.", buttons, replaces_same_text=False)
        self._session.notification_posted.emit(notification)

    def _restore_copy(
        self, copy: CrashCopy, label: CopyLabel, repeat_offer: Callable[[], None]
    ) -> None:
        def load_copy() -> Job[AnyEditor]:
            origin = Path(label.origin) if label.origin else None
            editor: AnyEditor
            if copy.path.suffix == reader.SUFFIX:
                editor = LessonEditor(reader.read_lesson(copy.path), origin, is_saved=False)
            else:
                document = hebb.load_document(copy.path)
                yield from document.prepare_caches()
                editor = Editor(document, origin, is_saved=False)
            editor.file_digest = label.file_digest
            return editor

        def install_editor(editor: AnyEditor) -> None:
            if not self._show_editor(editor, label):
                repeat_offer()
                return
            # The editor takes over the file, so there is no moment without a copy.
            self._offered_copies.remove(copy)
            self.copies[editor] = copy

        self._session.start_blocking_job(load_copy(), install_editor, "Restoring")

    def _show_editor(self, editor: AnyEditor, label: CopyLabel) -> bool:
        """Return False if the user cancels."""
        if not isinstance(editor, Editor):
            return self._window.document_manager.replace_lesson_editor(editor)
        if label.step:
            self._restore_step(editor, label.step)
            return True
        return self._window.document_manager.replace_user_editor(editor)

    def _restore_step(self, editor: Editor, label: StepLabel) -> None:
        editor.is_scripted = True
        lesson_path = Path(label.lesson_path) if label.lesson_path else None
        reference = StepReference(lesson_path, *label[1:])
        step = EditedStep(reference, editor, StepProgress())
        self._workspace.add_step(step)
        self._session.step_restored.emit(step)
