"""Completes a cue in which 0 marks an unknown neuron."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Spins
from core.hopfield.couplings.base import CACHE_CELLS, split_range
from core.hopfield.couplings.dense import DenseCouplings
from core.hopfield.decision import decide_spins
from core.hopfield.network import Network, TieRule
from core.numbers import format_count


class CompletedCue(NamedTuple):
    state: Spins
    unknown_count: int
    tie_count: int  # unknown neurons whose input is exactly 0


def complete_cue(network: Network, cue: Spins, current_state: Spins) -> CompletedCue:
    """Give each neuron with `cue` 0 the sign of vᵢ = Σⱼ wᵢⱼ xⱼ − θᵢ, summed over the known j.

    A tie follows `network.ties`: with "keep", the neuron has its value in `current_state`.
    """
    unknown_indices = np.flatnonzero(cue == 0)
    signs = np.sign(_compute_inputs(network, cue, unknown_indices))
    state = cue.copy()
    state[unknown_indices] = decide_spins(signs, current_state[unknown_indices], network.ties)
    return CompletedCue(state, len(unknown_indices), int(np.count_nonzero(signs == 0)))


def describe_completion(cue: CompletedCue, ties: TieRule, marker: str = "0") -> list[str]:
    effects = [
        f"{marker} means unknown ({format_count(cue.unknown_count, 'neuron')}): each sent nothing, "
        "and took the sign of its input from the known neurons"
    ]
    if cue.tie_count:
        outcome = {"keep": "stayed as before", "up": "turned on", "down": "turned off"}[ties]
        effects.append(f"{format_count(cue.tie_count, 'neuron')} had input 0, and {outcome}")
    return effects


def _compute_inputs(network: Network, cue: Spins, neurons: Ints) -> Floats:
    couplings = network.couplings
    if not isinstance(couplings, DenseCouplings):
        return network.compute_fields_batch(cue)[neurons]
    # A dense input is the energy difference of a flip, so each neuron in turn is taken to be on.
    overlaps = couplings.compute_summary(cue)
    sums = np.zeros(network.size)
    for batch in split_range(len(neurons), max(1, CACHE_CELLS // len(overlaps))):
        codes = couplings.get_codes(neurons[batch])
        outputs, row_indices = np.ones(len(codes), np.int8), np.arange(len(codes))
        sums[neurons[batch]] = couplings.compute_sequential_sums(
            codes, outputs, overlaps + codes, row_indices
        )
    return network.convert_sums_to_fields(sums, slice(None))[neurons]
