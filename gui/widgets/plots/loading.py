"""Imports pyqtgraph without blocking the GUI thread; a plain import takes 0.2 s."""

import importlib
import sys

from PySide6 import QtCore, QtGui, QtWidgets

from core.jobs import Job, create_thread_job


def import_plot_library() -> Job[None]:
    if "pyqtgraph" in sys.modules:
        return
    # pyqtgraph reads every class, and PySide6 creates each at its first use. That must not
    # happen in a second thread: the GUI thread could see a class without its enums.
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)
            yield 0.0
    yield from create_thread_job(lambda _: importlib.import_module("pyqtgraph"))
