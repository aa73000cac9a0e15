"""Tables of a network's state space: where each start ends, and the attractors."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.analysis.attractors.sampling import OutcomeCounter, compute_wilson_interval
from core.analysis.attractors.state_graph import StateEncoding, StateSpace
from core.arrays import Spins
from core.hopfield.stepper import can_cycle
from core.hopfield.verdict import classify_fixed_point
from core.jobs import Job, scale_progress
from core.limits import SizeLimit
from core.models.hopfield.attractors import create_sampling_setting
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.update_log import create_flip_recorder, to_energy_cell, to_state_cell
from core.numbers import format_count
from core.tables import MAX_VECTOR_LENGTH, Row, Table, round_cell

MAX_EXPORTED_STATES = SizeLimit(65_536, "states (16 neurons) in a copied or exported table")
MAX_SWEEPS = 1_000  # a run that has neither settled nor repeated by then is listed as not settled
_RANDOM_SWEEPS_PER_YIELD = 50


class RunEnd(NamedTuple):
    """Where a run ends. A cycle ends at the first of its states that the run reaches."""

    state: Spins | None  # None if the run has not settled
    step_count: int
    flip_count: int
    cycle_length: int = 0  # in sweeps


def compute_run_end(start: HopfieldDocument) -> Job[RunEnd]:
    """Run `start`, which has T = 0 and clock 0, until it settles or repeats a state."""
    stepper = create_flip_recorder(start)
    is_cyclic, flip_count = can_cycle(stepper.net, stepper.schedule), 0
    visited: dict[bytes, RunEnd] = {}
    while not stepper.is_settled():
        state = stepper.activity.states
        if first_visit := visited.get(state.tobytes()):
            step_count = stepper.clock - first_visit.step_count
            return first_visit._replace(cycle_length=step_count // stepper.sweep_length)
        if stepper.clock >= MAX_SWEEPS * stepper.sweep_length:
            return RunEnd(None, stepper.clock, flip_count)
        if is_cyclic:
            visited[state.tobytes()] = RunEnd(state, stepper.clock, flip_count)
        stepper.advance_steps(stepper.sweep_length * (1 if is_cyclic else _RANDOM_SWEEPS_PER_YIELD))
        if start.update == "synchronous":
            flip_count += int(np.count_nonzero(state != stepper.activity.states))
        flip_count += sum(len(clocks) for clocks, _, _ in stepper.flip_log)
        stepper.flip_log = []
        yield 0.0
    return RunEnd(stepper.activity.states, stepper.clock, flip_count)


class StartTable:
    """A row for each state of the free neurons, with the run from it at T = 0."""

    header = ("start", "end", "steps", "flips", "start E", "end E", "ends in")

    def __init__(self, document: HopfieldDocument) -> None:
        self.document = document
        free_neurons = create_sampling_setting(document).free_neurons
        self.encoding = StateEncoding(free_neurons, document.state)
        self.row_count: int = 2 ** len(free_neurons)
        self.signed_columns = frozenset({0, 1, 4, 5} if document.units == "bipolar" else {4, 5})

    @property
    def note(self) -> str:
        document = self.document
        temperature = " at T = 0" if document.temperature else ""
        if document.update in ("shuffled", "random"):
            return (
                f"One {document.update} order{temperature} (seed {document.seed}); "
                "another can end elsewhere."
            )
        if document.update == "synchronous":
            return f"Synchronous updates{temperature}."
        neurons = document.schedule.draw_neurons(document.size, 0, document.size).tolist()
        return f"Order {', '.join(str(neuron + 1) for neuron in neurons)}{temperature}."

    @property
    def short_note(self) -> str:
        is_random = self.document.update in ("shuffled", "random")
        return f"For one {self.document.update} order" if is_random else self.note

    def compute_rows(self, indices: range) -> Job[list[Row]]:
        network = self.document.network
        rows: list[Row] = []
        for code in indices:
            state = self.encoding.decode_state(code)
            start = replace(self.document.with_cue(state), temperature=0.0, cooling=False)
            start.__dict__["network"] = network
            progress = len(rows) / len(indices)
            end = yield from scale_progress(compute_run_end(start), progress, progress)
            rows.append(self._create_row(state, end))
            yield progress
        return rows

    def build_table(self) -> Job[Table]:
        MAX_EXPORTED_STATES.check_amount(self.row_count)
        rows = yield from self.compute_rows(range(self.row_count))
        return Table(self.header, rows, self.signed_columns, self.note)

    def _create_row(self, state: Spins, end: RunEnd) -> Row:
        document, network = self.document, self.document.network
        start_cell = to_state_cell(document, state)
        start_energy = to_energy_cell(float(network.compute_energies(state)))
        if end.state is None:
            outcome = f"Not settled after {MAX_SWEEPS:,} sweeps"
            return [start_cell, None, None, None, start_energy, None, outcome]
        if not end.cycle_length:
            verdict = classify_fixed_point(network, end.state)
            outcome = verdict.format_description(document.memory_names)
        elif document.update == "synchronous":
            outcome = f"A cycle of length {end.cycle_length}"
        else:
            outcome = f"A cycle of {format_count(end.cycle_length, 'sweep')}"
        end_cell = to_state_cell(document, end.state)
        end_energy = to_energy_cell(float(network.compute_energies(end.state)))
        counts = end.step_count, end.flip_count
        return [start_cell, end_cell, *counts, start_energy, end_energy, outcome]


def build_exact_attractor_table(document: HopfieldDocument, space: StateSpace) -> Job[Table]:
    """A row for each state of each attractor. An attractor's first row holds its basin fraction."""
    MAX_EXPORTED_STATES.check_amount(int(np.count_nonzero(space.chain.attractor_roots >= 0)))
    rows: list[Row] = []
    for number, attractor in enumerate(space.attractors, 1):
        kind = attractor.verdict.format_description(document.memory_names)
        if attractor.has_branches:
            kind = f"A closed set of {len(attractor.codes):,} states"
        share: float | None = round(attractor.share, 9)
        for code, energy in zip(attractor.codes, attractor.energies.tolist(), strict=True):
            state = to_state_cell(document, space.encoding.decode_state(code))
            rows.append([number, state, to_energy_cell(energy), share, kind])
            share = None
            yield number / len(space.roots)
    header = ("attractor", "state", "energy", "share of starts", "kind")
    note = f"Exact shares for the {space.update} order, at T = 0."
    return Table(header, rows, frozenset({1, 2} if document.units == "bipolar" else {2}), note)


def build_sampled_attractor_table(document: HopfieldDocument, counter: OutcomeCounter) -> Table:
    """A row for each outcome of the sampled runs, the most frequent first."""
    counts, run_count = counter.counts, len(counter.outcome_indices)
    lows, highs = compute_wilson_interval(counts, run_count)
    rows: list[Row] = []
    for number, index in enumerate(np.argsort(-counts, kind="stable").tolist(), 1):
        outcome, count = counter.outcomes[index], int(counts[index])
        has_state = outcome.packed_state and document.size <= MAX_VECTOR_LENGTH
        state = to_state_cell(document, counter.unpack_state(outcome)) if has_state else None
        energy = to_energy_cell(outcome.energy) if outcome.packed_state else None
        shares = round_cell(count / run_count), round_cell(lows[index]), round_cell(highs[index])
        kind = outcome.verdict.format_description(document.memory_names)
        rows.append([number, state, energy, count, *shares, kind])
    header = ("attractor", "state", "energy", "runs", "share", "95% low", "95% high", "kind")
    note = f"A sample of {format_count(run_count, 'random start')}, at T = 0."
    if document.size > MAX_VECTOR_LENGTH:
        note += f" Above {MAX_VECTOR_LENGTH:,} neurons, the states are left out."
    return Table(header, rows, frozenset({1, 2} if document.units == "bipolar" else {2}), note)
