"""Spreadsheet input for the weight matrix: selecting, typing, copying and pasting."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication

from core.arrays import Floats
from core.document.edits import SetParameter
from core.errors import InputError
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_editable_number, format_number, format_subscript, parse_number
from gui.shell.dispatcher import Notification
from gui.shell.session import Session
from gui.views.canvas.commands import ARROW_KEY_DIRECTIONS
from gui.views.inline_editor import InlineEditor
from gui.views.weight_cursor import Cell, CellCursor
from gui.views.weight_grid import WeightGridView
from gui.views.weight_matrix import MIN_LABELED_CELL_SIZE
from gui.widgets.factories import set_accessible_text
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import scale_length
lazy from core.files import weight_blocks

Key, Modifier, StandardKey = Qt.Key, Qt.KeyboardModifier, QKeySequence.StandardKey
MAX_TYPED_COLUMNS = 10
RETURN_KEYS, TAB_KEYS = (Key.Key_Return, Key.Key_Enter), (Key.Key_Tab, Key.Key_Backtab)


@guard_event_handlers
class CellEditor(InlineEditor):
    """Tab, Space, Return and the arrows commit the text and move the cursor of `sheet`."""

    sheet: WeightSheetView
    has_caret_keys = False  # whether Left and Right move within the text, as after F2

    @override
    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            key, sheet = event.key(), self.sheet
            is_caret_key = self.has_caret_keys and key in (Key.Key_Left, Key.Key_Right)
            is_move = key in (*TAB_KEYS, *RETURN_KEYS, Key.Key_Space, *ARROW_KEY_DIRECTIONS)
            if is_move and not is_caret_key:
                if self.submit_text():
                    sheet.move_cursor(event)
                return True
            if event.matches(StandardKey.Paste) and len(_get_clipboard_text().split()) > 1:
                self._close_editor()
                sheet.paste_block()
                return True
        return super().event(event)

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.sheet.drop_cursor_if_unfocused()


def _get_clipboard_text() -> str:
    return QApplication.clipboard().text()


class WeightSheetView(WeightGridView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(
            self,
            "Weight matrix",
            "Click a weight and type; Tab and Return go on. Drag to select, then copy, paste or "
            "type one value for all. Scroll to zoom, and right-drag to pan",
        )
        self._pan_position: QPointF | None = None
        self._is_selecting = False
        self._typing_clock = 0  # the document's clock when an editor was last opened
        self._typed_values: dict[Cell, float] = {}  # since the view last gained focus

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.fills_column and self.session.document.clock

    @override
    def refresh_content(self) -> None:
        super().refresh_content()
        has_run = self.session.document.clock != self._typing_clock  # a run needs its plots
        if self.fills_column and (self.cell_cursor is None or has_run):
            self.fills_column = False
            self.session.request_frame()
        if self.cell_cursor:
            for editor in self.findChildren(CellEditor):
                editor.center_on(self.get_grid_rect(self.cell_cursor.cell).center())

    def _set_cursor(self, cursor: CellCursor | None) -> None:
        self.cell_cursor = cursor
        self.fills_column &= cursor is not None
        if cursor and (synapse := self.get_synapse(cursor.corner)):
            if self.camera.is_user_adjusted:
                self.camera.ensure_visible(self.get_cell_rect(*synapse).center())
            self.session.update_selection(synapse=synapse)
        self.session.request_frame()

    # Commands

    def move_cursor(self, event: QKeyEvent) -> None:
        cursor, key = self.cell_cursor, Key(event.key())
        has_shift = Modifier.ShiftModifier in event.modifiers()
        step = -1 if has_shift or key == Key.Key_Backtab else 1
        if cursor is None:
            cursor = CellCursor.from_cell((0, 0))
        elif key in ARROW_KEY_DIRECTIONS:
            cursor = cursor.move_by(ARROW_KEY_DIRECTIONS[key][::-1], self.grid_shape, has_shift)
        elif key in RETURN_KEYS:
            cursor = cursor.move_to_next_row(step, self.grid_shape[0])
        else:
            cursor = cursor.move_in_reading_order(step, self.matrix_shape)
        self._set_cursor(cursor)

    def _ensure_cursor(self) -> CellCursor:
        cursor = self.cell_cursor or CellCursor.from_cell((0, 0))
        self._set_cursor(cursor)
        return cursor

    def _open_editor(self, typed_text: str = "") -> CellEditor:
        """Edit the selection, starting from `typed_text` or else from the current value."""
        cursor = self._ensure_cursor()
        cell_range = CellCursor.from_cell(cursor.cell).selection
        value = weight_blocks.read_cells(self.session.circuit, cell_range)[0, 0]
        rect = self.get_grid_rect(cursor.cell)
        self._typing_clock = self.session.document.clock
        # In a short window, the cells of even a small matrix are too small for their values.
        self.fills_column |= self.camera.scale < MIN_LABELED_CELL_SIZE and not (
            self.camera.is_user_adjusted or self.matrix_shape[1] > MAX_TYPED_COLUMNS
        )
        editor = CellEditor(
            self,
            rect.center(),
            "Weight" if self.get_synapse(cursor.cell) else "Threshold θ",
            format_editable_number(value),
            partial(self._write_text, cursor),
            width=max(round(rect.width()), scale_length(64)),
        )
        editor.sheet, editor.has_caret_keys = self, not typed_text
        editor.setModified(cursor.cell != cursor.corner)  # Return alone then fills the selection
        if typed_text:
            editor.insert(typed_text)
        return editor

    def _write_text(self, cursor: CellCursor, text: str) -> None:
        value = parse_number(text) if text.strip() else 0.0
        edit = weight_blocks.create_fill_edit(cursor.selection, value)
        if edit.is_fill:
            self._apply_block(edit)
            return
        edit.apply(self.session.document)  # the editor displays any InputError
        self.session.apply_edit(edit)
        self._report_overwritten_mirror(cursor.cell, value)
        self._typed_values[cursor.cell] = value

    def _report_overwritten_mirror(self, cell: Cell, value: float) -> None:
        """If symmetry has just replaced a value that the user typed, offer to keep both."""
        session, mirror = self.session, cell[::-1]
        mirror_value = self._typed_values.get(mirror, value)
        if mirror == cell or mirror_value == value or session.circuit.is_directed:
            return
        values, revision = self._typed_values, session.get_revision()

        def restore_typed_values() -> None:
            if session.is_current_revision(revision):
                gesture = object()
                session.apply_edit(SetParameter("unlocked", True), gesture)
                for typed_cell, typed_value in values.items():
                    cells = CellCursor.from_cell(typed_cell).selection
                    session.apply_edit(weight_blocks.create_fill_edit(cells, typed_value), gesture)

        text = (
            f"The weights are kept symmetric, so w{format_subscript(*mirror)} is now "
            f"{format_number(value)} too, not {format_number(mirror_value)}."
        )
        can_unlock = isinstance(session.document, HopfieldDocument)
        buttons = (("Keep both", restore_typed_values),) if can_unlock else ()
        session.notification_posted.emit(Notification(text, buttons, is_transient=True))

    def _apply_block(self, edit: weight_blocks.WriteCells) -> None:
        effects = edit.describe_effects(self.session.document)
        self._typed_values = {}
        self.session.apply_edit(
            edit, on_applied=partial(self.session.post_notification, effects) if effects else None
        )

    def paste_block(self) -> None:
        selection, revision = self._ensure_cursor().selection, self.session.get_revision()

        def write_block(values: Floats) -> None:
            if not self.session.is_current_revision(revision):
                raise InputError("The network changed during pasting. Paste again.")
            self._apply_block(
                weight_blocks.create_fill_edit(selection, float(values[0, 0]))
                if values.size == 1
                else weight_blocks.WriteCells(selection.rows[0], selection.columns[0], values)
            )

        job = weight_blocks.parse_block(_get_clipboard_text())
        self.session.start_blocking_job(job, write_block, "Reading the clipboard")

    def _copy_selection(self) -> None:
        if self.cell_cursor is None:
            self._select_all()
        text = weight_blocks.format_cells(self.session.circuit, self._ensure_cursor().selection)
        QApplication.clipboard().setText(text)

    def _clear_selection(self) -> None:
        if self.cell_cursor:
            self._apply_block(weight_blocks.create_fill_edit(self.cell_cursor.selection, 0.0))

    def _cut_selection(self) -> None:
        self._copy_selection()
        self._clear_selection()

    def _select_all(self) -> None:
        row_count, column_count = self.matrix_shape
        self.cell_cursor = CellCursor((0, 0), (row_count - 1, column_count - 1), 0)
        self.session.request_frame()

    def _leave_sheet(self) -> None:
        self._set_cursor(None)
        self.context.focus_central_view()

    # Keys

    def _find_command(self, event: QKeyEvent) -> Callable[[], object] | None:
        """Return the command of a key. Without a cursor, most keys remain the window's."""
        standard_commands = {
            StandardKey.Copy: self._copy_selection,
            StandardKey.Cut: self._cut_selection,
            StandardKey.Paste: self.paste_block,
            StandardKey.SelectAll: self._select_all,
        }
        for standard_key, command in standard_commands.items():
            if event.matches(standard_key):
                return command
        key, text = event.key(), event.text()
        if event.modifiers() & (Modifier.ControlModifier | Modifier.MetaModifier):
            return None
        if key in ARROW_KEY_DIRECTIONS:
            return partial(self.move_cursor, event)
        if key in (*RETURN_KEYS, Key.Key_F2):
            return self._open_editor
        is_printable = bool(text) and text.isprintable()
        if is_printable and (self.cell_cursor or text in "0123456789+-−.,"):
            return partial(self._open_editor, text) if text.strip() else lambda: None
        commands: dict[int, Callable[[], object]] = {
            **dict.fromkeys(TAB_KEYS, partial(self.move_cursor, event)),
            **dict.fromkeys((Key.Key_Delete, Key.Key_Backspace), self._clear_selection),
            Key.Key_Escape: self._leave_sheet,
        }
        return commands.get(key) if self.cell_cursor else None

    @override
    def event(self, event: QEvent) -> bool:
        """Take the sheet's keys before the window's shortcuts and focus chain do."""
        is_key_event = event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
        is_own_key = is_key_event and self.hasFocus()  # not one that the editor has ignored
        if is_own_key and isinstance(event, QKeyEvent) and (command := self._find_command(event)):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                with self.session.report_input_errors():
                    command()
            return True
        return super().event(event)

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.drop_cursor_if_unfocused()

    def drop_cursor_if_unfocused(self) -> None:
        if not self.isAncestorOf(self.window().focusWidget()):
            self._typed_values = {}
            self._set_cursor(None)

    # Mouse

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, modifiers = event.position(), event.modifiers()
        if event.button() != Qt.MouseButton.LeftButton or Modifier.ControlModifier in modifiers:
            self._pan_position = point
        elif self.is_on_threshold_header(point):
            row_count, column = self.matrix_shape
            self._set_cursor(CellCursor((0, column), (row_count - 1, column), column))
            self._open_editor()
        elif (cell := self.find_cell_at(point)) is None:
            self._set_cursor(None)
        else:
            self._is_selecting = True
            is_extending = self.cell_cursor and Modifier.ShiftModifier in modifiers
            origin = self.cell_cursor if is_extending else None
            self._set_cursor((origin or CellCursor.from_cell(cell))._replace(corner=cell))

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.find_cell_at(event.position()):
            self._open_editor()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        cell = self.find_cell_at(point)
        if self._pan_position is not None:
            if self.camera.is_user_adjusted:
                self.camera.pan_view(point - self._pan_position)
            self._pan_position = point
            self.session.request_frame()
        elif not (self._is_selecting and self.cell_cursor):
            self.session.update_selection(synapse=cell and self.get_synapse(cell))
        elif cell:
            self._set_cursor(self.cell_cursor._replace(corner=cell))

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_position, self._is_selecting = None, False
