"""Builds the linear associator exercise: weights, recall and crosstalk."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.errors import InputError
from core.lessons.exercises.sheet import (
    DiagramLink,
    DiagramNode,
    Exercise,
    ExerciseBlock,
    ExercisePart,
    ExerciseTable,
    NetworkDiagram,
)
from core.limits import SizeLimit
from core.models.associator.document import AssociatorDocument
from core.models.associator.readout import Readout
from core.numbers import (
    fit_sum_format,
    format_calculation,
    format_number,
    format_operand,
    format_products,
    format_subscript,
)

MAX_LAYER_NEURONS = SizeLimit(12, "neurons in each layer of an exercise")
MAX_VECTORS = SizeLimit(6, "pairs, or keys, in an exercise")

NamedVector = tuple[str, Floats]


def build_exercise(document: AssociatorDocument) -> Exercise:
    """Build the exercise for `document`, after completing any pair that is being learned."""
    MAX_LAYER_NEURONS.check_amount(max(document.pre_count, document.post_count))
    completed = (
        document.advance_steps(document.ticks_per_sweep) if document.is_writing_pair else document
    )
    MAX_VECTORS.check_amount(max(len(completed.memory.pairs), len(completed.memory.keys.names)))
    if not (completed.memory.pairs or completed.pins):
        raise InputError("This associator has learned nothing yet. Teach it a pair first.")
    parts = (
        [
            _build_learning_part(completed),
            _build_recall_part(completed),
            _build_overlap_part(completed),
        ]
        if _is_plain_hebb(completed)
        else [_build_recall_part(completed)]
    )
    return Exercise(
        completed.title, list(_build_statement(completed)), parts, _build_diagram(completed)
    )


def _build_diagram(document: AssociatorDocument) -> NetworkDiagram:
    nodes = [DiagramNode(document.get_neuron_name(i)) for i in range(document.size)]
    pairs = product(range(document.pre_count), range(document.pre_count, document.size))
    links = [DiagramLink(pre, post, is_directed=True) for pre, post in pairs]
    return NetworkDiagram(nodes, links, "Layer f above layer g", document.pre_count)


def _summarize_table(table: ExerciseTable) -> list[str]:
    return [f"{name}: {', '.join(cells)}" for name, *cells in table.rows]


def _is_plain_hebb(document: AssociatorDocument) -> bool:
    memory = document.memory
    is_recoded = memory.is_bipolar or not document.readout.is_linear
    return memory.rule == "hebb" and not (document.pins or is_recoded)


def _get_weights(document: AssociatorDocument) -> Floats:
    return document.get_weights(
        np.arange(document.post_count)[:, None], np.arange(document.pre_count)
    )


def _get_cues(document: AssociatorDocument) -> list[NamedVector]:
    """Return every named key, plus the current input if it is non-zero and matches no key."""
    keys = document.memory.keys
    unnamed_cues = (
        [("new input", document.input_f)]
        if keys.find_vector(document.input_f) is None and document.input_f.any()
        else []
    )
    cues = [*zip(keys.names, keys.vectors, strict=True), *unnamed_cues]
    return [(name, document.memory.scale_keys(vector[None])[0]) for name, vector in cues]


def _build_table(
    corner_label: str, columns: Iterable[str], rows: Iterable[NamedVector]
) -> ExerciseTable:
    return ExerciseTable(
        [corner_label, *columns], [[name, *map(_format_rounded, row)] for name, row in rows]
    )


def _format_rounded(value: float) -> str:
    return format_number(round(value, 11))


def _get_layer_names(document: AssociatorDocument) -> tuple[Sequence[str], Sequence[str]]:
    names = [document.get_neuron_name(i) for i in range(document.size)]
    return names[: document.pre_count], names[document.pre_count :]


def _build_weight_table(document: AssociatorDocument) -> ExerciseTable:
    pre_names, post_names = _get_layer_names(document)
    return _build_table("wᵢⱼ", pre_names, zip(post_names, _get_weights(document), strict=True))


def _describe_output(readout: Readout) -> str:
    if readout.is_linear:
        return "gᵢ = Σⱼ wᵢⱼ fⱼ"
    condition = {
        "sign": "is 0 or more, and otherwise −1",
        "threshold": f"is above {format_number(readout.threshold)}, and otherwise 0",
        "count": "reaches the number of active inputs, and otherwise 0",
    }[readout.output]
    return f"gᵢ is 1 if vᵢ = Σⱼ wᵢⱼ fⱼ {condition}"


def _build_statement(document: AssociatorDocument) -> Iterator[ExerciseBlock]:
    (pre_names, post_names), values = _get_layer_names(document), document.memory.values
    yield (
        "Every neuron j of layer f has a synapse onto every neuron i of layer g, with the weight "
        f"wᵢⱼ. In recall, {_describe_output(document.readout)}."
    )
    yield _build_table("layer f", pre_names, _get_cues(document))
    if _is_plain_hebb(document):
        yield _build_table("layer g", post_names, zip(values.names, values.vectors, strict=True))
        keys = document.memory.keys.names
        pairs = (
            f"{keys[pair.key]} with {values.names[pair.value]}" for pair in document.memory.pairs
        )
        yield f"The weights start at 0, and the network learns {', then '.join(pairs)}."
    else:
        yield _build_weight_table(document)


def _build_learning_part(document: AssociatorDocument) -> ExercisePart:
    memory, w = document.memory, _get_weights(document)
    sums = [
        f"w{format_subscript(i, j)} = {_format_weight_sum(document, i, j, w[i, j])}"
        for i, j in product(range(document.post_count), range(document.pre_count))
    ]
    gamma = format_number(memory.gamma)
    question = f"Find the weights. Each pair adds Δwᵢⱼ = γ gᵢ fⱼ, with γ = {gamma}."
    table = _build_weight_table(document)
    return ExercisePart(question, [*sums, table], "Weights", _summarize_table(table))


def _format_weight_sum(document: AssociatorDocument, i: int, j: int, weight: float) -> str:
    memory, result = document.memory, round(weight, 11)
    terms = list(zip(memory.paired_values[:, i], memory.paired_keys[:, j], strict=True))
    digits, relation = fit_sum_format([(memory.gamma, *term) for term in terms], result, 4)
    gamma = format_number(memory.gamma, digits)
    return f"{gamma}·({format_products(terms, digits)}) {relation} {format_number(result)}"


def _build_recall_part(document: AssociatorDocument) -> ExercisePart:
    w, lines = _get_weights(document), list[ExerciseBlock]()
    symbol = "g" if document.readout.is_linear else "v"
    for name, f in _get_cues(document):
        lines.append(f"From {name}:")
        for i, row in enumerate(w):
            terms = [term for term in zip(row, f, strict=True) if term[1]]
            calculation = format_calculation(terms, round(row @ f, 11))
            lines.append(f"\u2003{symbol}{format_subscript(i)} = {calculation}")
    results = ((name, _compute_recall(document, f)) for name, f in _get_cues(document))
    table = _build_table("from", _get_layer_names(document)[1], results)
    return ExercisePart(
        "Show layer f each of its inputs. What does layer g recall?",
        [*lines, table],
        "Recall",
        _summarize_table(table),
    )


def _compute_recall(document: AssociatorDocument, f: Floats) -> Floats:
    sums = replace(document, mode="recall", input_f=f).trial.recalled_activity
    return document.readout.compute_outputs(sums, f)


def _build_overlap_part(document: AssociatorDocument) -> ExercisePart:
    """W f = γ Σₚ (fₚ · f) gₚ."""
    memory = document.memory
    keys = [memory.keys.names[pair.key] for pair in memory.pairs]
    values = [memory.values.names[pair.value] for pair in memory.pairs]
    overlaps = [(name, memory.paired_keys @ f) for name, f in _get_cues(document)]
    lines = [
        f"{name} recalls {_format_linear_combination(memory.gamma * row, values)}."
        for name, row in overlaps
    ]
    explanation = (
        "W f = γ Σₚ (fₚ · f) gₚ: each pair adds its g, in proportion to the overlap with its f."
    )
    question = "Find the dot product of each input with each learned f, and explain the recalls."
    table = _build_table("f · fₚ", keys, overlaps)
    return ExercisePart(question, [table, explanation, *lines], "f · fₚ", _summarize_table(table))


def _format_linear_combination(coefficients: Floats, names: Sequence[str]) -> str:
    terms = zip(coefficients.round(11), names, strict=True)
    return (
        " + ".join(
            f"{format_operand(coefficient)} × {name}" for coefficient, name in terms if coefficient
        )
        or "nothing"
    )
