"""The displayed document and its selection, and the edits, undo and redo that change it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal

from core.document.circuit import Circuit
from core.document.document import Document, is_shallow_equal
from core.document.editor import Editor
from core.document.edits import Edit, apply_edit
from core.document.playback import PlaybackController
from core.document.timeline import Timeline
from core.errors import InputError
from core.jobs import Job
from core.lessons.player import LessonPlayer
from core.lessons.schema import LessonStep
from core.lessons.workspace import AnyEditor, Workspace
from core.models.catalog import create_circuit
from gui.shell.frame_loop import FrameLoop
from gui.shell.refresh_pacer import RefreshPacer
from gui.shell.snapshot import Revision, SelectionState, Snapshot
from gui.widgets.tasks import Task, ThreadTask


class EditSession(FrameLoop):
    edited = Signal()  # emitted synchronously on each user edit

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.workspace = Workspace(editor)
        self.refresh_pacer = RefreshPacer()
        self._circuit: Circuit[Any] = create_circuit(editor.document)
        self._revision = Revision(editor, type(editor.document), editor.document.size, 0)
        self._selection = SelectionState()

    # Displayed state

    @property
    def user_playback(self) -> PlaybackController:
        return self.workspace.user_playback

    @property
    def player(self) -> LessonPlayer | None:
        return self.workspace.player

    @property
    def history(self) -> AnyEditor:
        """The editor that takes edits, and owns the undo and redo stacks."""
        return self.workspace.edit_target

    @property
    def slide(self) -> LessonStep | None:
        """The slide that is shown, if any. `document` is then hidden, and takes no edits."""
        return self.workspace.slide

    @property
    def playback(self) -> PlaybackController:
        return self.workspace.playback

    @property
    def editor(self) -> Editor:
        return self.playback.editor

    @property
    def timeline(self) -> Timeline:
        return self.editor.timeline

    @property
    def document(self) -> Document:
        return self.workspace.playback.editor.timeline.current

    def get_document[D: Document](self, document_type: type[D]) -> D:
        """Return the document, asserting that it is a `document_type`."""
        document = self.document
        assert isinstance(document, document_type)
        return document

    @property
    def circuit(self) -> Circuit[Any]:
        if self._circuit.document is not self.document:
            self._circuit = create_circuit(self.document)
        return self._circuit

    @property
    def selection(self) -> SelectionState:
        self._update_revision()
        return self._selection

    def update_selection(self, **changes: Any) -> None:
        """Replace the fields of `selection` that `changes` names."""
        selection = self.selection._replace(**changes)
        indices = (*selection.selected, *(selection.synapse or ()), selection.neuron or 0)
        assert max(indices) < self.document.size, f"Stale neuron index in {changes}."
        if not is_shallow_equal(selection, self._selection):
            self._selection = selection
            self.request_frame()

    def create_snapshot(self) -> Snapshot:
        return Snapshot(
            self.get_revision(), self.document, self.circuit, self.timeline, self.selection
        )

    def get_revision(self) -> Revision:
        self._update_revision()
        return self._revision

    def is_current_revision(self, revision: Revision) -> bool:
        return revision == self.get_revision()

    def _update_revision(self) -> None:
        """Start a new revision, with an empty selection, if the structure has changed."""
        document = self.document
        structure = (self.editor, type(document), document.size)
        if structure != self._revision[:3]:
            self._revision = Revision(*structure, self._revision.number + 1)
            self._selection = SelectionState()

    # Edits

    def apply_edit(
        self,
        edit: Edit[Any],
        gesture: object = None,
        on_applied: Callable[[], object] | None = None,
        revision: Revision | None = None,
        on_rejected: Callable[[InputError], object] | None = None,
    ) -> None:
        """Apply `edit` to the document. Edits with the same `gesture` object form one undo step.

        The edit may complete after this returns, so dependent code goes in `on_applied`. That
        runs directly after the edit, and never if the edit is rejected, cancelled or discarded.
        `revision` is the one that the edit was made from, by default the current one; the edit
        is discarded if a later revision has changed its meaning. `on_rejected` receives the
        edit's `InputError`, which is otherwise posted as a notification.
        """
        origin = revision or self.get_revision()

        def start_edit() -> None:
            if self.slide:
                raise InputError("This step is a slide, so it has no network to change.")
            if self.get_revision().accepts_edit(edit, origin):
                self._start_edit(edit, gesture, on_applied, on_rejected)

        self.enqueue_action(start_edit)

    def apply_and_run(self, edit: Edit[Any]) -> None:
        """Apply an edit that sets up a run, and play that run if the edit is accepted."""
        self.apply_edit(edit, on_applied=self.start_playback)

    def enqueue_command(self, command: Callable[[], object]) -> None:
        """Run `command` after all pending edits, unless another editor is shown by then."""
        editor = self.editor

        def run_command() -> None:
            if self.editor is editor:
                command()

        self.enqueue_action(run_command)

    def replace_document(self, document: Document, label: str) -> None:
        """Show a prepared document with a new timeline, as one step of undo."""
        self.playback.pause()
        self._commit_change(lambda: self.history.restart_timeline(document, label))

    def cancel_gesture(self, gesture: object) -> None:
        self.enqueue_action(
            lambda: self._commit_change(lambda: self.history.cancel_gesture(gesture))
        )

    def undo(self) -> None:
        self.enqueue_action(lambda: self._restore_undo_entry(is_redo=False))

    def redo(self) -> None:
        self.enqueue_action(lambda: self._restore_undo_entry(is_redo=True))

    def acquire_playback(self) -> PlaybackController:
        """Return the playback controller for a user command, interrupting any lesson script."""
        self._switch_to_user_control()
        self.request_frame()
        return self.playback

    def start_playback(self) -> None:
        """Play the run on behalf of the user."""
        self.acquire_playback().start_playback()

    def _start_edit_task(self, task: Task) -> None:
        self.workspace.track_edit(task)
        self._start_blocking_task(task)

    def _start_edit(
        self,
        edit: Edit[Any],
        gesture: object,
        on_applied: Callable[[], object] | None,
        on_rejected: Callable[[InputError], object] | None,
    ) -> None:
        def prepare_document(before: Document) -> Job[Document | InputError]:
            try:
                after = apply_edit(edit, before)
                if not after.find_changed_fields(before) <= set(after.display_fields):
                    yield from after.prepare_caches()
            except InputError as error:
                return error
            return after

        def commit_edit(after: Document | InputError) -> None:
            if isinstance(after, InputError):
                if on_rejected is None:
                    raise after
                on_rejected(after)
                return
            self._commit_change(lambda: self.history.commit_edit(after, edit, gesture))
            self.refresh_pacer.record_change(gesture)
            if on_applied:
                on_applied()

        self._start_edit_task(
            ThreadTask(prepare_document(self.document), commit_edit, edit.label.capitalize())
        )

    def _restore_undo_entry(self, is_redo: bool) -> None:
        history = self.history
        if not (entries := history.redo_stack if is_redo else history.undo_stack):
            return
        restore_entry = partial(self._commit_change, history.redo if is_redo else history.undo)
        self.playback.pause()
        if document := entries[-1].document:
            job = document.prepare_caches()
            self._start_edit_task(ThreadTask(job, lambda _: restore_entry(), "Undo"))
        else:
            restore_entry()

    def _commit_change(self, change: Callable[[], None]) -> None:
        self._switch_to_user_control()
        change()
        self.workspace.retain_step()
        self._update_revision()
        self.edited.emit()
        self.request_frame()

    def _switch_to_user_control(self) -> None:
        if self.player:
            self.player.switch_to_user_control()
