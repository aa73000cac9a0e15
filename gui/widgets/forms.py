"""Forms generated from the parameter declarations in core."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, override

from msgspec import Struct
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLabel,
    QScrollArea,
    QSlider,
    QWidget,
)
lazy from PySide6.QtWidgets import QStyle  # Its enums take 7 ms to create.

from core.document.panels import SliderRange
from core.errors import InputError
from core.numbers import format_editable_number, parse_number
from core.parameters import Parameter, resolve_parameter
from gui.widgets.factories import (
    commit_pending_input,
    create_label,
    create_row_layout,
    set_accessible_text,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.line_edit import CommitLineEdit as CommitLineEdit

LAYOUT_DELAY_MS = 30  # nested layouts take several passes of the event loop to resize
# Values by dotted path, each within its own bounds. The last one is the user's latest input.
type ParameterChanges = Mapping[str, Any]
# Also receives a token that is identical throughout one drag. It may raise `InputError`.
type ChangeCallback = Callable[[ParameterChanges, object], object]


@guard_event_handlers
class Slider(QSlider):
    """A slider that jumps to the click position and propagates wheel events to its parent."""

    def __init__(self, name: str, tooltip: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.gesture: object = None
        set_accessible_text(self, name, tooltip)

    def display_value(self, value: int) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(value)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        commit_pending_input()
        self.gesture = object()
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            x, track_length = round(event.position().x()) - 8, self.width() - 17
            self.setValue(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), x, track_length)
            )

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.gesture = None
        self.setSliderDown(False)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


@guard_event_handlers
class ChoiceBox(QComboBox):
    """A combo box that selects a key by its label."""

    def __init__(
        self, name: str, tooltip: str, labels: Mapping[Any, str], on_select: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        set_accessible_text(self, name, tooltip)
        self.set_labels(labels)
        self.activated.connect(lambda index: on_select(self.keys[index]))

    def set_labels(self, labels: Mapping[Any, str]) -> None:
        self.keys = list(labels)
        self.clear()
        self.addItems(list(labels.values()))

    @override
    def showPopup(self) -> None:
        commit_pending_input()
        super().showPopup()

    def display_value(self, key: Any) -> None:
        self.setCurrentIndex(self.keys.index(key) if key in self.keys else -1)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


@guard_event_handlers
class CheckBoxLabel(QLabel):
    """The text of `checkbox`, which unlike its own text can wrap. A click toggles the checkbox."""

    def __init__(self, text: str, checkbox: QCheckBox) -> None:
        super().__init__(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._checkbox = checkbox

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            commit_pending_input()
            self._checkbox.click()


class ParameterForm(QWidget):
    """Controls for the parameters of `struct` at the dotted `paths`, validated as a whole.

    A typed value that conflicts with the others stays in its field as a draft. It is submitted
    again with each later change, so the fields can be filled in any order.
    """

    def __init__(
        self,
        struct: Struct,
        paths: Sequence[str],
        on_change: ChangeCallback,
        sliders: Mapping[str, SliderRange] | None = None,
    ) -> None:
        super().__init__()
        self._struct, self._on_change = struct, on_change
        self._drafts: dict[str, Any] = {}
        self._conflict_message = ""  # why the last submission was rejected
        self._line_edits: dict[str, CommitLineEdit] = {}
        self._error_rows: dict[str, int] = {}  # the empty grid row below each parameter
        self._value_setters: list[tuple[str, Callable[[Any], None]]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(6)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1)
        self.controls = {
            path: self._add_parameter_row(path, (sliders or {}).get(path)) for path in paths
        }
        self.error_label = create_label(role="danger", wrap=True)
        self.error_label.hide()
        self._last_row = self._grid.rowCount() + 2
        self._grid.addWidget(self.error_label, self._last_row, 0, 1, 2)
        self.display_values(struct)

    def display_values(self, struct: Struct) -> None:
        """Ignore a `struct` that lacks one of the fields: the next frame replaces this form."""
        try:
            values = [resolve_parameter(struct, path)[1] for path, _ in self._value_setters]
        except InputError:
            return
        self._struct = struct
        for (_, set_value), value in zip(self._value_setters, values, strict=True):
            set_value(value)

    def _add_parameter_row(self, path: str, slider_range: SliderRange | None) -> QWidget:
        parameter, row_index = resolve_parameter(self._struct, path)[0], 3 * len(self._error_rows)
        self._error_rows[path] = row_index + 2
        control = self._create_control(path, parameter)
        control.setObjectName(path)
        name_label = (
            CheckBoxLabel(parameter.label, control)
            if isinstance(control, QCheckBox)
            else create_label(parameter.label, wrap=True)
        )
        name_label.setToolTip(control.toolTip())
        if parameter.value_type is bool:
            checkbox_layout = create_row_layout(control, name_label, spacing=0)
            checkbox_layout.setStretch(1, 1)
            self._grid.addLayout(checkbox_layout, row_index, 0, 1, 2)
        else:
            self._grid.addWidget(name_label, row_index, 0)
            self._grid.addWidget(control, row_index, 1)
        if slider_range:
            self._grid.addWidget(
                self._create_slider(path, parameter, slider_range), row_index + 1, 0, 1, 2
            )
        return control

    def _create_control(self, path: str, parameter: Parameter) -> QWidget:
        if parameter.value_type is bool:
            checkbox = QCheckBox()
            checkbox.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            set_accessible_text(checkbox, parameter.label, parameter.help)
            checkbox.clicked.connect(lambda is_checked: self._commit_value(path, is_checked))
            self._value_setters.append((path, checkbox.setChecked))
            return checkbox
        if parameter.choices:
            choice_box = ChoiceBox(
                parameter.label,
                parameter.help,
                parameter.choices,
                partial(self._commit_value, path),
            )
            self._value_setters.append((path, choice_box.display_value))
            return choice_box
        line_edit = self._line_edits[path] = CommitLineEdit(
            parameter.label, parameter.help, partial(self._commit_text, path, parameter)
        )
        line_edit.has_error_popup = False
        line_edit.error_discarded.connect(partial(self._discard_draft, path))
        self._value_setters.append(
            (path, lambda value: line_edit.display_value(_format_value(parameter, value)))
        )
        return line_edit

    def _create_slider(self, path: str, parameter: Parameter, slider_range: SliderRange) -> Slider:
        minimum, maximum, step = slider_range
        slider = Slider(parameter.label, parameter.help)
        slider.setRange(round(minimum / step), round(maximum / step))
        slider.valueChanged.connect(
            lambda step_count: self._commit_value(
                path, parameter.convert_value(round(step_count * step, 9)), slider.gesture
            )
        )
        self._value_setters.append(
            (path, lambda value: slider.display_value(round(min(value, maximum) / step)))
        )
        return slider

    # Validation

    def focus_invalid_field(self) -> bool:
        """Focus the first field with an error. Return False if there is none."""
        if field := next(iter(self.invalid_fields.values()), None):
            field.setFocus()
        return field is not None

    @property
    def invalid_fields(self) -> dict[str, CommitLineEdit]:
        return {path: field for path, field in self._line_edits.items() if field.error_message}

    def _commit_text(self, path: str, parameter: Parameter, text: str) -> None:
        try:
            value = parameter.convert_value(parse_number(text) if parameter.bounds else text)
        except InputError as error:
            self._drafts.pop(path, None)
            self._line_edits[path].set_error(str(error))
            self.show_error(str(error), path)
        else:
            self._commit_value(path, value)

    def _commit_value(self, path: str, value: Any, gesture: object = None) -> None:
        changes = {other: draft for other, draft in self._drafts.items() if other != path}
        changes[path] = value
        self._drafts, self._conflict_message = {}, ""
        for changed_path in changes.keys() & self._line_edits.keys():
            self._line_edits[changed_path].set_error("")
        self._show_remaining_error()
        self._submit_changes(changes, gesture)

    def _submit_changes(self, changes: ParameterChanges, gesture: object) -> None:
        try:
            self._on_change(changes, gesture)
        except InputError as error:
            self.reject_changes(changes, gesture, error)

    def reject_changes(self, changes: ParameterChanges, gesture: object, error: InputError) -> None:
        """Keep `changes` as drafts. If there are several, the latest is then submitted alone."""
        *earlier_paths, latest_path = changes
        message = self._conflict_message = self._conflict_message or str(error)
        for path in earlier_paths or [latest_path]:
            if field := self._line_edits.get(path):
                self._drafts[path] = changes[path]
                parameter = resolve_parameter(self._struct, path)[0]
                field.setText(_format_value(parameter, changes[path]))
                field.set_error(message)
            self.show_error(message, path)
        if earlier_paths:
            self._submit_changes({latest_path: changes[latest_path]}, gesture)
        else:
            self.display_values(self._struct)  # restores a checkbox, choice or slider

    def discard_input(self) -> None:
        """Restore the fields whose input was rejected."""
        for field in self.invalid_fields.values():
            field.discard_input()
        self.show_error("")

    def _discard_draft(self, path: str) -> None:
        self._drafts.pop(path, None)
        self._show_remaining_error()

    def _show_remaining_error(self) -> None:
        path = next(iter(self.invalid_fields), "")
        self.show_error(path and self._line_edits[path].error_message, path)

    def show_error(self, message: str, path: str = "") -> None:
        """Show `message` below the field at `path`, or below the form if `path` is empty."""
        self.error_label.setText(message)
        self.error_label.setVisible(bool(message))
        if message:
            self._grid.removeWidget(self.error_label)
            row_index = self._error_rows.get(path, self._last_row)
            self._grid.addWidget(self.error_label, row_index, 0, 1, 2)
            QTimer.singleShot(LAYOUT_DELAY_MS, self, self._scroll_to_error)

    def _scroll_to_error(self) -> None:
        ancestor = self.parentWidget()
        while ancestor and not isinstance(ancestor, QScrollArea):
            ancestor = ancestor.parentWidget()
        if isinstance(ancestor, QScrollArea) and self.error_label.isVisible():
            ancestor.ensureWidgetVisible(self.error_label, 0, 4)


def _format_value(parameter: Parameter, value: Any) -> str:
    return format_editable_number(value) if parameter.bounds else str(value)
