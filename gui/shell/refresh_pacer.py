"""Halves the refresh rate of the side panels during a drag or a run whose frames are too slow."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from gui.shell.frame_loop import FRAME_SECONDS

# The top panel with the menus, and the two panels below it.
type RefreshGroup = Literal["upper", "lower"]
MAX_FRAME_CPU_SECONDS = 0.7 * FRAME_SECONDS  # the rest is a margin for variation between frames
_PLAYBACK_GESTURE = object()


class RefreshPacer:
    """Once a frame of a gesture exceeds `MAX_FRAME_CPU_SECONDS`, the two groups alternate.

    Only a frame that follows a change by that gesture defers a group, and only for that frame.
    """

    def __init__(self) -> None:
        self.deferred_group: RefreshGroup | None = None
        self._last_deferred_group: RefreshGroup | None = None
        self._gesture: object = None
        self._has_new_change = self._is_gesture_slow = False
        self._frame_start_cpu_time: float | None = None  # of the last frame, if it showed a change

    def record_change(self, gesture: object) -> None:
        """`gesture` identifies a drag or a run, and is None for a single edit."""
        if gesture is None or gesture is not self._gesture:
            self._gesture, self._is_gesture_slow, self._frame_start_cpu_time = gesture, False, None
        self._has_new_change = gesture is not None

    def record_playback(self, is_running: bool) -> None:
        """Treat a run as a gesture, until it pauses. A drag during the run takes precedence."""
        if is_running and not self._has_new_change:
            self.record_change(_PLAYBACK_GESTURE)
        elif not is_running and self._gesture is _PLAYBACK_GESTURE:
            self.record_change(None)

    @property
    def is_frame_paced(self) -> bool:
        """Whether the frame in progress, or else the next, shows a change by a slow gesture."""
        return self.deferred_group is not None or (self._has_new_change and self._is_gesture_slow)

    @contextmanager
    def pace_frame(self) -> Iterator[None]:
        """Set `deferred_group` within the block, which synchronises the window for one frame."""
        previous_start, now = self._frame_start_cpu_time, time.process_time()
        if previous_start is not None and now - previous_start > MAX_FRAME_CPU_SECONDS:
            self._is_gesture_slow = True
        self._frame_start_cpu_time = now if self._has_new_change else None
        if self.is_frame_paced:
            self.deferred_group = "upper" if self._last_deferred_group == "lower" else "lower"
        self._last_deferred_group, self._has_new_change = self.deferred_group, False
        try:
            yield
        finally:
            self.deferred_group = None
