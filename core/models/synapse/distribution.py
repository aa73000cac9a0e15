"""The inputs that a neuron receives, and the directions that theory predicts it to learn."""

import math
from functools import cached_property, lru_cache
from typing import Annotated

import numpy as np
from msgspec import Struct

from core.arrays import Floats
from core.models.synapse.plasticity import MAX_OJA_RATE
from core.models.synapse.sources import MAX_POINT_MAGNITUDE, InputSource
from core.parameters import declare_number
from core.random_stream import RandomStream
from core.vectors import MIN_NORM, normalize_vectors

BLOCK_SIZE = 1024  # inputs drawn at a time
SMALL_BLOCK_SIZE = 128  # the same above `MAX_FULL_BLOCK_DIMENSION`, so that a block fits a frame
MAX_FULL_BLOCK_DIMENSION = 64
MAX_COORDINATE_COUNT = 3  # up to this dimension, each input has its own offset and its own axis
EIGENVALUE_TOLERANCE = 1e-9  # eigenvalues this close, relative to the largest, are equal

_HELP = "Added to every input. It is the mean of a centred cloud"
_LIMIT = MAX_POINT_MAGNITUDE


class InputOffset(Struct, frozen=True, forbid_unknown_fields=True):
    x1: Annotated[float, declare_number("Offset of x₁", -_LIMIT, _LIMIT, _HELP)] = 0.0
    x2: Annotated[float, declare_number("Offset of x₂", -_LIMIT, _LIMIT, _HELP)] = 0.0
    x3: Annotated[float, declare_number("Offset of x₃", -_LIMIT, _LIMIT, _HELP)] = 0.0
    uniform: Annotated[float, declare_number("Offset of each x", -_LIMIT, _LIMIT, _HELP)] = 0.0

    @staticmethod
    def list_field_names(dimension: int) -> list[str]:
        """Return the fields that apply to inputs of `dimension`."""
        return ["x1", "x2", "x3"][:dimension] if dimension <= MAX_COORDINATE_COUNT else ["uniform"]


class InputDistribution:
    """A source shifted by an offset. Obtain one from `get_distribution`, which shares caches."""

    def __init__(self, source: InputSource, offset: InputOffset) -> None:
        self.source, self.offset, self.dimension = source, offset, source.dimension
        components = [getattr(offset, name) for name in offset.list_field_names(self.dimension)]
        self._shift = np.array(components, float)
        self.mean: Floats = source.mean + self._shift
        is_large = self.dimension > MAX_FULL_BLOCK_DIMENSION
        self._block_size = SMALL_BLOCK_SIZE if is_large else BLOCK_SIZE

    def get_input(self, seed: int, step: int) -> Floats:
        block_index, index = divmod(step, self._block_size)
        inputs: Floats = _draw_block(self, seed, block_index)[index]
        return inputs

    def draw_block(self, seed: int, block_index: int) -> Floats:
        start = block_index * self._block_size
        steps = range(start, start + self._block_size)
        return np.asarray(
            self.source.draw_inputs(RandomStream([seed, block_index]), steps) + self._shift
        )

    @cached_property
    def correlation_matrix(self) -> Floats:
        """⟨x xᵀ⟩, which is the covariance matrix only if the mean is 0."""
        return self.source.covariance_matrix + np.outer(self.mean, self.mean)

    @cached_property
    def eigensystem(self) -> tuple[Floats, Floats]:
        """The eigenvalues in descending order, and a unit eigenvector for each as a row.

        The component of largest magnitude is positive.
        """
        eigenvalues, columns = np.linalg.eigh(self.correlation_matrix)
        vectors = columns.T[::-1]
        largest = vectors[np.arange(self.dimension), np.abs(vectors).round(9).argmax(axis=1)]
        return np.maximum(eigenvalues[::-1], 0), vectors * np.sign(largest)[:, None]

    def get_axis(self, rank: int = 0) -> Floats | None:
        """Return the eigenvector of `rank`, or None if its eigenvalue is 0 or not unique."""
        eigenvalues, vectors = self.eigensystem
        tolerance = max(EIGENVALUE_TOLERANCE * eigenvalues[0], MIN_NORM**2)
        equal_count = np.count_nonzero(np.abs(eigenvalues - eigenvalues[rank]) <= tolerance)
        return vectors[rank] if equal_count == 1 and eigenvalues[rank] > tolerance else None

    def compute_cosines(self, weights: Floats) -> Floats:
        """Return the cosine between each row of `weights` and the eigenvector of its rank."""
        vectors = self.eigensystem[1][: len(weights)]
        cosines: Floats = np.vecdot(normalize_vectors(weights), vectors)
        return cosines

    def compute_angle(self, weights: Floats, rank: int = 0) -> float | None:
        """Return the degrees from the axis of `rank`: 0 to 90, since an axis has no direction."""
        axis = self.get_axis(rank)
        if axis is None or not weights.any():
            return None
        projection = float(weights @ axis)
        return math.degrees(math.atan2(math.hypot(*weights - projection * axis), abs(projection)))

    def suggest_rate(self, relative_rate: float) -> float:
        """Return about `relative_rate` / λ₁, or less if the largest input would overshoot."""
        max_norm = math.sqrt(self.source.max_squared_norm) + math.hypot(*self.mean)
        inverse_rate = max(
            self.eigensystem[0][0] / relative_rate, 2 * max_norm**2, 1 / MAX_OJA_RATE
        )
        return float(f"{1 / inverse_rate:.1g}")


@lru_cache(maxsize=4)
def get_distribution(source: InputSource, offset: InputOffset) -> InputDistribution:
    return InputDistribution(source, offset)


_draw_block = lru_cache(maxsize=8)(InputDistribution.draw_block)
