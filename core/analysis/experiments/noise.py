"""The cue noise experiment: recall as a function of the fraction of flipped cells."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, override

from core.analysis.experiments import number_lists, theory
from core.analysis.experiments.charts import (
    OVERLAP_AXIS,
    RECALLED_AXIS,
    ChartAxis,
    ChartSpec,
    TheoryCurve,
    create_error_axis,
    create_lines,
    sample_axis,
)
from core.analysis.experiments.experiment import (
    RULES_BY_NAME,
    CueCount,
    MemoryCounts,
    NeuronCount,
    RuleName,
    SingleUnitsExperiment,
    UserNetwork,
    create_size_columns,
    is_given,
    list_replaced_settings,
    list_unsupported_settings,
    resolve_memory_counts,
)
from core.analysis.experiments.trial import (
    CueSpec,
    ExperimentCondition,
    NetworkSetup,
    create_memory_cues,
)
from core.errors import InputError
from core.limits import MAX_NEURONS
from core.numbers import format_number
from core.parameters import declare_choice, declare_option

MAX_SERIES = 8  # above this memory count, all memories form one series
_SOURCE_LABELS = {"random": "Random", "mine": "My own"}
_NETWORK_SETTINGS = ("neurons", "loads", "memories", "rule", "units", "ties", "self_connections")


class NoiseExperiment(SingleUnitsExperiment, frozen=True):
    source: Annotated[
        Literal["random", "mine"],
        declare_choice(
            "Memories", _SOURCE_LABELS, "Your network keeps its own size, rule, weights and ties"
        ),
    ] = "random"
    flipped: Annotated[
        str, declare_option("Shares flipped", f"Of the cue’s cells. {number_lists.SYNTAX_HELP}")
    ] = "0, 0.05 … 0.5"
    flips: Annotated[
        str,
        declare_option(
            "Or flips", f"Numbers of cells, in place of the shares. {number_lists.SYNTAX_HELP}"
        ),
    ] = "auto"
    neurons: NeuronCount = 500
    loads: Annotated[
        str, declare_option("Loads", f"A line for each. {number_lists.SYNTAX_HELP}")
    ] = "0.02, 0.06, 0.1, 0.14"
    memories: MemoryCounts = "auto"
    rule: RuleName = "hebb"
    cues: CueCount = 10

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        replaced = list_replaced_settings(flipped=self.flips, loads=self.memories)
        if self.uses_user_network:
            return *replaced, *_NETWORK_SETTINGS
        return *replaced, *list_unsupported_settings(self.rule)

    @property
    @override
    def uses_user_network(self) -> bool:
        return self.source == "mine"

    def _list_noise_columns(self, neuron_count: int) -> list[dict[str, float]]:
        """Return each point's `flipped` fraction, and its number of `flips` if those are given."""
        if is_given(self.flips):
            counts = number_lists.parse_integers(self.flips, "Flips", 0, neuron_count)
            return [{"flipped": count / neuron_count, "flips": count} for count in counts]
        fractions = number_lists.parse_numbers(self.flipped, "Shares flipped", 0, 1)
        return [{"flipped": fraction} for fraction in fractions]

    @property
    def _memory_counts(self) -> dict[str, int]:
        """The number of memories in each series."""
        memory_counts = resolve_memory_counts(self.memories, self.loads, self.neurons, 1000)
        if is_given(self.memories):
            return {f"P = {p:,}": p for p in memory_counts}
        return {f"Load {format_number(p / self.neurons)}": p for p in memory_counts}

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        return (
            self._iterate_user_conditions(user_network)
            if self.source == "mine"
            else self._iterate_random_conditions()
        )

    def _iterate_random_conditions(self) -> Iterator[ExperimentCondition]:
        rule = RULES_BY_NAME[self.rule]
        for series, p in self._memory_counts.items():
            setup = NetworkSetup(self.neurons, p, rule, rule.units[0])
            for noise in self._list_noise_columns(self.neurons):
                columns = create_size_columns(self.neurons, p) | {"rule": self.rule, **noise}
                yield ExperimentCondition(
                    series, columns, setup, create_memory_cues(p, self.cues, noise["flipped"])
                )

    def _iterate_user_conditions(
        self, user_network: UserNetwork | None
    ) -> Iterator[ExperimentCondition]:
        if user_network is None or not user_network.memory_names:
            raise InputError("Your network holds no memories. Store some, or use random ones.")
        memory_count, size = len(user_network.memory_names), user_network.network.size
        for noise in self._list_noise_columns(size):
            columns, fraction = (
                {**create_size_columns(size, memory_count), **noise},
                noise["flipped"],
            )
            if memory_count > MAX_SERIES:
                yield ExperimentCondition(
                    "All memories",
                    columns,
                    None,
                    create_memory_cues(memory_count, self.cues, fraction),
                )
                continue
            for memory_index, name in enumerate(user_network.memory_names):
                series = (
                    name
                    if user_network.memory_names.count(name) == 1
                    else f"{name} ({memory_index + 1})"
                )
                cues = [
                    CueSpec((memory_index,), fraction, k)
                    for k in range(self.cues if fraction else 1)
                ]
                yield ExperimentCondition(series, columns, None, cues)

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        size = MAX_NEURONS.maximum if self.uses_user_network else self.neurons
        last_point = self._list_noise_columns(size)[-1]
        x = ChartAxis("flipped", "Share of the cue flipped", 0, max(0.05, last_point["flipped"]))
        error_axis = create_error_axis(x.maximum)
        if is_given(self.flips):
            x = ChartAxis("flips", "Cells of the cue flipped", 0, max(1, last_point["flips"]))
            if self.uses_user_network:  # its size is unknown here
                error_axis = create_error_axis(1)
        return [
            ChartSpec("Recalled", x, RECALLED_AXIS, create_lines(series, "recalled")),
            ChartSpec("Overlap", x, OVERLAP_AXIS, create_lines(series, "overlap")),
            ChartSpec(
                "One step",
                x,
                error_axis,
                create_lines(series, "step_errors"),
                self._create_one_step_curves(x),
            ),
        ]

    def _create_one_step_curves(self, x: ChartAxis) -> list[TheoryCurve]:
        if (self.source, self.rule) != ("random", "hebb"):
            return []
        amounts, curves = sample_axis(x), []
        fractions = amounts / self.neurons if is_given(self.flips) else amounts
        for series, p in self._memory_counts.items():
            overlaps = theory.compute_one_step_overlap(1 - 2 * fractions, p / self.neurons)
            curves.append(TheoryCurve("½ erfc(m₀ / √2α)", amounts, (1 - overlaps) / 2, series))
        return curves
