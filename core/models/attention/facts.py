"""The lesson facts of the attention model."""

from core.document.facts import FactTable
from core.document.naming import find_name_index
from core.jobs import Job
from core.models.attention.descriptions import find_blended_memories, find_recalled_memory
from core.models.attention.document import MAX_UPDATES, AttentionDocument

FACTS = FactTable()
_MAX_WEIGHT_DIFFERENCE = 0.01  # between two runs that end at one fixed point


@FACTS.register("energy")
def get_energy(document: AttentionDocument) -> float:
    """The energy of the present query."""
    return document.energy


@FACTS.register("beta")
def get_beta(document: AttentionDocument) -> float:
    """The gain β."""
    return document.beta


@FACTS.register("memories")
def count_memories(document: AttentionDocument) -> int:
    """The number of memories."""
    return document.memory_count


@FACTS.register("attention")
def get_attention(document: AttentionDocument, memory: str) -> float:
    """The weight that the present query gives a memory."""
    return float(document.weights[find_name_index(memory, document.labels, "memory")])


@FACTS.register("recalled")
def get_recalled_memory(document: AttentionDocument) -> str:
    """The memory that has 90% of the weight at the end of a run, or else `nothing`."""
    return find_recalled_memory(document) or "nothing"


@FACTS.register("blended")
def count_blended_memories(document: AttentionDocument) -> int:
    """The number of memories with at least a fifth of the top weight."""
    return len(find_blended_memories(document))


def _estimate_search_cost(document: AttentionDocument) -> int:
    return 50 * document.memory_count * document.estimate_sweep_cost()


@FACTS.register("attractors", _estimate_search_cost)
def count_attractors(document: AttentionDocument) -> Job[int]:
    """The number of different states at which runs from the memories end."""
    ends: list[AttentionDocument] = []
    for index in range(document.memory_count):
        yield index / document.memory_count
        end = document.with_cue(document.get_memory_levels(index)).advance_steps(MAX_UPDATES)
        if all(abs(end.weights - other.weights).max() > _MAX_WEIGHT_DIFFERENCE for other in ends):
            ends.append(end)
    return len(ends)
