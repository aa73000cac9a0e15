"""The `ModelSpec` of the single synapse."""

from core.document.model_spec import ModelSpec, Preset
from core.models.synapse import edits, facts, panels
from core.models.synapse.circuit import SynapseCircuit
from core.models.synapse.document import SynapseDocument

SPEC = ModelSpec(
    SynapseDocument,
    SynapseCircuit,
    edits=(edits.RandomizeWeights, edits.LoadExamplePatches, edits.TransposePoints),
    facts=facts.FACTS,
    thumbnail="hebb-rule",
    presets=[
        Preset(
            "new-synapse",
            "Two neurons",
            "Two neurons, and seven forms of Hebb's rule",
            SynapseDocument,
            section=20,
        ),
        Preset(
            "new-oja",
            "Oja's rule on data",
            "A neuron finds the long axis of a cloud, or of your own points",
            edits.create_oja_example,
            section=21,
        ),
        Preset(
            "new-sanger",
            "Sanger's rule on pictures",
            "Several neurons find the principal components of patches of a picture",
            edits.create_sanger_example,
            section=21,
        ),
    ],
    panels=[panels.RULE_PANEL],
    plots=[panels.WEIGHT_PLOT],
)
