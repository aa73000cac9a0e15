"""Builds the Hopfield network exercise. Results come from the same dynamics as in the GUI."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, product

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats, Spins
from core.errors import InputError
from core.hopfield.rules import Hebb
from core.lessons.exercises.hopfield_key import (
    format_key_energy,
    format_key_symbol,
    format_key_values,
    is_plain_hebb,
)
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
from core.models.hopfield.arithmetic import format_spin, get_outputs
from core.models.hopfield.document import HopfieldDocument
from core.numbers import (
    ENERGY_DIGITS,
    fit_sum_format,
    format_count,
    format_energy,
    format_number,
    format_operand,
    format_products,
    format_signed_number,
    format_subscript,
)

MAX_EXERCISE_NEURONS = SizeLimit(12, "neurons in an exercise")
MAX_EXERCISE_MEMORIES = SizeLimit(8, "memories in an exercise")
MAX_SWEEPS = 6
MAX_ENUMERATED_NEURONS = 3  # up to this size, the exercise enumerates all states


def build_exercise(document: HopfieldDocument) -> Exercise:
    """Build the exercise from the run's initial state, at T = 0 and without delayed weights."""
    MAX_EXERCISE_NEURONS.check_amount(document.size)
    MAX_EXERCISE_MEMORIES.check_amount(len(document.patterns))
    order = "synchronous" if document.update == "synchronous" else "sequential"
    initial = replace(document.reset(), temperature=0.0, cooling=False, sequence=0.0, update=order)
    if not initial.network.has_weights:
        raise InputError("A dense memory has no weights to add up. Choose another rule.")
    parts = [_build_learning_part(initial)] if is_plain_hebb(initial) else []
    if initial.size <= MAX_ENUMERATED_NEURONS:
        parts.append(_build_all_states_part(initial))
    elif len(initial.patterns):
        parts.append(_build_memories_part(initial))
    return Exercise(
        initial.title,
        list(_build_statement(initial)),
        [*parts, _build_energy_part(initial), *_build_recall_parts(initial)],
        _build_diagram(initial),
    )


def _get_neuron_names(document: HopfieldDocument) -> list[str]:
    return [document.get_neuron_name(i) for i in range(document.size)]


def _format_state(document: HopfieldDocument, state: Spins) -> str:
    return f"({', '.join(format_spin(document, spin) for spin in state)})"


def _get_energy_factors(document: HopfieldDocument) -> tuple[str, str]:
    """The printed factors of the energy's weight term and threshold term."""
    return ("−½ ", "") if document.energy_factor == "1/2" else ("−", "2 ")


def _build_diagram(document: HopfieldDocument) -> NetworkDiagram:
    nodes = [
        DiagramNode(name, format_spin(document, spin), bool(spin > 0))
        for name, spin in zip(_get_neuron_names(document), document.state, strict=True)
    ]
    if is_plain_hebb(document):
        links = [DiagramLink(i, j) for i, j in _list_weight_indices(document)]
        return NetworkDiagram(nodes, links, "The network in its start state")
    w = document.network.weights()
    links = [
        DiagramLink(j, i, bool(w[i, j] != w[j, i]), bool(w[i, j] < 0))
        for i, j in product(range(document.size), repeat=2)
        if w[i, j] and (i <= j or w[i, j] != w[j, i])
    ]
    legend = ". Dashed weights are negative" * any(link.is_negative for link in links)
    return NetworkDiagram(nodes, links, f"The start state{legend}")


def _list_weight_indices(document: HopfieldDocument) -> list[tuple[int, int]]:
    """The (i, j) of each weight that Hebb's rule sets, with i ≤ j."""
    combine = combinations_with_replacement if document.self_connections else combinations
    return list(combine(range(document.size), 2))


def _build_statement(document: HopfieldDocument) -> Iterator[ExerciseBlock]:
    on, off = format_spin(document, 1), format_spin(document, -1)
    theta, names = document.network.thresholds, _get_neuron_names(document)
    tie_text = {"keep": "stays as it is", "up": f"becomes {on}", "down": f"becomes {off}"}
    weight_factor, threshold_factor = _get_energy_factors(document)
    yield (
        f"The network has {format_count(document.size, 'neuron')}. "
        f"Neuron i has the output xᵢ = {on} or {off}, "
        f"and the input vᵢ = Σⱼ wᵢⱼ xⱼ{' − θᵢ' * bool(theta.any())}. When it is updated, it "
        f"becomes {on} if vᵢ > 0 and {off} if vᵢ < 0. If vᵢ = 0, it {tie_text[document.ties]}. "
        f"The energy is E = {weight_factor}Σᵢ Σⱼ wᵢⱼ xᵢ xⱼ"
        f"{f' + {threshold_factor}Σᵢ θᵢ xᵢ' * bool(theta.any())}."
    )
    memories = zip(document.memory_names, document.patterns, strict=True)
    rows = [
        [f"memory {name}", *(format_spin(document, spin) for spin in x)] for name, x in memories
    ]
    rows += [["threshold θ", *map(format_number, theta)]] * bool(theta.any())
    yield ExerciseTable(
        ["", *names], [*rows, ["start", *(format_spin(document, spin) for spin in document.state)]]
    )
    if document.clamped is not None and document.clamped.any():
        yield f"Clamped, so that they never change: {', '.join(np.array(names)[document.clamped])}."
    if not is_plain_hebb(document):
        yield "The weight wᵢⱼ, from j to i, is in row i and column j:"
        yield _build_weight_table(document)


def _build_weight_table(document: HopfieldDocument) -> ExerciseTable:
    rows = zip(_get_neuron_names(document), document.network.weights(), strict=True)
    return ExerciseTable(
        ["wᵢⱼ", *_get_neuron_names(document)],
        [[name, *map(format_number, row)] for name, row in rows],
    )


def _build_learning_part(document: HopfieldDocument) -> ExercisePart:
    assert isinstance(document.rule, Hebb)
    gamma, w = document.rule.format_gamma(*document.patterns.shape), document.network.weights()
    terms = "xᵢ xⱼ" if document.units == "bipolar" else "(2xᵢ − 1)(2xⱼ − 1)"
    template = "{}" if gamma == "1" else f"{gamma}·({{}})"
    sums = [
        f"w{format_subscript(i, j)} = "
        f"{template.format(format_products(document.patterns[:, [i, j]].tolist()))}"
        f" = {format_number(w[i, j])}"
        for i, j in _list_weight_indices(document)
    ]
    diagonal = ", also for i = j" if document.self_connections else " and wᵢᵢ = 0"
    rule = f"wᵢⱼ = γ Σ {terms}, summed over the memories, with γ = {gamma}{diagonal}"
    offset = 0 if document.self_connections else 1
    return ExercisePart(
        f"Find the weights by Hebb’s rule: {rule}.",
        [*sums, "And wⱼᵢ = wᵢⱼ:", _build_weight_table(document)],
        f"{format_key_symbol(document, 'wᵢⱼ')}, j {'>' if offset else '≥'} i",
        [format_key_values(document, w[i, i + offset :]) for i in range(document.size - offset)],
    )


def _build_stability_part(
    document: HopfieldDocument, question: str, heading: str, states: list[tuple[str, Spins]]
) -> ExercisePart:
    rows, key_lines = [], []
    for name, state in states:
        run = document.with_cue(state).run
        fields = [run.compute_field(i) for i in range(document.size)]
        answer = "no" if run.unstable_mask.any() else "yes"
        rows.append([name, *map(format_signed_number, fields), answer, format_energy(run.energy)])
        energy = format_key_energy(document, run.energy)
        key_lines += [f"{name}: {answer}, E = {energy}", format_key_values(document, fields)]
    header = [heading, *(f"v{format_subscript(i)}" for i in range(document.size)), "stable?", "E"]
    return ExercisePart(
        question,
        [ExerciseTable(header, rows)],
        f"Stable? E; {format_key_symbol(document, 'v')}",
        key_lines,
    )


def _build_all_states_part(document: HopfieldDocument) -> ExercisePart:
    states = np.array(list(product((1, -1), repeat=document.size)), np.int8)
    return _build_stability_part(
        document,
        "For every state, find the inputs and the energy. Which are stable?",
        "state",
        [(_format_state(document, state), state) for state in states],
    )


def _build_memories_part(document: HopfieldDocument) -> ExercisePart:
    return _build_stability_part(
        document,
        "For each memory, find the inputs and the energy. Is it stable?",
        "memory",
        list(zip(document.memory_names, document.patterns, strict=True)),
    )


def _build_energy_part(document: HopfieldDocument) -> ExercisePart:
    """Compute the energy row by row, because the row sums are the neurons' inputs."""
    x, theta = get_outputs(document), document.network.thresholds
    sums: Floats = np.round(document.network.weights() @ x, 11)
    energy = round(document.run.energy, 11)
    pair_terms, threshold_terms = np.stack([x, sums], 1), np.stack([theta, x], 1)
    scale = document.network.energy_multiplier
    terms = [[-scale / 2, *term] for term in pair_terms.tolist()]
    terms += [[scale, *term] for term in threshold_terms.tolist()]
    digits, relation = fit_sum_format(terms, energy, 4, ENERGY_DIGITS)
    lines = [
        f"Σⱼ w{format_subscript(i)}ⱼ xⱼ = {_format_weighted_sum(document, i, 0.0, sums[i], digits)}"
        f" {format_number(sums[i], digits)}"
        for i in range(document.size)
    ]
    weight_factor, threshold_factor = _get_energy_factors(document)
    symbols = f"{weight_factor}Σᵢ xᵢ (Σⱼ wᵢⱼ xⱼ)"
    numbers = f"−{'½' if scale == 1 else 1}·({format_products(pair_terms.tolist(), digits)})"
    if theta.any():
        products = format_products(threshold_terms.tolist(), digits)
        symbols += f" + {threshold_factor}Σᵢ θᵢ xᵢ"
        numbers += f" + {products}" if scale == 1 else f" + {scale}·({products})"
    total = f"E = {symbols} = {numbers} {relation} {format_energy(document.run.energy)}"
    return ExercisePart(
        f"Find the energy of the start, {_format_state(document, document.state)}.",
        [*lines, total],
        "E",
        [format_key_energy(document, energy)],
    )


def _format_weighted_sum(
    document: HopfieldDocument, i: int, theta: float, result: float, result_digits: int
) -> str:
    """Format Σⱼ wᵢⱼ xⱼ − `theta` in numbers, followed by its relation to `result`."""
    terms = [
        (w, x)
        for w, x in zip(document.network.weights()[i], get_outputs(document), strict=True)
        if w
    ]
    digits, relation = fit_sum_format([*terms, (-theta,)], result, 4, result_digits)
    threshold = f" − {format_operand(theta, digits)}" if theta else ""
    return f"{format_products(terms, digits)}{threshold} {relation}"


def _build_recall_parts(start: HopfieldDocument) -> list[ExercisePart]:
    document, rows, visited_states = start, list[list[str]](), list[bytes]()
    key_lines: list[str] = []
    while document.state.tobytes() not in visited_states and len(visited_states) < MAX_SWEEPS:
        visited_states.append(document.state.tobytes())
        document, sweep_rows, sweep_key_lines = _tabulate_sweep(document)
        rows += [[str(len(visited_states)), *row] for row in sweep_rows]
        key_lines += sweep_key_lines
    table = ExerciseTable(
        ["sweep", "neuron", "input v", "new x", "E"], rows, given_column_count=2, wide_column=2
    )
    end_text, energy_text = _describe_outcome(
        start, document, visited_states, {row[-1] for row in rows} - {""}
    )
    summary = [
        " ".join(
            format_spin(document, spin).replace("+1", "+").replace("−1", "−")
            for spin in document.state
        )
    ]
    if document.has_ended:
        verdict = document.verdict
        summary.append(verdict.format_description(document.memory_names).partition(", near")[0])
    elif document.state.tobytes() in visited_states:
        period = len(visited_states) - visited_states.index(document.state.tobytes())
        summary.append(f"A cycle of length {period}")
    summary.append(f"E = {format_key_energy(document, document.run.energy)}")
    return [
        ExercisePart(
            _describe_updates(start, len(visited_states)),
            [table],
            f"{format_key_symbol(start, 'v')}; flips (E)",
            key_lines,
        ),
        ExercisePart(
            "Where does the network end, and what became of its energy?",
            [end_text, energy_text],
            "End",
            summary,
        ),
    ]


def _describe_updates(document: HopfieldDocument, sweep_count: int) -> str:
    """The wording depends on the kind of network, so that it does not reveal the outcome."""
    order = "all at once"
    if document.update == "sequential":
        names = ", ".join(map(document.get_neuron_name, document.order))
        order = f"one at a time, in the order {names}" if names else "one at a time, in order"
    network = document.network
    must_settle = network.is_symmetric and (network.weights().diagonal() >= 0).all()
    if document.update == "sequential" and must_settle and sweep_count < MAX_SWEEPS:
        return f"From the start, update the neurons {order}, until a whole sweep changes nothing."
    return (
        f"From the start, update the neurons {order}, until a sweep ends in a state that it or an "
        f"earlier sweep began in, or for {MAX_SWEEPS} sweeps."
    )


def _tabulate_sweep(
    before: HopfieldDocument,
) -> tuple[HopfieldDocument, list[list[str]], list[str]]:
    """Return the document after one sweep, the solution's rows and the marking key's lines."""
    document, is_sequential = before, before.update == "sequential"
    rows, fields, flips = [], [], []
    for i in before.schedule.order or range(document.size):
        input_source = document if is_sequential else before
        should_flip, theta = input_source.run.is_unstable(i), document.network.thresholds[i]
        fields.append(field := input_source.run.compute_field(i))
        calculation = _format_weighted_sum(input_source, i, theta, field, 4)
        v = f"{calculation} {format_signed_number(field)}"
        name = document.get_neuron_name(i)
        if should_flip:
            document = document.toggle_neurons([i])
            energy = format_key_energy(document, document.run.energy)
            flips.append(f"{name}\xa0({energy})" if is_sequential else name)
        has_energy = is_sequential or i == document.size - 1
        new_x = f"{format_spin(document, document.state[i])}, {'flips' if should_flip else 'stays'}"
        rows.append([name, v, new_x, format_energy(document.run.energy) if has_energy else ""])
    flip_text = ", ".join(flips) + ("" if is_sequential or not flips else f"\xa0({energy})")
    return document, rows, [format_key_values(document, fields), flip_text or "no flip"]


def _describe_outcome(
    start: HopfieldDocument, end: HopfieldDocument, visited_states: list[bytes], energies: set[str]
) -> list[str]:
    state = _format_state(end, end.state)
    if end.has_ended:
        description = f"It ends in {state}. {end.verdict.format_description(end.memory_names)}."
    elif end.state.tobytes() in visited_states:
        period_text = format_count(
            len(visited_states) - visited_states.index(end.state.tobytes()), "sweep"
        )
        description = f"It never settles: {state} comes back after every {period_text}."
    else:
        description = f"After {MAX_SWEEPS} sweeps it is in {state}, and has not settled."
    initial_energy, final_energy = format_energy(start.run.energy), format_energy(end.run.energy)
    change = (
        f"stayed at {initial_energy}"
        if energies == {initial_energy}
        else f"went from {initial_energy} to {final_energy}"
    )
    if initial_energy == final_energy and energies != {initial_energy}:
        change = f"changed along the way, and came back to {initial_energy}"
    return [description, f"The energy {change}."]
