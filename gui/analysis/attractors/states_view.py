"""The state space of a small network, with the run's trajectory through it."""

import math
from functools import partial
from itertools import pairwise
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QPushButton

from core.analysis.attractors.basins import BasinForest, BasinGroups, build_forest, group_basins
from core.analysis.attractors.state_graph import compute_state_space, get_inexact_reason
from core.analysis.attractors.trajectory import TrajectoryPoint
from core.arrays import Floats
from core.document.document import is_shallow_equal
from core.jobs import Job, scale_progress
from core.numbers import format_energy
from gui.analysis.attractors.column_diagrams import BasinTreeDiagram, EnergyLevelDiagram
from gui.analysis.attractors.computed_view import ComputedView
from gui.analysis.attractors.cube_diagram import CubeDiagram
from gui.analysis.attractors.state_diagrams import MAX_GLYPHS, StateDiagram
from gui.shell.session import Session
from gui.views.surface.drawing import ALIGN_LEFT, draw_text, draw_tooltip, select_fitting_text
from gui.views.surface.formatting import (
    describe_update_order,
    format_attractor_name,
    format_percent,
    format_state_signs,
)
from gui.widgets.factories import create_column_layout, create_row_layout, create_toggle_button
from gui.widgets.pixmap_cache import CachedLayer
from gui.widgets.theme import get_color, get_theme, get_tone_color, scale_length
lazy from core.models.hopfield.state_tables import StartTable
lazy from core.tables import Table
lazy from gui.analysis.attractors.start_grid import StartGrid

StateSpaceResult = tuple[BasinGroups, BasinForest]
_BASIN_DEFINITION = ("A basin is all the starting states", "that end in the same attractor.")
_BASIN_NOTE = "basin: starts that end alike"
_ANIMATION_SECONDS = 0.18  # duration of the glyphs' move to their new positions
_MAX_VISIBLE_TRANSITIONS = 48
_MAX_BLOCKING_NEURONS = 13  # up to this size, block on the job rather than show a blank frame
# From this size, computing and drawing the diagram takes several frames while a weight is dragged.
_MIN_LAGGING_NEURONS = 8
_DRAG_SECONDS = 0.15  # edits that follow each other within this time count as a drag
CUBE_OPTION, TABLE_OPTION = "cube", "table"  # as in a lesson's `show = ["states:cube"]`


class StateSpaceView(ComputedView[StateSpaceResult]):
    progress_label = "Visiting every state"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cube_button = create_toggle_button(
            "Cube", "Draw the states as a cube's corners", self.update, "cube"
        )
        self.cube_button.clicked.connect(session.request_frame)  # A lesson editor records it.
        self.table_button = create_toggle_button(
            "Table", "List where each start ends", session.request_frame, "states-table"
        )
        buttons = create_row_layout(None, self.table_button, self.cube_button, spacing=0)
        self.setLayout(create_column_layout(buttons, None))
        self.start_grid: StartGrid | None = None  # created when it is first shown
        self.setAccessibleDescription("Click a state to put the network there")
        self.diagram: StateDiagram | None = None
        self.trajectory: list[TrajectoryPoint] = []
        self._layer: CachedLayer | None = None
        self._diagram_cache_key: object = None
        self._animation: tuple[float, Floats, Floats] | None = None  # start time, start x, end x
        self.is_outdated = False  # whether `result` is for the weights of an earlier frame
        # A result that is not drawn yet, after its completion time and its key.
        self._next_result: tuple[float, object, StateSpaceResult] | None = None
        self._last_restart_time = -math.inf

    @override
    def get_blocking_timeout_seconds(self) -> float:
        return 0.06 if self.document.size <= _MAX_BLOCKING_NEURONS else 0

    @override
    def get_unavailable_reason(self) -> str:
        return get_inexact_reason(self.document.network)

    @override
    def create_job(self) -> Job[StateSpaceResult]:
        document = self.document
        space = yield from scale_progress(
            compute_state_space(
                document.network, document.update, document.state, document.schedule.order
            ),
            0,
            0.5,
        )
        basins = yield from scale_progress(group_basins(space), 0.5, 0.8)
        return basins, (yield from scale_progress(build_forest(basins), 0.8, 1))

    @override
    def restart_job(self) -> None:
        """During a drag, let each job finish, and draw its result in a frame of its own."""
        time = self.session.time
        is_drag = self.is_outdated or 0 < time - self._last_restart_time < _DRAG_SECONDS
        self.is_outdated, self._last_restart_time = is_drag and self._can_lag, time
        if not self.is_outdated:
            self._next_result = None
            super().restart_job()
            return
        self.session.request_animation(_DRAG_SECONDS)
        key = self.compute_result_key()
        if self._next_result:
            completion_time, result_key, result = self._next_result
            if is_shallow_equal(key, result_key):
                self._result_key, self.is_outdated = key, False
            if time > completion_time or not self.is_outdated:
                self.result, self._next_result = result, None
        elif not self.is_busy:
            self._result_key = self._trajectory_cache = None
            self.start_job(self.create_job(), partial(self._store_next_result, key))

    @property
    def _can_lag(self) -> bool:
        return (
            self.session.is_realtime
            and self.result is not None
            and _MIN_LAGGING_NEURONS <= self.document.size <= _MAX_BLOCKING_NEURONS
            and self.result[0].space.net.size == self.document.size
            and np.array_equal(self.result[0].space.net.patterns, self.document.network.patterns)
            and not self.get_unavailable_reason()
        )

    def _store_next_result(self, key: object, result: StateSpaceResult) -> None:
        self._next_result = self.session.time, key, result

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        time = (self._animation or self.is_outdated) and self.session.time
        table_size = self.table_button.isChecked() and self.size()
        is_unlimited = self.session.playback.is_at_unlimited_speed
        return *super().get_dependencies(), time, table_size, self.underMouse(), is_unlimited

    @override
    def enterEvent(self, event: object) -> None:
        self.session.request_frame()

    @override
    def leaveEvent(self, event: object) -> None:
        super().leaveEvent(event)
        self.session.request_frame()

    @override
    def refresh_content(self) -> None:
        super().refresh_content()
        self.has_table_button = self.table_button.isChecked()
        result = self.result if self.table_button.isChecked() else None
        if result:
            self.start_grid = self.start_grid or StartGrid(self.session, self, self.go_to_state)
            self.start_grid.setGeometry(self.rect().adjusted(0, scale_length(24), 0, 0))
            self.start_grid.display_document(self.document)
        if self.start_grid:
            if result is None and self.start_grid.hasFocus():
                self.setFocus()  # Qt would pass it to a button, and Space would then press that
            self.start_grid.setVisible(result is not None)

    @override
    def create_table(self) -> Job[Table]:
        self.get_required_result()
        return StartTable(self.document).build_table()

    @override
    def get_hidden_size(self) -> QSize:
        grid = self.start_grid
        return grid.hidden_size if grid and not grid.isHidden() else QSize(0, 0)

    @override
    def get_display_option(self) -> str:
        if self.table_button.isChecked():
            return TABLE_OPTION
        return CUBE_OPTION if self.cube_button.isChecked() else "levels"

    @override
    def apply_display_option(self, option: str) -> None:
        self.cube_button.setChecked(option == CUBE_OPTION)
        self.table_button.setChecked(option == TABLE_OPTION)
        self.update()

    @override
    def should_show_control(self, control: QPushButton) -> bool:
        if self.result is None:
            return False
        is_cubic = len(self.result[0].space.encoding.free_neurons) == 3
        has_cube_button = is_cubic and not self.table_button.isChecked()
        if control is self.cube_button:
            return has_cube_button
        # The first screen has one button, until a hover or the first edit.
        return not has_cube_button or self.underMouse() or bool(self.session.editor.undo_stack)

    @override
    def sync_with_run(self, result: StateSpaceResult) -> None:
        if self.table_button.isChecked():
            return
        encoding = result[0].space.encoding
        if not self.is_outdated:
            self.trajectory = self.get_trajectory(
                lambda run: np.array([encoding.encode_state(run.state)], float)
            )
        self._update_diagram(result)
        if self._animation and self.diagram:
            start_time, start, end = self._animation
            fraction = min(1.0, (self.session.time - start_time) / _ANIMATION_SECONDS + 0.15)
            self.diagram.positions[:, 0] = end - (end - start) * (1 - fraction) ** 2
            self.diagram.is_moving = fraction < 1
            self._layer = CachedLayer(self.diagram.draw_background, self.size())
            self._animation = self._animation if fraction < 1 else None

    def _update_diagram(self, result: StateSpaceResult) -> StateDiagram:
        document = self.document
        is_cube = self.cube_button.isChecked() and self.should_show_control(self.cube_button)
        cache_key = (self.size(), get_theme(), is_cube, document.memory_names, document.shape)
        previous_diagram = self.diagram
        if (
            previous_diagram is not None
            and previous_diagram.basins is result[0]
            and cache_key == self._diagram_cache_key
        ):
            return previous_diagram
        area = QRectF(self.rect()).adjusted(0, scale_length(24), 0, 0)
        diagram: StateDiagram
        if is_cube:
            diagram = CubeDiagram(*result, document, area)
        elif (
            len(result[0].group_indices) > MAX_GLYPHS
            or not (diagram := EnergyLevelDiagram(*result, document, area)).fit_glyphs()
        ):
            diagram = BasinTreeDiagram(*result, document, area, is_draft=self.is_outdated)
        self._animation = None
        has_same_layout = (
            isinstance(previous_diagram, EnergyLevelDiagram)
            and isinstance(diagram, EnergyLevelDiagram)
            and cache_key == self._diagram_cache_key
        )
        if (
            previous_diagram
            and has_same_layout
            and self.session.is_realtime
            and previous_diagram.positions.shape == diagram.positions.shape
        ):
            # Animate x only: a state's y coordinate must match its energy in every frame.
            self._animation = (
                self.session.time,
                previous_diagram.positions[:, 0],
                diagram.positions[:, 0].copy(),
            )
            self.session.request_animation(_ANIMATION_SECONDS)
        self.diagram, self._diagram_cache_key, self._layer = (
            diagram,
            cache_key,
            CachedLayer(diagram.draw_background, self.size()),
        )
        return diagram

    @override
    def draw_result(self, painter: QPainter, result: StateSpaceResult) -> None:
        if self.start_grid and not self.start_grid.isHidden():
            self._draw_heading(
                painter, self.start_grid.table.note, self.start_grid.table.short_note
            )
            return
        diagram = self._update_diagram(result)
        assert self._layer is not None
        if diagram.is_moving:  # The next frame would discard a pixmap.
            diagram.draw_background(painter)
        else:
            self._layer.paint(painter)
        if self.is_outdated:
            diagram.draw_foreground(painter)
            note_rect = QRectF(0, 0, self.width(), scale_length(22))
            note = "Updating: these are the weights of a moment ago"
            draw_text(painter, note_rect, note, ALIGN_LEFT, get_tone_color("warn"), bold=True)
            return
        self._draw_note(painter, diagram)
        hovered_code = (
            None if self.pointer_position is None else diagram.find_code_at(self.pointer_position)
        )
        self.update_cursor(hovered_code is not None)
        if not self.session.playback.is_at_unlimited_speed:  # It would flicker, and slow the run.
            self._draw_trajectory(painter, diagram)
        if hovered_code is not None:
            self._draw_outgoing_transitions(painter, diagram, hovered_code)
        diagram.draw_foreground(painter)
        diagram.highlight_state(painter, int(self.trajectory[-1].position[0]), is_current=True)
        if hovered_code is not None:
            diagram.highlight_state(painter, hovered_code, is_current=False)
            draw_tooltip(
                painter,
                diagram.get_state_center(hovered_code),
                QRectF(self.rect()),
                self.describe_state(diagram, hovered_code),
            )
        elif (pointer := self.pointer_position) and pointer.y() > self.height() - scale_length(30):
            lines = [(text, QColor(get_theme().plain)) for text in _BASIN_DEFINITION]
            draw_tooltip(painter, pointer, QRectF(self.rect()), lines)

    def _draw_note(self, painter: QPainter, diagram: StateDiagram) -> None:
        axis_label = diagram.heading
        order_descriptions = describe_update_order(self.document)
        notes = [f"{axis_label} · {text}" for text in order_descriptions]
        notes.insert(0, f"{notes[-1]} · {_BASIN_NOTE}")
        if self.document.update in ("shuffled", "random") and not diagram.basins.has_shared_states:
            # Every one-at-a-time order gives these basins, so the note can omit the order.
            notes[1:1] = [f"{axis_label} · {_BASIN_NOTE}", _BASIN_NOTE]
        if isinstance(diagram, BasinTreeDiagram) and diagram.subset_note:
            notes = [
                f"{axis_label} · {diagram.subset_note} · {text}" for text in order_descriptions
            ] + notes
        self._draw_heading(painter, *notes)

    def _draw_heading(self, painter: QPainter, *notes: str) -> None:
        """Draw the first of `notes` that fits beside the buttons."""
        buttons = self.cube_button, self.table_button
        available_width = self.width() - sum(b.width() for b in buttons if not b.isHidden())
        draw_text(
            painter,
            QRectF(0, 0, available_width, scale_length(22)),
            select_fitting_text(available_width, *notes),
            ALIGN_LEFT,
        )

    def _draw_trajectory(self, painter: QPainter, diagram: StateDiagram) -> None:
        self._draw_outgoing_transitions(painter, diagram, int(self.trajectory[-1].position[0]))
        transitions = [
            (int(source.position[0]), int(target.position[0]))
            for source, target in pairwise(self.trajectory)
            if not target.is_discontinuous
        ]
        sources, targets = (
            np.array(sorted(set(transitions[-_MAX_VISIBLE_TRANSITIONS:])), int).reshape(-1, 2).T
        )
        diagram.draw_transitions(painter, sources, targets, get_color(get_theme().accent), 2.4)

    def _draw_outgoing_transitions(
        self, painter: QPainter, diagram: StateDiagram, code: int
    ) -> None:
        successors = diagram.space.chain.transitions.get_edges(np.array([code]))[1]
        stroke_color = get_color(get_theme().accent, 0.8)
        diagram.draw_transitions(
            painter, np.full(len(successors), code), successors, stroke_color, 1.3
        )

    def describe_state(self, diagram: StateDiagram, code: int) -> list[tuple[str, QColor]]:
        space, basins = diagram.space, diagram.basins
        heading = (
            f"{format_state_signs(space.encoding.decode_state(code))} "
            f"  E = {format_energy(space.energies[code])}"
        )
        lines = [(heading, QColor(get_theme().plain))]
        probabilities = basins.probabilities[code]
        reachable_count = np.count_nonzero(probabilities)
        for group in np.argsort(-probabilities, kind="stable")[:reachable_count].tolist():
            # With several possible ends, none is shown as 0% or 100%.
            probability = np.clip(round(float(probabilities[group]), 5), 1e-5, 1 - 1e-5)
            percent_text = format_percent(probability if reachable_count > 1 else 1)
            text = f"{percent_text} end in {self._format_basin_name(basins, group)}"
            lines.append((text, diagram.colors[group]))
        return lines

    def _format_basin_name(self, basins: BasinGroups, group: int) -> str:
        if group == len(basins.displayed_attractors):
            return "one of the other attractors"
        attractor = basins.displayed_attractors[group]
        name = format_attractor_name(attractor, self.document.memory_names)
        if attractor.verdict.kind in ("memory", "inverse") and not attractor.verdict.error_count:
            return name
        state = format_state_signs(basins.space.encoding.decode_state(attractor.codes[0]))
        if len(attractor.codes) > 1:
            return f"the {name} with {state}"
        return state if name == "fixed point" else f"{state} ({name})"

    @override
    def handle_click(self, position: QPointF, result: StateSpaceResult) -> None:
        if self.table_button.isChecked():
            return
        code = self._update_diagram(result).find_code_at(position)
        if code is not None and not self.is_outdated:
            self.go_to_state(result[0].space.encoding.decode_state(code))
