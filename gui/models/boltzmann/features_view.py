"""The weights of each hidden unit as a picture."""

from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from core.models.boltzmann import displays
from core.numbers import format_number
from core.tables import Table
from gui.models.boltzmann.base_view import LINE_HEIGHT, SynapseView, draw_top_line
from gui.models.boltzmann.picture_grid import PictureGrid
from gui.shell.session import Session
from gui.widgets.factories import set_accessible_text
from gui.widgets.images import create_heatmap_image
from gui.widgets.theme import get_theme, scale_length

MAX_FEATURE_CELLS = 100_000  # further features are omitted, to keep frames short


class FeaturesView(SynapseView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(self, "Features", "One picture of weights for each hidden unit")

    @override
    def get_refresh_interval(self) -> float:
        return 0.13

    @override
    def create_table(self) -> Table:
        return displays.build_feature_table(self.document)

    @override
    def refresh_content(self) -> None:
        document = self._document = self.document
        features = displays.get_features(document)[: MAX_FEATURE_CELLS // document.visible_count]
        limit = displays.compute_feature_limit(features)
        line_height = scale_length(LINE_HEIGHT)
        self.grid = PictureGrid(
            displays.reshape_pictures(document, features, 0),
            QRectF(1, 1, self.width() - 2, self.height() - line_height - 2),
            lambda values: create_heatmap_image(np.where(np.isnan(values), 0, values), limit),
        )
        self._synapse = self.get_chosen_synapse()
        self.caption = f"H1 to H{len(features)}"
        if len(features) < document.hidden:
            self.caption += f" of {document.hidden:,}"
        self.caption += f" · full colour is ±{format_number(limit, 2)}"
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        self.grid.paint(painter)
        if self._synapse:
            cell, tile = self._synapse[0], self._synapse[1] - self._document.visible_count
            if cell < self._document.visible_count and 0 <= tile < len(self.grid.tile_rects):
                self.grid.outline_cell(painter, tile, cell)
        footer = QRectF(self.rect()).translated(0, self.grid.rect.bottom())
        draw_top_line(painter, footer, self.caption, get_theme().muted, 11)

    @override
    def find_synapse(self, point: QPointF) -> tuple[int, int] | None:
        visible_count = self._document.visible_count
        hit = self.grid.find_cell(point, visible_count)
        return (hit[1], visible_count + hit[0]) if hit else None
