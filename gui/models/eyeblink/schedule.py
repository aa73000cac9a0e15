"""Inline editor for the phases of a conditioning schedule."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from core.models.eyeblink import descriptions
from core.models.eyeblink.document import EyeblinkDocument
from core.models.eyeblink.edits import PROTOCOLS, SetSchedule, StartProtocol
from core.models.eyeblink.schedules import MAX_PHASES, ConditioningPhase, CueSelection, PhaseKind
from core.numbers import parse_number
from core.parameters import with_value
from gui.shell.session import Session
from gui.widgets.factories import (
    clear_layout,
    create_button,
    create_column_layout,
    create_label,
    create_menu_button,
    create_row_layout,
    set_icon,
)
from gui.widgets.forms import ChoiceBox, CommitLineEdit
from gui.widgets.theme import get_theme, scale_length


class ScheduleEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.count_editors: list[CommitLineEdit] = []
        self.kind_boxes: list[ChoiceBox] = []
        self._rows_layout = create_column_layout(spacing=4)
        self._rows_cache_key: object = None
        self.protocol_menu = QMenu(self)
        for name, protocol in PROTOCOLS.items():
            self.protocol_menu.addAction(
                protocol.title, partial(session.apply_edit, StartProtocol(name))
            )
        protocol_button = create_menu_button(
            "Classic schedules", "Forget, and set one up", self.protocol_menu
        )
        protocol_button.setProperty("role", "link")
        self.add_button = create_button(
            "+ Phase", "Add trials to the end of the schedule", self._append_phase, "link"
        )
        self.setLayout(
            create_column_layout(
                self._rows_layout,
                create_row_layout(self.add_button, None, protocol_button),
                spacing=4,
            )
        )

    def display_schedule(self, document: EyeblinkDocument) -> None:
        kind_labels = {
            (phase.kind, phase.cues): descriptions.describe_phase(document, phase)
            for phase in document.available_phases
        }
        if self._rows_cache_key != (
            rows_cache_key := (len(document.schedule), kind_labels, get_theme())
        ):
            self._rows_cache_key = rows_cache_key
            self._rebuild_rows(len(document.schedule), kind_labels)
        for phase, count_editor, kind_box in zip(
            document.schedule, self.count_editors, self.kind_boxes, strict=True
        ):
            count_editor.display_value(str(phase.trials))
            kind_box.display_value((phase.kind, phase.cues))
        self.add_button.setEnabled(len(document.schedule) < MAX_PHASES)

    def _rebuild_rows(
        self, phase_count: int, kind_labels: dict[tuple[PhaseKind, CueSelection], str]
    ) -> None:
        clear_layout(self._rows_layout)
        self.count_editors, self.kind_boxes = [], []
        for index in range(phase_count):
            count_editor = CommitLineEdit(
                "Trials", "How many trials", partial(self._set_trial_count, index)
            )
            count_editor.setFixedWidth(scale_length(42))
            kind_box = ChoiceBox(
                "Kind of trial", "What is given", kind_labels, partial(self._set_phase_kind, index)
            )
            kind_box.view().setMinimumWidth(kind_box.view().sizeHintForColumn(0) + scale_length(24))
            remove_button = create_button(
                "", "Remove this phase", partial(self._replace_phase, index), "quiet"
            )
            set_icon(remove_button, "close", get_theme().muted)
            row_layout = create_row_layout(
                count_editor, create_label("×", "muted"), kind_box, remove_button, spacing=3
            )
            row_layout.setStretch(2, 1)
            self._rows_layout.addLayout(row_layout)
            self.count_editors.append(count_editor)
            self.kind_boxes.append(kind_box)

    @property
    def _schedule(self) -> tuple[ConditioningPhase, ...]:
        return self.session.get_document(EyeblinkDocument).schedule

    def _replace_phase(self, index: int, *phases: ConditioningPhase) -> None:
        """Replace the phase at `index` with `phases`; passing none deletes it."""
        schedule = self._schedule
        self.session.apply_edit(SetSchedule((*schedule[:index], *phases, *schedule[index + 1 :])))

    def _append_phase(self) -> None:
        self._replace_phase(
            len(self._schedule), ConditioningPhase("alone" if self._schedule else "paired")
        )

    def _set_trial_count(self, index: int, text: str) -> None:
        if index < len(self._schedule):  # the row may have been removed during editing
            phase = with_value(self._schedule[index], "trials", parse_number(text))
            self._replace_phase(index, phase)
            self.count_editors[index].display_value(str(self._schedule[index].trials))

    def _set_phase_kind(self, index: int, key: tuple[PhaseKind, CueSelection]) -> None:
        self._replace_phase(index, ConditioningPhase(key[0], self._schedule[index].trials, key[1]))
