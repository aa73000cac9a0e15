"""Fills the presentation's menus, each time that one opens."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from core.lessons.player import LessonPlayer
from gui.shell.window.panel_area import PanelArea
from gui.teaching.lessons.outline import list_step_titles
from gui.teaching.presenting.layout import PresentationLayout
from gui.teaching.presenting.reveal import LineRevealer
from gui.widgets.factories import escape_mnemonics


def fill_steps_menu(
    menu: QMenu, player: LessonPlayer | None, go_to_step: Callable[[int], object]
) -> None:
    menu.clear()
    if player:
        for index, title in enumerate(list_step_titles(player)):
            _add_checkable_item(menu, title, index == player.step_index, partial(go_to_step, index))
        menu.setActiveAction(menu.actions()[player.step_index])


def fill_views_menu(
    menu: QMenu, area: PanelArea, layout: PresentationLayout, revealer: LineRevealer
) -> None:
    """List every applicable view, grouped by panel."""
    menu.clear()
    visible_specs = area.list_visible_specs()
    for panel in area.panels.values():
        for spec in panel.applicable_specs:
            toggle_view = partial(layout.toggle_view, spec)
            _add_checkable_item(menu, spec.title, spec in visible_specs, toggle_view)
        menu.addSeparator()
    _add_checkable_item(menu, "Reveal line by line", revealer.is_enabled, revealer.toggle_enabled)
    menu.addAction("Reset the layout", layout.reset_choices)


def _add_checkable_item(
    menu: QMenu, text: str, is_checked: bool, handler: Callable[[], object]
) -> None:
    action = menu.addAction(escape_mnemonics(text), lambda: handler())
    action.setCheckable(True)
    action.setChecked(is_checked)
