"""The `ModelSpec` of the linear associator."""

from core.document.model_spec import ModelSpec, Preset
from core.models.associator import cues, digits, edits, examples, facts, panels
from core.models.associator.circuit import AssociatorCircuit
from core.models.associator.document import AssociatorDocument

SPEC = ModelSpec(
    AssociatorDocument,
    AssociatorCircuit,
    edits=(
        edits.LearnPair,
        edits.RecallFrom,
        edits.ShowVector,
        edits.NameVector,
        edits.RelabelVector,
        edits.RemoveVector,
        edits.AddPairs,
        edits.EnterPair,
        cues.FlipInput,
        cues.CoverInput,
        cues.PaintInput,
        edits.AddRandomPairs,
        edits.RenamePair,
        edits.ForgetPair,
        edits.ResizeLayers,
        edits.UnpinWeights,
        edits.LoadGrandmotherExample,
    ),
    facts=facts.FACTS,
    thumbnail="linear-associator",
    presets=[
        Preset(
            "new-associator",
            "Three pairs",
            "Two layers of three neurons, to resize as you like",
            examples.create_three_pair_example,
            section=24,
        ),
        Preset(
            "new-grandmother",
            "Grandmother's cookies",
            "An associator that ties smells to voices",
            examples.create_grandmother_example,
            section=25,
        ),
        Preset(
            "new-digits",
            "Noisy digits",
            "Digits of 6×5 cells, to recall from noisy or covered copies",
            digits.create_digits_example,
            section=26,
        ),
    ],
    panels=[panels.PAIRS_PANEL, panels.RECALL_PANEL, panels.LAYERS_PANEL],
)
