"""One presentation of inputs to f and g, caching the values that do not depend on the clock."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from core.arrays import Bools, Floats, Ints
from core.models.associator import association
from core.models.associator.memory import MAX_ERROR_PAIRS, AssociativeMemory
from core.models.associator.readout import BamState, Readout, run_bam
from core.vectors import MIN_NORM, compute_cosines, compute_norms, multiply_matrices

MIN_RELATIVE_MAGNITUDE = 5e-5  # of the largest term; less is invisible at four digits
_PIN_INDEPENDENT_CACHES = {
    "pair_coefficients",
    "nearest_pair",
    "clipping_correction",
    "_learned_recall",
}


class AssociatorPinnedWeight(Struct, frozen=True, forbid_unknown_fields=True):
    """A manually set weight that learning does not change. Indices are within each layer."""

    post: int
    pre: int
    value: float


class RecallComponent(NamedTuple):
    """One additive term of a recall."""

    label: str
    activity: Floats
    kind: Literal["crosstalk", "clipping", "manual"] = "crosstalk"


class AssociatorTrial:
    def __init__(
        self,
        memory: AssociativeMemory,
        pins: tuple[AssociatorPinnedWeight, ...],
        key: Floats,
        input_g: Floats,
        readout: Readout,
    ) -> None:
        self.readout = readout
        self.memory, self.pins, self.key, self.input_g = memory, pins, key, input_g
        self.f = memory.scale_keys(key)
        self.is_key_zero = bool(compute_norms(key) < MIN_NORM)

    @cached_property
    def learned_trial(self) -> AssociatorTrial:
        """The trial with the same inputs, after they have been learned as a pair."""
        memory = self.memory.learn_pair(self.key, self.input_g)
        return AssociatorTrial(memory, self.pins, self.key, self.input_g, self.readout)

    @cached_property
    def encoded_pair(self) -> tuple[Floats, Floats]:
        """f and g as the rule learns them."""
        return self.memory.encode_keys(self.key), self.memory.encode_values(self.input_g)

    def with_pins(self, pins: tuple[AssociatorPinnedWeight, ...]) -> AssociatorTrial:
        """Return a trial with other `pins`, reusing the cached values that they leave valid."""
        trial = AssociatorTrial(self.memory, pins, self.key, self.input_g, self.readout)
        vars(trial).update({k: v for k, v in vars(self).items() if k in _PIN_INDEPENDENT_CACHES})
        if "learned_trial" in vars(self):
            trial.learned_trial = self.learned_trial.with_pins(pins)
        return trial

    def get_weights(self, rows: Ints, columns: Ints) -> Floats:
        """Return the weights at `rows` and `columns`, which are broadcast together."""
        weights = self.memory.weight_matrix.take(rows * len(self.f) + columns)
        for pin in self.pins:
            weights[(rows == pin.post) & (columns == pin.pre)] = pin.value
        return weights

    def iterate_buffer_sizes(self) -> Iterator[tuple[int, int]]:
        yield from self.memory.iterate_buffer_sizes()
        if "learned_trial" in vars(self):
            yield from self.learned_trial.memory.iterate_buffer_sizes()

    # Recall

    @cached_property
    def pair_coefficients(self) -> Floats:
        """dₚ·f: the coefficient of each pair's value in the recall."""
        return multiply_matrices(self.memory.readout_vectors, self.f)

    @cached_property
    def pin_correction(self) -> Floats:
        """The change in W f that the pinned weights cause, relative to the learned weights."""
        correction = np.zeros(len(self.input_g))
        for pin in self.pins:
            correction[pin.post] += (
                pin.value - self.memory.weight_matrix[pin.post, pin.pre]
            ) * self.f[pin.pre]
        return correction

    @cached_property
    def clipping_correction(self) -> Floats:
        """The change in W f that Willshaw's clipping causes."""
        if self.memory.rule != "willshaw":
            return np.zeros(len(self.input_g))
        unclipped = self.pair_coefficients @ self.memory.paired_values
        return np.asarray(self._learned_recall - unclipped)

    @cached_property
    def sums(self) -> Floats:
        return self.input_g + self.recalled_activity

    @cached_property
    def outputs(self) -> Floats:
        return self.readout.compute_outputs(self.sums, self.f)

    @cached_property
    def bam_states(self) -> list[BamState]:
        """The start of a recall in both directions, and the state after each pass."""
        weights = self.memory.weight_matrix.copy() if self.pins else self.memory.weight_matrix
        for pin in self.pins:
            weights[pin.post, pin.pre] = pin.value
        f, g = self.encoded_pair if self.memory.rule == "willshaw" else (self.key, self.input_g)
        return run_bam(weights, f, g, self.readout)

    @cached_property
    def recalled_activity(self) -> Floats:
        """W f."""
        terms = np.column_stack([self._learned_recall, self.pin_correction])
        return multiply_matrices(terms, np.ones(2))

    @cached_property
    def _learned_recall(self) -> Floats:
        """W f without the pinned weights."""
        if self.memory.rule == "willshaw":
            return np.asarray(self.memory.weight_matrix @ self.f)
        return multiply_matrices(self.memory.paired_values.T, self.pair_coefficients)

    @cached_property
    def nearest_pair(self) -> int | None:
        """The index of the pair whose key has the largest |cosine| with f; None if all are 0."""
        similarities = np.abs(compute_cosines(self.memory.paired_keys, self.f[None])[:, 0])
        return int(np.argmax(similarities.round(12))) if similarities.any() else None

    @cached_property
    def target(self) -> Floats:
        """The value that a perfect recall would give."""
        if self.nearest_pair is None:
            return np.zeros(len(self.input_g))
        value: Floats = self.memory.paired_values[self.nearest_pair]
        return value

    @cached_property
    def signal_mask(self) -> Bools:
        """The mask of the pairs that count as signal: the nearest pair and its duplicates."""
        pair_indices = self.memory.pair_indices
        if self.nearest_pair is None:
            return np.zeros(len(pair_indices), dtype=np.bool_)
        match_mask: Bools = (pair_indices == pair_indices[self.nearest_pair]).all(axis=1)
        return match_mask

    @cached_property
    def signal(self) -> Floats:
        return float(self.pair_coefficients[self.signal_mask].sum()) * self.target

    @cached_property
    def crosstalk(self) -> Floats:
        return multiply_matrices(
            self.memory.paired_values.T, self.pair_coefficients * ~self.signal_mask
        )

    def split_recall(self, max_crosstalk_terms: int) -> list[RecallComponent]:
        """Return the signal, the largest crosstalk terms, the remainder and the pin correction."""
        values, labels = self.memory.paired_values, self.memory.pair_labels
        magnitudes = np.abs(self.pair_coefficients) * self.memory.value_norms * ~self.signal_mask
        crosstalk_pairs = np.argsort(-magnitudes, kind="stable")[: np.count_nonzero(magnitudes)]
        components = [
            RecallComponent(
                "" if self.nearest_pair is None else labels[self.nearest_pair], self.signal
            )
        ]
        components += [
            RecallComponent(labels[p], self.pair_coefficients[p] * values[p])
            for p in crosstalk_pairs[:max_crosstalk_terms]
        ]
        if len(remaining_pairs := crosstalk_pairs[max_crosstalk_terms:]):
            components.append(
                RecallComponent(
                    f"{len(remaining_pairs):,} more",
                    self.pair_coefficients[remaining_pairs] @ values[remaining_pairs],
                )
            )
        corrections = (
            RecallComponent("clipping at 1", self.clipping_correction, "clipping"),
            RecallComponent("hand edits", self.pin_correction, "manual"),
        )
        return components + [each for each in corrections if each.activity.any()]

    @cached_property
    def value_coefficients(self) -> Floats:
        """The coefficient of each named value in the recall."""
        count = len(self.memory.values.names)
        return np.bincount(self.memory.pair_indices[:, 1], self.pair_coefficients, count).astype(
            np.float64
        )

    @cached_property
    def recalled_values(self) -> list[tuple[str, float]]:
        """The (name, coefficient) of each value in the recall, by descending magnitude."""
        values = self.memory.values
        magnitudes = np.abs(self.value_coefficients) * compute_norms(values.vectors)
        count = np.count_nonzero(magnitudes > MIN_RELATIVE_MAGNITUDE * magnitudes.max(initial=0))
        order = np.argsort(-magnitudes, kind="stable")[:count]
        return [(values.names[i], float(self.value_coefficients[i])) for i in order]

    @cached_property
    def pair_errors(self) -> Floats:
        """|g − W f|, or the count of wrong outputs, of the first `MAX_ERROR_PAIRS` pairs."""
        memory = self.memory
        keys, values = memory.sampled_keys, memory.paired_values[:MAX_ERROR_PAIRS]
        recalled = memory.pair_recalls.copy()
        for pin in self.pins:
            weight_change = pin.value - memory.weight_matrix[pin.post, pin.pre]
            recalled[:, pin.post] += weight_change * keys[:, pin.pre]
        if not self.readout.is_linear:
            outputs = map(self.readout.compute_outputs, recalled, keys, strict=True)
            on_mask = np.reshape([*outputs], values.shape) > 0
            error_mask = on_mask != (values > 0)
            return np.asarray(np.count_nonzero(error_mask, axis=1), np.float64)
        errors = compute_norms(values - recalled)
        scales = memory.value_norms[:MAX_ERROR_PAIRS]
        tolerance = association.RECALL_ERROR_TOLERANCE * scales.max(initial=0)
        return np.where(errors > tolerance, errors, 0.0)

    @cached_property
    def is_exact(self) -> bool:
        """Whether the recall is the nearest pair's value, to within rounding."""
        error = association.compute_recall_error(self.target[None], self.recalled_activity)
        return self.nearest_pair is not None and error == 0
