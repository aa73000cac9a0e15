"""Registers the views and actions of the attention model."""

from core.models.attention.cues import Damage, DamageCue
from core.models.attention.document import AttentionDocument
from gui.shell.registry import ActionSpec, Feature, ViewSpec, match_model
from gui.views.actions import create_document_predicate
lazy from gui.models.attention.bars import WeightBarsView
lazy from gui.models.attention.lookup_view import LookupView
lazy from gui.models.attention.picture_view import create_picture_stage
lazy from gui.models.attention.plane_view import AttentionLandscapeView, PlaneView
lazy from gui.models.attention.stage import AttentionStage

is_attention = match_model(AttentionDocument)
has_pictures = create_document_predicate(AttentionDocument, lambda document: document.has_pictures)
has_vectors = create_document_predicate(
    AttentionDocument, lambda document: not document.has_pictures
)
is_planar = create_document_predicate(AttentionDocument, lambda document: document.is_planar)


def _create_damage_action(damage: Damage, text: str, tooltip: str, shortcut: str) -> ActionSpec:
    return ActionSpec(
        f"attention-{damage}",
        text,
        lambda window: window.session.apply_edit(DamageCue(damage)),
        "Memories",
        tooltip,
        shortcut,
        section=20,
        is_applicable=is_attention,
        toolbar="tools",
    )


FEATURE = Feature(
    views=(
        ViewSpec(
            "picture-recall",
            "Recall",
            "stage",
            lambda session: create_picture_stage(session),
            "The cue, what comes back, and the weight of each memory",
            is_applicable=has_pictures,
            order=4,
        ),
        ViewSpec(
            "attention-plane",
            "Plane",
            "stage",
            lambda session: AttentionStage(session, PlaneView(session)),
            "The memories on the exact energy landscape",
            is_applicable=is_planar,
            order=4,
        ),
        ViewSpec(
            "query-keys-values",
            "Query, keys, values",
            "stage",
            lambda session: AttentionStage(session, LookupView(session)),
            "The next update, as the attention of a transformer",
            is_applicable=is_attention,
            order=5,
            has_table=True,
        ),
        ViewSpec(
            "attention-bars",
            "Attention",
            "middle",
            lambda session: WeightBarsView(session),
            "The weight of each memory",
            is_applicable=has_vectors,
            order=10,
            reveals_answer=True,
            has_table=True,
        ),
        ViewSpec(
            "attention-landscape",
            "Landscape",
            "middle",
            lambda session: AttentionLandscapeView(session),
            "The exact energy surface. Drag to turn it",
            is_applicable=is_planar,
            order=11,
        ),
    ),
    actions=(
        _create_damage_action("half", "Hide half", "Blank the second half of the cue", "H"),
        _create_damage_action("noise", "Add noise", "Add Gaussian noise to the cue", "N"),
    ),
)
