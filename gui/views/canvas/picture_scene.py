"""Renders neurons as the pixels of an image. At high zoom each shows its sign, then its input."""

from typing import Any, override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from core.arrays import Floats
from core.document.circuit import Circuit, to_index_array
from core.document.document import is_shallow_equal
from core.numbers import format_number, format_signed_number
from gui.views.canvas.scene import CanvasScene, CanvasSnapshot, HitResult
from gui.widgets.images import (
    create_color_image,
    create_heatmap_image,
    create_mask_image,
    create_state_image,
    draw_cells,
)
from gui.widgets.painting import shapes
from gui.widgets.painting.lines import draw_grid_lines
from gui.widgets.pixmap_cache import SpriteRenderer
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import get_color, get_font, get_pen, get_theme

MAX_OVERLAY_SIZE = 256  # the weight overlay is subsampled to this many rows and columns
MIN_LABELED_CELL_SIZE = 30  # pixels; cells of at least this size show their sign
MAX_SELECTED_NEURONS = 65_536


def _get_text_color(is_on: bool) -> QColor:
    return get_color(shapes.get_contrast_color(shapes.get_neuron_color(is_on)), 0.7)


def _draw_sign(painter: QPainter, center: QPointF, text: str, is_on: bool, height: int) -> None:
    painter.setFont(get_font(height / get_theme().scale))
    painter.setPen(_get_text_color(is_on))
    draw_centered_text(painter, center, text)


class PictureScene(CanvasScene):
    max_fit_scale = 110.0
    max_zoom_scale = 160.0
    _overlay_cache_key: tuple[object, ...] = ()

    @override
    def compute_bounds(self, circuit: Circuit[Any]) -> QRectF:
        row_count, column_count = circuit.grid_shape or (1, 1)
        return QRectF(0, 0, column_count, row_count)

    @override
    def update_layout(self, snapshot: CanvasSnapshot, area: QRectF) -> None:
        self.snapshot, self.shape = snapshot, snapshot.circuit.grid_shape or (1, 1)
        self.rows, self.columns = self.camera.find_cell_ranges(area, *self.shape)
        neuron = (
            snapshot.selection.neuron
            if snapshot.is_dwelling and len(snapshot.circuit.pre_indices)
            else None
        )
        cache_key = (neuron, snapshot.circuit.weights_key, self.rows, self.columns, get_theme())
        if not is_shallow_equal(cache_key, self._overlay_cache_key):
            self._overlay_cache_key = cache_key
            self._overlay = None if neuron is None else self._create_weight_overlay(neuron)

    def _create_weight_overlay(self, neuron: int) -> tuple[QImage, float, Floats] | None:
        rows, columns = (
            index_range[:: 1 + len(index_range) // MAX_OVERLAY_SIZE]
            for index_range in (self.rows, self.columns)
        )
        cells = to_index_array(rows)[:, None] * self.shape[1] + to_index_array(columns)
        weights = self.snapshot.circuit.get_weights(np.array([neuron]), cells.ravel()).reshape(
            cells.shape
        )
        max_magnitude = float(np.abs(weights).max(initial=0))
        return (
            (create_heatmap_image(weights, max_magnitude), max_magnitude, weights)
            if max_magnitude
            else None
        )

    @property
    @override
    def detail_hint(self) -> str:
        if self._overlay is None or self.snapshot.selection.neuron is None:
            return ""
        name = self.snapshot.circuit.document.get_neuron_name(self.snapshot.selection.neuron)
        max_magnitude = self._overlay[1]
        return (
            f"The weights of {name}: orange is positive, blue "
            f"negative, up to ±{format_number(max_magnitude, 2)}"
        )

    @override
    def get_neuron_center(self, neuron: int) -> QPointF:
        return self._get_cell_rect(neuron).center()

    def _get_cell_rect(self, neuron: int) -> QRectF:
        row, column = divmod(neuron, self.shape[1])
        return self.camera.map_rect(column, row, 1, 1)

    @override
    def find_item_at(self, point: QPointF) -> HitResult:
        cell = self.camera.find_cell_at(point, *self.shape)
        return HitResult() if cell is None else HitResult("cell", cell[0] * self.shape[1] + cell[1])

    @override
    def find_neurons_in_rect(self, rect: QRectF) -> list[int]:
        rows, columns = self.camera.find_cell_ranges(rect, *self.shape)
        cells = to_index_array(rows)[:, None] * self.shape[1] + to_index_array(columns)
        neurons: list[int] = cells.ravel()[:MAX_SELECTED_NEURONS].tolist()
        return neurons

    @override
    def find_neighbor(self, neuron: int, dx: int, dy: int) -> int:
        row_count, column_count = self.shape
        row, column = neuron // column_count + dy, neuron % column_count + dx
        return (
            row * column_count + column
            if 0 <= row < row_count and 0 <= column < column_count
            else neuron
        )

    @override
    def paint(self, painter: QPainter) -> None:
        if not (self.rows and self.columns):
            return
        snapshot, theme, cell_size = self.snapshot, get_theme(), self.camera.scale
        visible_rect = self.camera.map_rect(
            self.columns[0], self.rows[0], len(self.columns), len(self.rows)
        )
        colors = snapshot.circuit.grid_colors
        image = (
            create_state_image(self._crop_to_visible(snapshot.circuit.fill_levels))
            if colors is None
            else create_color_image(self._crop_to_visible(colors))
        )
        draw_cells(painter, visible_rect, image)
        if self._overlay and cell_size < MIN_LABELED_CELL_SIZE:
            painter.setOpacity(0.82)
            draw_cells(painter, visible_rect, self._overlay[0])
            painter.setOpacity(1)
        for mask, tint in (
            (snapshot.circuit.clamped_mask, get_color(theme.warn, 0.45)),
            (snapshot.selection.marked, get_color(theme.positive, 0.8)),
            (self._create_selection_mask(), get_color(theme.button, 0.45)),
        ):
            if mask is not None:
                draw_cells(
                    painter, visible_rect, create_mask_image(self._crop_to_visible(mask), tint)
                )
        if cell_size >= (7 if colors is None else MIN_LABELED_CELL_SIZE):
            self._paint_grid(painter, visible_rect)
        if cell_size >= MIN_LABELED_CELL_SIZE:
            self._paint_cells(painter)
        if cell_size >= MIN_LABELED_CELL_SIZE and self._overlay:
            self._paint_weights(painter, *self._overlay)
        self._paint_outlines(painter)

    def _crop_to_visible(self, cells: np.ndarray) -> np.ndarray:
        rows, columns = self.rows, self.columns
        grid = cells.reshape(self.shape) if cells.ndim == 1 else cells
        return grid[rows.start : rows.stop, columns.start : columns.stop]

    def _create_selection_mask(self) -> np.ndarray | None:
        neurons = (*self.snapshot.selection.selected, *self.snapshot.highlighted_neurons)
        if not neurons:
            return None
        mask = np.zeros(self.snapshot.circuit.document.size, bool)
        mask[np.array(neurons)] = True
        return mask

    def _paint_grid(self, painter: QPainter, visible_rect: QRectF) -> None:
        cell_size, left, top = self.camera.transform
        xs = (left + column * cell_size for column in self.columns[1:])
        ys = (top + row * cell_size for row in self.rows[1:])
        color = get_color(get_theme().card, min(0.9, self.camera.scale / 24))
        draw_grid_lines(painter, visible_rect, xs, ys, color)

    def _paint_cells(self, painter: QPainter) -> None:
        circuit = self.snapshot.circuit
        cell_size = self.camera.scale
        is_answer_hidden = self.snapshot.is_answer_hidden
        on_mask = circuit.fill_levels
        unstable_mask = None if is_answer_hidden else circuit.unstable_mask
        cells = [row * self.shape[1] + column for row in self.rows for column in self.columns]
        self._paint_signs(painter, cells)
        painter.setFont(get_font(11 / get_theme().scale))
        for i in cells if cell_size >= 124 and not is_answer_hidden else ():
            painter.setPen(_get_text_color(bool(on_mask[i])))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            note = circuit.get_neuron_label(i).note.text.replace(" → ", "\n")
            painter.drawText(self._get_cell_rect(i).adjusted(0, 0, 0, -8), flags, note)
        painter.setBrush(shapes.NO_BRUSH)
        painter.setPen(get_pen("#8b85ff", 2, dashed=True))
        for i in cells if unstable_mask is not None else ():
            if unstable_mask is not None and unstable_mask[i]:
                painter.drawRect(self._get_cell_rect(i).adjusted(4, 4, -4, -4))

    def _paint_signs(self, painter: QPainter, cells: list[int]) -> None:
        circuit, height = self.snapshot.circuit, round(min(self.camera.scale * 0.3, 22))
        positions = np.column_stack(np.divmod(cells, self.shape[1])[::-1]) + 0.5
        sprites, on_mask = SpriteRenderer(painter, _draw_sign, height), circuit.fill_levels
        for i, (x, y) in zip(cells, self.camera.map_points(positions).tolist(), strict=True):
            sprites.draw_sprite(x, y, circuit.get_disc_label(i).value, bool(on_mask[i]), height)

    def _paint_weights(self, painter: QPainter, heatmap: QImage, _: float, weights: Floats) -> None:
        """Draw each weight as a band at the top of its cell, so that the state stays visible."""
        cell_size = self.camera.scale
        painter.setFont(get_font(min(cell_size * 0.17, 14) / get_theme().scale))
        painter.setPen(get_theme().plain)
        for (row, column), weight in np.ndenumerate(weights):
            band_rect = self.camera.map_rect(self.columns[column], self.rows[row], 1, 0.3)
            painter.fillRect(band_rect.adjusted(2, 2, -1, 0), heatmap.pixelColor(column, row))
            if cell_size >= 60:
                painter.drawText(
                    band_rect.adjusted(0, 2, 0, 0),
                    shapes.CENTERED_FLAGS,
                    format_signed_number(weight, 2),
                )

    def _paint_outlines(self, painter: QPainter) -> None:
        snapshot = self.snapshot
        updating = snapshot.signals[0] or snapshot.ripple[0]
        outlined = {
            snapshot.selection.neuron,
            snapshot.cursor_neuron,
            *(snapshot.selection.synapse or ()),
        }
        painter.setBrush(shapes.NO_BRUSH)
        painter.setPen(get_pen(get_theme().positive, 2))
        padding = max(0.0, 3 - self.camera.scale / 2)
        for neuron in outlined | set(updating if len(updating) == 1 else ()):
            if neuron is not None:
                painter.drawRect(
                    self._get_cell_rect(neuron).adjusted(-padding, -padding, padding, padding)
                )
