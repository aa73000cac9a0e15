"""Many runs dropped over a landscape, recorded for animation."""

from typing import NamedTuple

import numpy as np

from core.analysis.attractors.landscape import Landscape, RunLocator
from core.analysis.attractors.sampling import (
    OutcomeCounter,
    advance_run,
    compute_outcome,
    finish_run,
)
from core.analysis.attractors.valley_chart import ValleyChart, ValleySlope
from core.arrays import Bools, Floats
from core.hopfield.dynamics import Run
from core.hopfield.verdict import Verdict
from core.jobs import Job, scale_progress

_FRAMES_PER_SWEEP, _RECORDED_SWEEPS = 8, 6


class BallRecording(NamedTuple):
    """Ball positions per frame. A ball that has stopped keeps its position in later frames."""

    positions: Floats  # (frames, balls, 3): x, y and the height, as an energy
    counter: OutcomeCounter
    off_chart_mask: Bools  # balls that stay at their start, since their end has no valley

    def interpolate_positions(self, frame: float) -> Floats:
        """Return (balls, 3) positions, interpolated linearly if `frame` is fractional."""
        frame_index = min(int(frame), len(self.positions) - 2)
        start, end = self.positions[frame_index : frame_index + 2]
        return np.asarray(end - (end - start) * max(0.0, frame_index + 1 - frame))

    @property
    def progress(self) -> Floats:
        """Progress per frame, from 0 to 1: cumulative energy change plus a constant per frame."""
        energy_changes = np.abs(
            np.diff(self.positions[..., 2], axis=0, prepend=self.positions[:1, :, 2])
        ).sum(1)
        cumulative = np.cumsum(energy_changes + 0.4 * (energy_changes.mean() or 1))
        return np.asarray((cumulative - cumulative[0]) / (cumulative[-1] - cumulative[0]))

    def find_stopped_balls(self, frame: float) -> Bools:
        return np.asarray((self.interpolate_positions(frame) == self.positions[-1]).all(1))


def simulate_balls(
    landscape: Landscape, counter: OutcomeCounter, count: int, seed: int
) -> Job[BallRecording]:
    """Run from `count` positions drawn uniformly over the chart, each with its own order."""
    chart, rng = landscape.chart, np.random.default_rng(seed)
    trajectories: list[Floats] = []
    areas, off_chart_mask = chart.compute_node_areas(), np.zeros(count, bool)
    for ball, node in enumerate(rng.choice(len(areas), count, p=areas / areas.sum())):
        schedule = chart.context.create_schedule(seed * count + ball)
        run = Run(chart.context.net, chart.compute_states(np.array([node]))[0], schedule)
        progress = ball / count
        runs = yield from scale_progress(_record_runs(run), progress, progress)
        outcome = yield from scale_progress(compute_outcome(runs[-1]), progress, progress)
        counter.add_outcomes([outcome])
        origin, verdict = chart.points.reshape(-1, 2)[node], outcome.verdict
        locate_run: RunLocator = chart.locate_run
        if isinstance(chart, ValleyChart):
            if (slot := _find_end_slot(chart, runs[-1], verdict)) is None:
                off_chart_mask[ball] = True
                trajectories.append(np.array([[*origin, landscape.mesh.energies[node]]] * 2))
                continue
            locate_run = ValleySlope(chart, landscape.mesh, slot, origin).locate_run
        trajectories.append(landscape.place_balls(runs, locate_run))
    frames = np.arange(max(map(len, trajectories)))
    positions = np.stack([points.take(frames, 0, mode="clip") for points in trajectories], 1)
    return BallRecording(positions, counter, off_chart_mask)


def _find_end_slot(chart: ValleyChart, run: Run, verdict: Verdict) -> int | None:
    """Return the slot of the valley of the run's state, or of the memory that it counts as."""
    if (slot := chart.find_slot(run.state)) is None and verdict.kind == "memory":
        slots = (k for k, valley in chart.valleys.items() if valley.verdict[:2] == verdict[:2])
        return next(slots, None)
    return slot


def _record_runs(run: Run) -> Job[list[Run]]:
    """Return snapshots of the first sweeps and of the end."""
    runs, stride = [run], -(-run.sweep_length // _FRAMES_PER_SWEEP)
    while not (run.is_settled or run.cycle_length) and (
        run.clock < _RECORDED_SWEEPS * run.sweep_length
    ):
        runs.append(run := (yield from advance_run(run, stride)))
    return [*runs, (yield from finish_run(run))]
