"""Frame times of the puzzles' boards, and the time of a tally."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QPointF

from benchmarks.frames import FRAME_COUNT, measure_frame_p95, simulate_drag
from benchmarks.harness import open_benchmark_window
from benchmarks.timing import BenchmarkResult, compare_with_limit
from core.jobs import run_job
from core.models.puzzle.spec import create_example_document
from core.models.puzzle.tally import tally_runs
from gui.models.puzzle.board import Board
from gui.shell.window.main_window import MainWindow


def simulate_annealing(window: MainWindow) -> Iterator[None]:
    window.session.acquire_playback().start_playback()
    yield from [None] * FRAME_COUNT
    window.session.acquire_playback().pause()


def simulate_city_drag(window: MainWindow) -> Iterator[None]:
    board = window.findChild(Board)
    assert board
    yield from simulate_drag(board, board.scene.get_center(0), QPointF(120, 100))


def run_benchmarks() -> Iterator[BenchmarkResult]:
    for name in ("queens", "colouring", "sudoku", "tour"):
        with open_benchmark_window(create_example_document(name)) as window:
            seconds = measure_frame_p95(window, simulate_annealing)
            yield compare_with_limit(f"95% of frames, annealing {name}", seconds, 1 / 60)
            if name == "tour":
                seconds = measure_frame_p95(window, simulate_city_drag)
                yield compare_with_limit("95% of frames, dragging a city", seconds, 1 / 60)
    start = time.process_time()
    run_job(tally_runs(create_example_document("queens"), lambda _: None, process_count=1))
    yield compare_with_limit("a tally of eight queens, 200 runs", time.process_time() - start, 2)
