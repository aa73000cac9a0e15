"""Reading and writing files, each on a usual input and on one ten times as large."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.timing import BenchmarkResult, format_duration, measure_min_seconds
from core import read_patterns
from core.files import hebb
from core.files.matrices import MATRIX_FORMATS, read_weights, write_patterns, write_weights
from core.files.patterns import ImportOptions, convert_source, load_files
from core.jobs import Job, run_job
from core.models.hopfield.memories import create_picture_network

RNG = np.random.default_rng(0)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with tempfile.TemporaryDirectory() as directory:
        for group in (_measure_digits, _measure_images, _measure_patterns, _measure_weights):
            yield from group(Path(directory))


def _measure_row(name: str, function: Callable[[], object]) -> BenchmarkResult:
    return BenchmarkResult(name, format_duration(measure_min_seconds(function, 3)), "", None)


def _measure_digits(directory: Path) -> Iterator[BenchmarkResult]:
    """A label and 784 greys a row, a fifth of them inked, as in MNIST."""
    path = directory / "digits.csv"
    for count in (1_000, 10_000):
        table = RNG.integers(0, 256, (count, 785)) * (RNG.random((count, 785)) < 0.2)
        table[:, 0] = RNG.integers(0, 10, count)
        np.savetxt(path, table, fmt="%d", delimiter=",")
        elapsed = measure_min_seconds(partial(read_patterns, path))
        ratio = elapsed / measure_min_seconds(partial(np.loadtxt, path, delimiter=","))
        measured = f"{format_duration(elapsed)}, {ratio:.2f}× `numpy.loadtxt`"
        has_target = count == 10_000
        yield BenchmarkResult(
            f"read {count:,} digits from CSV",
            measured,
            "2×" * has_target,
            ratio <= 2 if has_target else None,
        )
    source = run_job(load_files([path]))
    for name, options in (
        ("threshold", ImportOptions(threshold=99)),
        ("size", ImportOptions(fit=(16, 16))),
    ):
        yield _measure_row(
            f"preview them at another {name}",
            partial(_run_job, partial(convert_source, source, options)),
        )


def _measure_images(directory: Path) -> Iterator[BenchmarkResult]:
    blobs = Image.fromarray(RNG.integers(0, 256, (30, 40, 3), np.uint8))
    for size in ((1_280, 960), (4_000, 3_000)):
        for path in (directory / "photo.jpg", directory / "photo.png"):
            blobs.resize(size).save(path)
            name = f"read a {size[0]}×{size[1]} {path.suffix} at 64×64"
            yield _measure_row(name, partial(read_patterns, path, (64, 64)))


def _measure_patterns(directory: Path) -> Iterator[BenchmarkResult]:
    for count in (20, 200):
        spins = np.array([-1, 1], np.int8)
        pixels = RNG.choice(spins, (count, 64, 64))
        names, description = [str(n) for n in range(count)], f"{count} patterns of 64×64"
        drawn = ("\n".join(map("".join, np.where(grid > 0, "#", "."))) for grid in pixels)
        (directory / "drawn.txt").write_text("\n\n".join(drawn))
        yield _measure_row(
            f"read {description}, drawn in text", partial(read_patterns, directory / "drawn.txt")
        )
        script = "\n".join(f"p{n} = np.array({grid.tolist()})" for n, grid in enumerate(pixels))
        (directory / "script.py").write_text(script)
        read_script = partial(read_patterns, directory / "script.py")
        yield _measure_row(f"read {description}, in a script", read_script)
        for path in (directory / f"patterns{suffix}" for suffix in MATRIX_FORMATS):
            write = partial(write_patterns, path, pixels, names)
            yield _measure_round_trip(
                f"{description}, {path.suffix}",
                partial(_run_job, write),
                partial(read_patterns, path),
            )
        path = directory / "document.hebb"
        save = partial(hebb.save_document, create_picture_network(pixels), path)
        yield _measure_round_trip(f"{description}, .hebb", save, partial(hebb.load_document, path))


def _measure_weights(directory: Path) -> Iterator[BenchmarkResult]:
    for size in (320, 1_024):
        weights = RNG.normal(size=(size, size))
        for path in (directory / f"weights{suffix}" for suffix in MATRIX_FORMATS):
            write, read = partial(write_weights, path, weights), partial(read_weights, path)
            name = f"{size}×{size} weights, {path.suffix}"
            yield _measure_round_trip(name, partial(_run_job, write), partial(_run_job, read))


def _run_job(start: Callable[[], Job[object]]) -> object:
    return run_job(start())


def _measure_round_trip(
    description: str, write: Callable[[], object], read: Callable[[], object]
) -> BenchmarkResult:
    times = " / ".join(
        format_duration(measure_min_seconds(function, 3)) for function in (write, read)
    )
    return BenchmarkResult(f"write / read {description}", times, "", None)
