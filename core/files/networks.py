"""Saves and loads the networks of scripts as .hebb documents."""

import os
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from core.document.validation import validate_document
from core.errors import InputError
from core.files import hebb
from core.files.weights import replace_weights
from core.hopfield.network import Network, Training
from core.hopfield.validation import validate_state
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import add_memories, create_picture_network
from core.models.hopfield.presets import create_network


def save_network(
    net: Network, path: str | os.PathLike[str], state: ArrayLike | None = None
) -> None:
    """Write a .hebb file that the window opens, with `state` on its canvas."""
    if Path(path).suffix.lower() != hebb.SUFFIX:
        raise InputError(f"`path` must end in {hebb.SUFFIX}, not “{Path(path).name}”.")
    hebb.save_document(create_network_document(net, state), Path(path))


def load_network(path: str | os.PathLike[str]) -> Network:
    """Return the Hopfield network of a .hebb file, with its conventions and manual edits."""
    document = hebb.load_document(Path(path))
    if not isinstance(document, HopfieldDocument):
        raise InputError(
            f"{Path(path).name} holds the model “{document.model_name}”; "
            "expected a Hopfield network."
        )
    net = document.network.with_changes()  # a copy, since documents share cached networks
    net.origin, net.pattern_shape = document, document.shape
    return net


def create_network_document(net: Network, state: ArrayLike | None = None) -> HopfieldDocument:
    """Return a document whose network equals `net`.

    Without `state`, it has the loaded file's state, the first pattern, or all neurons on.
    """
    if not isinstance(net, Network):
        raise InputError(f"`net` must be a Network, not {type(net).__name__}.")
    if isinstance(net.origin, HopfieldDocument):
        document = net.origin
    else:
        document = (
            _create_stored_document(net) if len(net.patterns) else _create_given_document(net)
        )
        thresholds = net.extra_thresholds
        document = replace(document, units=net.units, ties=net.ties, thresholds=thresholds)
    if state is not None:
        document = document.with_cue(validate_state(state, net.size))
    return validate_document(document)


def _create_given_document(net: Network) -> HopfieldDocument:
    document = replace_weights(create_network(net.size), net.weights())
    assert isinstance(document, HopfieldDocument)
    return document


def _create_stored_document(net: Network) -> HopfieldDocument:
    if not isinstance(net.origin, Training):
        raise InputError("`net` must come from from_patterns, from_weights or load_network.")
    rule, self_connections = net.origin
    empty_document = (
        create_picture_network(np.empty((0, *net.pattern_shape), np.int8))
        if net.pattern_shape
        else create_network(net.size)
    )
    configured = replace(empty_document, rule=rule, self_connections=self_connections)
    return add_memories(configured, net.patterns).with_cue(net.patterns[0].copy())
