"""List view of named items, such as odours or pairs, with click actions and context menus."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu

from core.arrays import Floats
from gui.shell.view import View
from gui.views.row_list_view import KeyHandlers, RowListView
from gui.widgets.factories import set_accessible_text
from gui.widgets.guard import guard_event_handlers
from gui.widgets.images import create_color_image, draw_cells, fit_picture_rect
from gui.widgets.painting.activity import create_activity_image, draw_activity
from gui.widgets.painting.shapes import CENTERED_FLAGS, NO_PEN
from gui.widgets.text import draw_elided_text
from gui.widgets.theme import (
    get_background_tint,
    get_font,
    get_icon_renderer,
    get_pen,
    get_theme,
    scale_length,
)

ROW_HEIGHT = 28
MENU_BUTTON_WIDTH = 26  # width of the ⋯ button at the end of a row, in unscaled pixels


class RowAppearance(NamedTuple):
    """Display data of a row, other than its name."""

    icon: str = ""
    vector: Floats | None = None
    is_active: bool = False

    def get_cache_key(self) -> tuple[object, ...]:
        """Return a value that compares by content, since `vector` may be a new array each time."""
        return self.icon, None if self.vector is None else self.vector.tobytes(), self.is_active


class RowHandlers(NamedTuple):
    """Callbacks of a `NamedListView`. The first argument of each is the row index."""

    get_appearance: Callable[[int], RowAppearance]
    activate_row: Callable[[int], object]
    rename_row: Callable[[int, str], object]
    remove_row: Callable[[int], object]
    extend_menu: Callable[[int, QMenu], object] = lambda row, menu: None  # adds menu actions


@guard_event_handlers
class NamedListView(RowListView):
    def __init__(
        self, view: View, name: str, tooltip: str, handlers: RowHandlers, max_visible_rows: int = 4
    ) -> None:
        super().__init__(view)
        self._max_visible_rows, self.handlers = max_visible_rows, handlers
        self._content_key: list[object] = []  # of the visible rows, when they were last updated
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        set_accessible_text(
            self, name, f"{tooltip}\n⋯ or a right click offers more. F2 renames, Delete removes."
        )

    @property
    @override
    def row_height(self) -> int:
        return scale_length(ROW_HEIGHT)

    @override
    def display_names(self, names: Sequence[str]) -> None:
        self.setFixedHeight(self.row_height * min(len(names), self._max_visible_rows))
        super().display_names(names)
        first_row = max(0, self.indexAt(QPoint(1, 1)).row())
        rows = range(len(names))[first_row : first_row + self._max_visible_rows + 1]
        content_key: list[object] = [
            rows,
            *(self.handlers.get_appearance(row).get_cache_key() for row in rows),
        ]
        if content_key != self._content_key:  # Qt itself repaints after a change of names
            self._content_key = content_key
            self.viewport().update()

    @override
    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._content_key = []

    def _rename_row(self, row: int) -> None:
        self.open_name_editor(row, lambda name: self.handlers.rename_row(row, name))

    @override
    def populate_menu(self, row: int, menu: QMenu) -> None:
        self.handlers.extend_menu(row, menu)
        menu.addAction("Rename…", lambda: self._rename_row(row))
        menu.addAction("Remove", lambda: self.handlers.remove_row(row))

    @override
    def get_key_handlers(self, modifiers: Qt.KeyboardModifier) -> KeyHandlers:
        return {
            Qt.Key.Key_Return: self.handlers.activate_row,
            Qt.Key.Key_Enter: self.handlers.activate_row,
            Qt.Key.Key_F2: self._rename_row,
            Qt.Key.Key_Delete: self.handlers.remove_row,
            Qt.Key.Key_Backspace: self.handlers.remove_row,
        }

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        index = self.indexAt(position)
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.setCurrentIndex(index)
            if position.x() > self.viewport().width() - scale_length(MENU_BUTTON_WIDTH):
                self.open_menu(index.row(), position)
            else:
                self.handlers.activate_row(index.row())

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    @override
    def paint_row(
        self, painter: QPainter, row: int, rect: QRectF, is_hovered: bool, has_focus: bool
    ) -> None:
        theme, appearance = get_theme(), self.handlers.get_appearance(row)
        stroke_color = theme.accent if appearance.is_active else theme.plain
        painter.setPen(get_pen(theme.accent) if has_focus else NO_PEN)
        painter.setBrush(
            get_background_tint(theme.accent)
            if appearance.is_active
            else QColor(theme.well if is_hovered else theme.card)
        )
        painter.drawRoundedRect(rect.adjusted(0.5, 1, -0.5, -1), 6, 6)
        painter.setFont(get_font(13, bold=appearance.is_active))
        painter.setPen(theme.muted)
        painter.drawText(
            rect.adjusted(rect.width() - scale_length(MENU_BUTTON_WIDTH), 0, 0, 0),
            CENTERED_FLAGS,
            "⋯",
        )
        rect.adjust(scale_length(6), 0, -scale_length(MENU_BUTTON_WIDTH), 0)
        if appearance.icon:
            icon_rect = QRectF(
                rect.left(), rect.top() + scale_length(4), scale_length(20), scale_length(20)
            )
            get_icon_renderer(appearance.icon, stroke_color).render(painter, icon_rect)
            rect.adjust(scale_length(26), 0, 0, 0)
        if appearance.vector is not None and appearance.vector.ndim > 1:
            image = (
                create_activity_image(appearance.vector, 1)
                if appearance.vector.ndim == 2
                else create_color_image(np.rint(255 * appearance.vector).astype(np.uint8))
            )
            area = rect.adjusted(rect.width() - rect.height(), 2, 0, -2)
            draw_cells(painter, fit_picture_rect(area, image), image)
            rect.setRight(area.left() - 4)
        elif appearance.vector is not None:
            width = min(scale_length(13) * len(appearance.vector), 0.42 * rect.width())
            if width > len(appearance.vector):
                width -= width % len(appearance.vector)  # gives the cells equal widths
            vector_rect = QRectF(
                rect.right() - width, rect.center().y() - scale_length(6), width, scale_length(12)
            )
            draw_activity(
                painter,
                vector_rect,
                create_activity_image(appearance.vector, np.abs(appearance.vector).max()),
            )
            rect.setRight(vector_rect.left() - 4)
        painter.setPen(stroke_color)
        draw_elided_text(painter, rect, self.names[row])
