"""Reveals a slide, or a step's equations and then its worksheets, one line per click."""

from shiboken6 import isValid

from core.document.document import is_shallow_equal
from gui.shell.window.panel_area import PanelArea
from gui.teaching.lessons.equation import EquationWidget
from gui.teaching.lessons.slide import SlideView
from gui.views.worksheet import WorksheetPage

type LineWidget = EquationWidget | SlideView | WorksheetPage


class LineRevealer:
    def __init__(self, area: PanelArea) -> None:
        self._area, self._session = area, area.session
        self._override: bool | None = None  # the presenter's choice, which replaces `step.reveal`
        self._content_key: object = None
        self._extra_line_counts: dict[str, int] = {}  # by view id; the first line is always shown
        self._masked_widgets: dict[str, LineWidget] = {}  # by view id

    @property
    def is_enabled(self) -> bool:
        player = self._session.player
        if self._override is not None:
            return self._override
        return player is not None and player.step.reveal

    def toggle_enabled(self) -> None:
        self._override, self._content_key = not self.is_enabled, None
        self._session.request_frame()

    def find_next_view(self) -> str | None:
        """Return the id of the view with the next line. Worksheets wait for the step to play."""
        player = self._session.player
        has_played = player is None or player.has_played
        return next(
            (
                view_id
                for view_id, widget in self._masked_widgets.items()
                if (has_played or isinstance(widget, EquationWidget))
                and 1 + self._extra_line_counts.get(view_id, 0) < widget.line_count
            ),
            None,
        )

    def reveal_line(self, view_id: str) -> None:
        self._extra_line_counts[view_id] = self._extra_line_counts.get(view_id, 0) + 1
        self.sync_with_session()

    def sync_with_session(self) -> None:
        player = self._session.player
        content_key = (
            (player, player.step_entry_count) if player else self._session.timeline.start,
            None if player else self._session.document.clock,
        )
        if not is_shallow_equal(content_key, self._content_key):
            self._content_key, self._extra_line_counts = content_key, {}
        is_masking = self.is_enabled and not (
            player and (player.is_user_controlled or player.is_autoplaying)
        )
        self._set_masked_widgets(self._find_line_widgets() if is_masking else {})
        is_hiding = isinstance(
            self._masked_widgets.get(self.find_next_view() or ""), EquationWidget
        )
        if player and player.has_hidden_equations != is_hiding:
            player.has_hidden_equations = is_hiding
            self._session.request_frame()

    def remove_masks(self) -> None:
        self._set_masked_widgets({})

    def _set_masked_widgets(self, widgets: dict[str, LineWidget]) -> None:
        for widget in self._masked_widgets.values():
            if isValid(widget) and widget not in widgets.values():
                widget.set_line_limit(None)
        self._masked_widgets = widgets
        for view_id, widget in widgets.items():
            widget.set_line_limit(1 + self._extra_line_counts.get(view_id, 0))

    def _find_line_widgets(self) -> dict[str, LineWidget]:
        widgets: dict[str, LineWidget] = {}
        for spec in self._area.list_visible_specs():
            view = self._area.panels[spec.slot].views.get(spec.id)
            if isinstance(view, SlideView):
                widgets[spec.id] = view
            elif view:
                candidates: list[LineWidget] = [
                    *view.findChildren(EquationWidget),
                    *view.findChildren(WorksheetPage),
                ]
                # A replaced widget is disabled, and remains a child until it is deleted.
                if widget := next((w for w in candidates if w.isEnabled()), None):
                    widgets[spec.id] = widget
        return widgets
