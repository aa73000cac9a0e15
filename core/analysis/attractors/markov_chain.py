"""The states and their transitions as an absorbing Markov chain."""

from typing import NamedTuple

import numpy as np

from core.analysis.attractors.cyclic_graph import (
    EdgeBatches,
    collect_edges,
    find_closed_sets,
    solve_transition_system,
)
from core.analysis.attractors.transitions import StateTransitions, sort_topologically
from core.arrays import Floats, Ints
from core.jobs import Job, scale_progress

_SOLVER_NOISE = 1e-9  # a smaller probability from the iterative solver counts as 0


class AbsorbingChain(NamedTuple):
    transitions: StateTransitions
    topological_batches: list[Ints]  # batches of states, each after all its predecessors
    cyclic_states: Ints  # the states on a cycle or downstream of one
    cyclic_edges: EdgeBatches  # the transitions among those, except within attractors
    attractor_roots: Ints  # for a state of an attractor, the attractor's highest code; otherwise −1

    def propagate_mass(self, mass: Floats) -> Job[Floats]:
        """Propagate the probability `mass` over the states until attractors have absorbed it all.

        In the result, only the values at the attractors' states are meaningful.
        """
        mass = mass.copy()
        degree = self.transitions.degree
        progress_split = 0.1 if self.cyclic_edges else 1.0
        for batch_index, batch in enumerate(self.topological_batches):
            rows, targets = self.transitions.get_edges(batch)
            np.add.at(mass, targets, (mass[batch] / degree[batch])[rows])
            yield progress_split * batch_index / len(self.topological_batches)
        if self.cyclic_edges:
            visits = solve_transition_system(
                self.cyclic_edges,
                self._transition_probabilities,
                mass[self.cyclic_states, None],
                is_transposed=True,
            )
            mass[self.cyclic_states, None] = yield from scale_progress(visits, progress_split, 1)
        return mass

    def compute_expected_values(self, terminal_values: Floats) -> Job[Floats]:
        """Return, for each initial state, the expectation of each column of `terminal_values`.

        `terminal_values` must be 0 outside the attractors, and is overwritten.
        """
        progress_split = 0.9 if self.cyclic_edges else 0.0
        if self.cyclic_edges:
            solution = yield from solve_transition_system(
                self.cyclic_edges,
                self._transition_probabilities,
                terminal_values[self.cyclic_states],
            )
            terminal_values[self.cyclic_states] = solution * (solution > _SOLVER_NOISE)
        for batch_index, batch in enumerate(reversed(self.topological_batches)):
            degree, targets = self.transitions.degree[batch], self.transitions.get_edges(batch)[1]
            sums = np.add.reduceat(
                terminal_values.take(targets, axis=0), np.cumsum(degree) - degree
            )
            terminal_values[batch] = sums / degree[:, None]
            yield progress_split + (1 - progress_split) * batch_index / len(
                self.topological_batches
            )
        return terminal_values

    @property
    def _transition_probabilities(self) -> Floats:
        degrees = self.transitions.degree[self.cyclic_states]
        return 1 / np.maximum(degrees, 1)


def build_absorbing_chain(transitions: StateTransitions) -> Job[AbsorbingChain]:
    topological_batches, cyclic_states = yield from scale_progress(
        sort_topologically(transitions), 0, 0.7
    )
    attractor_roots = np.where(transitions.degree == 0, np.arange(len(transitions.degree)), -1)
    transient_edges: EdgeBatches = []
    if len(cyclic_states):
        edges = yield from scale_progress(collect_edges(cyclic_states, transitions), 0.7, 0.7)
        component_roots = yield from scale_progress(
            find_closed_sets(edges, len(cyclic_states)), 0.7, 1
        )
        attractor_roots[cyclic_states] = np.where(
            component_roots < 0, -1, cyclic_states[component_roots]
        )
        for sources, targets in edges:
            if (transient_mask := component_roots[sources] < 0).any():
                transient_edges.append((sources[transient_mask], targets[transient_mask]))
            yield 1.0
    return AbsorbingChain(
        transitions, topological_batches, cyclic_states, transient_edges, attractor_roots
    )
