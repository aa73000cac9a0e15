"""Registers the ring's views."""

from core.models.ring.document import RingDocument
from gui.shell.registry import Feature, ViewSpec, match_model
lazy from gui.models.ring.dial import RingDial
lazy from gui.models.ring.theory_view import RingTheoryView
lazy from gui.views.stage import StageView

is_ring = match_model(RingDocument)

FEATURE = Feature(
    views=(
        ViewSpec(
            "ring",
            "Ring",
            "stage",
            lambda session: StageView(session, RingDial(session)),
            "Each neuron's rate at its angle. Drag the cue",
            is_applicable=is_ring,
            order=5,
        ),
        ViewSpec(
            "ring-theory",
            "Theory",
            "middle",
            lambda session: RingTheoryView(session),
            "Theory beside the measurement",
            is_applicable=is_ring,
            order=10,
            reveals_answer=True,
            has_table=True,
        ),
    ),
)
