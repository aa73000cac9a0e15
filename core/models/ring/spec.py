"""The `ModelSpec` of the ring."""

from core.document.model_spec import ModelSpec, Preset
from core.models.ring import edits, facts, panels
from core.models.ring.circuit import RingCircuit
from core.models.ring.document import RingDocument

SPEC = ModelSpec(
    RingDocument,
    RingCircuit,
    edits=(edits.ApplyCue,),
    facts=facts.FACTS,
    presets=[
        Preset("new-ring", "Bump", "A bump of activity outlasts its cue", RingDocument, section=80),
        Preset(
            "new-turning-ring",
            "Turning bump",
            "A velocity input turns the bump",
            lambda: RingDocument(title="Turning bump", velocity=0.1),
            section=80,
        ),
        Preset(
            "new-noisy-ring",
            "Noisy ring",
            "Weight noise leaves a few resting points",
            lambda: RingDocument(title="Noisy ring", noise=0.5, seed=2, cue_angle=0.0),
            section=80,
        ),
    ],
    panels=[panels.RING_PANEL],
    plots=panels.PLOTS,
)
