"""The submenus of Edit and File that list the tables of the current document."""

from functools import partial

from PySide6.QtWidgets import QMenu

from gui.shell.context import WindowContext
from gui.shell.registry import ViewSpec
lazy from gui.shell.tables import add_copy_actions, export_table


def add_table_menus(window: WindowContext, specs: list[ViewSpec]) -> None:
    """`specs` are the views that have a table. The entries are created when a menu opens."""

    def list_specs() -> list[ViewSpec]:
        return [
            spec
            for spec in specs
            if spec.is_applicable(window.session) and not window.session.slide
        ]

    def fill_copy_menu() -> None:
        for submenu in copy_menu.findChildren(QMenu):
            submenu.deleteLater()
        copy_menu.clear()
        for spec in list_specs():
            add_copy_actions(copy_menu.addMenu(spec.title), window, spec, "As")

    def fill_export_menu() -> None:
        export_menu.clear()
        for spec in list_specs():
            export_menu.addAction(f"{spec.title}…", partial(export_table, window, spec))

    menus = window.action_manager.menus
    copy_menu = menus["Edit"].addMenu("Copy table")
    export_menu = QMenu("Table as CSV", menus["File/Export"])
    menus["File/Export"].insertMenu(window.action_manager.actions["export-trace"], export_menu)
    copy_menu.aboutToShow.connect(fill_copy_menu)
    export_menu.aboutToShow.connect(fill_export_menu)
