"""Loads files, directories and the clipboard. Each is parsed once, independently of options."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from core.errors import InputError
from core.files.disk import read_file_bytes
from core.files.patterns.dataset import Dataset, prefix_errors
from core.files.patterns.images import IMAGE_SUFFIXES
from core.jobs import Job, scale_progress
from core.limits import MAX_PATTERN_CELLS
lazy from core.files.patterns.formats import parse_file
lazy from core.files.patterns.variables import VariableSet, create_datasets

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".pat", ".npy", ".npz", ".mat")
_OTHER_SUFFIXES = (".xlsx", ".json", ".idx", ".idx3-ubyte", ".gz", ".py", ".m", ".tex")
DATA_SUFFIXES = _TABLE_SUFFIXES + _OTHER_SUFFIXES
SUFFIXES = IMAGE_SUFFIXES + DATA_SUFFIXES


class ImportSource(Struct, frozen=True, eq=False):
    """Parsed files: the input of `convert_source`."""

    name: str
    datasets: tuple[Dataset, ...]
    skipped_files: tuple[str, ...] = ()  # the other files of a directory

    @property
    def title(self) -> str:
        return Path(self.name).stem if self.datasets[0].file else self.datasets[0].name

    @property
    def variables(self) -> tuple[str, ...]:
        """The arrays to choose from, where one file has several."""
        one_file = len({dataset.file for dataset in self.datasets}) == 1
        names = tuple(dataset.variable for dataset in self.datasets if dataset.variable)
        return names if one_file and len(names) > 1 else ()

    @property
    def kinds(self) -> set[str]:
        return {dataset.kind for dataset in self.datasets}


def load_files(paths: Sequence[Path], in_color: bool = False) -> Job[ImportSource]:
    """Parse files, and the pattern files in directories, in order.

    With `in_color`, images keep three channels, which `convert_source` does not accept.
    """
    if not paths:
        raise InputError("Name at least one file to read patterns from.")
    listings = [_list_files(path) for path in paths]
    files = [file for matches, _ in listings for file in matches]
    datasets: list[Dataset] = []
    cells = 0
    for index, file in enumerate(files):
        with read_file_bytes(file) as data:
            job = _parse_bytes(data, file, MAX_PATTERN_CELLS.maximum // len(files), in_color)
            parsed = yield from scale_progress(job, index / len(files), (index + 1) / len(files))
            cells += sum(dataset.values.size for dataset in parsed)
            MAX_PATTERN_CELLS.check_amount(cells)
        datasets += parsed
    name = paths[0].absolute().name if len(paths) == 1 else f"{len(files):,} files"
    skipped_files = tuple(_decode_filename(file.name) for _, rest in listings for file in rest)
    return ImportSource(_decode_filename(name), tuple(datasets), skipped_files)


def load_clipboard(data: bytes, in_color: bool = False) -> Job[ImportSource]:
    """Parse the clipboard: UTF-8 text, or a picture as PNG."""
    with prefix_errors("Cannot read the clipboard: "):
        datasets = yield from _parse_bytes(
            data, Path("Pasted"), MAX_PATTERN_CELLS.maximum, in_color
        )
    return ImportSource("the clipboard", tuple(replace(dataset, file="") for dataset in datasets))


def list_input_files(paths: Sequence[Path]) -> list[Path]:
    """The files that `load_files` reads for `paths`."""
    return [file for path in paths for file in _list_files(path)[0]]


def _list_files(path: Path) -> tuple[list[Path], list[Path]]:
    """The files to import and the files to skip. A directory is sorted in natural order."""
    try:
        if not path.is_dir():
            return [path], []
        files = [file for file in path.iterdir() if file.is_file() and file.name[0] != "."]
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror}.") from error
    files.sort(key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name.casefold()))
    for suffixes in (IMAGE_SUFFIXES, _TABLE_SUFFIXES, _OTHER_SUFFIXES):
        if matches := [file for file in files if file.suffix.lower() in suffixes]:
            return matches, [file for file in files if file.suffix.lower() not in suffixes]
    raise InputError(f"Cannot read {path.name}: the directory has no pictures or pattern files.")


def _parse_bytes(data: bytes, file: Path, max_cells: int, in_color: bool) -> Job[list[Dataset]]:
    parsed = yield from parse_file(data, file.suffix.lower(), max_cells, in_color=in_color)
    datasets = create_datasets(parsed) if isinstance(parsed, VariableSet) else parsed
    stem, filename = _decode_filename(file.stem), _decode_filename(file.name)
    names = [dataset.variable or f"{stem} {n}" for n, dataset in enumerate(datasets, 1)]
    return [
        replace(dataset, name=dataset.name or (name if names[1:] else stem), file=filename)
        for dataset, name in zip(datasets, names, strict=True)
    ]


def _decode_filename(name: str) -> str:
    """Replace the bytes of `name` that are not UTF-8, which Python keeps as lone surrogates."""
    return os.fsencode(name).decode(errors="replace")
