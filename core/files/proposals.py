"""Decides what pasted, dropped or opened content becomes, given the open document."""

import math
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from core.document.document import Document
from core.errors import InputError
from core.files import targets
from core.files.imports import NO_DOCUMENT, ImportRequest
from core.files.pairing import PairingOptions
from core.files.patterns import (
    ImportedPatterns,
    ImportOptions,
    ImportSource,
    SourceContent,
    classify_source,
    convert_source,
)
from core.files.patterns.dataset import NumericArray, is_square
from core.files.patterns.options import Shape, format_shape
from core.files.targets import ImportTarget, get_network_shape, get_pattern_size
from core.jobs import Job
from core.limits import MAX_MATRIX_NEURONS
from core.models.associator.document import AssociatorDocument
from core.models.boltzmann.document import BoltzmannDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_picture_shape
from core.numbers import format_count

# A photograph is recognizable on a network of this size, and is scaled down without a question.
MIN_PHOTOGRAPH_NEURONS = 32 * 32
_MAX_SMALL_TABLE_SIZE = 1_000


def propose_import(
    source: ImportSource, document: Document, target: ImportTarget | None = None
) -> Job[ImportRequest]:
    """The most likely import. If `target` is `None`, it is inferred from `document`."""
    content = classify_source(source)
    target = target or _infer_numeric_target(content, document)
    if target and (options := _infer_options(content, target, document)):
        patterns = yield from convert_for_target(source, options, target, document)
    else:
        patterns = yield from convert_source(source, ImportOptions())
        if patterns.ambiguity and target != "network":
            patterns = yield from _refine_guess(patterns, target, document)
        target = target or _infer_pattern_target(patterns, document)
        if get_network_shape(target, document) not in (None, patterns.shape):
            patterns = yield from convert_for_target(source, patterns.options, target, document)
    return ImportRequest(patterns, target, infer_pairing(patterns, document))


def propose_document(source: ImportSource, document: Document) -> Job[ImportRequest]:
    """The import for File > Open. `document` only decides which model weights are for."""
    is_weights = _is_new_weights(classify_source(source), document)
    return propose_import(source, document, "weighted-network" if is_weights else "network")


def convert_for_target(
    source: ImportSource, options: ImportOptions, target: ImportTarget, document: Document
) -> Job[ImportedPatterns]:
    """`convert_source`, with the patterns fitted to the network that they are to join."""
    shape = get_network_shape(target, document)
    return convert_source(source, replace(options, fit=shape) if shape else options)


def infer_pairing(patterns: ImportedPatterns, document: Document = NO_DOCUMENT) -> PairingOptions:
    length, names = patterns.pixels[0].size, patterns.names
    if isinstance(document, AssociatorDocument) and length == document.size:
        return PairingOptions("split", document.pre_count)
    half = min(max(1, length // 2), MAX_MATRIX_NEURONS.maximum)
    return PairingOptions(
        "names" if len(names) % 2 or len(set(names)) < len(names) else "neighbours", half
    )


def _infer_numeric_target(content: SourceContent, document: Document) -> ImportTarget | None:
    """The target of plain numbers, if their dimensions or their values decide it."""
    if content.values is None:
        return None
    shape = count, length = content.values.shape
    is_partial_cue = content.has_unknowns and "partial-cue" in targets.list_targets(document)
    is_grid = shape == get_network_shape("cue", document)
    if count == 1 and length == get_pattern_size("cue", document):
        return "partial-cue" if is_partial_cue else "cue"
    if count == 1 and length == get_pattern_size("input-g", document):
        return "input-g"
    if is_grid and is_partial_cue:
        return "partial-cue"
    if shape == targets.get_weights_shape(document):
        is_associator_matrix = isinstance(document, AssociatorDocument) and not content.names
        is_signed_real = content.values.min() < 0 and not content.has_two_levels
        is_machine_matrix = isinstance(document, BoltzmannDocument) and is_signed_real
        if content.could_be_weights or is_associator_matrix or is_machine_matrix:
            return "weights"
    if length == get_pattern_size("pairs", document):
        return "pairs"
    if length == get_pattern_size("memories", document):
        return "memories"
    if _is_new_weights(content, document):
        return "weighted-network"
    return "memories" if is_grid else None


def _is_new_weights(content: SourceContent, document: Document) -> bool:
    """Beside an associator, a small table of real numbers is weights even if it is not square."""
    if content.is_likely_weights:
        return True
    if content.values is None or not isinstance(document, AssociatorDocument):
        return False
    length = content.values.shape[1]
    could_be_pairs = length == document.size or length == document.pre_count == document.post_count
    could_be_pictures = is_square(length) or content.values.size > _MAX_SMALL_TABLE_SIZE
    is_real_matrix = content.kind == "matrix" and not content.has_two_levels
    return is_real_matrix and not (could_be_pairs or could_be_pictures)


def _infer_options(
    content: SourceContent, target: ImportTarget, document: Document
) -> ImportOptions | None:
    """The options that read plain numbers in the dimensions of `target`, if they have them."""
    if content.values is None:
        return None
    count, length = content.values.shape
    shape = get_network_shape(target, document)
    # Zero separates signed values, also where they are not symmetric about it.
    is_signed = content.values.min() < 0 and (content.has_zeros or not content.has_two_levels)
    options = ImportOptions(threshold=0.0 if is_signed else None)
    if (count, length) == shape and count > 1:
        return replace(options, shape=shape, layout="grids", labels="none")
    if target not in targets.WEIGHT_TARGETS and length != get_pattern_size(target, document):
        return None
    options = replace(options, shape=shape or (1, length), layout=content.layout)
    if target == "memories" and count > 1:
        return options
    if not isinstance(document, HopfieldDocument):
        options = replace(options, threshold=0.0)  # real activities have no outliers
    return replace(options, labels="none")


def _refine_guess(
    guess: ImportedPatterns, target: ImportTarget | None, document: Document
) -> Job[ImportedPatterns]:
    """Use the shape of `document` to improve an ambiguous guess. It stays ambiguous."""
    hint = ImportOptions(layout="rows")
    if isinstance(document, HopfieldDocument) and target not in targets.PAIR_TARGETS:
        hint = ImportOptions(shape=get_picture_shape(document))
    with suppress(InputError):
        better = yield from convert_source(guess.source, hint)
        if better.pixels.size == guess.pixels.size:  # no column was given up to make it fit
            return replace(better, ambiguity=guess.ambiguity)
    return guess


def _infer_pattern_target(patterns: ImportedPatterns, document: Document) -> ImportTarget:
    size, shape = math.prod(patterns.shape), get_network_shape("memories", document)
    is_single_vector = len(patterns.names) == 1 and 1 in patterns.shape
    if is_single_vector and size == get_pattern_size("cue", document) and not shape:
        return "cue"
    if isinstance(document, AssociatorDocument):
        fits = size == document.size or size == document.pre_count == document.post_count
        return "pairs" if fits else "associator"
    new_target: ImportTarget = "machine" if isinstance(document, BoltzmannDocument) else "network"
    if not shape:
        return "memories" if size == get_pattern_size("memories", document) else new_target
    if patterns.source.kinds == {"picture"}:
        pictures = (dataset.values for dataset in patterns.source.datasets)
        is_large = math.prod(shape) >= MIN_PHOTOGRAPH_NEURONS
        fits = is_large or all(_scales_losslessly(picture, shape) for picture in pictures)
        return "memories" if fits else new_target
    return "memories" if patterns.shape == shape else new_target


def _scales_losslessly(picture: NumericArray, shape: Shape) -> bool:
    """Whether `picture` is no larger than `shape`, or is an exact enlargement of it."""
    factor = math.ceil(max(picture.shape[0] / shape[0], picture.shape[1] / shape[1]))
    enlarged = picture[::factor, ::factor].repeat(factor, 0).repeat(factor, 1)
    return np.array_equal(enlarged, picture)


def describe_mismatch(request: ImportRequest, document: Document) -> str:
    """Why `request` would replace `document` instead of joining it."""
    size = format_count(get_pattern_size("cue", document) or document.size, "neuron")
    if isinstance(document, AssociatorDocument):
        size = f"{format_shape(targets.get_weights_shape(document))} weights"
    elif shape := get_network_shape("cue", document):
        size = f"{format_shape(shape)} neurons"
    found = request._replace(target="network") if request.target == "associator" else request
    return f"This holds {found.description}, and the open network has {size}."


def list_alternatives(request: ImportRequest, document: Document) -> dict[ImportTarget, str]:
    """The other targets that the source of `request` fits, each with the text of its button."""
    patterns, content = request.patterns, classify_source(request.patterns.source)
    matrix_shape = () if content.values is None else content.values.shape
    is_square_matrix = len(set(matrix_shape)) == 1
    is_associator = isinstance(document, AssociatorDocument)
    is_single = len(patterns.names) == 1 and not request.has_weights
    alternatives = _list_state_alternatives(request, content, document) if is_single else {}
    shape = get_network_shape("memories", document)
    if get_pattern_size("memories", document) in (math.prod(patterns.shape), *matrix_shape[1:]):
        alternatives["memories"] = "Store it" if is_single else "Store the rows"
    elif shape and shape == matrix_shape:
        alternatives["memories"] = "Store it"
    elif shape and 1 not in patterns.shape:
        alternatives["memories"] = f"Scale to {format_shape(shape)}"
    if matrix_shape == targets.get_weights_shape(document):
        alternatives["weights"] = "Read as weights"
    elif matrix_shape and matrix_shape[0] > 1 and (is_associator or is_square_matrix):
        alternatives["weighted-network"] = "Read as weights"
    if is_associator:
        alternatives["associator"] = "Read as pairs"
    else:
        alternatives["network"] = "Read as a picture" if is_square_matrix else "Start a new network"
    if isinstance(document, BoltzmannDocument):
        alternatives["machine"] = "Start a new machine"
    alternatives.pop(request.target, None)
    return alternatives


def _list_state_alternatives(
    request: ImportRequest, content: SourceContent, document: Document
) -> dict[ImportTarget, str]:
    labels: dict[ImportTarget, str] = {"cue": "Use as the cue"}
    if isinstance(document, AssociatorDocument):
        labels = {"cue": "Give to layer f", "input-g": "Give to layer g"}
    elif request.target == "partial-cue":
        labels = {"cue": "Read 0 as off"}
    elif content.has_zeros and request.patterns.values is not None:
        labels["partial-cue"] = "Read 0 as unknown"
    size = request.patterns.pixels[0].size
    return {key: text for key, text in labels.items() if get_pattern_size(key, document) == size}


def change_target(
    request: ImportRequest, target: ImportTarget, document: Document
) -> Job[ImportRequest]:
    """Read the source of `request` for `target`, keeping the user's options where they apply."""
    if target == request.target or {request.target, target} <= {"memories", *targets.STATE_TARGETS}:
        return request._replace(target=target)
    source = request.patterns.source
    values = classify_source(source).values
    if target == "network" and values is not None and len(values) == values.shape[1]:
        options = ImportOptions(shape=(len(values), len(values)), layout="grids", labels="none")
        return ImportRequest((yield from convert_source(source, options)))
    return (yield from propose_import(source, document, target))
