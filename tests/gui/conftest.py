"""Fixtures that open real windows and check that each test releases them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from core.analysis.experiments.catalog import EXPERIMENTS
from core.models.hopfield.presets import create_three_neuron_network
from gui.app.features import FEATURES
from gui.shell.files import dialogs
from gui.shell.registry import Feature
from gui.shell.window.main_window import MainWindow
from gui.widgets.theme import LIGHT, apply_theme
from tests.gui.driver import WindowDriver, delay_worker_threads
from tests.gui.leaks import find_closed_dialogs, find_new_windows, list_window_addresses


@pytest.fixture
def slow_edits_option(
    request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> Iterator[None]:
    """Implements `pytest --slow-edits`."""
    if request.config.getoption("--slow-edits"):
        monkeypatch.setattr("gui.shell.dispatcher.BLOCKING_TIMEOUT_SECONDS", 0)
        with delay_worker_threads(lambda: 0.02):
            yield
    else:
        yield


@pytest.fixture
def create_driver(
    qapp: QApplication,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    request: pytest.FixtureRequest,
    slow_edits_option: None,
) -> Iterator[Callable[..., WindowDriver]]:
    """A factory of windows that share one home directory. A leaked widget fails the test."""
    monkeypatch.setattr(dialogs, "confirm_unsaved_changes", lambda *_: dialogs.DialogButton.Discard)
    for name, row in EXPERIMENTS.items():  # One network per point is enough to draw a chart.
        monkeypatch.setitem(
            EXPERIMENTS, name, row._replace(settings=replace(row.settings, networks=1))
        )
    apply_theme(LIGHT)
    known_addresses = list_window_addresses()
    windows: list[MainWindow] = []

    def create_window_driver(
        size: tuple[int, int] = (1280, 720), features: Feature = FEATURES
    ) -> WindowDriver:
        window = MainWindow(features, tmp_path / "home")
        windows.append(window)
        window.resize(*size)
        window.show()
        driver = WindowDriver(window, request.node.qt_exception_capture_manager.exceptions)
        driver.activate_window(window)
        return driver

    yield create_window_driver
    monkeypatch.setattr(dialogs, "confirm_unsaved_changes", lambda *_: dialogs.DialogButton.Discard)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked = [name for window in windows for name in find_closed_dialogs(window)]
    for window in windows:
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.clipboard().clear()
    apply_theme(LIGHT)
    leaked += find_new_windows(known_addresses)
    assert not leaked, f"leaked widgets: {leaked}"


@pytest.fixture
def driver(create_driver: Callable[..., WindowDriver]) -> WindowDriver:
    return create_driver()


@pytest.fixture
def output_directory(tmp_path):
    directory = tmp_path / "out"
    directory.mkdir()
    return directory


@pytest.fixture
def save_as(output_directory, monkeypatch):
    """A function that makes the Save dialog return `name` in `output_directory`."""

    def set_file_name(name):
        monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: output_directory / name)
        return output_directory / name

    return set_file_name


@pytest.fixture
def unstable_document():
    """Three neurons whose names need escaping, two updates from a fixed point."""
    names = {0: "<b>x", 1: "a&b", 2: "=1+1"}
    return replace(
        create_three_neuron_network(), names=names, title="<i>\x01&", update="sequential"
    ).toggle_neurons([1])
