"""Registration of the Export menu's actions: figures, animations, traces and exercises."""

from gui.shell.registry import ActionSpec, Feature
from gui.shell.session import Session
from gui.shell.window.main_window import get_main_window
lazy from gui.teaching.export.actions import (
    copy_figure,
    export_lesson_gif,
    export_run,
    export_slide_deck,
    export_trace,
    export_web_page,
)
lazy from gui.teaching.export.dialog import FigureDialog
lazy from gui.teaching.export.exercises.class_set_dialog import ClassSetDialog
lazy from gui.teaching.export.exercises.example_dialog import open_exercise_dialog

EXPORT_MENU = "File/Export"


def _has_lesson(session: Session) -> bool:
    return session.player is not None or session.lesson_editor is not None


FEATURE = Feature(
    actions=(
        ActionSpec(
            "export-figure",
            "Figure…",
            lambda window: FigureDialog(get_main_window(window)),
            EXPORT_MENU,
            "Save any view as PNG, SVG or PDF",
            shortcuts="Ctrl+E",
            section=70,
            needs_network=False,
        ),
        ActionSpec(
            "copy-figure",
            "Copy",
            lambda window: copy_figure(get_main_window(window)),
            EXPORT_MENU,
            "Copy the table in focus, or else a figure of the canvas or the enlarged panel",
            shortcuts="Ctrl+C",
            section=70,
            needs_network=False,
        ),
        ActionSpec(
            "export-run",
            "This run as a GIF…",
            lambda window: export_run(get_main_window(window)),
            EXPORT_MENU,
            "Film the run from the last edit to its end, with the views on show",
            section=80,
        ),
        ActionSpec(
            "export-web-page",
            "This lesson as a web page…",
            lambda window: export_web_page(get_main_window(window)),
            EXPORT_MENU,
            "One HTML file that plays the lesson in any browser, without a network",
            section=80,
            is_applicable=_has_lesson,
            needs_network=False,
        ),
        ActionSpec(
            "export-slides",
            "This lesson as slides…",
            lambda window: export_slide_deck(get_main_window(window)),
            EXPORT_MENU,
            "A 16:9 PDF with a page for each step, and another for each answer",
            section=80,
            is_applicable=_has_lesson,
            needs_network=False,
        ),
        ActionSpec(
            "export-lesson",
            "This lesson as a GIF…",
            lambda window: export_lesson_gif(get_main_window(window)),
            EXPORT_MENU,
            "Film the whole lesson, as Play all shows it",
            section=80,
            is_applicable=_has_lesson,
            needs_network=False,
        ),
        ActionSpec(
            "export-trace",
            "Trace…",
            lambda window: export_trace(get_main_window(window)),
            EXPORT_MENU,
            "Save the numbers behind the plots as CSV, a row for each update",
            section=90,
        ),
        ActionSpec(
            "export-exercise",
            "Calculate an example…",
            lambda window: open_exercise_dialog(window),
            EXPORT_MENU,
            "A sheet for pencil and paper, and its worked solution, as PDF",
            section=100,
            needs_network=False,
        ),
        ActionSpec(
            "export-class-set",
            "Class set…",
            lambda window: ClassSetDialog(window),
            EXPORT_MENU,
            "A different sheet for each student, and a marking key, as PDF",
            section=100,
            needs_network=False,
        ),
    ),
)
