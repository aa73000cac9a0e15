"""Copies and exports the table of any view whose `ViewSpec` has `has_table`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMenu

from core import tables
from core.errors import InputError
from core.files.spreadsheet import write_table
from core.jobs import Job, create_thread_job, scale_progress
from core.numbers import format_count
from core.tables import Table
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.shell.registry import ViewSpec
from gui.shell.view import View

type TableFormatter = Callable[[Table], str]


def add_copy_actions(menu: QMenu, window: WindowContext, spec: ViewSpec, prefix: str) -> None:
    for title, formatter in (
        ("text, for a spreadsheet", tables.format_text),
        ("Markdown", tables.format_markdown),
        ("LaTeX", tables.format_latex),
    ):
        menu.addAction(f"{prefix} {title}", partial(copy_table, window, spec, formatter))


def fill_table_menu(menu: QMenu, window: WindowContext, spec: ViewSpec) -> None:
    """Replace the entries of `menu` with all the commands for the table of `spec`."""
    menu.clear()
    add_copy_actions(menu, window, spec, "Copy table as")
    menu.addSeparator()
    menu.addAction("Export table as CSV…", partial(export_table, window, spec))


def copy_table(window: WindowContext, spec: ViewSpec, formatter: TableFormatter) -> None:
    def format_table() -> Job[tuple[Table, str]]:
        table = yield from scale_progress(load_table(_show_view(window, spec)), 0, 0.9)
        tables.MAX_VALUES.check_amount(tables.count_values(table))
        job = create_thread_job(lambda _: formatter(table))
        return table, (yield from scale_progress(job, 0.9, 1))

    def set_clipboard(result: tuple[Table, str]) -> None:
        table, text = result
        QApplication.clipboard().setText(text)
        row_count = format_count(len(table.rows), "row")
        window.session.post_notification(f"Copied {row_count}. {table.note}".strip())

    window.session.start_job(format_table(), set_clipboard, "Copying the table")


def export_table(window: WindowContext, spec: ViewSpec) -> None:
    def write_file(path: Path) -> Job[None]:
        note = yield from write_view_table(_show_view(window, spec), path)
        session.post_notification(f"Saved {path.name}. {note}".strip())

    session = window.session
    stem = f"{session.document.title} {spec.title.lower()}"
    with session.report_input_errors():
        if path := dialogs.ask_save_path(window, "Save the table", stem, {".csv": "CSV table"}):
            task = session.start_job(write_file(path), lambda _: None, f"Writing {path.name}")
            session.workspace.track_write(task)


def load_table(view: View) -> Job[Table]:
    """Finish the job of the visible `view`, and return its table."""
    view.sync_with_session()
    while (task := view.task) and task.is_active:
        task.run_slice(0.001)
        yield task.progress
        if not view.isVisible():
            raise InputError("The view was closed before its table was finished.")
        view.sync_with_session()
    table = view.create_table()
    return table if isinstance(table, tables.Table) else (yield from table)


def write_view_table(view: View, path: Path) -> Job[str]:
    """Write the table of `view` as CSV. Return its note, which the file cannot hold."""
    if job := view.create_csv_job(path):
        yield from job
        return ""
    table = yield from scale_progress(load_table(view), 0, 0.9)
    yield from scale_progress(write_table(path, table), 0.9, 1)
    return table.note


def _show_view(window: WindowContext, spec: ViewSpec) -> View:
    view = window.panel_area.show_view(spec.id)
    assert isinstance(view, View)
    if not view.isVisible():
        raise InputError(f"“{spec.title}” is hidden until the question is answered.")
    return view
