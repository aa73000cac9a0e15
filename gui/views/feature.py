"""Registers what every model has: the weight matrix, the arithmetic and pinned runs."""

from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec
from gui.shell.session import Session
from gui.views.arithmetic import ArithmeticView
from gui.views.pin_button import PIN_TOOLTIP
from gui.views.weight_sheet import WeightSheetView
lazy from gui.views.pinned_runs import PinnedRunsView

MAX_LEGIBLE_NEURONS = 100  # a larger matrix is illegible, so another view is the default


def _pin_run(window: WindowContext) -> None:
    session = window.session
    if session.editor.pinned_runs.can_add(session.timeline):
        session.editor.pinned_runs.add_run(session.timeline)
        window.panel_area.select_view("pinned")


def _has_pinned_runs(session: Session) -> bool:
    return bool(session.editor.pinned_runs.list_comparable(session.document))


FEATURE = Feature(
    views=(
        ViewSpec(
            "weights",
            "Weights",
            "middle",
            WeightSheetView,
            "The weight matrix",
            is_applicable=lambda session: len(session.circuit.post_indices) > 0,
            order=30,
            is_preferred=lambda session: session.document.size <= MAX_LEGIBLE_NEURONS,
            has_table=True,
        ),
        ViewSpec(
            "arithmetic",
            "Arithmetic",
            "bottom",
            ArithmeticView,
            "One neuron's sums, with the numbers filled in",
            order=30,
            reveals_answer=True,
            is_short=True,
        ),
        ViewSpec(
            "pinned",
            "Pinned",
            "bottom",
            lambda session: PinnedRunsView(session),
            "Where the pinned runs and this run end",
            is_applicable=_has_pinned_runs,
            order=60,
            is_preferred=lambda session: False,
            reveals_answer=True,
            has_table=True,
        ),
    ),
    actions=(
        ActionSpec(
            "pin-run",
            "Pin this run",
            lambda window: window.session.enqueue_command(lambda: _pin_run(window)),
            "Run",
            PIN_TOOLTIP,
            shortcuts="Shift+P",
            section=41,
            is_enabled=lambda session: session.editor.pinned_runs.can_add(session.timeline),
        ),
        ActionSpec(
            "unpin-runs",
            "Remove all pinned runs",
            lambda window: window.session.editor.pinned_runs.clear(),
            "Run",
            "Show only the current run",
            section=41,
            is_applicable=_has_pinned_runs,
        ),
    ),
)
