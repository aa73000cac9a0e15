"""Checks an unfinished lesson: each field gets its own error, and unchanged moves are not rerun."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from core.document.document import Document
from core.errors import InputError
from core.jobs import Job, scale_progress
from core.lessons import dry_run
from core.lessons.authoring.steps import get_step_field
from core.lessons.budget import Budget
from core.lessons.facts import evaluate_fact
from core.lessons.latex import check_equation
from core.lessons.markup import list_fact_expressions
from core.lessons.schema import FactCheck, Lesson, LessonStep

MOVE_FIELDS = ("setup", "play", "task.solution")
# Each text, and the moves after which its facts are read.
TEXT_FIELDS = {
    "text": "setup",
    "question.prompt": "setup",
    "after": "play",
    "question.reason": "play",
    "task.prompt": "play",
    "task.reason": "task.solution",
}


class StepOutcome(NamedTuple):
    """The results of a step's moves. From a move that fails on, the document stays as it was."""

    documents: dict[str, Document]  # after each of `MOVE_FIELDS`; empty for a slide
    errors: dict[str, str]
    cost: int
    inputs: tuple[object, ...]  # keeps the objects alive whose ids are the cache key


class StepReport(NamedTuple):
    step: LessonStep
    outcome: StepOutcome
    texts: dict[str, str]  # with their facts substituted, by field
    errors: dict[str, str]  # by field
    correct_index: int | None  # among the choices of the question
    cost: int
    preview: LessonStep  # `step` without an equation or picture that cannot be painted


_SLIDE_OUTCOME = StepOutcome({}, {}, 0, ())


class LessonChecker:
    """Its jobs may run in worker threads, while another thread reads `get_report`."""

    def __init__(
        self,
        view_ids: Sequence[str] | None = None,
        typeset_equation: Callable[[str], object] = str,
    ) -> None:
        """`view_ids` are the views that exist. `typeset_equation` may raise `InputError`."""
        self._view_ids, self._typeset_equation = view_ids, typeset_equation
        self._outcomes: dict[tuple[int, ...], StepOutcome] = {}
        self._reports: dict[int, StepReport] = {}  # by the id of the step, which the report holds

    def get_report(self, step: LessonStep) -> StepReport | None:
        return self._reports.get(id(step))

    def clear_caches(self) -> None:
        self._outcomes, self._reports = {}, {}

    def compute_outcome(self, lesson: Lesson, index: int) -> Job[StepOutcome]:
        """Run only the steps that the one at `index` depends on."""
        if lesson.steps[index].slide:
            return _SLIDE_OUTCOME
        first_index = next(i for i in range(index, -1, -1) if lesson.steps[i].start)
        previous = _SLIDE_OUTCOME
        for step in lesson.steps[first_index : index + 1]:
            if not step.slide:
                previous = yield from self._run_moves(step, previous)
        return previous

    def check_step(self, lesson: Lesson, index: int) -> Job[StepReport]:
        outcome = yield from self.compute_outcome(lesson, index)
        return (yield from self._update_report(lesson.steps[index], outcome))

    def _update_report(self, step: LessonStep, outcome: StepOutcome) -> Job[StepReport]:
        report = self.get_report(step)
        if report is None or report.outcome is not outcome or "limit" in report.errors:
            report = self._reports[id(step)] = yield from self._create_report(step, outcome)
        return report

    def check_lesson(self, lesson: Lesson) -> Job[list[StepReport]]:
        reports, previous, budget = [], _SLIDE_OUTCOME, Budget()
        for index, step in enumerate(lesson.steps):
            progress = (index / len(lesson.steps), (index + 1) / len(lesson.steps))
            outcome = _SLIDE_OUTCOME
            if not step.slide:
                outcome = previous = yield from scale_progress(
                    self._run_moves(step, previous), *progress
                )
            report = yield from scale_progress(self._update_report(step, outcome), *progress)
            try:
                budget.charge_cost(report.cost)
            except InputError as error:
                report = report._replace(errors={**report.errors, "limit": str(error)})
            reports.append(report)
            yield progress[1]
        outcomes = (report.outcome for report in reports)
        self._outcomes = {tuple(map(id, outcome.inputs)): outcome for outcome in outcomes}
        self._reports = {id(report.step): report for report in reports}
        return reports

    def _run_moves(self, step: LessonStep, previous: StepOutcome) -> Job[StepOutcome]:
        move_lists = [get_step_field(step, field) or () for field in MOVE_FIELDS]
        inputs = (step.start or previous, *move_lists)
        key = tuple(map(id, inputs))
        if outcome := self._outcomes.get(key):
            return outcome
        document = step.start or previous.documents["task.solution"]
        documents, errors, budget = {}, dict[str, str](), Budget()
        if previous.errors and not step.start:
            errors["setup"] = "This step continues from one whose moves fail."
        with _collect_error(errors, "setup"):
            if step.start:
                budget.charge_document(document, None)
            yield from document.prepare_caches()
        for field, moves in zip(MOVE_FIELDS, move_lists, strict=True):
            with _collect_error(errors, field):
                for move in () if errors else moves:
                    document = yield from dry_run.execute_commands([move], document, budget)
            documents[field] = document
        return self._outcomes.setdefault(key, StepOutcome(documents, errors, budget.spent, inputs))

    def _create_report(self, step: LessonStep, outcome: StepOutcome) -> Job[StepReport]:
        check = _StepCheck(step, outcome)
        with _collect_error(check.errors, "equation"):
            if step.equation:
                check_equation(step.equation)
                self._typeset_equation(step.equation)
        hidden_views = step.question.hide if step.question else ()
        with _collect_error(check.errors, "show"):
            if self._view_ids is not None:
                dry_run.check_view_names((*step.show, *step.layout, *hidden_views), self._view_ids)
        if step.slide:
            check.check_slide()
        else:
            yield from check.check_network_step()
        preview = replace(
            step,
            equation="" if "equation" in check.errors else step.equation,
            picture=None if "picture" in check.errors else step.picture,
        )
        cost = check.budget.spent
        return StepReport(
            step, outcome, check.texts, check.errors, check.correct_index, cost, preview
        )


class _StepCheck:
    def __init__(self, step: LessonStep, outcome: StepOutcome) -> None:
        self._step, self._documents = step, outcome.documents
        self.errors, self.budget = dict(outcome.errors), Budget(outcome.cost)
        self.texts: dict[str, str] = {}
        self.correct_index: int | None = None

    def check_slide(self) -> None:
        with _collect_error(self.errors, "text"):
            dry_run.check_slide_text(self._step.text)
        with _collect_error(self.errors, "picture"):
            dry_run.check_slide_picture(self._step)

    def check_network_step(self) -> Job[None]:
        step, documents = self._step, self._documents
        for field, moves_field in TEXT_FIELDS.items():
            if text := get_step_field(step, field):
                with _collect_error(self.errors, field):
                    self.texts[field] = yield from self._substitute(text, documents[moves_field])
        with _collect_error(self.errors, "neurons"):
            for neuron in step.neurons:
                documents["setup"].get_neuron_index(neuron)
        with _collect_error(self.errors, "checks"):
            yield from self._evaluate_checks(step.checks, documents["play"])
            dry_run.verify_checks(step.checks, documents["play"])
        if question := step.question:
            with _collect_error(self.errors, "question.choices"):
                texts = []
                for text in (question.answer, *question.choices):
                    texts.append((yield from self._substitute(text, documents["play"])))
                self.texts["question.answer"] = texts[0]
                self.correct_index = dry_run.find_answer_index(texts[0], texts[1:])
        if task := step.task:
            with _collect_error(self.errors, "task.goal" if task.solution else "task.solution"):
                with suppress(InputError):  # The goal may name what only the solution creates.
                    yield from self._evaluate_checks(task.goal, documents["play"])
                yield from self._evaluate_checks(task.goal, documents["task.solution"])
                dry_run.verify_task(task, documents["play"], documents["task.solution"])

    def _substitute(self, text: str, document: Document) -> Job[str]:
        yield from self._evaluate_facts(list_fact_expressions(text), document)
        return dry_run.substitute_facts(text, document)

    def _evaluate_checks(self, checks: Sequence[FactCheck], document: Document) -> Job[None]:
        return self._evaluate_facts([check.fact for check in checks], document)

    def _evaluate_facts(self, expressions: Sequence[str], document: Document) -> Job[None]:
        for expression in dict.fromkeys(expressions):
            self.budget.charge_fact(document, expression)
            yield from evaluate_fact(document, expression)
            yield 0.0


@contextmanager
def _collect_error(errors: dict[str, str], field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        errors.setdefault(field, str(error))
