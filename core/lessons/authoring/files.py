"""Loads and saves the lesson of a `LessonEditor`, as `core.files.editors` does for a document."""

from pathlib import Path

from msgspec.structs import replace

from core.files.editors import SavedVersion, compute_digest
from core.jobs import Job
from core.lessons.authoring.editor import LessonEditor
from core.lessons.reader import read_lesson
from core.lessons.schema import Lesson
from core.lessons.writer import save_lesson


def load_lesson_editor(path: Path) -> Job[LessonEditor]:
    """The lesson need not be playable."""
    file_digest = compute_digest(path)
    yield 0.0
    editor = LessonEditor(read_lesson(path), path)
    editor.file_digest = file_digest
    return editor


def save_lesson_editor(
    editor: LessonEditor, path: Path, overwrite: bool
) -> Job[SavedVersion | None]:
    """Return None without writing if the file has changed on disk, unless `overwrite` is set."""
    content_version, lesson = editor.content_version, mark_unfinished(editor)
    if not overwrite and compute_digest(path) not in (None, editor.file_digest):
        return None
    yield 0.0
    save_lesson(lesson, path)
    return SavedVersion(content_version, compute_digest(path))


def mark_unfinished(editor: LessonEditor) -> Lesson:
    return replace(editor.lesson, unfinished=editor.lesson is not editor.playable_lesson)
