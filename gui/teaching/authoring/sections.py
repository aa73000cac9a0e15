"""The step panel's sections for a question and for a task."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QFrame, QLayout, QRadioButton

from core.lessons.authoring import questions
from core.lessons.authoring.checking import StepReport
from core.lessons.authoring.editor import LessonEditor
from core.lessons.markup import render_plain_text
from core.lessons.schema import MAX_CHOICES, MIN_CHOICES, LessonQuestion, LessonTask
from gui.teaching.authoring.binding import StepBinding
from gui.teaching.authoring.fact_picker import FactPicker
from gui.teaching.authoring.fields import ErrorLabel, TextBox, create_link, create_remove_button
from gui.widgets.factories import (
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
    set_accessible_text,
)


def _create_heading(binding: StepBinding, title: str, field: str) -> QLayout:
    def remove_section(editor: LessonEditor) -> None:
        editor.select_step(editor.step_index)
        editor.set_field(field, None, f"removal of the {field}")

    button = create_remove_button(
        f"Remove the {field}", partial(binding.controller.apply_operation, remove_section)
    )
    button.setObjectName(f"remove-{field}")
    return create_row_layout(create_label(title, "accent"), None, button)


class QuestionSection(QFrame):
    def __init__(self, binding: StepBinding) -> None:
        super().__init__()
        self.setProperty("role", "section")
        self._binding = binding
        self._marked_index: int | None = None  # kept while typing makes two choices equal
        self.choice_boxes = [
            TextBox(f"Choice {index + 1}", "A choice", partial(self._set_choice, index))
            for index in range(MAX_CHOICES)
        ]
        self.answer_buttons = [QRadioButton() for _ in self.choice_boxes]
        self._remove_buttons = [
            create_remove_button("Remove this choice", partial(self._remove_choice, index))
            for index in range(MAX_CHOICES)
        ]
        self._rows = [
            create_frame(create_row_layout(*widgets, spacing=2))
            for widgets in zip(
                self.answer_buttons, self.choice_boxes, self._remove_buttons, strict=True
            )
        ]
        for index, button in enumerate(self.answer_buttons):
            button.setAutoExclusive(False)
            set_accessible_text(button, f"Choice {index + 1} is right", "Mark this choice as right")
            button.clicked.connect(partial(self._mark_answer, index))
        self._add_link = create_link(
            "Add a choice", "One more choice", self._add_choice, "add-choice"
        )
        pick_link = create_link(
            "Pick a fact",
            "Let the model give the answer, with new choices",
            self.pick_answer,
            "pick-answer",
        )
        self.answer_label, self._error_label = create_label(role="muted", wrap=True), ErrorLabel()
        choices = create_column_layout(
            create_row_layout(
                create_label("Choices", "eyebrow"), None, self._add_link, pick_link, spacing=10
            ),
            *self._rows,
            self.answer_label,
            self._error_label,
            spacing=3,
        )
        self.setLayout(
            create_column_layout(
                _create_heading(binding, "Question", "question"),
                binding.create_text_field("question.prompt", "Prompt", "What will happen?"),
                choices,
                binding.create_text_field(
                    "question.reason", "Explanation", "Shown with the answer"
                ),
                spacing=6,
            )
        )

    @property
    def _question(self) -> LessonQuestion | None:
        editor = self._binding.session.lesson_editor
        return editor.step.question if editor else None

    def pick_answer(self) -> None:
        """Make the question ask for a fact. Its wording, if it has any yet, is kept."""

        def set_question(picker: FactPicker) -> None:
            question = questions.create_question(
                picker.expression, picker.before, picker.after, self._question
            )
            self._binding.set_field("question", question, "question")

        def add_own_question() -> None:
            question = LessonQuestion(prompt="", choices=("Yes", "No"), answer="Yes", reason="")
            self._binding.set_field("question", question, "question")

        alternative = None if self._question else ("Write my own choices", add_own_question)
        title = "What should the class predict?"
        self._binding.pick_fact(title, "setup", "play", set_question, alternative=alternative)

    def _set_choice(self, index: int, text: str, gesture: object) -> None:
        if (question := self._question) and index < len(question.choices):
            question = questions.set_choice(question, index, text, index == self._marked_index)
            self._binding.set_field("question", question, "typing", gesture)

    def _add_choice(self) -> None:
        if (question := self._question) and len(question.choices) < MAX_CHOICES:
            self._binding.set_field("question.choices", (*question.choices, ""), "new choice")
            self._rows[len(question.choices)].show()
            self.choice_boxes[len(question.choices)].setFocus()

    def _remove_choice(self, index: int) -> None:
        if (question := self._question) and len(question.choices) > MIN_CHOICES:
            choices = question.choices[:index] + question.choices[index + 1 :]
            self._binding.set_field("question.choices", choices, "removal of a choice")

    def _mark_answer(self, index: int) -> None:
        self.answer_buttons[index].setChecked(True)
        self._marked_index = index
        if (question := self._question) and index < len(question.choices):
            answered = replace(question, answer=question.choices[index])
            self._binding.set_field("question", answered, "choice of the answer")

    def display_question(self, question: LessonQuestion, report: StepReport | None) -> None:
        fact = questions.find_answer_fact(question)
        matches = [i for i, choice in enumerate(question.choices) if choice == question.answer]
        if fact or not matches:
            self._marked_index = report.correct_index if report else None
        elif self._marked_index not in matches:
            self._marked_index = matches[0]
        for index, row in enumerate(self._rows):
            row.setVisible(index < len(question.choices))
            self.choice_boxes[index].display_text("".join(question.choices[index : index + 1]))
            self.answer_buttons[index].setChecked(index == self._marked_index)
            self.answer_buttons[index].setEnabled(fact is None)
            self._remove_buttons[index].setVisible(len(question.choices) > MIN_CHOICES)
        self._add_link.setVisible(len(question.choices) < MAX_CHOICES)
        value = render_plain_text(report.texts.get("question.answer", "…")) if report else "…"
        self.answer_label.setText(
            f"The model answers: {questions.describe_fact(fact)} = {value}"
            if fact
            else "You mark the right choice; the model does not check it."
        )
        self._error_label.display_error(report.errors.get("question.choices", "") if report else "")


class TaskSection(QFrame):
    def __init__(self, binding: StepBinding) -> None:
        super().__init__()
        self.setProperty("role", "section")
        self._binding = binding
        record_link = create_link(
            "Record again",
            "Solve the task anew on the canvas",
            self.record_solution,
            "record-solution",
        )
        goal_link = create_link(
            "Pick a fact",
            "Add a condition to the goal",
            partial(binding.add_check, "task.goal"),
            "add-goal",
        )
        self.setLayout(
            create_column_layout(
                _create_heading(binding, "Task", "task"),
                binding.create_text_field("task.prompt", "Prompt", "What should the student do?"),
                binding.create_row_list("task.solution", "Solution", record_link),
                binding.create_row_list("task.goal", "Goal", goal_link),
                binding.create_text_field("task.reason", "Explanation", "Shown once it is solved"),
                spacing=6,
            )
        )

    def record_solution(self) -> None:
        """Start recording a new solution, after adding a task if the step has none."""

        def start_recording(editor: LessonEditor) -> None:
            task = editor.step.task or LessonTask(prompt="", goal=(), solution=(), reason="")
            editor.set_field("task", replace(task, solution=()), "task")
            editor.select_step(editor.step_index, "task.solution")
            self._binding.window.focus_central_view()

        self._binding.controller.apply_operation(start_recording)
