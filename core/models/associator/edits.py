"""Edits of an associator."""

from typing import Annotated, override

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.document.edits import Edit
from core.document.naming import validate_new_name
from core.errors import InputError
from core.models.associator.document import AssociatorDocument
from core.models.associator.examples import add_pairs, create_grandmother_example, to_vector_matrix
from core.models.associator.layer import (
    LAYER_IDS,
    AssociatorLayer,
    IconName,
    LayerId,
    resize_vectors,
)
from core.models.associator.memory import AssociativeMemory
from core.numbers import format_count
from core.parameters import check_parameters, declare_number, declare_option
from core.random_stream import RandomStream

# The name of one of the layer's vectors, or the vector's elements.
VectorRef = str | tuple[float, ...]


class AssociatorEdit(Edit[AssociatorDocument], frozen=True):
    model = AssociatorDocument


class LearnPair(AssociatorEdit, frozen=True, tag="learn-pair"):
    """Turn learning on, so that a run writes this pair into W. What is left out stays as it is."""

    key: VectorRef | None = None
    value: VectorRef | None = None

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        document.memory.check_pair_limit(1)
        with_inputs = _set_layer_input(_set_layer_input(document, "f", self.key), "g", self.value)
        return replace(with_inputs, mode="learn", clock=0)


class RecallFrom(AssociatorEdit, frozen=True, tag="recall-from"):
    """Turn learning off, so that a run recalls from `key`. Layer g gets `given`, or no input."""

    key: VectorRef | None = None
    given: VectorRef | None = None

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        without_g_input = replace(
            document, input_g=np.zeros(document.post_count), mode="recall", clock=0
        )
        return _set_layer_input(_set_layer_input(without_g_input, "f", self.key), "g", self.given)

    @property
    @override
    def label(self) -> str:
        return "recall"


class ShowVector(AssociatorEdit, frozen=True, tag="show-vector"):
    """Make `vector` the input of layer "f" or "g". Without one, the layer gets no input."""

    layer: LayerId
    vector: VectorRef | None = None

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        zero_vector = (0.0,) * len(document.get_input(self.layer))
        return _set_layer_input(
            document, self.layer, zero_vector if self.vector is None else self.vector
        )


class NameVector(AssociatorEdit, frozen=True, tag="name-vector"):
    """Keep a layer's present input under a name, such as a new smell or voice."""

    layer: LayerId
    name: str
    icon: IconName = ""

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        layer, vector = document.memory.get_layer(self.layer), document.get_input(self.layer)
        layer.check_new_vector(vector)
        name = validate_new_name(self.name, layer.names, layer.noun)
        extended_layer = layer.add_vectors(vector[None], [name])
        return _with_layer(document, self.layer, extended_layer.with_icon(name, self.icon))


class RelabelVector(AssociatorEdit, frozen=True, tag="relabel-vector"):
    """Give a named vector another name, another icon, or both."""

    layer: LayerId
    vector: str
    name: str | None = None
    icon: IconName | None = None

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        layer = document.memory.get_layer(self.layer)
        if self.icon is not None:
            layer = layer.with_icon(self.vector, self.icon)
        if self.name is not None:
            layer = layer.rename_vector(self.vector, self.name)
        return _with_layer(document, self.layer, layer)


class RemoveVector(AssociatorEdit, frozen=True, tag="remove-vector"):
    """Remove a named vector, and forget the pairs that it is part of."""

    layer: LayerId
    vector: str

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        index = document.memory.get_layer(self.layer).get_vector_index(self.vector)
        return document.with_memory(document.memory.remove_vector(self.layer, index))


class AddPairs(AssociatorEdit, frozen=True, tag="add-pairs"):
    """Learn each of `keys` with its value, at once."""

    keys: tuple[tuple[float, ...], ...]
    values: tuple[tuple[float, ...], ...]
    names: tuple[str, ...] = ()

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        keys, values = to_vector_matrix(self.keys, "keys"), to_vector_matrix(self.values, "values")
        return document.with_memory(add_pairs(document.memory, keys, values, self.names))


class EnterPair(AssociatorEdit, frozen=True, tag="enter-pair"):
    """Learn a pair at once. The first pair sets the layers' sizes, and makes the default γ 1."""

    key: tuple[float, ...]
    value: tuple[float, ...]

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        [key], [value] = (to_vector_matrix([each], "numbers") for each in (self.key, self.value))
        if not (document.memory.pairs or document.pins):
            document = _prepare_first_pair(document, len(key), len(value))
        document.memory.keys.check_length(len(key))
        document.memory.values.check_length(len(value))
        if not key.any():
            raise InputError("The key is all zeros, so it would change no weight.")
        document = replace(document, memory=document.memory.learn_pair(key, value))
        if document.readout.is_bidirectional and len(document.memory.pairs) == 1:
            document = document.fit_output_to_vectors()
        return RecallFrom(self.key).apply(document)


class AddRandomPairs(AssociatorEdit, frozen=True, tag="add-random-pairs"):
    """Learn `count` pairs of ±1 at once. `orthogonal` keys overlap no other key."""

    count: Annotated[int, declare_number("Pairs", 1, 10_000, "How many to add")] = 1
    orthogonal: Annotated[
        bool,
        declare_option("Orthogonal keys", "Keys that overlap no other key, so cause no crosstalk"),
    ] = False

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        memory = document.memory
        check_parameters(self)
        memory.check_pair_limit(self.count)
        rng = RandomStream([document.seed, len(memory.keys.names)])
        keys = 2.0 * rng.draw_integers(2, (self.count, document.pre_count)) - 1
        values = 2.0 * rng.draw_integers(2, (self.count, document.post_count)) - 1
        if self.orthogonal:
            keys = _generate_orthogonal_keys(memory.keys.vectors, self.count, rng)
        return document.with_memory(add_pairs(memory, keys, values, ()))


class RenamePair(AssociatorEdit, frozen=True, tag="rename-pair"):
    """Name a pair. An empty name brings back "key → value"."""

    pair: int | str
    name: str

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        pairs, index = list(document.memory.pairs), document.memory.get_pair_index(self.pair)
        pairs[index] = replace(pairs[index], name=self.name.strip())
        return replace(document, memory=replace(document.memory, pairs=tuple(pairs)))


class ForgetPair(AssociatorEdit, frozen=True, tag="forget-pair"):
    """Take a pair out of the weights. Its key and its value keep their names."""

    pair: int | str

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        pairs, index = document.memory.pairs, document.memory.get_pair_index(self.pair)
        kept_pairs = pairs[:index] + pairs[index + 1 :]
        return document.with_memory(replace(document.memory, pairs=kept_pairs))


class ResizeLayers(AssociatorEdit, frozen=True, tag="resize-layers"):
    """Give the layers `f` and `g` neurons. Vectors are cut short, or filled up with zeros."""

    f: int
    g: int

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        old_memory, pre_count = document.memory, document.pre_count
        memory = replace(
            old_memory,
            keys=old_memory.keys.with_size(self.f),
            values=old_memory.values.with_size(self.g),
        )
        memory.check_pair_limit(0)
        names = {i: name for i, name in document.names.items() if i < min(pre_count, self.f)}
        names |= {
            i - pre_count + self.f: name
            for i, name in document.names.items()
            if 0 <= i - pre_count < self.g
        }
        pins = tuple(pin for pin in document.pins if pin.post < self.g and pin.pre < self.f)
        f, g = resize_vectors(document.input_f, self.f), resize_vectors(document.input_g, self.g)
        return replace(
            document, memory=memory, names=names, pins=pins, input_f=f, input_g=g, clock=0
        )


class UnpinWeights(AssociatorEdit, frozen=True, tag="release-weights"):
    """Hand the weights that were set by hand back to the rule."""

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        return replace(document, pins=())


class LoadGrandmotherExample(AssociatorEdit, frozen=True, tag="open-grandmother"):
    """Start again with the smells and voices of Grandmother's cookies, and nothing learned."""

    @override
    def apply(self, document: AssociatorDocument) -> AssociatorDocument:
        return create_grandmother_example()


def _prepare_first_pair(document: AssociatorDocument, f: int, g: int) -> AssociatorDocument:
    """Resize the layers to `f` and `g` neurons. Named vectors of other sizes are removed."""
    memory = document.memory
    if (f, g) != (document.pre_count, document.post_count):
        for side in LAYER_IDS:
            layer = memory.get_layer(side)
            emptied = replace(layer, vectors=layer.vectors[:0], names=(), icons={})
            memory = memory.with_layer(side, emptied)
    if memory.gamma == AssociativeMemory().gamma:
        memory = replace(memory, gamma=1.0)
    return ResizeLayers(f, g).apply(replace(document, memory=memory))


def _set_layer_input(
    document: AssociatorDocument, side: LayerId, vector: VectorRef | None
) -> AssociatorDocument:
    if vector is None:
        return document
    layer = document.memory.get_layer(side)
    if isinstance(vector, str):
        return document.with_input(side, layer.vectors[layer.get_vector_index(vector)].copy())
    layer.check_length(len(vector))
    return document.with_input(side, to_vector_matrix([vector], f"{layer.noun}s")[0])


def _with_layer(
    document: AssociatorDocument, side: LayerId, layer: AssociatorLayer
) -> AssociatorDocument:
    return replace(document, memory=document.memory.with_layer(side, layer))


def _generate_orthogonal_keys(existing_keys: Floats, count: int, rng: RandomStream) -> Floats:
    """Return `count` keys of norm √N, orthogonal to each other and to `existing_keys`."""
    size = existing_keys.shape[1]
    _, singular_values, singular_vectors = np.linalg.svd(existing_keys, full_matrices=False)
    existing_basis = singular_vectors[singular_values > 1e-10 * singular_values.max(initial=0)]
    if len(existing_basis) + count > size:
        neurons = format_count(size, "neuron allows", "neurons allow")
        available_text = format_count(size - len(existing_basis), "more orthogonal key")
        raise InputError(f"{neurons} {available_text}; `count` is {count:,}.")
    basis, _ = np.linalg.qr(np.concatenate([existing_basis, rng.draw_normal((count, size))]).T)
    keys: Floats = np.sqrt(size) * basis.T[len(existing_basis) :]
    return keys
