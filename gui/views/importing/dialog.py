"""The import dialog: options on the left, and a preview of the patterns on the right."""

from collections.abc import Callable
from typing import override

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from core.document.document import Document
from core.errors import InputError
from core.files import proposals, targets
from core.files.imports import ImportRequest
from core.files.pairing import PairingOptions
from core.files.patterns import ImportedPatterns, ImportOptions
from core.files.patterns.options import format_index_ranges, parse_index_ranges
from core.files.targets import ImportTarget
from core.jobs import Job
from core.parameters import with_values
from gui.shell.session import Session
from gui.views.importing.controls import ImportOptionsControls
from gui.views.importing.thumbnail_grid import PatternThumbnailGrid
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
    create_scroll_area,
    set_role,
)
from gui.widgets.form_dialog import resize_dialog
from gui.widgets.forms import ChoiceBox, CommitLineEdit, ParameterChanges, ParameterForm
from gui.widgets.guard import guard_event_handlers
from gui.widgets.tasks import Task
from gui.widgets.theme import scale_length

MAX_PRESELECTED_COUNT, FALLBACK_PRESELECTED_COUNT = 50, 10


@guard_event_handlers
class ImportDialog(QDialog):
    """Opens without delay: the source is already parsed, so an option change only reconverts it."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        request: ImportRequest,
        document: Document,
        on_accept: Callable[[ImportRequest], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Import")
        self.session, self.document, self._on_accept = session, document, on_accept
        self.source = request.patterns.source
        self.target = request.target
        self.pairing = request.pairing
        self.options = replace(request.patterns.options, take=None)
        self.patterns: ImportedPatterns | None = None
        self.selected_indices = list(request.patterns.options.take or ())
        self._pattern_count, self._anchor_index, self._error_message = 0, 0, ""
        self._task: Task | None = None
        self._create_controls()
        if self.selected_indices:
            self._start_conversion()
        else:
            self._handle_conversion_result(request.patterns)
        resize_dialog(self, 860, 600)
        self.open()
        self.import_button.setFocus()

    def _create_controls(self) -> None:
        title = ElidedLabel("title")
        title.setText(f"Import {self.source.name}")
        labels = {
            target: label
            for target, label in targets.list_targets(self.document).items()
            if target not in targets.WEIGHT_TARGETS
        }
        self.target_choice = ChoiceBox(
            "Use as", "What the patterns become", labels, self._select_target
        )
        self.controls = ImportOptionsControls(self.source, self._set_option)
        self.pairing_form = ParameterForm(
            self.pairing, PairingOptions.__struct_fields__, self._set_pairing_option
        )
        options_area = create_scroll_area(
            create_column_layout(
                create_label("Use as"),
                self.target_choice,
                self.pairing_form,
                4,
                self.controls,
                None,
                spacing=6,
            )
        )
        options_area.setFixedWidth(scale_length(310))
        self.ambiguity_label = create_label(wrap=True)
        self.callout = create_frame(
            create_column_layout(self.ambiguity_label, margin=10), "callout"
        )
        self.selection_edit = CommitLineEdit(
            "Take", "Which patterns, such as 1-5, 8", self._parse_selection
        )
        select_all_button = create_button(
            "All", "Take every pattern", lambda: self._set_selection([*range(self._pattern_count)])
        )
        select_none_button = create_button(
            "None", "Start again from no pattern", lambda: self._set_selection([])
        )
        self.thumbnail_grid = PatternThumbnailGrid(self._handle_thumbnail_click)
        preview = create_column_layout(
            create_row_layout(
                create_label("Take"), self.selection_edit, select_all_button, select_none_button
            ),
            self.thumbnail_grid,
        )
        self.status_label = create_label(wrap=True)
        self.import_button = create_button(
            "Import", "Import the ticked patterns", self._confirm_import, "primary"
        )
        self.import_button.setDefault(True)
        buttons = create_row_layout(
            self.status_label,
            create_button("Cancel", "Close without a change", self.reject),
            self.import_button,
        )
        buttons.setStretch(0, 1)
        content_layout = create_row_layout(options_area, preview, spacing=18)
        self.setLayout(
            create_column_layout(
                title, self.callout, content_layout, buttons, spacing=12, margin=18
            )
        )

    # Conversion

    def _set_option(self, field: str, get_value: Callable[[], object]) -> None:
        try:
            self.options = self.options.apply_changes(**{field: get_value()})
        except InputError as error:
            self._show_error(str(error))
            return
        if field == "shape":
            self.options = replace(self.options, layout=None)
        self._start_conversion(may_drop_shape=field in ("layout", "labels", "variable"))

    def _select_target(self, target: ImportTarget) -> None:
        if targets.get_network_shape(self.target, self.document):
            self.options = replace(self.options, fit=None)
        self.target = target
        is_default_selection = self.selected_indices == [*range(FALLBACK_PRESELECTED_COUNT)]
        if is_default_selection and targets.is_training_data(target, self.document):
            self.selected_indices = [*range(self._pattern_count)]
        self._start_conversion()

    def _start_conversion(self, may_drop_shape: bool = False) -> None:
        if self._task:
            self._task.cancel()
        self._task = self.session.start_job(
            self._convert_patterns(self.options, may_drop_shape), self._handle_conversion_result
        )
        if self._task.is_active:
            # Not in `done`: closing commits a partly edited field, which starts another task.
            self.destroyed.connect(self._task.cancel)
            self.status_label.setText("Reading…")

    def _convert_patterns(
        self, options: ImportOptions, may_drop_shape: bool
    ) -> Job[ImportedPatterns | InputError]:
        """Convert the source. On failure, retry without the shape if `may_drop_shape` is set."""
        try:
            return (
                yield from proposals.convert_for_target(
                    self.source, options, self.target, self.document
                )
            )
        except InputError as error:
            if not (may_drop_shape and options.shape):
                return error
        return (yield from self._convert_patterns(replace(options, shape=None), False))

    def _handle_conversion_result(self, result: ImportedPatterns | InputError) -> None:
        if isinstance(result, InputError):
            self.patterns, self._error_message = None, str(result)
        else:
            self.patterns, self.options, self._error_message = result, result.options, ""
            pattern_count = len(result.names)
            if pattern_count != self._pattern_count and (
                self._pattern_count or not self.selected_indices
            ):
                self.selected_indices = [
                    *range(
                        pattern_count
                        if pattern_count <= MAX_PRESELECTED_COUNT
                        or targets.is_training_data(self.target, self.document)
                        else FALLBACK_PRESELECTED_COUNT
                    )
                ]
            self._pattern_count = pattern_count
        self._sync_controls()

    # Selection

    def _set_pairing_option(self, changes: ParameterChanges, gesture: object) -> None:
        self.pairing = with_values(self.pairing, changes)
        self._sync_controls()

    def _handle_thumbnail_click(self, index: int, extend_selection: bool) -> None:
        if self.target in targets.STATE_TARGETS:
            self._set_selection([index])
        elif extend_selection:
            low, high = sorted((self._anchor_index, index))
            self._set_selection(sorted({*self.selected_indices, *range(low, high + 1)}))
        else:
            self._set_selection(sorted({*self.selected_indices} ^ {index}))
        self._anchor_index = index

    def _parse_selection(self, text: str) -> None:
        try:
            self._set_selection(parse_index_ranges(text, self._pattern_count))
        except InputError as error:
            self._show_error(str(error))

    def _set_selection(self, selected_indices: list[int]) -> None:
        self.selected_indices = selected_indices
        self._sync_controls()

    def _create_request(self) -> ImportRequest:
        if self.patterns is None or not self.selected_indices:
            raise InputError(self._error_message or "Click the patterns to take.")
        request = ImportRequest(
            self.patterns.select_patterns(self.selected_indices), self.target, self.pairing
        )
        request.check_size(self.document)
        return request

    # Display

    def _sync_controls(self) -> None:
        if self.target in targets.STATE_TARGETS:
            self.selected_indices = self.selected_indices[:1]
        self.target_choice.display_value(self.target)
        self.pairing_form.setVisible(self.target in targets.PAIR_TARGETS)
        self.pairing_form.display_values(self.pairing)
        self.pairing_form.controls["key_length"].setEnabled(self.pairing.method == "split")
        has_fixed_size = targets.get_network_shape(self.target, self.document) is not None
        self.controls.show_options(self.options, self.patterns, has_fixed_size)
        self.thumbnail_grid.show_patterns(self.patterns, self.selected_indices)
        self.selection_edit.display_value(format_index_ranges(self.selected_indices))
        ambiguity = (
            self.patterns.ambiguity.removeprefix(f"{self.source.name}: ") if self.patterns else ""
        )
        self.ambiguity_label.setText(ambiguity[:1].upper() + ambiguity[1:])
        self.callout.setVisible(bool(ambiguity))
        try:
            description = self._create_request().description
        except InputError as error:
            self._show_error(str(error))
        else:
            omitted_count = self._pattern_count - len(self.selected_indices)
            self.status_label.setText(
                f"{description}; {omitted_count:,} left out" if omitted_count else description
            )
            set_role(self.status_label, "")
            self.import_button.setEnabled(True)

    def _show_error(self, message: str) -> None:
        self.status_label.setText(message)
        set_role(self.status_label, "danger")
        self.import_button.setEnabled(False)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Return in a field only updates the preview, so that no unseen result is imported.
        is_enter_key = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter_key and isinstance(self.focusWidget(), CommitLineEdit):
            if self.import_button.isEnabled():
                self.import_button.setFocus()
        else:
            super().keyPressEvent(event)

    def _confirm_import(self) -> None:
        self.import_button.setFocus()  # Commits a field that is still being edited.
        if self._task:
            self._task.run_slice(float("inf"))
        if self.import_button.isEnabled():
            request = self._create_request()
            self.accept()
            self._on_accept(request)
