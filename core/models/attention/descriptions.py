"""The status line, the worked sums and the table of an attention document."""

import numpy as np

from core.document.circuit import StyledText, Worksheet
from core.models.attention.document import MAX_UPDATES, AttentionDocument
from core.numbers import (
    format_calculation,
    format_count,
    format_number,
    format_operand,
    format_vector,
)
from core.tables import Row, Table, round_cell

MIN_RECALL_WEIGHT = 0.9
MIN_BLEND_RATIO = 0.2  # a memory is part of a blend from this fraction of the top weight
MAX_WORKED_TERMS = 4
MAX_TABLE_DIMENSION = 64
SCORE_FORMULAS = {"dot": "q·k", "euclidean": "−½|q − k|²", "manhattan": "−Σ|q − k| / √N"}


def format_weight(weight: float) -> str:
    """Format as a percentage that is never rounded to 0% or 100% from a value between them."""
    if 0 < weight < 0.005 or 0.995 <= weight < 1:
        return "<1%" if weight < 0.5 else ">99%"
    return f"{weight:z.0%}".replace("-", "−")


def find_blended_memories(document: AttentionDocument) -> list[int]:
    magnitudes = np.abs(document.weights)
    is_blended = magnitudes >= MIN_BLEND_RATIO * magnitudes.max(initial=0)
    indices: list[int] = np.flatnonzero(is_blended).tolist()
    return indices


def find_recalled_memory(document: AttentionDocument) -> str:
    """Return the name of the memory at which the run has converged, or ""."""
    if not document.has_converged or document.weights.max() < MIN_RECALL_WEIGHT:
        return ""
    return document.labels[document.weights.argmax()]


def describe_status(document: AttentionDocument) -> StyledText:
    if not document.memory_count:
        hint = "Drop in some photographs" if document.has_pictures else "Add one"
        return StyledText(f"There are no memories yet. {hint}.", "muted")
    [top_index] = document.find_strongest_memories(1)
    top_name, top_weight = document.labels[top_index], format_weight(document.weights[top_index])
    if document.mixture is None:
        return StyledText("Press Run to recall from this cue", "accent")
    if not document.has_ended:
        return StyledText(f"{top_weight} of the attention is on {top_name}")
    if not document.has_converged:
        return StyledText(f"Still moving after {MAX_UPDATES} updates", "warn")
    if name := find_recalled_memory(document):
        return StyledText(f"Recalled {name}", "good")
    names = [document.labels[index] for index in find_blended_memories(document)]
    if len(names) == 1:
        return StyledText(f"A blend that is {top_weight} {top_name}", "accent")
    if len(names) == document.memory_count:
        return StyledText(f"One average of all {len(names):,} memories", "accent")
    if len(names) <= MAX_WORKED_TERMS:
        return StyledText(f"An average of {', '.join(names[:-1])} and {names[-1]}", "accent")
    return StyledText(f"An average of {len(names):,} memories", "accent")


def _format_score(document: AttentionDocument, index: int) -> str:
    score, formula = float(document.scores[index]), SCORE_FORMULAS[document.similarity]
    if document.similarity != "dot" or document.dimension > MAX_WORKED_TERMS:
        return f"s = {formula} = {format_number(score, 3)}"
    terms = list(zip(document.query.tolist(), document.bank.keys[index].tolist(), strict=True))
    return f"s = {formula} = {format_calculation(terms, score, 3)}"


def _format_weight_formula(document: AttentionDocument, index: int) -> str:
    base = "s" if document.similarity == "dot" else "1/(1 − s)"
    beta, score = format_number(document.beta), format_operand(document.scores[index], 3)
    formula = {
        "softmax": f"exp({beta}·{score}) / Σ exp(βs)",
        "maximum": "share of the highest score",
        "power": f"share of max(0, {base})^{beta}",
        "identity": f"share of {base}",
    }[document.separation]
    return f"p = {formula} = {format_number(document.weights[index], 3)}"


def _format_component(document: AttentionDocument, component: int, name: str) -> StyledText:
    values = document.bank.keys[:, component]
    result = float(document.weights @ values)
    if document.memory_count > MAX_WORKED_TERMS:
        count = format_count(document.memory_count, "memory", "memories")
        return StyledText(f"{name} ← Σ p·v over {count} = {format_number(result, 3)}", "accent")
    terms = list(zip(document.weights.tolist(), values.tolist(), strict=True))
    return StyledText(f"{name} ← Σ p·v = {format_calculation(terms, result, 3)}", "accent")


def build_worksheet(document: AttentionDocument, neuron: int | None) -> Worksheet:
    if not document.memory_count:
        return Worksheet("The next update", [describe_status(document)])
    if neuron is not None and neuron < document.dimension:
        name = document.get_neuron_name(neuron)
        components = {neuron: name}
        if document.has_pictures:
            components = dict(enumerate(("red", "green", "blue"), 3 * neuron))
        lines = [_format_component(document, *component) for component in components.items()]
        return Worksheet(f"The next update of {name}", lines)
    indices = (
        document.find_strongest_memories(2) if neuron is None else [neuron - document.dimension]
    )
    lines = []
    for index in indices:
        lines.append(StyledText(f"{document.labels[index]}: {_format_score(document, index)}"))
        lines.append(StyledText(_format_weight_formula(document, index), "accent"))
    if neuron is None and not document.has_pictures:
        output = format_vector(document.output_levels.tolist(), MAX_WORKED_TERMS, 3, digits=3)
        lines.append(StyledText(f"q ← Σ p·v = {output}"))
    return Worksheet("Score s and weight p", lines)


def build_attention_table(document: AttentionDocument) -> Table:
    """One row per memory. Short vectors are listed too, with the query and the output."""
    scores, weights = document.scores.tolist(), document.weights.tolist()
    rows: list[Row] = [
        [name, round_cell(score), round_cell(weight)]
        for name, score, weight in zip(document.labels, scores, weights, strict=True)
    ]
    header = ["memory", "score", "weight"]
    if document.has_pictures or document.dimension > MAX_TABLE_DIMENSION:
        return Table(header, rows)
    keys = document.bank.keys
    rows = [["query", None, None], *rows, ["output", None, None]]
    vectors = np.vstack([document.query, keys, document.output_levels]).tolist()
    header += [document.get_neuron_name(index) for index in range(document.dimension)]
    return Table(
        header,
        [[*row, *map(round_cell, vector)] for row, vector in zip(rows, vectors, strict=True)],
    )
