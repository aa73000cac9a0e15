"""The spurious state experiment: attractors of random states, and the effect of unlearning."""

from collections.abc import Iterator, Sequence
from typing import Annotated, override

import numpy as np

from core.analysis.experiments import number_lists
from core.analysis.experiments.charts import ChartAxis, ChartLine, ChartSpec
from core.analysis.experiments.experiment import (
    CueCount,
    MemoryCount,
    NeuronCount,
    SingleUnitsExperiment,
    UserNetwork,
    create_size_columns,
)
from core.analysis.experiments.trial import (
    CueSpec,
    ExperimentCondition,
    NetworkSetup,
    TrialBatch,
    TrialOutcomes,
    create_memory_cues,
)
from core.arrays import Spins
from core.hopfield.flip_loop import relax_networks
from core.hopfield.network import Network
from core.hopfield.recall import DEFAULT_MAX_SWEEPS
from core.hopfield.transforms import MAX_UNLEARNING_COST, Unlearning
from core.hopfield.verdict import classify_fixed_point
from core.jobs import Job
from core.parameters import declare_number, declare_option

_RANDOM_SERIES, _MEMORY_SERIES = "Random starts", "Memories"
_OUTCOME_LABELS = {
    "memory": "A memory",
    "inverse": "An inverse",
    "mixture": "A mixture",
    "other": "Other",
}


class SpuriousStatesExperiment(SingleUnitsExperiment, frozen=True):
    is_incremental = True

    neurons: NeuronCount = 100
    memories: MemoryCount = 9
    dreams: Annotated[
        str,
        declare_option(
            "Dreams", f"How many have been unlearned at each point. {number_lists.SYNTAX_HELP}"
        ),
    ] = "0, 50 … 600"
    rate: Annotated[
        float, declare_number("Rate ε", 0, 1, "A dream’s strength, where a memory’s is 1")
    ] = 0.01
    cues: CueCount = 100

    @property
    @override
    def unused_settings(self) -> tuple[str, ...]:
        return () if any(self._dream_counts) else ("rate",)

    @property
    def _dream_counts(self) -> list[int]:
        return number_lists.parse_integers(self.dreams, "Dreams", 0, 100_000)

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        MAX_UNLEARNING_COST.check_amount(max(self._dream_counts) * self.neurons**2)
        random_cues = [CueSpec((), stream_index=k) for k in range(self.cues)]
        for dream_count in self._dream_counts:
            unlearning = (Unlearning(dream_count, self.rate),) if dream_count else ()
            setup = NetworkSetup(self.neurons, self.memories, transforms=unlearning)
            columns = create_size_columns(self.neurons, self.memories) | {"dreams": dream_count}
            yield ExperimentCondition(_RANDOM_SERIES, columns, setup, random_cues)
            yield ExperimentCondition(
                _MEMORY_SERIES, columns, setup, create_memory_cues(self.memories, self.cues)
            )

    @override
    def build_network(
        self, setup: NetworkSetup, patterns: Spins, seed: int, previous_batch: TrialBatch | None
    ) -> Job[Network]:
        """Continue unlearning from `previous_batch`; the weights equal those of a full build."""
        if previous_batch is None:
            return (yield from super().build_network(setup, patterns, seed, previous_batch))
        (unlearning,) = setup.create_transforms(seed)
        assert isinstance(unlearning, Unlearning)
        weights = previous_batch.network.weights().copy()
        dream_indices = range(int(previous_batch.condition.columns["dreams"]), unlearning.dreams)
        source_network = previous_batch.network.with_changes(ties="keep")  # as in a full build
        yield from unlearning.unlearn_dreams(weights, source_network, dream_indices)
        return previous_batch.network.with_changes(weights=weights)

    @override
    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        networks, cues = [batch.network for batch in batches], [batch.cues for batch in batches]
        schedule, outcomes = batches[0].schedule, []
        final_states = yield from relax_networks(networks, cues, schedule, DEFAULT_MAX_SWEEPS)
        kinds_by_state: dict[bytes, str] = {}  # all batches have the same memories
        for batch, states in zip(batches, final_states, strict=True):
            outcomes.append((yield from self._classify_states(batch, states, kinds_by_state)))
        return outcomes

    def _classify_states(
        self, batch: TrialBatch, final_states: Spins, kinds_by_state: dict[bytes, str]
    ) -> Job[TrialOutcomes]:
        for state in final_states:
            if state.tobytes() not in kinds_by_state:
                kind = classify_fixed_point(batch.network, state).kind
                kinds_by_state[state.tobytes()] = kind if kind in _OUTCOME_LABELS else "other"
                yield 0.0
        is_settled = ~batch.network.find_unstable_neurons_batch(final_states).any(axis=1)
        kinds = np.where(is_settled, [kinds_by_state[x.tobytes()] for x in final_states], "other")
        outcomes: TrialOutcomes = {kind: kinds == kind for kind in _OUTCOME_LABELS}
        return outcomes | {"stable": is_settled & (final_states == batch.cues).all(axis=1)}

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = ChartAxis("dreams", "Dreams unlearned", 0, max(1, *self._dream_counts))
        outcome_lines = [
            ChartLine(label, _RANDOM_SERIES, kind) for kind, label in _OUTCOME_LABELS.items()
        ]
        stability_lines = [ChartLine("Stable memories", _MEMORY_SERIES, "stable")]
        return [
            ChartSpec(
                "Where starts end",
                x,
                ChartAxis("", "Share of starts", 0, 0.5),
                outcome_lines,
                counts_outcomes=True,
            ),
            ChartSpec("Stable memories", x, ChartAxis("stable", "Share stable"), stability_lines),
        ]
