"""Hebbian learning and Hopfield networks, without a GUI. See docs/scripting.md."""

lazy from core.analysis.attractors.state_graph import state_space
lazy from core.errors import InputError
lazy from core.files.networks import load_network, save_network
lazy from core.files.patterns import read_patterns
lazy from core.hopfield.network import Network
lazy from core.hopfield.recall import anneal_network, recall, recall_many

__all__ = [
    "InputError",
    "Network",
    "anneal_network",
    "load_network",
    "read_patterns",
    "recall",
    "recall_many",
    "save_network",
    "state_space",
]
