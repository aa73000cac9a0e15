"""Views and actions for editing a Hopfield network manually."""

from functools import partial
from typing import override

from core.document.circuit import Worksheet
from core.document.edits import SetParameter
from core.models.hopfield import arithmetic, edits, presets
from core.models.hopfield.document import HopfieldDocument, NetworkLayout
from gui.models.hopfield.network_panel import (
    LAYOUT_TOOLTIPS,
    NetworkPanel,
    get_neuron_threshold,
    is_selection_clamped,
)
from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_exact_model, match_model
from gui.views.canvas.commands import get_target_neurons
from gui.views.canvas.feature import has_target_neurons, show_canvas
from gui.views.inline_editor import open_number_editor
from gui.views.worksheet import WorksheetView
from gui.widgets.form_dialog import FormDialog
lazy from gui.models.hopfield.energy import EnergyPlot
lazy from gui.models.hopfield.realism import RealismPanel
lazy from gui.models.hopfield.updates_view import UpdatesView

is_hopfield = match_model(HopfieldDocument)
# False for a puzzle, which decides its own weights, layout and schedule.
is_free_network = match_exact_model(HopfieldDocument)


class StabilityView(WorksheetView):
    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        is_unanimated_run = session.playback.is_running and session.playback.animation_phase is None
        # Without animation, refresh three times a second: faster text is unreadable.
        return (int(3 * session.time),) if is_unanimated_run else (session.document,)

    @override
    def create_worksheet(self) -> Worksheet:
        return arithmetic.build_stability_worksheet(self.session.get_document(HopfieldDocument))


def _open_new_network_dialog(window: WindowContext) -> None:
    def create_network(plan: presets.NewNetworkSettings) -> None:
        plan.validate_fields()
        window.document_manager.create_document(
            partial(presets.create_network, plan.size, plan.weights, plan.seed), "Building"
        )

    FormDialog(
        window, "New Hopfield network", presets.NewNetworkSettings(), "Create", create_network
    )


def _add_neuron(window: WindowContext) -> None:
    session = window.session
    window.show_canvas()
    session.apply_edit(
        edits.AddNeuron(),
        on_applied=lambda: session.update_selection(selected=(session.document.size - 1,)),
    )


def _toggle_clamp(window: WindowContext) -> None:
    neurons = get_target_neurons(window.session)
    window.session.apply_edit(
        edits.ClampNeurons(neurons, not is_selection_clamped(window.session, neurons))
    )


def _open_threshold_editor(window: WindowContext) -> None:
    session = window.session
    canvas = show_canvas(window)
    neurons = get_target_neurons(window.session)
    position = canvas.scene.get_neuron_center(neurons[-1])
    current_threshold = get_neuron_threshold(session, neurons[-1])
    open_number_editor(
        canvas,
        position,
        "Threshold θ",
        current_threshold,
        lambda value: session.apply_edit(edits.SetThreshold(neurons, value)),
    )


def _is_unlocked(window: WindowContext) -> bool:
    return window.session.get_document(HopfieldDocument).unlocked


def _is_cooling(window: WindowContext) -> bool:
    return window.session.get_document(HopfieldDocument).cooling


def _toggle_cooling(window: WindowContext) -> None:
    window.panel_area.show_view("network")  # it holds the schedule's parameters
    window.session.apply_edit(SetParameter("cooling", not _is_cooling(window)))


def _create_layout_action(layout: NetworkLayout) -> ActionSpec:
    def apply_layout(window: WindowContext) -> None:
        window.session.apply_edit(edits.SetLayout(layout))

    return ActionSpec(
        f"layout-{layout}",
        f"{layout.capitalize()} layout",
        apply_layout,
        "View",
        LAYOUT_TOOLTIPS[layout],
        section=20,
        is_applicable=is_free_network,
    )


FEATURE = Feature(
    views=(
        ViewSpec(
            "network",
            "Network",
            "left",
            NetworkPanel,
            "The network's settings",
            is_applicable=is_free_network,
            order=30,
        ),
        ViewSpec(
            "energy",
            "Energy",
            "top",
            lambda session: EnergyPlot(session),
            "The energy over time: lower is more stable",
            is_applicable=is_hopfield,
            order=10,
        ),
        ViewSpec(
            "updates",
            "Updates",
            "middle",
            lambda session: UpdatesView(session),
            "The run step by step: each update's neuron, sum, states and energy",
            is_applicable=is_hopfield,
            order=36,
            is_preferred=lambda session: False,
            reveals_answer=True,
            has_table=True,
        ),
        ViewSpec(
            "stability",
            "Is it stable?",
            "bottom",
            StabilityView,
            "Every neuron's sum, and the energy term by term",
            is_applicable=is_hopfield,
            order=40,
            reveals_answer=True,
        ),
        ViewSpec(
            "realism",
            "Realism",
            "left",
            lambda session: RealismPanel(session),
            "Damage the network, or hold it to the rules of real neurons",
            is_applicable=is_free_network,
            order=40,
        ),
    ),
    actions=(
        ActionSpec(
            "new-network",
            "Any size…",
            _open_new_network_dialog,
            "File",
            "Any number of neurons: unconnected, all weights 1, or random",
            shortcuts="Ctrl+N",
            section=10,
            creates=HopfieldDocument,
            needs_network=False,
        ),
        ActionSpec(
            "update-neuron",
            "Update now",
            lambda window: window.session.apply_edit(
                edits.UpdateNeuron(get_target_neurons(window.session)[-1])
            ),
            "Neuron",
            "Give the next update to the selected neuron",
            shortcuts="U",
            section=10,
            is_applicable=is_hopfield,
            is_enabled=has_target_neurons,
        ),
        ActionSpec(
            "clamp",
            "Clamp",
            _toggle_clamp,
            "Neuron",
            "Hold the selected neurons as they are",
            shortcuts="L",
            section=20,
            is_applicable=is_hopfield,
            is_enabled=has_target_neurons,
            is_checked=lambda window: is_selection_clamped(
                window.session, get_target_neurons(window.session)
            ),
        ),
        ActionSpec(
            "threshold",
            "Threshold…",
            _open_threshold_editor,
            "Neuron",
            "Set the threshold of the selected neurons",
            shortcuts="T",
            section=20,
            is_applicable=is_hopfield,
            is_enabled=has_target_neurons,
        ),
        ActionSpec(
            "add-neuron",
            "Add neuron",
            _add_neuron,
            "Neuron",
            "Add an unconnected neuron",
            shortcuts="A",
            section=40,
            is_applicable=lambda session: edits.AddNeuron.can_apply(session.document),
        ),
        ActionSpec(
            "is-stable",
            "Is this state stable?",
            lambda window: window.panel_area.show_view("stability"),
            "Network",
            "Show every neuron's sum, and the energy term by term",
            shortcuts="I",
            section=10,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "conventions",
            "Conventions…",
            lambda window: window.panel_area.show_view("network", "conventions"),
            "Network",
            "Match a course: units, ties, self-connections, weight scale, energy and update order",
            section=11,
            is_applicable=is_free_network,
        ),
        ActionSpec(
            "unlock",
            "Allow one-way weights and loops",
            lambda window: window.session.apply_edit(
                SetParameter("unlocked", not _is_unlocked(window))
            ),
            "Network",
            "Give up the symmetry that makes the energy fall",
            section=11,
            is_applicable=is_hopfield,
            is_checked=_is_unlocked,
        ),
        ActionSpec(
            "clear-hand-edits",
            "Clear hand edits",
            lambda window: window.session.apply_edit(edits.ClearPinnedWeights()),
            "Network",
            "Take back every weight that was set by hand",
            section=20,
            is_applicable=is_hopfield,
            is_enabled=lambda session: bool(session.get_document(HopfieldDocument).pins),
        ),
        ActionSpec(
            "clear-weights",
            "Clear all weights",
            lambda window: window.session.apply_edit(edits.ClearWeights()),
            "Network",
            "Make every weight zero",
            section=20,
            is_applicable=is_free_network,
        ),
        ActionSpec(
            "cool-down",
            "Cool down",
            _toggle_cooling,
            "Run",
            "Anneal: let the temperature fall sweep by sweep, then to 0",
            section=20,
            is_applicable=is_free_network,
            is_checked=_is_cooling,
        ),
        ActionSpec(
            "show-updates",
            "Table of updates",
            lambda window: window.panel_area.show_view("updates"),
            "Run",
            "List the run step by step, to read or to copy",
            shortcuts="Shift+U",
            section=40,
            is_applicable=is_hopfield,
        ),
        ActionSpec(
            "reseed",
            "Another seed",
            lambda window: window.session.apply_edit(edits.IncrementSeed()),
            "Run",
            "Start the run again in another random order",
            shortcuts="Shift+R",
            section=20,
            is_applicable=is_hopfield,
        ),
        *map(_create_layout_action, LAYOUT_TOOLTIPS),
    ),
)
