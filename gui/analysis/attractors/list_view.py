"""The list of attractors: exact for a small network, sampled for a large one."""

from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from core.analysis.attractors.basins import select_displayed_attractors
from core.analysis.attractors.sampling import (
    OutcomeCounter,
    choose_run_count,
    compute_wilson_interval,
    sample_runs,
)
from core.analysis.attractors.state_graph import StateSpace, compute_state_space, get_inexact_reason
from core.arrays import Floats, Spins
from core.hopfield.verdict import Verdict
from core.jobs import Job
from core.models.hopfield import state_tables
from core.models.hopfield.attractors import create_sampling_setting
from core.numbers import format_count, format_energy, format_number
from core.tables import Table
from gui.analysis.attractors.computed_view import ComputedView
from gui.shell.session import Session
from gui.views.surface.drawing import (
    ALIGN_LEFT,
    ALIGN_RIGHT,
    StateGlyph,
    draw_polyline,
    draw_rounded_rect,
    draw_text,
    get_basin_colors,
    get_verdict_color,
    select_fitting_text,
)
from gui.views.surface.formatting import (
    describe_update_order,
    format_attractor_name,
    format_percent,
    format_temperature_suffix,
    format_verdict_name,
)
from gui.widgets.factories import create_column_layout, create_row_layout, set_accessible_text
from gui.widgets.theme import get_background_tint, get_color, get_theme, scale_length

AttractorListResult = StateSpace | OutcomeCounter
_MAX_CYCLE_GLYPHS = 6


class AttractorRow(NamedTuple):
    states: list[Spins]  # the first few; empty for runs that did not converge
    titles: tuple[str, str]  # full and short
    detail: str
    color: QColor
    fraction: float
    fraction_text: str
    confidence_interval: tuple[float, float] | None
    is_current: bool  # whether the network's current state belongs to this attractor


class AttractorListView(ComputedView[AttractorListResult]):
    progress_label = "Finding the attractors"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroll_bar.valueChanged.connect(lambda _: self.update())
        set_accessible_text(self.scroll_bar, "Scroll the attractors", "Largest basin first")
        self.setLayout(create_column_layout(create_row_layout(None, self.scroll_bar)))
        self.setAccessibleDescription("Click an attractor to put the network there")
        self._probability_cache: tuple[StateSpace, int, Floats | None] | None = None

    @override
    def get_unavailable_reason(self) -> str:
        self.scroll_bar.hide()
        return (
            get_inexact_reason(self.document.network)
            if self.document.network.has_delayed_weights
            else ""
        )

    @override
    def create_job(self) -> Job[AttractorListResult]:
        document, self._probability_cache = self.document, None
        self.scroll_bar.setValue(0)
        if not get_inexact_reason(document.network):
            return compute_state_space(
                document.network, document.update, document.state, document.schedule.order
            )
        self.result = OutcomeCounter(create_sampling_setting(document))
        return sample_runs(self.result, choose_run_count(document.size, 1000, 24))

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.size(), self.session.playback.is_running

    @override
    def sync_with_run(self, result: AttractorListResult) -> None:
        page_size = max(1, (self.height() - scale_length(22)) // self._row_height)
        self.scroll_bar.setRange(0, max(0, _count_rows(result) - page_size))
        self.scroll_bar.setPageStep(page_size)
        self.scroll_bar.setVisible(self.scroll_bar.maximum() > 0)
        if isinstance(result, StateSpace):
            self._update_probabilities(result, result.encoding.encode_state(self.document.state))

    def _update_probabilities(self, space: StateSpace, code: int) -> None:
        def store_probabilities(probabilities: Floats) -> None:
            self._probability_cache = space, code, probabilities

        if (
            not self._probability_cache
            or self._probability_cache[0] is not space
            or self._probability_cache[1] != code
        ):
            self._probability_cache = space, code, None
            self.start_job(space.propagate_from_code(code), store_probabilities)

    @override
    def create_table(self) -> Table | Job[Table]:
        result = self.get_required_result()
        if isinstance(result, StateSpace):
            return state_tables.build_exact_attractor_table(self.document, result)
        return state_tables.build_sampled_attractor_table(self.document, result)

    # Rows

    @property
    def _row_height(self) -> int:
        return scale_length(52 if self.height() > scale_length(340) else 36)

    def get_visible_rows(self, result: AttractorListResult) -> list[AttractorRow]:
        """Return only the visible rows, since there can be a million attractors."""
        first_index = self.scroll_bar.value()
        row_indices = range(
            first_index,
            min(_count_rows(result), first_index + self.height() // self._row_height + 1),
        )
        if isinstance(result, OutcomeCounter):
            ranking = np.argsort(-result.counts, kind="stable")
            return [self._create_sampled_row(result, int(ranking[k]), k) for k in row_indices]
        shown, has_memories = select_displayed_attractors(result), bool(self.document.memory_names)
        colors = get_basin_colors([attractor.verdict for attractor in shown], has_memories)
        color_by_index = {
            attractor.index: fill for attractor, fill in zip(shown, colors, strict=True)
        }
        return [self._create_exact_row(result, k, color_by_index.get(k)) for k in row_indices]

    def _create_exact_row(
        self, space: StateSpace, index: int, color: QColor | None
    ) -> AttractorRow:
        attractor, names = space.attractors[index], self.document.memory_names
        short_title, verdict = format_attractor_name(attractor, names), attractor.verdict
        title = (
            f"A {short_title} states"
            if attractor.has_branches
            else verdict.format_description(names)
        )
        low, high = map(format_energy, (attractor.energies.min(), attractor.energies.max()))
        detail = f"E = {low}" if low == high else f"E = {low} to {high}"
        if (
            self._probability_cache
            and (probabilities := self._probability_cache[2]) is not None
            and probabilities[index] > 1e-9
        ):
            detail += f" · {format_percent(probabilities[index])} from here"
        is_current = (
            space.chain.attractor_roots[space.encoding.encode_state(self.document.state)]
            == space.roots[index]
        )
        states = list(space.encoding.decode_states(attractor.codes[:_MAX_CYCLE_GLYPHS]))
        fill, fraction = color or get_verdict_color(verdict, None), attractor.share
        return AttractorRow(
            states,
            (title, short_title),
            detail,
            fill,
            fraction,
            format_percent(fraction),
            None,
            is_current,
        )

    def _create_sampled_row(self, tally: OutcomeCounter, index: int, rank: int) -> AttractorRow:
        outcome = tally.outcomes[index]
        names = self.document.memory_names
        run_count = len(tally.outcome_indices)
        count = int(tally.counts[index])
        states = [tally.unpack_state(outcome)] if outcome.packed_state else []
        low, high = (float(end[0]) for end in compute_wilson_interval(np.array([count]), run_count))
        detail = f"{count:,} of {run_count:,}"
        detail = f"E = {format_energy(outcome.energy)} · {detail}" if states else detail
        fill = get_verdict_color(outcome.verdict, rank if rank < 8 and not names else None)
        fraction_text = (
            f"{format_number(round(100 * low, 1), 2)}"
            f"–{format_percent(round(high, 3), 2 + (high > 0.99))}"
        )
        is_current = bool(states) and np.array_equal(states[0], self.document.state)
        titles = _format_titles(outcome.verdict, names)
        return AttractorRow(
            states, titles, detail, fill, count / run_count, fraction_text, (low, high), is_current
        )

    def _get_row_rect(self, row_index: int) -> QRectF:
        width = self.width() - (0 if self.scroll_bar.isHidden() else self.scroll_bar.width() + 2)
        return QRectF(
            0, scale_length(20) + row_index * self._row_height, width, self._row_height - 2
        )

    def _get_heading_alternatives(self, result: AttractorListResult) -> list[str]:
        if isinstance(result, StateSpace):
            count = format_count(_count_rows(result), "attractor")
            if 0 < (fixed_count := result.fixed_point_count) < _count_rows(result):
                count += f" ({format_count(fixed_count, 'fixed point')})"
            return [
                f"{count} · exact {description}"
                for description in describe_update_order(self.document)
            ]
        if not len(result.outcome_indices):
            return ["Trying random starts…"]
        run_count_text = format_count(len(result.outcome_indices), "random start")
        temperature_suffix = format_temperature_suffix(self.document)
        return [
            f"A sample: {run_count_text}{temperature_suffix} found "
            f"these {_count_rows(result):,}. Shares have 95% intervals",
            f"A sample of {run_count_text}{temperature_suffix} · 95% intervals",
            f"A sample of {run_count_text}{temperature_suffix}",
        ]

    # Drawing

    @override
    def draw_result(self, painter: QPainter, result: AttractorListResult) -> None:
        width, rows = self._get_row_rect(0).width(), self.get_visible_rows(result)
        draw_text(
            painter,
            QRectF(0, 0, width, scale_length(18)),
            select_fitting_text(width, *self._get_heading_alternatives(result)),
        )
        max_fraction = _get_max_fraction(result)
        hovered_index = (
            None
            if self.pointer_position is None
            else self._find_row_at(self.pointer_position, rows)
        )
        self.update_cursor(hovered_index is not None)
        glyph = StateGlyph.from_document(self.document).fit_to_size(
            self._row_height * 2, self._row_height - 6, self._row_height / 3.2
        )
        max_glyph_count = max(1, int(width / 2.6 // (glyph.size.width() + 4)))
        glyph_count = min(max_glyph_count, max((len(row.states) for row in rows), default=1))
        for row_index, row in enumerate(rows):
            rect = self._get_row_rect(row_index)
            if row.is_current or row_index == hovered_index:
                draw_rounded_rect(
                    painter,
                    rect,
                    get_background_tint(get_theme().accent) if row.is_current else get_theme().well,
                    7,
                )
            step = glyph.size.width() + 4
            for k, state in enumerate(row.states[:glyph_count]):
                position = QPointF(2 + (k + 0.5) * step, rect.center().y())
                glyph.draw_state(painter, position, state, row.color, 1.5)
            _draw_row(
                painter,
                rect.adjusted(glyph_count * step + scale_length(8), 0, -4, 0),
                row,
                max_fraction,
            )

    def _find_row_at(self, position: QPointF, rows: list[AttractorRow]) -> int | None:
        return next(
            (
                k
                for k, row in enumerate(rows)
                if row.states and self._get_row_rect(k).contains(position)
            ),
            None,
        )

    @override
    def handle_click(self, position: QPointF, result: AttractorListResult) -> None:
        rows = self.get_visible_rows(result)
        if (row_index := self._find_row_at(position, rows)) is not None:
            self.go_to_state(rows[row_index].states[0])

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and Down set the network's state to the previous or next attractor."""
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        if self.result is None or step is None:
            event.ignore()
            return
        current_index = next(
            (k for k, row in enumerate(self.get_visible_rows(self.result)) if row.is_current), -step
        )
        rank = min(
            max(self.scroll_bar.value() + current_index + step, 0), _count_rows(self.result) - 1
        )
        self.scroll_bar.setValue(
            min(rank, max(self.scroll_bar.value(), rank + 1 - self.scroll_bar.pageStep()))
        )
        self.handle_click(self._get_row_rect(rank - self.scroll_bar.value()).center(), self.result)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)


def _count_rows(result: AttractorListResult) -> int:
    return len(result.outcomes if isinstance(result, OutcomeCounter) else result.attractors)


def _get_max_fraction(result: AttractorListResult) -> float:
    if isinstance(result, StateSpace):
        return float(result.basin_fractions[0])
    return float(
        compute_wilson_interval(result.counts, len(result.outcome_indices))[1].max(initial=1e-9)
    )


def _format_titles(verdict: Verdict, names: tuple[str, ...]) -> tuple[str, str]:
    return verdict.format_description(names), format_verdict_name(verdict, names)


def _draw_row(painter: QPainter, rect: QRectF, row: AttractorRow, max_fraction: float) -> None:
    theme, bar_width = get_theme(), max(scale_length(66), rect.width() * 0.3)
    font_size = 12 if rect.height() < scale_length(40) else 14
    title_rect = QRectF(
        rect.left(),
        rect.center().y() - scale_length(font_size + 3),
        rect.width() - bar_width - 6,
        scale_length(font_size + 4),
    )
    title = select_fitting_text(title_rect.width(), *row.titles, size=font_size, bold=True)
    draw_text(painter, title_rect, title, ALIGN_LEFT, theme.plain, font_size, bold=True)
    draw_text(
        painter, title_rect.translated(0, title_rect.height() - 1), row.detail, size=font_size - 1
    )
    fraction_rect = QRectF(
        rect.right() - bar_width, title_rect.top(), bar_width, title_rect.height()
    )
    draw_text(painter, fraction_rect, row.fraction_text, ALIGN_RIGHT, theme.plain, font_size - 1)
    bar = QRectF(
        fraction_rect.left(), fraction_rect.bottom() + scale_length(3), bar_width, scale_length(6)
    )
    draw_rounded_rect(painter, bar, get_color(theme.border, 0.6), 3)
    draw_rounded_rect(
        painter, bar.adjusted(0, 0, -bar_width * (1 - row.fraction / max_fraction), 0), row.color, 3
    )
    if row.confidence_interval:
        (low, high) = (
            bar.left() + bar_width * end / max_fraction for end in row.confidence_interval
        )
        y = bar.center().y()
        whisker = [[low, y - 4], [low, y + 4], [low, y], [high, y], [high, y - 4], [high, y + 4]]
        draw_polyline(painter, np.array(whisker), theme.plain)
