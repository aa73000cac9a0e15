"""The views and actions of the linear associator."""

from core.models.associator import edits
from core.models.associator.document import AssociatorDocument
from core.models.associator.panels import ENERGY_PLOT, create_recall_edit
from core.models.associator.pictures import has_pictures
from core.models.associator.tables import can_show_worked_matrix
from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_model
from gui.shell.session import Session
from gui.views.actions import (
    create_document_predicate,
    create_mode_action,
)
from gui.views.document_form import open_edit_dialog
lazy from gui.models.associator.picture_view import LayerPicturesView
lazy from gui.models.associator.plots import CrosstalkView, KeyOverlapView, RecallErrorPlot
lazy from gui.models.associator.rule_comparison import AssociatorRuleComparisonView
lazy from gui.models.associator.worked_matrix import WorkedMatrixView
lazy from gui.views.series_plot import SeriesPlot
lazy from gui.views.stage import StageView

is_associator = match_model(AssociatorDocument)


def _learn_pair(session: Session) -> None:
    """Learn the current pair. If `input_g` is zero, only switch to learning mode."""
    if session.get_document(AssociatorDocument).input_g.any():
        session.apply_and_run(edits.LearnPair())
    else:
        session.acquire_playback().pause()
        session.apply_edit(edits.LearnPair())


def _recall_value(session: Session) -> None:
    session.apply_and_run(create_recall_edit(session.get_document(AssociatorDocument)))


def _open_random_pairs_dialog(window: WindowContext) -> None:
    open_edit_dialog(window, window.session, "Add random pairs", edits.AddRandomPairs(), "Add")


FEATURE = Feature(
    views=(
        ViewSpec(
            "layer-pictures",
            "Pictures",
            "stage",
            lambda session: StageView(session, LayerPicturesView(session)),
            "The layers and the learned pairs as pictures",
            is_applicable=create_document_predicate(AssociatorDocument, has_pictures),
            order=5,
        ),
        ViewSpec(
            ENERGY_PLOT.id,
            ENERGY_PLOT.title,
            "top",
            lambda session: SeriesPlot(ENERGY_PLOT, session),
            ENERGY_PLOT.tooltip,
            is_applicable=create_document_predicate(
                AssociatorDocument, lambda document: document.is_bidirectional
            ),
            order=9,
            reveals_answer=True,
        ),
        ViewSpec(
            "recall-error",
            "Error",
            "top",
            lambda session: RecallErrorPlot(session),
            "For each learned pair, how far the recall of its key is from its value",
            is_applicable=is_associator,
            order=10,
            reveals_answer=True,
        ),
        ViewSpec(
            "key-overlaps",
            "Overlaps",
            "top",
            lambda session: KeyOverlapView(session),
            "How alike the keys are",
            is_applicable=is_associator,
            order=20,
            has_table=True,
            is_short=True,
        ),
        ViewSpec(
            "worked",
            "Worked",
            "middle",
            lambda session: WorkedMatrixView(session),
            "The matrix in symbols and in numbers",
            is_applicable=create_document_predicate(AssociatorDocument, can_show_worked_matrix),
            order=10,
            has_table=True,
        ),
        ViewSpec(
            "crosstalk",
            "Crosstalk",
            "middle",
            lambda session: CrosstalkView(session),
            "The recall, split into signal and crosstalk",
            is_applicable=create_document_predicate(
                AssociatorDocument, lambda document: not document.is_bidirectional
            ),
            order=40,
            reveals_answer=True,
            has_table=True,
            is_short=True,
        ),
        ViewSpec(
            "associator-rules",
            "Rules",
            "middle",
            lambda session: AssociatorRuleComparisonView(session),
            "Hebb's rule against the pseudo-inverse and the delta rule",
            is_applicable=is_associator,
            order=50,
        ),
    ),
    actions=(
        create_mode_action(
            "learn-pair",
            AssociatorDocument,
            learning=True,
            command=_learn_pair,
            tooltip="Turn learning on, and write the present f and g into the weights",
        ),
        create_mode_action(
            "recall-value",
            AssociatorDocument,
            learning=False,
            command=_recall_value,
            tooltip="Turn learning off, and see what f brings back in g",
        ),
        ActionSpec(
            "add-random-pairs",
            "Add random pairs…",
            _open_random_pairs_dialog,
            "Network",
            "Learn any number of random pairs at once",
            section=20,
            is_applicable=is_associator,
        ),
        ActionSpec(
            "release-weights",
            "Clear hand edits",
            lambda window: window.session.apply_edit(edits.UnpinWeights()),
            "Network",
            "Let the rule decide the weights that were set by hand",
            section=20,
            is_applicable=is_associator,
            is_enabled=lambda session: bool(session.get_document(AssociatorDocument).pins),
        ),
    ),
)
