"""Monte Carlo estimation of basins, for networks with too many states to enumerate."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from core.analysis.attractors.batch_runs import relax_runs
from core.analysis.attractors.lockstep import can_run_lockstep
from core.arrays import Floats, Ints, Spins, to_spins
from core.hopfield.couplings.low_rank import OverlapCouplings
from core.hopfield.dynamics import Run, UpdateOrder, UpdateSchedule
from core.hopfield.network import Network
from core.hopfield.verdict import Verdict, classify_run
from core.jobs import Job, scale_progress
from core.patterns.cues import draw_random_spins
from core.random_stream import RandomStream
lazy from core.process_pool import StreamingJobFactory, get_process_count, stream_jobs

MAX_SAMPLING_SWEEPS = 50  # a run that has not ended by then counts as unsettled
_CELLS_PER_BATCH = 2**16  # generated or updated between two yields
_MAX_RUNS_PER_BATCH, _MAX_CELLS_PER_RUN_BATCH = 1024, 2**24
# Runs with their own orders. Only the lockstep sweep gains from large batches.
_MAX_CELLS_PER_LOCKSTEP_BATCH, _MAX_CELLS_PER_SERIAL_BATCH = 2**20, 2**18
_MIN_PARALLEL_SIZE = 512  # worker processes pay off from this many neurons
_MAX_PARALLEL_COUPLING_CELLS = 2**24  # in all processes together, since each has a copy


class SamplingContext(NamedTuple):
    """Everything that determines the outcome of a run at temperature 0."""

    net: Network
    update: UpdateOrder
    clamp_state: Spins  # a state that gives the clamped neurons their values
    seed: int = 0
    order: tuple[int, ...] = ()  # see `UpdateSchedule.order`

    @property
    def free_neurons(self) -> Ints:
        clamped = self.net.clamped
        return np.arange(self.net.size) if clamped is None else np.flatnonzero(~clamped)

    def apply_clamps(self, states: Spins) -> Spins:
        clamped = self.net.clamped
        return states if clamped is None else np.where(clamped, self.clamp_state, states)

    def create_schedule(self, trial_index: int) -> UpdateSchedule:
        return UpdateSchedule(self.update, 0.0, (self.seed << 24) + trial_index, order=self.order)

    def create_quench(self, state: Spins) -> Run:
        """Return a run from `state` at T = 0, in shuffled order and without delayed input."""
        net = self.net.with_changes(sequence=None) if self.net.has_delayed_weights else self.net
        return Run(net, self.apply_clamps(state), UpdateSchedule("shuffled", 0.0, self.seed))

    def iterate_index_batches(self, count: int) -> Iterator[Ints]:
        """Yield range(count) in batches small enough to generate their states between yields."""
        step = max(1, _CELLS_PER_BATCH // self.net.size)
        return (np.arange(start, min(count, start + step)) for start in range(0, count, step))

    def split_runs(self, count: int, max_cells: int = _MAX_CELLS_PER_RUN_BATCH) -> list[Ints]:
        """Split range(count) into equal batches of runs that are relaxed together."""
        max_length = np.clip(max_cells // self.net.size, 1, _MAX_RUNS_PER_BATCH)
        return np.array_split(np.arange(count), -(-count // max_length))

    def generate_states(self, create_states: Callable[[Ints], Spins], indices: Ints) -> Job[Spins]:
        """Return `create_states(indices)` with the clamps applied, computed in slices."""
        states = np.empty((len(indices), self.net.size), np.int8)
        for rows in self.iterate_index_batches(len(indices)):
            states[rows] = self.apply_clamps(create_states(indices[rows]))
            yield 0.0
        return states

    def relax_states(self, states: Spins, trial_indices: Ints | int) -> Job[Spins]:
        """Return the final states of runs from `states`. Equal trial indices share an order."""
        if self.update in ("sequential", "synchronous"):  # these orders ignore the seed
            trial_indices = 0
        indices, schedule_indices = np.unique(
            np.broadcast_to(trial_indices, len(states)), return_inverse=True
        )
        schedules = [self.create_schedule(index) for index in indices.tolist()]
        return relax_runs(self.net, states, schedules, schedule_indices, MAX_SAMPLING_SWEEPS)

    def stream_batches[Batch, Output](
        self,
        create_job: StreamingJobFactory[Batch, Output],
        batches: Sequence[Batch],
        on_output: Callable[[Output], object],
    ) -> Job[None]:
        """Call `stream_jobs`, with worker processes if this network gains from them."""
        net = self.net
        cell_count = (
            net.patterns.size if isinstance(net.couplings, OverlapCouplings) else net.size**2
        )
        process_count = min(get_process_count(), _MAX_PARALLEL_COUPLING_CELLS // max(1, cell_count))
        is_parallel = net.size >= _MIN_PARALLEL_SIZE and process_count > 1
        return stream_jobs(create_job, batches, on_output, process_count if is_parallel else 1)


class RunOutcome(NamedTuple):
    packed_state: bytes  # a state of the attractor, one bit per neuron; empty if unsettled
    energy: float
    verdict: Verdict


class OutcomeCounter:
    """Counts runs by the attractor that they reached. It can be read while sampling continues."""

    def __init__(self, context: SamplingContext) -> None:
        self.context = context
        self.outcomes: list[RunOutcome] = []
        self.outcome_indices: list[int] = []  # for each run, its index in `outcomes`
        self._index_by_state: dict[bytes, int] = {}

    @property
    def counts(self) -> Ints:
        return np.bincount(np.array(self.outcome_indices, np.int64), minlength=len(self.outcomes))

    def unpack_state(self, outcome: RunOutcome) -> Spins:
        bits = np.unpackbits(
            np.frombuffer(outcome.packed_state, np.uint8), count=self.context.net.size
        )
        return to_spins(bits.view(bool))

    def count_batches[Batch](
        self, relax_batch: Callable[[Batch], Job[Spins]], batches: Sequence[Batch]
    ) -> Job[None]:
        """Count the final states that `relax_batch` returns for each of `batches`, in order."""
        job = partial(_emit_outcomes, self.context, relax_batch, {})
        return self.context.stream_batches(job, batches, self.add_outcomes)

    def add_outcomes(self, outcomes: Sequence[RunOutcome]) -> None:
        for outcome in outcomes:
            if outcome.packed_state not in self._index_by_state:
                self._index_by_state[outcome.packed_state] = len(self.outcomes)
                self.outcomes.append(outcome)
            self.outcome_indices.append(self._index_by_state[outcome.packed_state])


def _emit_outcomes[Batch](
    context: SamplingContext,
    relax_batch: Callable[[Batch], Job[Spins]],
    cache: dict[bytes, RunOutcome],
    batch: Batch,
    emit: Callable[[list[RunOutcome]], None],
) -> Job[None]:
    """Emit the outcome of each run of `batch`. `cache` is keyed by packed final state."""
    final_states = yield from relax_batch(batch)
    for rows in context.iterate_index_batches(len(final_states)):
        states = final_states[rows]
        keys = [bits.tobytes() for bits in np.packbits(states > 0, axis=1)]
        for index, key in enumerate(keys):
            if key not in cache:
                run = Run(context.net, states[index], context.create_schedule(0))
                cache[key] = yield from scale_progress(compute_outcome(run), 0, 0)
                yield 0.0
        emit([cache[key] for key in keys])
        yield 0.0


def compute_outcome(run: Run) -> Job[RunOutcome]:
    """Classify a run that has settled or reached its sweep limit, first detecting any cycle."""
    if run.schedule.update in ("sequential", "synchronous"):
        run = yield from finish_run(run)
    if not (run.is_settled or run.cycle_length):
        return RunOutcome(b"", run.energy, Verdict("unsettled"))
    cycle_run, packed_state = run, _pack_state(run.state)
    for _ in range(0 if run.is_settled else run.cycle_length):  # a cycle's key is its highest state
        cycle_run = yield from advance_run(cycle_run, cycle_run.sweep_length)
        if (cycle_state := _pack_state(cycle_run.state)) > packed_state:
            run, packed_state = cycle_run, cycle_state
    return RunOutcome(packed_state, run.energy, classify_run(run))


def group_outcomes(counter: OutcomeCounter) -> tuple[list[RunOutcome | None], Ints]:
    """Return the most frequent outcome of each group of outcomes, and each run's group index.

    Imperfect recalls are grouped with their memory. None represents all the rarer groups.
    """
    groups: dict[object, list[int]] = {}
    counts = counter.counts
    for k in np.argsort(-counts, kind="stable").tolist():
        groups.setdefault(_get_group_key(counter.outcomes[k]), []).append(k)
    ranked = sorted(groups.values(), key=lambda members: -counts[members].sum())
    max_groups = 20 if len(counter.context.net.patterns) else 8
    group_indices = np.full(len(counts), max_groups)
    for rank, members in enumerate(ranked[:max_groups]):
        group_indices[members] = rank
    examples: list[RunOutcome | None] = [
        counter.outcomes[members[0]] for members in ranked[:max_groups]
    ]
    return examples + [None] * (len(ranked) > max_groups), group_indices[counter.outcome_indices]


def _get_group_key(outcome: RunOutcome) -> object:
    verdict = outcome.verdict
    if verdict.kind in ("memory", "inverse"):
        return verdict.kind, verdict.memories
    return outcome.packed_state if verdict.kind == "fixed point" else verdict.kind


def _pack_state(state: Spins) -> bytes:
    return np.packbits(state > 0).tobytes()


def advance_run(run: Run, update_count: int) -> Job[Run]:
    for start in range(0, update_count, _CELLS_PER_BATCH // 2):
        run = run.advance_steps(min(_CELLS_PER_BATCH // 2, update_count - start))
        yield start / update_count
    return run


def finish_run(run: Run) -> Job[Run]:
    """Advance `run` until it settles, proves a cycle or has made `MAX_SAMPLING_SWEEPS` more."""
    for _ in range(MAX_SAMPLING_SWEEPS):
        if run.is_settled or (run.cycle_length and not run.clock % run.sweep_length):
            break
        run = yield from advance_run(run, run.sweep_length - run.clock % run.sweep_length)
    return run


def choose_run_count(size: int, maximum: int, minimum: int) -> int:
    """Return a run count for `size` neurons that gives a result within seconds."""
    return int(np.clip(maximum * 4096 // size, minimum, maximum))


def sample_runs(counter: OutcomeCounter, count: int) -> Job[OutcomeCounter]:
    """Add runs from `count` random states to `counter`."""
    context, rng = counter.context, RandomStream(counter.context.seed)

    def draw_states(run_indices: Ints) -> Spins:
        return np.array([draw_random_spins(context.net.size, rng) for _ in run_indices])

    batches = []
    is_lockstep = can_run_lockstep(context.net)
    max_cells = _MAX_CELLS_PER_LOCKSTEP_BATCH if is_lockstep else _MAX_CELLS_PER_SERIAL_BATCH
    for run_indices in context.split_runs(count, max_cells):
        batches.append(
            (run_indices, (yield from context.generate_states(draw_states, run_indices)))
        )
    yield from counter.count_batches(partial(_relax_independently, context), batches)
    return counter


def _relax_independently(context: SamplingContext, batch: tuple[Ints, Spins]) -> Job[Spins]:
    """Give each run its own random order, since the confidence intervals assume independence."""
    run_indices, states = batch
    return context.relax_states(states, run_indices)


def compute_wilson_interval(
    success_counts: Ints | Floats, trial_counts: Ints | int
) -> tuple[Floats, Floats]:
    """Return the 95% Wilson score interval, which is also valid at proportions of 0 and 1."""
    z2 = 1.96**2
    center = (success_counts + z2 / 2) / (trial_counts + z2)
    failure_counts, divisors = trial_counts - success_counts, np.maximum(trial_counts, 1)
    variance = success_counts * failure_counts / divisors
    half_width = np.sqrt(z2 * (variance + z2 / 4)) / (trial_counts + z2)
    return (center - half_width).clip(0, 1), (center + half_width).clip(0, 1)
