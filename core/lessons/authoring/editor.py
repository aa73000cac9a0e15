"""An open lesson: its undo history, the selected step, and the canvas on which that is edited."""

from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from core.document.document import Document
from core.document.editor import ContentVersion, Editor
from core.document.edits import Edit
from core.document.playback import PlaybackController
from core.document.timeline import Timeline
from core.errors import InputError
from core.lessons.authoring import steps
from core.lessons.authoring.recording import Recording
from core.lessons.authoring.steps import Origin
from core.lessons.markup import render_plain_text
from core.lessons.reader import get_command_types
from core.lessons.schema import MAX_SPEED, MIN_SPEED, Lesson, LessonStep
from core.lessons.writer import estimate_encoded_size, is_same_value
from core.limits import MAX_LESSON_BYTES
from core.models.catalog import get_model
from core.models.hopfield.presets import create_three_neuron_network

# The field of the selected step that the canvas edits. The last two are recordings.
type Phase = Literal["setup", "play", "task.solution"]

MAX_HISTORY_LENGTH = 1000
MAX_SNAPSHOT_BYTES = 100_000  # a larger network is stored as the moves that build it
_revision_counter = count(1)


class HistoryEntry(NamedTuple):
    label: str
    lesson: Lesson
    revision: int
    step_indices: tuple[int, int]  # the selection in `lesson`, and in the version that replaced it

    @property
    def document(self) -> Document | None:
        """Unlike an `UndoEntry`, it has none to prepare: `load_canvas` follows its restoration."""
        return None


class LessonEditor:
    def __init__(self, lesson: Lesson, path: Path | None = None, is_saved: bool = True) -> None:
        self.lesson, self.path = lesson, path
        self.file_digest: str | None = None  # of `path`, when it was last loaded or saved
        self.revision = next(_revision_counter)
        self.saved_version = self.content_version if is_saved else None
        self.playable_lesson: Lesson | None = None  # the last version that had no error
        self.undo_stack: list[HistoryEntry] = []
        self.redo_stack: list[HistoryEntry] = []
        self._redo_stack_before_gesture: list[HistoryEntry] = []
        self._gesture: object = None
        self._step_sizes: dict[int, tuple[LessonStep, int]] = {}
        self.step_index = 0
        self.phase: Phase = "setup"
        self.slide_preview: LessonStep | None = None  # displayed instead of the canvas
        self.playback = PlaybackController(Editor(create_three_neuron_network()))
        self.canvas_version = 0  # incremented when the canvas needs `load_canvas`
        self._recording: Recording | None = None  # up to the last edit; None until `load_canvas`
        self._recorded_clock = 0
        self._recorded_speed: float | None = None
        self._run_gesture = object()
        self._set_position(0, "setup")

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.step_index]

    @property
    def content_version(self) -> ContentVersion:
        return self.revision, 0

    @property
    def is_modified(self) -> bool:
        return self.content_version != self.saved_version

    @property
    def highlighted_neurons(self) -> tuple[int, ...]:
        try:
            return tuple(map(self.playback.editor.document.get_neuron_index, self.step.neurons))
        except InputError:
            return ()

    @property
    def is_recording(self) -> bool:
        return self.phase != "setup"

    # History

    def commit_lesson(
        self, lesson: Lesson, label: str, step_index: int | None = None, gesture: object = None
    ) -> None:
        """Make `lesson` current and select `step_index`. One `gesture` is one undo step."""
        origin = self._find_canvas_origin()
        self._push_lesson(lesson, label, gesture, step_index)
        if step_index is not None:
            self._set_position(step_index, "setup")
        elif not steps.is_same_origin(origin, self._find_canvas_origin()):
            self._set_position(self.step_index, self.phase)

    def set_field(self, path: str, value: object, label: str, gesture: object = None) -> None:
        """Set a field of the selected step."""
        if not is_same_value(steps.get_step_field(self.step, path), value):
            lesson = steps.set_step_field(self.lesson, self.step_index, path, value)
            is_cover = self.step_index == 0 and self.step.slide == "title"
            # The two titles stay equal. A step's is markup, and the lesson's is plain text.
            if is_cover and render_plain_text(self.step.title) == self.lesson.title:
                lesson = replace(lesson, title=render_plain_text(lesson.steps[0].title))
            self.commit_lesson(lesson, label, gesture=gesture)

    def insert_steps(self, new_steps: tuple[LessonStep, ...], label: str = "new step") -> None:
        """Insert `new_steps` after the selected step, and select the first."""
        self.record_run()
        index = self.step_index + 1
        self.commit_lesson(steps.insert_steps(self.lesson, index, new_steps), label, index)

    def duplicate_step(self) -> None:
        lesson = steps.duplicate_step(self.lesson, self.step_index)
        self.commit_lesson(lesson, "duplication of a step", self.step_index + 1)

    def delete_step(self) -> None:
        lesson = steps.delete_steps(self.lesson, [self.step_index])
        self.commit_lesson(lesson, "deletion of a step", self.step_index)

    def move_step(self, index: int, new_index: int) -> None:
        if index != new_index and 0 <= new_index < len(self.lesson.steps):
            lesson = steps.move_step(self.lesson, index, new_index)
            self.commit_lesson(lesson, "move of a step", new_index)

    def _push_lesson(
        self, lesson: Lesson, label: str, gesture: object, step_index: int | None = None
    ) -> None:
        self._check_size(lesson)
        if gesture is None or gesture is not self._gesture:
            indices = (self.step_index, self.step_index if step_index is None else step_index)
            self.undo_stack.append(HistoryEntry(label, self.lesson, self.revision, indices))
            del self.undo_stack[:-MAX_HISTORY_LENGTH]
            self._redo_stack_before_gesture, self.redo_stack = self.redo_stack, []
        self.lesson, self.revision, self._gesture = lesson, next(_revision_counter), gesture

    def _check_size(self, lesson: Lesson) -> None:
        """Refuse a change after which the lesson might be too large to save."""
        sizes = self._step_sizes
        self._step_sizes = sizes = {
            id(step): sizes.get(id(step)) or (step, estimate_encoded_size(step))
            for step in (*self.lesson.steps, *lesson.steps)
        }
        old_size, new_size = (
            estimate_encoded_size((each.title, each.summary))
            + sum(sizes[id(step)][1] for step in each.steps)
            for each in (self.lesson, lesson)
        )
        if new_size > old_size:
            MAX_LESSON_BYTES.check_amount(new_size)

    def undo(self) -> None:
        self.record_run()
        self._restore_entry(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._restore_entry(self.redo_stack, self.undo_stack)

    def cancel_gesture(self, gesture: object) -> None:
        if gesture is self._gesture:
            self._restore_entry(self.undo_stack, [])
            self.redo_stack = self._redo_stack_before_gesture

    def _restore_entry(self, source: list[HistoryEntry], target: list[HistoryEntry]) -> None:
        if source:
            entry = source.pop()
            indices = entry.step_indices
            target.append(
                HistoryEntry(entry.label, self.lesson, self.revision, (indices[1], indices[0]))
            )
            is_same_length = len(entry.lesson.steps) == len(self.lesson.steps)
            is_same_step = is_same_length and indices == (self.step_index, self.step_index)
            self.lesson, self.revision = entry.lesson, entry.revision
            self._set_position(indices[0], self.phase if is_same_step else "setup")

    # Selection

    def select_step(self, index: int, phase: Phase = "setup") -> None:
        self.record_run()
        self._set_position(index, phase)

    def _set_position(self, index: int, phase: Phase) -> None:
        self.playback.pause()
        self.step_index = min(max(index, 0), len(self.lesson.steps) - 1)
        has_phase = not self.step.slide and steps.get_step_field(self.step, phase) is not None
        self.phase = phase if has_phase else "setup"
        self._recording = self._gesture = None
        self.canvas_version += 1
        # An equation or a picture is painted only once it has been checked.
        self.slide_preview = (
            replace(self.step, equation="", picture=None) if self.step.slide else None
        )

    def _find_canvas_origin(self) -> Origin | None:
        step = self.lesson.steps[min(self.step_index, len(self.lesson.steps) - 1)]
        origin = steps.list_origins(self.lesson.steps[: self.step_index + 1])[-1]
        moves = {"setup": step.setup, "play": step.setup + step.play}
        return origin and origin.append_moves(moves.get(self.phase, steps.list_moves(step)))

    # The canvas

    def load_canvas(self, document: Document) -> None:
        """Show `document`, the selected step's network after the moves of `phase`."""
        self.playback, self.slide_preview = PlaybackController(Editor(document)), None
        self.playback.speed_override = self._recorded_speed = self.step.speed
        self._set_recording(Recording(steps.get_step_field(self.step, self.phase), document))

    def _set_recording(self, recording: Recording) -> None:
        self._recording, self._recorded_clock = recording, recording.document.clock
        self._run_gesture = object()

    @property
    def has_unrecorded_run(self) -> bool:
        """Whether the canvas has run since its last change, without that being in the step."""
        clock = self.playback.editor.document.clock
        return self._recording is not None and clock != self._recorded_clock

    def commit_edit(self, document: Document, edit: Edit[Any], gesture: object = None) -> None:
        """Put `document`, the result of `edit`, on the canvas and into the selected step."""
        self._commit_document(document, edit.label, edit, gesture)

    def restart_timeline(self, document: Document, label: str) -> None:
        """Like `commit_edit`, for a `document` that is not the result of an edit."""
        self._commit_document(document, label, None, None)

    def _commit_document(
        self, document: Document, label: str, edit: Edit[Any] | None, gesture: object
    ) -> None:
        canvas = self.playback.editor
        if self._recording is None or not document.find_changed_fields(canvas.document):
            return
        recording = Recording((), document)
        is_move = type(edit) in get_command_types(get_model(canvas.document)).values()
        if edit and is_move and (self.is_recording or not _is_small(document)):
            self.record_run()
            recording = self._recording.add_updates(canvas.document)
            recording = recording.add_edit(edit, document, gesture)
            self._store_moves(recording, label, gesture)
        elif self.is_recording:
            raise InputError("That cannot be recorded as a move. Stop recording first.")
        elif is_same_value(document, self._recording.document):  # such as Reset after a run
            recording = self._recording._replace(document=document)
        else:
            lesson = steps.update_step(self.lesson, self.step_index, start=document, setup=())
            self._push_lesson(lesson, label, gesture)
        timeline = canvas.timeline.with_edit(document) if edit else None
        # A seek must not go back past the edit, as it could after a renaming.
        is_usable = timeline and timeline.start.clock == document.clock
        canvas.timeline = timeline if timeline and is_usable else Timeline(document)
        self._set_recording(recording)

    def _store_moves(self, recording: Recording, label: str, gesture: object) -> None:
        lesson = steps.set_step_field(self.lesson, self.step_index, self.phase, recording.moves)
        self._push_lesson(lesson, label, gesture)

    def record_run(self) -> None:
        """Store the canvas's speed in the step and, while recording, its latest updates."""
        if self._recording is None:
            return
        if self._recorded_speed != (speed := self.playback.speed_override):
            self._recorded_speed = speed
            is_repeated = bool(self.undo_stack) and self.undo_stack[-1].label == "change of speed"
            gesture = self._gesture if is_repeated else object()
            speed = speed and min(max(float(speed), MIN_SPEED), MAX_SPEED)
            self.set_field("speed", speed, "change of speed", gesture)
        if self.is_recording and self.has_unrecorded_run:
            document = self.playback.editor.document
            self._recorded_clock = document.clock
            self._store_moves(self._recording.add_updates(document), "run", self._run_gesture)

    def keep_run_as_moves(self) -> None:
        """Make the updates that have run since the start of the step its `play`."""
        if self._recording and not self.is_recording:
            run = Recording((), self._recording.document).add_updates(self.playback.editor.document)
            self.set_field("play", run.moves, "recording")
            self._set_position(self.step_index, "setup")

    def keep_run_as_start(self) -> None:
        step = self.capture_canvas()
        lesson = steps.update_step(self.lesson, self.step_index, start=step.start, setup=step.setup)
        self.commit_lesson(lesson, "change of start", self.step_index)

    def capture_canvas(self) -> LessonStep:
        """Return a new step that starts from what the canvas shows."""
        self.record_run()
        document, origin = self.playback.editor.document, self._find_canvas_origin()
        step = steps.create_network_step(document, show=self.step.show)
        if _is_small(document) or not (origin and self._recording):
            return step
        run = Recording((), self._recording.document).add_updates(document)
        moves = origin.moves if self.is_recording else origin.moves + run.moves
        return replace(step, start=origin.start, setup=moves)

    def receive_document(self, document: Document) -> bool:
        """Put a new network in the selected step if it has no script yet, or else in a new step.

        Return whether the network of the selected step was replaced.
        """
        step = self.step
        if step.slide or step.play or step.question or step.task or step.checks:
            self.insert_steps((steps.create_network_step(document),))
            return False
        fields = dict.fromkeys(("setup", "show", "layout", "neurons"), ())
        lesson = steps.update_step(
            self.lesson, self.step_index, start=document, speed=None, **fields
        )
        self.commit_lesson(lesson, "change of network", self.step_index)
        return True


def _is_small(document: Document) -> bool:
    return estimate_encoded_size(document) <= MAX_SNAPSHOT_BYTES
