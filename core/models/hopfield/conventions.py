"""The rows of the Conventions section: the choices on which courses differ."""

from typing import Annotated

from msgspec import Struct

from core.document import panels
from core.hopfield.rules import Hebb
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.edits import SetAllThresholds, SetUpdateOrder
from core.numbers import format_editable_number, parse_number
from core.parameters import declare_option

PLACEHOLDERS = {"order": "2, 3, 1, …", "threshold": "various"}  # by path


class OrderText(Struct, frozen=True):
    order: Annotated[
        str, declare_option("Listed order", "Every neuron once, by number or name: 2, 4, 3, 5, 1")
    ]


class ThresholdText(Struct, frozen=True):
    threshold: Annotated[
        str, declare_option("All thresholds θ", "Is subtracted from every neuron's input v")
    ]


def list_convention_paths(document: HopfieldDocument) -> list[str]:
    """Return the paths of the conventions that have an effect on `document`."""
    rule = document.rule
    conditions = {
        "units": len(rule.units) > 1,
        "ties": True,
        "self_connections": rule.supports_self_connections,
        "rule.gamma": isinstance(rule, Hebb),
        "rule.rate": isinstance(rule, Hebb) and rule.gamma == "other",
        "energy_factor": document.has_weights,
        "update": True,
    }
    return [path for path, has_effect in conditions.items() if has_effect]


def _format_order(document: HopfieldDocument) -> OrderText:
    return OrderText(", ".join(str(index + 1) for index in document.schedule.order))


def _format_threshold(document: HopfieldDocument) -> ThresholdText:
    theta = document.thresholds
    if theta is None:
        return ThresholdText("0")
    return ThresholdText(format_editable_number(theta[0]) if theta.min() == theta.max() else "")


CONVENTION_ROWS: list[panels.PanelRow] = [
    panels.Fields(list_convention_paths),
    panels.DerivedFields(_format_order, lambda values: SetUpdateOrder(values.order)),
    panels.DerivedFields(
        _format_threshold, lambda values: SetAllThresholds(parse_number(values.threshold))
    ),
    panels.Fields(["unlocked"]),
]
