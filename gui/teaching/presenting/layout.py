"""Chooses and sizes the panels of a presentation: the step's subject, or the presenter's choice."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtWidgets import QSplitter

from gui.shell.context import CANVAS_VIEW_ID
from gui.shell.registry import PanelSlot, ViewSpec
from gui.shell.session import Session
from gui.shell.window.panel_area import RIGHT_SLOTS, PanelArea
from gui.teaching.lessons.subject import SLIDE_VIEW_ID, estimate_text_length, list_subject_views
from gui.views.canvas.graph_scene import GraphScene
from gui.widgets.painting.camera import PanZoomCamera
from gui.widgets.theme import scale_length

TEXT_WIDTH, WIDE_TEXT_WIDTH = 272, 315  # pixels at font scale 1
MAX_NARROW_TEXT_LENGTH = 560  # characters that fit the narrow column; see `estimate_text_length`
# The central panel's fraction of the space beside the text: next to other views, or above them.
LEADING_FRACTION, EQUAL_FRACTION, TRAILING_FRACTION = 0.57, 0.53, 0.46
ABOVE_PLOT_FRACTION, ABOVE_STRIP_FRACTION = 0.5, 0.64
MIN_NEURON_RADIUS = 20  # pixels at font scale 1; below it, a plot gets only a strip
MIN_STACKED_RADIUS_RATIO = 0.8
BANNER_HEIGHT = 64  # pixels at font scale 1, with the panel's margins


def get_slide_key(session: Session) -> Hashable:
    """Identify what is presented: the lesson step, or else the document's editor."""
    return session.player.reference if session.player else session.editor


class PresentationLayout(QObject):
    """A `LayoutPolicy`. It is a child of the panel area, so its choices are persistent."""

    def __init__(self, area: PanelArea) -> None:
        super().__init__(area)
        self._area, self._session = area, area.session
        self._splitters = (area.column_splitter, area.stage_splitter, area.right_splitter)
        self._chosen_views: dict[Hashable, list[str]] = {}  # by slide key
        self._added_views: dict[PanelSlot, str] = {}  # stay open in later steps
        self._left_visibility: dict[bool, bool] = {}  # by whether a lesson is open
        self._enlarged_view_id = ""
        self._text_hidden_key: Hashable = None  # the slide on which the text was last hidden
        self._dragged_sizes: dict[Hashable, list[int]] = {}
        self._splitter_key: object = None
        self._visible_slots: list[PanelSlot] = []
        for splitter in self._splitters:
            splitter.splitterMoved.connect(partial(self._record_sizes, splitter))

    def activate(self) -> None:
        """Take over the panel area. Without a lesson, the tabs that the user chose stay open."""
        area, session = self._area, self._session
        if not session.player:
            selected = [area.panels[slot].selected_view_id for slot in RIGHT_SLOTS]
            central_spec = area.panels["stage"].current_spec
            central_id = central_spec.id if central_spec else CANVAS_VIEW_ID
            self._chosen_views[session.editor] = [central_id, *filter(None, selected)]
        self.handle_maximization(area.maximized_slot)
        area.layout_policy, self._splitter_key = self, None

    # The presenter's choices

    def handle_view_selection(self, view_id: str) -> None:
        specs, view_ids = self._area.specs, self._list_views()
        slot = specs[view_id].slot
        if self._enlarged_view_id:
            self._enlarged_view_id = view_id if slot == self._area.maximized_slot else ""
        if slot == "left":
            self._left_visibility[bool(self._session.player)] = True
            return
        if view_id not in view_ids:
            view_by_slot = {specs[other_id].slot: other_id for other_id in view_ids}
            if slot in RIGHT_SLOTS and (slot not in view_by_slot or slot in self._added_views):
                self._added_views[slot] = view_id
            view_ids = list((view_by_slot | {slot: view_id}).values())
        self._chosen_views[get_slide_key(self._session)] = view_ids

    def handle_maximization(self, slot: PanelSlot | None) -> None:
        spec = self._area.panels[slot].current_spec if slot else None
        self._enlarged_view_id = spec.id if spec else ""
        self._text_hidden_key = get_slide_key(self._session)

    def toggle_view(self, spec: ViewSpec) -> None:
        """Hide the view of `spec` if it is displayed, and otherwise display it."""
        if spec not in self._area.list_visible_specs():
            with self._session.report_input_errors():  # The model may change under an open menu.
                self._area.show_view(spec.id)
            return
        self._enlarged_view_id, key = "", get_slide_key(self._session)
        if spec.slot == "left":
            self._left_visibility[bool(self._session.player)], self._text_hidden_key = False, key
        else:
            self._added_views.pop(spec.slot, None)
            self._chosen_views[key] = [other for other in self._list_views() if other != spec.id]
        self._session.request_frame()

    def reset_choices(self) -> None:
        for choices in (
            self._chosen_views,
            self._added_views,
            self._left_visibility,
            self._dragged_sizes,
        ):
            choices.clear()
        self._enlarged_view_id, self._splitter_key = "", None
        self._session.request_frame()

    # Visibility

    def select_views(self) -> list[PanelSlot]:
        area = self._area
        specs = [area.specs[view_id] for view_id in self._list_views()]
        for spec in specs:
            area.panels[spec.slot].set_selected_view(spec.id)
        slots = [spec.slot for spec in specs]
        is_text_required = self._is_text_required()
        area.maximized_slot = None
        if self._session.slide:
            self._visible_slots = slots
            return slots
        if self._enlarged_view_id and not is_text_required:
            slot = area.specs[self._enlarged_view_id].slot
            is_displayed = any(spec.id == self._enlarged_view_id for spec in specs)
            area.maximized_slot = slot if is_displayed or slot == "left" else slots[0]
        if is_text_required or area.maximized_slot == "left" or self._is_left_panel_chosen():
            slots.append("left")
        self._visible_slots = slots
        return slots

    def _list_views(self) -> list[str]:
        """Return the ids of the views to display beside the left panel. There is at least one."""
        area, session = self._area, self._session
        if session.slide:
            return [SLIDE_VIEW_ID]
        if (view_ids := self._chosen_views.get(get_slide_key(session))) is not None:
            specs = [area.specs[view_id] for view_id in view_ids]
        else:
            player = session.player
            subject_ids = player and list_subject_views(
                player.step, area.specs, lambda spec: spec.is_applicable(session)
            )
            specs = [area.specs[view_id] for view_id in subject_ids or [CANVAS_VIEW_ID]]
            free_slots = self._added_views.keys() - {spec.slot for spec in specs}
            specs += [area.specs[self._added_views[slot]] for slot in sorted(free_slots)]
            specs = [spec for spec in specs if not area.is_view_concealed(spec)]
        return [spec.id for spec in specs if spec.is_applicable(session)] or [CANVAS_VIEW_ID]

    def _is_text_required(self) -> bool:
        """Whether the step asks something, and its text was hidden on another step, if at all."""
        player = self._session.player
        is_asking = player is not None and bool(player.step.question or player.step.task)
        return is_asking and self._text_hidden_key != get_slide_key(self._session)

    def _is_left_panel_chosen(self) -> bool:
        panel = self._area.panels["left"]
        panel.update_current_spec()
        is_welcome = panel.current_spec is not None and panel.current_spec.id == "learn"
        return self._left_visibility.get(bool(self._session.player), not is_welcome)

    # Sizes

    def update_splitters(self) -> None:
        area, slots = self._area, self._visible_slots
        key = (get_slide_key(self._session), slots, area.maximized_slot, area.size())
        if (key, scale_length(100)) == self._splitter_key:
            return
        self._splitter_key = (key, scale_length(100))
        player = self._session.player
        is_long = player is not None and estimate_text_length(player.step) > MAX_NARROW_TEXT_LENGTH
        text_width = scale_length(WIDE_TEXT_WIDTH if is_long else TEXT_WIDTH)
        subject_width = area.width() - 30 - text_width * ("left" in slots)
        # Not the area's own height: the playback bar must not change a step's arrangement.
        has_playback_bar = player is None or player.step.task is not None
        height = area.window().height() - scale_length(26 + 44 * has_playback_bar)
        is_stacked, fraction = self._divide_subject_area(subject_width, height)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        area.stage_splitter.setOrientation(down if is_stacked else across)
        area.right_splitter.setOrientation(across if is_stacked else down)
        # Without a stretch factor, sizes that exceed the splitter's length act as weights.
        area.stage_splitter.setStretchFactor(0, 0)
        default_sizes = (
            [text_width, subject_width],
            [round(10_000 * fraction), round(10_000 * (1 - fraction))],
            [10_000, 13_000, 11_000],
        )
        for splitter, sizes in zip(self._splitters, default_sizes, strict=True):
            splitter.setSizes(self._dragged_sizes.get(self._get_sizes_key(splitter), sizes))

    def _divide_subject_area(self, width: int, height: int) -> tuple[bool, float]:
        """Return whether the central panel goes above the other views, and its fraction.

        It does unless the canvas's neurons would be much smaller, since plots are better wide.
        """
        area, player, slots = self._area, self._session.player, self._visible_slots
        side_specs = [area.panels[slot].current_spec for slot in slots if slot in RIGHT_SLOTS]
        is_picture = self._session.circuit.grid_shape is not None
        is_strip = all(spec and spec.is_short for spec in side_specs)
        is_trailing = slots[0] != "stage" and player is not None and bool(player.step.layout)
        if is_trailing:
            fraction = TRAILING_FRACTION
        elif is_picture or len(side_specs) > 1 or slots[0] == "stage":
            fraction = LEADING_FRACTION
        else:
            fraction = EQUAL_FRACTION
        if is_picture or area.panels["stage"].selected_view_id != CANVAS_VIEW_ID:
            return False, fraction
        are_neurons_small = self._estimate_neuron_radius(
            width, height * ABOVE_PLOT_FRACTION
        ) < scale_length(MIN_NEURON_RADIUS)
        is_plot = all(spec and spec.slot == "top" for spec in side_specs)
        stacked_fraction = (
            ABOVE_STRIP_FRACTION
            if is_strip or (is_plot and are_neurons_small)
            else ABOVE_PLOT_FRACTION
        )
        stacked_radius = self._estimate_neuron_radius(width, height * stacked_fraction)
        radius_ratio = stacked_radius / self._estimate_neuron_radius(width * fraction, height)
        # A view that is listed first keeps its full height, unless the canvas gains from stacking.
        min_ratio = 1.5 if is_trailing else 1 if slots[0] == "stage" else MIN_STACKED_RADIUS_RATIO
        is_stacked = radius_ratio > min_ratio
        return is_stacked, stacked_fraction if is_stacked else fraction

    def _estimate_neuron_radius(self, width: float, height: float) -> float:
        scene, circuit = GraphScene(PanZoomCamera()), self._session.circuit
        rect = QRectF(0, 0, width - 34, height - scale_length(BANNER_HEIGHT))
        scene.camera.viewport = rect - scene.compute_margins(circuit, rect)
        scene.camera.scene_rect = scene.compute_bounds(circuit)
        return scene.camera.scale

    def _get_sizes_key(self, splitter: QSplitter) -> Hashable:
        """A dragged divider keeps its position in every step that has the same panels."""
        is_text_divider = splitter is self._area.column_splitter
        slots = None if is_text_divider else frozenset(self._visible_slots)
        return splitter, splitter.orientation(), slots

    def _record_sizes(self, splitter: QSplitter, *_: int) -> None:
        if self._area.layout_policy is self:
            self._dragged_sizes[self._get_sizes_key(splitter)] = splitter.sizes()
