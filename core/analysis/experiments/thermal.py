"""Experiments at T > 0: stability of memories and mixtures, and the phase diagram."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Annotated, Literal, override

import numpy as np
from msgspec.structs import replace

from core.analysis.experiments import number_lists, theory
from core.analysis.experiments.charts import (
    OVERLAP_AXIS,
    ChartAnnotation,
    ChartAxis,
    ChartLine,
    ChartSpec,
    TheoryCurve,
    create_lines,
    create_load_axis,
    create_vertical_line,
    sample_axis,
)
from core.analysis.experiments.experiment import (
    MemoryCount,
    MemoryCounts,
    NeuronCount,
    SingleUnitsExperiment,
    UserNetwork,
    create_size_columns,
    list_replaced_settings,
    resolve_memory_counts,
)
from core.analysis.experiments.trial import (
    CueSpec,
    ExperimentCondition,
    NetworkSetup,
    TrialBatch,
    TrialOutcomes,
)
from core.arrays import Spins
from core.hopfield.recall import relax_cues
from core.hopfield.rules import Hebb
from core.hopfield.sweep_batch import run_shared_sweep, sum_shared_sweeps
from core.hopfield.verdict import classify_fixed_point
from core.jobs import Job
from core.numbers import format_count
from core.parameters import declare_choice, declare_number, declare_option

TemperatureList = Annotated[str, declare_option("Temperatures", number_lists.SYNTAX_HELP)]
SweepCount = Annotated[
    int,
    declare_number(
        "Sweeps", 6, 10_000, "Spent at each temperature; |m| and q omit the first third"
    ),
]


def _parse_temperatures(text: str) -> list[float]:
    return number_lists.parse_numbers(text, "Temperatures", 0, 100)


def _create_temperature_axis(text: str) -> ChartAxis:
    return ChartAxis("temperature", "Temperature T", 0, max(0.1, *_parse_temperatures(text)))


def _measure_equilibria(
    batches: Sequence[TrialBatch], sweep_count: int
) -> Job[list[TrialOutcomes]]:
    """m = |mean of ⟨xᵢ⟩ ξᵢ| and q = mean of ⟨xᵢ⟩², where ⟨⟩ is over time.

    q multiplies the means of two time intervals, because the square of one is biased upwards.
    `run_overlap` is the signed mean of the overlap after every sweep, including the first third.
    """
    outcomes: list[TrialOutcomes] = []
    for network, members in groupby(batches, lambda batch: batch.network):
        group = list(members)
        states = np.vstack([batch.cues for batch in group])
        temperatures = np.array([batch.schedule.temperature for batch in group])
        schedule, means, third = group[0].schedule, [], sweep_count // 3
        for start, stop in pairwise((0, third, 2 * third, sweep_count)):
            states, total = yield from sum_shared_sweeps(
                network, states, schedule, range(start, stop), temperatures
            )
            means.append(total / (stop - start))
        run_means = np.average(means, axis=0, weights=(third, third, sweep_count - 2 * third))
        for batch, run_mean, early_mean, late_mean in zip(
            group, run_means, *means[1:], strict=True
        ):
            overlap = np.abs(batch.targets @ (early_mean + late_mean) / (2 * network.size))
            frozen = np.array([early_mean @ late_mean / network.size])
            run_overlap = batch.targets @ run_mean / network.size
            outcomes.append({"overlap": overlap, "frozen": frozen, "run_overlap": run_overlap})
    return outcomes


def _run_stage(batches: Sequence[TrialBatch], states: Spins, stage_index: int) -> Job[Spins]:
    """Run one annealing stage from `states`, which has a row for each of `batches`."""
    temperatures = np.array([batch.condition.stages[stage_index][0] for batch in batches])
    network, schedule = batches[0].network, batches[0].schedule
    for sweep_index in range(batches[0].condition.stages[stage_index][1]):
        states = yield from run_shared_sweep(
            network, states, schedule, sweep_index, temperatures=temperatures
        )
    return states


class ThermalExperiment(SingleUnitsExperiment, frozen=True, kw_only=True):
    """At T > 0 the weight scale matters, since it sets the inputs' size against the noise."""

    gamma: Annotated[
        Literal["1/N", "1/P", "1"],
        declare_choice(
            "Scale γ", {"1/N": "1/N", "1/P": "1/P", "1": "1"}, "The factor in Hebb's rule"
        ),
    ] = "1/N"

    @override
    def configure_setup(self, setup: NetworkSetup) -> NetworkSetup:
        return super().configure_setup(setup)._replace(rule=Hebb(self.gamma))


class TemperatureExperiment(ThermalExperiment, frozen=True):
    temperatures: TemperatureList = "0.1, 0.2 … 0.8, 0.85 … 1.1, 1.2 … 1.5"
    neurons: NeuronCount = 1000
    memories: MemoryCount = 1
    sweeps: SweepCount = 60

    @property
    @override
    def expected_sweeps(self) -> int:
        return self.sweeps

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        setup = NetworkSetup(self.neurons, self.memories)
        series = f"N = {self.neurons:,}, {format_count(self.memories, 'memory', 'memories')}"
        for temperature in _parse_temperatures(self.temperatures):
            columns = create_size_columns(self.neurons, self.memories) | {
                "temperature": temperature
            }
            yield ExperimentCondition(series, columns, setup, [CueSpec((0,))], temperature)

    @override
    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        return _measure_equilibria(batches, self.sweeps)

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = _create_temperature_axis(self.temperatures)
        y = OVERLAP_AXIS._replace(label="Mean overlap |m| with the memory")
        run_axis = ChartAxis("run_overlap", "Overlap m, averaged over the whole run", -0.25, 1)
        curves = [_create_memory_curve(x)]
        return [
            ChartSpec("Overlap", x, y, create_lines(series, "overlap"), curves),
            ChartSpec("Whole run", x, run_axis, create_lines(series, "run_overlap"), curves),
        ]


def _create_memory_curve(x: ChartAxis, line_label: str = "") -> TheoryCurve:
    overlaps = np.array(
        [theory.compute_memory_overlap(temperature) for temperature in sample_axis(x)]
    )
    return TheoryCurve("m = tanh(m/T), as the load → 0", sample_axis(x), overlaps, line_label)


class AnnealingExperiment(ThermalExperiment, frozen=True):
    """Start in sign(a + b + c), hold it at T, and cool to 0 by way of ¾T, ½T and ¼T."""

    temperatures: TemperatureList = "0, 0.05 … 0.7"
    neurons: NeuronCount = 10_000
    sweeps: Annotated[int, declare_number("Sweeps", 1, 10_000, "Spent warm, before cooling")] = 40

    @property
    @override
    def expected_sweeps(self) -> int:
        return self.sweeps

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        for temperature in _parse_temperatures(self.temperatures):
            columns = create_size_columns(self.neurons, 3) | {"temperature": temperature}
            stages = (
                (temperature, self.sweeps),
                *((fraction * temperature, 2) for fraction in (0.75, 0.5, 0.25)),
            )
            yield ExperimentCondition(
                "Mixture",
                columns,
                NetworkSetup(self.neurons, 3),
                [CueSpec((0, 1, 2))],
                temperature,
                stages,
            )

    @override
    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        network, schedule = batches[0].network, replace(batches[0].schedule, temperature=0.0)
        states = heated_states = yield from _run_stage(
            batches, np.vstack([batch.cues for batch in batches]), 0
        )
        for stage_index in range(1, len(batches[0].condition.stages)):
            states = yield from _run_stage(batches, states, stage_index)
        outcomes: list[TrialOutcomes] = []
        for heated_state, state in zip(heated_states, states, strict=True):
            (final_state,) = yield from relax_cues(network, state[None], schedule)
            is_settled = not network.find_unstable_neurons_batch(final_state).any()
            kind = classify_fixed_point(network, final_state).kind if is_settled else "unsettled"
            heated_overlaps = np.abs(network.compute_overlaps(heated_state))
            values = {
                "memory": kind in ("memory", "inverse"),
                "mixture": kind == "mixture",
                "largest_overlap": heated_overlaps.max(),
                "smallest_overlap": heated_overlaps.min(),
            }
            outcomes.append({name: np.array([value], float) for name, value in values.items()})
        return outcomes

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = _create_temperature_axis(self.temperatures)._replace(label="Temperature before cooling")
        critical_temperature = theory.compute_mixture_critical_temperature()
        critical_line = create_vertical_line(
            f"as N → ∞, mixtures melt at T = {critical_temperature:.2f}", critical_temperature
        )
        temperatures = np.linspace(0, critical_temperature, 60)
        mixture_curve = TheoryCurve(
            "a mixture of three",
            temperatures,
            np.vectorize(theory.compute_mixture_overlap)(temperatures),
        )
        outcome_lines = [
            ChartLine("A memory or its inverse", "Mixture", "memory"),
            ChartLine("A mixture", "Mixture", "mixture"),
        ]
        overlap_lines = [
            ChartLine(f"The {k}", "Mixture", f"{k}_overlap") for k in ("largest", "smallest")
        ]
        overlap_axis = ChartAxis("", "Overlaps |m| with the three")
        return [
            ChartSpec(
                "After cooling",
                x,
                ChartAxis("", "Share ending there"),
                outcome_lines,
                [critical_line],
                counts_outcomes=True,
            ),
            ChartSpec(
                "While warm",
                x,
                overlap_axis,
                overlap_lines,
                [mixture_curve, _create_memory_curve(x, overlap_lines[0].label)],
            ),
        ]


class PhaseDiagramExperiment(ThermalExperiment, frozen=True):
    loads: Annotated[str, declare_option("Loads", number_lists.SYNTAX_HELP)] = "0.01, 0.03 … 0.19"
    memories: MemoryCounts = "auto"
    temperatures: TemperatureList = "0.1, 0.25 … 1.6"
    neurons: NeuronCount = 1000
    sweeps: SweepCount = 30

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        return list_replaced_settings(loads=self.memories)

    @property
    def _memory_counts(self) -> list[int]:
        return resolve_memory_counts(self.memories, self.loads, self.neurons, 10)

    @property
    @override
    def expected_sweeps(self) -> int:
        return self.sweeps

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        for p in self._memory_counts:
            for temperature in _parse_temperatures(self.temperatures):
                columns = create_size_columns(self.neurons, p) | {"temperature": temperature}
                yield ExperimentCondition(
                    "Phases", columns, NetworkSetup(self.neurons, p), [CueSpec((0,))], temperature
                )

    @override
    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        return _measure_equilibria(batches, self.sweeps)

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = create_load_axis(p / self.neurons for p in self._memory_counts)
        y = _create_temperature_axis(self.temperatures)
        temperatures = np.linspace(0, 1, 26)
        loads = np.linspace(0, math.sqrt(1.05 * x.maximum), 60) ** 2
        phase_boundaries = [
            TheoryCurve(
                "retrieval ends",
                np.vectorize(theory.compute_critical_load)(temperatures),
                temperatures,
            ),
            TheoryCurve(
                "memories stop being the deepest states",
                np.vectorize(theory.compute_global_minimum_load)(temperatures),
                temperatures,
            ),
            TheoryCurve(
                "freezing ends at T = 1 + √α", loads, theory.compute_glass_temperature(loads)
            ),
        ]
        annotations = [
            ChartAnnotation("Retrieval", 0.072, 0.2),
            ChartAnnotation("Spin glass", 0.13, 0.85),
        ]
        annotations.append(ChartAnnotation("Disorder", 0.04, 1.45))
        color_axes = {
            "Memory": OVERLAP_AXIS._replace(label="Mean overlap |m|"),
            "Freezing": ChartAxis("frozen", "Frozen share q = ⟨x⟩²"),
        }
        return [
            ChartSpec(
                title,
                x,
                y,
                create_lines(series, color_axis.column),
                phase_boundaries,
                color_axis,
                annotations,
            )
            for title, color_axis in color_axes.items()
        ]
