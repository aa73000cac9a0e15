"""Timing utilities. Each benchmark module defines `run_benchmarks()`, which yields results."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple


class BenchmarkResult(NamedTuple):
    name: str
    measured: str
    target: str
    meets_target: bool | None  # None if there is no target or no baseline


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_min_seconds(function: Callable[[], object], repeat_count: int = 5) -> float:
    """Return the minimum over `repeat_count` calls, since system load can only add time."""
    return min(measure_seconds(function) for _ in range(repeat_count))


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def measure_alternately(functions: Sequence[Callable[[], object]], round_count: int) -> list[float]:
    """Return each function's median CPU time. They take turns, so that load affects all alike."""
    rounds = [[measure_cpu_seconds(function) for function in functions] for _ in range(round_count)]
    return [median(durations) for durations in zip(*rounds, strict=True)]


def format_duration(elapsed_seconds: float) -> str:
    """Format `elapsed_seconds` as `0.0912 ms`, `16.7 ms` or `1.2 s`."""
    return (
        f"{elapsed_seconds * 1000:.3g} ms"
        if elapsed_seconds < 0.9995
        else f"{elapsed_seconds:.3g} s"
    )


def compare_with_limit(name: str, elapsed_seconds: float, limit_seconds: float) -> BenchmarkResult:
    """Return a result that meets its target if `elapsed_seconds` <= `limit_seconds`."""
    return BenchmarkResult(
        name,
        format_duration(elapsed_seconds),
        format_duration(limit_seconds),
        elapsed_seconds <= limit_seconds,
    )


def print_table(rows: Iterable[BenchmarkResult]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| work | measured | target | result |\n| --- | --- | --- | --- |")
    for row in rows:
        status = {True: "met", False: "missed", None: ""}[row.meets_target]
        print(f"| {row.name} | {row.measured} | {row.target} | {status} |", flush=True)
