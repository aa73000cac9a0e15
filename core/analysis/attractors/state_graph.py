"""Every state of a small network, with its exact attractors and basins."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, overload, override

import numpy as np
from numpy.typing import ArrayLike

from core.analysis.attractors.markov_chain import AbsorbingChain, build_absorbing_chain
from core.analysis.attractors.transitions import (
    StateTransitions,
    compute_sweep_successors,
    create_deterministic_transitions,
    create_single_flip_transitions,
    iterate_batches,
)
from core.arrays import Floats, Ints, Spins, to_spins
from core.errors import InputError
from core.hopfield.dynamics import UPDATE_ORDERS, UpdateOrder
from core.hopfield.network import Network
from core.hopfield.validation import validate_order
from core.hopfield.verdict import Verdict, classify_fixed_point
from core.jobs import Job, run_job, scale_progress
from core.limits import MAX_EXACT_NEURONS

ExactUpdateOrder = Literal["random", "sequential", "synchronous"]
_CELLS_PER_SLICE = 2**21  # states × patterns


class StateEncoding(NamedTuple):
    """Encodes states as integers: a bit per free neuron; the others are as in `clamp_state`."""

    free_neurons: Ints
    clamp_state: Spins

    @property
    def bit_values(self) -> Ints:
        return 1 << np.arange(len(self.free_neurons))[::-1]

    def decode_states(self, codes: Ints) -> Spins:
        bits = np.unpackbits(codes.astype(">u4").view(np.uint8)).reshape(len(codes), 32)
        states = np.tile(self.clamp_state, (len(codes), 1))
        states[:, self.free_neurons] = to_spins(bits[:, 32 - len(self.free_neurons) :].view(bool))
        return states

    def decode_state(self, code: int) -> Spins:
        return self.decode_states(np.array([code])).ravel()

    def encode_state(self, state: Spins) -> int:
        return int((state[self.free_neurons] > 0) @ self.bit_values)


class Attractor:
    """A fixed point, a cycle or, under the random order, any closed set of states."""

    def __init__(self, space: StateSpace, index: int) -> None:
        self._space, self.index = space, index
        self.share = float(space.basin_fractions[index])

    @cached_property
    def codes(self) -> Ints:
        """The codes of its states, in trajectory order if they form a simple cycle."""
        space = self._space
        root = int(space.roots[self.index])
        if not space.chain.transitions.degree[root]:
            return np.array([root])
        members = np.flatnonzero(space.chain.attractor_roots == root)
        if space.chain.transitions.degree[members].max() > 1:
            return members
        successors = dict(
            zip(
                members.tolist(),
                space.chain.transitions.get_edges(members)[1].tolist(),
                strict=True,
            )
        )
        cycle = [root]
        while successors[cycle[-1]] != root:
            cycle.append(successors[cycle[-1]])
        return np.array(cycle)

    @property
    def states(self) -> Ints:
        """(length, N) of ±1."""
        return self._space.encoding.decode_states(self.codes).astype(np.int64)

    @property
    def has_branches(self) -> bool:
        """Whether some state has several successors, so that this is not a simple cycle."""
        return bool(self._space.chain.transitions.degree[self.codes].max() > 1)

    @property
    def energies(self) -> Floats:
        return self._space.energies[self.codes]

    @cached_property
    def verdict(self) -> Verdict:
        if len(self.codes) > 1:
            return Verdict("cycle", cycle_length=len(self.codes))
        return classify_fixed_point(
            self._space.net, self._space.encoding.decode_state(self.codes[0])
        )

    @override
    def __repr__(self) -> str:
        return f"<Attractor: {self.verdict.kind}, length {len(self.codes)}, share {self.share:.6g}>"


class AttractorSequence(Sequence[Attractor]):
    """Sorted by descending basin size. Items are created on access: there can be a million."""

    def __init__(self, space: StateSpace) -> None:
        self._space = space

    @override
    def __len__(self) -> int:
        return len(self._space.roots)

    @overload
    def __getitem__(self, index: int) -> Attractor: ...
    @overload
    def __getitem__(self, index: slice) -> list[Attractor]: ...
    @override
    def __getitem__(self, index: int | slice) -> Attractor | list[Attractor]:
        selection = range(len(self))[index]
        if isinstance(selection, range):
            return [Attractor(self._space, k) for k in selection]
        return Attractor(self._space, selection)


class StateSpace(NamedTuple):
    """Arrays over the states are indexed by code, from all off to all on."""

    net: Network
    update: ExactUpdateOrder
    encoding: StateEncoding
    energies: Floats
    chain: AbsorbingChain
    roots: Ints  # the highest code in each attractor
    basin_fractions: Floats  # the probability that a random initial state ends in each

    @property
    def attractors(self) -> AttractorSequence:
        return AttractorSequence(self)

    @property
    def fixed_point_count(self) -> int:
        return int(np.count_nonzero(self.chain.transitions.degree[self.roots] == 0))

    def propagate_from_code(self, code: int) -> Job[Floats]:
        """Return the probability that a run from the state `code` ends in each attractor."""
        mass = np.zeros(len(self.energies))
        mass[code] = 1
        return _compute_absorbed_mass(self.chain, self.roots, mass)

    @override
    def __repr__(self) -> str:
        return f"<StateSpace: {len(self.energies):,} states, {len(self.roots):,} attractors>"


def state_space(
    net: Network, update: UpdateOrder = "random", *, order: ArrayLike | None = None
) -> StateSpace:
    """All 2ᴺ states, at temperature 0. "shuffled" gives the random order's basins."""
    if order is None:
        return run_job(compute_state_space(net, update))
    indices = validate_order(order, update, net.size)
    return run_job(compute_state_space(net, "sequential", order=indices))


def get_inexact_reason(net: Network) -> str:
    """Return the reason why `net` has no exact state space, or "" if it has one."""
    if net.has_delayed_weights:
        return "With delayed weights, where a run goes depends on its past and not only its state."
    try:
        MAX_EXACT_NEURONS.check_amount(net.size)
    except InputError as error:
        return str(error)
    return ""


def compute_state_space(
    net: Network, update: UpdateOrder, clamp_state: Spins | None = None, order: Sequence[int] = ()
) -> Job[StateSpace]:
    """`state_space` as a job. `clamp_state` fixes the values of the clamped neurons.

    `order` lists the neurons of a sequential sweep; empty means by index.
    """
    if update not in UPDATE_ORDERS:
        raise InputError(
            f"Unknown update order “{update}”; expected one of: {', '.join(UPDATE_ORDERS)}."
        )
    if reason := get_inexact_reason(net):
        raise InputError(reason)
    if clamp_state is None or net.clamped is None:
        encoding = StateEncoding(np.arange(net.size), np.ones(net.size, np.int8))
    else:
        encoding = StateEncoding(np.flatnonzero(~net.clamped), clamp_state)
    bit_values = dict(
        zip(encoding.free_neurons.tolist(), encoding.bit_values.tolist(), strict=True)
    )
    sweep_bits = [bit_values[i] for i in order or range(net.size) if i in bit_values]
    exact_update: ExactUpdateOrder = "random" if update == "shuffled" else update
    energies, unstable_bits = yield from scale_progress(_evaluate_states(net, encoding), 0, 0.35)
    transitions = yield from scale_progress(
        _create_transitions(exact_update, unstable_bits, sweep_bits), 0.35, 0.35
    )
    chain = yield from scale_progress(build_absorbing_chain(transitions), 0.35, 0.7)
    roots = np.flatnonzero(chain.attractor_roots == np.arange(len(energies)))[::-1]
    uniform = np.full(len(energies), 1 / len(energies))
    basin_fractions = yield from scale_progress(
        _compute_absorbed_mass(chain, roots, uniform), 0.7, 1
    )
    yield 1.0
    # Rounded, so that equal basins are not ranked by their last bits.
    ranking = np.argsort(-basin_fractions.round(12), kind="stable")
    return StateSpace(
        net, exact_update, encoding, energies, chain, roots[ranking], basin_fractions[ranking]
    )


def _evaluate_states(net: Network, encoding: StateEncoding) -> Job[tuple[Floats, Ints]]:
    """Return each state's energy, and its unstable neurons as a bit mask."""
    state_count = 2 ** len(encoding.free_neurons)
    energies, unstable_bits = np.empty(state_count), np.empty(state_count, np.int64)
    bit_values = np.zeros(net.size, np.float32)  # exact below 2²⁴, and far faster than integers
    bit_values[encoding.free_neurons] = encoding.bit_values
    for batch in iterate_batches(np.arange(state_count)):
        for codes in np.array_split(batch, 1 + len(batch) * len(net.patterns) // _CELLS_PER_SLICE):
            states = encoding.decode_states(codes)
            energies[codes], unstable_bits[codes] = (
                net.compute_energies(states),
                net.find_unstable_neurons_batch(states) @ bit_values,
            )
            yield batch[0] / state_count
    return energies, unstable_bits


def _create_transitions(
    update: ExactUpdateOrder, unstable_bits: Ints, sweep_bits: list[int]
) -> Job[StateTransitions]:
    if update == "random":
        return create_single_flip_transitions(unstable_bits)
    if update == "synchronous":
        return create_deterministic_transitions(np.arange(len(unstable_bits)) ^ unstable_bits)
    return create_deterministic_transitions(
        (yield from compute_sweep_successors(unstable_bits, sweep_bits))
    )


def _compute_absorbed_mass(chain: AbsorbingChain, roots: Ints, mass: Floats) -> Job[Floats]:
    if len(roots) == 1:
        return np.ones(1)
    mass = yield from chain.propagate_mass(mass)
    attractor_states = np.flatnonzero(chain.attractor_roots >= 0)
    yield 1.0
    return np.bincount(chain.attractor_roots[attractor_states], mass[attractor_states], len(mass))[
        roots
    ].clip(0.0, 1.0)
