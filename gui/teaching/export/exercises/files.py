"""Writes exercises as two PDFs: one for the students, and one with the answers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QFontMetricsF, QPainter

from core.errors import InputError
from core.files.disk import read_file_bytes, replace_files
from core.jobs import Job, run_job, scale_progress
from core.lessons.exercises.class_set import ClassSet, format_key_header
from core.lessons.exercises.examples import build_exercise
from core.lessons.exercises.sheet import Exercise
from core.numbers import format_count
from gui.teaching.export.exercises import layout, pages
from gui.widgets.rendering.figures import create_pdf_writer

_CHECKSUM_PREFIX = b"%Hebbscope-SHA256 "


def get_solution_path(sheet_path: Path) -> Path:
    return sheet_path.with_stem(f"{sheet_path.stem}-solution")


def get_key_path(sheets_path: Path) -> Path:
    return sheets_path.with_stem(f"{sheets_path.stem}-key")


def check_output_paths(sheet_path: Path, answers_path: Path) -> None:
    """Refuse to replace a file at `answers_path` that the user may have made or changed."""
    if sheet_path.suffix.lower() != ".pdf":
        raise InputError(
            f"Cannot write {sheet_path.name}: an exercise's file name must end in .pdf."
        )
    if answers_path.exists(follow_symlinks=False) and not _is_generated_pair(
        sheet_path, answers_path
    ):
        raise InputError(
            f"The answers would replace {answers_path.name}. "
            "Move that file, or choose another name for the sheet."
        )


def save_exercise(exercise: Exercise, path: Path, seed: int | None = None) -> None:
    """Write the sheet to `path`, and beside it the solution, which alone states `seed`."""
    check_output_paths(path, get_solution_path(path))
    subtitle = "Worked solution" + ("" if seed is None else f" · seed {seed}")
    sheet, solution = (
        run_job(_print_pages(exercise.title, document_pages))
        for document_pages in (
            layout.layout_sheet(exercise),
            layout.layout_solution(exercise, subtitle),
        )
    )
    _write_pair(path, sheet, get_solution_path(path), solution)


def save_class_set(class_set: ClassSet, path: Path) -> Job[str]:
    """Write all sheets to `path` and the marking key beside it. Return a message for the user."""
    key_path, header, count = get_key_path(path), class_set.settings.header, len(class_set.names)
    check_output_paths(path, key_path)
    key_rows: list[list[str]] = []
    with _open_pdf(header or "Class set") as pdf:
        for index, (name, variant) in enumerate(
            zip(class_set.names, class_set.variants, strict=True)
        ):
            yield (progress := 0.9 * index / count)
            exercise = build_exercise(variant.create_document())
            key_rows.append(class_set.format_key_row(index, exercise))
            yield progress
            for page in layout.layout_sheet(exercise, header, name, index + 1):
                yield progress
                pdf.add_page(page)
    key_job = layout.layout_key(class_set, [format_key_header(exercise), *key_rows])
    key_pages = yield from scale_progress(key_job, 0.9, 0.93)
    key = yield from scale_progress(_print_pages("Marking key", key_pages), 0.93, 1)
    check_output_paths(path, key_path)
    _write_pair(path, pdf.content, key_path, key)
    return (
        f"Saved {format_count(count, 'sheet')} in {path.name}, and the marking key in "
        f"{key_path.name}.{_describe_missing_glyphs([header, *class_set.names])}"
    )


def _describe_missing_glyphs(texts: Sequence[str]) -> str:
    metrics = QFontMetricsF(pages.get_print_font(13))
    missing = {c for c in set("".join(texts)) if c.isalpha() and not metrics.inFontUcs4(ord(c))}
    text = next((text for text in texts if not missing.isdisjoint(text)), "")
    return text and f" No installed font has the letters of “{text}”: install one, and save again."


class _PdfDocument:
    def __init__(self, title: str) -> None:
        self._buffer = QBuffer()
        self._buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self._writer = create_pdf_writer(self._buffer, title)
        self._writer.setResolution(pages.RESOLUTION)
        self._writer.setPageSize(pages.get_page_size())
        self._writer.setPageMargins(QMarginsF())
        self.painter = QPainter(self._writer)
        self._is_empty = True

    def add_page(self, page: pages.Page) -> None:
        if not self._is_empty:
            self._writer.newPage()
        self._is_empty = False
        pages.paint_page(self.painter, page)

    @property
    def content(self) -> bytes:
        """The PDF, once `painter` has ended."""
        return bytes(self._buffer.data().data())


@contextmanager
def _open_pdf(title: str) -> Iterator[_PdfDocument]:
    pdf = _PdfDocument(title)
    with pdf.painter:
        yield pdf


def _print_pages(title: str, document_pages: Sequence[pages.Page]) -> Job[bytes]:
    with _open_pdf(title) as pdf:
        for index, page in enumerate(document_pages):
            yield index / len(document_pages)
            pdf.add_page(page)
    return pdf.content


def _write_pair(sheet_path: Path, sheet: bytes, answers_path: Path, answers: bytes) -> None:
    """Write both files, or neither."""
    with replace_files([sheet_path, answers_path]) as (temporary_sheet, temporary_answers):
        temporary_sheet.write_bytes(sheet)
        temporary_answers.write_bytes(_add_checksum(sheet, answers))


def _add_checksum(sheet: bytes, solution: bytes) -> bytes:
    """`solution` with a PDF comment that hashes both files. It shifts no object's offset."""
    body, keyword, tail = solution.rpartition(b"startxref")
    digest = sha256(sheet + solution).hexdigest().encode()
    return body + _CHECKSUM_PREFIX + digest + b"\n" + keyword + tail


def _is_generated_pair(sheet_file: Path, solution_file: Path) -> bool:
    """Whether `_write_pair` wrote these two files together, and both are unmodified."""
    if not (sheet_file.is_file() and solution_file.is_file()):
        return False
    with read_file_bytes(sheet_file) as sheet, read_file_bytes(solution_file) as solution:
        original = re.sub(_CHECKSUM_PREFIX + rb"\w+\n", b"", solution)
        return _add_checksum(sheet, original) == solution
