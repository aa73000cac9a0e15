"""Creates the first window from the files or lesson given on the command line."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from core.document.document import Document
from core.document.editor import Editor
from core.document.validation import validate_document
from core.errors import InputError
from core.files.editors import load_editor
from core.files.puzzles import PUZZLE_SUFFIXES, has_suffix, load_puzzle
from core.jobs import run_job
from gui.app.features import FEATURES
from gui.shell.files.file_types import are_pattern_files, is_lesson_file
from gui.shell.window.main_window import MainWindow
from gui.teaching.lessons.loading import (
    UnfinishedLessonError,
    check_equations,
    load_lesson,
    open_unfinished_lesson,
)
lazy from core.files.attention_memories import read_memories
lazy from core.files.imports import NO_DOCUMENT, ImportRequest
lazy from core.files.patterns import (
    AmbiguousInputError,
    ImportOptions,
    convert_source,
    load_files,
    parse_shape,
)
lazy from core.files.patterns.options import Shape
lazy from core.files.proposals import infer_pairing, propose_document
lazy from gui.views.importing import workflow


def open_window(
    data_directory: Path,
    files: Sequence[Path],
    lesson: Path | None,
    shape: str | None = None,
    is_interactive: bool = True,
    document: Document | None = None,
) -> MainWindow:
    """Create a window for `files`, `lesson` or `document`. Invalid input raises first.

    `shape` is the text of --shape. Unless `is_interactive`, ambiguous patterns raise too.
    """
    if has_suffix(files, PUZZLE_SUFFIXES) and not lesson and shape is None:
        document = load_puzzle(files[0])
    if document:
        return MainWindow(FEATURES, data_directory, Editor(document))
    if are_pattern_files(files):
        if lesson:
            raise InputError("Open either a lesson or pattern files, not both.")
        return _open_pattern_window(
            data_directory, files, None if shape is None else parse_shape(shape), is_interactive
        )
    if shape is not None:
        raise InputError("--shape goes with pattern files, such as a .csv or a .png.")
    lesson_file = files[0] if is_lesson_file(files) else None
    editor = run_job(load_editor(files[0])) if files and not lesson_file else None
    path = lesson_file or lesson
    try:
        is_user_lesson = lesson_file is not None
        player = run_job(load_lesson(path, FEATURES.view_ids, is_user_lesson)) if path else None
    except UnfinishedLessonError:
        if not (is_interactive and path):
            raise
        window = MainWindow(FEATURES, data_directory)
        open_unfinished_lesson(window, path)
        return window
    if player and not is_interactive:
        check_equations(player.lesson)
    window = MainWindow(FEATURES, data_directory, editor)
    if player:
        window.session.set_lesson_player(player)
        with window.session.report_input_errors():
            check_equations(player.lesson)
    return window


def load_attention_document(files: Sequence[Path]) -> Document:
    source = run_job(load_files(files, in_color=True))
    return validate_document(run_job(read_memories(source, NO_DOCUMENT)).create_document())


def _open_pattern_window(
    data_directory: Path, files: Sequence[Path], shape: Shape | None, is_interactive: bool
) -> MainWindow:
    source = run_job(load_files(files))
    if shape:
        patterns = run_job(convert_source(source, ImportOptions(shape=shape)))
        request = ImportRequest(patterns, "network", infer_pairing(patterns))
    else:
        request = run_job(propose_document(source, NO_DOCUMENT))
    if request.patterns.ambiguity and not (is_interactive or request.has_weights):
        raise AmbiguousInputError(request.patterns)
    if is_interactive and request.needs_confirmation:
        window = MainWindow(FEATURES, data_directory)
        # Once it is shown.
        QTimer.singleShot(
            0, window, partial(workflow.apply_or_confirm_import, window, request, True)
        )
        return window
    window = MainWindow(FEATURES, data_directory, Editor(request.apply_to(NO_DOCUMENT)))
    if is_interactive:
        workflow.show_import_summary(window, request, NO_DOCUMENT)
    return window
