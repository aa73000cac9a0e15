"""Export of a run or a lesson as a looping GIF, recorded from a second, offscreen window."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, override

from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QImage, QRegion
from PySide6.QtWidgets import QPushButton

from core.document.document import Document, is_shallow_equal
from core.document.edits import apply_edit
from core.document.replay import describe_truncation, rewind_if_ended, run_to_completion
from core.files.disk import replace_file
from core.files.gif import GifWriter, RgbPixels
from core.jobs import Job, scale_progress
from core.lessons.player import LessonPlayer
from core.limits import SizeLimit
from core.models.catalog import get_model
from gui.shell.registry import Feature
from gui.shell.window.main_window import MainWindow
from gui.shell.window.panel_area import PanelArea
from gui.teaching.export.recorder import (
    Recorder,
    copy_player,
    open_recording_window,
    read_pixels,
    with_fixed_theme,
)
from gui.teaching.lessons.panel import LessonPanel

FRAME_DURATION_MS = 50  # GIF delays are multiples of 10 ms.
MIN_RUN_SECONDS, MAX_RUN_SECONDS = 1.0, 20.0
DURATION_LIMIT = SizeLimit(1800, "seconds in an animation")


class RecordingLayout(NamedTuple):
    view_ids: Sequence[str] = ()  # The tabs to activate.
    enlarged_view_id: str = ""  # The view that fills the frame, if any.
    includes_left_panel: bool = False
    size: tuple[int, int] = (1280, 620)  # Of the panel area, including the left panel.


def get_recording_layout(panel_area: PanelArea) -> RecordingLayout:
    """Return the layout that matches the currently visible views."""
    view_ids = [
        spec.id
        for spec in panel_area.list_visible_specs()
        if spec.slot != "left" and not spec.hides_right
    ]
    return RecordingLayout(view_ids, view_ids[0] if panel_area.maximized_slot and view_ids else "")


@with_fixed_theme
def record_run(
    features: Feature,
    start_document: Document,
    path: Path,
    layout: RecordingLayout,
    speed: float | None = None,
    min_clock: int = 0,
) -> Job[str]:
    """Write the run to `path` as a GIF, and return `describe_truncation` of its timeline.

    If the initial state is already converged, noise is added first, so that the run is not empty.
    """
    initial_document = rewind_if_ended(start_document)
    perturbation = get_model(initial_document).perturbation
    cue = (
        apply_edit(perturbation, initial_document)
        if initial_document.has_ended and perturbation is not None
        else initial_document
    )
    timeline = yield from scale_progress(run_to_completion(cue, min_clock), 0, 0.05)
    update_count = timeline.head.clock - cue.clock
    duration_seconds = min(
        max(update_count / (speed or cue.ticks_per_second), MIN_RUN_SECONDS), MAX_RUN_SECONDS
    )
    yield 0.05  # Creating the window fills a slice.
    with _open_recorder(features, initial_document, path, layout) as recorder:
        session = recorder.session
        yield from recorder.show_views(layout)
        if cue is not initial_document:
            yield from recorder.record_duration(1.0)
            session.editor.restart_timeline(cue, "noise")
        yield from recorder.record_duration(1.0)
        session.playback.speed_override = update_count / duration_seconds
        session.playback.start_playback(update_count)
        start_time = session.time
        while session.playback.is_running:
            recorder.progress = 0.05 + 0.9 * min(
                1.0, (session.time - start_time) / duration_seconds
            )
            yield from recorder.record_frame()
        yield from recorder.record_duration(2.5)
    return describe_truncation(timeline)


@with_fixed_theme
def record_lesson(features: Feature, source_player: LessonPlayer, path: Path) -> Job[None]:
    """Write the whole lesson to `path` as a GIF, with the timing of Play all."""
    player = copy_player(source_player)
    layout = RecordingLayout(includes_left_panel=True)
    with _open_recorder(features, player.editor.document, path, layout) as recorder:
        recorder.session.set_lesson_player(player)
        player.is_autoplaying = True
        yield from recorder.show_views(layout)
        while player.is_autoplaying:
            recorder.progress = (player.step_index + 0.5 * player.has_played) / len(
                player.lesson.steps
            )
            yield from recorder.record_frame()
        yield from recorder.record_duration(1.0)


@contextmanager
def _open_recorder(
    features: Feature, document: Document, path: Path, layout: RecordingLayout
) -> Iterator[GifRecorder]:
    """Yield a recorder for `document`. `path` is written only if the block raises no exception."""
    with (
        replace_file(path) as temporary_path,
        temporary_path.open("wb") as file,
        open_recording_window(features, document) as window,
    ):
        recorder = GifRecorder(window, GifWriter(file), layout)
        yield recorder
        recorder.writer.finish_file()


class GifRecorder(Recorder):
    def __init__(self, window: MainWindow, writer: GifWriter, layout: RecordingLayout) -> None:
        super().__init__(window)
        self.writer, self.progress, self.panel_area = writer, 0.05, window.panel_area
        self.panel_area.setFixedSize(*layout.size)
        window.setFixedSize(self.panel_area.size() + QSize(0, 200))
        self._includes_left_panel = layout.includes_left_panel
        self._rendered_dependencies: tuple[object, ...] = ()
        self._frame_count = self._pending_render_count = self._view_count = 0

    @override
    def sync_views(self) -> None:
        self.panel_area.sync_with_session()
        view_count = sum(len(panel.views) for panel in self.panel_area.panels.values())
        if view_count != self._view_count:
            self._view_count = view_count
            self._hide_controls()

    def show_views(self, layout: RecordingLayout) -> Job[None]:
        for panel in self.panel_area.panels.values():  # one view per slice
            yield self.progress
            panel.update_current_spec()
            if panel.current_spec:
                panel.get_updated_view(panel.current_spec.id).sync_with_session()
        yield self.progress
        self.panel_area.sync_with_session()
        yield self.progress
        self.window.show()
        for view_id in filter(None, [*layout.view_ids, layout.enlarged_view_id]):
            self.panel_area.show_view(view_id)
            yield self.progress
        self.panel_area.maximize_panel(
            self.panel_area.get_view_spec(layout.enlarged_view_id).slot
            if layout.enlarged_view_id
            else None
        )

    def record_duration(self, duration_seconds: float) -> Job[None]:
        for _ in range(round(1000 * duration_seconds / FRAME_DURATION_MS)):
            yield from self.record_frame()

    def record_frame(self) -> Job[None]:
        self._frame_count += 1
        DURATION_LIMIT.check_amount(self._frame_count * FRAME_DURATION_MS // 1000)
        self.advance_clock(FRAME_DURATION_MS / 1000)
        yield from self.finish_pending_tasks()
        views = [self.panel_area.get_view(spec.id) for spec in self.panel_area.list_visible_specs()]
        dependencies = tuple((view, view.isVisible(), view.get_dependencies()) for view in views)
        # Qt updates layouts one event-loop iteration late, so render a change twice, then skip.
        self._pending_render_count = (
            self._pending_render_count - 1
            if is_shallow_equal(dependencies, self._rendered_dependencies)
            else 2
        )
        if self._pending_render_count > 0:
            self._rendered_dependencies, pixels = dependencies, self._capture_pixels()
            yield self.progress
            self.writer.add_frame(pixels)
        self.writer.extend_duration(FRAME_DURATION_MS)

    def _hide_controls(self) -> None:
        controls = [
            button
            for button in self.panel_area.findChildren(QPushButton)
            if button.property("role") == "quiet"
        ]
        for panel in self.panel_area.findChildren(LessonPanel):
            controls += [panel.back_button, panel.autoplay_button, panel.next_button]
        for control in controls:
            control.hide()

    def _capture_pixels(self) -> RgbPixels:
        left_panel = self.panel_area.panels["left"]
        left_offset = (
            0
            if self._includes_left_panel or not left_panel.isVisible()
            else left_panel.width() + 10
        )
        area = self.panel_area.rect().adjusted(left_offset, 0, 0, 0)
        image = QImage(area.size(), QImage.Format.Format_RGB32)
        self.panel_area.render(image, QPoint(), QRegion(area))
        return read_pixels(image)
