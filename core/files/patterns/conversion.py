"""Converts a parsed source to patterns of ±1, according to `ImportOptions`."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from core.arrays import Bools, Spins, to_spins
from core.errors import InputError
from core.files.patterns.binarization import (
    binarize_images,
    compute_midpoint,
    convert_to_gray,
    describe_outliers,
)
from core.files.patterns.dataset import Dataset, NumericArray, format_excerpt, prefix_errors
from core.files.patterns.labels import describe_possible_labels, extract_labels
from core.files.patterns.layout import list_layout_conventions, split_dataset
from core.files.patterns.options import (
    ImportConvention,
    ImportOptions,
    PatternLayout,
    Shape,
    format_shape,
)
from core.files.patterns.slicing import PatternStack
from core.files.patterns.source import ImportSource, load_files
from core.jobs import Job, run_job
from core.limits import MAX_NEURONS, MAX_PATTERN_CELLS
from core.numbers import format_count, format_number

_CELLS_PER_SLICE = 500_000
_MAX_STEM_LENGTH = 10  # a longer file name would hide the numbers of its patterns
_SUGGESTED_MAX_SIDE = 64  # up to this many neurons a side, every rule can be used
PathLike = str | os.PathLike[str]


class ImportedPatterns(Struct, frozen=True, kw_only=True, eq=False):
    """The patterns, with the source and options needed to convert them again."""

    pixels: Spins  # (P, rows, cols); ink is +1; int64 from `read_patterns`
    names: tuple[str, ...]
    conventions: tuple[ImportConvention, ...]
    ambiguity: str  # if not empty, all this is only the best guess
    source: ImportSource
    options: ImportOptions
    shape: Shape  # before fitting
    layout: PatternLayout
    variable: str
    threshold: float
    levels: tuple[float, float]  # the range in which a threshold makes sense
    values: NumericArray | None  # like `pixels`, before the threshold, if they come from one table

    def select_patterns(self, take: list[int]) -> ImportedPatterns:
        """Keep the indices in `take`. `self` must hold all patterns of the source."""
        return replace(
            self,
            pixels=self.pixels[take],
            names=tuple(self.names[index] for index in take),
            values=None if self.values is None else self.values[take],
            options=replace(self.options, take=tuple(take)),
        )


class AmbiguousInputError(InputError):
    """The input has several valid interpretations. `guess` holds the most likely."""

    def __init__(self, guess: ImportedPatterns) -> None:
        super().__init__(f"Cannot be sure how to read {guess.ambiguity}")
        self.guess = guess


def read_patterns(
    path: PathLike | Sequence[PathLike], shape: Shape | None = None, **changes: object
) -> ImportedPatterns:
    """Read a file, a directory or a list of them. `changes` are fields of `ImportOptions`."""
    options = ImportOptions().apply_changes(shape=shape, **changes)
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else [*map(Path, path)]
    patterns = run_job(convert_source(run_job(load_files(paths)), options))
    # Scripts compute products such as `x @ x`, which overflow in int8.
    patterns = replace(patterns, pixels=patterns.pixels.astype(np.int64))
    if patterns.ambiguity:
        raise AmbiguousInputError(patterns)
    return patterns


class _PreparedDataset(NamedTuple):
    """The patterns of one dataset, before thresholding."""

    dataset: Dataset
    stack: PatternStack
    conventions: list[ImportConvention]
    ambiguity: str
    levels: tuple[float, float]
    threshold: float | None  # pictures find theirs after scaling


def convert_source(source: ImportSource, options: ImportOptions) -> Job[ImportedPatterns]:
    """Apply `options` to `source`. An ambiguity is returned with the best guess, not raised."""
    parts = []
    datasets, choice = _select_datasets(source, options)
    for dataset in datasets:
        with prefix_errors(f"Cannot read {dataset.file or source.name}: "):
            parts.append((yield from _prepare_dataset(dataset, options)))
    shape, mismatch = _find_common_shape(parts, options)
    names = [name for part in parts for name in _list_names(part, len(parts) == 1)]
    take = _resolve_indices(options, len(names), source)
    pixel_shape = options.fit or shape
    with prefix_errors(f"Cannot read {source.name}: "):
        MAX_NEURONS.check_amount(math.prod(pixel_shape))
        MAX_PATTERN_CELLS.check_amount(len(take) * math.prod(pixel_shape))
    pixels, threshold = yield from _compute_pixels(parts, take, pixel_shape, options)
    ambiguities = [f"{source.name}: {text}" for text in (choice, mismatch) if text]
    ambiguities += [f"{p.dataset.file or source.name}: {p.ambiguity}" for p in parts if p.ambiguity]
    return ImportedPatterns(
        pixels=pixels,
        names=tuple(names[index] for index in take),
        conventions=_list_conventions(parts, source, pixel_shape, options),
        ambiguity=ambiguities[0] if ambiguities else "",
        source=source,
        options=options,
        shape=shape,
        layout=parts[0].stack.layout,
        variable=datasets[0].variable if len(datasets) == 1 else "",
        threshold=threshold,
        levels=parts[0].levels,
        values=_get_raw_values(parts, pixel_shape, options),
    )


def _get_raw_values(
    parts: list[_PreparedDataset], shape: Shape, options: ImportOptions
) -> NumericArray | None:
    dataset, stack = parts[0].dataset, parts[0].stack
    has_numbers = dataset.kind == "table" or (dataset.digit_levels and stack.layout != "grids")
    if len(parts) > 1 or not has_numbers or stack.shape != shape or options.invert:
        return None
    indices = slice(None) if options.take is None else list(options.take)
    return dataset.decode_digits(stack.values[indices])


def _select_datasets(source: ImportSource, options: ImportOptions) -> tuple[Sequence[Dataset], str]:
    """Arrays of equal shape are read together; otherwise `options.variable` is required."""
    listed = ", ".join(format_excerpt(name) for name in source.variables[:8])
    if options.variable is not None:
        datasets = [dataset for dataset in source.datasets if dataset.variable == options.variable]
        if not datasets:
            others = f" It has {listed}." if listed else ""
            raise InputError(f"{source.name} has no patterns called “{options.variable}”.{others}")
        return datasets, ""
    datasets = [dataset for dataset in source.datasets if not dataset.is_optional]
    if source.variables and len({dataset.values.shape for dataset in datasets}) > 1:
        largest = max(datasets, key=lambda dataset: dataset.values.size)
        return [largest], f"it has several arrays: {listed}. Choose the variable to read."
    return datasets, ""


def _prepare_dataset(dataset: Dataset, options: ImportOptions) -> Job[_PreparedDataset]:
    if dataset.kind == "picture":
        gray = dataset.values.T if options.transpose else dataset.values
        return _PreparedDataset(
            dataset, PatternStack(gray[None], (), "grids"), [], "", (0, 255), options.threshold
        )
    dataset, conventions, label_ambiguity = extract_labels(dataset, options)
    stack, ambiguity = split_dataset(dataset, options)
    ambiguity = label_ambiguity or ambiguity or describe_possible_labels(dataset, stack, options)
    low, high = (0, 1) if dataset.kind == "drawing" else (yield from _compute_range(stack.values))
    threshold = compute_midpoint(low, high) if options.threshold is None else options.threshold
    if options.threshold is None:
        ambiguity = ambiguity or describe_outliers(stack.values, threshold)
    conventions += list_layout_conventions(dataset, stack, options)
    return _PreparedDataset(dataset, stack, conventions, ambiguity, (low, high), threshold)


def _compute_range(values: NumericArray) -> Job[tuple[float, float]]:
    low, high = math.inf, -math.inf
    step = max(1, _CELLS_PER_SLICE // values[0].size)
    for start in range(0, len(values), step):
        batch = values[start : start + step]
        low, high = min(low, float(batch.min())), max(high, float(batch.max()))
        yield 0.0
    return low, high


def _find_common_shape(parts: list[_PreparedDataset], options: ImportOptions) -> tuple[Shape, str]:
    """Pictures are scaled to the other patterns, or to the first picture; tables must agree."""
    fixed = [part for part in parts if part.dataset.kind != "picture"]
    if not fixed:
        return options.shape or parts[0].stack.shape, ""
    first = fixed[0]
    outlier = next((part for part in fixed if part.stack.shape != first.stack.shape), None)
    if outlier is None or options.fit:
        return first.stack.shape, ""
    sizes = [
        f"{format_shape(part.stack.shape)} in {part.dataset.file}" for part in (first, outlier)
    ]
    return first.stack.shape, f"patterns are {' but '.join(sizes)}. Give a size to fit them to."


def _list_names(part: _PreparedDataset, is_only_dataset: bool) -> list[str]:
    count, stem = len(part.stack.values), part.dataset.name
    prefix = "P" if is_only_dataset and len(stem) > _MAX_STEM_LENGTH else f"{stem} "
    given = part.stack.names if len(part.stack.names) == count else ("",) * count
    return [name or (f"{prefix}{n}" if count > 1 else stem) for n, name in enumerate(given, 1)]


def _resolve_indices(options: ImportOptions, count: int, source: ImportSource) -> Sequence[int]:
    if options.take is None:
        return range(count)
    if not options.take or not all(0 <= index < count for index in options.take):
        contents = format_count(count, "pattern")
        raise InputError(f"{source.name} has {contents}. Take one or more, from 0 to {count - 1}.")
    return options.take


def _compute_pixels(
    parts: list[_PreparedDataset], take: Sequence[int], shape: Shape, options: ImportOptions
) -> Job[tuple[Spins, float]]:
    """The patterns in `take`, and the threshold of the first dataset among them."""
    pixels = np.empty((len(take), *shape), np.int8)
    indices, start, thresholds = np.asarray(take), 0, []
    for part in parts:
        stop = start + len(part.stack.values)
        positions = np.flatnonzero((start <= indices) & (indices < stop))
        cell_count = math.prod(shape)
        if not _needs_only_threshold(part, shape, options):  # scaling costs about 8 times as much
            cell_count = 8 * max(cell_count, math.prod(part.stack.shape), 256)
        step = 1 if part.dataset.kind == "picture" else max(1, _CELLS_PER_SLICE // cell_count)
        for offset in range(0, len(positions), step):
            batch = positions[offset : offset + step]
            stack_indices = indices[batch] - start
            values = part.stack.values[stack_indices]
            ink, threshold = _binarize_values(part, values, shape, options)
            pixels[batch] = to_spins(ink)
            thresholds.append(threshold)
            yield int(batch[-1]) / len(take)
        start = stop
    return pixels, thresholds[0]


def _needs_only_threshold(part: _PreparedDataset, shape: Shape, options: ImportOptions) -> bool:
    """Whether no scaling or dithering is needed."""
    return part.dataset.kind != "picture" and part.stack.shape == shape and not options.dither


def _binarize_values(
    part: _PreparedDataset, values: NumericArray, shape: Shape, options: ImportOptions
) -> tuple[Bools, float]:
    if part.threshold is None or part.dataset.kind == "picture":
        return binarize_images(values, shape, options)
    high = values > np.float64(part.threshold)
    if _needs_only_threshold(part, shape, options):
        return high ^ options.invert, part.threshold
    graded = options.dither and part.levels[0] < part.levels[1]
    gray = convert_to_gray(values, *part.levels) if graded else convert_to_gray(high, 0, 1)
    return binarize_images(gray, shape, replace(options, threshold=None))[0], part.threshold


def _list_conventions(
    parts: list[_PreparedDataset], source: ImportSource, shape: Shape, options: ImportOptions
) -> tuple[ImportConvention, ...]:
    conventions = []
    for part in parts:
        conventions += part.conventions
        polarity = _describe_polarity(part, options)
        conventions.append(ImportConvention(polarity, "Invert", {"invert": not options.invert}))
        if part.stack.shape != shape:
            conventions.append(ImportConvention(f"Scaled to fit {format_shape(shape)}"))
    if (
        source.kinds == {"picture"}
        and max(shape) > _SUGGESTED_MAX_SIDE
        and not (options.shape or options.fit)
    ):
        small = tuple(max(1, round(side * _SUGGESTED_MAX_SIDE / max(shape))) for side in shape)
        description = f"{math.prod(shape):,} neurons"
        action_label = f"Scale to {format_shape(small)}"
        conventions.append(ImportConvention(description, action_label, {"shape": small}))
    if any(map(_has_gray_levels, parts)):
        description = "Greys are dithered" if options.dither else "Greys are cut at a threshold"
        action_label = "Use a threshold" if options.dither else "Dither"
        conventions.append(
            ImportConvention(description, action_label, {"dither": not options.dither})
        )
    conventions += _list_source_conventions(source, parts[0].dataset)
    if source.skipped_files:
        more = f" and {len(source.skipped_files) - 1:,} more" if source.skipped_files[1:] else ""
        conventions.append(ImportConvention(f"Left out: {source.skipped_files[0]}{more}"))
    unique: dict[str, ImportConvention] = {}
    for convention in conventions:  # keep the first of those with the same action
        unique.setdefault(convention.action_label or convention.description, convention)
    return tuple(unique.values())


def _list_source_conventions(source: ImportSource, dataset: Dataset) -> list[ImportConvention]:
    """Report the skipped statements of a script, and offer the other layers of a table."""
    conventions = []
    if count := dataset.skipped_statement_count:
        conventions.append(
            ImportConvention(f"Skipped {format_count(count, 'line')} without an array")
        )
    if any(other.is_optional for other in source.datasets):
        conventions += [
            ImportConvention(
                f"The layer {name} is left out",
                f"Read {name}",
                {"variable": name, "shape": None, "take": None},
            )
            for name in source.variables
            if name != dataset.variable
        ]
    return conventions


def _has_gray_levels(part: _PreparedDataset) -> bool:
    levels = np.bincount(part.dataset.values.ravel()) if part.dataset.kind == "picture" else ()
    return bool(np.count_nonzero(levels) > 2)


def _describe_polarity(part: _PreparedDataset, options: ImportOptions) -> str:
    if part.dataset.kind == "drawing":
        return "The background is ink" if options.invert else "Marks are ink"
    if part.threshold is None or part.dataset.kind == "picture":
        return "Light is ink" if options.invert else "Dark is ink"
    return (
        f"Values {'up to' if options.invert else 'above'} {format_number(part.threshold)} are ink"
    )
