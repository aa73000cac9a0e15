"""The views and actions of the Boltzmann machine."""

from core.models.boltzmann import edits
from core.models.boltzmann.document import BoltzmannDocument
from gui.shell.registry import Feature, ViewSpec
from gui.views.actions import create_document_predicate, create_mode_action
lazy from gui.models.boltzmann.distribution_view import DistributionView
lazy from gui.models.boltzmann.features_view import FeaturesView
lazy from gui.models.boltzmann.phases_view import PhasesView
lazy from gui.models.boltzmann.samples_view import SamplesStage
lazy from gui.views.stage import StageView

FEATURE = Feature(
    views=(
        ViewSpec(
            "phases",
            "Phases",
            "stage",
            lambda session: StageView(session, PhasesView(session)),
            "Learning with the data clamped, beside unlearning while the machine runs free",
            is_applicable=create_document_predicate(
                BoltzmannDocument, lambda document: document.learning
            ),
            order=5,
        ),
        ViewSpec(
            "samples",
            "Samples",
            "stage",
            lambda session: SamplesStage(session),
            "What the machine makes up, or adds to a cue",
            is_applicable=create_document_predicate(
                BoltzmannDocument, lambda document: not document.learning
            ),
            order=5,
            has_table=True,
        ),
        ViewSpec(
            "distribution",
            "Distribution",
            "middle",
            lambda session: DistributionView(session),
            "The exact probability of each state, beside that of the data",
            is_applicable=create_document_predicate(
                BoltzmannDocument, lambda document: document.is_enumerable
            ),
            order=10,
            has_table=True,
        ),
        ViewSpec(
            "features",
            "Features",
            "middle",
            lambda session: FeaturesView(session),
            "The weights of each hidden unit, as a picture",
            is_applicable=create_document_predicate(
                BoltzmannDocument,
                lambda document: (
                    document.hidden > 0 and (document.restricted or document.picture_width > 0)
                ),
            ),
            order=11,
            has_table=True,
        ),
    ),
    actions=(
        create_mode_action(
            "learn-data",
            BoltzmannDocument,
            learning=True,
            command=lambda session: session.apply_and_run(edits.Learn()),
            tooltip="Learn the data, from the present weights",
        ),
        create_mode_action(
            "sample",
            BoltzmannDocument,
            learning=False,
            command=lambda session: session.apply_and_run(edits.Sample()),
            tooltip="Let the machine run free, without learning",
        )._replace(text="Sample"),
    ),
)
