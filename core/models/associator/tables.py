"""Table data of the associator: the worked matrix, the recall terms and the key overlaps."""

from typing import NamedTuple

import numpy as np

from core.document.circuit import StyledText
from core.document.vector_rows import VectorRow
from core.models.associator.circuit import AssociatorCircuit
from core.models.associator.document import AssociatorDocument
from core.numbers import format_subscript
from core.vectors import compute_cosines

MAX_WORKED_NEURONS = 5  # per layer; above this, the symbols do not fit in a cell
MAX_CROSSTALK_ROWS = 3
MAX_OVERLAP_KEYS = 256


class WorkedCell(NamedTuple):
    symbol: str
    value: float | None  # None until the run has reached it
    is_latest: bool = False


class WorkedMatrixData(NamedTuple):
    """A matrix with f above it, and g on the left in learning or on the right in recall."""

    equation: str
    f: list[WorkedCell]
    g: list[WorkedCell]
    rows: list[list[WorkedCell]]


def can_show_worked_matrix(document: AssociatorDocument) -> bool:
    is_small = max(document.pre_count, document.post_count) <= MAX_WORKED_NEURONS
    return is_small and not document.is_bidirectional


def build_worked_matrix(document: AssociatorDocument) -> WorkedMatrixData:
    """In learning, the outer product that Hebb's rule adds; in recall, the rows of W f."""
    inputs = document.trial.encoded_pair[0] if document.learning else document.trial.f
    f = [WorkedCell(f"f{format_subscript(j)}", value) for j, value in enumerate(inputs.tolist())]
    g = [_create_output_cell(document, i) for i in range(document.post_count)]
    rows = [
        [_create_weight_cell(document, i, j) for j in range(document.pre_count)]
        for i in range(document.post_count)
    ]
    if not document.learning:
        name = "g" if document.readout.is_linear else "v"
        return WorkedMatrixData(f"{name} = {'I + ' * bool(document.input_g.any())}W f", f, g, rows)
    return WorkedMatrixData("ΔW = γ g fᵀ" if document.memory.rule == "hebb" else "W", f, g, rows)


def _create_output_cell(document: AssociatorDocument, i: int) -> WorkedCell:
    is_computed = document.learning or i < document.clock
    values = document.trial.encoded_pair[1] if document.learning else document.trial.sums
    return WorkedCell(
        ("g" if document.learning or document.readout.is_linear else "v") + format_subscript(i),
        values[i] if is_computed else None,
        not document.learning and _is_latest_step(document, i),
    )


def _create_weight_cell(document: AssociatorDocument, i: int, j: int) -> WorkedCell:
    step = i * document.pre_count + j
    weight = WorkedCell(
        f"w{format_subscript(i, j)}",
        AssociatorCircuit(document).get_weight(document.pre_count + i, j),
    )
    if not document.learning:
        return weight._replace(is_latest=_is_latest_step(document, i))
    if document.memory.rule != "hebb":
        return weight._replace(is_latest=_is_latest_step(document, step))
    is_pinned = (document.pre_count + i, j) in AssociatorCircuit(document).pinned_synapses
    f, g = document.trial.encoded_pair
    change = 0.0 if is_pinned else document.memory.gamma * g[i] * f[j]
    symbol = "held" if is_pinned else f"γg{format_subscript(i)}f{format_subscript(j)}"
    return WorkedCell(
        symbol, change if step < document.clock else None, _is_latest_step(document, step)
    )


def _is_latest_step(document: AssociatorDocument, step: int) -> bool:
    return step == document.clock - 1 and not document.has_ended


def build_crosstalk_rows(document: AssociatorDocument) -> list[VectorRow]:
    """Return W f as a sum with one term per pair. Elements not yet computed are NaN."""
    if not (document.memory.pairs or document.pins):
        return []
    signal, *other_components = document.trial.split_recall(MAX_CROSSTALK_ROWS)
    vector_rows = [
        VectorRow(StyledText("signal", "good"), signal.activity, signal.label or "no key is like f")
    ]
    for component in other_components:
        title = StyledText(f"+ {component.kind}".replace("manual", "by hand"), "warn")
        vector_rows.append(VectorRow(title, component.activity, component.label))
    vector_rows.append(
        VectorRow(
            StyledText("= recall", "accent"),
            document.trial.recalled_activity,
            "W f",
            has_separator=True,
        )
    )
    computed_mask = np.arange(document.post_count) < (
        document.post_count if document.learning else document.clock
    )
    return [
        vector_row._replace(values=np.where(computed_mask, vector_row.values, np.nan))
        for vector_row in vector_rows
    ]


def build_key_overlap_rows(document: AssociatorDocument) -> list[VectorRow]:
    """Return the cosines between named keys, plus a last row for f if it is unnamed."""
    keys = document.memory.keys
    displayed_keys = keys.vectors[:MAX_OVERLAP_KEYS]
    rows = zip(keys.names, compute_cosines(displayed_keys, displayed_keys), strict=False)
    vector_rows = [VectorRow(StyledText(name), row) for name, row in rows]
    if vector_rows and document.input_f.any() and not keys.get_vector_name(document.input_f):
        vector_rows.append(
            VectorRow(
                StyledText("f now", "accent"),
                compute_cosines(document.input_f[None], displayed_keys)[0],
                has_separator=True,
            )
        )
    return vector_rows
