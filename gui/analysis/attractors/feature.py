"""Registers the attractor and basin views and their actions."""

from core.limits import MAX_EXACT_NEURONS
from core.models.hopfield.document import HopfieldDocument
from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_model
from gui.shell.session import Session
lazy from gui.analysis.attractors.basin_size_view import BasinSizeView
lazy from gui.analysis.attractors.landscape_view import LandscapeView
lazy from gui.analysis.attractors.list_view import AttractorListView
lazy from gui.analysis.attractors.states_view import StateSpaceView

MAX_DEFAULT_VIEW_NEURONS = 8  # up to this size, All states is the default view

is_hopfield = match_model(HopfieldDocument)


def _is_enumerable(session: Session) -> bool:
    return is_hopfield(session) and session.document.size <= MAX_EXACT_NEURONS.maximum


def _has_memories(session: Session) -> bool:
    return is_hopfield(session) and bool(session.get_document(HopfieldDocument).memory_names)


def _return_false(session: Session) -> bool:
    return False


def _is_landscape_on_stage(session: Session) -> bool:
    """Return whether the lesson step shows the landscape instead of the canvas."""
    return is_hopfield(session) and session.is_view_in_step("valleys")


def _is_landscape_in_panel(session: Session) -> bool:
    return is_hopfield(session) and not _is_landscape_on_stage(session)


def _are_states_on_stage(session: Session) -> bool:
    """Return whether the lesson step shows the state space instead of the canvas."""
    return _is_enumerable(session) and session.is_view_in_step("state-space")


def _are_states_in_panel(session: Session) -> bool:
    return _is_enumerable(session) and not _are_states_on_stage(session)


def _show_landscape(window: WindowContext) -> LandscapeView:
    view_id = "valleys" if _is_landscape_on_stage(window.session) else "landscape"
    window.panel_area.show_view(view_id)
    return window.get_view(view_id, LandscapeView)


FEATURE = Feature(
    views=(
        ViewSpec(
            "states",
            "All states",
            "middle",
            lambda session: StateSpaceView(session),
            "Every state at the height of its energy, coloured by basin",
            is_applicable=_are_states_in_panel,
            order=10,
            is_preferred=lambda session: session.document.size <= MAX_DEFAULT_VIEW_NEURONS,
            reveals_answer=True,
            has_table=True,
        ),
        ViewSpec(
            "state-space",
            "All states",
            "stage",
            lambda session: StateSpaceView(session),
            "All states, in the canvas's place",
            is_applicable=_are_states_on_stage,
            order=14,
            is_preferred=_return_false,
            reveals_answer=True,
            has_table=True,
        ),
        ViewSpec(
            "landscape",
            "Landscape",
            "middle",
            lambda session: LandscapeView(session),
            "The energy as a surface, and the state as a ball",
            is_applicable=_is_landscape_in_panel,
            order=35,
            is_preferred=_return_false,
            reveals_answer=True,
        ),
        ViewSpec(
            "valleys",
            "Landscape",
            "stage",
            lambda session: LandscapeView(session),
            "The energy landscape, in the canvas's place",
            is_applicable=_is_landscape_on_stage,
            order=15,
            is_preferred=_return_false,
            reveals_answer=True,
        ),
        ViewSpec(
            "attractors",
            "Attractors",
            "middle",
            lambda session: AttractorListView(session),
            "Every attractor, with its share of all starts",
            is_applicable=is_hopfield,
            order=60,
            is_preferred=_return_false,
            reveals_answer=True,
            has_table=True,
        ),
        ViewSpec(
            "basin-size",
            "Basin size",
            "middle",
            lambda session: BasinSizeView(session),
            "How much noise each memory can repair",
            is_applicable=_has_memories,
            order=62,
            is_preferred=_return_false,
            reveals_answer=True,
            has_table=True,
        ),
    ),
    actions=(
        ActionSpec(
            "drop-balls",
            "Drop 200 balls",
            lambda window: _show_landscape(window).drop_balls(),
            "Run",
            "Watch many runs at once on the landscape",
            shortcuts="B",
            section=80,
            is_applicable=is_hopfield,
            is_enabled=lambda session: not session.is_answer_hidden,
        ),
    ),
)
