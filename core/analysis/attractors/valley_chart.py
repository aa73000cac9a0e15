"""A chart with one valley per fixed point: up to eight memories, and the end of the current run."""

import copy
from typing import NamedTuple, override

import numpy as np

from core.analysis.attractors.charts import StateChart
from core.analysis.attractors.sampling import SamplingContext, finish_run
from core.analysis.attractors.surface_mesh import SurfaceMesh
from core.arrays import Floats, Ints, Spins
from core.hopfield.dynamics import Run
from core.hopfield.verdict import Verdict, classify_run
from core.jobs import Job, scale_progress
from core.patterns.cues import draw_random_spins

MAX_VALLEYS = 8  # for memories
_PROFILE_SAMPLES = np.linspace(0, 1, 40)  # distances from a valley's centre, in radii


class Valley(NamedTuple):
    """The fixed point at the centre of a valley."""

    state: Spins
    energy: float
    verdict: Verdict


class ValleyChart(StateChart):
    """Slots in two rows: one per memory, and a last one for any other fixed point.

    A memory's slot holds the memory if it is stable, or else the fixed point that a run from it
    reaches if that still counts as the memory. Otherwise the slot is flat.

    At a distance d from a valley's centre, a node takes the fraction 1 − d / radius of its cells
    from the fixed point. The remaining cells come from one fixed random state.
    """

    def __init__(self, context: SamplingContext, memories: list[int]) -> None:
        super().__init__(context)
        self.memories, slots = memories, np.arange(len(memories) + 1)
        self.valleys: dict[int, Valley] = {}  # by slot; filled by `compute_markers`
        # In mesh steps, so that every centre is a node. Neighbours form equilateral triangles.
        half_spacing = self.nodes_per_side // 5
        radius, row_spacing = round(1.6 * half_spacing), round(1.73 * half_spacing)
        centers = np.column_stack([slots * half_spacing, (1 - slots % 2) * row_spacing]) + radius
        columns, rows = centers.max(0) + radius + 1
        step, midpoint = 2 / (max(columns, rows) - 1), np.array([columns - 1, rows - 1]) / 2
        self.points = (np.dstack(np.meshgrid(range(columns), range(rows))) - midpoint) * step
        self.centers, self.radius = (centers - midpoint) * step, radius * step
        self.height_scale = 0.62 * self.radius  # if deeper, the near slope hides the minimum
        self._marker_signs = [(memory, 1) for memory in memories]
        distances = np.linalg.norm(self.points.reshape(-1, 1, 2) - self.centers, axis=2)
        self._slot_fractions = (1 - distances / self.radius).clip(0)  # (nodes, slots)

    @property
    def run_slot(self) -> int:
        """The slot for a fixed point that is in no memory's slot."""
        return len(self.memories)

    @override
    def compute_markers(self) -> Job[None]:
        yield 0.0  # Each of these three steps takes 20 ms or more at a million neurons.
        permutation = self._rng.draw_permutation(self.size)
        yield 0.0
        self._random_ranks = self._compute_ranks(permutation)
        yield 0.0
        self._background_state = draw_random_spins(self.size, self._rng)
        yield from super().compute_markers()
        for slot, memory in enumerate(self.memories):
            run = self.context.create_quench(self.context.net.patterns[memory])
            run = yield from scale_progress(finish_run(run), 0, 0)
            verdict = classify_run(run)
            is_same_memory = verdict.kind == "memory" and verdict.memories == (memory,)
            if is_same_memory or self.markers[slot].status == "stable":
                self.valleys[slot] = Valley(run.state, run.energy, verdict)
            yield 0.0

    @override
    def _locate_marker(self, memory: int, run: Run) -> Floats:
        return np.asarray(self.centers[self.memories.index(memory)])

    def find_slot(self, state: Spins) -> int | None:
        """Return the slot of the valley whose fixed point is `state`, if there is one."""
        return next((k for k, v in self.valleys.items() if np.array_equal(v.state, state)), None)

    def with_run_valley(self, settled_run: Run) -> ValleyChart:
        """Return a copy with the state of `settled_run` in `run_slot`."""
        chart = copy.copy(self)
        valley = Valley(settled_run.state, settled_run.energy, classify_run(settled_run))
        chart.valleys = self.valleys | {self.run_slot: valley}
        return chart

    def find_slot_nodes(self, slot: int) -> Ints:
        return np.flatnonzero(self._slot_fractions[:, slot])

    @override
    def find_representative_nodes(self) -> Ints:
        """Nodes at the same distances from the valleys' centres have the same state."""
        rank_bounds = self._compute_rank_bounds(slice(None)).tolist()
        first_nodes: dict[tuple[int, ...], int] = {}
        return np.array([first_nodes.setdefault(tuple(b), k) for k, b in enumerate(rank_bounds)])

    def _compute_rank_bounds(self, nodes: Ints | slice) -> np.ndarray:
        """Return (nodes, valleys): the rank below which cells come from a valley up to that one."""
        fractions = self._slot_fractions[nodes][:, sorted(self.valleys)]
        return np.asarray((fractions.cumsum(axis=1) * self.size).round(), np.int32)

    @override
    def compute_states(self, nodes: Ints) -> Spins:
        slots, rank_bounds = sorted(self.valleys), self._compute_rank_bounds(nodes)
        states = np.tile(self._background_state, (len(nodes), 1))
        for k in np.flatnonzero(self._slot_fractions[nodes].any(0)[slots])[::-1]:
            fixed_point = self.valleys[slots[k]].state
            states += (fixed_point - states) * (self._random_ranks < rank_bounds[:, k, None])
        return self.context.apply_clamps(states)

    @override
    def compute_node_areas(self) -> Floats:
        """Nodes outside all valleys share one state, so their area is 0 unless there are none."""
        areas: Floats = self._slot_fractions[:, list(self.valleys)].any(1).astype(float)
        return areas if self.valleys else areas + 1

    @override
    def locate_run(self, run: Run, origin: Floats | None = None) -> Floats:
        """Place `run` in the valley whose fixed point differs from it in the fewest cells."""
        if not self.valleys:
            return np.asarray(self.centers[self.run_slot])
        slot = min(self.valleys, key=lambda slot: self.compute_distance(slot, run.state))
        distance = self.compute_distance(slot, run.state)
        return np.asarray(self.centers[slot] + distance * self.compute_ray(slot, origin))

    def compute_distance(self, slot: int, state: Spins) -> float:
        """Return the distance from the centre, in radii, of nodes with as many differing cells."""
        return min(1.0, 2 * int(np.count_nonzero(self.valleys[slot].state != state)) / self.size)

    def compute_ray(self, slot: int, origin: Floats | None) -> Floats:
        """Return a radius of the valley: towards `origin` if that is inside it, else outwards."""
        center = self.centers[slot]
        direction = np.array([0.5, np.sign(center[1])])
        if origin is not None and 1e-9 < np.linalg.norm(origin - center) <= self.radius:
            direction = origin - center
        return np.asarray(direction / np.linalg.norm(direction) * self.radius)


class ValleySlope:
    """The radius of a valley along which a run that ends in it descends."""

    def __init__(
        self, chart: ValleyChart, mesh: SurfaceMesh, slot: int, origin: Floats | None
    ) -> None:
        self._chart, self._slot, self._ray = chart, slot, chart.compute_ray(slot, origin)
        points = chart.centers[slot] + _PROFILE_SAMPLES[:, None] * self._ray
        self._profile = np.fmax.accumulate(mesh.interpolate_values(points, mesh.energies))

    def locate_run(self, run: Run) -> Floats:
        """Return the innermost position whose height is the energy of `run`, or the rim."""
        profile = self._profile
        if run.is_settled or run.energy <= profile[0]:  # the latter if the energy can rise
            distance = self._chart.compute_distance(self._slot, run.state)
        else:
            end = int(np.searchsorted(profile, run.energy)) + 1
            distance = float(np.interp(run.energy, profile[:end], _PROFILE_SAMPLES[:end]))
        return np.asarray(self._chart.centers[self._slot] + distance * self._ray)
