"""The update q ← Xᵀ separate(similarity(X, q)) and its energy. The rows of X are the keys."""

import math
from typing import Literal

import numpy as np

from core.arrays import Floats

Similarity = Literal["dot", "euclidean", "manhattan"]
Separation = Literal["softmax", "maximum", "power", "identity"]
_BLOCK_VALUES = 2**16  # the differences of one block of keys stay in the processor's cache


def compute_scores(keys: Floats, queries: Floats, similarity: Similarity) -> Floats:
    """Return the similarity of `queries`, (N,) or (K, N), to `keys` (P, N): (P,) or (K, P)."""
    if similarity == "dot":
        return np.asarray(keys @ queries.T).T  # in column-major order, which reduces fastest
    scores = np.empty((*queries.shape[:-1], len(keys)))
    block_size = max(1, _BLOCK_VALUES // max(1, queries.size))
    for start in range(0, len(keys), block_size):
        differences = keys[start : start + block_size] - queries[..., None, :]
        if similarity == "euclidean":
            distances = np.einsum("...i,...i", differences, differences) / 2
        else:
            distances = np.abs(differences, out=differences).sum(-1) / math.sqrt(keys.shape[1])
        scores[..., start : start + block_size] = -distances
    return scores


def compute_weights(
    scores: Floats, beta: float, similarity: Similarity, separation: Separation
) -> Floats:
    """Return the weights for `scores` (P,). Their magnitudes sum to 1, so no run diverges."""
    if not scores.size:
        return scores
    if separation == "softmax":
        weights = np.exp(beta * (scores - scores.max()))
    elif separation == "maximum":
        weights = (scores == scores.max()).astype(float)
    else:
        # A negated distance is never positive, so it is mapped into (0, 1] first.
        weights = scores if similarity == "dot" else 1 / (1 - scores)
        if separation == "power":
            weights = weights.clip(0)
            weights = (weights / (weights.max() or 1)) ** beta
    total = float(np.abs(weights).sum())
    return weights / total if total else np.full(len(scores), 1 / len(scores))


def compute_energy(
    scores: Floats,
    squared_lengths: Floats | float,
    beta: float,
    similarity: Similarity,
    max_squared_length: float,
) -> Floats:
    """Return E for queries with `scores` (..., P) and `squared_lengths`. `beta` may be infinite."""
    memory_count = scores.shape[-1]
    if not memory_count:
        return np.zeros(scores.shape[:-1])
    max_scores: Floats = scores.max(-1)
    energy = -max_scores
    if math.isfinite(beta):
        exponentials: Floats = np.exp(beta * (scores - max_scores[..., None]))
        energy = energy - np.log(exponentials.sum(-1)) / beta
    if similarity == "dot":
        energy = energy + (squared_lengths + max_squared_length) / 2 + math.log(memory_count) / beta
    return energy
