"""The `ModelSpec` of the Hopfield network."""

from core.document.model_spec import GraphEdits, ModelSpec, Preset
from core.models.hopfield import (
    attractors,
    cues,
    edits,
    facts,
    memories,
    memory_facts,
    predictions,
    realism,
    typed_patterns,
)
from core.models.hopfield.circuit import HopfieldCircuit
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.picture_settings import PictureNetworkSettings
from core.models.hopfield.presets import create_three_neuron_network

SPEC = ModelSpec(
    HopfieldDocument,
    HopfieldCircuit,
    edits=(
        attractors.GoToState,
        cues.ShowMemory,
        cues.AddNoise,
        cues.MaskState,
        cues.InvertState,
        cues.ShiftState,
        cues.BlendMemories,
        cues.RandomizeState,
        cues.ClearState,
        edits.NewNetwork,
        edits.SetState,
        edits.PaintStroke,
        edits.UpdateNeuron,
        edits.SetUpdateOrder,
        edits.IncrementSeed,
        edits.ClampNeurons,
        edits.SetThreshold,
        edits.SetAllThresholds,
        edits.ClearPinnedWeights,
        edits.ClearWeights,
        edits.SetLayout,
        edits.MoveNeurons,
        edits.AddNeuron,
        edits.DeleteNeurons,
        memories.NewPictureNetwork,
        memories.StoreState,
        memories.LearnSynapse,
        memories.StoreSet,
        memories.StoreCharacters,
        memories.StoreRandom,
        memories.StoreOrthogonal,
        memories.RenameMemory,
        memories.ReorderMemory,
        memories.ForgetMemories,
        memories.UseRule,
        realism.AlterWeights,
        realism.RestoreWeights,
        realism.SparsifyMemories,
        realism.IncreaseLoad,
        typed_patterns.EnterCue,
        typed_patterns.EnterMemories,
        typed_patterns.ReplaceMemory,
    ),
    facts=(*attractors.FACTS, *facts.FACTS, *memory_facts.FACTS, *predictions.FACTS),
    thumbnail="three-neurons",
    presets=[
        Preset(
            "new-three",
            "Three neurons",
            "Three neurons with all weights 1",
            create_three_neuron_network,
            section=10,
        ),
        Preset(
            "new-pictures",
            "Eight pictures",
            "A network of 64 × 64 neurons that has stored eight pictures",
            PictureNetworkSettings().build_document,
            section=12,
        ),
    ],
    graph_edits=GraphEdits(
        edits.GraphEdit.can_apply, edits.AddNeuron, edits.MoveNeurons, edits.DeleteNeurons
    ),
    create_stroke_edit=edits.PaintStroke,
    perturbation=cues.AddNoise(),
    playback_parameter="update",
)
