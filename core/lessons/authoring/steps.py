"""Operations on the steps of a lesson. None of them changes what another step shows.

A step without `start` continues from the step before it. If an operation would change the network
that it receives, the step gets its former origin as its own `start` and `setup`.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from core.document.document import Document
from core.errors import InputError
from core.lessons.markup import escape_markup
from core.lessons.reader import FORMAT, get_command_types
from core.lessons.schema import Lesson, LessonCommand, LessonPicture, LessonStep, SlideKind
from core.limits import MAX_LESSON_MOVES, MAX_LESSON_STEPS
from core.models.catalog import get_model

UNTITLED_LESSON = "Untitled lesson"


class Origin(NamedTuple):
    """A document, given as the `moves` that lead to it from `start`."""

    start: Document
    moves: tuple[LessonCommand, ...] = ()

    def append_moves(self, moves: tuple[LessonCommand, ...]) -> Origin:
        return Origin(self.start, self.moves + moves)


def is_same_origin(first: Origin | None, second: Origin | None) -> bool:
    if first is None or second is None:
        return first is second
    return first.start is second.start and list(map(id, first.moves)) == list(map(id, second.moves))


def create_lesson(title: str = UNTITLED_LESSON, *steps: LessonStep, summary: str = "") -> Lesson:
    """Return a lesson of `steps` or, if there are none, of a title slide."""
    lesson = Lesson(format=FORMAT, title=title, summary=summary, steps=())
    return insert_steps(lesson, 0, steps)


def copy_lesson(lesson: Lesson) -> Lesson:
    """The title changes, since the course recognises its own lessons by title."""
    return replace(lesson, title=f"{lesson.title} (copy)")


def create_slide(
    kind: SlideKind, title: str, text: str = "", picture: bytes | None = None
) -> LessonStep:
    """`picture` is a result of `convert_picture`."""
    embedded = None if picture is None else LessonPicture(data=picture)
    return LessonStep(title=title, text=text, slide=kind, picture=embedded)


def create_network_step(document: Document, title: str = "", **fields: Any) -> LessonStep:
    return LessonStep(title=title or escape_markup(document.title), start=document, **fields)


def list_origins(steps: Iterable[LessonStep]) -> list[Origin | None]:
    """Return the document that each step starts from, before its `setup`."""
    origins: list[Origin | None] = []
    end = None
    for step in steps:
        origins.append(Origin(step.start) if step.start else end)
        end = _find_end(step, end)
    return origins


def insert_steps(lesson: Lesson, index: int, steps: Iterable[LessonStep]) -> Lesson:
    """Insert `steps` before `index`. One without `start` continues from its new predecessor."""
    entries = _list_entries(lesson)
    entries[index:index] = [(step, None) for step in steps]
    return _assemble_lesson(lesson, entries)


def extract_steps(lesson: Lesson, indices: Iterable[int]) -> tuple[LessonStep, ...]:
    """Return the steps at `indices`, as a sequence that depends on no other step."""
    entries = _list_entries(lesson)
    return _link_steps(entries[index] for index in indices)


def delete_steps(lesson: Lesson, indices: Iterable[int]) -> Lesson:
    """Deleting every step leaves a title slide."""
    deleted = set(indices)
    entries = [entry for index, entry in enumerate(_list_entries(lesson)) if index not in deleted]
    return _assemble_lesson(lesson, entries)


def duplicate_step(lesson: Lesson, index: int) -> Lesson:
    entries = _list_entries(lesson)
    step, origin = entries[index]
    entries.insert(index + 1, (replace(step), origin))
    return _assemble_lesson(lesson, entries)


def move_step(lesson: Lesson, index: int, new_index: int) -> Lesson:
    entries = _list_entries(lesson)
    entries.insert(new_index, entries.pop(index))
    return _assemble_lesson(lesson, entries)


def update_step(lesson: Lesson, index: int, **fields: Any) -> Lesson:
    """Replace fields of the step at `index`. All its other keys are kept."""
    entries = _list_entries(lesson)
    entries[index] = (replace(lesson.steps[index], **fields), None)
    return _assemble_lesson(lesson, entries)


def set_step_field(lesson: Lesson, index: int, path: str, value: object) -> Lesson:
    """`path` is a field of the step, or of one of its parts, such as `question.prompt`."""
    name, _, part_name = path.partition(".")
    if part_name:
        value = replace(getattr(lesson.steps[index], name), **{part_name: value})
    return update_step(lesson, index, **{name: value})


def get_step_field(step: LessonStep, path: str) -> Any:
    """Return None if `path` lies in a part that `step` does not have."""
    name, _, part_name = path.partition(".")
    value = getattr(step, name)
    return getattr(value, part_name) if part_name and value is not None else value


def list_moves(step: LessonStep) -> tuple[LessonCommand, ...]:
    return step.setup + step.play + (step.task.solution if step.task else ())


type _Entry = tuple[LessonStep, Origin | None]  # a step, and the origin that it must keep


def _list_entries(lesson: Lesson) -> list[_Entry]:
    return list(zip(lesson.steps, list_origins(lesson.steps), strict=True))


def _find_end(step: LessonStep, previous_end: Origin | None) -> Origin | None:
    origin = Origin(step.start) if step.start else previous_end
    return origin and origin.append_moves(list_moves(step))


def _link_steps(entries: Iterable[_Entry]) -> tuple[LessonStep, ...]:
    steps, end = [], None
    for step, origin in entries:
        if origin and not (step.slide or step.start or is_same_origin(origin, end)):
            step = replace(step, start=origin.start, setup=origin.moves + step.setup)
        end = _find_end(step, end)
        if not (step.slide or origin):
            _check_moves(step, end)
        steps.append(step)
    return tuple(steps)


def _check_moves(step: LessonStep, end: Origin | None) -> None:
    """Refuse a step that could be saved, but not read again."""
    if end is None:
        raise InputError(f"“{step.title}” has no `start`, and no network comes before it.")
    command_types = get_command_types(get_model(end.start)).values()
    for move in list_moves(step):
        if type(move) not in command_types:
            raise InputError(
                f"“{move.__struct_config__.tag}” cannot be a move of this model "
                f"({end.start.model_name})."
            )


def _assemble_lesson(lesson: Lesson, entries: Sequence[_Entry]) -> Lesson:
    MAX_LESSON_STEPS.check_amount(len(entries))
    steps = _link_steps(entries) or (create_slide("title", escape_markup(lesson.title)),)
    MAX_LESSON_MOVES.check_amount(sum(len(list_moves(step)) for step in steps))
    return replace(lesson, steps=steps)
