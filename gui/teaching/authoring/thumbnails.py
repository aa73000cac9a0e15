"""Small pictures of steps: a slide, or the network that a step starts with."""

from PySide6.QtCore import QMarginsF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from core.document.document import Document
from core.lessons.schema import LessonStep
from core.models.catalog import create_circuit
from gui.shell.snapshot import SelectionState
from gui.teaching.lessons.slide import paint_slide
from gui.views.canvas.graph_scene import GraphScene
from gui.views.canvas.picture_scene import PictureScene
from gui.views.canvas.scene import CanvasSnapshot
from gui.widgets.painting.camera import PanZoomCamera
from gui.widgets.theme import get_theme

_PAINTED_SIZE = QSize(384, 216)


def render_thumbnail(subject: LessonStep | Document, width: int) -> QImage:
    """`width` is in device pixels."""
    image = QImage(_PAINTED_SIZE, QImage.Format.Format_RGB32)
    image.fill(get_theme().card)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(subject, LessonStep):
            paint_slide(painter, QRectF(image.rect()), subject)
        else:
            _paint_network(painter, QRectF(image.rect()), subject)
    return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


def _paint_network(painter: QPainter, area: QRectF, document: Document) -> None:
    circuit, camera = create_circuit(document), PanZoomCamera()
    scene = (PictureScene if circuit.grid_shape else GraphScene)(camera)
    camera.viewport = area - QMarginsF(10, 10, 10, 10)
    camera.fit_bounds(scene.compute_bounds(circuit), scene.max_fit_scale)
    scene.update_layout(CanvasSnapshot(circuit, SelectionState(), is_answer_hidden=True), area)
    scene.paint(painter)
