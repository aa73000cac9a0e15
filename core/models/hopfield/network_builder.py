"""Builds a document's network from its rule, then `given`, `transforms` and `pins`."""

from collections import deque
from typing import NamedTuple

from core.arrays import Bools, Floats, Spins
from core.document.document import is_shallow_equal
from core.hopfield.network import EnergyFactor, Network, TieRule, Units
from core.hopfield.rules import Dense, Rule
from core.hopfield.transforms import Transform, apply_transforms, silence_dead_neurons
from core.jobs import Job, scale_progress


class PinnedWeight(NamedTuple):
    """A manually set weight that learning does not change."""

    post: int
    pre: int
    weight: float


class NetworkInputs(NamedTuple):
    """The attributes of a `HopfieldDocument` that determine its network."""

    size: int
    patterns: Spins
    memories: Spins | None
    rule: Rule
    units: Units
    given: Floats | None
    transforms: tuple[Transform, ...]
    pins: tuple[PinnedWeight, ...]
    thresholds: Floats | None
    clamped: Bools | None
    ties: TieRule
    self_connections: bool
    energy_factor: EnergyFactor
    sequence: float
    delay: int
    has_weights: bool


class _NetworkCache:
    """A cache of the three most recently built networks, keyed by their inputs.

    Documents do not own their networks: undo keeps many documents, and a network can take 100 MB.
    """

    def __init__(self) -> None:
        self._entries: deque[tuple[tuple[object, ...], Network]] = deque(maxlen=3)

    def get_network(self, cache_key: tuple[object, ...]) -> Network | None:
        for entry_key, network in reversed(self._entries.copy()):
            if is_shallow_equal(entry_key, cache_key):
                return network
        return None

    def add_network(self, cache_key: tuple[object, ...], network: Network, retain: bool) -> Network:
        if retain:
            self._entries.append((cache_key, network))
        return network


_learned_cache = _NetworkCache()
_transformed_cache = _NetworkCache()
_edited_cache = _NetworkCache()


def build_network(inputs: NetworkInputs, retain: bool = True) -> Job[Network]:
    """With `retain` false, the result does not evict cached networks that are in use."""
    base = yield from _build_transformed_network(inputs, retain)
    sequence = (inputs.sequence, inputs.delay) if inputs.sequence and len(base.patterns) else None
    cache_key = (
        base,
        inputs.thresholds,
        inputs.ties,
        inputs.energy_factor,
        inputs.clamped,
        inputs.pins,
        sequence,
    )
    if cached_network := _edited_cache.get_network(cache_key):
        return cached_network
    network = base.with_changes(
        thresholds=silence_dead_neurons(
            inputs.thresholds, inputs.transforms if base.has_weights else (), inputs.size
        ),
        ties=inputs.ties,
        energy_factor=inputs.energy_factor,
        clamped=inputs.clamped,
        pins={(pin.post, pin.pre): pin.weight for pin in inputs.pins if base.has_weights},
        sequence=sequence if base.has_weights else None,
    )
    return _edited_cache.add_network(cache_key, network, retain)


def _build_transformed_network(inputs: NetworkInputs, retain: bool) -> Job[Network]:
    learning_fraction = 0.5 if inputs.transforms else 1.0
    learned = yield from scale_progress(
        _build_learned_network(inputs, retain), 0, learning_fraction
    )
    if not (inputs.transforms and learned.has_weights):
        return learned
    cache_key = (learned, inputs.transforms)
    if cached_network := _transformed_cache.get_network(cache_key):
        return cached_network
    return _transformed_cache.add_network(
        cache_key,
        (yield from scale_progress(apply_transforms(*cache_key), learning_fraction, 1)),
        retain,
    )


def _build_learned_network(inputs: NetworkInputs, retain: bool) -> Job[Network]:
    cache_key = (
        inputs.size,
        inputs.memories,
        inputs.rule,
        inputs.units,
        inputs.given,
        inputs.self_connections,
    )
    if cached_network := _learned_cache.get_network(cache_key):
        return cached_network
    network = yield from Network.learn_patterns(
        inputs.patterns, inputs.rule, inputs.units, inputs.self_connections
    )
    if inputs.given is not None and not isinstance(inputs.rule, Dense):
        network = network.with_changes(
            weights=inputs.given + network.weights() if len(inputs.patterns) else inputs.given
        )
    return _learned_cache.add_network(cache_key, network, retain)
