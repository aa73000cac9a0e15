"""The board of a puzzle: draws its scene, and turns mouse and key input into edits."""

from dataclasses import dataclass
from typing import Any, override

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter

from core.document.edits import FlipNeurons
from core.models.puzzle import edits
from core.models.puzzle.circuit import PuzzleCircuit
from core.models.puzzle.document import PuzzleDocument
from core.models.puzzle.graphs import Colouring, MaxCut
from core.models.puzzle.grids import Queens, Sudoku
from core.models.puzzle.tour import Tour
from gui.models.puzzle.grid_scenes import QueensScene, SudokuScene
from gui.models.puzzle.node_scenes import (
    ColouringScene,
    MapScene,
    MaxCutScene,
    NodeScene,
    TourScene,
)
from gui.models.puzzle.scene import BoardScene
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.canvas.canvas import shorten_hint
from gui.views.canvas.commands import ARROW_KEY_DIRECTIONS
from gui.widgets.painting.hit_tests import find_neighbor_point
from gui.widgets.theme import get_font, get_pen, get_theme, scale_length

FOOTER_HEIGHT = 36
BODY_FRACTION = 0.75  # of a node's radius; the rest, with its outline, belongs to the rim
MIN_DRAG_DISTANCE = 4  # pixels
NUDGE_DISTANCE = 0.02  # as a fraction of the board's side
_FOOTER_FLAGS = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
_ERASE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_RETURN_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def create_scene(document: PuzzleDocument, rect: QRectF) -> BoardScene[Any]:
    match puzzle := document.puzzle:
        case Queens():
            return QueensScene(document, puzzle, rect)
        case Sudoku():
            return SudokuScene(document, puzzle, rect)
        case Colouring():
            return (MapScene if puzzle.is_map else ColouringScene)(document, puzzle, rect)
        case MaxCut():
            return MaxCutScene(document, puzzle, rect)
        case Tour():
            return TourScene(document, puzzle, rect)


@dataclass(eq=False)
class Drag:
    """A press on a node. It is also the gesture object that makes its edits one undo step."""

    site: int
    origin: QPointF
    grab_offset: QPointF  # from the pointer to the node's centre
    is_connecting: bool
    position: QPointF | None = None  # None until the pointer has moved far enough


class Board(PaintedView):
    scene: BoardScene[Any]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName("Board: arrow keys choose a square or node, and Return changes it")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 180)
        self.cursor_site: int | None = None
        self.footer_text = ""
        self._drag: Drag | None = None
        self._structure_key: object = None

    @property
    def editable_scene(self) -> NodeScene[Any] | None:
        """The scene, if its nodes can be moved, added and removed."""
        scene = self.scene
        return scene if isinstance(scene, NodeScene) and not isinstance(scene, MapScene) else None

    # Drawing

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        lesson_state = session.highlighted_neurons, session.is_answer_hidden
        return session.document, session.selection, lesson_state, self.size()

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(PuzzleDocument)
        structure_key = (self.session.get_revision(), document.puzzle.kind)
        if structure_key != self._structure_key:
            self._structure_key, self.cursor_site, self._drag = structure_key, None, None
        area = QRectF(self.rect()) - QMarginsF(6, 6, 6, scale_length(FOOTER_HEIGHT) + 4)
        side = max(60, min(area.width(), area.height()))
        rect = QRectF(0, 0, side, side)
        rect.moveCenter(area.center())
        self.scene = create_scene(document, rect)
        pointed = self.session.selection.neuron
        highlighted = [i for i in self.session.highlighted_neurons if i < document.size]
        self._neuron = next(iter(highlighted), None) if pointed is None else pointed
        self._circuit = PuzzleCircuit(document)
        lines = [self.scene.legend, self.scene.hint if self.shows_hints else ""]
        if self._neuron is not None:
            lines[0] = self._circuit.describe_synapses(self._neuron)
        self._footer_lines = [line for line in lines if line]
        self.footer_text = shorten_hint(
            "\n".join(self._footer_lines), self.width(), scale_length(FOOTER_HEIGHT)
        )
        self.update()

    @override
    def paint(self, painter: QPainter) -> None:
        scene, neuron, drag = self.scene, self._neuron, self._drag
        scene.paint_background(painter)
        if drag and drag.position is not None:
            if drag.is_connecting:
                painter.setPen(get_pen(get_theme().accent, 2, dashed=True))
                painter.drawLine(scene.get_center(drag.site), drag.position)
        elif neuron is not None:
            scene.paint_synapses(painter, neuron, self._circuit.get_neuron_synapses(neuron))
            if isinstance(scene, SudokuScene):
                scene.paint_candidate(painter, neuron)
        scene.paint_blockers(painter, neuron)
        scene.paint_violations(painter)
        scene.paint_sites(painter)
        if self.cursor_site is not None and self.hasFocus():
            scene.paint_cursor(painter, self.cursor_site)
        self._paint_footer(painter)

    def _paint_footer(self, painter: QPainter) -> None:
        """Draw the legend and the hint, or only the first if both do not fit."""
        height, text = scale_length(FOOTER_HEIGHT), self.footer_text
        rect = QRectF(0, self.height() - height, self.width(), height)
        painter.setFont(get_font(12))
        if painter.boundingRect(rect, _FOOTER_FLAGS, text).height() > height:
            text = self._footer_lines[0]
        if painter.boundingRect(rect, _FOOTER_FLAGS, text).height() > height:
            painter.setFont(get_font(9))
        painter.setPen(get_theme().muted)
        painter.drawText(rect, _FOOTER_FLAGS, text)

    @override
    def resizeEvent(self, event: QEvent) -> None:
        if isinstance(self.session.document, PuzzleDocument):
            self.sync_with_session()

    # Mouse

    def _point_at_site(self, site: int | None, position: QPointF | None = None) -> None:
        neuron = None if site is None else self.scene.find_neuron(site, position)
        self.session.update_selection(neuron=neuron, synapse=None)

    def _activate_site(self, site: int) -> None:
        def point_at_result() -> None:
            self.sync_with_session()
            self._point_at_site(site)

        if isinstance(self.scene, QueensScene):
            self.session.apply_edit(FlipNeurons((site,)))
        elif isinstance(self.scene, NodeScene):
            self.session.apply_edit(edits.CycleChoice(site), on_applied=point_at_result)

    def _is_on_rim(self, site: int, position: QPointF) -> bool:
        scene = self.editable_scene
        if scene is None or isinstance(scene, TourScene):
            return False
        return scene.measure_distance(site, position) > BODY_FRACTION * scene.radius

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        position, site = event.position(), self.scene.find_site(event.position())
        # Only typing needs a cursor after a click.
        self.cursor_site = site if isinstance(self.scene, SudokuScene) else None
        self.update()
        if site is None:
            return
        if self.editable_scene is None:
            self._activate_site(site)
            return
        has_shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        is_connecting = self._is_on_rim(site, position) or (
            has_shift and not isinstance(self.scene, TourScene)
        )
        self._drag = Drag(site, position, self.scene.get_center(site) - position, is_connecting)

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        is_left_button = event.button() == Qt.MouseButton.LeftButton
        is_on_background = self.scene.find_site(event.position()) is None
        if self.editable_scene and is_left_button and is_on_background:
            self.session.apply_edit(edits.AddNode(self.scene.map_to_board(event.position())))
        else:
            self.mousePressEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, drag = event.position(), self._drag
        if drag is None:
            site = self.scene.find_site(position)
            self._point_at_site(site, position)
            cursor = Qt.CursorShape.ArrowCursor
            if site is not None:
                is_on_rim = self._is_on_rim(site, position)
                cursor = (
                    Qt.CursorShape.CrossCursor if is_on_rim else Qt.CursorShape.PointingHandCursor
                )
            self.setCursor(cursor)
        elif drag.position or (position - drag.origin).manhattanLength() >= MIN_DRAG_DISTANCE:
            drag.position = position
            if not drag.is_connecting:
                point = self.scene.map_to_board(position + drag.grab_offset)
                self.session.apply_edit(edits.MoveNode(drag.site, point), drag)
            self.update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            return
        target = self.scene.find_site(event.position())
        if drag.position is None:
            if not isinstance(self.scene, TourScene):  # a stray click must not break the tour
                self._activate_site(drag.site)
        elif drag.is_connecting and target is not None and target != drag.site:
            self.session.apply_edit(edits.ToggleEdge((drag.site, target)))
        self._point_at_site(None)
        self.update()

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        scene, position = self.editable_scene, QPointF(event.pos())
        if scene is None or event.reason() != QContextMenuEvent.Reason.Mouse:
            event.ignore()
        elif (site := scene.find_site(position)) is not None:
            self.session.apply_edit(edits.RemoveNode(site))
        elif edge := scene.find_edge(position):
            self.session.apply_edit(edits.ToggleEdge(edge))
        else:
            event.ignore()

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self.session.update_selection(neuron=None)

    @override
    def hideEvent(self, event: Any) -> None:
        self._drag = None
        super().hideEvent(event)

    # Keyboard

    @override
    def handle_escape(self) -> bool:
        if drag := self._drag:
            self._drag = None
            self.session.cancel_gesture(drag)
        elif self.cursor_site is not None:
            self.cursor_site = None
            self.session.update_selection(neuron=None)
        else:
            return False
        self.update()
        return True

    def _accepts_key(self, event: QKeyEvent) -> bool:
        key = Qt.Key(event.key())
        if event.modifiers() & (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        ):
            return False
        if key == Qt.Key.Key_Escape:
            return self._drag is not None or self.cursor_site is not None
        if self.cursor_site is None:
            return key in ARROW_KEY_DIRECTIONS
        is_digit = isinstance(self.scene, SudokuScene) and event.text() in list("0123456789.")
        return is_digit or key in (*ARROW_KEY_DIRECTIONS, *_ERASE_KEYS, *_RETURN_KEYS)

    @override
    def event(self, event: QEvent) -> bool:
        is_key_down = isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyRelease
        if not (is_key_down and isinstance(event, QKeyEvent) and self._accepts_key(event)):
            return super().event(event)
        event.accept()  # accepting ShortcutOverride suppresses the window's shortcuts
        if event.type() == QEvent.Type.KeyPress:
            self._handle_key_press(event)
            self.update()
        return True

    def _handle_key_press(self, event: QKeyEvent) -> None:
        key, site, scene = Qt.Key(event.key()), self.cursor_site, self.scene
        if key == Qt.Key.Key_Escape:
            self.handle_escape()
        elif site is None:
            self._move_cursor(0)
        elif key in ARROW_KEY_DIRECTIONS:
            dx, dy = ARROW_KEY_DIRECTIONS[key]
            if self.editable_scene and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                x, y = edits.get_node_points(self.session.get_document(PuzzleDocument))[site]
                point = (x + NUDGE_DISTANCE * dx, y + NUDGE_DISTANCE * dy)
                self.session.apply_edit(edits.MoveNode(site, point))
            else:
                self._move_cursor(find_neighbor_point(scene.centers, site, dx, dy))
        elif key in _RETURN_KEYS:
            self._activate_site(site)
        elif isinstance(scene, SudokuScene):
            self._type_digit(scene, site, event)
        elif self.editable_scene:
            self.session.apply_edit(edits.RemoveNode(site))

    def _move_cursor(self, site: int) -> None:
        self.cursor_site = site
        self._point_at_site(site)

    def _type_digit(self, scene: SudokuScene, site: int, event: QKeyEvent) -> None:
        """A digit advances the cursor. Backspace on an empty square erases the one before."""
        digit = int(event.text()) if event.text().isdecimal() else 0
        if event.key() == Qt.Key.Key_Backspace and scene.puzzle.givens[site] == "0":
            site = self.cursor_site = max(0, site - 1)
        elif event.key() not in _ERASE_KEYS and digit <= scene.side:
            self.cursor_site = min(site + 1, len(scene.centers) - 1)
        self._point_at_site(None)
        self.session.apply_edit(edits.SetGiven(site, digit))
