"""Converts elapsed time to updates. Speed affects when a state is displayed, never the state."""

import math

from core.document.editor import Editor

MAX_SAMPLES_PER_FRAME = 4  # with more, a long schedule widens the trace stride early
UNLIMITED_SPEED = math.inf
MAX_ANIMATED_SPEED = 8.0  # updates per second up to which the canvas animates each update
_UNLIMITED_TICKS = 2**40


class PlaybackController:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.is_running = False
        self.speed_override: float | None = None  # None selects the document's default speed
        self._fractional_update = 0.0
        self._overdue_update_count = 0  # due in the last frame, but beyond its budget
        self._stop_clock = _UNLIMITED_TICKS
        self._stops_at_conclusion = False

    @property
    def speed(self) -> float:
        return self.speed_override or self.editor.document.ticks_per_second

    @property
    def is_at_unlimited_speed(self) -> bool:
        return self.is_running and self.speed == UNLIMITED_SPEED

    @property
    def has_overdue_updates(self) -> bool:
        return self.is_at_unlimited_speed or (self.is_running and self._overdue_update_count > 0)

    @property
    def is_busy(self) -> bool:
        """Whether `advance_frame` has pending work."""
        return self.is_running or not self.editor.timeline.has_reached_target

    @property
    def animation_phase(self) -> float | None:
        """Progress of the next update, from 0 to 1; None if paused or too fast to animate."""
        return (
            self._fractional_update
            if self.is_running and self.speed <= MAX_ANIMATED_SPEED
            else None
        )

    def start_playback(
        self, update_count: int = _UNLIMITED_TICKS, stop_at_conclusion: bool = False
    ) -> None:
        self.is_running, self._fractional_update = not self.editor.document.has_ended, 0.0
        self._stop_clock = self.editor.document.clock + update_count
        self._stops_at_conclusion, self._overdue_update_count = stop_at_conclusion, 0

    def pause(self) -> None:
        if self.is_running:
            self.is_running = False
            self.editor.timeline.cancel_target()

    def seek_clock(self, clock: int) -> None:
        self.pause()
        self.editor.timeline.set_target(clock)

    def step_updates(self, update_count: int) -> None:
        """Seek by `update_count`, backwards if negative, relative to any pending target."""
        self.pause()
        timeline = self.editor.timeline
        self.seek_clock(
            (timeline.current.clock if timeline.has_reached_target else timeline.target_clock)
            + update_count
        )

    def finish_sweep(self) -> None:
        """Seek to the end of the current sweep."""
        document = self.editor.document
        self.pause()
        self.editor.timeline.set_target(
            document.clock + document.ticks_to_sweep_end, fast_forward=True
        )

    def advance_frame(self, elapsed_seconds: float, budget_seconds: float = math.inf) -> None:
        """Perform the updates due in `elapsed_seconds`, within about `budget_seconds`."""
        timeline = self.editor.timeline
        if not self.is_running:
            # When fast-forwarding, one late frame is preferable to three late frames.
            timeline.advance_to_target(
                3 * budget_seconds if timeline.is_fast_forwarding else budget_seconds
            )
            return
        update_count = 0.0
        if self.speed != UNLIMITED_SPEED:
            progress = self._fractional_update + elapsed_seconds * self.speed
            update_count, self._fractional_update = divmod(progress, 1)
        self._run_updates(int(update_count), budget_seconds)

    def run_overdue_chunk(self) -> None:
        """Perform one chunk of the overdue updates. The next frame drops those that remain."""
        self._run_updates(self._overdue_update_count, 0)

    def _run_updates(self, update_count: int, budget_seconds: float) -> None:
        timeline = self.editor.timeline
        self._update_target(update_count)
        timeline.advance_to_target(budget_seconds)
        current = timeline.current
        self._overdue_update_count = (
            0 if self.speed == UNLIMITED_SPEED else timeline.target_clock - current.clock
        )
        timeline.cancel_target()
        has_concluded = self._stops_at_conclusion and current.has_concluded
        self.is_running = not (
            current.has_ended or has_concluded or current.clock >= self._stop_clock
        )

    def _update_target(self, update_count: int) -> None:
        timeline = self.editor.timeline
        if self.speed == UNLIMITED_SPEED:
            # Replay recorded ticks frame by frame too, instead of seeking to the head.
            timeline.target_clock, timeline.is_fast_forwarding = self._stop_clock, False
            if self._stop_clock - timeline.start.clock >= _UNLIMITED_TICKS:
                timeline.widen_trace_stride()
            return
        is_sampling_bound = update_count > MAX_SAMPLES_PER_FRAME * timeline.trace.stride
        if is_sampling_bound and timeline.current.schedule_end_clock:
            timeline.widen_trace_stride()
        timeline.set_target(min(self._stop_clock, timeline.current.clock + update_count))
