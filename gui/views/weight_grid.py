"""The weight matrix with a cell cursor and, for a Hopfield network, a column of thresholds."""

from typing import override

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from core.models.hopfield.document import HopfieldDocument
from core.numbers import format_signed_number
from gui.shell.session import Session
from gui.views.weight_cursor import Cell, CellCursor
from gui.views.weight_matrix import WeightMatrixView
from gui.widgets.painting.shapes import CENTERED_FLAGS, NO_BRUSH
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, scale_length

THRESHOLD_GAP, THRESHOLD_WIDTH = 6, 34  # unscaled pixels
MIN_TEXT_HEIGHT = 11  # unscaled pixels


class WeightGridView(WeightMatrixView):
    """The thresholds replace the colour bar while there is a cursor, or if any is not 0."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cell_cursor: CellCursor | None = None
        self._revision = session.get_revision()
        self._has_threshold_column = self._shows_thresholds = False

    @property
    def grid_shape(self) -> Cell:
        return self.matrix_shape[0], self.matrix_shape[1] + self._has_threshold_column

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        own_state = self.cell_cursor, session.get_revision().number, session.circuit.is_directed
        return *super().get_dependencies(), *own_state

    @override
    def refresh_content(self) -> None:
        document = self.session.document
        if self._revision != self.session.get_revision():
            self._revision, self.cell_cursor = self.session.get_revision(), None
        self._has_threshold_column = isinstance(document, HopfieldDocument)
        self._thresholds = document.thresholds if isinstance(document, HopfieldDocument) else None
        self._shows_thresholds = self._has_threshold_column and (
            self.cell_cursor is not None or self._thresholds is not None
        )
        self.min_right_margin = (THRESHOLD_GAP + THRESHOLD_WIDTH) * self._has_threshold_column
        is_mirrored = self.cell_cursor and not self.session.circuit.is_directed
        self.column_title = "from j · kept symmetric" if is_mirrored else "from j"
        super().refresh_content()
        self.has_color_bar &= not self._shows_thresholds

    # Geometry

    def get_synapse(self, cell: Cell) -> tuple[int, int] | None:
        """Return the (post, pre) of `cell`, or None for a threshold."""
        posts, pres = self.circuit.post_indices, self.circuit.pre_indices
        return (posts[cell[0]], pres[cell[1]]) if cell[1] < len(pres) else None

    def get_grid_rect(self, cell: Cell) -> QRectF:
        rect = self.camera.map_rect(cell[1], cell[0], 1, 1)
        if cell[1] >= self.matrix_shape[1]:
            rect.moveLeft(self.visible_rect.right() + scale_length(THRESHOLD_GAP))
            rect.setWidth(scale_length(THRESHOLD_WIDTH))
        return rect

    def _get_threshold_rect(self) -> QRectF:
        rect = self.get_grid_rect((0, self.matrix_shape[1]))
        return QRectF(
            rect.left(), self.visible_rect.top(), rect.width(), self.visible_rect.height()
        )

    def get_threshold_header_rect(self) -> QRectF:
        rect, height = self._get_threshold_rect(), scale_length(18)
        return QRectF(rect.left(), rect.top() - height, rect.width(), height)

    def is_on_threshold_header(self, point: QPointF) -> bool:
        return self._shows_thresholds and self.get_threshold_header_rect().contains(point)

    def find_cell_at(self, point: QPointF) -> Cell | None:
        row_count, column_count = self.matrix_shape
        if self._shows_thresholds and self._get_threshold_rect().contains(point):
            return min(int(self.camera.map_to_scene(point)[1]), row_count - 1), column_count
        is_visible = self.camera.viewport.contains(point)
        return self.camera.find_cell_at(point, row_count, column_count) if is_visible else None

    # Painting

    @override
    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.values is None:
            return
        clip_rect = self.visible_rect
        if self._shows_thresholds:
            clip_rect = clip_rect.united(self._get_threshold_rect())
            self._paint_thresholds(painter)
        if cursor := self.cell_cursor:
            accent = get_theme().accent
            rect = self.get_grid_rect(cursor.cell).united(self.get_grid_rect(cursor.corner))
            painter.setClipRect(clip_rect.adjusted(-1, -1, 1, 1))
            painter.setPen(get_pen(get_theme().plain, 2))
            painter.setBrush(NO_BRUSH if cursor.cell == cursor.corner else get_color(accent, 0.2))
            painter.drawRect(rect)
            painter.setClipping(False)

    def _paint_thresholds(self, painter: QPainter) -> None:
        theme, column_rect = get_theme(), self._get_threshold_rect()
        painter.setFont(get_font(12, bold=True))
        painter.setPen(theme.accent)
        painter.drawText(self.get_threshold_header_rect(), CENTERED_FLAGS, "θ")
        painter.setPen(get_pen(theme.border))
        painter.setBrush(get_color(theme.well))
        painter.drawRect(column_rect)
        painter.setClipRect(column_rect)
        painter.setFont(get_font(11))
        stride = 1 + int(scale_length(MIN_TEXT_HEIGHT) / self.camera.scale)
        for row in self.rows[stride // 2 :: stride]:
            value = 0.0 if self._thresholds is None else self._thresholds[row]
            painter.setPen(theme.plain if value else theme.muted)
            rect = self.get_grid_rect((row, self.matrix_shape[1]))
            painter.drawText(rect, CENTERED_FLAGS, format_signed_number(value, 2))
        painter.setClipping(False)
