"""Registration of the Present and Scratch network actions."""

from gui.shell.registry import ActionSpec, Feature
lazy from gui.teaching.presenting.presenter import toggle_presentation

_TOOLTIP = "Full screen and large type, driven by the arrow and page keys of a clicker"

# Clickers have a button that sends one of these two keys.
FEATURE = Feature(
    actions=(
        ActionSpec(
            "present",
            "Present",
            lambda window: toggle_presentation(window),
            "View",
            _TOOLTIP,
            shortcuts="F5, Shift+F5",
            section=80,
            toolbar="right",
            needs_network=False,
        ),
        ActionSpec(
            "scratch",
            "Scratch network",
            lambda window: window.session.toggle_scratch(),
            "View",
            "Go to a scratch network and back; both are kept",
            shortcuts="Ctrl+K",
            section=80,
            is_checked=lambda window: window.session.workspace.is_scratch_open,
            needs_network=False,
        ),
    )
)
