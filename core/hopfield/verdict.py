"""Classification of a run's final state."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints, Spins
from core.hopfield.correlation import (
    compute_correlation,
    correlate_memories,
    select_nearest,
    sum_spins,
)
from core.hopfield.couplings.base import CACHE_CELLS, split_range
from core.hopfield.dynamics import Run
from core.hopfield.network import Network
from core.numbers import format_count, format_number

VerdictKind = Literal[
    "memory", "inverse", "mixture", "silent", "spurious", "cycle", "unsettled", "fixed point"
]

RECALL_OVERLAP_THRESHOLD = 0.9  # a state with a larger correlation counts as that memory or mixture
# Each of 7 random components correlates by 0.31 with their majority. An inexact mixture with a
# component below this value is a coincidence, such as the union of two sparse memories.
MIN_COMPONENT_CORRELATION = 0.2


class Verdict(NamedTuple):
    kind: VerdictKind
    memories: tuple[int, ...] = ()  # the components of a mixture, or else the nearest memory
    signs: tuple[int, ...] = ()  # -1 for each inverted entry of `memories`
    error_count: int = 0  # cells that differ from the mixture, nearest memory or inverse
    overlap: float = 0.0  # with the nearest memory
    cycle_length: int = 0  # in sweeps
    mean_overlap: float | None = None  # with that memory, over all sweeps, if it cannot settle
    correlation: float = 0.0  # with the nearest memory

    def format_description(self, names: Sequence[str]) -> str:
        components = [
            names[memory] if sign > 0 else f"the inverse of {names[memory]}"
            for memory, sign in zip(self.memories, self.signs, strict=True)
        ]
        error_suffix = (
            f", with {format_count(self.error_count, 'cell')} wrong" if self.error_count else ""
        )
        match self.kind:
            case "memory":
                return f"Memory {components[0]}{error_suffix}"
            case "inverse":
                return f"The inverse of {names[self.memories[0]]}{error_suffix}"
            case "mixture":
                return (
                    f"A mixture of {', '.join(components[:-1])} and {components[-1]}{error_suffix}"
                )
            case "silent":
                return "A silent state: every neuron is off"
            case "spurious" if not self.correlation:
                return "A spurious state, uncorrelated with every memory"
            case "spurious":
                correlation = format_number(abs(self.correlation), 2)
                return f"A spurious state, nearest to {components[0]} (correlation {correlation})"
            case "cycle":
                return f"A cycle of length {self.cycle_length}"
            case "fixed point":
                return "A fixed point"
        if self.mean_overlap is None:
            return "Not settled"
        return (
            f"Not settled; the mean overlap with {names[self.memories[0]]} "
            f"is {format_number(self.mean_overlap, 2)}"
        )


def classify_run(run: Run) -> Verdict:
    """Return the verdict for the current state of `run`."""
    if run.is_settled:
        return classify_fixed_point(run.net, run.state)
    kind: VerdictKind = "cycle" if run.cycle_length else "unsettled"
    correlations = correlate_memories(run.net, run.state, run.overlaps)
    nearest = _find_nearest_memory(run.overlaps, correlations, run.net.size)
    mean_overlaps = run.mean_overlaps
    mean_overlap = (
        None
        if mean_overlaps is None or not nearest.memories
        else float(mean_overlaps[nearest.memories[0]])
    )
    return nearest._replace(kind=kind, cycle_length=run.cycle_length, mean_overlap=mean_overlap)


def classify_fixed_point(net: Network, state: Spins) -> Verdict:
    """Return the verdict for `state`, which must be a fixed point."""
    if match := net.overlap_calculator.exact_matches.get(state.tobytes()):  # the usual case
        memory, sign = match
        kind: VerdictKind = "memory" if sign > 0 else "inverse"
        return Verdict(kind, (memory,), (sign,), overlap=float(sign), correlation=float(sign))
    overlaps = net.overlap_calculator(state)
    correlations = correlate_memories(net, state, overlaps)
    nearest = _find_nearest_memory(overlaps, correlations, net.size)
    if not nearest.error_count:
        return nearest
    if state.max() < 0:
        return nearest._replace(kind="silent")
    verdict = nearest if is_recalled(abs(nearest.correlation)) else None
    ranked = np.argsort(-np.abs(correlations), kind="stable")
    for count in range(3, min(7, len(ranked)) + 1, 2):
        components = np.sort(ranked[:count])
        signs = np.where(correlations[components] < 0, -1, 1).astype(np.int8)
        # A mixture must fit better than the verdict so far. A correlation above the recall
        # threshold implies that under a tenth of the cells differ.
        max_errors = verdict.error_count - 1 if verdict else net.size // 10
        if abs(correlations[ranked[count - 1]]) < MIN_COMPONENT_CORRELATION:
            max_errors = min(max_errors, 0)
        errors = _count_mixture_errors(state, net.patterns, components, signs, max_errors)
        if errors is not None:
            verdict = nearest._replace(
                kind="mixture",
                memories=tuple(components.tolist()),
                signs=tuple(signs.tolist()),
                error_count=errors,
            )
    return verdict or nearest._replace(kind="spurious")


def is_recalled(correlation: float | Floats) -> Bools:
    """Return whether `correlation` exceeds the recall threshold by more than its rounding error."""
    return np.asarray(correlation) > RECALL_OVERLAP_THRESHOLD + 1e-12


def _count_mixture_errors(
    state: Spins, patterns: Spins, components: Ints, signs: Spins, max_errors: int
) -> int | None:
    """Count the cells of `state` that differ from the signed majority of `components`.

    Return None if they exceed `max_errors`, or if `state` does not count as that mixture.
    """
    size, error_count, on_count = len(state), 0, 0
    for cells in split_range(size, CACHE_CELLS):
        votes = signs[:, None] * patterns[components, cells]
        majority, on_mask = votes.sum(0, np.int8) > 0, state[cells] > 0
        error_count += int(np.count_nonzero(majority != on_mask))
        if error_count > max_errors:
            return None
        on_count += int(np.count_nonzero(majority))
    if error_count and on_count in (0, size):
        return None
    correlation = compute_correlation(
        size - 2 * error_count, 2 * on_count - size, sum_spins(state), size
    )
    return error_count if is_recalled(correlation) else None


def _find_nearest_memory(overlaps: Floats, correlations: Floats, size: int) -> Verdict:
    if not len(overlaps):
        return Verdict("fixed point")
    memory, sign = select_nearest(correlations, overlaps)
    overlap = overlaps.item(memory)
    return Verdict(
        "memory" if sign > 0 else "inverse",
        (memory,),
        (sign,),
        round(size * (1 - sign * overlap) / 2),
        overlap,
        correlation=correlations.item(memory),
    )
