"""Renders neurons as circles and synapses as edges. The level of detail depends on the zoom."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, override

import numpy as np
from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtGui import QPainter

from core.arrays import Floats, Ints
from core.document.circuit import NeuronLabel, StyledText
from gui.views.canvas.graph_layout import GraphLayout
from gui.widgets.painting import shapes
from gui.widgets.painting.geometry import (
    MAX_DETAILED_ITEMS,
    CaptionPlacement,
    compute_edge_geometry,
    create_centered_rect,
    find_points_in_rect,
    measure_caption,
)
from gui.widgets.pixmap_cache import SpriteRenderer
from gui.widgets.theme import (
    get_color,
    get_icon_renderer,
    get_pen,
    get_sign_color,
    get_theme,
)

MIN_CACHED_EDGES = 20  # fewer are faster to draw than a pixmap of the whole canvas
MIN_SPRITE_INSTANCES = 4  # this many identical neurons or more are drawn from a cached pixmap
MAX_DETAILED_NEURONS = 260  # if more neurons are visible, they are drawn as plain points


class GraphScene(GraphLayout):
    @override
    def paint(self, painter: QPainter) -> None:
        circuit = self.snapshot.circuit
        if self.is_detailed:
            self._paint_static_layer(painter)
        else:
            self._layer.paint(painter)
        for connector in circuit.connectors:
            shapes.draw_connector(painter, self.camera, connector)
        for illustration in circuit.illustrations:
            position = self.get_illustration_center(illustration)
            shapes.draw_illustration(painter, position, illustration, self.are_illustrations_below)
        self._paint_synapses(painter)
        self._paint_signals(painter)
        visible_neurons = find_points_in_rect(self.centers, self.area, self.radius)
        self._paint_halos(painter)
        self._paint_neurons(painter, visible_neurons)
        self._paint_rings(painter, visible_neurons)
        self._paint_weight_labels(painter)
        self._paint_captions(painter)

    def _get_highlighted_synapses(self) -> set[tuple[int, int]]:
        selection, selected = self.snapshot.selection, self.snapshot.selection.selected
        pairs = [selection.synapse, self.snapshot.circuit.last_written_synapse]
        pairs.append((selected[1], selected[0]) if len(selected) == 2 else None)
        return {self._normalize_pair(*pair) for pair in pairs if pair}

    def _paint_synapses(self, painter: QPainter) -> None:
        circuit = self.snapshot.circuit
        highlighted = self._get_highlighted_synapses()
        hovered = self.snapshot.selection.neuron
        if hovered is not None and not self.is_detailed:
            hovered_edges = compute_edge_geometry(
                circuit, circuit.get_neuron_synapses(hovered), self.centers, self.camera
            )
            painter.fillRect(self.area, get_color(get_theme().card, 0.7))
            shapes.draw_hairlines(painter, hovered_edges, 1.0)
        focused_neurons = (
            set(self.snapshot.signals[0] or self.snapshot.highlighted_neurons)
            if hovered is None
            else {hovered}
        )
        emphases = {
            edge_index: 1
            if not focused_neurons or pair in highlighted or not focused_neurons.isdisjoint(pair)
            else 0.4
            for edge_index, pair in enumerate(
                self.edges.pairs if self.is_detailed or highlighted else ()
            )
            if self.is_detailed or pair in highlighted
        }
        if self.edges.points.shape[1] == 1:
            shapes.draw_contacts(painter, self.edges, self.radius, emphases.values())
        else:
            self._paint_edges(painter, emphases)

    def _paint_edges(self, painter: QPainter, emphases: dict[int, float]) -> None:
        """Draw the edges whose indices are the keys of `emphases`."""
        circuit, edges, pairs = self.snapshot.circuit, self.edges, self.edges.pairs
        indices = {pairs[index]: index for index in emphases}

        def draw_edges(target: QPainter, drawn_pairs: Iterable[tuple[int, int]]) -> None:
            for index in map(indices.__getitem__, drawn_pairs):
                shapes.draw_synapse(
                    target, edges, index, self.radius, circuit.is_directed, emphases[index]
                )

        has_backdrop = circuit.regions or circuit.connectors or circuit.illustrations
        if has_backdrop or not self.is_detailed or len(indices) < MIN_CACHED_EDGES:
            draw_edges(painter, indices)
            return
        signed_strengths = np.copysign(edges.strength, edges.synapses.weight).tolist()
        styles = {pair: (signed_strengths[k], emphases[k]) for pair, k in indices.items()}
        self._synapse_layer.paint(painter, styles, draw_edges)

    @override
    def _paint_static_layer(self, painter: QPainter) -> None:
        """Paint the regions and hairlines, which do not depend on the neurons' state."""
        for region in self.snapshot.circuit.regions:
            shapes.draw_region(painter, self.camera, region)
        if self.is_detailed:
            return
        if len(self.edges.points) > MAX_DETAILED_ITEMS:
            shapes.draw_hairlines(painter, self.edges, 0.6)
            return
        is_directed = self.snapshot.circuit.is_directed
        for edge_index in range(len(self.edges.points)):  # a small selection of the synapses
            shapes.draw_synapse(painter, self.edges, edge_index, self.radius, is_directed, 1)

    def _paint_signals(self, painter: QPainter) -> None:
        """Animate a dot along each synapse to the next neurons to update, coloured by its sign."""
        (targets, phase), circuit = self.snapshot.signals, self.snapshot.circuit
        if not targets or self.edges.points.shape[1] == 1:
            return
        outputs, eased_phase = circuit.outputs, phase * phase * (3 - 2 * phase)
        for edge_index, pair in enumerate(self.edges.pairs):
            directions = [(pair, eased_phase)] + (
                [(pair[::-1], 1 - eased_phase)] if circuit.is_reciprocal else []
            )
            for (post, pre), fraction in directions:
                contribution = (
                    self.edges.synapses.weight[edge_index] * outputs[pre] if post in targets else 0
                )
                if contribution and (self.is_detailed or len(targets) == 1):
                    position = _interpolate_point(self.edges.points[edge_index], fraction)
                    size = 3 + self.radius / 8
                    shapes.draw_dot(painter, position, size + 2, get_theme().card)
                    shapes.draw_dot(painter, position, size, get_sign_color(contribution))

    def _paint_halos(self, painter: QPainter) -> None:
        snapshot, accent = self.snapshot, get_theme().accent
        for neuron in (
            *snapshot.selection.selected[:MAX_DETAILED_NEURONS],
            *snapshot.highlighted_neurons,
        ):
            shapes.draw_dot(
                painter,
                self.get_neuron_center(neuron),
                1.24 * self.radius + 2,
                get_color(accent, 0.25),
            )
        recalled = snapshot.circuit.recalled_activity
        if recalled is not None and not snapshot.is_answer_hidden:
            for i in np.flatnonzero(recalled > 0.01)[:MAX_DETAILED_NEURONS].tolist():
                size = self.radius * (1.08 + 0.32 * min(recalled[i], 1))
                shapes.draw_dot(
                    painter, self.get_neuron_center(i), size, get_color(get_theme().good, 0.65)
                )
        neurons, phase = snapshot.ripple
        for neuron in neurons[:MAX_DETAILED_ITEMS]:
            ripple_color = get_color(accent, 0.45 * (1 - phase))
            shapes.draw_dot(
                painter,
                self.get_neuron_center(neuron),
                self.radius * (1.05 + 0.55 * phase) + 2,
                ripple_color,
            )

    def _paint_neurons(self, painter: QPainter, visible_neurons: Ints) -> None:
        circuit = self.snapshot.circuit
        activities = np.asarray(circuit.fill_levels, float)
        if len(visible_neurons) > MAX_DETAILED_NEURONS or self.radius < 3:
            levels = np.round(activities[visible_neurons] * 4) / 4
            for level in np.unique(levels).tolist():
                painter.setPen(get_pen(shapes.get_neuron_color(level), max(2, 1.8 * self.radius)))
                x, y = self.centers[visible_neurons[levels == level]].T.copy()
                painter.drawPointsNp(x, y)
            return
        sprites = SpriteRenderer(painter, shapes.draw_neuron, self.radius + 1)
        tags = (
            map(circuit.get_disc_label, visible_neurons.tolist())
            if self.radius >= 6
            else [None] * len(visible_neurons)
        )
        styles = [
            (activity, tag and NeuronLabel(tag.value, icon=tag.icon))
            for activity, tag in zip(activities[visible_neurons].tolist(), tags, strict=True)
        ]
        style_counts = Counter(styles)
        for (x, y), style in zip(self._get_rounded_centers(visible_neurons), styles, strict=True):
            if style_counts[style] >= MIN_SPRITE_INSTANCES:
                sprites.draw_sprite(x, y, self.radius, *style)
            else:
                shapes.draw_neuron(painter, QPointF(x, y), self.radius, *style)

    def _get_rounded_centers(self, neurons: Ints) -> list[list[float]]:
        """Return integer centres, so that sprites and directly drawn neurons align."""
        centers: list[list[float]] = self.centers[neurons].round().tolist()
        return centers

    def _paint_rings(self, painter: QPainter, visible_neurons: Ints) -> None:
        snapshot, theme, radius = self.snapshot, get_theme(), self.radius
        unstable_mask = None if snapshot.is_answer_hidden else snapshot.circuit.unstable_mask
        ring_sprites = SpriteRenderer(painter, _draw_ring_sprite, 1.14 * radius + 4)
        for mask, style in (
            (unstable_mask, (theme.accent, 3 if radius > 24 else 1.5, radius > 12)),
            (snapshot.selection.marked, (theme.danger, 3 if radius > 12 else 1.5, False)),
        ):
            for x, y in (
                []
                if mask is None
                else self._get_rounded_centers(
                    visible_neurons[mask[visible_neurons]][:MAX_DETAILED_NEURONS]
                )
            ):
                ring_sprites.draw_sprite(x, y, 1.14 * radius + 2, *style)
        if snapshot.selection.neuron is not None:
            hover_pen = get_pen(
                get_color(theme.accent, 0.75),
                max(2, radius / 5) if snapshot.hit.part == "rim" else 3,
            )
            shapes.draw_ring(
                painter, self.get_neuron_center(snapshot.selection.neuron), radius, hover_pen
            )
        if snapshot.cursor_neuron is not None:
            shapes.draw_ring(
                painter,
                self.get_neuron_center(snapshot.cursor_neuron),
                1.24 * radius + 2,
                get_pen(theme.accent, 1.5),
            )
        clamped = snapshot.circuit.clamped_mask
        for i in (
            []
            if clamped is None
            else visible_neurons[clamped[visible_neurons]][:MAX_DETAILED_NEURONS].tolist()
        ):
            position = self.get_neuron_center(i) + QPointF(radius, radius) * 0.72
            size = max(min(4.0, radius), 0.3 * radius)
            shapes.draw_dot(painter, position, size, theme.warn)
            get_icon_renderer("lock", theme.card).render(
                painter, create_centered_rect(position, QSizeF(size, size) * 1.4)
            )

    def _paint_weight_labels(self, painter: QPainter) -> None:
        circuit, highlighted = self.snapshot.circuit, self._get_highlighted_synapses()
        weights = dict(zip(self.edges.pairs, self.edges.synapses.weight.tolist(), strict=True))
        for pair in [
            *self.labels.weight_label_rects,
            *(highlighted - set(self.labels.weight_label_rects)),
        ]:
            if pair in weights or pair == self.snapshot.hit.synapse:
                position, weight = self.get_label_position(*pair), weights.get(pair, 0.0)
                shapes.draw_weight_label(
                    painter,
                    position,
                    weight,
                    self.radius,
                    pair in highlighted,
                    pair in circuit.pinned_synapses,
                )

    def _paint_captions(self, painter: QPainter) -> None:
        circuit, hovered = self.snapshot.circuit, self.snapshot.selection.neuron
        captions = dict(self.labels.captions)
        if hovered is not None and (hovered not in captions or captions[hovered].detail_level < 2):
            captions.pop(hovered, None)
            size = measure_caption(circuit, hovered, self.radius, 2)
            position = self.get_neuron_center(hovered) - QPointF(
                0, 1.25 * self.radius + 4 + size.height() / 2
            )
            position.setX(
                min(max(position.x(), size.width() / 2), self.area.width() - size.width() / 2)
            )
            captions[hovered] = CaptionPlacement(
                create_centered_rect(position, size), Qt.AlignmentFlag.AlignHCenter, 2
            )
        for i, placement in captions.items():
            note = (
                circuit.get_neuron_note(i)
                if placement.detail_level and not self.snapshot.is_answer_hidden
                else StyledText("")
            )
            shapes.draw_caption(
                painter, placement, circuit.document.get_neuron_name(i), note, self.radius
            )


def _draw_ring_sprite(painter: QPainter, center: QPointF, radius: float, *style: Any) -> None:
    shapes.draw_ring(painter, center, radius, get_pen(*style))


def _interpolate_point(points: Floats, fraction: float) -> QPointF:
    parameters = np.linspace(0, 1, len(points))
    return QPointF(*(float(np.interp(fraction, parameters, axis)) for axis in points.T))
