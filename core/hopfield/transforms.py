"""Seeded changes to learned weights: damage, the constraints of real neurons, and unlearning.

A document saves these, not their result, so the field names are part of the file format.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Annotated, ClassVar, Protocol, override

import numpy as np
from msgspec import Struct

from core.arrays import Bools, Floats, to_spins
from core.errors import InputError
from core.hopfield.couplings.base import RELATIVE_TOLERANCE, split_range
from core.hopfield.network import Network
from core.hopfield.schedule import UpdateSchedule
from core.hopfield.update_loop import convert_to_spins, run_until_settled
from core.jobs import Job, scale_progress
from core.limits import MAX_DREAMS, MAX_MATRIX_NEURONS, MAX_TRANSFORMS, SizeLimit
from core.numbers import format_count, format_number
from core.parameters import check_parameters, declare_number
from core.random_stream import RandomStream

Seed = Annotated[int, declare_number("Seed", 0, 2**31 - 1, "Which neurons or synapses are hit")]

MAX_UNLEARNING_COST = SizeLimit(10**10, "dreams × neurons² for unlearning")
_MAX_DREAM_SWEEPS = 50  # with asymmetric weights a dream may never settle
_WEIGHTS_PER_SLICE = 2**16
_DREAM_UPDATES_PER_SLICE = 4096
_MAX_CACHED_NOISE_SIZE = 512  # its draws are not sliced, and take about 4 ms


class Transformable(Protocol):
    """A network, or a document whose network need not have been derived."""

    @property
    def size(self) -> int: ...
    @property
    def has_weights(self) -> bool: ...


class _Transform(Struct, frozen=True, kw_only=True, tag_field="name", forbid_unknown_fields=True):
    seed: Seed = 1

    label: ClassVar[str]
    help: ClassVar[str]

    @property
    def description(self) -> str:
        """The display text: the transform and its amount."""
        raise NotImplementedError

    def check_network(self, net: Transformable) -> None:
        """Raise `InputError`, before any allocation, if this cannot be applied to `net`."""
        check_parameters(self)
        if not net.has_weights:
            raise InputError("Dense memory has no pairwise weights to change. Choose another rule.")
        MAX_MATRIX_NEURONS.check_amount(net.size)

    def apply(self, net: Network) -> Job[Network]:
        self.check_network(net)
        weights = yield from scale_progress(_copy_weights(net), 0, 0.1)
        yield from scale_progress(self._modify_weights(weights, net), 0.1, 1)
        return net.with_changes(weights=weights)

    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        raise NotImplementedError

    def _create_rng(self, *key: int) -> RandomStream:
        # The tag is part of the seed, so different transforms with one seed are independent.
        name = str(self.__struct_config__.tag).encode()
        return RandomStream(np.random.SeedSequence(np.array([self.seed, *name, *key], np.uint32)))

    def _select_neurons(self, fraction: float, size: int) -> Bools:
        """Return a mask of `fraction` of the neurons; a larger fraction gives a superset."""
        return self._create_rng().draw_permutation(size) < round(fraction * size)


class CutSynapses(_Transform, frozen=True, tag="cut"):
    """w_ij = w_ji = 0, for each pair with probability `share`."""

    share: Annotated[
        float, declare_number("Share cut", 0, 1, "The chance that a pair is parted")
    ] = 0.5

    label = "Cut synapses"
    help = "Remove both directions of randomly chosen synapses"

    @property
    @override
    def description(self) -> str:
        return f"{_format_percent(self.share)} of synapses cut"

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        def create_masks(draws: Floats) -> tuple[Bools, Bools]:
            is_cut = draws < self.share
            return is_cut, is_cut

        return _cut_pairs(weights, self._create_rng(), create_masks)


class CutOneWay(_Transform, frozen=True, tag="cut-one-way"):
    """Either w_ij = 0 or w_ji = 0, for each pair with probability `share`."""

    share: Annotated[
        float, declare_number("Share one-way", 0, 1, "The chance that a pair loses one direction")
    ] = 1.0

    label = "Cut one direction"
    help = "Keep only one of w_ij and w_ji, so that the weights are no longer symmetric"

    @property
    @override
    def description(self) -> str:
        return f"{_format_percent(self.share)} of pairs one-way"

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        def create_masks(draws: Floats) -> tuple[Bools, Bools]:
            return draws < self.share / 2, draws >= 1 - self.share / 2

        return _cut_pairs(weights, self._create_rng(), create_masks)


class KillNeurons(_Transform, frozen=True, tag="kill"):
    """Sets all incoming and outgoing weights of the fraction `share` of the neurons to 0."""

    share: Annotated[
        float, declare_number("Share killed", 0, 1, "The share of neurons that die")
    ] = 0.3

    label = "Kill neurons"
    help = "Take every synapse from randomly chosen neurons"

    @property
    @override
    def description(self) -> str:
        return f"{_format_percent(self.share)} of neurons killed"

    def select_dead_neurons(self, size: int) -> Bools:
        return self._select_neurons(self.share, size)

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        alive = ~self.select_dead_neurons(net.size)
        for rows, progress in _split_rows(net.size):
            weights[rows] *= np.outer(alive[rows], alive)
            yield progress


class WeightNoise(_Transform, frozen=True, tag="weight-noise"):
    """w_ij and w_ji gain the same Gaussian noise, of `strength` times the weights' RMS."""

    strength: Annotated[
        float, declare_number("Noise", 0, 100, "Its standard deviation, in typical (RMS) weights")
    ] = 1.0

    label = "Add noise to weights"
    help = "Add the same random amount to both directions of each synapse"

    @property
    @override
    def description(self) -> str:
        return f"Weight noise of {format_number(self.strength)} × RMS"

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        deviation = self.strength * _compute_rms(weights)
        draw = _draw_cached_noise if net.size <= _MAX_CACHED_NOISE_SIZE else _draw_noise
        for (rows, progress), unit_noise in zip(
            _split_rows(net.size), draw(self.seed, net.size), strict=True
        ):
            noise = deviation * unit_noise
            weights[rows, : rows.stop] += noise
            weights[: rows.stop, rows] += noise.T
            yield progress


def _draw_noise(seed: int, size: int) -> Iterator[Floats]:
    """Yield a strictly lower triangular matrix of standard normal values, in blocks of rows."""
    rng = WeightNoise(seed=seed)._create_rng()
    for rows, _ in _split_rows(size):
        is_lower = np.tri(rows.stop - rows.start, rows.stop, rows.start - 1, dtype=bool)
        noise = np.zeros(is_lower.shape)
        noise[is_lower] = rng.draw_normal(int(np.count_nonzero(is_lower)))
        yield noise


@lru_cache(maxsize=1)
def _draw_cached_noise(seed: int, size: int) -> list[Floats]:
    """An experiment or a slider applies many strengths with one seed."""
    return list(_draw_noise(seed, size))


class ClipToSign(_Transform, frozen=True, tag="clip"):
    """w_ij = sign(w_ij) times the weights' RMS: a synapse keeps one bit."""

    label = "Clip weights to their sign"
    help = "Give every synapse the same strength, and keep only its sign"

    @property
    @override
    def description(self) -> str:
        return "Weights clipped to their sign"

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        magnitude = _compute_rms(weights)
        for rows, progress in _split_rows(net.size):
            # The rounding residue of a zero weight must map to 0, not to its sign.
            weights[rows] = (
                magnitude * np.sign(weights[rows]) * (np.abs(weights[rows]) > 1e-9 * magnitude)
            )
            yield progress


class DalesLaw(_Transform, frozen=True, tag="dale"):
    """Each neuron keeps only its excitatory outputs, or only its inhibitory ones.

    With a fraction q of inhibitory neurons, their outputs are scaled by (1 − q)/q for balance.
    """

    inhibitory: Annotated[
        float, declare_number("Share inhibitory", 0.01, 0.99, "About 0.2 of neurons in the cortex")
    ] = 0.2

    label = "Obey Dale’s law"
    help = "Make each neuron purely excitatory or purely inhibitory"

    @property
    @override
    def description(self) -> str:
        return f"Dale’s law, {_format_percent(self.inhibitory)} inhibitory"

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        inhibitory_mask = self._select_neurons(self.inhibitory, net.size)
        balance = (1 - self.inhibitory) / self.inhibitory
        for rows, progress in _split_rows(net.size):
            row_block = weights[rows]
            row_block[:] = np.where(
                inhibitory_mask, balance * np.minimum(row_block, 0), np.maximum(row_block, 0)
            )
            yield progress


class Unlearning(_Transform, frozen=True, tag="unlearn"):
    """Each dream relaxes from a random state to s, and then W −= (ε/N) s sᵀ, off the diagonal."""

    dreams: Annotated[
        int, declare_number("Dreams", 0, 100_000, "How many states are unlearned")
    ] = 20
    rate: Annotated[
        float, declare_number("Rate ε", 0, 1000, "A dream’s strength, where Hebb’s γ = 1/N gives 1")
    ] = 0.05

    label = "Unlearn"
    help = "Weaken the states that random starts fall into, most of which are spurious"

    @property
    @override
    def description(self) -> str:
        return f"{format_count(self.dreams, 'dream')} unlearned"

    @override
    def check_network(self, net: Transformable) -> None:
        super().check_network(net)
        MAX_UNLEARNING_COST.check_amount(self.dreams * net.size**2)

    @override
    def _modify_weights(self, weights: Floats, net: Network) -> Job[None]:
        return self.unlearn_dreams(weights, net, range(self.dreams))

    def unlearn_dreams(self, weights: Floats, net: Network, dreams: range) -> Job[None]:
        """Unlearn `dreams` from `weights`, in place. Each dream is seeded by its own index."""
        size, initial_net = net.size, net.with_changes(weights=weights)
        # The views follow `weights`, and unlearning preserves symmetry.
        outgoing_rows = list(weights if initial_net.is_symmetric else weights.T)
        # The dreams add at most this rounding error to the tolerance of a sum.
        tolerance = RELATIVE_TOLERANCE * self.rate * self.dreams
        band = initial_net.decision_band.widen_for_ties(tolerance, net.ties)
        band = band.divide_bounds(net.output_step)
        diagonal, row_slices = weights.diagonal().copy(), _split_rows(size)
        sweeps_per_test = max(1, min(5, _DREAM_UPDATES_PER_SLICE // size))
        for index, dream in enumerate(dreams):
            rng = self._create_rng(dream)
            schedule = UpdateSchedule(seed=rng.draw_integers(2**31, 1).item())
            on_mask = rng.draw_uniform(size) < 0.5
            sums = weights @ net.compute_outputs(to_spins(on_mask)) / net.output_step
            on_flags = on_mask.tolist()
            for _ in run_until_settled(
                outgoing_rows, sums, on_flags, band, schedule, _MAX_DREAM_SWEEPS, sweeps_per_test
            ):
                yield index / len(dreams)
            state = convert_to_spins(on_flags).astype(np.float64)
            for rows, _ in row_slices:
                weights[rows] -= (self.rate / size * state[rows, None]).dot(state[None])
            np.fill_diagonal(weights, diagonal)


Transform = CutSynapses | CutOneWay | KillNeurons | WeightNoise | ClipToSign | DalesLaw | Unlearning


def apply_transforms(net: Network, transforms: tuple[Transform, ...]) -> Job[Network]:
    """Return `net` with `transforms` applied in order."""
    for index, transform in enumerate(transforms):
        start, end = index / len(transforms), (index + 1) / len(transforms)
        net = yield from scale_progress(transform.apply(net), start, end)
    return net


def check_total_work(transforms: tuple[Transform, ...], size: int) -> None:
    """Apply the limits to all of `transforms` together."""
    MAX_TRANSFORMS.check_amount(len(transforms))
    dream_count = sum(change.dreams for change in transforms if isinstance(change, Unlearning))
    MAX_DREAMS.check_amount(dream_count)
    MAX_UNLEARNING_COST.check_amount(dream_count * size**2)


def find_dead_neurons(transforms: tuple[Transform, ...], size: int) -> Bools:
    killed = [
        transform.select_dead_neurons(size)
        for transform in transforms
        if isinstance(transform, KillNeurons)
    ]
    return np.asarray(np.any([np.zeros(size, bool), *killed], axis=0))


def silence_dead_neurons(
    thresholds: Floats | None, transforms: tuple[Transform, ...], size: int
) -> Floats | None:
    """Return `thresholds` with θ = 1 for dead neurons, which have no input and so turn off."""
    dead = find_dead_neurons(transforms, size)
    return (
        np.where(dead, 1.0, 0 if thresholds is None else thresholds) if dead.any() else thresholds
    )


def _copy_weights(net: Network) -> Job[Floats]:
    weights, all_neurons = np.empty((net.size, net.size)), np.arange(net.size)
    for rows, progress in _split_rows(net.size):
        weights[rows] = net.compute_weight_block(all_neurons[rows], all_neurons)
        yield progress
    return weights


def _split_rows(size: int) -> list[tuple[slice, float]]:
    """Return (rows, progress) pairs that split a matrix into blocks of about 1 ms of work."""
    return [(rows, rows.stop / size) for rows in split_range(size, _WEIGHTS_PER_SLICE // size)]


def _cut_pairs(
    weights: Floats, rng: RandomStream, create_masks: Callable[[Floats], tuple[Bools, Bools]]
) -> Job[None]:
    """Draw a number for each pair i > j; `create_masks` says whether to cut w_ij, and w_ji."""
    for rows, progress in _split_rows(len(weights)):
        is_lower = np.tri(rows.stop - rows.start, rows.stop, rows.start - 1, dtype=bool)
        incoming, outgoing = np.zeros((2, *is_lower.shape), bool)
        draws = rng.draw_uniform(int(np.count_nonzero(is_lower)))
        incoming[is_lower], outgoing[is_lower] = create_masks(draws)
        weights[rows, : rows.stop] *= ~incoming
        weights[: rows.stop, rows] *= np.ascontiguousarray(~outgoing.T)
        yield progress


def _compute_rms(weights: Floats) -> float:
    pair_count = max(1, len(weights) * (len(weights) - 1))
    return float(np.linalg.norm(weights) / np.sqrt(pair_count))


def _format_percent(fraction: float) -> str:
    return f"{format_number(100 * fraction, 3)}%"
