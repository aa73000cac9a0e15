"""The settings panel and the progress plot of a Boltzmann machine."""

from typing import override

import numpy as np

from core.arrays import Floats
from core.document import panels
from core.document.named_patterns import NamedPatterns, PatternCommand, PatternMenuItem
from core.errors import InputError
from core.models.boltzmann import descriptions, displays, patterns
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.edits import Sample, SetBias
from core.numbers import parse_number

_Y_LABELS = {"kl": "KL", "error": "error", "difference": "difference", "energy": "energy"}


class DataPatterns(NamedPatterns):
    tooltip = "Click to clamp its first half, and sample the rest."

    def __init__(self, document: BoltzmannDocument) -> None:
        self._document, self.names = document, patterns.PatternNames(document)
        self.title = f"Data ({len(document.data):,})"

    @property
    @override
    def display_key(self) -> object:
        return self._document.data, self._document.data_names, self._document.picture_width

    @override
    def get_pattern(self, index: int) -> Floats:
        pattern = self._document.data[index : index + 1]
        levels = (displays.reshape_pictures(self._document, pattern, -1)[0, :] + 1) / 2
        return levels if len(levels) > 1 else np.ravel(levels)

    @override
    def create_activation(self, index: int, options: None) -> PatternCommand:
        return PatternCommand(patterns.CompletePattern(index), starts_run=True)

    @override
    def list_menu_items(self, index: int) -> list[PatternMenuItem]:
        fractions = {"Complete its last quarter": 0.25, "Complete from its first quarter": 0.75}
        return [
            PatternMenuItem(text, PatternCommand(patterns.CompletePattern(index, fraction), True))
            for text, fraction in fractions.items()
        ]

    @override
    def create_rename_edit(self, index: int, name: str) -> patterns.RenamePattern:
        return patterns.RenamePattern(index, name)

    @override
    def create_remove_edit(self, index: int) -> patterns.RemovePattern:
        return patterns.RemovePattern(index)


def _list_learning_paths(document: BoltzmannDocument) -> list[str]:
    sampling_paths = ["sweeps", "batch"] + ["persistent"] * document.restricted
    is_sampled = document.averages == "sampled"
    return ["hidden", "restricted", "gamma", "averages", *sampling_paths * is_sampled, "updates"]


def _create_bias_command(document: BoltzmannDocument, text: str) -> PatternCommand:
    name, separator, value = text.rpartition("=")
    if not separator:
        raise InputError(f"Type a unit and its bias, such as {document.get_neuron_name(0)} = 0.5.")
    return PatternCommand(SetBias(name.strip(), parse_number(value)))


PANEL = panels.PanelSpec(
    "boltzmann",
    "Machine",
    "The data, the machine and its learning rule",
    [
        panels.PatternList(
            DataPatterns, [panels.Button("Import…", "Pictures, tables or arrays", "import")]
        ),
        panels.Entry(
            "Type",
            "Patterns such as +-+; --+. In a cue, ? is a unit to complete",
            {
                "Add": lambda _, text: PatternCommand(patterns.AddPatterns(text)),
                "Replace": lambda _, text: PatternCommand(patterns.ReplacePatterns(text)),
                "Cue": lambda _, text: PatternCommand(Sample(text), starts_run=True),
            },
            placeholder="+-+; --+  or  +-?",
        ),
        panels.Heading("Learning", [panels.FORGET_LINK]),
        panels.Fields(_list_learning_paths),
        panels.Folded(
            "Advanced",
            [
                panels.Fields(
                    ("decay", "spread", "data_biases", "sampling_sweeps", "title", "seed")
                ),
                panels.Entry(
                    "Bias", "A unit and its bias", {"Set": _create_bias_command}, "", "V1 = 0.5"
                ),
            ],
        ),
    ],
)

PROGRESS_PLOT = panels.PlotSpec(
    "boltzmann-progress",
    "Progress",
    "The KL divergence in nats, or the error of a large machine; the mean energy of samples",
    lambda document: _Y_LABELS[next(iter(document.compute_metrics()))],
    lambda document: [panels.Series(name) for name in document.compute_metrics()],
    descriptions.describe_progress,
    included_values=(0,),
)
