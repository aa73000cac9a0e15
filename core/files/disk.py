"""Whole-file reads and atomic writes. Errors name the file; a failed write changes nothing."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from core.errors import InputError
from core.limits import MAX_FILE_BYTES

_pending_cleanups: set[Callable[[], None]] = set()


@contextmanager
def read_file_bytes(path: Path) -> Iterator[bytes]:
    """Yield the bytes of `path`. An `InputError` from the block is prefixed with the file name."""
    try:
        if not path.is_file():
            raise InputError("it is a directory." if path.is_dir() else "there is no such file.")
        MAX_FILE_BYTES.check_amount(path.stat().st_size)
        yield path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except InputError as error:
        # Re-raise the same object, so that a subclass keeps its attributes.
        error.args = (f"Cannot read {path.name}: {error}",)
        raise


@contextmanager
def replace_file(path: Path) -> Iterator[Path]:
    """Yield a temporary file that replaces `path` unless the block raises."""
    with replace_files([path]) as (temp_path,):
        yield temp_path


@contextmanager
def replace_files(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a temporary file per path. All replace their targets, unless the block raises."""
    targets = [path.resolve() for path in paths]  # write to a symlink's target
    temp_paths = [
        target.with_name(f".{uuid.uuid4().hex[:12]}.draft{target.suffix}") for target in targets
    ]
    transaction = _FileTransaction(dict(zip(temp_paths, targets, strict=True)))
    try:
        for path, target in zip(paths, targets, strict=True):
            if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
                raise InputError(
                    f"Cannot write {path.name}: it is read-only or not a regular file."
                )
        with _register_cleanup(transaction.close):
            for temp_path in temp_paths:
                temp_path.touch()
            yield temp_paths
            transaction.commit()
    except OSError as error:
        names = " and ".join(path.name for path in paths)
        raise InputError(f"Cannot write {names}: {error.strerror or error}.") from error


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """Like `tempfile.TemporaryDirectory`, but `run_pending_cleanups` removes it too."""
    directory = Path(tempfile.gettempdir(), f"hebbscope-{uuid.uuid4().hex}")
    with _register_cleanup(partial(shutil.rmtree, directory, ignore_errors=True)):
        directory.mkdir(mode=0o700)
        yield directory


def run_pending_cleanups() -> None:
    """Remove all temporary files and directories, before an exit that does not unwind."""
    for cleanup in _pending_cleanups.copy():
        with suppress(OSError):
            cleanup()


@contextmanager
def _register_cleanup(cleanup: Callable[[], None]) -> Iterator[None]:
    _pending_cleanups.add(cleanup)
    try:
        yield
    finally:
        try:
            cleanup()
        finally:
            _pending_cleanups.remove(cleanup)


class _FileTransaction:
    """Temporary files that replace their targets together. `close` is idempotent."""

    def __init__(self, targets_by_temp_path: dict[Path, Path]) -> None:
        self._targets_by_temp_path = targets_by_temp_path
        self._is_committed = False

    def commit(self) -> None:
        for temp_path, target in self._targets_by_temp_path.items():
            with temp_path.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temp_path)
        self._is_committed = True

    def close(self) -> None:
        """Rename the remaining temporary files if committed, and delete any that are left."""
        try:
            for temp_path, target in self._targets_by_temp_path.items():
                if self._is_committed and temp_path.exists():
                    _replace_target(temp_path, target)
        finally:
            for temp_path in self._targets_by_temp_path:
                temp_path.unlink(missing_ok=True)


def _replace_target(temp_path: Path, target: Path) -> None:
    try:
        temp_path.replace(target)
    except PermissionError as error:  # The target was writable, so on Windows it is locked.
        raise InputError(
            f"Cannot replace {target.name}: another program may have it open. "
            "Close it there, or choose another name."
        ) from error
