"""The Arithmetic view: the step just made, or one neuron's next update."""

from typing import override

from core.document.circuit import Worksheet
from core.document.document import Document
from gui.shell.session import Session
from gui.views.worksheet import WorksheetView


class ArithmeticView(WorksheetView):
    """Explains the step just made, if the model can, until a neuron is hovered or selected.

    Otherwise it shows the hovered neuron, else the last one selected, else the next to update.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._document: Document | None = None
        self._previous_document: Document | None = None  # one tick before `_document`
        # The hover and the selection, while they are still those of the step.
        self._step_hover: int | None = None
        self._step_selection: tuple[int, ...] | None = None

    @override
    def get_refresh_interval(self) -> float:
        return self.session.circuit.worksheet_interval

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session, selection = self.session, self.session.selection
        selection_key = selection.neuron, selection.selected, selection.synapse
        return session.document, selection_key, session.playback.is_running

    @override
    def refresh_content(self) -> None:
        session, selection = self.session, self.session.selection
        if session.document is not self._document:
            if self.task:
                self.task.cancel()
            self._document, self._previous_document = session.document, None
            self._step_hover, self._step_selection = selection.neuron, selection.selected
        if selection.neuron != self._step_hover:
            self._step_hover = None
        if selection.selected != self._step_selection:
            self._step_selection = ()
        if self._should_explain_step and self._previous_document is None:
            job = session.timeline.replay_to_clock(session.document.clock - 1)
            self.start_job(job, self._display_step)
        else:
            super().refresh_content()

    @property
    def _should_explain_step(self) -> bool:
        session, selection = self.session, self.session.selection
        return (
            session.circuit.has_step_worksheet
            and not session.playback.is_running  # the canvas then animates the next update
            and session.document.clock > session.timeline.origin.clock
            and (selection.neuron, selection.selected) == (self._step_hover, self._step_selection)
        )

    def _display_step(self, previous_document: Document) -> None:
        if self.session.document is self._document:
            self._previous_document = previous_document
            super().refresh_content()

    @override
    def create_worksheet(self) -> Worksheet:
        circuit, selection = self.session.circuit, self.session.selection
        if self._previous_document and self._should_explain_step:
            return circuit.build_step_worksheet(self._previous_document)
        synapse = selection.chosen_synapse if selection.neuron is None else selection.synapse
        if synapse and (worksheet := circuit.build_synapse_worksheet(*synapse)):
            return worksheet
        selected = selection.selected[-1] if selection.selected else None
        return circuit.build_worksheet(selected if selection.neuron is None else selection.neuron)
