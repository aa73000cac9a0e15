"""The two-dimensional picture of a cloud of inputs, and the table of weights beside theory."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.document.circuit import StyledText
from core.document.trace import Trace
from core.document.vector_rows import VectorRow
from core.models.synapse.distribution import MAX_COORDINATE_COUNT, InputDistribution
from core.models.synapse.document import MAX_RECORDED_WEIGHTS, SynapseDocument
from core.models.synapse.sources import PointSource
from core.numbers import format_number, format_subscript
from core.vectors import compute_norms

SAMPLE_COUNT = 300
CLOUD_EXTENT = 2.3  # of the centred cloud by matrix: fixed, so that a change of variance shows
MAX_PATH_POINTS = 64
DEFAULT_VIEW_ANGLES = (-25.0, 20.0)  # azimuth and elevation in degrees, for three dimensions


class CloudProjection(NamedTuple):
    """Coordinates are in the plane, in the units of the inputs."""

    basis: Floats  # (D, 2), orthonormal columns
    points: Floats
    outline: Floats  # one standard deviation from the mean
    axes: list[tuple[str, Floats]]  # each coordinate axis: its label and unit vector
    extent: float  # the distance from the origin that must be visible
    weight_unit: float  # the length at which a weight vector of length 1 is drawn

    def project_weights(self, weights: Floats) -> Floats:
        return np.asarray(self.weight_unit * (weights @ self.basis))


def project_cloud(document: SynapseDocument, view_angles: tuple[float, float]) -> CloudProjection:
    """Above three dimensions, the plane is that of the first two eigenvectors."""
    distribution = document.distribution
    dimension = distribution.dimension
    if dimension > MAX_COORDINATE_COUNT:
        basis = distribution.eigensystem[1][:2].T
        axes = [(f"eigenvector {k + 1}", unit) for k, unit in enumerate(np.eye(2))]
    else:
        basis = _compute_view_basis(*view_angles) if dimension == 3 else np.eye(dimension, 2)
        axes = [(f"input x{format_subscript(j)}", unit) for j, unit in enumerate(basis)]
    inputs = _sample_inputs(distribution, document.seed)
    points = inputs @ basis
    distances = np.linalg.norm(inputs, axis=1) if dimension == 3 else np.abs(points).max(axis=1)
    extent = 1.12 * float(np.quantile(distances, 0.99)) or 1.0
    if document.source == "cloud" and not distribution.mean.any():
        extent = CLOUD_EXTENT
    weight_unit = 1.0 if 0.7 <= extent <= 5 else 0.6 * extent
    outline = _compute_outline(distribution, basis)
    return CloudProjection(
        basis, points, outline, axes, max(extent, 1.3 * weight_unit), weight_unit
    )


def _compute_view_basis(azimuth_degrees: float, elevation_degrees: float) -> Floats:
    azimuth, elevation = math.radians(azimuth_degrees), math.radians(elevation_degrees)
    right = (math.cos(azimuth), -math.sin(azimuth), 0.0)
    tilt = math.sin(elevation)
    up = (tilt * math.sin(azimuth), tilt * math.cos(azimuth), math.cos(elevation))
    return np.array([right, up]).T


def _sample_inputs(distribution: InputDistribution, seed: int) -> Floats:
    """Return every point of a small table; otherwise the first inputs of the run."""
    source = distribution.source
    if isinstance(source, PointSource) and len(source.values) <= 2 * SAMPLE_COUNT:
        points: Floats = source.values - source.values.mean(axis=0) + distribution.mean
        return points
    if isinstance(source, PointSource) and source.is_in_order:  # the table may be sorted
        distribution = InputDistribution(replace(source, is_in_order=False), distribution.offset)
    return np.array([distribution.get_input(seed, step) for step in range(SAMPLE_COUNT)])


def _compute_outline(distribution: InputDistribution, basis: Floats) -> Floats:
    variances, directions = np.linalg.eigh(basis.T @ distribution.source.covariance_matrix @ basis)
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ellipse = circle * np.sqrt(np.maximum(variances, 0))
    outline: Floats = ellipse @ directions.T + distribution.mean @ basis
    return outline


def extract_weight_path(
    document: SynapseDocument, clocks: Floats, metrics: Trace | dict[str, Floats]
) -> Floats:
    """Return the first output's weights up to `document`; only the last, if not all are traced."""
    weights = document.weight_matrix[:1]
    names = [f"w{j + 1}" for j in range(len(document.inputs))]
    if len(names) > MAX_RECORDED_WEIGHTS:
        return weights
    past = np.column_stack([metrics[name] for name in names])[clocks <= document.clock]
    return np.vstack([past[:: 1 + len(past) // MAX_PATH_POINTS], weights])


def get_aligned_axis(document: SynapseDocument, rank: int) -> Floats | None:
    """Return the eigenvector of `rank`, with the sign that is nearer to that output's weights."""
    axis = document.distribution.get_axis(rank)
    return -axis if axis is not None and axis @ document.weight_matrix[rank] < 0 else axis


def build_alignment_rows(document: SynapseDocument) -> list[VectorRow]:
    """Return |cosine| with its eigenvector, and the norm, of each output's weights."""
    distribution, weights = document.distribution, document.weight_matrix
    values = np.column_stack(
        [np.abs(distribution.compute_cosines(weights)), compute_norms(weights)]
    )
    names = map(document.get_neuron_name, range(len(weights)))
    return [
        VectorRow(StyledText(name), row, f"eigenvalue {format_number(eigenvalue, 3)}")
        for name, row, eigenvalue in zip(names, values, distribution.eigensystem[0], strict=False)
    ]


def build_theory_rows(document: SynapseDocument) -> list[VectorRow]:
    """Return each output's weights above the eigenvector that Oja's or Sanger's rule tends to."""
    rows, eigenvalues = [], document.distribution.eigensystem[0]
    for rank, weights in enumerate(document.weight_matrix):
        name = document.get_neuron_name(rank) if document.output_count > 1 else "weights"
        length = f"length {math.hypot(*weights):.2f}"
        rows.append(VectorRow(StyledText(name), weights, length, has_separator=rank > 0))
        axis, note = get_aligned_axis(document, rank), "not unique"
        if axis is not None:
            note = f"eigenvalue {format_number(eigenvalues[rank], 3)}"
        values = np.full(len(weights), np.nan) if axis is None else axis.round(12)
        rows.append(VectorRow(StyledText("theory", "good"), values, note))
    return rows
