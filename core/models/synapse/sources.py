"""Sources of inputs for a learning neuron. The input of a step depends only on (seed, step)."""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple, Self, override

import numpy as np
from msgspec import Struct

from core.arrays import Floats
from core.errors import InputError
from core.limits import SizeLimit
from core.numbers import format_count, format_number
from core.parameters import declare_number, declare_option
from core.random_stream import RandomStream
from core.vectors import compute_norms, normalize_vectors

Vector = tuple[float, ...]
MAX_INPUT_COUNT = 6
MAX_POINT_DIMENSION = SizeLimit(1_024, "values in a point")
MAX_POINT_VALUES = SizeLimit(8_388_608, "points × values in a point")
MAX_POINT_MAGNITUDE = 1e9  # the difference of two, plus an offset, is within `MAX_MAGNITUDE`
INITIAL_WEIGHT_NORM = 0.5


class InputSource(Struct, frozen=True, forbid_unknown_fields=True):
    @property
    def dimension(self) -> int:
        return len(self.covariance_matrix)

    @property
    def mean(self) -> Floats:
        return np.zeros(self.dimension)

    @property
    def covariance_matrix(self) -> Floats:
        raise NotImplementedError

    @property
    def max_squared_norm(self) -> float:
        """A bound on |x − mean|² that an input exceeds rarely or never."""
        return 10 * float(np.trace(self.covariance_matrix))

    def draw_inputs(self, rng: RandomStream, steps: range) -> Floats:
        """Return the input of each of `steps`, one per row."""
        raise NotImplementedError

    def create_initial_weights(self, seed: int, output_count: int) -> Floats:
        """Return one nonzero row per output: with all weights 0, a neuron never learns."""
        directions = RandomStream(seed).draw_normal((output_count, self.dimension))
        return INITIAL_WEIGHT_NORM * normalize_vectors(directions)


class GaussianSource(InputSource, frozen=True):
    """Two centred Gaussian inputs. The defaults give the covariance [[3, 1], [1, 2]]."""

    first_variance: Annotated[
        float, declare_number("Variance of x₁", 0.001, 5, "How far the cloud spreads sideways")
    ] = 3.0
    second_variance: Annotated[
        float, declare_number("Variance of x₂", 0.001, 5, "How far the cloud spreads up and down")
    ] = 2.0
    covariance: Annotated[
        float, declare_number("Covariance", -5, 5, "How much the two inputs move together")
    ] = 1.0

    def check_covariance(self) -> None:
        max_covariance = math.sqrt(self.first_variance * self.second_variance)
        if abs(self.covariance) > max_covariance:
            raise InputError(
                f"The covariance is {format_number(self.covariance)}; "
                f"with these variances it must be within ±{format_number(max_covariance)}."
            )

    @property
    @override
    def covariance_matrix(self) -> Floats:
        off_diagonal = self.covariance
        return np.array([[self.first_variance, off_diagonal], [off_diagonal, self.second_variance]])

    @override
    def draw_inputs(self, rng: RandomStream, steps: range) -> Floats:
        # The Cholesky factor, computed explicitly because NumPy rejects a singular matrix.
        first_scale = math.sqrt(self.first_variance)
        off_diagonal = self.covariance / first_scale
        second_scale = math.sqrt(max(self.second_variance - off_diagonal**2, 0))
        factor = np.array([[first_scale, off_diagonal], [0, second_scale]])
        points: Floats = rng.draw_normal((2, len(steps))).T @ factor
        return points

    @override
    def create_initial_weights(self, seed: int, output_count: int) -> Floats:
        # The first is far from the default axis, so that the rotation is visible.
        return np.array([(-0.2, 0.8), (0.5, 0.1)][:output_count])


class EllipseSource(InputSource, frozen=True):
    """A centred Gaussian with standard deviation 1 along its long axis and `ratio` across it."""

    angle: Annotated[
        float, declare_number("Angle (°)", -360, 360, "From the x₁ axis to the cloud's long axis")
    ] = 45.0
    ratio: Annotated[
        float, declare_number("Axis ratio", 0, 1, "The cloud's width divided by its length")
    ] = 0.5
    is_3d: Annotated[bool, declare_option("Three dimensions", "Add a third input, x₃")] = False
    elevation: Annotated[
        float, declare_number("Elevation (°)", -90, 90, "From the x₁x₂ plane up to the long axis")
    ] = 30.0
    depth_ratio: Annotated[
        float, declare_number("Third axis ratio", 0, 1, "The cloud's depth divided by its length")
    ] = 0.2

    @property
    def semi_axes(self) -> Floats:
        """One row per axis, whose length is the standard deviation along it."""
        angle, elevation = math.radians(self.angle), math.radians(self.elevation * self.is_3d)
        forward, up = np.array([math.cos(angle), math.sin(angle), 0]), np.array([0, 0, 1])
        long_axis = math.cos(elevation) * forward + math.sin(elevation) * up
        short_axis = self.ratio * np.array([-forward[1], forward[0], 0])
        depth_axis = self.depth_ratio * (math.cos(elevation) * up - math.sin(elevation) * forward)
        dimension = 3 if self.is_3d else 2
        return np.array([long_axis, short_axis, depth_axis])[:dimension, :dimension]

    @property
    @override
    def covariance_matrix(self) -> Floats:
        semi_axes = self.semi_axes
        return np.asarray(semi_axes.T @ semi_axes)

    @override
    def draw_inputs(self, rng: RandomStream, steps: range) -> Floats:
        return np.asarray(rng.draw_normal((len(steps), self.dimension)) @ self.semi_axes)


class OneHotSource(InputSource, frozen=True):
    """K equally likely inputs, of which exactly one is on."""

    count: Annotated[
        int,
        declare_number("Inputs K", 2, MAX_INPUT_COUNT, "How many inputs compete for the neuron"),
    ] = 3

    @property
    @override
    def mean(self) -> Floats:
        return np.full(self.count, 1 / self.count)

    @property
    @override
    def covariance_matrix(self) -> Floats:
        return (np.eye(self.count) - 1 / self.count) / self.count

    @override
    def draw_inputs(self, rng: RandomStream, steps: range) -> Floats:
        return np.eye(self.count)[rng.draw_integers(self.count, len(steps))]

    @override
    def create_initial_weights(self, seed: int, output_count: int) -> Floats:
        rng = RandomStream(seed)
        ranks = np.array([rng.draw_permutation(self.count) for _ in range(output_count)])
        return (10 + ranks) / 20


class PointSource(InputSource, frozen=True, eq=False):
    """A table of points, one per row. It compares and hashes by identity, as its array does."""

    values: Floats
    name: str = ""
    is_centered: Annotated[
        bool,
        declare_option("Subtract the mean", "Centre the points on 0, before any offset is added"),
    ] = True
    is_in_order: Annotated[
        bool, declare_option("In the table's order", "Take the points in turn, not at random")
    ] = False
    picture_width: Annotated[
        int,
        declare_number(
            "Picture width",
            0,
            MAX_POINT_DIMENSION.maximum,
            "Draw each point as a picture with this many columns. 0 draws a cloud",
        ),
    ] = 0

    @classmethod
    def from_array(cls, values: np.ndarray, name: str, picture_width: int = 0) -> Self:
        """Check the limits before `values` is converted, which can need eight times its memory."""
        _check_points(values)
        return cls(np.array(values, np.float64, order="C"), name, picture_width=picture_width)

    def validate_fields(self) -> None:
        _check_points(self.values)
        if self.picture_width and self.dimension % self.picture_width:
            raise InputError(
                f"A point has {format_count(self.dimension, 'value')}, which do not fill rows "
                f"of {self.picture_width:,}. The picture width must divide that number."
            )

    @property
    def description(self) -> str:
        """`100 points of 2 values`, or `500 pictures of 8×8`."""
        if width := self.picture_width:
            shape = f"{self.dimension // width}×{width}"
            return f"{format_count(len(self.values), 'picture')} of {shape}"
        point_count = format_count(len(self.values), "point")
        return f"{point_count} of {format_count(self.dimension, 'value')}"

    @property
    @override
    def dimension(self) -> int:
        return int(self.values.shape[1])

    @property
    @override
    def mean(self) -> Floats:
        return np.zeros(self.dimension) if self.is_centered else _get_moments(self).mean

    @property
    @override
    def covariance_matrix(self) -> Floats:
        return _get_moments(self).covariance

    @property
    @override
    def max_squared_norm(self) -> float:
        return _get_moments(self).max_squared_norm

    @override
    def draw_inputs(self, rng: RandomStream, steps: range) -> Floats:
        count = len(self.values)
        indices = (
            np.arange(steps.start, steps.stop) % count
            if self.is_in_order
            else rng.draw_integers(count, len(steps))
        )
        points: Floats = self.values[indices]
        return points - _get_moments(self).mean if self.is_centered else points


class _Moments(NamedTuple):
    mean: Floats
    covariance: Floats
    max_squared_norm: float


@lru_cache(maxsize=4)
def _get_moments(source: PointSource) -> _Moments:
    mean = source.values.mean(axis=0)
    deviations = source.values - mean
    covariance = deviations.T @ deviations / len(deviations)
    return _Moments(mean, covariance, float(compute_norms(deviations).max()) ** 2)


def _check_points(values: np.ndarray) -> None:
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"The points' `values` have shape {values.shape}; expected one point in each row."
        )
    MAX_POINT_DIMENSION.check_amount(values.shape[1])
    MAX_POINT_VALUES.check_amount(values.size)
    magnitude = max(-float(values.min()), float(values.max()))
    if not magnitude <= MAX_POINT_MAGNITUDE:
        raise InputError(
            f"A point has a value of magnitude {format_number(magnitude)}; "
            f"expected values within ±{MAX_POINT_MAGNITUDE:g}. Use a larger unit."
        )
