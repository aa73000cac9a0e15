"""The Memories panel: the stored patterns, their stability and the learning rule."""

from typing import override

from PySide6.QtCore import QEvent, Qt

from core.document.document import is_shallow_equal
from core.jobs import Job
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.stability_report import (
    StabilityReport,
    compute_stability_report,
    describe_load,
    get_rule_title,
)
from gui.models.hopfield.memories.advice import RuleAdviceBox
from gui.models.hopfield.memories.memory_list import MemoryListView
from gui.models.hopfield.memories.state_field import StateField
from gui.shell.session import Session
from gui.shell.view import View
from gui.widgets.factories import (
    ElidedLabel,
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
)

MAX_GUI_THREAD_NEURONS = 2**17  # above this, checking one memory takes longer than a frame
PLACEHOLDER_TEXT = (
    "Nothing is stored yet.\n\nType a pattern above, as\n+-+-   or   1 -1 1 -1   or   1010\n"
    "or paint one, and press Store.\n\nAdd has ready-made ones."
)


class MemoriesPanel(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.state_field = StateField(session)
        self.store_button = create_button(
            "Store", "Store the present state as a memory (Shift+M)", self._store_pattern, "primary"
        )
        self.clear_button = create_button(
            "Clear", "Turn every neuron off, to paint afresh", self._clear_state
        )
        self.menu_buttons = {
            "Add": create_button("Add ▾", "Store ready-made patterns", None),
            "Cue": create_button("Cue ▾", "Spoil the state, to have something to recall", None),
            "Rule": create_button("Rule ▾", "How the memories become weights", None),
        }
        self.memory_list, self.rule_advice, self.load_label = (
            MemoryListView(self),
            RuleAdviceBox(self.session),
            ElidedLabel("muted"),
        )
        self.memory_list.diagnosis_requested.connect(self._open_diagnosis)
        self.load_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._placeholder_label = create_label(PLACEHOLDER_TEXT, "muted", wrap=True)
        self._placeholder_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        add_button, cue_button, rule_button = self.menu_buttons.values()
        button_layout = create_row_layout(
            self.store_button, self.clear_button, add_button, cue_button, spacing=4
        )
        button_layout.setStretch(0, 1)
        main_layout = create_column_layout(
            2,
            button_layout,
            self.state_field,  # below the buttons, which its error popup would otherwise cover
            self.memory_list,
            self._placeholder_label,
            self.rule_advice,
            self.load_label,
            rule_button,
            spacing=6,
        )
        for widget in (self.memory_list, self._placeholder_label):
            main_layout.setStretchFactor(widget, 1)
        self.setLayout(main_layout)
        self._report_cache_key: tuple[object, ...] = ()
        self._stability_report: StabilityReport | None = None

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return (
            self.session.document,
            self.session.is_answer_hidden,
            self._stability_report,
            self.memory_list.visible_rows,
        )

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(HopfieldDocument)
        self.state_field.display_state(document)
        report_cache_key = (document.memories, document.network)
        visible_rows = self.memory_list.visible_rows
        if not is_shallow_equal(report_cache_key, self._report_cache_key) or (
            self.task and self.task.is_cancelled
        ):
            if not is_shallow_equal(report_cache_key[:1], self._report_cache_key[:1]):
                # If only weights changed, the old badges stay meanwhile.
                self._stability_report = None
            self._report_cache_key = report_cache_key
            self._display_settings(document)
            self._start_stability_check(compute_stability_report(document, visible_rows))
        elif (
            self._stability_report
            and self._stability_report.has_unchecked(visible_rows)
            and not (self.task and self.task.is_active)
        ):
            self._start_stability_check(
                compute_stability_report(
                    document, visible_rows, self._stability_report.unstable_counts
                )
            )
        self.rule_advice.display_report(
            None if self.session.is_answer_hidden else self._stability_report
        )
        self.memory_list.display_document(
            document, self._stability_report.unstable_counts if self._stability_report else None
        )

    def _store_pattern(self) -> None:
        if self.state_field.error_message:  # its text is not the state, but may be several patterns
            self.state_field.store_text()
        else:
            self.context.action_manager.trigger_action("store")

    def _clear_state(self) -> None:
        self.state_field.discard_input()
        self.context.action_manager.trigger_action("blank")

    def _start_stability_check(self, job: Job[StabilityReport]) -> None:
        if self.task:
            self.task.cancel()
        is_large = self.session.document.size > MAX_GUI_THREAD_NEURONS
        start_task = self.session.start_thread_job if is_large else self.session.start_job
        self.task = start_task(job, self._store_report)

    def _display_settings(self, document: HopfieldDocument) -> None:
        has_memories, rule = document.memories is not None, document.rule
        self.memory_list.setVisible(has_memories)
        self._placeholder_label.setVisible(not has_memories)
        self.load_label.setText(describe_load(document) if has_memories else "")
        units_suffix = ", 0/1 units" if document.units == "binary" else ""
        self.menu_buttons["Rule"].setText(f"Rule: {get_rule_title(rule)}{units_suffix} ▾")

    def _store_report(self, report: StabilityReport) -> None:
        self._stability_report = report
        self.session.request_frame()

    def _open_diagnosis(self, name: str) -> None:
        self.context.panel_area.show_view("why", name)

    @override
    def showEvent(self, event: QEvent) -> None:  # type: ignore[override]
        """Attach the window's menus to the buttons; they do not exist at construction time."""
        super().showEvent(event)
        for name, menu_button in self.menu_buttons.items():
            menu_button.setMenu(self.context.action_manager.menus[f"Memories/{name}"])
