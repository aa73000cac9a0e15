"""The proxy through which one view uses the session."""

from collections.abc import Callable
from typing import Any

from core.document.circuit import Circuit
from core.document.document import Document
from core.document.editor import Editor
from core.document.edits import Edit
from core.document.timeline import Timeline
from core.errors import InputError
from gui.shell.session import Session
from gui.shell.snapshot import Revision, SelectionState


class ViewSession:
    """Has the interface of `Session`, but reads a snapshot and tags changes with its revision.

    The snapshot is replaced in each frame, and by the view's own changes within one revision.
    Every attribute that is not defined here is the session's.
    """

    __slots__ = ("_session", "_snapshot", "_sync_views")

    def __init__(self, session: Session, sync_views: Callable[[], None]) -> None:
        """`sync_views` gives every visible view a new snapshot and refreshes it."""
        self._session, self._sync_views = session, sync_views
        self._snapshot = session.create_snapshot()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def update_snapshot(self) -> None:
        self._snapshot = self._session.create_snapshot()

    @property
    def document(self) -> Document:
        return self._snapshot.document

    def get_document[D: Document](self, document_type: type[D]) -> D:
        document = self._snapshot.document
        assert isinstance(document, document_type)
        return document

    @property
    def circuit(self) -> Circuit[Any]:
        return self._snapshot.circuit

    @property
    def editor(self) -> Editor:
        return self._snapshot.revision.editor

    @property
    def timeline(self) -> Timeline:
        return self._snapshot.timeline

    @property
    def selection(self) -> SelectionState:
        return self._snapshot.selection

    def get_revision(self) -> Revision:
        return self._snapshot.revision

    def update_selection(self, **changes: Any) -> None:
        if self._session.is_current_revision(self._snapshot.revision):
            self._session.update_selection(**changes)
            self._snapshot = self._snapshot._replace(selection=self._session.selection)

    def apply_edit(
        self,
        edit: Edit[Any],
        gesture: object = None,
        on_applied: Callable[[], object] | None = None,
        on_rejected: Callable[[InputError], object] | None = None,
    ) -> None:
        def handle_applied() -> None:
            if self._session.is_current_revision(self._snapshot.revision):
                self.update_snapshot()  # The next event may read, modify and write a value.
            elif on_applied:
                self._sync_views()  # `on_applied` reads the result, with its new indices.
            if on_applied:
                on_applied()

        self._session.apply_edit(
            edit, gesture, handle_applied, self._snapshot.revision, on_rejected
        )

    def apply_and_run(self, edit: Edit[Any]) -> None:
        self.apply_edit(edit, on_applied=self._session.start_playback)
