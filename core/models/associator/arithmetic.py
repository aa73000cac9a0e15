"""Worksheets of the associator: its products and sums with the values substituted."""

import numpy as np

from core.arrays import Floats
from core.document.circuit import StyledText, Tone, Worksheet
from core.models.associator.document import AssociatorDocument
from core.models.associator.layer import LayerId
from core.models.associator.memory import EQUATIONS, RULE_TITLES
from core.models.associator.readout import Readout
from core.numbers import (
    fit_sum_format,
    format_calculation,
    format_count,
    format_number,
    format_products,
    format_signed_number,
    format_subscript,
)

MAX_DISPLAYED_TERMS = 5
MAX_CROSSTALK_TERMS = 3


def build_worksheet(document: AssociatorDocument, neuron: int | None) -> Worksheet:
    """Return a g neuron's row, an f neuron's column, or the latest step if `neuron` is None."""
    if neuron is None:
        return (
            _build_weight_worksheet(
                document, *document.get_step_indices(_find_displayed_step(document))
            )
            if document.learning
            else _build_row_worksheet(document, _find_displayed_step(document))
        )
    side, index = document.locate_neuron(neuron)
    if document.learning:
        return _build_changes_worksheet(document, neuron)
    return (
        _build_row_worksheet(document, index)
        if side == "g"
        else _build_column_worksheet(document, index)
    )


def _find_displayed_step(document: AssociatorDocument) -> int:
    """Return the last completed step or, at the end, the last step with a non-zero result."""
    if document.clock < document.ticks_per_sweep:
        return max(0, document.clock - 1)
    if document.learning:
        f, g = document.trial.encoded_pair
        return _find_last_nonzero(g) * document.pre_count + _find_last_nonzero(f)
    return _find_last_nonzero(document.recalled_activity)


def _find_last_nonzero(activity: Floats) -> int:
    return int(np.flatnonzero(activity).max(initial=0))


def _build_weight_worksheet(document: AssociatorDocument, i: int, j: int) -> Worksheet:
    w = f"w{format_subscript(i, j)}"
    pre_name = document.get_neuron_name(j)
    post_name = document.get_neuron_name(document.pre_count + i)
    title = f"from {pre_name} to {post_name}"
    if document.trial.is_key_zero:
        return Worksheet(title, [StyledText(f"Every fⱼ is 0, so {w} does not change", "muted")])
    if any((pin.post, pin.pre) == (i, j) for pin in document.pins):
        return Worksheet(
            title,
            [
                StyledText(
                    f"{w} was set by hand, so it stays "
                    f"{format_number(_get_current_weight(document, i, j))}"
                )
            ],
        )
    if document.memory.rule == "willshaw":
        return Worksheet(title, _describe_clipped_update(document, i, j))
    if document.memory.rule != "hebb":
        return Worksheet(title, _describe_batch_update(document, i, j))
    symbols, calculation, change = _compute_hebb_terms(document, i, j)
    lines = [
        StyledText(f"Δ{w} = {symbols}"),
        StyledText(f"\t= {calculation}"),
    ]
    if not document.clock:
        return Worksheet(f"{title} is next", lines)
    current_weight = _get_current_weight(document, i, j)
    previous_text = format_number(round(current_weight - change, 12))
    return Worksheet(
        title,
        [*lines, StyledText(f"{w}: {previous_text} → {format_number(current_weight)}", "accent")],
    )


def _get_current_weight(document: AssociatorDocument, i: int, j: int) -> float:
    return float(document.get_weights(np.array([i]), np.array([j]))[0])


def _compute_hebb_terms(document: AssociatorDocument, i: int, j: int) -> tuple[str, str, float]:
    f, g = document.trial.encoded_pair
    factors = (document.memory.gamma, g[i], f[j])
    symbols = f"γ·g{format_subscript(i)}·f{format_subscript(j)}"
    change = float(np.prod(factors))
    return symbols, format_calculation([factors], change, signed=True), change


def _describe_clipped_update(document: AssociatorDocument, i: int, j: int) -> list[StyledText]:
    w, (f, g) = f"w{format_subscript(i, j)}", document.trial.encoded_pair
    memory = document.memory
    earlier = slice(None) if document.is_writing_pair else slice(-1)
    earlier_values, earlier_keys = memory.paired_values[earlier, i], memory.paired_keys[earlier, j]
    previous = min(1.0, earlier_values @ earlier_keys)
    result = min(1.0, previous + g[i] * f[j])
    return [
        StyledText(f"{w} ← min(1, {w} + g{format_subscript(i)}·f{format_subscript(j)})"),
        StyledText(f"\tmin(1, {previous:g} + {g[i]:g}·{f[j]:g}) is {result:g}", "accent"),
        StyledText("One pair with both neurons on sets the synapse for good", "muted"),
    ]


def _describe_batch_update(document: AssociatorDocument, i: int, j: int) -> list[StyledText]:
    """Describe wᵢⱼ under a rule that fits all pairs at once, so has no per-weight formula."""
    memory = document.memory
    w = f"w{format_subscript(i, j)}"
    current_weight = format_number(_get_current_weight(document, i, j))
    is_updated = document.is_writing_pair and document.clock > 0
    pair_count_text = format_count(len(memory.pairs) + is_updated, "pair")
    method_text = f"Fitted to {pair_count_text} at once"
    if memory.rule == "delta":
        method_text = (
            f"{format_count(memory.passes, 'pass', 'passes')} through {pair_count_text}, from W = 0"
        )
    previous_text = f"{format_number(memory.weight_matrix[i, j])} → " if is_updated else ""
    rule = StyledText(f"{RULE_TITLES[memory.rule]}: {EQUATIONS[memory.rule]}")
    return [
        rule,
        StyledText(method_text, "muted"),
        StyledText(f"{w}: {previous_text}{current_weight}", "accent"),
    ]


def _build_changes_worksheet(document: AssociatorDocument, neuron: int) -> Worksheet:
    """Return the weight change that the current pair causes in each synapse of `neuron`."""
    side, index = document.locate_neuron(neuron)
    synapse_count = document.pre_count if side == "g" else document.post_count
    elements = [
        (index, k) if side == "g" else (k, index)
        for k in range(min(synapse_count, MAX_DISPLAYED_TERMS))
    ]
    lines = [_format_weight_change(document, i, j) for i, j in elements]
    return Worksheet(
        document.get_neuron_name(neuron),
        lines + _format_omitted_count(synapse_count - len(elements), "synapse"),
    )


def _format_weight_change(document: AssociatorDocument, i: int, j: int) -> StyledText:
    w = f"w{format_subscript(i, j)}"
    if document.memory.rule != "hebb" or any(
        (pin.post, pin.pre) == (i, j) for pin in document.pins
    ):
        return StyledText(f"{w} = {format_number(_get_current_weight(document, i, j))}")
    symbols, calculation, _ = _compute_hebb_terms(document, i, j)
    return StyledText(f"Δ{w} = {symbols} = {calculation}")


def _build_row_worksheet(document: AssociatorDocument, i: int) -> Worksheet:
    name = document.get_neuron_name(document.pre_count + i)
    total = document.input_g[i] + document.trial.recalled_activity[i]
    weights = document.get_weights(np.array([i]), np.arange(document.pre_count))
    trial, readout = document.trial, document.readout
    symbols, numbers, relation = format_neuron_sum(
        "g", i, weights, trial.f, document.input_g[i], total
    )
    symbol = ("g" if readout.is_linear else "v") + format_subscript(i)
    lines = [StyledText(f"{symbol} = {symbols}"), StyledText(f"\t= {numbers}")]
    if i >= document.clock:
        return Worksheet(name + " is next" * (i == document.clock), lines)
    lines.append(StyledText(f"\t{relation} {format_number(total)}", "accent"))
    if not readout.is_linear:
        lines.append(format_decision(readout, "g", i, trial.sums, trial.f, trial.outputs))
    return Worksheet(name, lines + _format_recall_components(document, i))


def format_decision(
    readout: Readout, side: LayerId, i: int, sums: Floats, inputs: Floats, outputs: Floats
) -> StyledText:
    """Explain how neuron `i` of layer `side` gets its output from its sum."""
    margin = readout.compute_margins(sums, inputs)[i]
    threshold = format_number(readout.get_threshold(inputs))
    limit = {"threshold": f"θ = {threshold}", "count": f"the threshold, {threshold} active"}.get(
        readout.output, threshold
    )
    relation = "is above" if margin > 0 else "is below" if margin < 0 else "equals"
    is_kept = not margin and readout.is_bidirectional and readout.output != "count"
    result = (
        f"{side}{format_subscript(i)} {'stays' if is_kept else 'is'} {format_number(outputs[i])}"
    )
    return StyledText(f"The sum {relation} {limit}, so {result}", "accent")


def format_neuron_sum(
    side: LayerId, i: int, weights: Floats, source: Floats, external_input: float, total: float
) -> tuple[str, str, str]:
    """Return Iᵢ + Σⱼ wᵢⱼ fⱼ in symbols and in numbers, and its relation to `total`.

    For `side` "f", `source` is layer g, and `weights` is a column of W.
    """

    def format_term(j: int) -> str:
        indices, name = ((i, j), "f") if side == "g" else ((j, i), "g")
        return f"w{format_subscript(*indices)}·{name}{format_subscript(j)}"

    inputs = (
        range(len(source))
        if len(source) <= MAX_DISPLAYED_TERMS
        else np.flatnonzero(source).tolist()
    )
    if 0 < len(inputs) <= MAX_DISPLAYED_TERMS:
        terms = [(weights[j], source[j]) for j in inputs]
        digits, relation = fit_sum_format([(external_input,), *terms], total)
        symbols = " + ".join(map(format_term, inputs))
        numbers = format_products(terms, digits)
    else:
        products = weights * source
        positive_sum, negative_sum = products[products > 0].sum(), products[products < 0].sum()
        digits, relation = fit_sum_format(
            [(external_input,), (positive_sum,), (negative_sum,)], total
        )
        symbols = "Σⱼ wᵢⱼ·fⱼ" if side == "g" else "Σᵢ wᵢⱼ·gᵢ"
        symbols += f" over {format_count(len(inputs), 'active input')}"
        numbers = (
            f"{format_number(positive_sum, digits)} from positive terms "
            f"− {format_number(-negative_sum, digits)} from negative"
        )
    if external_input:
        symbols = f"I{format_subscript(i)} + {symbols}"
        numbers = f"{format_number(external_input, digits)} + {numbers}"
    return symbols, numbers, relation


def _format_recall_components(document: AssociatorDocument, i: int) -> list[StyledText]:
    """Return the input, signal and crosstalk terms of row `i`. They add up to its sum."""
    signal, *other_components = document.trial.split_recall(MAX_CROSSTALK_TERMS)
    terms: list[tuple[float, str, Tone]] = [
        (
            component.activity[i],
            f"{'crosstalk ' * (component.kind == 'crosstalk')}from {component.label}",
            "warn",
        )
        for component in other_components
        if component.activity[i]
    ]
    if signal.label and (terms or signal.activity[i]):
        terms.insert(0, (signal.activity[i], f"signal from {signal.label}", "good"))
    if terms and document.input_g[i]:
        terms.insert(0, (document.input_g[i], "from the input", "muted"))
    digits, _ = fit_sum_format([term[:1] for term in terms], document.trial.sums[i], 4)
    return [
        StyledText(f"{format_signed_number(value, digits)} {source}", tone)
        for value, source, tone in terms
    ]


def _build_column_worksheet(document: AssociatorDocument, j: int) -> Worksheet:
    """Return the contribution of f neuron `j` to each neuron of layer g."""
    rows = np.arange(min(document.post_count, MAX_DISPLAYED_TERMS))
    f = document.trial.f[j]
    lines = [
        StyledText(
            f"to {document.get_neuron_name(document.pre_count + i)}: "
            f"w{format_subscript(i, j)}·f{format_subscript(j)}"
            f" = {format_calculation([(w, f)], w * f, signed=True)}"
        )
        for i, w in enumerate(document.get_weights(rows, np.array([j])))
    ]
    return Worksheet(
        document.get_neuron_name(j),
        lines + _format_omitted_count(document.post_count - len(rows), "synapse"),
    )


def _format_omitted_count(count: int, item_type: str) -> list[StyledText]:
    return (
        [StyledText(f"… and {format_count(count, 'more ' + item_type)}", "muted")] if count else []
    )
