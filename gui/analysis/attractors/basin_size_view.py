"""Basin size plot: each memory's recall probability as a function of the noise in the cue."""

from typing import override

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from core.analysis.attractors.recall_curves import RecallCurves
from core.analysis.attractors.sampling import choose_run_count, compute_wilson_interval
from core.arrays import Floats
from core.jobs import Job
from core.models.hopfield.attractors import create_sampling_setting
from core.random_stream import RandomStream
from core.tables import Table
from gui.analysis.attractors.computed_view import ComputedView
from gui.analysis.attractors.pager import MemoryPager
from gui.shell.session import Session
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    ALIGN_LEFT,
    ALIGN_RIGHT,
    draw_polyline,
    draw_segments,
    draw_text,
    draw_tooltip,
    select_fitting_text,
)
from gui.views.surface.formatting import (
    format_percent,
    format_subset_suffix,
    format_temperature_suffix,
)
from gui.widgets import factories
from gui.widgets.painting.shapes import NO_PEN, create_polygon, draw_dot, draw_ring
from gui.widgets.pixmap_cache import CachedLayer
from gui.widgets.theme import get_color, get_pen, get_series_color, get_theme, scale_length


class BasinSizeView(ComputedView[RecallCurves]):
    progress_label = "Trying noisy cues"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleDescription("Click a point to try such a cue on the canvas")
        self._layer: tuple[object, CachedLayer] | None = None
        self._cue_count = 0
        self.run_distances = np.zeros(0)
        self.pager = MemoryPager(session)
        self.setLayout(
            factories.create_column_layout(factories.create_row_layout(None, self.pager), None)
        )

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.pager.page_index

    @override
    def apply_style(self) -> None:
        super().apply_style()
        self.pager.apply_style()

    @override
    def compute_result_key(self) -> tuple[object, ...]:
        self.pager.sync_with_document(self.start_document, self.is_start_selected_here)
        self.pager.setVisible(self.session.is_realtime and self.pager.has_multiple_pages)
        return *super().compute_result_key(), self.pager.memory_indices

    @override
    def create_job(self) -> Job[RecallCurves]:
        self._layer = None
        self.result = RecallCurves(
            create_sampling_setting(self.document), list(self.pager.memory_indices)
        )
        return self.result.run_trials(choose_run_count(4 * self.document.size, 40, 2))

    @override
    def sync_with_run(self, result: RecallCurves) -> None:
        trajectory = self.get_trajectory(
            lambda run: np.array([(1 - run.overlaps[result.memories].max()) / 2])
        )
        self.run_distances = np.array([point.position[0] for point in trajectory]).clip(0, 0.5)

    @override
    def create_table(self) -> Table:
        return self.get_required_result().build_table(self.document.memory_names)

    @property
    def plot_rect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(
            scale_length(38),
            scale_length(26),
            -self._legend_width - scale_length(18),
            -scale_length(32),
        )

    @property
    def _legend_width(self) -> int:
        return scale_length(130 if self.width() > scale_length(600) else 90)

    def map_points(self, noise: Floats, probabilities: Floats) -> Floats:
        plot_rect = self.plot_rect
        x, y = np.broadcast_arrays(
            2 * noise * plot_rect.width(), -probabilities * plot_rect.height()
        )
        return np.stack([plot_rect.left() + x, plot_rect.bottom() + y], -1)

    @override
    def draw_result(self, painter: QPainter, result: RecallCurves) -> None:
        # While the job runs, redraw only every few cues; faster updates are imperceptible.
        progress_key = int(result.trial_counts.sum()) // (
            len(result.flip_counts) if self.is_busy else 1
        )
        progress_key += int(result.single_flip_failures.sum())
        cache_key = (
            progress_key,
            self.size(),
            get_theme(),
            self.document.memory_names,
            format_temperature_suffix(self.document),
        )
        if self._layer is None or self._layer[0] != cache_key:
            self._layer = (
                cache_key,
                CachedLayer(
                    lambda layer_painter: self._draw_curves(layer_painter, result), self.size()
                ),
            )
        self._layer[1].paint(painter)
        self._draw_run(painter)
        hovered_point = (
            None
            if self.pointer_position is None
            else self._find_point_at(self.pointer_position, result)
        )
        self.update_cursor(hovered_point is not None)
        if hovered_point:
            self._draw_hover(painter, result, *hovered_point)

    def _draw_axes(self, painter: QPainter, curves: RecallCurves) -> None:
        plot_rect, temperature_suffix = self.plot_rect, format_temperature_suffix(self.document)
        for fraction in (0, 0.5, 1):
            y = plot_rect.bottom() - fraction * plot_rect.height()
            painter.setPen(get_pen(get_theme().border))
            painter.drawLine(QLineF(plot_rect.left(), y, plot_rect.right(), y))
            draw_text(
                painter,
                QRectF(0, y - 8, plot_rect.left() - 4, 16),
                format_percent(fraction),
                ALIGN_RIGHT,
            )
        for tick_index in range(0, 6, 1 if plot_rect.width() >= scale_length(165) else 5):
            x = plot_rect.left() + plot_rect.width() * tick_index / 5
            draw_text(
                painter,
                QRectF(x - 30, plot_rect.bottom() + 3, 60, scale_length(14)),
                f"{10 * tick_index}%",
                ALIGN_CENTER,
            )
        axis_title_rect = QRectF(
            plot_rect.left(),
            plot_rect.bottom() + scale_length(17),
            plot_rect.width(),
            scale_length(14),
        )
        title = select_fitting_text(plot_rect.width(), "cells flipped in the cue", "cells flipped")
        draw_text(painter, axis_title_rect, title, ALIGN_CENTER)
        subset_suffix = format_subset_suffix(curves.memories, curves.context.net)
        cue_count_text = (
            f"{max(1, curves.trial_counts.min())} cues a point{temperature_suffix}{subset_suffix}"
        )
        alternatives = [
            f"Chance of recall (correlation above 0.9) · {cue_count_text}, with 95% bands"
        ]
        alternatives += [f"Chance of recall · {cue_count_text}", f"Recall · {cue_count_text}"]
        available_width = self.width() - scale_length(90) * self.pager.has_multiple_pages
        draw_text(
            painter,
            QRectF(0, 0, available_width, scale_length(18)),
            select_fitting_text(available_width, *alternatives),
        )

    def _draw_curves(self, painter: QPainter, curves: RecallCurves) -> None:
        self._draw_axes(painter, curves)
        low, high = compute_wilson_interval(curves.success_counts, curves.trial_counts)
        for row, memory in enumerate(curves.memories):
            measured_mask, color = curves.trial_counts[row] > 0, get_series_color(memory)
            noise = curves.noise_levels[measured_mask]
            band = [
                self.map_points(noise, low[row, measured_mask]),
                self.map_points(noise, high[row, measured_mask])[::-1],
            ]
            painter.setPen(NO_PEN)
            painter.setBrush(get_color(color, 0.28 / (1 + len(curves.memories))))
            painter.drawPolygon(create_polygon(np.vstack(band)))
            draw_segments(
                painter,
                self.map_points(noise, curves.recall_probabilities[row, measured_mask]),
                color,
                2,
            )
        self._draw_legend(painter, curves)

    def _draw_legend(self, painter: QPainter, curves: RecallCurves) -> None:
        """List each memory with the maximum noise at which half of its cues are recalled."""
        plot_rect = self.plot_rect
        available_height, row_count = self.height() - plot_rect.top(), len(curves.memories)
        row_height = min(scale_length(18), available_height / (row_count + 3))
        if row_height < scale_length(11):  # List only the rows that fit at a legible size.
            row_height = scale_length(11)
            footnote_row_count = 2 * int(curves.single_flip_failures.any())
            capacity = max(1, int(available_height / row_height) - 1 - footnote_row_count)
            row_count = row_count if row_count <= capacity else capacity - 1
        rect = QRectF(
            plot_rect.right() + scale_length(18),
            plot_rect.top() - scale_length(7),
            self._legend_width,
            row_height,
        )
        for text in ("half recalled", "at noise up to"):
            draw_text(painter, rect, text, ALIGN_RIGHT, size=10)
            rect.translate(0, scale_length(11))
        rect.translate(0, -scale_length(11))
        for row, memory in enumerate(curves.memories[:row_count]):
            rect.translate(0, row_height)
            radius, name = curves.compute_basin_radius(row), self.document.memory_names[memory]
            draw_text(
                painter,
                rect.adjusted(0, 0, -scale_length(31), 0),
                name,
                ALIGN_LEFT,
                get_series_color(memory),
                bold=True,
            )
            text = "–" if np.isnan(radius) else f"{radius:.0%}"
            marker = "*" if curves.single_flip_failures[row] else ""
            draw_text(painter, rect, marker + text, ALIGN_RIGHT, get_theme().plain)
        if hidden_count := len(curves.memories) - row_count:
            rect.translate(0, row_height)
            draw_text(painter, rect, f"and {hidden_count} more", ALIGN_RIGHT, size=10)
        if curves.single_flip_failures.any():
            rect.translate(0, row_height - scale_length(11))
            for text in ("* can fail from", "1 wrong cell"):
                rect.translate(0, scale_length(11))
                draw_text(painter, rect, text, ALIGN_RIGHT, size=10)

    def _draw_run(self, painter: QPainter) -> None:
        """Draw the run's distance from its nearest memory on the x axis."""
        if len(self.run_distances):
            points = self.map_points(self.run_distances[[0, -1]], np.zeros(2))
            draw_polyline(painter, points, get_color(get_theme().positive, 0.6), 3)
            draw_polyline(
                painter,
                self.map_points(self.run_distances[[-1, -1]], np.arange(2.0)),
                get_theme().positive,
                1,
                True,
            )
            draw_dot(painter, QPointF(*points[-1]), scale_length(4), get_theme().positive)

    def _find_point_at(self, position: QPointF, curves: RecallCurves) -> tuple[int, int] | None:
        distances = np.linalg.norm(
            self.map_points(curves.noise_levels, curves.recall_probabilities)
            - [position.x(), position.y()],
            axis=2,
        )
        if not (distances < scale_length(20)).any():
            return None
        return divmod(int(np.nanargmin(distances)), len(curves.flip_counts))

    def _draw_hover(self, painter: QPainter, curves: RecallCurves, row: int, column: int) -> None:
        memory = curves.memories[row]
        position = QPointF(
            *self.map_points(curves.noise_levels, curves.recall_probabilities)[row, column]
        )
        draw_ring(painter, position, scale_length(5), get_pen(get_series_color(memory), 2))
        heading = (
            f"{self.document.memory_names[memory]}, "
            f"{format_percent(curves.noise_levels[column], 2)} flipped"
        )
        count_text = (
            f"{curves.success_counts[row, column]} of "
            f"{curves.trial_counts[row, column]} recalled · click to try"
        )
        lines = [
            (heading, QColor(get_series_color(memory))),
            (count_text, QColor(get_theme().muted)),
        ]
        draw_tooltip(painter, position, QRectF(self.rect()), lines)

    @override
    def handle_click(self, position: QPointF, result: RecallCurves) -> None:
        if hovered_point := self._find_point_at(position, result):
            self._cue_count += 1
            self.go_to_state(
                result.create_cue(
                    *hovered_point, RandomStream([self.document.seed, self._cue_count])
                )
            )
