"""Compares recall with the two Hopfield libraries on PyPI in CPU time, and times per-frame calls.

These baselines are optional. Without them, the results show only Hebbscope's times.
"""

import itertools
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from benchmarks.timing import (
    BenchmarkResult,
    compare_with_limit,
    format_duration,
    measure_cpu_seconds,
    measure_min_seconds,
    measure_seconds,
    print_table,
)
from core import Network, recall, recall_many
from core.arrays import Ints
from core.hopfield.dynamics import Run, UpdateSchedule

MILLION_NEURONS = 1024 * 1024

RecallFunction = Callable[[Ints], object]  # takes cues shaped (K, N)
RecallFactory = Callable[[Ints], RecallFunction]  # stores patterns


def create_sequential_recall(patterns: Ints) -> RecallFunction:
    network, seeds = Network.from_patterns(patterns), itertools.count()
    return lambda cues: [recall(network, cue, seed=next(seeds)) for cue in cues]


def create_inspected_recall(patterns: Ints) -> RecallFunction:
    """Also read `energies` and `verdict`, which are computed on access."""
    network, seeds = Network.from_patterns(patterns), itertools.count()
    read_result = attrgetter("energies", "verdict")
    return lambda cues: [read_result(recall(network, cue, seed=next(seeds))) for cue in cues]


def create_batch_recall(patterns: Ints) -> RecallFunction:
    network, seeds = Network.from_patterns(patterns), itertools.count()
    return lambda cues: recall_many(network, cues, next(seeds))


def create_hopfieldkit_recall(patterns: Ints) -> RecallFunction:
    from hopfieldkit import HopfieldNetwork

    network = HopfieldNetwork(patterns.shape[1]).fit(patterns)
    return lambda cues: [network.recall(cue) for cue in cues]


def create_hopfieldnetwork_recall(patterns: Ints) -> RecallFunction:
    from hopfieldnetwork import HopfieldNetwork

    network = HopfieldNetwork(patterns.shape[1])
    network.train_pattern(patterns.T)

    def recall_cue(cue: Ints) -> Any:
        network.set_initial_neurons_state(cue.copy())
        return network.update_neurons(0, "async", run_max=True)

    return lambda cues: [recall_cue(cue) for cue in cues]


def find_installed_baselines() -> list[RecallFactory]:
    factories = {
        "hopfieldkit": create_hopfieldkit_recall,
        "hopfieldnetwork": create_hopfieldnetwork_recall,
    }
    return [factory for name, factory in factories.items() if find_spec(name)]


class RecallWorkload(NamedTuple):
    patterns: Ints
    cues: Ints

    @staticmethod
    def generate_random(neuron_count: int, pattern_count: int, cue_count: int) -> RecallWorkload:
        """Generate random patterns, and cues from them with 20% of the cells flipped."""
        rng = np.random.default_rng(neuron_count + pattern_count)
        patterns = rng.choice([-1, 1], (pattern_count, neuron_count))
        sorted_mask = np.arange(neuron_count) < neuron_count // 5
        flip_mask = rng.permuted(np.tile(sorted_mask, (cue_count, 1)), axis=1)
        pattern_indices = np.arange(cue_count) % pattern_count
        cues = patterns[pattern_indices] * np.where(flip_mask, -1, 1)
        return RecallWorkload(patterns, cues)

    def measure_recall(self, factory: RecallFactory, repeat_count: int) -> float:
        recall_cues = factory(self.patterns)
        return min(measure_cpu_seconds(lambda: recall_cues(self.cues)) for _ in range(repeat_count))

    def measure_store_and_recall(self, factory: RecallFactory, repeat_count: int) -> float:
        return min(
            measure_cpu_seconds(lambda: factory(self.patterns)(self.cues))
            for _ in range(repeat_count)
        )


def compare_with_baselines(
    name: str, elapsed_seconds: float, baseline_times: list[float], target_speedup: float
) -> BenchmarkResult:
    target_text = f"{target_speedup:g}× the faster peer"
    if not baseline_times:
        return BenchmarkResult(
            name, f"{format_duration(elapsed_seconds)} (no peer is installed)", target_text, None
        )
    baseline = min(baseline_times)
    measured = (
        f"{format_duration(elapsed_seconds)} against "
        f"{format_duration(baseline)}: {baseline / elapsed_seconds:.1f}×"
    )
    return BenchmarkResult(
        name, measured, target_text, baseline / elapsed_seconds >= target_speedup
    )


def measure_single_recall(
    neuron_count: int, pattern_count: int, repeat_count: int, target_speedup: float
) -> Iterator[BenchmarkResult]:
    """Measure the mean over 20 cues, since the sweep count varies by cue."""
    workload = RecallWorkload.generate_random(neuron_count, pattern_count, 20)
    baseline_times = [
        workload.measure_recall(baseline, repeat_count) / 20
        for baseline in find_installed_baselines()
    ]
    for label, factory in (
        ("the final state", create_sequential_recall),
        ("with `energies` and `verdict`", create_inspected_recall),
    ):
        yield compare_with_baselines(
            f"`recall`, N={neuron_count:,}, P={pattern_count}, {label}",
            workload.measure_recall(factory, repeat_count) / 20,
            baseline_times,
            target_speedup,
        )


def measure_store_then_recall() -> BenchmarkResult:
    workload = RecallWorkload.generate_random(4096, 200, 1)
    baseline_times = [
        workload.measure_store_and_recall(baseline, 1) for baseline in find_installed_baselines()
    ]
    return compare_with_baselines(
        "store, then `recall`, N=4,096, P=200",
        workload.measure_store_and_recall(create_sequential_recall, 5),
        baseline_times,
        200,
    )


def measure_batch_recall() -> BenchmarkResult:
    workload = RecallWorkload.generate_random(1024, 50, 200)
    baseline_times = [
        workload.measure_recall(baseline, 2) for baseline in find_installed_baselines()
    ]
    elapsed_seconds = workload.measure_recall(create_batch_recall, 20)
    return compare_with_baselines(
        "`recall_many`, 200 cues, N=1,024, P=50", elapsed_seconds, baseline_times, 100
    )


def measure_capacity_scan() -> BenchmarkResult:
    workloads = [
        RecallWorkload.generate_random(1000, pattern_count, 50) for pattern_count in (100, 140, 200)
    ]
    baseline_times = [
        sum(workload.measure_store_and_recall(baseline, 1) for workload in workloads)
        for baseline in find_installed_baselines()
    ]
    elapsed_seconds = sum(
        workload.measure_store_and_recall(create_batch_recall, 10) for workload in workloads
    )
    return compare_with_baselines(
        "capacity: 50 cues at each of 3 loads, N=1,000", elapsed_seconds, baseline_times, 25
    )


def measure_million_neuron_recall() -> BenchmarkResult:
    baseline_workload = RecallWorkload.generate_random(10_000, 8, 1)
    baseline_times = [
        baseline_workload.measure_recall(baseline, 3) for baseline in find_installed_baselines()
    ]
    elapsed_seconds = RecallWorkload.generate_random(MILLION_NEURONS, 8, 1).measure_recall(
        create_sequential_recall, 3
    )
    return compare_with_baselines(
        "`recall`, N=1,048,576, P=8, against a peer at N=10,000", elapsed_seconds, baseline_times, 1
    )


def measure_slowest_step() -> BenchmarkResult:
    """Measure the calls that each frame makes, over a complete recall."""
    workload = RecallWorkload.generate_random(MILLION_NEURONS, 8, 1)
    runs = [
        Run(
            Network.from_patterns(workload.patterns),
            workload.cues[0].astype(np.int8),
            UpdateSchedule(),
        )
    ]

    def advance_run() -> object:
        runs[0] = run = runs[0].advance_steps(8192)
        return run.energy, run.overlaps, run.is_settled

    times = []
    while not runs[0].is_settled:
        times.append(measure_seconds(advance_run))
    return compare_with_limit("the slowest step of 8,192 updates, N=1,048,576", max(times), 0.0167)


def measure_weight_change(neuron_count: int) -> BenchmarkResult:
    workload = RecallWorkload.generate_random(neuron_count, 2, 1)
    network, state = Network.from_patterns(workload.patterns), workload.cues[0].astype(np.int8)

    def change_weight() -> object:
        run = Run(network.with_changes(pins={(0, 1): 0.5, (1, 0): 0.5}), state, UpdateSchedule())
        return run.energy, run.is_settled, run.fields, run.unstable_mask

    return compare_with_limit(
        f"a changed weight and its new inputs, N={neuron_count:,}",
        measure_min_seconds(change_weight),
        0.004,
    )


def run_benchmarks() -> Iterator[BenchmarkResult]:
    yield from measure_single_recall(100, 5, 20, target_speedup=4)
    yield from measure_single_recall(1024, 50, 5, target_speedup=10)
    yield from measure_single_recall(4096, 200, 2, target_speedup=10)
    for benchmark in (
        measure_store_then_recall,
        measure_batch_recall,
        measure_capacity_scan,
        measure_million_neuron_recall,
        measure_slowest_step,
    ):
        yield benchmark()
    yield from map(measure_weight_change, (3, 100, 1024, 65_536))


if __name__ == "__main__":
    print_table(run_benchmarks())
