"""The pictures, bars and tables that the views of a Boltzmann machine show."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.models.boltzmann import exact
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.machine import Phase, Phases
from core.patterns.notation import format_spins
from core.random_stream import RandomStream
from core.tables import LazyRows, Row, Table, create_matrix_table, round_cell

MAX_BARS = 16
MAX_ROW_PICTURE_LENGTH = 12  # longer patterns without a picture's shape are wrapped


def get_picture_shape(document: BoltzmannDocument) -> tuple[int, int]:
    """The rows and columns in which a pattern is drawn. The last row may be incomplete."""
    count = document.visible_count
    is_short = count <= MAX_ROW_PICTURE_LENGTH
    width = document.picture_width or (count if is_short else math.ceil(math.sqrt(count)))
    return math.ceil(count / width), width


def reshape_pictures(document: BoltzmannDocument, rows: np.ndarray, padding: float) -> Floats:
    """Return the visible units of `rows` with shape (pictures, rows, columns)."""
    shape = get_picture_shape(document)
    pictures = np.full((len(rows), math.prod(shape)), padding, float)
    visible_rows = rows[:, : document.visible_count]
    pictures[:, : document.visible_count] = visible_rows
    return pictures.reshape(-1, *shape)


def draw_phase_states(document: BoltzmannDocument, phases: Phases, count: int) -> list[Floats]:
    """Return up to `count` ±1 states of each phase: its own samples, or exact draws from it."""
    stream = RandomStream([document.seed, document.trained])

    def draw_states(phase: Phase) -> Floats:
        if document.averages == "exact":
            cumulative = phase.probabilities.cumsum()
            means = phase.states[cumulative[:-1].searchsorted(stream.draw_uniform(count), "right")]
        else:  # the window moves, since a batch may hold the same patterns in every update
            start = document.trained % len(phase.states)
            means = np.roll(phase.states, -start, axis=0)[:count]
        return np.where(stream.draw_uniform(means.shape) < (1 + means) / 2, 1.0, -1.0)

    return [draw_states(phase) for phase in phases]


def compute_sample_means(document: BoltzmannDocument) -> Floats:
    """The mean of each visible unit over the samples."""
    means: Floats = document.sample_states[:, : document.visible_count].mean(axis=0)
    return means


def get_features(document: BoltzmannDocument) -> Floats:
    """One row for each hidden unit: its weights from the visible units."""
    return document.machine.weights[: document.visible_count, -document.hidden :].T


def build_feature_table(document: BoltzmannDocument) -> Table:
    names = [document.get_neuron_name(unit) for unit in range(document.size)]
    visible_count = document.visible_count
    hidden_names, visible_names = names[visible_count:], names[:visible_count]
    return create_matrix_table("unit", hidden_names, visible_names, get_features(document))


class DistributionBars(NamedTuple):
    """`data` and `model` have one more element than `states` if some states share a last bar."""

    states: Floats
    data: Floats
    model: Floats


def compute_distribution_bars(document: BoltzmannDocument) -> DistributionBars:
    """Every state if there are few. Otherwise the most frequent data, then all others together."""
    states = exact.list_states(document.visible_count)
    frequencies, probabilities = document.frequencies, document.distribution.probabilities
    if len(states) <= MAX_BARS:
        return DistributionBars(states, frequencies, probabilities)
    bar_count = min(MAX_BARS, np.count_nonzero(frequencies))
    shown: Ints = np.argsort(-frequencies, kind="stable")[:bar_count]
    data, model = (
        np.append(values[shown], np.delete(values, shown).sum())
        for values in (frequencies, probabilities)
    )
    return DistributionBars(states[shown], data, model)


def build_distribution_table(document: BoltzmannDocument) -> Table:
    states = exact.list_states(document.visible_count).astype(np.int8)
    frequencies, log_probabilities = document.frequencies, document.distribution.log_probabilities

    def create_row(index: int) -> Row:
        q, log_p = float(frequencies[index]), float(log_probabilities[index])
        term = q * (math.log(q) - log_p) if q else 0.0
        return format_spins(states[index]), *map(round_cell, (q, math.exp(log_p), term))

    return Table(("state", "data q", "machine p", "q ln(q/p)"), LazyRows(len(states), create_row))


def build_sample_table(document: BoltzmannDocument) -> Table:
    names = [document.get_neuron_name(unit) for unit in range(document.size)]
    row_names = [str(index + 1) for index in range(len(document.sample_states))]
    return create_matrix_table("sample", row_names, names, document.sample_states.astype(float))


def compute_feature_limit(features: Floats) -> float:
    """The weight drawn in full colour. It clips outliers, which would leave the rest pale."""
    return min(float(np.abs(features).max()), 4 * float(features.std())) or 1.0
