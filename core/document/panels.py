"""Declarations from which the window builds a model's settings panels and plots.

A field of type `Dynamic[T]` holds a value, or a function of the displayed document.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from core.document.document import Document
from core.document.edits import ClearLearnedState, Edit
from core.document.named_patterns import NamedPatterns, PatternCommand
from core.parameters import list_parameter_paths

type Dynamic[T] = T | Callable[[Any], T]
SliderRange = tuple[float, float, float]  # minimum, maximum, step


def resolve_dynamic[T](value: Dynamic[T], document: Document) -> T:
    return value(document) if callable(value) else value


class Button(NamedTuple):
    text: Dynamic[str]
    tooltip: str
    edit: Edit[Any] | str  # or the id of an action of the window, such as one that opens a file
    is_link: bool = True  # drawn as text, without a border
    is_visible: Dynamic[bool] = True
    is_enabled: Dynamic[bool] = True
    dialog_verb: str = ""  # if set, a dialog with this accept button asks for the edit's fields


class Entry(NamedTuple):
    """A text field with buttons. Return presses the first. The text is not saved."""

    label: str
    tooltip: str
    # By button text: a function of the document and the field's text. It may raise `InputError`.
    commands: Mapping[str, Callable[[Any, str], PatternCommand]]
    text: str = ""  # initial
    placeholder: str = ""
    clears_text: bool = False  # after a command has been applied
    is_visible: Dynamic[bool] = True


class Heading(NamedTuple):
    text: Dynamic[str]  # hidden while empty
    buttons: Sequence[Button] = ()  # at the right end of the line


class Text(NamedTuple):
    text: Dynamic[str]  # hidden while empty
    style: Literal["muted", "accent", "equation"] = "muted"


class Fields(NamedTuple):
    """One control for each of the document's declared parameters at the dotted `paths`."""

    paths: Dynamic[Sequence[str]]
    sliders: Mapping[str, SliderRange] = {}  # by path


class DerivedFields(NamedTuple):
    """Controls for values that are not fields of the document, such as its size."""

    get_values: Callable[[Any], Struct]  # a struct with declared parameters
    create_edit: Callable[[Any], Edit[Any]]  # from the changed struct


class ChoiceButtons(NamedTuple):
    """One checkable button for each choice of the parameter at `path`, in two columns."""

    path: str
    tooltips: Mapping[str, str]


class PatternList(NamedTuple):
    get_patterns: Callable[[Any], NamedPatterns]
    buttons: Sequence[Button] = ()  # in the heading, before Add
    # Initial values of a form below the list. They are passed to `create_activation`, not saved.
    options: Struct | None = None
    sliders: Mapping[str, SliderRange] = {}  # for `options`


class Folded(NamedTuple):
    """An initially collapsed section."""

    title: str
    rows: Sequence[PanelRow]


type PanelRow = (
    Button | Entry | Heading | Text | Fields | DerivedFields | ChoiceButtons | PatternList | Folded
)

FORGET_LINK = Button("Forget all", "Clear all that was learned", ClearLearnedState())
FORGET_BUTTON = FORGET_LINK._replace(is_link=False)
_ADVANCED_PATHS = ("title", "seed")


def _list_model_parameters(document: Document) -> list[str]:
    return [path for path in list_parameter_paths(document) if path not in _ADVANCED_PATHS]


def create_default_rows(sliders: Mapping[str, SliderRange] | None = None) -> list[PanelRow]:
    """Return rows for all declared parameters, with the title and the seed folded away."""
    return [
        Fields(_list_model_parameters, sliders or {}),
        FORGET_BUTTON,
        Folded("Advanced", [Fields(_ADVANCED_PATHS)]),
    ]


class PanelSpec(NamedTuple):
    """A tab in the left column. Lessons refer to `id`, which is unique among all views."""

    id: str
    title: str
    tooltip: str
    rows: Sequence[PanelRow] = tuple(create_default_rows())


class Series(NamedTuple):
    name: str  # a key of `Document.compute_metrics()`
    label: str = ""  # drawn at the end of the curve
    color: int | Literal["accent", "muted"] = "accent"  # an integer indexes the series palette


def _list_all_series(document: Document) -> list[Series]:
    return [Series(name, name, index) for index, name in enumerate(document.compute_metrics())]


class PlotSpec(NamedTuple):
    """A plot of metrics over time, at the top right. `id` is as in `PanelSpec`."""

    id: str
    title: str
    tooltip: str
    y_label: Dynamic[str]
    series: Dynamic[Sequence[Series]] = _list_all_series
    headline: Dynamic[str] = ""  # large text in the header, such as "E = −3"
    y_range: tuple[float, float] | None = None  # None follows the data
    included_values: Sequence[float] = ()  # that an automatic y range must contain
