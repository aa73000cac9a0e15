"""The base class of all changes: mouse, menus, lessons and tests each apply an `Edit`.

A lesson names an edit of `COMMON_EDITS` or `ModelSpec.edits` by its `tag`: {do = "flip", ...}.
"""

from typing import Any, ClassVar, override

from msgspec import Struct

from core.document.document import Document, NeuronRef
from core.document.validation import validate_document
from core.errors import InputError
from core.numbers import validate_number
from core.parameters import with_value, with_values


class Edit[D: Document](Struct, frozen=True, tag_field="do", forbid_unknown_fields=True):
    """A change to a document of type `model`. A subclass's docstring is its manual entry."""

    model: ClassVar[type[Document]] = Document
    has_neuron_indices: ClassVar[bool] = False  # whether resizing the network invalidates it
    needs_preparation: ClassVar[bool] = False  # whether `apply` reads `prepare_caches`'s results

    def apply(self, document: D) -> D:
        raise NotImplementedError

    @property
    def label(self) -> str:
        """The text that follows "Undo" in the Edit menu."""
        return str(self.__struct_config__.tag).replace("-", " ")

    @classmethod
    def can_apply(cls, document: Document) -> bool:
        return isinstance(document, cls.model)


def apply_edit(edit: Edit[Any], document: Document) -> Document:
    if not edit.can_apply(document):
        raise InputError(f"“{edit.label}” does not apply to this model ({document.model_name}).")
    result: Document = edit.apply(document)
    return validate_document(result)


class FlipNeurons(Edit[Document], frozen=True, tag="flip"):
    """Click each of these neurons."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]

    @override
    def apply(self, document: Document) -> Document:
        return document.toggle_neurons(
            [document.get_neuron_index(neuron) for neuron in self.neurons]
        )


class SetActivity(Edit[Document], frozen=True, tag="set-activity"):
    """Give a real-valued neuron an activity."""

    has_neuron_indices = True
    neuron: NeuronRef
    value: float

    @override
    def apply(self, document: Document) -> Document:
        value = validate_number(self.value, "The activity")
        return document.with_activity(document.get_neuron_index(self.neuron), value)


class SetWeight(Edit[Document], frozen=True, tag="set-weight"):
    """Set the weight from `pre` to `post`, and its mirror if weights are kept symmetric."""

    has_neuron_indices = True
    post: NeuronRef
    pre: NeuronRef
    value: float

    @override
    def apply(self, document: Document) -> Document:
        post, pre = document.get_neuron_index(self.post), document.get_neuron_index(self.pre)
        return document.with_weight(post, pre, validate_number(self.value, "The weight"))


class RenameNeuron(Edit[Document], frozen=True, tag="rename"):
    """Name a neuron. An empty name brings back the usual one."""

    has_neuron_indices = True
    neuron: NeuronRef
    name: str

    @override
    def apply(self, document: Document) -> Document:
        return document.rename_neuron(document.get_neuron_index(self.neuron), self.name.strip())


class SetParameter(Edit[Document], frozen=True, tag="set"):
    """Change a parameter, such as `temperature`. A dot reaches inside a part of the model."""

    parameter: str
    value: bool | int | float | str

    @override
    def apply(self, document: Document) -> Document:
        return with_value(document, self.parameter, self.value).reconcile_parameters(document)

    @property
    @override
    def label(self) -> str:
        return _describe_change(self.parameter)


class SetParameters(Edit[Document], frozen=True, tag="set-together"):
    """Change several parameters, and validate only the result."""

    values: dict[str, bool | int | float | str]

    @override
    def apply(self, document: Document) -> Document:
        return with_values(document, self.values).reconcile_parameters(document)

    @property
    @override
    def label(self) -> str:
        return _describe_change(*self.values)


def _describe_change(*paths: str) -> str:
    return "change of " + ", ".join(path.rpartition(".")[2].replace("_", " ") for path in paths)


class ResetRun(Edit[Document], frozen=True, tag="reset"):
    """Go back to the start of the run. Learning stays, except in eyeblink conditioning."""

    @override
    def apply(self, document: Document) -> Document:
        return document.reset()


class ClearLearnedState(Edit[Document], frozen=True, tag="forget"):
    """Clear all that was learned."""

    @override
    def apply(self, document: Document) -> Document:
        return document.clear_learned_state()


COMMON_EDITS = (
    FlipNeurons,
    SetActivity,
    SetWeight,
    RenameNeuron,
    SetParameter,
    ResetRun,
    ClearLearnedState,
)
