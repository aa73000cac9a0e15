"""The energy landscape of a Hopfield network, with the run drawn as a ball on the surface."""

from collections.abc import Callable
from typing import override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QPushButton

from core.analysis.attractors.balls import BallRecording, simulate_balls
from core.analysis.attractors.charts import StateChart
from core.analysis.attractors.landscape import (
    Landscape,
    RunLocator,
    build_landscape,
    follow_run,
    relax_nodes,
)
from core.analysis.attractors.sampling import OutcomeCounter
from core.arrays import Floats
from core.errors import InputError
from core.jobs import Job
from core.models.hopfield.attractors import create_sampling_setting
from gui.analysis.attractors.axes_menu import AxesMenu
from gui.analysis.attractors.computed_view import ComputedView
from gui.analysis.attractors.landscape_labels import (
    describe_ball,
    draw_ball_label,
    draw_memory_labels,
    get_axis_titles,
    get_caption_alternatives,
)
from gui.analysis.attractors.landscape_overlays import draw_current_state, draw_node_tooltip
from gui.analysis.attractors.outcomes import BALL_COUNT, BallAnimation, OutcomeGroups
from gui.analysis.attractors.pager import MemoryPager
from gui.shell.session import Session
from gui.views.surface.drawing import (
    draw_text,
    select_fitting_text,
)
from gui.views.surface.formatting import format_temperature_suffix
from gui.views.surface.shading import NodeColors
from gui.views.surface.surface_viewport import SurfaceViewport
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_menu_button,
    create_row_layout,
    create_toggle_button,
    set_role,
)
from gui.widgets.tasks import Task
from gui.widgets.theme import scale_length

# The options in a lesson's `show = ["landscape:map"]`, which may be joined with "+".
PRESENT_OPTIONS = frozenset({"relief", "map", "basins", "balls", "pair", "all"})


class LandscapeView(ComputedView[Landscape]):
    progress_label = "Measuring the landscape"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.viewport = SurfaceViewport(self, self._draw_memory_labels)
        self.axes_menu = AxesMenu(session, self)
        self.axes_button = create_menu_button(
            "Axes", "Choose the memories that the landscape spans", self.axes_menu
        )
        self.map_button = create_toggle_button(
            "Map", "Look straight down, at the contours", self._toggle_map, "map"
        )
        self.basins_button = create_toggle_button(
            "Basins", "Colour each start by where it ends up", self._cancel_secondary_job, "basins"
        )
        self.drop_button = create_button(
            f"Drop {BALL_COUNT} balls", "Watch many runs at once", self.drop_balls, "link"
        )
        self.drop_button.setObjectName("drop")
        set_role(self.axes_button, "quiet")
        self.pager = MemoryPager(session)
        controls = create_row_layout(
            self.map_button,
            self.basins_button,
            self.axes_button,
            self.pager,
            None,
            self.drop_button,
            spacing=2,
        )
        self.setLayout(create_column_layout(controls, None))
        self.setAccessibleDescription("Click to start a run there. Drag to turn the relief")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._is_drop_requested = self._is_drop_held = False
        self.outcome_groups: OutcomeGroups | None = None
        self.ball_animation: BallAnimation | None = None
        self.partial_tally: OutcomeCounter | None = None  # runs completed by the ball or basin job
        self._drop_count = 0
        self._click_position: Floats | None = None
        self.trajectory = np.zeros((0, 3))  # empty while the end of the run is being computed
        self.ball_label: list[str] = []
        self._badge_rects: list[QRectF] = []
        self._locate_run: RunLocator | None = None
        self._followed_document: object = None
        self._follow_task: Task | None = None

    # Computation

    @override
    def compute_result_key(self) -> tuple[object, ...]:
        self.axes_menu.sync_with_document(self.start_document, self.is_start_selected_here)
        self.pager.sync_with_document(self.start_document, self.is_start_selected_here)
        self.pager.setVisible(
            self.session.is_realtime
            and self.axes_menu.show_all_memories
            and self.pager.has_multiple_pages
        )
        return *super().compute_result_key(), self._memory_indices

    @property
    def _memory_indices(self) -> tuple[int, ...]:
        page_memories = self.pager.memory_indices
        return (
            page_memories
            if self.axes_menu.show_all_memories and len(page_memories) > 2
            else self.axes_menu.memory_pair
        )

    @override
    def get_unavailable_reason(self) -> str:
        network = self.document.network
        if len(create_sampling_setting(self.document).free_neurons) < 2:
            return "A landscape needs at least two neurons that are free to flip."
        return (
            ""
            if network.has_weights or len(network.patterns)
            else "Store a memory to see its valley."
        )

    @override
    def create_job(self) -> Job[Landscape]:
        self.outcome_groups = self.ball_animation = self.partial_tally = self._click_position = None
        self.viewport.cancel_refinement()
        self._cancel_follow_task()
        return build_landscape(create_sampling_setting(self.document), self._memory_indices)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        animation_time = (
            self.ball_animation and self.ball_animation.is_running and self.session.time
        )
        options = (
            self.axes_menu.memory_pair,
            self.axes_menu.show_all_memories,
            self.basins_button.isChecked(),
            self._is_drop_requested,
        )
        return (
            *super().get_dependencies(),
            self.viewport.get_dependencies(),
            animation_time,
            options,
            self.pager.page_index,
            self.outcome_groups,
            self._locate_run,
        )

    @override
    def apply_style(self) -> None:
        super().apply_style()
        self.pager.apply_style()

    @override
    def sync_with_run(self, result: Landscape) -> None:
        result = self._follow_run(result)
        self._start_secondary_job(result)
        self.trajectory, self.ball_label = np.zeros((0, 3)), []
        if locate_run := self._locate_run:
            points = self.get_trajectory(lambda run: result.place_balls([run], locate_run)[0])
            self.trajectory = np.array([point.position for point in points])
            self.ball_label = describe_ball(
                self.document.run, self.trajectory[-1], result.mesh, self.document.memory_names
            )
        self.map_button.setChecked(self.viewport.is_top_down)
        if self.ball_animation:
            self.ball_animation.set_time(self.session.time)
        self._update_viewport(result)

    def _follow_run(self, landscape: Landscape) -> Landscape:
        """Compute where the run ends, if it is new or has ended elsewhere. Return `result`."""
        start_document, run = self.start_document, self.document.run
        is_new_run = self._followed_document is not start_document
        if is_new_run or (self._locate_run and landscape.lacks_valley(run)):
            self._cancel_follow_task()
            self._followed_document, start_run = start_document, start_document.run
            job = follow_run(
                landscape, start_run if is_new_run else run, self._start_position, start_run
            )
            self._follow_task = self.session.start_job(job, self._store_followed_run)
            self._follow_task.run_slice(self.get_blocking_timeout_seconds())
        assert self.result is not None
        return self.result

    def _store_followed_run(self, followed: tuple[Landscape, RunLocator]) -> None:
        if followed[0] is not self.result:  # some nodes have new states
            self._cancel_secondary_job()
            self.outcome_groups = self.ball_animation = self.partial_tally = None
        self.result, self._locate_run = followed

    def _cancel_follow_task(self) -> None:
        if self._follow_task:
            self._follow_task.cancel()
        self._followed_document = self._locate_run = self._trajectory_cache = None

    @override
    def should_show_control(self, control: QPushButton) -> bool:
        return control is not self.axes_button or len(self.document.patterns) > 2

    def _start_secondary_job(self, landscape: Landscape) -> None:
        chart = landscape.chart
        if self.is_busy or self._locate_run is None:
            return
        if self.task and self.task.is_cancelled:
            self.task = None
            self.basins_button.setChecked(
                self.outcome_groups is not None and self.basins_button.isChecked()
            )
        if self._is_drop_requested:
            self.partial_tally = tally = OutcomeCounter(chart.context)
            self._is_drop_requested, self._drop_count = False, self._drop_count + 1
            self.start_job(
                simulate_balls(landscape, tally, BALL_COUNT, self._drop_count),
                self._start_ball_animation,
                "Rolling the balls",
            )
        elif self.basins_button.isChecked() and self.outcome_groups is None:
            self.partial_tally = tally = OutcomeCounter(chart.context)
            self.start_job(
                relax_nodes(chart, tally), self._store_outcomes, "Running from every start"
            )
            self.run_task_until_timeout()

    def _start_ball_animation(self, recording: BallRecording) -> None:
        self.ball_animation = BallAnimation(
            recording, self.document.memory_names, self.session.time
        )
        self.session.request_animation(self.ball_animation.duration_seconds)

    def _store_outcomes(self, tally: OutcomeCounter) -> None:
        self.outcome_groups = OutcomeGroups(tally, self.document.memory_names)

    @property
    def _start_position(self) -> Floats | None:
        """The position of the click that started this run, or None."""
        return self._click_position if self.is_start_selected_here else None

    # Options

    @override
    def get_display_option(self) -> str:
        flags = {
            "map": self.map_button.isChecked(),
            "basins": self.basins_button.isChecked(),
            "pair": not self.axes_menu.show_all_memories,
        }
        return "+".join(flag for flag, is_set in flags.items() if is_set) or "relief"

    @override
    def apply_display_option(self, option: str) -> None:
        flags = set(option.split("+"))
        if unknown := flags - PRESENT_OPTIONS:
            raise InputError(
                f"The landscape cannot show “{unknown.pop()}”; "
                "expected relief, map, basins, balls, pair or all."
            )
        self.axes_menu.show_all_memories, self.ball_animation = "pair" not in flags, None
        self.basins_button.setChecked("basins" in flags)
        self.viewport.set_top_down("map" in flags)
        player = self.session.player
        is_clicker_paced = self.session.is_presenting and not (player and player.is_autoplaying)
        self._is_drop_held = "balls" in flags and is_clicker_paced
        self._is_drop_requested = "balls" in flags and not is_clicker_paced

    @override
    def get_held_animation(self) -> tuple[str, Callable[[], object]] | None:
        return ("drop the balls", self.drop_balls) if self._is_drop_held else None

    def drop_balls(self) -> None:
        self._is_drop_held = False
        self._is_drop_requested, self.ball_animation = True, None
        self._cancel_secondary_job()

    def _toggle_map(self) -> None:
        self.viewport.set_top_down(self.map_button.isChecked())

    def _cancel_secondary_job(self) -> None:
        """Cancel any ball or basin job; `_start_secondary_job` starts the one now requested."""
        if self.task and self.result is not None:
            self.task.cancel()
            self.task = None
        self.session.request_frame()

    # Drawing

    def _update_viewport(self, result: Landscape) -> None:
        outcome_groups = self.outcome_groups if self.basins_button.isChecked() else None
        node_colors = (
            NodeColors(outcome_groups.colors, outcome_groups.group_indices)
            if outcome_groups
            else None
        )
        top_margin = scale_length(30) * self._is_tall  # for the memory glyphs
        bottom_margin = scale_length(16) + top_margin * self.viewport.is_top_down
        area = self.rect().adjusted(
            scale_length(130) * self._is_large, scale_length(22) + top_margin, 0, -bottom_margin
        )
        self.viewport.set_surface(
            result.mesh,
            get_axis_titles(result.chart, self.document.memory_names),
            node_colors,
            area,
            self.document.memory_names,
        )

    @override
    def draw_result(self, painter: QPainter, result: Landscape) -> None:
        self._update_viewport(result)
        self.viewport.draw_surface(painter)
        if len(self.trajectory):
            ball_center = self.viewport.draw_trajectory(painter, self.trajectory)
            draw_ball_label(
                painter, ball_center, self.ball_label, QRectF(self.rect()), self._badge_rects
            )
        if self.ball_animation:
            self.ball_animation.draw_balls(painter, self.viewport)
        self._draw_footer(painter, result.chart)
        if self._is_large:
            draw_current_state(painter, self.document)
        self._draw_hover(painter, result.chart)

    @property
    def _is_large(self) -> bool:
        return self._is_tall and self.width() > scale_length(900)

    @property
    def _is_tall(self) -> bool:
        return self.height() > scale_length(340)

    def _draw_memory_labels(self, painter: QPainter) -> None:
        if self.result is not None:
            self._badge_rects = draw_memory_labels(
                painter, self.viewport, self.result.chart, self.document, self._is_tall
            )

    def _draw_footer(self, painter: QPainter, chart: StateChart) -> None:
        rect = QRectF(0, self.height() - scale_length(15), self.width(), scale_length(15))
        temperature_suffix = format_temperature_suffix(self.document)
        if self.task and self.is_busy and self.partial_tally:
            partial_groups = OutcomeGroups(self.partial_tally, self.document.memory_names)
            title = f"{self.task.label}… {self.task.progress:.0%}"
            partial_groups.draw_legend(
                painter, rect, title, np.bincount(partial_groups.group_indices)
            )
        elif self.ball_animation:
            self.ball_animation.draw_legend(painter, rect, temperature_suffix)
        elif self.outcome_groups and self.basins_button.isChecked():
            self.outcome_groups.draw_legend(
                painter, rect, f"One run from each start{temperature_suffix} ends in:", None
            )
        else:
            draw_text(
                painter,
                rect,
                select_fitting_text(
                    rect.width(), *get_caption_alternatives(chart, self.session.is_realtime)
                ),
            )

    def _draw_hover(self, painter: QPainter, chart: StateChart) -> None:
        position = None if self.viewport.is_rotating else self.pointer_position
        node = None if position is None else self.viewport.find_node_at(position)
        self.update_cursor(node is not None)
        if node is None:
            return
        outcome_groups = self.outcome_groups if self.basins_button.isChecked() else None
        draw_node_tooltip(
            painter, self.viewport, chart, node, self.document, outcome_groups, QRectF(self.rect())
        )

    # Mouse and keyboard input

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.viewport.handle_key(event.key()))

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.viewport.handle_press(event.position())

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.viewport.handle_drag(event.position())
        super().mouseMoveEvent(event)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.viewport.handle_release():
            super().mouseReleaseEvent(event)

    @override
    def handle_click(self, position: QPointF, result: Landscape) -> None:
        if (node := self.viewport.find_node_at(position)) is not None:
            self._click_position, self.ball_animation = result.mesh.nodes[node, :2], None
            self.go_to_state(result.chart.compute_states(np.array([node]))[0])

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        if self._locate_run is None:
            self._cancel_follow_task()
            self._dependencies = None
        self.viewport.cancel_refinement()
        super().hideEvent(event)
