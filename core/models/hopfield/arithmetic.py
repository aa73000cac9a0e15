"""Worksheets of a Hopfield network: fields and energies with the values substituted."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.document.circuit import StyledText, Worksheet
from core.hopfield.rules import Dense
from core.models.hopfield.document import HopfieldDocument
from core.numbers import (
    ENERGY_DIGITS,
    fit_sum_format,
    format_count,
    format_energy,
    format_number,
    format_operand,
    format_signed_number,
    format_subscript,
)

MAX_DISPLAYED_TERMS = 6  # a longer sum is shown as its positive and negative subtotals
MAX_SUMMED_NEURONS = 16_384  # above this, even the subtotals are too slow to compute per frame
MAX_LISTED_ROWS = 120  # neurons, and energy terms, in the stability worksheet
_COEFFICIENT_TEXTS = {0.5: "½·", 1: "", 2: "2·"}


def format_spin(document: HopfieldDocument, spin: int) -> str:
    """Format `spin` in the document's units: +1/−1 or 1/0."""
    on, off = ("+1", "−1") if document.units == "bipolar" else ("1", "0")
    return on if spin > 0 else off


def format_temperature(temperature: float) -> str:
    """Format a temperature of a cooling schedule with three significant digits."""
    return np.format_float_positional(temperature, 3, fractional=False, trim="-")


def describe_next_update(document: HopfieldDocument, i: int) -> StyledText:
    """`v = +2 → will flip`."""
    v = document.run.compute_field(i)
    prefix = f"v = {format_signed_number(v, 3)}"
    if document.thresholds is not None and document.thresholds[i]:
        prefix = f"θ = {format_number(document.network.thresholds[i], 3)}, {prefix}"
    if is_clamped(document, i):
        return StyledText(f"{prefix} · clamped", "muted")
    if document.current_temperature > 0:
        return StyledText(
            f"{prefix} → {_format_probability(_compute_on_probability(document, v), 0)} on", "muted"
        )
    if document.run.is_unstable(i):
        return StyledText(f"{prefix} → will flip", "accent")
    return StyledText(f"{prefix} → stays", "muted")


def build_neuron_worksheet(document: HopfieldDocument, neuron: int | None) -> Worksheet:
    """Return the worked update of `neuron`, or of the next neuron if it is None."""
    selected_neuron = (
        neuron
        if neuron is not None
        else document.run.last_neuron
        if document.has_ended
        else document.run.next_neuron
    )
    i = selected_neuron or 0
    is_next = not document.has_ended and i == document.run.next_neuron
    title = f"{document.get_neuron_name(i)} is next" if is_next else document.get_neuron_name(i)
    return Worksheet(
        title,
        [
            *format_field_lines(document, i),
            format_update_decision(document, i),
            _format_energy_change(document, i),
        ],
    )


def build_stability_worksheet(document: HopfieldDocument) -> Worksheet:
    """Return the field of every neuron, and the energy term by term."""
    unstable_neurons = np.flatnonzero(document.run.unstable_mask)
    title = f"Yes: {describe_stability(document)}"
    if len(unstable_neurons):
        title = f"No: {format_count(len(unstable_neurons), 'neuron wants', 'neurons want')} to flip"
    elif document.current_temperature > 0:
        title = f"Only at T = 0: {describe_stability(document)}"
    elif document.network.has_delayed_weights:
        title = f"Until the delayed input changes: {describe_stability(document)}"
    listed_neurons = (
        range(document.size)
        if document.size <= MAX_LISTED_ROWS
        else unstable_neurons[:MAX_LISTED_ROWS].tolist()
    )
    lines = [_format_stability_line(document, i) for i in listed_neurons]
    if 0 < len(listed_neurons) < document.size:
        lines.append(
            StyledText(
                f"… and {format_count(document.size - len(listed_neurons), 'more neuron')}", "muted"
            )
        )
    return Worksheet(title, [*lines, StyledText(""), *_format_energy_terms(document)])


def describe_stability(document: HopfieldDocument) -> str:
    """Describe a state with no unstable neuron. A clamped neuron's input may oppose its state."""
    has_clamps = document.clamped is not None and document.clamped.any()
    return f"no {'free ' if has_clamps else ''}neuron wants to flip"


def get_outputs(document: HopfieldDocument) -> Floats:
    return (document.state if document.units == "bipolar" else document.state > 0).astype(float)


def is_clamped(document: HopfieldDocument, i: int) -> bool:
    return document.clamped is not None and bool(document.clamped[i])


def _compute_on_probability(document: HopfieldDocument, v: float) -> float:
    return float(document.network.compute_on_probability(v, document.current_temperature))


def _format_probability(probability: float, decimals: int) -> str:
    """Format as a percentage that never rounds to 0% or 100%, since T > 0 allows both states."""
    min_probability = 0.01 / 10**decimals
    bound = (
        "<" if probability < min_probability else ">" if probability > 1 - min_probability else ""
    )
    return f"{bound}{min(max(probability, min_probability), 1 - min_probability):.{decimals}%}"


def _get_weight_row(document: HopfieldDocument, i: int) -> Floats:
    row: Floats = document.network.compute_weight_block(np.array([i]), np.arange(document.size))[0]
    return row


def format_field_lines(document: HopfieldDocument, i: int) -> list[StyledText]:
    """v_i in symbols, then in numbers."""
    v = f"v{format_subscript(i)}"
    total = format_signed_number(document.run.compute_field(i))
    theta = document.network.thresholds[i]
    if not document.network.has_weights:
        return [StyledText(f"{v} = ½ (E if off − E if on) = {total}")]
    symbols, numbers, relation = _format_products(document, i)
    if theta:
        symbols += f" − θ{format_subscript(i)}"
    if document.network.has_delayed_weights:
        symbols += " + delayed input"
    if (
        document.network.has_delayed_weights
        or document.size > MAX_SUMMED_NEURONS
        or numbers == total
    ):
        return [StyledText(f"{v} = {symbols}"), StyledText(f"\t= {total}")]
    return [StyledText(f"{v} = {symbols}"), StyledText(f"\t= {numbers} {relation} {total}")]


def _format_products(document: HopfieldDocument, i: int) -> tuple[str, str, str]:
    """Return the weighted sum in symbols, v in numbers, and the relation to its value."""
    general_formula = f"Σⱼ w{format_subscript(i)}{',' if i >= 9 else ''}ⱼ·xⱼ"
    if document.size > MAX_SUMMED_NEURONS:
        return general_formula, "", "="
    row = _get_weight_row(document, i)
    inputs = np.flatnonzero(row).tolist()
    theta, x = document.network.thresholds[i], get_outputs(document)
    is_long = len(inputs) > MAX_DISPLAYED_TERMS
    products = row * x
    positive_sum, negative_sum = products[products > 0].sum(), products[products < 0].sum()
    terms = [[positive_sum], [negative_sum]] if is_long else [[row[j], x[j]] for j in inputs]
    digits, relation = fit_sum_format([*terms, [-theta]], document.run.compute_field(i))
    if is_long:
        symbols = f"{general_formula} over {len(inputs):,} synapses"
        numbers = (
            f"{format_number(positive_sum, digits)} (terms > 0)"
            f" − {format_number(-negative_sum, digits)} (terms < 0)"
        )
    elif inputs:
        symbols = " + ".join(f"w{format_subscript(i, j)}·x{format_subscript(j)}" for j in inputs)
        numbers = " + ".join(
            f"{format_operand(row[j], digits)}·({format_spin(document, document.state[j])})"
            for j in inputs
        )
    else:
        symbols = (
            f"{general_formula} over no synapses"
            if theta
            else f"{general_formula}, with no synapses"
        )
        numbers = "0"
    return symbols, f"{numbers} − {format_operand(theta, digits)}" if theta else numbers, relation


def format_update_decision(document: HopfieldDocument, i: int) -> StyledText:
    v, n, spin = document.run.compute_field(i), format_subscript(i), document.state[i]
    if is_clamped(document, i):
        return StyledText(f"x{n} is clamped, so it stays {format_spin(document, spin)}")
    if document.current_temperature > 0:
        t = "T" if document.units == "bipolar" else "2T"
        percentage = _format_probability(_compute_on_probability(document, v), 1)
        result = f"{percentage[0]} {percentage[1:]}" if percentage[0] in "<>" else f"= {percentage}"
        return StyledText(f"Pr(on) = (1 + tanh(v{n}/{t})) / 2 {result}")
    relation = ">" if v > 0 else "<" if v < 0 else "="
    result = (
        f"becomes {format_spin(document, -spin)}"
        if document.run.is_unstable(i)
        else f"stays {format_spin(document, spin)}"
    )
    return StyledText(f"v{n} {relation} 0, so x{n} {result}")


def _format_energy_change(document: HopfieldDocument, i: int) -> StyledText:
    change = format_energy(document.run.compute_energy_change(i))
    if (
        document.run.is_unstable(i)
        and document.current_temperature == 0
        and document.update != "synchronous"
    ):
        return StyledText(f"ΔE = {change}", "accent")
    if (document.current_temperature > 0 or document.update == "synchronous") and not is_clamped(
        document, i
    ):
        return StyledText(f"ΔE = {change} if it alone flips", "accent")
    return StyledText(f"ΔE = 0 (a flip would give {change})", "muted")


def format_state_and_field(document: HopfieldDocument, i: int, verb: str = "is") -> str:
    """`N1 is +1:  v₁ = 1·(−1) + 1·(−1) = −2`."""
    show_terms = document.size <= MAX_LISTED_ROWS and document.network.has_weights
    calculation = (
        format_field_lines(document, i)[-1].text.lstrip()
        if show_terms
        else f"= {format_signed_number(document.run.compute_field(i))}"
    )
    state_text = f"{document.get_neuron_name(i)} {verb} {format_spin(document, document.state[i])}"
    return f"{state_text}:  v{format_subscript(i)} {calculation}"


def _format_stability_line(document: HopfieldDocument, i: int) -> StyledText:
    would_flip = bool(document.run.unstable_mask[i])
    result = "clamped" if is_clamped(document, i) else "flips" if would_flip else "stays"
    text = f"{format_state_and_field(document, i)} → {result}"
    return StyledText(text, "accent" if would_flip else "plain")


def _format_energy_terms(document: HopfieldDocument) -> list[StyledText]:
    total = StyledText(f"E = {format_energy(document.run.energy)}", "accent")
    if not document.network.has_weights:
        return [StyledText(_format_dense_energy(document)), total]
    formula = StyledText(
        "E = −½ Σᵢⱼ wᵢⱼ·xᵢ·xⱼ + Σᵢ θᵢ·xᵢ"
        if document.network.energy_multiplier == 1
        else "E = −Σᵢⱼ wᵢⱼ·xᵢ·xⱼ + 2 Σᵢ θᵢ·xᵢ"
    )
    if document.size > MAX_LISTED_ROWS:
        return [
            formula,
            StyledText(f"{document.size**2:,} terms, too many to list", "muted"),
            total,
        ]
    terms = _compute_pair_terms(document) + _compute_threshold_terms(document)
    energies = [term.energy for term in terms[:MAX_LISTED_ROWS]]
    if len(terms) > MAX_LISTED_ROWS:
        energies.append(round(sum(term.energy for term in terms[MAX_LISTED_ROWS:]), 11))
    digits, relation = fit_sum_format(
        ([energy] for energy in energies), round(document.run.energy, 11), 4, ENERGY_DIGITS
    )
    lines = [_format_energy_term(term, digits) for term in terms[:MAX_LISTED_ROWS]]
    if len(terms) > MAX_LISTED_ROWS:
        remainder = (
            f"{format_count(len(terms) - MAX_LISTED_ROWS, 'more term')} "
            f"= {format_signed_number(energies[-1], digits)}"
        )
        lines.append(StyledText(f"\t{remainder}", "muted"))
    if relation != "=":
        lines.append(StyledText("\tThese terms are rounded.", "muted"))
    return [formula, *lines, total]


def _format_dense_energy(document: HopfieldDocument) -> str:
    rule = document.rule
    assert isinstance(rule, Dense)
    thresholds = " + Σᵢ θᵢ·xᵢ" if document.network.has_thresholds else ""
    if rule.function == "exponential":
        return f"E = −ln Σ exp(pattern · x){thresholds}"
    return f"E = −Σ (pattern · x)ⁿ{thresholds},  n = {rule.degree}"


class _EnergyTerm(NamedTuple):
    prefix: str  # the term in symbols, up to its first number
    parameter: float  # the weight or threshold
    suffix: str  # the outputs that multiply `parameter`
    multiplier: float  # the value of all the other factors

    @property
    def energy(self) -> float:
        return self.parameter * self.multiplier


def _format_energy_term(term: _EnergyTerm, result_digits: int) -> StyledText:
    operands = [term.parameter, term.multiplier]
    digits, relation = fit_sum_format([operands], term.energy, 3, result_digits)
    product = f"{term.prefix}{format_operand(term.parameter, digits)}{term.suffix}"
    text = f"\t{product} {relation} {format_signed_number(term.energy, result_digits)}"
    return StyledText(text, "warn" if term.energy > 0 else "plain")


def _compute_pair_terms(document: HopfieldDocument) -> list[_EnergyTerm]:
    """Return (text, energy) terms. Symmetric w_ij and w_ji combine into −w_ij x_i x_j."""
    w = document.network.weights()
    x = get_outputs(document)
    is_symmetric = document.network.is_symmetric
    terms = []
    for i, j in np.argwhere(np.triu(w) if is_symmetric else w).tolist():
        coefficient = document.network.energy_multiplier * (1 if is_symmetric and i != j else 0.5)
        coefficient_text = _COEFFICIENT_TEXTS[coefficient]
        symbols = (
            f"−{coefficient_text}w{format_subscript(i, j)}"
            f"·x{format_subscript(i)}·x{format_subscript(j)}"
        )
        suffix = (
            f"·({format_spin(document, document.state[i])}"
            f")·({format_spin(document, document.state[j])})"
        )
        terms.append(
            _EnergyTerm(
                f"{symbols} = −{coefficient_text}", w[i, j], suffix, -coefficient * x[i] * x[j]
            )
        )
    return terms


def _compute_threshold_terms(document: HopfieldDocument) -> list[_EnergyTerm]:
    theta, x = document.network.thresholds, get_outputs(document)
    coefficient = document.network.energy_multiplier
    prefix = _COEFFICIENT_TEXTS[coefficient]
    return [
        _EnergyTerm(
            f"{prefix}θ{format_subscript(i)}·x{format_subscript(i)} = {prefix}",
            theta[i],
            f"·({format_spin(document, document.state[i])})",
            coefficient * x[i],
        )
        for i in np.flatnonzero(theta).tolist()
    ]
