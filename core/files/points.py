"""Reads an import source as points for Oja's and Sanger's rules: one point in each row."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np

from core.document.document import Document
from core.document.edits import Edit
from core.errors import InputError
from core.files.patterns import ImportOptions, ImportSource, convert_source
from core.files.patterns.dataset import Dataset, NumericArray, is_square, prefix_errors
from core.files.patterns.labels import extract_labels
from core.jobs import Job
from core.models.associator.document import AssociatorDocument
from core.models.synapse.distribution import MAX_COORDINATE_COUNT
from core.models.synapse.document import SynapseDocument
from core.models.synapse.edits import load_points
from core.models.synapse.examples import sample_patches
from core.models.synapse.sources import MAX_POINT_DIMENSION, MAX_POINT_VALUES, PointSource

MIN_WHOLE_PICTURES = 8  # fewer pictures are cut into patches
MIN_PICTURE_CELLS = 25  # a shorter row is not drawn as a picture unless the file gives a shape
MIN_LIKELY_POINTS = 20
MAX_LIKELY_DIMENSION = 8
_LABEL_HEADING = re.compile(r"id|index|#|no\.?|label|class|target|digit|category|cluster", re.I)


class ImportedPoints(NamedTuple):
    source: ImportSource
    points: PointSource
    notes: Sequence[str] = ()  # the assumptions made, as sentences

    @property
    def summary(self) -> str:
        return " ".join([f"Read {self.points.description}.", *self.notes])


class LoadPoints(Edit[Document], frozen=True, tag="load-points"):
    """Learn from `points`. A document of another model is replaced."""

    points: PointSource

    @override
    def apply(self, document: Document) -> Document:
        if not isinstance(document, SynapseDocument):
            document = SynapseDocument(title=self.points.name)
        return load_points(document, self.points)


def is_likely_points(source: ImportSource, document: Document) -> bool:
    """Whether `source` is points: anything beside a synapse, else a tall table of fractions."""
    if isinstance(document, SynapseDocument):
        return True
    values = source.datasets[0].values
    if isinstance(document, AssociatorDocument) or source.datasets[1:] or values.ndim != 2:
        return False
    is_tall = len(values) >= MIN_LIKELY_POINTS and 1 < values.shape[1] <= MAX_LIKELY_DIMENSION
    is_real = source.kinds == {"table"} and values.dtype.kind == "f"
    return is_tall and is_real and len(np.unique(values[:MIN_LIKELY_POINTS])) > MIN_LIKELY_POINTS


def read_points(source: ImportSource) -> Job[ImportedPoints]:
    name = source.title or "Pasted"
    yield 0.0
    with prefix_errors(f"Cannot read {source.name} as points: "):
        if source.kinds == {"picture"}:
            return _read_pictures(source, name)
        if all(not _has_grids(dataset) for dataset in source.datasets):
            return _read_tables(source, name)
    patterns = yield from convert_source(source, ImportOptions())
    grids = patterns.pixels if patterns.values is None else patterns.values
    height, width = grids.shape[1:]
    points = PointSource.from_array(grids.reshape(len(grids), -1), name, width * (height > 1))
    return ImportedPoints(source, points)


def _has_grids(dataset: Dataset) -> bool:
    """Whether each pattern of `dataset` is a grid, not a row."""
    if dataset.kind == "drawing" and not dataset.digit_levels:
        return True
    heights = {block.height for block in dataset.blocks}
    has_equal_blocks = len(dataset.blocks) > 1 and len(heights) == 1 and min(heights) > 1
    has_two_levels = has_equal_blocks and len(np.unique(dataset.values)) <= 2
    return dataset.values.ndim > 2 or dataset.kind == "picture" or has_two_levels


def _read_pictures(source: ImportSource, name: str) -> ImportedPoints:
    pictures = [dataset.values for dataset in source.datasets]
    has_one_shape = len({picture.shape for picture in pictures}) == 1
    is_small = pictures[0].size <= MAX_POINT_DIMENSION.maximum
    if len(pictures) >= MIN_WHOLE_PICTURES and has_one_shape and is_small:
        MAX_POINT_VALUES.check_amount(len(pictures) * pictures[0].size)
        darkness = 1 - np.reshape(pictures, (len(pictures), -1)) / 255
        return ImportedPoints(source, PointSource.from_array(darkness, name, pictures[0].shape[1]))
    note = "They are patches from random places, each less its mean brightness."
    return ImportedPoints(source, sample_patches(pictures, name), (note,))


def _read_tables(source: ImportSource, name: str) -> ImportedPoints:
    """Join the tables of several files. Of several arrays in one file, read the largest."""
    datasets, notes = list(source.datasets), []
    if source.variables:
        shapes = {dataset.values.shape for dataset in datasets}
        if len(shapes) == 1 and 1 in datasets[0].values.shape:
            columns = np.column_stack([dataset.values.ravel() for dataset in datasets])
            datasets = [Dataset(values=columns, column_names=source.variables)]
        else:
            datasets = [max(datasets, key=lambda dataset: dataset.values.size)]
            notes.append(f"Of several arrays, “{datasets[0].variable}” is the largest.")
    tables = [_read_table(dataset) for dataset in datasets]
    widths = sorted({values.shape[1] for values, _, _ in tables})
    if len(widths) > 1:
        raise InputError(f"its tables have {widths[0]:,} and {widths[-1]:,} columns.")
    _, picture_width, table_notes = tables[0]
    values = np.concatenate([values for values, _, _ in tables])
    if len(values) < 2:
        raise InputError("it has one point; expected at least 2, one in each row.")
    return ImportedPoints(
        source, PointSource.from_array(values, name, picture_width), (*notes, *table_notes)
    )


def _read_table(dataset: Dataset) -> tuple[NumericArray, int, list[str]]:
    """Return the points of `dataset`, their picture width and the assumptions made."""
    row_count, column_count = dataset.values.shape
    is_named_lists = dataset.has_vectors and bool(dataset.names)  # such as `x = [...]`
    min_length = row_count if is_named_lists else 3 * row_count
    if row_count <= MAX_COORDINATE_COUNT and column_count > min_length:
        return dataset.decode_digits(dataset.values).T, 0, ["Each column is a point."]
    notes = []
    if column_count > MIN_PICTURE_CELLS:
        dataset, conventions, _ = extract_labels(dataset, ImportOptions())
        notes += [f"{convention.description}." for convention in conventions]
    values = dataset.decode_digits(dataset.values)
    headings = dataset.column_names if len(dataset.column_names) == values.shape[1] else ()
    label_mask = np.zeros(values.shape[1], np.bool_)
    label_mask[: len(headings)] = [bool(_LABEL_HEADING.fullmatch(text)) for text in headings]
    if values.shape[1] > 2 and _is_row_index(values[:, 0]):
        label_mask[0] = True
    if label_mask.any() and not label_mask.all():
        values = values[:, ~label_mask]
        notes += [
            f"Column {j + 1} is left out, as a label." for j in np.flatnonzero(label_mask).tolist()
        ]
    if 1 < len(headings) <= MAX_LIKELY_DIMENSION:
        used_headings = (text for j, text in enumerate(headings) if not label_mask[j])
        notes.append(f"The inputs are {', '.join(used_headings)}.")
    dimension = values.shape[1]
    if len(dataset.size) > 1 and math.prod(dataset.size[:2]) == dimension > MAX_COORDINATE_COUNT:
        return values, dataset.size[1], notes
    is_picture = dimension >= MIN_PICTURE_CELLS and is_square(dimension)
    return values, math.isqrt(dimension) * is_picture, notes


def _is_row_index(column: NumericArray) -> bool:
    return len(column) > 4 and column[0] in (0, 1) and bool((np.diff(column) == 1).all())
