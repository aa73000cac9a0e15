"""Plays a lesson offscreen, scene by scene, for the formats that lay out its text themselves."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, cast, override

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtWidgets import QWidget

from core.document.document import Document
from core.jobs import Job, scale_progress
from core.lessons.budget import Budget
from core.lessons.dry_run import execute_commands, substitute_facts
from core.lessons.player import COMMAND_DELAY_SECONDS, LessonPlayer
from core.lessons.schema import AdvanceCommand, LessonCommand, LessonStep
from gui.shell.registry import Feature, ViewSpec
from gui.shell.session import Session
from gui.shell.view_session import ViewSession
from gui.shell.window.main_window import MainWindow
from gui.teaching.export.figure_layout import get_figure_widget, get_overflow_size, resize_figure
from gui.teaching.export.recorder import (
    Recorder,
    copy_player,
    open_recording_window,
    suppress_repaints,
)
from gui.teaching.lessons.subject import list_subject_views

TICK_SECONDS = 0.05
MAX_TICKS_PER_SCENE = 400  # A longer scene is played in longer ticks.
MAX_VIEW_HEIGHT = 900  # A taller view would be illegible on a slide.
MAX_SETTLING_SECONDS = 20.0  # For a view's own animation, after the script has ended.

# Before the answer; the step as it plays; the solution of its task.
SceneKind = Literal["question", "play", "solution"]
# Given a step's views, with its subject first, returns the instances to create and their sizes.
ViewLayout = Callable[[Sequence[ViewSpec]], Sequence[tuple[ViewSpec, QSize]]]


class Scene(NamedTuple):
    kind: SceneKind
    step_index: int
    step: LessonStep  # with its placeholders substituted
    duration_seconds: float  # of the script, at the lesson's own speed
    solution_explanation: str = ""


class RecordedView:
    """An instance of a view outside the panels, so that its size is independent of the layout."""

    def __init__(self, window: MainWindow, host: QWidget, spec: ViewSpec, size: QSize) -> None:
        self.spec, self.size = spec, size
        self.is_concealed = False  # whether it would reveal the answer to the open question
        self._session, self._panel_area = window.session, window.panel_area
        self._view_session = ViewSession(window.session, self.sync_with_session)
        self.view = spec.factory(cast(Session, self._view_session))
        self.view.context = window
        self.view.setParent(host)
        self.view.resize(size)

    @property
    def widget(self) -> QWidget:
        return get_figure_widget(self.view)

    def sync_with_session(self) -> None:
        self.is_concealed = self._panel_area.is_view_concealed(self.spec)
        is_applicable = self.spec.is_applicable(self._session)
        if is_applicable and not self.is_concealed:
            self._view_session.update_snapshot()
            self.view.sync_with_session()
        self.view.setVisible(is_applicable and not self.is_concealed)

    def fit_content(self) -> bool:
        """Give the figure its size, plus the height that would scroll. Return if that changed."""
        if not self.view.isVisible():
            return False
        previous_size = self.view.size()
        resize_figure(self.view, self.size.expandedTo(QSize(0, self.widget.height())))
        height = min(self.widget.height() + get_overflow_size(self.view).height(), MAX_VIEW_HEIGHT)
        resize_figure(self.view, QSize(self.size.width(), height))
        return self.view.size() != previous_size


class SceneRecorder(Recorder):
    def __init__(self, window: MainWindow, player: LessonPlayer, layout: ViewLayout) -> None:
        super().__init__(window)
        self.player, self._layout = player, layout
        self.views: list[RecordedView] = []
        self.elapsed_seconds = 0.0  # since the start of the scene
        self._script_seconds = 0.0  # the value of `elapsed_seconds` when the script last ran
        self._tick_seconds = TICK_SECONDS
        self.session.changed.disconnect(window.sync_with_session)  # Its panels are not recorded.
        self.session.set_lesson_player(player)
        self._host = QWidget(window, Qt.WindowType.Window)
        self._host.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._host.resize(4096, 4096)
        suppress_repaints(self._host)
        self._host.show()

    @property
    def is_scene_finished(self) -> bool:
        is_settling = self.elapsed_seconds - self._script_seconds < MAX_SETTLING_SECONDS
        return not (self._is_script_running or (is_settling and self.session.is_busy))

    @property
    def _is_script_running(self) -> bool:
        return self.player.is_busy or self.player.playback.is_busy

    @override
    def sync_views(self) -> None:
        for view in self.views:
            view.sync_with_session()

    def advance_scene(self, seconds: float) -> Job[None]:
        """Play `seconds` of the scene, or the rest if that is less, and update the views."""
        end_seconds = self.elapsed_seconds + seconds - 1e-9
        while self.elapsed_seconds < end_seconds and not self.is_scene_finished:
            was_running, self.elapsed_seconds = (
                self._is_script_running,
                self.elapsed_seconds + self._tick_seconds,
            )
            self.advance_clock(self._tick_seconds)
            if was_running:
                self._script_seconds = self.elapsed_seconds
            yield self.progress
        yield from self._update_views()

    def finish_scene(self) -> Job[None]:
        while not self.is_scene_finished:  # The final state may start an animation in a view.
            yield from self.advance_scene(float("inf"))

    def record_step(self, index: int, write_scene: SceneWriter) -> Job[None]:
        player, step_count = self.player, len(self.player.lesson.steps)
        self.progress = index / step_count
        yield from scale_progress(player.prepare_step(index), self.progress, self.progress)
        self._remove_views()
        player.enter_step(index)
        prepared, step = player.prepared_steps[index], player.step
        yield from self._create_views(step)
        if step.question:
            yield from self._record_scene(Scene("question", index, step, 0), write_scene)
            player.close_question()
        self.progress = (index + 0.3) / step_count
        duration_seconds = yield from self._measure_script(step.play, prepared.start)
        yield from self._record_scene(Scene("play", index, step, duration_seconds), write_scene)
        if step.task:
            self.progress = (index + 0.7) / step_count
            duration_seconds = yield from self._measure_script(
                step.task.solution, prepared.after_play
            )
            player.show_solution()
            explanation = substitute_facts(step.task.reason, prepared.end)
            scene = Scene("solution", index, step, duration_seconds, explanation)
            yield from self._record_scene(scene, write_scene)

    def _record_scene(self, scene: Scene, write_scene: SceneWriter) -> Job[None]:
        self.elapsed_seconds = self._script_seconds = 0.0
        self._tick_seconds = max(TICK_SECONDS, scene.duration_seconds / MAX_TICKS_PER_SCENE)
        yield from self._update_views()
        yield from write_scene(self, scene)

    def _measure_script(self, commands: Sequence[LessonCommand], document: Document) -> Job[float]:
        seconds = COMMAND_DELAY_SECONDS * len(commands)
        for command in commands:
            job = execute_commands([command], document, Budget())
            result = yield from scale_progress(job, self.progress, self.progress)
            if isinstance(command, AdvanceCommand):
                speed = self.player.step.speed or document.ticks_per_second
                seconds += (result.clock - document.clock) / speed
            document = result
        return seconds

    def _remove_views(self) -> None:
        for recorded in self.views:
            recorded.view.hide()
            recorded.view.deleteLater()
            # The command line has no event loop, which would otherwise delete it.
            QCoreApplication.sendPostedEvents(recorded.view, QEvent.Type.DeferredDelete)
        self.views = []

    def _create_views(self, step: LessonStep) -> Job[None]:
        options = dict(name.split(":", 1) for name in (*step.show, *step.layout) if ":" in name)
        specs = self.window.panel_area.specs
        view_ids = [] if step.slide else list_subject_views(step, specs)
        if not step.layout or len(view_ids) > 2:  # The central view needs the wide column.
            view_ids.sort(key=lambda view_id: specs[view_id].slot != "stage")
        for spec, size in self._layout([specs[view_id] for view_id in view_ids]):
            self.views.append(recorded := RecordedView(self.window, self._host, spec, size))
            if options.get(spec.id) and spec.is_applicable(self.session):
                recorded.view.apply_display_option(options[spec.id])
            yield self.progress

    def _update_views(self) -> Job[None]:
        yield from self.finish_pending_tasks()
        if sum(view.fit_content() for view in self.views):
            yield from self.finish_pending_tasks()


SceneWriter = Callable[[SceneRecorder, Scene], Job[None]]


def record_scenes(
    features: Feature, source_player: LessonPlayer, layout: ViewLayout, write_scene: SceneWriter
) -> Job[None]:
    """Call `write_scene` at the start of each scene. It must play the scene to its end."""
    player = copy_player(source_player)
    yield 0.0
    with open_recording_window(features, player.editor.document) as window:
        yield 0.0
        recorder = SceneRecorder(window, player, layout)
        for index in range(len(player.lesson.steps)):
            yield from recorder.record_step(index, write_scene)
