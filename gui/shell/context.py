"""The interface through which actions, views and file handling use their window."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from core.document.document import Document
from core.document.editor import Editor
from core.lessons.workspace import AnyEditor
from gui.shell.session import Session
lazy from core.lessons.authoring.editor import LessonEditor

CANVAS_VIEW_ID = "canvas"  # the central view that every document has


class NewEntry(NamedTuple):
    """An action that creates a document."""

    id: str
    text: str
    tooltip: str
    keys: Sequence[QKeySequence]


class PanelService(Protocol):
    """Implemented by `PanelArea`."""

    @property
    def is_maximized(self) -> bool: ...
    def get_view(self, view_id: str) -> QWidget: ...
    def select_view(self, view_id: str) -> None: ...
    def show_view(self, view_id: str, display_option: str = "") -> QWidget: ...
    def toggle_maximized_panel(self) -> None: ...
    def sync_with_session(self) -> None: ...


class ActionService(Protocol):
    """Implemented by `ActionManager`."""

    @property
    def actions(self) -> Mapping[str, QAction]: ...
    @property
    def menus(self) -> Mapping[str, QMenu]: ...
    def trigger_action(self, action_id: str) -> None: ...
    def create_popup_menu(self, action_ids: Sequence[str]) -> QMenu: ...
    def list_new_entries(self) -> dict[type[Document], list[NewEntry]]: ...
    def list_shortcuts(self) -> dict[str, list[tuple[str, str]]]: ...


class DocumentService(Protocol):
    """Implemented by `DocumentManager`."""

    def open_paths(self, paths: Sequence[Path]) -> None: ...
    def open_mime_data(self, mime_data: QMimeData) -> None: ...
    def create_document(
        self,
        factory: Callable[[], Document],
        label: str,
        on_created: Callable[[Document], object] | None = None,
        is_saved: bool = True,
    ) -> None: ...
    def replace_editor(self, editor: Editor) -> bool: ...
    def replace_user_editor(self, editor: Editor) -> bool: ...
    def open_lesson_editor(self, path: Path, step_index: int = 0) -> None: ...
    def replace_lesson_editor(self, editor: LessonEditor | None) -> bool: ...
    def add_recent_path(self, path: Path) -> None: ...
    def adopt_lesson_editor(self, editor: Editor) -> bool: ...
    def save_document(self, editor: AnyEditor, ask_path: bool = False) -> None: ...


class WindowContext(QMainWindow):
    """The abstract base of `MainWindow`. It is a widget, so that it can be a dialog's parent."""

    session: Session
    settings: QSettings
    panel_area: PanelService
    action_manager: ActionService
    document_manager: DocumentService

    def handle_escape(self) -> None:
        """Cancel the innermost interaction."""
        raise NotImplementedError

    def focus_central_view(self) -> None:
        """Give the keyboard focus to the canvas, or to the view that is shown instead."""
        raise NotImplementedError

    def get_view[V](self, view_id: str, view_type: type[V]) -> V:
        """Return the view `view_id`, visible or not, asserting that it is a `view_type`."""
        view = self.panel_area.get_view(view_id)
        assert isinstance(view, view_type)
        return view

    def show_canvas(self) -> QWidget:
        return self.panel_area.show_view(CANVAS_VIEW_ID)
