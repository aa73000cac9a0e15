"""The dialog that configures a class set, with a live preview of each sheet and its key."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import override
from weakref import WeakKeyDictionary

from msgspec.structs import replace
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from core.errors import InputError
from core.jobs import Job, run_job
from core.lessons.exercises.class_set import ClassSet, create_class_set, format_key_header
from core.lessons.exercises.class_settings import ClassSetSettings
from core.lessons.exercises.examples import build_exercise, draw_secret_seed
from core.lessons.exercises.roster import read_roster
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_count
from core.parameters import get_parameters, with_values
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.teaching.export.exercises import layout, pages
from gui.teaching.export.exercises.files import check_output_paths, get_key_path, save_class_set
from gui.widgets.factories import (
    ElidedLabel,
    commit_pending_input,
    create_button,
    create_collapsible_section,
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
    create_scroll_area,
)
from gui.widgets.forms import ParameterChanges, ParameterForm
from gui.widgets.guard import guard_event_handlers
from gui.widgets.tasks import Task
from gui.widgets.theme import get_theme, scale_length

_MAIN_PARAMETERS = ("count", "header", "exercise", "neurons", "patterns", "outcome", "seed")
_INHERITED_CONVENTIONS = ("units", "ties", "energy_factor", "self_connections")
_PAGE_GAP = 24
_last_settings: WeakKeyDictionary[WindowContext, ClassSetSettings] = WeakKeyDictionary()


@guard_event_handlers
class PagePreview(QWidget):
    """Pages from top to bottom, scaled to the widget's width. Paper is white in both themes."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: Sequence[pages.Page] = ()
        self._paper_size = QSizeF(pages.get_page_size().sizePixels(pages.RESOLUTION))
        self.setAccessibleName("Preview of the sheet and its marking key")

    def show_pages(self, new_pages: Sequence[pages.Page]) -> None:
        self.pages = new_pages
        self._update_height()
        self.update()

    def _update_height(self) -> None:
        height = len(self.pages) * (self._paper_size.height() + _PAGE_GAP)
        self.setMinimumHeight(round(height * self.width() / self._paper_size.width()))

    @override
    def resizeEvent(self, event: object) -> None:
        self._update_height()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            scale = self.width() / self._paper_size.width()
            painter.scale(scale, scale)
            paper = QRectF(1, 1, self._paper_size.width() - 3, self._paper_size.height())
            for page in self.pages:
                if painter.transform().mapRect(paper).intersects(QRectF(event.rect())):
                    painter.setPen(QColor(get_theme().border))
                    painter.setBrush(QColor("white"))
                    painter.drawRect(paper)
                    pages.paint_page(painter, page)
                painter.translate(0, paper.height() + _PAGE_GAP)


class ClassSetDialog(QDialog):
    """Opens on construction."""

    def __init__(self, window: WindowContext) -> None:
        super().__init__(window)
        self.setWindowTitle("Class set")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._session = window, window.session
        self.settings = _create_initial_settings(window)
        self.class_set: ClassSet | None = None  # None while the settings give none
        self._roster: Sequence[str] = ()
        self._roster_path: Path | None = None
        self._sheet_index = 0
        self._task: Task | None = None
        self._create_widgets()
        self.finished.connect(self._handle_finished)
        self.resize(QSize(scale_length(940), scale_length(760)).boundedTo(window.size() * 0.96))
        self._update_class_set()
        self.open()

    def _create_widgets(self) -> None:
        self.forms = {
            name: ParameterForm(self.settings, [name], self._handle_changes)
            for name in get_parameters(ClassSetSettings)
        }
        header_field = self.forms["header"].controls["header"]
        assert isinstance(header_field, QLineEdit)
        header_field.setPlaceholderText("Course, date")
        header_field.textEdited.connect(lambda text: self._handle_changes({"header": text}, None))
        self.roster_button = create_button(
            "Roster…", "Read the names from a .csv, .xlsx or text file", self._choose_roster
        )
        self._remove_button = create_button(
            "Remove", "Print a line for the name instead", partial(self._set_roster, None), "link"
        )
        self.roster_label, self.sheet_label = ElidedLabel("muted"), ElidedLabel()
        self.error_label = create_label(role="danger", wrap=True)
        self.previous_button = create_button("◂", "The sheet before", partial(self._move_sheet, -1))
        self.next_button = create_button("▸", "The next sheet", partial(self._move_sheet, 1))
        self.save_button = create_button(
            "Save…",
            "Save the sheets, and the marking key in a second file",
            self._save_set,
            "primary",
        )
        self.preview = PagePreview()
        roster_row = create_row_layout(self.roster_button, self.roster_label, self._remove_button)
        roster_row.setStretch(1, 1)
        conventions = [form for name, form in self.forms.items() if name not in _MAIN_PARAMETERS]
        form_layout = create_column_layout(
            roster_row,
            *(self.forms[name] for name in _MAIN_PARAMETERS),
            create_collapsible_section(
                "Conventions", create_frame(create_column_layout(*conventions, spacing=6))
            ),
            None,
            spacing=6,
        )
        form_layout.setContentsMargins(0, 0, 8, 0)
        cancel_button = create_button("Cancel", "Close without saving", self.reject)
        # Outermost first: Qt restyles every descendant of a widget that gets a new parent.
        left_layout = create_column_layout(
            create_label("Class set", "title"), create_scroll_area(form_frame := QWidget())
        )
        left = create_frame(left_layout)
        left.setFixedWidth(scale_length(340))
        self.setLayout(layout := create_row_layout(left, spacing=14, margin=16))
        form_frame.setLayout(form_layout)
        left_layout.addWidget(self.error_label)
        left_layout.addLayout(create_row_layout(None, cancel_button, self.save_button))
        navigation = create_row_layout(self.previous_button, self.next_button, self.sheet_label)
        navigation.setStretch(2, 1)
        preview_area = create_scroll_area(self.preview)
        preview_area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        layout.addLayout(create_column_layout(navigation, preview_area))

    def _handle_changes(self, changes: ParameterChanges, gesture: object) -> None:
        settings = with_values(self.settings, changes)
        if settings != self.settings:
            self.settings = settings
            self._update_class_set()

    def _choose_roster(self) -> None:
        filters = "Lists of names (*.csv *.tsv *.txt *.xlsx);;All files (*)"
        if paths := dialogs.ask_open_paths(self._window, "Choose the roster", filters):
            self._set_roster(paths[0])

    def _set_roster(self, path: Path | None) -> None:
        try:
            self._roster = read_roster(path) if path else ()
        except InputError as error:
            self._show_error(str(error))
        else:
            self._roster_path = path
            self._update_class_set()

    def _show_error(self, message: str) -> None:
        self.error_label.setText(message)
        self.error_label.setVisible(bool(message))

    def _handle_finished(self) -> None:
        self._cancel_task()
        _last_settings[self._window] = self.settings

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()

    def _update_class_set(self) -> None:
        effective_names, path = self.settings.list_effective_parameters(), self._roster_path
        for name, form in self.forms.items():
            form.display_values(self.settings)
            form.setVisible(name in effective_names and not (name == "count" and path))
        count_text = format_count(len(self._roster), "name")
        self.roster_label.setText(
            f"{count_text} in {path.name}" if path else "None: a line for the name"
        )
        self._remove_button.setVisible(path is not None)
        self._cancel_task()
        self._task = self._session.start_job(
            self._compute_class_set(), lambda _: self._show_sheet()
        )

    def _compute_class_set(self) -> Job[None]:
        self.class_set = None
        try:
            self.class_set = yield from create_class_set(self.settings, self._roster)
            self._show_error("")
        except InputError as error:
            self._show_error(str(error))

    def _move_sheet(self, offset: int) -> None:
        if self.class_set:
            self._sheet_index += offset
            self._show_sheet()

    def _show_sheet(self) -> None:
        class_set = self.class_set
        count = len(class_set.names) if class_set else 0
        index = self._sheet_index = max(0, min(self._sheet_index, count - 1))
        self.previous_button.setEnabled(index > 0)
        self.next_button.setEnabled(index < count - 1)
        self.save_button.setEnabled(class_set is not None)
        self.sheet_label.setText(
            f"Sheet {index + 1} of {count}, then its row of the key" if class_set else "No sheets"
        )
        self.preview.show_pages(_layout_preview(class_set, index) if class_set else ())

    def _save_set(self) -> None:
        commit_pending_input()
        if any(form.isVisible() and form.focus_invalid_field() for form in self.forms.values()):
            return
        if self._task and self._task.is_active:
            self._task.run_slice(math.inf)  # The search takes at most a few tenths of a second.
        if self.class_set and (
            path := dialogs.ask_save_path(
                self._window, "Save the class set", "Class set", {".pdf": "PDF sheets"}
            )
        ):
            try:
                check_output_paths(path, get_key_path(path))
            except InputError as error:
                self._show_error(str(error))
                return
            job = save_class_set(self.class_set, path)
            task = self._session.start_job(
                job, self._session.post_notification, f"Writing {path.name}"
            )
            self._session.workspace.track_write(task)
            self.accept()


def _create_initial_settings(window: WindowContext) -> ClassSetSettings:
    """The dialog's last settings, or else the open network's conventions, with a new seed."""
    if window in _last_settings:
        return replace(_last_settings[window], seed=draw_secret_seed())
    document = window.session.document
    names = _INHERITED_CONVENTIONS if isinstance(document, HopfieldDocument) else ()
    inherited = {name: getattr(document, name) for name in names}
    return ClassSetSettings(seed=draw_secret_seed(), **inherited)


def _layout_preview(class_set: ClassSet, index: int) -> list[pages.Page]:
    exercise = build_exercise(class_set.variants[index].create_document())
    sheet = layout.layout_sheet(
        exercise, class_set.settings.header, class_set.names[index], index + 1
    )
    key_rows = [format_key_header(exercise), class_set.format_key_row(index, exercise)]
    return [*sheet, *run_job(layout.layout_key(class_set, key_rows))]
