"""Questions, goals and checks that are made from a model's facts."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from core.document.document import Document
from core.document.facts import Fact, FactValue
from core.errors import InputError
from core.jobs import Job
from core.lessons.dry_run import format_fact_value
from core.lessons.facts import COMMON_FACTS, evaluate_fact, get_fact_value
from core.lessons.markup import escape_markup, list_fact_expressions
from core.lessons.schema import FactCheck, LessonQuestion
from core.models.catalog import get_model

type Comparison = Literal["equals", "above", "below"]

MAX_LISTED_NEURONS = 64  # others can be typed by name
MAX_PREVIEW_COST = 1_000_000_000  # operations; a slower fact is evaluated only once it is selected
_MAX_STATE_LENGTH = 32  # of a string of signs that is offered
_NEURON_PARAMETERS = ("neuron", "post", "pre", "cell", "cue")
_PRIMARY_FACTS = ("energy", "state", "field", "outcome", "weight")  # listed before the others
_STATE_PARAMETERS = ("signs", "start", "end")


class FactOption(NamedTuple):
    """A fact with its arguments, and its formatted values before and after some moves."""

    fact: Fact
    arguments: tuple[str, ...]
    before: str = ""
    after: str = ""
    error: str = ""

    @property
    def expression(self) -> str:
        return ":".join([self.fact.name, *self.arguments])

    @property
    def has_changed(self) -> bool:
        return bool(self.after) and self.before != self.after


def get_fact_description(fact: Fact) -> str:
    return " ".join((inspect.getdoc(fact.getter) or fact.name).split()).removesuffix(".")


def describe_fact(expression: str) -> str:
    """Return a short name: "field:N2" becomes "Input (N2)"."""
    name, *arguments = expression.split(":")
    title = _FACT_TITLES.get(name, name.replace("-", " ").capitalize())
    return f"{title} ({', '.join(arguments)})" if arguments else title


_FACT_TITLES = {  # only where the name does not read well
    "clock": "Updates so far",
    "ended": "Has ended",
    "field": "Input",
    "restless": "Neurons that want to flip",
    "energy-of": "Energy of a state",
    "stable": "Is stable",
    "cycle": "Cycle length",
    "basin-percent": "Basin size in percent",
    "chance-percent": "Chance in percent",
}


def list_argument_choices(parameter_name: str, document: Document) -> list[str]:
    """Return likely values for the parameter of a fact. Not all of them need be valid."""
    if parameter_name in _NEURON_PARAMETERS:
        return list(map(document.get_neuron_name, range(min(document.size, MAX_LISTED_NEURONS))))
    if parameter_name not in _STATE_PARAMETERS:
        return list(dict.fromkeys(_iterate_pattern_names(document)))
    if document.size > _MAX_STATE_LENGTH:
        return []
    patterns = map("".join, product("+-", repeat=document.size)) if document.size <= 4 else ()
    return list(dict.fromkeys([str(get_fact_value(document, "state")), *patterns]))


def _iterate_pattern_names(struct: Struct) -> Iterator[str]:
    for field, value in zip(struct.__struct_fields__, astuple(struct), strict=True):
        if field.endswith("names") and isinstance(value, tuple):
            yield from value
        elif isinstance(value, Struct):
            yield from _iterate_pattern_names(value)


def list_fact_options(before: Document, after: Document) -> Job[list[FactOption]]:
    """Return each fact that applies to `after`; first those that differ from `before`."""
    facts, options = (*get_model(after).facts, *COMMON_FACTS), []
    for index, fact in enumerate(facts):
        is_state_too_long = fact.name == "state" and after.size > _MAX_STATE_LENGTH
        if not is_state_too_long and (option := (yield from _find_option(fact, before, after))):
            options.append(option)
        yield index / len(facts)
    return sorted(options, key=lambda o: (not o.has_changed, o.fact.name not in _PRIMARY_FACTS))


def _find_option(fact: Fact, before: Document, after: Document) -> Job[FactOption | None]:
    """Return `fact` with arguments for which its value changes, or else with any valid ones."""
    cost, valid_options = fact.estimate_cost(after), []
    choices = [list_argument_choices(name, after) for name in fact.parameter_names]
    distinct = (values for values in product(*choices) if len(set(values)) == len(values))
    for arguments in islice(distinct, min(128, 1 + MAX_PREVIEW_COST // (20 * cost + 1))):
        option = FactOption(fact, arguments)
        if cost <= MAX_PREVIEW_COST:
            option = yield from evaluate_option(option, before, after)
        if not option.error:
            if option.has_changed or before is after:
                return option
            valid_options.append(option)
        yield 0.0
    return valid_options[0] if valid_options else None


def evaluate_option(option: FactOption, before: Document, after: Document) -> Job[FactOption]:
    option = FactOption(option.fact, option.arguments)
    try:
        value = yield from evaluate_fact(after, option.expression)
    except InputError as error:
        return option._replace(error=str(error))
    with suppress(InputError):  # The moves may have created what the fact names.
        previous_value = yield from evaluate_fact(before, option.expression)
        option = option._replace(before=format_fact_value(previous_value, ""))
    return option._replace(after=format_fact_value(value, ""))


def create_placeholder(expression: str, document: Document) -> str:
    """Return the markup that quotes a fact. A signed quantity, such as an input, shows its sign."""
    is_signed = isinstance(get_fact_value(document, expression), float) and (
        expression.startswith(("energy", "field", "weight:", "weight-change", "overlap"))
    )
    return f"{{{'+' * is_signed}{expression}}}"


def create_question(
    expression: str, start: Document, after_play: Document, template: LessonQuestion | None = None
) -> LessonQuestion:
    """Ask for the value of a fact once the step has played. `template` keeps its wording."""
    answer = create_placeholder(expression, after_play)
    value, values = get_fact_value(after_play, expression), []
    with suppress(InputError):
        values.append(get_fact_value(start, expression))
    values += _list_distractors(value)
    flag = "+" * answer.startswith("{+")
    distinct = {format_fact_value(each, flag): each for each in reversed([value, *values])}
    texts = list(dict.fromkeys(format_fact_value(each, flag) for each in [value, *values]))[:3]
    # Sorted, so that a choice's position does not follow from its being correct.
    texts.sort(key=lambda text: (isinstance(distinct[text], str), distinct[text]))
    choices = tuple(map(escape_markup, texts))
    if template:
        return replace(template, choices=choices, answer=answer)
    name = escape_markup(describe_fact(expression))
    prompt = f"{name}: what {'is it' if start is after_play else 'will it be'}?"
    return LessonQuestion(prompt=prompt, choices=choices, answer=answer, reason=f"It is {answer}.")


def _list_distractors(value: FactValue) -> Sequence[FactValue]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1 if value > 0 else value + 2]
    if isinstance(value, float):
        return [-value, 0.0, value + 1, value - 1]
    if value and set(value) <= set("+-"):
        inverse = value.translate(str.maketrans("+-", "-+"))
        return [inverse, inverse[0] + value[1:]]
    return ["something else"]


def set_choice(question: LessonQuestion, index: int, text: str, is_correct: bool) -> LessonQuestion:
    """Reword a choice. If it `is_correct` and no fact gives the answer, the answer follows it."""
    choices = (*question.choices[:index], text, *question.choices[index + 1 :])
    is_marked = is_correct and not find_answer_fact(question)
    return replace(question, choices=choices, answer=text if is_marked else question.answer)


def find_answer_fact(question: LessonQuestion) -> str | None:
    """Return the expression that the answer quotes; None if the author marked a choice."""
    return next(iter(list_fact_expressions(question.answer)), None)


def create_check(
    expression: str, document: Document, comparison: Comparison = "equals"
) -> FactCheck:
    """Require the fact's value in `document` or, by `comparison`, that value and beyond."""
    value = get_fact_value(document, expression)
    if isinstance(value, str | bool) or comparison == "equals":
        return FactCheck(fact=expression, equals=value)
    tolerance = FactCheck(fact=expression).within * max(1, abs(value))
    if comparison == "above":
        return FactCheck(fact=expression, above=value - tolerance)
    return FactCheck(fact=expression, below=value + tolerance)


def describe_check(check: FactCheck) -> str:
    conditions = [] if check.equals is None else [f"= {format_fact_value(check.equals, '')}"]
    for bound, strict, inclusive in ((check.above, ">", "≥"), (check.below, "<", "≤")):
        if bound is not None:
            # `create_check` moves an inclusive bound off its round value.
            is_round = bound == round(bound, 6)
            conditions.append(
                f"{strict if is_round else inclusive} {format_fact_value(round(bound, 6), '')}"
            )
    return f"{describe_fact(check.fact)} {' and '.join(conditions)}"
