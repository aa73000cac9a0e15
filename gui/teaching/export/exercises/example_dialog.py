"""The dialog “Calculate an example”, which saves one sheet and its worked solution."""

from functools import partial

from core.lessons.exercises.examples import (
    ExerciseSettings,
    build_exercise,
    create_example,
    draw_secret_seed,
)
from gui.shell.context import WindowContext
from gui.shell.files import dialogs
from gui.teaching.export.exercises.files import get_solution_path, save_exercise
from gui.widgets.form_dialog import FormDialog


def open_exercise_dialog(window: WindowContext) -> None:
    settings = ExerciseSettings(seed=draw_secret_seed())
    FormDialog(window, "Calculate an example", settings, "Save…", partial(_export_exercise, window))


def _export_exercise(window: WindowContext, settings: ExerciseSettings) -> None:
    document = create_example(settings, window.session.document)
    exercise = build_exercise(document)
    path = dialogs.ask_save_path(window, "Save the sheet", exercise.title, {".pdf": "PDF sheet"})
    if path is None:
        return
    save_exercise(exercise, path, settings.printed_seed)
    open_button = (
        "Open this network",
        partial(window.document_manager.create_document, lambda: document, "Building"),
    )
    buttons = [] if settings.exercise == "own" else [open_button]
    window.session.post_notification(
        f"Saved {path.name} and {get_solution_path(path).name}", *buttons
    )
