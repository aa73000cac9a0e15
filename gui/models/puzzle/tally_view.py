"""A histogram of where many quenches and many annealing runs end."""

from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from core.document.document import is_shallow_equal
from core.jobs import Job
from core.models.puzzle import tally
from core.models.puzzle.document import Method, PuzzleDocument
from core.models.puzzle.edits import StartRun
from core.tables import Table
from gui.shell.session import Session
from gui.shell.view import PaintedView
from gui.widgets.text import draw_centered_text, draw_elided_text
from gui.widgets.theme import get_color, get_font, get_pen, get_theme, scale_length

LINE_HEIGHT = 16
MIN_WRAPPING_LINES = 10  # a lower view elides its summaries, to leave space for the bars
_WRAP_FLAGS = Qt.TextFlag.TextWordWrap.value


class TallyView(PaintedView):
    """Counts whenever it is visible and out of date. A click on a bar replays one of its runs."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setMinimumHeight(110)
        self.setMouseTracking(True)
        self.setToolTip("Each bar counts runs. Click one to watch such a run")
        self.results: list[tally.RunResult] = []
        self.bars: list[tuple[QRectF, tally.RunResult]] = []  # each column and its first run
        self._key: tuple[object, ...] | None = None

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return tally.get_tally_key(self.session.get_document(PuzzleDocument))

    @property
    def is_counting(self) -> bool:
        return self.task is not None and self.task.is_active

    @property
    def is_complete(self) -> bool:
        return len(self.results) == len(tally.METHOD_TITLES) * self._document.run_count

    @override
    def refresh_content(self) -> None:
        self._document = self.session.get_document(PuzzleDocument)
        if not is_shallow_equal(key := tally.get_tally_key(self._document), self._key):
            self._key, self.results = key, []
            self.start_job(self._count_runs(self._document), lambda _: None, "Tallying runs")
        self.update()

    def _count_runs(self, document: PuzzleDocument) -> Job[None]:
        def add_result(result: tally.RunResult) -> None:
            self.results.append(result)
            self.update()

        return tally.tally_runs(document, add_result)

    def restart_tally(self) -> None:
        """Count again if the last count was cancelled."""
        if self._key is not None and not (self.is_counting or self.is_complete):
            self._key = self._dependencies = None
            self.session.request_frame()

    @override
    def showEvent(self, event: object) -> None:
        self.restart_tally()
        super().showEvent(event)

    @override
    def create_table(self) -> Table | Job[Table]:
        if self.is_complete:
            return tally.create_results_table(self._document.puzzle, self.results)
        return tally.tabulate_runs(self._document)

    # Drawing

    @override
    def paint(self, painter: QPainter) -> None:
        theme, puzzle, line_height = get_theme(), self._document.puzzle, scale_length(LINE_HEIGHT)
        painter.setFont(get_font(12))
        top = 0.0
        for method, title in tally.METHOD_TITLES.items():
            swatch = QRectF(1, top + 0.2 * line_height, 0.6 * line_height, 0.6 * line_height)
            self._draw_bar(painter, swatch, method)
            painter.setPen(theme.plain)
            text = f"{title}: {tally.summarize_results(puzzle, self.results, method)}"
            rect = QRectF(line_height, top, self.width() - line_height, line_height)
            if self.height() >= MIN_WRAPPING_LINES * line_height:
                rect.setHeight(painter.boundingRect(rect, _WRAP_FLAGS, text).height())
                painter.drawText(rect, _WRAP_FLAGS, text)
            else:
                draw_elided_text(painter, rect, text)
            top += max(line_height, rect.height())
        histogram = tally.create_histogram(puzzle, self.results)
        area = QRectF(self.rect()).adjusted(0, top + line_height, 0, -1.9 * line_height)
        painter.setFont(get_font(11))
        self._paint_bins(painter, area, histogram)
        painter.setPen(get_pen(theme.border))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.setPen(theme.muted)
        label_center = QPointF(area.center().x(), area.bottom() + 1.4 * line_height)
        draw_centered_text(painter, label_center, f"runs, by {histogram.axis_label}")

    def _paint_bins(self, painter: QPainter, area: QRectF, histogram: tally.Histogram) -> None:
        theme, line_height = get_theme(), scale_length(LINE_HEIGHT)
        bin_width = area.width() / len(histogram.bins)
        bar_width = min(0.44 * bin_width, scale_length(48))
        groups = {
            (label, method): [result for result in results if result.method == method]
            for label, results in histogram.bins.items()
            for method in tally.METHOD_TITLES
        }
        max_count = max(1, *map(len, groups.values()))
        self.bars = []
        for bin_index, label in enumerate(histogram.bins):
            center = area.left() + (bin_index + 0.5) * bin_width
            painter.setPen(theme.muted)
            draw_centered_text(painter, QPointF(center, area.bottom() + line_height / 2), label)
            lefts = (center - bar_width - 1, center + 1)
            for left, method in zip(lefts, tally.METHOD_TITLES, strict=True):
                if runs := groups[label, method]:
                    height = max(1.5, area.height() * len(runs) / max_count)
                    rect = QRectF(left, area.bottom() - height, bar_width, height)
                    self._draw_bar(painter, rect, method)
                    painter.setPen(theme.plain)
                    position = QPointF(rect.center().x(), rect.top() - 0.45 * line_height)
                    draw_centered_text(painter, position, f"{len(runs):,}")
                    self.bars.append((rect.adjusted(0, -line_height, 0, 0), runs[0]))

    def _draw_bar(self, painter: QPainter, rect: QRectF, method: Method) -> None:
        """Quenches are outlined and annealing runs are solid, so colour is not the only cue."""
        theme = get_theme()
        is_solid = method == "anneal"
        painter.setPen(get_pen(theme.accent if is_solid else theme.muted))
        painter.setBrush(get_color(theme.accent if is_solid else theme.well))
        painter.drawRect(rect)

    # Input

    def _find_run(self, position: QPointF) -> tally.RunResult | None:
        return next((run for rect, run in self.bars if rect.contains(position)), None)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_on_bar = self._find_run(event.position()) is not None
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if is_on_bar else shapes.ArrowCursor)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        run = self._find_run(event.position())
        if run and event.button() == Qt.MouseButton.LeftButton:
            self.session.apply_and_run(StartRun(run.method, run.seed))
