"""Summary of a run: its cue, state and nearest memory, and a plot of overlaps over time."""

from collections.abc import Sequence
from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QPainter

from core.arrays import Bools
from core.document.circuit import StyledText
from core.document.document import is_shallow_equal
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_display_shape
from core.models.hopfield.metrics import MAX_PLOTTED_OVERLAPS
from core.models.hopfield.stability_report import find_nearest_memory, format_memory_name
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.views.trace_view import TraceSeries, TraceView
from gui.widgets.factories import set_accessible_text
from gui.widgets.theme import get_series_color, get_theme, measure_text, scale_length
from gui.widgets.thumbnails import (
    CaptionedImage,
    create_thumbnail,
    draw_captioned_image,
    split_into_columns,
)

MAX_CURVES = 8
MIN_LABELED_OVERLAP = 0.3  # curves with a smaller |overlap| cluster near 0 and have no label


class RunSummaryView(PaintedView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(self, "This run", "Orange cells differ from the nearest memory")
        self.figures: list[CaptionedImage] = []
        self._is_hovered = False
        self._reference_cache_key: tuple[object, ...] = ()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return self.session.document, self.size(), self._is_hovered

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(HopfieldDocument)
        shape, side_length = get_display_shape(document), min(self.width() / 3, self.height())
        reference_inputs = (
            self.width(),
            document.initial_state,
            document.memories,
            document.memory_names,
            find_nearest_memory(document),
        )
        if not is_shallow_equal(
            (*reference_inputs, shape, side_length, get_theme()), self._reference_cache_key
        ):
            self._reference_cache_key = (*reference_inputs, shape, side_length, get_theme())
            self._update_reference_figures(document, shape, side_length)
        error_mask = document.state != self._target_pattern
        error_count = np.count_nonzero(error_mask)
        text = f"{error_count:,} wrong" if error_count else "none wrong"
        fits_long_caption = measure_text(f"now, {text}", 12)[0] < self.width() / 3 - scale_length(4)
        caption = StyledText(
            f"now, {text}" if fits_long_caption else text, "warn" if error_count else "good"
        )
        state_figure = CaptionedImage(
            create_thumbnail(document.state, shape, side_length, error_mask), [caption]
        )
        self.figures = [self._cue_figure, state_figure, self._memory_figure]
        self.setAccessibleDescription("; ".join(figure.caption[0].text for figure in self.figures))
        if self._is_hovered:
            self._highlight_cells(error_mask)
        self.update()

    def _update_reference_figures(
        self, document: HopfieldDocument, shape: tuple[int, int], side_length: float
    ) -> None:
        """Rebuild the cue and nearest-memory figures, which rarely change during a run."""
        memory_index, sign = find_nearest_memory(document)
        self._target_pattern = sign * document.patterns[memory_index]
        names, cue_source = document.memory_names, find_nearest_memory(document, to_cue=True)
        error_fraction = (
            np.count_nonzero(document.initial_state != self._target_pattern) / document.size
        )
        text = f"cue, {'<1%' if 0 < error_fraction <= 0.005 else f'{error_fraction:.0%}'} wrong"
        if measure_text(text, 12)[0] > self.width() / 3:
            text = "cue"
        if cue_source != (memory_index, sign):
            text = f"cue, near {'−' * (cue_source[1] < 0)}{names[cue_source[0]]}"
        name = (
            format_memory_name(document, memory_index)
            if sign > 0
            else f"inverse of {names[memory_index]}"
        )
        self._cue_figure = CaptionedImage(
            create_thumbnail(document.initial_state, shape, side_length),
            [StyledText(text, "muted")],
        )
        self._memory_figure = CaptionedImage(
            create_thumbnail(self._target_pattern, shape, side_length), [StyledText(name, "muted")]
        )

    @override
    def paint(self, painter: QPainter) -> None:
        rects = split_into_columns(
            QRectF(self.rect()).adjusted(scale_length(4), 0, -scale_length(4), 0),
            3,
            scale_length(8),
        )
        for rect, figure in zip(rects, self.figures, strict=False):
            draw_captioned_image(painter, rect, figure, 1)

    def _highlight_cells(self, mask: Bools | None) -> None:
        """Highlight the cells in `mask` on the canvas during a hover; None ends the hover."""
        self._is_hovered = mask is not None
        self.session.update_selection(marked=mask)

    @override
    def enterEvent(self, event: QEvent) -> None:
        self._is_hovered = True
        self.session.request_frame()

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self._highlight_cells(None)

    @override
    def hideEvent(self, event: QEvent) -> None:
        if self._is_hovered:
            self._highlight_cells(None)


class OverlapPlot(TraceView):
    """Plots the `MAX_CURVES` memories with the largest |overlap| with the current state."""

    y_label = "overlap m"

    @override
    def get_series(self) -> Sequence[TraceSeries]:
        document = self.session.get_document(HopfieldDocument)
        overlaps, names = document.run.overlaps[:MAX_PLOTTED_OVERLAPS], document.memory_names
        plotted_indices = sorted(np.argsort(-np.abs(overlaps), kind="stable")[:MAX_CURVES].tolist())
        memory_index = find_nearest_memory(document)[0]
        labels = {
            k: names[k] if abs(overlaps[k]) > MIN_LABELED_OVERLAP or k == memory_index else ""
            for k in plotted_indices
        }
        series = [
            TraceSeries(f"overlap {k + 1}", get_series_color(k), text) for k, text in labels.items()
        ]
        largest = int(np.abs(document.run.overlaps).argmax())
        if largest >= MAX_PLOTTED_OVERLAPS:
            text = f"{'nearest' if largest == memory_index else 'largest'}, now {names[largest]}"
            series.append(TraceSeries("largest overlap", get_theme().accent, text))
        return series

    @override
    def refresh_content(self) -> None:
        trace = self.session.timeline.trace
        min_overlap = min(trace[name].min() for name in trace.names if "overlap" in name)
        for run in self.session.editor.pinned_runs.list_comparable(self.session.document):
            minima = (values.min() for name, values in run.metrics.items() if "overlap" in name)
            min_overlap = min([min_overlap, *minima])
        self.y_range = (-1.12 if min_overlap < -0.4 else -0.45, 1.12)
        super().refresh_content()
