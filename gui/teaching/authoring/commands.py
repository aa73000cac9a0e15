"""The handlers of the editor's actions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from core.files.disk import read_file_bytes
from core.jobs import create_call_job
from core.lessons.authoring import steps
from core.lessons.authoring.editor import LessonEditor
from core.lessons.course import list_built_in_lessons
from core.lessons.markup import escape_markup
from core.lessons.pictures import convert_picture
from core.lessons.schema import LessonPicture, LessonStep, SlideKind
from gui.shell.context import CANVAS_VIEW_ID, WindowContext
from gui.shell.files import dialogs
from gui.shell.files.file_types import format_name_filter
from gui.shell.window.main_window import get_main_window
from gui.teaching.authoring.controller import get_controller
from gui.teaching.authoring.fields import TextBox
from gui.teaching.authoring.step_picker import LESSON_FILTER, StepPicker

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")


def apply_operation(window: WindowContext, operation: Callable[[LessonEditor], object]) -> None:
    get_controller(window).apply_operation(operation)


def _focus_title(window: WindowContext) -> None:
    """Select the title of a new step, so that typing replaces it."""

    def select_title() -> None:
        if window.session.lesson_editor:
            get_controller(window).sync_with_session()
            if box := window.panel_area.show_view("step").findChild(TextBox, "field-title"):
                box.setFocus()
                box.selectAll()

    window.session.enqueue_action(select_title)


def _insert_step(window: WindowContext, create_step: Callable[[LessonEditor], LessonStep]) -> None:
    apply_operation(window, lambda editor: editor.insert_steps((create_step(editor),)))
    _focus_title(window)


def create_lesson(window: WindowContext) -> None:
    if window.document_manager.replace_lesson_editor(LessonEditor(steps.create_lesson())):
        _focus_title(window)


def close_editor(window: WindowContext) -> None:
    apply_operation(window, lambda _: window.document_manager.replace_lesson_editor(None))


def edit_lesson_file(window: WindowContext) -> None:
    for path in dialogs.ask_open_paths(window, "Edit a lesson", LESSON_FILTER)[:1]:
        window.document_manager.open_lesson_editor(path)


def edit_open_lesson(window: WindowContext) -> None:
    """Return from a trial, or edit the lesson's file. A built-in lesson is copied."""
    session, player = window.session, window.session.player
    if player is None or session.workspace.is_trial_open:
        session.enqueue_action(partial(session.set_lesson_player, None))
    elif player.path and all(
        player.path != each.path.resolve() for each in list_built_in_lessons()
    ):
        window.document_manager.open_lesson_editor(player.path, player.step_index)
    else:
        editor = LessonEditor(steps.copy_lesson(player.lesson))
        editor.select_step(player.step_index)
        window.document_manager.replace_lesson_editor(editor)


def add_canvas(window: WindowContext) -> None:
    """Add the visible network to the lesson that is being edited, or else to a new lesson."""

    def capture_visible_step() -> None:
        session, area = window.session, get_main_window(window).panel_area
        if session.lesson_editor:
            _insert_step(window, partial(_create_canvas_step, window))
            return
        show = tuple(
            spec.id
            for spec in area.list_visible_specs()
            if spec.slot != "left"
            and area.panels[spec.slot].selected_view_id == spec.id != CANVAS_VIEW_ID
        )
        step = steps.create_network_step(session.document, show=show)
        editor = session.workspace.lesson_editor or LessonEditor(steps.create_lesson())
        editor.insert_steps((step,))  # may refuse a network that is too large
        index = editor.step_index
        session.set_lesson_editor(editor)
        editor.select_step(index)
        _focus_title(window)

    window.session.enqueue_command(capture_visible_step)


def _create_canvas_step(window: WindowContext, editor: LessonEditor) -> LessonStep:
    """On a slide, take the end of the last network before it, or else the user's own network."""
    if not editor.step.slide:
        return editor.capture_canvas()
    if steps.list_origins(editor.lesson.steps)[editor.step_index]:
        return LessonStep(title="A new step")
    return steps.create_network_step(window.session.user_playback.editor.document)


def add_continuation(window: WindowContext) -> None:
    _insert_step(window, lambda editor: LessonStep(title="What comes next", show=editor.step.show))


def add_slide(window: WindowContext, kind: SlideKind) -> None:
    _insert_step(window, lambda _: steps.create_slide(kind, "A new slide"))


def choose_picture(window: WindowContext, is_new_step: bool) -> None:
    """Embed an image file in a new slide, or in the selected one."""

    def read_picture(path: Path) -> bytes:
        with read_file_bytes(path) as data:
            return convert_picture(data)

    def replace_picture(data: bytes, editor: LessonEditor) -> None:
        if editor.step.slide == "picture":
            picture = replace(editor.step.picture or LessonPicture(data=data), data=data)
            editor.set_field("picture", picture, "change of picture")

    def embed_picture(path: Path, data: bytes) -> None:
        if is_new_step:
            title = escape_markup(path.stem)
            _insert_step(window, lambda _: steps.create_slide("picture", title, picture=data))
        else:
            apply_operation(window, partial(replace_picture, data))

    name_filter = format_name_filter("Pictures", _PICTURE_SUFFIXES)
    for path in dialogs.ask_open_paths(window, "Choose a picture", name_filter)[:1]:
        job = create_call_job(partial(read_picture, path))
        window.session.start_blocking_job(job, partial(embed_picture, path), "Reading the picture")


def pick_steps(window: WindowContext) -> None:
    StepPicker(
        window,
        lambda picked: apply_operation(
            window, lambda editor: editor.insert_steps(picked, "new steps")
        ),
    )
