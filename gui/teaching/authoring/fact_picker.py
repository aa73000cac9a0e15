"""A dialog that lists the model's facts with their values, and lets the author pick one."""

from collections.abc import Callable, Mapping
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem

from core.document.document import Document
from core.lessons.authoring import questions
from core.lessons.authoring.questions import Comparison, FactOption
from core.lessons.facts import get_fact_value
from gui.shell.context import WindowContext
from gui.teaching.authoring.fields import ErrorLabel
from gui.widgets.factories import (
    clear_layout,
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
    format_tooltip,
)
from gui.widgets.forms import ChoiceBox
from gui.widgets.guard import guard_event_handlers
from gui.widgets.tasks import Task
from gui.widgets.theme import get_font

type PickCallback = Callable[[FactPicker], object]

_COMPARISON_LABELS = {"equals": "Exactly this", "above": "At least this", "below": "At most this"}
_PARAMETER_LABELS = {"post": "To", "pre": "From", "signs": "State", "a": "First", "b": "Second"}


@guard_event_handlers
class FactPicker(QDialog):
    """Opens on construction. `on_pick` reads `expression` and `comparison`."""

    def __init__(
        self,
        window: WindowContext,
        title: str,
        documents: Mapping[str, Document],
        on_pick: PickCallback,
        has_comparison: bool = False,
        alternative: tuple[str, Callable[[], object]] | None = None,
    ) -> None:
        """`documents` holds the one or two documents to read the facts from, by column title."""
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._on_pick, self._has_comparison = window.session, on_pick, has_comparison
        columns = list(documents.items())
        self.before, self.after = columns[0][1], columns[-1][1]
        column_titles = ["Value"] if self.before is self.after else list(documents)
        self.options: list[FactOption] = []
        self.argument_boxes: list[QComboBox] = []
        self.comparison: Comparison = "equals"
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setProperty("role", "picker")
        self.tree.setAccessibleName("Facts")
        self.tree.setHeaderLabels(["Fact", *column_titles])
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setDefaultSectionSize(135)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._description_label = create_label("Reading the model…", wrap=True)
        self._arguments_layout, self._error_label = create_row_layout(), ErrorLabel()
        self.comparison_box = ChoiceBox(
            "Comparison", "Which values pass", _COMPARISON_LABELS, self._set_comparison
        )
        self.comparison_box.setMinimumWidth(140)
        self.accept_button = create_button("Use this fact", title, self._accept_option, "primary")
        self.accept_button.setDefault(True)
        buttons = create_row_layout(
            None, create_button("Cancel", "Close without a change", self.reject), self.accept_button
        )
        if alternative:
            button = create_button(alternative[0], alternative[0], self.accept, "link")
            button.clicked.connect(lambda: alternative[1]())
            buttons.insertWidget(0, button)
        details = create_row_layout(self._arguments_layout, None, self.comparison_box)
        self.setLayout(
            create_column_layout(
                create_label(title, "title"),
                self.tree,
                self._description_label,
                details,
                self._error_label,
                buttons,
                margin=16,
            )
        )
        self.resize(600, min(540, window.height() - 30))
        self.tree.currentItemChanged.connect(self._show_option)
        self.tree.itemDoubleClicked.connect(self._accept_option)
        self._update_controls()
        job = questions.list_fact_options(self.before, self.after)
        self._task: Task = self._session.start_thread_job(job, self._list_options)
        self.open()

    @property
    def _row(self) -> int:
        return self.tree.currentIndex().row()

    @property
    def expression(self) -> str:
        return self.options[self._row].expression

    def _set_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison

    def _list_options(self, options: list[FactOption]) -> None:
        self.options = options
        items = [QTreeWidgetItem(self.tree) for _ in options]
        for row, option in enumerate(options):
            self._set_option(row, option)
        self.tree.setCurrentItem(items[0])

    def _set_option(self, row: int, option: FactOption) -> None:
        self.options[row] = option
        item = self.tree.topLevelItem(row)
        assert item is not None
        values = (option.before, option.after)[3 - self.tree.columnCount() :]
        for column, text in enumerate([questions.describe_fact(option.expression), *values]):
            item.setText(column, text or "…")
            item.setFont(column, get_font(13, option.has_changed))
            item.setToolTip(column, format_tooltip(text))
        self._update_controls()

    def _show_option(self) -> None:
        option = self.options[self._row]
        self._description_label.setText(f"{questions.get_fact_description(option.fact)}.")
        clear_layout(self._arguments_layout)
        self.argument_boxes = []
        for name, value in zip(option.fact.parameter_names, option.arguments, strict=True):
            label = _PARAMETER_LABELS.get(name, name.capitalize())
            box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
            box.setAccessibleName(label)
            box.setFixedWidth(120)
            box.addItems(questions.list_argument_choices(name, self.after))
            box.setCurrentText(value)
            box.currentTextChanged.connect(self._evaluate_option)
            self.argument_boxes.append(box)
            self._arguments_layout.addWidget(create_label(label, "muted"))
            self._arguments_layout.addWidget(box)
        self._update_controls()
        if not (option.after or option.error):
            self._evaluate_option()

    def _evaluate_option(self) -> None:
        row, arguments = self._row, tuple(box.currentText().strip() for box in self.argument_boxes)
        option = FactOption(self.options[row].fact, arguments)
        self._set_option(row, option)
        self._task.cancel()
        job = questions.evaluate_option(option, self.before, self.after)
        self._task = self._session.start_thread_job(
            job, lambda result: self._set_option(row, result)
        )

    def _update_controls(self) -> None:
        option = self.options[self._row] if self._row >= 0 else None
        has_value = bool(option and option.after)
        self.accept_button.setEnabled(has_value)
        self._error_label.display_error(option.error if option else "")
        is_number = has_value and not isinstance(
            get_fact_value(self.after, self.expression), str | bool
        )
        self.comparison_box.setVisible(self._has_comparison and is_number)

    def _accept_option(self) -> None:
        if self.accept_button.isEnabled():
            with self._session.report_input_errors():
                self._on_pick(self)
            self.accept()

    @override
    def done(self, result: int) -> None:
        self._task.cancel()
        super().done(result)
