"""Registration of the lesson editor's panel and actions."""

from collections.abc import Callable
from functools import partial

from gui.shell.context import WindowContext
from gui.shell.registry import ActionSpec, Feature, ViewSpec
from gui.shell.session import Session
lazy from core.lessons.authoring.editor import LessonEditor
lazy from gui.teaching.authoring import commands
lazy from gui.teaching.authoring.controller import get_controller
lazy from gui.teaching.authoring.step_panel import StepPanel


def is_editing(session: Session) -> bool:
    return session.lesson_editor is not None


def _is_editing_network(session: Session) -> bool:
    return is_editing(session) and session.slide is None


def _is_recording(session: Session) -> bool:
    return session.lesson_editor is not None and session.lesson_editor.is_recording


def _can_move_step(session: Session, offset: int) -> bool:
    editor = session.lesson_editor
    return editor is not None and 0 <= editor.step_index + offset < len(editor.lesson.steps)


def _move_step(editor: LessonEditor, offset: int) -> None:
    editor.move_step(editor.step_index, editor.step_index + offset)


def _create_handler(operation: Callable[[LessonEditor], object]) -> Callable[[WindowContext], None]:
    return lambda window: commands.apply_operation(window, operation)


def _connect_controller(window: WindowContext) -> None:
    """Load the editor's code only once a lesson is opened in it."""
    window.session.lesson_editor_changed.connect(lambda: get_controller(window).sync_with_session())


_create_add_action = partial(
    ActionSpec, menu="Lessons/Add a step", section=31, is_applicable=is_editing, needs_network=False
)
_create_step_action = partial(
    ActionSpec, menu="Lessons/This step", section=32, is_applicable=is_editing, needs_network=False
)

FEATURE = Feature(
    views=(
        ViewSpec(
            "step",
            "Step",
            "left",
            lambda session: StepPanel(session),
            "The step that is being edited",
            # It holds the private notes, and a presentation's lesson takes time to prepare.
            is_applicable=lambda session: is_editing(session) and not session.is_presenting,
            order=0,
            needs_network=False,
        ),
    ),
    actions=(
        ActionSpec(
            "new-lesson",
            "New lesson",
            lambda window: commands.create_lesson(window),
            "Lessons",
            "Build a lesson of your own",
            section=30,
            needs_network=False,
        ),
        ActionSpec(
            "edit-lesson-file",
            "Edit a lesson file…",
            lambda window: commands.edit_lesson_file(window),
            "Lessons",
            "Open a lesson in the editor",
            section=30,
            needs_network=False,
        ),
        ActionSpec(
            "edit-lesson",
            "Edit lesson",
            lambda window: commands.edit_open_lesson(window),
            "Lessons",
            "Open this lesson in the editor; a built-in one is copied",
            section=30,
            is_applicable=lambda session: session.player is not None,
            get_text=lambda s: "Back to editor" if s.workspace.is_trial_open else "Edit lesson",
            toolbar="right",
            needs_network=False,
        ),
        ActionSpec(
            "capture-canvas",
            "Add this canvas as a step",
            lambda window: commands.add_canvas(window),
            "Lessons",
            "Put this network in a lesson of your own",
            section=30,
            is_applicable=lambda session: not (is_editing(session) or session.slide),
            needs_network=False,
        ),
        _create_add_action(
            "add-canvas",
            "This canvas",
            lambda window: commands.add_canvas(window),
            tooltip="A step with a live network. New then offers other networks",
            get_text=lambda session: "Network" if session.slide else "This canvas",
        ),
        _create_add_action(
            "add-continuation",
            "Continue from this step's end",
            lambda window: commands.add_continuation(window),
            tooltip="A step that starts where this one's moves end",
            is_applicable=_is_editing_network,
        ),
        _create_add_action(
            "add-title-slide",
            "Title slide",
            lambda window: commands.add_slide(window, "title"),
            tooltip="A large title and a subtitle",
        ),
        _create_add_action(
            "add-text-slide",
            "Text slide",
            lambda window: commands.add_slide(window, "text"),
            tooltip="Text and equations. A line that starts with a hyphen is a bullet",
        ),
        _create_add_action(
            "add-picture-slide",
            "Picture slide…",
            lambda window: commands.choose_picture(window, is_new_step=True),
            tooltip="A picture, which is stored in the lesson's file",
        ),
        _create_add_action(
            "add-lesson-steps",
            "Steps from other lessons…",
            lambda window: commands.pick_steps(window),
            tooltip="Copy steps of the course, or of your own lessons",
        ),
        _create_step_action(
            "duplicate-step",
            "Duplicate",
            _create_handler(lambda editor: editor.duplicate_step()),
            tooltip="Insert a copy of this step",
        ),
        *(
            _create_step_action(
                f"move-step-{direction}",
                f"Move {direction}",
                _create_handler(partial(_move_step, offset=offset)),
                tooltip=f"Move this step {direction} the list",
                shortcuts=f"Alt+{direction.capitalize()}",
                is_enabled=partial(_can_move_step, offset=offset),
            )
            for direction, offset in (("up", -1), ("down", 1))
        ),
        _create_step_action(
            "delete-step",
            "Delete",
            _create_handler(lambda editor: editor.delete_step()),
            tooltip="Remove this step",
        ),
        ActionSpec(
            "stop-recording",
            "■ Stop",
            lambda window: window.get_view("step", StepPanel).toggle_recording(),
            "Lessons",
            "Stop recording moves",
            section=33,
            is_applicable=_is_recording,
            toolbar="right",
            needs_network=False,
        ),
        ActionSpec(
            "try-lesson",
            "Try",
            lambda window: get_controller(window).start_trial(),
            "Lessons",
            "Play the lesson from this step, as a student sees it",
            shortcuts="Ctrl+T",
            section=33,
            is_applicable=lambda session: is_editing(session) and not _is_recording(session),
            toolbar="right",
            needs_network=False,
        ),
        ActionSpec(
            "close-lesson",
            "Close the editor",
            lambda window: commands.close_editor(window),
            "Lessons",
            "Close the lesson, and go back to your own network",
            section=33,
            is_applicable=is_editing,
            needs_network=False,
        ),
    ),
    setup_hooks=(_connect_controller,),
)
