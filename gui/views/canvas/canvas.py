"""The canvas widget: draws the session's circuit and routes input to gestures and commands."""

from functools import lru_cache
from typing import override

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontMetricsF,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QWheelEvent,
)

from core.document.document import is_shallow_equal
from core.document.edits import SetWeight
from core.models.catalog import get_graph_edits
from gui.shell.session import Session
from gui.views.canvas import commands, gestures
from gui.views.canvas.banner import PREDICTION_PROMPT, StatusBanner
from gui.views.canvas.graph_scene import GraphScene
from gui.views.canvas.picture_scene import PictureScene
from gui.views.canvas.scene import CanvasSnapshot, HitResult
from gui.views.canvas.viewport import CanvasViewport
from gui.widgets.painting import shapes
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, scale_length

RIPPLE_SECONDS = 0.35
_WORD_WRAP_FLAGS = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
_HINTS = {
    "body": "Click to flip · drag to move · Shift-click to select · right-click for more",
    "real": "Click to change · drag to move · Shift-click to select · right-click for more",
    "paint": "Click to flip · drag to paint · Shift-click to select, then drag to move",
    "rim": "Drag from the rim to another neuron to connect them",
    "label": "Click to type the weight · drag up or down, or scroll, to change it",
    "synapse": "Click to type the weight · drag up or down to change it",
    "add": "Click an empty spot to add a neuron · Escape to stop",
    "connect": "Drag from one neuron to another, or click one and then the other · Escape to stop",
}
_CURSORS = {
    "body": Qt.CursorShape.PointingHandCursor,
    "rim": Qt.CursorShape.CrossCursor,
    "cell": Qt.CursorShape.CrossCursor,
    "label": Qt.CursorShape.SizeVerCursor,
    "synapse": Qt.CursorShape.SizeVerCursor,
}


@lru_cache(maxsize=16)
def shorten_hint(hint: str, width: float, height: float) -> str:
    """Remove trailing clauses of `hint` until its wrapped text fits `width` × `height`."""
    metrics, rect = QFontMetricsF(get_font(12)), QRectF(0, 0, width, height)
    while " · " in hint and metrics.boundingRect(rect, _WORD_WRAP_FLAGS, hint).height() > height:
        hint = hint.rpartition(" · ")[0]
    return hint


class Canvas(CanvasViewport):
    has_text = True  # whether it shows the banner, the warning and the hint

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName("Canvas: arrow keys choose a neuron, and Return flips it")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(300, 260)
        self.banner = StatusBanner(self)
        self.banner.setVisible(self.has_text)
        self.gesture: gestures.Gesture | None = None
        self._last_gesture: gestures.Gesture | None = None
        self.hint, self.warning_text = "", ""
        self._pointer_position: QPointF | None = None
        self._hit, self._wheel_gesture, self._wheel_delta = HitResult(), object(), 0
        self._document_key: tuple[object, ...] = ()
        self._last_tick: tuple[object, int, tuple[int, ...]] = (None, 0, ())
        self._ripple: tuple[tuple[int, ...], float] = ((), 0.0)
        self._is_dwelling = False
        self._dwell_timer = QTimer(self, singleShot=True, interval=450)
        self._dwell_timer.timeout.connect(self._handle_dwell_timeout)

    @override
    def handle_escape(self) -> bool:
        """Cancel the gesture, else the tool, else the selection. Return False if there is none."""
        if gesture := self.gesture:
            self.gesture = None
            gesture.cancel()
        elif self.tool != "edit":
            self.tool = "edit"
        elif self.session.selection.selected:
            self.session.update_selection(selected=())
        else:
            return False
        self.session.request_frame()
        return True

    # Drawing

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        animation_time = (
            session.time
            if session.playback.animation_phase is not None or self._ripple[0]
            else None
        )
        pointer_state = (
            self._pointer_position,
            self._hit,
            self._is_dwelling,
            self.gesture,
            self.brush_radius_pixels,
        )
        view_state = (
            self.size(),
            self.camera.transform,
            self._fit_cache_key,
            self.tool,
            self.hasFocus(),
        )
        return (
            session.document,
            session.selection,
            session.is_answer_hidden,
            session.highlighted_neurons,
            animation_time,
            pointer_state,
            view_state,
        )

    @override
    def refresh_content(self) -> None:
        circuit, is_answer_hidden = self.session.circuit, self.session.is_answer_hidden
        self._reset_stale_state()
        self.warning_text = "" if is_answer_hidden else next(iter(circuit.get_warnings()), "")
        self._update_viewport()
        self.scene.update_layout(self._create_snapshot(), QRectF(self.rect()))
        self.banner.set_line(PREDICTION_PROMPT if is_answer_hidden else circuit.get_status())
        hint_key: str = self._hit.part if self.tool == "edit" else self.tool
        if circuit.paints_on_drag and hint_key in ("body", "rim"):
            hint_key = "paint"
        elif circuit.is_real_valued and hint_key == "body":
            hint_key = "real"
        self.hint = "\n".join(
            filter(None, [self.scene.detail_hint, _HINTS.get(hint_key, circuit.interaction_hint)])
        )
        self.update()

    def _reset_stale_state(self) -> None:
        """Discard state whose neuron indices may be stale after a change of document."""
        revision, grid = self.session.get_revision(), self.session.circuit.grid_shape
        document_key = (revision.editor, revision.document_type, grid, revision.number)
        if document_key[:3] != self._document_key[:3]:
            self.scene = (PictureScene if grid else GraphScene)(self.camera)
            self.camera.is_user_adjusted, self._fit_cache_key, self.tool = False, (), "edit"
        if document_key != self._document_key:
            self._document_key = document_key
            self.gesture = self._last_gesture = None
            self._hit = HitResult()
            self._ripple = ((), 0.0)
            self._last_tick = (None, 0, ())
            self.camera.is_user_adjusted &= self._is_scene_fully_visible()

    def _is_scene_fully_visible(self) -> bool:
        bounds = self.scene.compute_bounds(self.session.circuit)
        widget_rect = self.camera.map_rect(
            bounds.left(), bounds.top(), bounds.width(), bounds.height()
        )
        return QRectF(self.rect()).contains(widget_rect)

    def _update_viewport(self) -> None:
        circuit = self.session.circuit
        bounds = self.scene.compute_bounds(circuit)
        fit_cache_key = (
            self.size(),
            bounds,
            bool(self.warning_text),
            len(circuit.illustrations) > 2,
            get_theme(),
            circuit.document.names,
        )
        if is_shallow_equal(fit_cache_key, self._fit_cache_key) or self.gesture:
            return
        is_resized = not self._fit_cache_key or self._fit_cache_key[0] != self.size()
        self._fit_cache_key = fit_cache_key
        # Without tabs above the canvas, the panel's corner button is beside the banner.
        inset = scale_length(26) if self.y() < scale_length(26) else 0
        self.banner.setGeometry(QRect(inset, 0, self.width() - 2 * inset, scale_length(42)))
        if is_resized or not self.camera.is_user_adjusted:
            hint_height = 38 if get_theme().scale == 1 else 4  # A presentation has no hint line.
            text_margins = QMarginsF(
                4, scale_length(66 if self.warning_text else 48), 4, hint_height
            )
            area = QRectF(self.rect()) - text_margins
            area -= self.scene.compute_margins(circuit, area)
            self.camera.viewport = area if self.has_text else QRectF(self.rect())
        if not self.camera.is_user_adjusted:
            self.camera.fit_bounds(
                bounds, max(scale_length(self.scene.max_fit_scale), self.height() / 14)
            )

    def _create_snapshot(self) -> CanvasSnapshot:
        session, phase = self.session, self.session.playback.animation_phase
        circuit, selected = session.circuit, session.selection.selected
        self._is_dwelling &= not session.playback.is_running  # the overlay would cover the recall
        is_animated = not session.playback.is_running or phase is not None
        upcoming = tuple(circuit.next_neurons[:64]) if is_animated else ()
        return CanvasSnapshot(
            circuit,
            session.selection,
            self._hit,
            session.is_answer_hidden,
            highlighted_neurons=tuple(
                i for i in session.highlighted_neurons if i < circuit.document.size
            ),
            signals=((), 0) if phase is None else (upcoming, phase),
            ripple=self._update_ripple(upcoming),
            is_dwelling=self._is_dwelling and not self.gesture,
            cursor_neuron=selected[-1] if selected and self.hasFocus() else None,
        )

    def _update_ripple(self, upcoming: tuple[int, ...]) -> tuple[tuple[int, ...], float]:
        """Return the ripple's neurons (those updated by the last single tick) and its phase."""
        session, (revision, clock, updated) = self.session, self._last_tick
        self._last_tick = (session.editor.revision, session.document.clock, upcoming)
        if updated and self._last_tick[:2] == (revision, clock + 1):
            self._ripple = (updated, session.time)
            session.request_animation(RIPPLE_SECONDS + 0.05)
        if (phase := (session.time - self._ripple[1]) / RIPPLE_SECONDS) >= 1:
            self._ripple = ((), 0.0)
        return self._ripple[0], phase

    @override
    def paint(self, painter: QPainter) -> None:
        self.scene.paint(painter)
        if self.gesture:
            self.gesture.paint(painter)
        if self._pointer_position is not None:
            self._paint_pointer(painter, self._pointer_position)
        painter.setFont(get_font(12))
        self._paint_overlay_text(
            painter,
            QRectF(0, scale_length(42), self.width(), scale_length(20)),
            self.warning_text,
            get_theme().warn,
        )
        footer = QRectF(0, self.height() - scale_length(34), self.width(), scale_length(34))
        if self.shows_hints:
            hint = shorten_hint(self.hint, footer.width(), footer.height())
            self._paint_overlay_text(painter, footer, hint, get_theme().muted)

    def _paint_pointer(self, painter: QPainter, position: QPointF) -> None:
        preview_pen = get_pen(get_color(get_theme().accent, 0.7), 2, dashed=True)
        if self.tool == "add" and self._hit.neuron is None:
            shapes.draw_ring(painter, position, self.camera.scale, preview_pen)
        elif self.tool == "edit" and self._hit.part == "cell" and self.brush_radius >= 1:
            shapes.draw_ring(
                painter, position, self.brush_radius_pixels, get_pen(get_theme().positive, 1.5)
            )

    def _paint_overlay_text(
        self, painter: QPainter, rect: QRectF, text: str, text_color: str
    ) -> None:
        if text and self.has_text:
            background_rect = painter.boundingRect(rect, _WORD_WRAP_FLAGS, text).adjusted(
                -6, -2, 6, 2
            )
            painter.fillRect(background_rect, get_color(get_theme().card, 0.88))
            painter.setPen(text_color)
            painter.drawText(rect, _WORD_WRAP_FLAGS | Qt.TextFlag.TextDontClip.value, text)

    # Input

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.sync_with_session()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        """End the gesture: a hidden canvas is not refreshed, so its indices would become stale."""
        super().hideEvent(event)
        self.gesture = None

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture is None and not self.session.is_blocked:
            self._update_hover(event.position())
            self._dwell_timer.stop()
            self.gesture, self._is_dwelling = gestures.create_gesture(self, event), False

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Add a neuron on the background; edit the activity on a real-valued neuron."""
        hit, session = self.scene.find_item_at(event.position()), self.session
        is_edit_click = event.button() == Qt.MouseButton.LeftButton and self.tool == "edit"
        if is_edit_click and hit.part == "nothing" and get_graph_edits(session.document):
            self.gesture = gestures.AddNeuronGesture(self, hit, event.position())
        elif is_edit_click and hit.neuron is not None and session.circuit.is_real_valued:
            if self._last_gesture:
                self._last_gesture.cancel()  # revert the flip made by the first click
            commands.edit_activity(self, hit.neuron)
        else:
            self.mousePressEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            self._pointer_position = event.position()
            self.gesture.handle_move(event.position())
            self.session.request_frame()
        else:
            self._update_hover(event.position())

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if gesture := self.gesture:
            self.gesture, self._last_gesture = None, gesture
            with self.session.report_input_errors():
                gesture.handle_release()
            self.session.request_frame()

    def _update_hover(self, point: QPointF) -> None:
        hit = self.scene.find_item_at(point)
        if hit != self._hit:
            self._hit, self._wheel_gesture, self._is_dwelling = hit, object(), False
            self.setCursor(_CURSORS.get(hit.part, Qt.CursorShape.ArrowCursor))
            self._dwell_timer.start()
        self._pointer_position = point if self.tool == "add" or hit.part == "cell" else None
        self.session.update_selection(neuron=hit.neuron, synapse=hit.synapse)
        self.session.request_frame()

    def _handle_dwell_timeout(self) -> None:
        self._is_dwelling = self._hit.part == "cell"
        self.session.request_frame()

    @override
    def focusInEvent(self, event: QEvent) -> None:
        self.session.request_frame()  # The keyboard cursor is drawn only with focus.

    @override
    def focusOutEvent(self, event: QEvent) -> None:
        self.session.request_frame()

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self._pointer_position, self._hit, self._is_dwelling = None, HitResult(), False
        self.session.update_selection(neuron=None, synapse=None)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        hit, circuit = self.scene.find_item_at(event.position()), self.session.circuit
        if hit.part != "label" or hit.synapse is None:
            self.zoom_view(1.2 ** (event.angleDelta().y() / 120), event.position())
            return
        # Up increases the weight, even with natural scrolling. Touchpads send parts of a notch.
        self._wheel_delta += event.angleDelta().y() * (-1 if event.inverted() else 1)
        if notch_count := int(self._wheel_delta / 120):
            self._wheel_delta -= 120 * notch_count
            weight = circuit.increment_weight(circuit.get_weight(*hit.synapse), notch_count)
            self.session.apply_edit(SetWeight(*hit.synapse, weight), self._wheel_gesture)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(commands.handle_key_press(self, event))

    @override
    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self.is_extending_selection &= event.key() != Qt.Key.Key_Shift

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self._show_menu(event.globalPos(), is_on_synapse=False)
