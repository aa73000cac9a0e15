"""The `ModelSpec` of the olfactory cortex."""

from core.document.model_spec import ModelSpec, Preset
from core.models.cortex import edits, facts, panels
from core.models.cortex.circuit import CortexCircuit
from core.models.cortex.document import CortexDocument
from core.models.cortex.examples import create_two_odor_example

SPEC = ModelSpec(
    CortexDocument,
    CortexCircuit,
    edits=(
        edits.LearnOdors,
        edits.StartSniff,
        edits.NameOdor,
        edits.RenameOdor,
        edits.RemoveOdor,
        edits.ResizeCortex,
    ),
    facts=facts.FACTS,
    thumbnail="olfactory-cortex",
    presets=[
        Preset(
            "new-cortex",
            CortexDocument.model_name,
            "Ten cells that complete odours by feedback",
            create_two_odor_example,
            section=26,
        )
    ],
    panels=[panels.ODORS_PANEL],
    plots=[panels.RATE_PLOT],
)
