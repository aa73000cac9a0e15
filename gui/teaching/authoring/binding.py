"""Connects the step panel's widgets to the fields of the selected step."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QPushButton

from core.document.document import Document
from core.errors import InputError
from core.lessons.authoring import questions
from core.lessons.authoring.checking import TEXT_FIELDS, StepOutcome, StepReport
from core.lessons.authoring.editor import LessonEditor
from core.lessons.authoring.recording import describe_move
from core.lessons.authoring.steps import get_step_field
from core.lessons.markup import escape_markup
from core.lessons.schema import FactCheck, LessonStep
from gui.shell.context import WindowContext
from gui.teaching.authoring.controller import get_controller
from gui.teaching.authoring.fact_picker import FactPicker, PickCallback
from gui.teaching.authoring.fields import RowList, TextBox, TextField, create_link

_COLUMN_TITLES = {
    "setup": "At the start",
    "play": "After the moves",
    "task.solution": "Once solved",
}


class StepBinding:
    """Creates the widget of a field, given by its path, and refreshes every widget it created."""

    def __init__(self, window: WindowContext) -> None:
        self.window, self.session = window, window.session
        self.controller = get_controller(window)
        self.text_fields: dict[str, TextField] = {}
        self.row_lists: dict[str, RowList] = {}

    def set_field(self, path: str, value: object, label: str, gesture: object = None) -> None:
        """Set a field that the canvas does not depend on. This never waits for a job."""
        editor = self.session.lesson_editor
        if editor and ("." not in path or get_step_field(editor.step, path) is not None):
            with self.session.report_input_errors():
                editor.set_field(path, value, label, gesture)
        self.session.request_frame()

    def create_text_field(
        self, path: str, caption: str, placeholder: str, min_line_count: int = 1
    ) -> TextField:
        def set_text(text: str, gesture: object) -> None:
            self.set_field(path, text, "typing", gesture)

        box, link = TextBox(caption, placeholder, set_text, min_line_count), None
        box.setObjectName(f"field-{path}")
        if path in TEXT_FIELDS:
            tooltip = "Quote a value of the model, which stays right if the step changes"
            link = create_link(
                "Insert value", tooltip, partial(self._insert_fact, path), f"insert-{path}"
            )
        field = self.text_fields[path] = TextField(caption, box, link)
        return field

    def _insert_fact(self, path: str) -> None:
        def insert_placeholder(picker: FactPicker) -> None:
            box = self.text_fields[path].box
            box.insertPlainText(questions.create_placeholder(picker.expression, picker.after))
            picker.destroyed.connect(box.setFocus)

        self.pick_fact("Insert a value", TEXT_FIELDS[path], TEXT_FIELDS[path], insert_placeholder)

    def create_row_list(self, path: str, caption: str, *links: QPushButton) -> RowList:
        def remove_item(index: int, editor: LessonEditor) -> None:
            if items := get_step_field(editor.step, path):
                editor.set_field(path, items[:index] + items[index + 1 :], "removal")

        row_list = self.row_lists[path] = RowList(
            caption,
            lambda index: self.controller.apply_operation(partial(remove_item, index)),
            *links,
        )
        return row_list

    def add_check(self, path: str) -> None:
        """Let the author pick a fact, and append a check on it to `checks` or `task.goal`."""

        def append_check(picker: FactPicker) -> None:
            check = questions.create_check(picker.expression, picker.after, picker.comparison)
            if editor := self.session.lesson_editor:
                gesture, task = object(), editor.step.task
                checks = (*get_step_field(editor.step, path), check)
                self.set_field(path, checks, "new check", gesture)
                if path == "task.goal" and task and not task.prompt:
                    prompt = escape_markup(f"Reach this goal: {questions.describe_check(check)}.")
                    self.set_field("task.prompt", prompt, "new check", gesture)

        if path == "checks":
            self.pick_fact("Check a claim", "setup", "play", append_check, has_comparison=True)
        else:
            title = "What must the student achieve?"
            self.pick_fact(title, "play", "task.solution", append_check, has_comparison=True)

    def pick_fact(
        self, title: str, before_field: str, after_field: str, on_pick: PickCallback, **options: Any
    ) -> None:
        """Offer the facts with their values after the moves of each of the two fields."""

        def open_picker(outcome: StepOutcome) -> None:
            if not outcome.documents:
                raise InputError("A slide has no network, and so no values.")
            columns = {_COLUMN_TITLES[f]: outcome.documents[f] for f in (before_field, after_field)}
            FactPicker(self.window, title, columns, on_pick, **options)

        def compute_documents(editor: LessonEditor) -> None:
            job = self.controller.checker.compute_outcome(editor.lesson, editor.step_index)
            self.session.start_blocking_job(job, open_picker, "Preparing the step")

        self.controller.apply_operation(compute_documents)

    def display_step(self, step: LessonStep, report: StepReport | None, document: Document) -> None:
        texts, errors = (report.texts, report.errors) if report else ({}, {})
        for path, field in self.text_fields.items():
            field.box.display_text(get_step_field(step, path) or "")
            if report is None or report.step is step:
                field.display_result(texts.get(path, ""), errors.get(path, ""))
            if field.link:
                field.link.setHidden(step.slide is not None)
        for path, row_list in self.row_lists.items():
            items: Sequence[Any] = get_step_field(step, path) or ()
            captions = [
                questions.describe_check(item)
                if isinstance(item, FactCheck)
                else describe_move(item, document)
                for item in items
            ]
            row_list.display_rows(captions, errors.get(path, ""))
