"""Two-dimensional slices of the state space. Every mesh node corresponds to an actual state."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple, override

import numpy as np

from core.analysis.attractors.sampling import SamplingContext
from core.arrays import Floats, Ints, Spins, to_spins
from core.hopfield.dynamics import Run
from core.jobs import Job
from core.random_stream import RandomStream

# "excluded" means that a clamped neuron differs from the memory.
type MemoryStatus = Literal["stable", "unstable", "excluded"]


class MemoryMarker(NamedTuple):
    """The position of a memory on a chart, or of its inverse if `sign` is −1."""

    memory: int
    sign: int
    point: Floats  # x, y and energy, with the clamps applied
    status: MemoryStatus


class StateChart(ABC):
    points: Floats  # (rows, columns, 2), within −1 and 1
    _marker_signs: Sequence[tuple[int, int]] = ()  # the memory and sign of each marker
    height_scale = 0.5  # the height of the 3-D surface

    def __init__(self, context: SamplingContext) -> None:
        self.context, self.size = context, context.net.size
        # Each node costs one energy evaluation, which takes time proportional to N.
        self.nodes_per_side = 41 if self.size <= 2**14 else 31 if self.size <= 2**17 else 21
        self._rng = RandomStream(1984)
        self.markers: list[MemoryMarker] = []  # filled by `compute_markers`

    @abstractmethod
    def compute_states(self, nodes: Ints) -> Spins:
        """Return the states of `nodes`, which are row-major mesh indices."""

    @abstractmethod
    def locate_run(self, run: Run, origin: Floats | None = None) -> Floats:
        """Return the position of the run's state. `origin` is its initial position, if known."""

    def compute_node_areas(self) -> Floats:
        """Return the chart area that each node represents."""
        (ax, ay), (bx, by) = (np.moveaxis(np.gradient(self.points, axis=k), 2, 0) for k in (0, 1))
        return np.asarray(np.abs(ax * by - ay * bx).ravel() + 1e-12)

    def find_representative_nodes(self) -> Ints:
        """Return, for each node, a node with the same state, so that work on it is done once."""
        return np.arange(self.points.size // 2)

    def compute_markers(self) -> Job[None]:
        for memory, sign in self._marker_signs:
            yield 0.0
            pattern = self.context.net.patterns[memory] * np.int8(sign)
            run = self.context.create_quench(pattern)
            status: MemoryStatus = "stable" if run.is_settled else "unstable"
            if not np.array_equal(run.state, pattern):
                status = "excluded"
            point = np.append(self._locate_marker(memory, run), run.energy)
            self.markers.append(MemoryMarker(memory, sign, point, status))

    def _locate_marker(self, memory: int, run: Run) -> Floats:
        return self.locate_run(run)

    def _compute_ranks(self, neurons: Ints) -> np.ndarray:
        """Return each neuron's index in `neurons`, or N, which no count exceeds, if absent."""
        ranks = np.full(self.size, self.size, np.int32)
        ranks[neurons] = np.arange(len(neurons))
        return ranks

    def _compute_grid_counts(self, maximum: int) -> np.ndarray:
        return np.unique(np.linspace(0, maximum, self.nodes_per_side).round().astype(np.int32))


class MemoryPairChart(StateChart):
    """A chart whose x and y are the overlaps with memories a and b.

    Flipping a cell of a where the two agree lowers both overlaps; where they differ, it lowers one
    and raises the other. So the states fill exactly the rectangle with corners a, b, −a and −b, and
    a node is a with the first k agreeing and the first l differing cells flipped, in a fixed
    random order. Without a usable b, a random pattern is used and `second_memory` is None.
    """

    def __init__(
        self, context: SamplingContext, first_memory: int, second_memory: int | None
    ) -> None:
        super().__init__(context)
        patterns = context.net.patterns
        free = context.free_neurons[self._rng.draw_permutation(len(context.free_neurons))]
        a = patterns[first_memory]
        if second_memory is not None and np.ptp((a * patterns[second_memory])[free]):
            b = patterns[second_memory]
        else:
            second_memory, b = None, a.copy()
            b[free[::2]] *= -1
        self.first_memory, self.second_memory, self._b = first_memory, second_memory, b
        self._base_state, agree = context.apply_clamps(a), (a == b)[free]
        self._agreeing_ranks, self._differing_ranks = (
            self._compute_ranks(free[agree]),
            self._compute_ranks(free[~agree]),
        )
        self._agreeing_counts, self._differing_counts = (
            self._compute_grid_counts(int(agree.sum())),
            self._compute_grid_counts(int((~agree).sum())),
        )
        corner = np.array(
            [_compute_overlap(a, self._base_state), _compute_overlap(b, self._base_state)]
        )
        steps = self._agreeing_counts[:, None, None] * np.array([1, 1]) + self._differing_counts[
            :, None
        ] * np.array([1, -1])
        self.points = corner - 2 * steps / self.size
        memories = [k for k in (first_memory, second_memory) if k is not None]
        self._marker_signs = [(memory, sign) for memory in memories for sign in (1, -1)]

    @override
    def compute_states(self, nodes: Ints) -> Spins:
        rows, columns = np.divmod(nodes, len(self._differing_counts))
        agreeing_counts = self._agreeing_counts[rows, None]
        differing_counts = self._differing_counts[columns, None]
        kept = self._agreeing_ranks >= agreeing_counts
        kept = kept & (self._differing_ranks >= differing_counts)
        return self._base_state * to_spins(kept)

    @override
    def locate_run(self, run: Run, origin: Floats | None = None) -> Floats:
        y = (
            _compute_overlap(self._b, run.state)
            if self.second_memory is None
            else run.overlaps[self.second_memory]
        )
        x = run.overlaps[self.first_memory]
        return np.array([x, y])


def _compute_overlap(a: Spins, b: Spins) -> float:
    return 2 * np.count_nonzero(a == b) / len(a) - 1


class EigenvectorChart(StateChart):
    """A chart whose x and y are the overlaps with two real vectors, scaled to −1 to 1.

    Each neuron adds its own displacement vector, so the states fill a convex polygon. With the
    displacements sorted by angle, the states that negate one contiguous range i..j tile it.
    """

    def __init__(self, context: SamplingContext, vectors: Floats) -> None:
        super().__init__(context)
        self._axes = vectors / np.abs(vectors).sum(1, keepdims=True)
        x, y = self._axes
        self._base_state = context.apply_clamps(to_spins((y > 0) | ((y == 0) & (x > 0))))
        displacements, free = self._axes * self._base_state, context.free_neurons
        heights = np.abs(displacements[1])
        angles = np.arctan2(heights, displacements[0], dtype=np.float32)[free]
        order = free[np.argsort((angles * 20_000).astype(np.uint16), kind="stable")]  # a radix sort
        self._angle_ranks, self._segment_bounds = (
            self._compute_ranks(order),
            self._compute_grid_counts(len(order)),
        )
        segment_sums = np.add.reduceat(
            displacements.take(order, 1), self._segment_bounds[:-1], axis=1
        ).T
        sums = np.vstack([[0, 0], np.cumsum(segment_sums, axis=0)])
        i, j = np.indices((len(sums), len(sums)))
        self.points = displacements.sum(1) - 2 * (sums[np.maximum(i, j)] - sums[i])

    @override
    def compute_states(self, nodes: Ints) -> Spins:
        i, j = (
            self._segment_bounds[index, None]
            for index in np.divmod(nodes, len(self._segment_bounds))
        )
        return self._base_state * to_spins((self._angle_ranks < i) | (self._angle_ranks >= j))

    @override
    def locate_run(self, run: Run, origin: Floats | None = None) -> Floats:
        return np.asarray(self._axes @ run.state)
