"""Pattern completion in the cortex: partial cues and classification of the response."""

from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Bools, Floats
from core.jobs import Job
from core.models.cortex.document import CortexDocument
from core.vectors import compute_cosines

FIRING_THRESHOLD = 0.25  # a cell with a higher rate counts as firing

OutcomeKind = Literal["silent", "whole", "completed", "merged", "spread", "incomplete"]


class SniffOutcome(NamedTuple):
    kind: OutcomeKind
    odors: tuple[int, ...] = ()  # indices of the odours whose cells all fire


class CompletionResults(NamedTuple):
    """The results of one sniff of half of each odour, with one row per odour."""

    cues: Bools
    rates: Floats
    outcomes: list[SniffOutcome]

    @property
    def similarity_matrix(self) -> Floats:
        """The cosines between the recalls. Near 1, two odours are indistinguishable."""
        return compute_cosines(self.rates, self.rates)


def classify_outcome(odors: Bools, bulb: Bools, rates: Floats) -> SniffOutcome:
    firing_mask = rates > FIRING_THRESHOLD
    if not firing_mask.any():
        return SniffOutcome("silent")
    has_spread = (firing_mask & ~bulb).any()
    if len(exact_matches := np.flatnonzero((odors == firing_mask).all(axis=1))):
        return SniffOutcome("completed" if has_spread else "whole", (int(exact_matches[0]),))
    contained_odors = tuple(
        np.flatnonzero(odors.any(axis=1) & ~(odors & ~firing_mask).any(axis=1)).tolist()
    )
    if not has_spread:
        return SniffOutcome("whole" if contained_odors else "incomplete", contained_odors)
    return SniffOutcome("merged" if len(contained_odors) > 1 else "spread", contained_odors)


def create_partial_cue(odors: Bools, odor: int, fraction: float) -> Bools:
    """Return a mask of `fraction` of the cells of `odor`, least shared with others first."""
    cells = np.flatnonzero(odors[odor])
    center_distances = np.abs(cells - (odors.shape[1] - 1) / 2)
    order = np.lexsort((-center_distances, odors[:, cells].sum(axis=0)))
    cue = np.zeros(odors.shape[1], dtype=np.bool_)
    kept_indices = order[: max(1, round(fraction * len(cells)))]
    cue[cells[kept_indices]] = True
    return cue


def run_completion_test(cortex: CortexDocument) -> Job[CompletionResults]:
    """Simulate a sniff of half of each odour with learning off; `cortex` is not modified."""
    odors, constants = cortex.odours, cortex.constants
    cues = np.array([create_partial_cue(odors, i, 0.5) for i in range(len(odors))], dtype=np.bool_)
    cues = cues.reshape(odors.shape)
    rates = np.zeros(cues.shape)
    for step in range(cortex.sniff_steps):
        feedback = 0 * rates if cortex.fibres_cut else rates @ cortex.weights.T
        rates = constants.compute_next_rates(
            rates, constants.compute_net_input(rates, cues, feedback)
        )
        yield step / cortex.sniff_steps
    return CompletionResults(
        cues,
        rates,
        [
            classify_outcome(odors, *cue_and_rates)
            for cue_and_rates in zip(cues, rates, strict=True)
        ],
    )
