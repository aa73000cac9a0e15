"""The immutable state that a view displays, and the revision that its edits carry."""

from typing import Any, NamedTuple

from core.arrays import Bools
from core.document.circuit import Circuit
from core.document.document import Document
from core.document.editor import Editor
from core.document.edits import Edit
from core.document.timeline import Timeline


class SelectionState(NamedTuple):
    """Hover and selection state, shared by the views. It is not part of the document."""

    neuron: int | None = None  # under the pointer
    synapse: tuple[int, int] | None = None  # (post, pre) under the pointer
    selected: tuple[int, ...] = ()  # in selection order; two neurons also select their synapse
    marked: Bools | None = None  # cells that a view highlights on the canvas

    @property
    def chosen_synapse(self) -> tuple[int, int] | None:
        """The (post, pre) under the pointer, else that of the two selected neurons."""
        return self.synapse or (
            (self.selected[1], self.selected[0]) if len(self.selected) == 2 else None
        )


class Revision(NamedTuple):
    """The structure of the displayed document. Neuron indices are valid within one revision."""

    editor: Editor
    document_type: type[Document]
    size: int
    number: int  # distinguishes equal sizes, as after one deletion and one addition

    def accepts_edit(self, edit: Edit[Any], origin: Revision) -> bool:
        """Whether `edit`, made from the revision `origin`, means the same in this one."""
        if edit.has_neuron_indices:
            return origin == self
        return (origin.editor, origin.document_type) == (self.editor, self.document_type)


class Snapshot(NamedTuple):
    revision: Revision
    document: Document
    circuit: Circuit[Any]
    timeline: Timeline
    selection: SelectionState
