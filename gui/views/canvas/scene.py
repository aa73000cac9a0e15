"""The interface between the canvas and its graph and picture renderers."""

from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QPainter

from core.document.circuit import Circuit
from gui.shell.snapshot import SelectionState
from gui.widgets.painting.camera import PanZoomCamera


class HitResult(NamedTuple):
    part: Literal["nothing", "body", "rim", "cell", "label", "synapse"] = "nothing"
    neuron: int | None = None
    synapse: tuple[int, int] | None = None  # (post, pre)


class CanvasSnapshot(NamedTuple):
    """The state that one frame of the canvas displays."""

    circuit: Circuit[Any]
    selection: SelectionState
    hit: HitResult = HitResult()
    is_answer_hidden: bool = False
    highlighted_neurons: tuple[int, ...] = ()  # by the current lesson step
    signals: tuple[tuple[int, ...], float] = ((), 0)  # target neurons, animation phase
    ripple: tuple[tuple[int, ...], float] = ((), 0)  # neurons just updated, animation phase
    is_dwelling: bool = False  # the pointer has hovered over one cell for the dwell time
    cursor_neuron: int | None = None  # the neuron with keyboard focus


class CanvasScene:
    max_fit_scale = 1.0  # pixels per scene unit
    max_zoom_scale = 1.0

    def __init__(self, camera: PanZoomCamera) -> None:
        self.camera = camera

    def compute_bounds(self, circuit: Circuit[Any]) -> QRectF:
        raise NotImplementedError

    def compute_margins(self, circuit: Circuit[Any], area: QRectF) -> QMarginsF:
        """Return the margins that labels need around the bounds inside `area`, in pixels."""
        return QMarginsF()

    def update_layout(self, snapshot: CanvasSnapshot, area: QRectF) -> None:
        """Compute the layout of `snapshot`, for painting and for the queries below."""
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def find_item_at(self, point: QPointF) -> HitResult:
        raise NotImplementedError

    def get_neuron_center(self, neuron: int) -> QPointF:
        raise NotImplementedError

    def get_label_position(self, post: int, pre: int) -> QPointF:
        return (self.get_neuron_center(post) + self.get_neuron_center(pre)) / 2

    def find_neurons_in_rect(self, rect: QRectF) -> list[int]:
        raise NotImplementedError

    def find_neighbor(self, neuron: int, dx: int, dy: int) -> int:
        """Return the next neuron in the direction (`dx`, `dy`), or `neuron` if there is none."""
        raise NotImplementedError

    @property
    def detail_hint(self) -> str:
        """Text for the hint line: what is omitted or added at the current zoom."""
        return ""
