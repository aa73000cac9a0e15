"""The editor's panel layout: it shows the selected step's views, and records each choice."""

from typing import Any, cast

from PySide6.QtCore import Qt

from core.lessons.authoring.editor import LessonEditor
from core.lessons.schema import LessonStep, get_view_id
from gui.shell.context import CANVAS_VIEW_ID
from gui.shell.registry import PanelSlot, ViewSpec
from gui.shell.session import Session
from gui.shell.window.panel_area import RIGHT_SLOTS, PanelArea
from gui.widgets.theme import scale_length

WIDE_LAYOUT_WIDTH = 1240  # below it, the right column holds only the views that the step shows


class _ExtraViewSession:
    """A session whose step also names `view_id`. Some views apply only to such a step."""

    def __init__(self, session: Session, view_id: str) -> None:
        self._session, self._view_id = session, view_id

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def is_view_in_step(self, view_id: str) -> bool:
        return view_id == self._view_id or self._session.is_view_in_step(view_id)


class EditorLayout:
    """A `LayoutPolicy`."""

    def __init__(self, area: PanelArea) -> None:
        self._area, self._session = area, area.session
        self._editor: LessonEditor | None = None
        self._selection_key: object = None
        self._sizes_key: object = None
        self._left_tab = (0, "")  # (step index, view id), kept when that step's canvas reloads
        self._display_options: dict[str, str] = {}  # the last seen, by view id
        self._gesture = object()

    def set_editor(self, editor: LessonEditor | None) -> None:
        area = self._area
        if editor is not self._editor or (editor and area.layout_policy is None):
            self._editor, self._selection_key, self._sizes_key = editor, None, None
            self._left_tab = (0, "")
            if editor or area.layout_policy is self:
                area.layout_policy = self if editor else None
            self._session.request_frame()

    def list_view_specs(self) -> list[ViewSpec]:
        """The views that the selected step may show."""
        specs = (s for s in self._area.specs.values() if s.needs_network and s.id != "learn")
        session = self._session
        return [
            s for s in specs if s.is_applicable(cast(Session, _ExtraViewSession(session, s.id)))
        ]

    def set_view_shown(self, view_id: str, is_shown: bool) -> None:
        """A panel shows one view, so `view_id` replaces the step's other view in its panel."""
        if (editor := self._editor) is None:
            return
        specs, step = self._area.specs, editor.step
        if is_shown and view_id in map(get_view_id, step.show):
            return
        slot = specs[view_id].slot
        other_ids = {spec.id for spec in specs.values() if spec.slot != slot}
        show = [name for name in step.show if get_view_id(name) in other_ids]
        show += [view_id] if is_shown else []
        self._gesture = object()
        editor.set_field("show", tuple(show), "choice of views", self._gesture)
        if step.layout:  # It overrides `show` in a presentation, so it follows the change.
            layout = [name for name in step.layout if get_view_id(name) in other_ids]
            layout += [view_id] if is_shown else []
            if slot == "stage":
                layout = [
                    view_id if is_shown else CANVAS_VIEW_ID,
                    *(n for n in layout if n != view_id),
                ]
            editor.set_field("layout", tuple(layout), "choice of views", self._gesture)
        self._display_options[view_id] = ""
        self._session.request_frame()

    def handle_view_selection(self, view_id: str) -> None:
        editor, spec = self._editor, self._area.specs[view_id]
        if editor is None or self._session.slide or editor is not self._session.lesson_editor:
            return
        if spec.slot == "left":  # These tabs hold the tools with which a step is built.
            self._left_tab = (editor.step_index, view_id)
        elif view_id == CANVAS_VIEW_ID:
            stage = self._area.panels["stage"]
            if stage.current_spec is not spec:  # The step lists the canvas only if it must.
                self.set_view_shown(view_id, stage.default_spec is not spec)
        elif spec.is_applicable(self._session):
            self.set_view_shown(view_id, True)

    def handle_maximization(self, slot: PanelSlot | None) -> None:
        """An enlarged panel is not part of the step."""

    def record_display_options(self) -> None:
        """Store a shown view's option, such as its experiment, once the author changes it."""
        if (editor := self._editor) is None or self._get_selection_key() != self._selection_key:
            return
        for spec in self._area.list_visible_specs():
            view = self._area.panels[spec.slot].views.get(spec.id)
            option = view.get_display_option() if view else ""
            if option and self._display_options.setdefault(spec.id, option) != option:
                is_new_view = not self._display_options[spec.id]
                self._display_options[spec.id] = option
                show = [name for name in editor.step.show if get_view_id(name) != spec.id]
                gesture = self._gesture if is_new_view else None
                editor.set_field("show", (*show, f"{spec.id}:{option}"), "choice of views", gesture)
                self._selection_key = self._get_selection_key()

    def _get_selection_key(self) -> object:
        return self._editor and (self._session.editor, self._editor.step.show)

    def select_views(self) -> list[PanelSlot]:
        area, editor = self._area, self._editor
        if editor is None or editor is not self._session.lesson_editor:
            return list(area.panels)
        if self._selection_key != (key := self._get_selection_key()):
            self._selection_key = key
            self._select_step_views(editor.step)
            index, view_id = self._left_tab
            self._left_tab = (editor.step_index, view_id if index == editor.step_index else "")
            area.panels["left"].set_selected_view(self._left_tab[1])
        is_wide = area.width() >= scale_length(WIDE_LAYOUT_WIDTH)
        shown_ids = set(map(get_view_id, editor.step.show))
        shown_slots = {spec.slot for spec in area.specs.values() if spec.id in shown_ids}
        return ["left", "stage", *(s for s in RIGHT_SLOTS if is_wide or s in shown_slots)]

    def _select_step_views(self, step: LessonStep) -> None:
        area = self._area
        area.show_step_views(tuple(name for name in step.show if get_view_id(name) in area.specs))
        self._display_options = {
            k: v for k, v in self._display_options.items() if not v and k in step.show
        }

    def update_splitters(self) -> None:
        area = self._area
        width, has_right_column = area.column_splitter.width(), not area.right_splitter.isHidden()
        if self._sizes_key != (key := (width, area.height(), has_right_column)):
            self._sizes_key = key
            is_narrow = has_right_column and width < scale_length(900)
            left = max(scale_length(244 if is_narrow else 284), width * 26 // 100)
            right = max(scale_length(256), (width - left) * 40 // 100)
            area.stage_splitter.setOrientation(Qt.Orientation.Horizontal)
            area.column_splitter.setSizes([left, width - 10 - left])
            area.stage_splitter.setSizes([width - 20 - left - right, right])
            area.reset_right_heights()
