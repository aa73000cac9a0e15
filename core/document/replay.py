"""Computes a whole run without a window, for exports."""

from core.document.document import Document
from core.document.timeline import Timeline
from core.errors import InputError
from core.jobs import Job
from core.numbers import format_count

# Export length of a non-terminating run: sweeps, or seconds at the default speed if longer.
DEFAULT_SWEEPS, DEFAULT_SECONDS = 20, 15
# How many sweeps are searched for the end of a run, by `Document.termination`.
MAX_SWEEPS = {"guaranteed": 100_000, "possible": 1_000, "unbounded": 0}
MAX_SEARCH_UPDATES = 500_000  # shortens the search for a "possible" end in a large network


def rewind_if_ended(document: Document) -> Document:
    """Return `document` reset to its initial state if its run has ended, otherwise unchanged."""
    return document.reset() if document.has_ended and document.clock else document


def run_to_completion(start: Document, min_clock: int = 0) -> Job[Timeline]:
    """Run from `start` until the run ends or a cycle is detected.

    A non-terminating run stops at the default length or at `min_clock`, whichever is later.
    """
    yield from start.prepare_caches()
    scheduled_ticks = max(0, start.schedule_end_clock - start.clock)
    tick_count = max(
        scheduled_ticks + DEFAULT_SWEEPS * start.ticks_per_sweep,
        round(DEFAULT_SECONDS * start.ticks_per_second),
        min_clock - start.clock,
    )
    max_sweeps = _get_max_sweeps(start)
    timeline = yield from _run_until_concluded(
        start, tick_count, scheduled_ticks + max_sweeps * start.ticks_per_sweep
    )
    if timeline.head.has_concluded or start.termination == "unbounded":
        return timeline
    if start.termination == "possible":
        return (yield from _run_until_concluded(start, tick_count, tick_count))
    limit = format_count(max_sweeps, start.sweep_name)
    raise InputError(f"The run has not ended after {limit}, which is the limit for an export.")


def truncate_cycle(timeline: Timeline) -> Job[Timeline]:
    """If the run is a cycle, return it up to the sweep at which its repeat is detected."""
    start, head = timeline.start, timeline.head
    if head.has_ended or not head.has_concluded:
        return timeline
    return (yield from _run_until_concluded(start, start.ticks_per_sweep, head.clock - start.clock))


def describe_truncation(timeline: Timeline) -> str:
    """Describe why and where `run_to_completion` stopped early; empty if the run has ended."""
    head = timeline.head
    if head.has_ended:
        return ""
    if head.has_concluded:
        reason = "The run is a cycle"
    elif head.termination == "unbounded":
        reason = "The run has no end"
    else:
        reason = (
            f"The run does not end within {format_count(_get_max_sweeps(head), head.sweep_name)}"
        )
    tick_count = format_count(head.clock - timeline.start.clock, head.tick_name)
    return f"{reason}; the export stops after {tick_count}."


def _get_max_sweeps(document: Document) -> int:
    max_sweeps = MAX_SWEEPS[document.termination]
    if document.termination == "possible":
        return max(DEFAULT_SWEEPS, min(max_sweeps, MAX_SEARCH_UPDATES // document.size))
    return max_sweeps


def _run_until_concluded(start: Document, min_ticks: int, max_ticks: int) -> Job[Timeline]:
    """Advance `min_ticks` at a time, until the run has concluded or `max_ticks` have passed."""
    timeline = Timeline(start)
    for target_ticks in [*range(min_ticks, max_ticks, min_ticks), max(min_ticks, max_ticks)]:
        timeline.set_target(start.clock + target_ticks)
        while not timeline.has_reached_target:
            timeline.advance_to_target(0.004)
            tick_count = timeline.current.clock - start.clock
            yield tick_count / (tick_count + min_ticks)  # the total is not known yet
        if timeline.head.has_concluded:
            break
    return timeline
