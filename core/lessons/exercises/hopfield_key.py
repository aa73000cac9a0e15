"""Exact number formats for the marking key of a Hopfield exercise."""

from collections.abc import Iterable
from fractions import Fraction

from core.hopfield.rules import Hebb
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_energy, format_signed_number


def is_plain_hebb(document: HopfieldDocument) -> bool:
    has_only_learned_weights = document.given is None and not (document.transforms or document.pins)
    return (
        isinstance(document.rule, Hebb) and len(document.patterns) > 0 and has_only_learned_weights
    )


def format_key_energy(document: HopfieldDocument, value: float) -> str:
    """Format `value` for the marking key: as a fraction if γ is one."""
    if isinstance(document.rule, Hebb) and "/" in document.rule.gamma and is_plain_hebb(document):
        fraction = Fraction(value).limit_denominator(max(document.patterns.shape))
        if fraction.denominator > 1 and abs(fraction - value) < 1e-9:
            return f"{format_signed_number(fraction.numerator)}/{fraction.denominator}"
    return format_energy(value)


def _get_key_unit(document: HopfieldDocument) -> float:
    """The marking key lists weights and inputs in units of γ, which makes them integers."""
    if isinstance(document.rule, Hebb) and is_plain_hebb(document):
        return 1 / document.rule.compute_scale(*document.patterns.shape)
    return 1.0


def format_key_values(document: HopfieldDocument, values: Iterable[float]) -> str:
    unit = _get_key_unit(document)
    return " ".join(format_signed_number(round(value / unit, 9)) for value in values)


def format_key_symbol(document: HopfieldDocument, symbol: str) -> str:
    return symbol if _get_key_unit(document) == 1 else f"{symbol}/γ"
