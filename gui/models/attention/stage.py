"""The central panel of the attention model: a view above the logarithmic β slider."""

import math
from typing import Any, override

from PySide6.QtWidgets import QWidget

from core.document.edits import Edit, SetParameter
from core.models.attention.document import MAX_UPDATES, AttentionDocument
from core.numbers import format_number
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.stage import StageView
from gui.widgets.factories import create_frame, create_label, create_row_layout
from gui.widgets.forms import Slider
from gui.widgets.theme import scale_length

STEPS_PER_OCTAVE, OCTAVE_COUNT = 16, 7  # β from 1 to 128


def apply_and_converge(session: Session, edit: Edit[Any], gesture: object) -> None:
    """Apply `edit` and seek to the end of the new run, so that a drag shows its result live."""

    session.apply_edit(edit, gesture, lambda: session.acquire_playback().seek_clock(MAX_UPDATES))


class AttentionStage(StageView):
    def __init__(self, session: Session, content: View, *tools: QWidget) -> None:
        super().__init__(session, content)
        self.beta_label = create_label(role="heading")
        self.slider = Slider("Gain β", "Low β blends the memories; high β picks one")
        self.slider.setObjectName("beta-slider")
        self.slider.setRange(0, STEPS_PER_OCTAVE * OCTAVE_COUNT)
        self.slider.valueChanged.connect(self._set_beta)
        self._end_labels = create_label("blend", "muted"), create_label("sharp", "muted")
        low_label, high_label = self._end_labels
        self._beta_frame = create_frame(
            create_row_layout(self.beta_label, low_label, self.slider, high_label)
        )
        controls = create_row_layout(*tools, self._beta_frame, spacing=8)
        controls.setStretch(len(tools), 1)
        self.column_layout.addLayout(controls)

    def _set_beta(self, position: int) -> None:
        beta = float(f"{2 ** (position / STEPS_PER_OCTAVE):.3g}")
        apply_and_converge(self.session, SetParameter("beta", beta), self.slider.gesture)

    @override
    def apply_style(self) -> None:
        super().apply_style()
        self.beta_label.setFixedSize(scale_length(84), scale_length(24))  # avoids relayouts

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.width()

    @override
    def refresh_content(self) -> None:
        super().refresh_content()
        document = self.session.get_document(AttentionDocument)
        self._beta_frame.setVisible(document.separation in ("softmax", "power"))
        self.beta_label.setText(f"β = {format_number(document.beta)}")
        self.slider.display_value(round(STEPS_PER_OCTAVE * math.log2(document.beta)))
        for label in self._end_labels:
            label.setVisible(self.width() > scale_length(470))

    @override
    def resizeEvent(self, event: object) -> None:
        self.session.request_frame()
