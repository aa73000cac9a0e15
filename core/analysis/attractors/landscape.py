"""Energy landscapes: the energy and attractor of each chart node, and the position of a run."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from core.analysis.attractors.charts import EigenvectorChart, MemoryPairChart, StateChart
from core.analysis.attractors.eigenvectors import compute_leading_eigenvectors
from core.analysis.attractors.sampling import OutcomeCounter, SamplingContext, finish_run
from core.analysis.attractors.surface_mesh import SurfaceMesh
from core.analysis.attractors.valley_chart import ValleyChart, ValleySlope
from core.arrays import Floats, Ints, Spins
from core.hopfield.dynamics import Run
from core.hopfield.stepper import can_settle
from core.jobs import Job, scale_progress

type RunLocator = Callable[[Run], Floats]  # returns the x and y of a run's state


class Landscape(NamedTuple):
    chart: StateChart
    mesh: SurfaceMesh

    def place_balls(self, runs: Sequence[Run], locate_run: RunLocator) -> Floats:
        """Return (runs, 3): x, y and the run's energy, or the surface's where that is higher."""
        points = np.array([locate_run(run) for run in runs])
        surface_energies = self.mesh.interpolate_values(points, self.mesh.energies)
        return np.column_stack([points, np.fmax([run.energy for run in runs], surface_energies)])

    def lacks_valley(self, run: Run) -> bool:
        """Return whether `run` has settled in a state that needs a valley of its own."""
        chart = self.chart
        return (
            isinstance(chart, ValleyChart) and run.is_settled and chart.find_slot(run.state) is None
        )


def build_landscape(context: SamplingContext, memories: tuple[int, ...]) -> Job[Landscape]:
    """Build the chart and mesh for three or more `memories`, one or two, or W's eigenvectors."""
    if len(memories) > 2:
        chart: StateChart = ValleyChart(context, list(memories))
    elif memories:
        chart = MemoryPairChart(context, memories[0], memories[1] if len(memories) > 1 else None)
    else:
        vectors = yield from scale_progress(compute_leading_eigenvectors(context.net), 0, 0)
        yield 0.0
        chart = EigenvectorChart(context, vectors)
    yield from chart.compute_markers()
    return _create_landscape(chart, (yield from _compute_node_energies(chart, slice(None))))


def _create_landscape(chart: StateChart, energies: Floats) -> Landscape:
    energies = energies.reshape(chart.points.shape[:2])
    return Landscape(chart, SurfaceMesh(chart.points, energies, chart.height_scale))


def _compute_node_energies(chart: StateChart, selection: Ints | slice) -> Job[Floats]:
    """Return the energy of the selected nodes, evaluating each distinct state once."""
    representatives = chart.find_representative_nodes()[selection]
    nodes, node_indices = np.unique(representatives, return_inverse=True)
    energies = np.empty(len(nodes))
    for indices in chart.context.iterate_index_batches(len(nodes)):
        energies[indices] = chart.context.net.compute_energies(chart.compute_states(nodes[indices]))
        yield indices[0] / len(nodes)
    return energies[node_indices]


def add_run_valley(landscape: Landscape, run: Run) -> Job[Landscape]:
    """Return `landscape` with a valley for the state of `run`, if it has settled and lacks one."""
    if not landscape.lacks_valley(run):
        return landscape
    assert isinstance(landscape.chart, ValleyChart)
    chart, energies = landscape.chart.with_run_valley(run), landscape.mesh.energies.copy()
    nodes = chart.find_slot_nodes(chart.run_slot)
    energies[nodes] = yield from _compute_node_energies(chart, nodes)
    return _create_landscape(chart, energies)


def follow_run(
    landscape: Landscape, run: Run, origin: Floats | None, start_run: Run
) -> Job[tuple[Landscape, RunLocator]]:
    """Return a landscape with a valley for the end of `run`, and a locator for its snapshots.

    `run` is `start_run` or a later snapshot; `origin` is the clicked start position, if any.
    A run that cannot settle gets the valley that it would reach at T = 0, and is placed by its
    distance from the valleys.
    """
    chart = landscape.chart
    if not isinstance(chart, ValleyChart):
        return landscape, chart.locate_run
    is_predictable = can_settle(run.net, run.schedule, start_run.clock // run.sweep_length)
    end_run = yield from finish_run(
        run if is_predictable else chart.context.create_quench(run.state)
    )
    landscape = yield from add_run_valley(landscape, end_run)
    chart = landscape.chart
    assert isinstance(chart, ValleyChart)
    if is_predictable and (slot := chart.find_slot(end_run.state)) is not None:
        return landscape, ValleySlope(chart, landscape.mesh, slot, origin).locate_run
    return landscape, partial(chart.locate_run, origin=origin)


def relax_nodes(chart: StateChart, counter: OutcomeCounter) -> Job[OutcomeCounter]:
    """Run from each node, with one update order so that similar states have similar results."""
    nodes, node_indices = np.unique(chart.find_representative_nodes(), return_inverse=True)
    batches = [nodes[indices] for indices in chart.context.split_runs(len(nodes))]
    yield from counter.count_batches(partial(_relax_node_batch, chart), batches)
    counter.outcome_indices = np.take(counter.outcome_indices, node_indices).tolist()
    return counter


def _relax_node_batch(chart: StateChart, nodes: Ints) -> Job[Spins]:
    states = yield from chart.context.generate_states(chart.compute_states, nodes)
    return (yield from chart.context.relax_states(states, 0))


def find_fixed_point_nodes(chart: StateChart) -> Ints:
    """Return one node per fixed point on the chart. Intended for small networks."""
    states = chart.compute_states(np.arange(chart.points.size // 2))
    nodes = np.unique(states, axis=0, return_index=True)[1]
    return nodes[
        np.flatnonzero(~chart.context.net.find_unstable_neurons_batch(states[nodes]).any(1))
    ]
