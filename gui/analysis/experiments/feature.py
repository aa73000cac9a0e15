"""The Experiments menu and its view."""

from weakref import WeakSet

from core.analysis.experiments.catalog import EXPERIMENTS, PERFORMANCE_QUESTION
from core.lessons.workspace import Workspace
from core.models.hopfield.document import HopfieldDocument
from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_exact_model
from gui.shell.session import Session
from gui.shell.view import View
lazy from gui.analysis.experiments.view import ExperimentView

# For a network without memories, the Experiments tab is hidden until its view is created.
_workspaces_with_view: WeakSet[Workspace] = WeakSet()


def _has_experiment_view(session: Session) -> bool:
    return session.workspace in _workspaces_with_view


def _should_show_experiments(session: Session) -> bool:
    document = session.document
    has_memories = isinstance(document, HopfieldDocument) and document.memories is not None
    return has_memories or _has_experiment_view(session) or session.is_view_in_step("experiments")


def _create_view(session: Session) -> View:
    _workspaces_with_view.add(session.workspace)
    return ExperimentView(session)


def get_experiment_view(window: WindowContext) -> ExperimentView:
    return window.get_view("experiments", ExperimentView)


def show_experiments(window: WindowContext) -> None:
    window.panel_area.show_view("experiments")


def _show_realism_panel(window: WindowContext) -> None:
    window.show_canvas()
    window.panel_area.show_view("realism")


def _create_experiment_action(name: str) -> ActionSpec:
    def run_experiment(window: WindowContext) -> None:
        get_experiment_view(window).apply_display_option(name)
        show_experiments(window)

    entry = EXPERIMENTS[name]
    section = 10 if entry.question == PERFORMANCE_QUESTION else 20
    return ActionSpec(
        f"experiment-{name}",
        entry.title,
        run_experiment,
        "Experiments",
        entry.description,
        section=section,
    )


is_hopfield = match_exact_model(HopfieldDocument)

FEATURE = Feature(
    views=(
        ViewSpec(
            "experiments",
            "Experiments",
            "stage",
            _create_view,
            "Does it work well? Is it realistic?",
            is_applicable=_should_show_experiments,
            order=90,
            hides_right=True,
            hides_left=True,
            has_table=True,
        ),
    ),
    actions=(
        *map(_create_experiment_action, EXPERIMENTS),
        ActionSpec(
            "damage-network",
            "Damage my network",
            _show_realism_panel,
            "Experiments",
            "Cut, kill, clip or constrain the network on the canvas",
            section=30,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "export-experiment",
            "Experiment’s numbers or chart…",
            lambda window: get_experiment_view(window).export_results(),
            "File/Export",
            "Save the latest experiment as CSV, PNG, SVG or PDF",
            section=95,
            is_applicable=_has_experiment_view,
            needs_network=False,
        ),
    ),
)
