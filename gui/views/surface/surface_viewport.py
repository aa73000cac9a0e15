"""Displays an energy surface as a contour map or as a rotatable 3D view."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QLinearGradient, QPainter

from core.analysis.attractors.rasterizer import SurfaceRasterizer
from core.analysis.attractors.surface_mesh import BASE_HEIGHT, SurfaceCamera, SurfaceMesh
from core.arrays import Floats
from core.document.document import is_shallow_equal
from core.jobs import Job, run_job
from core.numbers import format_signed_number
from gui.shell.view import View
from gui.views.surface.drawing import (
    ALIGN_CENTER,
    ALIGN_LEFT,
    draw_ball,
    draw_polyline,
    draw_segments,
    draw_text,
    measure_text_width,
    select_fitting_text,
)
from gui.views.surface.formatting import format_axis_energy
from gui.views.surface.shading import NodeColors, get_color_ramp, render_map_preview, render_surface
from gui.widgets.painting.shapes import NO_PEN, create_polygon, draw_dot
from gui.widgets.pixmap_cache import CachedLayer, is_raster_painter
from gui.widgets.tasks import Task
from gui.widgets.theme import get_color, get_pen, get_theme, mix_colors, scale_length

OBLIQUE_ANGLES, FRONT_ANGLES, TOP_DOWN_ANGLES = (
    (-0.62, 0.95),
    (-0.12, 0.74),
    (0.0, 0.0),
)  # azimuth and tilt
_PREVIEW_PIXEL_COUNT, _DRAFT_PIXEL_COUNT, _FULL_PIXEL_COUNT = 14_000, 36_000, 3_000_000
LEGEND_LEVELS = (0, 0.5, 1)  # the labelled fractions of the colour bar
_TRANSITION_SECONDS = 0.45  # duration of the camera move between the map and the 3D view
_REFINE_DELAY_SECONDS = 0.15  # time without a change before a draft is refined
_FLOOR_CORNERS = np.array(
    [[-1, -1, BASE_HEIGHT], [1, -1, BASE_HEIGHT], [1, 1, BASE_HEIGHT], [-1, 1, BASE_HEIGHT]]
)
_KEY_ROTATIONS = {
    Qt.Key.Key_Left.value: (-0.15, 0),
    Qt.Key.Key_Right.value: (0.15, 0),
    Qt.Key.Key_Up.value: (0, 0.1),
    Qt.Key.Key_Down.value: (0, -0.1),
}

AxisTitles = tuple[str, str] | None


class SurfaceViewport:
    """Renders a draft immediately, and refines it in a job once the camera is idle."""

    def __init__(
        self, view: View, draw_annotations: Callable[[QPainter], None], is_exact: bool = False
    ) -> None:
        """`draw_annotations` draws static overlays.

        With `is_exact`, the surface is smooth, covers the floor and contains every state.
        """
        self._view = view
        self._draw_annotations = draw_annotations
        self._is_exact = is_exact
        self.angles, self.camera, self.area = OBLIQUE_ANGLES, SurfaceCamera(), QRect()
        self._default_angles = OBLIQUE_ANGLES
        self._content: tuple[SurfaceMesh, AxisTitles, NodeColors | None] | None = None
        self._render_cache_key: tuple[object, ...] = ()
        self._image, self._layer = QImage(), CachedLayer(self._draw_static_layer, view.size())
        self._rasterizer: SurfaceRasterizer | None = None
        self._refine_task: Task | None = None
        self._transition: tuple[float, tuple[float, float], tuple[float, float]] | None = None
        self._drag_start: tuple[QPointF, tuple[float, float]] | None = None
        self.is_rotating = False
        # Paints on the rendered image, in widget coordinates. On a draft, that is much faster.
        self.tint_image: Callable[[QPainter], None] | None = None
        self.min_label_width = 0  # of the legend, in unscaled pixels
        self.axis_extent = 1.0  # the value at the end of each axis, for its labels
        self._last_change_time = self._refine_time = -math.inf

    @property
    def surface(self) -> SurfaceMesh:
        assert self._content is not None
        return self._content[0]

    @property
    def is_top_down(self) -> bool:
        return (self._transition[2] if self._transition else self.angles) == TOP_DOWN_ANGLES

    def get_dependencies(self) -> tuple[object, ...]:
        """Return the values to include in the owning view's `get_dependencies`."""
        time = self._view.session.time
        return self._view.size(), self.angles, self._transition and time, time < self._refine_time

    # Camera control

    def set_top_down(self, is_top_down: bool) -> None:
        session = self._view.session
        target_angles = TOP_DOWN_ANGLES if is_top_down else self._default_angles
        if session.is_realtime and self._view.isVisible() and target_angles != self.angles:
            self._transition = session.time, self.angles, target_angles
            session.request_animation(_TRANSITION_SECONDS)
        else:
            self.angles, self._transition = target_angles, None

    def handle_press(self, position: QPointF) -> None:
        self._drag_start = position, self.angles

    def handle_drag(self, position: QPointF) -> None:
        if self._drag_start and (
            self.is_rotating or (position - self._drag_start[0]).manhattanLength() > 5
        ):
            offset, (azimuth, tilt) = position - self._drag_start[0], self._drag_start[1]
            self.is_rotating, self._transition = True, None
            self.set_angles(
                azimuth + offset.x() / scale_length(130), tilt - offset.y() / scale_length(160)
            )

    def set_angles(self, azimuth: float, tilt: float) -> None:
        self.angles = math.remainder(azimuth, math.tau), min(max(tilt, 0.02), 1.45)
        self._view.session.request_frame()

    def handle_key(self, key: int) -> bool:
        """Rotate or tilt the camera if `key` is an arrow key, and return whether it is."""
        if key in _KEY_ROTATIONS:
            self.set_angles(*np.add(self.angles, _KEY_ROTATIONS[key]).tolist())
        return key in _KEY_ROTATIONS

    def handle_release(self) -> bool:
        """End the drag, if any, and return whether the press was a click."""
        is_click, self.is_rotating, self._drag_start = not self.is_rotating, False, None
        self._view.session.request_frame()
        return is_click

    def _advance_transition(self) -> None:
        if self._transition:
            start_time, start, end = self._transition
            fraction = min(1.0, (self._view.session.time - start_time) / _TRANSITION_SECONDS)
            remaining_angles = np.subtract(start, end) * (1 - fraction) ** 3
            azimuth, tilt = np.add(end, remaining_angles).tolist()
            self.angles = (azimuth, tilt)
            self._transition = self._transition if fraction < 1 else None

    # Rendering

    def set_surface(
        self,
        surface: SurfaceMesh,
        axis_titles: AxisTitles,
        node_colors: NodeColors | None,
        area: QRect,
        *dependencies: object,
    ) -> None:
        """Render `surface` in `area`. `dependencies` are further inputs of the annotations."""
        if (
            default_angles := OBLIQUE_ANGLES if axis_titles else FRONT_ANGLES
        ) != self._default_angles:
            self._default_angles = default_angles
            self.angles = TOP_DOWN_ANGLES if self.is_top_down else default_angles
            self._transition = None
        self._advance_transition()
        cache_key = (
            dependencies,
            surface,
            axis_titles,
            node_colors,
            area,
            self.angles,
            get_theme(),
        )
        if not is_shallow_equal(cache_key, self._render_cache_key):
            is_new_surface = self._content is not None and surface is not self.surface
            self._render_cache_key = cache_key
            self._content = (surface, axis_titles, node_colors)
            self._rasterizer = None
            self._fit_camera(area)
            self.cancel_refinement()
            # Computing the surface used part of the frame.
            is_preview = self._debounce_refinement() and is_new_surface
            self._set_image(
                self._render_preview()
                if is_preview
                else run_job(self._create_render_job(_DRAFT_PIXEL_COUNT))
            )
        session = self._view.session
        if self._refine_task is None and self._is_draft and session.time >= self._refine_time:
            self._refine_task = session.start_job(
                self._create_render_job(_FULL_PIXEL_COUNT), self._set_image
            )

    def _debounce_refinement(self) -> bool:
        """Postpone refinement and return True if this change closely follows another (a drag)."""
        session = self._view.session
        if is_dragging := 0 < session.time - self._last_change_time < _REFINE_DELAY_SECONDS:
            self._refine_time = session.time + _REFINE_DELAY_SECONDS
        self._last_change_time = session.time
        session.request_animation(_REFINE_DELAY_SECONDS + 0.05)
        return is_dragging

    def cancel_refinement(self) -> None:
        if self._refine_task:
            self._refine_task.cancel()
        self._refine_task = None

    def _fit_camera(self, area: QRect) -> None:
        assert self._content is not None
        surface, axis_titles, _ = self._content
        legend_width = self._compute_legend_width()
        self._legend_rect = QRectF(area.right() - legend_width, area.top(), 0, area.height())
        left_margin, bottom_margin = (scale_length(20), scale_length(17)) if axis_titles else (0, 4)
        available_rect = QRectF(area).adjusted(
            left_margin, scale_length(6), -legend_width - scale_length(14), -bottom_margin
        )
        # The corners of the projected surface's bounding box, for a camera of scale 1.
        unit_camera = SurfaceCamera(*self.angles)
        bounds = surface_bounds = unit_camera.compute_bounds(
            surface.vertices if self.angles[1] else surface.nodes  # Walls are invisible from above.
        )
        if axis_titles:
            corners = np.vstack([bounds, unit_camera.project_points(_FLOOR_CORNERS)])
            bounds = corners.min(0), corners.max(0)
        box = (
            available_rect.left(),
            available_rect.top(),
            max(1.0, available_rect.width()),
            max(1.0, available_rect.height()),
        )
        camera = self.camera = unit_camera.fit_bounds(bounds, box)
        low, high = np.multiply(surface_bounds, camera.scale) + camera.center
        self.area = QRectF(QPointF(*low), QPointF(*high)).toAlignedRect()
        self._surface_right = float(bounds[1][0] * camera.scale + camera.center[0])

    def _compute_legend_width(self) -> float:
        surface = self.surface
        if self._content and self._content[2]:
            return 0
        label_width = max(
            measure_text_width(format_axis_energy(surface.map_level_to_energy(level)), 10)
            for level in LEGEND_LEVELS
        )
        return scale_length(14) + max(label_width, scale_length(self.min_label_width))

    def _compute_render_scale(self, pixel_count: int) -> float:
        area_pixel_count = max(1, self.area.width() * self.area.height())
        return min(2 * self._view.devicePixelRatioF(), math.sqrt(pixel_count / area_pixel_count))

    @property
    def _is_draft(self) -> bool:
        return self._image.width() < round(
            self.area.width() * self._compute_render_scale(_FULL_PIXEL_COUNT)
        )

    def _create_render_job(self, pixel_count: int) -> Job[QImage]:
        assert self._content is not None
        surface, _, node_colors = self._content
        return render_surface(
            surface, self.camera, self.area, self._compute_render_scale(pixel_count), node_colors
        )

    def _render_preview(self) -> QImage:
        assert self._content is not None
        surface, _, node_colors = self._content
        scale = self._compute_render_scale(_PREVIEW_PIXEL_COUNT)
        if self._is_exact and self.angles == TOP_DOWN_ANGLES:
            return render_map_preview(surface, self.area, scale, node_colors)
        surface = surface.preview_mesh if self._is_exact else surface
        return run_job(render_surface(surface, self.camera, self.area, scale, node_colors))

    def _set_image(self, image: QImage) -> None:
        if self.tint_image:
            with QPainter(image) as painter:
                painter.setWindow(self.area)
                self.tint_image(painter)
        self._image = image
        self.invalidate_layer()

    def invalidate_layer(self) -> None:
        self._layer = CachedLayer(self._draw_static_layer, self._view.size())
        self._view.update()

    # Coordinates

    def project_points(self, points: Floats) -> Floats:
        """Project `points`, given as (x, y, energy), to widget coordinates."""
        return self.camera.project_points(self.surface.map_energy_to_height(points))

    def find_node_at(self, position: QPointF) -> int | None:
        self._rasterizer = self._rasterizer or SurfaceRasterizer(
            self.surface, self.camera, self._view.width()
        )
        return self._rasterizer.find_node_at(position.x(), position.y())

    # Drawing

    def draw_surface(self, painter: QPainter) -> None:
        if self._is_draft and not (is_raster_painter(painter) and self._view.session.is_realtime):
            self._set_image(run_job(self._create_render_job(_FULL_PIXEL_COUNT)))
        if self._view.session.time < self._refine_time:  # the next frame would discard a pixmap
            painter.save()
            self._draw_static_layer(painter)
            painter.restore()
        else:
            self._layer.paint(painter)

    def draw_trajectory(self, painter: QPainter, path: Floats) -> QPointF:
        """Draw `path`, given as (x, y, energy), and a ball at its end. Return the ball's centre."""
        theme, bounds = get_theme(), self._view.rect()
        points = self.project_points(path).clip(6, [bounds.width() - 6, bounds.height() - 6])
        radius = min(scale_length(9), max(scale_length(5), self.camera.scale / 24))
        center = QPointF(*points[-1])
        surface_point = None if self._is_exact else self.surface.interpolate_surface(path[-1])
        if surface_point is not None:
            drop_points = [self.camera.project_points(surface_point), points[-1]]
            drop_line = np.array(drop_points)
            draw_dot(painter, QPointF(*drop_line[0]), radius / 2.2, get_color("#000000", 0.45))
            if math.dist(*drop_line) > 1:  # In a PDF, an empty translucent line is invalid.
                draw_polyline(painter, drop_line, get_color("#ffffff", 0.8), 3)
                draw_polyline(painter, drop_line, "#1b1f30", 1.2)
        if len(points) > 1:
            if is_wide := len(points) < 120:  # wide lines are slow
                draw_segments(painter, points, "#ffffff", radius * 0.7)
            draw_segments(painter, points, theme.positive, radius * 0.4 if is_wide else 1)
            draw_dot(painter, QPointF(*points[0]), radius * 0.7, theme.positive)
            draw_dot(painter, QPointF(*points[0]), radius * 0.4, "#ffffff")
        draw_ball(painter, center, radius, theme.positive)
        return center

    def _draw_static_layer(self, painter: QPainter) -> None:
        assert self._content is not None
        _, axis_titles, node_colors = self._content
        if axis_titles and not self._is_exact:
            self._draw_floor(painter)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(self.area), self._image)
        for axis, title in enumerate(axis_titles or ()):
            self._draw_axis(painter, axis, title)
        if not node_colors:
            self._draw_legend(painter)
        self._draw_annotations(painter)

    def _draw_floor(self, painter: QPainter) -> None:
        """Draw the hatched floor, which is visible at the overlaps that no state has."""
        theme, corners = get_theme(), create_polygon(self.camera.project_points(_FLOOR_CORNERS))
        painter.setPen(get_pen(theme.border))
        for fill in (
            QBrush(theme.well),
            QBrush(mix_colors(theme.well, theme.muted, 0.2), Qt.BrushStyle.BDiagPattern),
        ):
            painter.setBrush(fill)
            painter.drawPolygon(corners)

    def _draw_axis(self, painter: QPainter, axis: int, title: str) -> None:
        """Draw the labels along the nearer of the two floor edges parallel to `axis`."""
        edges = _FLOOR_CORNERS[[[0, 1], [3, 2]] if axis == 0 else [[0, 3], [1, 2]]]
        first_edge, second_edge = self.camera.project_points(edges)
        (start, end), far_edge = (
            (second_edge, first_edge)
            if second_edge[:, 1].sum() > first_edge[:, 1].sum() + 1
            else (first_edge, second_edge)
        )
        length, midpoint = math.dist(start, end), (start + end) / 2
        angle = math.atan2(*(end - start)[::-1])
        is_forward = -math.pi / 2 - 1e-6 <= angle < math.pi / 2 - 1e-6
        angle += 0 if is_forward else math.pi
        is_label_below = (midpoint - far_edge.mean(0)) @ [-math.sin(angle), math.cos(angle)] > 0
        painter.save()
        painter.translate(*midpoint)
        painter.rotate(math.degrees(angle))
        rect = QRectF(
            -length / 2, 3 if is_label_below else -3 - scale_length(14), length, scale_length(14)
        )
        extent = self.axis_extent if is_forward else -self.axis_extent
        end_labels = format_signed_number(-extent), format_signed_number(extent)
        short_title = title.removeprefix("overlap with ").removeprefix("output ")
        titles = title, short_title, short_title.replace("eigenvector", "eig.")
        if length > scale_length(60):
            draw_text(painter, rect, end_labels[0], ALIGN_LEFT, size=10)
            draw_text(painter, rect, end_labels[1], Qt.AlignmentFlag.AlignRight, size=10)
            rect.adjust(scale_length(20), 0, -scale_length(20), 0)
        if length > scale_length(24):
            draw_text(painter, rect, select_fitting_text(rect.width(), *titles), ALIGN_CENTER)
        painter.restore()

    def _draw_legend(self, painter: QPainter) -> None:
        bar_height = min(scale_length(170), self._legend_rect.height() - scale_length(44))
        left = min(self._legend_rect.left(), self._surface_right + scale_length(40))
        bar = QRectF(
            left,
            self._legend_rect.center().y() - bar_height / 2 + scale_length(8),
            scale_length(8),
            bar_height,
        )
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        stops = get_color_ramp(get_theme())
        for k, stop in enumerate(stops):
            gradient.setColorAt(k / (len(stops) - 1), QColor(stop))
        painter.setPen(NO_PEN)
        painter.setBrush(gradient)
        painter.drawRoundedRect(bar, 3, 3)
        draw_text(
            painter,
            QRectF(
                left - scale_length(8),
                bar.top() - scale_length(22),
                scale_length(60),
                scale_length(14),
            ),
            "energy",
            size=10,
        )
        for level in LEGEND_LEVELS:
            rect = QRectF(
                bar.right() + 4, bar.bottom() - level * bar_height - 8, scale_length(80), 16
            )
            draw_text(
                painter, rect, format_axis_energy(self.surface.map_level_to_energy(level)), size=10
            )
