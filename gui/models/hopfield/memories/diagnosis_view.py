"""View that diagnoses a memory's stability: signal, crosstalk and the interfering memory."""

from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QLabel, QWidget

from core.arrays import Floats
from core.document.circuit import StyledText
from core.hopfield.diagnosis import MemoryDiagnosis, compute_pairwise_overlaps
from core.jobs import Job, scale_progress
from core.models.hopfield import stability_report
from core.models.hopfield.ablation import attribute_instability
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.memories import get_display_shape, get_memory_index
from core.tables import Table, create_matrix_table
from gui.models.hopfield.memories.overlap_table import OverlapTable, select_listed_memories
from gui.models.hopfield.memories.paused_view import PausedStageView
from gui.shell.session import Session
from gui.widgets.factories import (
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
    set_role,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.images import create_heatmap_image
from gui.widgets.theme import get_pen, get_theme, scale_length
from gui.widgets.thumbnails import (
    ALIGN_CENTER,
    CaptionedImage,
    ThumbnailStrip,
    create_thumbnail,
    downsample_cells,
    draw_captioned_image,
    draw_text_line,
    split_into_columns,
)

MAX_MAP_SIZE = 256  # approximate maximum side length of a drawn map, in pixels


@guard_event_handlers
class InputDecompositionMaps(QWidget):
    """Images of signal + crosstalk = input, and of the memory with its unstable cells marked."""

    cell_hovered = Signal(object)  # index of the hovered cell, or None

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.figures: list[CaptionedImage] = []
        self.image_rects: list[QRectF] = []
        self.shape, self.selected_cell = (1, 1), 0

    def display_diagnosis(
        self, document: HopfieldDocument, memory_index: int, diagnosis: MemoryDiagnosis
    ) -> None:
        shape = self.shape = get_display_shape(document)
        signal, crosstalk = (
            downsample_cells(values, shape, MAX_MAP_SIZE)
            for values in (diagnosis.signal, diagnosis.crosstalk)
        )
        maps, name = (signal, crosstalk, signal + crosstalk), document.memory_names[memory_index]
        # The three maps share one colour scale, capped so that the signal stays visible.
        max_signal, max_crosstalk = (float(np.abs(values).max()) for values in maps[:2])
        color_limit = min(max(max_signal, max_crosstalk), 2.5 * max_signal or max_crosstalk)
        captions = (
            (StyledText("signal"), StyledText(f"from {name} itself", "muted")),
            (
                StyledText("crosstalk"),
                StyledText(stability_report.describe_crosstalk_source(document), "muted"),
            ),
            (StyledText("input v"), StyledText("orange is +, blue is −", "muted")),
        )
        memory_caption = (
            StyledText(name),
            stability_report.format_stability_badge(int(np.count_nonzero(diagnosis.unstable_mask))),
        )
        self.figures = [
            *(
                CaptionedImage(create_heatmap_image(values, color_limit), caption)
                for values, caption in zip(maps, captions, strict=True)
            ),
            CaptionedImage(
                create_thumbnail(
                    document.patterns[memory_index], shape, MAX_MAP_SIZE, diagnosis.unstable_mask
                ),
                memory_caption,
            ),
        ]

    @override
    def paintEvent(self, event: QEvent) -> None:
        with QPainter(self) as painter:
            self.paint_widget(painter)

    def paint_widget(self, painter: QPainter) -> None:
        gap = scale_length(30)
        rects = split_into_columns(QRectF(self.rect()).adjusted(4, 2, -4, 0), 4, scale_length(30))
        pairs = zip(rects, self.figures, strict=False)
        self.image_rects = [
            draw_captioned_image(painter, rect, figure, 2) for rect, figure in pairs
        ]
        for rect, image_rect, operator in zip(
            rects, self.image_rects, ("+", "=", "→", ""), strict=False
        ):
            operator_rect = QRectF(rect.right(), image_rect.top(), gap, image_rect.height())
            draw_text_line(painter, operator_rect, StyledText(operator, "muted"), ALIGN_CENTER, 20)
            painter.setPen(get_pen(get_theme().border))
            painter.drawRect(image_rect.adjusted(-1, -1, 0, 0))
            painter.setPen(get_pen(get_theme().plain, 2))
            painter.drawRect(self._compute_cell_outline(image_rect))

    def _compute_cell_outline(self, image_rect: QRectF) -> QRectF:
        (row_index, column_index) = divmod(self.selected_cell, self.shape[1])
        cell_size = image_rect.width() / self.shape[1]
        margin = max(0.0, 4 - cell_size / 2)
        cell_rect = QRectF(
            image_rect.left() + column_index * cell_size,
            image_rect.top() + row_index * cell_size,
            cell_size,
            cell_size,
        )
        return cell_rect.adjusted(-margin, -margin, margin, margin)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell, (row_count, column_count) = None, self.shape
        for image_rect in self.image_rects:
            if image_rect.contains(event.position()):
                position = (
                    (event.position() - image_rect.topLeft()) * column_count / image_rect.width()
                )
                cell = min(int(position.y()), row_count - 1) * column_count + min(
                    int(position.x()), column_count - 1
                )
        self.cell_hovered.emit(cell)

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self.cell_hovered.emit(None)


class MemoryDiagnosisView(PausedStageView):
    """Diagnoses the selected memory; the selection resets when the nearest memory changes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.finding_label, self.sum_label, self.interference_label = (
            create_label(role="body", wrap=True) for _ in range(3)
        )
        self.finding_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.maps = InputDecompositionMaps()
        self.overlap_table = OverlapTable()
        self.rival_thumbnail = ThumbnailStrip(1)
        self.maps.cell_hovered.connect(self._select_cell)
        self.overlap_table.memory_selected.connect(self._select_memory)
        self._cell_heading = create_label(role="eyebrow")
        self._load_label = create_label(role="muted", wrap=True)
        text_layout = create_column_layout(
            self._cell_heading,
            self.sum_label,
            8,
            create_label("INTERFERENCE", "eyebrow"),
            create_row_layout(
                self.rival_thumbnail,
                create_column_layout(self.interference_label, self._load_label, None),
                spacing=12,
            ),
            None,
            spacing=4,
        )
        lower_layout = create_row_layout(create_frame(text_layout), self.overlap_table, spacing=24)
        main_layout = create_column_layout(self.finding_label, self.maps, lower_layout, spacing=10)
        for layout, stretches in ((lower_layout, (2, 3)), (main_layout, (0, 10, 11))):
            for index, stretch in enumerate(stretches):
                layout.setStretch(index, stretch)
        self.setLayout(main_layout)
        self._selected_name, self._nearest_name = "", ""
        self._displayed_diagnosis: tuple[HopfieldDocument, MemoryDiagnosis] | None = None

    @override
    def apply_display_option(self, option: str) -> None:
        get_memory_index(self.session.get_document(HopfieldDocument), option)
        self._select_memory(option)

    def _select_memory(self, name: str) -> None:
        """`name` can come from a stale table; `get_dependencies` replaces an unknown name."""
        self._selected_name, self._nearest_name = (
            name,
            _get_nearest_memory_name(self.session.get_document(HopfieldDocument)),
        )
        self.session.request_frame()

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        document = self.session.get_document(HopfieldDocument)
        if (
            _get_nearest_memory_name(document) != self._nearest_name
            or self._selected_name not in document.memory_names
        ):
            self._selected_name = self._nearest_name = _get_nearest_memory_name(document)
        return document.network, document.memory_names, document.shape, self._selected_name

    @override
    def refresh_content(self) -> None:
        document = self.session.get_document(HopfieldDocument)
        selected_index = get_memory_index(document, self._selected_name)
        self.start_job(
            _diagnose_memory(document, selected_index),
            partial(self._display_results, document, selected_index),
            "Checking",
        )

    @override
    def create_table(self) -> Table:
        names, total_count = (
            self.overlap_table.names,
            len(self.session.get_document(HopfieldDocument).patterns),
        )
        note = f"{len(names)} of {total_count:,} memories." if len(names) < total_count else ""
        table = create_matrix_table("overlap", names, names, self.overlap_table.overlaps)
        return table._replace(note=note)

    def _display_results(
        self,
        document: HopfieldDocument,
        memory_index: int,
        results: tuple[MemoryDiagnosis, list[int], Floats],
    ) -> None:
        diagnosis, listed_indices, overlaps = results
        self._displayed_diagnosis = (document, diagnosis)
        _set_label_line(
            self.finding_label,
            stability_report.describe_diagnosis(document.memory_names[memory_index], diagnosis),
        )
        self.maps.display_diagnosis(document, memory_index, diagnosis)
        self.overlap_table.display_overlaps(
            document, listed_indices, overlaps, memory_index, diagnosis.interfering_memory
        )
        self.interference_label.setText(
            stability_report.describe_interference(document, memory_index, diagnosis)
        )
        self._load_label.setText(stability_report.describe_load(document).replace(" · ", "\n"))
        self.rival_thumbnail.setVisible(diagnosis.interfering_memory is not None)
        if diagnosis.interfering_memory is not None:
            self.rival_thumbnail.setFixedSize(scale_length(96), scale_length(96))
            pattern = document.patterns[diagnosis.interfering_memory]
            shape = get_display_shape(document)
            self.rival_thumbnail.display_images(
                [create_thumbnail(pattern, shape, MAX_MAP_SIZE, diagnosis.unstable_mask)]
            )
        self._select_cell(None)

    def _select_cell(self, cell: int | None) -> None:
        if self._displayed_diagnosis:
            document, diagnosis = self._displayed_diagnosis
            self._cell_heading.setText("THE WEAKEST CELL" if cell is None else "THIS CELL")
            self.maps.selected_cell = diagnosis.weakest_neuron if cell is None else cell
            _set_label_line(
                self.sum_label,
                stability_report.describe_cell_field(document, diagnosis, self.maps.selected_cell),
            )
            self.maps.update()


def _get_nearest_memory_name(document: HopfieldDocument) -> str:
    return document.memory_names[stability_report.find_nearest_memory(document)[0]]


def _set_label_line(label: QLabel, line: StyledText) -> None:
    label.setText(line.text)
    set_role(label, "body" if line.tone == "plain" else line.tone)


def _diagnose_memory(
    document: HopfieldDocument, memory_index: int
) -> Job[tuple[MemoryDiagnosis, list[int], Floats]]:
    diagnosis = yield from scale_progress(attribute_instability(document, memory_index), 0, 0.8)
    listed_indices = select_listed_memories(
        len(document.patterns), memory_index, diagnosis.interfering_memory
    )
    patterns = document.patterns[listed_indices]
    return (
        diagnosis,
        listed_indices,
        (yield from scale_progress(compute_pairwise_overlaps(patterns, patterns), 0.8, 1)),
    )
