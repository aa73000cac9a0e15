"""Plays a lesson on a live model in real time. Each step has its own editor."""

from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from core.document.document import Document
from core.document.editor import Editor
from core.document.edits import apply_edit
from core.document.playback import PlaybackController
from core.errors import InputError
from core.jobs import Job
from core.lessons.schema import AdvanceCommand, Lesson, LessonCommand, LessonStep, RunCommand
lazy from core.lessons.dry_run import PreparedStep, evaluate_check, prepare_steps, substitute_facts

COMMAND_DELAY_SECONDS = 0.9  # before each command, so that each is seen separately
READING_WORDS_PER_SECOND = 3.5


class StepReference(NamedTuple):
    """Identifies a step across players, and across launches."""

    lesson_path: Path | None
    lesson_title: str
    step_index: int
    step_title: str

    @property
    def label(self) -> str:
        return f"{self.lesson_title} · step {self.step_index + 1}"


class StepProgress(NamedTuple):
    """The progress of a step when the user took control of it."""

    answer: str | None = None
    is_question_closed: bool = False
    has_played: bool = False


def create_player(lesson: Lesson, validate_all: bool = False) -> Job[LessonPlayer]:
    """Return a player at the first step. `validate_all` first dry-runs every step."""
    prepared_steps: list[PreparedStep] = []
    yield from prepare_steps(lesson, prepared_steps, len(lesson.steps) if validate_all else 1)
    return LessonPlayer(lesson, prepared_steps)


def _create_editor(document: Document) -> Editor:
    editor = Editor(document)
    editor.is_scripted = True
    return editor


class LessonPlayer:
    def __init__(self, lesson: Lesson, prepared_steps: list[PreparedStep]) -> None:
        self.lesson = lesson
        self.prepared_steps = prepared_steps
        self.path: Path | None = None  # the lesson's file
        self.is_autoplaying = False
        self.is_clicker_paced = False  # whether a step's script waits for `start_script`
        self.step_entry_count = 0  # incremented by `enter_step`
        self.enter_step(0)

    @property
    def editor(self) -> Editor:
        return self.playback.editor

    @property
    def step(self) -> LessonStep:
        return self.prepared_steps[self.step_index].step

    @property
    def position_text(self) -> str:
        return f"{self.step_index + 1} of {len(self.lesson.steps)}"

    @property
    def is_last_step(self) -> bool:
        return self.step_index == len(self.lesson.steps) - 1

    @property
    def has_open_question(self) -> bool:
        """Whether the step has a question that has been neither answered nor skipped."""
        return self.step.question is not None and not self._is_question_closed

    @property
    def is_awaiting_answer(self) -> bool:
        """Whether an open question suspends the script. Views must then not reveal the answer."""
        return self.has_open_question and not self.is_user_controlled

    @property
    def is_awaiting_start(self) -> bool:
        """Whether the script is suspended until `start_script` is called."""
        is_pending = bool(self.pending_commands) and not self._has_started
        is_held = self.is_clicker_paced and not (self.is_autoplaying or self.has_open_question)
        return is_pending and is_held

    @property
    def is_result_hidden(self) -> bool:
        """Whether views must not anticipate an open question, or equations still to be revealed."""
        return self.is_awaiting_answer or (self.is_clicker_paced and self.has_hidden_equations)

    @property
    def is_answer_revealed(self) -> bool:
        """Whether to display the correct answer: once the step has played or was interrupted."""
        return self._is_question_closed and (self.has_played or self.is_user_controlled)

    @property
    def is_playing(self) -> bool:
        return bool(self.pending_commands) or (
            self.playback.is_running and not self.is_user_controlled
        )

    @property
    def is_busy(self) -> bool:
        """Whether `advance_frame` has pending work."""
        is_unfinished = not (self.has_played or self.is_user_controlled)
        return self.is_autoplaying or (
            (self.is_playing or is_unfinished)
            and not (self.is_awaiting_answer or self.is_awaiting_start)
        )

    @property
    def reference(self) -> StepReference:
        return StepReference(self.path, self.lesson.title, self.step_index, self.step.title)

    @property
    def progress(self) -> StepProgress:
        return StepProgress(self.answer, self._is_question_closed, self.has_played)

    @property
    def has_open_task(self) -> bool:
        """Whether the step sets a task that is unsolved, and whose solution has not been shown."""
        is_done = self.solution_explanation is not None or self._is_solution_shown
        return self.step.task is not None and not is_done

    @property
    def should_advance(self) -> bool:
        """Whether autoplay is due to enter the next step."""
        return (
            self.is_autoplaying
            and self._is_step_complete
            and self._idle_seconds >= self._estimate_reading_seconds()
        )

    def prepare_step(self, index: int) -> Job[None]:
        """Compute what `enter_step` needs for the step at `index`."""
        yield from prepare_steps(self.lesson, self.prepared_steps, index + 1)
        yield from self.prepared_steps[index].start.prepare_caches()

    def enter_step(self, index: int) -> None:
        self.step_index, self.step_entry_count = index, self.step_entry_count + 1
        self.answer: str | None = None  # the user's choice; None if the question was skipped
        self._is_question_closed = False
        self.solution_explanation: str | None = None
        self.has_played = not (self.step.play or self.step.question)
        self.is_user_controlled = False
        # A presentation updates it as lines are revealed.
        self.has_hidden_equations = self.step.reveal and "\n" in self.step.equation.strip()
        self._is_solution_shown = self._has_started = False
        self.pending_commands: deque[LessonCommand] = deque(self.step.play)
        self._idle_seconds = 0.0
        self._set_editor(_create_editor(self.prepared_steps[index].start))

    def resume_editor(self, editor: Editor, progress: StepProgress) -> None:
        """Replace the open step's model with the user's edited version of it."""
        self.step_entry_count += 1
        self.answer, self._is_question_closed = progress.answer, progress.is_question_closed
        self.has_played = progress.has_played or not (self.step.play or self.has_open_question)
        self.pending_commands.clear()
        self.is_autoplaying, self.is_user_controlled, self.solution_explanation = False, True, None
        self._set_editor(editor)
        self._check_task()

    def _set_editor(self, editor: Editor) -> None:
        self.playback = PlaybackController(editor)
        self.playback.speed_override = self.step.speed

    def close_question(self, answer: str | None = None) -> None:
        """Record the user's `answer`, or None if nobody chose one, and let the step play."""
        self.answer, self._is_question_closed, self._idle_seconds = answer, True, 0.0
        self.has_played, self._has_started = not self.step.play, True

    def start_script(self) -> None:
        """Execute the step's first command in the next frame."""
        self._has_started, self._idle_seconds = True, COMMAND_DELAY_SECONDS

    def show_solution(self) -> None:
        if self.step.task:
            self.playback.pause()
            played = self.prepared_steps[self.step_index].after_play
            # The script never writes to an editor that the user has changed.
            if self.is_user_controlled:
                self.step_entry_count += 1
                self._set_editor(_create_editor(played))
            else:
                self.editor.restart_timeline(played, "lesson step", by_user=False)
            self.has_played = self._is_solution_shown = self._is_question_closed = True
            self.pending_commands = deque(self.step.task.solution)
            self.is_user_controlled, self._has_started = False, True
            self._idle_seconds = 0.0

    def switch_to_user_control(self) -> None:
        """Suspend playback after a user edit or run, until the step is entered again."""
        self.has_played = self.has_played or not (self.pending_commands or self.has_open_question)
        self.pending_commands.clear()
        self.is_autoplaying, self.is_user_controlled, self._is_solution_shown = False, True, False

    def advance_frame(self, elapsed_seconds: float) -> None:
        """Advance the lesson by `elapsed_seconds`. Call after `playback.advance_frame`."""
        self._check_task()
        if not (self.playback.is_busy or self.is_user_controlled or self.is_awaiting_start):
            self._advance_script(elapsed_seconds)
            self._check_task()  # After the last move `is_busy` is false, so no tick need follow.

    def _advance_script(self, elapsed_seconds: float) -> None:
        self._idle_seconds += elapsed_seconds
        self.has_played = self.has_played or not (self.pending_commands or self.has_open_question)
        if self._idle_seconds < (
            self._estimate_reading_seconds() if self.is_autoplaying else COMMAND_DELAY_SECONDS
        ):
            return
        if self.pending_commands and not self.is_awaiting_answer:
            self._execute_command(self.pending_commands.popleft())
        elif self.is_autoplaying:
            self._advance_autoplay()

    @property
    def _is_step_complete(self) -> bool:
        return self.has_played and not (
            self.is_awaiting_answer or self.is_playing or self.has_open_task
        )

    def _execute_command(self, command: LessonCommand) -> None:
        self._idle_seconds, self._has_started, document = 0.0, True, self.editor.document
        if isinstance(command, AdvanceCommand):
            self.playback.start_playback(
                command.count_updates(document), stop_at_conclusion=isinstance(command, RunCommand)
            )
        else:
            self.editor.commit_document(apply_edit(command, document), command.label, by_user=False)

    def _advance_autoplay(self) -> None:
        if self.is_awaiting_answer:
            self.close_question()
        elif not self._is_step_complete:
            self.show_solution()
        elif self.is_last_step:
            self.is_autoplaying = False

    def _check_task(self) -> None:
        task, document = self.step.task, self.editor.document
        if task and self.has_played and self.solution_explanation is None:
            with suppress(InputError):  # the goal may refer to a deleted neuron or memory
                if all(evaluate_check(check, document) for check in task.goal):
                    self.solution_explanation = substitute_facts(task.reason, document)
                    self._idle_seconds = 0.0

    def _estimate_reading_seconds(self) -> float:
        """Estimate the time to read the text displayed since the last command."""
        step = self.step
        if self.solution_explanation:
            unread_text = self.solution_explanation
        elif self.is_awaiting_answer and step.question:
            unread_text = f"{step.text} {step.question.prompt} {' '.join(step.question.choices)}"
        elif self.pending_commands:
            unread_text = (
                step.text
                if len(self.pending_commands) == len(step.play) and not step.question
                else ""
            )
        else:
            unread_text = " ".join(self._get_closing_texts())
        return COMMAND_DELAY_SECONDS + len(unread_text.split()) / READING_WORDS_PER_SECOND

    def _get_closing_texts(self) -> list[str]:
        step = self.step
        unread = step.question.reason if step.question else "" if step.play else step.text
        return [unread, step.after, step.task.prompt if step.task else ""]
