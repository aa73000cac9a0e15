"""The settings panel, which is built from the rows that a model declares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLayout, QPushButton, QWidget

from core.document import panels
from core.document.document import Document
from core.document.edits import SetParameter
from core.document.panels import PanelRow, resolve_dynamic
from core.parameters import list_parameter_paths, resolve_parameter, with_values
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.document_form import apply_form_edit, create_document_form, open_edit_dialog
from gui.widgets.factories import (
    clear_layout,
    create_button,
    create_collapsible_section,
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
    create_scroll_area,
    escape_mnemonics,
)
from gui.widgets.forms import ParameterChanges, ParameterForm
lazy from gui.views.entry import EntryWidget
lazy from gui.views.pattern_list import PatternListWidget

SECTION_GAP = 6  # added above a heading, in pixels


class SettingsPanel(View):
    """Refreshes after each edit; during playback, only if a pattern list changes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pattern_lists: list[PatternListWidget] = []
        self._updaters: list[Callable[[Document], object]] = []
        self._entries: list[EntryWidget] = []
        self._editor = session.editor

    def set_rows(self, rows: Iterable[PanelRow | QWidget | QLayout]) -> None:
        """Build the content, once. A subclass may put its own widgets among the declared rows."""
        content = self.create_column(rows)
        content.insertSpacing(0, 4)
        content.addStretch(1)
        self.setLayout(create_column_layout(create_scroll_area(content)))

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        list_keys = (widget.get_cache_key(self.session.document) for widget in self.pattern_lists)
        return self.session.editor, self.session.editor.revision, *list_keys

    @override
    def refresh_content(self) -> None:
        if self._editor is not self.session.editor:
            self._editor = self.session.editor
            for form in self.findChildren(ParameterForm):
                form.discard_input()
            for entry in self._entries:
                entry.discard_input()
        for update_row in self._updaters:
            update_row(self.session.document)

    def create_column(self, rows: Iterable[PanelRow | QWidget | QLayout]) -> QBoxLayout:
        items: list[QWidget | QLayout | int] = []
        for row in rows:
            if items and isinstance(row, panels.Heading | panels.PatternList | panels.Folded):
                items.append(SECTION_GAP)
            items.append(row if isinstance(row, QWidget | QLayout) else self._create_row(row))
        return create_column_layout(*items)

    def _create_row(self, row: PanelRow) -> QWidget | QLayout:
        match row:
            case panels.Heading(text, buttons):
                label = create_label(role="eyebrow")
                self._bind(text, lambda value: label.setText(value.upper()))
                self._bind(text, lambda value: label.setHidden(not value))
                return create_row_layout(label, None, *map(self._create_button, buttons))
            case panels.Text():
                return self._create_text(row)
            case panels.Button():
                return self._create_button(row)
            case panels.Entry():
                self._entries.append(EntryWidget(self.session, row))
                self._bind(row.is_visible, self._entries[-1].setVisible)
                return self._entries[-1]
            case panels.Fields():
                return self._create_fields(row)
            case panels.DerivedFields():
                return self._create_derived_fields(row)
            case panels.ChoiceButtons(path, tooltips):
                return self._create_choice_buttons(path, tooltips)
            case panels.PatternList():
                widget = PatternListWidget(self, row, [*map(self._create_button, row.buttons)])
                self.pattern_lists.append(widget)
                self._updaters.append(widget.display_document)
                return widget
            case panels.Folded(title, rows):
                return self.create_folded_section(title, rows)[0]

    def create_folded_section(
        self, title: str, rows: Iterable[PanelRow]
    ) -> tuple[QWidget, Callable[[], None]]:
        """Return the section, and a function that expands it. Collapsed rows are not updated."""
        outer_updaters, self._updaters = self._updaters, []
        content = create_frame(self.create_column(rows))
        updaters, self._updaters = self._updaters, outer_updaters

        def update_rows(document: Document) -> None:
            for update_row in () if content.isHidden() else updaters:
                update_row(document)

        def expand_section() -> None:
            if content.isHidden():
                header.click()

        section = create_collapsible_section(title, content)
        header = section.findChildren(QPushButton)[0]
        header.clicked.connect(lambda: update_rows(self.session.document))
        self._updaters.append(update_rows)
        return section, expand_section

    def _create_choice_buttons(self, path: str, tooltips: Mapping[str, str]) -> QLayout:
        grid, choices = QGridLayout(), RuleButtons(self.session, path, tooltips)
        grid.setSpacing(6)
        for index, button in enumerate(choices.values()):
            grid.addWidget(button, *divmod(index, 2))
        self._updaters.append(lambda _: choices.sync_checked_state())
        return grid

    def _bind[T](self, value: panels.Dynamic[T], display_value: Callable[[T], object]) -> None:
        self._updaters.append(lambda document: display_value(resolve_dynamic(value, document)))

    def _create_text(self, row: panels.Text) -> QWidget:
        is_equation = row.style == "equation"
        label = create_label(role="heading" if is_equation else row.style, wrap=True)
        self._bind(row.text, label.setText)
        self._bind(row.text, lambda text: label.setVisible(bool(text)))
        if not is_equation:
            return label
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return create_frame(create_column_layout(label, margin=10), "well")

    def _create_button(self, row: panels.Button) -> QPushButton:
        def handle_click() -> None:
            if isinstance(row.edit, str):
                self.context.action_manager.trigger_action(row.edit)
            elif row.dialog_verb:
                title = button.accessibleName().removesuffix("…")
                open_edit_dialog(self, self.session, title, row.edit, row.dialog_verb)
            else:
                self.session.apply_edit(row.edit)

        def display_text(text: str) -> None:
            button.setText(escape_mnemonics(text))
            button.setAccessibleName(text)

        button = create_button("", row.tooltip, handle_click, "link" if row.is_link else "")
        self._bind(row.text, display_text)
        self._bind(row.is_visible, button.setVisible)
        self._bind(row.is_enabled, button.setEnabled)
        return button

    def _create_fields(self, row: panels.Fields) -> QWidget:
        frame = create_frame(layout := create_column_layout())
        form: ParameterForm | None = None

        def display_fields(document: Document) -> None:
            nonlocal form
            paths: Sequence[str] = resolve_dynamic(row.paths, document)
            if form is None or list(form.controls) != list(paths):
                clear_layout(layout)
                layout.addWidget(form := create_document_form(self.session, paths, row.sliders))
                frame.setVisible(bool(paths))
                self._restore_tab_order()
            form.display_values(document)

        self._updaters.append(display_fields)
        return frame

    def _restore_tab_order(self) -> None:
        """Qt appends a new widget to the window's focus chain, wherever it is in the layout."""
        # A combo box's popup is a child too, but a separate window.
        widgets = [child for child in self.findChildren(QWidget) if self.isAncestorOf(child)]
        controls = [widget for widget in widgets if widget.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for previous, control in pairwise(controls):
            self.setTabOrder(previous, control)

    def _create_derived_fields(self, row: panels.DerivedFields) -> ParameterForm:
        def apply_changes(changes: ParameterChanges, gesture: object) -> None:
            values = with_values(row.get_values(self.session.document), changes)
            apply_form_edit(self.session, form, row.create_edit(values), changes, gesture)
            form.display_values(row.get_values(self.session.document))  # in case it was rejected

        initial_values = row.get_values(self.session.document)
        form = ParameterForm(initial_values, list_parameter_paths(initial_values), apply_changes)
        self._bind(row.get_values, form.display_values)
        return form


def create_settings_panel(rows: Sequence[PanelRow], session: Session) -> SettingsPanel:
    panel = SettingsPanel(session)
    panel.set_rows(rows)
    return panel


class RuleButtons(dict[str, QPushButton]):
    """One checkable button per choice in `tooltips`, of the parameter at `path`."""

    def __init__(self, session: Session, path: str, tooltips: Mapping[str, str], role: str = ""):
        self._session, self._path = session, path
        titles = resolve_parameter(session.document, path)[0].choices
        for rule, tooltip in tooltips.items():
            self[rule] = create_button(
                titles[rule], tooltip, partial(self._select_rule, rule), role
            )
            self[rule].setCheckable(True)

    def sync_checked_state(self) -> None:
        current_rule = resolve_parameter(self._session.document, self._path)[1]
        for rule, button in self.items():
            button.setChecked(rule == current_rule)

    def _select_rule(self, rule: str) -> None:
        self._session.apply_edit(SetParameter(self._path, rule))
        # Clicking the current rule makes no edit, but Qt unchecks its button.
        self.sync_checked_state()
