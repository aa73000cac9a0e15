"""The run's updates as a table or, for a picture network, as a strip of its states."""

import math
from functools import partial
from typing import override

from PySide6.QtCore import QSize

from core.jobs import Job
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.update_log import UpdateLog
from core.numbers import format_count
from core.tables import Row, Table
from gui.models.hopfield.state_strip import StateStrip, load_frames
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.paged_widget import PageSource
from gui.views.table_grid import TableGrid
from gui.widgets.factories import (
    ElidedLabel,
    create_column_layout,
    create_row_layout,
    create_toggle_button,
    format_tooltip,
    set_accessible_text,
)
from gui.widgets.theme import get_theme, scale_length

_JUMP_SECONDS = 0.125
_MAX_ANIMATED_STEPS = 8  # a larger move of the clock within one frame is a jump


class UpdatesView(View):
    """A lesson selects the options with "updates:flips" and "updates:table"."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.log = UpdateLog(session.timeline)
        self._last_refresh = self.log, 0, -math.inf  # with its clock and, after a jump, its time
        self.grid, self.strip = TableGrid(session), StateStrip(session)
        self.grid.dims_later_rows, self.grid.is_row_emphasized = True, self._is_flip
        self.grid.item_activated.connect(lambda index: self._seek_clock(self.log.clocks[index]))
        self.strip.item_activated.connect(
            lambda index: self._seek_clock(self.log.get_frame_clock(index))
        )
        set_accessible_text(self.grid, "Updates", "Click a row to go to that step. Flips are bold")
        set_accessible_text(self.strip, "Successive states", "Click a state to go to that step")
        self.flips_button = create_toggle_button(
            "Flips only",
            "Show each update that changed a neuron, and no other",
            session.request_frame,
            "flips-only",
        )
        self.table_button = create_toggle_button(
            "Table", "Show numbers instead of pictures", session.request_frame, "updates-table"
        )
        self.note_label = ElidedLabel("muted")
        footer = create_row_layout(self.note_label, self.flips_button, self.table_button, spacing=2)
        footer.setStretch(0, 1)
        layout = create_column_layout(self.grid, self.strip, footer, spacing=0)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @override
    def apply_style(self) -> None:
        for button in (self.flips_button, self.table_button):
            button.setStyleSheet(f"font-size: {scale_length(12)}px; padding: 1px 6px")

    @override
    def apply_display_option(self, option: str) -> None:
        self.flips_button.setChecked(option == "flips")
        self.table_button.setChecked(option == "table")

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        options = self.flips_button.isChecked(), self.table_button.isChecked()
        progress = session.timeline.head, len(self.log.clocks), self.log.is_indexed
        return session.document, session.timeline, *progress, *options, session.is_realtime

    @override
    def refresh_content(self) -> None:
        session, document = self.session, self.session.get_document(HopfieldDocument)
        log = UpdateLog(session.timeline, self.flips_button.isChecked())
        if (log.timeline, log.is_flips_only) != (self.log.timeline, self.log.is_flips_only):
            self.log = log
            if self.task:
                self.task.cancel()
        log = self.log
        if not (log.is_indexed or (self.task and self.task.is_active)):
            self.start_job(log.index_flips(), lambda _: None)
        if self._should_defer_refresh():
            return
        is_picture = session.circuit.picture_shape is not None
        is_strip = is_picture and not self.table_button.isChecked()
        self.table_button.setVisible(is_picture and session.is_realtime)
        self.flips_button.setVisible(session.is_realtime and not log.is_synchronous)
        shown, hidden = (self.strip, self.grid) if is_strip else (self.grid, self.strip)
        shown.show()
        if hidden.hasFocus():  # Qt would pass it to a button, and Space would then press that
            shown.setFocus()
        hidden.hide()
        if is_strip:
            # The last frame is the head, which moves within a sweep.
            last_clock = log.get_frame_clock(log.count_frames() - 1)
            frames = PageSource(
                (log, get_theme()), log.count_frames(), partial(load_frames, log), last_clock
            )
            self.strip.display_source(frames, log.find_frame_index(document.clock))
        else:
            self.grid.set_columns(log.header, log.signed_columns)
            rows = PageSource(log, len(log.clocks), log.compute_rows)
            self.grid.display_source(rows, log.find_row_index(document.clock))
        note = self._describe_run(is_strip)
        if note != self.note_label.text():
            self.note_label.setText(note)
            self.note_label.setToolTip(format_tooltip(note))

    def _should_defer_refresh(self) -> bool:
        """While the clock jumps, replace the page only every `_JUMP_SECONDS`."""
        session, (log, clock, time) = self.session, self._last_refresh
        is_jump = log is self.log and abs(session.document.clock - clock) > _MAX_ANIMATED_STEPS
        if is_jump and session.is_realtime and session.time < time + _JUMP_SECONDS:
            self._dependencies = None
            session.request_animation(time + _JUMP_SECONDS - session.time)
            return True
        self._last_refresh = (
            self.log,
            session.document.clock,
            session.time if is_jump else -math.inf,
        )
        return False

    def _describe_run(self, is_strip: bool) -> str:
        log, head = self.log, self.log.timeline.head
        assert isinstance(head, HopfieldDocument)
        if head.has_ended:
            status = "It ends in a fixed point."
        elif head.run.cycle_length:
            length = head.run.cycle_length
            status = (
                f"A cycle of {format_count(length, 'step' if log.is_synchronous else 'sweep')}."
            )
        elif head.clock == log.origin.clock and self.session.is_realtime:
            status = "Press Step or Run."
        else:
            status = ""
        if is_strip and not (log.is_synchronous or log.is_flips_only):
            status += f" {format_count(log.frames_per_sweep, 'picture')} a sweep."
        if log.is_flips_only and not self.session.is_realtime:  # a figure has no button
            status += " Flips only."
        return f"{status} {log.note}".strip()

    def _is_flip(self, row: Row) -> bool:
        cells = dict(zip(self.grid.header, row, strict=True))
        return cells.get("old") != cells.get("new")

    def _seek_clock(self, clock: int) -> None:
        if clock < self.session.timeline.start.clock:
            self.session.post_notification("That was before an update by hand. Back goes there.")
        self.session.acquire_playback().seek_clock(clock)

    @override
    def get_hidden_size(self) -> QSize:
        return (self.grid if self.strip.isHidden() else self.strip).hidden_size

    @override
    def create_table(self) -> Job[Table]:
        return self.log.build_table()
