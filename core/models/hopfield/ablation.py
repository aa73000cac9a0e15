"""Attribution of a memory's instability, by relearning the network without other memories."""

import numpy as np
from msgspec.structs import replace

from core.arrays import Spins
from core.hopfield.diagnosis import Ablation, MemoryDiagnosis, diagnose_memory, rank_interference
from core.jobs import Job, scale_progress
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.network_builder import build_network

MAX_CANDIDATES = 12
_MAX_OPERATIONS = 2**25  # for all candidates together; at least one is always tested


def attribute_instability(document: HopfieldDocument, memory: int) -> Job[MemoryDiagnosis]:
    """Diagnose `memory`. If it is unstable, blame another only if removing that one helps.

    Among many memories some removal helps by chance, so where there are too many to test them
    all, the removal must at least halve the number of unstable cells.
    """
    network, patterns = document.network, document.patterns
    diagnosis = yield from scale_progress(
        diagnose_memory(network, document.rule, memory, document.self_connections), 0, 0.3
    )
    unstable_count = int(np.count_nonzero(diagnosis.unstable_mask))
    if not unstable_count:
        return diagnosis
    ranking = yield from scale_progress(
        rank_interference(network, memory, diagnosis.unstable_mask), 0.3, 0.35
    )
    job = _count_after_relearning(document, patterns[memory][None], patterns[memory])
    isolated_count = yield from scale_progress(job, 0.35, 0.4)
    candidates, counts = ranking[: _get_candidate_count(document)].tolist(), dict[int, int]()
    for index, candidate in enumerate(candidates):
        job = _count_after_relearning(document, np.delete(patterns, candidate, 0), patterns[memory])
        start, end = (0.4 + 0.6 * step / len(candidates) for step in (index, index + 1))
        counts[candidate] = yield from scale_progress(job, start, end)
    max_count = unstable_count - 1 if len(ranking) <= MAX_CANDIDATES else unstable_count // 2
    improving_indices = [candidate for candidate, count in counts.items() if count <= max_count]
    interfering_index = min(improving_indices, key=counts.__getitem__, default=None)
    return diagnosis._replace(
        interfering_memory=interfering_index,
        interfering_overlap=0.0
        if interfering_index is None
        else network.compute_overlaps(patterns[memory]).item(interfering_index),
        ablation=Ablation(counts, isolated_count),
    )


def _get_candidate_count(document: HopfieldDocument) -> int:
    has_matrix = document.rule.needs_matrix or document.transforms or document.given is not None
    operation_count = document.patterns.size * (document.size if has_matrix else 1)
    return min(max(_MAX_OPERATIONS // operation_count, 1), MAX_CANDIDATES)


def _count_after_relearning(document: HopfieldDocument, memories: Spins, state: Spins) -> Job[int]:
    """Count the unstable cells of `state` if `document` stored only `memories`."""
    network = yield from build_network(
        replace(document, memories=memories).network_inputs, retain=False
    )
    yield 1.0
    return int(np.count_nonzero(network.find_unstable_neurons(state)))
