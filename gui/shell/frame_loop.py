"""The window's one frame timer. It runs only while something changes."""

import math
import time
from typing import override

from PySide6.QtCore import Qt, QTimer, Signal

from gui.shell.dispatcher import Dispatcher

FRAME_SECONDS = 1 / 60
# Idle work is planned to end this long after a frame began: a slice may overrun its estimate.
IDLE_DEADLINE_SECONDS = FRAME_SECONDS - 0.0015


class FrameLoop(Dispatcher):
    changed = Signal()  # emitted at most once per frame

    def __init__(self) -> None:
        super().__init__()
        self.time = 0.0  # seconds, for animations
        self.is_realtime = True  # if False, only explicit `advance_frame` calls advance `time`
        self._animation_end_time = 0.0
        self._last_frame_time = -math.inf
        self._was_busy = False
        self._frame_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame_timer.timeout.connect(self._handle_frame_timeout)
        self._idle_timer = QTimer(self, singleShot=True, interval=0)
        self._idle_timer.timeout.connect(self._handle_idle_timeout)

    @property
    def is_busy(self) -> bool:
        """Whether another frame is needed."""
        has_pending_work = bool(self._action_queue) or any(task.is_active for task in self.tasks)
        return has_pending_work or self.time < self._animation_end_time

    @property
    def remaining_animation_seconds(self) -> float:
        return max(0.0, self._animation_end_time - self.time)

    def advance_frame(self, elapsed_seconds: float, budget_seconds: float | None = None) -> None:
        """Process one frame, and emit `changed`."""
        raise NotImplementedError

    def request_animation(self, seconds: float) -> None:
        """Keep scheduling frames for `seconds`."""
        self._animation_end_time = max(self._animation_end_time, self.time + seconds)
        self.request_frame()

    @override
    def request_frame(self) -> None:
        """Schedule a frame. Requests are coalesced, and an idle window renders no frames."""
        if self.is_realtime and not self._frame_timer.isActive():
            delay_seconds = self._last_frame_time + FRAME_SECONDS - time.perf_counter()
            self._frame_timer.start(int(1000 * delay_seconds) if delay_seconds > 0 else 0)

    def _handle_frame_timeout(self) -> None:
        now = time.perf_counter()
        # Elapsed time is zero after an idle period, and at most 0.1 s after a stall.
        elapsed_seconds = min(now - self._last_frame_time, 0.1) if self._was_busy else 0.0
        self._last_frame_time = now
        if self.is_realtime:
            self.advance_frame(elapsed_seconds)
        self._was_busy = self.is_busy
        if self._was_busy:
            self.request_frame()
            self._idle_timer.start()

    def _handle_idle_timeout(self) -> None:
        """Use the rest of the frame interval in slices, so that input is handled between them."""
        if self.is_realtime and self.run_idle_slice(self._last_frame_time + IDLE_DEADLINE_SECONDS):
            self._idle_timer.start()
