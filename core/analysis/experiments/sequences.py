"""The sequence experiment: delayed weights drive transitions between consecutive memories."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Annotated, override

import numpy as np

from core.analysis.experiments import number_lists
from core.analysis.experiments.charts import (
    ChartAxis,
    ChartSpec,
    create_lines,
    create_vertical_line,
)
from core.analysis.experiments.experiment import (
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
)
from core.hopfield.correlation import compute_correlation
from core.hopfield.sweep_batch import run_shared_sweep
from core.hopfield.verdict import is_recalled
from core.jobs import Job
from core.numbers import format_count
from core.parameters import declare_number, declare_option

_TIE_MARGIN = 1e-6  # far above the rounding error of a field


class SequenceExperiment(SingleUnitsExperiment, frozen=True):
    strengths: Annotated[str, declare_option("Strengths ρ", number_lists.SYNTAX_HELP)] = (
        "0.2, 0.4, 0.5 … 1.2, 1.5, 2"
    )
    delays: Annotated[
        str, declare_option("Delays", f"In sweeps; a line for each. {number_lists.SYNTAX_HELP}")
    ] = "1, 8"
    neurons: NeuronCount = 500
    memories: Annotated[int, declare_number("Memories", 2, 1000, "The length of the sequence")] = 6

    @property
    def _strengths(self) -> list[float]:
        return number_lists.parse_numbers(self.strengths, "Strengths", 0, 10)

    @override
    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        for strength in self._strengths:
            for delay in number_lists.parse_integers(self.delays, "Delays", 1, 32):
                setup = NetworkSetup(self.neurons, self.memories, sequence=(strength, delay))
                columns = create_size_columns(self.neurons, self.memories)
                columns |= {"strength": strength, "delay": delay}
                yield ExperimentCondition(
                    f"Delay of {format_count(delay, 'sweep')}", columns, setup, [CueSpec((0,))]
                )

    @override
    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        """Measure the fraction of the sequence recalled in order, with correlation > 0.9.

        The networks differ only in their delayed weights, which act as an external input.
        """
        strengths, delays = map(np.array, zip(*(b.network.sequence for b in batches), strict=True))
        network = batches[int(strengths.argmax())].network  # it has the widest tolerance for ties
        states, rows = np.vstack([batch.cues for batch in batches]), np.arange(len(batches))
        compute_overlaps, schedule = network.overlap_calculator.compute_batch, batches[0].schedule
        overlap_history = deque([compute_overlaps(states)], int(delays.max()))
        pattern_sums = network.patterns.sum(axis=1)
        transition_counts, elapsed_sweeps = np.zeros((2, len(rows)), int)
        for sweep_index in count():
            is_playing = (transition_counts < self.memories) & (elapsed_sweeps < 2 * delays + 8)
            if not is_playing.any():
                break
            past_indices = (len(overlap_history) - delays).clip(0)
            past_overlaps = np.array(overlap_history)[past_indices, rows]
            if network.units == "binary":  # the outputs are (x + 1) / 2
                past_overlaps = (past_overlaps + pattern_sums / network.size) / 2
            coefficients = strengths[:, None] * np.roll(past_overlaps, 1, axis=1)
            playing_states, inputs = states[is_playing], coefficients[is_playing] @ network.patterns
            # A sweep changes nothing if every neuron agrees with its input, by more than a tie.
            margins = (network.compute_fields_batch(playing_states) + inputs) * playing_states
            can_flip = margins.min(axis=1) < _TIE_MARGIN
            if can_flip.any():
                states[rows[is_playing][can_flip]] = yield from run_shared_sweep(
                    network,
                    playing_states[can_flip],
                    schedule,
                    sweep_index,
                    inputs=inputs[can_flip],
                )
            overlap_history.append(compute_overlaps(states))
            next_memories = (transition_counts + 1) % self.memories
            next_overlaps = overlap_history[-1][rows, next_memories]
            dot_products = np.rint(next_overlaps * network.size)
            correlations = compute_correlation(
                dot_products, pattern_sums[next_memories], states.sum(axis=1), network.size
            )
            has_arrived = is_playing & is_recalled(correlations)
            transition_counts += has_arrived
            elapsed_sweeps = np.where(has_arrived, 0, elapsed_sweeps + 1)
            yield 0.0
        return [{"played": np.array([fraction])} for fraction in transition_counts / self.memories]

    @override
    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        x = ChartAxis("strength", "Strength ρ of the delayed weights", 0, max(1, *self._strengths))
        y = ChartAxis("played", "Share of the sequence played in order")
        threshold_line = create_vertical_line("the push outweighs the hold, ρ = 1", 1)
        return [ChartSpec("Played", x, y, create_lines(series, "played"), [threshold_line])]
