"""Views and actions of the synaptic plasticity model."""

from core.document.edits import SetParameter
from core.models.synapse.choices import RULES
from core.models.synapse.document import SynapseDocument
from core.models.synapse.panels import ALIGNMENT_PLOT
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_model
from gui.views.actions import create_document_predicate
lazy from gui.models.synapse.cases import FourCasesView
lazy from gui.models.synapse.cloud import InputCloudView
lazy from gui.models.synapse.components import ComponentPicturesView, SynapseTheoryView
lazy from gui.models.synapse.curves import (
    SlidingThresholdView,
    TimingWindowView,
    WeightEquilibriumView,
)
lazy from gui.views.series_plot import SeriesPlot
lazy from gui.views.stage import StageView

is_synapse = match_model(SynapseDocument)
has_pictures = create_document_predicate(
    SynapseDocument, lambda document: bool(document.picture_width)
)
has_custom_data = create_document_predicate(
    SynapseDocument, lambda document: document.has_custom_data
)


def _create_rule_action(rule_name: str) -> ActionSpec:
    return ActionSpec(
        f"synapse-{rule_name}",
        RULES[rule_name].title,
        lambda window: window.session.apply_edit(SetParameter("rule", rule_name)),
        "Network",
        RULES[rule_name].summary,
        section=10,
        is_applicable=is_synapse,
        is_checked=lambda window: window.session.get_document(SynapseDocument).rule == rule_name,
    )


FEATURE = Feature(
    views=(
        ViewSpec(
            "component-pictures",
            "Pictures",
            "stage",
            lambda session: StageView(session, ComponentPicturesView(session)),
            "Each output's weights as a picture",
            is_applicable=has_pictures,
            order=4,
        ),
        ViewSpec(
            "data-cloud",
            "Cloud",
            "stage",
            lambda session: StageView(session, InputCloudView(session)),
            "The weight vector among the inputs",
            is_applicable=has_custom_data,
            order=5,
        ),
        ViewSpec(
            ALIGNMENT_PLOT.id,
            ALIGNMENT_PLOT.title,
            "top",
            lambda session: SeriesPlot(ALIGNMENT_PLOT, session),
            ALIGNMENT_PLOT.tooltip,
            is_applicable=create_document_predicate(
                SynapseDocument, lambda document: document.has_alignment_metrics
            ),
            order=9,
            is_preferred=create_document_predicate(
                SynapseDocument, lambda document: len(document.weights) > 3
            ),
            reveals_answer=True,
        ),
        ViewSpec(
            "timing-window",
            "Window",
            "middle",
            lambda session: TimingWindowView(session),
            "Δw against the time between two spikes",
            is_applicable=create_document_predicate(
                SynapseDocument, lambda document: document.rule == "spike-timing"
            ),
            order=10,
            reveals_answer=True,
        ),
        ViewSpec(
            "cloud",
            "Inputs",
            "middle",
            lambda session: InputCloudView(session),
            "The weight vector among the inputs",
            is_applicable=create_document_predicate(
                SynapseDocument, lambda document: document.source == "cloud"
            ),
            order=11,
        ),
        ViewSpec(
            "theory",
            "Theory",
            "middle",
            lambda session: SynapseTheoryView(session),
            "The weights beside the eigenvectors of the correlation matrix",
            is_applicable=create_document_predicate(
                SynapseDocument,
                lambda document: document.has_cloud and document.rule in ("oja", "sanger"),
            ),
            order=12,
            reveals_answer=True,
            has_table=True,
        ),
        ViewSpec(
            "sliding-threshold",
            "Threshold",
            "middle",
            lambda session: SlidingThresholdView(session),
            "Δw against the response",
            is_applicable=create_document_predicate(
                SynapseDocument, lambda document: document.rule == "bcm"
            ),
            order=12,
        ),
        ViewSpec(
            "balance",
            "Balance",
            "middle",
            lambda session: WeightEquilibriumView(session),
            "Δw against the weight",
            is_applicable=create_document_predicate(
                SynapseDocument,
                lambda document: document.rule in ("decay", "oja") and not document.input_source,
            ),
            order=13,
        ),
        ViewSpec(
            "four-cases",
            "Four cases",
            "middle",
            lambda session: FourCasesView(session),
            "Δw with each neuron on or off",
            is_applicable=create_document_predicate(
                SynapseDocument, lambda document: not document.input_source
            ),
            order=14,
            reveals_answer=True,
        ),
    ),
    actions=(*map(_create_rule_action, RULES),),
)
