"""Times exports, the gallery and presentation mode: total duration and longest GUI stall."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

from benchmarks.harness import create_picture_document, open_benchmark_window, process_frame
from benchmarks.timing import (
    BenchmarkResult,
    compare_with_limit,
    format_duration,
    measure_min_seconds,
    measure_seconds,
)
from core.files.traces import write_trace
from core.jobs import Job, run_job
from core.lessons.course import get_lesson_path
from core.lessons.exercises.class_set import create_class_set
from core.lessons.exercises.class_settings import ClassSetSettings
from core.lessons.exercises.examples import ExerciseSettings, build_exercise, create_example
from gui.app.features import FEATURES
from gui.shell.window.main_window import MainWindow
from gui.teaching.export import figure_layout, gif_export
from gui.teaching.export.exercises.files import save_class_set, save_exercise
from gui.teaching.export.slide_deck import write_slide_deck
from gui.teaching.export.web_page import write_web_page
from gui.teaching.lessons.loading import load_lesson
from gui.widgets.rendering.figures import FIGURE_FORMATS, create_save_job

MAX_STALL_SECONDS = 0.1


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for side_length in (64, 1024):
            with open_benchmark_window(create_picture_document(side_length)) as window:
                yield from _measure_run_exports(
                    window, directory, f"N = {side_length * side_length:,}"
                )
        with open_benchmark_window(create_picture_document(64)) as window:
            player = run_job(load_lesson(get_lesson_path("recall"), FEATURES.view_ids, False))
            for name, write_lesson in (
                ("lesson.gif", gif_export.record_lesson),
                ("lesson.html", write_web_page),
                ("lesson.pdf", write_slide_deck),
            ):
                path = directory / name
                job = write_lesson(FEATURES, player, path)
                yield _measure_job(window, f"the lesson `recall` as {path.suffix}", job, path)
            sheet = build_exercise(create_example(ExerciseSettings(), window.session.document))
            write = partial(save_exercise, sheet, directory / "sheet.pdf")
            yield compare_with_limit(
                "an exercise and its solution", measure_min_seconds(write), MAX_STALL_SECONDS
            )
            for count in (20, 200):
                class_set = run_job(create_class_set(ClassSetSettings(count=count, seed=1)))
                path = directory / "class.pdf"
                yield _measure_job(
                    window, f"a class set of {count}", save_class_set(class_set, path), path
                )
            # As the event loop would, delete the recorders' windows.
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            for action in ("gallery", "export-figure", "present"):
                stall_seconds = min(_measure_action(window, action) for _ in range(3))
                yield compare_with_limit(
                    window.action_manager.specs[action].text, stall_seconds, MAX_STALL_SECONDS
                )


def _measure_run_exports(
    window: MainWindow, directory: Path, size: str
) -> Iterator[BenchmarkResult]:
    session, gif_path, csv_path = window.session, directory / "run.gif", directory / "run.csv"
    job = gif_export.record_run(
        FEATURES, session.document, gif_path, gif_export.get_recording_layout(window.panel_area)
    )
    yield _measure_job(window, f"a run as a GIF, {size}", job, gif_path)
    session.acquire_playback().seek_clock(2 * session.document.ticks_per_sweep)
    session.flush_pending_work()
    yield _measure_job(
        window, f"its trace as CSV, {size}", write_trace(csv_path, session.timeline), csv_path
    )
    for suffix in FIGURE_FORMATS:
        draw = partial(_draw_figure, window, directory / f"figure{suffix}")
        yield compare_with_limit(
            f"drawing canvas and plot for {suffix}, {size}",
            measure_min_seconds(draw, 3),
            MAX_STALL_SECONDS,
        )


def _draw_figure(window: MainWindow, path: Path) -> Job[None]:
    """Draw the figure. The returned job runs in a worker thread and does not block the GUI."""
    with figure_layout.compose_figure(window.panel_area, figure_layout.CANVAS_AND_PLOT) as figure:
        return create_save_job(figure, path)


def _measure_job(window: MainWindow, name: str, job: Job[object], path: Path) -> BenchmarkResult:
    times = [measure_seconds(lambda: window.session.start_job(job, lambda _: None))]
    while any(task.is_active for task in window.session.tasks):
        times.append(measure_seconds(partial(process_frame, window)))
    size = f"{path.stat().st_size / 1000:,.0f} kB"
    measured = f"{format_duration(sum(times))}, {size}; longest frame {format_duration(max(times))}"
    return BenchmarkResult(
        name,
        measured,
        f"frames of {format_duration(MAX_STALL_SECONDS)}",
        max(times) <= MAX_STALL_SECONDS,
    )


def _measure_action(window: MainWindow, action: str) -> float:
    """Return the maximum of the time of `action` and that of the following frame."""
    trigger: Callable[[], None] = partial(window.action_manager.trigger_action, action)
    stall_seconds = max(measure_seconds(trigger), measure_seconds(partial(process_frame, window)))
    dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    (dialogs[0].reject if dialogs else trigger)()
    process_frame(window)
    return stall_seconds
