"""Evaluation of fact expressions, and the facts that every model has."""

from collections.abc import Generator
from functools import cache

from core.document.document import Document
from core.document.facts import Fact, FactTable, FactValue
from core.errors import InputError
from core.jobs import Job, run_job
from core.models.catalog import create_circuit, get_model, get_models

COMMON_FACTS = FactTable()


def get_fact_value(document: Document, expression: str) -> FactValue:
    """Evaluate an `expression` of the form `name` or `name:argument:argument` on `document`."""
    return run_job(evaluate_fact(document, expression))


def evaluate_fact(document: Document, expression: str) -> Job[FactValue]:
    """`get_fact_value` as a job. The value is cached on `document`."""
    values: dict[str, FactValue] = vars(document).setdefault("fact_values", {})
    if expression not in values:
        found, arguments = find_fact(document, expression)
        result = found.getter(document, *arguments)
        values[expression] = (yield from result) if isinstance(result, Generator) else result
    return values[expression]


@cache
def list_fact_names() -> frozenset[str]:
    """The names of the facts of all models."""
    tables = (COMMON_FACTS, *(model.facts for model in get_models()))
    return frozenset(fact.name for table in tables for fact in table)


def find_fact(document: Document, expression: str) -> tuple[Fact, list[str]]:
    """The fact that `expression` names, and its arguments."""
    name, *arguments = (part.strip() for part in expression.split(":"))
    facts_by_name = {fact.name: fact for fact in (*COMMON_FACTS, *get_model(document).facts)}
    if name not in facts_by_name:
        raise InputError(
            f"There is no fact “{name}” here. There are: {', '.join(sorted(facts_by_name))}. "
            "For a literal brace in a text, write \\{."
        )
    if len(arguments) != len(facts_by_name[name].parameter_names):
        raise InputError(f"Write the fact “{expression}” as {facts_by_name[name].usage}.")
    return facts_by_name[name], arguments


@COMMON_FACTS.register("clock")
def get_clock(document: Document) -> int:
    """The updates done so far."""
    return document.clock


@COMMON_FACTS.register("ended")
def has_ended(document: Document) -> bool:
    """Whether further updates would change nothing."""
    return document.has_ended


@COMMON_FACTS.register("neurons")
def count_neurons(document: Document) -> int:
    """The number of neurons."""
    return document.size


@COMMON_FACTS.register("weight")
def get_weight(document: Document, post: str, pre: str) -> float:
    """The weight from `pre` to `post`."""
    circuit = create_circuit(document)
    i = document.get_neuron_index(post)
    j = document.get_neuron_index(pre)
    if i not in circuit.post_indices or j not in circuit.pre_indices:
        raise InputError(f"There is no synapse from {pre} to {post}.")
    return circuit.get_weight(i, j)
