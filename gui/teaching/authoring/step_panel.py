"""The fields of the selected step. Those that are empty are hidden until they are added."""

from functools import partial
from typing import override

from msgspec.structs import replace
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from core.lessons.authoring.checking import StepReport
from core.lessons.authoring.editor import LessonEditor, Phase
from core.lessons.authoring.steps import get_step_field
from core.lessons.schema import LessonStep
from gui.shell.session import Session
from gui.shell.view import PRIVATE_OBJECT_NAME, View
from gui.teaching.authoring import menus
from gui.teaching.authoring.binding import StepBinding
from gui.teaching.authoring.commands import choose_picture
from gui.teaching.authoring.fields import ErrorLabel, TextBox, TextField, create_link
from gui.teaching.authoring.sections import QuestionSection, TaskSection
from gui.teaching.lessons.equation import EquationWidget
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_frame,
    create_label,
    create_menu_button,
    create_row_layout,
    create_scroll_area,
    set_role,
)

OPTIONAL_FIELDS = {
    "equation": "Equation",
    "after": "Text after the moves",
    "notes": "Private notes",
}
_RECORD_BUTTON_TEXTS = {
    "setup": "■ Stop",
    "play": "● Record moves",
    "task.solution": "● Record solution",
}
_STATUS_TEXTS = {
    "play": "Recording moves. Edit the network, or press Step or Run.",
    "task.solution": "Recording the solution. Solve the task on the canvas, then press Stop.",
}


def _find_next_phase(editor: LessonEditor) -> Phase:
    """Return the phase that the record button starts."""
    if editor.is_recording:
        return "setup"
    return "task.solution" if editor.step.task and not editor.step.task.solution else "play"


class StepPanel(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_built = False
        self._opened_fields: set[str] = set()  # empty optional fields that the author has added
        self._step_key: object = None
        self._report: StepReport | None = None  # kept while the next one is being computed

    def _create_widgets(self) -> None:
        """Not in `__init__`, since `context` is assigned after construction."""
        self._is_built = True
        binding = self.binding = StepBinding(self.context)
        create_field, apply_operation = (
            binding.create_text_field,
            binding.controller.apply_operation,
        )
        self._lesson_boxes = {
            name: TextBox(f"The lesson's {name}", hint, partial(self._set_lesson_text, name))
            for name, hint in (("title", "Name the lesson"), ("summary", "One sentence about it"))
        }
        self._lesson_section = create_frame(
            create_column_layout(
                *(TextField(f"Lesson {name}", box) for name, box in self._lesson_boxes.items())
            ),
            "section",
        )
        self._equation_preview, self._error_label = EquationWidget(), ErrorLabel()
        self._question_section, self._task_section = QuestionSection(binding), TaskSection(binding)
        self._picture_button = create_button(
            "Choose a picture…", "Replace the picture", partial(choose_picture, self.context, False)
        )
        views_menu = menus.create_step_menu(binding, menus.populate_views_menu)
        neurons_menu = menus.create_step_menu(binding, menus.populate_neurons_menu)
        self.views_button = create_menu_button(
            "Views", "The views that this step shows", views_menu
        )
        self.neurons_button = create_menu_button("Point at", "Neurons to highlight", neurons_menu)
        self._network_row = create_frame(create_row_layout(self.views_button, self.neurons_button))
        check_link = create_link(
            "Pick a fact", "Add a check", partial(binding.add_check, "checks"), "add-check"
        )
        clear_link = create_link(
            "Clear",
            "Remove all moves",
            partial(apply_operation, lambda e: e.set_field("play", (), "removal")),
            "clear-moves",
        )
        content = create_column_layout(
            self._error_label,
            create_field("title", "Title", "The step's title", 0),
            self._picture_button,
            create_field("text", "Text", "**bold**, *italic*, w_ij", 3),
            create_field("picture.description", "Description", "For those who cannot see it"),
            create_field("equation", "Equation", r"LaTeX, such as v_i = \sum_j w_{ij} x_j"),
            self._equation_preview,
            self._network_row,
            binding.create_row_list("play", "Moves", clear_link),
            create_field("after", "After the moves", "Shown once the step has played"),
            binding.create_row_list("checks", "Checks", check_link),
            self._question_section,
            self._task_section,
            create_field("notes", "Private notes", "Only you see these", 2),
            self._lesson_section,
            None,
        )
        binding.text_fields["notes"].box.viewport().setObjectName(PRIVATE_OBJECT_NAME)
        content.setContentsMargins(0, 0, 2, 0)
        # Outermost first: Qt restyles every descendant of a widget that gets a new parent.
        self._scroll_area = create_scroll_area(content_frame := QWidget())
        self.setLayout(layout := create_column_layout(self._scroll_area, spacing=6))
        content_frame.setLayout(content)
        layout.addLayout(create_column_layout(*self._create_footer(), spacing=6))
        for field in binding.text_fields.values():
            if field.link:  # It is above its box, but Tab must reach the box first.
                self.setTabOrder(field.box, field.link)
        for box in self.findChildren(TextBox):
            box.cursorPositionChanged.connect(partial(self._reveal_cursor, box))

    def _create_footer(self) -> list[QWidget]:
        apply_operation = self.binding.controller.apply_operation
        self._status_label = create_label(wrap=True)
        links = (
            (
                "Keep as moves",
                "The step plays this run",
                LessonEditor.keep_run_as_moves,
                "keep-run",
            ),
            (
                "Start here",
                "The step starts from this state",
                LessonEditor.keep_run_as_start,
                "start-here",
            ),
        )
        self._run_links = create_frame(
            create_row_layout(
                *(
                    create_link(text, tooltip, partial(apply_operation, operation), name)
                    for text, tooltip, operation, name in links
                ),
                None,
                spacing=12,
            )
        )
        self._status_frame = create_frame(
            create_column_layout(self._status_label, self._run_links, spacing=2, margin=7),
            "callout",
        )
        add_menu = menus.create_step_menu(self.binding, self._populate_add_menu)
        self.add_button = create_menu_button("Add", "Add to this step", add_menu)
        self.record_button = create_button("", "Record moves by making them", self.toggle_recording)
        self.record_button.setObjectName("record-button")
        return [
            self._status_frame,
            create_frame(create_row_layout(self.add_button, None, self.record_button)),
        ]

    def _populate_add_menu(self, menu: QMenu, binding: StepBinding, editor: LessonEditor) -> None:
        step = editor.step
        if not step.slide:
            menu.addAction("Question…", self._question_section.pick_answer).setEnabled(
                not step.question
            )
            menu.addAction("Task", self._task_section.record_solution).setEnabled(not step.task)
            menu.addAction("Check of a claim…", partial(binding.add_check, "checks"))
            menu.addSeparator()
        for path, text in OPTIONAL_FIELDS.items():
            if not (step.slide and path == "after"):
                menu.addAction(text, partial(self.focus_field, path))
        menu.addSeparator()
        menus.add_reveal_toggle(menu, binding, editor)

    def focus_field(self, path: str) -> None:
        self._opened_fields.add(path)
        field = self.binding.text_fields[path]
        field.show()
        field.box.setFocus()
        self._scroll_to_widget(field)

    def toggle_recording(self) -> None:
        def change_phase(editor: LessonEditor) -> None:
            task = editor.step.task if editor.phase == "task.solution" else None
            editor.select_step(editor.step_index, _find_next_phase(editor))
            self.context.focus_central_view()  # so that Space runs, instead of being typed
            if task and task.solution and not task.goal:
                self.binding.add_check("task.goal")

        self.binding.controller.apply_operation(change_phase)

    def _set_lesson_text(self, name: str, text: str, gesture: object) -> None:
        if editor := self.session.lesson_editor:
            with self.session.report_input_errors():
                editor.commit_lesson(
                    replace(editor.lesson, **{name: text}), "typing", gesture=gesture
                )
            self.session.request_frame()

    def _scroll_to_widget(self, widget: QWidget) -> None:
        """Scroll once the layout has allocated space for `widget`."""
        QTimer.singleShot(30, self, lambda: self._scroll_area.ensureWidgetVisible(widget, 0, 4))

    def _reveal_cursor(self, box: TextBox) -> None:
        if box.hasFocus() and (content := self._scroll_area.widget()):
            position = box.mapTo(content, QPoint(0, box.cursorRect().center().y()))
            self._scroll_area.ensureVisible(0, position.y(), 0, 40)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        if not self._is_built:
            self._create_widgets()
        editor = self.session.lesson_editor
        assert editor is not None
        report = self.binding.controller.checker.get_report(editor.step)
        has_run = editor.has_unrecorded_run and not editor.playback.is_running
        return (editor.revision, editor.canvas_version, editor.playback, id(report), has_run)

    @override
    def refresh_content(self) -> None:
        editor = self.session.lesson_editor
        assert editor is not None
        step, step_key = editor.step, (editor, editor.step_index, len(editor.lesson.steps))
        is_new_step, self._step_key = step_key != self._step_key, step_key
        if is_new_step:
            self._opened_fields, self._report = set(), None
            self._scroll_area.verticalScrollBar().setValue(0)
        report = self._report = self.binding.controller.checker.get_report(step) or self._report
        self.binding.display_step(step, report, self.session.document)
        for name, box in self._lesson_boxes.items():
            box.display_text(getattr(editor.lesson, name))
        if step.question:
            self._question_section.display_question(step.question, report)
        self._display_errors(step, report)
        self._update_visibility(editor, is_new_step)
        self._display_status(editor)

    def _display_errors(self, step: LessonStep, report: StepReport | None) -> None:
        """Also previews the equation. Errors without a field of their own go at the top."""
        errors = report.errors if report else {}
        fields = ("setup", "limit", "show", "neurons", "picture")
        self._error_label.display_error("\n".join(errors[f] for f in fields if f in errors))
        equation = report.preview.equation if report and not step.slide else ""
        self._equation_preview.show_latex(equation)

    def _update_visibility(self, editor: LessonEditor, is_new_step: bool) -> None:
        step, binding = editor.step, self.binding
        self._opened_fields |= {path for path in OPTIONAL_FIELDS if get_step_field(step, path)}
        if step.slide == "text":
            self._opened_fields.add("equation")
        focused = self.window().focusWidget()
        for path in OPTIONAL_FIELDS:
            is_applicable = not (step.slide and path == "after")
            binding.text_fields[path].setVisible(is_applicable and path in self._opened_fields)
        binding.text_fields["picture.description"].setVisible(step.picture is not None)
        self._picture_button.setVisible(step.slide == "picture")
        self._network_row.setVisible(not step.slide)
        self._lesson_section.setVisible(editor.step_index == 0)
        for widget, is_visible in (
            (binding.row_lists["play"], bool(step.play)),
            (binding.row_lists["checks"], bool(step.checks)),
            (self._question_section, step.question is not None),
            (self._task_section, step.task is not None),
        ):
            if is_visible and widget.isHidden() and not is_new_step:
                self._scroll_to_widget(widget)
            widget.setVisible(is_visible)
        if focused and focused is not self.window().focusWidget():
            # Qt has passed the focus of a hidden field to a button, which Space would press.
            self.setFocus()
        for button, text, items in (
            (self.views_button, "Views", step.show),
            (self.neurons_button, "Point at", step.neurons),
        ):
            button.setText(f"{text} ({len(items)}) ▾" if items else f"{text} ▾")
        if editor.is_recording and get_step_field(step, editor.phase):
            self._scroll_to_widget(binding.row_lists[editor.phase])

    def _display_status(self, editor: LessonEditor) -> None:
        has_run = editor.has_unrecorded_run and not (
            editor.is_recording or editor.playback.is_running
        )
        self._status_frame.setVisible(editor.is_recording or has_run)
        self._status_label.setText(_STATUS_TEXTS.get(editor.phase, "This run is not in the step."))
        self._run_links.setVisible(has_run)
        self.record_button.setVisible(not editor.step.slide)
        self.record_button.setText(_RECORD_BUTTON_TEXTS[_find_next_phase(editor)])
        self.record_button.setAccessibleName(self.record_button.text()[2:])
        set_role(self.record_button, "primary" if editor.is_recording else "")
