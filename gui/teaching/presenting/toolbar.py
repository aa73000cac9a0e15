"""The bar at the bottom of a presentation: the next click, the model's tools and the aids."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from core.lessons.player import LessonPlayer
from gui.shell.window.menus import ActionManager
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_frame,
    create_menu_button,
    create_row_layout,
    set_role,
)

# Also in the More menu. If the bar is too narrow, they are hidden from the last to the first.
OPTIONAL_AID_IDS = ("pen", "spotlight", "scratch", "blank", "notes")


def create_action_button(action: QAction, role: str = "aid") -> QPushButton:
    """Create a button that triggers `action`, and follows its text and state."""
    key = action.shortcut().toString()
    tooltip = f"{action.toolTip()} ({key})" if key else action.toolTip()
    button = create_button(action.text(), tooltip, action.trigger, role)
    button.setObjectName(f"{action.objectName()}-button")
    button.setCheckable(action.isCheckable())
    action.toggled.connect(button.setChecked)
    return button


class PresenterToolbar(QFrame):
    def __init__(
        self, actions: Mapping[str, QAction], menus: Mapping[str, QMenu], manager: ActionManager
    ) -> None:
        """`actions` and `menus` are the presenter's, and `manager` has the window's tools."""
        super().__init__()
        self.setObjectName("playbackBar")  # Reuses the playback bar's style sheet rules.
        self.forward_button = create_action_button(actions["forward"], "link")
        self.status_label = ElidedLabel("muted")
        tool_ids = [spec.id for spec in manager.specs.values() if spec.toolbar == "tools"]
        self.tools = create_frame(
            create_row_layout(
                *(manager.create_button(tool_id, "tool") for tool_id in tool_ids),
                manager.create_button("undo", "tool", "Undo"),
                spacing=4,
            )
        )
        self.steps_button = create_menu_button("Steps", "Go to a step (Ctrl+G)", menus["steps"])
        menu_buttons = (
            self.steps_button,
            create_menu_button("Views", "Choose what is on screen", menus["views"]),
        )
        more_button = create_menu_button("More", "Every other command", menus["more"])
        for button in (*menu_buttons, more_button):
            set_role(button, "aid")
        self.aid_buttons = {
            action_id: create_action_button(actions[action_id])
            for action_id in ("erase", *OPTIONAL_AID_IDS)
        }
        layout = create_row_layout(
            create_action_button(actions["backward"], "link"),
            18,
            self.forward_button,
            14,
            self.status_label,
            self.tools,
            8,
            *menu_buttons,
            *self.aid_buttons.values(),
            more_button,
            create_action_button(actions["stop"]),
            spacing=0,
        )
        layout.setStretchFactor(self.status_label, 1)
        layout.setContentsMargins(22, 3, 12, 3)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row_layout, self._layout_key = layout, object()

    def update_buttons(self, player: LessonPlayer | None, has_tools: bool, has_ink: bool) -> None:
        """Show the buttons that apply, and as many optional ones as fit."""
        position = player.position_text if player else ""
        widths = (self.width(), self.tools.sizeHint(), self.forward_button.sizeHint())
        if (layout_key := (position, has_tools, has_ink, widths)) == self._layout_key:
            return
        self._layout_key = layout_key
        self.steps_button.setText(f"Step {position} ▾")
        self.steps_button.setVisible(player is not None)
        self.tools.setVisible(has_tools)
        self.aid_buttons["erase"].setVisible(has_ink)
        for action_id in OPTIONAL_AID_IDS:
            self.aid_buttons[action_id].show()
        for action_id in reversed(OPTIONAL_AID_IDS):
            if self._row_layout.sizeHint().width() > self.width():
                self.aid_buttons[action_id].hide()
