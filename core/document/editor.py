"""A document with its undo history. Each edit or gesture is one undo step."""

from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from core.document.document import Document
from core.document.edits import Edit, apply_edit
from core.document.pinned_runs import PinnedRuns
from core.document.timeline import Timeline

MAX_UNDO_BYTES = 256 * 2**20
# Setting the states of up to this many neurons is quickly repeated, so it is not work to be saved.
MAX_TRIVIAL_STATE_SIZE = 20
_STATE_FIELDS = {"state", "cue", "clock", "past", "mixture"}
_revision_counter = count(1)
# (revision, clock). The clock is 0 unless the model learns while it runs.
ContentVersion = tuple[int, int]


class UndoEntry(NamedTuple):
    """The displayed timeline before the edit named `label`."""

    label: str
    timeline: Timeline
    revision: int
    byte_count: int  # size of the buffers that only this entry references
    contains_work: bool

    @property
    def document(self) -> Document:
        """The document whose caches must be prepared before this entry is restored."""
        return self.timeline.current


def is_content_change(before: Document, after: Document) -> bool:
    """Whether an edit does more than set the state of a small network that does not learn."""
    is_trivial = before.size <= MAX_TRIVIAL_STATE_SIZE and not before.learns_while_running
    return not (is_trivial and after.find_changed_fields(before) <= _STATE_FIELDS)


class Editor:
    def __init__(self, document: Document, path: Path | None = None, is_saved: bool = True) -> None:
        self.timeline = Timeline(document)
        self.pinned_runs = PinnedRuns()
        self.path = path
        self.file_digest: str | None = None  # of `path`, when it was last loaded or saved
        self.is_scripted = False  # whether a lesson also edits and runs this document
        self.contains_work = False  # whether a user's content edit lies before the undo position
        self.revision = next(_revision_counter)
        self.saved_version = self.content_version if is_saved else None
        self.undo_stack: list[UndoEntry] = []
        self.redo_stack: list[UndoEntry] = []
        self._gesture: object = None
        self._redo_stack_before_gesture: list[UndoEntry] = []

    @property
    def document(self) -> Document:
        """The displayed document, to which edits and saving apply."""
        return self.timeline.current

    @property
    def content_version(self) -> ContentVersion:
        return self.revision, self.document.clock if self.document.learns_while_running else 0

    @property
    def is_modified(self) -> bool:
        """Whether discarding this editor would lose work. Undo and redo restore the answer."""
        if self.saved_version is None:
            return True
        if self.content_version == self.saved_version:
            return False
        has_learned = self.content_version[1] != self.saved_version[1] and not self.is_scripted
        return self.contains_work or has_learned or self.path is not None

    def apply_edit(self, edit: Edit[Any], gesture: object = None) -> None:
        self.commit_edit(apply_edit(edit, self.document), edit, gesture)

    def commit_edit(self, document: Document, edit: Edit[Any], gesture: object = None) -> None:
        """Make `document`, the result of `edit`, current."""
        self.commit_document(document, edit.label, gesture)

    def commit_document(
        self, document: Document, label: str, gesture: object = None, by_user: bool = True
    ) -> None:
        """Make `document` current. Commits with the same `gesture` form one undo step."""
        if document.find_changed_fields(self.document):
            self._push_timeline(self.timeline.with_edit(document), label, gesture, by_user)

    def restart_timeline(self, document: Document, label: str, by_user: bool = True) -> None:
        """Like `commit_document`, but start a new trace regardless of `document.clock`."""
        if document is not self.document:
            self._push_timeline(Timeline(document), label, None, by_user)

    def _push_timeline(
        self, timeline: Timeline, label: str, gesture: object, by_user: bool
    ) -> None:
        if gesture is None or gesture is not self._gesture:
            self.undo_stack.append(self._create_entry(label, timeline))
            self._redo_stack_before_gesture, self.redo_stack = self.redo_stack, []
            self._evict_oldest_entries()
        self.contains_work |= by_user and is_content_change(self.document, timeline.current)
        self.timeline, self.revision, self._gesture = timeline, next(_revision_counter), gesture

    def cancel_gesture(self, gesture: object) -> None:
        """Revert all commits of `gesture` and restore the redo stack that preceded it."""
        if gesture is self._gesture:
            self.undo()
            self.redo_stack = self._redo_stack_before_gesture

    def undo(self) -> None:
        self._restore_entry(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._restore_entry(self.redo_stack, self.undo_stack)

    def _restore_entry(self, source: list[UndoEntry], target: list[UndoEntry]) -> None:
        if source:
            entry = source.pop()
            target.append(self._create_entry(entry.label, entry.timeline))
            self.timeline, self.revision, self._gesture = entry.timeline, entry.revision, None
            self.contains_work = entry.contains_work

    def _create_entry(self, label: str, successor: Timeline) -> UndoEntry:
        snapshot = self.timeline.create_undo_snapshot()
        shared_buffers = dict(successor.iterate_buffer_sizes())
        exclusive_buffers = {
            key: size for key, size in snapshot.iterate_buffer_sizes() if key not in shared_buffers
        }
        return UndoEntry(
            label,
            snapshot,
            self.revision,
            2048 + sum(exclusive_buffers.values()),
            self.contains_work,
        )

    def _evict_oldest_entries(self) -> None:
        excess_bytes = sum(entry.byte_count for entry in self.undo_stack) - MAX_UNDO_BYTES
        while excess_bytes > 0 and len(self.undo_stack) > 1:
            excess_bytes -= self.undo_stack.pop(0).byte_count
