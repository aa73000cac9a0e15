"""The list of a model's named patterns, with its heading and options."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from core.document.document import Document, is_shallow_equal
from core.document.named_patterns import PatternCommand
from core.document.panels import PatternList
from core.parameters import list_parameter_paths, with_values
from gui.shell.view import View
from gui.views.inline_editor import InlineEditor
from gui.views.named_list_view import NamedListView, RowAppearance, RowHandlers
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_column_layout,
    create_row_layout,
)
from gui.widgets.forms import ParameterChanges, ParameterForm
from gui.widgets.theme import get_icon, get_theme


class PatternListWidget(QFrame):
    def __init__(self, view: View, spec: PatternList, buttons: Sequence[QPushButton]) -> None:
        super().__init__()
        self._view, self._session, self._spec = view, view.session, spec
        self._options = spec.options
        self._patterns = patterns = spec.get_patterns(view.session.document)
        self._active_index: int | None = None
        self._display_key: object = None
        apply_edit = view.session.apply_edit
        handlers = RowHandlers(
            self._get_row_appearance,
            lambda index: self._run_command(self._patterns.create_activation(index, self._options)),
            lambda index, name: apply_edit(self._patterns.create_rename_edit(index, name)),
            lambda index: apply_edit(self._patterns.create_remove_edit(index)),
            self._extend_menu,
        )
        self.list_view = NamedListView(
            view, patterns.title, patterns.tooltip, handlers, patterns.max_visible_rows
        )
        self._title_label = ElidedLabel("eyebrow")
        header = create_row_layout(self._title_label, *buttons, spacing=12)
        header.setStretch(0, 1)
        if patterns.add_tooltip:
            self.add_button = create_button(
                "+ Add", patterns.add_tooltip, self._add_pattern, "link"
            )
            header.addWidget(self.add_button)
        layout = create_column_layout(header, self.list_view, spacing=2)
        if spec.options is not None:
            paths = list_parameter_paths(spec.options)
            self._options_form = ParameterForm(spec.options, paths, self._set_option, spec.sliders)
            layout.addSpacing(4)
            layout.addWidget(self._options_form)
        self.setLayout(layout)

    def get_cache_key(self, document: Document) -> object:
        return self._spec.get_patterns(document).cache_key

    def display_document(self, document: Document) -> None:
        self._patterns = self._spec.get_patterns(document)
        display_key = (self._patterns.display_key, get_theme())
        if display_key[0] is not None and is_shallow_equal(display_key, self._display_key):
            return
        self._display_key = display_key
        self._active_index = self._patterns.find_active_index()
        self._title_label.setText(self._patterns.title.upper())
        self.list_view.setAccessibleName(self._patterns.title)
        self.list_view.display_names(self._patterns.names)

    def _get_row_appearance(self, index: int) -> RowAppearance:
        icon, pattern = self._patterns.get_icon(index), self._patterns.get_pattern(index)
        return RowAppearance(icon, pattern, index == self._active_index)

    def _run_command(self, command: PatternCommand) -> None:
        if command.starts_run:
            self._session.apply_and_run(command.edit)
        else:
            self._session.apply_edit(command.edit)

    def _add_pattern(self) -> None:
        def commit_name(name: str) -> None:
            self._session.apply_edit(self._patterns.create_add_edit(name))

        with self._session.report_input_errors():
            if prompt := self._patterns.get_name_prompt():
                position = self.mapTo(self._view, QPointF(self.add_button.geometry().center()))
                editor = InlineEditor(self._view, position, prompt, "", commit_name)
                editor.setPlaceholderText("Its name")
            else:
                commit_name("")

    def _extend_menu(self, index: int, menu: QMenu) -> None:
        menus = {"": menu}
        for item in self._patterns.list_menu_items(index):
            if item.submenu not in menus:
                menus[item.submenu] = menu.addMenu(item.submenu)
            action = menus[item.submenu].addAction(
                item.text, partial(self._run_command, item.command)
            )
            if item.icon:
                action.setIcon(get_icon(item.icon))

    def _set_option(self, changes: ParameterChanges, gesture: object) -> None:
        assert self._options is not None
        self._options = with_values(self._options, changes)
        self._options_form.display_values(self._options)
