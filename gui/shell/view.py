"""Base classes for panel content: widgets that refresh when their session dependencies change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, override

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent

from core.document.document import is_shallow_equal
from core.jobs import Job
from gui.shell.context import WindowContext
from gui.shell.session import Session
from gui.widgets.guard import guard_event_handlers
from gui.widgets.pixmap_cache import fill_background
from gui.widgets.restyling import LazilyStyledWidget
from gui.widgets.tasks import Task
from gui.widgets.theme import Theme, get_theme
lazy from core.tables import Table

PRIVATE_OBJECT_NAME = "private"  # A widget with this name is omitted from exported figures.


@guard_event_handlers
class View(LazilyStyledWidget):
    """Once per frame, while the view is visible, its panel replaces the snapshot that `session`
    reads (see `ViewSession`) and calls `sync_with_session`."""

    context: WindowContext  # assigned by the panel, after construction

    @override
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        guard_event_handlers(cls)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.headline = ""  # large text in the panel's header, such as "E = −3"
        self.has_table_button = True  # if False, only the menus copy this view's table
        self.task: Task | None = None
        self.fills_column = False  # whether it hides the other panels of the right column
        self._dependencies: tuple[object, ...] | None = None
        self._theme: Theme | None = None
        self._refresh_key: tuple[object, ...] = ()

    @property
    def shows_hints(self) -> bool:
        """Whether to draw hints for the mouse. Exports and presentations have none."""
        return self.session.is_realtime and get_theme().scale == 1

    def get_refresh_interval(self) -> float:
        """Return the seconds between two refreshes during playback; 0 is every frame."""
        return 0.0

    def get_dependencies(self) -> tuple[object, ...]:
        """Return the inputs of `refresh_content`. Arrays and documents compare by identity."""
        return (self.session.document,)

    def refresh_content(self) -> None:
        """Update the view from the session."""

    def apply_style(self) -> None:
        """Apply the theme's colours and sizes. Also called before the first `refresh_content`."""

    def apply_display_option(self, option: str) -> None:
        """Apply the `option` that a lesson specifies as `show = ["view:option"]`."""

    def get_display_option(self) -> str:
        """Return the option that reproduces what the view shows now, or "" if it has none."""
        return ""

    def create_table(self) -> Table | Job[Table]:
        """Return what Copy table and the CSV export write. Required by `ViewSpec.has_table`."""
        raise NotImplementedError

    def create_csv_job(self, path: Path) -> Job[None] | None:
        """Override if the CSV file has another layout than `create_table`."""
        return None

    def get_hidden_size(self) -> QSize:
        """Return by how much an exported figure must enlarge the view to show all of it."""
        return QSize(0, 0)

    def get_held_animation(self) -> tuple[str, Callable[[], object]] | None:
        """Return the label and start function of an animation that waits for the clicker."""
        return None

    def handle_escape(self) -> bool:
        """Cancel the interaction in progress. Return False if there is none."""
        return False

    def sync_with_session(self) -> None:
        self.update_stale_style()
        if self._theme != get_theme():
            self._theme, self._dependencies = get_theme(), None
            self.apply_style()
        if self._dependencies is not None and self._is_refresh_deferred():
            return
        dependencies = self.get_dependencies()
        if not is_shallow_equal(dependencies, self._dependencies):
            self._dependencies = dependencies
            self.refresh_content()

    def _is_refresh_deferred(self) -> bool:
        """Whether only the run has advanced since this refresh interval began."""
        session, interval = self.session, self.get_refresh_interval()
        if not (interval and session.playback.is_running and session.is_realtime):
            return False
        previous_key, period = self._refresh_key, session.time // interval
        self._refresh_key = period, session.editor.revision, session.selection, self.size()
        return is_shallow_equal(previous_key, self._refresh_key)

    def start_job[T](self, job: Job[T], on_done: Callable[[T], object], label: str = "") -> None:
        """Run `job` in time slices, cancelling the previous job. Hiding the view cancels it."""
        if self.task:
            self.task.cancel()
        self.task = self.session.start_job(job, on_done, label)

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        if self.task and self.task.is_active:
            self.task.cancel()
            self._dependencies = None

    @override
    def showEvent(self, event: object) -> None:
        self.session.request_frame()


class PaintedView(View):
    """A custom-painted view. `paint` renders to the screen, PNG, SVG and PDF."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # Qt skips the widgets behind it

    def paint(self, painter: QPainter) -> None:
        """Draw the state cached by `refresh_content`."""
        raise NotImplementedError

    @override
    def refresh_content(self) -> None:
        self.update()

    @contextmanager
    def discard_repaint_requests(self) -> Iterator[None]:
        """Ignore `update` inside the block. `setUpdatesEnabled` would repaint at its end."""
        self.setAttribute(Qt.WidgetAttribute.WA_UpdatesDisabled)
        try:
            yield
        finally:
            self.setAttribute(Qt.WidgetAttribute.WA_UpdatesDisabled, False)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_widget(painter)

    def paint_widget(self, painter: QPainter) -> None:
        fill_background(painter, self.rect())
        if self._theme is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter)
