"""Applies an import to a document: as a network, memories, a cue, pairs or weights."""

from typing import NamedTuple, override

import numpy as np
from msgspec.structs import replace

from core.arrays import Floats
from core.document.document import Document
from core.document.edits import Edit
from core.document.naming import deduplicate_names
from core.document.validation import validate_document
from core.errors import InputError
from core.files import targets
from core.files.matrices import extract_weights
from core.files.pairing import PairingOptions, create_pairs, get_picture_widths
from core.files.patterns import ImportConvention, ImportedPatterns
from core.files.patterns.options import format_shape
from core.files.targets import ImportTarget
from core.files.weights import create_from_weights, describe_weight_violation, replace_weights
from core.models.associator.document import AssociatorDocument
from core.models.associator.examples import add_pairs, from_pairs, to_vector_matrix
from core.models.associator.layer import LayerId
from core.models.boltzmann.document import BoltzmannDocument
from core.models.boltzmann.examples import create_machine
from core.models.boltzmann.patterns import add_patterns
from core.models.cortex.document import CortexDocument
from core.models.graded.document import GradedDocument
from core.models.hopfield.completion import CompletedCue, complete_cue, describe_completion
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import add_memories, create_picture_network
from core.models.ring.document import RingDocument
from core.numbers import format_count, format_number

MAX_UNCONFIRMED_PATTERNS = 20  # with more patterns than this, the user picks
NO_DOCUMENT = Document()  # the document before an import that opens a new editor


class ImportRequest(NamedTuple):
    """Imported patterns and their target. A weight matrix has one pattern per row."""

    patterns: ImportedPatterns
    target: ImportTarget = "network"
    pairing: PairingOptions = PairingOptions()

    @property
    def creates_document(self) -> bool:
        return self.target in targets.DOCUMENT_TARGETS

    @property
    def has_weights(self) -> bool:
        return self.target in targets.WEIGHT_TARGETS

    @property
    def needs_confirmation(self) -> bool:
        max_count = 1 if self.target in targets.STATE_TARGETS else MAX_UNCONFIRMED_PATTERNS
        return not self.has_weights and (
            bool(self.patterns.ambiguity)
            or len(self.patterns.names) > max_count
            or self.target in targets.PAIR_TARGETS
        )

    @property
    def description(self) -> str:
        """`7 patterns of 10×10`. Raises `InputError` if the patterns cannot be paired."""
        count, rows, columns = self.patterns.pixels.shape
        if self.target in targets.PAIR_TARGETS:
            return create_pairs(self.patterns, self.pairing).description
        if self.has_weights:
            return f"a {format_shape((count, columns))} matrix"
        size = format_count(columns, "value") if rows == 1 else format_shape((rows, columns))
        return f"{format_count(count, 'pattern')} of {size}"

    def list_conventions(self) -> list[ImportConvention]:
        """The conventions of `patterns` that have an effect on this target."""
        if self.has_weights:
            return []
        fixed_options = set()
        if 1 in self.patterns.shape:
            fixed_options |= {"transpose"} if self.creates_document else {"transpose", "layout"}
        if self.target in targets.STATE_TARGETS:
            fixed_options |= {"layout", "invert"} if self.patterns.values is not None else set()
        return [
            convention
            for convention in self.patterns.conventions
            if fixed_options.isdisjoint(convention.changes or ())
        ]

    def check_size(self, document: Document) -> None:
        """Raise `InputError` if the patterns have the wrong size for `document`."""
        size = self.patterns.pixels[0].size
        expected_size = targets.get_pattern_size(self.target, document)
        if self.target == "pairs" and isinstance(document, AssociatorDocument):
            keys, values, _ = create_pairs(self.patterns, self.pairing)
            document.memory.keys.check_length(keys.shape[1])
            document.memory.values.check_length(values.shape[1])
        elif not self.creates_document and size != expected_size:
            raise InputError(
                f"These patterns have {format_count(size, 'cell')}, and this network has "
                f"{format_count(expected_size, 'neuron')}. Use them for a new network."
            )

    def apply_to(self, document: Document) -> Document:
        """Return `document` with this import applied, or the document that replaces it."""
        self.check_size(document)
        pixels, names, source = self.patterns.pixels, self.patterns.names, self.patterns.source
        match self.target, document:
            case "network", _:
                return validate_document(create_picture_network(pixels, names, title=source.title))
            case "associator", _:
                pairs = create_pairs(self.patterns, self.pairing)
                widths = get_picture_widths(self.patterns, self.pairing)
                associator = from_pairs(*pairs, title=source.title, picture_widths=widths)
                return validate_document(associator)
            case "machine", _:
                return validate_document(create_machine(pixels, names, source.title))
            case "weighted-network", _:
                return create_from_weights(extract_weights(source), source.title, document)
            case "weights", _:
                return replace_weights(document, extract_weights(source))
            case "pairs", AssociatorDocument() as associator:
                keys, values, names = create_pairs(self.patterns, self.pairing)
                vectors = to_vector_matrix(keys, "keys"), to_vector_matrix(values, "values")
                return associator.with_memory(add_pairs(associator.memory, *vectors, names))
            case "memories", HopfieldDocument() as network:
                return add_memories(network, pixels, names).with_cue(pixels[0].flatten())
            case "memories", BoltzmannDocument() as machine:
                return add_patterns(machine, pixels.reshape(len(pixels), -1), names)
            case "memories", CortexDocument() as cortex:
                odours = np.vstack([cortex.odours, pixels.reshape(len(pixels), -1) > 0])
                names = cortex.odour_names + deduplicate_names(names, cortex.odour_names)
                return replace(cortex, odours=odours, odour_names=names)
        return self._set_state(document)

    def _set_state(self, document: Document) -> Document:
        match document:
            case HopfieldDocument():
                return document.with_cue(self._complete_cue(document).state)
            case AssociatorDocument():
                side: LayerId = "g" if self.target == "input-g" else "f"
                return document.with_input(side, self._get_activities())
            case CortexDocument():
                return document.start_single_sniff(self.patterns.pixels[0].ravel() > 0, False)
            case RingDocument():
                return document.with_start(self._get_activities())
            case BoltzmannDocument():
                is_known = self.target == "cue" or self._get_activities() != 0
                return document.with_cue(np.where(is_known, self.patterns.pixels[0].ravel(), 0))
            case GradedDocument():
                first, second = self._get_activities().tolist()
                return document.with_cue((first, second))
        raise InputError(f"This model ({document.model_name}) takes no imported input.")

    def _get_activities(self) -> Floats:
        """The first pattern's own numbers, or ±1 if it has none."""
        values = self.patterns.pixels if self.patterns.values is None else self.patterns.values
        return to_vector_matrix(values[:1], "inputs").ravel()

    def _complete_cue(self, document: HopfieldDocument) -> CompletedCue:
        cue = self.patterns.pixels[0].flatten()
        if self.target != "partial-cue":
            return CompletedCue(cue, 0, 0)
        cue[self._get_activities() == 0] = 0
        return complete_cue(document.network, cue, document.state)

    def describe_effects(self, document: Document) -> list[str]:
        """What applying this import to `document` does, beyond what its target says."""
        effects = []
        if self.creates_document and document is not NO_DOCUMENT:
            effects.append(f"Replaced “{document.title}”")
        if self.has_weights:
            effects.append("Row i holds the weights into neuron i")
        if self.target == "weights" and isinstance(document, AssociatorDocument):
            effects.append("Replaced the pairs by one for each column")
        is_machine = self.target == "weights" and isinstance(document, BoltzmannDocument)
        if self.has_weights and not (is_machine or isinstance(document, AssociatorDocument)):
            effects.append(describe_weight_violation(extract_weights(self.patterns.source)))
        if isinstance(document, RingDocument) and self.target == "cue":
            effects.append("Negative values became 0" * bool(self._get_activities().min() < 0))
        if isinstance(document, HopfieldDocument):
            if self.target == "weights" and document.memory_names:
                effects.append(f"Removed {format_count(len(document.patterns), 'stored pattern')}")
            if self.target == "cue" and self.patterns.values is not None:
                threshold = format_number(self.patterns.threshold)
                effects.append(f"Neurons with values above {threshold} are on")
            if self.target == "partial-cue":
                effects += describe_completion(self._complete_cue(document), document.ties)
        return [effect for effect in effects if effect]


class ApplyImport(Edit[Document], frozen=True, tag="adopt"):
    """Apply an import to the open document."""

    request: ImportRequest

    @override
    def apply(self, document: Document) -> Document:
        return self.request.apply_to(document)

    @property
    @override
    def label(self) -> str:
        return "import"
