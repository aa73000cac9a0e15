"""What the painted views of a Boltzmann machine share: text, and the choice of a synapse."""

from typing import cast, override

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from core.models.boltzmann.circuit import BoltzmannCircuit
from core.models.boltzmann.document import BoltzmannDocument
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.widgets.text import Alignment, draw_elided_text
from gui.widgets.theme import get_font, measure_text, scale_length

LINE_HEIGHT = 20
MIN_FONT_SIZE = 10


def draw_top_line(
    painter: QPainter, area: QRectF, text: str, color: str, size: int = 12, bold: bool = False
) -> None:
    """Draw `text` centred in the top line of `area`, in a smaller font if it does not fit."""
    while size > MIN_FONT_SIZE and measure_text(text, size, bold)[0] > area.width() - 10:
        size -= 1
    painter.setFont(get_font(size, bold))
    painter.setPen(color)
    rect = QRectF(area.left(), area.top(), area.width(), scale_length(LINE_HEIGHT + 2))
    draw_elided_text(painter, rect, text, Alignment.AlignHCenter)


class MachineView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setMouseTracking(True)

    @property
    def document(self) -> BoltzmannDocument:
        return self.session.get_document(BoltzmannDocument)

    @property
    def circuit(self) -> BoltzmannCircuit:
        return cast(BoltzmannCircuit, self.session.circuit)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.size()

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.sync_with_session()


class SynapseView(MachineView):
    """Pointing at a synapse explains it, and a click keeps it chosen."""

    def find_synapse(self, point: QPointF) -> tuple[int, int] | None:
        raise NotImplementedError

    def get_chosen_synapse(self) -> tuple[int, int] | None:
        """Return the two units in ascending order; None if the machine has no synapse."""
        synapse = self.session.selection.chosen_synapse
        if synapse and self.document.has_synapse(*synapse):
            return min(synapse), max(synapse)
        return self.circuit.default_synapse

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.session.selection.chosen_synapse

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        synapse = self.find_synapse(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if synapse else Qt.CursorShape.ArrowCursor)
        self.session.update_selection(synapse=synapse)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if synapse := self.find_synapse(event.position()):
            self.session.update_selection(selected=synapse[::-1])

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self.session.update_selection(synapse=None)
