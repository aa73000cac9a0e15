"""A crash copy on disk: `NAME.hebb` or, for a lesson, `NAME.toml`; `NAME.json` gives its origin."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from core.files.disk import replace_file

MAX_LABEL_BYTES = 2**20


class StepLabel(NamedTuple):
    lesson_path: str
    lesson_title: str
    step_index: int
    step_title: str


class CopyLabel(NamedTuple):
    """Stored as a JSON array. Release 0.1.0 wrote only the first two items."""

    name: str = "a document"
    origin: str = ""  # the path of the file that the document was opened from
    file_digest: str | None = None  # of that file when it was last loaded or saved
    step: StepLabel | None = None


def list_copies(directory: Path, suffixes: Sequence[str]) -> list[tuple[Path, float]]:
    """(path, modification time) of each copy, oldest first."""
    copies = []
    for path in (path for suffix in suffixes for path in directory.glob(f"[!.]*{suffix}")):
        try:
            copies.append((path, path.stat().st_mtime))
        except OSError:  # Its window has just removed it.
            continue
    return sorted(copies, key=lambda copy: copy[1])


def write_copy(path: Path, write_content: Callable[[Path], None], label: CopyLabel) -> None:
    with replace_file(path.with_suffix(".json")) as draft:
        draft.write_text(json.dumps(label), "ascii")  # The escapes preserve non-UTF-8 paths.
    write_content(path)


def remove_copy(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(".json").unlink(missing_ok=True)


def read_label(path: Path) -> CopyLabel:
    """The label of the copy at `path`. Each missing or invalid item takes its default."""
    try:
        with path.with_suffix(".json").open("rb") as file:
            items = json.loads(file.read(MAX_LABEL_BYTES))
    except OSError, ValueError, RecursionError:
        return CopyLabel()
    if not isinstance(items, list):
        return CopyLabel()
    name, origin, file_digest, step, *_ = [*items, None, None, None, None]
    return CopyLabel(
        name if isinstance(name, str) and name else CopyLabel().name,
        origin if isinstance(origin, str) and "\0" not in origin else "",
        file_digest if isinstance(file_digest, str) else None,
        _parse_step(step),
    )


def _parse_step(value: object) -> StepLabel | None:
    try:
        step = msgspec.convert(value, StepLabel)
    except msgspec.ValidationError:
        return None
    return step if "\0" not in step.lesson_path and step.step_index >= 0 else None
