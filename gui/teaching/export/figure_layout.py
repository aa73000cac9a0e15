"""Selection and layout of the views in an exported figure."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from core.errors import InputError
from core.jobs import Job
from gui.shell.registry import ViewSpec
from gui.shell.view import PRIVATE_OBJECT_NAME, View
from gui.shell.window.panel_area import RIGHT_SLOTS, PanelArea
from gui.widgets.factories import MAX_WIDGET_SIZE
from gui.widgets.rendering.figures import ExportFigure, apply_figure_settings, draw_widget
from gui.widgets.rendering.settings import DEFAULT_SETTINGS, MIN_LAYOUT_SIZE, FigureSettings
from gui.widgets.tasks import Task
from gui.widgets.theme import get_font, get_theme, scale_length

CANVAS_AND_PLOT, ALL_PANELS = "canvas+plot", "panels"
MARGIN, HEADING_HEIGHT = 14, 30
MIN_VIEW_SIZE = (520, 340)  # For views from the right column.
MIN_PANELS_SIZE = QSize(960, 440)
MAX_EXTRA_SIZE = QSize(3000, 3000)


class WidgetPlacement(NamedTuple):
    widget: QWidget
    title: str
    headline: str
    position: QPoint


def list_subjects(panel_area: PanelArea) -> dict[str, str]:
    """Return the currently available figure subjects, as a mapping from id to label."""
    panel_area.sync_with_session()
    plot = panel_area.panels["top"].current_spec
    combined_label = f"The canvas and its plot: {plot.title}" if plot else "The canvas"
    specs = (spec for spec in panel_area.specs.values() if spec.is_applicable(panel_area.session))
    view_titles = {spec.id: spec.title for spec in specs if spec.id != "learn"}
    return (
        {CANVAS_AND_PLOT: combined_label, ALL_PANELS: "All the panels on show"}
        | view_titles
        | {"canvas": "The canvas"}
    )


def get_default_subject(panel_area: PanelArea) -> str:
    """Return the subject for the enlarged view or, if there is none, the central view."""
    spec = panel_area.panels[panel_area.maximized_slot or "stage"].current_spec
    return (
        spec.id if spec and (panel_area.maximized_slot or spec.id != "canvas") else CANVAS_AND_PLOT
    )


@contextmanager
def compose_figure(
    panel_area: PanelArea, subject: str, settings: FigureSettings = DEFAULT_SETTINGS
) -> Iterator[ExportFigure]:
    """Yield the figure of `subject`. Live views paint it, so it is valid only inside the block."""
    with ExitStack() as stack:
        stack.enter_context(_suspend_realtime(panel_area))
        stack.enter_context(_hide_private_widgets(panel_area))
        if subject == ALL_PANELS:
            if size := settings.compute_layout_size(MIN_PANELS_SIZE):
                stack.enter_context(_resize_panels(panel_area, size))
            figure = _create_panels_figure(panel_area, settings.transparent)
        else:
            specs = _activate_views(panel_area, subject)
            views = [stack.enter_context(_resize_for_export(panel_area, spec)) for spec in specs]
            titles = ["" if spec.slot == "stage" else spec.title for spec in specs]
            min_size = QSize(MIN_LAYOUT_SIZE.width() * len(views), MIN_LAYOUT_SIZE.height())
            if size := settings.compute_layout_size(min_size):
                _fit_row(views, titles, size)
            figure = _create_row_figure(views, titles, panel_area.session.document.title)
        yield apply_figure_settings(figure, settings)


def call_when_ready(panel_area: PanelArea, subject: str, on_ready: Callable[[], object]) -> Task:
    """Call `on_ready` once the views have their results, so that `compose_figure` won't block."""
    specs = [] if subject == ALL_PANELS else _activate_views(panel_area, subject)
    return panel_area.session.start_job(
        _finish_view_tasks(panel_area, specs), lambda _: on_ready(), "Finishing the figure"
    )


def _finish_view_tasks(panel_area: PanelArea, specs: list[ViewSpec]) -> Job[None]:
    for spec in specs:
        view = panel_area.get_view(spec.id)
        while True:
            if not (view.isVisible() and spec.is_applicable(panel_area.session)):
                raise InputError(f"“{spec.title}” was closed before its figure was finished.")
            view.sync_with_session()
            if not (view.task and view.task.is_active):
                break
            view.task.run_slice(0.001)
            yield view.task.progress


def flush_layout_requests() -> None:
    """Process the layout requests that Qt would defer to the next event-loop iteration."""
    for _ in range(3):  # Each layout can post a request for its parent.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@contextmanager
def _suspend_realtime(panel_area: PanelArea) -> Iterator[None]:
    """Clear `Session.is_realtime` inside the block, which hides the mouse hints."""
    session, was_realtime = panel_area.session, panel_area.session.is_realtime
    session.is_realtime = False
    try:
        yield
    finally:
        session.is_realtime = was_realtime
        session.request_frame()


@contextmanager
def _hide_private_widgets(panel_area: PanelArea) -> Iterator[None]:
    widgets = list(panel_area.findChildren(QWidget, PRIVATE_OBJECT_NAME))
    for widget in widgets:
        widget.hide()
    try:
        yield
    finally:
        for widget in widgets:
            widget.show()


def _activate_views(panel_area: PanelArea, subject: str) -> list[ViewSpec]:
    view_ids = [subject]
    if subject == CANVAS_AND_PLOT:
        panel_area.maximize_panel(None)
        panel_area.show_view("canvas")
        plot = panel_area.panels["top"].current_spec
        if plot and panel_area.panels["top"].is_collapsed:
            panel_area.show_view(plot.id)
        view_ids = (
            ["canvas", plot.id] if plot and panel_area.get_view(plot.id).isVisible() else ["canvas"]
        )
    for view_id in view_ids:
        if not panel_area.show_view(view_id).isVisible():
            raise InputError(
                f"“{panel_area.get_view_spec(view_id).title}” "
                "is hidden until the question is answered."
            )
    flush_layout_requests()
    return [panel_area.get_view_spec(view_id) for view_id in view_ids]


@contextmanager
def _resize_for_export(panel_area: PanelArea, spec: ViewSpec) -> Iterator[View]:
    """Yield the live view, with its zoom and options, temporarily enlarged to be legible."""
    view = panel_area.get_view(spec.id)
    original_size = view.size()
    try:
        _resize_view(
            view,
            original_size.expandedTo(QSize(*map(scale_length, MIN_VIEW_SIZE)))
            if spec.slot in RIGHT_SLOTS
            else original_size,
        )
        _resize_view(view, view.size() + get_overflow_size(view))
        yield view
    finally:
        view.resize(original_size)
        view.sync_with_session()


def get_overflow_size(view: View) -> QSize:
    """Return the extra size that the figure of `view` needs in order not to scroll."""
    areas = get_figure_widget(view).findChildren(QScrollArea)
    heights = (area.verticalScrollBar().maximum() for area in areas if area.isVisible())
    overflow = view.get_hidden_size().expandedTo(QSize(0, max(heights, default=0)))
    return overflow.boundedTo(MAX_EXTRA_SIZE)


def resize_figure(view: View, size: QSize) -> None:
    """Resize `view` so that its figure, which may be only a part of it, has `size`."""
    for _ in range(3):  # A responsive layout may show or hide controls at the new size.
        if (difference := size - get_figure_widget(view).size()).isNull():
            break
        view.resize(view.size() + difference)
        view.sync_with_session()
        flush_layout_requests()


def _resize_view(view: View, size: QSize) -> None:
    for _ in range(2):  # The result of a view's job can change its layout.
        view.resize(size)
        view.sync_with_session()
        while view.task and view.task.is_active:
            view.task.run_slice(math.inf)
        view.sync_with_session()
        flush_layout_requests()
    view.resize(size)


def _fit_row(views: list[View], titles: list[str], size: QSize) -> None:
    """Resize `views` so that their row figure has `size`. They share its width equally."""
    margin = scale_length(MARGIN)
    width = (size.width() - margin) // len(views) - margin
    for view, title in zip(views, titles, strict=True):
        heading_height = scale_length(HEADING_HEIGHT) if title else 0
        resize_figure(view, QSize(width, size.height() - 2 * margin - heading_height))
        _resize_view(view, view.size() + get_overflow_size(view))


@contextmanager
def _resize_panels(panel_area: PanelArea, size: QSize) -> Iterator[None]:
    original_size = panel_area.size()
    splitter_sizes = {each: each.sizes() for each in panel_area.findChildren(QSplitter)}
    try:
        panel_area.setFixedSize(size)
        for _ in range(2):  # The panels set their sizes first, and the views then follow.
            panel_area.sync_with_session()
            flush_layout_requests()
        yield
    finally:
        panel_area.setMinimumSize(0, 0)
        panel_area.setMaximumSize(MAX_WIDGET_SIZE, MAX_WIDGET_SIZE)
        panel_area.resize(original_size)
        panel_area.sync_with_session()
        for splitter, sizes in splitter_sizes.items():
            splitter.setSizes(sizes)


def _create_row_figure(views: list[View], titles: list[str], figure_title: str) -> ExportFigure:
    widgets = [get_figure_widget(view) for view in views]
    heading_heights = [scale_length(HEADING_HEIGHT) if title else 0 for title in titles]
    height = max(
        widget.height() + heading_height
        for widget, heading_height in zip(widgets, heading_heights, strict=True)
    )
    placements, x = [], scale_length(MARGIN)
    for view, widget, title, heading_height in zip(
        views, widgets, titles, heading_heights, strict=True
    ):
        y = scale_length(MARGIN) + (height + heading_height - widget.height()) // 2
        placements.append(WidgetPlacement(widget, title, title and view.headline, QPoint(x, y)))
        x += widget.width() + scale_length(MARGIN)

    def paint(painter: QPainter) -> None:
        for widget, title, headline, position in placements:
            draw_heading(painter, position, widget.width(), title, headline)
            draw_widget(painter, widget, position)

    return ExportFigure(QSize(x, height + 2 * scale_length(MARGIN)), paint, figure_title)


def get_figure_widget(view: View) -> QWidget:
    """Return the `figure` widget of `view`, which excludes its settings, or else `view` itself."""
    widget = getattr(view, "figure", None)
    return widget if isinstance(widget, QWidget) else view


def draw_heading(
    painter: QPainter, position: QPoint, width: int, title: str, headline: str
) -> None:
    """Draw `title` and `headline` above a widget of `width` that is drawn at `position`."""
    height = scale_length(HEADING_HEIGHT)
    heading_rect = QRect(position - QPoint(0, height), QSize(width, height))
    for text, text_color, alignment in (
        (title, get_theme().plain, Qt.AlignmentFlag.AlignLeft),
        (headline, get_theme().accent, Qt.AlignmentFlag.AlignRight),
    ):
        painter.setFont(get_font(15, bold=True))
        painter.setPen(text_color)
        painter.drawText(heading_rect, alignment | Qt.AlignmentFlag.AlignVCenter, text)


def _create_panels_figure(panel_area: PanelArea, is_transparent: bool) -> ExportFigure:
    panel_area.sync_with_session()
    flush_layout_requests()
    widgets: list[QWidget] = [panel_area]
    if is_transparent:  # The panel area and the panels themselves paint only backgrounds.
        children = (child for panel in panel_area.panels.values() for child in panel.children())
        widgets = [each for each in children if isinstance(each, QWidget) and each.isVisible()]

    def paint(painter: QPainter) -> None:
        for widget in widgets:
            draw_widget(painter, widget, widget.mapTo(panel_area, QPoint()))

    return ExportFigure(panel_area.size(), paint, panel_area.session.document.title)
