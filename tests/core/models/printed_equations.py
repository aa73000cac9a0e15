"""Evaluates the equations in generated text exactly as they are printed."""

import math
import re
from fractions import Fraction
from unicodedata import normalize

from core.models.catalog import create_circuit
from core.numbers import format_number

NUMBER = r"\d+(?:\.\d+)?(?:e[-+]?\d+)?"


def convert_exponents(text):
    return re.sub("×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda match: "e" + normalize("NFKC", match[1]), text)


def evaluate_expression(text):
    """Return the value of a numeric expression, or None if `text` contains a symbol."""
    text = re.sub(r" from (positive terms|negative)|,", "", text)
    text = convert_exponents(text).replace("−", "-").replace("·", "*").strip()
    if not re.fullmatch(rf"({NUMBER}|exp|[-+*/() ])+", text):
        return None
    expression = re.sub(NUMBER, lambda match: f"Fraction('{match[0]}')", text)
    return eval(expression, {"Fraction": Fraction, "exp": math.exp})


def check_equations(lines):
    """Assert that each `expression = number` holds to its last digit, and return their count."""
    equation_count = 0
    for line in re.sub(r"\n\s+(?=[=≈])", " ", "\n".join(lines)).splitlines():
        parts = re.split(" ([=≈]) ", line)
        for left, relation, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            value, expected = evaluate_expression(left), evaluate_expression(right)
            if value is None or expected is None:
                continue
            if relation == "≈":
                assert abs(value - expected) < 0.02 * max(1, abs(expected)), line
                continue
            digits = len(re.sub(r"\D", "", right.split("×")[0]).lstrip("0"))
            assert format_number(value, max(digits, 1)) == format_number(expected, 15) or (
                abs(value - expected) <= Fraction(1, 10**9) * abs(expected)
            ), line
            equation_count += 1
    return equation_count


def get_worksheet_lines(document, neuron=None):
    return [line.text for line in create_circuit(document).build_worksheet(neuron).lines]


def get_status_text(document):
    return create_circuit(document).get_status().text
