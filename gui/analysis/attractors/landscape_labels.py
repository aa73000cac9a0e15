"""Text on a landscape: memory labels, the ball's label, axis titles and the caption."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from core.analysis.attractors.charts import (
    EigenvectorChart,
    MemoryPairChart,
    MemoryStatus,
    StateChart,
)
from core.analysis.attractors.landscape import find_fixed_point_nodes
from core.analysis.attractors.surface_mesh import SurfaceMesh
from core.analysis.attractors.valley_chart import ValleyChart
from core.arrays import Floats, Spins
from core.hopfield.dynamics import Run
from core.hopfield.verdict import classify_run
from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_energy
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    StateGlyph,
    draw_badge,
    draw_rounded_rect,
    draw_text,
    get_memory_color,
    get_verdict_color,
    measure_badge,
    measure_text_width,
)
from gui.views.surface.formatting import format_subset_suffix, format_verdict_name
from gui.views.surface.surface_viewport import AxisTitles, SurfaceViewport
from gui.widgets.painting.geometry import create_centered_rect
from gui.widgets.painting.shapes import draw_dot
from gui.widgets.theme import get_color, get_theme, scale_length

_MAX_GLYPH_NEURONS = _MAX_FIXED_POINT_GLYPHS = 6
_BELOW_SURFACE_TOLERANCE = 0.02  # of the surface's energy range; about the interpolation error
_CONTROLS_HEIGHT = 20
_MIN_VERDICT_WIDTH = 300  # in a narrower view, the label of the ball omits the verdict
_STATUS_NOTES: dict[MemoryStatus, str] = {
    "stable": "",
    "unstable": "unstable",
    "excluded": "clamped out",
}


class SurfaceLabel(NamedTuple):
    name: str
    note: str  # why the memory is no attractor, or empty
    color: QColor
    point: Floats  # x, y and energy
    state: Spins | None  # for the glyph
    is_on_surface: bool  # whether `point` is a node with that state


def create_surface_labels(chart: StateChart, names: Sequence[str]) -> list[SurfaceLabel]:
    """Return a label per memory and, on a chart of valleys, for the valley of the run."""
    labels = [
        SurfaceLabel(
            "−" * (sign < 0) + names[memory],
            _STATUS_NOTES[status],
            get_memory_color(memory, sign),
            point,
            chart.context.net.patterns[memory] if sign > 0 else None,
            status == "stable" or not isinstance(chart, ValleyChart),
        )
        for memory, sign, point, status in chart.markers
    ]
    if isinstance(chart, ValleyChart):
        labels_by_slot = dict(enumerate(labels))
        for slot, (state, energy, verdict) in chart.valleys.items():
            if slot == chart.run_slot or labels[slot].note:
                name, color = format_verdict_name(verdict, names), get_verdict_color(verdict, None)
                point = np.append(chart.centers[slot], energy)
                note = "" if slot == chart.run_slot else f"{labels[slot].name} {labels[slot].note}"
                labels_by_slot[slot] = SurfaceLabel(name, note, color, point, state, True)
        return list(labels_by_slot.values())
    return labels


def draw_memory_labels(
    painter: QPainter,
    viewport: SurfaceViewport,
    chart: StateChart,
    document: HopfieldDocument,
    is_tall: bool,
) -> list[QRectF]:
    """Draw each memory's name, and its glyph if there is enough space. Return the names' bounds."""
    badge_rects: list[QRectF] = []
    notes: list[tuple[QPointF, str, int]] = []
    controls_rect = QRectF(0, 0, viewport.area.right(), scale_length(_CONTROLS_HEIGHT))
    network, scale = document.network, viewport.camera.scale
    available_width = 1.22 * chart.radius * scale if isinstance(chart, ValleyChart) else 0.8 * scale
    glyph_size = min(scale_length(52), int(0.36 * available_width))  # whole, to reuse sprites
    glyph = StateGlyph.from_document(document).fit_to_size(glyph_size, glyph_size, scale_length(10))
    show_glyphs = is_tall and glyph_size > scale_length(28)
    labels = create_surface_labels(chart, document.memory_names)
    anchors = _locate_labels(viewport, chart, np.reshape([each.point for each in labels], (-1, 3)))
    for label, (minimum_position, position, is_below) in zip(labels, anchors, strict=True):
        if label.is_on_surface:
            draw_dot(painter, minimum_position, 2.5, "#ffffff")
        min_width = scale_length(48 if isinstance(chart, ValleyChart) else 80)
        badge_width, outwards = max(available_width, min_width), 1 if is_below else -1
        is_hollow = label.note in ("unstable", "clamped out")
        preferred_rect = create_centered_rect(position, measure_badge(label.name, badge_width))
        position = _find_free_rect(preferred_rect, [*badge_rects, controls_rect], outwards).center()
        badge_rects.append(
            draw_badge(painter, position, label.name, label.color, badge_width, is_hollow)
        )
        if is_hollow or (label.note and _measure_note(label.note, 9).width() <= badge_width):
            note_position = position - QPointF(0, outwards * scale_length(14))  # opposite the glyph
            notes.append((note_position, label.note, -outwards))
        if show_glyphs and label.state is not None:
            offset = QPointF(0, glyph.size.height() / 2 + scale_length(10)) * outwards
            glyph.draw_state(painter, position + offset, label.state, label.color, 1.5)
    obstacles = [*badge_rects, controls_rect]
    for note_position, note, direction in notes:
        note_rect = create_centered_rect(note_position, _measure_note(note, 9))
        note_rect = _find_free_rect(note_rect, obstacles, direction)
        if not any(map(note_rect.intersects, obstacles)):  # Else the hollow badge must suffice.
            obstacles.append(note_rect)
            _draw_note(painter, note_rect.center(), note, get_theme().danger, 9)
    if not chart.markers and network.size <= _MAX_GLYPH_NEURONS:
        _draw_fixed_points(
            painter,
            viewport,
            chart,
            glyph.fit_to_size(scale_length(46), scale_length(46), scale_length(10)),
        )
    return badge_rects


def _locate_labels(
    viewport: SurfaceViewport, chart: StateChart, points: Floats
) -> Iterator[tuple[QPointF, QPointF, bool]]:
    """Yield each point's position, its label's, and whether the label is on the near side."""
    minima = viewport.project_points(points)
    if not isinstance(chart, ValleyChart):
        for minimum in minima:
            yield QPointF(*minimum), _compute_label_position(minimum, viewport), False
        return
    edge_points = points.copy()  # on the outer edge, so as not to cover the minimum
    edge_points[:, 1] += 0.8 * chart.radius * np.sign(points[:, 1])
    edge_points[:, 2] = viewport.surface.energies[0]
    edges, middles = viewport.project_points(np.array([edge_points, edge_points * [1, 0, 1]]))
    for x, y, edge_x, edge_y, _, middle_y in np.hstack([minima, edges, middles]).tolist():
        yield QPointF(x, y), QPointF(edge_x, edge_y), edge_y > middle_y


def _find_free_rect(rect: QRectF, obstacles: Sequence[QRectF], direction: int) -> QRectF:
    """Shift `rect` along y, preferably in `direction`, until it meets no obstacle."""
    shifts = (*range(7), *range(-1, -7, -1), *range(7, 15))  # in quarters of its height
    candidates = (rect.translated(0, direction * k * rect.height() / 4) for k in shifts)
    return next((each for each in candidates if not any(map(each.intersects, obstacles))), rect)


def _measure_note(text: str, font_size: float) -> QSizeF:
    return QSizeF(measure_text_width(text, font_size, True) + 5, scale_length(font_size + 3))


def _draw_note(
    painter: QPainter, center: QPointF, text: str, color: str | QColor, font_size: float
) -> None:
    rect = create_centered_rect(center, _measure_note(text, font_size))
    draw_rounded_rect(painter, rect, get_color(get_theme().card, 0.88), 4)
    draw_text(painter, rect, text, ALIGN_CENTER, color, font_size, bold=True)


def describe_ball(run: Run, ball: Floats, mesh: SurfaceMesh, names: Sequence[str]) -> list[str]:
    """Return the lines of the label of `run`, whose ball is drawn at (x, y, energy) `ball`."""
    text = f"E = {format_energy(run.energy)}"
    if run.is_settled or run.cycle_length:
        text = f"{format_verdict_name(classify_run(run), names)}, {text}"
    tolerance = _BELOW_SURFACE_TOLERANCE * (mesh.max_energy - mesh.min_energy)
    return [text, "lower than this slice"] if run.energy < ball[2] - tolerance else [text]


def draw_ball_label(
    painter: QPainter, ball: QPointF, lines: list[str], bounds: QRectF, obstacles: Sequence[QRectF]
) -> None:
    """Draw `lines` beside `ball`, on the roomier side of `bounds`, and below any `obstacles`."""
    font_size = 12 if bounds.height() > scale_length(340) else 10
    side = 1 if ball.x() < bounds.center().x() else -1
    y = ball.y()
    if bounds.width() < scale_length(_MIN_VERDICT_WIDTH):
        lines = [line.rpartition(", ")[2] for line in lines]
    for text in lines:
        size = _measure_note(text, font_size)
        x = ball.x() + side * (size.width() / 2 + scale_length(font_size + 1))
        rect = create_centered_rect(QPointF(x, y), size)
        y = max([y, *(r.bottom() + size.height() / 2 for r in obstacles if r.intersects(rect))])
        _draw_note(painter, QPointF(x, y), text, get_theme().positive, font_size)
        y += size.height()


def _draw_fixed_points(
    painter: QPainter, viewport: SurfaceViewport, chart: StateChart, glyph: StateGlyph
) -> None:
    nodes = find_fixed_point_nodes(chart)
    for node, state in zip(nodes, chart.compute_states(nodes), strict=True):
        if len(nodes) <= _MAX_FIXED_POINT_GLYPHS:
            position = _compute_label_position(
                viewport.camera.project_points(viewport.surface.nodes[node]), viewport
            )
            glyph.draw_state(painter, position, state, get_theme().muted)


def _compute_label_position(point: Floats, viewport: SurfaceViewport) -> QPointF:
    """Return a position above `point` in 3D; on the map, offset towards the centre instead."""
    if not viewport.is_top_down:
        return QPointF(*point) - QPointF(0, scale_length(19))
    inward_direction = viewport.camera.center - point
    return QPointF(
        *(
            point
            + inward_direction
            / (np.hypot(*inward_direction) or 1)
            * [scale_length(30), scale_length(18)]
        )
    )


def get_axis_titles(chart: StateChart, names: Sequence[str]) -> AxisTitles:
    if isinstance(chart, MemoryPairChart):
        second_name = (
            "an unrelated pattern" if chart.second_memory is None else names[chart.second_memory]
        )
        return f"overlap with {names[chart.first_memory]}", f"overlap with {second_name}"
    if isinstance(chart, EigenvectorChart):
        return "overlap with eigenvector 1", "overlap with eigenvector 2"
    return None


def get_caption_alternatives(chart: StateChart, include_hints: bool) -> list[str]:
    """Return alternative descriptions of the surface, longest first."""
    net, statuses = chart.context.net, [marker.status for marker in chart.markers]
    required_parts = [] if net.is_symmetric else ["unequal weights: E can rise"]
    position_text = "no state lies on the hatched ground"
    if net.clamped is not None:
        position_text = "the clamps allow no state on the hatched ground"
    if isinstance(chart, ValleyChart):
        position_text = "valleys of memories and of a run's end; others are not drawn"
        if statuses.count("stable") < len(statuses):
            required_parts.insert(0, f"{statuses.count('stable')} of these {len(statuses)} stable")
        if subset_suffix := format_subset_suffix(chart.memories, net):
            required_parts.insert(0, subset_suffix.removeprefix(" · "))
    height_text = "Heights are the energies of real states"
    alternatives = [
        [height_text, *required_parts, position_text, "a stalk holds the ball at its own energy"],
        [height_text, *required_parts, position_text],
        [height_text, *required_parts],
        ["Energies of real states", *required_parts],
    ]
    if include_hints:
        alternatives = [[*parts, "click to start, drag to turn"] for parts in alternatives]
    texts = map(" · ".join, [*alternatives, [height_text, *required_parts], required_parts])
    return [text[0].upper() + text[1:] for text in texts if text]
