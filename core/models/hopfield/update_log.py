"""The table of a run's updates. Rows are replayed on demand, so a run may have any length."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from core.arrays import Spins
from core.document.timeline import Timeline
from core.hopfield.sampling import RecordingStepper
from core.jobs import Job, scale_progress
from core.limits import SizeLimit
from core.models.hopfield.document import HopfieldDocument
from core.tables import MAX_VALUES, MAX_VECTOR_LENGTH, Cell, Row, StateCell, Table, round_cell

MAX_STATE_COLUMN_NEURONS = 32  # above this, a single neuron's update omits the whole state
MAX_LEADING_SUMS = 6  # more would push the other columns out of view, so they come last
MAX_FRAMES_PER_SWEEP = 4
MAX_INDEXED_FLIPS = 1_000_000
MAX_EXPORTED_ROWS = SizeLimit(100_000, "rows in a copied or exported table of updates")
# Replaying a row takes time in proportion to the number of neurons.
MAX_EXPORTED_WORK = SizeLimit(2**32, "rows × neurons in a copied or exported table of updates")
_UPDATES_PER_YIELD = 1024


def to_state_cell(document: HopfieldDocument, state: Spins) -> StateCell:
    """Return `state` in the document's units."""
    return StateCell((state if document.units == "bipolar" else state.clip(0)).tolist())


def to_energy_cell(energy: float) -> float:
    return round_cell(round(energy, 11))  # as in `format_energy`


def create_flip_recorder(document: HopfieldDocument) -> RecordingStepper:
    stepper = RecordingStepper(
        document.network, document.state, document.schedule, document.clock, document.past
    )
    stepper.flip_log = []
    return stepper


def replay_document(
    timeline: Timeline, clock: int, known: HopfieldDocument | None = None
) -> Job[HopfieldDocument]:
    document = yield from timeline.replay_to_clock(clock, known)
    assert isinstance(document, HopfieldDocument)
    return document


class UpdateLog:
    """Row 0 is the start of the run. Each other row is an update, or a flip if `is_flips_only`."""

    def __init__(self, timeline: Timeline, is_flips_only: bool = False) -> None:
        origin = timeline.origin
        assert isinstance(origin, HopfieldDocument)
        self.timeline, self.origin = timeline, origin
        self.is_synchronous = origin.update == "synchronous"
        self.is_flips_only = is_flips_only and not self.is_synchronous
        self._flip_clocks = array("q", [origin.clock])
        self._recorder: RecordingStepper | None = None

    @property
    def clocks(self) -> Sequence[int]:
        """The clock after each row's update. Flips are listed as far as `index_flips` has got."""
        if self.is_flips_only:
            return self._flip_clocks
        return range(self.origin.clock, self.timeline.head.clock + 1)

    def find_row_index(self, clock: int) -> int:
        """Return the index of the last row at or before `clock`."""
        return bisect_right(self.clocks, clock) - 1

    # Flips

    @property
    def _indexed_clock(self) -> int:
        return self._recorder.clock if self._recorder else self.origin.clock

    @property
    def is_indexed(self) -> bool:
        """Whether `clocks` is complete, or has reached its limit."""
        return (
            not self.is_flips_only
            or self._indexed_clock >= self.timeline.head.clock
            or len(self._flip_clocks) > MAX_INDEXED_FLIPS
        )

    def index_flips(self) -> Job[None]:
        """Extend `clocks` to the head of the timeline. A closed job can be resumed by a new one."""
        while not self.is_indexed:
            recorder = self._recorder = self._recorder or create_flip_recorder(self.origin)
            starts = self.timeline.segment_starts
            manual = next((start for start in starts if start.clock > recorder.clock), None)
            if isinstance(manual, HopfieldDocument) and manual.clock == recorder.clock + 1:
                if not np.array_equal(manual.state, recorder.activity.states):
                    self._flip_clocks.append(manual.clock)
                self._recorder = create_flip_recorder(manual)
            else:
                end_clock = manual.clock - 1 if manual else self.timeline.head.clock
                recorder.advance_steps(min(_UPDATES_PER_YIELD, end_clock - recorder.clock))
                for clocks, _, _ in recorder.flip_log:
                    self._flip_clocks.extend(clocks.tolist())
                recorder.flip_log = []
                del self._flip_clocks[MAX_INDEXED_FLIPS + 1 :]
            yield self._indexed_clock / self.timeline.head.clock

    # Rows

    @property
    def _has_vectors(self) -> bool:
        limit = MAX_VECTOR_LENGTH if self.is_synchronous else MAX_STATE_COLUMN_NEURONS
        return self.origin.size <= limit

    @property
    def header(self) -> list[str]:
        if self.is_synchronous:
            if not self._has_vectors:
                return ["step", "flips", "energy"]
            if self.origin.size > MAX_LEADING_SUMS:
                return ["step", "new state", "flips", "energy", "sums v"]
            return ["step", "sums v", "new state", "flips", "energy"]
        state = ["state"] if self._has_vectors else []
        return ["step", "neuron", "sum v", "old", "new", "energy", *state]

    @property
    def signed_columns(self) -> frozenset[int]:
        titles = {"sum v", "sums v", "energy"}
        if self.origin.units == "bipolar":
            titles |= {"old", "new", "state", "new state"}
        return frozenset(index for index, title in enumerate(self.header) if title in titles)

    @property
    def note(self) -> str:
        """What a reader must know to interpret the rows; often empty."""
        sentences = {
            f"Only the first {MAX_INDEXED_FLIPS:,} flips are listed.": (
                len(self._flip_clocks) > MAX_INDEXED_FLIPS
            ),
            f"Above {MAX_VECTOR_LENGTH:,} neurons, the vectors are left out.": (
                self.is_synchronous and not self._has_vectors
            ),
            "Above T = 0, chance also decides the new state.": self.origin.current_temperature > 0,
            "The table starts at your last edit.": self.origin.clock > 0,
        }
        return " ".join(text for text, applies in sentences.items() if applies)

    def compute_rows(self, indices: range) -> Job[list[Row]]:
        rows: list[Row] = []
        after: HopfieldDocument | None = None
        for clock in [self.clocks[index] for index in indices]:
            progress, before = len(rows) / len(indices), None
            if clock > self.origin.clock:
                job = replay_document(self.timeline, clock - 1, after)
                before = yield from scale_progress(job, progress, progress)
            job = replay_document(self.timeline, clock, before)
            after = yield from scale_progress(job, progress, progress)
            cells = self._create_state_cells(after)
            if before:
                cells |= self._create_update_cells(before, after)
            rows.append([cells.get(title) for title in self.header])
            yield progress
        return rows

    def build_table(self) -> Job[Table]:
        """Return every row up to the head of the timeline, or raise if they exceed a limit."""
        yield from scale_progress(self.index_flips(), 0, 0.1)
        row_count, size = len(self.clocks), self.origin.size
        MAX_EXPORTED_ROWS.check_amount(row_count - 1)
        MAX_EXPORTED_WORK.check_amount((row_count - 1) * size)
        MAX_VALUES.check_amount(row_count * size * (1 + self.is_synchronous) * self._has_vectors)
        rows = yield from scale_progress(self.compute_rows(range(row_count)), 0.1, 1)
        note = f"Flips only. {self.note}".strip() if self.is_flips_only else self.note
        return Table(self.header, rows, self.signed_columns, note)

    def _create_state_cells(self, document: HopfieldDocument) -> dict[str, Cell]:
        state = to_state_cell(document, document.state) if self._has_vectors else None
        energy = to_energy_cell(document.run.energy)
        return {"step": document.clock, "state": state, "new state": state, "energy": energy}

    def _create_update_cells(
        self, before: HopfieldDocument, after: HopfieldDocument
    ) -> dict[str, Cell]:
        cells: dict[str, Cell] = {}
        if self.is_synchronous:
            cells["flips"] = int(np.count_nonzero(before.state != after.state))
        if (neuron := after.run.last_neuron) is None:
            if self._has_vectors:
                cells["sums v"] = tuple(map(round_cell, before.run.fields.tolist()))
            return cells
        name = after.get_neuron_name(neuron)
        is_clamped = after.clamped is not None and after.clamped[neuron]
        old, new = to_state_cell(after, np.array([before.state[neuron], after.state[neuron]]))
        return cells | {
            "neuron": f"{name} (clamped)" if is_clamped else name,
            "sum v": round_cell(before.run.compute_field(neuron)),
            "sums v": f"{name} alone",
            "old": old,
            "new": new,
        }

    # The strip of states

    @property
    def frames_per_sweep(self) -> int:
        return min(MAX_FRAMES_PER_SWEEP, self.origin.ticks_per_sweep)

    def _count_sweep_parts(self, clock: int) -> int:
        """Return how many of the sweeps' `frames_per_sweep` equal parts have ended by `clock`."""
        return clock * self.frames_per_sweep // self.origin.ticks_per_sweep

    def count_frames(self) -> int:
        """A frame shows the start, the head, and each flip or else each part of a sweep."""
        if self.is_flips_only:
            return len(self.clocks)
        start, end = self.origin.clock, self.timeline.head.clock
        if start == end:
            return 1
        return 2 + self._count_sweep_parts(end - 1) - self._count_sweep_parts(start)

    def get_frame_clock(self, index: int) -> int:
        if self.is_flips_only:
            return self.clocks[index]
        part_count = self._count_sweep_parts(self.origin.clock) + index
        clock = -(-part_count * self.origin.ticks_per_sweep // self.frames_per_sweep)
        return min(max(clock, self.origin.clock), self.timeline.head.clock)

    def find_frame_index(self, clock: int) -> int:
        """Return the index of the last frame at or before `clock`."""
        return bisect_right(range(self.count_frames()), clock, key=self.get_frame_clock) - 1

    def compute_frames(self, indices: range) -> Job[list[HopfieldDocument]]:
        frames: list[HopfieldDocument] = []
        for clock in [self.get_frame_clock(index) for index in indices]:
            known = frames[-1] if frames else None
            frames.append((yield from replay_document(self.timeline, clock, known)))
            yield len(frames) / len(indices)
        return frames
