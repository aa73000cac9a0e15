"""The forgetting experiment: recall under continual storage, by rule and memory age."""

from collections.abc import Iterator, Sequence
from typing import Annotated, override

from core.analysis.experiments import theory
from core.analysis.experiments.charts import (
    RECALLED_AXIS,
    ChartAxis,
    ChartLine,
    ChartSpec,
    create_lines,
    create_vertical_line,
)
from core.analysis.experiments.experiment import (
    Experiment,
    NeuronCount,
    OptionalMemoryCount,
    UserNetwork,
    compute_memory_count,
    create_size_columns,
    is_given,
    list_replaced_settings,
    parse_count,
)
from core.analysis.experiments.trial import (
    CueSpec,
    ExperimentCondition,
    NetworkSetup,
    TrialBatch,
    TrialOutcomes,
    create_memory_cues,
)
from core.hopfield.rules import Bounded, Decaying, Hebb, Rule
from core.jobs import Job
from core.parameters import declare_number

_STEP_COUNT = 12
_MAX_CUES = 200


class ForgettingExperiment(Experiment, frozen=True):
    neurons: NeuronCount = 300
    load: Annotated[
        float, declare_number("Final load", 0.05, 10, "Memories stored in the end, per neuron")
    ] = 0.36
    memories: OptionalMemoryCount = "auto"
    bound: Annotated[
        float, declare_number("Bound b", 0.01, 10, "Bounded weights stay within ±b/√N")
    ] = Bounded().bound
    lifetime: Annotated[
        float,
        declare_number(
            "Lifetime τ", 0.01, 10, "A decaying memory fades to 1/e after τN further ones"
        ),
    ] = Decaying().lifetime

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        # Bounded weights have no self-connections.
        return "self_connections", *list_replaced_settings(load=self.memories)

    @property
    def _rules(self) -> list[Rule]:
        return [Hebb(), Bounded(self.bound), Decaying(self.lifetime)]

    @property
    def _memory_count(self) -> int:
        if is_given(self.memories):
            return parse_count(self.memories, "Memories", 1, 10 * self.neurons)
        return compute_memory_count(self.load, self.neurons)

    @property
    def _age_bins(self) -> range:
        """The first age of each bin. A palimpsest retains far fewer than 0.12 N memories."""
        max_age = min(self._memory_count, compute_memory_count(0.12, self.neurons))
        return range(0, max_age, -(-max_age // _STEP_COUNT))

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        n, memory_count, age_bins = self.neurons, self._memory_count, self._age_bins
        for p in sorted(
            {-(-memory_count * step // _STEP_COUNT) for step in range(1, _STEP_COUNT + 1)}
        ):
            for rule in self._rules:
                columns = create_size_columns(n, p) | {"rule": rule.name, "age": ""}
                yield ExperimentCondition(
                    rule.label, columns, NetworkSetup(n, p, rule), create_memory_cues(p, _MAX_CUES)
                )
        for rule in self._rules:
            for first_age in age_bins:
                age_bin = range(first_age, min(first_age + age_bins.step, memory_count))
                columns = create_size_columns(n, memory_count) | {
                    "rule": rule.name,
                    "age": (first_age + age_bin[-1]) / 2,
                }
                cues = [CueSpec((memory_count - 1 - age,)) for age in age_bin]
                yield ExperimentCondition(
                    f"{rule.label}, by age", columns, NetworkSetup(n, memory_count, rule), cues
                )

    @override
    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        all_outcomes = yield from super().measure_batches(batches)
        for batch, outcomes in zip(batches, all_outcomes, strict=True):
            if batch.condition.columns["age"] == "":
                outcomes["kept"] = outcomes["recalled"].astype(float) * len(batch.network.patterns)
        return all_outcomes

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        hebb_capacity = theory.compute_capacity()[0] * self.neurons
        labels = [rule.label for rule in self._rules]
        stored_axis = ChartAxis("memories", "Memories stored so far", 0, self._memory_count)
        recalled_axis = ChartAxis(
            "kept", "Memories recalled", 0, min(hebb_capacity, self._memory_count)
        )
        age_axis = ChartAxis(
            "age", f"Age: memories stored since, of {self._memory_count:,}", 0, self._age_bins.stop
        )
        age_lines = [ChartLine(label, f"{label}, by age", "recalled") for label in labels]
        hebb_limit = create_vertical_line("Hebb’s limit, 0.138 N", hebb_capacity)
        return [
            ChartSpec(
                "Kept", stored_axis, recalled_axis, create_lines(labels, "kept"), [hebb_limit]
            ),
            ChartSpec("By age", age_axis, RECALLED_AXIS, age_lines),
        ]
