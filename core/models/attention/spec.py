"""The `ModelSpec` of the attention model, with its presets and panels."""

import numpy as np

from core.document import panels
from core.document.model_spec import ModelSpec, Preset
from core.models.attention import cues, memories
from core.models.attention.circuit import AttentionCircuit
from core.models.attention.document import AttentionDocument
from core.models.attention.facts import FACTS
from core.numbers import format_energy


def create_picture_example() -> AttentionDocument:
    document = memories.UseBuiltInPictures().apply(AttentionDocument())
    return cues.SetCueFromMemory("Fox", "half").apply(document)


def create_plane_example() -> AttentionDocument:
    points = [
        *([-0.7, 0.3], [-0.35, 0.38], [-0.58, 0.65]),
        *([0.4, 0.6], [0.72, 0.45], [0.45, 0.25]),
        *([-0.2, -0.5], [0.16, -0.46], [0.0, -0.78]),
    ]
    return AttentionDocument(
        title="Attention in the plane",
        memories=np.array(points),
        state=np.array([0.85, -0.7]),
        beta=16.0,
        similarity="euclidean",
    )


def create_vector_example() -> AttentionDocument:
    return AttentionDocument(
        title="Query, keys and values", memories=np.eye(3), state=np.array([0.6, 0.4, 0]), beta=4.0
    )


def _format_update_rule(document: AttentionDocument) -> str:
    scores = "X q" if document.similarity == "dot" else "s"
    weights = {
        "softmax": f"softmax(β {scores})",
        "maximum": f"argmax({scores})",
        "power": f"power({scores}, β)",
        "identity": f"normalise({scores})",
    }[document.separation]
    return f"p = {weights}\nq ← Xᵀ p"


_ROWS: list[panels.PanelRow] = [
    panels.Text(_format_update_rule, "equation"),
    panels.PatternList(memories.MemoryPatterns, options=memories.RecallOptions()),
    panels.Button(
        "Add photographs…",
        "Store your own pictures. You can also drop or paste them",
        "import-photographs",
        is_link=False,
        is_visible=lambda document: document.has_pictures,
    ),
    panels.Fields(["beta"]),
    panels.Folded(
        "Advanced",
        [panels.Fields(["similarity", "separation", "title", "seed"]), panels.FORGET_BUTTON],
    ),
]

SPEC = ModelSpec(
    AttentionDocument,
    AttentionCircuit,
    edits=[
        cues.SetCueFromMemory,
        cues.DamageCue,
        cues.SetCue,
        cues.ScribbleOnCue,
        memories.UseBuiltInPictures,
        memories.StoreMemory,
        memories.MoveMemory,
        memories.SetMemoryName,
        memories.RemoveMemory,
    ],
    facts=FACTS,
    presets=[
        Preset(
            "new-attention-vectors",
            "Query, keys, values",
            "A transformer's attention on three small vectors",
            create_vector_example,
            section=52,
        ),
        Preset(
            "new-attention",
            "Colour recall",
            "Scribble on a picture, and attention brings it back",
            create_picture_example,
            section=50,
        ),
        Preset(
            "new-attention-plane",
            "Attention in the plane",
            "Drag memories on the exact energy landscape",
            create_plane_example,
            section=51,
        ),
    ],
    panels=[panels.PanelSpec("attention", "Attention", "The memories and the update rule", _ROWS)],
    plots=[
        panels.PlotSpec(
            "attention-energy",
            "Energy",
            "The energy over time",
            "energy E",
            [panels.Series("energy")],
            lambda document: f"E = {format_energy(document.energy)}",
        )
    ],
    create_stroke_edit=lambda start, end, radius, is_on: cues.ScribbleOnCue(
        start, end, radius, is_on, from_result=True
    ),
    perturbation=cues.DamageCue("noise"),
)
