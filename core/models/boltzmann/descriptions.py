"""The status line and the worked sums of a Boltzmann machine."""

import math
from typing import NamedTuple

import numpy as np

from core.document.circuit import StyledText, Worksheet
from core.models.boltzmann import exact
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.fields import SAMPLE_COUNT
from core.models.boltzmann.machine import Phases
from core.numbers import (
    fit_sum_format,
    format_calculation,
    format_count,
    format_number,
    format_operand,
    format_signed_number,
)

MAX_GOOD_KL = 0.1
MIN_JUDGED_UPDATES = 200  # before this, random first weights may still dominate
MAX_LISTED_TERMS = 8


def compute_data_probability(document: BoltzmannDocument) -> float:
    """The probability that the free machine shows a pattern of the data."""
    return float(document.distribution.probabilities[document.frequencies > 0].sum())


def count_data_samples(document: BoltzmannDocument) -> int:
    """The number of samples that equal a pattern of the data. Requires `is_enumerable`."""
    indices = exact.compute_state_indices(document.sample_states[:, : document.visible_count])
    return int(np.count_nonzero(document.frequencies[indices]))


def describe_progress(document: BoltzmannDocument) -> str:
    """The plotted metric with its value, such as `KL = 0.015`."""
    [(name, value)] = document.compute_metrics().items()
    if name == "error":
        return f"{value:.1%} wrong"
    symbol = {"kl": "KL", "energy": "E", "difference": "difference"}[name]
    return f"{symbol} = {format_number(round(value, 4), 3)}"


def describe_status(document: BoltzmannDocument) -> StyledText:
    if not document.learning:
        return _describe_sampling(document)
    if not document.trained:
        return StyledText(f"Run to learn {format_count(len(document.data), 'pattern')}")
    result, is_good = f"mean {describe_progress(document)}", False
    if document.is_enumerable:
        result = f"Pr(data) = {compute_data_probability(document):.0%}"
        result = describe_progress(document) if document.frequencies.all() else result
        is_good = document.kl < MAX_GOOD_KL
    elif document.restricted:
        result = f"rebuilds {1 - document.compute_metrics()['error']:.1%} of each pattern"
    if not document.has_ended:
        return StyledText(f"Learning: {result}", "accent")
    if not document.is_enumerable:
        return StyledText(f"After {format_count(document.trained, 'update')}: {result}")
    if is_good:
        return StyledText(f"Learned: {result}", "good")
    return StyledText(f"Poor fit: {result}", "warn")


def _describe_sampling(document: BoltzmannDocument) -> StyledText:
    clamped_count = int(np.count_nonzero(document.cue_values))
    if document.is_enumerable and document.clock:
        text = f"{count_data_samples(document)} of {SAMPLE_COUNT} samples are in the data"
    elif clamped_count:
        free_count = document.visible_count - clamped_count
        text = f"{format_count(clamped_count, 'unit')} clamped, {free_count:,} to complete"
    else:
        text = f"{SAMPLE_COUNT} samples, with nothing clamped"
    return StyledText(text, "accent" if document.clock and not document.has_ended else "plain")


def list_warnings(document: BoltzmannDocument) -> list[str]:
    if not document.learning:
        is_untrained = document.weights is None
        return ["The weights are still random. Choose Learn first."] if is_untrained else []
    if document.is_enumerable and document.trained >= MIN_JUDGED_UPDATES:
        uniform = np.full(len(document.frequencies), -document.visible_count * math.log(2))
        if document.kl > exact.compute_kl(document.frequencies, uniform) + 0.5:
            return ["The fit is worse than with no weights. Try a smaller learning rate γ."]
    return []


def describe_free_phase(document: BoltzmannDocument) -> str:
    if document.restricted and document.averages == "sampled" and not document.persistent:
        return f"{format_count(document.sweeps, 'sweep')} on from the data"
    return "The machine runs by itself"


class SynapseUpdate(NamedTuple):
    """The next update of one weight."""

    clamped: float
    free: float
    weight: float
    change: float
    calculation: str  # of `change`, with the numbers filled in


def compute_synapse_update(
    document: BoltzmannDocument, phases: Phases, first: int, second: int
) -> SynapseUpdate:
    """The correlations are rounded to remove the errors of sums that cancel."""
    decimals = 12 if phases.free.states.dtype == np.float64 else 6
    clamped, free = (round(each.compute_correlation(first, second), decimals) for each in phases)
    gamma, decay = document.gamma, document.decay
    weight = float(document.machine.get_unit_weights(first)[second])
    change = gamma * (clamped - free - decay * weight)
    terms = [(gamma, clamped), (-gamma, free), (-gamma, decay, weight)]
    digits, relation = fit_sum_format(terms, change, 3, 2)
    bracket = f"{format_number(clamped, digits)} − {format_operand(free, digits)}"
    if decay:
        bracket += f" − {format_number(decay, digits)}·{format_operand(weight, digits)}"
    result = format_signed_number(change, 2)
    calculation = f"{format_number(gamma, digits)}·({bracket}) {relation} {result}"
    return SynapseUpdate(clamped, free, weight, change, calculation)


def _describe_correlation(correlation: float) -> str:
    """⟨xᵢxⱼ⟩ = Pr(equal) − Pr(opposite)."""
    correlation = round(correlation, 3)
    equal, opposite = (format_number((1 + sign * correlation) / 2) for sign in (1, -1))
    return f"{equal} − {opposite} = {format_signed_number(correlation)}"


def build_synapse_worksheet(
    document: BoltzmannDocument, phases: Phases, first: int, second: int
) -> Worksheet:
    update = compute_synapse_update(document, phases, first, second)
    clamped, free = (_describe_correlation(each) for each in update[:2])
    source = "all states" if document.averages == "exact" else f"{document.batch:,} samples"
    weights = (format_number(round(update.weight + change, 12), 5) for change in (0, update.change))
    rule = "γ(clamped − free − λw)" if document.decay else "γ(clamped − free)"
    return Worksheet(
        f"Next update of {document.get_neuron_name(first)}–{document.get_neuron_name(second)}",
        [
            StyledText("⟨xᵢxⱼ⟩ = Pr(equal) − Pr(opposite)", "muted"),
            StyledText(f"clamped: {clamped}"),
            StyledText(f"free: {free}"),
            StyledText(f"Δw = {rule}", "muted"),
            StyledText(f"Δw = {update.calculation}", "accent"),
            StyledText("w: " + " → ".join(weights)),
            StyledText(f"The averages are over {source}.", "muted"),
        ],
    )


def build_unit_worksheet(document: BoltzmannDocument, unit: int) -> Worksheet:
    state, machine = document.sample_states[0].astype(float), document.machine
    weights, bias = machine.get_unit_weights(unit), float(machine.biases[unit])
    total, partners = float(weights @ state), np.flatnonzero(weights).tolist()
    terms: list[tuple[float, ...]] = [(total,)]
    if len(partners) <= MAX_LISTED_TERMS:
        terms = [(weights[partner], state[partner]) for partner in partners]
    calculation = format_calculation([*terms, (bias,)], total + bias, 3, signed=True)
    lines = [StyledText("v = Σ w·x + b", "muted"), StyledText(f"v = {calculation}")]
    if unit < document.visible_count and document.cue_values[unit]:
        lines.append(StyledText("It is clamped, so it ignores its input.", "accent"))
    else:
        probability = (1 + math.tanh(total + bias)) / 2
        lines.append(StyledText(f"Pr(+1) = (1 + tanh v)/2 ≈ {probability:.3f}", "accent"))
    return Worksheet(f"The input of {document.get_neuron_name(unit)}", lines)
