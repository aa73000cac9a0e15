"""The list of pinned runs and the current run, each with its end state."""

from collections.abc import Callable
from typing import override

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from core.document.pinned_runs import MAX_PINNED_RUNS, PinnedRun
from core.document.run_comparison import RunSummary, build_comparison_table, summarize_runs
from core.models.catalog import create_circuit
from core.tables import Table
from gui.shell.session import Session
from gui.shell.view import View
from gui.views.pinned_curves import iterate_pinned_items
from gui.widgets.factories import (
    STRETCH,
    create_button,
    create_column_layout,
    create_row_layout,
    create_scroll_area,
    format_tooltip,
    set_icon,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.plots.items import CurveItem, PlotTransform, ScatterItem
from gui.widgets.theme import get_theme, scale_length
from gui.widgets.thumbnails import create_thumbnail, draw_fitted_image, draw_text_line

_ROW_HEIGHT, _LINE_HEIGHT, _PICTURE_SIDE = 52, 16, 40
_MIN_TWO_PICTURE_WIDTH = 320  # unscaled pixels; a narrower row omits the start state
_REFRESHES_PER_SECOND = 4  # during playback; faster text is unreadable


@guard_event_handlers
class RunRow(QWidget):
    """One run: its line style, its start and end if they are pictures, and three text lines."""

    def __init__(self, on_remove: Callable[[PinnedRun], object]) -> None:
        super().__init__()
        self.summary: RunSummary | None = None
        self._on_remove = on_remove
        self.remove_button = create_button("", "Remove this run", self._remove_run, "quiet")
        self.setLayout(
            create_column_layout(create_row_layout(STRETCH, self.remove_button), STRETCH)
        )

    def _remove_run(self) -> None:
        if self.summary and self.summary.pinned_run:
            self._on_remove(self.summary.pinned_run)

    def display_summary(self, summary: RunSummary, is_interactive: bool) -> None:
        self.summary = summary
        text = "\n".join(line.text for line in summary.lines)
        self.setToolTip(format_tooltip(text))
        self.setAccessibleName(text)
        self.remove_button.setVisible(is_interactive and summary.pinned_run is not None)
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if not (summary := self.summary):
            return
        left, side = scale_length(40), scale_length(_PICTURE_SIDE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_line_sample(painter, summary.pinned_run)
            has_start_picture = self.width() >= scale_length(_MIN_TWO_PICTURE_WIDTH)
            for picture in summary.pictures[0 if has_start_picture else 1 :]:
                image = create_thumbnail(picture.ravel(), picture.shape, side)
                draw_fitted_image(painter, QRectF(left, scale_length(4), side, side), image)
                left += side + scale_length(6)
            for index, line in enumerate(summary.lines):
                right = self.width() - (scale_length(28) if index < 2 and summary.pinned_run else 0)
                line_height = scale_length(_LINE_HEIGHT)
                rect = QRectF(left, index * line_height, right - left, line_height)
                draw_text_line(painter, rect, line, bold=index == 0)

    def _draw_line_sample(self, painter: QPainter, run: PinnedRun | None) -> None:
        x, y = np.array([0.0, scale_length(29)]), np.full(2, scale_length(_LINE_HEIGHT) / 2)
        color = get_theme().accent
        current_items = CurveItem(x, y, color), ScatterItem(x[1:], y[1:], color)
        for item in iterate_pinned_items(run, x, y, color) if run else current_items:
            item.paint(painter, PlotTransform((1, 1), (0, 0), QRectF(self.rect())))


class PinnedRunsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows = [RunRow(self._remove_run) for _ in range(MAX_PINNED_RUNS + 1)]
        layout = create_column_layout(*self.rows, STRETCH, spacing=0)
        self.setLayout(create_column_layout(create_scroll_area(layout)))

    def _remove_run(self, run: PinnedRun) -> None:
        self.session.editor.pinned_runs.remove_run(run)
        self.session.request_frame()

    @override
    def apply_style(self) -> None:
        for row in self.rows:
            row.setFixedHeight(scale_length(_ROW_HEIGHT))
            set_icon(row.remove_button, "close", get_theme().muted)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        session = self.session
        is_playing = session.playback.is_running and session.is_realtime
        return (
            int(_REFRESHES_PER_SECOND * session.time) if is_playing else session.document,
            tuple(run.end for run in session.editor.pinned_runs.runs),
            session.is_realtime,
        )

    @override
    def refresh_content(self) -> None:
        summaries = summarize_runs(self.session.editor, create_circuit)
        for index, row in enumerate(self.rows):
            row.setVisible(index < len(summaries))
            if index < len(summaries):
                row.display_summary(summaries[index], self.session.is_realtime)

    @override
    def create_table(self) -> Table:
        return build_comparison_table(self.session.editor, create_circuit)
