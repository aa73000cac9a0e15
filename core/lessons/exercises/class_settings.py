"""The settings of a class set. Together with the roster they determine every sheet."""

from typing import Annotated, Literal

from msgspec import Struct

from core.document.document import MAX_SEED
from core.hopfield import conventions
from core.hopfield.network import EnergyFactor, TieRule, Units
from core.hopfield.rules import WEIGHT_SCALE, WeightScale
from core.limits import SizeLimit
from core.parameters import declare_choice, declare_number, declare_option, get_parameters

MAX_SHEETS = SizeLimit(1_000, "sheets in a class set")
MAX_HEADER_LENGTH = SizeLimit(300, "characters in the header")

_EXERCISE = declare_choice(
    "Network",
    {"hopfield": "Hopfield network", "associator": "Linear associator"},
    "What to calculate",
)
_COUNT = declare_number(
    "Sheets", 1, MAX_SHEETS.maximum, "How many sheets, with a line for the name"
)
_HEADER = declare_option("Header", "Printed on every sheet, such as the course and the date")
_OUTCOME = declare_choice(
    "Outcome",
    {"recall": "recalls a memory", "spurious": "a spurious state", "cycle": "a cycle"},
    "Where every sheet's run ends. A cycle needs all neurons updated at once",
)
_SEED = declare_number(
    "Secret seed", 0, MAX_SEED, "The same seed gives the same set. Only the marking key shows it"
)
_RATE = declare_number("Value of γ", 0.01, 10, "The factor in Hebb's rule")
_UPDATE = declare_choice(
    "Updates",
    {"sequential": "one at a time", "synchronous": "all at once"},
    "How a sweep updates the neurons",
)
_ORDER = declare_option("Order", "The neurons of a sweep, such as 2, 4, 3, 1. Empty is by number")
_HOPFIELD_PARAMETERS = {
    *("outcome", "units", "ties", "gamma", "energy_factor", "self_connections", "update", "order")
}


class ClassSetSettings(Struct, frozen=True, kw_only=True):
    count: Annotated[int, _COUNT] = 30
    header: Annotated[str, _HEADER] = ""
    exercise: Annotated[Literal["hopfield", "associator"], _EXERCISE] = "hopfield"
    neurons: Annotated[int, declare_number("Neurons", 3, 8, "In the network, or in layer f")] = 7
    patterns: Annotated[int, declare_number("Patterns", 1, 3, "How many memories, or pairs")] = 3
    outcome: Annotated[Literal["recall", "spurious", "cycle"], _OUTCOME] = "recall"
    seed: Annotated[int, _SEED]

    units: Annotated[Units, conventions.UNITS] = "bipolar"
    ties: Annotated[TieRule, conventions.TIES] = "keep"
    gamma: Annotated[WeightScale, WEIGHT_SCALE] = "1"
    rate: Annotated[float, _RATE] = 0.5
    energy_factor: Annotated[EnergyFactor, conventions.ENERGY_FACTOR] = "1/2"
    update: Annotated[Literal["sequential", "synchronous"], _UPDATE] = "sequential"
    order: Annotated[str, _ORDER] = ""
    self_connections: Annotated[bool, conventions.SELF_CONNECTIONS] = False

    @property
    def is_synchronous(self) -> bool:
        """With symmetric weights, only synchronous updates can cycle."""
        return self.update == "synchronous" or self.outcome == "cycle"

    def list_effective_parameters(self) -> list[str]:
        """The names of the parameters that affect the sheets, given the others."""
        unused = _HOPFIELD_PARAMETERS
        if self.exercise == "hopfield":
            is_unused = {
                "rate": self.gamma != "other",
                "update": self.outcome == "cycle",
                "order": self.is_synchronous,
            }
            unused = {name for name, value in is_unused.items() if value}
        return [name for name in get_parameters(type(self)) if name not in unused]
