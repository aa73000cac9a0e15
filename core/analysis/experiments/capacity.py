"""The storage capacity experiment: recall as a function of load."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, override

from msgspec.structs import replace

from core.analysis.experiments import number_lists, theory
from core.analysis.experiments.charts import (
    OVERLAP_AXIS,
    RECALLED_AXIS,
    ChartAxis,
    ChartSpec,
    TheoryCurve,
    create_error_axis,
    create_lines,
    create_load_axis,
    create_retrieval_curves,
    create_vertical_line,
    sample_axis,
)
from core.analysis.experiments.experiment import (
    RULES_BY_NAME,
    CueCount,
    Experiment,
    FlipCount,
    MemoryCounts,
    RuleName,
    UserNetwork,
    create_size_columns,
    is_given,
    list_replaced_settings,
    list_unsupported_settings,
    parse_count,
    resolve_memory_counts,
)
from core.analysis.experiments.trial import ExperimentCondition, NetworkSetup, create_memory_cues
from core.errors import InputError
from core.hopfield.network import Units
from core.limits import MAX_NEURONS
from core.numbers import format_number
from core.parameters import declare_choice, declare_option

# Each range extends beyond the rule's capacity.
_DEFAULT_LOADS = {
    "projection": "0.1, 0.2 … 1.1",
    "storkey": "0.05, 0.1 … 0.6",
    "perceptron": "0.3, 0.6 … 2.1",
    "dense": "1, 2 … 10",
    "exponential": "1, 2 … 10",
}
_HEBB_LOADS = "0.02, 0.04 … 0.24"
_DEFAULT_SIZES = "100, 500, 1000"
_PERCEPTRON_SIZES = "20, 50"  # small, because training takes hundreds of epochs
# The projection rule makes any set of memories fixed points, so only a damaged cue tests recall.
# With this fraction flipped, a cue that does not move has a correlation below 0.9.
_PROJECTION_FLIPPED_FRACTION = 0.06
_UNIT_LABELS = {"bipolar": "±1 units", "binary": "0/1 units", "both": "Both"}
# Crosstalk variance / signal², per unit of load: 0/1 units halve both the signal and the variance.
_CROSSTALK_FACTORS = {"bipolar": 1, "binary": 2}


class CapacityExperiment(Experiment, frozen=True):
    neurons: Annotated[
        str,
        declare_option(
            "Neurons", f"A line for each; “auto” suits the rule. {number_lists.SYNTAX_HELP}"
        ),
    ] = "auto"
    loads: Annotated[
        str,
        declare_option(
            "Loads", f"Memories per neuron; “auto” suits the rule. {number_lists.SYNTAX_HELP}"
        ),
    ] = "auto"
    memories: MemoryCounts = "auto"
    rule: RuleName = "hebb"
    units: Annotated[
        Literal["bipolar", "binary", "both"],
        declare_choice("Units", _UNIT_LABELS, "The two states of a neuron"),
    ] = "bipolar"
    cues: CueCount = 20
    flipped: Annotated[
        str,
        declare_option(
            "Cue flipped", "The share of its cells; “auto” is 0.06 for projection, and otherwise 0"
        ),
    ] = "auto"
    flips: FlipCount = "auto"

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        replaced = list_replaced_settings(loads=self.memories, flipped=self.flips)
        return *replaced, *list_unsupported_settings(self.rule)

    def _get_flipped_fraction(self, neuron_count: int) -> float:
        if is_given(self.flips):
            return parse_count(self.flips, "Flips", 0, neuron_count // 2) / neuron_count
        if self.flipped == "auto":
            return _PROJECTION_FLIPPED_FRACTION if self.rule == "projection" else 0.0
        fractions = number_lists.parse_numbers(self.flipped, "Cue flipped", 0, 0.5)
        if len(fractions) > 1:
            raise InputError(f"Cue flipped must be one number or “auto”, not “{self.flipped}”.")
        return fractions[0]

    @property
    def _sizes(self) -> list[int]:
        default = _PERCEPTRON_SIZES if self.rule == "perceptron" else _DEFAULT_SIZES
        text = default if self.neurons == "auto" else self.neurons
        return number_lists.parse_integers(text, "Neurons", 2, MAX_NEURONS.maximum)

    def _list_memory_counts(self, neuron_count: int) -> list[int]:
        loads = _DEFAULT_LOADS.get(self.rule, _HEBB_LOADS) if self.loads == "auto" else self.loads
        return resolve_memory_counts(self.memories, loads, neuron_count, 1000)

    @property
    def _units(self) -> list[Units]:
        return ["binary", "bipolar"] if self.units == "both" else [self.units]

    def _format_series(self, neuron_count: int, units: Units) -> str:
        parts = [f"N = {neuron_count:,}"]
        if self.units == "both":
            parts.append(_UNIT_LABELS[units])
        if fraction := self._get_flipped_fraction(neuron_count):
            percentage = f"{format_number(100 * fraction)}%"
            parts.append(
                f"{round(fraction * neuron_count) if is_given(self.flips) else percentage} flipped"
            )
        return ", ".join(parts)

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        for n in self._sizes:
            fraction = self._get_flipped_fraction(n)
            for units in self._units:
                for p in self._list_memory_counts(n):
                    columns = create_size_columns(n, p) | {"rule": self.rule, "units": units}
                    yield ExperimentCondition(
                        self._format_series(n, units),
                        columns | ({"flipped": fraction} if fraction else {}),
                        NetworkSetup(n, p, RULES_BY_NAME[self.rule], units),
                        create_memory_cues(p, self.cues, fraction),
                    )

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = create_load_axis(self._list_memory_counts(n)[-1] / n for n in self._sizes)
        hebb_capacity, _ = theory.compute_capacity()
        rule_limits = self._create_rule_limits()
        limits = [
            create_vertical_line(
                f"Hebb’s limit for ±1 units, α = {hebb_capacity:.3f}", hebb_capacity
            ),
            *rule_limits,
        ]
        exact_limits = self._create_exact_limits() if self.rule == "hebb" else rule_limits
        overlap_curves = create_retrieval_curves(
            "retrieval for Hebb, ±1 units, N → ∞",
            x,
            theory.compute_retrieval_overlap,
        )
        fractions = sorted({self._get_flipped_fraction(n) for n in self._sizes})
        one_step_curves = [self._create_one_step_curve(x, "bipolar", f) for f in fractions]
        if self.units != "bipolar":
            one_step_curves += [self._create_one_step_curve(x, "binary", f) for f in fractions]
        exact_axis = ChartAxis("exact", "Recalled exactly")
        error_axis = create_error_axis(
            max(float(curve.y.max()) for curve in one_step_curves if curve.y is not None)
        )
        return [
            ChartSpec("Recalled", x, RECALLED_AXIS, create_lines(series, "recalled"), limits),
            ChartSpec("Without error", x, exact_axis, create_lines(series, "exact"), exact_limits),
            ChartSpec("Overlap", x, OVERLAP_AXIS, create_lines(series, "overlap"), overlap_curves),
            ChartSpec(
                "One step", x, error_axis, create_lines(series, "step_errors"), one_step_curves
            ),
        ]

    @override
    def filter_theory(self, chart: ChartSpec) -> ChartSpec:
        """The curves name their units. One step's theory holds for any order and diagonal."""
        if chart.y.column == "step_errors":
            return chart
        return super(CapacityExperiment, replace(self, units="bipolar")).filter_theory(chart)

    def _create_one_step_curve(self, x: ChartAxis, units: Units, fraction: float) -> TheoryCurve:
        loads, cue_overlap = sample_axis(x), 1 - 2 * fraction
        factor = _CROSSTALK_FACTORS[units]
        if "self_connections" in self.changed_conventions:
            errors = theory.compute_self_connected_error_rate(fraction, loads, units == "binary")
            label = f"signal + wᵢᵢ against crosstalk, for Hebb with {_UNIT_LABELS[units]}"
            return TheoryCurve(label, loads, errors)
        overlaps = theory.compute_one_step_overlap(cue_overlap, factor * loads)
        signal = "" if cue_overlap == 1 else f"{format_number(cue_overlap)}²"
        label = f"½ erfc √({signal}N/{2 * factor}P), for Hebb with {_UNIT_LABELS[units]}"
        return TheoryCurve(label, loads, (1 - overlaps) / 2)

    def _create_exact_limits(self) -> list[TheoryCurve]:
        """The loads above which, as N → ∞, a memory is likely to have an unstable cell."""
        return [
            create_vertical_line(
                f"errors set in near P = N / ({2 * _CROSSTALK_FACTORS[units]} ln N)",
                1 / (2 * _CROSSTALK_FACTORS[units] * math.log(n)),
                self._format_series(n, units),
            )
            for n in self._sizes
            for units in self._units
        ]

    def _create_rule_limits(self) -> list[TheoryCurve]:
        if self.rule == "projection":
            return [create_vertical_line("N independent patterns, where W = 0", 1)]
        if self.rule == "perceptron":
            return [create_vertical_line("a perceptron’s limit, 2N", 2)]
        return []
