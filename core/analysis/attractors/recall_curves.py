"""Basin size: the probability of recall as a function of the noise in the cue."""

from collections.abc import Callable, Sequence

import numpy as np

from core.analysis.attractors.sampling import SamplingContext
from core.arrays import Bools, Floats, Ints, Spins, to_spins
from core.hopfield.correlation import compute_correlation
from core.hopfield.couplings.base import split_range
from core.hopfield.verdict import is_recalled
from core.jobs import Job, scale_progress
from core.patterns.cues import add_noise
from core.random_stream import RandomStream
from core.tables import Row, Table

SINGLE_FLIPS_PER_ROUND = 4
_MAX_CELLS_PER_STEP = 2**21  # of the cues that are created between two yields
_MAX_CELLS_PER_ROUND_BATCH = 2**21


class RecallCurves:
    """The recall rate of each memory, from cues with `flip_counts` cells flipped."""

    def __init__(self, context: SamplingContext, memories: list[int]) -> None:
        self.context, self.memories = context, memories
        self.flip_counts = np.unique(
            np.linspace(0, context.net.size // 2, 21).round().astype(np.int64)
        )
        self.success_counts = np.zeros((len(memories), len(self.flip_counts)), np.int64)
        self.trial_counts = np.zeros_like(self.success_counts)
        # True for a memory that was not recalled from some cue with exactly one wrong cell.
        self.single_flip_failures = np.zeros(len(memories), np.bool)

    @property
    def noise_levels(self) -> Floats:
        return self.flip_counts / self.context.net.size

    @property
    def recall_probabilities(self) -> Floats:
        """NaN for points with no trials yet."""
        trial_counts = np.where(self.trial_counts, self.trial_counts, np.nan)
        return np.asarray(self.success_counts / trial_counts)

    def compute_basin_radius(self, row: int) -> float:
        """Return the noise up to which at least half of the cues are recalled; NaN if none."""
        level_count = int(np.cumprod(self.recall_probabilities[row] >= 0.5).sum())
        return float(self.noise_levels[level_count - 1]) if level_count else np.nan

    def build_table(self, memory_names: Sequence[str]) -> Table:
        rows: list[Row] = [
            [memory_names[memory], flip_count, trial_count, success_count]
            for memory, trials, successes in zip(
                self.memories, self.trial_counts.tolist(), self.success_counts.tolist(), strict=True
            )
            for flip_count, trial_count, success_count in zip(
                self.flip_counts.tolist(), trials, successes, strict=True
            )
        ]
        return Table(("memory", "flips", "cues", "recalled"), rows)

    def create_cue(self, row: int, column: int, rng: RandomStream) -> Spins:
        memory = self.context.net.patterns[self.memories[row]]
        return self.context.apply_clamps(add_noise(memory, self.noise_levels[column], rng))

    def run_trials(self, round_count: int) -> Job[RecallCurves]:
        """Run one trial per point in each round, so that all points converge together."""
        context = self.context
        point_count = self.success_counts.size
        # Rounds of a small network are relaxed together, since few runs of each outlast a sweep.
        round_batches = split_range(
            round_count, _MAX_CELLS_PER_ROUND_BATCH // (point_count * context.net.size)
        )
        batches = [
            (range(round_count)[rounds], points)
            for rounds in round_batches
            for points in context.split_runs(point_count)
        ]
        trials = context.stream_batches(self._run_batch, batches, self._count_trials)
        yield from scale_progress(trials, 0, 0.9)
        search = self._search_single_flips(SINGLE_FLIPS_PER_ROUND * round_count)
        yield from scale_progress(search, 0.9, 1)
        return self

    def _run_batch(
        self, batch: tuple[range, Ints], emit: Callable[[tuple[Ints, Bools]], None]
    ) -> Job[None]:
        """Emit the flat indices of the batch's points, and whether each is recalled, by round.

        A round has one update order, and one random order per memory in which cells are flipped.
        The trials of a point are independent, since they belong to different rounds.
        """
        (rounds, points), context = batch, self.context
        rows, columns = np.divmod(points, len(self.flip_counts))
        cues = np.empty((len(points), len(rounds), context.net.size), np.int8)
        ranks, cell_indices = np.empty(context.net.size, np.int32), np.arange(context.net.size)
        for row in range(rows[0], rows[-1] + 1):
            start, stop = rows.searchsorted([row, row + 1]).tolist()
            flip_counts = self.flip_counts[columns[start:stop], None].astype(np.int32)
            for index, round_index in enumerate(rounds):
                rng = RandomStream((context.seed, round_index, self.memories[row]))
                ranks[rng.draw_permutation(context.net.size)] = cell_indices
                for levels in split_range(stop - start, _MAX_CELLS_PER_STEP // context.net.size):
                    yield 0.0
                    noisy_cues = self._get_pattern(row) * to_spins(ranks >= flip_counts[levels])
                    cues[start:stop][levels, index] = context.apply_clamps(noisy_cues)
                yield 0.0
        job = context.relax_states(cues.reshape(-1, context.net.size), np.tile(rounds, len(points)))
        final_states = yield from scale_progress(job, 0, 0)
        recalled_mask = yield from self._check_recall(final_states, rows.repeat(len(rounds)))
        emit((points, recalled_mask.reshape(len(points), len(rounds))))

    def _count_trials(self, trials: tuple[Ints, Bools]) -> None:
        points, recalled_mask = trials
        self.success_counts.flat[points] += recalled_mask.sum(axis=1)
        self.trial_counts.flat[points] += recalled_mask.shape[1]

    def _get_pattern(self, row: int) -> Spins:
        return np.asarray(self.context.net.patterns[self.memories[row]])

    def _check_recall(self, final_states: Spins, rows: Ints) -> Job[Bools]:
        """Return whether each of `final_states` counts as the memory of its entry in `rows`."""
        size, recalled_mask = self.context.net.size, np.empty(len(rows), bool)
        for row in range(rows[0], rows[-1] + 1):
            pattern_bits = np.packbits(self._get_pattern(row) > 0)
            state_bits = np.packbits(final_states[rows == row] > 0, axis=1)
            dots, pattern_sum, state_sums = (
                size - 2 * np.bitwise_count(bits).sum(-1, np.int64)
                for bits in (state_bits ^ pattern_bits, pattern_bits, state_bits)
            )
            # Both sums are negated, which leaves the correlation unchanged.
            correlations = compute_correlation(dots, pattern_sum, state_sums, size)
            recalled_mask[rows == row] = is_recalled(correlations)
            yield 0.0
        return recalled_mask

    def _search_single_flips(self, max_cues: int) -> Job[None]:
        """Flip each memory's least supported free cells alone, and set `single_flip_failures`."""
        context, trials = self.context, []
        for row in range(len(self.memories)):
            pattern = self._get_pattern(row)
            # Else cells are wrong already.
            if np.array_equal(context.apply_clamps(pattern), pattern):
                support = (pattern * context.net.fields(pattern))[context.free_neurons]
                count = min(max_cues, len(support))
                weakest = np.argpartition(support, count - 1)[:count]
                trials += [(row, cell) for cell in context.free_neurons[weakest].tolist()]
            yield 0.0
        for indices in context.split_runs(len(trials)) if trials else ():
            rows, cells = np.array(trials)[indices].T
            cues = context.net.patterns[np.take(self.memories, rows)]
            cues[np.arange(len(cues)), cells] *= -1
            start, end = indices[0] / len(trials), (indices[-1] + 1) / len(trials)
            final_states = yield from scale_progress(context.relax_states(cues, 0), start, end)
            recalled_mask = yield from scale_progress(
                self._check_recall(final_states, rows), end, end
            )
            self.single_flip_failures[rows[~recalled_mask]] = True
