"""The clamped and the free phase side by side, and the update of one synapse below them."""

from typing import override

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from core.arrays import Floats
from core.document.circuit import NeuronLabel
from core.models.boltzmann import displays
from core.models.boltzmann.circuit import MAX_GRAPH_UNITS
from core.models.boltzmann.descriptions import compute_synapse_update, describe_free_phase
from core.models.boltzmann.document import BoltzmannDocument
from core.numbers import format_signed_number
from gui.models.boltzmann.base_view import LINE_HEIGHT, MIN_FONT_SIZE, SynapseView, draw_top_line
from gui.models.boltzmann.picture_grid import PictureGrid
from gui.shell.session import Session
from gui.widgets.factories import set_accessible_text
from gui.widgets.painting import shapes
from gui.widgets.painting.geometry import create_centered_rect
from gui.widgets.painting.hit_tests import measure_segment_distances
from gui.widgets.text import draw_centered_text
from gui.widgets.theme import (
    get_color,
    get_font,
    get_icon_renderer,
    get_pen,
    get_sign_color,
    get_theme,
    measure_text,
    scale_length,
)
from gui.widgets.thumbnails import fill_rounded_rect, split_into_columns

TITLES = ("Clamped: learn", "Free: unlearn")
STATE_COUNT = 12  # the states that a phase shows
STATE_SECONDS = 0.3  # while running, states are replaced at this interval, so they do not flicker
MAX_HIT_DISTANCE = 12


class PhasesView(SynapseView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_accessible_text(self, "Phases", "Click a synapse, or use the arrow keys, to choose it")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.states: list[Floats] = []
        self.grids: list[PictureGrid] = []
        self.unit_centers: list[Floats] = []  # of each phase; empty if it is drawn as pictures
        self.equation = ""
        self._pairs: list[tuple[int, int]] = []
        self._state_key: object = None

    @override
    def get_refresh_interval(self) -> float:
        return 0.07 if self.document.size <= MAX_GRAPH_UNITS else STATE_SECONDS

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return *super().get_dependencies(), self.session.playback.is_running

    @override
    def refresh_content(self) -> None:
        document, phases = self.document, self.circuit.phases
        self._document, self._synapse = document, self.get_chosen_synapse()
        self._subtitles = "Visible units hold the data", describe_free_phase(document)
        self._update_states(document)
        self.equation, self._averages = "A single unit has no synapse.", (0.0, 0.0)
        if self._synapse:
            update = compute_synapse_update(document, phases, *self._synapse)
            self.equation, self._averages = f"Δw = {update.calculation}", update[:2]
            if measure_text(self.equation, MIN_FONT_SIZE + 1, True)[0] > self.width():
                self.equation = f"Δw = {format_signed_number(update.change, 2)}"
        self.setAccessibleDescription(self.equation)
        has_graph = document.size <= MAX_GRAPH_UNITS
        synapses = self.circuit.synapses if has_graph else None
        self._pairs = (
            list(zip(synapses.post.tolist(), synapses.pre.tolist(), strict=True))
            if synapses
            else []
        )
        self._correlations = [
            [phase.compute_correlation(*pair) for pair in self._pairs] for phase in phases
        ]
        self._update_layout(has_graph)
        self.update()

    def _update_states(self, document: BoltzmannDocument) -> None:
        session = self.session
        key = session.editor.revision, session.time // STATE_SECONDS
        if not session.playback.is_running or key != self._state_key:
            self.states = displays.draw_phase_states(document, self.circuit.phases, STATE_COUNT)
            self._state_key = key

    def _update_layout(self, has_graph: bool) -> None:
        line_height, margin = scale_length(LINE_HEIGHT), scale_length(10)
        footer_height = (2.8 if self.shows_hints else 1.8) * line_height
        self._footer = QRectF(
            0, self.height() - footer_height + line_height / 2, self.width(), 2 * line_height
        )
        area = QRectF(0, 4, self.width(), self.height() - footer_height - 4)
        self._cards = split_into_columns(area, 2, margin)
        self.grids, self.unit_centers = [], []
        self._sample_caption_rects: list[QRectF] = []
        for card, states in zip(self._cards, self.states, strict=True):
            body = card.adjusted(margin, 2.6 * line_height, -margin, -3.1 * line_height)
            if has_graph:
                strip_height = min(body.height() / 5, 2.6 * line_height)
                graph_area = body.adjusted(0, 0, 0, -strip_height)
                if graph_area.height() >= 8 * line_height:
                    graph_area.adjust(0, 0, 0, -line_height)
                    caption_rect = QRectF(
                        card.left(), graph_area.bottom(), card.width(), line_height
                    )
                    self._sample_caption_rects.append(caption_rect)
                self.unit_centers.append(self._fit_graph(graph_area))
                body.setTop(body.bottom() - strip_height)
                pictures = states[:, : self._document.visible_count, None]
            else:
                pictures = displays.reshape_pictures(self._document, states, np.nan)
            self.grids.append(PictureGrid(pictures, body))

    def _fit_graph(self, area: QRectF) -> Floats:
        """Return the units' centres in `area`, and set `_radius`."""
        positions = self.circuit.positions
        low, extent = positions.min(axis=0), np.ptp(positions, axis=0)
        size = np.maximum(area.size().toTuple(), 1)
        self._radius = max(3.0, min(size.min() / (3.5 + 1.2 * len(positions)), scale_length(28)))
        inner_size = size - 2.8 * self._radius
        scales = np.maximum(inner_size, 1) / np.maximum(extent, 1)
        scales = np.minimum(scales, 1.3 * scales.min())
        centers: Floats = (positions - low - extent / 2) * scales + area.center().toTuple()
        return centers

    @override
    def paint(self, painter: QPainter) -> None:
        theme, line_height = get_theme(), scale_length(LINE_HEIGHT)
        for index, card in enumerate(self._cards):
            fill_rounded_rect(painter, card, theme.well, scale_length(10))
            draw_top_line(
                painter, card.translated(0, 0.3 * line_height), TITLES[index], theme.plain, 15, True
            )
            draw_top_line(
                painter, card.translated(0, 1.25 * line_height), self._subtitles[index], theme.muted
            )
            self.grids[index].paint(painter)
            if self.unit_centers:
                self._paint_synapses(painter, index)
                self._paint_units(painter, index)
            elif self._synapse and self._synapse[0] < self._document.visible_count:
                self.grids[index].outline_cell(painter, 0, self._synapse[0])
            if self._synapse:
                self._paint_average(painter, index, self._synapse)
        for rect in self._sample_caption_rects:
            draw_top_line(painter, rect, "Sampled states", theme.muted)
        draw_top_line(painter, self._footer, self.equation, theme.accent, 17, True)
        if self.shows_hints:
            hint = (
                "A line shows ⟨xᵢxⱼ⟩, dashed if negative · click one to choose it"
                if self.unit_centers
                else "Click a pixel, here or under Features, to choose a synapse"
            )
            draw_top_line(
                painter, self._footer.translated(0, 1.15 * line_height), hint, theme.muted
            )

    def _paint_synapses(self, painter: QPainter, index: int) -> None:
        centers = self.unit_centers[index].tolist()
        for pair, correlation in zip(self._pairs, self._correlations[index], strict=True):
            segment = QLineF(*centers[pair[0]], *centers[pair[1]])
            width = 1 + round(abs(correlation) * self._radius * 1.4) / 4
            if pair == self._synapse:
                painter.setPen(get_pen(get_color(get_theme().accent, 0.25), width + 10))
                painter.drawLine(segment)
            sign = round(correlation, 2)
            painter.setPen(get_pen(get_sign_color(sign), width, dashed=sign < 0))
            painter.drawLine(segment)

    def _paint_units(self, painter: QPainter, index: int) -> None:
        theme, radius, document = get_theme(), self._radius, self._document
        for unit, (x, y) in enumerate(self.unit_centers[index].tolist()):
            center, is_on = QPointF(x, y), float(self.states[index][0, unit] > 0)
            label = NeuronLabel(document.get_neuron_name(unit)[:4]) if radius >= 8 else None
            shapes.draw_neuron(painter, center, radius, is_on, label)
            if index == 0 and unit < document.visible_count:
                position, size = center + QPointF(radius, radius) * 0.78, max(4.0, 0.34 * radius)
                shapes.draw_dot(painter, position, size, theme.warn)
                lock_rect = create_centered_rect(position, QSizeF(size, size) * 1.4)
                get_icon_renderer("lock", theme.card).render(painter, lock_rect)

    def _paint_average(self, painter: QPainter, index: int, synapse: tuple[int, int]) -> None:
        """The chosen synapse's correlation, as text and as a bar from −1 to +1."""
        theme, line_height, card = get_theme(), scale_length(LINE_HEIGHT), self._cards[index]
        value, names = self._averages[index], map(self._document.get_neuron_name, synapse)
        text = f"⟨{' · '.join(names)}⟩ = {format_signed_number(round(value, 3))}"
        top = card.bottom() - 2.7 * line_height
        draw_top_line(
            painter,
            QRectF(card.left(), top, card.width(), line_height),
            text,
            theme.plain,
            14,
            True,
        )
        center = QPointF(card.center().x(), card.bottom() - 0.9 * line_height)
        half_width, height = card.width() / 2 - 1.8 * line_height, 0.4 * line_height
        track = create_centered_rect(center, QSizeF(2 * half_width, height))
        painter.fillRect(track, get_color(theme.border))
        bar = QRectF(center.x(), track.top(), value * half_width, height)
        painter.fillRect(bar.normalized(), get_color(get_sign_color(value)))
        painter.setPen(theme.muted)
        painter.drawLine(center - QPointF(0, height), center + QPointF(0, height))
        painter.setFont(get_font(11))
        for sign, label in ((-1, "−1"), (1, "+1")):
            draw_centered_text(
                painter, center + QPointF(sign * (half_width + 0.7 * line_height), 0), label
            )

    @override
    def find_synapse(self, point: QPointF) -> tuple[int, int] | None:
        index = int(point.x() > self.width() / 2)
        if not self._synapse:
            return None
        if not self.unit_centers:
            hit = self.grids[index].find_cell(point, self._document.visible_count)
            return (hit[1], self._synapse[1]) if hit and hit[1] != self._synapse[1] else None
        starts, ends = self.unit_centers[index][np.array(self._pairs).T]
        distances = measure_segment_distances(point, starts, ends)
        return self._pairs[distances.argmin()] if distances.min() < MAX_HIT_DISTANCE else None

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right change the synapse's first unit, and Up and Down its second."""
        key, document = Qt.Key(event.key()), self._document
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        if key not in steps or not self._synapse:
            event.ignore()
            return
        units, side = list(self._synapse), int(key in (Qt.Key.Key_Up, Qt.Key.Key_Down))
        for _ in range(document.size):
            units[side] = (units[side] + steps[key]) % document.size
            if units[0] < units[1] and document.has_synapse(*units):
                break
        self.session.update_selection(selected=(units[1], units[0]), synapse=None)
