"""Mouse gestures of the canvas, one class each. A press starts one, and Escape cancels it."""

from collections.abc import Sequence
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from core.document.edits import FlipNeurons, SetWeight
from core.models.catalog import get_graph_edits, get_model
from gui.views.canvas import commands
from gui.views.canvas.scene import HitResult
from gui.views.canvas.viewport import CanvasViewport
from gui.widgets.painting import shapes
from gui.widgets.painting.geometry import create_centered_rect
from gui.widgets.theme import get_color, get_pen, get_theme

DRAG_THRESHOLD_PIXELS = 5  # pointer movement above which a click becomes a drag
PIXELS_PER_STEP = 6
PAINT_DISTANCE = 1.1  # in neuron radii; with the margin of a disc, this is half the grid spacing


class Gesture:
    """Base class of the gestures. Its handlers are no-ops."""

    def __init__(self, canvas: CanvasViewport, hit: HitResult, start: QPointF) -> None:
        self.canvas, self.session, self.hit = canvas, canvas.session, hit
        self.start_position = self.last_position = start
        self.is_dragging = False

    def handle_move(self, point: QPointF) -> None:
        self.is_dragging = (
            self.is_dragging
            or (point - self.start_position).manhattanLength() > DRAG_THRESHOLD_PIXELS
        )
        if self.is_dragging:
            self.handle_drag(point)
            self.last_position = point

    def handle_release(self) -> None:
        self.handle_drop() if self.is_dragging else self.handle_click()

    def handle_click(self) -> None:
        pass

    def handle_drag(self, point: QPointF) -> None:
        pass

    def handle_drop(self) -> None:
        pass

    def cancel(self) -> None:
        self.session.cancel_gesture(self)

    def paint(self, painter: QPainter) -> None:
        pass


class PanGesture(Gesture):
    @override
    def handle_drag(self, point: QPointF) -> None:
        self.canvas.camera.pan_view(point - self.last_position)


class PanOrMenuGesture(PanGesture):
    @override
    def handle_click(self) -> None:
        self.canvas.open_context_menu(self.hit, self.start_position)


class SelectGesture(Gesture):
    """Rubber-band selection. A click on the background clears the selection."""

    is_additive = False

    def __init__(self, canvas: CanvasViewport, hit: HitResult, start: QPointF) -> None:
        super().__init__(canvas, hit, start)
        self.initial_selection = self.session.selection.selected

    @override
    def handle_click(self) -> None:
        self.session.update_selection(selected=())

    @override
    def handle_drag(self, point: QPointF) -> None:
        enclosed = self.canvas.scene.find_neurons_in_rect(
            QRectF(self.start_position, point).normalized()
        )
        retained = self.initial_selection if self.is_additive else ()
        self.session.update_selection(selected=tuple(dict.fromkeys((*retained, *enclosed))))

    @override
    def cancel(self) -> None:
        self.session.update_selection(selected=self.initial_selection)

    @override
    def paint(self, painter: QPainter) -> None:
        painter.setPen(get_pen(get_theme().accent))
        painter.setBrush(get_color(get_theme().accent, 0.1))
        painter.drawRect(QRectF(self.start_position, self.last_position).normalized())


class ExtendSelectionGesture(SelectGesture):
    is_additive = True

    @override
    def handle_click(self) -> None:
        if self.hit.neuron is not None:
            commands.toggle_selection(self.session, self.hit.neuron)


class FlipOrMoveGesture(Gesture):
    @override
    def handle_click(self) -> None:
        if self.hit.neuron is not None:
            self.session.apply_edit(FlipNeurons((self.hit.neuron,)), self)

    @override
    def handle_drag(self, point: QPointF) -> None:
        if self.hit.neuron is not None and (graph_edits := get_graph_edits(self.session.document)):
            selected, camera = self.session.selection.selected, self.canvas.camera
            neurons = selected if self.hit.neuron in selected else (self.hit.neuron,)
            offset, camera.is_user_adjusted = (point - self.last_position) / camera.scale, True
            self.session.apply_edit(
                graph_edits.move_neurons(neurons, (offset.x(), offset.y())), self
            )


def _find_nearby_neurons(canvas: CanvasViewport, point: QPointF) -> Sequence[int]:
    size = QSizeF(2, 2) * (PAINT_DISTANCE * canvas.camera.scale)
    return canvas.scene.find_neurons_in_rect(create_centered_rect(point, size))


class PaintDiscsGesture(FlipOrMoveGesture):
    """Gives each disc that the drag crosses the inverse of the value of the first disc."""

    def __init__(self, canvas: CanvasViewport, hit: HitResult, start: QPointF) -> None:
        super().__init__(canvas, hit, start)
        levels = self.session.circuit.fill_levels
        first_neuron = _find_nearby_neurons(canvas, start)[0] if hit.neuron is None else hit.neuron
        self._pending_neurons = set(np.flatnonzero(levels == levels[first_neuron]).tolist())

    @override
    def handle_drag(self, point: QPointF) -> None:
        offset = point - self.last_position
        step_count = 1 + int(2 * offset.manhattanLength() / self.canvas.camera.scale)
        points = (self.last_position + offset * (k / step_count) for k in range(step_count + 1))
        crossed = {neuron for each in points for neuron in _find_nearby_neurons(self.canvas, each)}
        if neurons := self._pending_neurons & crossed:
            self._pending_neurons -= neurons
            self.session.apply_edit(FlipNeurons(tuple(sorted(neurons))), self)


class ConnectGesture(FlipOrMoveGesture):
    """A drag from a neuron's outline to another neuron. A click flips, as on the body."""

    @override
    def handle_drag(self, point: QPointF) -> None:
        self.session.update_selection(neuron=self.canvas.scene.find_item_at(point).neuron)

    @override
    def handle_drop(self) -> None:
        target = self.canvas.scene.find_item_at(self.last_position).neuron
        if self.hit.neuron is not None and target is not None:
            commands.connect_neurons(self.canvas, target, self.hit.neuron)

    @override
    def paint(self, painter: QPainter) -> None:
        if self.is_dragging and self.hit.neuron is not None:
            center = self.canvas.scene.get_neuron_center(self.hit.neuron)
            radius = self.canvas.camera.scale
            length = max(
                QPointF.dotProduct(self.last_position - center, self.last_position - center) ** 0.5,
                radius,
            )
            painter.setPen(get_pen(get_theme().accent, 3, dashed=True))
            painter.drawLine(
                center + (self.last_position - center) * (radius / length), self.last_position
            )
            shapes.draw_dot(painter, self.last_position, 5, get_theme().accent)


class ConnectToolGesture(ConnectGesture):
    """The Connect tool, which also accepts a click on one neuron followed by one on another."""

    @override
    def handle_click(self) -> None:
        selected, neuron = self.session.selection.selected, self.hit.neuron
        if neuron is not None and len(selected) == 1:
            self.session.update_selection(selected=())
            commands.connect_neurons(self.canvas, neuron, selected[0])
        else:
            self.session.update_selection(selected=() if neuron is None else (neuron,))


class AddNeuronGesture(Gesture):
    @override
    def handle_click(self) -> None:
        if graph_edits := get_graph_edits(self.session.document):
            self.canvas.camera.is_user_adjusted = True
            position = self.canvas.camera.map_to_scene(self.start_position)
            self.session.apply_edit(graph_edits.add_neuron(position))


class AdjustWeightGesture(Gesture):
    """Dragging up increases the weight and down decreases it; a click opens an inline editor."""

    def __init__(self, canvas: CanvasViewport, hit: HitResult, start: QPointF) -> None:
        super().__init__(canvas, hit, start)
        self.post, self.pre = hit.synapse or (0, 0)
        self.initial_weight = self.session.circuit.get_weight(self.post, self.pre)
        self.step_count = 0

    @override
    def handle_click(self) -> None:
        commands.edit_weight(self.canvas, self.post, self.pre)

    @override
    def handle_drag(self, point: QPointF) -> None:
        step_count = round((self.start_position.y() - point.y()) / PIXELS_PER_STEP)
        if step_count != self.step_count:
            self.step_count, weight = (
                step_count,
                self.session.circuit.increment_weight(self.initial_weight, step_count),
            )
            self.session.apply_edit(SetWeight(self.post, self.pre, weight), self)


class BrushGesture(Gesture):
    """Paints the inverse of the value of the first cell pressed."""

    def __init__(self, canvas: CanvasViewport, hit: HitResult, start: QPointF) -> None:
        super().__init__(canvas, hit, start)
        self.paint_value = not self.session.circuit.fill_levels[hit.neuron or 0]
        self.handle_move(start)

    @override
    def handle_move(self, point: QPointF) -> None:
        start = self.canvas.camera.map_to_scene(self.last_position)
        end = self.canvas.camera.map_to_scene(point)
        if create_stroke := get_model(self.session.document).create_stroke_edit:
            stroke = create_stroke(start, end, self.canvas.brush_radius, self.paint_value)
            self.session.apply_edit(stroke, self)
        self.last_position = point


def create_gesture(canvas: CanvasViewport, event: QMouseEvent) -> Gesture:
    point = event.position()
    hit = canvas.scene.find_item_at(point)
    return _select_gesture_class(canvas, hit, event)(canvas, hit, point)


def _select_gesture_class(
    canvas: CanvasViewport, hit: HitResult, event: QMouseEvent
) -> type[Gesture]:
    if event.button() == Qt.MouseButton.RightButton:
        return PanOrMenuGesture
    modifiers = event.modifiers()
    if (
        event.button() != Qt.MouseButton.LeftButton
        or modifiers & Qt.KeyboardModifier.ControlModifier
    ):
        return PanGesture
    if modifiers & Qt.KeyboardModifier.ShiftModifier:
        return ExtendSelectionGesture
    if canvas.tool == "connect" and hit.neuron is not None:
        return ConnectToolGesture
    if canvas.tool == "add" and hit.neuron is None:
        return AddNeuronGesture
    is_unselected_disc = hit.neuron not in (None, *canvas.session.selection.selected)
    if canvas.session.circuit.paints_on_drag and (
        is_unselected_disc
        or (hit.part == "nothing" and _find_nearby_neurons(canvas, event.position()))
    ):
        return PaintDiscsGesture
    can_paint = get_model(canvas.session.document).create_stroke_edit is not None
    gesture_classes: dict[str, type[Gesture]] = {
        "nothing": SelectGesture,
        "body": FlipOrMoveGesture,
        "rim": ConnectGesture,
        "cell": BrushGesture if can_paint else FlipOrMoveGesture,
        "label": AdjustWeightGesture,
        "synapse": AdjustWeightGesture,
    }
    return gesture_classes[hit.part]
