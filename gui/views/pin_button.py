"""The "Pin this run" link in the corner of a plot."""

from PySide6.QtWidgets import QPushButton, QWidget

from gui.shell.view import View
from gui.widgets.factories import create_button
from gui.widgets.theme import measure_text, scale_length

PIN_TOOLTIP = "Keep this run on the plots, to compare it with the next"
_Y_AXIS_WIDTH = 50


class PinButton:
    """Shown beside the x label of `plot`, in `view`, while a paused run can be pinned."""

    def __init__(self, view: View, plot: QWidget) -> None:
        self._view = view
        self._plot = plot
        self._buttons: list[QPushButton] = []
        self.add_link("Pin this run", PIN_TOOLTIP, "pin-run")

    def add_link(self, text: str, tooltip: str, action_id: str) -> None:
        """Add a link that triggers `action_id`. The second link goes in the right corner."""
        button = create_button(
            text,
            tooltip,
            lambda: self._view.context.action_manager.trigger_action(action_id),
            "link",
        )
        button.setObjectName(f"{action_id}-button")
        button.setParent(self._plot)
        button.hide()
        self._buttons.append(button)

    @property
    def _is_available(self) -> bool:
        session = self._view.session
        return (
            session.is_realtime
            and not session.playback.is_running
            and (session.player is None or session.player.is_user_controlled)
            and session.editor.pinned_runs.can_add(session.timeline)
        )

    def get_dependencies(self) -> tuple[object, ...]:
        """Return what the view must add to its own dependencies."""
        return self._is_available, *(run.end for run in self._view.session.editor.pinned_runs.runs)

    def apply_style(self) -> None:
        for button in self._buttons:
            button.setStyleSheet(f"font-size: {scale_length(11)}px; padding: 0")

    def sync_with_session(self, has_space: bool = True, x_label: str = "") -> None:
        """Show the links that are available and that leave `x_label` uncovered."""
        is_available = self._is_available and has_space
        # The label is centred on the data area, which starts after the y axis.
        label_center = (self._plot.width() + scale_length(_Y_AXIS_WIDTH)) / 2
        half_width = measure_text(x_label, 11)[0] / 2
        for index, button in enumerate(self._buttons):
            is_visible = is_available
            if is_available:
                button.adjustSize()
                left = self._plot.width() - button.width() if index else 0
                button.move(left, self._view.height() - button.height())
                distance = abs(left + button.width() / 2 - label_center)
                is_visible = distance >= half_width + button.width() / 2
            button.setVisible(is_visible)
