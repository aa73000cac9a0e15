"""Runs at T > 0 on random symmetric matrices, beside D-Wave's C++ sampler, in CPU time."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.timing import BenchmarkResult, format_duration, measure_alternately, print_table
from core import Network, recall, recall_many
from core.arrays import Floats, Ints

TEMPERATURE = 1.0  # the critical temperature of these weights; about 28% of updates flip
ROUND_COUNT = 5


def create_dwave_run(weights: Floats, cues: Ints, sweeps: int) -> Callable[[], object]:
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    model = dimod.BinaryQuadraticModel(np.zeros(len(weights)), -np.triu(weights, 1), 0, "SPIN")
    sampler = SimulatedAnnealingSampler()
    return lambda: sampler.sample(
        model,
        num_reads=len(cues),
        initial_states=(cues.astype(np.int8), range(len(weights))),
        beta_schedule_type="custom",
        beta_schedule=np.full(sweeps, 1 / TEMPERATURE),
        proposal_acceptance_criteria="Gibbs",
        randomize_order=True,
        seed=1,
    )


def compare_with_dwave(size: int, cue_count: int, sweeps: int, target: float) -> BenchmarkResult:
    rng = np.random.default_rng(size)
    upper = np.triu(rng.normal(0, size**-0.5, (size, size)), 1)
    weights, cues = upper + upper.T, rng.choice([-1, 1], (cue_count, size))
    net = Network.from_weights(weights)
    run: Callable[[], object]
    if cue_count == 1:
        name = f"`recall`, T=1, N={size:,}, {sweeps:,} sweeps"
        run = partial(recall, net, cues[0], "shuffled", TEMPERATURE, sweeps, 1)
    else:
        name = f"`recall_many`, {cue_count} cues, T=1, N={size:,}, {sweeps:,} sweeps"
        run = partial(recall_many, net, cues, 1, temperature=TEMPERATURE, sweeps=sweeps)
    goal = f"{target:g}× D-Wave"
    if not find_spec("dwave"):
        [hebbscope_time] = measure_alternately([run], ROUND_COUNT)
        return BenchmarkResult(
            name, f"{format_duration(hebbscope_time)} (dwave-samplers is not installed)", goal, None
        )
    peer_run = create_dwave_run(weights, cues, sweeps)
    hebbscope_time, peer_time = measure_alternately([run, peer_run], ROUND_COUNT)
    ratio = peer_time / hebbscope_time
    measured = (
        f"{format_duration(hebbscope_time)} against {format_duration(peer_time)}: {ratio:.2f}×"
    )
    return BenchmarkResult(name, measured, goal, ratio >= target)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    for size, sweeps, target in (
        (16, 4000, 0.12),
        (90, 1000, 0.12),
        (400, 200, 0.8),
        (700, 100, 2),
        (1024, 100, 2),
    ):
        yield compare_with_dwave(size, 1, sweeps, target)
    for size, sweeps, target in (
        (16, 200, 1),
        (90, 100, 1),
        (400, 20, 1),
        (700, 10, 2.5),
        (1024, 10, 2.5),
    ):
        yield compare_with_dwave(size, 100, sweeps, target)


if __name__ == "__main__":
    print_table(run_benchmarks())
