"""Stability of a network's memories, suggested learning rules, and comparison of rules."""

from typing import NamedTuple

import numpy as np

from core.arrays import Ints, Spins
from core.document.circuit import StyledText
from core.errors import InputError
from core.hopfield.correlation import locate_nearest
from core.hopfield.diagnosis import Ablation, MemoryDiagnosis, compute_load, count_unstable_neurons
from core.hopfield.network import Network
from core.hopfield.rules import RULES, Bounded, Decaying, Dense, Hebb, Projection, Rule
from core.hopfield.verdict import Verdict
from core.jobs import Job, scale_progress
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import UseRule
from core.numbers import fit_sum_format, format_count, format_signed_number

HEBB_CAPACITY = 0.138
MAX_SPARSE_ACTIVITY = 0.1  # up to this, patterns correlate through their inactive cells
MAX_TRIAL_SWEEPS = 30
UNCHECKED = -1
_HIGHEST_CAPACITY_RULE = Dense("exponential")
SUGGESTED_RULE_LABELS: dict[Rule, str] = {
    Projection(): "the projection rule",
    _HIGHEST_CAPACITY_RULE: "dense memory",
}
_MAX_OPERATIONS = 2**31
_NEWEST_MEMORIES, _EMPTY_SLICE = slice(-32, None), slice(0)
_MAX_PROJECTION_LOAD = 0.5  # above this, projection keeps patterns stable but corrects few errors
_PROBE_COUNT = 32  # a nonzero input shows in at least half of all random states


def get_rule_choices() -> list[Rule]:
    """Return each rule with default parameters, including both variants of dense memory."""
    rules = [rule_type() for rule_type in RULES.values()]
    rules.insert(rules.index(Dense()) + 1, Dense(function="exponential"))
    return rules


def get_rule_title(rule: Rule) -> str:
    return f"Dense, {rule.function}" if isinstance(rule, Dense) else rule.label


def get_configured_rule(document: HopfieldDocument, rule: Rule) -> Rule:
    """Return `document.rule` if it is the same variant as `rule`; otherwise `rule`."""
    return document.rule if get_rule_title(rule) == get_rule_title(document.rule) else rule


def get_rule_error(document: HopfieldDocument, rule: Rule) -> str:
    """Return the reason why the network cannot use `rule`, or "" if it can."""
    try:
        UseRule(rule).apply(document)
    except InputError as error:
        return str(error)
    return ""


class StabilityReport(NamedTuple):
    unstable_counts: Ints  # per memory, the number of cells that would flip, or UNCHECKED
    problem: str = ""
    suggested_rules: tuple[Rule, ...] = ()

    def has_unchecked(self, memories: slice) -> bool:
        return UNCHECKED in self.unstable_counts[memories]


def compute_stability_report(
    document: HopfieldDocument,
    visible_memories: slice = _EMPTY_SLICE,
    previous_counts: Ints | None = None,
) -> Job[StabilityReport]:
    """`previous_counts` must come from an earlier report on the same network."""
    unstable = yield from _count_unstable_neurons(
        document.network, visible_memories, previous_counts
    )
    suggested_rules = () if _has_unlearned_parameters(document) else (_HIGHEST_CAPACITY_RULE,)
    if has_zero_fields(document.network):
        problem = "No neuron gets any input, so every state is stable and nothing is repaired."
        if document.ties != "keep":
            output = "on" if document.ties == "up" else "off"
            problem = f"No neuron gets any input, so every free one turns {output} at its update."
        return StabilityReport(unstable, problem, suggested_rules)
    if (unstable <= 0).all():
        problem = "With this many memories, projection keeps them stable but repairs little."
        return (
            StabilityReport(unstable, problem, suggested_rules)
            if _is_projection_overloaded(document)
            else StabilityReport(unstable)
        )
    if _has_unlearned_parameters(document):
        stability_text = _format_stable_count(unstable)
        return StabilityReport(
            unstable, f"Some weights or thresholds were not learned: {stability_text}."
        )
    return StabilityReport(
        unstable, _describe_instability(document, unstable), _suggest_rules(document)
    )


def _count_unstable_neurons(
    network: Network, visible_memories: slice = _EMPTY_SLICE, previous_counts: Ints | None = None
) -> Job[Ints]:
    """All memories cost P² N operations; above the limit, check only the newest and visible."""
    memory_count = len(network.patterns)
    if memory_count * network.patterns.size <= _MAX_OPERATIONS:
        return (yield from count_unstable_neurons(network))
    unstable = (
        np.full(memory_count, UNCHECKED) if previous_counts is None else previous_counts.copy()
    )
    pending_memories = [
        k
        for k in {*range(memory_count)[visible_memories], *range(memory_count)[_NEWEST_MEMORIES]}
        if unstable[k] == UNCHECKED
    ]
    for completed_count, memory in enumerate(pending_memories):
        unstable[memory] = np.count_nonzero(
            network.find_unstable_neurons_batch(network.patterns[memory])
        )
        yield completed_count / len(pending_memories)
    return unstable


def _format_stable_count(unstable: Ints) -> str:
    checked_count = np.count_nonzero(unstable != UNCHECKED)
    count_text = f"{np.count_nonzero(unstable == 0):,} of {checked_count:,}"
    return (
        f"{count_text} stable"
        if checked_count == len(unstable)
        else f"{count_text} checked are stable"
    )


def _is_projection_overloaded(document: HopfieldDocument) -> bool:
    """Under projection, a memory's mean xᵢ vᵢ is 1 − rank / N, so duplicates do not count."""
    if not isinstance(document.rule, Projection) or _has_unlearned_parameters(document):
        return False
    network = document.network
    if (diagonal := network.couplings.diagonal) is not None:  # Its mean is rank / N.
        return bool(diagonal.mean() / network.couplings.scale > _MAX_PROJECTION_LOAD + 1e-9)
    return compute_load(network) > _MAX_PROJECTION_LOAD and bool(
        np.mean(network.patterns[0] * network.fields(network.patterns[0]))
        < 1 - _MAX_PROJECTION_LOAD
    )


def has_zero_fields(network: Network) -> bool:
    """Return whether memories are stable only through ties, as under projection with P ≥ N."""
    memory_count, neuron_count = network.patterns.shape
    if (
        not memory_count >= neuron_count > 1
        or network.compute_fields_batch(network.patterns[:4]).any()
    ):
        return False
    probes = np.random.default_rng(0).choice(
        np.array([-1, 1], np.int8), (_PROBE_COUNT, neuron_count)
    )
    return not network.compute_fields_batch(probes).any()


def _has_unlearned_parameters(document: HopfieldDocument) -> bool:
    has_modified_weights = bool(document.pins or document.transforms) or document.given is not None
    return (has_modified_weights and document.network.has_weights) or (
        document.thresholds is not None and bool(document.thresholds.any())
    )


def _has_sparse_patterns(document: HopfieldDocument) -> bool:
    return bool(
        np.count_nonzero(document.patterns > 0) <= MAX_SPARSE_ACTIVITY * document.patterns.size
    )


def _describe_instability(document: HopfieldDocument, counts: Ints) -> str:
    """Name a cause only for Hebb's rule with ±1 units, where it follows from the crosstalk."""
    stability_text = _format_stable_count(counts)
    if isinstance(document.rule, Bounded | Decaying):
        return f"This rule lets new memories weaken older ones: {stability_text}."
    if not isinstance(document.rule, Hebb):
        return f"As it is set, this rule does not hold all of these patterns: {stability_text}."
    if document.units == "binary":
        return f"With 0/1 units and θ = 0, Hebb's rule does not hold them all: {stability_text}."
    if _has_sparse_patterns(document):
        return "These patterns are mostly blank, so they look alike to Hebb's rule."
    if compute_load(document.network) > HEBB_CAPACITY:
        limit = f"it holds about {HEBB_CAPACITY:.2f} per neuron"
        return f"These patterns are too many or too alike for Hebb's rule: {limit}."
    return "These patterns overlap, so Hebb's rule cannot hold them all."


def _suggest_rules(document: HopfieldDocument) -> tuple[Rule, ...]:
    """Suggest projection after Hebb's rule at any load, even where dense memory does better."""
    is_low_load = compute_load(document.network) <= _MAX_PROJECTION_LOAD
    rules: list[Rule] = [Projection()] if is_low_load or isinstance(document.rule, Hebb) else []
    rules += [] if is_low_load else [_HIGHEST_CAPACITY_RULE]
    return tuple(rule for rule in rules if rule != document.rule)


def format_stability_badge(unstable_count: int) -> StyledText:
    if unstable_count:
        return StyledText(f"{format_count(unstable_count, 'cell')} unstable", "warn")
    return StyledText("stable", "good")


def describe_load(document: HopfieldDocument) -> str:
    count_text = format_count(len(document.patterns), "memory", "memories")
    load_text = np.format_float_positional(
        compute_load(document.network), 2, fractional=False, trim="-"
    )
    return f"{count_text} · load P/N = {load_text}"


def find_nearest_memory(document: HopfieldDocument, to_cue: bool = False) -> tuple[int, int]:
    """Return (index, sign) of the memory nearest to the state; sign is −1 for its inverse."""
    use_cue = to_cue and document.cue is not None
    overlaps = (
        document.network.overlap_calculator(document.initial_state)
        if use_cue
        else document.run.overlaps
    )
    return locate_nearest(
        document.network, document.initial_state if use_cue else document.state, overlaps
    )


def format_memory_name(document: HopfieldDocument, memory: int) -> str:
    """Return the name for a caption, prefixed if short: "memory A", but "Lighthouse"."""
    name = document.memory_names[memory]
    return f"memory {name}" if len(name) <= 4 else name


def describe_diagnosis(name: str, diagnosis: MemoryDiagnosis) -> StyledText:
    is_opposed = diagnosis.pattern * diagnosis.fields < 0
    if unstable_count := int(np.count_nonzero(diagnosis.unstable_mask)):
        cells = format_count(unstable_count, "cell")
        if not (diagnosis.pattern * diagnosis.signal > 0)[diagnosis.unstable_mask].all():
            return StyledText(f"{name} is not stable: {cells} would flip", "warn")
        verb = "beats" if is_opposed[diagnosis.unstable_mask].all() else "cancels or beats"
        return StyledText(
            f"{name} is not stable: in {cells}, the crosstalk {verb} the signal", "warn"
        )
    if unstable_count := int(np.count_nonzero(is_opposed)):
        cells = format_count(unstable_count, "cell is", "cells are")
        return StyledText(f"{name} is stable only because {cells} clamped", "warn")
    return StyledText(f"{name} is stable: in no cell does the crosstalk beat the signal", "good")


def describe_cell_field(
    document: HopfieldDocument, diagnosis: MemoryDiagnosis, cell: int
) -> StyledText:
    signal, field = float(diagnosis.signal[cell]), float(diagnosis.fields[cell])
    crosstalk = _suppress_rounding_error(float(diagnosis.crosstalk[cell]), signal)
    digits, relation = fit_sum_format([[signal], [crosstalk]], field, result_digits=3)
    would_flip = bool(diagnosis.unstable_mask[cell])
    is_clamped = document.clamped is not None and document.clamped[cell]
    outcome = "is clamped" if is_clamped else "flips" if would_flip else "stays"
    return StyledText(
        f"{document.get_neuron_name(cell)} gets signal {format_signed_number(signal, digits)} "
        f"and crosstalk {format_signed_number(crosstalk, digits)}.\n"
        f"So v {relation} {format_signed_number(field, 3)}, and it {outcome}.",
        "warn" if would_flip else "plain",
    )


def describe_crosstalk_source(document: HopfieldDocument) -> str:
    return "from all the rest" if _has_unlearned_parameters(document) else "from the others"


def describe_interference(
    document: HopfieldDocument, memory: int, diagnosis: MemoryDiagnosis
) -> str:
    """`found` must be the result of `attribute_instability`."""
    names = document.memory_names
    suffix = " The crosstalk includes all that was not learned." * _has_unlearned_parameters(
        document
    )
    suffix += " The delayed input is left out." * document.network.has_delayed_weights
    if diagnosis.ablation is not None:
        return _describe_ablation(names, memory, diagnosis, diagnosis.ablation) + suffix
    if diagnosis.interfering_memory is None:
        return f"No other memory overlaps with {names[memory]}.{suffix}"
    overlap = format_signed_number(diagnosis.interfering_overlap, 2)
    relation = (
        "is the most alike" if diagnosis.interfering_overlap > 0 else "is the most nearly opposite"
    )
    return (
        f"{names[diagnosis.interfering_memory]} {relation}. "
        f"Its overlap with {names[memory]} is {overlap}.{suffix}"
    )


def _describe_ablation(
    names: tuple[str, ...], memory: int, diagnosis: MemoryDiagnosis, ablation: Ablation
) -> str:
    name, unstable_count = names[memory], np.count_nonzero(diagnosis.unstable_mask)
    if diagnosis.interfering_memory is not None:
        verb = "interferes most" if len(ablation.counts) == len(names) - 1 else "interferes"
        cells = format_count(ablation.counts[diagnosis.interfering_memory], "unstable cell")
        return (
            f"{names[diagnosis.interfering_memory]} {verb}: "
            f"without it, {name} has {cells} instead of "
            f"{unstable_count:,}. Their overlap is "
            f"{format_signed_number(diagnosis.interfering_overlap, 2)}."
        )
    if ablation.isolated_count:
        cells = format_count(ablation.isolated_count, "unstable cell")
        return f"Even as the only memory, {name} has {cells}."
    return (
        f"The load is to blame: {name} is stable alone, but not under the crosstalk of "
        f"{format_count(len(names) - 1, 'other memory', 'other memories')} together."
    )


def _suppress_rounding_error(difference: float, scale: float) -> float:
    """Return 0 if `difference` is within rounding error of `scale`; otherwise `difference`."""
    return 0.0 if abs(difference) < 1e-9 * abs(scale) else difference


class RuleTrialResult(NamedTuple):
    """The result of recall from a cue under one learning rule."""

    final_state: Spins
    verdict: Verdict
    stability_text: str  # of the memories, such as "3 of 8 stable"


def run_rule_trial(document: HopfieldDocument, rule: Rule) -> Job[RuleTrialResult]:
    """Run from the cue to the end under `rule`, exactly as the window would after `UseRule`."""
    if not len(document.patterns):
        raise InputError("There are no memories to recall. Store some first.")
    current = document.reset() if rule == document.rule else UseRule(rule).apply(document)
    yield from scale_progress(current.prepare_caches(), 0, 0.4)
    unstable = yield from scale_progress(_count_unstable_neurons(current.network), 0.4, 0.5)
    max_clock = current.schedule_end_clock + MAX_TRIAL_SWEEPS * current.ticks_per_sweep
    stride = min(current.ticks_per_sweep, max(64, 2**18 // len(document.patterns)))
    while not current.has_concluded and current.clock < max_clock:
        current = current.advance_steps(min(stride, max_clock - current.clock))
        yield 0.5 + current.clock / max_clock / 2
    is_all_stable = current.ties == "keep" and has_zero_fields(current.network)
    stability_text = "every state is stable" if is_all_stable else _format_stable_count(unstable)
    return RuleTrialResult(current.state, current.verdict, stability_text)
