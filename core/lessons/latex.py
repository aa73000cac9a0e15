"""Validation of a lesson's LaTeX, and its conversion to MathML."""

import re
from collections import Counter
from functools import lru_cache
from itertools import zip_longest
from xml.etree import ElementTree

lazy from ziamath.tex import tex2mml  # The import takes about 0.3 s, and only lessons need it.
lazy from ziamath.zmath import loadedfonts

from core.errors import InputError
from core.limits import SizeLimit

MAX_EQUATION_LENGTH = 600  # In characters.
MACRO_EXPANSION_LIMIT = SizeLimit(1_000, "macro expansions in an equation")
_LAYOUT_UNIT = "symbols (each counts double for every group around it)"
EQUATION_COST_LIMIT = SizeLimit(8_000, f"{_LAYOUT_UNIT} in an equation")
TOTAL_EQUATION_COST_LIMIT = SizeLimit(150_000, f"{_LAYOUT_UNIT} in the equations of a lesson")

_MACRO_DEFINITION_PATTERN = re.compile(
    r"\\(?:newcommand|def|newenvironment)\*?\s*(?:\{\s*(\\?\w+|\\.)\s*\}|(\\[a-zA-Z]+|\\?.))([^{]*)"
)
_TEXT_COMMAND = r"\\(?:text(?:bf|it|md|normal|rm|sf|tt|up)?|emph|[fhm]box)\s*"
_REWRITE_PATTERN = re.compile(
    rf"(?P<command>{_TEXT_COMMAND})\{{(?P<text>(?:\\.|[^\\{{}}]|\{{[^{{}}]*\}})*)\}}"
    r"|(?<=[(=,<>]) *(?P<sign>[-+])|(?<=\d)(?P<percent>%)"
)
_TEXT_TOKEN_PATTERN = re.compile(r"\\[^a-zA-Z]|[<>&|{}~]")
_COMMAND_PATTERN = re.compile(r"\\(?:(?:begin|end)\{[^{}]*\}|[a-zA-Z]+|.?)")
_ENVIRONMENT_PATTERN = r"(?:[pbBvV]|small)?matrix\*?|array|cases|split|align(?:ed|\*)?"
_DESCRIPTIONS = {  # by the name of latex2mathml's exception
    "NumeratorNotFoundError": "a fraction has no numerator",
    "DenominatorNotFoundError": "a fraction has no denominator",
    "ExtraLeftOrMissingRightError": r"\left and \right are not paired",
    "MissingSuperScriptOrSubscriptError": "a _ or ^ has nothing after it",
    "DoubleSubscriptsError": "a symbol has two subscripts; group them, as in w_{ij}",
    "DoubleSuperscriptsError": "a symbol has two superscripts; group them, as in x^{ab}",
    "MissingEndError": r"a \begin has no matching \end on its line",
    "LimitsMustFollowMathOperatorError": r"\limits must follow an operator such as \sum",
    "InvalidAlignmentError": "a column alignment is not l, c or r",
    "InvalidWidthError": "a width has no unit",
}


@lru_cache(maxsize=256)
def check_equation(latex: str) -> None:
    """Raise an `InputError` that names the first mistake in `latex`, or the limit it exceeds."""
    compute_layout_cost(latex)
    for line in _split_lines(latex):
        _check_braces(line)
        for text in convert_to_mathml(line)[0].itertext():
            # latex2mathml copies a command that it does not know into its output.
            if (command := _COMMAND_PATTERN.search(text)) and len(command[0]) > 1:
                raise InputError(f"The equation has the unknown command {command[0]}.")
            for letter in filter(str.isalpha, text):
                if not loadedfonts["default"].glyphindex(letter):
                    raise InputError(
                        f"The equation font has no letter “{letter}”. Move it to the step's text."
                    )
        for name in re.findall(r"\\begin\s*\{([^{}]*)\}", line):
            if not re.fullmatch(_ENVIRONMENT_PATTERN, name) and r"\newenvironment" not in line:
                raise InputError(f"The equation has the unknown environment “{name}”.")


@lru_cache(maxsize=256)
def compute_layout_cost(latex: str) -> int:
    """The number of elements that ziamath lays out, or `InputError` if that is over the limit."""
    if len(latex) > MAX_EQUATION_LENGTH:
        raise InputError(
            f"The equation has {len(latex)} characters; expected at most {MAX_EQUATION_LENGTH}."
        )
    cost = sum(map(_count_layouts, convert_to_mathml(latex)))
    EQUATION_COST_LIMIT.check_amount(cost)
    return cost


def convert_to_mathml(latex: str) -> list[ElementTree.Element]:
    """Return one <math> element per line of `latex`."""
    MACRO_EXPANSION_LIMIT.check_amount(_bound_macro_expansions(latex))
    elements = []
    for line, source in zip(_split_lines(latex), normalize_lines(latex), strict=True):
        try:
            elements.append(ElementTree.fromstring(tex2mml(source)))
        except Exception as error:  # latex2mathml raises many exception types.
            raise describe_latex_error(line, error) from error
    return elements


def normalize_lines(latex: str) -> list[str]:
    """Return the non-blank lines of `latex`, rewritten around the faults of the typesetter."""
    return [_REWRITE_PATTERN.sub(_rewrite_match, line) for line in _split_lines(latex)]


def describe_latex_error(line: str, error: Exception) -> InputError:
    """Translate the typesetter's `error` on `line`. An unbalanced brace is raised instead."""
    _check_braces(line)
    description = _DESCRIPTIONS.get(
        type(error).__name__, "a command lacks an argument, or a character such as & is misplaced"
    )
    return InputError(f"Cannot typeset “{line.strip()}”: {description}.")


def _split_lines(latex: str) -> list[str]:
    return list(filter(str.strip, latex.splitlines()))


def _rewrite_match(match: re.Match[str]) -> str:
    if match["sign"]:  # ziamath spaces a sign as a binary operator unless it is in its own group.
        return f"{{{match['sign']}}}"
    if match["percent"]:  # After a digit it is a percentage, not the start of a comment.
        return r"\%"
    parts = re.split(r"(?<!\\)\$(.*?)(?<!\\)\$", match["text"])  # odd items are in math mode
    return "".join(
        f"{{{part}}}"
        if index % 2
        else f"{match['command']}{{{_TEXT_TOKEN_PATTERN.sub(_encode_text_token, part)}}}"
        for index, part in enumerate(parts)
        if part or len(parts) == 1
    )


def _encode_text_token(match: re.Match[str]) -> str:
    """latex2mathml writes text into its XML unescaped, and does not decode escapes in it."""
    if match[0] in ("{", "}", r"\!"):
        return ""
    is_space = match[0] in ("~", "\\ ", r"\,", r"\;", r"\:")
    return f"&#{0xA0 if is_space else ord(match[0][-1])};"


def _check_braces(line: str) -> None:
    opening_indices: list[int] = []
    for match in re.finditer(r"\\.|(?<!\d)%.*|[{}]", line):
        if match[0] == "{":
            opening_indices.append(match.start())
        elif match[0] == "}" and opening_indices:
            opening_indices.pop()
        elif match[0] == "}":
            raise InputError(f"The last }} of “{line[: match.end()].strip()}” has no matching {{.")
    if opening_indices:
        raise InputError(
            f"The first {{ of “{line[opening_indices[-1] :].strip()}” has no matching }}."
        )


def _bound_macro_expansions(latex: str) -> int:
    """The expansion count if every use of a macro were nested in every other."""
    bound, definitions = 1, list(_MACRO_DEFINITION_PATTERN.finditer(latex))
    for definition, next_definition in zip_longest(definitions, definitions[1:]):
        body = latex[definition.end() : next_definition.start() if next_definition else None]
        name = re.escape(definition[1] or definition[2])
        use_count = max(1, len(re.findall(f"{name}(?![a-zA-Z])", latex)) - 1)
        copy_count = max(Counter(re.findall(r"#\s*(\d)", body)).values(), default=1)
        bound *= use_count * copy_count**use_count
    return bound


def _count_layouts(element: ElementTree.Element) -> int:
    # ziamath lays out the children of a row twice: first to measure, then to position them.
    factor = 2 if element.tag.endswith(("mrow", "mtd")) else 1
    return 1 + factor * sum(map(_count_layouts, element))
