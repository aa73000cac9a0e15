"""The records with which a feature declares its views, actions and file openers."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QMimeData

from core.document.document import Document
from gui.shell.context import WindowContext
from gui.shell.session import Session
from gui.shell.view import View

# "stage" is the central panel; "top", "middle" and "bottom" form the right column.
PanelSlot = Literal["left", "stage", "top", "middle", "bottom"]
SessionPredicate = Callable[[Session], bool]


def is_always_true(session: Session) -> bool:
    return True


@cache
def match_model(document_type: type[Document]) -> SessionPredicate:
    return lambda session: isinstance(session.document, document_type)


@cache
def match_exact_model(document_type: type[Document]) -> SessionPredicate:
    """Like `match_model`, but false for a model that derives from `document_type`."""
    return lambda session: type(session.document) is document_type


class ViewSpec(NamedTuple):
    id: str
    title: str
    slot: PanelSlot
    factory: Callable[[Session], View]  # called when the view is first shown
    tooltip: str
    is_applicable: SessionPredicate = is_always_true
    order: int = 50  # sort key of its tab
    is_preferred: SessionPredicate = is_always_true  # the first preferred view is the default tab
    reveals_answer: bool = False  # whether it is hidden while a lesson awaits an answer
    has_table: bool = False  # whether its view implements `create_table`
    hides_right: bool = False  # in the central panel, whether it hides the right column
    hides_left: bool = False  # likewise for the left panel, unless a lesson is open
    is_short: bool = False  # whether it is a few lines high, so a presentation gives it a strip
    needs_network: bool = True  # if so, it is hidden while a lesson shows a slide


class ActionSpec(NamedTuple):
    id: str
    text: str
    handler: Callable[[WindowContext], object]
    menu: str  # such as "Edit" or "File/Export"
    tooltip: str
    shortcuts: str = ""  # such as "Ctrl+Y, Ctrl+Shift+Z"; "Comma" is the key itself
    section: int = 50  # sort key in the menu; a separator divides multiples of ten
    is_applicable: SessionPredicate = is_always_true  # if False, the action is hidden
    is_enabled: SessionPredicate = is_always_true
    is_checked: Callable[[WindowContext], bool] | None = None
    get_text: Callable[[Session], str] | None = None  # overrides `text` dynamically
    toolbar: Literal["", "tools", "right"] = ""
    # If set, the action is listed on this model's card in the New gallery, and not in `menu`.
    creates: type[Document] | None = None
    needs_network: bool = True  # if so, it is hidden while a lesson shows a slide

    @property
    def has_dynamic_state(self) -> bool:
        """Whether the action can be disabled, checked or renamed while it is applicable."""
        return self.is_enabled is not is_always_true or bool(self.is_checked or self.get_text)


class FileOpener(NamedTuple):
    """Opens files other than .hebb documents."""

    can_open: Callable[[Sequence[Path]], bool]
    open_paths: Callable[[WindowContext, Sequence[Path]], object]
    drop_paths: Callable[[WindowContext, Sequence[Path]], object] | None = None  # if it differs
    # Whether the open model takes dropped files that `can_open` rejects.
    claims_drop: Callable[[Session, Sequence[Path]], bool] = lambda session, paths: False


class Feature(NamedTuple):
    views: tuple[ViewSpec, ...] = ()
    actions: tuple[ActionSpec, ...] = ()
    openers: tuple[FileOpener, ...] = ()
    # Called with pasted or dropped data that is not a list of files, until one returns true.
    paste_handlers: tuple[Callable[[WindowContext, QMimeData], object], ...] = ()
    setup_hooks: tuple[Callable[[WindowContext], object], ...] = ()  # called once per window

    @property
    def view_ids(self) -> list[str]:
        return [view.id for view in self.views]


def merge_features(*features: Feature) -> Feature:
    """Concatenate `features`, sorting the views by `order` and the actions by `section`."""
    merged = Feature(*(sum(tables, ()) for tables in zip(*features, strict=True)))
    return merged._replace(
        views=tuple(sorted(merged.views, key=lambda view: view.order)),
        actions=tuple(sorted(merged.actions, key=lambda action: action.section)),
    )
