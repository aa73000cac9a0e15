"""Times exact state space computation and the attractor views."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF

from benchmarks.frames import FRAME_COUNT, InputScenario, measure_frame_p95, simulate_playback
from benchmarks.harness import (
    create_picture_document,
    generate_drag_offsets,
    open_benchmark_window,
    process_frame,
    send_mouse_event,
)
from benchmarks.timing import (
    BenchmarkResult,
    compare_with_limit,
    format_duration,
    measure_min_seconds,
    measure_seconds,
    print_table,
)
from core import Network, state_space
from core.document.document import Document
from core.document.edits import Edit, SetParameter, SetWeight
from core.models.graded.document import GradedDocument
from core.models.hopfield.presets import create_network
from gui.shell.window.main_window import MainWindow

FRAME_SECONDS, MAX_STALL_SECONDS = 1 / 60, 0.1


def _measure_state_spaces() -> Iterator[BenchmarkResult]:
    for size in (12, 16, 20):
        network = Network.from_patterns(np.random.default_rng(3).choice([-1, 1], (3, size)))
        name = f"all states and basins, N = {size}"
        elapsed_seconds = measure_min_seconds(partial(state_space, network), 3)
        yield (
            compare_with_limit(name, elapsed_seconds, FRAME_SECONDS)
            if size == 12
            else BenchmarkResult(name, format_duration(elapsed_seconds), "", None)
        )
    asymmetric_weights = np.random.default_rng(3).normal(size=(20, 20)) * (1 - np.eye(20))
    for label, w in (
        ("no weights", np.zeros((20, 20))),
        ("random one-way weights", asymmetric_weights),
    ):
        elapsed_seconds = measure_seconds(partial(state_space, Network.from_weights(w)))
        yield BenchmarkResult(
            f"all states and basins, N = 20, {label}", format_duration(elapsed_seconds), "", None
        )


def _measure_first_render(
    name: str, document: Document, view: str, mode: str = ""
) -> BenchmarkResult:
    """Measure each frame from selecting `view` until its jobs are complete."""
    with open_benchmark_window(document) as window:
        times = [
            measure_seconds(
                lambda: window.panel_area.show_view(view).apply_display_option(mode or "relief")
            )
        ]
        while len(times) < 3 or any(task.is_active for task in window.session.tasks):
            times.append(measure_seconds(partial(process_frame, window)))
    measured = f"{format_duration(sum(times))}; longest frame {format_duration(max(times))}"
    return BenchmarkResult(
        name,
        measured,
        f"no frame over {format_duration(MAX_STALL_SECONDS)}",
        max(times) <= MAX_STALL_SECONDS,
    )


def _create_edit_scenario(create_edit: Callable[[float], Edit[Document]]) -> InputScenario:
    def simulate_edits(window: MainWindow) -> Iterator[None]:
        gesture = object()
        for offset in generate_drag_offsets(FRAME_COUNT):
            window.session.apply_edit(create_edit(round(offset, 2)), gesture)
            yield

    return simulate_edits


def _simulate_rotation(window: MainWindow) -> Iterator[None]:
    view = window.panel_area.get_view("landscape")
    start = QPointF(view.rect().center())
    send_mouse_event(view, QEvent.Type.MouseButtonPress, start)
    for offset in generate_drag_offsets(FRAME_COUNT):
        send_mouse_event(view, QEvent.Type.MouseMove, start + QPointF(120, 20) * offset)
        yield
    send_mouse_event(view, QEvent.Type.MouseButtonRelease, start)


def _measure_frames(
    name: str, document: Document, view: str, scenario: InputScenario, is_enlarged: bool = False
) -> BenchmarkResult:
    with open_benchmark_window(document) as window:
        window.panel_area.show_view(view)
        window.panel_area.maximize_panel("middle" if is_enlarged else None)
        for _ in range(3):
            window.session.flush_pending_work()
            process_frame(window)
        return compare_with_limit(
            f"95% of frames, {name}", measure_frame_p95(window, scenario), FRAME_SECONDS
        )


def run_benchmarks() -> Iterator[BenchmarkResult]:
    yield from _measure_state_spaces()
    yield _measure_first_render("all states, N = 20", create_network(20, "random"), "states")
    yield _measure_first_render("all states, N = 20, no weights", create_network(20), "states")
    yield _measure_first_render("attractors, N = 20, no weights", create_network(20), "attractors")
    for side_length in (32, 256):
        size, document = f"N = {side_length**2:,}", create_picture_document(side_length)
        yield _measure_first_render(f"landscape, {size}", document, "landscape")
        yield _measure_first_render(
            f"landscape with basins, {size}", document, "landscape", "basins"
        )
        yield _measure_first_render(
            f"landscape with 200 balls, {size}", document, "landscape", "balls"
        )
        yield _measure_first_render(f"sampled attractors, {size}", document, "attractors")
        yield _measure_first_render(f"basin size, {size}", document, "basin-size")
    yield _measure_first_render(
        "landscape, N = 1,048,576", create_picture_document(1024), "landscape"
    )
    weight = _create_edit_scenario(partial(SetWeight, 0, 1))
    gain = _create_edit_scenario(lambda x: SetParameter("gain", 2 + x))
    for neuron_count in (3, 5, 12):
        network = create_network(neuron_count, "random")
        yield _measure_frames(
            f"all states, N = {neuron_count}, dragging a weight", network, "states", weight
        )
    yield _measure_frames(
        "all states, N = 12, running", create_network(12, "random"), "states", simulate_playback
    )
    for is_enlarged, view_label in ((False, "landscape"), (True, "enlarged landscape")):
        for scenario_name, scenario in (
            ("running", simulate_playback),
            ("turning", _simulate_rotation),
        ):
            yield _measure_frames(
                f"{view_label}, N = 1,024, {scenario_name}",
                create_picture_document(32),
                "landscape",
                scenario,
                is_enlarged,
            )
    yield _measure_frames("graded pair, dragging the gain", GradedDocument(), "flow", gain)


if __name__ == "__main__":
    print_table(run_benchmarks())
