"""The interface of a platform's menu entry, and the facts that all platforms register."""

import io
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import resources

DOCUMENT_TYPE_NAME = "Hebbscope document"
ICON_PATH = resources.RESOURCE_DIRECTORY / "icons" / "hebbscope.svg"
# Isolated, so that no other `gui` package in the working directory or on PYTHONPATH is run.
PYTHON_ARGUMENTS = ("-I", "-m", "gui")
_ICON_SIZE = 512


class DesktopEntry(ABC):
    """Needs no administrator rights. Both operations are idempotent."""

    def __init__(self, command: Sequence[str] = (sys.executable, *PYTHON_ARGUMENTS)) -> None:
        self.command = command

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def remove(self) -> None: ...


def encode_icon(image_format: str) -> bytes:
    """Return the application's icon in one of Pillow's formats, such as "ICO" or "ICNS"."""
    image = QImage(_ICON_SIZE, _ICON_SIZE, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON_PATH)).render(painter)
    buffer = io.BytesIO()
    Image.frombytes("RGBA", (_ICON_SIZE, _ICON_SIZE), bytes(image.constBits())).save(
        buffer, image_format
    )
    return buffer.getvalue()
