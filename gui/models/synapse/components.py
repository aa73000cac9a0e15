"""The outputs' weights beside the theory's eigenvectors: as pictures, and as a table."""

import math
from typing import override

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from core.arrays import Floats
from core.document.circuit import StyledText
from core.models.synapse import projection
from core.models.synapse.document import SynapseDocument
from core.numbers import format_subscript
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.stage import CAPTION_HEIGHT, draw_picture
from gui.views.vector_table import VectorTableView
from gui.widgets.factories import set_accessible_text
from gui.widgets.images import create_heatmap_image, fit_picture_rect
from gui.widgets.theme import scale_length

TILE_GAP = 10
MAX_TABULATED_INPUTS = 16  # above this, the table compares whole vectors
type Tile = tuple[QImage, StyledText]


class ComponentPicturesView(PaintedView):
    """Columns of two tiles: the input above the mean, then each output above its eigenvector."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(
            self,
            "Weights as pictures",
            "Each output's weights, above the eigenvector that theory predicts for them",
        )

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.session.is_answer_hidden

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(SynapseDocument)

        def create_image(values: Floats) -> QImage:
            picture = values.reshape(-1, document.picture_width)
            return create_heatmap_image(picture, float(np.abs(values).max()))

        distribution = document.distribution
        input_tile = create_image(np.array(document.inputs)), StyledText("input", "accent")
        mean_tile = create_image(distribution.mean), StyledText("mean", "muted")
        self.columns: list[list[Tile]] = [
            [input_tile, mean_tile] if distribution.mean.any() else [input_tile]
        ]
        for rank, weights in enumerate(document.weight_matrix):
            column = [(create_image(weights), StyledText(document.get_neuron_name(rank)))]
            axis = projection.get_aligned_axis(document, rank)
            if axis is not None and not self.session.is_answer_hidden:
                column.append((create_image(axis), StyledText("theory", "good")))
            self.columns.append(column)
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        gap, caption_height = scale_length(TILE_GAP), scale_length(CAPTION_HEIGHT)
        image, count = self.columns[0][0][0], len(self.columns)
        aspect_ratio = image.height() / image.width()

        def measure_tile_width(band_count: int) -> float:
            max_height = (self.height() / band_count - gap) / 2 - caption_height
            return min(
                self.width() / math.ceil(count / band_count) - gap, max_height / aspect_ratio
            )

        band_count = max(range(1, count + 1), key=measure_tile_width)
        column_count, width = math.ceil(count / band_count), measure_tile_width(band_count)
        row_height = width * aspect_ratio + caption_height
        left = (self.width() - column_count * (width + gap) + gap) / 2
        top = (self.height() - band_count * (2 * row_height + gap) + gap) / 2
        for index, column in enumerate(self.columns):
            band, position = divmod(index, column_count)
            x, y = left + position * (width + gap), top + band * (2 * row_height + gap)
            for row, (image, caption) in enumerate(column):
                area = QRectF(x, y + row * row_height, width, width * aspect_ratio)
                draw_picture(painter, fit_picture_rect(area, image), image, caption)


class SynapseTheoryView(VectorTableView):
    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(SynapseDocument)
        footer = "Theory: the correlation matrix's top eigenvectors, with either sign."
        if len(document.inputs) > MAX_TABULATED_INPUTS:
            self.display_rows(
                projection.build_alignment_rows(document), ["cosine", "length"], footer
            )
        else:
            labels = [f"x{format_subscript(j)}" for j in range(len(document.inputs))]
            self.display_rows(projection.build_theory_rows(document), labels, footer)
