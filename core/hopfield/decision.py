"""The decision rule shared by all couplings, update orders and temperatures."""

from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints, Spins, to_spins
from core.hopfield.couplings.base import MIN_TOLERANCE, Sums

TieRule = Literal["keep", "up", "down"]


class DecisionBand(NamedTuple):
    """The interval of sums in which a neuron keeps its state; it turns on above and off below.

    The interval is centred on the threshold and as wide as the rounding error, so ties are exact.
    Its width is 0 if ties go up or down and infinite if clamped. Noise and delayed input shift it.
    """

    low: Sums  # one value per neuron, or a 0-d array for all
    high: Sums

    def decide_outputs(self, sums: Sums, on_mask: Bools) -> Bools:
        """Return the mask of active neurons after an update; `on_mask` is the mask before it."""
        return (sums > self.high) | (on_mask & (sums >= self.low))

    def find_unstable_neurons(self, sums: Sums, on_mask: Bools) -> Bools:
        """Return the mask of neurons that an update would flip. A fixed point has none."""
        return self.decide_outputs(sums, on_mask) ^ on_mask

    def is_stable(self, sums: Sums, on_mask: Bools) -> bool:
        """The stopping test: whether an update would flip no neuron."""
        return self.decide_outputs(sums, on_mask).tobytes() == on_mask.tobytes()

    def divide_bounds(self, divisor: int) -> DecisionBand:
        """Return the band for float64 sums that are divided by `divisor`."""
        return DecisionBand._make(np.asarray(bound.astype(np.float64) / divisor) for bound in self)

    def widen_for_ties(self, tolerance: Floats | float, ties: TieRule) -> DecisionBand:
        """Return the band in which sums within `tolerance` of this one also follow `ties`."""
        return DecisionBand(
            self.low + (tolerance if ties == "down" else -tolerance),
            self.high + (-tolerance if ties == "up" else tolerance),
        )

    def select_neurons(self, neurons: Ints | slice, shift: Floats | None = None) -> DecisionBand:
        band = DecisionBand(self.low[neurons], self.high[neurons]) if self.low.ndim else self
        return band if shift is None else DecisionBand(band.low + shift, band.high + shift)

    def with_clamped(self, clamped: Bools) -> DecisionBand:
        return DecisionBand(
            np.where(clamped, -np.inf, self.low), np.where(clamped, np.inf, self.high)
        )


def decide_spins(fields: Floats | Ints, states: Spins | Ints, ties: TieRule) -> Spins:
    """Return `states` after an update at T = 0 from `fields`, in which a tie is exactly 0."""
    band = DecisionBand(np.zeros(()), np.zeros(())).widen_for_ties(MIN_TOLERANCE, ties)
    return to_spins(band.decide_outputs(fields.astype(np.float64), states > 0))
