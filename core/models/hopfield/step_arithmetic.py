"""The worksheet of the update just made: its sums with the old state, and what they changed."""

import numpy as np

from core.document.circuit import StyledText, Worksheet
from core.models.hopfield import arithmetic
from core.models.hopfield.document import HopfieldDocument
from core.numbers import (
    ENERGY_DIGITS,
    fit_sum_format,
    format_count,
    format_energy,
    format_number,
    format_operand,
    format_subscript,
)

MAX_LISTED_NEURONS = 32  # of a synchronous step; a larger network lists only its first flips


def build_step_worksheet(before: HopfieldDocument, after: HopfieldDocument) -> Worksheet:
    """`after` is `before` one update later."""
    if (i := after.run.last_neuron) is None:
        return _build_synchronous_worksheet(before, after)
    has_flipped = before.state[i] != after.state[i]
    lines = [
        *arithmetic.format_field_lines(before, i),
        arithmetic.format_update_decision(before, i),
    ]
    if before.current_temperature > 0 and not arithmetic.is_clamped(before, i):
        new_spin = arithmetic.format_spin(after, after.state[i])
        verb = "becomes" if has_flipped else "stays"
        lines.append(StyledText(f"By chance, x{format_subscript(i)} {verb} {new_spin}"))
    action = "flipped" if has_flipped else "stayed"
    return Worksheet(
        f"Update {after.clock:,}: {after.get_neuron_name(i)} {action}",
        [*lines, _format_energy_change(before, after)],
    )


def _build_synchronous_worksheet(before: HopfieldDocument, after: HopfieldDocument) -> Worksheet:
    flip_mask = before.state != after.state
    flipped_neurons = np.flatnonzero(flip_mask)
    is_complete = after.size <= MAX_LISTED_NEURONS
    neurons = range(after.size) if is_complete else flipped_neurons[:MAX_LISTED_NEURONS].tolist()
    lines = [_format_energy_change(before, after)]
    if before.current_temperature > 0:
        lines.append(StyledText("Above T = 0, chance also decides each new state.", "muted"))
    for i in neurons:
        result = "clamped" if arithmetic.is_clamped(before, i) else "stayed"
        text = f"{arithmetic.format_state_and_field(before, i, 'was')} → "
        lines.append(
            StyledText(f"{text}flipped") if flip_mask[i] else StyledText(text + result, "muted")
        )
    if 0 < len(neurons) < after.size:
        remainder = format_count(after.size - len(neurons), "more neuron")
        lines.append(StyledText(f"… and {remainder}", "muted"))
    flip_count = format_count(len(flipped_neurons), "neuron")
    return Worksheet(f"Update {after.clock:,}: {flip_count} flipped", lines)


def _format_energy_change(before: HopfieldDocument, after: HopfieldDocument) -> StyledText:
    old, new = round(before.run.energy, 11), round(after.run.energy, 11)
    if np.array_equal(before.state, after.state):
        return StyledText(f"ΔE = 0, so E stays {format_energy(new)}", "muted")
    change = round(after.run.energy - before.run.energy, 11)
    digits, relation = fit_sum_format([[new], [-old]], change, ENERGY_DIGITS, ENERGY_DIGITS)
    difference = f"{format_number(new, digits)} − {format_operand(old, digits)}"
    return StyledText(f"ΔE = {difference} {relation} {format_energy(change)}", "accent")
