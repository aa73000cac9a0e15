"""Exhaustive searches. They only assess the network's results, and never influence a run."""

from functools import lru_cache

import numpy as np

from core.arrays import Bools, Floats, Ints

MAX_SEARCH_NODES = 4_000
MAX_EXACT_CUT_NODES = 20
MAX_EXACT_TOUR_CITIES = 13


def _pack_rows(masks: Bools) -> list[int]:
    """Return each row of `masks` as an integer whose bit i is element i."""
    return [int.from_bytes(row, "little") for row in np.packbits(masks, 1, bitorder="little")]


def has_solution(conflicts: Bools, groups: Ints, allowed_mask: Bools) -> bool | None:
    """Whether some conflict-free set of allowed neurons has a member in each row of `groups`.

    This is a depth-first search that branches on the group with the fewest candidates. It returns
    None after `MAX_SEARCH_NODES` nodes.
    """
    membership = np.zeros((len(groups), len(conflicts)), bool)
    np.put_along_axis(membership, groups, True, axis=1)
    conflict_bits = _pack_rows(conflicts)
    # Each entry is (the allowed neurons, the parent's open groups, the bit of the last choice).
    stack = [(_pack_rows(allowed_mask[None])[0], _pack_rows(membership), 0)]
    for _ in range(MAX_SEARCH_NODES):
        if not stack:
            return False
        allowed, parent_groups, chosen = stack.pop()
        open_groups = [group & allowed for group in parent_groups if not group & chosen]
        if not open_groups:
            return True
        candidates = min(open_groups, key=int.bit_count)
        while candidates:
            neuron = candidates.bit_length() - 1
            candidates ^= 1 << neuron
            stack.append((allowed & ~conflict_bits[neuron], open_groups, 1 << neuron))
    return None


@lru_cache(maxsize=8)
def compute_max_cut(node_count: int, edges: tuple[tuple[int, int], ...]) -> int | None:
    """Return the size of the largest cut, or None above `MAX_EXACT_CUT_NODES` nodes."""
    if node_count > MAX_EXACT_CUT_NODES:
        return None
    cuts = np.zeros(1, np.uint8)  # indexed by the sides of the nodes so far, one bit each
    for node in range(node_count):
        earlier_neighbours = sum(1 << first for first, second in edges if second == node)
        on_side_one = np.bitwise_count(np.arange(len(cuts)) & earlier_neighbours)
        on_side_zero = earlier_neighbours.bit_count() - on_side_one
        cuts = np.concatenate([cuts + on_side_one, cuts + on_side_zero])
    return int(cuts.max())


def compute_shortest_tour_length(distances: Floats) -> float | None:
    """The Held–Karp algorithm. Return None above `MAX_EXACT_TOUR_CITIES` cities."""
    if len(distances) > MAX_EXACT_TOUR_CITIES:
        return None
    count = len(distances) - 1  # every path starts at the last city
    subsets, cities = np.arange(1 << count), np.arange(count)
    subset_sizes = np.bitwise_count(subsets)
    lengths = np.full((len(subsets), count), np.inf)  # by the visited subset and the last city
    lengths[1 << cities, cities] = distances[count, :count]
    for size in range(2, count + 1):
        layer = subsets[subset_sizes == size]
        for city in range(count):
            visited = layer[(layer >> city) & 1 == 1]
            extended = lengths[visited ^ (1 << city)] + distances[city, :count]
            lengths[visited, city] = extended.min(axis=1)
    return float((lengths[-1] + distances[count, :count]).min())
