"""Parsing, validation and formatting of numbers."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import islice
from typing import Literal, NamedTuple
from unicodedata import normalize

from core.errors import InputError
from core.limits import MAX_MAGNITUDE

_INPUT_TRANSLATION = str.maketrans({"−": "-", "–": "-", ",": "."})
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POWER_OF_TEN_PATTERN = re.compile(r"×10(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_SUBSCRIPTS = str.maketrans("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ")
_AMBIGUOUS_COMMA_PATTERN = re.compile(r"[-+−–]?[1-9]\d{0,2},\d{3}")
MAX_OPERAND_DIGITS = 12
ENERGY_DIGITS = 5


def parse_number(text: str) -> float:
    """Parse `0.5`, `0,5`, `−1`, `1e-3`, `1×10⁻³` or `1/3`."""
    text = text.strip()
    if _AMBIGUOUS_COMMA_PATTERN.fullmatch(text):
        as_integer, as_decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"“{text}” could mean {as_integer} or {as_decimal}. Type one of those.")
    ascii_text = _POWER_OF_TEN_PATTERN.sub(lambda match: f"e{normalize('NFKC', match[1])}", text)
    numerator, slash, denominator = ascii_text.translate(_INPUT_TRANSLATION).partition("/")
    try:
        value = float(numerator) / (float(denominator) if slash else 1.0)
    except ValueError, ZeroDivisionError:
        raise InputError(f"“{text}” is not a number. Type one such as 1, −0.5 or 1/3.") from None
    return validate_number(value, f"“{text}”")


def validate_number(value: float, description: str) -> float:
    """Return `value` as a float. Raise `InputError` if it is NaN or exceeds ±`MAX_MAGNITUDE`."""
    if math.isnan(value):
        raise InputError(f"{description} is not a number. Use one such as 1, −0.5 or 0.25.")
    if abs(value) > MAX_MAGNITUDE:
        raise InputError(f"{description} is too large. The limit is ±{MAX_MAGNITUDE:g}.")
    return float(value)


def format_number(value: float, digits: int = 4) -> str:
    """Format to `digits` significant digits: `2`, `−0.25`, `12,346`, `1.23×10⁻⁵`."""
    text = format_e_notation(value, digits)
    return typeset_exponent(text) if "e" in text else text


def typeset_exponent(text: str) -> str:
    """Rewrite the number `text` from `1.23e−05` to `1.23×10⁻⁵`."""
    mantissa, _, exponent = text.partition("e")
    return f"{mantissa}×10{str(int(exponent.replace('−', '-'))).translate(_SUPERSCRIPTS)}"


def format_e_notation(value: float, digits: int = 4) -> str:
    """Like `format_number`, but with an exponent that other programs can read: `1.23e−05`."""
    value = float(value)  # NumPy scalars are several times slower
    if (10 ** (digits - 1) <= abs(value) or value % 1 == 0) and 1 <= abs(value) < 1e15:
        text = f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}"  # adding 0.0 turns -0.0 into 0.0
    return text.replace("-", "−")


def format_signed_number(value: float, digits: int = 4) -> str:
    """Like `format_number`, with an explicit plus sign: `+2`, `0`, `−0.25`."""
    return ("+" if value > 0 else "") + format_number(value, digits)


def format_energy(energy: float) -> str:
    # Rounding removes the floating-point error of sums such as 0.1 + 0.2 − 0.3, but no shown digit.
    return format_signed_number(round(energy, 11), ENERGY_DIGITS)


def format_operand(value: float, digits: int = 4) -> str:
    """Like `format_number`, parenthesised if negative, to follow an operator: `2`, `(−0.25)`."""
    return f"({format_number(value, digits)})" if value < 0 else format_number(value, digits)


def format_vector(
    values: Sequence[float], max_count: int = 12, decimal_places: int | None = None, digits: int = 4
) -> str:
    """Format the first `max_count` of `values`, rounded to `decimal_places`: `(4, −2.5, …)`."""
    texts = [
        format_number(value if decimal_places is None else round(value, decimal_places), digits)
        for value in values[:max_count]
    ]
    return f"({', '.join(texts + ['…'] * (len(values) > max_count))})"


def format_subscript(*indices: int) -> str:
    """Format zero-based `indices` as a one-based subscript: (1, 0) gives ₂₁."""
    separator = "," if max(indices) >= 9 else ""
    return separator.join(str(index + 1) for index in indices).translate(_SUBSCRIPTS)


def format_count(count: int, noun: str, plural: str = "") -> str:
    """`1 neuron`, `1,024 neurons`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_editable_number(value: float) -> str:
    """Format `value` for a text field, in a form that `parse_number` accepts."""
    return f"{value + 0.0:.12g}"


def compute_ticks(
    low: float, high: float, max_count: float, integers_only: bool = False
) -> list[float]:
    """Return about `max_count` or fewer ticks from `low` to `high`, at steps of 1, 2 or 5 × 10ⁿ."""
    min_step = max((high - low) / max(max_count, 1), 1.0 if integers_only else 1e-300)
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(power * m for m in (1, 2, 5, 10) if power * m >= min_step)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


class SumFormat(NamedTuple):
    digits: int  # significant digits of the operands
    relation: Literal["=", "≈"]  # the symbol to print before the result


def fit_sum_format(
    terms: Iterable[Sequence[float]], result: float, min_digits: int = 3, result_digits: int = 4
) -> SumFormat:
    """Return the fewest digits with which a printed sum of products gives its printed `result`.

    Each of `terms` lists the operands of one product. Expand brackets first: γ·(t − y) is
    `[(γ, t), (-γ, y)]`. If no precision suffices, as for ⅓ + ⅓ − ⅔ = 0, the relation is `≈`.
    """
    terms = list(terms)

    def evaluate_sum(*operands: float) -> float:
        remaining_operands = iter(operands)
        return sum(math.prod(islice(remaining_operands, len(term))) for term in terms)

    operands = [operand for term in terms for operand in term]
    return fit_formula_format(evaluate_sum, operands, result, min_digits, result_digits)


def fit_formula_format(
    formula: Callable[..., float],
    operands: Sequence[float],
    result: float,
    min_digits: int = 3,
    result_digits: int = 4,
) -> SumFormat:
    """Like `fit_sum_format`, for any `formula(*operands)`. It is called with exact fractions."""
    expected = format_number(result, result_digits)
    for digits in range(min_digits, MAX_OPERAND_DIGITS + 1):
        printed_result = formula(*(_round_as_printed(operand, digits) for operand in operands))
        if format_number(printed_result, result_digits) == expected:
            return SumFormat(digits, "=")
    return SumFormat(min_digits, "≈")


def format_products(terms: Iterable[Sequence[float]], digits: int = 4) -> str:
    """Format `terms` as a sum of products, such as `2·(−1) + 1·1`."""
    return " + ".join("·".join(format_operand(x, digits) for x in term) for term in terms) or "0"


def format_calculation(
    terms: Sequence[Sequence[float]], result: float, result_digits: int = 4, signed: bool = False
) -> str:
    """Format a sum of products with its `result`, so that it holds as printed: `2·(−1) = −2`."""
    digits, relation = fit_sum_format(terms, result, 3, result_digits)
    result_text = (format_signed_number if signed else format_number)(result, result_digits)
    return f"{format_products(terms, digits)} {relation} {result_text}"


def find_distinguishing_digits(a: float, b: float, min_digits: int = 4) -> int:
    """Return the fewest digits at which `a` and `b` print differently, else `min_digits`."""
    candidates = range(min_digits, MAX_OPERAND_DIGITS + 1)
    return next((n for n in candidates if format_number(a, n) != format_number(b, n)), min_digits)


def _round_as_printed(value: float, digits: int) -> Fraction:
    return Fraction(format_e_notation(value, digits).replace("−", "-").replace(",", ""))
