"""Base class of the scrolling widgets that compute only their visible items."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, override

from PySide6.QtCore import QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QWidget

from core.document.document import is_shallow_equal
from core.jobs import Job, run_job
from gui.shell.session import Session
from gui.widgets.guard import guard_event_handlers
from gui.widgets.tasks import Task

SCROLL_BAR_WIDTH = 8
_MAX_SCROLL_POSITION = 2**31 - 1


class PageSource[T](NamedTuple):
    key: object  # items that were loaded under an equal key are still valid
    item_count: int
    load_items: Callable[[range], Job[list[T]]]
    last_item_key: object = None  # if it changes, the item that was last is loaded again


@guard_event_handlers
class PagedWidget[T](QWidget):
    """Lines of `column_count` items. It shows the last loaded page until the next one is ready."""

    item_activated = Signal(object)  # the index of an item that was clicked or reached by a key

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.source: PageSource[T] | None = None
        self.items: Sequence[T] = ()
        self.indices = range(0)  # of `items`
        self._items_source: PageSource[T] | None = None  # that `items` were loaded from
        self.current_index = -1
        self._task: Task | None = None
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.scroll_bar.setAccessibleName("Scroll the rows")
        self.scroll_bar.valueChanged.connect(lambda _: self._request_page())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def is_horizontal(self) -> bool:
        """Whether the lines lie side by side."""
        return False

    def compute_page_shape(self, item_count: int) -> tuple[int, int]:
        """Return how many whole lines fit, and how many items fit in a line."""
        raise NotImplementedError

    def find_item_at(self, position: QPointF) -> int | None:
        """Return an offset into `items`."""
        raise NotImplementedError

    def prepare_page(self) -> None:
        """Called when `items` has changed."""

    def display_source(self, source: PageSource[T], current_index: int) -> None:
        """Show `source`, and scroll to `current_index` if it has changed."""
        is_new = self.source is None or not is_shallow_equal(source.key, self.source.key)
        if is_new:
            self._cancel_task()
            self.items, self.indices = (), range(0)
        has_moved = is_new or current_index != self.current_index
        self.source, self.current_index = source, current_index
        self._update_scroll_range(has_moved)
        if has_moved:
            self.update()

    def _update_scroll_range(self, should_reveal_current: bool) -> None:
        if not self.source:
            return
        bar = self.scroll_bar
        line_count, column_count = self.compute_page_shape(self.source.item_count)
        maximum = max(0, -(-self.source.item_count // column_count) - line_count)
        with QSignalBlocker(bar):
            bar.setRange(0, min(maximum, _MAX_SCROLL_POSITION))
            bar.setPageStep(line_count)
            if should_reveal_current:
                line = max(0, self.current_index) // column_count
                bar.setValue(min(max(bar.value(), line + 1 - line_count), line, bar.maximum()))
        self._position_scroll_bar()
        bar.setVisible(maximum > 0 and self._session.is_realtime)
        self._request_page()

    def _position_scroll_bar(self) -> None:
        bar, width, height = self.scroll_bar, self.width(), self.height()
        if self.is_horizontal:
            bar.setOrientation(Qt.Orientation.Horizontal)
            bar.setGeometry(0, height - SCROLL_BAR_WIDTH, width, SCROLL_BAR_WIDTH)
        else:
            bar.setOrientation(Qt.Orientation.Vertical)
            bar.setGeometry(width - SCROLL_BAR_WIDTH, 0, SCROLL_BAR_WIDTH, height)

    @property
    def _visible_indices(self) -> range:
        item_count = self.source.item_count if self.source else 0
        line_count, column_count = self.compute_page_shape(item_count)
        first_index = self.scroll_bar.value() * column_count
        return range(first_index, min(item_count, first_index + line_count * column_count))

    @property
    def _valid_indices(self) -> range:
        """The indices of the `items` that `source` would load again."""
        old, new = self._items_source, self.source
        if old and new and old.last_item_key != new.last_item_key:
            return range(self.indices.start, min(self.indices.stop, old.item_count - 1))
        return self.indices

    def _request_page(self) -> None:
        """A job in progress is left to finish, so that a fast run still shows rows."""
        if not self._session.is_realtime:
            self._cancel_task()
        if self._task and self._task.is_active:
            return
        if not self._session.is_realtime:
            run_job(self._load_pages())
        elif not self._is_page_current:
            self._task = self._session.start_job(self._load_pages(), lambda _: None)

    @property
    def _is_page_current(self) -> bool:
        return self._visible_indices == self.indices == self._valid_indices

    def _load_pages(self) -> Job[None]:
        while self.source and not self._is_page_current:
            yield from self._load_page(self.source, self._visible_indices)
            self.prepare_page()
            self.update()

    def _load_page(self, source: PageSource[T], indices: range) -> Job[None]:
        """Load the items of `indices` that are not in `items` yet."""
        valid = self._valid_indices
        kept = range(max(indices.start, valid.start), min(indices.stop, valid.stop))
        if kept:
            items = yield from source.load_items(range(indices.start, kept.start))
            items += self.items[kept.start - self.indices.start : kept.stop - self.indices.start]
            items += yield from source.load_items(range(kept.stop, indices.stop))
        else:
            items = yield from source.load_items(indices)
        self.items, self.indices, self._items_source = items, indices, source

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range(self._session.is_realtime)
        self.prepare_page()

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)
        event.accept()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            offset = self.find_item_at(event.position())
            if offset is not None and 0 <= offset < len(self.items):
                self.item_activated.emit(self.indices[offset])

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        last_index = self.source.item_count - 1 if self.source else 0
        line_count, column_count = self.compute_page_shape(last_index + 1)
        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -column_count,
            Qt.Key.Key_Down: column_count,
            Qt.Key.Key_PageUp: -line_count * column_count,
            Qt.Key.Key_PageDown: line_count * column_count,
            Qt.Key.Key_Home: -last_index,
            Qt.Key.Key_End: last_index + 1,
        }
        if self.source and event.key() in steps:
            index = self.current_index + steps[event.key()]
            self.item_activated.emit(min(max(index, 0), last_index))
        else:
            event.ignore()
