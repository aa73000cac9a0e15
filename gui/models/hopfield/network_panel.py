"""Settings panel for a Hopfield network and its selected neurons."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

from PySide6.QtWidgets import QFormLayout, QPushButton

from core.document import panels
from core.document.edits import Edit, RenameNeuron
from core.models.hopfield.circuit import HopfieldCircuit
from core.models.hopfield.conventions import CONVENTION_ROWS, PLACEHOLDERS
from core.models.hopfield.document import HopfieldDocument, NetworkLayout
from core.models.hopfield.edits import (
    ClampNeurons,
    ClearPinnedWeights,
    ClearWeights,
    IncrementSeed,
    SetLayout,
    SetThreshold,
    UpdateNeuron,
)
from core.numbers import format_count, format_editable_number, parse_number
from gui.shell.session import Session
from gui.views.settings import SECTION_GAP, SettingsPanel
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
)
from gui.widgets.forms import CommitLineEdit

COOLING_PATHS = ("end_temperature", "cooling_sweeps")
COOLING_NOTE = "After that, T = 0 until the run ends."
LAYOUT_TOOLTIPS: dict[NetworkLayout, str] = {
    "ring": "Lay the neurons out in a ring",
    "grid": "Lay the neurons out in rows",
    "picture": "Show the neurons as the pixels of a picture",
}


def is_selection_clamped(session: Session, neurons: tuple[int, ...]) -> bool:
    clamped = session.get_document(HopfieldDocument).clamped
    return clamped is not None and bool(neurons) and bool(clamped[list(neurons)].all())


def get_neuron_threshold(session: Session, neuron: int) -> float:
    thresholds = session.get_document(HopfieldDocument).thresholds
    return 0.0 if thresholds is None else float(thresholds[neuron])


def _count_pinned_weights(document: HopfieldDocument) -> int:
    return len({frozenset(pair) for pair in HopfieldCircuit(document).pinned_synapses})


UNPIN_BUTTON = panels.Button(
    lambda document: f"Clear {format_count(_count_pinned_weights(document), 'hand edit')}",
    "Let the rule decide these weights again",
    ClearPinnedWeights(),
    is_visible=lambda document: _count_pinned_weights(document) > 0,
)
RESEED_BUTTON = panels.Button(
    "Run with another seed", "Start again in another random order", IncrementSeed()
)
CLEAR_BUTTON = panels.Button("Clear all weights", "Make every weight zero", ClearWeights())


class NetworkPanel(SettingsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._selected_neurons: tuple[int, ...] = ()
        self._layout_buttons = {
            name: self._create_edit_button(name.capitalize(), tooltip, partial(SetLayout, name))
            for name, tooltip in LAYOUT_TOOLTIPS.items()
        }
        for layout_button in self._layout_buttons.values():
            layout_button.setCheckable(True)
        conventions_section, self._expand_conventions = self.create_folded_section(
            "Conventions", CONVENTION_ROWS
        )
        self.set_rows(
            [
                panels.Heading(lambda document: format_count(document.size, "neuron")),
                panels.Fields(["title"]),
                create_row_layout(*self._layout_buttons.values()),
                conventions_section,
                UNPIN_BUTTON,
                self._create_selection_form(),
                panels.Heading("Chance"),
                panels.Fields(["temperature", "cooling"], {"temperature": (0, 3, 0.01)}),
                panels.Fields(lambda document: COOLING_PATHS if document.cooling else ()),
                panels.Text(lambda document: COOLING_NOTE if document.cooling else ""),
                panels.Fields(["seed"]),
                RESEED_BUTTON,
                CLEAR_BUTTON,
            ]
        )
        for line_edit in self.findChildren(CommitLineEdit):
            line_edit.setPlaceholderText(PLACEHOLDERS.get(line_edit.objectName(), ""))

    @override
    def apply_display_option(self, option: str) -> None:
        """The option "conventions" expands that section."""
        if option == "conventions":
            self._expand_conventions()

    def _create_edit_button(
        self, text: str, tooltip: str, create_edit: Callable[[], Edit[Any]]
    ) -> QPushButton:
        def handle_click() -> None:
            self.session.apply_edit(create_edit())
            self.refresh_content()

        return create_button(text, tooltip, handle_click)

    def _create_selection_form(self) -> QFormLayout:
        self._selection_heading = ElidedLabel("eyebrow")
        self._instructions_label = create_label(
            "Shift-click a neuron, or drag a box, to name, clamp or set a threshold.",
            "muted",
            wrap=True,
        )
        self._name_editor = CommitLineEdit(
            "Name", "The selected neuron's name", self._rename_neuron
        )
        self._threshold_editor = CommitLineEdit(
            "Threshold θ", "Is subtracted from the input v", self._set_threshold
        )
        self._clamp_button = self._create_edit_button(
            "Clamp", "Hold the selected neurons as they are", self._create_clamp_edit
        )
        self._clamp_button.setCheckable(True)
        self._update_button = self._create_edit_button(
            "Update now",
            "Give the next update to this neuron",
            lambda: UpdateNeuron(self._selected_neurons[-1]),
        )
        self._selection_layout = QFormLayout(verticalSpacing=6)
        self._selection_layout.setContentsMargins(0, SECTION_GAP, 0, 0)
        self._selection_layout.addRow(self._selection_heading)
        self._selection_layout.addRow(self._instructions_label)
        self._selection_layout.addRow("Name", self._name_editor)
        self._selection_layout.addRow("Threshold θ", self._threshold_editor)
        self._selection_layout.addRow(create_row_layout(self._clamp_button, self._update_button))
        return self._selection_layout

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.session.selection.selected

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(HopfieldDocument)
        super().refresh_content()
        for name, layout_button in self._layout_buttons.items():
            layout_button.setChecked(document.layout == name and document.positions is None)
        self._display_selection(document)

    def _display_selection(self, document: HopfieldDocument) -> None:
        selected = self._selected_neurons = self.session.selection.selected
        self._selection_heading.setText(f"{len(selected):,} SELECTED" if selected else "SELECTION")
        for row_index, is_visible in enumerate(
            (not selected, len(selected) == 1, selected, selected), start=1
        ):
            self._selection_layout.setRowVisible(row_index, bool(is_visible))
        if selected:
            self._name_editor.display_value(document.get_neuron_name(selected[-1]))
            self._threshold_editor.display_value(
                format_editable_number(get_neuron_threshold(self.session, selected[-1]))
            )
            self._clamp_button.setChecked(is_selection_clamped(self.session, selected))
            self._update_button.setEnabled(len(selected) == 1)

    def _create_clamp_edit(self) -> ClampNeurons:
        return ClampNeurons(
            self._selected_neurons, not is_selection_clamped(self.session, self._selected_neurons)
        )

    def _rename_neuron(self, text: str) -> None:
        if self._selected_neurons:
            self.session.apply_edit(RenameNeuron(self._selected_neurons[-1], text))

    def _set_threshold(self, text: str) -> None:
        self.session.apply_edit(SetThreshold(self._selected_neurons, parse_number(text)))
        self.refresh_content()
