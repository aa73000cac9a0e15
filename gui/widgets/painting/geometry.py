"""Screen geometry of a graph's edges, and non-overlapping placement of its labels."""

import math
from collections.abc import Iterator, Sequence
from operator import le
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

from core.arrays import Floats, Ints
from core.document.circuit import Circuit, SynapseArrays
from core.numbers import format_signed_number
from gui.widgets.painting.camera import PanZoomCamera
from gui.widgets.painting.hit_tests import measure_segment_distances
from gui.widgets.theme import measure_text, scale_length

MAX_DETAILED_ITEMS = 66  # synapses (66 connect 12 neurons) or neurons drawn in full detail
_CURVE_PARAMETERS = np.linspace(0, 1, 17)
_BEZIER_BASIS = np.column_stack(
    [
        (1 - _CURVE_PARAMETERS) ** 2,
        2 * _CURVE_PARAMETERS * (1 - _CURVE_PARAMETERS),
        _CURVE_PARAMETERS**2,
    ]
)
_LABEL_INDICES = (8, 6, 10, 5, 11, 4, 12, 7, 9, 3, 13)  # curve points, best first
_DIRECTED_LABEL_INDICES = (13, 12, 3, 4, 11, 10, 9, 8, 6, 5)  # inter-layer edges cross mid-way
MAX_NAME_LENGTH = 18
MAX_SPARSE_NEURONS = 24  # above this count, a caption between neurons is omitted


class EdgeGeometry(NamedTuple):
    """Synapses as polylines in widget coordinates."""

    synapses: SynapseArrays
    points: Floats  # (S, K, 2), from pre's outline to post's; K = 1 for contacts
    strength: Floats  # from 0 to 1
    is_curved: bool = False

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.synapses.post.tolist(), self.synapses.pre.tolist(), strict=True))

    def find_nearest_edge(self, point: QPointF, max_distance: float) -> int | None:
        if not len(self.points):
            return None
        vertices = self.points[:, :: 1 if self.is_curved else 16]
        ends = np.concatenate([vertices[:, 1:], vertices[:, -1:]], axis=1)
        distances = measure_segment_distances(point, vertices, ends).min(axis=1)
        return int(distances.argmin()) if distances.min() <= max_distance else None


def compute_edge_geometry(
    circuit: Circuit[Any], synapses: SynapseArrays, centers: Floats, camera: PanZoomCamera
) -> EdgeGeometry:
    magnitudes, contacts = np.abs(synapses.weight), circuit.get_contact_points(synapses)
    is_detailed = len(magnitudes) <= MAX_DETAILED_ITEMS or contacts is not None
    # Scale manually entered weights to at least 2, so that dragging one visibly widens its edge.
    full_scale = max(magnitudes.max(initial=0), 20 * circuit.weight_step if is_detailed else 0)
    strength = magnitudes / (full_scale or 1)
    if contacts is not None:
        return EdgeGeometry(synapses, camera.map_points(contacts)[:, None], strength)
    start, end, radius = centers[synapses.pre], centers[synapses.post], camera.scale
    curvatures, loop_mask = _compute_curvatures(circuit, synapses), synapses.post == synapses.pre
    control = (start + end) / 2 + curvatures[:, None] * (end - start)[:, ::-1] * (1, -1)
    start = start + radius * _normalize_vectors(control - start)
    end = end + radius * _normalize_vectors(control - end)
    points = _BEZIER_BASIS @ np.stack([start, control, end], axis=1)
    if loop_mask.any():
        points[loop_mask] = _compute_self_loops(
            centers[synapses.post[loop_mask]], centers.mean(axis=0), radius
        )
    return EdgeGeometry(synapses, points, strength, bool(curvatures.any() or loop_mask.any()))


def _compute_curvatures(circuit: Circuit[Any], synapses: SynapseArrays) -> Floats:
    """Return each edge's curvature. Two opposite edges between the same neurons curve apart."""
    if not (circuit.is_directed or circuit.has_curved_synapses):
        return np.zeros(len(synapses.post))
    pairs = list(zip(synapses.post.tolist(), synapses.pre.tolist(), strict=True))
    pair_set, overrides = set(pairs), (circuit.get_curvature(post, pre) for post, pre in pairs)
    defaults = (0.22 * (pair[::-1] in pair_set) for pair in pairs)
    return np.array(
        [
            default if override is None else override
            for override, default in zip(overrides, defaults, strict=True)
        ],
        float,
    )


def _compute_self_loops(centers: Floats, centroid: Floats, radius: float) -> Floats:
    """Return the points of circular self-loops on the outward side of the neurons at `centers`."""
    side = np.where(centers[:, :1] < centroid[0] - 1, -1, 1)
    angles = (_CURVE_PARAMETERS - 0.5) * 4.75
    x, y = side * (1.3 + 0.62 * np.cos(angles)), side * 0.62 * np.sin(angles)
    loops: Floats = centers[:, None] + radius * np.stack([x, y], axis=2)
    return loops


def _normalize_vectors(vectors: Floats) -> Floats:
    unit_vectors: Floats = vectors / np.maximum(np.hypot(*vectors.T)[:, None], 1e-9)
    return unit_vectors


def create_centered_rect(center: QPointF, size: QSizeF) -> QRectF:
    rect = QRectF(center, size)
    rect.moveCenter(center)
    return rect


def compute_font_size(radius: float) -> float:
    """Scale the label font with the neuron `radius`, so that a projected canvas is legible."""
    return min(max(radius / scale_length(100) * 27, 11.5), 17)


def measure_weight_label(text: str, radius: float) -> QSizeF:
    width, line_height = measure_text(text, compute_font_size(radius), bold=True)
    return QSizeF(max(2.5 * line_height, width + 0.9 * line_height), 1.5 * line_height)


def truncate_name(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"


class CaptionPlacement(NamedTuple):
    """The placement of a neuron's name and of the note below it."""

    rect: QRectF
    alignment: Qt.AlignmentFlag
    detail_level: int  # 0: name only; 1: name and first part of the note; 2: name and full note


def shorten_note(note: str) -> str:
    return note.partition(" →")[0].partition(" · ")[0]


def _get_edge_points(edges: EdgeGeometry) -> Floats:
    """Return the points of all edges, or no points unless the edges are drawn individually."""
    is_detailed = len(edges.points) <= MAX_DETAILED_ITEMS and edges.points.shape[1] > 1
    return edges.points[_sort_edges(edges)].reshape(-1, 2) if is_detailed else np.empty((0, 2))


def _sort_edges(edges: EdgeGeometry) -> Ints:
    """Return edge indices by (post, pre). The drawing order changes as a weight is dragged."""
    return np.lexsort((edges.synapses.pre, edges.synapses.post))


class LabelLayout:
    """Placement of the visible labels. A label that does not fit is shown only on hover."""

    def __init__(
        self,
        circuit: Circuit[Any],
        edges: EdgeGeometry,
        centers: Floats,
        radius: float,
        area: QRectF,
        reserved_rects: Sequence[QRectF],
    ) -> None:
        self._radius, self._area = radius, area
        self.weight_label_rects: dict[tuple[int, int], QRectF] = {}
        self.captions: dict[int, CaptionPlacement] = {}
        self._edge_points = _get_edge_points(edges)
        visible_neurons = find_points_in_rect(centers, area, radius)
        is_too_dense = len(visible_neurons) > MAX_DETAILED_ITEMS or radius < 9
        if not is_too_dense:
            self._position_labels(circuit, edges, centers, visible_neurons, reserved_rects)
        self._text_lengths = self._compute_text_lengths(circuit, edges)

    def _position_labels(
        self,
        circuit: Circuit[Any],
        edges: EdgeGeometry,
        centers: Floats,
        visible_neurons: Ints,
        reserved_rects: Sequence[QRectF],
    ) -> None:
        radius = self._radius
        corners, side = (centers[visible_neurons] - 0.9 * radius).tolist(), 1.8 * radius
        self._occupied_rects = [QRectF(x, y, side, side) for x, y in corners]
        self._occupied_rects += reserved_rects
        self._centers = centers[visible_neurons].tolist()
        if circuit.has_weight_labels and len(self._edge_points):
            has_crossings = circuit.is_directed and len(circuit.post_indices) > 1
            self._position_weight_labels(
                edges, _DIRECTED_LABEL_INDICES if has_crossings else _LABEL_INDICES
            )
        self._position_captions(circuit, centers, visible_neurons.tolist())

    def is_valid_for(self, circuit: Circuit[Any], edges: EdgeGeometry) -> bool:
        """Return whether the layout is reusable: identical `edges` and no longer label text."""
        if not np.array_equal(_get_edge_points(edges), self._edge_points):
            return False
        lengths = self._compute_text_lengths(circuit, edges)
        return len(lengths) == len(self._text_lengths) and all(
            map(le, lengths, self._text_lengths, strict=True)
        )

    def _compute_text_lengths(self, circuit: Circuit[Any], edges: EdgeGeometry) -> list[int]:
        weights = (
            edges.synapses.weight[_sort_edges(edges)].tolist()
            if circuit.has_weight_labels and len(self._edge_points)
            else []
        )
        noted_neurons = (i for i, caption in self.captions.items() if caption.detail_level)
        notes = (circuit.get_neuron_note(neuron).text for neuron in noted_neurons)
        return [*(len(format_signed_number(weight, 3)) for weight in weights), *map(len, notes)]

    def _reserve_rect(self, rect: QRectF) -> bool:
        if any(map(rect.intersects, self._occupied_rects)):
            return False
        self._occupied_rects.append(rect)
        return True

    def _position_weight_labels(self, edges: EdgeGeometry, point_indices: tuple[int, ...]) -> None:
        pairs, point_indices = edges.pairs, _LABEL_INDICES if edges.is_curved else point_indices
        for k in _sort_edges(edges).tolist():
            size = measure_weight_label(
                format_signed_number(edges.synapses.weight[k], 3), self._radius
            )
            candidates = (
                create_centered_rect(QPointF(*edges.points[k, point_index].tolist()), size)
                for point_index in point_indices
            )
            if rect := next(filter(self._reserve_rect, candidates), None):
                self.weight_label_rects[pairs[k]] = rect
        # Partial labelling of many edges is confusing.
        if len(self.weight_label_rects) < 0.75 * len(pairs):
            del self._occupied_rects[len(self._occupied_rects) - len(self.weight_label_rects) :]
            self.weight_label_rects = {}

    def _position_captions(
        self, circuit: Circuit[Any], centers: Floats, visible_neurons: list[int]
    ) -> None:
        """Place all captions at one detail level: the highest at which at least 90% fit."""
        outward = _normalize_vectors(
            centers[visible_neurons] - [centers[:, 0].mean(), centers[:, 1].mean()]
        )
        anchors = np.hstack([centers[visible_neurons], outward]).tolist()
        initial_count = len(self._occupied_rects)
        for detail_level in (2, 1, 0):
            del self._occupied_rects[initial_count:]
            self.captions = {}
            for attempt_count, (i, anchor) in enumerate(
                zip(visible_neurons, anchors, strict=True), 1
            ):
                candidates = self._sort_candidates(
                    self._iterate_candidates(circuit, i, anchor, detail_level)
                )
                if caption := next(
                    (candidate for candidate in candidates if self._reserve_rect(candidate.rect)),
                    None,
                ):
                    self.captions[i] = caption
                elif detail_level and attempt_count - len(self.captions) > 0.1 * len(
                    visible_neurons
                ):
                    break
            else:
                return

    def _sort_candidates(
        self, candidates: Iterator[CaptionPlacement]
    ) -> Iterator[CaptionPlacement]:
        """Yield `candidates`, with those that an edge crosses last."""
        crossed = []
        for caption in candidates:
            if len(self._edge_points) and len(
                find_points_in_rect(self._edge_points, caption.rect, 0)
            ):
                crossed.append(caption)
            else:
                yield caption
        yield from crossed

    def _iterate_candidates(
        self, circuit: Circuit[Any], neuron: int, anchor: list[float], detail_level: int
    ) -> Iterator[CaptionPlacement]:
        """Yield placements. `anchor` is the neuron's centre (x, y) and the outward unit vector."""
        width, height = measure_caption(circuit, neuron, self._radius, detail_level).toTuple()
        (center_x, center_y, outward_x, outward_y), flag = anchor, Qt.AlignmentFlag
        clearance = 1.26 * self._radius + 3
        dx, dy = clearance + width / 2, clearance + height / 2
        offsets = {
            "above": (0, -dy, flag.AlignHCenter),
            "below": (0, dy, flag.AlignHCenter),
            "left": (-dx, 0, flag.AlignRight),
            "right": (dx, 0, flag.AlignLeft),
        }
        outward = (outward_x * dx * 1.1, outward_y * dy * 1.1, flag.AlignHCenter)
        # Inside a dense graph, a note would cover the synapses that it describes.
        allow_inward = not detail_level or circuit.document.size <= 8
        others = [
            offset
            for offset in offsets.values()
            if allow_inward or offset[0] * outward_x + offset[1] * outward_y > 0
        ]
        for x, y, alignment in (offsets[circuit.get_label_side(neuron)], outward, *others):
            rect = QRectF(center_x + x - width / 2, center_y + y - height / 2, width, height)
            if self._area.contains(rect) and (
                circuit.document.size <= MAX_SPARSE_NEURONS or self._is_unambiguous(rect, anchor)
            ):
                yield CaptionPlacement(rect, alignment, detail_level)

    def _is_unambiguous(self, rect: QRectF, anchor: list[float]) -> bool:
        """Return whether `rect` is clearly nearer to the neuron at `anchor` than to any other."""
        left, top, right, bottom = rect.left(), rect.top(), rect.right(), rect.bottom()

        def measure_distance(x: float, y: float) -> float:
            return math.hypot(max(left - x, x - right, 0), max(top - y, y - bottom, 0))

        limit = 1.15 * measure_distance(*anchor[:2])
        nearby = ((x, y) for x, y in self._centers if max(top - y, y - bottom) <= limit)
        return sum(measure_distance(x, y) <= limit for x, y in nearby) == 1


def measure_caption(circuit: Circuit[Any], neuron: int, radius: float, detail_level: int) -> QSizeF:
    """Return the caption size with padding: a note changes during a run, its placement does not."""
    font_size = compute_font_size(radius)
    note = circuit.get_neuron_note(neuron).text if detail_level else ""
    width, height = measure_text(
        truncate_name(circuit.document.get_neuron_name(neuron)), font_size + 1, bold=True
    )
    if not note:
        return QSizeF(width + 4, height)
    note_width, note_height = measure_text(
        note + "00" if detail_level == 2 else shorten_note(note) + "0", font_size - 0.5
    )
    return QSizeF(max(width + 4, note_width), height + note_height + 2)


def find_points_in_rect(points: Floats, area: QRectF, margin: float) -> Ints:
    x, y = points.T
    x_mask = (x > area.left() - margin) & (x < area.right() + margin)
    return np.flatnonzero(x_mask & (y > area.top() - margin) & (y < area.bottom() + margin))
