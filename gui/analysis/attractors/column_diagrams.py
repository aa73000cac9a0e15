"""State diagrams with one column per basin and energy on the y axis: glyphs or trees."""

import math
from bisect import bisect_left
from functools import cache
from typing import override

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from core.analysis.attractors import layouts
from core.analysis.attractors.basins import BasinForest, BasinGroups
from core.arrays import Floats, Ints
from core.models.hopfield.document import HopfieldDocument
from core.numbers import compute_ticks, format_count
from gui.analysis.attractors.state_diagrams import MAX_GLYPHS, StateDiagram
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    ALIGN_RIGHT,
    StateGlyph,
    draw_ball,
    draw_rounded_rect,
    draw_text,
    measure_text_width,
    select_fitting_text,
)
from gui.views.surface.formatting import format_attractor_name, format_axis_energy
from gui.widgets.painting.lines import draw_lines
from gui.widgets.painting.shapes import create_polygon, draw_ring
from gui.widgets.theme import get_color, get_pen, get_theme, mix_colors, scale_length

MAX_BRANCHES = 1024
_MAX_CYCLE_GLYPHS = 4
_MIN_CELL_SIZE = 5  # pixels per neuron in the smallest legible glyph


def format_basin_fractions(fractions: list[float], widths: list[float]) -> list[str]:
    """Format `fractions` as percentages with the same decimals: the most that fit `widths`."""
    is_whole = all(abs(100 * x - round(100 * x)) < 0.05 and x >= 0.005 for x in fractions)
    for decimals in (0,) if is_whole else (1, 0):
        resolution = 10.0**-decimals / 100
        texts = [
            f"<{resolution:.{decimals}%}"
            if 0 < x < resolution / 2
            else f">{1 - resolution:.{decimals}%}"
            if 1 - resolution / 2 <= x < 1 - 1e-7
            else f"{x:.{decimals}%}"
            for x in fractions
        ]
        fits = [measure_text_width(t) <= width for t, width in zip(texts, widths, strict=True)]
        if all(fits):
            break
    return [text * does_fit for text, does_fit in zip(texts, fits, strict=True)]


class ColumnDiagram(StateDiagram):
    """One column per basin; a state's y coordinate is its energy."""

    def __init__(
        self, basins: BasinGroups, forest: BasinForest, document: HopfieldDocument, area: QRectF
    ) -> None:
        super().__init__(basins, forest, document, area)
        energies = self.space.energies
        self.min_energy, self.max_energy = float(energies.min()), float(energies.max())
        self.ticks = self._compute_ticks()
        gutter = max(measure_text_width(format_axis_energy(tick)) for tick in self.ticks) + 6
        caption_height = scale_length(17) * (2 if self.memory_names else 1)
        self.plot_rect = area.adjusted(gutter, 0, 0, -caption_height)

    def _compute_ticks(self) -> list[float]:
        max_tick_count = max(2.0, self.area.height() / scale_length(42))
        sampled_energies = np.append(self.space.energies[:4096], [self.min_energy, self.max_energy])
        sampled_energies = np.sort(sampled_energies.round(9))  # np.unique takes 30 ms to load
        levels: list[float] = sampled_energies[
            np.diff(sampled_energies, prepend=-np.inf) > 0
        ].tolist()
        if len(levels) == 1 or np.diff(levels).min() * self.area.height() > scale_length(
            22
        ) * np.ptp(levels):
            return levels
        return compute_ticks(self.min_energy, self.max_energy, max_tick_count) or [
            self.min_energy,
            self.max_energy,
        ]

    def apply_layout(
        self, layout: layouts.StateLayout, top_margin: float, bottom_margin: float
    ) -> None:
        """Position the states. `top_margin` and `bottom_margin` are pixels inside a column."""
        self.column_edges = self.plot_rect.left() + self.plot_rect.width() * layout.column_edges
        self._baseline_y, self._axis_height = (
            self.plot_rect.bottom() - bottom_margin,
            self.plot_rect.height() - top_margin - bottom_margin,
        )
        x = self.plot_rect.left() + self.plot_rect.width() * layout.x_positions
        self.positions = np.column_stack([x, self._map_energies(self.space.energies)])

    def _map_energies(self, energies: Floats) -> Floats:
        return self._baseline_y - self._axis_height * layouts.normalize_energies(
            energies, self.min_energy, self.max_energy
        )

    @override
    def draw_backdrop(self, painter: QPainter) -> None:
        percent_texts = format_basin_fractions(
            self.basins.group_fractions, np.diff(self.column_edges).tolist()
        )
        for group, percent_text in enumerate(percent_texts):
            left, right = self.column_edges[group : group + 2]
            rect = QRectF(
                left + 1.5, self.plot_rect.top(), right - left - 3, self.plot_rect.height()
            )
            draw_rounded_rect(
                painter,
                rect,
                mix_colors(get_theme().card, self.colors[group], 0.11),
                scale_length(9),
            )
            self._draw_caption(
                painter,
                group,
                percent_text,
                QRectF(left, rect.bottom() + 2, right - left, scale_length(15)),
            )
        for tick, y in zip(
            self.ticks, self._map_energies(np.array(self.ticks)).tolist(), strict=True
        ):
            rect = QRectF(self.area.left(), y - 8, self.plot_rect.left() - self.area.left() - 3, 16)
            draw_text(painter, rect, format_axis_energy(tick), ALIGN_RIGHT)
            painter.setPen(get_pen(get_color(get_theme().card, 0.8)))
            painter.drawLine(QLineF(self.plot_rect.left(), y, self.plot_rect.right(), y))

    def _draw_caption(self, painter: QPainter, group: int, percent_text: str, rect: QRectF) -> None:
        basins = self.basins
        if group == len(basins.displayed_attractors):
            name = f"{basins.other_attractor_count:,} more"
        else:
            name = format_attractor_name(basins.displayed_attractors[group], self.memory_names)
        if self.memory_names:
            draw_text(painter, rect, name, ALIGN_CENTER, self.colors[group], bold=True)
            rect = rect.translated(0, scale_length(15))
        if not self.memory_names and name != "fixed point":
            alternatives = [f"{name}: {percent_text}"]
        elif basins.has_shared_states:
            alternatives = [
                f"basin: {percent_text} of all starts",
                f"basin: {percent_text}",
            ]
        else:
            state_count_text = (
                f"{format_count(int(basins.group_sizes[group]), 'state')}, {percent_text}"
            )
            alternatives = [f"basin: {state_count_text}", state_count_text]
        draw_text(
            painter,
            rect,
            select_fitting_text(rect.width(), *alternatives, percent_text),
            ALIGN_CENTER,
        )


class EnergyLevelDiagram(ColumnDiagram):
    """Draws every state as a glyph and every transition as an arrow."""

    def fit_glyphs(self) -> bool:
        """Select the largest non-overlapping glyphs. Return False if no legible size fits."""
        max_cell_size = min(scale_length(30), max(scale_length(11), self.plot_rect.height() / 24))
        cell_sizes = [
            cell_size
            for step in range(20)
            if (cell_size := max_cell_size * 0.88**step) >= scale_length(_MIN_CELL_SIZE)
        ]
        variants = [self.glyph] * (self.plot_rect.width() > scale_length(500)) + [
            self.glyph.two_row_variant
        ]
        get_rows = cache(self._compute_rows)

        def can_fit(glyph: StateGlyph) -> bool:
            return get_rows(glyph).min_width <= self._compute_lane_capacity(glyph)

        for variant in dict.fromkeys(variants):
            glyphs = list(
                filter(
                    self._is_sparse,
                    (variant._replace(cell_size=cell_size) for cell_size in cell_sizes),
                )
            )
            first_index = (
                0 if glyphs and can_fit(glyphs[0]) else bisect_left(glyphs, True, key=can_fit)
            )
            if first_index < len(glyphs):
                self.glyph = glyph = glyphs[first_index]
                self.apply_layout(
                    get_rows(glyph).compute_layout(self._compute_lane_capacity(glyph)),
                    *[self._compute_margin(glyph)] * 2,
                )
                return True
        return False

    def _is_sparse(self, glyph: StateGlyph) -> bool:
        return (
            len(self.visible_codes) * math.prod(glyph.dimensions)
            <= self.plot_rect.width() * self.plot_rect.height() / 7
        )

    def _compute_margin(self, glyph: StateGlyph) -> float:
        return glyph.size.height() / 2 + min(scale_length(20), self.plot_rect.height() / 18)

    def _compute_lane_capacity(self, glyph: StateGlyph) -> float:
        return self.plot_rect.width() / (glyph.size.width() + 3 + glyph.cell_size / 2)

    def _compute_rows(self, glyph: StateGlyph) -> layouts.GlyphPacker:
        axis_height = max(1.0, self.plot_rect.height() - 2 * self._compute_margin(glyph))
        return layouts.GlyphPacker(
            self.basins, self.forest, (glyph.size.height() + 4) / axis_height
        )


class BasinTreeDiagram(ColumnDiagram):
    """Draws each basin as a tree; a branch's width increases with the size of its subtree."""

    def __init__(
        self,
        basins: BasinGroups,
        forest: BasinForest,
        document: HopfieldDocument,
        area: QRectF,
        is_draft: bool,
    ) -> None:
        super().__init__(basins, forest, document, area)
        layout = layouts.compute_tree_layout(basins, forest)
        # The states of a short cycle are drawn side by side in their column.
        glyph_counts = np.ones(len(basins.group_sizes))
        for group, attractor in enumerate(basins.displayed_attractors):
            if len(attractor.codes) <= _MAX_CYCLE_GLYPHS:
                glyph_counts[group] = len(attractor.codes)
        lane_width = (np.diff(layout.column_edges) / glyph_counts).min() * self.plot_rect.width()
        glyph_size = min(scale_length(64), self.plot_rect.height() / 6)
        variants = (
            variant.fit_to_size(min(glyph_size, lane_width) - 5, glyph_size)
            for variant in (self.glyph, self.glyph.two_row_variant)
        )
        self.glyph = max(variants, key=lambda variant: variant.cell_size)
        self.apply_layout(layout, scale_length(10), self.glyph.size.height() / 2 + 5)
        self.branches = layouts.prune_forest(
            forest,
            MAX_BRANCHES // (4 if is_draft else 1 if area.width() > scale_length(500) else 2),
        )
        self.attractor_codes = [
            attractor.codes[:_MAX_CYCLE_GLYPHS] for attractor in basins.displayed_attractors
        ]
        self.visible_codes = np.concatenate([*self.attractor_codes, self.branches])

    @override
    def draw_background(self, painter: QPainter) -> None:
        self.draw_backdrop(painter)
        basin_indices = self.basins.group_indices
        pixels_per_branch = self.plot_rect.width() / len(self.branches)
        for group in range(len(self.basins.group_sizes)):
            codes = self.branches[basin_indices[self.branches] == group]
            self._draw_branches(painter, codes[self.forest.parents[codes] >= 0], group)
            point_color = get_color(self.colors[group], min(1, 0.3 + pixels_per_branch))
            painter.setPen(
                get_pen(
                    point_color, min(6, 1.6 + pixels_per_branch), rounded=pixels_per_branch > 0.5
                )
            )
            painter.drawPoints(create_polygon(self.positions[codes]))
        for attractor in self.basins.displayed_attractors:
            if len(attractor.codes) > 1:
                self._draw_cycle(painter, attractor.codes)

    def _draw_branches(self, painter: QPainter, codes: Ints, group: int) -> None:
        subtree_sizes, color = self.forest.subtree_sizes, self.colors[group]
        widths = min(scale_length(14), self.plot_rect.height() / 28) * np.sqrt(
            subtree_sizes[codes] / len(subtree_sizes) * 2
        )
        endpoints = np.hstack([self.positions[codes], self.positions[self.forest.parents[codes]]])
        sparsity = min(1.0, 0.35 * self.plot_rect.width() / max(1, len(self.branches)))
        painter.setPen(get_pen(get_color(color, 0.2 + 0.4 * sparsity)))
        draw_lines(painter, endpoints[widths <= 1])
        for segment, width in zip(
            endpoints[widths > 1].tolist(), widths[widths > 1].tolist(), strict=True
        ):
            painter.setPen(get_pen(get_color(color, 0.7), width, rounded=True))
            painter.drawLine(QLineF(*segment))

    def _get_basin_color(self, code: int) -> QColor:
        group_index: int = self.basins.group_indices[code]
        return self.colors[group_index]

    def _draw_cycle(self, painter: QPainter, codes: Ints) -> None:
        color = self._get_basin_color(codes[0])
        sources, targets = self.space.chain.transitions.get_edges(codes[:MAX_GLYPHS])
        self.draw_transitions(painter, codes[sources], targets, color, 1)

    @override
    def draw_foreground(self, painter: QPainter) -> None:
        for codes in (
            attractor.codes
            for attractor in self.basins.displayed_attractors
            if len(attractor.codes) <= _MAX_CYCLE_GLYPHS
        ):
            color = self._get_basin_color(codes[0])
            for code, state in zip(codes, self.space.encoding.decode_states(codes), strict=True):
                self.glyph.draw_state(painter, self.get_state_center(code), state, color, 1.5)

    @override
    def draw_transitions(
        self,
        painter: QPainter,
        sources: Ints,
        targets: Ints,
        stroke_color: QColor,
        width_factor: float,
    ) -> None:
        endpoints = np.hstack([self.positions[sources], self.positions[targets]])
        painter.setPen(get_pen(stroke_color, width_factor))
        draw_lines(painter, endpoints)

    @override
    def highlight_state(self, painter: QPainter, code: int, is_current: bool) -> None:
        if any(code in codes for codes in self.attractor_codes):
            color = self.colors[self.basins.group_indices[code]]
            self.glyph.draw_state(
                painter, self.get_state_center(code), self.space.encoding.decode_state(code), color
            )
            super().highlight_state(painter, code, is_current)
        elif is_current:
            draw_ball(painter, self.get_state_center(code), scale_length(5), get_theme().accent)
        else:
            draw_ring(
                painter,
                self.get_state_center(code),
                scale_length(5),
                get_pen(get_theme().accent, 1.5),
            )

    @property
    def subset_note(self) -> str:
        state_count = len(self.basins.group_indices)
        return (
            ""
            if state_count == len(self.branches)
            else f"{len(self.branches):,} of {state_count:,} states"
        )
