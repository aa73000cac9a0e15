"""The `Circuit` of a puzzle: its neurons laid out like the board, and its status."""

from collections.abc import Sequence
from functools import cached_property
from typing import override

from core.arrays import Bools, Floats
from core.document.circuit import StyledText, Tone
from core.models.hopfield.arithmetic import format_temperature
from core.models.hopfield.circuit import TEMPERATURE_WARNING, HopfieldCircuit
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.graphs import Colouring, MaxCut
from core.numbers import format_count, format_number

GRID_CURVATURE = 0.15
MAX_MARKED_CLAMPS = 100  # with more, only those that are clamped on are marked


class PuzzleCircuit(HopfieldCircuit):
    document: PuzzleDocument
    idle_hint = "This run has ended. Quench or Anneal starts another."
    interaction_hint = "Point at a neuron to see its synapses · click to flip it"
    weight_step = 0.05

    @property
    @override
    def positions(self) -> Floats:
        return self.document.puzzle.canvas_positions

    @property
    @override
    def unstable_mask(self) -> Bools | None:
        return None if self.document.current_temperature else super().unstable_mask

    @override
    def get_curvature(self, post: int, pre: int) -> float | None:
        """On a grid, straight synapses would hide each other and pass through neurons."""
        return None if isinstance(self.document.puzzle, Colouring | MaxCut) else GRID_CURVATURE

    @property
    @override
    def clamped_mask(self) -> Bools | None:
        clamped = self.document.clamped
        if clamped is not None and clamped.sum() > MAX_MARKED_CLAMPS:
            return clamped & self.fill_levels
        return clamped

    @cached_property
    @override
    def pinned_synapses(self) -> frozenset[tuple[int, int]]:
        return frozenset(pin[:2] for pin in self.document.pins)

    @override
    def get_status(self) -> StyledText:
        document = self.document
        puzzle, assessment = document.puzzle, document.assessment
        if document.run.cycle_length:
            return super().get_status()
        if document.has_ended or (assessment.is_optimal and not document.clock):
            tone: Tone = "good" if assessment.is_optimal else "warn"
            return StyledText(puzzle.describe_outcome(assessment), tone)
        progress = puzzle.describe_progress(assessment)
        temperature = document.current_temperature
        if not document.clock and document.cooling:
            phase = "Run to anneal"
        elif not temperature:
            phase = "Falling at T = 0" if document.clock else "Run to quench"
        else:
            phase = f"{'Cooling at' if document.cooling else 'At'} T = "
            phase += format_temperature(temperature)
        return StyledText(f"{phase}: {progress}", "accent")

    @override
    def get_warnings(self) -> Sequence[str]:
        return [text for text in super().get_warnings() if text != TEMPERATURE_WARNING]

    def describe_synapses(self, neuron: int) -> str:
        """Return, for example, "“c4” has 25 synapses with w = −1.25: …"."""
        document = self.document
        name, synapses = document.get_neuron_name(neuron), self.get_neuron_synapses(neuron)
        if not synapses.total_count:
            return f"“{name}” has no synapses"
        low, high = (format_number(w, 3) for w in (synapses.weight.min(), synapses.weight.max()))
        weights = f"w = {low}" if low == high else f"w from {low} to {high}"
        text = f"“{name}” has {format_count(synapses.total_count, 'synapse')} with {weights}"
        return text if document.pins else f"{text}: {document.puzzle.synapse_meaning}"
