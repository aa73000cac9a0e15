"""Text formatting of states, attractors, percentages and update orders."""

from collections.abc import Sequence

from core.analysis.attractors.state_graph import Attractor
from core.arrays import Spins
from core.hopfield.network import Network
from core.hopfield.verdict import Verdict
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_number, format_signed_number, typeset_exponent

_UPDATE_ORDER_DESCRIPTIONS = {
    "shuffled": ("basins for the random order, which stands in for shuffled", "for random order"),
    "random": ("basins for the random order", "for random order"),
    "sequential": ("basins for whole sweeps in sequence", "for sequential sweeps"),
    "synchronous": ("basins for synchronous updates", "synchronous"),
}


def describe_update_order(document: HopfieldDocument) -> list[str]:
    """Return descriptions of the update order that the exact basins assume, longest first."""
    return [
        description + format_temperature_suffix(document)
        for description in _UPDATE_ORDER_DESCRIPTIONS[document.update]
    ]


def format_temperature_suffix(document: HopfieldDocument) -> str:
    return ", at T = 0" if document.temperature else ""


def format_verdict_name(verdict: Verdict, names: Sequence[str]) -> str:
    """Return `A` for a memory, `−A` for its inverse, `≈A` with some wrong cells, or the kind."""
    if verdict.kind in ("memory", "inverse"):
        sign = "−" if verdict.kind == "inverse" else ""
        return f"{'≈' if verdict.error_count else ''}{sign}{names[verdict.memories[0]]}"
    if verdict.kind == "mixture" and verdict.error_count:
        return "≈mixture"
    return f"cycle of {verdict.cycle_length:,}" if verdict.kind == "cycle" else verdict.kind


def format_state_signs(state: Spins) -> str:
    return "".join("+" if spin > 0 else "−" for spin in state.tolist())


def format_percent(fraction: float, digits: int = 3) -> str:
    """Format `fraction` as a percentage, without rounding a nearby value to 0% or 100%."""
    if 0.999 < fraction < 1 - 1e-7:
        return ">99.9%"
    return (
        "<0.01%"
        if 1e-7 < fraction < 1e-4
        else f"{format_number(round(100 * fraction, 3), digits)}%"
    )


def format_attractor_name(attractor: Attractor, names: Sequence[str]) -> str:
    if attractor.has_branches:
        return f"closed set of {len(attractor.codes):,}"
    return format_verdict_name(attractor.verdict, names)


def format_index_range(memory_indices: Sequence[int]) -> str:
    return f"{memory_indices[0] + 1:,}–{memory_indices[-1] + 1:,}"


def format_subset_suffix(memory_indices: Sequence[int], network: Network) -> str:
    memory_count = len(network.patterns)
    return (
        f" · memories {format_index_range(memory_indices)} of {memory_count:,}"
        if len(memory_indices) < memory_count
        else ""
    )


def format_axis_energy(energy: float) -> str:
    """Format `energy` for an axis, in scientific notation from 1e7 (dense memories reach 1e9)."""
    return (
        format_signed_number(round(energy, 9), 3)
        if abs(energy) < 1e7
        else typeset_exponent(f"{energy:+.2e}").replace("-", "−")
    )
