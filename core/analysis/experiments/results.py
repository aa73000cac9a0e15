"""Runs an experiment and accumulates its result points incrementally."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from statistics import fmean

import numpy as np

from core.analysis.experiments.charts import ChartLine
from core.analysis.experiments.experiment import (
    Experiment,
    UserNetwork,
)
from core.analysis.experiments.measurement import Measurement, WorkItem, measure_conditions
from core.analysis.experiments.trial import (
    ExperimentCondition,
    ExperimentTrial,
    TrialOutcomes,
)
from core.arrays import Floats
from core.hopfield.couplings.base import split_range
from core.jobs import Job
from core.limits import SizeLimit
from core.parameters import check_parameters
from core.process_pool import get_process_count, stream_jobs
from core.tables import Cell

MAX_POINTS = SizeLimit(2_000, "points in an experiment")
MAX_TRIALS = SizeLimit(1_000_000, "trials (points × cues × networks) in an experiment")
MAX_CUE_CELLS = SizeLimit(2**24, "cues × neurons, or cues × memories, for one point")
_MAX_INEXPENSIVE_CELLS = 2**21
_MAX_PARALLEL_CELLS = 2**25  # in all processes together, which bounds their memory


class ResultPoint:
    """One condition, with the outcome of every trial on each network so far."""

    def __init__(self, condition: ExperimentCondition) -> None:
        self.condition = condition
        self.seeds: list[int] = []
        self._outcomes: dict[str, list[Floats]] = {}
        self._means: dict[str, list[float]] = {}

    @property
    def metric_names(self) -> list[str]:
        return list(self._means)

    def add_outcomes(self, seed: int, outcomes: TrialOutcomes) -> None:
        """Append `seed` last, so that another thread never sees it without its `outcomes`."""
        for metric, values in outcomes.items():
            self._outcomes.setdefault(metric, []).append(values.astype(float))
            self._means.setdefault(metric, []).append(float(values.mean()))
        self.seeds.append(seed)

    def get_value(self, column: str) -> float:
        """Return the value of the setting, or the mean of the metric, named `column`."""
        if column in self._means:
            return fmean(self._means[column])
        return float(self.condition.columns[column])

    def compute_standard_error(self, metric: str) -> float:
        """Standard error across networks; trials on one network are not independent."""
        network_count, mean = len(self.seeds), self.get_value(metric)
        sum_of_squares = sum((value - mean) ** 2 for value in self._means[metric])
        return (
            math.sqrt(sum_of_squares / (network_count * (network_count - 1)))
            if network_count > 1
            else math.nan
        )

    def select_trial(
        self, metric: str, target_value: float | None = None
    ) -> tuple[ExperimentTrial, float]:
        """Return the trial nearest to `target_value` (default: the mean), and its outcome."""
        values = np.array(self._outcomes[metric])
        distances = np.abs(
            values - (self.get_value(metric) if target_value is None else target_value)
        )
        network_index, cue_index = divmod(int(distances.argmin()), values.shape[1])
        condition = self.condition
        schedule = condition.create_schedule(self.seeds[network_index])
        trial = ExperimentTrial(
            condition.setup, condition.cues[cue_index], schedule, condition.stages
        )
        return trial, float(values[network_index, cue_index])


class ExperimentResults:
    """The results of one run. The constructor validates settings before any large allocation."""

    def __init__(self, experiment: Experiment, user_network: UserNetwork | None = None) -> None:
        check_parameters(experiment)
        self.experiment, self.user_network = experiment, user_network
        conditions = map(experiment.apply_conventions, experiment.iterate_conditions(user_network))
        self.points = [
            ResultPoint(condition) for condition in self._validate_conditions(conditions)
        ]
        if all(point.condition.setup for point in self.points):
            self.user_network = None  # unused by these conditions, and possibly large
        series = dict.fromkeys(point.condition.series for point in self.points)
        self.charts = [*map(experiment.filter_theory, experiment.create_charts(list(series)))]
        self.measurement_count = 0  # completed (point, seed) pairs

    @property
    def progress(self) -> float:
        return self.measurement_count / (len(self.points) * self.experiment.networks)

    @property
    def is_expensive(self) -> bool:
        """Whether a single job step can take longer than a frame."""
        return self._max_cells > _MAX_INEXPENSIVE_CELLS

    @property
    def _max_cells(self) -> int:
        """The approximate number of array elements in the largest network."""
        setups = [point.condition.setup for point in self.points]
        user_cell_count = self.user_network.network.patterns.size if self.user_network else 0
        return max(user_cell_count, *(setup.cells_per_sweep for setup in setups if setup), 1)

    def _validate_conditions(
        self, conditions: Iterator[ExperimentCondition]
    ) -> Iterator[ExperimentCondition]:
        trial_count = 0
        for point_count, condition in enumerate(conditions, 1):
            MAX_POINTS.check_amount(point_count)
            trial_count += len(condition.cues) * self.experiment.networks
            MAX_TRIALS.check_amount(trial_count)
            if setup := condition.setup:
                setup.validate_fields()
            shape = (
                (setup.memory_count, setup.neuron_count)
                if setup
                else self._required_user_network.network.patterns.shape
            )
            MAX_CUE_CELLS.check_amount(len(condition.cues) * max(shape))
            yield condition

    @property
    def _required_user_network(self) -> UserNetwork:
        assert self.user_network is not None
        return self.user_network

    def run_experiment(self, process_count: int | None = None) -> Job[None]:
        """Measure all points for each seed in turn, so that coverage precedes precision.

        The results and their order are the same for any `process_count`.
        """
        experiment, point_count = self.experiment, len(self.points)
        if process_count is None:
            process_count = min(get_process_count(), max(1, _MAX_PARALLEL_CELLS // self._max_cells))
        # With few seeds, each is split so that every process gets a few items.
        part_count = math.ceil(8 * (process_count - 1) / experiment.networks)
        part_count = 1 if experiment.is_incremental else max(1, part_count)
        parts = split_range(point_count, math.ceil(point_count / part_count))
        seeds = np.random.SeedSequence(experiment.seed).generate_state(experiment.networks)
        items = [
            WorkItem(seed, range(point_count)[part])
            for seed in (seeds >> 1).tolist()  # 31 bits, as in a document
            for part in parts
        ]
        conditions = [point.condition for point in self.points]
        create_job = partial(measure_conditions, experiment, conditions, self.user_network)
        with closing(stream_jobs(create_job, items, self._add_measurement, process_count)) as job:
            for _ in job:
                yield self.progress

    def _add_measurement(self, measurement: Measurement) -> None:
        self.points[measurement.condition_index].add_outcomes(
            measurement.seed, measurement.outcomes
        )
        self.measurement_count += 1

    def get_measured_points(self, line: ChartLine) -> list[ResultPoint]:
        """Return the points of `line` that have at least one measurement."""
        return [
            point for point in self.points if point.seeds and point.condition.series == line.series
        ]


def build_results_table(runs: Sequence[ExperimentResults]) -> tuple[list[str], list[list[Cell]]]:
    """Return a header and one row per measured point. Each metric precedes its standard error."""
    records = [
        ({"run": run_number} if len(runs) > 1 else {}) | _build_record(point, results.experiment)
        for run_number, results in enumerate(runs, 1)
        for point in results.points
        if point.seeds
    ]
    header = list(dict.fromkeys(column for record in records for column in record))
    return header, [[record.get(column, "") for column in header] for record in records]


def _build_record(point: ResultPoint, experiment: Experiment) -> dict[str, Cell]:
    record: dict[str, Cell] = {"series": point.condition.series, **point.condition.columns}
    for metric in point.metric_names:
        error = point.compute_standard_error(metric)
        record[metric] = round(point.get_value(metric), 9)
        record[f"{metric}_error"] = "" if math.isnan(error) else round(error, 9)
    counts = {"networks": len(point.seeds), "cues": len(point.condition.cues)}
    return record | counts | {"seed": experiment.seed}
