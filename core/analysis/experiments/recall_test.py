"""The recall test: whether cues end in the memories that they were made from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.analysis.experiments.trial import TrialBatch, TrialOutcomes
from core.arrays import Bools, Floats, Spins, to_spins
from core.hopfield.correlation import compute_correlation
from core.hopfield.couplings.base import split_range
from core.hopfield.flip_loop import relax_networks
from core.hopfield.recall import relax_cues
from core.hopfield.verdict import is_recalled
from core.jobs import Job

MAX_SWEEPS = 60  # with asymmetric weights a run may never converge
_PRODUCTS_PER_SLICE = 2**24


class RecallMeasurement(NamedTuple):
    outcomes: TrialOutcomes
    final_states: Spins


def measure_recall(
    batches: Sequence[TrialBatch], has_short_runs: bool = False
) -> Job[list[RecallMeasurement]]:
    """Measure recall of each cue's memory after one synchronous step, and at the end.

    `batches` share one seed. If `has_short_runs`, they are relaxed without building W.
    """
    inspections, moving_cues = [], []
    for batch in batches:
        inspections.append((yield from _inspect_states(batch, batch.cues)))
        moving_cues.append(batch.cues[inspections[-1][0].any(axis=1)])
    networks, schedule = [batch.network for batch in batches], batches[0].schedule
    if has_short_runs:
        moved_states = []
        for network, cues in zip(networks, moving_cues, strict=True):
            moved_states.append((yield from relax_cues(network, cues, schedule, MAX_SWEEPS)))
    else:
        moved_states = yield from relax_networks(networks, moving_cues, schedule, MAX_SWEEPS)
    measurements = []
    for batch, inspection, states in zip(batches, inspections, moved_states, strict=True):
        measurements.append((yield from _measure_batch(batch, *inspection, states)))
    return measurements


def _measure_batch(
    batch: TrialBatch, is_unstable: Bools, has_input: Bools, moved_states: Spins
) -> Job[RecallMeasurement]:
    """`is_unstable` and `has_input` describe the cues; the unstable ones end in `moved_states`."""
    one_step_states = batch.cues * to_spins(~is_unstable)
    has_moved, final_states = is_unstable.any(axis=1), batch.cues.copy()
    final_states[has_moved] = moved_states
    is_unstable[has_moved], has_input[has_moved] = yield from _inspect_states(batch, moved_states)
    overlaps = _compute_target_overlaps(final_states, batch)
    outcomes: TrialOutcomes = {
        "recalled": has_input & (yield from _find_states_near_targets(batch, final_states)),
        "exact": has_input & (overlaps == 1) & ~is_unstable.any(axis=1),
        "overlap": overlaps,
        "step_errors": (1 - _compute_target_overlaps(one_step_states, batch)) / 2,
        "settled": ~is_unstable.any(axis=1),
    }
    return RecallMeasurement(outcomes, final_states)


def _inspect_states(batch: TrialBatch, states: Spins) -> Job[tuple[Bools, Bools]]:
    """Return each state's unstable neurons, and whether most of its living neurons have v ≠ 0.

    With W = 0 the tie rule preserves every state, which must not count as recall.
    """
    network, couplings, is_alive = batch.network, batch.network.couplings, ~batch.dead_mask
    is_unstable, has_input = np.empty(states.shape, bool), np.empty(len(states), bool)
    for rows in split_range(len(states), _PRODUCTS_PER_SLICE // network.patterns.size):
        outputs, on_mask = network.encode_outputs(states[rows]), states[rows] > 0
        sums = couplings.compute_all_sums(couplings.compute_summary(outputs), outputs)
        is_unstable[rows] = network.decision_band.find_unstable_neurons(sums, on_mask)
        is_driven = (network.convert_sums_to_fields(sums, slice(None)) != 0) & is_alive
        has_input[rows] = 2 * is_driven.sum(axis=1) > np.count_nonzero(is_alive)
        yield rows.stop / len(states)
    return is_unstable, has_input


def _find_states_near_targets(batch: TrialBatch, states: Spins) -> Job[Bools]:
    """Return whether each state correlates above 0.9 with its target, and no memory is nearer."""
    correlations = compute_target_correlations(states, batch)
    is_near = is_recalled(correlations)
    rows = np.flatnonzero(is_near & (correlations < 1))
    if len(rows):
        is_alive, patterns = ~batch.dead_mask, batch.network.patterns
        x = states[rows].compress(is_alive, axis=1).astype(np.float32)
        for memories in split_range(len(patterns), _PRODUCTS_PER_SLICE // x.size):
            rivals = patterns[memories].compress(is_alive, axis=1).astype(np.float32)
            rival_correlations = compute_correlation(
                x @ rivals.T, rivals.sum(axis=1), x.sum(axis=1, keepdims=True), x.shape[1]
            )
            is_near[rows] &= np.abs(rival_correlations).max(axis=1) <= correlations[rows]
            yield memories.stop / len(patterns)
    return is_near


def compute_target_correlations(states: Spins, batch: TrialBatch) -> Floats:
    """Pearson's r of each state and its cue's memory, excluding dead neurons."""
    x, targets = (array.compress(~batch.dead_mask, axis=1) for array in (states, batch.targets))
    return compute_correlation(
        (x * targets).sum(axis=1), targets.sum(axis=1), x.sum(axis=1), max(1, x.shape[1])
    )


def _compute_target_overlaps(states: Spins, batch: TrialBatch) -> Floats:
    """m = mean of xᵢ ξᵢ for each state and its cue's memory ξ, excluding dead neurons."""
    agreement = (states * batch.targets).compress(~batch.dead_mask, axis=1)
    return np.asarray(agreement.sum(axis=1) / max(1, agreement.shape[1]))
