"""`ModelSpec`: everything that files, lessons and the window need to know about a model."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from core.document.circuit import Circuit
from core.document.document import Document
from core.document.edits import Edit
from core.document.facts import Fact
from core.document.panels import PanelSpec, PlotSpec

Point = tuple[float, float]


class Preset(NamedTuple):
    """An entry on the model's card in the New gallery."""

    id: str  # the id of its action
    title: str
    tooltip: str
    create_document: Callable[[], Document]
    section: int = 40  # sort key of the entry, and of its card


class GraphEdits(NamedTuple):
    """The edits with which the canvas changes the set of neurons and their positions."""

    can_apply: Callable[[Document], bool]
    add_neuron: Callable[[Point], Edit[Any]]
    move_neurons: Callable[[tuple[int, ...], Point], Edit[Any]]  # by an offset
    delete_neurons: Callable[[tuple[int, ...]], Edit[Any]]


@dataclass(frozen=True, eq=False)
class ModelSpec[D: Document]:
    document_type: type[D]
    circuit_type: type[Circuit[D]]
    _: KW_ONLY
    edits: Sequence[type[Edit[Any]]] = ()  # available to lessons, in addition to `COMMON_EDITS`
    facts: Sequence[Fact] = ()
    presets: Sequence[Preset] = ()
    thumbnail: str = ""  # a name in resources/thumbnails, such as a lesson's; by default `tag`
    panels: Sequence[PanelSpec] = ()
    plots: Sequence[PlotSpec] = ()

    # Optional capabilities, which shared code queries.
    graph_edits: GraphEdits | None = None
    # (start, end, radius, is_on). Without it, a click on a cell of `Circuit.grid_shape` flips it.
    create_stroke_edit: Callable[[Point, Point, float, bool], Edit[Any]] | None = None
    perturbation: Edit[Any] | None = None  # gives a finished run a new start, for a recording
    playback_parameter: str | None = None  # a choice parameter that the playback bar shows

    @property
    def tag(self) -> str:
        """The value of `model` in a saved document."""
        return str(self.document_type.__struct_config__.tag)
