"""Weight matrix view for any model: zoomable, and linked to the canvas."""

import re
from pathlib import Path
from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QWheelEvent

from core.document.circuit import to_index_array
from core.document.document import is_shallow_equal
from core.jobs import Job
from core.numbers import compute_ticks, format_signed_number
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.canvas.commands import get_target_synapse
from gui.widgets.images import create_heatmap_image, draw_cells
from gui.widgets.painting.camera import PanZoomCamera
from gui.widgets.painting.lines import draw_grid_lines
from gui.widgets.painting.shapes import CENTERED_FLAGS, NO_BRUSH, draw_dot, get_contrast_color
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, measure_text, scale_length
lazy from core.files.matrices import write_weights
lazy from core.files.weights import build_weight_table, get_weight_matrix
lazy from core.tables import Table

MAX_SAMPLED_SIZE = 256  # a larger matrix is subsampled to this many rows and columns
MIN_OUTLINED_CELL_SIZE = 9  # pixels
MIN_LABELED_CELL_SIZE = 27  # pixels; cells of at least this size show their value
MAX_SMALL_SIZE = 8  # a matrix with at most this many rows and columns shows values in smaller cells
MIN_SMALL_CELL_SIZE = 17  # pixels
COLUMN_TITLE_HEIGHT = 16  # unscaled pixels
MIN_COLOR_BAR_HEIGHT = 42  # unscaled pixels: three labels
COLOR_BAR_WIDTH = 22  # pixels, with its gaps and without its labels


def _select_tick_indices(index_range: range, min_spacing: float) -> list[int]:
    """Return the indices to label: round 1-based numbers, at least `min_spacing` cells apart."""
    max_count = (len(index_range) - 1) / min_spacing
    ticks = compute_ticks(index_range.start + 1, index_range.stop, max_count, True)
    indices = [round(tick) - 1 for tick in ticks] or [index_range.start]
    return indices if max_count >= 1 else indices[:1]


def _should_show_color_bar(
    available_rect: QRectF, bar_width: float, row_count: int, column_count: int
) -> bool:
    """Return False if the colour bar would shrink cells that show values, which take priority."""
    cell_size = min(available_rect.width() / column_count, available_rect.height() / row_count)
    return cell_size < MIN_LABELED_CELL_SIZE or (
        available_rect.width() - bar_width
    ) / column_count >= min(cell_size, scale_length(44))


class WeightMatrixView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.camera = PanZoomCamera()
        self.matrix_shape = (0, 0)
        self._sample_cache_key: tuple[object, ...] = ()
        self.min_right_margin = 0  # unscaled pixels that a subclass draws in
        self.column_title = "from j"
        self._has_column_title = True
        self.max_magnitude = 1.0

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session, circuit = self.session, self.session.circuit
        dependencies = (
            circuit.weights_key,
            circuit.last_written_synapse,
            session.document.names,
            session.selection,
        )
        return *dependencies, self.size(), self.camera.transform

    @override
    def refresh_content(self) -> None:
        self.circuit, self.selection = self.session.circuit, self.session.selection
        self.selected_synapse = get_target_synapse(self.session)
        shape = len(self.circuit.post_indices), len(self.circuit.pre_indices)
        available_rect = QRectF(self.rect()) - QMarginsF(scale_length(58), scale_length(34), 2, 2)
        # In a low panel, the title above the columns is omitted to fit the values.
        title_height = scale_length(COLUMN_TITLE_HEIGHT)
        cell_height = available_rect.height() / shape[0]
        self._has_column_title = not (
            MIN_SMALL_CELL_SIZE - title_height / shape[0] <= cell_height < MIN_SMALL_CELL_SIZE + 4
            and max(shape) <= MAX_SMALL_SIZE
        )
        if not self._has_column_title:
            available_rect.setTop(available_rect.top() - title_height)
        bar_width = scale_length(COLOR_BAR_WIDTH) + self._measure_legend()
        self.has_color_bar = _should_show_color_bar(available_rect, bar_width, *shape)
        self.camera.viewport = available_rect - QMarginsF(
            0, 0, bar_width if self.has_color_bar else scale_length(self.min_right_margin), 0
        )
        if shape != self.matrix_shape or not self.camera.is_user_adjusted:
            self.matrix_shape = shape
            self.camera.fit_bounds(
                QRectF(0, 0, shape[1], shape[0]), max(scale_length(56), self.height() / 7)
            )
        self.rows, self.columns = self.camera.find_cell_ranges(self.camera.viewport, *shape)
        self._image_rect = self.camera.map_rect(
            self.columns.start, self.rows.start, len(self.columns), len(self.rows)
        )
        self.visible_rect = self._image_rect.intersected(self.camera.viewport)
        sample_cache_key = (self.circuit.weights_key, self.rows, self.columns, get_theme())
        if not is_shallow_equal(sample_cache_key, self._sample_cache_key):
            self._sample_cache_key = sample_cache_key
            legend_width = self._measure_legend()
            self._sample_weights()
            if self._measure_legend() != legend_width and not self.camera.is_user_adjusted:
                WeightMatrixView.refresh_content(self)  # Recurses once: the cells are the same.
        self.update()

    @override
    def create_table(self) -> Table:
        return build_weight_table(self.session.document)

    @override
    def create_csv_job(self, path: Path) -> Job[None]:
        return write_weights(path, get_weight_matrix(self.session.document))

    def _measure_legend(self) -> float:
        """Return the width of the colour bar's labels. A minimum keeps the matrix from moving."""
        labels = ("+0.00", format_signed_number(self.max_magnitude, 2))
        return max(measure_text(label, 11)[0] for label in labels)

    def _sample_weights(self) -> None:
        rows, columns = (
            to_index_array(index_range[:: 1 + len(index_range) // (MAX_SAMPLED_SIZE + 1)])
            for index_range in (self.rows, self.columns)
        )
        posts = self.circuit.post_indices.start + rows
        pres = self.circuit.pre_indices.start + columns
        self.values = self.circuit.get_weights(posts, pres) if len(rows) * len(columns) else None
        if self.values is not None:
            self.max_magnitude = float(np.abs(self.values).max()) or 1.0
            self.image = create_heatmap_image(
                self.values, self.max_magnitude * (1.25 if len(rows) < 16 else 1)
            )

    def get_cell_rect(self, post: int, pre: int) -> QRectF:
        return self.camera.map_rect(
            pre - self.circuit.pre_indices.start, post - self.circuit.post_indices.start, 1, 1
        )

    @override
    def paint(self, painter: QPainter) -> None:
        if self.values is None:
            return
        image_rect, visible_rect = self._image_rect, self.visible_rect
        painter.setClipRect(visible_rect)
        draw_cells(painter, image_rect, self.image)
        is_small = max(self.matrix_shape) <= MAX_SMALL_SIZE
        if self.camera.scale >= (MIN_SMALL_CELL_SIZE if is_small else MIN_LABELED_CELL_SIZE):
            self._paint_values(painter)
        elif self.camera.scale >= MIN_OUTLINED_CELL_SIZE:
            self._paint_grid_lines(painter, image_rect)
        self._paint_focus(painter, visible_rect)
        painter.setClipping(False)
        painter.setPen(get_pen(get_theme().border))
        painter.drawRect(visible_rect)
        self._paint_axes(painter, visible_rect)
        if self.has_color_bar:
            self._paint_color_bar(painter, visible_rect)

    def _paint_grid_lines(self, painter: QPainter, rect: QRectF) -> None:
        xs = (rect.left() + k * self.camera.scale for k in range(1, len(self.columns)))
        ys = (rect.top() + k * self.camera.scale for k in range(1, len(self.rows)))
        draw_grid_lines(painter, rect, xs, ys, get_theme().border)

    def _paint_values(self, painter: QPainter) -> None:
        assert self.values is not None
        circuit, cell_size = self.circuit, self.camera.scale
        for (row, column), value in np.ndenumerate(self.values):
            post = circuit.post_indices[self.rows[row]]
            pre = circuit.pre_indices[self.columns[column]]
            rect = self.get_cell_rect(post, pre)
            text = format_signed_number(value, 2 if cell_size < 52 else 3)
            max_text_size = 1.5 * cell_size / len(text)
            if cell_size < MIN_LABELED_CELL_SIZE:  # "+0.25" becomes ".25"
                text = re.sub(r"(?<!\d)0(?=\.)", "", text.removeprefix("+"))
                max_text_size = 1.75 * cell_size / len(text)
            painter.setBrush(NO_BRUSH)
            painter.setPen(get_pen(get_theme().border))
            painter.drawRect(rect)
            painter.setPen(
                get_contrast_color(self.image.pixelColor(column, row))
                if value
                else get_theme().muted
            )
            painter.setFont(get_font(min(max(cell_size / 3, 9), max_text_size) / get_theme().scale))
            painter.drawText(rect, CENTERED_FLAGS, text)
            if (post, pre) in circuit.pinned_synapses:
                draw_dot(painter, rect.topRight() + QPointF(-6, 6), 3, get_theme().accent)

    def _paint_focus(self, painter: QPainter, visible_rect: QRectF) -> None:
        circuit, accent = self.circuit, get_theme().accent
        hovered = () if self.selection.neuron is None else (self.selection.neuron,)
        painter.setBrush(NO_BRUSH)
        painter.setPen(get_pen(get_color(accent, 0.75), 1.5))
        for neuron in hovered or self.selection.selected[:1] * (len(self.selection.selected) == 1):
            cell = self.get_cell_rect(neuron, neuron)
            if neuron in circuit.post_indices:
                painter.drawRect(
                    QRectF(visible_rect.left(), cell.top(), visible_rect.width(), cell.height())
                )
            if neuron in circuit.pre_indices:
                painter.drawRect(
                    QRectF(cell.left(), visible_rect.top(), cell.width(), visible_rect.height())
                )
        painter.setPen(get_pen(accent, 3))
        for pair in filter(
            None, (self.selection.synapse, self.selected_synapse, circuit.last_written_synapse)
        ):
            for post, pre in [pair] if circuit.is_directed else [pair, pair[::-1]]:
                painter.drawRect(self.get_cell_rect(post, pre).adjusted(1, 1, -1, -1))

    def _paint_axes(self, painter: QPainter, visible_rect: QRectF) -> None:
        circuit = self.circuit
        cell_size = self.camera.scale
        get_name = self.circuit.document.get_neuron_name
        painter.setFont(get_font(11))
        painter.setPen(get_theme().muted)
        metrics, elide = painter.fontMetrics(), Qt.TextElideMode.ElideRight

        def measure_names(neurons: range, indices: range) -> int:
            sample = [*indices[:: 1 + len(indices) // 16], indices[-1]]
            return max(metrics.horizontalAdvance(get_name(neurons[index])) for index in sample)

        width = min(scale_length(70), measure_names(circuit.pre_indices, self.columns) + 5)
        tick_spacing = width / cell_size if cell_size < MIN_LABELED_CELL_SIZE else 1
        for column in _select_tick_indices(self.columns, tick_spacing):
            x = self.camera.map_point(column + 0.5, 0).x()
            text = metrics.elidedText(
                get_name(circuit.pre_indices[column]),
                elide,
                round(max(tick_spacing, 1) * cell_size),
            )
            if visible_rect.left() <= x <= visible_rect.right():
                painter.drawText(
                    QRectF(x, visible_rect.top() - scale_length(17), 0, scale_length(16)),
                    CENTERED_FLAGS,
                    text,
                )
        available_width = min(scale_length(90), visible_rect.left() - scale_length(18))
        for row in _select_tick_indices(self.rows, scale_length(16) / cell_size):
            y = self.camera.map_point(0, row + 0.5).y()
            text = metrics.elidedText(
                get_name(circuit.post_indices[row]), elide, round(available_width)
            )
            if visible_rect.top() + scale_length(6) <= y <= visible_rect.bottom():
                label_rect = QRectF(
                    0, y - scale_length(8), visible_rect.left() - 4, scale_length(16)
                )
                painter.drawText(label_rect, Qt.AlignmentFlag.AlignRight, text)
        painter.drawText(
            QRectF(
                visible_rect.center().x(),
                visible_rect.top() - scale_length(33),
                0,
                scale_length(15),
            ),
            CENTERED_FLAGS,
            self.column_title if self._has_column_title else "",
        )
        row_label_width = min(available_width, measure_names(circuit.post_indices, self.rows))
        painter.save()
        painter.translate(
            max(scale_length(7), visible_rect.left() - row_label_width - scale_length(19)),
            visible_rect.center().y(),
        )
        painter.rotate(-90)
        painter.drawText(QRectF(), CENTERED_FLAGS, "to i")
        painter.restore()

    def _paint_color_bar(self, painter: QPainter, visible_rect: QRectF) -> None:
        height = max(visible_rect.height(), scale_length(MIN_COLOR_BAR_HEIGHT))
        bar = QRectF(
            visible_rect.right() + scale_length(9),
            visible_rect.top(),
            scale_length(8),
            height,
        )
        color_limit = self.max_magnitude * (1.25 if len(self.rows) < 16 else 1)
        draw_cells(
            painter,
            bar,
            create_heatmap_image(np.linspace(1, -1, 64)[:, None] * self.max_magnitude, color_limit),
        )
        for fraction, value in ((0, self.max_magnitude), (0.5, 0), (1, -self.max_magnitude)):
            y = bar.top() + fraction * (bar.height() - scale_length(14))
            painter.drawText(
                QPointF(bar.right() + 3, y + scale_length(11)), format_signed_number(value, 2)
            )

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.session.request_frame()

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self.session.update_selection(synapse=None)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        viewport, (row_count, column_count) = self.camera.viewport, self.matrix_shape
        fit_scale = min(viewport.height() / row_count, viewport.width() / column_count)
        self.camera.zoom_view(
            1.4 ** (event.angleDelta().y() / 120), event.position(), (fit_scale, scale_length(64))
        )
        self.camera.is_user_adjusted = self.camera.scale > fit_scale * 1.01
        self.session.request_frame()
