"""`hebbscope --export OUT`: headless export of the window's views, without saved settings."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from core.document.replay import (
    describe_truncation,
    rewind_if_ended,
    run_to_completion,
    truncate_cycle,
)
from core.errors import InputError
from core.files import traces
from core.files.disk import create_temporary_directory
from core.jobs import Job, scale_progress
from core.lessons.player import LessonPlayer
from gui.app.arguments import apply_options
from gui.app.launch import get_application
from gui.app.startup import load_attention_document, open_window
from gui.shell.tables import write_view_table
from gui.shell.view import View
from gui.shell.window.main_window import MainWindow
from gui.teaching.export import figure_layout, gif_export
from gui.teaching.export.recorder import create_error_checker, move_offscreen
from gui.teaching.presenting.clicker import fast_forward_step
from gui.widgets.rendering.figures import create_save_job
from gui.widgets.rendering.settings import FigureSettings
from gui.widgets.theme import DARK, LIGHT, apply_theme
lazy from gui.app.exercise_command import export_exercise
lazy from gui.app.experiment_command import export_experiment
lazy from gui.teaching.export.slide_deck import write_slide_deck
lazy from gui.teaching.export.web_page import write_web_page

WINDOW_SIZE = (1280, 760)


def run_export(options: argparse.Namespace, lesson_path: Path | None) -> None:
    with open_offscreen_window(options, lesson_path) as window:
        if options.experiment is not None:
            user_document = window.session.document if options.files else None
            export_experiment(options, user_document, options.export, run_with_progress)
        elif options.exercise is not None:
            run_with_progress(
                export_exercise(options, window.session.document), f"Writing {options.export.name}"
            )
        else:
            exporter = {
                ".gif": _export_animation,
                ".html": _export_handout,
                ".csv": _export_table,
            }.get(
                options.export.suffix.lower(), _export_handout if options.slides else _export_figure
            )
            if truncation := run_with_progress(
                exporter(window, options), f"Writing {options.export.name}"
            ):
                print(truncation)


@contextmanager
def open_offscreen_window(
    options: argparse.Namespace, lesson_path: Path | None
) -> Iterator[MainWindow]:
    get_application()
    if not QFontDatabase.families() and options.export.suffix.lower() != ".csv":
        raise InputError(
            "No font is installed. On Debian or Ubuntu: sudo apt install fonts-dejavu-core"
        )
    apply_theme(DARK if options.dark else LIGHT)
    with create_temporary_directory() as data_directory:
        window = open_window(
            data_directory,
            options.files,
            lesson_path,
            options.shape,
            is_interactive=False,
            document=load_attention_document(options.files) if options.attention else None,
        )
        move_offscreen(window)
        window.resize(*WINDOW_SIZE)
        try:
            yield window
        finally:
            window.hide()
            window.deleteLater()
            # Delete the window before `data_directory` is removed.
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def run_with_progress[T](job: Job[T], label: str) -> T:
    """Run `job` to completion, and print its progress if stderr is a terminal."""
    status_text = ""
    try:
        while True:
            progress = next(job)
            QApplication.processEvents()
            if sys.stderr.isatty() and status_text != (status_text := f"{label}: {progress:.0%}"):
                print(f"\r{status_text}", end="", file=sys.stderr, flush=True)
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        job.close()
        if status_text:
            print(f"\r{'':{len(status_text)}}\r", end="", file=sys.stderr)


def _get_step_indices(player: LessonPlayer | None, step_number: int | None) -> range:
    """Return the zero-based step indices that --step selects; all of them if it is absent."""
    step_count = len(player.lesson.steps) if player else 0
    if step_number is not None and not 1 <= step_number <= step_count:
        raise InputError(
            f"--step must be from 1 to {step_count} in this lesson, not {step_number}."
        )
    return range(step_count) if step_number is None else range(step_number - 1, step_number)


def prepare_export_state(window: MainWindow, step_index: int, run: bool) -> Job[str]:
    """Load lesson step `step_index` or the document; return `describe_truncation` of its run."""
    session, player = window.session, window.session.player
    if player:
        yield from player.prepare_step(step_index)
        player.enter_step(step_index)
        if run and player.step.question:
            player.close_question()
        if run:
            yield from fast_forward_step(player)
    elif run:
        session.editor.timeline = yield from run_to_completion(rewind_if_ended(session.document))
        return describe_truncation(session.timeline)
    return ""


def _export_figure(window: MainWindow, options: argparse.Namespace) -> Job[str]:
    settings = apply_options(FigureSettings(), options)
    session, check_errors = window.session, create_error_checker(window.session)
    step_index = min(_get_step_indices(session.player, options.step), default=0)
    truncation = yield from prepare_export_state(window, step_index, options.run)
    window.show()
    subject = options.view or (
        figure_layout.ALL_PANELS if session.player else figure_layout.CANVAS_AND_PLOT
    )
    if subject not in (available_subjects := figure_layout.list_subjects(window.panel_area)):
        raise InputError(
            f"--view must be one of {', '.join(available_subjects)} here, not “{subject}”."
        )
    for _ in range(2):
        session.flush_pending_work()
        yield 1.0
    with figure_layout.compose_figure(window.panel_area, subject, settings) as figure:
        check_errors()
        yield from create_save_job(figure, options.export)
    return truncation


def _export_handout(window: MainWindow, options: argparse.Namespace) -> Job[str]:
    assert window.session.player is not None
    write_lesson = write_slide_deck if options.slides else write_web_page
    yield from write_lesson(window.features, window.session.player, options.export)
    return ""


def _export_animation(window: MainWindow, options: argparse.Namespace) -> Job[str]:
    session = window.session
    if session.player:
        yield from gif_export.record_lesson(window.features, session.player, options.export)
        return ""
    enlarged_view_id = (
        ""
        if options.view in (None, figure_layout.CANVAS_AND_PLOT, figure_layout.ALL_PANELS)
        else options.view
    )
    layout = gif_export.RecordingLayout(
        enlarged_view_id=enlarged_view_id,
        includes_left_panel=options.view == figure_layout.ALL_PANELS,
    )
    return (
        yield from gif_export.record_run(window.features, session.document, options.export, layout)
    )


def _export_table(window: MainWindow, options: argparse.Namespace) -> Job[str]:
    session, step_indices = window.session, _get_step_indices(window.session.player, options.step)
    if options.view:
        should_run = options.run or options.view == "updates"
        truncation = yield from prepare_export_state(
            window, min(step_indices, default=0), should_run
        )
        if options.view == "updates" and not session.player:
            session.editor.timeline = yield from truncate_cycle(session.timeline)
            truncation = describe_truncation(session.timeline)
        note = yield from write_view_table(_show_table_view(window, options.view), options.export)
        truncation = f"{truncation} {note}".strip()
    elif session.player:
        truncation = ""
        yield from _export_lesson_traces(window, step_indices, options.export)
    else:
        truncation = yield from scale_progress(prepare_export_state(window, 0, run=True), 0, 0.3)
        yield from scale_progress(traces.write_trace(options.export, session.timeline), 0.3, 1)
    return truncation


def _show_table_view(window: MainWindow, view_id: str) -> View:
    specs = window.panel_area.specs.values()
    view_ids = [
        spec.id
        for spec in specs
        if spec.has_table and spec.is_applicable(window.session) and spec.id != "experiments"
    ]
    if view_id not in view_ids:
        raise InputError(
            f"For a CSV, --view must be one of {', '.join(view_ids)} here, not “{view_id}”."
        )
    window.show()
    if (player := window.session.player) and player.has_open_question:
        player.close_question()  # an open question hides the view
    return window.panel_area.show_view(view_id)


def _export_lesson_traces(window: MainWindow, step_indices: range, path: Path) -> Job[None]:
    rows: list[traces.TraceRow] = []
    for step_index in step_indices:
        yield from prepare_export_state(window, step_index, run=True)
        step_rows = yield from traces.compute_trace_rows(window.session.timeline)
        rows += [{"lesson step": step_index + 1} | row for row in step_rows]
    yield from traces.write_rows(path, rows)
