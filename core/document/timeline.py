"""Random access to any tick of a run, by replay from the nearest preceding checkpoint."""

import copy
import math
import time
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Self

from msgspec.structs import replace

from core.document.document import Document
from core.document.trace import MAX_SAMPLES, Trace
from core.jobs import Job

# A seek replays up to 2 / count of the run.
MAX_CHECKPOINTS = 4096
SMALL_CHECKPOINT_BYTES = 4096  # larger checkpoints are limited to an eighth of that count
MAX_CHECKPOINT_BYTES = 96 * 2**20
BYTES_PER_TICK = 2**18  # allocation is slow, so large checkpoints are spaced further apart
SAMPLES_PER_SWEEP = 128
# Fast-forwarding multiplies the trace stride by up to this factor (by 1 for a small model).
MAX_FAST_FORWARD_STRIDE_FACTOR = 16
MAX_CHUNK_SECONDS = 0.002  # the time budget of a frame is checked only between chunks
MAX_MANUAL_TICKS = 1024
MIN_UNLIMITED_SPEED_SAMPLES = 64  # the trace keeps this many while its stride catches up


def _drop_caches(document: Document) -> Document:
    """Copy `document` without caches. A small one keeps them: they may record a cycle."""
    return document if document.size <= 32 else replace(document)


class Timeline:
    """The run since the last edit. `current` lies between `start` and `head`, the latest tick."""

    def __init__(self, document: Document, trace: Trace | None = None) -> None:
        self.current = self.head = self._display_source = document
        self.target_clock = document.clock
        initial_stride = 2 ** max(
            0, (document.ticks_per_sweep // SAMPLES_PER_SWEEP).bit_length() - 1
        )
        metrics = document.compute_metrics()
        self.trace = trace or Trace(tuple(metrics), initial_stride)
        self.trace.add_sample(document.clock, metrics)
        self._checkpoints = [document]
        # A manual tick is an edit that only makes one tick, such as updating a chosen neuron.
        # After any, this holds the start of the run and then the result of each, up to `start`.
        self.segment_starts: tuple[Document, ...] = ()
        self._checkpoint_interval = self._chunk_size = initial_stride
        self._fast_forward_factor = min(MAX_FAST_FORWARD_STRIDE_FACTOR, initial_stride)
        self.is_fast_forwarding = False
        self.chunk_seconds = MAX_CHUNK_SECONDS  # the expected duration of the next chunk

    @property
    def start(self) -> Document:
        return self._checkpoints[0]

    @property
    def origin(self) -> Document:
        """The document after the last edit that was not a manual tick."""
        return self.segment_starts[0] if self.segment_starts else self.start

    def get_checkpoint(self, clock: int) -> Document:
        """Return the latest stored document at or before `clock`, which is not before `origin`."""
        is_early = self.segment_starts and clock <= self.start.clock
        if self.head.clock <= clock and not is_early:
            return self.head
        documents = self.segment_starts if is_early else self._checkpoints
        return documents[bisect_right(documents, clock, key=attrgetter("clock")) - 1]

    def replay_to_clock(self, clock: int, known: Document | None = None) -> Job[Document]:
        """Return the document at `clock` without seeking. `known` may be a nearer start."""
        document = self.get_checkpoint(clock)
        if known and document.clock < known.clock <= clock:
            document = known
        while document.clock < clock and not document.has_ended:
            document = document.advance_steps(min(clock - document.clock, self._chunk_size))
            yield 0.0
        return document.copy_display_fields(self._display_source)

    @property
    def has_reached_target(self) -> bool:
        return self.current.clock >= self.target_clock or self.current.has_ended

    def set_target(self, clock: int, fast_forward: bool = False) -> None:
        """Set the clock for `advance_to_target` to reach. `fast_forward` records fewer samples."""
        self.target_clock, self.is_fast_forwarding = max(clock, self.start.clock), fast_forward
        index = bisect_right(self._checkpoints, self.target_clock, key=attrgetter("clock")) - 1
        nearest = self.head if self.head.clock <= self.target_clock else self._checkpoints[index]
        if self.target_clock < self.current.clock or nearest.clock > self.current.clock:
            self.current = nearest.copy_display_fields(self._display_source)

    def advance_to_target(self, budget_seconds: float = math.inf) -> None:
        """Advance towards `target_clock` for at most about `budget_seconds`."""
        now = time.perf_counter()
        deadline = now + budget_seconds
        while not self.has_reached_target:
            self._advance_chunk()
            start_time, now = now, time.perf_counter()
            if now + (now - start_time) >= deadline:  # another chunk would exceed the deadline
                break

    def widen_trace_stride(self) -> None:
        """Downsample early if sampling costs more than the updates and the run will be long.

        A chunk ends at each sample, so a small stride limits the update rate. The stride never
        exceeds the one that the trace would have anyway at the end of the run.
        """
        trace, head = self.trace, self.head
        if (
            self.current.clock == head.clock
            and trace.stride < self._chunk_size
            and len(trace.clocks) >= 2 * MIN_UNLIMITED_SPEED_SAMPLES
            and (
                head.runs_forever
                or trace.stride * MAX_SAMPLES < head.schedule_end_clock - head.clock
            )
        ):
            trace.downsample_rows()

    def cancel_target(self) -> None:
        self.target_clock, self.is_fast_forwarding = self.current.clock, False

    def with_edit(self, document: Document) -> Timeline:
        """Return the timeline that continues from `document`, an edited version of `current`."""
        if document.find_changed_fields(self.current) <= set(document.display_fields):
            updated = self._copy_timeline()
            updated._display_source, updated.current = (
                document,
                self.current.copy_display_fields(document),
            )
            # Exports replay from it.
            updated._checkpoints[0] = self.start.copy_display_fields(document)
            return updated
        continues_run = type(document) is type(self.current) and document.clock >= max(
            1, self.current.clock
        )
        sources = document.match_measures(self.current) if continues_run else None
        if sources is None:
            return Timeline(document)
        trace = self.trace.create_branch(
            self.current.clock, self.current.compute_metrics(), document.clock
        )
        trace.reorder_columns(sources)
        timeline = Timeline(document, trace)
        if document.clock == self.current.clock + 1 and not document.learns_while_running:
            earlier_starts = self.segment_starts or (self.start,)
            timeline.segment_starts = (*earlier_starts[-MAX_MANUAL_TICKS:], document)
        return timeline

    def create_undo_snapshot(self) -> Self:
        """Return a small copy for the undo stack, without the checkpoints."""
        snapshot = self._copy_timeline()
        snapshot._checkpoints = [_drop_caches(self.start)]
        snapshot.current = snapshot._display_source = _drop_caches(self.current)
        snapshot.head = _drop_caches(self.head)
        snapshot.cancel_target()
        return snapshot

    def iterate_buffer_sizes(self) -> Iterator[tuple[int, int]]:
        yield id(self.trace), self.trace.nbytes
        for document in (self.start, self.current, self.head, *self.segment_starts[:1]):
            yield from document.iterate_buffer_sizes()

    def _copy_timeline(self) -> Self:
        duplicate = copy.copy(self)
        duplicate.trace, duplicate._checkpoints = copy.deepcopy(self.trace), list(self._checkpoints)
        return duplicate

    def _advance_chunk(self) -> None:
        clock, start_time = self.current.clock, time.perf_counter()
        tick_count = min(self.target_clock - clock, self._chunk_size)
        if clock < self.head.clock:
            tick_count = min(tick_count, self.head.clock - clock)
        else:
            stride = self.trace.stride * (
                self._fast_forward_factor if self.is_fast_forwarding else 1
            )
            tick_count = min(tick_count, stride - clock % stride)
        self.current = self.current.advance_steps(tick_count)
        if self.current.clock == clock:
            self.cancel_target()
        elif self.current.clock > self.head.clock:
            self._record_head()
        self._store_checkpoint()
        self._adjust_chunk_size(tick_count, time.perf_counter() - start_time)

    def _adjust_chunk_size(self, tick_count: int, elapsed_seconds: float) -> None:
        self.chunk_seconds = max(MAX_CHUNK_SECONDS, elapsed_seconds)
        if elapsed_seconds > MAX_CHUNK_SECONDS:
            self._chunk_size = max(1, self._chunk_size * 3 // 4)
        elif tick_count == self._chunk_size and elapsed_seconds < MAX_CHUNK_SECONDS / 2:
            self._chunk_size *= 2

    def _record_head(self) -> None:
        self.head = self.current
        if self.head.clock % self.trace.stride == 0 or self.head.has_ended:
            self.trace.add_sample(self.head.clock, self.head.compute_metrics())

    def _store_checkpoint(self) -> None:
        last = self._checkpoints[-1]
        if self.current.clock < last.clock + self._checkpoint_interval:
            return
        self._checkpoints.append(self.current)
        shared_buffers = dict(last.iterate_buffer_sizes())
        checkpoint_bytes = sum(
            size for key, size in self.current.iterate_buffer_sizes() if key not in shared_buffers
        )
        self._checkpoint_interval = max(
            self._checkpoint_interval, checkpoint_bytes // BYTES_PER_TICK
        )
        max_count = (
            MAX_CHECKPOINTS if checkpoint_bytes <= SMALL_CHECKPOINT_BYTES else MAX_CHECKPOINTS // 8
        )
        if len(self._checkpoints) > min(
            max_count, max(2, MAX_CHECKPOINT_BYTES // (checkpoint_bytes + 1))
        ):
            del self._checkpoints[1::2]
            self._checkpoint_interval *= 2
