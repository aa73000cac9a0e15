"""The QApplication, which receives the documents that macOS asks it to open."""

from pathlib import Path
from typing import override

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from gui.widgets.guard import guard_event_handlers


@guard_event_handlers
class Application(QApplication):
    file_open_requested = Signal(object)  # a Path

    @override
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_open_requested.emit(Path(event.file()))
            return True
        return super().event(event)
