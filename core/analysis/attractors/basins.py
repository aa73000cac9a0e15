"""Partition of the states into a few basins for display, with a spanning forest of each."""

from typing import NamedTuple

import numpy as np

from core.analysis.attractors.state_graph import Attractor, StateSpace
from core.analysis.attractors.transitions import iterate_batches
from core.arrays import Bools, Floats, Ints
from core.jobs import Job, scale_progress

MAX_DISPLAYED_BASINS = 8  # all other attractors share the last group


class BasinGroups(NamedTuple):
    """Groups of states: one per displayed attractor, plus one for all other attractors, if any."""

    space: StateSpace
    displayed_attractors: list[Attractor]
    probabilities: Floats  # (states, groups): the exact probability of ending in each group
    group_indices: Ints  # for each state, its most likely group
    group_sizes: Ints  # the number of states assigned to each group
    has_shared_states: bool  # whether some state can end in more than one group

    @property
    def other_attractor_count(self) -> int:
        return len(self.space.roots) - len(self.displayed_attractors)

    @property
    def group_fractions(self) -> list[float]:
        fractions = [attractor.share for attractor in self.displayed_attractors]
        return [*fractions, 1 - sum(fractions)] if self.other_attractor_count else fractions


class BasinForest(NamedTuple):
    """A state's parent is its lowest-energy successor within the same group, if it has one."""

    parents: Ints  # −1 for a root
    subtree_sizes: Ints  # including the state itself
    x_positions: Floats  # relative to the width of its group, from 0 to 1


def select_displayed_attractors(space: StateSpace) -> list[Attractor]:
    """Return the attractors with the largest basins, which each get a column and a colour."""
    largest = space.attractors[:MAX_DISPLAYED_BASINS]
    # Sort by code rather than size, so that the order is stable while a weight is dragged.
    return sorted(largest, key=lambda attractor: -space.roots[attractor.index])


def group_basins(space: StateSpace) -> Job[BasinGroups]:
    displayed = select_displayed_attractors(space)
    state_count = len(space.energies)
    group_count = len(displayed) + (len(displayed) < len(space.roots))
    probabilities: np.ndarray = np.zeros((state_count, group_count), np.float32)
    if group_count == 1:
        probabilities[:] = 1
    else:
        # No column is the complement of the others, so an unreachable group has exactly 0.
        probabilities[space.chain.attractor_roots >= 0, len(displayed) :] = 1
        for group, attractor in enumerate(displayed):
            probabilities[attractor.codes] = np.arange(group_count) == group
        yield from scale_progress(space.chain.compute_expected_values(probabilities), 0, 0.9)
    group_indices, has_shared_states = np.empty(state_count, np.int64), False
    first_on = np.zeros(group_count, bool)
    first_on[: len(displayed)] = [
        space.roots[attractor.index] >= state_count // 2 for attractor in displayed
    ]
    center_distances = np.abs(np.arange(group_count) - (len(displayed) - 1) / 2) / group_count
    for batch in iterate_batches(np.arange(state_count)):
        table = probabilities[batch[0] : batch[-1] + 1]
        # Break ties in favour of a group that agrees on the first neuron, then of the outermost
        # group, so that a state and its inverse are placed symmetrically.
        agrees = (batch >= state_count // 2)[:, None] == first_on
        group_indices[batch] = (table + 1e-5 * (agrees + center_distances)).argmax(1)
        has_shared_states = has_shared_states or int(np.count_nonzero(table)) > len(table)
        yield 0.9 + 0.1 * batch[0] / state_count
    return BasinGroups(
        space,
        displayed,
        probabilities,
        group_indices,
        np.bincount(group_indices, minlength=group_count),
        has_shared_states,
    )


def build_forest(basins: BasinGroups) -> Job[BasinForest]:
    parents, order = yield from scale_progress(_assign_parents(basins), 0, 0.7)
    state_count, group_count = len(parents), len(basins.group_sizes)
    # Attach the roots to one virtual node per group, so that they are laid out like children.
    layout_parents = np.where(parents < 0, state_count + basins.group_indices, parents)
    subtree_sizes = np.ones(state_count + group_count, np.int64)
    for batch in reversed(order):
        batch_parents, batch_sizes = layout_parents[batch], subtree_sizes[batch]
        np.add.at(subtree_sizes, batch_parents, batch_sizes)
        yield 0.7
    left_edges = np.zeros(state_count + group_count)
    used_widths = np.zeros(state_count + group_count)
    used_widths[:state_count] = 0.5  # half of a state's own unit of width lies on each side
    for batch_index, batch in enumerate(order):
        _allocate_intervals(
            batch, layout_parents, subtree_sizes, left_edges, used_widths, group_count
        )
        yield 0.7 + 0.3 * batch_index / len(order)
    x_positions = (left_edges[:state_count] + subtree_sizes[:state_count] / 2) / basins.group_sizes[
        basins.group_indices
    ]
    yield 1.0
    # Mirror images.
    np.subtract(
        1,
        x_positions,
        out=x_positions,
        where=2 * basins.group_indices >= len(basins.displayed_attractors),
    )
    yield 1.0
    return BasinForest(parents, subtree_sizes[:state_count], x_positions)


def _assign_parents(basins: BasinGroups) -> Job[tuple[Ints, list[Ints]]]:
    """Return each state's parent, and batches of states ordered with parents before children."""
    chain = basins.space.chain
    parents, placed = np.full(len(basins.group_indices), -1), chain.attractor_roots >= 0
    # List the states of a cycle in cycle order, so that its arrows are short.
    cycle_states = np.concatenate(
        [attractor.codes[::-1] for attractor in basins.displayed_attractors]
    )
    unlisted = placed.copy()
    unlisted[cycle_states] = False
    order = [*iterate_batches(cycle_states), *iterate_batches(np.flatnonzero(unlisted))]
    pending = chain.cyclic_states[~placed[chain.cyclic_states]]
    while len(pending):
        for batch in iterate_batches(pending):
            _assign_batch_parents(batch, basins, placed, parents)
            has_parent = parents[batch] >= 0
            order.append(batch[has_parent])
            placed[order[-1]] = True
            yield 0.0
        if not placed[pending].any():
            order.extend(iterate_batches(pending))
            placed[pending] = True
        pending = pending[~placed[pending]]
    remaining = np.flatnonzero(~placed)
    placed[remaining] = True  # these are on no cycle, so any successor can be the parent
    for batch in iterate_batches(remaining):
        _assign_batch_parents(batch, basins, placed, parents)
        yield batch[0] / len(parents)
    return parents, [*order, *reversed(chain.topological_batches)]


def _assign_batch_parents(batch: Ints, basins: BasinGroups, placed: Bools, parents: Ints) -> None:
    rows, targets = basins.space.chain.transitions.get_edges(batch)
    allowed = placed[targets] & (basins.group_indices[targets] == basins.group_indices[batch][rows])
    rows, targets = rows[allowed], targets[allowed]
    energies, lowest = basins.space.energies[targets], np.full(len(batch), np.inf)
    np.minimum.at(lowest, rows, energies)
    best = energies == lowest[rows]
    children = batch[rows[best]]
    parents[children] = targets[best]


def _allocate_intervals(
    batch: Ints,
    layout_parents: Ints,
    subtree_sizes: Ints,
    left_edges: Floats,
    used_widths: Floats,
    group_count: int,
) -> None:
    """Assign each state the next interval of its parent's width, as wide as its subtree."""
    batch = batch[::-1]
    # Sort siblings by the flipped neurons, which are the same for a state and its inverse.
    flips = (batch ^ layout_parents[batch]) * (
        layout_parents[batch] < len(subtree_sizes) - group_count
    )
    batch = batch[np.argsort(layout_parents[batch] * len(subtree_sizes) + flips, kind="stable")]
    batch_parents, widths = layout_parents[batch], subtree_sizes[batch]
    starts = np.cumsum(widths) - widths
    left_edges[batch] = (
        left_edges[batch_parents]
        + used_widths[batch_parents]
        + starts
        - starts[np.searchsorted(batch_parents, batch_parents)]
    )
    np.add.at(used_widths, batch_parents, widths.astype(float))
