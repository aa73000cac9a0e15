"""The column of steps beside the panels. Click selects a step, and a drag reorders it."""

from collections.abc import Callable
from typing import cast, override

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import QContextMenuEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from core.document.document import Document
from core.lessons.authoring.checking import LessonChecker, StepReport
from core.lessons.authoring.editor import LessonEditor
from core.lessons.markup import render_plain_text
from core.lessons.schema import LessonStep
from gui.shell.window.main_window import MainWindow
from gui.teaching.authoring.thumbnails import render_thumbnail
from gui.widgets.factories import (
    create_column_layout,
    create_label,
    create_menu_button,
    create_row_layout,
    format_tooltip,
    set_icon,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import Theme, get_brush, get_font, get_pen, get_theme

LIST_WIDTH, COMPACT_LIST_WIDTH, ROW_HEIGHT = 132, 96, 84
THUMBNAIL_SIZE = QSize(104, 58)  # at `LIST_WIDTH`
MAX_COMPACT_WINDOW_WIDTH = 1080
STEP_ACTION_IDS = ("duplicate-step", "move-step-up", "move-step-down", "delete-step")
_AUTOSCROLL_MARGIN = 24

type OperationRunner = Callable[[Callable[[LessonEditor], object]], None]


class StepListPanel(QFrame):
    def __init__(
        self, window: MainWindow, checker: LessonChecker, apply_operation: OperationRunner
    ) -> None:
        super().__init__(window.panel_area)
        actions = window.action_manager
        self.list_widget, self._theme = (
            StepList(window, checker, apply_operation),
            cast(Theme | None, None),
        )
        self._close_button = actions.create_button("close-lesson", "quiet", "")
        menu = actions.menus["Lessons/Add a step"]
        add_button = create_menu_button("Add step", "Add a step after the selected one", menu)
        add_button.setObjectName("add-step-button")
        heading = create_row_layout(create_label("STEPS", "eyebrow"), None, self._close_button)
        self.setLayout(create_column_layout(heading, self.list_widget, add_button, spacing=4))
        self.hide()
        cast(QBoxLayout, window.panel_area.layout()).insertWidget(0, self)

    def display_editor(self, editor: LessonEditor | None) -> None:
        is_compact = self.window().width() <= MAX_COMPACT_WINDOW_WIDTH
        self.setFixedWidth(COMPACT_LIST_WIDTH if is_compact else LIST_WIDTH)
        self.setVisible(editor is not None)
        if self._theme != get_theme():
            self._theme = get_theme()
            set_icon(self._close_button, "close", get_theme().muted)
        if editor:
            self.list_widget.display_editor(editor)


@guard_event_handlers
class StepList(QListWidget):
    def __init__(
        self, window: MainWindow, checker: LessonChecker, apply_operation: OperationRunner
    ) -> None:
        super().__init__()
        self.setObjectName("step-list")
        self.setAccessibleName("Steps")
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_StepDelegate(self))
        self._window, self._checker, self._apply_operation = window, checker, apply_operation
        self._steps: tuple[LessonStep, ...] = ()
        self._reports: list[StepReport | None] = []  # a row keeps its last until the next is ready
        self._selected_index = -1
        self._thumbnails: dict[int, tuple[LessonStep | Document, Theme, QImage]] = {}
        self._pending_subject: LessonStep | Document | None = None
        # Thumbnails are rendered one at a time between frames, so that selecting stays quick.
        self._thumbnail_timer = QTimer(self, interval=20, singleShot=True)
        self._thumbnail_timer.timeout.connect(self._render_pending_thumbnail)
        self._press: tuple[int, QPoint] | None = None  # row and position
        self._drag_position: QPoint | None = None
        self._autoscroll_timer = QTimer(self, interval=30)
        self._autoscroll_timer.timeout.connect(self._scroll_during_drag)
        self.currentRowChanged.connect(self._select_row)

    def display_editor(self, editor: LessonEditor) -> None:
        new_steps = editor.lesson.steps
        old_reports = self._reports if len(new_steps) == len(self._steps) else None
        reports = [
            self._checker.get_report(step) or (old_reports[index] if old_reports else None)
            for index, step in enumerate(new_steps)
        ]
        has_new_reports = list(map(id, reports)) != list(map(id, self._reports))
        self.blockSignals(True)
        if new_steps is not self._steps or has_new_reports:
            self._steps, self._reports = new_steps, reports
            self._update_items()
        if self._selected_index != editor.step_index or self.currentRow() < 0:
            self._selected_index = editor.step_index
            self.setCurrentRow(editor.step_index)
            self.viewport().update()
        self.blockSignals(False)

    def _update_items(self) -> None:
        while self.count() > len(self._steps):
            self.takeItem(self.count() - 1)
        self.addItems([""] * (len(self._steps) - self.count()))
        for index, (step, report) in enumerate(zip(self._steps, self._reports, strict=True)):
            text = "\n".join([step.title, *(report.errors.values() if report else ())])[:500]
            if (item := self.item(index)).text() != text:
                item.setText(text)
                item.setToolTip(format_tooltip(text))
        subject_ids = {id(_get_subject(report)) for report in self._reports if report}
        self._thumbnails = {k: v for k, v in self._thumbnails.items() if k in subject_ids}
        self.viewport().update()

    def _select_row(self, row: int) -> None:
        if row >= 0:
            self._selected_index = row
            self._apply_operation(lambda editor: editor.select_step(row))

    # Painting

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drag_position is not None:
            y = self._find_drop_index(self._drag_position) * ROW_HEIGHT - self.verticalOffset()
            with QPainter(self.viewport()) as painter:
                painter.fillRect(QRect(0, max(0, y - 2), self.width(), 3), get_theme().accent)

    def paint_row(self, painter: QPainter, rect: QRect, index: int) -> None:
        theme, step, report = get_theme(), self._steps[index], self._reports[index]
        is_selected, has_error = index == self._selected_index, bool(report and report.errors)
        width = self.width() - LIST_WIDTH + THUMBNAIL_SIZE.width()
        frame = QRect(
            rect.topLeft() + QPoint(19, 4), THUMBNAIL_SIZE * (width / THUMBNAIL_SIZE.width())
        )
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(get_brush(theme.card))
        painter.drawRoundedRect(frame, 5, 5)
        if report and (image := self._get_thumbnail(report)):
            painter.drawImage(frame.adjusted(2, 1, -2, -1), image)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(get_pen(theme.accent, 2.5) if is_selected else get_pen(theme.border))
        painter.drawRoundedRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        painter.setFont(get_font(10 if index < 99 else 8, is_selected))
        painter.setPen(theme.accent if is_selected else theme.muted)
        gutter = QRect(rect.left(), frame.top(), 17, 16)
        painter.drawText(gutter, Qt.AlignmentFlag.AlignCenter, str(index + 1))
        painter.setFont(get_font(11, is_selected))
        painter.setPen(theme.plain if is_selected else theme.muted)
        caption = QRect(frame.left(), frame.bottom() + 3, frame.width(), 16)
        title = " ".join(render_plain_text(step.title[:500]).split())
        if frame.width() < THUMBNAIL_SIZE.width():  # A compact row fits two lines.
            caption.setLeft(rect.left() + 4)
            caption.setHeight(2 * painter.fontMetrics().lineSpacing())
        else:
            title = painter.fontMetrics().elidedText(
                title, Qt.TextElideMode.ElideRight, frame.width()
            )
        painter.drawText(caption, Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap, title)
        if has_error:
            badge = QRect(rect.left() + 1, frame.top() + 20, 14, 14)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(get_brush(theme.danger))
            painter.drawEllipse(badge)
            painter.setPen(theme.card)
            painter.setFont(get_font(11, bold=True))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, "!")
        painter.restore()

    def _get_thumbnail(self, report: StepReport) -> QImage | None:
        """Return the cached thumbnail, or schedule it and return None."""
        subject = _get_subject(report)
        cached = self._thumbnails.get(id(subject))
        if cached and cached[1] == get_theme():
            return cached[2]
        if not self._thumbnail_timer.isActive():
            self._pending_subject = subject
            self._thumbnail_timer.start()
        return None

    def _render_pending_thumbnail(self) -> None:
        if (subject := self._pending_subject) is not None:
            width = round((THUMBNAIL_SIZE.width() - 4) * self.devicePixelRatioF())
            self._thumbnails[id(subject)] = (subject, get_theme(), render_thumbnail(subject, width))
            self.viewport().update()

    # Input

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        row = self.indexAt(position).row()
        self._press = (
            (row, position) if row >= 0 and event.button() == Qt.MouseButton.LeftButton else None
        )
        if self._press and row == self.currentRow():
            self._select_row(row)  # returns to the start of the step
        super().mousePressEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if self._press and (
            self._drag_position is not None
            or (position - self._press[1]).manhattanLength() >= QApplication.startDragDistance()
        ):
            self._drag_position = position
            if not self._autoscroll_timer.isActive():
                self._autoscroll_timer.start()
            self.viewport().update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press and self._drag_position is not None:
            index, drop_index = self._press[0], self._find_drop_index(self._drag_position)
            self._apply_operation(
                lambda editor: editor.move_step(index, drop_index - (drop_index > index))
            )
        self._press = self._drag_position = None
        self._autoscroll_timer.stop()
        self.viewport().update()

    def _find_drop_index(self, position: QPoint) -> int:
        return min(max(round((position.y() + self.verticalOffset()) / ROW_HEIGHT), 0), self.count())

    def _scroll_during_drag(self) -> None:
        if self._drag_position is not None:
            y, bar = self._drag_position.y(), self.verticalScrollBar()
            visible_y = min(max(y, _AUTOSCROLL_MARGIN), self.height() - _AUTOSCROLL_MARGIN)
            bar.setValue(bar.value() + y - visible_y)

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._window.action_manager.create_popup_menu(STEP_ACTION_IDS).popup(event.globalPos())

    @override
    def event(self, event: QEvent) -> bool:
        """Delete and Backspace remove the step, rather than the neurons selected on the canvas."""
        if isinstance(event, QKeyEvent) and event.key() in (
            Qt.Key.Key_Delete,
            Qt.Key.Key_Backspace,
        ):
            if event.type() == QEvent.Type.KeyPress:
                self._window.action_manager.trigger_action("delete-step")
            event.accept()
            return True
        return super().event(event)


def _get_subject(report: StepReport) -> LessonStep | Document:
    return report.preview if report.step.slide else report.outcome.documents["setup"]


class _StepDelegate(QStyledItemDelegate):
    @override
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(COMPACT_LIST_WIDTH - 8, ROW_HEIGHT)

    @override
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        cast(StepList, self.parent()).paint_row(painter, option.rect, index.row())
