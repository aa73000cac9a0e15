r"""The markup of lesson text: `**bold**`, `*italic*`, subscripts and facts in braces.

A marker counts only where ordinary typing would not put it, so `2*3*4`, `my_data` and `{a, b}` are
literal. A backslash escapes each of `*`, `_`, `{` and `}`, and is itself doubled only before them.
"""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from core.lessons.facts import list_fact_names
from core.limits import MAX_LESSON_TEXT_LENGTH

# While parsing, each literal special character is masked by a Unicode noncharacter.
_SPECIALS, _MASKS = "\\*_{}", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_MASK_TABLE, _UNMASK_TABLE = str.maketrans(_SPECIALS, _MASKS), str.maketrans(_MASKS, _SPECIALS)
_SANITIZE_TABLE = str.maketrans(dict.fromkeys(_MASKS, "\ufffd"))
_ESCAPE = re.compile(r"(\\+)([*_{}]?)")
_MASKED_ESCAPE = re.compile("(\ufdd0+)([\ufdd1-\ufdd4*_{}]?)|([\ufdd1-\ufdd4])")

_PLACEHOLDER = re.compile(r"\{([+%]?)(([a-z][a-z0-9-]*)\s*(?::[^{}]*)?)\}")
_STARS = re.compile(r"(\*+)")
_SUBSCRIPT = re.compile(
    r"(?<=[^\s_])_\{(?P<group>[^{}]+)\}"
    r"|(?<![\w@\ufdd0\ufdd2])(?P<base>[^\W\d_]{1,2})_(?P<index>[^\W_]{1,4})"
    r"(?![\w@\ufdd2]|\.[a-z]{2})"
)
_INDEX = re.compile(r"\d+|[ijkn\u03b1-\u03c9]{1,2}")
_OPERAND_END = re.compile(r"[\w)\]}|'′.](?<![\u2e80-\ud7ff])")  # CJK has no spaces between words
_OPERAND_START = re.compile(r"[\w(\[](?<![\u2e80-\ud7ff])")
_WHITESPACE = re.compile(r"\s+")
_LIST_MARKER = re.compile(r"(?:[-*•]|\d+[.)]) ")
_RELATION = re.compile(r" ([=<>]) ")
_UNICODE_SUBSCRIPTS = dict(
    zip("0123456789+-−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)


class TextSpan(NamedTuple):
    text: str  # literal; "\n" is a line break
    is_bold: bool = False
    is_italic: bool = False
    is_subscript: bool = False


def parse_markup(markup: str) -> list[list[TextSpan]]:
    """Return the paragraphs of `markup`. Placeholders are literal: substitute them first."""
    paragraphs = re.split(r"\n\s*\n", _mask_escapes(markup).strip())
    return [list(_parse_paragraph(paragraph)) for paragraph in paragraphs if paragraph]


def render_html(markup: str) -> str:
    """Return `markup` as inline HTML. Its only tags are b, i, sub and br, without attributes."""
    return "<br><br>".join("".join(map(_render_span, spans)) for spans in parse_markup(markup))


def render_plain_text(markup: str) -> str:
    """Return `markup` without emphasis, for buttons, menus and window titles."""
    return "\n\n".join("".join(map(_flatten_span, spans)) for spans in parse_markup(markup))


def escape_markup(text: str) -> str:
    """Return the markup that displays `text` literally."""
    return _restore_escapes(_mask_text(text))


def list_fact_expressions(markup: str) -> list[str]:
    """Return the expression of each placeholder in `markup`, such as `field:N2`."""
    matches = filter(_is_fact, _PLACEHOLDER.finditer(_mask_escapes(markup)))
    return [match[2].translate(_UNMASK_TABLE) for match in matches]


def substitute_placeholders(markup: str, format_fact: Callable[[str, str], str]) -> str:
    """Replace each placeholder by `format_fact(expression, format_flag)`, as literal text."""
    length = len(markup)
    MAX_LESSON_TEXT_LENGTH.check_amount(length)

    def substitute_match(match: re.Match[str]) -> str:
        nonlocal length
        if not _is_fact(match):
            return match[0]
        value = _mask_text(format_fact(match[2].translate(_UNMASK_TABLE), match[1]))
        length += len(value) - len(match[0])
        MAX_LESSON_TEXT_LENGTH.check_amount(length)
        return f"{{{value}}}" if match.string.endswith("_", 0, match.start()) else value

    return _restore_escapes(_PLACEHOLDER.sub(substitute_match, _mask_escapes(markup)))


def _is_fact(match: re.Match[str]) -> bool:
    """An unknown word in braces counts too, so that a misspelt fact is reported."""
    previous = match.string[max(0, match.start() - 1) : match.start()]
    is_attached = previous.isalnum() or previous in ("_", "^", "}")
    return match[3] in list_fact_names() or (len(match[3]) > 2 and not is_attached)


def _mask_text(text: str) -> str:
    return text.translate(_SANITIZE_TABLE).translate(_MASK_TABLE)


def _mask_escapes(markup: str) -> str:
    def mask_match(match: re.Match[str]) -> str:
        if not match[2]:
            return _mask_text(match[1])
        pair_count, is_escaped = divmod(len(match[1]), 2)
        return _MASKS[0] * pair_count + (_mask_text(match[2]) if is_escaped else match[2])

    return _ESCAPE.sub(mask_match, markup.translate(_SANITIZE_TABLE))


def _restore_escapes(masked: str) -> str:
    def restore_match(match: re.Match[str]) -> str:
        backslash_count, special = len(match[1] or ""), match[2] or match[3]
        if not special:
            return "\\" * backslash_count
        return "\\" * (2 * backslash_count + (special in _MASKS)) + special.translate(_UNMASK_TABLE)

    return _MASKED_ESCAPE.sub(restore_match, masked)


def _parse_paragraph(masked: str) -> Iterator[TextSpan]:
    def collapse_whitespace(match: re.Match[str]) -> str:
        if "\n" not in match[0]:
            return match[0]
        return "\n" if _LIST_MARKER.match(masked, match.end()) else " "

    parts = _STARS.split(_WHITESPACE.sub(collapse_whitespace, masked.strip()))
    toggles = _pair_delimiters(parts)
    style, pending = 0, list[str]()  # bit 0 of `style` is italic, and bit 1 is bold
    for index, part in enumerate([*parts, ""]):
        if index in toggles or index == len(parts):
            for text, is_subscript in _split_subscripts("".join(pending)):
                if text:
                    literal = text.translate(_UNMASK_TABLE)
                    yield TextSpan(literal, bool(style & 2), bool(style & 1), is_subscript)
            style, pending = style ^ len(part), []
        else:
            pending.append(part)


def _pair_delimiters(parts: list[str]) -> set[int]:
    """Return the indices of the star runs (the odd items of `parts`) that delimit emphasis."""
    paired: set[int] = set()
    openers: list[int] = []
    for index in range(1, len(parts), 2):
        stars, previous, following = parts[index], parts[index - 1][-1:], parts[index + 1][:1]
        if len(stars) > 3 or index in paired:
            continue
        is_after_operand = bool(_OPERAND_END.match(previous))
        is_before_operand = bool(_OPERAND_START.match(following))
        is_operator = is_after_operand and is_before_operand
        closed_width = len(parts[openers[-1]]) if openers else 0
        if previous.strip() and not is_operator and closed_width == len(stars):
            paired |= {openers.pop(), index}
        elif previous.strip() and len(stars) == 3 and _are_nested(parts, openers):
            paired |= {openers.pop(), openers.pop(), index}
        elif _is_word_part(parts, index, is_after_operand):
            paired |= {index, index + 2}
        elif following.strip() and not is_after_operand:
            openers.append(index)
    return paired


def _are_nested(parts: list[str], openers: list[int]) -> bool:
    return sorted(parts[index] for index in openers[-2:]) == ["*", "**"]


def _is_word_part(parts: list[str], index: int, is_after_operand: bool) -> bool:
    """Whether the run at `index` emphasises a prefix or suffix, as in `un**stable**`."""
    if parts[index + 2 : index + 3] != [parts[index]] or not parts[index + 1].isalpha():
        return False
    if not is_after_operand:
        return not parts[index + 3][:1].isdigit()
    return len(parts[index + 1]) > 2 and not _OPERAND_START.match(parts[index + 3])


def _split_subscripts(masked: str) -> Iterator[tuple[str, bool]]:
    position = 0
    for match in _SUBSCRIPT.finditer(masked):
        if match["group"] or _is_symbol(match["base"], match["index"]):
            yield masked[position : match.start()] + (match["base"] or ""), False
            yield match["group"] or match["index"], True
            position = match.end()
    yield masked[position:], False


def _is_symbol(base: str, index: str) -> bool:
    """Tell `w_max`, `Δw_ij`, `dw_ij` and `CS_A` from identifiers such as `my_data`."""
    is_word = len(base) == 2 and base.isascii() and base[1].islower()
    return not is_word or bool(_INDEX.fullmatch(index))


def _render_span(span: TextSpan) -> str:
    text = html.escape(_RELATION.sub("\xa0\\1\xa0", span.text)).replace("\n", "<br>")
    for tag, is_set in (("sub", span.is_subscript), ("i", span.is_italic), ("b", span.is_bold)):
        text = f"<{tag}>{text}</{tag}>" if is_set else text
    return text


def _flatten_span(span: TextSpan) -> str:
    if not span.is_subscript:
        return span.text
    if set(span.text) <= _UNICODE_SUBSCRIPTS.keys():
        return "".join(_UNICODE_SUBSCRIPTS[character] for character in span.text)
    return f"_{span.text}"
