"""The edits that switch between learning and sampling, or change the machine."""

from typing import Literal, override

import numpy as np
from msgspec.structs import replace

from core.document.document import NeuronRef
from core.document.edits import Edit
from core.errors import InputError
from core.models.boltzmann import examples
from core.models.boltzmann.document import BoltzmannDocument, check_typed_magnitude
from core.patterns.notation import parse_spin_rows


class BoltzmannEdit(Edit[BoltzmannDocument], frozen=True):
    model = BoltzmannDocument


class Learn(BoltzmannEdit, frozen=True, tag="learn"):
    """Prepare a run that learns, from the present weights."""

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        if document.learning:
            return document.reopen_run()
        return replace(document, learning=True, cue=None).reset()


class Sample(BoltzmannEdit, frozen=True, tag="sample"):
    """Prepare a run that samples. `signs`, such as `+-?`, clamps each unit that is not `?`."""

    signs: str = ""

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        cue = parse_spin_rows(self.signs) if self.signs else np.zeros(document.visible_count)
        return document.with_cue(cue.ravel().astype(np.int64))


class PaintCue(BoltzmannEdit, frozen=True, tag="paint-cue"):
    """Clamp visible units to 1 or −1, or free them with 0, and start sampling again."""

    has_neuron_indices = True
    neurons: tuple[NeuronRef, ...]
    value: Literal[-1, 0, 1]

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        cue, units = document.cue_values.copy(), list(map(document.get_neuron_index, self.neurons))
        if any(unit >= document.visible_count for unit in units):
            raise InputError("Only a visible unit can be clamped.")
        cue[units] = self.value
        return document.with_cue(cue)


class SetBias(BoltzmannEdit, frozen=True, tag="set-bias"):
    """Set the bias b of a unit."""

    has_neuron_indices = True
    neuron: NeuronRef
    value: float

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        check_typed_magnitude(self.value, "bias")
        biases = document.machine.biases.copy()
        biases[document.get_neuron_index(self.neuron)] = self.value
        return replace(document, biases=biases).reopen_run()


class LoadExample(BoltzmannEdit, frozen=True, tag="load-example"):
    """Replace the machine by an untrained built-in one."""

    name: Literal["xor", "bars", "digits"]

    @override
    def apply(self, document: BoltzmannDocument) -> BoltzmannDocument:
        return {
            "xor": examples.create_xor_machine,
            "bars": examples.create_bars_machine,
            "digits": examples.create_digits_machine,
        }[self.name]()
