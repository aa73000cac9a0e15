"""The `ModelSpec` of the Boltzmann machine."""

from core.document.model_spec import ModelSpec, Preset
from core.models.boltzmann import edits, examples, facts, panels, patterns
from core.models.boltzmann.circuit import BoltzmannCircuit
from core.models.boltzmann.document import BoltzmannDocument

SPEC = ModelSpec(
    BoltzmannDocument,
    BoltzmannCircuit,
    edits=(
        edits.Learn,
        edits.Sample,
        edits.PaintCue,
        edits.SetBias,
        edits.LoadExample,
        patterns.AddPatterns,
        patterns.ReplacePatterns,
        patterns.RemovePattern,
        patterns.RenamePattern,
        patterns.CompletePattern,
    ),
    facts=facts.FACTS,
    presets=[
        Preset(
            "new-boltzmann",
            "XOR",
            "Learning and unlearning, with a hidden unit for XOR",
            examples.create_xor_machine,
            section=60,
        ),
        Preset(
            "new-boltzmann-bars",
            "Bars and stripes",
            "A restricted Boltzmann machine with its exact distribution",
            examples.create_bars_machine,
            section=60,
        ),
        Preset(
            "new-boltzmann-digits",
            "Digits",
            "A restricted Boltzmann machine that finds features and completes digits",
            examples.create_digits_machine,
            section=60,
        ),
    ],
    panels=[panels.PANEL],
    plots=[panels.PROGRESS_PLOT],
)
