"""The views and actions of the olfactory cortex."""

from core.document.edits import SetParameter
from core.models.cortex import edits
from core.models.cortex.document import CortexDocument
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_model
from gui.shell.session import Session
from gui.views.actions import create_mode_action
lazy from gui.models.cortex.plots import CompletionView

is_cortex = match_model(CortexDocument)


def _learn_odors(session: Session) -> None:
    session.apply_and_run(edits.LearnOdors())


def _recall_odor(session: Session) -> None:
    """Run a recall. Directly after training the bulb holds a complete odour, so cue with half."""
    document = session.get_document(CortexDocument)
    learned_odor = (
        document.odour_names[document.presented_odor]
        if document.training and document.presented_odor is not None
        else None
    )
    session.apply_and_run(edits.StartSniff(learned_odor, 0.5))


def _is_feedback_cut(session: Session) -> bool:
    return session.get_document(CortexDocument).fibres_cut


FEATURE = Feature(
    views=(
        ViewSpec(
            "completion",
            "Completion",
            "middle",
            lambda session: CompletionView(session),
            "What half of each odour would bring back, with these weights",
            is_applicable=is_cortex,
            order=10,
            reveals_answer=True,
            has_table=True,
            is_short=True,
        ),
    ),
    actions=(
        create_mode_action(
            "learn-odours",
            CortexDocument,
            learning=True,
            command=_learn_odors,
            tooltip="Sniff each odour in turn, three times over, with learning on",
        ),
        create_mode_action(
            "sniff",
            CortexDocument,
            learning=False,
            command=_recall_odor,
            tooltip="Sniff what you have clicked, or half of the odour just learned",
        ),
        ActionSpec(
            "cut-fibres",
            "Cut the association fibres",
            lambda window: window.session.apply_edit(
                SetParameter("fibres_cut", not _is_feedback_cut(window.session))
            ),
            "Network",
            "Cut the feedback, or mend it",
            shortcuts="K",
            section=20,
            is_applicable=is_cortex,
            is_checked=lambda window: _is_feedback_cut(window.session),
        ),
        ActionSpec(
            "name-odour",
            "Add odour",
            lambda window: window.session.apply_edit(edits.NameOdor()),
            "Network",
            "Keep what the bulb holds now as an odour",
            section=20,
            is_applicable=is_cortex,
        ),
    ),
)
