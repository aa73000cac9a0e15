"""Handlers of the Export menu's actions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from core.errors import InputError
from core.files.traces import write_trace
from core.jobs import Job, scale_progress
from core.lessons.player import LessonPlayer
from gui.shell.files import dialogs
from gui.shell.registry import Feature
from gui.shell.window.main_window import MainWindow
from gui.teaching.export import figure_layout
from gui.teaching.lessons.loading import create_checked_player
from gui.widgets.rendering import figures
from gui.widgets.rendering.settings import DEFAULT_SETTINGS, FigureSettings
lazy from gui.teaching.export.gif_export import get_recording_layout, record_lesson, record_run
lazy from gui.teaching.export.slide_deck import write_slide_deck
lazy from gui.teaching.export.web_page import write_web_page

GIF_FORMATS = {".gif": "Looping GIF"}


def copy_figure(
    window: MainWindow, subject: str = "", settings: FigureSettings = DEFAULT_SETTINGS
) -> None:
    def copy_to_clipboard() -> None:
        with figure_layout.compose_figure(window.panel_area, subject, settings) as figure:
            QApplication.clipboard().setImage(figures.render_image(figure))
        window.session.post_notification("The figure is on the clipboard.")

    subject = subject or figure_layout.get_default_subject(window.panel_area)
    figure_layout.call_when_ready(window.panel_area, subject, copy_to_clipboard)


def export_figure(window: MainWindow, subject: str, settings: FigureSettings) -> None:
    def save_to_file(path: Path) -> None:
        with figure_layout.compose_figure(window.panel_area, subject, settings) as figure:
            job = figures.create_save_job(figure, path)
        _start_threaded_write(window, job, path)

    if path := dialogs.ask_save_path(
        window, "Save the figure", _get_document_title(window), figures.FIGURE_FORMATS
    ):
        task = figure_layout.call_when_ready(
            window.panel_area, subject, partial(save_to_file, path)
        )
        window.session.workspace.track_write(task)


def export_run(window: MainWindow) -> None:
    session = window.session
    if path := dialogs.ask_save_path(
        window, "Save the run", _get_document_title(window), GIF_FORMATS
    ):
        timeline, layout = session.timeline, get_recording_layout(window.panel_area)
        job = record_run(
            window.features,
            timeline.start,
            path,
            layout,
            session.playback.speed,
            timeline.head.clock,
        )
        _start_sliced_write(window, job, path)


def export_lesson_gif(window: MainWindow) -> None:
    _export_lesson(window, record_lesson, GIF_FORMATS)


def export_web_page(window: MainWindow) -> None:
    _export_lesson(window, write_web_page, {".html": "Web page"})


def export_slide_deck(window: MainWindow) -> None:
    _export_lesson(window, write_slide_deck, {".pdf": "PDF slides"})


def _export_lesson(
    window: MainWindow,
    write_lesson: Callable[[Feature, LessonPlayer, Path], Job[None]],
    formats: dict[str, str],
) -> None:
    """Export the lesson that is being edited, or else the one that is playing."""
    session = window.session
    # A trial's own lesson lacks the unfinished steps.
    editor = session.workspace.lesson_editor if session.workspace.is_trial_open else None
    source = editor or session.lesson_editor or session.player
    if source is None:
        return

    def write_file(path: Path) -> Job[None]:
        if isinstance(source, LessonPlayer):
            player = source
        else:
            try:
                job = create_checked_player(source.lesson, session.view_ids)
                player = yield from scale_progress(job, 0, 0)
            except InputError as error:
                raise InputError(f"Cannot write {path.name}: {error}") from error
        yield from write_lesson(window.features, player, path)

    if path := dialogs.ask_save_path(window, "Save the lesson", source.lesson.title, formats):
        _start_sliced_write(window, write_file(path), path)


def export_trace(window: MainWindow) -> None:
    if path := dialogs.ask_save_path(
        window, "Save the trace", _get_document_title(window), {".csv": "CSV table"}
    ):
        _start_sliced_write(window, write_trace(path, window.session.timeline), path)


def _get_document_title(window: MainWindow) -> str:
    return window.session.document.title


def _start_sliced_write(window: MainWindow, job: Job[str | None], path: Path) -> None:
    task = window.session.start_job(
        job, partial(_notify_saved, window, path), f"Writing {path.name}"
    )
    window.session.workspace.track_write(task)


def _start_threaded_write(window: MainWindow, job: Job[None], path: Path) -> None:
    task = window.session.start_thread_job(
        job, lambda _: _notify_saved(window, path), f"Writing {path.name}"
    )
    window.session.workspace.track_write(task)


def _notify_saved(window: MainWindow, path: Path, note: str | None = None) -> None:
    window.session.post_notification(f"Saved {path.name}. {note}" if note else f"Saved {path.name}")
