"""Resolves our lazy imports while the window is idle, so that no action waits for them."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from PySide6.QtCore import QTimer

from gui.shell.session import Session
from gui.widgets.plots.loading import import_plot_library

START_DELAY_MS = 300  # The first picture comes first.
STEP_INTERVAL_MS = 2


def import_lazy_modules() -> Iterator[str]:
    """Import each module of `core` or `gui` that a `lazy import` names, and yield its name."""
    visited_names: set[str] = set()
    while names := {*sys.lazy_modules} - visited_names:
        visited_names |= names
        for name in sorted(names):
            if name.startswith(("core.", "gui.")) and name not in sys.modules:
                with suppress(ModuleNotFoundError):  # The set also has the imported attributes.
                    importlib.import_module(name)
                    yield name


def start_preloading(session: Session) -> None:
    steps = chain(import_plot_library(), import_lazy_modules())

    def run_next_step() -> None:
        if session.is_busy or next(steps, None) is not None:
            timer.start(STEP_INTERVAL_MS)
        else:
            gc.collect()
            gc.freeze()

    timer = QTimer(session.parent(), singleShot=True)
    timer.timeout.connect(run_next_step)
    timer.start(START_DELAY_MS)
