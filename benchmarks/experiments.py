"""Times each experiment with its default settings, in the window at the real frame rate."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import open_benchmark_window, process_realtime_frame
from benchmarks.timing import BenchmarkResult, format_duration, measure_seconds, print_table
from core.analysis.experiments.catalog import EXPERIMENTS
from core.models.hopfield.presets import create_three_neuron_network
from gui.analysis.experiments.feature import get_experiment_view
from gui.shell.frame_loop import FRAME_SECONDS
from gui.shell.window.main_window import MainWindow


def measure_experiment(window: MainWindow, name: str) -> BenchmarkResult:
    start, view = time.perf_counter(), get_experiment_view(window)
    times = [measure_seconds(partial(window.action_manager.trigger_action, f"experiment-{name}"))]
    first_point_seconds = 0.0
    while view.is_running:
        times.append(process_realtime_frame(window))
        is_built = not (view.task and view.task.is_active)
        if is_built and not first_point_seconds and any(plot.points for plot in view.figure.plots):
            first_point_seconds = time.perf_counter() - start
    total, frame_p95 = time.perf_counter() - start, float(np.percentile(times, 95))
    return BenchmarkResult(
        f"`{name}`: first points, end, 95% of frames, longest frame",
        ", ".join(map(format_duration, (first_point_seconds, total, frame_p95, max(times)))),
        "1 s, 3 s, 16.7 ms, 100 ms",
        first_point_seconds <= 1
        and total <= 3
        and frame_p95 <= FRAME_SECONDS
        and max(times) <= 0.1,
    )


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with open_benchmark_window(create_three_neuron_network()) as window:
        for name in EXPERIMENTS:
            yield measure_experiment(window, name)


if __name__ == "__main__":
    print_table(run_benchmarks())
