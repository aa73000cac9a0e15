"""Creates QActions, menus and buttons from the action specs, and synchronises their state."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from core.document.document import Document
from gui.shell.context import NewEntry, WindowContext
from gui.shell.registry import ActionSpec
from gui.widgets.factories import (
    commit_pending_input,
    create_button,
    escape_mnemonics,
    format_tooltip,
)

MENU_NAMES = (
    "File",
    "Edit",
    "Neuron",
    "Network",
    "Memories",
    "Run",
    "View",
    "Lessons",
    "Experiments",
    "Help",
)
# macOS moves these to the application menu, or lends them to its own dialogs. Qt recognises them
# only by their text, so they must be called exactly Copy, Paste and Select all.
_STANDARD_ACTION_IDS = ("about", "quit", "copy-figure", "paste", "select-all")


def _add_mnemonic(name: str) -> str:
    """Return the menu `name` with & before its mnemonic letter, which must be unique."""
    return {"Network": "Ne&twork", "Experiments": "E&xperiments"}.get(name, f"&{name}")


def parse_shortcuts(spec: ActionSpec) -> list[QKeySequence]:
    return [QKeySequence(key.replace("Comma", ",")) for key in spec.shortcuts.split(", ") if key]


def format_shortcuts(spec: ActionSpec) -> str:
    native_format = QKeySequence.SequenceFormat.NativeText
    return " or ".join(sequence.toString(native_format) for sequence in parse_shortcuts(spec))


class ActionManager:
    def __init__(self, window: WindowContext, specs: Sequence[ActionSpec]) -> None:
        self.window = window
        self.specs = {spec.id: spec for spec in specs}
        self._predicates = {spec.is_applicable for spec in self.specs.values()}  # deduplicated
        self._network_action_ids = {spec.id for spec in specs if spec.needs_network}
        self._dynamic_specs = {spec.id: spec for spec in specs if spec.has_dynamic_state}
        self._applicability: object = None  # while unchanged, only the dynamic specs are evaluated
        self.actions: dict[str, QAction] = {}
        self.menus = {
            name: self._configure_menu(window.menuBar().addMenu(_add_mnemonic(name)))
            for name in MENU_NAMES
        }
        self._buttons: dict[str, list[QPushButton]] = defaultdict(list)
        self._states: dict[str, tuple[bool, bool, bool, str]] = {}
        self._sections: dict[QMenu, int] = {}
        for spec in self.specs.values():
            self._add_action(spec)

    def trigger_action(self, action_id: str) -> None:
        spec, session = self.specs[action_id], self.window.session
        if action_id != "escape":
            commit_pending_input()
        editor = session.editor
        # The session may have changed since the last frame enabled the action.
        is_hidden = session.slide and action_id in self._network_action_ids
        if not is_hidden and spec.is_applicable(session) and spec.is_enabled(session):
            with session.report_input_errors():
                spec.handler(self.window)
        self._states.pop(action_id, None)  # Qt has already toggled a checkable action.
        if session.editor is not editor:
            self.window.panel_area.sync_with_session()  # Disables the previous document's views.
        session.request_frame()

    def create_popup_menu(self, action_ids: Sequence[str]) -> QMenu:
        """Create a menu that is deleted when it closes."""
        self.sync_with_session()
        menu = QMenu(self.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.actions[action_id] for action_id in action_ids])
        return menu

    def list_new_entries(self) -> dict[type[Document], list[NewEntry]]:
        """Return the actions that create each type of document, in the order of `section`."""
        entries: dict[type[Document], list[NewEntry]] = defaultdict(list)
        for spec in self.specs.values():
            if spec.creates:
                entry = NewEntry(spec.id, spec.text, spec.tooltip, parse_shortcuts(spec))
                entries[spec.creates].append(entry)
        return entries

    def list_shortcuts(self) -> dict[str, list[tuple[str, str]]]:
        """Return the (keys, tooltip) pairs of each top-level menu."""
        return {
            name: [
                (format_shortcuts(spec), spec.tooltip)
                for spec in self.specs.values()
                if spec.shortcuts and spec.menu.partition("/")[0] == name
            ]
            for name in MENU_NAMES
        }

    def create_button(self, action_id: str, role: str = "", text: str | None = None) -> QPushButton:
        """Create a button for `action_id`. If `text` is given, it replaces the dynamic text."""
        spec = self.specs[action_id]
        tooltip_text = (
            f"{spec.tooltip} ({format_shortcuts(spec)})" if spec.shortcuts else spec.tooltip
        )
        action_button = create_button(
            spec.text if text is None else text,
            tooltip_text,
            partial(self.trigger_action, action_id),
            role,
        )
        action_button.setObjectName(f"{action_id}-button")
        action_button.setAccessibleName(spec.text)
        action_button.setCheckable(spec.is_checked is not None)
        action_button.setProperty("has_dynamic_text", text is None)
        self._buttons[action_id].append(action_button)
        self._states.pop(action_id, None)
        self._applicability = None
        return action_button

    def release_buttons(self, parent: QWidget) -> None:
        """Stop updating the buttons inside `parent`, before it is deleted."""
        for buttons in self._buttons.values():
            buttons[:] = [button for button in buttons if not parent.isAncestorOf(button)]

    def sync_with_session(self) -> None:
        session, has_changed = self.window.session, False
        predicate_results = {predicate: predicate(session) for predicate in self._predicates}
        hidden_ids = self._network_action_ids if session.slide else ()
        applicability = predicate_results, hidden_ids
        specs = self._dynamic_specs if applicability == self._applicability else self.specs
        self._applicability = applicability
        for action_id, spec in specs.items():
            is_applicable = predicate_results[spec.is_applicable] and action_id not in hidden_ids
            is_enabled = is_applicable and spec.is_enabled(session)
            is_checked = bool(is_applicable and spec.is_checked and spec.is_checked(self.window))
            text = spec.get_text(session) if is_applicable and spec.get_text else spec.text
            if self._states.get(action_id) != (is_applicable, is_enabled, is_checked, text):
                self._states[action_id], has_changed = (
                    (is_applicable, is_enabled, is_checked, text),
                    True,
                )
                self._update_controls(
                    action_id, is_applicable, is_enabled, is_checked, escape_mnemonics(text)
                )
        if has_changed:
            self._hide_empty_menus()

    def _update_controls(
        self, action_id: str, is_applicable: bool, is_enabled: bool, is_checked: bool, text: str
    ) -> None:
        self.actions[action_id].setText(text)
        controls: list[QAction | QPushButton] = [self.actions[action_id], *self._buttons[action_id]]
        for control in controls:
            control.setVisible(is_applicable)
            control.setEnabled(is_enabled)
            control.setChecked(is_checked)
            if control.property("has_dynamic_text"):
                control.setText(text)

    def _hide_empty_menus(self) -> None:
        for menu in reversed(self.menus.values()):
            menu_actions = [
                menu_action for menu_action in menu.actions() if not menu_action.isSeparator()
            ]
            menu.menuAction().setVisible(
                not menu_actions or any(e.isVisible() for e in menu_actions)
            )

    def _add_action(self, spec: ActionSpec) -> None:
        menu_action = self.actions[spec.id] = QAction(escape_mnemonics(spec.text), self.window)
        menu_action.setObjectName(spec.id)
        if spec.id not in _STANDARD_ACTION_IDS:
            menu_action.setMenuRole(QAction.MenuRole.NoRole)
        menu_action.setToolTip(format_tooltip(spec.tooltip))
        menu_action.setCheckable(spec.is_checked is not None)
        menu_action.triggered.connect(lambda: self.trigger_action(spec.id))
        if spec.shortcuts:
            menu_action.setShortcuts(parse_shortcuts(spec))
            self.window.addAction(menu_action)  # The shortcut works while the menu bar is hidden.
        if spec.menu and not spec.creates:
            self._prepare_menu_section(spec.menu, spec.section).addAction(menu_action)

    def _prepare_menu_section(self, path: str, section: int) -> QMenu:
        """Return the menu at `path`, adding it or a separator as needed to append to `section`."""
        if path not in self.menus:
            parent, _, title = path.rpartition("/")
            self.menus[path] = self._configure_menu(
                self._prepare_menu_section(parent, section).addMenu(escape_mnemonics(title))
            )
        menu = self.menus[path]
        if self._sections.get(menu, section) // 10 != section // 10:
            menu.addSeparator()
        self._sections[menu] = section
        return menu

    def _configure_menu(self, menu: QMenu) -> QMenu:
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self.sync_with_session)
        return menu
