"""The result of `recall`. Everything but the final state is computed on first access."""

import html
from collections.abc import Callable
from functools import cached_property
from typing import override

import numpy as np

from core.arrays import Floats, Ints, Spins
from core.hopfield.dynamics import Run
from core.hopfield.stepper import Stepper
from core.hopfield.verdict import Verdict, classify_run
from core.limits import MAX_PATTERN_CELLS
from core.numbers import format_count, format_energy
lazy from core.tables import Row, Table, format_html

MAX_TABLE_ROWS = 60
_MAX_PRINTED_NEURONS = 40


class RecallResult:
    def __init__(self, cue: Spins, final_state: Spins, get_stepper: Callable[[], Stepper]) -> None:
        """`get_stepper` returns the finished run from `cue`, with an energy trace."""
        self._cue, self._get_stepper = cue, get_stepper
        # Not int8, whose products would wrap in a script.
        self.state: Ints = final_state.astype(np.int64)

    @staticmethod
    def from_stepper(cue: Spins, stepper: Stepper) -> RecallResult:
        return RecallResult(cue, stepper.activity.states, stepper.copy)

    @cached_property
    def _stepper(self) -> Stepper:
        return self._get_stepper()

    @cached_property
    def energies(self) -> Floats:
        """The energy at the start, then after each change of state."""
        return self._stepper.compute_energy_trace()

    @cached_property
    def verdict(self) -> Verdict:
        return classify_run(Run.from_stepper(self._stepper))

    @cached_property
    def states(self) -> Ints:
        """The cue, then the state after each sweep, shaped (sweeps + 1, N)."""
        MAX_PATTERN_CELLS.check_amount(self._sweep_count * len(self._cue))
        run, states = self._create_initial_run(), [self._cue]
        for _ in range(self._sweep_count):
            run = run.advance_steps(run.sweep_length)
            states.append(run.state)
        return np.array(states, np.int64)

    @property
    def _sweep_count(self) -> int:
        """The number of sweeps that were started."""
        return -(-self._stepper.clock // self._stepper.sweep_length)

    def _create_initial_run(self) -> Run:
        return Run(self._stepper.net, self._cue, self._stepper.schedule)

    @override
    def __repr__(self) -> str:
        names = [f"#{index}" for index in range(len(self._stepper.net.patterns))]
        start, end = (format_energy(self.energies.item(index)) for index in (0, -1))
        parts = [
            self.verdict.format_description(names),
            format_count(self._sweep_count, "sweep"),
            f"E {start} → {end}",
        ]
        if len(self._cue) <= _MAX_PRINTED_NEURONS:
            final_state = self._stepper.activity.states
            parts.append(f"{_format_signs(self._cue)} → {_format_signs(final_state)}")
        return f"<Run: {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self))}</p>\n{format_html(self._create_table())}"

    def _create_table(self) -> Table:
        """Replay the first `MAX_TABLE_ROWS` updates. Neurons are numbered by index."""
        run, update_count = self._create_initial_run(), self._stepper.clock
        is_synchronous = run.schedule.update == "synchronous"
        header = ["Flips"] if is_synchronous else ["Neuron index", "v", "Old", "New"]
        has_states = len(self._cue) <= _MAX_PRINTED_NEURONS

        def create_row(current: Run, cells: Row) -> Row:
            signs = [_format_signs(current.state)] if has_states else []
            return [current.clock, *cells, *signs, current.energy]

        rows = [create_row(run, [None] * len(header))]
        for _ in range(min(update_count, MAX_TABLE_ROWS)):
            previous, run = run, run.advance_steps(1)
            cells: Row = [int(np.count_nonzero(run.state != previous.state))]
            if (i := previous.next_neuron) is not None:
                spins = [previous.state[i], run.state[i]]
                outputs = run.net.encode_outputs(np.array(spins))
                cells = [i, previous.compute_field(i), *outputs.tolist()]
            rows.append(create_row(run, cells))
        note = f"The first {MAX_TABLE_ROWS} of {update_count:,} updates."
        return Table(
            ["Step", *header, *["State"] * has_states, "Energy"],
            rows,
            note=note if update_count > MAX_TABLE_ROWS else "",
        )


def _format_signs(state: Spins) -> str:
    return "".join("+" if value > 0 else "−" for value in state.tolist())
