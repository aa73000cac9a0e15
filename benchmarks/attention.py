"""Attention with 1,000 colour memories of 64×64, and in the plane: frames, edits and files."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF

from benchmarks.frames import FRAME_COUNT, InputScenario, simulate_drag, simulate_scrubbing
from benchmarks.harness import open_benchmark_window, process_frame
from benchmarks.hebbian import measure_scenarios
from benchmarks.timing import BenchmarkResult, compare_with_limit, measure_seconds, print_table
from core.document.edits import ResetRun
from core.files import hebb
from core.jobs import run_job
from core.models.attention.cues import DamageCue, SetCueFromMemory
from core.models.attention.document import AttentionDocument
from core.models.attention.illustrations import draw_pictures
from core.models.attention.memories import RemoveMemory
from core.models.attention.spec import create_picture_example, create_plane_example
from gui.models.attention.picture_view import PictureRecallView
from gui.models.attention.plane_view import PlaneView
from gui.models.attention.stage import AttentionStage
from gui.shell.window.main_window import MainWindow


def create_large_document(memory_count: int = 1000) -> AttentionDocument:
    """Store the built-in pictures, each shifted by many offsets, so that many are alike."""
    pictures = [
        np.roll(draw_pictures()[index % 12], np.multiply(divmod(index // 12, 9), 2), (0, 1))
        for index in range(memory_count)
    ]
    document = AttentionDocument(pictures=np.stack(pictures))
    return SetCueFromMemory("A", "half").apply(document)


def simulate_recalls(window: MainWindow) -> Iterator[None]:
    """Make one update per frame, and reset the run whenever it ends."""
    session = window.session
    session.playback.speed_override = 60
    for _ in range(FRAME_COUNT):
        if not session.playback.is_running:
            session.apply_edit(ResetRun())
            session.flush_action_queue()
            session.acquire_playback().start_playback()
        yield
    session.acquire_playback().pause()


def simulate_beta_drag(view_id: str, window: MainWindow) -> Iterator[None]:
    slider = window.get_view(view_id, AttentionStage).slider
    return simulate_drag(slider, QPointF(slider.rect().center()), QPointF(slider.width() / 2, 0))


def simulate_scribbling(window: MainWindow) -> Iterator[None]:
    view = window.get_view("picture-recall", AttentionStage).content
    assert isinstance(view, PictureRecallView)
    return simulate_drag(view, view.compute_picture_rects()[0].center(), QPointF(90, 60))


def simulate_memory_drag(window: MainWindow) -> Iterator[None]:
    view = window.get_view("attention-plane", AttentionStage).content
    assert isinstance(view, PlaneView)
    return simulate_drag(view, QPointF(*view.project_memories()[1]), QPointF(90, 60))


def complete_action(action: Callable[[], object], window: MainWindow) -> None:
    action()
    window.session.flush_pending_work()
    process_frame(window)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    label, document = "attention with 1,000 pictures", create_large_document()
    seconds = measure_seconds(lambda: run_job(document.prepare_caches()))
    yield compare_with_limit(f"storing, {label}", seconds, 2)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "large.hebb")
        seconds = measure_seconds(partial(hebb.save_document, document, path))
        yield compare_with_limit(f"saving or a crash copy, {label}", seconds, 1)
        seconds = measure_seconds(partial(hebb.load_document, path))
        yield compare_with_limit(f"reading the file, {label}", seconds, 1)
    with open_benchmark_window(document) as window:
        session = window.session
        actions: dict[str, Callable[[], object]] = {
            "choosing a cue": partial(session.apply_edit, SetCueFromMemory("B", "half")),
            "adding noise": partial(session.apply_edit, DamageCue("noise")),
            "undoing it": session.undo,
            "removing a memory": partial(session.apply_edit, RemoveMemory("A")),
        }
        for name, action in actions.items():
            seconds = measure_seconds(partial(complete_action, action, window))
            yield compare_with_limit(f"{name}, {label}", seconds, 1)
    scenarios: dict[str, InputScenario] = {
        "running": simulate_recalls,
        "scrubbing": simulate_scrubbing,
        "dragging β": partial(simulate_beta_drag, "picture-recall"),
        "scribbling": simulate_scribbling,
    }
    yield from measure_scenarios(label, document, scenarios)
    scenarios = {"dragging β": scenarios["dragging β"]}
    yield from measure_scenarios("attention with 12 pictures", create_picture_example(), scenarios)
    scenarios = {
        "dragging a memory": simulate_memory_drag,
        "dragging β": partial(simulate_beta_drag, "attention-plane"),
    }
    yield from measure_scenarios("attention in the plane", create_plane_example(), scenarios)


if __name__ == "__main__":
    print_table(run_benchmarks())
