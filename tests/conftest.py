import gc
import os

import pytest
from hypothesis import settings

from core.models import catalog
from gui.app.import_hook import remove_import_hook
lazy from tests.example_model.spec import SPEC as EXAMPLE_MODEL

os.environ["QT_QPA_PLATFORM"] = "offscreen"
remove_import_hook()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def example_model(monkeypatch):
    """Add the example model to the list of models, as a new model's entry would."""
    monkeypatch.setattr(catalog, "MODEL_LOADERS", [*catalog.MODEL_LOADERS, lambda: EXAMPLE_MODEL])


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """As the application does at launch: the garbage collector need not scan the modules."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More workers than cores, since window tests wait for real timers."""
    return os.process_cpu_count() + 1


def pytest_addoption(parser):
    parser.addoption(
        "--slow-edits",
        action="store_true",
        help="make every edit outlast the GUI thread's blocking timeout, as on a loaded machine",
    )
    parser.addoption(
        "--all-lessons",
        action="store_true",
        help="present every lesson with the clicker, and not only one for each kind of step",
    )
