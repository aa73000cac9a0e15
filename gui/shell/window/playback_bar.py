"""The bar below the panels: step and run, the timeline, the speed and the update order."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from core.document.document import Document
from core.document.edits import SetParameter
from core.document.playback import UNLIMITED_SPEED
from core.lessons.schema import MAX_SPEED
from core.models.catalog import get_model
from core.numbers import format_number
from core.parameters import Parameter, resolve_parameter
from gui.shell.session import Session
from gui.shell.window.menus import ActionManager
from gui.widgets.factories import (
    MAX_WIDGET_SIZE,
    ElidedLabel,
    create_label,
    create_row_layout,
    set_accessible_text,
    set_icon,
)
from gui.widgets.forms import ChoiceBox, Slider
from gui.widgets.theme import scale_length

SPEEDS = (*(base * 10**power for power in range(7) for base in (1, 2, 5)), UNLIMITED_SPEED)
MIN_FULL_WIDTH = 1060  # unscaled pixels; a narrower bar shrinks its speed controls
MAX_TIMELINE_POSITION = 1_000_000  # A slider's value is 32-bit; a run's clock may exceed that.


def list_speeds(session: Session) -> list[float]:
    """The selectable speeds: up to 100 sweeps or 1,000 updates a second, then unlimited."""
    max_speed = max(1000, 100 * session.document.ticks_per_sweep)
    return [speed for speed in SPEEDS if speed <= max_speed or speed == UNLIMITED_SPEED]


def get_speed_index(session: Session) -> int:
    speeds, current_speed = list_speeds(session), min(session.playback.speed, 1e12)
    return min(
        range(len(speeds)), key=lambda k: abs(math.log(min(speeds[k], 1e12) / current_speed))
    )


def set_speed_index(session: Session, index: int) -> None:
    speeds = list_speeds(session)
    session.playback.speed_override = speeds[min(max(index, 0), len(speeds) - 1)]
    session.request_frame()


class PlaybackBar(QFrame):
    def __init__(self, session: Session, menus: ActionManager) -> None:
        super().__init__()
        self.setObjectName("playbackBar")
        self._session = session
        self._run_button = menus.create_button("run", "primary")
        self._is_running: bool | None = None
        self._is_narrow = False
        self.timeline_slider = Slider(
            "Timeline", "Drag to any moment of the run since the last edit"
        )
        self.timeline_slider.valueChanged.connect(self._seek_position)
        self.speed_slider = Slider("Speed", "From one update a second to flat out")
        self.speed_slider.valueChanged.connect(lambda index: set_speed_index(session, index))
        self.clock_label, self._speed_label = create_label(role="muted"), create_label(role="muted")
        self.sweep_hint = ElidedLabel("muted")  # replaces the empty timeline until the first step
        self.sweep_hint.setText("A sweep is one update per neuron")
        self._has_stepped = False
        self.choice_box = ChoiceBox("", "", {}, self._set_choice)
        self._parameter: Parameter | None = None  # that `choice_box` shows
        speed_caption = self._speed_caption = create_label("Speed", "muted")
        speed_caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        backward_buttons = [menus.create_button(name) for name in ("reset", "back")]
        forward_buttons = [menus.create_button(name) for name in ("step", "sweep")]
        time_controls = (
            10,
            self.sweep_hint,
            self.timeline_slider,
            self.clock_label,
            speed_caption,
            self.speed_slider,
            self._speed_label,
        )
        layout = create_row_layout(
            *backward_buttons, self._run_button, *forward_buttons, *time_controls, self.choice_box
        )
        layout.setStretchFactor(self.timeline_slider, 1)
        layout.setStretchFactor(self.sweep_hint, 1)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def apply_style(self) -> None:
        self._is_running = None
        is_narrow = self._is_narrow = self.width() < scale_length(MIN_FULL_WIDTH)
        self._speed_caption.setVisible(not is_narrow)
        widths = {
            self._run_button: 96,
            self.clock_label: 118,
            self.speed_slider: 64 if is_narrow else 96,
            self._speed_label: 66 if is_narrow else 84,
            self.choice_box: 180,
        }
        for widget, width in widths.items():
            widget.setFixedWidth(scale_length(width))
        for label in (self.clock_label, self._speed_label):
            label.setFixedHeight(scale_length(20))  # avoids a relayout per text change

    def sync_with_session(self) -> None:
        session, document = self._session, self._session.document
        if self._is_narrow != (self.width() < scale_length(MIN_FULL_WIDTH)):
            self.apply_style()
        if self.isEnabled() != (has_network := session.slide is None):
            self.setEnabled(has_network)
            self.setMaximumHeight(MAX_WIDGET_SIZE if has_network else 0)
        if self._is_running != session.playback.is_running:
            self._is_running = session.playback.is_running
            set_icon(self._run_button, "pause" if self._is_running else "play", "#ffffff")
        self._update_timeline_slider()
        self._update_sweep_hint(document)
        self.clock_label.setText(f"{document.tick_name} {document.clock:,}")
        self.speed_slider.blockSignals(True)
        self.speed_slider.setMaximum(len(list_speeds(session)) - 1)
        self.speed_slider.blockSignals(False)
        self.speed_slider.display_value(get_speed_index(session))
        speed = session.playback.speed
        self._speed_label.setText(
            "flat out" if speed >= MAX_SPEED else f"{format_number(speed, 2)} / s"
        )
        self._update_choice_box(document)

    def _update_sweep_hint(self, document: Document) -> None:
        self._has_stepped |= self._session.timeline.head.clock > 0
        is_visible = (
            not self._has_stepped
            and document.sweep_name == "sweep"
            and document.ticks_per_sweep == document.size > 1
        )
        self.sweep_hint.setVisible(is_visible)
        self.timeline_slider.setVisible(not is_visible)
        self.clock_label.setVisible(not is_visible)

    def _update_choice_box(self, document: Document) -> None:
        path = get_model(document).playback_parameter
        self.choice_box.setVisible(path is not None)
        if path is None:
            return
        parameter, value = resolve_parameter(document, path)
        if parameter is not self._parameter:
            self._parameter = parameter
            set_accessible_text(self.choice_box, parameter.label, parameter.help)
            self.choice_box.set_labels(
                {key: f"{parameter.label}: {text}" for key, text in parameter.choices.items()}
            )
        self.choice_box.display_value(value)

    def _get_timeline_range(self) -> tuple[int, int, int]:
        """The timeline's start clock, its length in ticks, and the slider's maximum."""
        timeline = self._session.timeline
        tick_count = timeline.head.clock - timeline.start.clock
        return timeline.start.clock, tick_count, min(tick_count, MAX_TIMELINE_POSITION)

    def _update_timeline_slider(self) -> None:
        start_clock, tick_count, max_position = self._get_timeline_range()
        self.timeline_slider.setEnabled(tick_count > 0)
        self.timeline_slider.blockSignals(True)
        self.timeline_slider.setMaximum(max_position)
        self.timeline_slider.setSingleStep(max(1, max_position // 200))
        self.timeline_slider.blockSignals(False)
        self.timeline_slider.display_value(
            (self._session.document.clock - start_clock) * max_position // max(tick_count, 1)
        )

    def _seek_position(self, position: int) -> None:
        start_clock, tick_count, max_position = self._get_timeline_range()
        self._session.refresh_pacer.record_change(self.timeline_slider.gesture)
        self._session.acquire_playback().seek_clock(
            start_clock + min(position, max_position) * tick_count // max(max_position, 1)
        )

    def _set_choice(self, choice: str) -> None:
        if path := get_model(self._session.document).playback_parameter:
            self._session.apply_edit(SetParameter(path, choice))
