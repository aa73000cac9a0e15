"""A tabbed panel that shows one of its slot's views that apply to the current document."""

import math
from functools import partial
from typing import cast, override

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from gui.shell.context import WindowContext
from gui.shell.registry import ViewSpec
from gui.shell.session import Session
from gui.shell.view import View
from gui.shell.view_session import ViewSession
from gui.widgets.factories import (
    MAX_WIDGET_SIZE,
    create_button,
    create_column_layout,
    create_frame,
    create_label,
    create_menu_button,
    create_row_layout,
    set_icon,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.pixmap_cache import is_raster_painter
from gui.widgets.plots.loading import import_plot_library
from gui.widgets.tasks import Task
from gui.widgets.theme import get_brush, get_font, get_pen, get_theme, measure_text, scale_length
lazy from core.tables import format_text
lazy from gui.shell.tables import copy_table, fill_table_menu

TAB_GAP = 14


@guard_event_handlers
class TabbedPanel(QWidget):
    maximize_requested = Signal()
    view_selected = Signal(str)  # by the user, as opposed to a lesson step

    def __init__(
        self, context: WindowContext, specs: list[ViewSpec], parent: QWidget, auto_hide_header: bool
    ) -> None:
        """With `auto_hide_header`, the header is hidden while only one view applies."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # Qt skips the widgets behind it
        self._context, self.session = context, context.session
        self.specs, self._auto_hide_header = specs, auto_hide_header
        self.views: dict[str, View] = {}
        self._view_sessions: dict[str, ViewSession] = {}
        self.applicable_specs: list[ViewSpec] = []
        self.current_spec: ViewSpec | None = None
        self.selected_view_id = ""  # the tab that the user or a lesson selected
        self.is_highlighted = False
        self.is_collapsed = False  # whether only the tabs are displayed
        self.waits_for_plot_library = False  # if so, the panel stays blank until it is imported
        self._was_painted = False
        self._import_task: Task | None = None
        self._tabs: dict[str, QPushButton] = {}  # created when their view first applies
        self._overflow_menu = QMenu(self)
        self._overflow_button = create_menu_button("More", "Other views", self._overflow_menu)
        self._overflow_button.setProperty("role", "tab")
        self._overflow_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._headline_label = create_label(role="headline")
        self._headline_label.setAlignment(
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        )
        self._maximize_button = create_button(
            "", "Fill the window with this panel", self.maximize_requested.emit, "quiet"
        )
        self.table_menu = QMenu(self)
        self.table_menu.aboutToShow.connect(self._fill_table_menu)
        self.table_button = create_button(
            "", "Copy this table as text, Markdown or LaTeX, or export it as CSV", None, "quiet"
        )
        self.table_button.setMenu(self.table_menu)
        # Qt sends the button no leave event while its menu is open.
        self.table_menu.aboutToHide.connect(
            lambda: self.table_button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        )
        self._has_table = self._has_table_button = False
        self._placeholder_label = create_label(
            "Hidden until you have made your prediction", "muted", wrap=True
        )
        self._placeholder_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._header_layout = create_row_layout(
            self._overflow_button, None, self._headline_label, spacing=TAB_GAP
        )
        self._header = create_frame(self._header_layout)
        self._header.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._body_layout = create_column_layout(self._header, self._placeholder_label, spacing=6)
        self.set_collapsed(False)
        self._body_layout.setStretch(1, 1)
        self.setLayout(self._body_layout)
        self._maximize_button.setParent(self)
        self.table_button.setParent(self)
        self._layout_key: object = None
        self._headline_width = 0

    def get_view(self, view_id: str) -> View:
        """Return the view `view_id`, creating it on first use.

        A view that is not visible gets no snapshot from the frames, so it gets one here, if it
        applies. Until it is shown and refreshed, a command must not use its cached neuron indices.
        """
        spec = next(spec for spec in self.specs if spec.id == view_id)
        if view_id not in self.views:
            self._create_view(spec)
        elif not self.views[view_id].isVisible() and spec.is_applicable(self.session):
            self._view_sessions[view_id].update_snapshot()
        return self.views[view_id]

    def get_updated_view(self, view_id: str) -> View:
        """Return the view `view_id` with a new snapshot. It must refresh before the next event."""
        view = self.get_view(view_id)
        self._view_sessions[view_id].update_snapshot()
        return view

    @property
    def current_view(self) -> View | None:
        """The view of `current_spec`, if it has been created."""
        return self.views.get(self.current_spec.id) if self.current_spec else None

    @property
    def shows_current_revision(self) -> bool:
        """Whether `current_view` is visible, with valid neuron indices."""
        view = self.current_view
        return bool(
            view
            and view.isVisible()
            and self.session.is_current_revision(view.session.get_revision())
        )

    def _create_view(self, spec: ViewSpec) -> None:
        view_session = ViewSession(self.session, self._context.panel_area.sync_with_session)
        view = spec.factory(cast(Session, view_session))
        self.views[spec.id], self._view_sessions[spec.id] = view, view_session
        view.context = self._context
        view.setObjectName(spec.id)
        view.setAccessibleName(view.accessibleName() or spec.title)
        view.hide()
        self._body_layout.addWidget(view, 1)

    def select_view(self, view_id: str) -> None:
        """Select the tab of `view_id` on behalf of the user."""
        self.set_selected_view(view_id)
        self._layout_key = None  # A click on the current tab has unchecked it.
        self.view_selected.emit(view_id)
        self.session.request_frame()

    def set_selected_view(self, view_id: str) -> None:
        self.selected_view_id, self.waits_for_plot_library = view_id, False

    def set_collapsed(self, is_collapsed: bool) -> None:
        self.is_collapsed = is_collapsed
        self.setMaximumHeight(scale_length(27) + 14 if is_collapsed else MAX_WIDGET_SIZE)
        self._body_layout.setContentsMargins(14, 7, 12, 7 if is_collapsed else 10)

    def update_current_spec(self) -> None:
        """Recompute `applicable_specs` and `current_spec`."""
        session = self.session
        specs = [s for s in self.specs if not s.needs_network] if session.slide else self.specs
        self.applicable_specs = [spec for spec in specs if spec.is_applicable(session)]
        selected = (spec for spec in self.applicable_specs if spec.id == self.selected_view_id)
        self.current_spec = next(selected, None) or self.default_spec

    @property
    def default_spec(self) -> ViewSpec | None:
        """The view that is displayed while no tab is selected."""
        return min(
            self.applicable_specs, key=lambda s: not s.is_preferred(self.session), default=None
        )

    def sync_with_session(
        self, is_concealed: bool, is_highlighted: bool, is_maximized: bool
    ) -> None:
        if self.waits_for_plot_library and self._was_painted:
            task = self._import_task or self.session.start_job(import_plot_library(), lambda _: 0)
            self._import_task, self.waits_for_plot_library = task, task.is_active
        is_deferred = self.waits_for_plot_library and self.session.is_realtime
        is_blank = is_concealed or is_deferred or self.is_collapsed
        visible_view = (
            self.get_updated_view(self.current_spec.id)
            if self.current_spec and not is_blank
            else None
        )
        for view in self.views.values():
            if view is not visible_view and not view.isHidden():
                # Qt would pass the focus to the next button, and Space would then press that.
                if (focused := self.window().focusWidget()) and view.isAncestorOf(focused):
                    self.setFocus()
                view.hide()
                view.setEnabled(False)  # Cancels a held button, whose command has no revision.
        self._placeholder_label.setVisible(is_concealed and not self.is_collapsed)
        if visible_view:
            visible_view.sync_with_session()
            visible_view.setEnabled(True)
            visible_view.setVisible(True)
            if self.hasFocus() and visible_view.focusPolicy() == Qt.FocusPolicy.StrongFocus:
                visible_view.setFocus()
        headline = visible_view.headline if visible_view else ""
        self._headline_label.setText(headline)
        self._reserve_headline_width(headline)
        self._has_table = bool(visible_view and self.current_spec and self.current_spec.has_table)
        self._has_table_button = self._has_table and bool(
            visible_view and visible_view.has_table_button
        )
        layout_key = (
            self._has_table_button,
            self.applicable_specs,
            self.current_spec,
            self.session.player and self.session.player.step_index,
            is_highlighted,
            is_maximized,
            self.is_collapsed,
            get_theme(),
            self.width(),
            self._headline_width,
        )
        if layout_key != self._layout_key:
            self._layout_key, self.is_highlighted = layout_key, is_highlighted
            set_icon(
                self._maximize_button, "shrink" if is_maximized else "enlarge", get_theme().muted
            )
            if self._has_table_button:
                set_icon(self.table_button, "copy", get_theme().muted)
            self._layout_tabs(self._headline_width)
            self.update()

    def _reserve_headline_width(self, headline: str) -> None:
        """Reserve the headline's width with hysteresis, so that changing text moves no tabs."""
        required_width = math.ceil(measure_text(headline, 16, bold=True)[0]) + 2 if headline else 0
        if not (
            required_width
            <= self._headline_width
            <= required_width + scale_length(60) * bool(required_width)
        ):
            self._headline_width = required_width + scale_length(20) * bool(required_width)

    def _layout_tabs(self, headline_width: int) -> None:
        """Move tabs that do not fit to the overflow menu, except the current one."""
        self._maximize_button.setGeometry(
            self.width() - scale_length(27) - 6, 7, scale_length(27), scale_length(27)
        )
        self._maximize_button.raise_()
        self.table_button.setGeometry(
            self._maximize_button.geometry().translated(-scale_length(25), 0)
        )
        self.table_button.setVisible(self._has_table_button)
        self.table_button.raise_()
        buttons_width = scale_length(25) * (1 + self._has_table_button)
        self._header.setVisible(len(self.applicable_specs) > 1 or not self._auto_hide_header)
        self._header.setContentsMargins(0, 0, buttons_width, 0)
        metrics = QFontMetrics(get_font(13))
        widths = {
            spec.id: QFontMetrics(get_font(13, spec is self.current_spec)).horizontalAdvance(
                spec.title
            )
            + 2
            for spec in self.applicable_specs
        }
        header_width = self.width() - 26 - buttons_width
        # The current tab is never hidden, so the headline's reserved width shrinks to fit it.
        tab_width = widths.get(self.current_spec.id, 0) + TAB_GAP if self.current_spec else 0
        if len(self.applicable_specs) > 1:
            tab_width += metrics.horizontalAdvance("▾") + TAB_GAP
        headline_width = max(0, min(headline_width, header_width - tab_width))
        self._headline_label.setVisible(bool(headline_width))
        self._headline_label.setFixedSize(headline_width, scale_length(20))  # avoids relayouts
        available_width = header_width - headline_width
        overflow_width = metrics.horizontalAdvance("More ▾") + TAB_GAP * bool(headline_width)
        visible_specs = list(self.applicable_specs)
        while len(visible_specs) > 1 and sum(
            widths[s.id] + TAB_GAP for s in visible_specs
        ) > available_width - (
            overflow_width if len(visible_specs) < len(self.applicable_specs) else 0
        ):
            removable = (spec for spec in reversed(visible_specs) if spec is not self.current_spec)
            visible_specs.remove(min(removable, key=self._is_tab_in_task))
        next_tab = self._overflow_button
        for spec in reversed(self.specs):
            if spec.id in widths and spec.id not in self._tabs:
                self._insert_tab(spec, next_tab)
            if tab := self._tabs.get(spec.id):
                tab.setVisible(spec in visible_specs)
                tab.setChecked(spec is self.current_spec and not self.is_collapsed)
                tab.setFixedWidth(widths.get(spec.id, 0))
                next_tab = tab
        self._overflow_menu.clear()
        for spec in self.applicable_specs:
            if spec not in visible_specs:
                self._overflow_menu.addAction(spec.title, partial(self.select_view, spec.id))
        self._overflow_button.setVisible(len(visible_specs) < len(self.applicable_specs))
        is_overflowing = (
            sum(widths[spec.id] + TAB_GAP for spec in visible_specs) + overflow_width
            > available_width
        )
        self._overflow_button.setText("▾" if is_overflowing else "More ▾")

    def _insert_tab(self, spec: ViewSpec, next_tab: QPushButton) -> None:
        """Create the tab of `spec` before `next_tab`, in the layout and in the focus chain."""
        tab = create_button(spec.title, spec.tooltip, partial(self.select_view, spec.id), "tab")
        tab.setCheckable(True)
        tab.setObjectName(f"tab-{spec.id}")
        self._tabs[spec.id] = tab
        self._header_layout.insertWidget(self._header_layout.indexOf(next_tab), tab)
        self.setTabOrder(next_tab, tab)  # Qt can only move a widget behind another.
        self.setTabOrder(tab, next_tab)

    def _is_tab_in_task(self, spec: ViewSpec) -> bool:
        task = self.session.player.step.task if self.session.player else None
        return task is not None and task.mentions_tab(spec.title)

    def _fill_table_menu(self) -> None:
        if self.current_spec:
            fill_table_menu(self.table_menu, self._context, self.current_spec)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Copy arrives here only from a focused table, which takes it from the menu action."""
        if self._has_table and self.current_spec and event.matches(QKeySequence.StandardKey.Copy):
            copy_table(self._context, self.current_spec, format_text)
        else:
            super().keyPressEvent(event)

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._has_table:
            self.table_menu.popup(event.globalPos())

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.session.request_frame()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if self.waits_for_plot_library and not self._was_painted:
            self._was_painted = True
            self.session.request_frame()
        colors = get_theme()
        with QPainter(self) as painter:
            if self.rect().adjusted(9, 6, -9, -9).contains(event.rect()):
                painter.fillRect(event.rect(), colors.card)  # most frames only repaint the view
                return
            if is_raster_painter(painter):  # An exported figure may be transparent.
                painter.fillRect(event.rect(), colors.window)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                get_pen(colors.accent, 2.5) if self.is_highlighted else get_pen(colors.border)
            )
            painter.setBrush(get_brush(colors.card))
            inset = 1.5 if self.is_highlighted else 0.5
            painter.drawRoundedRect(
                QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 10, 10
            )
