"""Frame times at 1440 × 900: the input, the updates, every open panel and the repaint."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import QWidget

from benchmarks.harness import (
    create_picture_document,
    generate_drag_offsets,
    open_benchmark_window,
    process_frame,
    process_frame_with_idle_work,
    process_realtime_frame,
    send_mouse_event,
    send_wheel_event,
)
from benchmarks.timing import (
    BenchmarkResult,
    compare_with_limit,
    format_duration,
    measure_seconds,
    print_table,
)
from core.document.document import Document
from core.document.edits import ResetRun, SetParameter
from core.document.playback import UNLIMITED_SPEED
from core.models.hopfield.presets import create_network
from gui.shell.window.main_window import MainWindow
from gui.views.canvas.feature import get_canvas
from gui.views.canvas.graph_scene import GraphScene

FRAME_COUNT = 120
RATE_FRAME_COUNT = 300
MIN_UPDATE_RATE = 52_000  # 20 times the rate of release 0.1.0 at N = 3
BASELINE_SWEEP_SCRIPT = """
from hopfieldnetwork.gui import GUI
from benchmarks.timing import measure_min_seconds
window = GUI()
window.build_network_from_random_patterns(10_000, 8)
window.master.update()
print(measure_min_seconds(lambda: (window.run_update(1, "async"), window.master.update())))
"""
# A scenario yields once per frame, after sending that frame's input.
InputScenario = Callable[[MainWindow], Iterator[None]]


def simulate_playback(window: MainWindow, speed: float | None = None) -> Iterator[None]:
    """Run at a low temperature, so that the run does not end."""
    window.session.apply_edit(SetParameter("temperature", 0.2))
    window.session.flush_pending_work()
    window.session.playback.speed_override = speed
    window.session.acquire_playback().start_playback()
    yield from [None] * FRAME_COUNT
    window.session.acquire_playback().pause()


def simulate_scrubbing(window: MainWindow) -> Iterator[None]:
    slider = window.playback_bar.timeline_slider
    yield from simulate_drag(
        slider, QPointF(slider.rect().center()), QPointF(slider.width() / 2.2, 0)
    )


def simulate_editing(window: MainWindow) -> Iterator[None]:
    """Drag a weight, or paint a picture."""
    window.session.apply_edit(SetParameter("temperature", 0))
    window.session.apply_edit(ResetRun())
    window.session.flush_pending_work()
    canvas, scene = get_canvas(window), get_canvas(window).scene
    start = QPointF(canvas.rect().center())
    if isinstance(scene, GraphScene):
        start = scene.get_label_position(*scene.edges.pairs[-1])
    undo_count = len(window.session.editor.undo_stack)
    yield from simulate_drag(canvas, start, QPointF(120, 200))
    window.session.flush_pending_work()
    assert len(window.session.editor.undo_stack) == undo_count + 1, "the drag made no edit"


def simulate_zooming(window: MainWindow) -> Iterator[None]:
    for step in range(FRAME_COUNT):
        send_wheel_event(
            get_canvas(window), QPointF(90, 110), 60 if step < FRAME_COUNT / 2 else -60
        )
        yield


def simulate_drag(widget: QWidget, start: QPointF, amplitude: QPointF) -> Iterator[None]:
    send_mouse_event(widget, QEvent.Type.MouseButtonPress, start)
    for offset in generate_drag_offsets(FRAME_COUNT):
        send_mouse_event(widget, QEvent.Type.MouseMove, start + amplitude * offset)
        yield
    send_mouse_event(widget, QEvent.Type.MouseButtonRelease, start)


def measure_frame_p95(window: MainWindow, scenario: InputScenario) -> float:
    """Return the 95th percentile of the frame time in seconds."""
    inputs = scenario(window)
    next(inputs)  # exclude the scenario's setup

    def process_next_frame() -> None:
        start = time.perf_counter()
        next(inputs)
        process_frame_with_idle_work(window, start)

    times = [measure_seconds(process_next_frame) for _ in range(FRAME_COUNT - 1)]
    next(inputs, None)
    return float(np.percentile(times, 95))


DOCUMENT_FACTORIES: dict[str, Callable[[], Document]] = {
    "3": partial(create_network, 3, "ones"),
    "100, fully connected": partial(create_network, 100, "random"),
    "1,024": partial(create_picture_document, 32),
    "65,536": partial(create_picture_document, 256),
    "1,048,576": partial(create_picture_document, 1024),
}
SCENARIOS: dict[str, InputScenario] = {
    "running": simulate_playback,
    "running flat out": partial(simulate_playback, speed=UNLIMITED_SPEED),
    "scrubbing": simulate_scrubbing,
    "dragging a weight or painting": simulate_editing,
    "zooming": simulate_zooming,
}


def measure_sweep_and_redraw() -> BenchmarkResult:
    """Compare with hopfieldnetwork's Tk window, if it is installed and a display exists."""

    def measure_sweep() -> float:
        window.action_manager.trigger_action("reset")
        window.session.flush_pending_work()
        return measure_seconds(run_sweep)

    def run_sweep() -> None:
        window.action_manager.trigger_action("sweep")
        process_frame(window)
        while not window.session.timeline.has_reached_target:
            process_frame(window)

    name = "a sweep and a redraw, N = 10,000"
    with open_benchmark_window(create_picture_document(100)) as window:
        elapsed_seconds = min(measure_sweep() for _ in range(9))
    if not (find_spec("hopfieldnetwork") and os.environ.get("DISPLAY")):
        return BenchmarkResult(
            name, format_duration(elapsed_seconds), "20× the peer's window", None
        )
    ratio = (
        float(subprocess.check_output([sys.executable, "-c", BASELINE_SWEEP_SCRIPT]).split()[-1])
        / elapsed_seconds
    )
    return BenchmarkResult(
        name,
        f"{format_duration(elapsed_seconds)}, {ratio:.1f}×",
        "20× the peer's window",
        ratio >= 20,
    )


def measure_update_rate(size: int) -> Iterator[BenchmarkResult]:
    """Run from clock 0 at unlimited speed and T = 2, then seek to 20 evenly spaced clocks."""
    with open_benchmark_window(create_network(size, "ones" if size == 3 else "random")) as window:
        session = window.session
        session.apply_edit(SetParameter("temperature", 2))
        session.flush_pending_work()
        session.playback.speed_override = UNLIMITED_SPEED
        session.acquire_playback().start_playback()
        start_time = time.perf_counter()
        frame_times = [process_realtime_frame(window) for _ in range(RATE_FRAME_COUNT)]
        rate = session.document.clock / (time.perf_counter() - start_time)
        yield BenchmarkResult(
            f"updates a second over 5 s, N = {size}, flat out",
            f"{rate:,.0f}",
            f"{MIN_UPDATE_RATE:,}",
            rate >= MIN_UPDATE_RATE,
        )
        yield compare_with_limit(
            "95% of those frames", float(np.percentile(frame_times, 95)), 1 / 60
        )

        def seek_clock(clock: int) -> None:
            session.playback.seek_clock(clock)
            session.timeline.advance_to_target()

        clocks = np.linspace(session.document.clock - 1, 1, 20, dtype=int).tolist()
        seek_seconds = max(measure_seconds(partial(seek_clock, clock)) for clock in clocks)
        yield compare_with_limit("the slowest seek in that run", seek_seconds, 1 / 60)


def measure_updates_view() -> Iterator[BenchmarkResult]:
    for size in ("100, fully connected", "65,536"):
        with open_benchmark_window(DOCUMENT_FACTORIES[size]()) as window:
            window.panel_area.show_view("updates")
            for name in ("running", "running flat out", "scrubbing"):
                yield compare_with_limit(
                    f"95% of frames with Updates shown, N = {size}, {name}",
                    measure_frame_p95(window, SCENARIOS[name]),
                    1 / 60,
                )
                window.action_manager.trigger_action("unpin-runs")
                window.action_manager.trigger_action("pin-run")


def run_benchmarks() -> Iterator[BenchmarkResult]:
    yield measure_sweep_and_redraw()
    yield from measure_updates_view()
    for neuron_count in (3, 30, 100):
        yield from measure_update_rate(neuron_count)
    for size, create_document in DOCUMENT_FACTORIES.items():
        with open_benchmark_window(create_document()) as window:
            budget = 1 / 30 if window.session.document.size > 65_536 else 1 / 60
            for scenario_name, scenario in SCENARIOS.items():
                yield compare_with_limit(
                    f"95% of frames, N = {size}, {scenario_name}",
                    measure_frame_p95(window, scenario),
                    budget,
                )


if __name__ == "__main__":
    print_table(run_benchmarks())
