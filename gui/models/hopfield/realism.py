"""Realism panel: controls that apply damage and biological constraints to the network."""

from collections.abc import Callable
from functools import partial
from typing import override

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from core.document.edits import SetParameter
from core.document.panels import SliderRange
from core.hopfield.rules import RULES, Hebb, get_unsupported_reason
from core.hopfield.transforms import Transform
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import UseRule
from core.models.hopfield.realism import (
    TRANSFORMS,
    AlterWeights,
    IncreaseLoad,
    RestoreWeights,
    SparsifyMemories,
    get_transform_error,
)
from core.parameters import get_parameters, with_values
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.document_form import apply_form_edit, create_document_form
from gui.widgets.factories import (
    STRETCH,
    LayoutItem,
    create_button,
    create_column_layout,
    create_label,
    create_scroll_area,
    set_accessible_text,
)
from gui.widgets.forms import ParameterChanges, ParameterForm
from gui.widgets.guard import guard_event_handlers

SLIDER_RANGES: dict[str, SliderRange] = {
    "share": (0, 1, 0.01),
    "strength": (0, 10, 0.1),
    "inhibitory": (0.01, 0.99, 0.01),
    "sequence": (0.05, 3, 0.05),
}
RULE_CHECKBOX_LABELS = {
    "covariance": "Learn by covariance",
    "bounded": "Bound the weights",
    "decaying": "Let the weights decay",
}
DEFAULT_SEQUENCE_STRENGTH = 1.5  # delayed-weight strength at which a sequence advances quickly
FORM_INDENT = 25


class ControlledCheckBox(QCheckBox):
    """A click only calls `on_toggle`; the state follows the document, which may reject it."""

    def __init__(self, name: str, tooltip: str, on_toggle: Callable[[bool], None]) -> None:
        super().__init__(name)
        self._on_toggle = on_toggle
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._request_toggle)
        set_accessible_text(self, name, tooltip)

    def _request_toggle(self, is_checked: bool) -> None:
        self.setChecked(not is_checked)
        self._on_toggle(is_checked)


@guard_event_handlers
class TransformRow(QWidget):
    """One weight transform: a checkbox, and a parameter form that is visible while checked."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session, self._name = session, name
        self._transform = TRANSFORMS[name]()
        self.pending_update: Callable[[], None] | None = None
        self.checkbox = ControlledCheckBox(
            self._transform.label, self._transform.help, self._toggle_transform
        )
        paths = [path for path in get_parameters(type(self._transform)) if path != "seed"]
        self.form = ParameterForm(self._transform, paths, self._adjust_parameter, SLIDER_RANGES)
        self.form.setContentsMargins(FORM_INDENT, 0, 0, 0)
        self.setLayout(create_column_layout(self.checkbox, self.form, spacing=4))

    def _toggle_transform(self, is_checked: bool) -> None:
        self.pending_update = None
        seeded_transform = replace(self._transform, seed=self._session.document.seed)
        self._session.apply_edit(
            AlterWeights(seeded_transform) if is_checked else RestoreWeights(self._name)
        )

    def _adjust_parameter(self, changes: ParameterChanges, gesture: object) -> None:
        """Coalesce edits to the latest value: a large matrix updates slower than a slider moves."""
        edit = AlterWeights(with_values(self._transform, changes))
        self.pending_update = partial(
            apply_form_edit, self._session, self.form, edit, changes, gesture
        )
        if not self._session.is_blocked:
            self._flush_pending_update()

    def _flush_pending_update(self) -> None:
        pending_update, self.pending_update = self.pending_update, None
        if pending_update:
            pending_update()

    @override
    def hideEvent(self, event: object) -> None:
        self._flush_pending_update()

    def display_transforms(self, transforms: tuple[Transform, ...]) -> None:
        matching_transforms = [
            transform for transform in transforms if type(transform) is type(self._transform)
        ]
        self._transform = matching_transforms[-1] if matching_transforms else self._transform
        self.checkbox.setChecked(bool(matching_transforms))
        self.form.setVisible(bool(matching_transforms and self.form.controls))
        self.form.display_values(self._transform)
        if not self._session.is_blocked:
            self._flush_pending_update()


class RealismPanel(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.note_label = create_label(role="muted", wrap=True)
        self.transform_rows = rows = {name: TransformRow(session, name) for name in TRANSFORMS}
        self.rule_checkboxes = rule_checkboxes = {
            name: self._create_rule_checkbox(name) for name in RULE_CHECKBOX_LABELS
        }
        tooltip = "Take back all damage, constraints and unlearning"
        restore_weights = partial(session.apply_edit, RestoreWeights())
        self.restore_button = create_button(
            "Restore the learned weights", tooltip, restore_weights, "link"
        )
        tooltip = "Leave only 5% of the neurons on in each memory, and learn them again"
        self.sparsify_button = create_button(
            "Thin the memories", tooltip, partial(session.apply_edit, SparsifyMemories()), "link"
        )
        tooltip = "Store one more random memory for every 20 neurons"
        self.store_button = create_button(
            "Keep storing", tooltip, partial(session.apply_edit, IncreaseLoad()), "link"
        )
        tooltip = "Add delayed one-way weights from each memory to the next"
        self.sequence_checkbox = ControlledCheckBox(
            "Play the memories in order", tooltip, self._toggle_sequence
        )
        self.sequence_form = create_document_form(session, ["sequence", "delay"], SLIDER_RANGES)
        self.sequence_form.setContentsMargins(FORM_INDENT, 0, 0, 0)
        sections = [
            *_create_section(
                "DAMAGE", rows["cut"], rows["kill"], rows["weight-noise"], rows["clip"]
            ),
            *_create_section("REAL NEURONS", rows["cut-one-way"], rows["dale"]),
            *_create_section(
                "SPARSE ACTIVITY", self.sparsify_button, rule_checkboxes["covariance"]
            ),
            *_create_section(
                "FORGETTING",
                self.store_button,
                rule_checkboxes["bounded"],
                rule_checkboxes["decaying"],
                rows["unlearn"],
            ),
            *_create_section("SEQUENCES", self.sequence_checkbox, self.sequence_form),
        ]
        content = create_scroll_area(
            create_column_layout(self.note_label, *sections, STRETCH, spacing=5)
        )
        self.setLayout(create_column_layout(content, self.restore_button))

    def _create_rule_checkbox(self, name: str) -> ControlledCheckBox:
        rule = RULES[name]()
        return ControlledCheckBox(
            RULE_CHECKBOX_LABELS[name],
            f"{rule.help} Off is Hebb’s rule.",
            lambda is_checked: self.session.apply_edit(UseRule(rule if is_checked else Hebb())),
        )

    def _toggle_sequence(self, is_checked: bool) -> None:
        self.session.apply_edit(
            SetParameter("sequence", DEFAULT_SEQUENCE_STRENGTH if is_checked else 0.0)
        )

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        has_pending_update = any(row.pending_update for row in self.transform_rows.values())
        return (
            session.editor,
            session.editor.revision,
            has_pending_update and not session.is_blocked,
        )

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(HopfieldDocument)
        unavailable_reason, pattern_count = get_transform_error(document), len(document.patterns)
        self.note_label.setText(unavailable_reason or "Change something, then press Run.")
        for name, checkbox in self.rule_checkboxes.items():
            rule = RULES[name]()
            checkbox.setChecked(document.rule.name == name)
            checkbox.setEnabled(
                pattern_count > 0
                and not get_unsupported_reason(rule, rule.units[0], document.size, pattern_count)
            )
        self.restore_button.setVisible(bool(document.transforms))
        self.sparsify_button.setEnabled(pattern_count > 0)
        self.sequence_checkbox.setEnabled(document.network.has_weights and pattern_count > 1)
        self.sequence_checkbox.setChecked(bool(document.sequence))
        self.sequence_form.setVisible(bool(document.sequence))
        self.sequence_form.display_values(document)
        for transform_row in self.transform_rows.values():
            transform_row.setEnabled(not unavailable_reason)
            transform_row.display_transforms(document.transforms)


def _create_section(title: str, *items: LayoutItem) -> list[LayoutItem]:
    return [5, create_label(title, "eyebrow"), *items]
