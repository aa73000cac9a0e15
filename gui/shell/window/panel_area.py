"""Lays out the five panels between the toolbar and the playback bar, and sets their visibility."""

from collections.abc import Sequence
from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from core.errors import InputError
from gui.shell.context import CANVAS_VIEW_ID, WindowContext
from gui.shell.registry import PanelSlot, ViewSpec
from gui.shell.view import PaintedView, View
from gui.shell.window.panel import TabbedPanel
from gui.widgets.factories import create_row_layout
from gui.widgets.theme import scale_length

RIGHT_SLOTS: tuple[PanelSlot, ...] = ("top", "middle", "bottom")
_COLLAPSE_ORDER: tuple[PanelSlot, ...] = ("bottom", "middle", "top")
RIGHT_HEIGHT_WEIGHTS = (31, 41, 28)
MIN_THREE_PANEL_HEIGHT = 480  # unscaled pixels; a lower area collapses one of the right panels


class LayoutPolicy(Protocol):
    """Replaces the standard layout, in presentation mode."""

    def handle_view_selection(self, view_id: str) -> None:
        """Record that the user selected the view `view_id`."""

    def handle_maximization(self, slot: PanelSlot | None) -> None:
        """Record that the user maximised `slot`, or restored the panels if it is None."""

    def select_views(self) -> list[PanelSlot]:
        """Select each panel's tab and `maximized_slot`, and return the slots to display."""

    def update_splitters(self) -> None:
        """Size the panels, once their visibility is set."""


class PanelArea(QFrame):
    def __init__(self, context: WindowContext, specs: Sequence[ViewSpec], parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("panelArea")
        self._context, self.session = context, context.session
        self.specs = {spec.id: spec for spec in specs}
        self.column_splitter = _create_splitter(Qt.Orientation.Horizontal, self)
        self.panels: dict[PanelSlot, TabbedPanel] = {
            "left": self._create_panel("left", self.column_splitter)
        }
        self.stage_splitter = _create_splitter(Qt.Orientation.Horizontal, self.column_splitter)
        self.panels["stage"] = self._create_panel("stage", self.stage_splitter)
        self.right_splitter = _create_splitter(Qt.Orientation.Vertical, self.stage_splitter)
        self.panels |= {slot: self._create_panel(slot, self.right_splitter) for slot in RIGHT_SLOTS}
        self.panels["top"].waits_for_plot_library = True  # It would delay the first paint.
        self.maximized_slot: PanelSlot | None = None
        self._slots_by_recency: list[PanelSlot] = list(_COLLAPSE_ORDER)  # oldest first
        self._collapsed_slot: PanelSlot | None = None
        self.layout_policy: LayoutPolicy | None = None
        self.column_splitter.setStretchFactor(1, 1)
        self.setLayout(create_row_layout(self.column_splitter, margin=10))
        self._document_key: object = None
        self._lesson_step_key: object = None
        self._layout_key: object = None
        self._unpainted_view: View | None = None  # refreshed, and to be painted in the next frame

    def _create_panel(self, slot: PanelSlot, parent: QSplitter) -> TabbedPanel:
        specs = [spec for spec in self.specs.values() if spec.slot == slot]
        panel = TabbedPanel(self._context, specs, parent, auto_hide_header=slot == "stage")
        panel.maximize_requested.connect(
            lambda: self.maximize_panel(None if self.maximized_slot else slot)
        )
        panel.view_selected.connect(self._report_view_selection)
        return panel

    def _report_view_selection(self, view_id: str) -> None:
        for slot in RIGHT_SLOTS:
            if self.panels[slot].underMouse():  # Its link, such as Pin, may select the view.
                self._record_slot_use(slot)
        self._record_slot_use(self.specs[view_id].slot)
        if self.layout_policy:
            self.layout_policy.handle_view_selection(view_id)

    def _record_slot_use(self, slot: PanelSlot) -> None:
        self._slots_by_recency.sort(key=lambda other: other == slot)

    def get_view_spec(self, view_id: str) -> ViewSpec:
        if view_id not in self.specs:
            raise InputError(f"There is no view “{view_id}”. There are: {', '.join(self.specs)}.")
        return self.specs[view_id]

    def get_view(self, view_id: str) -> View:
        """Return the view `view_id`, whether or not it is visible."""
        return self.panels[self.get_view_spec(view_id).slot].get_view(view_id)

    def select_view(self, view_id: str) -> None:
        """Select the tab of `view_id` in the next frame, leaving the other panels as they are."""
        self.panels[self.get_view_spec(view_id).slot].select_view(view_id)

    def show_view(self, view_id: str, display_option: str = "") -> View:
        """Make the view `view_id` visible, synchronise it and return it."""
        self._update_tab_selection()
        spec = self.get_view_spec(view_id)
        if not spec.is_applicable(self.session):
            raise InputError(
                f"“{spec.title}” does not apply to this model ({self.session.document.model_name})."
            )
        self.panels[spec.slot].select_view(view_id)
        central_spec = self.panels["stage"].current_spec
        if central_spec and (
            central_spec.hides_left
            if spec.slot == "left"
            else central_spec.hides_right and spec.slot in RIGHT_SLOTS
        ):
            self.select_view(CANVAS_VIEW_ID)  # The central view hid this slot.
        if self.maximized_slot != spec.slot:
            self.maximized_slot = None
        self.sync_with_session()
        view = self.get_view(view_id)
        if display_option:
            view.apply_display_option(display_option)
        return view

    def list_visible_specs(self) -> list[ViewSpec]:
        return [
            panel.current_spec
            for panel in self.panels.values()
            if panel.current_spec and panel.isVisibleTo(self) and not panel.is_collapsed
        ]

    @property
    def is_maximized(self) -> bool:
        return self.maximized_slot is not None

    def toggle_maximized_panel(self) -> None:
        """Restore the panels, or maximise the one with keyboard focus, else the central one."""
        focused = self._context.focusWidget()
        focused_slots = (
            slot for slot, panel in self.panels.items() if focused and panel.isAncestorOf(focused)
        )
        self.maximize_panel(None if self.is_maximized else next(focused_slots, "stage"))

    def maximize_panel(self, slot: PanelSlot | None) -> None:
        self.maximized_slot = slot
        if self.layout_policy:
            self.layout_policy.handle_maximization(slot)
        self.session.request_frame()

    def sync_with_session(self) -> None:
        self._update_tab_selection()
        allowed_slots = self.layout_policy.select_views() if self.layout_policy else self.panels
        for panel in self.panels.values():
            panel.update_current_spec()
        if self.maximized_slot and not self.panels[self.maximized_slot].current_spec:
            self.maximized_slot = None
        visible_slots = [slot for slot in allowed_slots if self._is_slot_visible(slot)]
        self._keep_focus(visible_slots)
        self.stage_splitter.setVisible(visible_slots != ["left"])
        self.right_splitter.setVisible(any(slot in visible_slots for slot in RIGHT_SLOTS))
        for slot, panel in self.panels.items():
            panel.setVisible(slot in visible_slots)
        if self.hasFocus() and "stage" in visible_slots:
            self.panels["stage"].setFocus()
        self._update_collapsed_panel(visible_slots)
        self._update_splitter_sizes()
        self._sync_visible_panels(visible_slots)

    def _sync_visible_panels(self, visible_slots: list[PanelSlot]) -> None:
        """In paced frames, the middle view refreshes with one group and repaints with the other."""
        unpainted_view, self._unpainted_view = self._unpainted_view, None
        if unpainted_view:
            unpainted_view.update()
        deferred_group = self.session.refresh_pacer.deferred_group
        for slot in visible_slots:
            panel = self.panels[slot]
            view, group = panel.current_view, "upper" if slot == "top" else "lower"
            if not (deferred_group and self._can_defer_refresh(slot)):
                self._sync_panel(panel)
            elif slot == "middle" and deferred_group == group and isinstance(view, PaintedView):
                with view.discard_repaint_requests():
                    self._sync_panel(panel)
                self._unpainted_view = view
            elif group != deferred_group and view is not unpainted_view:
                self._sync_panel(panel)

    def _update_collapsed_panel(self, visible_slots: list[PanelSlot]) -> None:
        """In a low window, reduce the least recently used of three right panels to its tabs."""
        specs = (self.panels[slot].current_spec for slot in RIGHT_SLOTS)
        is_low = self.height() < scale_length(MIN_THREE_PANEL_HEIGHT)
        # Neither the size of an export nor that before the first layout is the user's window.
        if not (self.session.is_realtime and self.isVisible()):
            is_low = self._collapsed_slot is not None
        needs_collapse = (
            self.layout_policy is None
            and is_low
            and all(slot in visible_slots for slot in RIGHT_SLOTS)
            and not all(spec and self.session.is_view_in_step(spec.id) for spec in specs)
        )
        collapsed_slot = self._slots_by_recency[0] if needs_collapse else None
        if collapsed_slot != self._collapsed_slot:
            self._collapsed_slot = collapsed_slot
            for slot in RIGHT_SLOTS:
                self.panels[slot].set_collapsed(slot == collapsed_slot)
            self.reset_right_heights()

    def reset_right_heights(self) -> None:
        self.right_splitter.setSizes([self.height() * weight for weight in RIGHT_HEIGHT_WEIGHTS])

    def _can_defer_refresh(self, slot: PanelSlot) -> bool:
        """Whether the panel in `slot` may skip a paced frame."""
        panel = self.panels[slot]
        return (
            slot in RIGHT_SLOTS
            and not (self.is_maximized or panel.underMouse())
            and panel.shows_current_revision
        )

    def _find_column_filling_slot(self) -> PanelSlot | None:
        for slot in RIGHT_SLOTS:
            if any(view.fills_column for view in self.panels[slot].views.values()):
                return slot
        return None

    def _keep_focus(self, visible_slots: list[PanelSlot]) -> None:
        """Take the focus from a panel before it hides: Qt would pass it to the next button."""
        focused = self._context.focusWidget()
        hidden_panels = (panel for slot, panel in self.panels.items() if slot not in visible_slots)
        if focused and any(panel.isAncestorOf(focused) for panel in hidden_panels):
            self.setFocus()

    def _is_slot_visible(self, slot: PanelSlot) -> bool:
        central_spec = self.panels["stage"].current_spec
        if self.maximized_slot:
            return slot == self.maximized_slot
        if slot in RIGHT_SLOTS and self._find_column_filling_slot() not in (None, slot):
            return False
        has_lesson = self.session.player or self.session.lesson_editor
        if slot == "left" and central_spec and central_spec.hides_left and not has_lesson:
            return False
        return self.panels[slot].current_spec is not None and not (
            central_spec and central_spec.hides_right and slot in RIGHT_SLOTS
        )

    def is_view_concealed(self, spec: ViewSpec) -> bool:
        """Whether the view of `spec` would reveal a result that the lesson withholds."""
        player = self.session.player
        if player is None or not player.is_result_hidden:
            return False
        question = player.step.question
        return spec.reveals_answer or (question is not None and spec.id in question.hide)

    def _sync_panel(self, panel: TabbedPanel) -> None:
        spec = panel.current_spec
        assert spec is not None
        is_concealed = self.is_view_concealed(spec)
        is_outlined = not (is_concealed or self.session.is_presenting)
        panel.sync_with_session(
            is_concealed,
            is_outlined and self.session.is_view_in_step(spec.id),
            self.maximized_slot is not None,
        )

    def _update_tab_selection(self) -> None:
        """Reset the tabs when the document is replaced; select a lesson step's views on entry."""
        session, player = self.session, self.session.player
        document_key = (session.editor, type(session.document))
        if document_key != self._document_key:
            self._document_key, self.maximized_slot = document_key, None
            self._slots_by_recency = list(_COLLAPSE_ORDER)
            for panel in self.panels.values():
                panel.selected_view_id = ""
        step_key = player and (player, player.step_entry_count)
        if step_key != self._lesson_step_key:
            self._lesson_step_key = step_key
            if player:
                self.show_step_views(player.step.show)

    def show_step_views(self, view_references: tuple[str, ...]) -> None:
        self.panels["stage"].selected_view_id = self.panels["left"].selected_view_id = ""
        for view_id, _, display_option in (view_id.partition(":") for view_id in view_references):
            spec = self.get_view_spec(view_id)
            self.panels[spec.slot].set_selected_view(view_id)
            self._record_slot_use(spec.slot)
            if display_option and spec.is_applicable(self.session):
                with self.session.report_input_errors():
                    self.panels[spec.slot].get_updated_view(view_id).apply_display_option(
                        display_option
                    )

    def _update_splitter_sizes(self) -> None:
        """Reset the splitter sizes when the size or scale changes; otherwise keep the user's."""
        if self.layout_policy:
            self._layout_key = None
            self.layout_policy.update_splitters()
        elif self._layout_key != (self.size(), scale_length(100)):
            self._layout_key = (self.size(), scale_length(100))
            left, right = max(scale_length(290), self.width() * 21 // 100), self.width() * 29 // 100
            self.stage_splitter.setStretchFactor(0, 1)
            self.stage_splitter.setOrientation(Qt.Orientation.Horizontal)
            self.right_splitter.setOrientation(Qt.Orientation.Vertical)
            self.column_splitter.setSizes([left, self.width() - 30 - left])
            self.stage_splitter.setSizes([self.width() - 40 - left - right, right])
            self.reset_right_heights()


def _create_splitter(orientation: Qt.Orientation, parent: QWidget) -> QSplitter:
    return QSplitter(orientation, parent, handleWidth=10, childrenCollapsible=False)
