"""All the work in one window, and which parts of it are not on disk yet."""

from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from core.document.editor import Editor
from core.document.playback import PlaybackController
from core.lessons.player import LessonPlayer, StepProgress, StepReference
from core.lessons.schema import LessonStep
from core.models.hopfield.presets import create_three_neuron_network
lazy from core.lessons.authoring.editor import LessonEditor

# Both have `commit_edit`, `restart_timeline`, `cancel_gesture`, `undo`, `redo` and their stacks.
type AnyEditor = Editor | LessonEditor


class Operation(Protocol):
    """An asynchronous edit, save or export."""

    label: str
    is_active: bool
    has_succeeded: bool

    def cancel(self) -> None: ...


@dataclass(eq=False)
class EditedStep:
    reference: StepReference
    editor: Editor
    progress: StepProgress
    is_resumable: bool = True  # whether returning to the step shows this editor


class Workspace:
    """Closing, replacing a document and crash copies all query this one object."""

    def __init__(self, editor: Editor) -> None:
        self.user_playback = PlaybackController(editor)  # paused while a lesson is open
        self.player: LessonPlayer | None = None
        self.lesson_editor: LessonEditor | None = None  # hidden while a lesson plays
        # The player that tries its lesson, and the editor's index of each of the player's steps.
        self._trial: tuple[LessonPlayer, list[int]] | None = None
        self.edited_steps: list[EditedStep] = []  # they outlive the step and the lesson
        self.is_scratch_open = False  # whether `user_playback` holds the scratch network
        # The side that `toggle_scratch` last suspended: the scratch network, or the user's work.
        self._suspended: tuple[PlaybackController, LessonPlayer | None] | None = None
        self.is_presenting = False  # if so, a step's animations wait for the clicker
        self._last_edit: Operation | None = None
        self._writes: list[Operation] = []

    @property
    def playback(self) -> PlaybackController:
        owner = self.player or self.visible_lesson_editor
        return owner.playback if owner else self.user_playback

    @property
    def visible_lesson_editor(self) -> LessonEditor | None:
        return None if self.player or self.is_scratch_open else self.lesson_editor

    @property
    def edit_target(self) -> AnyEditor:
        """What an edit of the canvas changes: the lesson that is being edited, or the document."""
        return self.visible_lesson_editor or self.playback.editor

    @property
    def visible_editor(self) -> AnyEditor:
        """What Save writes: the lesson that is being edited or tried, or else the document."""
        return self.lesson_editor if self.lesson_editor and self.is_trial_open else self.edit_target

    @property
    def slide(self) -> LessonStep | None:
        """The slide that is shown instead of a network, if any."""
        if lesson_editor := self.visible_lesson_editor:
            return lesson_editor.slide_preview
        return self.player.step if self.player and self.player.step.slide else None

    @property
    def interrupted_player(self) -> LessonPlayer | None:
        """The lesson that waits while the scratch network is open, if any."""
        return self._suspended[1] if self._suspended and self.is_scratch_open else None

    @property
    def open_player(self) -> LessonPlayer | None:
        """The lesson that is shown, or that the scratch network interrupts."""
        return self.player or self.interrupted_player

    def set_player(self, player: LessonPlayer | None) -> None:
        self.player = player
        if player:
            player.is_clicker_paced = self.is_presenting

    def set_presenting(self, is_presenting: bool) -> None:
        self.is_presenting = is_presenting
        self.set_player(self.player)

    def toggle_scratch(self) -> None:
        """Swap the open document and lesson with the scratch network. Both keep their state."""
        if self._suspended is None:
            scratch = replace(create_three_neuron_network(), title="Scratch network")
            self._suspended = PlaybackController(Editor(scratch)), None
        visible = self.user_playback, self.player
        (self.user_playback, player), self._suspended = self._suspended, visible
        self.set_player(player)
        self.is_scratch_open = not self.is_scratch_open

    # Trying the lesson that is being edited

    @property
    def is_trial_open(self) -> bool:
        return self._trial is not None and self._trial[0] is self.player

    def start_trial(self, step_indices: list[int]) -> None:
        """Mark the open player as a trial of the editor's steps at `step_indices`."""
        self._trial = (self.player, step_indices) if self.player else None

    def end_trial(self) -> None:
        """Select the trial's step in the editor. Its modified steps are kept, but not resumed."""
        if self._trial and self.is_trial_open and self.lesson_editor:
            (player, step_indices), self._trial = self._trial, None
            self.lesson_editor.select_step(step_indices[player.step_index])
            for step in self.edited_steps:
                step.is_resumable &= step.reference[:2] != player.reference[:2]
            self.edited_steps = [
                step for step in self.edited_steps if step.is_resumable or step.editor.is_modified
            ]

    # Unsaved work

    def is_unsaved(self, editor: AnyEditor) -> bool:
        """Whether `editor` is modified, or is the target of an edit that is still in progress."""
        is_editing = self._last_edit is not None and self._last_edit.is_active
        return editor.is_modified or (is_editing and editor is self.edit_target)

    def list_unsaved_editors(self) -> list[AnyEditor]:
        """The visible editor comes first."""
        steps = [step.editor for step in self.edited_steps]
        suspended = [self._suspended[0].editor] if self._suspended else []
        lessons = [self.lesson_editor] if self.lesson_editor else []
        editors = dict.fromkeys(
            [self.visible_editor, *lessons, self.user_playback.editor, *suspended, *steps]
        )
        return [editor for editor in editors if self.is_unsaved(editor)]

    def describe_editor(self, editor: AnyEditor) -> str:
        if not isinstance(editor, Editor):
            return editor.path.name if editor.path else editor.lesson.title
        if reference := self.find_reference(editor):
            return reference.label
        return editor.path.name if editor.path else editor.document.title

    def track_edit(self, edit: Operation) -> None:
        self._last_edit = edit

    def cancel_edit(self) -> None:
        if self._last_edit:
            self._last_edit.cancel()

    def track_write(self, write: Operation) -> None:
        self._writes = [*self.list_pending_writes(), write]

    def list_pending_writes(self) -> list[Operation]:
        """The saves and exports that are queued or running."""
        return [write for write in self._writes if write.is_active]

    # Lesson steps

    def find_step(self, editor: AnyEditor) -> EditedStep | None:
        return next((step for step in self.edited_steps if step.editor is editor), None)

    def find_reference(self, editor: AnyEditor) -> StepReference | None:
        """The lesson step that `editor` belongs to, if any."""
        if self.player and editor is self.player.editor:
            return self.player.reference
        return step.reference if (step := self.find_step(editor)) else None

    def retain_step(self) -> None:
        """Keep the open step's editor. Call this after the user has edited it."""
        if (player := self.player) and not self.find_step(player.editor):
            self.add_step(EditedStep(player.reference, player.editor, player.progress))

    def add_step(self, step: EditedStep) -> None:
        """Make `step` the version to resume. Earlier versions stay only if they are modified."""
        self.edited_steps = [
            other
            for other in self.edited_steps
            if other is not step and (other.reference != step.reference or other.editor.is_modified)
        ]
        step.is_resumable = True
        self.edited_steps.append(step)

    def remove_step(self, editor: Editor) -> None:
        self.edited_steps = [step for step in self.edited_steps if step.editor is not editor]

    def remove_unmodified_steps(self) -> None:
        self.edited_steps = [step for step in self.edited_steps if step.editor.is_modified]

    def resume_step(self) -> None:
        """Show the latest edits to the open step, if there are any. Play all ignores them."""
        if (player := self.player) and not player.is_autoplaying:
            steps = [step for step in self._list_versions(player) if step.is_resumable]
            if steps:
                player.resume_editor(steps[-1].editor, steps[-1].progress)

    def restart_step(self) -> None:
        """Show the open step as written, also on later visits. Modified versions stay listed."""
        if player := self.player:
            for step in self._list_versions(player):
                step.is_resumable = False
            player.enter_step(player.step_index)

    def _list_versions(self, player: LessonPlayer) -> list[EditedStep]:
        return [step for step in self.edited_steps if step.reference == player.reference]
