"""Computes the pixel geometry of a network drawn as a graph, and answers hit tests on it."""

from typing import Any, override

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QPainter

from core.document.circuit import Circuit, LayerIllustration
from core.document.document import is_shallow_equal
from gui.views.canvas.scene import CanvasScene, CanvasSnapshot, HitResult
from gui.widgets.painting import shapes
from gui.widgets.painting.geometry import (
    MAX_DETAILED_ITEMS,
    LabelLayout,
    compute_edge_geometry,
    find_points_in_rect,
    measure_caption,
)
from gui.widgets.painting.hit_tests import find_neighbor_point
from gui.widgets.pixmap_cache import CachedLayer, IncrementalLayer
from gui.widgets.theme import (
    get_theme,
    scale_length,
)

ILLUSTRATION_OFFSET = 84  # pixels from the outermost neuron, enough to clear its name
ILLUSTRATION_ROW_HEIGHT = 54  # pixels below the graph, in a narrow canvas


class GraphLayout(CanvasScene):
    """The geometry of a graph. `GraphScene` adds the painting."""

    max_fit_scale = 50.0
    max_zoom_scale = 140.0
    _geometry_cache_key: tuple[object, ...] = ()
    _layer_cache_key: tuple[object, ...] = ()
    _label_cache_key: tuple[object, ...] = ()
    labels: LabelLayout
    are_illustrations_below = False

    @override
    def compute_bounds(self, circuit: Circuit[Any]) -> QRectF:
        can_have_loops = circuit.is_directed or circuit.has_loops
        x_padding = 2.0 if can_have_loops and not circuit.regions else 1.2
        x, y = circuit.positions.T
        boxes = [
            np.array([(x.min() - x_padding, y.min() - 1.2), (x.max() + x_padding, y.max() + 1.2)])
        ]
        boxes.append(
            np.reshape(
                [point for connector in circuit.connectors for point in connector.points], (-1, 2)
            )
        )
        boxes += [np.cumsum(np.reshape(region[1:], (2, 2)), axis=0) for region in circuit.regions]
        x, y = np.concatenate(boxes).T
        return QRectF(QPointF(x.min(), y.min()), QPointF(x.max(), y.max()))

    @override
    def compute_margins(self, circuit: Circuit[Any], area: QRectF) -> QMarginsF:
        """Put the illustrations beside the layers, or below if that makes the neurons larger."""
        margins, self.are_illustrations_below = self._compute_label_margins(circuit), False
        if not circuit.illustrations or circuit.document.size > MAX_DETAILED_ITEMS:
            return margins
        bounds, side = self.compute_bounds(circuit), scale_length(ILLUSTRATION_OFFSET + 48)

        def compute_scale(margins: QMarginsF) -> float:
            rect = area - margins
            return min(rect.width() / bounds.width(), rect.height() / bounds.height())

        beside = margins | QMarginsF(side, 0, side, 0)
        below = margins + QMarginsF(0, 0, 0, scale_length(ILLUSTRATION_ROW_HEIGHT))
        fits_row = len(circuit.illustrations) <= 2  # one for each layer
        self.are_illustrations_below = fits_row and compute_scale(below) > compute_scale(beside)
        return below if self.are_illustrations_below else beside

    def _compute_label_margins(self, circuit: Circuit[Any]) -> QMarginsF:
        if circuit.document.size > MAX_DETAILED_ITEMS:
            return QMarginsF(8, scale_length(24) if circuit.regions else 4, 8, 4)
        margin_by_side = {
            "above": scale_length(24) if circuit.regions else 0.0,
            "below": 0.0,
            "left": 0.0,
            "right": 0.0,
        }
        for neuron in range(circuit.document.size):
            size = measure_caption(circuit, neuron, scale_length(44), 2)
            side = circuit.get_label_side(neuron)
            required_size = size.height() if side in ("above", "below") else size.width()
            margin_by_side[side] = max(margin_by_side[side], required_size + 9)
        min_margin = scale_length(26 + 14 * (circuit.document.size > 9))
        left, right = (max(min_margin, margin_by_side[side]) for side in ("left", "right"))
        return QMarginsF(left, margin_by_side["above"], right, margin_by_side["below"])

    @override
    def update_layout(self, snapshot: CanvasSnapshot, area: QRectF) -> None:
        self.snapshot, circuit, positions = snapshot, snapshot.circuit, snapshot.circuit.positions
        self.area, self.radius = area, self.camera.scale
        content_key = (
            circuit.weights_key,
            circuit.is_directed,
            circuit.document.names,
            circuit.regions,
            get_theme(),
        )
        geometry_cache_key = (*content_key, positions.tobytes(), self.camera.transform, area)
        if not is_shallow_equal(geometry_cache_key, self._geometry_cache_key):
            if not is_shallow_equal(geometry_cache_key[:2], self._geometry_cache_key[:2]):
                self._synapses = circuit.synapses
            if not is_shallow_equal(geometry_cache_key[1:], self._geometry_cache_key[1:]):
                self._synapse_layer = IncrementalLayer[tuple[int, int]](area.size().toSize())
            self._geometry_cache_key = geometry_cache_key
            self.centers = self.camera.map_points(positions)
            self.edges = compute_edge_geometry(circuit, self._synapses, self.centers, self.camera)
            layer_cache_key = (
                *geometry_cache_key[1:],
                shapes.quantize_strengths(self.edges).tobytes(),
                self.edges.pairs,
            )
            # Dragging a weight rarely changes its level.
            if not is_shallow_equal(layer_cache_key, self._layer_cache_key):
                self._layer_cache_key, self._layer = (
                    layer_cache_key,
                    CachedLayer(self._paint_static_layer, area.size().toSize()),
                )
            # While a weight is dragged, keep the label layout as long as it remains valid.
            if not (
                is_shallow_equal(geometry_cache_key[1:], self._label_cache_key)
                and self.labels.is_valid_for(circuit, self.edges)
            ):
                self._label_cache_key = geometry_cache_key[1:]
                title_rects = [
                    shapes.compute_region_title_rect(self.camera, region)
                    for region in circuit.regions
                ]
                self.labels = LabelLayout(
                    circuit, self.edges, self.centers, self.radius, area, title_rects
                )
        synapse_count = max(len(self.edges.points), self.edges.synapses.total_count)
        self.is_detailed = synapse_count <= MAX_DETAILED_ITEMS or self.edges.points.shape[1] == 1

    def _paint_static_layer(self, painter: QPainter) -> None:
        """Paint the content of the cached layer, which `update_layout` invalidates."""
        raise NotImplementedError

    @property
    @override
    def detail_hint(self) -> str:
        if len(self.edges.points) < self.edges.synapses.total_count:
            return self.snapshot.circuit.describe_drawn_synapses(self.edges.synapses)
        return ""

    # Geometry queries

    def get_illustration_center(self, illustration: LayerIllustration) -> QPointF:
        (xs, ys), position = self.centers.T, self.camera.map_point(illustration.x, illustration.y)
        is_left = position.x() < xs.mean()
        if self.are_illustrations_below:
            middle, top = (xs.min() + xs.max()) / 2, ys.max() + 1.6 * self.radius
            return QPointF(middle + scale_length(-126 if is_left else 36), top + scale_length(30))
        offset = 1.2 * self.radius + scale_length(ILLUSTRATION_OFFSET)
        return QPointF(xs.min() - offset if is_left else xs.max() + offset, position.y())

    @override
    def get_neuron_center(self, neuron: int) -> QPointF:
        return QPointF(*self.centers[neuron].tolist())

    @override
    def get_label_position(self, post: int, pre: int) -> QPointF:
        pair = self._normalize_pair(post, pre)
        if pair in self.labels.weight_label_rects:
            return self.labels.weight_label_rects[pair].center()
        if pair in (pairs := self.edges.pairs):
            points = self.edges.points[pairs.index(pair)]
            return QPointF(*points[len(points) // 2])
        return super().get_label_position(post, pre)

    def _normalize_pair(self, post: int, pre: int) -> tuple[int, int]:
        return (
            (post, pre) if self.snapshot.circuit.is_directed else (min(post, pre), max(post, pre))
        )

    @override
    def find_item_at(self, point: QPointF) -> HitResult:
        distances = np.linalg.norm(self.centers - point.toTuple(), axis=1)
        neuron, distance = int(distances.argmin()), distances.min()
        if distance <= max(0.84 * self.radius, min(self.radius + 2, 10)):
            return HitResult("body", neuron)
        for pair, rect in self.labels.weight_label_rects.items():
            if rect.adjusted(-3, -3, 3, 3).contains(point):
                return HitResult("label", synapse=pair)
        if distance <= self.radius + min(12, 0.4 * self.radius):
            return HitResult("rim", neuron)
        has_contacts = self.edges.points.shape[1] == 1
        edge_index = self.edges.find_nearest_edge(
            point, 0.5 * self.radius + 2 if has_contacts else 8 if self.is_detailed else 3
        )
        return (
            HitResult()
            if edge_index is None
            else HitResult("synapse", synapse=self.edges.pairs[edge_index])
        )

    @override
    def find_neurons_in_rect(self, rect: QRectF) -> list[int]:
        neurons: list[int] = find_points_in_rect(self.centers, rect, self.radius / 2).tolist()
        return neurons

    @override
    def find_neighbor(self, neuron: int, dx: int, dy: int) -> int:
        return find_neighbor_point(self.centers, neuron, dx, dy)
