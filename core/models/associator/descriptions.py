"""Status text of the associator."""

import numpy as np

from core.arrays import Floats, Ints
from core.document.circuit import StyledText
from core.models.associator.document import AssociatorDocument
from core.models.associator.layer import LayerId
from core.models.associator.trial import AssociatorTrial
from core.numbers import format_count, format_energy, format_number

MAX_NAMED_VALUES = 2  # further values in a recall are only counted


def describe_status(document: AssociatorDocument) -> StyledText:
    if document.is_bidirectional and document.end_clock:
        return _describe_bam(document)
    if document.trial.is_key_zero:
        outcome = "learned" if document.learning else "recalled"
        return StyledText(
            f"{document.memory.keys.title} is silent, so nothing is {outcome}", "muted"
        )
    return _describe_learning(document) if document.learning else _describe_recall(document)


def get_warnings(document: AssociatorDocument) -> list[str]:
    warnings = []
    if document.is_writing_pair and document.memory.rule == "hebb" and not document.input_g.any():
        warnings.append(f"{document.memory.values.title} is silent, so no weight will change")
    if document.memory.rule == "hebb" and not document.memory.gamma:
        warnings.append("γ = 0, so learning changes no weight")
    if document.is_bidirectional and document.readout.output == "count":
        warnings.append("This threshold changes with the input, so the energy can rise")
    if document.pins:
        warnings.append(
            f"Learning leaves {format_count(len(document.pins), 'hand-set weight')} alone"
        )
    return warnings


def describe_activity_source(document: AssociatorDocument, row: int) -> StyledText:
    """Name the source of a g neuron's activity. Similar text lengths keep the layout stable."""
    if not (document.learning or document.readout.is_linear) and row < document.clock:
        return describe_sum(document.trial.sums[row])
    if document.learning or (document.input_g[row] and not document.recalled_activity[row]):
        return StyledText("from the input", "muted")
    if document.input_g[row]:
        return StyledText("input + recall", "good")
    if row >= document.clock:
        return StyledText("not summed", "muted")
    return StyledText("recalled", "good" if document.recalled_activity[row] else "muted")


def describe_sum(total: float | None) -> StyledText:
    """The note beside a neuron with a non-linear output; None if its layer is sending."""
    if total is None:
        return StyledText("sending", "muted")
    return StyledText(f"sum {format_number(total, 3)}", "good")


def describe_recollection(trial: AssociatorTrial) -> str:
    """The recall as a sum of named values: `Grandmother`, `A′ + 0.333 × B′`, or `nothing`."""
    terms = [
        _format_term(name, coefficient)
        for name, coefficient in trial.recalled_values[:MAX_NAMED_VALUES]
    ]
    if omitted_count := len(trial.recalled_values[MAX_NAMED_VALUES:]):
        terms.append(format_count(omitted_count, "other"))
    if trial.pin_correction.any():
        terms.append("hand edits")
    if trial.clipping_correction.any():
        terms.append("clipping")
    return " + ".join(terms).replace("+ −", "− ") if trial.recalled_activity.any() else "nothing"


def summarize_pair_errors(trial: AssociatorTrial) -> str:
    """`all pairs exact` or `largest 0.333`, with the number of pairs if not all were evaluated."""
    errors = trial.pair_errors
    if not len(errors):
        return ""
    scope = f"first {len(errors)}: " if len(errors) < len(trial.memory.pairs) else ""
    return scope + (
        f"largest {format_number(errors.max(), 3)}" if errors.any() else "all pairs exact"
    )


def _format_term(name: str, coefficient: float) -> str:
    factor = format_number(coefficient, 3)
    return name if factor == "1" else f"{factor} × {name}"


def _describe_learning(document: AssociatorDocument) -> StyledText:
    if document.has_ended:
        return StyledText(
            f"Learned {document.memory.pair_labels[-1]}" if document.memory.pairs else "Learned",
            "good",
        )
    if document.clock:
        return StyledText(
            f"Learning: {document.clock:,} of {document.ticks_per_sweep:,} weights written",
            "accent",
        )
    key = document.memory.keys.get_vector_name(document.input_f)
    value = document.memory.values.get_vector_name(document.input_g)
    return StyledText(
        f"Ready to learn {f'{key} → {value}' if key and value else 'this pair'}", "plain"
    )


def _describe_recall(document: AssociatorDocument) -> StyledText:
    if not document.clock:
        return StyledText(
            f"Ready to recall from {document.memory.keys.get_vector_name(document.input_f) or 'f'}",
            "plain",
        )
    if not document.has_ended:
        return StyledText(
            f"Recalling: {document.clock:,} of {document.ticks_per_sweep:,} rows summed", "accent"
        )
    if not document.readout.is_linear:
        return _describe_outputs(document)
    recall_text = describe_recollection(document.trial)
    input_name = document.memory.values.get_vector_name(document.input_g)
    if document.input_g.any():
        verb = document.memory.values.verb.capitalize()
        return StyledText(f"{verb} {input_name or 'an input'}, recalled {recall_text}", "accent")
    if document.trial.is_exact and document.trial.recalled_activity.any():
        return StyledText(f"Recalled {recall_text} exactly", "good")
    return StyledText(
        f"Recalled {recall_text}", "warn" if document.trial.recalled_activity.any() else "muted"
    )


def _count_wrong_cells(document: AssociatorDocument, side: LayerId, activity: Floats) -> Ints:
    """For each pair, count the neurons of `side` that are not on or off as in that pair."""
    memory = document.memory
    stored = memory.paired_keys if side == "f" else memory.paired_values
    is_undecided = (activity == 0) & (document.readout.output == "sign")
    return np.asarray(np.count_nonzero(((stored > 0) != (activity > 0)) | is_undecided, axis=1))


def _describe_match(subject: str, wrong_count: int, size: int) -> StyledText:
    if not wrong_count:
        return StyledText(f"{subject} exactly", "good")
    cells = format_count(wrong_count, "cell")
    return StyledText(f"{subject}, with {cells} of {size:,} wrong", "warn")


def _describe_outputs(document: AssociatorDocument) -> StyledText:
    memory, outputs = document.memory, document.g
    if not memory.pairs or not (outputs > 0).any():
        return StyledText("Recalled no learned value", "muted")
    wrong_counts, nearest_pair = (
        _count_wrong_cells(document, "g", outputs),
        document.trial.nearest_pair,
    )
    index = int(wrong_counts.argmin())
    if nearest_pair is not None and wrong_counts[nearest_pair] == wrong_counts[index]:
        index = nearest_pair
    name = memory.values.names[memory.pairs[index].value]
    status = _describe_match(f"Recalled {name}", int(wrong_counts[index]), len(outputs))
    if nearest_pair in (None, index) or document.input_g.any():
        return status
    key_name = memory.keys.names[memory.pairs[nearest_pair].key]
    return StyledText(f"{status.text}, though the key is most like {key_name}", "warn")


def _describe_bam(document: AssociatorDocument) -> StyledText:
    state = document.bam_state
    if not state.layer:
        side: LayerId = "f" if state.f.any() else "g"
        name = document.memory.get_layer(side).get_vector_name(document.get_input(side))
        return StyledText(f"Ready to recall from {name or side}, in both directions")
    if not document.has_ended:
        direction = "f → g" if state.layer == "g" else "g → f"
        changes = format_count(state.change_count, "neuron")
        text = f"Pass {document.clock}, {direction}: {changes} changed"
        return StyledText(f"{text}, E = {format_energy(state.energy)}", "accent")
    if state.change_count:
        return StyledText(f"Still changing after {document.clock} passes, the limit", "warn")
    if not document.memory.pairs:
        return StyledText("Settled, with no pair learned", "muted")
    wrong_counts = _count_wrong_cells(document, "f", state.f)
    wrong_counts += _count_wrong_cells(document, "g", state.g)
    index = int(wrong_counts.argmin())
    subject = f"Settled on {document.memory.pair_labels[index]}"
    return _describe_match(subject, int(wrong_counts[index]), document.size)
