"""How a layer turns its sums into outputs, and recall in both directions (BAM)."""

from itertools import cycle, islice
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from core.arrays import Floats
from core.limits import MAX_MAGNITUDE
from core.models.associator.layer import LayerId
from core.parameters import declare_choice, declare_number, declare_option
from core.vectors import RELATIVE_TOLERANCE, multiply_matrices

OutputFunction = Literal["linear", "sign", "threshold", "count"]
MAX_PASSES = 100  # the "count" threshold has no energy function, so it need not settle

_OUTPUT = declare_choice(
    "Output",
    {"linear": "The sum", "sign": "Sign: ±1", "threshold": "Threshold: 1/0", "count": "All inputs"},
    "What a neuron makes of its sum. All inputs: it fires if its sum reaches the number of "
    "active inputs, as in Willshaw's memory",
)


class Readout(Struct, frozen=True, forbid_unknown_fields=True):
    output: Annotated[OutputFunction, _OUTPUT] = "linear"
    threshold: Annotated[
        float,
        declare_number("Threshold θ", -MAX_MAGNITUDE, MAX_MAGNITUDE, "A larger sum gives 1"),
    ] = 0.0
    is_bidirectional: Annotated[
        bool,
        declare_option(
            "Both directions (BAM)", "Recall g from f, then f from g, until nothing changes"
        ),
    ] = False

    @property
    def is_linear(self) -> bool:
        return self.output == "linear"

    def get_threshold(self, inputs: Floats) -> float:
        if self.output == "count":
            return max(1, int(np.count_nonzero(inputs > 0)))
        return self.threshold if self.output == "threshold" else 0.0

    def compute_margins(self, sums: Floats, inputs: Floats) -> Floats:
        """Return `sums` less the threshold. A difference due to rounding is 0."""
        margins = sums - self.get_threshold(inputs)
        tolerance = 10 * RELATIVE_TOLERANCE * np.abs(sums).max()
        return np.where(np.abs(margins) <= tolerance, 0.0, margins)

    def compute_outputs(
        self, sums: Floats, inputs: Floats, previous: Floats | None = None
    ) -> Floats:
        """At a tie, "count" fires, and the other functions keep `previous` if it is given."""
        if self.is_linear:
            return sums
        margins = self.compute_margins(sums, inputs)
        is_on = margins > 0 if self.output == "threshold" else margins >= 0
        outputs = np.where(is_on, 1.0, -1.0 if self.output == "sign" else 0.0)
        if previous is None or self.output == "count":
            return outputs
        return np.where(margins == 0, previous, outputs)


class BamState(NamedTuple):
    """Both layers after a pass, which computed `sums` for `layer` and changed some outputs."""

    f: Floats
    g: Floats
    energy: float
    layer: LayerId | None = None  # None before the first pass
    sums: Floats = np.zeros(0)
    change_count: int = 0

    def get_layer(self, side: LayerId) -> Floats:
        return self.f if side == "f" else self.g


def run_bam(weights: Floats, f: Floats, g: Floats, readout: Readout) -> list[BamState]:
    """Return the start and the state after each pass. If `f` is silent, g drives f first."""
    threshold = readout.threshold if readout.output == "threshold" else 0.0

    def compute_energy() -> float:
        return float(threshold * (f.sum() + g.sum()) - g @ weights @ f)

    states = [BamState(f, g, compute_energy())]
    order: tuple[LayerId, LayerId] = ("g", "f") if f.any() else ("f", "g")
    for side in islice(cycle(order), MAX_PASSES if f.any() or g.any() else 0):
        inputs, previous = (f, g) if side == "g" else (g, f)
        sums = multiply_matrices(weights if side == "g" else weights.T, inputs)
        outputs = readout.compute_outputs(sums, inputs, previous)
        f, g = (f, outputs) if side == "g" else (outputs, g)
        change_count = int(np.count_nonzero(outputs != previous))
        states.append(BamState(f, g, compute_energy(), side, sums, change_count))
        if not change_count and len(states) > 2:
            break
    return states
