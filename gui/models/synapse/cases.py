"""Table of Δw for the four on/off combinations of pre- and postsynaptic activity."""

from typing import override

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from core.document.edits import SetActivity
from core.models.synapse.descriptions import describe_weight_change
from core.models.synapse.document import SynapseDocument
from core.models.synapse.neurons import POST, PRE, round_negligible
from core.models.synapse.plot_data import tabulate_weight_changes
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.draggable_view import DraggableView, EditSequence
from gui.widgets.factories import set_accessible_text
from gui.widgets.painting.geometry import truncate_name
from gui.widgets.painting.shapes import CENTERED_FLAGS, NO_PEN
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import (
    get_background_tint,
    get_font,
    get_pen,
    get_sign_color,
    get_theme,
    scale_length,
)


class FourCasesView(DraggableView, PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_accessible_text(
            self, "The four cases", "Δw in each case. Click one to set both neurons"
        )

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(SynapseDocument)
        self.weight_changes = tabulate_weight_changes(document)
        self._current_case = (document.inputs[0], document.post)
        self._neuron_names = (
            truncate_name(document.get_neuron_name(PRE)),
            truncate_name(document.get_neuron_name(POST)),
        )
        self.update()

    def get_cell_rect(self, pre: int, post: int) -> QRectF:
        table_rect = QRectF(self.rect()) - QMarginsF(scale_length(26), scale_length(22), 0, 0)
        width, height = table_rect.width() / 2, table_rect.height() / 2
        top_left = table_rect.topLeft() + QPointF(pre * width, post * height)
        return QRectF(top_left.x(), top_left.y(), width, height).adjusted(3, 3, -3, -3)

    @override
    def paint(self, painter: QPainter) -> None:
        for case, weight_change in self.weight_changes.items():
            self._paint_case(
                painter,
                self.get_cell_rect(*case),
                weight_change,
                case == self._current_case,
            )
        painter.setFont(get_font(12))
        painter.setPen(get_theme().muted)
        for activity, state_label in enumerate(("off", "on")):
            center = self.get_cell_rect(activity, activity).center()
            draw_centered_text(
                painter,
                QPointF(center.x(), scale_length(10)),
                f"{self._neuron_names[0]} {state_label}",
            )
            painter.save()
            painter.translate(scale_length(12), center.y())
            painter.rotate(-90)
            row_pitch = abs(self.get_cell_rect(1, 1).top() - self.get_cell_rect(0, 0).top())
            painter.setFont(get_font(12 if row_pitch >= scale_length(56) else 10))
            metrics = painter.fontMetrics()
            name = metrics.elidedText(
                self._neuron_names[1],
                Qt.TextElideMode.ElideRight,
                round(row_pitch) - metrics.horizontalAdvance(" off"),
            )
            draw_centered_text(painter, QPointF(), f"{name} {state_label}")
            painter.restore()

    def _paint_case(
        self, painter: QPainter, cell_rect: QRectF, weight_change: float, is_current: bool
    ) -> None:
        theme, stroke_color = get_theme(), get_sign_color(round_negligible(weight_change))
        equation, verb = describe_weight_change(weight_change, 2)
        painter.setPen(get_pen(theme.accent, 2.5) if is_current else NO_PEN)
        painter.setBrush(get_background_tint(stroke_color))
        painter.drawRoundedRect(cell_rect, 9, 9)
        font_size = min(max(cell_rect.width() / scale_length(10), 12), 40)
        painter.setPen(stroke_color)
        painter.setFont(get_font(font_size, bold=True))
        value_rect = cell_rect.translated(0, -scale_length(font_size) / 2)
        painter.drawText(value_rect, CENTERED_FLAGS, equation)
        painter.setFont(get_font(max(font_size * 0.7, 11)))
        painter.drawText(
            cell_rect.translated(0, scale_length(font_size) * 0.8),
            CENTERED_FLAGS,
            verb,
        )

    @override
    def create_drag_edits(self, point: QPointF) -> EditSequence:
        top_left = self.get_cell_rect(1, 1).topLeft()
        return _create_activity_edits(point.x() > top_left.x() - 3, point.y() > top_left.y() - 3)

    @override
    def create_nudge_edits(self, dx: int, dy: int) -> EditSequence:
        document = self.session.get_document(SynapseDocument)
        return _create_activity_edits(
            bool(document.inputs[0]) + dx > 0, bool(document.post) + dy > 0
        )


def _create_activity_edits(pre: bool, post: bool) -> EditSequence:
    return [SetActivity(PRE, float(pre)), SetActivity(POST, float(post))]
