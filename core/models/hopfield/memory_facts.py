"""Lesson facts about the memories of a Hopfield network."""

import numpy as np

from core.document.facts import FactTable
from core.hopfield import diagnosis
from core.jobs import Job
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_memory_index

FACTS = FactTable()


@FACTS.register("memories")
def count_memories(document: HopfieldDocument) -> int:
    """How many memories are stored."""
    return len(document.patterns)


@FACTS.register("load")
def compute_load(document: HopfieldDocument) -> float:
    """Memories per neuron, P / N."""
    return diagnosis.compute_load(document.network)


@FACTS.register("rule")
def get_rule_name(document: HopfieldDocument) -> str:
    """The name of the learning rule, such as hebb."""
    return document.rule.name


@FACTS.register(
    "stable-memories",
    lambda document: len(document.patterns) * document.estimate_sweep_cost() // 10,
)
def count_stable_memories(document: HopfieldDocument) -> Job[int]:
    """How many memories are fixed points."""
    counts = yield from diagnosis.count_unstable_neurons(document.network)
    return int(np.count_nonzero(counts == 0))


@FACTS.register("unstable-cells")
def count_unstable_cells(document: HopfieldDocument, memory: str) -> int:
    """How many cells of a memory would flip."""
    pattern = document.patterns[get_memory_index(document, memory)]
    return int(np.count_nonzero(document.network.find_unstable_neurons(pattern)))


@FACTS.register("overlap")
def get_overlap(document: HopfieldDocument, memory: str) -> float:
    """The overlap of the present state with a memory, from −1 to 1."""
    return float(document.run.overlaps[get_memory_index(document, memory)])


@FACTS.register("wrong-cells")
def count_wrong_cells(document: HopfieldDocument, memory: str) -> int:
    """How many cells of the present state differ from a memory."""
    pattern = document.patterns[get_memory_index(document, memory)]
    return int(np.count_nonzero(document.state != pattern))


@FACTS.register("memory-energy")
def compute_memory_energy(document: HopfieldDocument, memory: str) -> float:
    """The energy of a memory."""
    return document.get_memory_energy(get_memory_index(document, memory))


@FACTS.register("outcome")
def describe_outcome(document: HopfieldDocument) -> str:
    """The verdict in words, such as "The inverse of Cat"."""
    return document.verdict.format_description(document.memory_names)
