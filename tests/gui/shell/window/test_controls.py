"""What must hold for every control and every view, whatever it is for."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider, QWidget

from core.document.edits import apply_edit
from core.errors import InputError
from core.models import catalog
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import NewPictureNetwork, StoreSet
from gui.app.features import FEATURES
from gui.shell.window.menus import parse_shortcuts

PICTURES = apply_edit(
    StoreSet("symbols"), apply_edit(NewPictureNetwork(12, 12), HopfieldDocument())
)
DOCUMENTS = [PICTURES, *(kind() for kind in catalog.get_document_types())]


def test_feature_ids_are_unique():
    for table in (FEATURES.views, FEATURES.actions):
        assert [name for name, count in Counter(row.id for row in table).items() if count > 1] == []


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda document: document.model_name)
def test_controls_have_tooltip_accessible_name_and_tab_focus(driver, document):
    driver.open_document(document)
    applicable_actions = [
        action for action in FEATURES.actions if action.is_applicable(driver.session)
    ]
    shortcut_counts = Counter(
        key.toString() for action in applicable_actions for key in parse_shortcuts(action)
    )
    assert [key for key, count in shortcut_counts.items() if count > 1] == []
    assert all(action.tooltip for action in applicable_actions)
    for spec in FEATURES.views:
        if spec.is_applicable(driver.session):
            for button in driver.show_view(spec.id).findChildren(QAbstractButton):
                if button.text().startswith("▸"):  # A collapsed section has no controls yet.
                    button.click()
            assert not driver.window.grab().isNull()
    controls = [
        widget
        for widget in driver.window.centralWidget().findChildren(QWidget)
        if isinstance(widget, QAbstractButton | QComboBox | QLineEdit | QSlider)
        and widget.isVisibleTo(widget.parentWidget())
    ]
    assert len(controls) > 15
    incomplete_controls = [
        (type(widget).__name__, widget.objectName(), widget.accessibleName())
        for widget in controls
        if not (widget.toolTip() and widget.accessibleName())
        or not widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert incomplete_controls == []


def test_input_error_from_a_notification_button_is_shown(driver):
    def reject_input():
        raise InputError("Rejected")

    driver.session.post_notification("Question", ("Answer", reject_input))
    driver.click_button("Answer")
    assert driver.errors == ["Rejected"]
