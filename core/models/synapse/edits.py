"""Edits of the synapse model, and the presets that they build."""

from typing import override

from msgspec.structs import replace

from core.document.document import MAX_SEED
from core.document.edits import Edit
from core.errors import InputError
from core.models.synapse.distribution import InputOffset
from core.models.synapse.document import SynapseDocument
from core.models.synapse.examples import create_example_patches
from core.models.synapse.sources import INITIAL_WEIGHT_NORM, PointSource
from core.random_stream import RandomStream
from core.vectors import normalize_vectors

PICTURE_OUTPUT_COUNT = 6


class SynapseEdit(Edit[SynapseDocument], frozen=True):
    model = SynapseDocument


class RandomizeWeights(SynapseEdit, frozen=True, tag="random-start"):
    """Start again from random weights, with the next seed."""

    @override
    def apply(self, document: SynapseDocument) -> SynapseDocument:
        seed = (document.seed + 1) % (MAX_SEED + 1)
        directions = RandomStream(seed).draw_normal(document.weight_matrix.shape)
        weights = INITIAL_WEIGHT_NORM * normalize_vectors(directions)
        return replace(document, seed=seed, weights=tuple(weights.ravel().tolist())).reset()


class LoadExamplePatches(SynapseEdit, frozen=True, tag="example-patches"):
    """Learn from patches of a built-in picture, by Sanger's rule."""

    @override
    def apply(self, document: SynapseDocument) -> SynapseDocument:
        return load_points(document, create_example_patches())


class TransposePoints(SynapseEdit, frozen=True, tag="transpose-points"):
    """Make each column of the table of points a point."""

    @override
    def apply(self, document: SynapseDocument) -> SynapseDocument:
        if document.points is None:
            raise InputError("There is no table of points. Open or paste one first.")
        points = document.points
        return load_points(document, PointSource.from_array(points.values.T, points.name))


def load_points(document: SynapseDocument, points: PointSource) -> SynapseDocument:
    """Start again on `points`, by Oja's rule or, for pictures, by Sanger's."""
    is_sanger = document.rule == "sanger" or bool(points.picture_width)
    sanger = document.sanger
    if points.picture_width and not document.picture_width:
        sanger = replace(sanger, outputs=PICTURE_OUTPUT_COUNT)
    loaded = replace(
        document,
        rule="sanger" if is_sanger else "oja",
        source="points",
        points=points,
        sanger=replace(sanger, outputs=min(sanger.outputs, points.dimension)),
        offset=InputOffset(),
    )
    return loaded.reconcile_inputs(document).clear_learned_state()


def create_oja_example() -> SynapseDocument:
    document = SynapseDocument(title="Oja's rule on data")
    return replace(document, rule="oja", source="ellipse").reconcile_inputs(document)


def create_sanger_example() -> SynapseDocument:
    return LoadExamplePatches().apply(SynapseDocument(title="Sanger's rule on pictures"))
