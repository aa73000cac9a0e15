"""A hidden view never receives the document of a model to which it does not apply."""

import pytest

from core.document.editor import Editor
from core.models.boltzmann.examples import create_digits_machine
from core.models.hopfield.presets import create_network


@pytest.mark.parametrize(
    "access_view",
    [
        lambda window, _: window.focus_central_view(),  # as when a dialog closes
        lambda window, view: window.panel_area.get_view(view.objectName()),
    ],
)
def test_hidden_view_keeps_its_document_when_the_model_changes(driver, access_view):
    driver.open_document(create_digits_machine())
    area = driver.window.panel_area
    view = area.panels["stage"].current_view
    area.maximize_panel("top")
    driver.wait_for_update()
    document = view.session.document
    driver.session.set_user_editor(Editor(create_network(3)))
    access_view(driver.window, view)
    assert view.session.document is document
    driver.window.resize(1100, 650)
    driver.wait_for_idle()
    assert driver.canvas.isVisible() and not view.isVisible()
