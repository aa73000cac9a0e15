"""The Help menu's actions for the menu entry."""

from gui.shell.registry import ActionSpec, Feature
lazy from gui.app.desktop.commands import set_menu_entry

_MENU = "Help/Applications menu"
FEATURE = Feature(
    actions=(
        ActionSpec(
            "install-menu-entry",
            "Add Hebbscope",
            lambda window: window.session.post_notification(set_menu_entry(is_installed=True)),
            _MENU,
            "Add a menu entry with an icon, and open .hebb files by double-click",
            section=15,
            needs_network=False,
        ),
        ActionSpec(
            "remove-menu-entry",
            "Remove Hebbscope",
            lambda window: window.session.post_notification(set_menu_entry(is_installed=False)),
            _MENU,
            "Remove the menu entry and the association; the program and your files stay",
            section=15,
            needs_network=False,
        ),
    )
)
