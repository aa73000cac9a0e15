"""The learned state of an associator: its pairs, its rule and the derived weights."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from core.arrays import Floats, Ints
from core.document.circuit import MAX_DRAWN_SYNAPSES, find_strongest_weights
from core.document.document import FrozenStruct
from core.document.naming import find_name_index, find_unused_letter
from core.document.validation import compute_packed_size
from core.errors import InputError
from core.jobs import Job
from core.limits import MAX_DOCUMENT_BYTES, MAX_PATTERN_CELLS, SizeLimit
from core.models.associator import association
from core.models.associator.layer import AssociatorLayer, LayerId
from core.parameters import declare_choice, declare_number, declare_option
from core.vectors import compute_norms, multiply_matrices, normalize_vectors

AssociatorRule = Literal["hebb", "pseudo-inverse", "delta", "willshaw"]
LINEAR_RULES = ("hebb", "pseudo-inverse", "delta")
RULE_TITLES: dict[str, str] = {
    "hebb": "Hebb",
    "pseudo-inverse": "Pseudo-inverse",
    "delta": "Delta rule",
    "willshaw": "Willshaw",
}
EQUATIONS = {
    "hebb": "ΔW = γ g fᵀ",
    "pseudo-inverse": "W = G F⁺",
    "delta": "ΔW = η (g − W f) fᵀ / |f|²",
    "willshaw": "W = min(1, Σ g fᵀ), for 1/0 vectors",
}
DELTA_PAIR_LIMIT = SizeLimit(2_048, "pairs for the delta rule")
MAX_ERROR_PAIRS = 64


class KeyValuePair(Struct, frozen=True, forbid_unknown_fields=True):
    """An association of a key of layer f with a value of layer g, by their vector indices."""

    key: int
    value: int
    name: str = ""


class AssociativeMemory(FrozenStruct, frozen=True, kw_only=True):
    keys: AssociatorLayer = field(
        default_factory=lambda: AssociatorLayer(title="Layer f", noun="key")
    )
    values: AssociatorLayer = field(
        default_factory=lambda: AssociatorLayer(title="Layer g", noun="value")
    )
    pairs: tuple[KeyValuePair, ...] = ()
    rule: Annotated[
        AssociatorRule, declare_choice("Rule", RULE_TITLES, "How the weights follow from the pairs")
    ] = "hebb"
    gamma: Annotated[
        float, declare_number("Learning rate γ", 0, 10, "Hebb's rule adds γ·gᵢ·fⱼ to each weight")
    ] = 0.5
    normalise: Annotated[
        bool,
        declare_option("Normalise keys", "Scale f to length 1, both in learning and in recall"),
    ] = False
    eta: Annotated[
        float,
        declare_number(
            "Correction η", 0.001, 1.9, "The share of its error that each pair corrects"
        ),
    ] = 0.5
    passes: Annotated[
        int,
        declare_number("Passes", 1, 1000, "How often the delta rule goes through all the pairs"),
    ] = 20
    is_bipolar: Annotated[
        bool,
        declare_option(
            "Store 1/0 as ±1", "Learn from +1 and −1. A recall takes its input as it is"
        ),
    ] = False

    def validate_fields(self) -> None:
        self.keys.validate_fields()
        self.values.validate_fields()
        self.check_pair_limit(0)
        keys, values = range(len(self.keys.names)), range(len(self.values.names))
        for pair in self.pairs:
            if pair.key not in keys or pair.value not in values:
                raise InputError(
                    f"`pairs` contains key index {pair.key} and value index {pair.value}; "
                    f"expected indices below {len(keys)} and {len(values)}."
                )

    def check_pair_limit(self, additional_count: int) -> None:
        pair_count = len(self.pairs) + additional_count
        MAX_PATTERN_CELLS.check_amount(pair_count * max(self.keys.size, self.values.size))
        # Refuse before allocating what `validate_document` would refuse afterwards.
        if additional_count:
            added = np.broadcast_to(0.0, (additional_count, self.keys.size + self.values.size))
            arrays = (self.keys.vectors, self.values.vectors, added)
            MAX_DOCUMENT_BYTES.check_amount(sum(map(compute_packed_size, arrays)))
        if self.rule == "delta":
            DELTA_PAIR_LIMIT.check_amount(pair_count)

    def get_layer(self, side: LayerId) -> AssociatorLayer:
        return self.keys if side == "f" else self.values

    def with_layer(self, side: LayerId, layer: AssociatorLayer) -> Self:
        return replace(self, keys=layer) if side == "f" else replace(self, values=layer)

    # Pairs

    @cached_property
    def pair_labels(self) -> list[str]:
        keys, values = self.keys.names, self.values.names
        return [pair.name or f"{keys[pair.key]} → {values[pair.value]}" for pair in self.pairs]

    def get_pair_index(self, pair: int | str) -> int:
        """Resolve `pair`, a label or an index, to a valid index; otherwise raise."""
        if isinstance(pair, str):
            return find_name_index(pair, self.pair_labels, "pair")
        if not 0 <= pair < len(self.pairs):
            raise InputError(f"There is no pair {pair}; expected 0 ≤ index < {len(self.pairs)}.")
        return pair

    def learn_pair(self, key: Floats, value: Floats) -> Self:
        """Add the pair (`key`, `value`). New vectors get generated names, such as B and B′."""
        self.check_pair_limit(1)
        value_names = self.values.names if self.values.find_vector(value) is None else ()
        name = find_unused_letter({*self.keys.names, *(name.rstrip("′") for name in value_names)})
        keys, i = self.keys.ensure_vector(key, name)
        values, j = self.values.ensure_vector(value, f"{name}′")
        return replace(self, keys=keys, values=values, pairs=(*self.pairs, KeyValuePair(i, j)))

    def with_pairs(self, keys: Floats, values: Floats, names: Sequence[str]) -> Self:
        """Add one pair per row. Keys get `names`, and values the same names with a prime."""
        self.check_pair_limit(len(names))
        i, j = len(self.keys.names), len(self.values.names)
        extended_keys = self.keys.add_vectors(keys, names)
        extended_values = self.values.add_vectors(
            values, [f"{name}′" for name in extended_keys.names[i:]]
        )
        pairs = (*self.pairs, *(KeyValuePair(i + p, j + p) for p in range(len(names))))
        return replace(self, keys=extended_keys, values=extended_values, pairs=pairs)

    def remove_vector(self, side: LayerId, index: int) -> Self:
        """Remove vector `index` of layer `side`, and all pairs that reference it."""
        field_name = "key" if side == "f" else "value"
        indexed_pairs = ((pair, getattr(pair, field_name)) for pair in self.pairs)
        pairs = tuple(
            replace(pair, **{field_name: i - (i > index)})
            for pair, i in indexed_pairs
            if i != index
        )
        return replace(
            self.with_layer(side, self.get_layer(side).remove_vector(index)), pairs=pairs
        )

    @cached_property
    def pair_indices(self) -> Ints:
        """Shape (P, 2): the key index and value index of each pair."""
        return np.array([(pair.key, pair.value) for pair in self.pairs], dtype=np.int64).reshape(
            -1, 2
        )

    def scale_keys(self, keys: Floats) -> Floats:
        """Return `keys` as the synapses receive them: as 1/0, with unit norm, or unchanged."""
        if self.rule == "willshaw":
            return (keys > 0).astype(np.float64)
        return normalize_vectors(keys) if self.normalise else keys

    def encode_values(self, values: Floats) -> Floats:
        """Return `values` as the rule learns them."""
        if self.rule == "willshaw":
            return (values > 0).astype(np.float64)
        return np.where(values > 0, 1.0, -1.0) if self.is_bipolar else values

    def encode_keys(self, keys: Floats) -> Floats:
        return self.scale_keys(self.encode_values(keys))

    @cached_property
    def paired_keys(self) -> Floats:
        return self.encode_keys(self.keys.vectors[self.pair_indices[:, 0]])

    @cached_property
    def paired_values(self) -> Floats:
        return self.encode_values(self.values.vectors[self.pair_indices[:, 1]])

    @cached_property
    def value_norms(self) -> Floats:
        return compute_norms(self.paired_values)

    # Weights

    @cached_property
    def readout_vectors(self) -> Floats:
        """D, such that W = Σₚ gₚ dₚᵀ, before Willshaw's rule clips it."""
        if self.rule == "willshaw":
            return self.paired_keys
        if self.rule == "hebb":
            return association.compute_hebb_duals(self.paired_keys, self.gamma)
        if self.rule == "delta":
            return association.compute_delta_duals(self.paired_keys, self.eta, self.passes)
        return association.compute_pseudo_inverse_duals(self.paired_keys)

    @cached_property
    def weight_matrix(self) -> Floats:
        weights = multiply_matrices(self.paired_values.T, self.readout_vectors)
        return np.minimum(weights, 1, out=weights) if self.rule == "willshaw" else weights

    @cached_property
    def sampled_keys(self) -> Floats:
        """The key of each of the first `MAX_ERROR_PAIRS` pairs, as a recall receives it."""
        return self.scale_keys(self.keys.vectors[self.pair_indices[:MAX_ERROR_PAIRS, 0]])

    @cached_property
    def pair_recalls(self) -> Floats:
        """W f for each of `sampled_keys`."""
        return multiply_matrices(self.sampled_keys, self.weight_matrix.T)

    @cached_property
    def strongest_weights(self) -> tuple[Ints, int]:
        """The flat indices of the weights to draw, and the count of non-zero weights."""
        return find_strongest_weights(self.weight_matrix.ravel(), MAX_DRAWN_SYNAPSES), int(
            np.count_nonzero(self.weight_matrix)
        )

    def iterate_buffer_sizes(self) -> Iterator[tuple[int, int]]:
        """Yield (id, bytes) of each cached array that has been computed."""
        arrays = (value for value in vars(self).values() if isinstance(value, np.ndarray))
        return ((id(array), array.nbytes) for array in arrays)

    def compare_rules(self) -> Job[Floats]:
        """Return the recall error after 0, 1, 2, ... passes, one row per `LINEAR_RULES`."""
        DELTA_PAIR_LIMIT.check_amount(len(self.pairs))
        keys, values = self.paired_keys, self.paired_values
        hebb_error = self._compute_recall_error(association.compute_hebb_duals(keys, self.gamma))
        yield 0.0
        pseudo_inverse_error = self._compute_recall_error(
            association.compute_pseudo_inverse_duals(keys)
        )
        errors: list[float] = []
        for error in islice(
            association.iterate_delta_errors(keys, values, self.eta), self.passes + 1
        ):
            yield len(errors) / self.passes
            errors.append(error)
        return np.array([[hebb_error] * len(errors), [pseudo_inverse_error] * len(errors), errors])

    def _compute_recall_error(self, readout_vectors: Floats) -> float:
        recalled = association.recall_values(self.paired_keys, self.paired_values, readout_vectors)
        return association.compute_recall_error(self.paired_values, recalled)
