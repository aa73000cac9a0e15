"""List of the stored memories. Each row has a thumbnail, name, stability badge and overlap."""

from functools import lru_cache, partial
from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QApplication, QListView, QMenu

from core.arrays import Ints
from core.document.document import is_shallow_equal
from core.models.hopfield.cues import ShowMemory
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import (
    MAX_ROW_NEURONS,
    ForgetMemories,
    RenameMemory,
    ReorderMemory,
    get_display_shape,
)
from core.models.hopfield.stability_report import UNCHECKED, find_nearest_memory
from core.models.hopfield.typed_patterns import (
    MAX_FORMATTED_NEURONS,
    ReplaceMemory,
    format_pattern,
    parse_single_memory,
)
from gui.models.hopfield.memories.memory_row import MemoryRow, MemoryRowLayout, draw_memory_row
from gui.shell.view import View
from gui.views.inline_editor import InlineEditor
from gui.views.row_list_view import KeyHandlers, RowListView
from gui.widgets.factories import format_tooltip, localize_key_names
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import Theme, get_theme, scale_length
from gui.widgets.thumbnails import create_thumbnail

ROW_HEIGHT_RANGE = (46, 76)  # rows shrink to the minimum before the list scrolls
_PART_TOOLTIPS = {
    "row": "Click to show it · double-click its name or pattern to edit · drag to reorder",
    "badge": "See its signal and crosstalk",
    "forget": "Forget this memory",
}
Key = Qt.Key


@lru_cache(maxsize=64)
def _get_cached_row_layout(
    top: float, width: float, height: float, vector_length: int, _: Theme
) -> MemoryRowLayout:
    return MemoryRowLayout(QRectF(0, top, width, height), vector_length)


@guard_event_handlers
class MemoryListView(RowListView):
    diagnosis_requested = Signal(str)

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.setAccessibleName(
            "Memories: arrows choose, Return shows, F2 renames, E edits, Delete forgets, "
            f"{localize_key_names('Alt')} and arrows move"
        )
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self._session = view.session
        self._document = view.session.get_document(HopfieldDocument)
        self._vector_length = 0  # the cell count if memories are shown as rows, else 0
        self.unstable_counts: Ints | None = None
        self._nearest_index: int | None = None  # None while a lesson hides its answer
        self._thumbnail_cache_key: tuple[object, ...] = ()
        self._title_cache_key: tuple[object, ...] = ()
        self._meter_region, self._is_meter_only_repaint = QRegion(), False
        self._hovered_part = "row"
        self._press_state: tuple[int, str, QPointF] | None = None  # row, part and position
        self._drop_index: int | None = None  # insertion index of the dragged row

    @property
    @override
    def row_height(self) -> int:
        min_height, max_height = map(scale_length, ROW_HEIGHT_RANGE)
        if self._vector_length:
            return min_height
        return max(min_height, min(max_height, self.height() // max(1, len(self.names))))

    @property
    def visible_rows(self) -> slice:
        first_row = self.verticalOffset() // self.row_height
        return slice(first_row, first_row + self.height() // self.row_height + 2)

    def get_row_layout(self, row: int) -> MemoryRowLayout:
        rect = self.get_row_rect(row)
        return _get_cached_row_layout(
            rect.top(), rect.width(), rect.height(), self._vector_length, get_theme()
        )

    # Drawing

    def display_document(self, document: HopfieldDocument, unstable_counts: Ints | None) -> None:
        self._document, self.unstable_counts = document, unstable_counts
        is_vector = document.size <= MAX_ROW_NEURONS and get_display_shape(document)[0] == 1
        self._vector_length = document.size if is_vector else 0
        self.display_names(document.memory_names)
        thumbnail_cache_key = (document.memories, document.shape, get_theme())
        if not is_shallow_equal(thumbnail_cache_key, self._thumbnail_cache_key):
            self._thumbnail_cache_key = thumbnail_cache_key
            self._get_thumbnail = lru_cache(maxsize=128)(self._create_thumbnail)
            self._press_state = self._drop_index = None
            self.doItemsLayout()  # the theme scales the rows
        has_nearest = self.names and not self._session.is_answer_hidden
        self._nearest_index = find_nearest_memory(document)[0] if has_nearest else None
        title_cache_key = (*thumbnail_cache_key, self.names, unstable_counts, self._nearest_index)
        if is_shallow_equal(title_cache_key, self._title_cache_key):
            self._meter_region = QRegion()
            for row in range(len(self.names))[self.visible_rows]:
                self._meter_region += self.get_row_layout(row).meter_rect
            self.viewport().update(self._meter_region)
        else:
            self._title_cache_key = title_cache_key
            self.viewport().update()

    def _create_thumbnail(self, row: int) -> QImage:
        document, side_length = self._document, scale_length(ROW_HEIGHT_RANGE[1])
        return create_thumbnail(document.patterns[row], get_display_shape(document), side_length)

    @override
    def paint_row(
        self, painter: QPainter, row: int, rect: QRectF, is_hovered: bool, has_focus: bool
    ) -> None:
        is_hidden, counts = self._nearest_index is None, self.unstable_counts
        is_unchecked = is_hidden or counts is None or counts[row] == UNCHECKED
        content = MemoryRow(
            row,
            self.names[row],
            self._get_thumbnail(row),
            None if is_hidden else float(self._document.run.overlaps[row]),
            None if counts is None or is_unchecked else int(counts[row]),
            row == self._nearest_index,
            self._hovered_part if is_hovered and self._drop_index is None else "",
            has_focus,
        )
        draw_memory_row(painter, self.get_row_layout(row), content, self._is_meter_only_repaint)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        self._is_meter_only_repaint = event.region() == self._meter_region
        super().paintEvent(event)
        if self._drop_index is not None:
            top = max(0, self._drop_index * self.row_height - self.verticalOffset() - 1)
            with QPainter(self.viewport()) as painter:
                painter.fillRect(QRectF(0, top, self.width(), 3), get_theme().accent)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.doItemsLayout()  # `row_height` depends on the height
        self._session.request_frame()

    @override
    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._session.request_frame()  # newly visible rows may need a stability check

    # Row commands

    def _load_memory(self, row: int) -> None:
        self._session.apply_edit(ShowMemory(row))

    def _request_diagnosis(self, row: int) -> None:
        self.diagnosis_requested.emit(self.names[row])

    def _forget_memory(self, row: int) -> None:
        self._session.apply_edit(ForgetMemories((row,)))

    def _rename_memory(self, row: int) -> None:
        name = self.names[row]
        self.open_name_editor(row, lambda text: self._session.apply_edit(RenameMemory(name, text)))

    def _edit_memory(self, row: int) -> None:
        document, name = self._document, self.names[row]

        def replace_memory(text: str) -> None:
            parse_single_memory(document, text)  # the editor displays any InputError
            self._session.apply_edit(ReplaceMemory(name, text))

        if text := format_pattern(document, document.patterns[row]):
            position = self.mapTo(self.view, self.get_row_rect(row).center())
            InlineEditor(
                self.view, position, f"Pattern of {name}", text, replace_memory, self, self.width()
            )

    def _replace_with_state(self, row: int) -> None:
        self._session.apply_edit(ReplaceMemory(row))

    def _move_memory(self, row: int, offset: int) -> None:
        if offset and 0 <= (target := row + offset) < len(self.names):
            self._session.apply_edit(
                ReorderMemory(row, target), on_applied=partial(self.select_row, target)
            )

    @override
    def populate_menu(self, row: int, menu: QMenu) -> None:
        menu.addAction("Show", partial(self._load_memory, row))
        menu.addAction("Why?", partial(self._request_diagnosis, row))
        menu.addAction("Rename…", partial(self._rename_memory, row))
        edit_action = menu.addAction("Edit the pattern…", partial(self._edit_memory, row))
        edit_action.setVisible(self._document.size <= MAX_FORMATTED_NEURONS)
        menu.addAction("Replace with the state", partial(self._replace_with_state, row))
        for text, offset in (("Move up", -1), ("Move down", 1)):
            action = menu.addAction(text, partial(self._move_memory, row, offset))
            action.setEnabled(0 <= row + offset < len(self.names))
        menu.addAction("Forget", partial(self._forget_memory, row))

    @override
    def get_key_handlers(self, modifiers: Qt.KeyboardModifier) -> KeyHandlers:
        if Qt.KeyboardModifier.AltModifier in modifiers:
            offsets = {Key.Key_Up: -1, Key.Key_Down: 1}
            return {key: partial(self._move_memory, offset=step) for key, step in offsets.items()}
        return {
            Key.Key_Question: self._request_diagnosis,
            Key.Key_E: self._edit_memory,
            Key.Key_F2: self._rename_memory,
            **dict.fromkeys((Key.Key_Return, Key.Key_Enter), self._load_memory),
            **dict.fromkeys((Key.Key_Delete, Key.Key_Backspace), self._forget_memory),
        }

    # Mouse events. Qt's drag and drop is not used: it would edit the model, not the document.

    def _find_hit(self, position: QPointF) -> tuple[int, str] | None:
        row = self.indexAt(position.toPoint()).row()
        return (row, self.get_row_layout(row).find_part_at(position)) if row >= 0 else None

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        hit = self._find_hit(event.position())
        if hit and event.button() == Qt.MouseButton.LeftButton:
            self._press_state = (*hit, event.position())

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, y = event.position(), round(event.position().y())
        distance = (position - self._press_state[2]).manhattanLength() if self._press_state else 0
        if self._drop_index is not None or distance > QApplication.startDragDistance():
            overshoot = min(y, 0) + max(y - self.height(), 0)
            self.verticalScrollBar().setValue(self.verticalOffset() + overshoot)
            drop_index = round((y + self.verticalOffset()) / self.row_height)
            self._drop_index = max(0, min(drop_index, len(self.names)))
        else:
            hit, shapes = self._find_hit(position), Qt.CursorShape
            self._hovered_part = hit[1] if hit else "row"
            self.setToolTip(format_tooltip(_PART_TOOLTIPS[hit[1]]) if hit else "")
            self.viewport().setCursor(shapes.PointingHandCursor if hit else shapes.ArrowCursor)
        self.viewport().update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press_state, drop_index = self._press_state, self._drop_index
        self._press_state = self._drop_index = None
        self.viewport().update()
        if press_state is None:
            return
        row, part, _ = press_state
        if drop_index is None:
            self.select_row(row)
            handlers = {"badge": self._request_diagnosis, "forget": self._forget_memory}
            handlers.get(part, self._load_memory)(row)
        else:
            self._move_memory(row, drop_index - row - (drop_index > row))

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit = self._find_hit(event.position())
        if hit and hit[1] == "row":
            is_on_pattern = self.get_row_layout(hit[0]).thumbnail_rect.contains(event.position())
            can_edit = is_on_pattern and self._document.size <= MAX_FORMATTED_NEURONS
            (self._edit_memory if can_edit else self._rename_memory)(hit[0])
