"""Times the lesson editor on a lesson of 100 steps, taken from the course."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QTextEdit

from benchmarks.actions import MAX_STALL_SECONDS, Operation, measure_operation
from benchmarks.harness import open_benchmark_window
from benchmarks.timing import BenchmarkResult, format_duration, print_table
from core.lessons.authoring.editor import LessonEditor
from core.lessons.authoring.steps import create_lesson
from core.lessons.course import get_lesson_path
from core.lessons.reader import read_lesson
from core.models.hopfield.presets import create_three_neuron_network
from gui.shell.window.main_window import MainWindow

STEP_COUNT = 100
LESSON_NAMES = ("three-neurons", "energy", "recall", "hebb-rule", "grandmother")


def create_long_editor(path: Path) -> LessonEditor:
    steps = (step for name in LESSON_NAMES for step in read_lesson(get_lesson_path(name)).steps)
    return LessonEditor(create_lesson("Long", *islice(cycle(steps), STEP_COUNT)), path)


def iterate_operations(window: MainWindow) -> Iterator[tuple[str, Operation]]:
    step_list, text_box = window.findChild(QListWidget), window.findChild(QTextEdit, "field-text")
    assert step_list and text_box
    yield "type a character", partial(text_box.insertPlainText, "x")
    yield "select a step", partial(step_list.setCurrentRow, 1)
    for action_id in ("duplicate-step", "move-step-down", "delete-step", "undo", "save"):
        yield f"`{action_id}`", partial(window.action_manager.trigger_action, action_id)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with (
        tempfile.TemporaryDirectory() as directory,
        open_benchmark_window(create_three_neuron_network(), block_timers=False) as window,
    ):
        editor = create_long_editor(Path(directory) / "long.toml")
        measure_operation(window, partial(window.session.set_lesson_editor, editor))
        for name, operation in iterate_operations(window):
            total_seconds, stall_seconds = measure_operation(window, operation)
            yield BenchmarkResult(
                f"{name}, in {STEP_COUNT} steps",
                f"{format_duration(total_seconds)}; longest stall {format_duration(stall_seconds)}",
                format_duration(MAX_STALL_SECONDS),
                stall_seconds <= MAX_STALL_SECONDS,
            )
        window.session.set_lesson_editor(None)


if __name__ == "__main__":
    print_table(run_benchmarks())
