"""A dialog in which the author ticks steps of any lessons, to add them to the open one."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem

from core.jobs import create_call_job
from core.lessons.authoring.steps import extract_steps
from core.lessons.course import list_built_in_lessons
from core.lessons.markup import render_plain_text
from core.lessons.reader import SUFFIX, read_lesson
from core.lessons.schema import Lesson, LessonStep
from core.numbers import format_count
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.files.file_types import format_name_filter
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
)

LESSON_FILTER = format_name_filter("Lessons", [SUFFIX])
_MAX_EXCERPT_LENGTH = 260


class StepPicker(QDialog):
    """Opens on construction. The steps are added in the order in which they were ticked."""

    def __init__(
        self, window: WindowContext, on_accept: Callable[[tuple[LessonStep, ...]], object]
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Steps from other lessons")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._on_accept = window, on_accept
        self._paths = [listing.path for listing in list_built_in_lessons()]
        self._lessons: dict[int, Lesson] = {}  # by row
        self._picked: list[tuple[int, int]] = []  # (lesson row, step index)
        self.lesson_list, self.step_list = QListWidget(), QListWidget()
        for name, widget in (("Lessons", self.lesson_list), ("Steps", self.step_list)):
            widget.setAccessibleName(name)
            widget.setProperty("role", "picker")
            widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lesson_list.addItems([listing.title for listing in list_built_in_lessons()])
        self._excerpt_label = create_label(role="muted", wrap=True)
        self._excerpt_label.setFixedHeight(48)
        self._excerpt_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.accept_button = create_button(
            "", "Add the ticked steps", self._accept_steps, "primary"
        )
        self.accept_button.setDefault(True)
        lists = create_row_layout(self.lesson_list, self.step_list, spacing=10)
        lists.setStretch(0, 2)
        lists.setStretch(1, 3)
        buttons = create_row_layout(
            create_button("Another file…", "Take steps from a lesson of your own", self._add_file),
            create_button("Tick all", "Tick every step of this lesson", self._pick_all_steps),
            None,
            create_button("Cancel", "Close without a change", self.reject),
            self.accept_button,
        )
        self.setLayout(
            create_column_layout(
                create_label(self.windowTitle(), "title"),
                lists,
                self._excerpt_label,
                buttons,
                margin=16,
            )
        )
        self.resize(680, min(560, window.height() - 30))
        self.lesson_list.currentRowChanged.connect(self._list_steps)
        self.step_list.currentRowChanged.connect(self._show_excerpt)
        self.step_list.itemClicked.connect(self._toggle_step)
        space = QShortcut(QKeySequence("Space"), self.step_list, self._toggle_step)
        space.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.lesson_list.setCurrentRow(0)
        self.open()

    def _add_file(self) -> None:
        def add_lesson(path: Path, lesson: Lesson) -> None:
            self._lessons[len(self._paths)] = lesson
            self._paths.append(path)
            self.lesson_list.addItem(lesson.title)
            self.lesson_list.setCurrentRow(len(self._paths) - 1)

        for path in dialogs.ask_open_paths(self._window, "Take steps from", LESSON_FILTER):
            job = create_call_job(partial(read_lesson, path))
            task = self._window.session.start_thread_job(job, partial(add_lesson, path))
            self.finished.connect(lambda _, task=task: task.cancel())

    def _list_steps(self, row: int) -> None:
        if row not in self._lessons:
            self._lessons[row] = read_lesson(self._paths[row])
        self.step_list.setCurrentRow(-1)  # `clear` would report a row of the previous lesson.
        self.step_list.clear()
        for index, step in enumerate(self._lessons[row].steps):
            kind = " · question" if step.question else " · task" if step.task else ""
            title = render_plain_text(step.title)
            item = QListWidgetItem(f"{index + 1}. {title}{kind}", self.step_list)
            # A click anywhere on the row toggles it, through `_toggle_step`.
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        self._display_picked_steps()

    def _show_excerpt(self, index: int) -> None:
        lesson = self._lessons[self.lesson_list.currentRow()]
        text = " ".join(render_plain_text(lesson.steps[index].text).split()) if index >= 0 else ""
        self._excerpt_label.setText(
            text[:_MAX_EXCERPT_LENGTH] + "…" * (len(text) > _MAX_EXCERPT_LENGTH)
        )

    def _toggle_step(self) -> None:
        key = (self.lesson_list.currentRow(), max(0, self.step_list.currentRow()))
        (self._picked.remove if key in self._picked else self._picked.append)(key)
        self._display_picked_steps()

    def _pick_all_steps(self) -> None:
        row = self.lesson_list.currentRow()
        others = [key for key in self._picked if key[0] != row]
        self._picked = [*others, *((row, index) for index in range(self.step_list.count()))]
        self._display_picked_steps()

    def _display_picked_steps(self) -> None:
        row, count = self.lesson_list.currentRow(), len(self._picked)
        for index in range(self.step_list.count()):
            state = (
                Qt.CheckState.Checked if (row, index) in self._picked else Qt.CheckState.Unchecked
            )
            self.step_list.item(index).setCheckState(state)
        self.accept_button.setText(f"Add {format_count(count, 'step')}")
        self.accept_button.setAccessibleName(self.accept_button.text())
        self.accept_button.setEnabled(count > 0)

    def _accept_steps(self) -> None:
        steps = [
            step
            for row, keys in groupby(self._picked, lambda key: key[0])
            for step in extract_steps(self._lessons[row], [index for _, index in keys])
        ]
        self._on_accept(tuple(steps))
        self.accept()
