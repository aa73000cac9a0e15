"""Runs lesson steps without a GUI, to verify their checks and substitute their placeholders."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec.structs import astuple, replace

from core.document.document import Document
from core.document.edits import Edit, apply_edit
from core.document.facts import FactValue
from core.errors import InputError
from core.jobs import Job, scale_progress
from core.lessons.budget import Budget, WorkLimitError
from core.lessons.facts import evaluate_fact, get_fact_value
from core.lessons.markup import list_fact_expressions, render_plain_text, substitute_placeholders
from core.lessons.pictures import validate_picture
from core.lessons.reader import add_error_location
from core.lessons.schema import (
    AdvanceCommand,
    FactCheck,
    Lesson,
    LessonCommand,
    LessonQuestion,
    LessonStep,
    LessonTask,
    RunCommand,
    get_view_id,
)
from core.limits import MAX_LESSON_TEXT_LENGTH
from core.models.hopfield.presets import create_three_neuron_network
from core.numbers import format_number, format_signed_number, typeset_exponent

_SLICE_COST = 30_000_000  # operations between two yields of a run


class PreparedStep(NamedTuple):
    step: LessonStep  # with placeholders substituted and neurons resolved to indices
    start: Document
    after_play: Document
    end: Document  # after the task's solution; the next step continues from it
    total_cost: int  # the operations that the lesson has used up to here


def prepare_steps(lesson: Lesson, prepared_steps: list[PreparedStep], step_count: int) -> Job[None]:
    """Extend `prepared_steps` to cover the first `step_count` steps of `lesson`."""
    if not prepared_steps and step_count > 1:
        yield from scale_progress(_check_total_cost(lesson.steps[:step_count]), 0, 0)
    for index in range(len(prepared_steps), step_count):
        step = lesson.steps[index]
        budget = Budget(prepared_steps[-1].total_cost if prepared_steps else 0)
        previous = prepared_steps[-1].end if prepared_steps else None
        job = prepare_step(index, step, previous, budget)
        prepared_steps.append(
            (yield from scale_progress(job, index / step_count, (index + 1) / step_count))
        )


def execute_commands(
    commands: Iterable[LessonCommand], document: Document, budget: Budget
) -> Job[Document]:
    for command in commands:
        if isinstance(command, AdvanceCommand):
            document = yield from _execute_advance(command, document, budget)
        else:
            document = _apply_and_charge(command, document, budget)
            yield from document.prepare_caches()
    return document


def _check_total_cost(steps: Iterable[LessonStep]) -> Job[None]:
    """Refuse an oversized lesson before playing it: apply its edits, but skip runs and learning."""
    budget = Budget()
    for index, step in enumerate(steps):
        if step.start:
            document = step.start
            with add_error_location(index, "start"):
                budget.charge_document(document, None)
        solution = step.task.solution if step.task else ()
        for field, commands in (("setup", step.setup), ("play", step.play), ("task", solution)):
            for command in commands:
                with add_error_location(index, field), _suppress_other_errors():
                    document = _charge_move(command, document, budget)
                yield 0.0
            for fact_field, expression in _list_facts(step, field):
                with add_error_location(index, fact_field), _suppress_other_errors():
                    budget.charge_fact(document, expression)


def _charge_move(command: LessonCommand, document: Document, budget: Budget) -> Document:
    if isinstance(command, AdvanceCommand):
        budget.charge_updates(
            document, command.count_updates(document) if document.runs_forever else 0
        )
    elif not command.needs_preparation:
        return _apply_and_charge(command, document, budget)
    return document


def _apply_and_charge(edit: Edit[Any], document: Document, budget: Budget) -> Document:
    for value in astuple(edit):
        budget.charge_name_lookups(document, value if isinstance(value, tuple) else ())
    result = apply_edit(edit, document)
    budget.charge_document(result, document)
    return result


@contextmanager
def _suppress_other_errors() -> Iterator[None]:
    """A move may fail only because a run was skipped. Playing the lesson reports real errors."""
    try:
        yield
    except WorkLimitError:
        raise
    except InputError:
        pass


def _list_facts(step: LessonStep, after: str) -> list[tuple[str, str]]:
    """(field, expression) of each fact that is read after the moves in the field `after`."""
    question, task = step.question, step.task
    texts: list[tuple[str, str]] = []
    checks: list[tuple[str, FactCheck]] = []
    if after == "setup":
        texts = [("text", step.text), ("question", question.prompt if question else "")]
    elif after == "play":
        results = (*question.choices, question.answer, question.reason) if question else ()
        texts = [("after", step.after), *(("question", text) for text in results)]
        texts.append(("task", task.prompt if task else ""))
        checks = [("checks", check) for check in step.checks]
    elif task:
        texts, checks = [("task", task.reason)], [("task", check) for check in task.goal]
    quoted = [(field, fact) for field, text in texts for fact in list_fact_expressions(text)]
    return list(dict.fromkeys([(field, check.fact) for field, check in checks] + quoted))


def _evaluate_facts(
    index: int, facts: list[tuple[str, str]], document: Document, budget: Budget
) -> Job[None]:
    """Fill the cache for `evaluate_check` and `substitute_facts`, within the budget."""
    for field, expression in facts:
        with add_error_location(index, field):
            budget.charge_fact(document, expression)
            yield from scale_progress(evaluate_fact(document, expression), 1, 1)
        yield 1.0


def evaluate_check(check: FactCheck, document: Document) -> bool:
    value = get_fact_value(document, check.fact)
    if check.equals is None and check.above is None and check.below is None:
        raise InputError(f"The check on “{check.fact}” needs `equals`, `above` or `below`.")
    if isinstance(value, str) or isinstance(check.equals, str):
        return value == check.equals
    return (
        (check.equals is None or abs(value - check.equals) <= check.within)
        and (check.above is None or value > check.above)
        and (check.below is None or value < check.below)
    )


def substitute_facts(text: str, document: Document) -> str:
    """Substitute facts in `text`: `{energy}` plain, `{+energy}` signed, `{%share}` in percent."""
    return substitute_placeholders(
        text, lambda fact, flag: format_fact_value(get_fact_value(document, fact), flag)
    )


def format_fact_value(value: FactValue, format_flag: str) -> str:
    if isinstance(value, str):
        return value.replace("-", "−") if set(value) <= set("+-") else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if format_flag == "%":
        return f"{value:.0%}"
    return (
        format_signed_number(round(value, 9), 3)
        if format_flag
        else format_number(round(value, 9), 3)
    )


def _execute_advance(command: AdvanceCommand, document: Document, budget: Budget) -> Job[Document]:
    start_clock, update_count = document.clock, command.count_updates(document)
    slice_length = max(1, document.ticks_per_sweep * _SLICE_COST // document.estimate_sweep_cost())
    while document.clock < start_clock + update_count and not document.has_ended:
        done = document.clock - start_clock
        if done % document.ticks_per_sweep == 0:
            if isinstance(command, RunCommand) and document.has_concluded:
                break
            budget.check_remaining_run(command, document, done)
        step_count = min(
            slice_length,
            document.ticks_per_sweep - done % document.ticks_per_sweep,
            update_count - done,
        )
        budget.charge_updates(document, step_count)
        document = document.advance_steps(step_count)
        yield (document.clock - start_clock) / update_count
    return document


def check_slide_text(text: str) -> None:
    if expressions := list_fact_expressions(text):
        raise InputError(
            f"A slide has no network, so it cannot quote “{expressions[0]}”. "
            "Write \\{ for a brace."
        )
    MAX_LESSON_TEXT_LENGTH.check_amount(len(text))


def check_slide_picture(step: LessonStep) -> None:
    if step.picture:
        validate_picture(step.picture.data)
    elif step.slide == "picture":
        raise InputError("This slide has no picture yet.")


def check_view_names(names: Iterable[str], view_ids: Sequence[str]) -> None:
    for name in names:
        if get_view_id(name) not in view_ids:
            raise InputError(f"There is no view “{name}”; expected one of: {', '.join(view_ids)}.")


def prepare_step(
    index: int, step: LessonStep, previous: Document | None, budget: Budget
) -> Job[PreparedStep]:
    """`previous` is the end of the step before. A slide passes it on, and does not show it."""
    document = step.start or previous or create_three_neuron_network()
    if step.slide:
        with add_error_location(index, "text"):
            check_slide_text(step.text)
        with add_error_location(index, "picture"):
            check_slide_picture(step)
    if step.start:
        with add_error_location(index, "start"):
            budget.charge_document(document, None)
    with add_error_location(index, "setup"):
        yield from document.prepare_caches()
        start = yield from execute_commands(step.setup, document, budget)
    with add_error_location(index, "play"):
        end = after_play = yield from execute_commands(step.play, start, budget)
    yield from _evaluate_facts(index, _list_facts(step, "setup"), start, budget)
    yield from _evaluate_facts(index, _list_facts(step, "play"), after_play, budget)
    task_facts = _list_facts(step, "task")
    with add_error_location(index, "checks"):
        verify_checks(step.checks, after_play)
    with add_error_location(index, "text"):
        step = replace(step, text=substitute_facts(step.text, start))
    with add_error_location(index, "after"):
        step = replace(step, after=substitute_facts(step.after, after_play))
    with add_error_location(index, "neurons"):
        budget.charge_name_lookups(start, step.neurons)
        step = replace(step, neurons=tuple(map(start.get_neuron_index, step.neurons)))
    if step.question:
        with add_error_location(index, "question"):
            step = replace(step, question=_prepare_question(step.question, start, after_play))
    if step.task:
        with add_error_location(index, "task"):
            end = yield from execute_commands(step.task.solution, after_play, budget)
        goal_facts = [("task", check.fact) for check in step.task.goal]
        with _suppress_other_errors():  # the goal may name what only the solution creates
            yield from _evaluate_facts(index, goal_facts, after_play, budget)
        yield from _evaluate_facts(index, task_facts, end, budget)
        with add_error_location(index, "task"):
            step = replace(step, task=_prepare_task(step.task, after_play, end))
    return PreparedStep(step, start, after_play, end, budget.spent)


def verify_checks(checks: Iterable[FactCheck], document: Document) -> None:
    for check in checks:
        if not evaluate_check(check, document):
            value = get_fact_value(document, check.fact)
            raise InputError(f"The check on “{check.fact}” fails: the model gives {value}.")


def _normalize_choice(choice: str) -> str:
    """Return the plain text of `choice`, with a typed `1e−05` in the notation of a fact."""
    return re.sub(
        r"\de[+−]\d+", lambda match: typeset_exponent(match[0]), render_plain_text(choice)
    )


def _prepare_question(
    question: LessonQuestion, start: Document, after_play: Document
) -> LessonQuestion:
    choices = tuple(substitute_facts(choice, after_play) for choice in question.choices)
    answer = substitute_facts(question.answer, after_play)
    answer = choices[find_answer_index(answer, choices)]
    prompt = substitute_facts(question.prompt, start)
    reason = substitute_facts(question.reason, after_play)
    return replace(question, prompt=prompt, choices=choices, answer=answer, reason=reason)


def find_answer_index(answer: str, choices: Sequence[str]) -> int:
    """Both arguments have their facts substituted."""
    # A fact's value is escaped, whereas the author may have typed the same text without escapes.
    plain_answer = _normalize_choice(answer)
    matches = [index for index, choice in enumerate(choices) if choice == answer] or [
        index for index, choice in enumerate(choices) if _normalize_choice(choice) == plain_answer
    ]
    if len(matches) != 1:
        raise InputError(
            f"The answer is “{answer}”, which occurs {len(matches)} times in `choices`; "
            "expected exactly once."
        )
    return matches[0]


def verify_task(task: LessonTask, unsolved: Document, solved: Document) -> None:
    if not task.solution:
        raise InputError("The task has no solution yet.")
    if not task.goal:
        raise InputError("The task has no goal yet.")
    if all(evaluate_check(check, unsolved) for check in task.goal):
        raise InputError("`goal` is already satisfied before the task starts.")
    verify_checks(task.goal, solved)


def _prepare_task(task: LessonTask, unsolved: Document, solved: Document) -> LessonTask:
    verify_task(task, unsolved, solved)
    # Validation only: the player substitutes the student's values.
    substitute_facts(task.reason, solved)
    return replace(task, prompt=substitute_facts(task.prompt, unsolved))
